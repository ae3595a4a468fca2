// What the loop optimizations share.
#pragma once

#include "jit/numbering.h"
#include "jit/passes/surgery.h"

typedef struct {
    Compilation *compilation;
    Graph *graph;
    Block *header, *preheader;
    Region body;        // with the header
    State *entry_state; // once a guard needs it
    bool may_speculate;
    bool has_changed;
} Loop;

// Good until the graph changes its shape.
Region loop_blocks(const Graph *graph, const Block *header);
Loop loop_at(Compilation *compilation, Block *header);

// Inner loops come first: what leaves them may leave the next one too. True if any visit returned true.
bool for_each_loop(Compilation *compilation, bool (*visit)(Loop *loop));

static inline bool loop_contains(const Loop *loop, const Block *block) {
    return block->id - loop->header->id < loop->body.count;
}

static inline bool is_invariant(const Loop *loop, const Node *value) {
    return node_floats(value) || !loop_contains(loop, value->block);
}

// Whether a block runs in enough of the iterations to pay for its checks in advance.
static inline bool runs_often(const Loop *loop, const Block *block) {
    return !block->is_cold && block->frequency * 8 >= loop->header->frequency;
}

// Whether the header runs that often for each entry, as far as is known.
static inline bool repeats(const Loop *loop, float count) {
    return loop->header->frequency >= count * loop->preheader->frequency;
}

bool runs_in_each_iteration(const Loop *loop, const Block *block);
bool has_inner_loop(const Loop *loop);
uint32_t aliases_written_in(Region region);

// The state at the header's poll, as it is in the first iteration.
State *state_at_entry(const Loop *loop);

// Appends a guard to the preheader. If it fails, the interpreter runs the loop, and it is not tried again.
void guard_before_loop(Loop *loop, Node *guard);
void require_before_loop(Loop *loop, Comparison comparison, Node *left, Node *right);

// Arithmetic on longs, appended to the preheader.
Node *long_constant(Loop *loop, int64_t value);
Node *widen_before_loop(Loop *loop, Node *value);
Node *narrow_before_loop(Loop *loop, Node *value);
Node *compute_before_loop(Loop *loop, Operation operation, Node *left, Node *right);
Node *select_before_loop(Loop *loop, Comparison comparison, Node *const inputs[4]);

// --- counting.c

// for (counter = start; counter `comparison` limit; counter += stride), where `body` follows the test.
typedef struct {
    Loop *loop;
    Node *counter, *limit;
    int64_t stride;
    Comparison comparison;
    const Block *body;
    Node *ends[2]; // the counter's first and last value, as longs, once they are needed
} Counting;

static inline bool excludes_limit(const Counting *counting) {
    return counting->comparison == IS_LESS || counting->comparison == IS_GREATER;
}

// What each iteration adds to a phi of the header; 0 if that is not one small constant.
int64_t stride_of(const Loop *loop, const Node *value);
// The same for any int or long that is made of such phis and invariants; 0 too for an invariant. A sum that
// is widened grows by this only until it wraps around.
#define NO_STEP INT64_MIN
int64_t step_of(const Loop *loop, const Node *value);
// What a value with a step is in the first iteration, computed in the preheader.
Node *first_value(Loop *loop, Node *value);
// Whether the branch that ends `block` is such a loop's test.
bool find_counting(Loop *loop, const Block *block, Counting *counting);
// Turns `counter != limit` and `counter + constant < limit` in the header into such a test, behind guards.
void make_counted(Loop *loop);
// Sets `ends`, and guards against a counter that would wrap around.
void find_ends(Counting *counting);

// Longs that count are taken to be below this, either way, so that arithmetic on their ends cannot overflow.
#define COUNTING_LONG_LIMIT (INT64_C(1) << 47)
// Guards that a long fits an int, or is below that limit, by the kind. Returns it.
Node *require_small(Loop *loop, Kind kind, Node *value);
