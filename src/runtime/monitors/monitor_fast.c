// Compiled code calls this with live values in its vector registers: it must not call other files, and the
// C compiler must not turn its loops into library calls.
#pragma GCC target("general-regs-only")
#pragma GCC optimize("no-tree-loop-distribute-patterns")

#include "runtime/monitors/monitor_fast.h"

#include "cpu/x64/spin.h"
#include "thread/safepoint.h"

// Spinning is counted in steps of cpu_relax. A contender looks only every microsecond or two: meanwhile the
// owner keeps its cache lines, and gets more done than both would by passing them back and forth.
#define FIRST_BACKOFF 64
#define LONGEST_BACKOFF 128
#define THIN_SPIN_LIMIT 320
#define SPIN_FLOOR FIRST_BACKOFF

static uint32_t back_off(uint32_t spun) {
    uint32_t steps = MINIMUM(spun + FIRST_BACKOFF, LONGEST_BACKOFF);
    for (uint32_t i = 0; i < steps; i++) cpu_relax();
    return spun + steps;
}

static void lock_stack_insert(Thread *thread, uint32_t index, Ref object) {
    for (uint32_t i = thread->lock_count++; i > index; i--) thread->lock_stack[i] = thread->lock_stack[i - 1];
    thread->lock_stack[index] = object;
}

static void lock_stack_remove(Thread *thread, uint32_t index) {
    thread->lock_count--;
    for (uint32_t i = index; i < thread->lock_count; i++) thread->lock_stack[i] = thread->lock_stack[i + 1];
}

static inline void remember(Thread *thread, Monitor *monitor) {
    thread->recent_object = monitor->object;
    thread->recent_monitor = monitor;
}

static inline void become_owner(Thread *thread, Monitor *monitor) {
    atomic_store_explicit(&monitor->owner, thread->lock_owner, memory_order_relaxed);
    monitor->was_used = true;
    thread->monitor_count++;
    remember(thread, monitor);
}

static bool claim_from_lock_stack(Thread *thread, Monitor *monitor) {
    uint32_t entries = 0;
    for (int index; (index = lock_stack_find(thread, monitor->object)) >= 0; entries++)
        lock_stack_remove(thread, index);
    if (entries == 0) return false;
    become_owner(thread, monitor);
    monitor->recursions = entries - 1;
    return true;
}

bool monitor_claim(Thread *thread, Monitor *monitor) {
    return monitor->owner == thread->lock_owner ||
           (thread->lock_count > 0 && claim_from_lock_stack(thread, monitor));
}

static inline bool try_lock(Thread *thread, Monitor *monitor, uint32_t state, uint32_t bits) {
    if (state & MONITOR_LOCKED ||
        !atomic_compare_exchange_strong(&monitor->state, &state, (state | MONITOR_LOCKED) & ~bits))
        return false;
    become_owner(thread, monitor);
    return true;
}

// The limit doubles when spinning pays and halves when it does not.
bool monitor_spin(Thread *thread, Monitor *monitor, uint32_t bits) {
    if (try_lock(thread, monitor, monitor->state, bits)) return true;
    uint32_t limit = monitor->spin_limit;
    bool is_locked = false;
    for (uint32_t spun = 0; spun < limit && !is_locked && !safepoint_is_requested(thread);) {
        spun = back_off(spun);
        is_locked = try_lock(thread, monitor, monitor->state, bits);
    }
    limit = is_locked ? 2 * limit : MAXIMUM(limit / 2, SPIN_FLOOR);
    atomic_store_explicit(&monitor->spin_limit, MINIMUM(limit, monitor_spin_ceiling), memory_order_relaxed);
    return is_locked;
}

static inline bool try_enter_inflated(Thread *thread, Ref object) {
    Monitor *monitor = monitor_find(object);
    if (!monitor) return false;
    if (!monitor_claim(thread, monitor)) return monitor_spin(thread, monitor, 0);
    monitor->recursions++;
    remember(thread, monitor);
    return true;
}

bool monitor_try_enter(Thread *thread, Ref reference) {
    Object *object = ref_decode(reference);
    for (uint32_t spun = 0; object_lock_state(object) != MARK_INFLATED; spun = back_off(spun)) {
        if (thread->lock_count == LOCK_STACK_SIZE || spun >= THIN_SPIN_LIMIT) return false;
        int index = lock_stack_find(thread, reference);
        if (index >= 0 || (object_lock_state(object) == MARK_UNLOCKED &&
                           object_change_lock_state(object, MARK_UNLOCKED, MARK_THIN_LOCKED))) {
            lock_stack_insert(thread, index >= 0 ? (uint32_t)index : thread->lock_count, reference);
            return true;
        }
    }
    return try_enter_inflated(thread, reference);
}

static inline bool needs_successor(uint32_t state) {
    return (state & (MONITOR_QUEUED | MONITOR_HAS_SUCCESSOR)) == MONITOR_QUEUED;
}

bool monitor_release(Thread *thread, Monitor *monitor) {
    thread->monitor_count--;
    monitor->recursions = 0;
    atomic_store_explicit(&monitor->owner, 0, memory_order_relaxed);
    return needs_successor(atomic_fetch_sub(&monitor->state, MONITOR_LOCKED));
}

static inline bool try_exit_inflated(Thread *thread, Ref object) {
    Monitor *monitor = monitor_find(object);
    if (!monitor || !monitor_claim(thread, monitor)) return false;
    if (monitor->recursions > 0) {
        monitor->recursions--;
        remember(thread, monitor);
        return true;
    }
    uint32_t state = monitor->state;
    if (needs_successor(state)) return false;
    atomic_store_explicit(&monitor->owner, 0, memory_order_relaxed);
    if (atomic_compare_exchange_strong(&monitor->state, &state, state - MONITOR_LOCKED)) {
        thread->monitor_count--;
        return true;
    }
    atomic_store_explicit(&monitor->owner, thread->lock_owner, memory_order_relaxed);
    return false;
}

bool monitor_try_exit(Thread *thread, Ref reference) {
    Object *object = ref_decode(reference);
    if (object_lock_state(object) == MARK_INFLATED) return try_exit_inflated(thread, reference);
    int index = lock_stack_find(thread, reference);
    if (index < 0) return false;
    bool is_recursive = index > 0 && thread->lock_stack[index - 1].bits == reference.bits;
    if (!is_recursive && !object_change_lock_state(object, MARK_THIN_LOCKED, MARK_UNLOCKED)) return false;
    lock_stack_remove(thread, index);
    return true;
}
