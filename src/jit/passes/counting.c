// Loops that count: finding the counter, and the values that it takes.
#include "jit/passes/loops.h"

#define STRIDE_LIMIT 4096
#define STEP_DEPTH 6

static bool adds_small_constant(const Node *node) {
    return node->operation == IR_ADD && node_is_constant(node->inputs[1]) &&
           node->inputs[1]->number >= -STRIDE_LIMIT && node->inputs[1]->number <= STRIDE_LIMIT;
}

int64_t stride_of(const Loop *loop, const Node *value) {
    if (value->operation != IR_PHI || value->block != loop->header || kind_is_floating(value->kind)) return 0;
    int64_t stride = 0;
    for (int i = 1; i < value->input_count; i++) {
        const Node *next = value->inputs[i];
        if (!adds_small_constant(next) || next->inputs[0] != value ||
            (i > 1 && next->inputs[1]->number != stride))
            return 0;
        stride = next->inputs[1]->number;
    }
    return stride;
}

static int64_t step_within(const Loop *loop, const Node *value, int depth) {
    if (is_invariant(loop, value)) return 0;
    if (value->operation == IR_PHI) return stride_of(loop, value) ?: NO_STEP;
    if (depth == 0 || !node_is_pure(value) || kind_is_floating(value->kind)) return NO_STEP;
    const Node *right = value->inputs[value->input_count - 1];
    int64_t step = step_within(loop, value->inputs[0], depth - 1), other = 0;
    if (value->operation == IR_ADD || value->operation == IR_SUB) other = step_within(loop, right, depth - 1);
    if (step == NO_STEP || other == NO_STEP || kind_is_floating(right->kind)) return NO_STEP;
    bool scales = node_is_constant(right) && (uint64_t)right->number <= STRIDE_LIMIT;
    switch (value->operation) {
    case IR_CONVERT: return step;
    case IR_ADD: step += other; break;
    case IR_SUB: step -= other; break;
    case IR_MUL: step = scales ? step * right->number : NO_STEP; break;
    case IR_SHL: step = scales && right->number < 16 ? step * (1 << right->number) : NO_STEP; break;
    default: return NO_STEP;
    }
    return step >= -STRIDE_LIMIT && step <= STRIDE_LIMIT ? step : NO_STEP;
}

int64_t step_of(const Loop *loop, const Node *value) { return step_within(loop, value, STEP_DEPTH); }

Node *first_value(Loop *loop, Node *value) {
    if (is_invariant(loop, value)) return value;
    if (value->operation == IR_PHI) return value->inputs[0];
    Node *left = first_value(loop, value->inputs[0]);
    Node *first = compute_before_loop(loop, value->operation, left,
                                      value->input_count > 1 ? first_value(loop, value->inputs[1]) : NULL);
    first->kind = value->kind;
    return first;
}

// Whether the block ends with a test of anything against an invariant, which each iteration must pass.
static bool find_exit_test(Loop *loop, const Block *block, Counting *counting) {
    const Node *test = block->end;
    if (test->operation != IR_BRANCH || test->comparison > IS_LESS_EQUAL) return false;
    bool first_stays = loop_contains(loop, block->successors[0]);
    if (first_stays == loop_contains(loop, block->successors[1]) || !runs_in_each_iteration(loop, block))
        return false;
    int side = is_invariant(loop, test->inputs[0]);
    Comparison comparison = first_stays ? test->comparison : test->comparison ^ 1;
    *counting = (Counting){.loop = loop,
                           .counter = test->inputs[side],
                           .limit = test->inputs[!side],
                           .stride = stride_of(loop, test->inputs[side]),
                           .comparison = side ? comparison_swapped[comparison] : comparison,
                           .body = block->successors[!first_stays]};
    return is_invariant(loop, counting->limit);
}

static bool approaches_limit(const Counting *counting) {
    bool ascends = counting->comparison == IS_LESS || counting->comparison == IS_LESS_EQUAL;
    return counting->comparison >= IS_LESS && (ascends ? counting->stride > 0 : counting->stride < 0);
}

bool find_counting(Loop *loop, const Block *block, Counting *counting) {
    return find_exit_test(loop, block, counting) && approaches_limit(counting);
}

static Node *add_constant(Loop *loop, Node *value, int64_t constant) {
    return compute_before_loop(loop, IR_ADD, widen_before_loop(loop, value), long_constant(loop, constant));
}

Node *require_small(Loop *loop, Kind kind, Node *value) {
    int64_t limit = kind == KIND_INT ? INT32_MAX : COUNTING_LONG_LIMIT;
    require_before_loop(loop, IS_GREATER_EQUAL, value, long_constant(loop, -limit - 1));
    require_before_loop(loop, IS_LESS_EQUAL, value, long_constant(loop, limit));
    return value;
}

static Node *require_int(Loop *loop, Node *value) { return require_small(loop, KIND_INT, value); }

void make_counted(Loop *loop) {
    Counting counting;
    if (!find_exit_test(loop, loop->header, &counting) || counting.counter->kind != KIND_INT) return;
    if (counting.comparison == IS_NOT_EQUAL && (counting.stride == 1 || counting.stride == -1)) {
        counting.comparison = counting.stride > 0 ? IS_LESS : IS_GREATER;
        require_before_loop(loop, counting.stride > 0 ? IS_LESS_EQUAL : IS_GREATER_EQUAL,
                            counting.counter->inputs[0], counting.limit);
    } else if (adds_small_constant(counting.counter)) {
        int64_t offset = counting.counter->inputs[1]->number;
        counting.counter = counting.counter->inputs[0];
        counting.stride = stride_of(loop, counting.counter);
        if (!approaches_limit(&counting)) return;
        // Neither sum that was tested may wrap around: the first, and the one that ends the loop.
        require_int(loop, add_constant(loop, counting.counter->inputs[0], offset));
        require_int(loop, add_constant(loop, counting.limit, counting.stride));
        require_int(loop, add_constant(loop, counting.limit, counting.stride - offset));
        counting.limit =
            narrow_before_loop(loop, require_int(loop, add_constant(loop, counting.limit, -offset)));
    } else {
        return;
    }
    Node *test = loop->header->end;
    test->comparison = counting.comparison ^ (loop->header->successors[0] != counting.body);
    test->inputs[0] = counting.counter;
    test->inputs[1] = counting.limit;
}

// In a loop that does not run, the last value lies before the first.
void find_ends(Counting *counting) {
    Loop *loop = counting->loop;
    int64_t stride = counting->stride, direction = stride > 0 ? 1 : -1;
    bool is_strict = excludes_limit(counting);
    Kind kind = counting->counter->kind;
    Node *first = require_small(loop, kind, widen_before_loop(loop, counting->counter->inputs[0])),
         *last = add_constant(loop, require_small(loop, kind, widen_before_loop(loop, counting->limit)),
                              is_strict ? -direction : 0);
    if (kind == KIND_INT && (!is_strict || stride != direction))
        require_before_loop(loop, stride > 0 ? IS_LESS_EQUAL : IS_GREATER_EQUAL, last,
                            long_constant(loop, (stride > 0 ? INT32_MAX : INT32_MIN) - stride));
    if (stride != direction) {
        Node *step = long_constant(loop, stride * direction),
             *span = stride > 0 ? compute_before_loop(loop, IR_SUB, last, first)
                                : compute_before_loop(loop, IR_SUB, first, last);
        bool is_power_of_two = (step->number & (step->number - 1)) == 0;
        Node *rest = is_power_of_two
                         ? compute_before_loop(loop, IR_AND, span, long_constant(loop, step->number - 1))
                         : compute_before_loop(loop, IR_REM, span, step);
        Node *none = long_constant(loop, 0);
        if (!is_power_of_two) rest = select_before_loop(loop, IS_LESS, (Node *[]){span, none, none, rest});
        last = compute_before_loop(loop, stride > 0 ? IR_SUB : IR_ADD, last, rest);
    }
    counting->ends[0] = first;
    counting->ends[1] = last;
}
