// -XX:+VerifyBeforeGC and -XX:+VerifyAfterGC. It trusts nothing, and shares no state with the marker.
#include "gc/allocation.h"
#include "gc/pause.h"
#include "gc/remembered_sets.h"
#include "gc/root_scan.h"
#include "gc/scan.h"

#include <stdlib.h>

typedef struct {
    const char *moment;
    uint64_t *reached; // a bit for each word from HEAP_START
    WorkStack pending;
    const Object *holder; // of the slots being checked; NULL for roots
} Verifier;

static _Noreturn void fail(const Verifier *verifier, const char *fault, const void *slot,
                           const void *object) {
    const char *holder = verifier->holder ? object_class(verifier->holder)->name.bytes : "the roots";
    long offset = verifier->holder ? (const char *)slot - (const char *)verifier->holder : 0;
    fatal("heap verification %s pause %u: %s: %p, held at %p by %s (offset %ld)", verifier->moment,
          pause_count, fault, object, slot, holder, offset);
}

static const char *fault_of_object(const Object *object) {
    if ((uintptr_t)object < HEAP_START || region_of(object) >= heap.touched_end) return "outside the heap";
    const Region *region = region_of(object);
    if ((const char *)object >= region->top) return "in unused memory";
    if (region->kind == REGION_HUMONGOUS && (const char *)object != region->head->start)
        return "inside a humongous object";
    if (object->type < METASPACE_START || object->type >= METASPACE_END || object->type % 8 != 0 ||
        object_class(object)->layout >= LAYOUT_NONE)
        return "no class";
    if ((object->mark & MARK_LOCK_MASK) == MARK_FORWARDED ||
        (object->mark & MARK_SELF_FORWARDED && object->mark != FILLER_MARK))
        return "still forwarded";
    size_t size = object_size(object);
    if (size < sizeof(Object) ||
        (region->kind != REGION_HUMONGOUS && (const char *)object + size > region->top))
        return "a size that does not fit its region";
    return NULL;
}

// The sets are complete once the cycle that builds them is over.
static bool is_forgotten(const Ref *slot, const Object *object) {
    int group = remembered_group_of(region_of(object));
    return group && marks.phase == MARKS_UNUSED && group != remembered_group_of(region_of(slot)) &&
           !bit_test(remembered_sets.cards[group], card_index(slot));
}

static void check_slot(Ref *slot, void *context) {
    Verifier *verifier = context;
    Object *object = ref_decode(*slot);
    if (!object || immortals_contain(object)) return;
    const char *fault = fault_of_object(object);
    if (fault) fail(verifier, fault, slot, object);
    if (object->mark == FILLER_MARK) fail(verifier, "a filler, or still forwarded", slot, object);
    if (marks.phase == MARKS_FINAL && marks_is_white(*slot))
        fail(verifier, "missed by marking", slot, object);
    if (verifier->holder && region_is_old(region_of(slot)) && *card_of(slot) == CARD_CLEAN) {
        if (heap_is_young(object) && !allocation_has_reopened_region)
            fail(verifier, "young, but on a clean card", slot, object);
        if (is_forgotten(slot, object)) fail(verifier, "not in the remembered set", slot, object);
    }
    size_t word = ((uintptr_t)object - HEAP_START) / OBJECT_ALIGNMENT;
    if (bit_test(verifier->reached, word)) return;
    bit_set(verifier->reached, word);
    work_push(&verifier->pending, (uintptr_t)object);
}

static void check_unchanged_immortal(Ref *slot, void *verifier) {
    if (!object_is_immortal(ref_decode(*slot)))
        fail(verifier, "held by an immortal object on a clean card", slot, ref_decode(*slot));
}

static void check_parsable(const Verifier *verifier, const Region *region) {
    for (const char *cursor = region->start; cursor < region->top;) {
        const Object *object = (const Object *)cursor;
        const char *fault = fault_of_object(object);
        if (fault) fail(verifier, fault, NULL, object);
        cursor += object_size(object);
        for (size_t card = card_index((const char *)object + CARD_SIZE - 1); card_start(card) < cursor;
             card++)
            if (region->kind == REGION_OLD && object_covering(region, card_start(card)) != object)
                fail(verifier, "not found from its card", NULL, object);
    }
}

void heap_verify(const char *moment) {
    size_t words = (size_t)(heap.touched_end - heap.regions) * heap.region_size / OBJECT_ALIGNMENT;
    Verifier verifier = {.moment = moment, .reached = os_allocate(bit_words(words) * sizeof(uint64_t))};
    FOR_EACH_REGION (region)
        if (region->kind == REGION_OLD || region->kind == REGION_SURVIVOR) check_parsable(&verifier, region);
    immortals_visit_slots(CARD_CLEAN, check_unchanged_immortal, &verifier);
    RootScan roots;
    root_scan_start(&roots);
    root_scan_run(&roots, check_slot, &verifier);
    roots_visit(true, check_slot, &verifier);
    while (work_count(&verifier.pending) > 0) {
        Object *object = (Object *)*--verifier.pending.top;
        verifier.holder = object;
        scan_object(object, object_class(object), check_slot, NULL, &verifier);
    }
    work_release(&verifier.pending);
    free(verifier.reached);
}
