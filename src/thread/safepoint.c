// The stopping thread stores each poll_limit and then reads each state; the others store their state and
// then read their poll_limit. One side of such an exchange has to fence between the two, and
// fence_all_threads lets it be the rare one.
#include "thread/safepoint.h"

#include "thread/stack.h"

#include <errno.h>
#include <limits.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

// A running thread polls within microseconds, which is sooner than sleeping and waking take.
#define SPINS_BEFORE_SLEEP 4000

void (*safepoint_cleanup)(void);
PauseTotals safepoint_totals;

static BlockingLock world; // held throughout a pause
static _Atomic uint32_t pauses_ended;
static int64_t pause_began;

// Registering is immediate while the process has one thread, as when the launcher loads this library, and
// takes milliseconds afterwards.
__attribute__((constructor)) static void register_for_fences(void) {
    syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0);
}

void fence_all_threads(void) {
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0)
        fatal("the membarrier system call, which Linux has since 4.14, failed: %s", strerror(errno));
}

void safepoint_acknowledge(Thread *thread) { futex_wake(&thread->state, 1); }

static bool can_be_held(const Thread *thread) {
    StackWalk walk = stack_walk(thread);
    return !thread->hold_blockers && (!stack_next_frame(&walk) || stack_has_state(&walk));
}

void safepoint_serve(Thread *thread) {
    int saved_errno = errno; // a native method may be about to read it
    while (safepoint_is_requested(thread)) {
        bool is_for_hold = !thread->is_asked_to_stop;
        if (is_for_hold && !(thread->is_held && can_be_held(thread))) break;
        thread_become_safe(thread);
        for (uint32_t ended;
             ended = pauses_ended, thread->is_asked_to_stop || (is_for_hold && thread->is_held);)
            futex_wait(&pauses_ended, ended, NO_DEADLINE);
        atomic_store_explicit(&thread->state, THREAD_RUNNING, memory_order_relaxed);
        atomic_signal_fence(memory_order_seq_cst);
    }
    errno = saved_errno;
}

void threads_lock(Thread *thread) {
    if (thread)
        blocking_lock(thread, &world);
    else
        mutex_lock(&world.mutex);
}

void threads_unlock(void) { blocking_unlock(&world); }

static void ask_to_stop(Thread *thread) {
    atomic_store_explicit(&thread->is_asked_to_stop, true, memory_order_relaxed);
    atomic_store_explicit(&thread->poll_limit, UINTPTR_MAX, memory_order_release);
}

static void await_stop(Thread *thread, int *spins) {
    while (thread->state == THREAD_RUNNING)
        if ((*spins)++ >= SPINS_BEFORE_SLEEP) futex_wait(&thread->state, THREAD_RUNNING, NO_DEADLINE);
}

// In this order, since a thread that has gone on may change its own limit: see runtime/faults.c.
static void let_go_on(Thread *thread) {
    atomic_store_explicit(&thread->poll_limit,
                          thread->is_held            ? UINTPTR_MAX
                          : thread->has_memory_fault ? POLL_FOR_FAULT
                                                     : thread->stack_limit,
                          memory_order_release);
    atomic_store_explicit(&thread->is_asked_to_stop, false, memory_order_release);
}

static void stop_others(const Thread *thread) {
    for (Thread *each = threads_first(); each; each = each->next)
        if (each != thread) ask_to_stop(each);
    fence_all_threads();
    int spins = 0;
    for (Thread *each = threads_first(); each; each = each->next)
        if (each != thread) await_stop(each, &spins);
}

void safepoint_begin(Thread *thread) {
    threads_lock(thread);
    pause_began = os_monotonic_nanos();
    if (threads_first()->next) stop_others(thread);
    safepoint_totals.stopping_nanos += os_monotonic_nanos() - pause_began;
}

void safepoint_end(UNUSED Thread *thread) {
    if (safepoint_cleanup) safepoint_cleanup();
    safepoint_totals.count++;
    safepoint_totals.nanos += os_monotonic_nanos() - pause_began;
    for (Thread *each = threads_first(); each; each = each->next) let_go_on(each);
    pauses_ended++;
    // Unlocking first keeps a woken thread that takes this one's processor from holding up the next pause.
    threads_unlock();
    futex_wake(&pauses_ended, INT_MAX);
}

void safepoint_stop_one(Thread *target) {
    if (target == current_thread) return;
    ask_to_stop(target);
    fence_all_threads();
    await_stop(target, &(int){0});
}

void safepoint_resume_one(Thread *target) {
    let_go_on(target);
    pauses_ended++;
    futex_wake(&pauses_ended, INT_MAX);
}

void safepoint_hold(Thread *target, bool is_held) {
    target->is_held = is_held;
    safepoint_resume_one(target);
    if (is_held) fence_all_threads();
}

void blocking_lock(Thread *thread, BlockingLock *lock) {
    thread->hold_blockers++;
    if (pthread_mutex_trylock(&lock->mutex) != 0) {
        thread_become_safe(thread);
        mutex_lock(&lock->mutex);
        thread_become_running(thread);
    }
    lock->owner = thread;
}

void blocking_unlock(BlockingLock *lock) {
    if (lock->owner) lock->owner->hold_blockers--;
    lock->owner = NULL;
    mutex_unlock(&lock->mutex);
}

void blocking_wait(Thread *thread, BlockingCondition *condition, BlockingLock *lock) {
    lock->owner = NULL;
    thread_become_safe(thread);
    pthread_cond_wait(&condition->condition, &lock->mutex);
    lock->owner = thread;
    thread_become_running(thread);
}

void blocking_notify_all(BlockingCondition *condition) { pthread_cond_broadcast(&condition->condition); }
