// Blocking on monitors, and wait and notify (JLS 17.1, 17.2).
//
// Unlocking hands nothing over. It wakes one queued thread, the successor, which competes with newcomers;
// and notify only moves a thread to that queue, so nobody wakes just to find the monitor locked.
#include "runtime/monitor.h"

#include "base/events.h"
#include "gc/barrier.h"
#include "runtime/monitors/monitor_fast.h"
#include "runtime/virtual_thread.h"
#include "thread/safepoint.h"
#include "thread/throw.h"

#include <stdlib.h>

// How long a thread sleeps before it looks whether a virtual thread has left the monitor unused.
#define FIRST_PATIENCE_MILLIS 1
#define LONGEST_PATIENCE_MILLIS 256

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
    Object *unmounted = NULL;
    mutex_lock(&monitor->queue_lock);
    uint32_t expected = MONITOR_QUEUED;
    bool has_others = monitor->entering && monitor->entering->next != monitor->entering;
    if (atomic_compare_exchange_strong(&monitor->state, &expected,
                                       MONITOR_HAS_SUCCESSOR | (has_others ? MONITOR_QUEUED : 0))) {
        Waiter *waiter = ring_remove(&monitor->entering, monitor->entering);
        successor = waiter->thread;
        if (!successor) unmounted = ref_decode(*waiter->virtual_thread);
        waiter->state = WAITER_WOKEN;
    }
    mutex_unlock(&monitor->queue_lock);
    if (successor) java_thread_wake(successor);
    if (unmounted) virtual_thread_unblock(unmounted);
}

static void release(Thread *thread, Monitor *monitor) {
    if (monitor_release(thread, monitor)) wake_successor(monitor);
}

// Does nothing if the monitor is free after all. A successor that lost the race keeps its turn.
static void enqueue(Monitor *monitor, Waiter *waiter, uint32_t successor_bit) {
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
}

// ---- Waiting, on the thread or unmounted from it

// Gives a waiter that outlives the thread's C frames, if the thread can unmount; else `local`.
static Waiter *choose_waiter(Thread *thread, Waiter *local) {
    const ContinuationEntry *entry = thread->continuation;
    if (!entry || !entry->is_virtual_thread || continuation_pinning(thread, entry) || !roots_have_room())
        return local;
    // Root slots are handed out under one lock, so a carrier keeps a waiter with its slot for the next time.
    Waiter *waiter = thread->spare_waiter ? thread->spare_waiter : os_allocate(sizeof *waiter);
    Ref *slot = thread->spare_waiter ? waiter->virtual_thread : roots_add(&vm_roots, NULL);
    thread->spare_waiter = NULL;
    *slot = thread->current;
    *waiter = *local;
    waiter->virtual_thread = slot;
    waiter->monitor->virtual_waiter_count++;
    return waiter;
}

static void drop_spare_waiter(Thread *thread) {
    if (!thread->spare_waiter) return;
    roots_remove(&vm_roots, thread->spare_waiter->virtual_thread);
    free(thread->spare_waiter);
    thread->spare_waiter = NULL;
}

static void release_waiter(Thread *thread, Waiter *waiter) {
    if (!waiter->virtual_thread) return;
    waiter->monitor->virtual_waiter_count--;
    *waiter->virtual_thread = (Ref){0};
    drop_spare_waiter(thread);
    thread->spare_waiter = waiter;
}

static void become_runnable(Thread *thread) {
    if (!thread->blocker.bits) return;
    thread->blocker = (Ref){0};
    java_thread_set_status(thread, STATUS_RUNNABLE);
}

// Returns only if the thread has to stay. Whoever wakes the waiter later finds that it has gone.
static void unmount(Thread *thread, Handle object, Waiter *waiter) {
    if (!waiter->virtual_thread) return;
    if (!continuation_freeze(thread, thread->java_sp, waiter->action)) {
        exception_take(thread);
        return;
    }
    Object *continuation = ref_decode(thread->continuation->continuation);
    KNOWN_FIELD(Waiter *, continuation, Continuation, vmWaiter) = waiter;
    SET_KNOWN_REFERENCE(continuation, Continuation, vmBlocker, handle_get(object));
    mutex_lock(&waiter->monitor->queue_lock);
    waiter->thread = NULL;
    if (waiter->state == WAITER_WAITING)
        virtual_thread_begin_waiting(java_thread_current(thread), waiter->deadline);
    else
        virtual_thread_begin_blocking(java_thread_current(thread), waiter->state == WAITER_WOKEN);
    mutex_unlock(&waiter->monitor->queue_lock);
    become_runnable(thread);
    continuation_leave(thread);
}

// Takes the waiter out of `ring`, unless it has left that state.
static void withdraw(Waiter *waiter, WaiterState state, Waiter **ring) {
    Monitor *monitor = waiter->monitor;
    if (waiter->state != state) return;
    mutex_lock(&monitor->queue_lock);
    if (waiter->state == state) {
        ring_remove(ring, waiter)->state = WAITER_IDLE;
        if (!monitor->entering) monitor->state &= ~MONITOR_QUEUED;
    }
    mutex_unlock(&monitor->queue_lock);
}

static bool has_waited_enough(const Thread *thread, const Waiter *waiter) {
    return java_thread_is_interrupted(thread) ||
           (waiter->deadline != NO_DEADLINE && os_monotonic_nanos() >= waiter->deadline);
}

static void await_notification(Thread *thread, Handle object, Waiter *waiter) {
    if (!has_waited_enough(thread, waiter)) unmount(thread, object, waiter);
    for (uint32_t seen;
         seen = thread->wakeups, waiter->state == WAITER_WAITING && !has_waited_enough(thread, waiter);)
        java_thread_await_wakeup(thread, seen, waiter->deadline, true);
    withdraw(waiter, WAITER_WAITING, &waiter->monitor->waiting);
}

// A virtual thread whose turn has come may find no carrier, because all are held by those behind it in the
// queue. So these do not wait for it for ever.
static void await_turn(Thread *thread, Handle object, Waiter *waiter) {
    Monitor *monitor = waiter->monitor;
    unmount(thread, object, waiter);
    thread->blocker = *object.slot;
    if (java_thread_status(java_thread_object(thread)) != STATUS_BLOCKED)
        java_thread_set_status(thread, STATUS_BLOCKED);
    int64_t patience = FIRST_PATIENCE_MILLIS;
    for (uint32_t seen; seen = thread->wakeups, waiter->state == WAITER_QUEUED;) {
        bool is_patient = monitor->virtual_waiter_count == 0;
        java_thread_await_wakeup(thread, seen, is_patient ? NO_DEADLINE : deadline_after(patience, 1000000),
                                 false);
        if (!is_patient && !(monitor->state & MONITOR_LOCKED))
            withdraw(waiter, WAITER_QUEUED, &monitor->entering);
        patience = MINIMUM(2 * patience, LONGEST_PATIENCE_MILLIS);
    }
}

// Does all that the waiter has left to do, and ends with the monitor locked and the thread runnable.
static void acquire(Thread *thread, Handle object, Waiter *waiter) {
    Monitor *monitor = waiter->monitor;
    if (waiter->state == WAITER_WAITING) await_notification(thread, object, waiter);
    for (;;) {
        if (waiter->state == WAITER_QUEUED) await_turn(thread, object, waiter);
        uint32_t successor_bit = waiter->state == WAITER_WOKEN ? MONITOR_HAS_SUCCESSOR : 0;
        if (monitor_spin(thread, monitor, successor_bit)) break;
        enqueue(monitor, waiter, successor_bit);
    }
    monitor->recursions = waiter->recursions;
    if (waiter->entering_since)
        EVENT(LockAwaited, handle_get(object), .nanos = os_monotonic_nanos() - waiter->entering_since);
    bool may_be_interrupted = waiter->may_be_interrupted;
    MonitorUse use = !waiter->deadline                                           ? USE_ENTER_AT_LAST
                     : may_be_interrupted && !java_thread_is_interrupted(thread) ? USE_TIME_OUT
                                                                                 : USE_END_WAIT;
    bool is_reported = waiter->is_reported;
    release_waiter(thread, waiter);
    become_runnable(thread);
    if (is_reported) EVENT(MonitorUsed, thread, handle_get(object), .use = use);
    // A thread that was both notified and interrupted returns normally, so that no notification is lost.
    if (may_be_interrupted) java_thread_throw_if_interrupted(thread, NULL);
}

static void enter(Thread *thread, Handle object, bool may_unmount) {
    if (monitor_try_enter(thread, *object.slot)) return;
    bool is_reported = UNLIKELY(event_has_listener[EVENT_MonitorUsed]) && may_unmount &&
                       object_lock_state(ref_decode(*object.slot)) != MARK_UNLOCKED &&
                       !monitor_is_held(thread, handle_get(object));
    if (is_reported) EVENT(MonitorUsed, thread, handle_get(object), .use = USE_CONTEND);
    monitor_table_limit(thread);
    const char *reason = thread->lock_count == LOCK_STACK_SIZE ? "lock stack full" : "contention";
    Monitor *monitor = monitor_inflate(thread, handle_get(object), reason);
    Waiter local = {.thread = thread, .monitor = monitor, .action = THAW_IN_STUB, .is_reported = is_reported};
    if (UNLIKELY(event_has_listener[EVENT_LockAwaited]) && monitor->state & MONITOR_LOCKED)
        local.entering_since = os_monotonic_nanos();
    if (monitor_claim(thread, monitor))
        monitor->recursions++;
    else
        acquire(thread, object, may_unmount ? choose_waiter(thread, &local) : &local);
}

void monitor_enter(Thread *thread, Handle object) { enter(thread, object, false); }
void monitor_enter_or_unmount(Thread *thread, Handle object) { enter(thread, object, true); }

Object *monitor_resume(Thread *thread) {
    Object *continuation = ref_decode(thread->continuation->continuation);
    Waiter *waiter = KNOWN_FIELD(Waiter *, continuation, Continuation, vmWaiter);
    Handle object = handle_new(thread, KNOWN_REFERENCE(continuation, Continuation, vmBlocker));
    SET_KNOWN_REFERENCE(continuation, Continuation, vmBlocker, NULL);
    waiter->action = THAW_IN_STUB;
    mutex_lock(&waiter->monitor->queue_lock);
    waiter->thread = thread;
    mutex_unlock(&waiter->monitor->queue_lock);
    acquire(thread, object, waiter);
    return handle_get(object);
}

// ---- What an owner does

bool monitor_is_held(Thread *thread, Object *object) {
    if (lock_stack_find(thread, ref_encode(object)) >= 0) return true;
    const Monitor *monitor = thread->monitor_count > 0 ? monitor_find(ref_encode(object)) : NULL;
    return monitor && monitor->owner == thread->lock_owner;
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

void monitor_wait(Thread *thread, Handle object, int64_t milliseconds) {
    if (milliseconds < 0)
        return throw_new(thread, KNOWN_IllegalArgumentException, "timeout value is negative");
    if (!require_owner(thread, object)) return;
    EVENT(MonitorUsed, thread, handle_get(object), USE_WAIT, milliseconds);
    if (java_thread_is_interrupted(thread))
        EVENT(MonitorUsed, thread, handle_get(object), .use = USE_END_WAIT);
    if (java_thread_throw_if_interrupted(thread, NULL)) return;
    // A virtual thread's state follows the deadline, so a timed wait always has one.
    int64_t deadline =
        milliseconds ? MINIMUM(deadline_after(milliseconds, 1000000), NO_DEADLINE - 1) : NO_DEADLINE;
    monitor_table_limit(thread);
    Monitor *monitor = owned_monitor(thread, object, "wait");

    Waiter local = {.thread = thread,
                    .state = WAITER_WAITING,
                    .monitor = monitor,
                    .action = THAW_IN_BUILTIN,
                    .may_be_interrupted = true,
                    .is_reported = true,
                    .recursions = monitor->recursions,
                    .deadline = deadline};
    Waiter *waiter = choose_waiter(thread, &local);
    mutex_lock(&monitor->queue_lock);
    ring_append(&monitor->waiting, waiter);
    mutex_unlock(&monitor->queue_lock);
    thread->blocker = *object.slot;
    java_thread_set_status(thread, milliseconds ? STATUS_TIMED_WAITING : STATUS_WAITING);
    release(thread, monitor);
    acquire(thread, object, waiter);
}

bool monitor_notify(Thread *thread, Handle object, bool all) {
    if (!require_owner(thread, object)) return false;
    if (object_lock_state(ref_decode(*object.slot)) != MARK_INFLATED) return true; // nobody has waited
    Monitor *monitor = owned_monitor(thread, object, "contention");
    mutex_lock(&monitor->queue_lock);
    for (bool goes_on = true; goes_on && monitor->waiting; goes_on = all) {
        Waiter *waiter = ring_remove(&monitor->waiting, monitor->waiting);
        Thread *mounted = waiter->thread;
        if (mounted) {
            mounted->blocker = *object.slot;
            java_thread_set_status(mounted, STATUS_BLOCKED);
        } else {
            virtual_thread_notify(ref_decode(*waiter->virtual_thread));
        }
        waiter->may_be_interrupted = false;
        waiter->state = WAITER_QUEUED;
        if (mounted && monitor->virtual_waiter_count > 0) java_thread_wake(mounted); // see await_turn
        if (!monitor->entering) monitor->state |= MONITOR_QUEUED;
        ring_append(&monitor->entering, waiter);
    }
    mutex_unlock(&monitor->queue_lock);
    return true;
}

static void release_if_owned(Monitor *monitor, void *thread) {
    if (monitor->owner == ((Thread *)thread)->lock_owner) release(thread, monitor);
}

void monitors_release_all(Thread *thread) {
    drop_spare_waiter(thread);
    while (thread->lock_count > 0) {
        Ref object = thread->lock_stack[thread->lock_count - 1];
        monitor_exit(thread, (Handle){&object});
    }
    if (thread->monitor_count > 0) monitor_table_visit(release_if_owned, thread);
}

Thread *monitor_owner(const Object *object) {
    Monitor *monitor = monitor_find(ref_encode(object));
    return monitor ? lock_owner_thread(monitor->owner) : NULL;
}

uint32_t monitor_entry_count(const Thread *owner, const Object *object) {
    const Monitor *monitor = monitor_find(ref_encode(object));
    uint32_t count = monitor && monitor->owner == owner->lock_owner ? (uint32_t)monitor->recursions + 1 : 0;
    for (uint32_t i = 0; i < owner->lock_count; i++) count += ref_decode(owner->lock_stack[i]) == object;
    return count;
}

bool monitor_owner_is_known(const Object *object) {
    const Monitor *monitor = monitor_find(ref_encode(object));
    return monitor && (monitor->owner || !(monitor->state & MONITOR_LOCKED));
}

typedef struct {
    void (*visit)(Thread *owner, Object *object, void *context);
    void *context;
} LockedVisit;

static void visit_if_owned(Monitor *monitor, void *context) {
    const LockedVisit *locked = context;
    Thread *owner = lock_owner_thread(monitor->owner);
    if (owner) locked->visit(owner, heap_load_weak(&monitor->object), locked->context);
}

void monitors_visit_locked(void (*visit)(Thread *owner, Object *object, void *context), void *context) {
    for (Thread *each = threads_first(); each; each = each->next) {
        for (uint32_t i = 0; i < each->lock_count && lock_owner_thread(each->lock_owner);) {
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
