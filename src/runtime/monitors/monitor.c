// Blocking on monitors, and wait and notify (JLS 17.1, 17.2).
//
// Unlocking hands nothing over. It wakes one queued thread, the successor, which competes with newcomers;
// and notify only moves a thread to that queue, so nobody wakes just to find the monitor locked.
#include "runtime/monitor.h"

#include "gc/barrier.h"
#include "runtime/java_thread.h"
#include "runtime/monitors/monitor_fast.h"
#include "thread/safepoint.h"
#include "thread/throw.h"

void monitors_initialize(void) {
    monitor_table_initialize();
    lock_stubs_initialize();
}

static void ring_append(Waiter **ring, Waiter *waiter) {
    if (!*ring) *ring = waiter->previous = waiter;
    waiter->previous = (*ring)->previous;
    waiter->next = *ring;
    waiter->previous->next = waiter;
    (*ring)->previous = waiter;
}

static Waiter *ring_remove(Waiter **ring, Waiter *waiter) {
    waiter->previous->next = waiter->next;
    waiter->next->previous = waiter->previous;
    if (*ring == waiter) *ring = waiter->next == waiter ? NULL : waiter->next;
    return waiter;
}

// Unless the monitor has been locked again: then its new owner will.
static void wake_successor(Monitor *monitor) {
    Thread *successor = NULL;
    mutex_lock(&monitor->queue_lock);
    uint32_t expected = MONITOR_QUEUED;
    bool has_others = monitor->entering && monitor->entering->next != monitor->entering;
    if (atomic_compare_exchange_strong(&monitor->state, &expected,
                                       MONITOR_HAS_SUCCESSOR | (has_others ? MONITOR_QUEUED : 0))) {
        Waiter *waiter = ring_remove(&monitor->entering, monitor->entering);
        successor = waiter->thread;
        waiter->state = WAITER_WOKEN;
    }
    mutex_unlock(&monitor->queue_lock);
    if (successor) java_thread_wake(successor);
}

static void release(Thread *thread, Monitor *monitor) {
    if (monitor_release(thread, monitor)) wake_successor(monitor);
}

// False if the monitor is free after all. A successor that lost the race keeps its turn.
static bool enqueue(Monitor *monitor, Waiter *waiter, uint32_t successor_bit) {
    mutex_lock(&monitor->queue_lock);
    uint32_t state = monitor->state;
    bool is_queued =
        state & MONITOR_LOCKED &&
        atomic_compare_exchange_strong(&monitor->state, &state, (state | MONITOR_QUEUED) & ~successor_bit);
    if (is_queued) {
        waiter->state = WAITER_QUEUED;
        ring_append(&monitor->entering, waiter);
        if (successor_bit) monitor->entering = waiter;
    }
    mutex_unlock(&monitor->queue_lock);
    return is_queued;
}

static void await_turn(Thread *thread, const Waiter *waiter) {
    for (uint32_t seen; seen = thread->wakeups, waiter->state != WAITER_WOKEN;)
        java_thread_await_wakeup(thread, seen, NO_DEADLINE, false);
}

// Locks an inflated monitor, however long that takes, and leaves the thread runnable.
static void acquire(Thread *thread, Handle object, Monitor *monitor, bool is_successor) {
    Waiter waiter = {.thread = thread};
    uint32_t successor_bit = is_successor ? MONITOR_HAS_SUCCESSOR : 0;
    while (!monitor_spin(thread, monitor, successor_bit)) {
        if (!enqueue(monitor, &waiter, successor_bit)) continue;
        if (!successor_bit) {
            thread->blocker = *object.slot;
            java_thread_set_status(thread, STATUS_BLOCKED);
        }
        await_turn(thread, &waiter);
        successor_bit = MONITOR_HAS_SUCCESSOR;
    }
    if (!thread->blocker.bits) return;
    thread->blocker = (Ref){0};
    java_thread_set_status(thread, STATUS_RUNNABLE);
}

void monitor_enter(Thread *thread, Handle object) {
    if (monitor_try_enter(thread, *object.slot)) return;
    monitor_table_limit(thread);
    const char *reason = thread->lock_count == LOCK_STACK_SIZE ? "lock stack full" : "contention";
    Monitor *monitor = monitor_inflate(thread, handle_get(object), reason);
    if (monitor_claim(thread, monitor))
        monitor->recursions++;
    else
        acquire(thread, object, monitor, false);
}

bool monitor_is_held(Thread *thread, Object *object) {
    if (lock_stack_find(thread, ref_encode(object)) >= 0) return true;
    return thread->monitor_count > 0 && monitor_owner(object) == thread;
}

static bool require_owner(Thread *thread, Handle object) {
    if (monitor_is_held(thread, handle_get(object))) return true;
    throw_new(thread, KNOWN_IllegalMonitorStateException, "current thread is not owner");
    return false;
}

// Of an object that the thread has locked.
static Monitor *owned_monitor(Thread *thread, Handle object, const char *reason) {
    Monitor *monitor = monitor_inflate(thread, handle_get(object), reason);
    monitor_claim(thread, monitor);
    return monitor;
}

bool monitor_exit(Thread *thread, Handle object) {
    if (monitor_try_exit(thread, *object.slot)) return true;
    if (!require_owner(thread, object)) return false;
    Monitor *monitor = owned_monitor(thread, object, "contention");
    if (monitor->recursions > 0)
        monitor->recursions--;
    else
        release(thread, monitor);
    return true;
}

// Returns whether the waiter was notified. If not, it has left the wait set.
static bool await_notification(Thread *thread, Monitor *monitor, Waiter *waiter, int64_t deadline) {
    for (uint32_t seen; seen = thread->wakeups, waiter->state == WAITER_WAITING;) {
        if (java_thread_is_interrupted(thread) ||
            (deadline != NO_DEADLINE && os_monotonic_nanos() >= deadline))
            break;
        java_thread_await_wakeup(thread, seen, deadline, true);
    }
    if (waiter->state != WAITER_WAITING) return true;
    mutex_lock(&monitor->queue_lock);
    bool is_notified = waiter->state != WAITER_WAITING;
    if (!is_notified) ring_remove(&monitor->waiting, waiter);
    mutex_unlock(&monitor->queue_lock);
    return is_notified;
}

bool monitor_wait(Thread *thread, Handle object, int64_t milliseconds) {
    if (milliseconds < 0) {
        throw_new(thread, KNOWN_IllegalArgumentException, "timeout value is negative");
        return false;
    }
    if (!require_owner(thread, object) || java_thread_throw_if_interrupted(thread, NULL)) return false;
    int64_t deadline = milliseconds ? deadline_after(milliseconds, 1000000) : NO_DEADLINE;
    monitor_table_limit(thread);
    Monitor *monitor = owned_monitor(thread, object, "wait");

    Waiter waiter = {.thread = thread, .state = WAITER_WAITING};
    mutex_lock(&monitor->queue_lock);
    ring_append(&monitor->waiting, &waiter);
    mutex_unlock(&monitor->queue_lock);
    thread->blocker = *object.slot;
    java_thread_set_status(thread, milliseconds ? STATUS_TIMED_WAITING : STATUS_WAITING);
    uint64_t recursions = monitor->recursions;
    release(thread, monitor);

    bool is_notified = await_notification(thread, monitor, &waiter, deadline);
    if (is_notified) await_turn(thread, &waiter);
    acquire(thread, object, monitor, is_notified);
    monitor->recursions = recursions;
    // A thread that was both notified and interrupted returns normally, so that no notification is lost.
    return is_notified || !java_thread_throw_if_interrupted(thread, NULL);
}

bool monitor_notify(Thread *thread, Handle object, bool all) {
    if (!require_owner(thread, object)) return false;
    if (object_lock_state(ref_decode(*object.slot)) != MARK_INFLATED) return true; // nobody has waited
    Monitor *monitor = owned_monitor(thread, object, "contention");
    mutex_lock(&monitor->queue_lock);
    for (bool goes_on = true; goes_on && monitor->waiting; goes_on = all) {
        Waiter *waiter = ring_remove(&monitor->waiting, monitor->waiting);
        java_thread_set_status(waiter->thread, STATUS_BLOCKED);
        waiter->state = WAITER_QUEUED;
        if (!monitor->entering) monitor->state |= MONITOR_QUEUED;
        ring_append(&monitor->entering, waiter);
    }
    mutex_unlock(&monitor->queue_lock);
    return true;
}

static void release_if_owned(Monitor *monitor, void *thread) {
    if (monitor->owner == thread) release(thread, monitor);
}

void monitors_release_all(Thread *thread) {
    while (thread->lock_count > 0) {
        Ref object = thread->lock_stack[thread->lock_count - 1];
        monitor_exit(thread, (Handle){&object});
    }
    if (thread->monitor_count > 0) monitor_table_visit(release_if_owned, thread);
}

Thread *monitor_owner(const Object *object) {
    Monitor *monitor = monitor_find(ref_encode(object));
    return monitor ? monitor->owner : NULL;
}

typedef struct {
    void (*visit)(Thread *owner, Object *object, void *context);
    void *context;
} LockedVisit;

static void visit_if_owned(Monitor *monitor, void *context) {
    const LockedVisit *locked = context;
    if (monitor->owner) locked->visit(monitor->owner, heap_load_weak(&monitor->object), locked->context);
}

void monitors_visit_locked(void (*visit)(Thread *owner, Object *object, void *context), void *context) {
    for (Thread *each = threads_first(); each; each = each->next) {
        for (uint32_t i = 0; i < each->lock_count;) {
            Ref object = each->lock_stack[i];
            Monitor *monitor = monitor_find(object);
            if (monitor) {
                monitor_claim(each, monitor); // which takes it off the lock stack
            } else {
                visit(each, ref_decode(object), context);
                i = (uint32_t)lock_stack_find(each, object) + 1;
            }
        }
    }
    monitor_table_visit(visit_if_owned, &(LockedVisit){visit, context});
}
