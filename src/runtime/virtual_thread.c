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

static Ref *unblocked;          // the root slot that heads the list
static Thread *_Atomic sleeper; // the unblocker, while it may be waiting for that

static void create_list(void) { unblocked = roots_add(&vm_roots, NULL); }

// Many threads push and one takes all, which needs no lock.
static _Atomic uint32_t *list_head(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_list);
    return (_Atomic uint32_t *)&unblocked->bits;
}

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
    _Atomic uint32_t *head = list_head();
    Ref first = {*head};
    do SET_KNOWN_REFERENCE(object, VirtualThread, next, ref_decode(first));
    while (!atomic_compare_exchange_weak(head, &first.bits, ref_encode(object).bits));
    Thread *unblocker = sleeper ? atomic_exchange(&sleeper, NULL) : NULL;
    if (unblocker) java_thread_wake(unblocker);
}

Object *virtual_threads_take_unblocked(Thread *thread) {
    _Atomic uint32_t *head = list_head();
    while (*head == 0) {
        uint32_t seen = thread->wakeups;
        sleeper = thread;
        if (*head == 0) java_thread_await_wakeup(thread, seen, NO_DEADLINE, false);
    }
    return ref_decode((Ref){atomic_exchange(head, 0)});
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
