#include "base/container.h"
#include "base/events.h"
#include "base/log_file.h"
#include "base/options.h"
#include "base/os.h"
#include "base/stress.h"
#include "base/table.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

static void arena_pieces_are_aligned_and_apart(UNUSED void **state) {
    SCOPED_ARENA(arena);
    enum { COUNT = 400 };
    char *pieces[COUNT];
    for (size_t index = 0; index < COUNT; index++) {
        pieces[index] = memset(arena_allocate_raw(&arena, index * 37), (int)index, index * 37);
        assert_int_equal((uintptr_t)pieces[index] % 8, 0);
    }
    for (size_t index = 1; index < COUNT; index++) {
        assert_int_equal(pieces[index][0], (char)index);
        assert_int_equal(pieces[index][index * 37 - 1], (char)index);
    }
}

static void arena_formats_long_text_and_grows_vectors(UNUSED void **state) {
    SCOPED_ARENA(arena);
    for (int width = 250; width < 260; width++)
        assert_int_equal(strlen(arena_format(&arena, "%*d", width, 7)), width);
    VECTOR(int) numbers = {0};
    for (int number = 0; number < 10000; number++) VECTOR_PUSH(&arena, &numbers, number);
    for (int number = 0; number < 10000; number++) assert_int_equal(numbers.items[number], number);
}

static void printable_text_is_one_line_of_utf8(UNUSED void **state) {
    static const struct {
        const char *given, *printed;
    } cases[] = {
        {"", ""},
        {"Größe 漢字 😀", "Größe 漢字 😀"},
        {"a\n\33[2J\177", "a??[2J?"},
        {"\xC2\x85 \xC2\x9B \x9B \xE2\x80\xA8", "? ? ? ?"}, // C1 controls, and a line separator
        {"\xC0\x80 \xC0\x8A \xE0\x80\x9B", "? ? ?"},        // overlong
        {"\xED\xA0\xBD\xED\xB8\x80", "😀"},
        {"\xED\xB8\x80 \xED\xA0\xBDx \xED\xA0\xBD", "? ?x ?"}, // lone surrogates
        {"\xFF\xE9", "ÿé"},
    };
    SCOPED_ARENA(arena);
    for (size_t index = 0; index < COUNT_OF(cases); index++)
        assert_string_equal(arena_printable(&arena, cases[index].given), cases[index].printed);
}

// Few distinct hashes near the top make long runs that wrap around the end of the table.
static uint32_t crowded_hash(size_t index) { return UINT32_MAX - index % 7; }

static void table_agrees_with_a_model(UNUSED void **state) {
    Table table = {0};
    bool present[100] = {0};
    unsigned seed = 1;
    for (int step = 0; step < 3000; step++) {
        size_t chosen = (size_t)rand_r(&seed) % COUNT_OF(present);
        if (present[chosen])
            table_remove(&table, crowded_hash(chosen), &present[chosen]);
        else
            table_insert(&table, crowded_hash(chosen), &present[chosen]);
        present[chosen] = !present[chosen];
        uint32_t count = 0, position = 0;
        for (size_t index = 0; index < COUNT_OF(present); index++)
            assert_int_equal(table_find(&table, crowded_hash(index), is_same_pointer, &present[index]) !=
                                 NULL,
                             present[index]);
        for (const bool *item; (item = table_next(&table, &position));) count += *item;
        assert_int_equal(count, table.count);
    }
    table_release(&table);
}

static void log_paths_name_the_host_and_the_process(UNUSED void **state) {
    SCOPED_ARENA(arena);
    char host[256] = "";
    assert_int_equal(gethostname(host, sizeof host - 1), 0);
    assert_string_equal(log_expand_pattern(&arena, "gc-%hn-%p-%h%"),
                        arena_format(&arena, "gc-%s-%d-%%h%%", host, getpid()));
}

static int heard;
static void hear_first(const void *payload) { heard = ((const VmExitingEvent *)payload)->status; }
static void hear_second(UNUSED const void *payload) { heard *= 10; }

static void events_reach_listeners_in_order(UNUSED void **state) {
    int evaluations = 0;
    EVENT(VmExiting, .status = ++evaluations);
    assert_int_equal(evaluations, 0);
    event_listen(EVENT_VmExiting, hear_first);
    event_listen(EVENT_VmExiting, hear_second);
    EVENT(VmExiting, .status = 4);
    assert_int_equal(heard, 40);
}

static void stress_strikes_at_its_rate(UNUSED void **state) {
    assert_false(stress_strikes(STRESS_GC, 1));
    assert_false(stress_enable(TEXT("g")));
    assert_true(stress_enable(TEXT("gc")));
    options.stress_rate = 5;
    int strikes = 0;
    for (int roll = 0; roll < 100000; roll++) strikes += stress_strikes(STRESS_GC, 100);
    assert_in_range(strikes, 4500, 5500);
}

static void futex_returns_at_a_past_deadline_or_a_changed_word(UNUSED void **state) {
    _Atomic uint32_t word = 1;
    futex_wait(&word, 0, NO_DEADLINE);
    int64_t deadline = os_monotonic_nanos() + 1000000;
    futex_wait(&word, 1, deadline);
    assert_true(os_monotonic_nanos() >= deadline);
}

// Runs a shell script in an empty folder, and reads the limits that it laid out there.
static ContainerLimits limits_after(const char *script) {
    SCOPED_ARENA(arena);
    char folder[] = P_tmpdir "/carafe-cgroup-XXXXXX";
    assert_non_null(mkdtemp(folder));
    assert_int_equal(system(arena_format(&arena, "cd %s && %s", folder, script)), 0);
    ContainerLimits limits = container_read_limits(arena_format(&arena, "%s/membership", folder), folder);
    assert_int_equal(system(arena_format(&arena, "rm -r %s", folder)), 0);
    return limits;
}

static void container_version_2_takes_the_tightest_ancestor(UNUSED void **state) {
    ContainerLimits limits = limits_after("echo 0::/a/b >membership; mkdir -p a/b; echo 5000 >a/memory.max;"
                                          "echo max >a/b/memory.max; echo max 100000 >a/cpu.max;"
                                          "echo 150000 100000 >a/b/cpu.max");
    assert_int_equal(limits.memory, 5000);
    assert_int_equal(limits.processors, 2);
}

static void container_version_1_may_be_mounted_at_its_own_group(UNUSED void **state) {
    ContainerLimits limits = limits_after(
        "printf '5:cpuset:/x\\n4:memory:/docker/1\\n3:cpuacct,cpu:/docker/1\\n0::/\\n' >membership;"
        "mkdir memory cpu; echo 7000 >memory/memory.limit_in_bytes;"
        "echo 300 >cpu/cpu.cfs_quota_us; echo 100 >cpu/cpu.cfs_period_us");
    assert_int_equal(limits.memory, 7000);
    assert_int_equal(limits.processors, 3);
}

static void container_may_have_no_limits(UNUSED void **state) {
    ContainerLimits limits = limits_after(
        "echo 4:memory:/ >membership; mkdir memory; echo 9223372036854771712 >memory/memory.limit_in_bytes");
    assert_int_equal(limits.memory, NO_CONTAINER_LIMIT);
    assert_int_equal(limits.processors, NO_CONTAINER_LIMIT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arena_pieces_are_aligned_and_apart),
        cmocka_unit_test(arena_formats_long_text_and_grows_vectors),
        cmocka_unit_test(printable_text_is_one_line_of_utf8),
        cmocka_unit_test(table_agrees_with_a_model),
        cmocka_unit_test(log_paths_name_the_host_and_the_process),
        cmocka_unit_test(events_reach_listeners_in_order),
        cmocka_unit_test(stress_strikes_at_its_rate),
        cmocka_unit_test(futex_returns_at_a_past_deadline_or_a_changed_word),
        cmocka_unit_test(container_version_2_takes_the_tightest_ancestor),
        cmocka_unit_test(container_version_1_may_be_mounted_at_its_own_group),
        cmocka_unit_test(container_may_have_no_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
