// Flow graphs, liveness, reference maps and subroutines. Random graphs are checked against slow, plain
// algorithms.
#include "classfile/flow.h"

#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

#define U2(value) (uint8_t)((value) >> 8), (uint8_t)(value)
#define CODE(...)                                                 \
    ((Bytecode){.code = (const uint8_t[]){__VA_ARGS__},           \
                .length = sizeof((const uint8_t[]){__VA_ARGS__}), \
                .max_locals = 4,                                  \
                .max_stack = 6})
#define EXPECT_ORDER(flow, ...) expect_order(flow, (const int[]){__VA_ARGS__, -1})

// Enough for code that names no constant.
static const Shape old_shape = {.major_version = JAVA(4)};

static void expect_order(const Flow *flow, const int *starts) {
    uint32_t count = 0;
    for (; starts[count] >= 0; count++)
        assert_int_equal(flow->blocks[flow->order[count]].start, starts[count]);
    assert_int_equal(flow->order_count, count);
}

static void loops_come_in_one_piece(UNUSED void **state) {
    SCOPED_ARENA(arena);
    // clang-format off
    Bytecode bytecode = CODE(
        /*  0 outer */ OP_iload_0, OP_ifeq, U2(22),
        /*  4       */ OP_iconst_0, OP_istore_1,
        /*  6 inner */ OP_iload_1, OP_ifeq, U2(13),
        /* 10       */ OP_iload_2, OP_ifne, U2(4),
        /* 14       */ OP_return,
        /* 15       */ OP_iconst_0, OP_istore_2, OP_goto, U2(-11),
        /* 20       */ OP_goto, U2(-20),
        /* 23       */ OP_return);
    // clang-format on
    Flow *flow = flow_build(&arena, &bytecode, 0);
    EXPECT_ORDER(flow, 0, 4, 6, 10, 15, 20, 14, 23);
    uint64_t inner = 0, outer = 0;
    assert_true(flow_stored_in_loop(&arena, flow, &flow->blocks[flow->block_at[6]], &inner));
    assert_true(flow_stored_in_loop(&arena, flow, &flow->blocks[0], &outer));
    assert_int_equal(inner, 0b100);
    assert_int_equal(outer, 0b110);
    EXPECT_ORDER(flow_build(&arena, &bytecode, 6), 6, 10, 15, 20, 0, 4, 14, 23);
}

// Random graphs. Each block is an access to a local, then a jump, a branch or a return.
enum { BLOCKS = 12, BLOCK_SIZE = 5, LOCALS = 70 };

static Bytecode random_bytecode(Arena *arena) {
    static const uint8_t endings[] = {OP_ifeq, OP_ifeq, OP_ifeq, OP_goto, OP_return};
    uint8_t *code = ARENA_NEW(arena, uint8_t, BLOCKS * BLOCK_SIZE);
    for (int bci = 0; bci < BLOCKS * BLOCK_SIZE; bci += BLOCK_SIZE) {
        int ending = bci == (BLOCKS - 1) * BLOCK_SIZE ? OP_goto : endings[random() % COUNT_OF(endings)];
        int distance = (int)(random() % BLOCKS) * BLOCK_SIZE - (bci + 2);
        uint8_t block[] = {random() % 2 ? OP_iload : OP_istore, 62 + random() % 4, ending, U2(distance)};
        if (ending == OP_return) block[2] = block[3] = OP_nop, block[4] = OP_return;
        memcpy(code + bci, block, sizeof block);
    }
    int start = (int)(random() % (BLOCKS - 2)) * BLOCK_SIZE, target = (int)(random() % BLOCKS) * BLOCK_SIZE;
    uint8_t handler[] = {U2(start), U2(start + 2 * BLOCK_SIZE), U2(target), U2(0)};
    return (Bytecode){.code = code,
                      .length = BLOCKS * BLOCK_SIZE,
                      .max_locals = LOCALS,
                      .handler_count = random() % 2,
                      .handlers = memcpy(arena_allocate(arena, 8), handler, 8)};
}

static uint32_t targets_of(const Flow *flow, uint32_t number) {
    const FlowBlock *block = &flow->blocks[number];
    uint32_t targets = 0;
    for (int i = 0; i < block->successor_count + block->handler_count; i++)
        targets |= 1U << block->successors[i];
    return targets;
}

// As a set of blocks, `from` among them.
static uint32_t reachable(const Flow *flow, uint32_t from, uint32_t avoided) {
    uint32_t set = 1U << from & ~avoided;
    for (int step = 0; step < BLOCKS * BLOCKS; step++)
        if (set >> step % BLOCKS & 1) set |= targets_of(flow, step % BLOCKS) & ~avoided;
    return set;
}

static void check_loop(Arena *arena, Flow *flow, uint32_t header, uint32_t latches, bool is_reducible) {
    uint32_t size = 0, last = 0;
    uint64_t expected[2] = {0}, stored[2] = {0};
    for (uint32_t i = 0; i < flow->order_count; i++) {
        if (flow->order[i] != header && !(reachable(flow, flow->order[i], 1U << header) & latches)) continue;
        const uint8_t *code = flow->bytecode->code + flow->blocks[flow->order[i]].start;
        if (code[0] == OP_istore) bit_set(expected, code[1]);
        size++, last = i;
    }
    bool is_exact = flow_stored_in_loop(arena, flow, &flow->blocks[header], stored);
    if (is_exact) assert_memory_equal(stored, expected, sizeof stored);
    assert_true(is_exact || (!is_reducible && bit_test(stored, LOCALS - 1)));
    if (is_reducible) assert_int_equal(last + 1 - flow->blocks[header].order, size);
}

static void check_order(Arena *arena, Flow *flow, uint32_t entry) {
    uint32_t latches[BLOCKS] = {0}, entered = 1U << entry;
    bool is_reducible = true;
    assert_int_equal(flow->order_count, __builtin_popcount(reachable(flow, entry, 0)));
    for (uint32_t i = 0; i < flow->order_count; i++) {
        uint32_t number = flow->order[i];
        assert_true(entered >> number & 1);
        entered |= targets_of(flow, number);
        for (uint32_t target = 0; target < BLOCKS; target++) {
            if (!(targets_of(flow, number) >> target & 1) || flow->blocks[target].order > i) continue;
            latches[target] |= 1U << number;
            is_reducible &= !(reachable(flow, entry, 1U << target) >> number & 1);
        }
    }
    for (uint32_t number = 0; number < BLOCKS; number++) {
        assert_int_equal(flow->blocks[number].is_loop_header, latches[number] != 0);
        if (latches[number]) check_loop(arena, flow, number, latches[number], is_reducible);
    }
}

static bool is_read_from(const Flow *flow, uint32_t number, int local, uint32_t *visited) {
    const FlowBlock *block = &flow->blocks[number];
    const uint8_t *code = flow->bytecode->code + block->start;
    if (*visited >> number & 1) return false;
    *visited |= 1U << number;
    if (code[1] == local && code[0] == OP_iload) return true;
    for (int i = code[1] == local ? block->successor_count : 0;
         i < block->successor_count + block->handler_count; i++)
        if (is_read_from(flow, block->successors[i], local, visited)) return true;
    return false;
}

static void random_graphs(UNUSED void **state) {
    srandom(1);
    for (int round = 0; round < 3000; round++) {
        SCOPED_ARENA(arena);
        Bytecode bytecode = random_bytecode(&arena);
        uint32_t entry = round % 2 ? 0 : random() % BLOCKS;
        Flow *flow = flow_build(&arena, &bytecode, (int)entry * BLOCK_SIZE);
        assert_int_equal(flow->block_count, BLOCKS);
        check_order(&arena, flow, entry);
        flow_find_liveness(&arena, flow);
        for (uint32_t i = 0; i < flow->order_count; i++) {
            const FlowBlock *block = &flow->blocks[flow->order[i]];
            assert_memory_equal(flow_live_in_block(&arena, flow, block), block->live, 2 * sizeof(uint64_t));
            for (int local = 61; local < 67; local++)
                assert_int_equal(bit_test(block->live, local),
                                 is_read_from(flow, flow->order[i], local, &(uint32_t){0}));
        }
    }
}

static void the_deepest_nest_of_loops(UNUSED void **state) {
    enum { DEPTH = 5000 };
    SCOPED_ARENA(arena);
    uint8_t *code = ARENA_NEW(&arena, uint8_t, 5 * DEPTH + 1); // headers are no-ops
    for (int i = 0, bci = DEPTH; i < DEPTH; i++, bci += 4)
        memcpy(code + bci, (uint8_t[]){OP_iload_0, OP_ifeq, U2(DEPTH - 1 - i - (bci + 1))}, 4);
    code[5 * DEPTH] = OP_return;
    Flow *flow = flow_build(&arena, &(Bytecode){.code = code, .length = 5 * DEPTH + 1, .max_locals = 1}, 0);
    flow_find_liveness(&arena, flow);
    assert_int_equal(flow->blocks[DEPTH - 1].loop_depth, DEPTH);
    for (uint32_t i = 0; i < flow->block_count; i++) assert_int_equal(flow->order[i], i);
    assert_true(bit_test(flow->blocks[0].live, 0));
}

static void expect_references(const Bytecode *bytecode, int bci, int depth, uint64_t locals, uint64_t stack) {
    uint64_t bits = 0b1001; // the arguments that are references
    assert_int_equal(bytecode_reference_map(&old_shape, bytecode, bci, &bits), depth);
    assert_int_equal(bits, locals | stack << bytecode->max_locals);
}

static void references_are_found_until_they_are_overwritten(UNUSED void **state) {
    // clang-format off
    Bytecode bytecode = CODE(
        /*  0 */ OP_lconst_0, OP_aload_0, OP_dup_x2, OP_astore_1, OP_iload_2, OP_ifeq, U2(4),
        /*  8 */ OP_nop,
        /*  9 */ OP_aload_1, OP_areturn,
        /* 11 */ OP_aload_3, OP_areturn);
    // clang-format on
    bytecode.handlers = (const uint8_t[]){U2(8), U2(9), U2(11), U2(0)};
    bytecode.handler_count = 1;
    expect_references(&bytecode, 0, 0, 0b1001, 0);
    expect_references(&bytecode, 3, 4, 0b1001, 0b1001);
    expect_references(&bytecode, 8, 3, 0b1011, 0b001);
    expect_references(&bytecode, 10, 4, 0b1011, 0b1001);
    expect_references(&bytecode, 11, 1, 0b1011, 0b1);
}

// A stack map may call such a slot top.
static void a_slot_that_is_not_always_a_reference_is_none(UNUSED void **state) {
    Bytecode bytecode = CODE(OP_aconst_null, OP_iload_0, OP_ifeq, U2(5), OP_pop, OP_iconst_1, OP_return);
    expect_references(&bytecode, 7, 1, 0b1001, 0);
}

static void a_handler_sees_the_locals_before_each_instruction(UNUSED void **state) {
    // clang-format off
    Bytecode bytecode = CODE(
        /* 0 */ OP_iconst_0, OP_istore_0, OP_aconst_null, OP_astore_0, OP_lconst_0, OP_lstore_2,
        /* 6 */ OP_return,
        /* 7 */ OP_athrow);
    // clang-format on
    bytecode.handlers = (const uint8_t[]){U2(0), U2(6), U2(7), U2(0)};
    bytecode.handler_count = 1;
    expect_references(&bytecode, 6, 0, 0b0001, 0);
    expect_references(&bytecode, 7, 1, 0b1000, 0b1);
}

static void a_subroutine_is_copied_for_each_call(UNUSED void **state) {
    SCOPED_ARENA(arena);
    Bytecode bytecode = CODE(OP_jsr, U2(7), OP_jsr, U2(4), OP_return, OP_astore_1, OP_ret, 1);
    bytecode.handlers = (const uint8_t[]){U2(8), U2(10), U2(6), U2(0)};
    bytecode.handler_count = 1;
    assert_true(bytecode_inline_subroutines(&arena, &old_shape, &bytecode));
    assert_int_equal(bytecode.handler_count, 2);
    int path[] = {0, 0, 7, 8, 3, 3, 7, 8, 6}, bci = 0;
    for (size_t step = 0; step < COUNT_OF(path); step++) {
        assert_int_equal(bytecode.origins[bci], path[step]);
        Instruction instruction = instruction_decode(bytecode.code, bci);
        assert_true(instruction.opcode != OP_jsr && instruction.opcode != OP_ret);
        bci = instruction.opcode == OP_goto ? instruction.operand : bci + instruction.length;
    }
}

static void subroutines_that_multiply_too_far_are_refused(UNUSED void **state) {
    enum { DEPTH = 40, SIZE = 10 };
    SCOPED_ARENA(arena);
    uint8_t code[4 + DEPTH * SIZE] = {OP_jsr, U2(4), OP_return};
    for (int level = 0; level < DEPTH; level++) {
        uint8_t *subroutine =
            memcpy(code + 4 + level * SIZE,
                   (uint8_t[]){OP_astore, level, OP_jsr, U2(8), OP_jsr, U2(5), OP_ret, level}, SIZE);
        if (level == DEPTH - 1) memset(subroutine + 2, OP_nop, 6);
    }
    Bytecode bytecode = {.code = code, .length = sizeof code, .max_locals = DEPTH, .max_stack = 1};
    assert_false(bytecode_inline_subroutines(&arena, &old_shape, &bytecode));
    assert_ptr_equal(bytecode.code, code);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loops_come_in_one_piece),
        cmocka_unit_test(random_graphs),
        cmocka_unit_test(the_deepest_nest_of_loops),
        cmocka_unit_test(references_are_found_until_they_are_overwritten),
        cmocka_unit_test(a_slot_that_is_not_always_a_reference_is_none),
        cmocka_unit_test(a_handler_sees_the_locals_before_each_instruction),
        cmocka_unit_test(a_subroutine_is_copied_for_each_call),
        cmocka_unit_test(subroutines_that_multiply_too_far_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
