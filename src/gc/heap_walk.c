#include "gc/heap_walk.h"

#include "gc/heap.h"
#include "gc/root_scan.h"
#include "gc/scan.h"

#include <stdlib.h>

typedef struct {
    uint64_t *reached; // a bit for each word from HEAP_START
    WorkStack pending;
} Walk;

static void reach(Ref *slot, void *context) {
    Walk *walk = context;
    uintptr_t address = (uintptr_t)ref_decode(*slot);
    size_t word = (address - HEAP_START) / OBJECT_ALIGNMENT;
    if (object_is_immortal(ref_decode(*slot)) || bit_test(walk->reached, word)) return;
    bit_set(walk->reached, word);
    work_push(&walk->pending, address);
}

// A marker may yet clear a referent, so what only a Reference holds is left out.
static void skip_referent(UNUSED Object *reference, UNUSED void *context) {}

void heap_visit_reachable(void (*visit)(Object *object, void *context), void *context) {
    size_t words = (size_t)(heap.touched_end - heap.regions) * heap.region_size / OBJECT_ALIGNMENT;
    Walk walk = {.reached = os_allocate(bit_words(words) * sizeof(uint64_t))};
    RootScan roots;
    root_scan_start(&roots);
    root_scan_run(&roots, reach, &walk);
    while (work_count(&walk.pending) > 0) {
        Object *object = (Object *)*--walk.pending.top;
        visit(object, context);
        scan_object(object, object_class(object), reach, skip_referent, &walk);
    }
    work_release(&walk.pending);
    free(walk.reached);
}

// The boot image's objects, and then each region.
size_t heap_part_count(void) { return 1 + (size_t)(heap.touched_end - heap.regions); }

void heap_visit_part(size_t part, void (*visit)(Object *object, void *context), void *context) {
    char *cursor = (char *)IMMORTAL_START, *end = cursor + immortals_size(), *marked_end = NULL;
    if (part > 0) {
        const Region *region = &heap.regions[part - 1];
        if (region->kind == REGION_FREE || (region->kind == REGION_HUMONGOUS && region->head != region))
            return;
        cursor = region->start;
        end = region->top;
        if (marks.phase == MARKS_FINAL) marked_end = marks_limit(region);
    }
    while (cursor < end) {
        // What a marking has found dead may be of a class that is unloaded.
        if (cursor < marked_end && (cursor = marks_next_set(cursor, marked_end)) == end) return;
        Object *object = (Object *)cursor;
        // In Eden, what allocation buffers have left unused is zero.
        cursor += object->type ? object_size(object) : OBJECT_ALIGNMENT;
        if (object->type && object->mark != FILLER_MARK) visit(object, context);
    }
}
