// What the loop optimizations share.
#pragma once

#include "jit/numbering.h"
#include "jit/passes/passes.h"

typedef struct {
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

// Needs only `graph` and `header`.
void find_loop_blocks(Loop *loop);
uint32_t aliases_written_in(const Loop *loop);

// Appends a guard to the preheader. If it fails, the interpreter runs the loop, and it is not tried again.
void guard_before_loop(Loop *loop, Node *guard);

// Arithmetic on longs, appended to the preheader.
Node *long_constant(Loop *loop, int64_t value);
Node *widen_before_loop(Loop *loop, Node *value);
Node *compute_before_loop(Loop *loop, Operation operation, Node *left, Node *right);

// Inner loops come first: what leaves them may leave the next one too. True if any visit returned true.
bool for_each_loop(Compilation *compilation, bool (*visit)(Loop *loop));

// for (counter = start; counter `comparison` limit; counter += stride), where `body` follows the test.
typedef struct {
    Loop *loop;
    Node *counter, *limit;
    int64_t stride;
    Comparison comparison;
    const Block *body;
    Node *ends[2]; // the counter's first and last value, as longs, once they are needed
} Counting;

// Whether the branch that ends `block` is such a loop's test.
bool find_counting(Loop *loop, const Block *block, Counting *counting);

void remove_bounds_checks(Loop *loop);
