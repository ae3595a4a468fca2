// First the dirty cards are scanned for slots that point into the evacuated regions; only then is anything
// copied. So no worker parses memory that another is promoting into.
//
// A copied object's header becomes MARK_FORWARDED, with the copy's Ref in place of the class.
#include "gc/evacuator.h"

#include "gc/remembered_sets.h"
#include "gc/root_scan.h"
#include "gc/scan.h"
#include "gc/sizing.h"
#include "gc/spaces.h"
#include "gc/sweeper.h"

#define BUFFER_SIZE (64 * KIB)
// A larger object gets memory of its own, and leaves the buffer to the next ones.
#define LARGEST_BUFFERED (BUFFER_SIZE / 16)
// A fleeting object with so many references would keep too many cards dirty, and becomes simply old.
#define REFERRER_LIMIT 64
// Items are slots, with this bit if the slot lies in the old generation.
#define IN_OLD_OBJECT 1

typedef struct {
    WorkStack slots, discovered;
    Span survivor, old;
    bool survivors_are_full, old_is_full;
    size_t survived[AGE_COUNT], copied, promoted, lasted, cards;
} __attribute__((aligned(64))) Worker;

static Worker workers[WORKER_LIMIT];
static WorkPool pool;
static Tracer tracer;
static RootScan roots;
static _Atomic size_t region_cursor;
static int worker_count;
static bool is_shared; // several workers are copying

static inline uint8_t role_of(Ref reference) { return heap.roles[region_number(ref_decode(reference))]; }

// For a slot that points to an object that is in its final place.
static inline void note_reference(Ref *slot, uint8_t role, bool in_old_object) {
    if (UNLIKELY(role & ROLE_FLEETING)) {
        Region *region = region_of(ref_decode(*slot));
        if (region->referrers < REFERRER_LIMIT) region->referrers++;
    }
    if (!in_old_object) return;
    if (role & ROLE_YOUNG)
        *card_of(slot) = CARD_DIRTY;
    else if (role & ROLE_TRACKED)
        remembered_set_add(slot, ref_decode(*slot));
}

INLINED void find_slot(Worker *worker, Ref *slot, bool in_old_object) {
    uint8_t role = role_of(*slot);
    if (role & ROLE_EVACUATED) {
        __builtin_prefetch(ref_decode(*slot), 1);
        work_push(&worker->slots, (uintptr_t)slot | (in_old_object ? IN_OLD_OBJECT : 0));
    } else if (role) {
        note_reference(slot, role, in_old_object);
    }
}

INLINED void find_young_slot(Ref *slot, void *worker) { find_slot(worker, slot, false); }
INLINED void find_old_slot(Ref *slot, void *worker) { find_slot(worker, slot, true); }

static void find_referent(Object *reference, void *worker) {
    Ref *slot = referent_slot(reference);
    if (role_of(*slot) & (ROLE_EVACUATED | ROLE_FLEETING) && reference_is_weak_now(reference, SOFT_KEEP_ALL))
        work_push(&((Worker *)worker)->discovered, (uintptr_t)reference);
    else
        find_slot(worker, slot, region_of(reference)->kind == REGION_OLD);
}

static char *allocate_slowly(Span *buffer, RegionKind kind, size_t size, bool *is_full) {
    if (*is_full) return NULL;
    bool is_buffered = size <= LARGEST_BUFFERED;
    if (is_buffered) space_return(kind, buffer);
    Span fresh = space_claim(kind, size, is_buffered ? BUFFER_SIZE : size, kind == REGION_OLD);
    if (!fresh.top) {
        *is_full = is_buffered;
        return NULL;
    }
    Span rest = {fresh.top + size, fresh.end};
    if (is_buffered)
        *buffer = rest;
    else
        space_return(kind, &rest);
    return fresh.top;
}

INLINED char *allocate(Span *buffer, RegionKind kind, size_t size, bool *is_full) {
    if (UNLIKELY((size_t)(buffer->end - buffer->top) < size))
        return allocate_slowly(buffer, kind, size, is_full);
    return (buffer->top += size) - size;
}

static void undo_allocation(Span *buffer, char *memory, size_t size) {
    if (buffer->top == memory + size && region_of(buffer->end - 1) == region_of(memory))
        buffer->top = memory;
    else
        heap_fill(memory, memory + size);
}

INLINED void copy_fields(char *to, const char *from, size_t size) {
    if (size > 128) {
        memcpy(to, from, size);
    } else if (size > sizeof(Object)) {
        for (size_t offset = sizeof(Object); offset + 16 < size; offset += 16)
            memcpy(to + offset, from + offset, 16);
        memcpy(to + size - 16, from + size - 16, 16);
    }
}

INLINED bool replace_header(Object *object, uint64_t *header, uint64_t replacement, bool atomically) {
    if (atomically) return atomic_compare_exchange_strong((_Atomic uint64_t *)object, header, replacement);
    *(uint64_t *)object = replacement;
    return true;
}

static inline uint32_t header_mark(uint64_t header) { return (uint32_t)(header >> 32); }
static inline uint64_t header_with_mark(uint32_t low, uint32_t mark) { return (uint64_t)mark << 32 | low; }

// Where an object went, by its header; null if it has not been reached.
static inline Ref destination(Object *object, uint64_t header) {
    if ((header_mark(header) & MARK_LOCK_MASK) == MARK_FORWARDED) return (Ref){(uint32_t)header};
    return header_mark(header) & MARK_SELF_FORWARDED ? ref_encode(object) : (Ref){0};
}

// The bitmap is free here: a marking covers no young region, and none is under way when old ones are moved.
static __attribute__((noinline)) Ref retain(Worker *worker, Object *object, uint64_t header) {
    if (!replace_header(object, &header, header | header_with_mark(0, MARK_SELF_FORWARDED), true))
        return destination(object, header);
    region_of(object)->is_retained = true;
    marks_set_extent(object, object_size(object), true);
    scan_object(object, object_class(object), find_young_slot, find_referent, worker);
    return ref_encode(object);
}

INLINED Ref evacuate_object(Worker *worker, Object *object, bool atomically) {
    uint64_t header = atomic_load_explicit((_Atomic uint64_t *)object, memory_order_relaxed);
    Ref moved = destination(object, header);
    if (moved.bits) return moved;
    uint8_t role = heap.roles[region_number(object)];
    if (UNLIKELY(role & ROLE_PINNED)) return retain(worker, object, header);

    const Class *type = widen_pointer((uint32_t)header);
    size_t size = object_size_as(type, object);
    uint32_t age = (header_mark(header) & MARK_AGE_MASK) >> MARK_AGE_SHIFT;
    char *copy = NULL;
    if (role & ROLE_YOUNG && age < sizing.tenuring_threshold)
        copy = allocate(&worker->survivor, REGION_SURVIVOR, size, &worker->survivors_are_full);
    bool stays_young = copy != NULL;
    if (!stays_young && !(copy = allocate(&worker->old, REGION_OLD, size, &worker->old_is_full)))
        return retain(worker, object, header);

    moved = ref_encode((Object *)copy);
    if (!replace_header(object, &header, header_with_mark(moved.bits, MARK_FORWARDED), atomically)) {
        undo_allocation(stays_young ? &worker->survivor : &worker->old, copy, size);
        return destination(object, header);
    }
    copy_fields(copy, (const char *)object, size);
    worker->copied += size;
    worker->lasted += role & ROLE_YOUNG && age == 1 ? size : 0;
    if (stays_young) {
        *(uint64_t *)copy = header + header_with_mark(0, 1 << MARK_AGE_SHIFT);
        worker->survived[age + 1] += size;
        scan_object((Object *)copy, type, find_young_slot, find_referent, worker);
    } else {
        *(uint64_t *)copy = header;
        worker->promoted += role & ROLE_YOUNG ? size : 0;
        object_starts_record(copy, size);
        scan_object((Object *)copy, type, find_old_slot, find_referent, worker);
    }
    return moved;
}

static void evacuate_root(Ref *slot, void *worker) {
    uint8_t role = role_of(*slot);
    if (role & ROLE_EVACUATED)
        *slot = evacuate_object(worker, ref_decode(*slot), is_shared);
    else if (role)
        note_reference(slot, role, false);
}

INLINED void drain_own(Worker *worker, bool atomically) {
    while (work_count(&worker->slots) > 0) {
        if (atomically) work_share(&pool, &worker->slots);
        uintptr_t item = *--worker->slots.top;
        Ref *slot = (Ref *)(item & ~(uintptr_t)IN_OLD_OBJECT);
        Ref moved = *slot = evacuate_object(worker, ref_decode(*slot), atomically);
        if (item & IN_OLD_OBJECT) note_reference(slot, role_of(moved), true);
    }
}

static void prefetch_packet(const WorkStack *slots) {
    for (const uintptr_t *item = slots->top; item > slots->items; item--)
        __builtin_prefetch(ref_decode(*(Ref *)(item[-1] & ~(uintptr_t)IN_OLD_OBJECT)), 1);
}

static void copy_task(int index) {
    Worker *worker = &workers[index];
    work_join(&pool);
    root_scan_run(&roots, evacuate_root, worker);
    do {
        prefetch_packet(&worker->slots);
        if (is_shared)
            drain_own(worker, true);
        else
            drain_own(worker, false);
    } while (work_await(&pool, &worker->slots));
    work_publish(&tracer.discovered, &worker->discovered);
}

// The referent of an old reference counts as strong: nobody knows whether that reference is alive.
static void scan_card_run(Region *region, char *start, char *end, void *context) {
    Worker *worker = context;
    size_t cards = card_index(end - 1) - card_index(start) + 1;
    worker->cards += cards;
    if (marks.phase == MARKS_INCREMENTAL) memset(&marks.modified_cards[card_index(start)], CARD_DIRTY, cards);
    scan_cards(region, start, end, marks.phase == MARKS_FINAL, find_old_slot, NULL, worker);
}

static void card_task(int index) {
    for (Region *region; (region = region_claim_next(&region_cursor));)
        if (region_is_old(region) && !(*region_role(region) & ROLE_EVACUATED))
            cards_take_dirty(card_at(0), region, scan_card_run, &workers[index]);
    work_publish(&pool, &workers[index].slots);
}

static bool update_weak_slot(Ref *slot) {
    Object *object = ref_decode(*slot);
    uint8_t role = role_of(*slot);
    if (role & ROLE_FLEETING) return region_of(object)->referrers > 0;
    if (!(role & ROLE_EVACUATED)) return true;
    Ref moved = destination(object, *(uint64_t *)object);
    if (moved.bits) *slot = moved;
    return moved.bits != 0;
}

static void keep_referent(Ref *slot, UNUSED void *context) { evacuate_root(slot, &workers[0]); }
static void finish_copying(void) { workers_run(worker_count, copy_task); }

void evacuation_add(int group) {
    FOR_EACH_REGION (region)
        if (remembered_group_of(region) == group) *region_role(region) |= ROLE_EVACUATED;
    remembered_set_merge(group);
}

// A marking may be in the middle of a fleeting object, or need what it held when the snapshot was taken.
static bool must_stay(const Region *fleeting) {
    const Object *object = (const Object *)fleeting->start;
    if (fleeting->pins > 0) return true;
    return marks_cover(ref_encode(object)) && object_class(object)->layout != LAYOUT_PRIMITIVE_ARRAY;
}

static void choose_regions(Evacuation *result) {
    FOR_EACH_REGION (region) {
        uint8_t *role = region_role(region);
        if (*role & ROLE_FLEETING) region->referrers = must_stay(region);
        if (region_is_young(region)) {
            result->young_bytes += region_used(region);
            region_change_kind(region, REGION_EDEN); // so that the count of survivor regions is of new ones
            *role |= ROLE_EVACUATED;
        } else if (*role & ROLE_EVACUATED) {
            result->old_regions++;
        }
        if (*role & ROLE_EVACUATED && region->pins > 0) *role |= ROLE_PINNED;
    }
    space_continue_in(REGION_SURVIVOR, NULL);
}

static void collect_statistics(Evacuation *result, Worker *worker) {
    space_return(REGION_SURVIVOR, &worker->survivor);
    space_return(REGION_OLD, &worker->old);
    for (int age = 0; age < AGE_COUNT; age++) result->survived[age] += worker->survived[age];
    result->copied += worker->copied;
    result->promoted += worker->promoted;
    result->lasted += worker->lasted;
    result->cards += worker->cards;
    *worker = (Worker){.slots = worker->slots, .discovered = worker->discovered};
}

// Its slots were not noted, so all its cards are dirtied; and other slots that point here are now plain old.
static void make_old(Region *region) {
    for (char *cursor = region->start; (cursor = marks_next_set(cursor, region->top)) < region->top;) {
        size_t size = object_size((Object *)cursor);
        ((Object *)cursor)->mark &= ~MARK_SELF_FORWARDED;
        object_starts_record(cursor, size);
        cursor += size;
    }
    region->is_retained = false;

    region_change_kind(region, REGION_OLD);
    marks_set_limit(region, region->top);
    sweep_region(region, false);
    marks_adopt_region(region, REGION_OLD);
    cards_fill(region->start, region_end(region), CARD_DIRTY);
}

static void release_regions(Evacuation *result) {
    FOR_EACH_REGION (region) {
        uint8_t *role = region_role(region);
        if (region->is_retained) {
            result->has_failed |= !(*role & ROLE_PINNED);
            make_old(region);
        } else if (*role & ROLE_EVACUATED || (*role & ROLE_FLEETING && region->referrers == 0)) {
            region_free(region);
        } else if (*role & ROLE_FLEETING && region->referrers >= REFERRER_LIMIT) {
            *role = 0;
        }
    }
}

static int64_t lap(int64_t *since) {
    int64_t before = *since;
    return (*since = os_monotonic_nanos()) - before;
}

void evacuate(Evacuation *result, int count) {
    *result = (Evacuation){.workers = count};
    int64_t clock = os_monotonic_nanos();
    worker_count = count;
    is_shared = count > 1;
    choose_regions(result);
    region_cursor = 0;
    workers_run(count, card_task);
    result->card_nanos = lap(&clock);

    size_t fresh_claims = heap.fresh_claims;
    root_scan_start(&roots);
    finish_copying();
    result->copy_nanos = lap(&clock);
    result->fresh_regions = heap.fresh_claims - fresh_claims;

    tracer.update = update_weak_slot;
    tracer.keep = keep_referent;
    tracer.finish = finish_copying;
    references_process(&tracer);
    references_sweep_tables(update_weak_slot, result->old_regions == 0);
    result->reference_nanos = lap(&clock);

    for (int i = 0; i < count; i++) collect_statistics(result, &workers[i]);
    release_regions(result);
}
