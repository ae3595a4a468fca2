// Visiting the objects that are reachable. It keeps its own marks, so a concurrent cycle is not disturbed.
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
