// The values that an int or long may have, from how it was made and from the tests against constants that
// held.
#include "jit/front/builder.h"

#define SEARCH_DEPTH 3

static Range range_of_kind(Kind kind) {
    switch (kind) {
    case KIND_BOOLEAN: return (Range){0, 1};
    case KIND_CHAR: return (Range){0, UINT16_MAX};
    case KIND_BYTE: return (Range){INT8_MIN, INT8_MAX};
    case KIND_SHORT: return (Range){INT16_MIN, INT16_MAX};
    case KIND_LONG: return (Range){INT64_MIN, INT64_MAX};
    default: return (Range){INT32_MIN, INT32_MAX};
    }
}

static Range intersection(Range a, Range b) {
    return (Range){MAXIMUM(a.low, b.low), MINIMUM(a.high, b.high)};
}

static Range range_within(Builder *builder, const Node *value, int depth);

// Wider than the kind where the operation may wrap around.
static Range range_of_result(Builder *builder, const Node *value, int depth) {
    Range any = range_of_kind(KIND_LONG), left = range_within(builder, value->inputs[0], depth);
    if (value->input_count == 1) {
        if (value->operation == IR_ZERO_EXTEND) return left.low >= 0 ? left : (Range){0, UINT32_MAX};
        return value->operation == IR_CONVERT ? left : any;
    }
    Range right = range_within(builder, value->inputs[1], depth), sum;
    bool is_fixed = right.low == right.high;
    int count = (int)(right.low & (kind_bit_width(value->kind) - 1));
    switch (value->operation) {
    case IR_ADD:
        return __builtin_add_overflow(left.low, right.low, &sum.low) ||
                       __builtin_add_overflow(left.high, right.high, &sum.high)
                   ? any
                   : sum;
    case IR_SUB:
        return __builtin_sub_overflow(left.low, right.high, &sum.low) ||
                       __builtin_sub_overflow(left.high, right.low, &sum.high)
                   ? any
                   : sum;
    case IR_AND:
        if (left.low < 0 && right.low < 0) return any;
        return (Range){0,
                       MINIMUM(left.low < 0 ? INT64_MAX : left.high, right.low < 0 ? INT64_MAX : right.high)};
    case IR_USHR:
        if (left.low < 0)
            return is_fixed && count > 0 ? (Range){0, range_of_kind(value->kind).high >> (count - 1)} : any;
        [[fallthrough]];
    case IR_SHR:
        return is_fixed ? (Range){left.low >> count, left.high >> count}
                        : (Range){MINIMUM(left.low, 0), MAXIMUM(left.high, 0)};
    default: return any;
    }
}

static Range range_within(Builder *builder, const Node *value, int depth) {
    if (node_is_constant(value)) return (Range){value->number, value->number};
    Range range = range_of_kind(value->kind == KIND_INT ? value->access : KIND_LONG);
    if (value->flags & (NODE_LENGTH | NODE_NON_NEGATIVE)) range.low = 0;
    if (depth > 0 && value->operation >= IR_ADD && value->operation <= IR_ZERO_EXTEND &&
        !kind_is_floating(value->inputs[0]->kind)) {
        Range result = range_of_result(builder, value, depth - 1), whole = range_of_kind(value->kind);
        if (result.low >= whole.low && result.high <= whole.high) range = intersection(range, result);
    }
    return narrow_by_facts(builder, value, range);
}

Range range_of(Builder *builder, const Node *value) {
    // The quick gear has no time for it.
    return range_within(builder, value, builder->compilation->gear == GEAR_FULL ? SEARCH_DEPTH : 1);
}

Range range_where(Range range, Comparison comparison, int64_t limit) {
    switch (comparison) {
    case IS_EQUAL: return intersection(range, (Range){limit, limit});
    case IS_NOT_EQUAL:
        if (range.low >= range.high) return range;
        return (Range){range.low + (limit == range.low), range.high - (limit == range.high)};
    case IS_LESS: return limit == INT64_MIN ? range : range_where(range, IS_LESS_EQUAL, limit - 1);
    case IS_GREATER: return limit == INT64_MAX ? range : range_where(range, IS_GREATER_EQUAL, limit + 1);
    case IS_LESS_EQUAL: return intersection(range, (Range){INT64_MIN, limit});
    case IS_GREATER_EQUAL: return intersection(range, (Range){limit, INT64_MAX});
    case IS_BELOW:
    case IS_BELOW_EQUAL:
        return limit <= 0 ? range : intersection(range, (Range){0, limit - (comparison == IS_BELOW)});
    default: return range;
    }
}

static Outcome is_less(Range left, Range right) {
    return left.high < right.low ? ALWAYS_HOLDS : left.low >= right.high ? NEVER : MAYBE;
}

// hash & (length - 1), as in a hash table.
static bool is_masked_by_length(const Node *index, const Node *length) {
    for (int side = 0; side < 2 && index->operation == IR_AND; side++) {
        const Node *mask = index->inputs[side];
        if (mask->operation == IR_ADD && mask->inputs[0] == length && node_is_number(mask->inputs[1], -1))
            return true;
    }
    return false;
}

Outcome decide_by_ranges(Builder *builder, Test test) {
    if (test.comparison >= IS_DISJOINT) return MAYBE;
    Range left = range_of(builder, test.left), right = range_of(builder, test.right);
    if (test.comparison == IS_BELOW && right.low > 0 && is_masked_by_length(test.left, test.right))
        return ALWAYS_HOLDS;
    if (test.comparison >= IS_BELOW && (left.low < 0 || right.low < 0)) return MAYBE;
    switch (test.comparison) {
    case IS_EQUAL:
        if (left.high < right.low || left.low > right.high) return NEVER;
        return left.low == right.high && left.high == right.low ? ALWAYS_HOLDS : MAYBE;
    case IS_LESS:
    case IS_BELOW: return is_less(left, right);
    default: return is_less(right, left);
    }
}
