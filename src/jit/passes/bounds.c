// Bounds checks in counted loops. An index that is linear in the counter is within bounds throughout if it is
// at both ends, and that is checked once, before the loop, in 64 bits where nothing overflows.
#include "jit/passes/loops.h"

#define EXPRESSION_DEPTH 4

// With at most one product, so that the value fits in a long.
static bool is_linear(const Counting *counting, const Node *value, int depth, bool may_multiply) {
    if (value == counting->counter) return true;
    if (depth == 0 || value->input_count != 2) return false;
    int varying = is_invariant(counting->loop, value->inputs[0]);
    if (!is_invariant(counting->loop, value->inputs[!varying])) return false;
    bool multiplies = value->operation == IR_MUL ||
                      (value->operation == IR_SHL && varying == 0 && node_is_constant(value->inputs[1]) &&
                       (uint64_t)value->inputs[1]->number < 16);
    if (multiplies)
        return may_multiply && is_linear(counting, value->inputs[varying], MINIMUM(depth - 1, 1), false);
    return (value->operation == IR_ADD || value->operation == IR_SUB) &&
           is_linear(counting, value->inputs[varying], depth - 1, may_multiply);
}

static void require(Loop *loop, Comparison comparison, Node *left, Node *right) {
    if (comparison == IS_GREATER_EQUAL && node_is_constant(left) && node_is_constant(right) &&
        left->number >= right->number)
        return;
    Node *guard = node_new(loop->graph, IR_GUARD, KIND_VOID, 2);
    guard->comparison = comparison;
    guard->inputs[0] = left;
    guard->inputs[1] = right;
    guard_before_loop(loop, guard);
}

// In a loop that does not run, the last value lies before the first.
static void find_ends(Counting *counting) {
    Loop *loop = counting->loop;
    int64_t stride = counting->stride, direction = stride > 0 ? 1 : -1;
    bool is_strict = counting->comparison == IS_LESS || counting->comparison == IS_GREATER;
    Node *first = widen_before_loop(loop, counting->counter->inputs[0]),
         *last = widen_before_loop(loop, counting->limit);
    if (is_strict) last = compute_before_loop(loop, IR_ADD, last, long_constant(loop, -direction));
    if (!is_strict || stride != direction)
        require(loop, stride > 0 ? IS_LESS_EQUAL : IS_GREATER_EQUAL, last,
                long_constant(loop, (stride > 0 ? INT32_MAX : INT32_MIN) - stride));
    if (stride != direction) {
        Node *step = long_constant(loop, stride * direction),
             *span = stride > 0 ? compute_before_loop(loop, IR_SUB, last, first)
                                : compute_before_loop(loop, IR_SUB, first, last);
        bool is_power_of_two = (step->number & (step->number - 1)) == 0;
        Node *rest = is_power_of_two
                         ? compute_before_loop(loop, IR_AND, span, long_constant(loop, step->number - 1))
                         : compute_before_loop(loop, IR_REM, span, step);
        last = compute_before_loop(loop, stride > 0 ? IR_SUB : IR_ADD, last, rest);
    }
    counting->ends[0] = first;
    counting->ends[1] = last;
}

static Node *evaluate(Counting *counting, Node *value, Node *counter) {
    if (value == counting->counter) return counter;
    if (is_invariant(counting->loop, value)) return widen_before_loop(counting->loop, value);
    Node *left = evaluate(counting, value->inputs[0], counter);
    return compute_before_loop(counting->loop, value->operation, left,
                               evaluate(counting, value->inputs[1], counter));
}

// +1 if the index grows with the counter, -1 if it falls, 0 if only a factor's sign would tell.
static int slope_of(const Counting *counting, const Node *value) {
    if (value == counting->counter) return 1;
    int varying = is_invariant(counting->loop, value->inputs[0]),
        slope = slope_of(counting, value->inputs[varying]);
    const Node *other = value->inputs[!varying];
    if (value->operation == IR_MUL) return !node_is_constant(other) ? 0 : other->number < 0 ? -slope : slope;
    return value->operation == IR_SUB && varying == 1 ? -slope : slope;
}

// Checking only the lowest index against zero and the highest against the length lets an empty loop pass.
static void check_ends(Counting *counting, Node *index, Node *length) {
    Loop *loop = counting->loop;
    if (!counting->ends[0]) find_ends(counting);
    int slope = slope_of(counting, index) * (counting->stride > 0 ? 1 : -1);
    Node *limit = widen_before_loop(loop, length);
    for (int end = 0; end < 2; end++) {
        Node *value = evaluate(counting, index, counting->ends[end]);
        if (slope == 0 || (slope > 0) == (end == 0))
            require(loop, IS_GREATER_EQUAL, value, long_constant(loop, 0));
        if (slope == 0 || (slope > 0) == (end == 1)) require(loop, IS_LESS, value, limit);
    }
}

// for (int i = 0; i < a.length; i++) a[i]
static bool is_implied(const Counting *counting, const Node *guard) {
    const Node *start = counting->counter->inputs[0];
    return guard->inputs[0] == counting->counter && guard->inputs[1] == counting->limit &&
           counting->comparison == IS_LESS && counting->stride == 1 && node_is_constant(start) &&
           start->number >= 0;
}

static bool remove_check(Counting *counting, const Node *guard) {
    if (guard->operation != IR_GUARD || guard->comparison != IS_BELOW || guard->inputs[0]->kind != KIND_INT)
        return false;
    if (is_implied(counting, guard)) return true;
    Loop *loop = counting->loop;
    if (!loop->may_speculate || !runs_often(loop, guard->block) || guard->flags & NODE_EXPLICIT ||
        !is_invariant(loop, guard->inputs[1]) || is_invariant(loop, guard->inputs[0]) ||
        !is_linear(counting, guard->inputs[0], EXPRESSION_DEPTH, true))
        return false;
    check_ends(counting, guard->inputs[0], guard->inputs[1]);
    return true;
}

void remove_bounds_checks(Loop *loop) {
    Counting counting;
    uint32_t first = 0;
    while (first < loop->blocks.count && !find_counting(loop, loop->blocks.items[first], &counting)) first++;
    for (uint32_t i = first + 1; i < loop->blocks.count; i++) {
        Block *block = loop->blocks.items[i];
        if (!block_dominates(counting.body, block)) continue;
        Node *node = block->first;
        block->first = block->last = NULL;
        for (Node *next; node; node = next) {
            next = node->next;
            if (remove_check(&counting, node))
                loop->has_changed = true;
            else
                block_append(block, node);
        }
    }
}
