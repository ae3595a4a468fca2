#include "gc/references.h"

#include "base/options.h"
#include "gc/scan.h"
#include "thread/safepoint.h"

#define WEAK_TABLE_LIMIT 8

Ref pending_references;
static _Atomic uint32_t pending_signal;

static WeakSweep *weak_tables[WEAK_TABLE_LIMIT];
static _Atomic int weak_table_count;

// A soft reference that was last used before this moment, in milliseconds, may be cleared.
static int64_t soft_expiry = INT64_MIN;

// A final reference keeps its referent for the finalizer. It has had its turn once `next` is set.
static bool is_finalized(const Object *reference) { return KNOWN_REFERENCE(reference, Reference, next); }

bool reference_is_weak_now(Object *reference, SoftPolicy policy) {
    switch (object_class(reference)->reference_strength) {
    case STRENGTH_STRONG: return false;
    case STRENGTH_FINAL: return !is_finalized(reference);
    case STRENGTH_SOFT:
        if (policy != SOFT_KEEP_RECENT) return policy == SOFT_KEEP_NONE;
        return KNOWN_FIELD(int64_t, reference, SoftReference, timestamp) < soft_expiry;
    default: return true;
    }
}

static void store_in_pause(Ref *slot, Ref value) {
    *slot = value;
    *card_of(slot) = CARD_DIRTY;
}

static void make_pending(Object *reference) {
    store_in_pause(&KNOWN_FIELD(Ref, reference, Reference, discovered), pending_references);
    pending_references = ref_encode(reference);
}

static bool referent_is_dead(const Tracer *tracer, Object *reference) {
    Ref *slot = referent_slot(reference), before = *slot;
    if (!before.bits) return false;
    if (!tracer->update(slot)) return true;
    if (heap.roles[region_number(ref_decode(*slot))]) *card_of(slot) = CARD_DIRTY;
    return false;
}

static void clear_if_dead(const Tracer *tracer, Object *reference) {
    if (!referent_is_dead(tracer, reference)) return;
    *referent_slot(reference) = (Ref){0};
    make_pending(reference);
}

static void finalize_if_dead(const Tracer *tracer, Object *reference) {
    if (is_finalized(reference) || !referent_is_dead(tracer, reference)) return;
    tracer->keep(referent_slot(reference), NULL);
    *card_of(referent_slot(reference)) = CARD_DIRTY;
    store_in_pause(&KNOWN_FIELD(Ref, reference, Reference, next), ref_encode(reference));
    make_pending(reference);
}

// In the order of java.lang.ref: soft and weak references are cleared before finalizers bring objects back,
// and phantom ones after. What comes back may hold more references.
void references_process(Tracer *tracer) {
    WorkStack found = {0}, finals = {0}, phantoms = {0};
    while (tracer->discovered.packets) {
        while (work_count(&found) > 0 || work_take(&tracer->discovered, &found)) {
            Object *reference = (Object *)*--found.top;
            switch (object_class(reference)->reference_strength) {
            case STRENGTH_FINAL: work_push(&finals, (uintptr_t)reference); break;
            case STRENGTH_PHANTOM: work_push(&phantoms, (uintptr_t)reference); break;
            default: clear_if_dead(tracer, reference);
            }
        }
        if (work_count(&finals) == 0) break;
        while (work_count(&finals) > 0) finalize_if_dead(tracer, (Object *)*--finals.top);
        tracer->finish();
    }
    while (work_count(&phantoms) > 0) clear_if_dead(tracer, (Object *)*--phantoms.top);
    work_release(&found);
    work_release(&finals);
    work_release(&phantoms);
}

void heap_add_weak_table(WeakSweep *sweep) {
    int index = weak_table_count++;
    if (index >= WEAK_TABLE_LIMIT) fatal("too many weak tables");
    weak_tables[index] = sweep;
}

static void sweep_weak_root(Ref *slot, void *update) {
    if (!(*(WeakUpdate **)update)(slot)) *slot = (Ref){0};
}

void references_sweep_tables(WeakUpdate *update, bool young_only) {
    roots_visit(true, sweep_weak_root, &update);
    for (int i = 0; i < weak_table_count; i++) weak_tables[i](update, young_only);
}

static void advance_soft_clock(void) {
    const Class *soft = known_classes[KNOWN_SoftReference];
    if (!soft || !class_is_initialized(soft)) return;
    int64_t now = os_uptime_nanos() / 1000000;
    OBJECT_FIELD(int64_t, class_mirror(soft), class_find_field(soft, TEXT("clock"), TEXT("J"))->offset) = now;
    size_t free_mib = heap.counts[REGION_FREE] * heap.region_size / MIB;
    soft_expiry = now - (int64_t)free_mib * options.soft_reference_ms_per_mib;
}

void references_end_pause(void) {
    advance_soft_clock();
    if (pending_references.bits && !atomic_exchange(&pending_signal, 1))
        futex_wake(&pending_signal, INT32_MAX);
}

Object *references_take_pending(void) {
    pending_signal = 0;
    return ref_decode((Ref){__atomic_exchange_n(&pending_references.bits, 0, __ATOMIC_SEQ_CST)});
}

void references_await_pending(Thread *thread) {
    thread_become_safe(thread);
    while (!pending_signal) futex_wait(&pending_signal, 0, NO_DEADLINE);
    thread_become_running(thread);
}
