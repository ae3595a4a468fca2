// Runs the cases in tests/passes/PASS.ir: a graph, and what that pass makes of it. docs/testing.md has the
// format.
#include "ir_parser.h"
#include "jit/passes/passes.h"

#include <ctype.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static bool clean_up(Compilation *compilation) {
    graph_clean_up(&compilation->graph);
    return true;
}

// clang-format off
#define PASSES(X) \
    X(clean_up) X(order_blocks) X(simplify) X(split_paths) \
    X(split_returns) X(remove_allocations) X(convert_branches) X(nest_loops) \
    X(peel_loops) X(move_invariants) X(unswitch_loops) X(remove_bounds_checks) \
    X(skip_idle_loops) X(vectorize_loops) X(unroll_loops) X(decode_array_bases) \
    X(remove_nested_locks) X(join_stores)
// clang-format on

typedef struct {
    const char *name;
    bool (*run)(Compilation *compilation);
} Pass;

// New values are numbered as they appear, so that the text does not show how many a pass made and dropped.
static char *print(Graph *graph) {
    char *printed, *renumbered;
    size_t size;
    FILE *out = open_memstream(&printed, &size);
    graph_print(graph, out);
    fclose(out);
    long *numbers = ARENA_NEW(graph->arena, long, graph->node_count), next = FIRST_UNNAMED_NODE;
    out = open_memstream(&renumbered, &size);
    for (char *cursor = printed; *cursor;) {
        fputc(*cursor++, out);
        if (cursor[-1] != 'v' || !isdigit(*cursor)) continue;
        long id = strtol(cursor, &cursor, 10);
        if (!numbers[id]) numbers[id] = id < FIRST_UNNAMED_NODE ? id : next++;
        fprintf(out, "%ld", numbers[id]);
    }
    fclose(out);
    char *text = arena_format(graph->arena, "%s", renumbered);
    free(printed);
    free(renumbered);
    return text;
}

// Writes the line that ends a case's graph, and the graph after it. Returns whether the pass changed
// anything.
static bool run_case(const Pass *pass, const char *given, bool may_speculate, FILE *out) {
    Thread thread = {0};
    Compilation compilation = {.thread = &thread, .gear = GEAR_FULL, .is_speculating = may_speculate};
    Graph *graph = &compilation.graph;
    parse_graph(&compilation, given);
    graph_check(graph, "parsing");
    if (pass->run != clean_up) graph_clean_up(graph);
    const char *before = print(graph);
    if (strcmp(before, given) != 0)
        fail_msg("this graph:\n%sis read, cleaned up and printed as:\n%s", given, before);
    bool says_changed = pass->run(&compilation);
    graph_check(graph, pass->name);
    const char *after = print(graph);
    bool has_changed = strcmp(before, after) != 0;
    if (has_changed && !says_changed) fail_msg("the pass does not say that it changed:\n%s", given);
    fprintf(out, "%s%s\n%s", has_changed ? "becomes" : "stays", may_speculate ? "" : " without speculation",
            has_changed ? after : "");
    arena_release(&compilation.graph.scratch);
    arena_release(&compilation.arena);
    return has_changed;
}

static const char *next_line(const char *line) {
    return strchrnul(line, '\n') + (strchr(line, '\n') != NULL);
}

static const char *skip_graph(const char *line) {
    while (*line == ' ') line = next_line(line);
    return line;
}

// Writes the file anew with the actual results, and compares the two.
static void check_pass(void **state) {
    const Pass *pass = *state;
    SCOPED_ARENA(arena);
    const char *path = arena_format(&arena, "tests/passes/%s.ir", pass->name);
    char *expected = NULL, *actual;
    size_t size = 0;
    FILE *file = fopen(path, "r"), *out;
    assert_true(file && getdelim(&expected, &size, 0, file) > 0);
    fclose(file);
    out = open_memstream(&actual, &size);
    int counts[2] = {0};
    for (const char *line = expected, *end; *line; line = end) {
        end = *line == ' ' ? skip_graph(line) : next_line(line);
        fwrite(line, 1, (size_t)(end - line), out);
        if (*line != ' ') continue;
        const char *given = arena_format(&arena, "%.*s", (int)(end - line), line), *result = next_line(end);
        counts[run_case(pass, given, !memmem(end, (size_t)(result - end), "without", 7), out)]++;
        end = skip_graph(result);
    }
    fclose(out);
    bool is_same = strcmp(expected, actual) == 0;
    if (!is_same && (out = fopen(arena_format(&arena, "%s.actual", path), "w"))) {
        fputs(actual, out);
        fclose(out);
    }
    free(expected);
    free(actual);
    if (!is_same) fail_msg("see: diff -u %s %s.actual", path, path);
    if (counts[false] == 0 || counts[true] == 0)
        fail_msg("%s needs a graph that changes, and one that stays", path);
}

int main(void) {
    if (!address_map_reserve()) return 1;
    ir_parser_initialize();
#define AS_TEST(pass) {#pass, check_pass, NULL, NULL, &(Pass){#pass, pass}},
    const struct CMUnitTest tests[] = {PASSES(AS_TEST)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
