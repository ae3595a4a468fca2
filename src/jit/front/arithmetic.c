// Arithmetic nodes: constant folding, identities, and cheaper forms of multiplication and division.
#include "jit/front/builder.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static Node *pure(Builder *builder, Operation operation, Kind kind, Kind access, Node *left, Node *right) {
    Node *inputs[] = {left, right};
    return number_value(builder, &(Node){.operation = operation,
                                         .kind = kind,
                                         .access = access,
                                         .input_count = right ? 2 : 1,
                                         .inputs = inputs});
}

static Node *fold_unary(Builder *builder, Operation operation, Kind kind, const Node *input) {
    int64_t value = input->number;
    if (operation == IR_REINTERPRET) return constant(builder, kind, value);
    if (kind_is_floating(input->kind)) return NULL;
    switch (operation) {
    case IR_NEG: return constant(builder, kind, (int64_t) - (uint64_t)value);
    case IR_ZERO_EXTEND: return constant(builder, kind, (uint32_t)value);
    case IR_CONVERT:
        if (kind == KIND_FLOAT) return constant(builder, kind, value_float((float)value).as_long);
        return constant(builder, kind, kind == KIND_DOUBLE ? value_double((double)value).as_long : value);
    case IR_TRAILING_ZEROS: return value ? int_constant(builder, __builtin_ctzll((uint64_t)value)) : NULL;
    default: return NULL;
    }
}

Node *unary(Builder *builder, Operation operation, Kind kind, Node *input) {
    Node *folded = node_is_constant(input) ? fold_unary(builder, operation, kind, input) : NULL;
    if (folded) return folded;
    bool was_widened =
        input->operation == IR_ZERO_EXTEND || (input->operation == IR_CONVERT && input->kind == KIND_LONG);
    if (operation == IR_CONVERT && kind == KIND_INT && was_widened && input->inputs[0]->kind == KIND_INT)
        return input->inputs[0];
    if (operation == IR_REINTERPRET && input->operation == IR_REINTERPRET) return input->inputs[0];
    return pure(builder, operation, kind, KIND_NONE, input, NULL);
}

Node *narrow(Builder *builder, Kind kind, Node *value) {
    if (kind == kind_on_stack(kind) || value->access == kind || value->access == KIND_BOOLEAN) return value;
    if (kind == KIND_BOOLEAN) return binary(builder, IR_AND, value, int_constant(builder, 1));
    if (!node_is_constant(value)) return pure(builder, IR_NARROW, KIND_INT, kind, value, NULL);
    int64_t bits = value->number;
    return constant(builder, KIND_INT,
                    kind == KIND_BYTE   ? (int8_t)bits
                    : kind == KIND_CHAR ? (uint16_t)bits
                                        : (int16_t)bits);
}

Node *compare(Builder *builder, Node *left, Node *right, int if_unordered) {
    if (left->kind == KIND_LONG && node_is_constant(left) && node_is_constant(right))
        return int_constant(builder, (left->number > right->number) - (left->number < right->number));
    Node *inputs[] = {left, right};
    return number_value(builder, &(Node){.operation = IR_COMPARE,
                                         .kind = KIND_INT,
                                         .number = if_unordered,
                                         .input_count = 2,
                                         .inputs = inputs});
}

static Node *fold_binary(Builder *builder, Operation operation, Kind kind, int64_t left, int64_t right) {
    uint64_t a = (uint64_t)left, b = (uint64_t)right, result;
    int count = (int)(b & (uint64_t)(kind_bit_width(kind) - 1));
    switch (operation) {
    case IR_ADD: result = a + b; break;
    case IR_SUB: result = a - b; break;
    case IR_MUL: result = a * b; break;
    case IR_DIV: result = right == -1 ? -a : (uint64_t)(left / right); break;
    case IR_REM: result = right == -1 ? 0 : (uint64_t)(left % right); break;
    case IR_AND: result = a & b; break;
    case IR_OR: result = a | b; break;
    case IR_XOR: result = a ^ b; break;
    case IR_SHL: result = a << count; break;
    case IR_SHR: result = (uint64_t)(left >> count); break;
    case IR_USHR: result = (kind == KIND_LONG ? a : (uint32_t)a) >> count; break;
    default: return NULL;
    }
    return constant(builder, kind, (int64_t)result);
}

static Node *shifted(Builder *builder, Operation operation, Node *value, int count) {
    return binary(builder, operation, value, int_constant(builder, count));
}

// What a negative value needs added, so that shifting it by that count rounds towards zero.
static Node *rounding_bias(Builder *builder, Node *value, int count) {
    int width = kind_bit_width(value->kind);
    return shifted(builder, IR_USHR, count == 1 ? value : shifted(builder, IR_SHR, value, width - 1),
                   width - count);
}

// Multiplies by a reciprocal (Granlund and Montgomery, "Division by Invariant Integers using
// Multiplication", figure 5.2). The divisor is above 1.
static Node *divide_by_constant(Builder *builder, Node *value, uint64_t divisor) {
    int width = kind_bit_width(value->kind), logarithm = 64 - __builtin_clzll(divisor - 1);
    if ((divisor & (divisor - 1)) == 0)
        return shifted(builder, IR_SHR,
                       binary(builder, IR_ADD, value, rounding_bias(builder, value, logarithm)), logarithm);
    int64_t reciprocal = (int64_t)(((unsigned __int128)1 << (width + logarithm - 1)) / divisor + 1);
    Node *factor = constant(builder, KIND_LONG, reciprocal), *quotient;
    if (value->kind == KIND_INT) {
        Node *product = binary(builder, IR_MUL, unary(builder, IR_CONVERT, KIND_LONG, value), factor);
        quotient =
            unary(builder, IR_CONVERT, KIND_INT, shifted(builder, IR_SHR, product, width + logarithm - 1));
    } else {
        Node *high = binary(builder, IR_ADD, binary(builder, IR_MUL_HIGH, value, factor), value);
        quotient = shifted(builder, IR_SHR, high, logarithm - 1);
    }
    return binary(builder, IR_SUB, quotient, shifted(builder, IR_SHR, value, width - 1));
}

static Node *simplify_division(Builder *builder, Operation operation, Node *left, Node *right) {
    int64_t divisor = right->number;
    if (divisor == 1) return operation == IR_DIV ? left : constant(builder, left->kind, 0);
    if (divisor < 2) return NULL;
    if (operation == IR_REM && (divisor & (divisor - 1)) == 0) {
        Node *bias = rounding_bias(builder, left, __builtin_ctzll((uint64_t)divisor));
        Node *low = binary(builder, IR_AND, binary(builder, IR_ADD, left, bias),
                           constant(builder, left->kind, divisor - 1));
        return binary(builder, IR_SUB, low, bias);
    }
    Node *quotient = divide_by_constant(builder, left, (uint64_t)divisor);
    return operation == IR_DIV ? quotient
                               : binary(builder, IR_SUB, left, binary(builder, IR_MUL, quotient, right));
}

static Node *simplify_mask(Builder *builder, Node *left, Node *right) {
    int64_t mask = right->number;
    if (mask == 0) return right;
    if (mask == -1 || (left->access == KIND_BOOLEAN && mask & 1) ||
        (left->access == KIND_CHAR && (mask & 0xFFFF) == 0xFFFF))
        return left;
    if (mask == UINT32_MAX && left->operation == IR_CONVERT && left->inputs[0]->kind == KIND_INT)
        return unary(builder, IR_ZERO_EXTEND, KIND_LONG, left->inputs[0]);
    if (left->kind != KIND_INT || mask < 0 || mask > UINT16_MAX) return NULL;
    return pure(builder, IR_AND, KIND_INT, mask == 1 ? KIND_BOOLEAN : KIND_CHAR, left, right);
}

// NULL if there is nothing simpler.
static Node *simplify_with_constant(Builder *builder, Operation operation, Node *left, Node *right) {
    Kind kind = left->kind;
    int64_t value = right->number;
    switch (operation) {
    case IR_SUB: return binary(builder, IR_ADD, left, unary(builder, IR_NEG, kind, right));
    case IR_ADD:
        if (left->operation == IR_ADD && node_is_constant(left->inputs[1]) &&
            builder->compilation->gear == GEAR_FULL)
            return binary(builder, IR_ADD, left->inputs[0], binary(builder, IR_ADD, left->inputs[1], right));
        return value == 0 ? left : NULL;
    case IR_OR:
    case IR_XOR: return value == 0 ? left : NULL;
    case IR_AND: return simplify_mask(builder, left, right);
    case IR_MUL:
        if (value == 0) return right;
        return value > 0 && (value & (value - 1)) == 0
                   ? shifted(builder, IR_SHL, left, __builtin_ctzll((uint64_t)value))
                   : NULL;
    case IR_DIV:
    case IR_REM: return simplify_division(builder, operation, left, right);
    case IR_SHR:
    case IR_USHR:
        if (value == kind_bit_width(kind) - 1 && range_of(builder, left).low >= 0)
            return constant(builder, kind, 0);
        [[fallthrough]];
    case IR_SHL:
    case IR_ROTATE_LEFT: return (value & (kind_bit_width(kind) - 1)) == 0 ? left : NULL;
    default: return NULL;
    }
}

// Dividing by a power of two is multiplying by its reciprocal, which is exact.
static Node *simplify_float_division(Builder *builder, Node *left, const Node *right) {
    Value bits = {.as_long = right->number};
    double divisor = right->kind == KIND_FLOAT ? bits.as_float : bits.as_double;
    int exponent;
    if (frexp(divisor, &exponent) != 0.5 || abs(exponent) >= -FLT_MIN_EXP) return NULL;
    bits = right->kind == KIND_FLOAT ? value_float((float)(1 / divisor)) : value_double(1 / divisor);
    return binary(builder, IR_MUL, left, constant(builder, right->kind, bits.as_long));
}

// (x << n) | (x >>> width - n)
static Node *find_rotation(Builder *builder, Node *left, Node *right) {
    if (left->operation != IR_SHL || right->operation != IR_USHR || left->inputs[0] != right->inputs[0])
        return NULL;
    Node *up = left->inputs[1], *down = right->inputs[1];
    bool complements = node_is_constant(up) && node_is_constant(down) &&
                       (up->number + down->number) % kind_bit_width(left->kind) == 0;
    return complements ? binary(builder, IR_ROTATE_LEFT, left->inputs[0], up) : NULL;
}

// (counter + 1) + x is (counter + x) + 1, so that the copies of an unrolled loop share the sum.
static Node *add_constant_last(Builder *builder, Node *sum, Node *other) {
    if (sum->operation != IR_ADD || !node_is_constant(sum->inputs[1]) ||
        !(sum->inputs[0]->flags & NODE_LOOP_PHI) || !other->block ||
        other->block->id >= sum->inputs[0]->block->id)
        return NULL;
    return binary(builder, IR_ADD, binary(builder, IR_ADD, sum->inputs[0], other), sum->inputs[1]);
}

Node *binary(Builder *builder, Operation operation, Node *left, Node *right) {
    Kind kind = left->kind;
    if (operation_flags[operation] & IR_COMMUTES && node_is_constant(left)) {
        Node *first = left;
        left = right;
        right = first;
    }
    Node *simpler = NULL;
    if (kind_is_floating(kind)) {
        // Even x + 0 and x * 1 are not x for every x.
        if (operation == IR_DIV && node_is_constant(right))
            simpler = simplify_float_division(builder, left, right);
    } else if (node_is_constant(right)) {
        if (node_is_constant(left))
            simpler = fold_binary(builder, operation, kind, left->number, right->number);
        if (!simpler) simpler = simplify_with_constant(builder, operation, left, right);
    } else if (operation == IR_OR) {
        simpler = find_rotation(builder, left, right);
        if (!simpler) simpler = find_rotation(builder, right, left);
    } else if (operation == IR_ADD && builder->compilation->gear == GEAR_FULL) {
        simpler = add_constant_last(builder, left, right);
        if (!simpler) simpler = add_constant_last(builder, right, left);
    } else if ((operation == IR_SUB || operation == IR_XOR) && left == right) {
        simpler = constant(builder, kind, 0);
    }
    return simpler ? simpler : pure(builder, operation, kind, KIND_NONE, left, right);
}
