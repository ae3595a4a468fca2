#include "model/dispatch.h"

#include <setjmp.h>

#include <cmocka.h>

static int reserve(UNUSED void **state) { return !address_map_reserve(); }

static void count_slot(UNUSED Ref *slot, void *count) { ++*(int *)count; }

static int count_roots(bool weak) {
    int count = 0;
    roots_visit(weak, count_slot, &count);
    return count;
}

static void root_slots_are_visited_until_removed_and_then_reused(UNUSED void **state) {
    enum { COUNT = 500 };
    static RootSet weak = {.is_weak = true};
    Ref *slots[COUNT], *highest = NULL;
    for (int index = 0; index < COUNT; index++) {
        slots[index] = roots_add(&weak, (Object *)GIB);
        assert_ptr_equal(roots_owner(slots[index]), &weak);
        highest = MAXIMUM(highest, slots[index]);
    }
    assert_null(roots_owner(&(Ref){0}));
    for (int index = 0; index < COUNT; index += 2) roots_remove(&weak, slots[index]);
    assert_int_equal(count_roots(true), COUNT / 2);
    assert_int_equal(count_roots(false), 0);
    for (int index = 0; index < COUNT; index += 2) roots_add(&weak, (Object *)GIB);
    assert_int_equal(count_roots(true), COUNT);
    assert_null(roots_owner(highest + 64));
}

static void metaspace_pieces_are_zeroed_and_apart(UNUSED void **state) {
    MetaArena arenas[2] = {0};
    for (size_t size = 0; size < 100 * KIB; size += size / 8 + 1) {
        uint8_t *piece = metaspace_allocate(&arenas[size % 2], size);
        assert_int_equal((uintptr_t)piece % 8, 0);
        for (size_t index = 0; index < size; index++) assert_int_equal(piece[index]++, 0);
    }
    assert_true(metaspace_used() < 2 * (arenas[0].used + arenas[1].used));
}

static void meta_table_keeps_colliding_items_as_it_grows(UNUSED void **state) {
    enum { COUNT = 300 };
    MetaArena arena = {0};
    MetaTable table = {0};
    char *items = metaspace_allocate(&arena, COUNT);
    for (uint32_t index = 0; index < COUNT; index++) {
        assert_null(meta_table_find(&table, UINT32_MAX - index % 7, is_same_pointer, items + index));
        meta_table_insert(&arena, &table, UINT32_MAX - index % 7, items + index);
    }
    for (uint32_t index = 0; index < COUNT; index++)
        assert_ptr_equal(meta_table_find(&table, UINT32_MAX - index % 7, is_same_pointer, items + index),
                         items + index);
    int count = 0;
    for (uint32_t position = 0; meta_table_next(&table, &position);) count++;
    assert_int_equal(count, COUNT);
}

static void interface_tables_grow_and_leave_the_shared_one_empty(UNUSED void **state) {
    enum { COUNT = 100 };
    Realm realm = {0};
    Class type = {.realm = &realm, .interface_table = dispatch_empty_table()}, other = type;
    Method *methods = metaspace_allocate(&realm.metaspace, COUNT * sizeof(Method));
    MemberShape shapes[COUNT];
    for (uint32_t index = 0; index < COUNT; index++) {
        shapes[index].hash = index % 9;
        methods[index].shape = &shapes[index];
        Selector *selector = selector_for(&type, &methods[index]);
        assert_null(dispatch_find(&type, selector));
        dispatch_remember(&type, selector, &methods[COUNT - 1 - index]);
    }
    for (int index = 0; index < COUNT; index++) {
        Selector *selector = selector_for(&type, &methods[index]);
        assert_ptr_equal(dispatch_find(&type, selector), &methods[COUNT - 1 - index]);
        assert_null(dispatch_find(&other, selector));
    }
}

static void class_files_do_not_use_up_metaspace(UNUSED void **state) {
    MetaArena arena = {.is_mortal = true};
    size_t used = metaspace_used(), mortal = metaspace_mortal_bytes();
    for (size_t total = 0; total < GIB; total += 4 * MIB) metaspace_allocate_wide(&arena, 4 * MIB);
    assert_true(metaspace_has_room(256 * MIB));
    assert_true(metaspace_used() >= used + GIB && metaspace_mortal_bytes() >= mortal + GIB);
    metaspace_release(&arena);
    assert_int_equal(metaspace_used(), used);
    assert_int_equal(metaspace_mortal_bytes(), mortal);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(class_files_do_not_use_up_metaspace),
        cmocka_unit_test(root_slots_are_visited_until_removed_and_then_reused),
        cmocka_unit_test(metaspace_pieces_are_zeroed_and_apart),
        cmocka_unit_test(meta_table_keeps_colliding_items_as_it_grows),
        cmocka_unit_test(interface_tables_grow_and_leave_the_shared_one_empty),
    };
    return cmocka_run_group_tests(tests, reserve, NULL);
}
