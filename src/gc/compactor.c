// An object's new address is its region's target plus the live words before it, which a table by cards and
// the bitmap give. No header holds it, so one pass over the objects both moves them and updates their slots.
#include "gc/compactor.h"

#include "gc/marker.h"
#include "gc/remembered_sets.h"
#include "gc/root_scan.h"
#include "gc/scan.h"
#include "gc/spaces.h"
#include "gc/sweeper.h"

#include <stdlib.h>

// A region with less garbage than one part in this many is not worth moving.
#define DENSE_GARBAGE_SHARE 16

// A region's objects go to at most two places: those that fit fill up one region, the others start the next.
typedef struct {
    uint32_t split;          // the live words that go to the first place
    Ref first, second;       // where live word number zero would lie in each
    bool stays;              // its objects do not move
    _Atomic bool is_vacated; // so others may move in
    char *new_top;           // as a destination
} Slide;

static Slide *slides;         // by region
static uint32_t *live_before; // by card: the region's live words on earlier cards
static RootScan roots;
static _Atomic size_t region_cursor;

static inline Slide *slide_of(const Region *region) { return &slides[region - heap.regions]; }

static inline uint32_t live_words_before(Ref reference) {
    uint64_t earlier = marks.bits[reference.bits / 64] & ((1ULL << reference.bits % 64) - 1);
    return live_before[reference.bits / 64] + (uint32_t)__builtin_popcountl(earlier);
}

static inline Ref new_address(Ref reference) {
    const Slide *slide = &slides[((uintptr_t)ref_decode(reference) - HEAP_START) >> heap.region_shift];
    if (slide->stays) return reference;
    uint32_t offset = live_words_before(reference);
    return (Ref){offset + (offset < slide->split ? slide->first : slide->second).bits};
}

INLINED void update_slot(Ref *slot, UNUSED void *context) {
    if (!object_is_immortal(ref_decode(*slot))) *slot = new_address(*slot);
}

// The dead are gone from the tables by now: freeing their regions has erased the marks.
static bool update_weak_slot(Ref *slot) {
    update_slot(slot, NULL);
    return true;
}

// Planning.

static uint32_t count_live_words(const Region *region) {
    uint32_t words = 0;
    for (size_t card = card_index(region->start); card_start(card) < region->top; card++) {
        live_before[card] = words;
        words += (uint32_t)__builtin_popcountl(marks.bits[card]);
    }
    return words;
}

// The live words in the longest row of whole objects that fits in `room`. Not all fit.
static uint32_t words_that_fit(const Region *region, uint32_t room) {
    char *run = marks_next_set(region->start, region->top);
    for (char *end;; run = marks_next_set(end, region->top)) {
        end = marks_next_clear(run, region->top);
        if (live_words_before(ref_encode((Object *)run)) + (size_t)(end - run) / OBJECT_ALIGNMENT > room)
            break;
    }
    for (size_t words = live_words_before(ref_encode((Object *)run));; run += object_size((Object *)run)) {
        size_t next = words + object_size((Object *)run) / OBJECT_ALIGNMENT;
        if (next > room) return (uint32_t)words;
        words = next;
    }
}

static Region *open_destination(Region *after) {
    Region *region = after ? after + 1 : heap.regions;
    while (slide_of(region)->stays) region++;
    if (region->kind == REGION_FREE) region_take(region, REGION_OLD);
    slide_of(region)->new_top = region->start;
    return region;
}

// Returns the region that is being filled, which is never after `source`.
static Region *plan_region(const Region *source, Region *destination) {
    uint32_t words = count_live_words(source);
    if (words == 0) return destination;
    if (!destination) destination = open_destination(NULL);
    Slide *slide = slide_of(source);
    char **top = &slide_of(destination)->new_top;
    uint32_t room = (uint32_t)((size_t)(region_end(destination) - *top) / OBJECT_ALIGNMENT);
    slide->first = ref_encode((Object *)*top);
    slide->split = words <= room ? words : words_that_fit(source, room);
    *top += (size_t)slide->split * OBJECT_ALIGNMENT;
    if (slide->split == words) return destination;
    destination = open_destination(destination);
    slide->second.bits = ref_encode((Object *)destination->start).bits - slide->split;
    slide_of(destination)->new_top += (size_t)(words - slide->split) * OBJECT_ALIGNMENT;
    return destination;
}

static void plan_humongous_moves(void) {
    Region *room = heap.regions;
    FOR_EACH_REGION (region) {
        Slide *slide = slide_of(region);
        if (region->kind != REGION_HUMONGOUS || region->head->pins > 0) {
            if (slide->stays || slide->new_top) room = region + 1;
            continue;
        }
        if (region == region->head && room != region) {
            *slide = (Slide){.split = UINT32_MAX, .first = ref_encode((Object *)room->start)};
            live_before[card_index(region->start)] = 0;
        }
        room++;
    }
}

// Returns the last region that objects move into, or NULL.
static Region *plan(bool is_thorough) {
    size_t dense = is_thorough ? SIZE_MAX : heap.region_size - heap.region_size / DENSE_GARBAGE_SHARE;
    FOR_EACH_REGION (region)
        slide_of(region)->stays =
            region->kind == REGION_HUMONGOUS || region->pins > 0 || region->live_bytes > dense;
    Region *destination = NULL;
    FOR_EACH_REGION (region)
        if (!slide_of(region)->stays && region->live_bytes > 0)
            destination = plan_region(region, destination);
    if (is_thorough) plan_humongous_moves();
    return destination;
}

// Moving.

// Regions are claimed in order and objects move down, so the one waited for is already being worked on.
static void await_vacated(const Region *source, uint32_t target) {
    const Region *destination = region_of(ref_decode((Ref){target}));
    for (uint32_t spins = 0; destination != source && !slide_of(destination)->is_vacated;)
        workers_spin(&spins);
}

static void update_objects(char *start, char *end) {
    while (start < end) {
        Object *object = (Object *)start;
        const Class *type = object_class(object);
        size_t size = object_size_as(type, object);
        object_starts_record(start, size);
        scan_object(object, type, update_slot, NULL, NULL);
        start += size;
    }
}

static void move_region(Region *region) {
    const Slide *slide = slide_of(region);
    if (slide->split > 0) await_vacated(region, slide->first.bits);
    if (slide->second.bits) await_vacated(region, slide->second.bits + slide->split);
    for (char *run = region->start; (run = marks_next_set(run, region->top)) < region->top;) {
        Ref from = ref_encode((Object *)run);
        size_t size = (size_t)(marks_next_clear(run, region->top) - run);
        if (!slide->stays && live_words_before(from) < slide->split)
            size = MINIMUM(size, (size_t)(slide->split - live_words_before(from)) * OBJECT_ALIGNMENT);
        char *to = (char *)ref_decode(new_address(from));
        if (to != run) memmove(to, run, size);
        update_objects(to, to + size);
        run += size;
    }
}

static void update_humongous_part(const Region *region) {
    Object *object = (Object *)region->head->start;
    scan_part(object, object_class(object), (uintptr_t)region->start, (uintptr_t)region->top, update_slot,
              NULL, NULL);
}

static void update_root(Ref *slot, void *context) { update_slot(slot, context); }
static void root_task(UNUSED int worker) { root_scan_run(&roots, update_root, NULL); }

static void move_task(UNUSED int worker) {
    for (Region *region; (region = region_claim_next(&region_cursor));) {
        if (region->kind == REGION_HUMONGOUS)
            update_humongous_part(region);
        else if (region->live_bytes > 0)
            move_region(region);
        slide_of(region)->is_vacated = true;
    }
}

static void settle_region(Region *region) {
    const Slide *slide = slide_of(region);
    if (region->kind != REGION_HUMONGOUS && !slide->stays && !slide->new_top) {
        region_free(region);
        return;
    }

    region_change_kind(region, region->kind == REGION_HUMONGOUS ? REGION_HUMONGOUS : REGION_OLD);
    cards_fill(region->start, region_end(region), CARD_CLEAN);
    region->rebuild_top = NULL;
    if (slide->stays) sweep_region(region, false);
    if (slide->new_top) {
        region->top = slide->new_top;
        region->dead_bytes = 0;
    }
}

static void move_humongous(Region *region) {
    Object *object = (Object *)region->start, *target = ref_decode(slide_of(region)->first);
    size_t size = object_size(object);
    region_free(region);
    region_place_humongous(region_of(target), size);
    memmove(target, object, size);
}

void compact(int workers, bool is_thorough) {
    marker_abandon();
    free_lists_drop();
    remembered_sets_drop();
    marker_begin(MARKS_STOPPED, is_thorough ? SOFT_KEEP_NONE : SOFT_KEEP_RECENT);
    marker_scan_roots(workers);
    marker_finish(workers);

    if (!live_before) live_before = regions_map_side_table(sizeof *live_before);
    slides = os_allocate((size_t)(heap.touched_end - heap.regions) * sizeof *slides);
    references_sweep_tables(marker_is_alive, false);
    sweep_dead_regions();
    Region *last = plan(is_thorough);

    references_sweep_tables(update_weak_slot, false);
    root_scan_start(&roots);
    workers_run(workers, root_task);
    region_cursor = 0;
    workers_run(workers, move_task);
    FOR_EACH_REGION (region)
        if (region->kind != REGION_FREE) settle_region(region);
    FOR_EACH_REGION (region)
        if (region->head == region && slide_of(region)->split == UINT32_MAX) move_humongous(region);

    space_continue_in(REGION_OLD, last);
    marks_reset();
    regions_discard_side_table(live_before, sizeof *live_before);
    free(slides);
}
