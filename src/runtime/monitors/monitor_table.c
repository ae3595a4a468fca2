#include "runtime/monitors/monitor_table.h"

#include "base/events.h"
#include "gc/heap.h"
#include "thread/safepoint.h"

#include <stdlib.h>

#define SMALLEST_TABLE 64
#define SMALLEST_LIMIT 4096
#define SPIN_CEILING 1024
#define DEFLATION_INTERVAL_NANOS 100000000

MonitorTable *_Atomic monitor_table;
uint32_t monitor_spin_ceiling;

static Mutex inflation_lock;
static _Atomic uint32_t monitor_count, monitor_limit = SMALLEST_LIMIT;
static int64_t last_deflation;

static void visit_monitors(void (*visit)(Monitor *monitor, void *context), void *context) {
    const MonitorTable *table = monitor_table;
    for (uint32_t i = 0; table && i <= table->mask; i++)
        if (table->slots[i]) visit(table->slots[i], context);
}

void monitor_table_visit(void (*visit)(Monitor *monitor, void *context), void *context) {
    mutex_lock(&inflation_lock);
    visit_monitors(visit, context);
    mutex_unlock(&inflation_lock);
}

static void insert(Monitor *monitor, void *context) {
    MonitorTable *table = context;
    uint32_t i = hash_word(monitor->object.bits);
    while (table->slots[i & table->mask]) i++;
    atomic_store_explicit(&table->slots[i & table->mask], monitor, memory_order_release);
}

// The new table is at most a quarter full.
static void rebuild(void) {
    size_t capacity = SMALLEST_TABLE;
    while (capacity < 4 * (size_t)monitor_count) capacity *= 2;
    MonitorTable *table = os_allocate(sizeof *table + capacity * sizeof *table->slots);
    table->mask = (uint32_t)capacity - 1;
    table->outgrown = monitor_table;
    visit_monitors(insert, table);
    monitor_table = table;
}

// The owner of a thin lock unlocks with an instruction that is not atomic (x64/lock_sequences.c), and so may
// overwrite the new state. After the fence that instruction has either finished or not begun.
static bool inflate_thin_lock(const Thread *thread, Object *object) {
    if (!object_change_lock_state(object, MARK_THIN_LOCKED, MARK_INFLATED)) return false;
    if (lock_stack_find(thread, ref_encode(object)) < 0) fence_all_threads();
    return object_lock_state(object) == MARK_INFLATED;
}

static Monitor *add_monitor(Object *object, uint32_t state) {
    if (!monitor_table) monitor_spin_ceiling = os_processor_count() > 1 ? SPIN_CEILING : 0;
    Monitor *monitor = aligned_alloc(_Alignof(Monitor), sizeof *monitor);
    if (!monitor) fatal("no memory for a monitor");
    *monitor = (Monitor){.state = state,
                         .spin_limit = monitor_spin_ceiling / 4,
                         .was_used = true,
                         .object = ref_encode(object)};
    monitor_count++;
    if (!monitor_table || 2 * monitor_count > monitor_table->mask) rebuild();
    insert(monitor, monitor_table);
    return monitor;
}

Monitor *monitor_inflate(Thread *thread, Object *object, const char *reason) {
    Monitor *monitor = object_lock_state(object) == MARK_INFLATED ? monitor_find(ref_encode(object)) : NULL;
    if (monitor) return monitor;
    mutex_lock(&inflation_lock);
    bool is_new = object_lock_state(object) != MARK_INFLATED;
    if (!is_new) monitor = monitor_find(ref_encode(object));
    while (!monitor) {
        if (object_lock_state(object) == MARK_THIN_LOCKED) {
            if (inflate_thin_lock(thread, object)) monitor = add_monitor(object, MONITOR_LOCKED);
        } else if (object_change_lock_state(object, MARK_UNLOCKED, MARK_INFLATED)) {
            monitor = add_monitor(object, 0);
        }
    }
    mutex_unlock(&inflation_lock);
    if (is_new) EVENT(MonitorInflated, .type = object_class(object), .reason = reason);
    return monitor;
}

// In a pause: frees the monitors that `keep` rejects, and finds the others by their present addresses.
static void filter(bool (*keep)(Monitor *monitor, void *context), void *context) {
    MonitorTable *table = monitor_table;
    bool is_changed = false;
    for (uint32_t i = 0; i <= table->mask; i++) {
        Monitor *monitor = table->slots[i];
        if (!monitor) continue;
        Ref before = monitor->object;
        bool is_kept = keep(monitor, context);
        is_changed |= !is_kept || monitor->object.bits != before.bits;
        if (is_kept) continue;
        // JNI can forget a locked object. A count that stays too high only costs time.
        Thread *owner = lock_owner_thread(monitor->owner);
        if (owner && owner->lock_owner == monitor->owner) owner->monitor_count--;
        table->slots[i] = NULL;
        monitor_count--;
        free(monitor);
    }
    if (is_changed) rebuild();
    while ((table = monitor_table->outgrown)) {
        monitor_table->outgrown = table->outgrown;
        free(table);
    }
}

static bool is_alive(Monitor *monitor, void *update) { return ((WeakUpdate *)update)(&monitor->object); }

static void sweep(WeakUpdate *update, UNUSED bool young_only) {
    if (monitor_count > 0) filter(is_alive, update);
}

// A monitor gets one interval of grace, so that a busy one that happens to be free stays inflated.
static bool stays_inflated(Monitor *monitor, void *is_crowded) {
    bool is_kept = monitor->state != 0 || monitor->waiting || (monitor->was_used && !*(bool *)is_crowded);
    monitor->was_used = false;
    if (!is_kept) ref_decode(monitor->object)->mark &= ~MARK_LOCK_MASK;
    return is_kept;
}

static void deflate_idle_monitors(void) {
    if (monitor_count == 0) return;
    bool is_crowded = monitor_count > monitor_limit;
    int64_t now = os_monotonic_nanos();
    if (!is_crowded && now - last_deflation < DEFLATION_INTERVAL_NANOS) return;
    last_deflation = now;
    filter(stays_inflated, &is_crowded);
    monitor_limit = MAXIMUM(2 * monitor_count, SMALLEST_LIMIT);
}

static void end_pause(void) {
    for (Thread *each = threads_first(); each; each = each->next) each->recent_object = (Ref){0};
    deflate_idle_monitors();
}

void monitor_table_limit(Thread *thread) {
    if (monitor_count <= monitor_limit) return;
    safepoint_begin(thread);
    safepoint_end(thread);
}

void monitor_table_initialize(void) {
    heap_add_weak_table(sweep);
    safepoint_cleanup = end_pause;
}
