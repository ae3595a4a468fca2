// Moving out of loops what is the same in each iteration.
#include "jit/passes/loops.h"

// A test of an object's class or length is a test of the object.
static const Node *subject_of(const Node *value) {
    return value->flags & (NODE_CLASS | NODE_LENGTH) ? value->inputs[0] : value;
}

static bool tests_invariants(const Loop *loop, const Node *test) {
    return is_invariant(loop, subject_of(test->inputs[0])) &&
           (test->operation == IR_SWITCH || is_invariant(loop, subject_of(test->inputs[1])));
}

static bool starts_after_test(const Loop *loop, const Block *block) {
    if (block->predecessors.count > 1) return block->joins_copies;
    const Node *above = block->dominator->end;
    return above->input_count > 0 && tests_invariants(loop, above);
}

// What follows an invariant test that stays in the loop may be safe only because of that test.
static bool can_move(const Loop *loop, const Node *node, uint32_t written, bool follows_test) {
    for (int i = 0; i < node->input_count; i++)
        if (!is_invariant(loop, node->inputs[i])) return false;
    switch (node->operation) {
    case IR_GUARD: return !follows_test && loop->may_speculate;
    case IR_LOAD:
        // A string's chars are read from its bytes with no check of their own.
        if (node->access == KIND_CHAR && node->alias == KIND_BYTE - KIND_BOOLEAN) return false;
        return !follows_test && node->alias <= ALIAS_IMMUTABLE &&
               !(written & aliases_overlapping(node->alias));
    case IR_DIV ... IR_UNSIGNED_REM:
    case IR_TEST:
    case IR_SELECT: return !follows_test;
    default: return operation_flags[node->operation] & IR_PURE;
    }
}

static bool move_out_of_loop(Loop *loop) {
    uint32_t written = aliases_written_in(loop->body);
    uint64_t *ends_after_test =
        ARENA_NEW(&loop->graph->scratch, uint64_t, bit_words(loop->graph->blocks.count));
    for (uint32_t i = 0; i < loop->body.count; i++) {
        Block *block = loop->body.blocks[i];
        bool follows_test =
            i > 0 && (bit_test(ends_after_test, block->dominator->id) || starts_after_test(loop, block));
        bool is_worthwhile = runs_often(loop, block);
        Node *node = block->first;
        block->first = block->last = NULL;
        for (Node *next; node; node = next) {
            next = node->next;
            bool moves = is_worthwhile && can_move(loop, node, written, follows_test);
            if (moves && node->operation == IR_GUARD)
                guard_before_loop(loop, node);
            else
                block_append(moves ? loop->preheader : block, node);
            loop->has_changed |= moves;
            follows_test |= !moves && node->operation == IR_GUARD && tests_invariants(loop, node);
        }
        if (follows_test) bit_set(ends_after_test, block->id);
    }
    return loop->has_changed;
}

bool move_invariants(Compilation *compilation) { return for_each_loop(compilation, move_out_of_loop); }
