#include "gc/cards.h"
#include "gc/marks.h"
#include "gc/spaces.h"
#include "gc/sweeper.h"

#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

#define REGION_SIZE (2 * MIB) // so that an object's start can be too far from a card for one entry

static int make_heap(UNUSED void **state) {
    static MetaArena arena;
    if (!address_map_reserve() || !regions_initialize(16 * REGION_SIZE, REGION_SIZE)) return 1;
    Class *object = known_classes[KNOWN_Object] = metaspace_allocate(&arena, sizeof(Class));
    Class *ints = array_classes[KIND_INT] = metaspace_allocate(&arena, sizeof(Class));
    object->instance_size = sizeof(Object);
    ints->layout = LAYOUT_PRIMITIVE_ARRAY;
    ints->instance_size = (uint32_t)array_base_offset(KIND_INT);
    ints->element_shift = 2;
    object_starts_initialize();
    marks_initialize();
    return 0;
}

static int empty_heap(UNUSED void **state) {
    free_lists_drop();
    space_continue_in(REGION_OLD, NULL);
    FOR_EACH_REGION (region)
        if (region->kind != REGION_FREE) region_free(region);
    return 0;
}

// Walks the region, and checks that each card leads to the object that covers it.
static void assert_parsable(const Region *region) {
    char *cursor = region->start;
    while (cursor < region->top) {
        Object *object = (Object *)cursor;
        cursor += object_size(object);
        for (size_t card = card_index((char *)object + CARD_SIZE - 1); card_start(card) < cursor; card++)
            assert_ptr_equal(object_covering(region, card_start(card)), object);
    }
    assert_ptr_equal(cursor, region->top);
}

static void cards_find_objects_of_every_size(UNUSED void **state) {
    Region *region = region_claim(REGION_OLD);
    for (size_t size = 8; region->top + size <= region_end(region); size += align_up(size / 2, 8)) {
        heap_fill(region->top, region->top + size);
        region->top += size;
    }
    assert_parsable(region);
    heap_fill(region->start, region->top = region_end(region));
    assert_parsable(region);
}

static void swept_gaps_are_reused_and_live_objects_left_alone(UNUSED void **state) {
    Region *region = region_claim(REGION_OLD);
    size_t dead = 0;
    srand(1);
    for (size_t size; size = 8 * (1 + (size_t)rand() % 700), region->top + size <= region_end(region);) {
        heap_fill(region->top, region->top + size);
        if (rand() % 2)
            marks_set_extent((Object *)region->top, size, false);
        else
            dead += size;
        region->top += size;
    }
    uint64_t live[REGION_SIZE / CARD_SIZE];
    memcpy(live, &marks.bits[card_index(region->start)], sizeof live);
    marks_set_limit(region, region->top);
    sweep_region(region, true);
    assert_int_equal(region->dead_bytes, dead);
    assert_ptr_equal(marks_next_set(region->start, region->top), region->top);

    for (size_t needed = 4096; needed >= 8; needed /= 2) {
        for (Span span; region_of((span = space_claim(REGION_OLD, needed, 4096, true)).top) == region;) {
            assert_true((size_t)(span.end - span.top) >= needed);
            for (char *word = span.top; word < span.end; word += 8) {
                assert_false(bit_test(live, (size_t)(word - region->start) / 8));
                bit_set(live, (size_t)(word - region->start) / 8);
            }
            heap_fill(span.top, span.end);
        }
    }
    assert_parsable(region);
    assert_int_equal(free_list_bytes(), 0);
    assert_true(region->dead_bytes < dead / 100);
}

static void count_cards(UNUSED Region *region, char *start, char *end, void *count) {
    for (; start < end; start += CARD_SIZE) *(size_t *)count += card_index(start);
}

static void dirty_cards_are_taken_once(UNUSED void **state) {
    Region *region = region_claim_humongous(REGION_SIZE);
    size_t expected = 0, found = 0;
    for (char *card = region->start; card < region->top;
         card += CARD_SIZE * (rand() % 3 ? 1 : 1 + rand() % 150)) {
        *card_of(card) = CARD_DIRTY;
        expected += card_index(card);
    }
    for (int round = 0; round < 2; round++) cards_take_dirty(card_at(0), region, count_cards, &found);
    assert_int_equal(found, expected);
}

static void humongous_objects_take_the_lowest_run_and_released_memory_is_zero(UNUSED void **state) {
    Region *first = region_claim_humongous(2 * REGION_SIZE),
           *second = region_claim_humongous(REGION_SIZE + 8);
    first->start[0] = second->start[0] = 1;
    region_free(first);
    assert_int_equal(heap.counts[REGION_HUMONGOUS], 2);
    assert_ptr_equal(region_claim_humongous(3 * REGION_SIZE), second + 2);
    assert_null(region_claim_humongous(10 * REGION_SIZE));
    regions_release(0);
    assert_int_equal(regions_resident_count(), 5);
    assert_ptr_equal(region_claim_humongous(2 * REGION_SIZE), first);
    assert_false(first->is_dirty || first->start[0]);
    assert_true(second->start[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(cards_find_objects_of_every_size, empty_heap),
        cmocka_unit_test_teardown(swept_gaps_are_reused_and_live_objects_left_alone, empty_heap),
        cmocka_unit_test_teardown(dirty_cards_are_taken_once, empty_heap),
        cmocka_unit_test_teardown(humongous_objects_take_the_lowest_run_and_released_memory_is_zero,
                                  empty_heap),
    };
    return cmocka_run_group_tests(tests, make_heap, NULL);
}
