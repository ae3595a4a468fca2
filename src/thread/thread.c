// The list of threads, and how an OS thread joins and leaves it.
#include "base/events.h"
#include "base/options.h"
#include "thread/handles.h"
#include "thread/safepoint.h"
#include "thread/stack.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

// What Java frames leave of a stack, for the VM's own code and for native methods.
#define ROOM_FOR_C (112 * KIB)
#define SMALLEST_JAVA_STACK (32 * KIB)
#define GUARD_SIZE (4 * KIB)
#define SIGNAL_STACK_SIZE (64 * KIB)
#define OS_NAME_SIZE 16

__thread Thread *current_thread __attribute__((tls_model("initial-exec")));

// All under threads_lock.
static Thread *threads, *unused_threads;
static uint64_t last_id;
uint64_t ended_threads_allocated_bytes;

Thread *threads_first(void) { return threads; }

Thread *thread_prepare(Thread *parent) {
    threads_lock(parent);
    Thread *thread = unused_threads ? unused_threads : os_allocate(sizeof *thread);
    unused_threads = thread->next;
    *thread =
        (Thread){.state = THREAD_SAFE, .lock_owner = (LockOwner)thread, .id = ++last_id, .next = threads};
    handles_grow(thread);
    if (threads) threads->previous = thread;
    threads = thread;
    threads_unlock();
    return thread;
}

void thread_discard(Thread *caller, Thread *thread) {
    threads_lock(caller);
    *(thread->previous ? &thread->previous->next : &threads) = thread->next;
    if (thread->next) thread->next->previous = thread->previous;
    handles_free(thread);
    ended_threads_allocated_bytes += thread->allocated_bytes;
    thread->next = unused_threads;
    unused_threads = thread;
    threads_unlock();
}

// The launcher's thread has no guard page, so runaway C code would write over its neighbour. The process's
// first thread needs none: its stack grows on demand.
static void find_stack(Thread *thread) {
    pthread_attr_t attributes;
    size_t size, guard_size;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) fatal("cannot find the thread's stack");
    pthread_attr_getstack(&attributes, (void **)&thread->stack_start, &size);
    pthread_attr_getguardsize(&attributes, &guard_size);
    pthread_attr_destroy(&attributes);
    thread->stack_end = thread->stack_start + size;
    thread->has_own_guard = guard_size == 0 && thread->os_id != getpid() &&
                            mprotect(thread->stack_start, GUARD_SIZE, PROT_NONE) == 0;

    // Whoever lets a thread go on copies stack_limit to poll_limit, under this lock.
    threads_lock(thread);
    // Only a host's own thread can be too small for the whole room.
    thread->stack_limit = (uintptr_t)thread->stack_start + MINIMUM(ROOM_FOR_C, size / 4 * 3);
    if (!thread->is_held) thread->poll_limit = thread->stack_limit;
    threads_unlock();
}

// With a stack of its own, the fault handler can report that the thread's has overflowed.
static void provide_signal_stack(Thread *thread) {
    stack_t present;
    if (sigaltstack(NULL, &present) != 0 || !(present.ss_flags & SS_DISABLE)) return;
    thread->signal_stack = os_reallocate(NULL, SIGNAL_STACK_SIZE);
    sigaltstack(&(stack_t){.ss_sp = thread->signal_stack, .ss_size = SIGNAL_STACK_SIZE}, NULL);
}

static void become_current(Thread *thread) {
    current_thread = thread;
    provide_signal_stack(thread);
    thread_become_running(thread);
    thread->os_id = gettid();
    thread->errno_location = &errno;
    find_stack(thread);
    heap_attach_thread(thread);
    EVENT(ThreadStarted, .id = thread->id);
}

// What a host's thread had blocked when it attached, and gets back when it detaches.
static _Thread_local sigset_t *host_mask;

Thread *thread_attach(void) {
    // Compiled code faults on purpose, and a blocked fault would kill the process.
    sigset_t faults;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    sigaddset(&faults, SIGBUS);
    host_mask = os_allocate(sizeof *host_mask);
    pthread_sigmask(SIG_UNBLOCK, &faults, host_mask);

    Thread *thread = thread_prepare(NULL);
    become_current(thread);
    return thread;
}

void thread_detach(Thread *thread) {
    EVENT(ThreadEnded, .id = thread->id);
    if (thread->signal_stack) sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    free(thread->signal_stack);
    free(thread->rebuilt_frames);
    free(thread->recent_slices);
    if (thread->has_own_guard) mprotect(thread->stack_start, GUARD_SIZE, PROT_READ | PROT_WRITE);
    heap_detach_thread(thread);
    current_thread = NULL;
    thread_discard(thread, thread);
    if (host_mask) pthread_sigmask(SIG_SETMASK, host_mask, NULL);
    free(host_mask);
    host_mask = NULL;
}

void thread_set_os_name(const char *name) { prctl(PR_SET_NAME, name); }

typedef struct {
    Thread *thread;
    void (*run)(Thread *, void *);
    void *argument;
    char name[OS_NAME_SIZE];
} Launch;

static void *run_launched(void *memory) {
    Launch launch = *(Launch *)memory;
    free(memory);
    thread_set_os_name(launch.name);
    become_current(launch.thread);
    launch.run(launch.thread, launch.argument);
    thread_detach(launch.thread);
    return NULL;
}

static bool create_os_thread(Launch *launch, size_t stack_size) {
    if (stack_size == 0) stack_size = options.thread_stack_kib > 0 ? options.thread_stack_kib * KIB : MIB;
    return os_start_thread(run_launched, launch, MAXIMUM(stack_size, SMALLEST_JAVA_STACK) + ROOM_FOR_C);
}

bool thread_launch(Thread *parent, Thread *child, const char *name, size_t stack_size,
                   void (*run)(Thread *, void *), void *argument) {
    Launch *launch = os_allocate(sizeof *launch);
    *launch = (Launch){.thread = child, .run = run, .argument = argument};
    snprintf(launch->name, sizeof launch->name, "%s", name);
    thread_become_safe(parent);
    bool is_created = create_os_thread(launch, stack_size);
    thread_become_running(parent);
    if (!is_created) free(launch);
    return is_created;
}

Thread *thread_start(Thread *parent, const char *name, size_t stack_size, void (*run)(Thread *, void *),
                     void *argument) {
    Thread *child = thread_prepare(parent);
    if (thread_launch(parent, child, name, stack_size, run, argument)) return child;
    thread_discard(parent, child);
    return NULL;
}

void thread_visit_references(Thread *thread, RefVisitor *visit, void *context) {
    Ref *fields[] = {&thread->exception,          &thread->object,  &thread->current,
                     &thread->scoped_value_cache, &thread->blocker, &thread->reported_exception};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i]->bits) visit(fields[i], context);
    for (uint32_t i = 0; i < thread->lock_count; i++) visit(&thread->lock_stack[i], context);
    handles_visit(thread, visit, context);
    stack_visit_references(thread, visit, context);
}
