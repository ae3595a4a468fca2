// The life of a java.lang.Thread.
#include "runtime/java_thread.h"

#include "base/events.h"
#include "base/table.h"
#include "loader/invoke.h"
#include "loader/resolve.h"
#include "objects/objects.h"
#include "objects/strings.h"
#include "runtime/jni_bridge.h"
#include "runtime/monitor.h"
#include "thread/throw.h"
#include "thread/upcall.h"

#include <limits.h>
#include <stdio.h>

bool java_thread_times_waits;

static Ref *main_group;
static Mutex counts_lock;
static JavaThreadCounts counts;
static Table threads_by_id; // of the Threads that are counted, under the same lock
static _Atomic uint32_t non_daemons;

// Null until the thread's constructor has run.
static Object *field_holder(const Object *object) {
    return object ? KNOWN_REFERENCE(object, Thread, holder) : NULL;
}

ThreadStatus java_thread_status(const Object *object) {
    Object *holder = field_holder(object);
    return holder ? KNOWN_FIELD(_Atomic int32_t, holder, ThreadFieldHolder, threadStatus) : STATUS_NEW;
}

bool java_thread_is_daemon(const Object *object) {
    return KNOWN_FIELD(bool, field_holder(object), ThreadFieldHolder, daemon);
}

bool java_thread_is_listed(const Object *object) {
    ThreadStatus status = java_thread_status(object);
    return status != STATUS_NEW && status != STATUS_TERMINATED;
}

static void update_statistics(WaitStatistics *statistics, bool begins, int64_t now) {
    if (statistics->since && now) statistics->nanos += now - statistics->since;
    statistics->since = begins ? now : 0;
    statistics->count += begins;
}

void java_thread_set_status(Thread *thread, ThreadStatus status) {
    enum { JVMTI_WAITING_BIT = 0x80 };
    int64_t now = java_thread_times_waits ? os_monotonic_nanos() : 0;
    update_statistics(&thread->blocked, status == STATUS_BLOCKED, now);
    update_statistics(&thread->waited, status & JVMTI_WAITING_BIT, now);
    Object *holder = field_holder(java_thread_object(thread));
    if (holder)
        atomic_store_explicit(&KNOWN_FIELD(_Atomic int32_t, holder, ThreadFieldHolder, threadStatus), status,
                              memory_order_release);
}

Object *java_thread_main_group(void) { return ref_decode(*main_group); }
Object *java_thread_system_group(void) {
    return KNOWN_REFERENCE(java_thread_main_group(), ThreadGroup, parent);
}

JavaThreadCounts java_thread_counts(void) {
    mutex_lock(&counts_lock);
    JavaThreadCounts copy = counts;
    mutex_unlock(&counts_lock);
    copy.peak = MAXIMUM(copy.peak, copy.live);
    return copy;
}

void java_threads_reset_peak(void) {
    mutex_lock(&counts_lock);
    counts.peak = counts.live;
    mutex_unlock(&counts_lock);
}

static int64_t id_of(const Thread *thread) {
    return KNOWN_FIELD(int64_t, java_thread_object(thread), Thread, tid);
}
static bool has_id(const void *thread, const void *id) { return id_of(thread) == *(const int64_t *)id; }

Thread *java_thread_with_id(int64_t id) {
    mutex_lock(&counts_lock);
    Thread *found = table_find(&threads_by_id, hash_word(id), has_id, &id);
    mutex_unlock(&counts_lock);
    return found;
}

// Back to STATUS_NEW means that the system refused the thread. That leaves no trace, so the peak is noted
// only as a thread terminates.
static void count_platform_thread(Thread *thread, ThreadStatus status) {
    int change = status == STATUS_RUNNABLE ? 1 : -1;
    mutex_lock(&counts_lock);
    if (change > 0)
        table_insert(&threads_by_id, hash_word(id_of(thread)), thread);
    else
        table_remove(&threads_by_id, hash_word(id_of(thread)), thread);
    if (status == STATUS_TERMINATED)
        counts.peak = MAXIMUM(counts.peak, counts.live);
    else
        counts.started += change;
    counts.live += change;
    counts.daemons += thread->is_daemon ? change : 0;
    mutex_unlock(&counts_lock);
}

static void bind(Thread *thread, Object *object) {
    thread->jni_functions = &jni_function_table;
    thread->current = thread->object = ref_encode(object);
    KNOWN_FIELD(Thread * _Atomic, object, Thread, eetop) = thread;
}

static void begin_life(Thread *thread) {
    thread->is_daemon = java_thread_is_daemon(java_thread_object(thread));
    if (!thread->is_daemon) non_daemons++;
    count_platform_thread(thread, STATUS_RUNNABLE);
    java_thread_set_status(thread, STATUS_RUNNABLE);
}

static void end_life(Thread *thread, ThreadStatus status) {
    count_platform_thread(thread, status);
    java_thread_set_status(thread, status);
    KNOWN_FIELD(Thread * _Atomic, java_thread_object(thread), Thread, eetop) = NULL;
}

static void stop_keeping_the_vm_alive(bool is_daemon) {
    if (!is_daemon && --non_daemons <= 1) futex_wake(&non_daemons, INT_MAX);
}

void java_threads_wait_for_non_daemons(Thread *thread) {
    uint32_t own = thread->object.bits && !thread->is_daemon;
    thread_become_safe(thread);
    for (uint32_t count; (count = non_daemons) > own;) futex_wait(&non_daemons, count, NO_DEADLINE);
    thread_become_running(thread);
}

static bool construct(Thread *thread, Handle object, Handle group, const char *name) {
    if (!name)
        return invoke_constructor(thread, object, "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V", group,
                                  NULL_HANDLE);
    Handle string = handle_new(thread, string_new(thread, text_of(name)));
    return handle_get(string) &&
           invoke_constructor(thread, object, "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", group, string);
}

bool java_thread_attach(Thread *thread, Handle group, const char *name, bool is_daemon) {
    HANDLE_SCOPE(thread);
    thread->jni_functions = &jni_function_table;
    if (!main_group) main_group = roots_add(&vm_roots, handle_get(group));
    Class *type = known_class(thread, KNOWN_Thread);
    if (!type || !class_initialize(thread, type)) return false;
    Handle object = handle_new(thread, object_new(thread, type));
    if (!handle_get(object)) return false;
    bind(thread, handle_get(object));
    if (!construct(thread, object, group, name)) {
        KNOWN_FIELD(Thread * _Atomic, handle_get(object), Thread, eetop) = NULL;
        thread->current = thread->object = (Ref){0};
        return false;
    }
    KNOWN_FIELD(bool, field_holder(handle_get(object)), ThreadFieldHolder, daemon) = is_daemon;
    begin_life(thread);
    EVENT(JavaThreadStarted, thread);
    return true;
}

static Method *thread_method(Text name, Text descriptor) {
    return class_find_method(known_classes[KNOWN_Thread], name, descriptor);
}

static void dispatch_uncaught_exception(Thread *thread) {
    EVENT(ExceptionUncaught, ref_decode(thread->exception));
    Value arguments[] = {value_object(java_thread_object(thread)), value_object(exception_take(thread))};
    upcall(thread, thread_method(TEXT("dispatchUncaughtException"), TEXT("(Ljava/lang/Throwable;)V")),
           arguments);
    Object *second = exception_take(thread);
    if (!second) return;
    SCOPED_ARENA(arena);
    Text name = string_text(&arena, KNOWN_REFERENCE(java_thread_object(thread), Thread, name));
    fprintf(stderr, "\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n",
            class_external_name(&arena, object_class(second)), name.bytes);
}

void java_thread_exit(Thread *thread) {
    if (!thread->object.bits) return;
    if (exception_pending(thread)) dispatch_uncaught_exception(thread);
    upcall(thread, thread_method(TEXT("exit"), TEXT("()V")),
           (Value[]){value_object(java_thread_object(thread))});
    exception_take(thread);
    EVENT(JavaThreadEnding, thread);
    monitors_release_all(thread);

    Handle object = {&thread->object};
    monitor_enter(thread, object);
    end_life(thread, STATUS_TERMINATED);
    monitor_notify(thread, object, true);
    monitor_exit(thread, object);
    thread->current = thread->object = (Ref){0};
    stop_keeping_the_vm_alive(thread->is_daemon);
}

static void run_java_thread(Thread *thread, UNUSED void *argument) {
    EVENT(JavaThreadStarted, thread);
    Class *type = object_class(java_thread_object(thread));
    Method *run = select_method(thread, type, thread_method(TEXT("run"), TEXT("()V")));
    if (run) upcall(thread, run, (Value[]){value_object(java_thread_object(thread))});
    java_thread_exit(thread);
}

bool java_thread_start(Thread *thread, Handle object) {
    return java_thread_start_with(thread, object, run_java_thread, NULL);
}

bool java_thread_start_with(Thread *thread, Handle object, void (*run)(Thread *, void *), void *argument) {
    SCOPED_ARENA(arena);
    Text name = string_text(&arena, KNOWN_REFERENCE(handle_get(object), Thread, name));
    int64_t stack_size = KNOWN_FIELD(int64_t, field_holder(handle_get(object)), ThreadFieldHolder, stackSize);
    Thread *child = thread_prepare(thread);
    bind(child, handle_get(object));
    begin_life(child);
    if (thread_launch(thread, child, name.bytes, (size_t)MAXIMUM(stack_size, 0), run, argument)) return true;

    end_life(child, STATUS_NEW);
    stop_keeping_the_vm_alive(child->is_daemon);
    thread_discard(thread, child);
    throw_new(thread, KNOWN_OutOfMemoryError,
              "unable to create native thread: possibly out of memory or process/resource limits reached");
    return false;
}
