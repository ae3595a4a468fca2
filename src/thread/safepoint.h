// Stopping threads where their references are known: all of them, or one.
#pragma once

#include "thread/thread.h"

// Serves whatever made poll_limit ask for attention. Long loops in C call safepoint_poll now and then.
void safepoint_serve(Thread *thread);
// Tells the thread that is stopping the world that this one has become SAFE.
void safepoint_acknowledge(Thread *thread);

static inline bool safepoint_is_requested(const Thread *thread) {
    return UNLIKELY(atomic_load_explicit(&thread->poll_limit, memory_order_acquire) == UINTPTR_MAX);
}
static inline void safepoint_poll(Thread *thread) {
    if (safepoint_is_requested(thread)) safepoint_serve(thread);
}

// Makes every thread of the process execute a full fence. It takes microseconds, and lets the frequent side
// of a race go without one.
void fence_all_threads(void);

// Around native code and anything that may block. Coming back waits out a pause. Each is a plain store, then
// a test of poll_limit, and generated code may do the same: the thread that stops the others fences for them.
static inline void thread_become_safe(Thread *thread) {
    atomic_store_explicit(&thread->state, THREAD_SAFE, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    if (safepoint_is_requested(thread)) safepoint_acknowledge(thread);
}
static inline void thread_become_running(Thread *thread) {
    atomic_store_explicit(&thread->state, THREAD_RUNNING, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    safepoint_poll(thread);
}

// Between these two no other thread is RUNNING, and the list of threads does not change. The caller is
// RUNNING; while it waits for its turn, another thread's pause may come first. They do not nest.
void safepoint_begin(Thread *thread);
void safepoint_end(Thread *thread);

// Of all pauses that have ended. The time includes that of stopping the threads.
typedef struct {
    int64_t count, nanos, stopping_nanos;
} PauseTotals;
extern PauseTotals safepoint_totals;

// Runs at the end of every pause, when the heap is in order and the threads are still stopped. May be NULL.
extern void (*safepoint_cleanup)(void);

// The list of all threads: for (Thread *each = threads_first(); each; each = each->next).
// Only in a pause, or under threads_lock.
Thread *threads_first(void);

// Keeps the list as it is without stopping anybody; no pause begins meanwhile. The holder must not block,
// allocate or run Java code. Taking it may pass a safepoint. `thread` is NULL if the caller is not yet known.
void threads_lock(Thread *thread);
void threads_unlock(void);

// Under that lock, these stop one thread while the others run. The caller may then read its frames.
void safepoint_stop_one(Thread *target);
void safepoint_resume_one(Thread *target);

// Under that lock: makes a thread wait at its next safepoint until it is let go, as a debugger's suspending
// does. Pauses go on meanwhile. It passes those where its youngest frame could not be deoptimized, and all
// while it has Thread.hold_blockers, which count its BlockingLocks among others.
void safepoint_hold(Thread *target, bool is_held);

extern uint64_t ended_threads_allocated_bytes; // under that lock

// Visits a stopped thread's frames, handles, locks and fields.
void thread_visit_references(Thread *thread, RefVisitor *visit, void *context);

// A lock that may be held across safepoints: a thread waits for it as SAFE. A zeroed one is unlocked.
typedef struct {
    Mutex mutex;
    Thread *owner; // NULL if the VM does not know it
} BlockingLock;

// A zeroed one is ready.
typedef struct {
    pthread_cond_t condition;
} BlockingCondition;

void blocking_lock(Thread *thread, BlockingLock *lock);
void blocking_unlock(BlockingLock *lock);
void blocking_wait(Thread *thread, BlockingCondition *condition,
                   BlockingLock *lock); // may wake for no reason
void blocking_notify_all(BlockingCondition *condition);
