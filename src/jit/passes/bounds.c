// Bounds checks in counted loops. An index that is linear in the iteration is within bounds throughout if it
// is at both ends, and that is checked once, before the loop, in 64 bits where nothing overflows. Likewise an
// address that grows by a multiple of its alignment is aligned throughout if it is at first.
#include "jit/passes/loops.h"

#define EXPRESSION_DEPTH 5
#define CONSTANT_LIMIT (1 << 30)
#define LONG_FACTOR_BITS 14
// In a shorter loop, the checks cost less where they are.
#define LEAST_TRIP_COUNT 4

// Another int that each iteration adds a constant to.
static bool counts_along(const Counting *counting, const Node *value) {
    return value->kind == KIND_INT && stride_of(counting->loop, value) != 0 &&
           (counting->stride == 1 || counting->stride == -1);
}

// With at most one product since the last conversion, so that the value fits in a long.
static bool is_linear(const Counting *counting, const Node *value, int depth, bool may_multiply) {
    if (value == counting->counter || (may_multiply && counts_along(counting, value))) return true;
    if (is_invariant(counting->loop, value) || kind_is_floating(value->kind)) return false;
    if (value->operation == IR_CONVERT) return is_linear(counting, value->inputs[0], depth, true);
    if (depth == 0 || value->input_count != 2 || !node_is_pure(value)) return false;
    int varying = is_invariant(counting->loop, value->inputs[0]);
    const Node *other = value->inputs[!varying];
    bool is_long_factor = value->operation == IR_MUL && value->kind == KIND_LONG;
    int64_t limit = is_long_factor ? 1 << LONG_FACTOR_BITS : CONSTANT_LIMIT;
    bool is_small =
        node_is_constant(other) ? other->number > -limit && other->number < limit : !is_long_factor;
    if (!is_invariant(counting->loop, other) || !is_small) return false;
    bool multiplies = value->operation == IR_MUL ||
                      (value->operation == IR_SHL && varying == 0 && node_is_constant(other) &&
                       (uint64_t)other->number < (value->kind == KIND_LONG ? LONG_FACTOR_BITS : 16));
    if (multiplies)
        return may_multiply && is_linear(counting, value->inputs[varying], MINIMUM(depth - 1, 1), false);
    return (value->operation == IR_ADD || value->operation == IR_SUB) &&
           is_linear(counting, value->inputs[varying], depth - 1, may_multiply);
}

static Node *evaluate(Counting *counting, Node *value, int end) {
    Loop *loop = counting->loop;
    if (value == counting->counter) return counting->ends[end];
    if (is_invariant(loop, value))
        return value->kind == KIND_INT || node_is_constant(value) ? widen_before_loop(loop, value)
                                                                  : require_small(loop, KIND_LONG, value);
    if (value->operation == IR_CONVERT) {
        Node *converted = evaluate(counting, value->inputs[0], end);
        bool is_int = value->inputs[0] == counting->counter && value->kind == KIND_LONG;
        return is_int ? converted : require_small(loop, KIND_INT, converted);
    }
    if (value->operation == IR_PHI) {
        Node *progress = compute_before_loop(loop, IR_SUB, counting->ends[end], counting->ends[0]),
             *factor = long_constant(loop, stride_of(loop, value) * counting->stride);
        return compute_before_loop(loop, IR_ADD, widen_before_loop(loop, value->inputs[0]),
                                   compute_before_loop(loop, IR_MUL, progress, factor));
    }
    Node *left = evaluate(counting, value->inputs[0], end);
    return compute_before_loop(loop, value->operation, left, evaluate(counting, value->inputs[1], end));
}

// +1 if the index grows with each iteration, -1 if it falls, 0 if only a factor's sign would tell.
static int slope_of(const Loop *loop, const Node *value) {
    if (value->operation == IR_PHI) return stride_of(loop, value) > 0 ? 1 : -1;
    int varying = is_invariant(loop, value->inputs[0]), slope = slope_of(loop, value->inputs[varying]);
    if (value->operation != IR_MUL) return value->operation == IR_SUB && varying == 1 ? -slope : slope;
    const Node *factor = value->inputs[!varying];
    return !node_is_constant(factor) ? 0 : factor->number < 0 ? -slope : slope;
}

// Checking only the lowest index against the floor and the highest against the ceiling lets an empty loop
// pass.
static void check_ends(Counting *counting, Node *index, Comparison comparison, Node *bound) {
    Loop *loop = counting->loop;
    if (!counting->ends[0]) find_ends(counting);
    int slope = slope_of(loop, index);
    int64_t highest = index->kind == KIND_INT ? INT32_MAX : INT64_MAX;
    bool is_floor = comparison == IS_GREATER || comparison == IS_GREATER_EQUAL;
    Node *given = widen_before_loop(loop, bound),
         *floor = is_floor ? given : long_constant(loop, comparison == IS_BELOW ? 0 : -highest - 1),
         *ceiling = is_floor ? long_constant(loop, highest) : given;
    for (int end = 0; end < 2; end++) {
        Node *value = evaluate(counting, index, end);
        if (slope == 0 || (slope > 0) == (end == 0))
            require_before_loop(loop, is_floor ? comparison : IS_GREATER_EQUAL, value, floor);
        if (slope == 0 || (slope > 0) == (end == 1))
            require_before_loop(loop, is_floor || comparison == IS_LESS_EQUAL ? IS_LESS_EQUAL : IS_LESS,
                                value, ceiling);
    }
    if (index == counting->counter && comparison == IS_BELOW && slope > 0) index->flags |= NODE_NON_NEGATIVE;
}

// By the loop's own test.
static bool is_implied(const Counting *counting, const Node *index, Comparison comparison,
                       const Node *bound) {
    if (comparison == IS_BELOW && index->flags & NODE_NON_NEGATIVE) comparison = IS_LESS;
    return index == counting->counter && bound == counting->limit && comparison == counting->comparison;
}

static bool check_first_alignment(Loop *loop, const Node *guard) {
    Node *address = guard->inputs[0], *mask = guard->inputs[1];
    int64_t step = step_of(loop, address);
    if (!node_is_constant(mask) || step == NO_STEP || step == 0 ||
        (uint64_t)mask->number >= (uint64_t)(step & -step))
        return false;
    require_before_loop(loop, IS_DISJOINT, first_value(loop, address), mask);
    return true;
}

static bool remove_check(Counting *counting, const Node *guard) {
    Loop *loop = counting->loop;
    if (guard->operation == IR_GUARD && guard->comparison == IS_DISJOINT)
        return check_first_alignment(loop, guard);
    if (guard->operation != IR_GUARD || guard->comparison < IS_LESS || guard->comparison > IS_BELOW ||
        guard->flags & NODE_EXPLICIT || kind_is_floating(guard->inputs[0]->kind))
        return false;
    int side = is_invariant(loop, guard->inputs[0]);
    Node *index = guard->inputs[side], *bound = guard->inputs[!side];
    if (is_invariant(loop, index) || !is_invariant(loop, bound) || (side && guard->comparison == IS_BELOW) ||
        !is_linear(counting, index, EXPRESSION_DEPTH, true))
        return false;
    Comparison comparison = side ? comparison_swapped[guard->comparison] : guard->comparison;
    if (!is_implied(counting, index, comparison, bound)) check_ends(counting, index, comparison, bound);
    return true;
}

static void remove_checks_in(Counting *counting, Block *block) {
    for (Node *node = block_take_nodes(block), *next; node; node = next) {
        next = node->next;
        if (!remove_check(counting, node)) block_append(block, node);
    }
}

// Then `counter < array.length` is enough for folding to drop the check, with nothing to guard.
static void mark_natural_counter(const Counting *counting) {
    const Node *start = counting->counter->inputs[0];
    bool is_natural = node_is_constant(start) ? start->number >= 0 : start->flags & NODE_NON_NEGATIVE;
    if (!is_natural || counting->stride != 1 || counting->comparison != IS_LESS) return;
    counting->counter->flags |= NODE_NON_NEGATIVE;
    counting->loop->has_changed = true;
}

static bool remove_checks_from_loop(Loop *loop) {
    bool may_guard = loop->may_speculate && repeats(loop, LEAST_TRIP_COUNT);
    if (may_guard) make_counted(loop);
    Counting counting;
    uint32_t first = 0;
    while (first < loop->body.count && !find_counting(loop, loop->body.blocks[first], &counting)) first++;
    if (first == loop->body.count) return loop->has_changed;
    mark_natural_counter(&counting);
    for (uint32_t i = first + 1; i < loop->body.count && may_guard; i++) {
        Block *block = loop->body.blocks[i];
        if (runs_often(loop, block) && block_dominates(counting.body, block))
            remove_checks_in(&counting, block);
    }
    return loop->has_changed;
}

bool remove_bounds_checks(Compilation *compilation) {
    return for_each_loop(compilation, remove_checks_from_loop);
}
