#include "gc/marker.h"

#include "base/events.h"
#include "gc/root_scan.h"
#include "gc/scan.h"
#include "gc/unloading.h"

#include <stdlib.h>

// An item is the Ref of a grey object. A long array comes back with, in the high half, its next index.
#define ARRAY_STEP 1024
// Objects wait in a ring of this size between the stack and their scan, while their headers are fetched.
#define RING_SIZE 8
#define LOG_STEP 256
#define BYTES_PER_ITEM 256

typedef struct {
    WorkStack grey, discovered;
    uint32_t *live_bytes; // by region
} __attribute__((aligned(64))) Worker;

static Worker workers[WORKER_LIMIT];
static WorkPool pool;
static Tracer tracer;
static RootScan roots;
static _Atomic size_t region_cursor, log_cursor;
static SoftPolicy soft_policy;
static const Thread *yielding_thread;
static int worker_count;
static bool is_shared; // others set bits too

INLINED void shade(Worker *worker, const Ref *slot, bool atomically) {
    Ref reference = {__atomic_load_n(&slot->bits, __ATOMIC_RELAXED)};
    if (marks_shade(reference, atomically)) work_push(&worker->grey, reference.bits);
}

INLINED void shade_alone(Ref *slot, void *worker) { shade(worker, slot, false); }
INLINED void shade_shared(Ref *slot, void *worker) { shade(worker, slot, true); }
static void shade_root(Ref *slot, void *worker) { shade(worker, slot, is_shared); }

// During an incremental marking a young referent may yet become a white old one, on a card that is rescanned.
static void discover(Object *reference, void *worker) {
    if (!marks_is_white(*referent_slot(reference))) return;
    if (reference_is_weak_now(reference, soft_policy))
        work_push(&((Worker *)worker)->discovered, (uintptr_t)reference);
    else
        shade_root(referent_slot(reference), worker);
}

INLINED void blacken(Worker *worker, uintptr_t item, bool atomically) {
    Ref reference = {(uint32_t)item};
    // A fleeting object may have been freed since it turned grey.
    if (UNLIKELY(!marks_cover(reference) || !bit_test(marks.bits, reference.bits))) return;
    Object *object = ref_decode(reference);
    const Class *type = object_class(object);
    size_t first = item >> 32;
    if (first == 0) {
        size_t size = object_size_as(type, object);
        if (UNLIKELY(size_is_humongous(size))) size = OBJECT_ALIGNMENT;
        marks_set_extent(object, size, atomically);
        worker->live_bytes[region_of(object) - heap.regions] += (uint32_t)size;
        if (UNLIKELY(type->leads_to_realm)) unloading_follow_object(object, shade_root, worker);
    }
    RefVisitor *visit = atomically ? shade_shared : shade_alone;
    if (type->layout != LAYOUT_REFERENCE_ARRAY) {
        scan_object(object, type, visit, discover, worker);
    } else {
        size_t end = MINIMUM(first + ARRAY_STEP, (size_t)array_length(object));
        if (end < (size_t)array_length(object)) work_push(&worker->grey, end << 32 | reference.bits);
        for (size_t i = first; i < end; i++) visit(&ARRAY_ELEMENTS(Ref, object)[i], worker);
        if (end < (size_t)array_length(object)) return;
    }
    EVENT(ObjectScanned, object);
}

static inline bool should_yield(void) { return yielding_thread && safepoint_is_requested(yielding_thread); }

INLINED void drain_own(Worker *worker, bool atomically) {
    uintptr_t ring[RING_SIZE];
    size_t entered = 0, left = 0;
    for (;;) {
        if (atomically) work_share(&pool, &worker->grey);
        while (entered - left < RING_SIZE && work_count(&worker->grey) > 0 && !should_yield()) {
            uintptr_t item = ring[entered++ % RING_SIZE] = *--worker->grey.top;
            __builtin_prefetch(ref_decode((Ref){(uint32_t)item}));
        }
        if (entered == left) return;
        blacken(worker, ring[left++ % RING_SIZE], atomically);
    }
}

// A thread that has reserved an entry of the log fills it with its next instruction.
static bool take_from_log(Worker *worker) {
    size_t first = log_cursor, end;
    do {
        end = MINIMUM(first + LOG_STEP, marks.log_count);
        if (first >= end) return false;
    } while (!atomic_compare_exchange_weak(&log_cursor, &first, end));
    for (; first < end; first++) {
        for (uint32_t spins = 0; !marks.log[first];) workers_spin(&spins);
        work_push(&worker->grey, marks.log[first]);
    }
    return true;
}

static void publish(Worker *worker) {
    work_publish(&pool, &worker->grey);
    work_publish(&tracer.discovered, &worker->discovered);
}

static void trace_task(int index) {
    Worker *worker = &workers[index];
    if (!worker->live_bytes) worker->live_bytes = os_allocate(region_count() * sizeof(uint32_t));
    work_join(&pool);
    do {
        if (is_shared)
            drain_own(worker, true);
        else
            drain_own(worker, false);
        if (should_yield()) {
            publish(worker);
            work_leave(&pool);
            return;
        }
    } while (take_from_log(worker) || work_await(&pool, &worker->grey));
    publish(worker);
}

bool marker_trace(int workers, const Thread *yielding) {
    yielding_thread = yielding;
    is_shared = workers > 1 || (yielding && marks.phase == MARKS_SNAPSHOT);
    workers_run(workers, trace_task);
    return !should_yield();
}

// A young reference may move before the marking ends, so it is not discovered.
static void scan_survivors(const Region *region, Worker *worker) {
    for (char *cursor = region->start; cursor < region->top; cursor += object_size((Object *)cursor)) {
        const Class *type = object_class((Object *)cursor);
        if (type->leads_to_realm) unloading_follow_object((Object *)cursor, shade_root, worker);
        scan_object((Object *)cursor, type, shade_root, NULL, worker);
    }
}

static void root_task(int index) {
    if (index == 0) unloading_follow_roots(shade_root, &workers[index]);
    root_scan_run(&roots, shade_root, &workers[index]);
    for (Region *region; marks.phase != MARKS_STOPPED && (region = region_claim_next(&region_cursor));)
        if (region->kind == REGION_SURVIVOR) scan_survivors(region, &workers[index]);
    publish(&workers[index]);
}

void marker_scan_roots(int workers) {
    is_shared = workers > 1;
    region_cursor = 0;
    root_scan_start(&roots);
    roots.is_for_marking = true;
    workers_run(workers, root_task);
    EVENT(MarkingAdvanced, MARKING_SCANNED_ROOTS);
}

static void rescan_card_run(Region *region, char *start, char *end, void *cards) {
    *(size_t *)cards += card_index(end - 1) - card_index(start) + 1;
    scan_cards(region, start, end, true, shade_alone, discover, &workers[0]);
}

size_t marker_rescan_modified_cards(Region *region) {
    size_t cards = 0;
    is_shared = false;
    if (region_is_old(region)) cards_take_dirty(marks.modified_cards, region, rescan_card_run, &cards);
    publish(&workers[0]);
    if (cards) EVENT(MarkingAdvanced, MARKING_RESCANNED_CARDS);
    return cards;
}

static void set_snapshot_barrier(bool is_on) {
    for (Thread *thread = threads_first(); thread; thread = thread->next) thread->is_marking = is_on;
}

void marker_begin(MarksPhase phase, SoftPolicy policy) {
    unloading_begin();
    marks.phase = phase;
    soft_policy = policy;
    log_cursor = 0;
    FOR_EACH_REGION (region) {
        if (phase == MARKS_STOPPED ? region->kind != REGION_FREE : region_is_old(region))
            marks_set_limit(region, phase == MARKS_INCREMENTAL ? region_end(region) : region->top);
    }
    set_snapshot_barrier(phase == MARKS_SNAPSHOT);
    EVENT(MarkingAdvanced, MARKING_BEGAN);
}

size_t marker_backlog(void) { return (pool.item_count + marks.log_count - log_cursor) * BYTES_PER_ITEM; }

bool marker_is_alive(Ref *slot) { return !marks_is_white(*slot); }

static void keep_referent(Ref *slot, UNUSED void *context) { shade_root(slot, &workers[0]); }

static void finish_tracing(void) {
    do marker_trace(worker_count, NULL);
    while (unloading_follow_code(shade_root, &workers[0]));
}

// Since the snapshot, threads may have entered compiled code, and the compiler may have read weak pointers.
static void finish_snapshot(void) {
    unloading_follow_roots(shade_root, &workers[0]);
    finish_tracing();
    unloading_doom_realms();
}

static void release_workers(void) {
    for (Worker *worker = workers; worker < workers + WORKER_LIMIT; worker++) {
        if (worker->live_bytes)
            FOR_EACH_REGION (region) region->live_bytes += worker->live_bytes[region - heap.regions];
        free(worker->live_bytes);
        work_release(&worker->grey);
        work_release(&worker->discovered);
        worker->live_bytes = NULL;
    }
    set_snapshot_barrier(false);
}

void marker_finish(int workers) {
    worker_count = workers;
    if (marks.phase == MARKS_SNAPSHOT) finish_snapshot();
    finish_tracing();
    tracer.update = marker_is_alive;
    tracer.keep = keep_referent;
    tracer.finish = finish_tracing;
    references_process(&tracer);
    FOR_EACH_REGION (region) {
        region->live_bytes = 0;
        if (marks_limit(region) > region->top) marks_set_limit(region, region->top);
    }
    release_workers();
    marks.phase = MARKS_FINAL;
    EVENT(MarkingAdvanced, MARKING_ENDED);
    realms_unload();
}

void marker_abandon(void) {
    if (marks.phase == MARKS_UNUSED) return;
    work_discard(&pool);
    work_discard(&tracer.discovered);
    release_workers();
    marks_reset();
}
