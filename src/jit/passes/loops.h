// What the loop optimizations share.
#pragma once

#include "jit/passes/passes.h"

typedef struct {
    Compilation *compilation;
    Graph *graph;
    Block *header, *preheader;
    uint64_t *members;  // by block id
    BlockVector blocks; // in the graph's order
    State *entry_state; // once a guard needs it
    bool may_speculate;
    bool has_changed;
} Loop;

static inline bool is_invariant(const Loop *loop, const Node *value) {
    return node_floats(value) || !bit_test(loop->members, value->block->id);
}

// Whether a block runs in enough of the iterations to pay for its checks in advance.
static inline bool runs_often(const Loop *loop, const Block *block) {
    return !block->is_cold && block->frequency * 8 >= loop->header->frequency;
}

// Appends a guard to the preheader. If it fails, the interpreter runs the loop, and it is not tried again.
void guard_before_loop(Loop *loop, Node *guard);

void remove_bounds_checks(Loop *loop);
