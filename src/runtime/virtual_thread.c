#include "runtime/virtual_thread.h"

#include "gc/barrier.h"

// The values of VirtualThread.state that mean something here.
enum {
    NEW = 0,
    PARKED = 4,
    PINNED = 5,
    TIMED_PARKED = 7,
    TIMED_PINNED = 8,
    BLOCKING = 12,
    BLOCKED = 13,
    WAITING = 15,
    WAIT = 16,
    TIMED_WAITING = 17,
    TIMED_WAIT = 18,
    TERMINATED = 99,
    SUSPENDED = 1 << 8,
};

#define STATE(object) KNOWN_FIELD(_Atomic int32_t, object, VirtualThread, state)
#define FLAG(object, name) KNOWN_FIELD(_Atomic bool, object, VirtualThread, name)

static Mutex list_lock;
static Ref *unblocked; // a root slot, made at first need
static Thread *unblocker;

void virtual_thread_begin_blocking(Object *object, bool is_over) {
    if (is_over) FLAG(object, blockPermit) = true;
    atomic_store_explicit(&STATE(object), BLOCKING, memory_order_release);
}

void virtual_thread_begin_waiting(Object *object, int64_t deadline) {
    if (deadline != NO_DEADLINE)
        KNOWN_FIELD(int64_t, object, VirtualThread, timeout) =
            MAXIMUM(deadline - os_monotonic_nanos(), 0) / 1000000 + 1;
    atomic_store_explicit(&FLAG(object, notified), false, memory_order_relaxed);
    atomic_store_explicit(&STATE(object), deadline == NO_DEADLINE ? WAITING : TIMED_WAITING,
                          memory_order_release);
}

// One that has not reached either state yet finds the flag when it does.
void virtual_thread_notify(Object *object) {
    FLAG(object, notified) = true;
    int32_t state = STATE(object);
    if (state == WAIT || state == TIMED_WAIT) atomic_compare_exchange_strong(&STATE(object), &state, BLOCKED);
}

void virtual_thread_unblock(Object *object) {
    // The unblocker clears the flag before it unblocks, so one that is still listed misses nothing.
    if (atomic_exchange(&FLAG(object, onWaitingList), true)) return;
    mutex_lock(&list_lock);
    if (!unblocked) unblocked = roots_add(&vm_roots, NULL);
    Thread *sleeper = unblocked->bits ? NULL : unblocker;
    SET_KNOWN_REFERENCE(object, VirtualThread, next, ref_decode(*unblocked));
    *unblocked = ref_encode(object);
    mutex_unlock(&list_lock);
    if (sleeper) java_thread_wake(sleeper);
}

Object *virtual_threads_take_unblocked(Thread *thread) {
    for (;;) {
        uint32_t seen = thread->wakeups;
        mutex_lock(&list_lock);
        Object *first = unblocked ? ref_decode(*unblocked) : NULL;
        if (first) *unblocked = (Ref){0};
        unblocker = first ? NULL : thread;
        mutex_unlock(&list_lock);
        if (first) return first;
        java_thread_await_wakeup(thread, seen, NO_DEADLINE, false);
    }
}

ThreadStatus virtual_thread_status(const Object *object) {
    switch (STATE(object) & ~SUSPENDED) {
    case NEW: return STATUS_NEW;
    case PARKED:
    case PINNED: return STATUS_PARKED;
    case TIMED_PARKED:
    case TIMED_PINNED: return STATUS_TIMED_PARKED;
    case BLOCKING:
    case BLOCKED: return STATUS_BLOCKED;
    case WAIT: return STATUS_WAITING;
    case TIMED_WAIT: return STATUS_TIMED_WAITING;
    case TERMINATED: return STATUS_TERMINATED;
    default: return STATUS_RUNNABLE;
    }
}
