// Instructions for the nodes that only compute.
#include "jit/x64/backend.h"

#include "cpu/x64/avx.h"

static const uint8_t conditions[] = {
    [IS_EQUAL] = IF_EQUAL,     [IS_NOT_EQUAL] = IF_NOT_EQUAL,
    [IS_LESS] = IF_LESS,       [IS_GREATER_EQUAL] = IF_GREATER_EQUAL,
    [IS_GREATER] = IF_GREATER, [IS_LESS_EQUAL] = IF_LESS_EQUAL,
    [IS_BELOW] = IF_BELOW,     [IS_ABOVE_EQUAL] = IF_ABOVE_EQUAL,
    [IS_ABOVE] = IF_ABOVE,     [IS_BELOW_EQUAL] = IF_BELOW_EQUAL,
    [IS_DISJOINT] = IF_EQUAL,  [IS_OVERLAPPING] = IF_NOT_EQUAL,
};

// NaN sets the flags for "below" and for "equal", so only "above" and "above or equal" are false of it.
static Condition emit_float_test(Emitter *emitter, const Node *node) {
    bool is_negated = node->flags & NODE_IF_UNORDERED;
    Comparison ordered = node->comparison ^ is_negated;
    bool swaps = ordered == IS_LESS || ordered == IS_LESS_EQUAL;
    Register left = use_register(emitter, node->inputs[swaps]);
    asm_float(emitter->code, FLOAT_COMPARE, width_of(node->inputs[0]->kind), left,
              use_operand(emitter, node->inputs[!swaps]));
    if (ordered != IS_EQUAL)
        return (ordered == IS_LESS || ordered == IS_GREATER ? IF_ABOVE : IF_ABOVE_EQUAL) ^ is_negated;
    Label done = {0};
    asm_jump_nearby(emitter->code, IF_NO_PARITY, &done);
    asm_test(emitter->code, BITS_64, in_register(RSP), RSP);
    asm_bind(emitter->code, &done);
    return IF_EQUAL ^ is_negated;
}

static Condition emit_type_test(Emitter *emitter, const Node *node) {
    Assembler *code = emitter->code;
    Comparison positive = node->comparison & ~1U;
    Register subject = use_register(emitter, node->inputs[0]);
    const Class *known = node_pointer(node->inputs[1]);
    ClassOperand super = {.constant = known,
                          .in = known ? NO_REGISTER : use_register(emitter, node->inputs[1])};
    Label done = {0};
    if (positive == IS_SUBCLASS || node->flags & NODE_NON_NULL) {
        // No null to look out for.
    } else if (positive == IS_CASTABLE) {
        asm_test(code, BITS_32, in_register(subject), subject);
        asm_jump_nearby(code, IF_EQUAL, &done);
    } else {
        asm_alu_immediate(code, ALU_CMP, BITS_32, in_register(subject), 1);
        asm_jump_nearby(code, IF_BELOW, &done);
    }
    Operand type = positive == IS_SUBCLASS ? in_register(subject) : at_field(subject, offsetof(Object, type));
    if (node->operation == IR_GUARD && node->input_count == 3) note_trap(emitter, node->inputs[2]);
    if (node->flags & NODE_EXACT) {
        asm_alu_immediate(code, ALU_CMP, BITS_32, type, asm_address(code, known));
    } else {
        asm_load(code, BITS_32, SCRATCH, type);
        if (known && !class_is_primary(known) && node->operation != IR_GUARD)
            emit_rule_out_secondary(code, known, &done);
        emit_subtype_test(code, super);
    }
    asm_bind(code, &done);
    return IF_EQUAL ^ (node->comparison & 1);
}

Condition emit_test(Emitter *emitter, const Node *node) {
    Comparison comparison = node->comparison;
    Node *left = node->inputs[0], *right = node->inputs[1];
    if (comparison >= IS_INSTANCE) return emit_type_test(emitter, node);
    if (kind_is_floating(left->kind)) return emit_float_test(emitter, node);
    if (node_floats(left)) {
        left = node->inputs[1];
        right = node->inputs[0];
        comparison = comparison_swapped[comparison];
    }
    Assembler *code = emitter->code;
    Width width = width_of(left->kind);
    if (is_immediate(right)) {
        Operand operand = use_operand(emitter, left);
        if (comparison >= IS_DISJOINT)
            asm_test_immediate(code, width, operand, (int32_t)right->number);
        else if (right->number == 0 && !operand.is_memory)
            asm_test(code, width, operand, operand.base);
        else
            asm_alu_immediate(code, ALU_CMP, width, operand, immediate_of(emitter, right));
    } else {
        Register first = use_register(emitter, left);
        Operand second = use_operand(emitter, right);
        note_fused_trap(emitter, right);
        if (comparison >= IS_DISJOINT)
            asm_test(code, width, second, first);
        else
            asm_alu(code, ALU_CMP, width, first, second);
    }
    return conditions[comparison];
}

static bool is_in_register(const Node *value) { return value->interval && location_of(value) < NO_REGISTER; }

// Puts first the input that the result can overwrite.
static void order_inputs(const Emitter *emitter, const Node *node, Node **left, Node **right) {
    Node *a = node->inputs[0], *b = node->inputs[1];
    bool a_is_spare = dies_here(emitter, a) && is_in_register(a),
         b_is_spare = dies_here(emitter, b) && is_in_register(b);
    bool swaps = operation_flags[node->operation] & IR_COMMUTES && b_is_spare &&
                 (!a_is_spare || b == node->interval->phi);
    *left = swaps ? b : a;
    *right = swaps ? a : b;
}

static void emit_alu(Emitter *emitter, Node *node, AluOperation operation) {
    Assembler *code = emitter->code;
    Width width = width_of(node->kind);
    Node *left, *right;
    order_inputs(emitter, node, &left, &right);
    if (operation == ALU_ADD && is_in_register(left) && (is_immediate(right) || is_in_register(right))) {
        Register first = use_register(emitter, left),
                 second = is_immediate(right) ? NO_REGISTER : use_register(emitter, right);
        asm_load_address(code, width, result_last(emitter, node),
                         at_indexed(first, second, 0, is_immediate(right) ? (int32_t)right->number : 0));
    } else if (is_immediate(right)) {
        asm_alu_immediate(code, operation, width, in_register(result_from(emitter, node, left)),
                          (int32_t)right->number);
    } else {
        Operand second = use_operand(emitter, right);
        Register result = result_from(emitter, node, left);
        note_fused_trap(emitter, right);
        asm_alu(code, operation, width, result, second);
    }
}

static void emit_multiplication(Emitter *emitter, Node *node) {
    Width width = width_of(node->kind);
    Node *left, *right;
    order_inputs(emitter, node, &left, &right);
    int64_t factor = is_immediate(right) ? right->number : 0;
    if (factor == 3 || factor == 5 || factor == 9) {
        Register first = use_register(emitter, left);
        asm_load_address(emitter->code, width, result_last(emitter, node),
                         at_indexed(first, first, __builtin_ctzll((uint64_t)factor - 1), 0));
    } else if (factor > 3 && (factor & (factor + 1)) == 0) {
        // As in hash codes, where each step waits for the last: two cycles instead of three.
        Register first = use_register(emitter, left), result = result_apart(emitter, node);
        asm_move(emitter->code, width, result, first);
        asm_shift_immediate(emitter->code, SHIFT_SHL, width, in_register(result),
                            __builtin_ctzll((uint64_t)factor + 1));
        asm_alu(emitter->code, ALU_SUB, width, result, in_register(first));
    } else if (is_immediate(right)) {
        Operand first = use_operand(emitter, left);
        asm_multiply_immediate(emitter->code, width, result_last(emitter, node), first,
                               (int32_t)right->number);
    } else {
        Operand second = use_operand(emitter, right);
        Register result = result_from(emitter, node, left);
        note_fused_trap(emitter, right);
        asm_binary(emitter->code, BINARY_IMUL, width, result, second);
    }
}

// The instructions that work on RDX:RAX.
static void emit_double_width(Emitter *emitter, Node *node) {
    Assembler *code = emitter->code;
    Width width = width_of(node->kind);
    claim_register(emitter, RAX);
    claim_register(emitter, RDX);
    Register second = use_register(emitter, node->inputs[1]);
    load_value(emitter, RAX, node->inputs[0]);
    switch (node->operation) {
    case IR_DIV:
    case IR_REM: emit_divide(code, width, second); break;
    case IR_MUL_HIGH: asm_unary(code, UNARY_IMUL, width, in_register(second)); break;
    case IR_UNSIGNED_MUL_HIGH: asm_unary(code, UNARY_MUL, width, in_register(second)); break;
    default: asm_load_immediate(code, RDX, 0); asm_unary(code, UNARY_DIV, width, in_register(second));
    }
    emitter->result = node->operation == IR_DIV || node->operation == IR_UNSIGNED_DIV ? RAX : RDX;
}

static void emit_shift(Emitter *emitter, Node *node, ShiftOperation operation) {
    Assembler *code = emitter->code;
    Width width = width_of(node->kind);
    Node *value = node->inputs[0], *count = node->inputs[1];
    if (node_is_constant(count)) {
        asm_shift_immediate(code, operation, width, in_register(result_from(emitter, node, value)),
                            (int)(count->number & (8 * width - 1)));
    } else if (cpu_features.bmi2 && operation != SHIFT_ROL) {
        Register amount = use_register(emitter, count);
        Operand from = use_operand(emitter, value);
        asm_shift_by(code, operation, width, result_last(emitter, node), from, amount);
    } else {
        claim_register(emitter, RCX);
        load_value(emitter, RCX, count);
        asm_shift_by_cl(code, operation, width, in_register(result_from(emitter, node, value)));
    }
}

static void emit_float_binary(Emitter *emitter, Node *node) {
    static const uint8_t operations[] = {
        [IR_ADD] = FLOAT_ADD, [IR_SUB] = FLOAT_SUB, [IR_MUL] = FLOAT_MUL, [IR_DIV] = FLOAT_DIV};
    Node *left, *right;
    order_inputs(emitter, node, &left, &right);
    Operand second = use_operand(emitter, right);
    Register first = cpu_features.avx2 ? use_register(emitter, left) : result_from(emitter, node, left),
             result = cpu_features.avx2 ? result_last(emitter, node) : first;
    note_fused_trap(emitter, right);
    asm_float_binary(emitter->code, operations[node->operation], width_of(node->kind), result, first, second);
}

// The processor's minimum and maximum are Java's only for operands that are ordered and differ.
static void emit_float_extreme(Emitter *emitter, Node *node) {
    Assembler *code = emitter->code;
    Width width = width_of(node->kind);
    bool is_minimum = node->operation == IR_FLOAT_MIN;
    Node *left, *right;
    order_inputs(emitter, node, &left, &right);
    Operand second = in_register(use_register(emitter, right));
    Register result = result_from(emitter, node, left);
    Label differ = {0}, unordered = {0}, done = {0};
    asm_float(code, FLOAT_COMPARE, width, result, second);
    asm_jump_nearby(code, IF_NOT_EQUAL, &differ);
    asm_jump_nearby(code, IF_PARITY, &unordered);
    asm_float(code, is_minimum ? FLOAT_OR : FLOAT_AND, width, result, second);
    asm_jump_nearby(code, ALWAYS, &done);
    asm_bind(code, &unordered);
    asm_float(code, FLOAT_ADD, width, result, second);
    asm_jump_nearby(code, ALWAYS, &done);
    asm_bind(code, &differ);
    asm_float(code, is_minimum ? FLOAT_MIN : FLOAT_MAX, width, result, second);
    asm_bind(code, &done);
}

// Those that write only part of their register work in place, so as not to wait for what was there before.
static void emit_float_unary(Emitter *emitter, Node *node) {
    Assembler *code = emitter->code;
    Width width = width_of(node->kind);
    Register result = result_from(emitter, node, node->inputs[0]);
    int64_t sign = node->kind == KIND_FLOAT ? INT32_MIN : INT64_MIN;
    switch (node->operation) {
    case IR_SQRT: asm_float(code, FLOAT_SQRT, width, result, in_register(result)); break;
    case IR_FLOOR ... IR_RINT:
        asm_float_round(code, rounding_of(node->operation), width, result, in_register(result));
        break;
    case IR_CONVERT:
        asm_float(code, FLOAT_CONVERT, width_of(node->inputs[0]->kind), result, in_register(result));
        break;
    default:
        asm_float(code, FLOAT_LOAD, width, FLOAT_SCRATCH,
                  literal(emitter, node->operation == IR_NEG ? sign : ~sign));
        asm_float(code, node->operation == IR_NEG ? FLOAT_XOR : FLOAT_AND, width, result,
                  in_register(FLOAT_SCRATCH));
    }
}

static void emit_conversion(Emitter *emitter, Node *node) {
    Assembler *code = emitter->code;
    Node *input = node->inputs[0];
    Width to = width_of(node->kind), from = width_of(input->kind);
    if (kind_is_floating(input->kind) && kind_is_floating(node->kind)) {
        emit_float_unary(emitter, node);
    } else if (kind_is_floating(input->kind)) {
        Register source = use_register(emitter, input);
        emit_float_to_integer(code, to, from, result_last(emitter, node), source);
    } else {
        Operand source = use_operand(emitter, input);
        Register result = result_last(emitter, node);
        if (kind_is_floating(node->kind)) {
            asm_float(code, FLOAT_XOR, to, result, in_register(result));
            asm_float_from_integer(code, to, from, result, source);
        } else if (node->operation == IR_CONVERT && to == BITS_64) {
            asm_load_signed(code, to, from, result, source);
        } else if (node->operation == IR_ZERO_EXTEND && !source.is_memory) {
            asm_move(code, BITS_32, result, source.base);
        } else if (node->operation != IR_NARROW) {
            asm_load(code, BITS_32, result, source);
        } else if (node->access == KIND_CHAR) {
            asm_load(code, BITS_16, result, source);
        } else {
            asm_load_signed(code, BITS_32, kind_info[node->access].bytes, result, source);
        }
    }
}

static void emit_compare(Emitter *emitter, Node *node) {
    Assembler *code = emitter->code;
    Register left = use_register(emitter, node->inputs[0]), right = use_register(emitter, node->inputs[1]);
    Register result = result_last(emitter, node);
    if (node->inputs[0]->kind != KIND_LONG) {
        emit_float_compare(code, width_of(node->inputs[0]->kind), result, left, right, (int)node->number);
        return;
    }
    asm_alu(code, ALU_CMP, BITS_64, left, in_register(right));
    asm_set_if(code, IF_GREATER, result);
    asm_set_if(code, IF_LESS, SCRATCH);
    asm_alu(code, ALU_SUB, BITS_8, result, in_register(SCRATCH));
    asm_load_signed(code, BITS_32, BITS_8, result, in_register(result));
}

static void emit_select(Emitter *emitter, Node *node) {
    Register if_true = use_register(emitter, node->inputs[2]),
             if_false = use_register(emitter, node->inputs[3]);
    Condition condition = emit_test(emitter, node);
    Register result = result_last(emitter, node);
    Width width = width_of(node->kind);
    if (result == if_true) {
        asm_move_if(emitter->code, condition ^ 1, width, result, in_register(if_false));
    } else {
        asm_move(emitter->code, width, result, if_false);
        asm_move_if(emitter->code, condition, width, result, in_register(if_true));
    }
}

static void emit_bit_count(Emitter *emitter, Node *node, BinaryOperation operation) {
    Operand source = use_operand(emitter, node->inputs[0]);
    asm_binary(emitter->code, operation, width_of(node->inputs[0]->kind), result_last(emitter, node), source);
}

static void emit_masked_move(Emitter *emitter, Node *node, AvxInstruction of_ints, AvxInstruction of_longs) {
    Register bits = use_register(emitter, node->inputs[0]);
    Operand mask = use_operand(emitter, node->inputs[1]);
    asm_avx(emitter->code, node->kind == KIND_INT ? of_ints : of_longs, width_of(node->kind),
            result_last(emitter, node), bits, mask);
}

static void emit_half_conversion(Emitter *emitter, Node *node) {
    Assembler *code = emitter->code;
    Register source = use_register(emitter, node->inputs[0]), result = result_last(emitter, node);
    if (node->operation == IR_HALF_TO_FLOAT) {
        asm_load(code, BITS_16, SCRATCH, in_register(source));
        asm_move(code, BITS_32, result, SCRATCH);
        asm_avx(code, VCVTPH2PS, BITS_32, result, NO_REGISTER, in_register(result));
    } else {
        asm_avx_immediate(code, VCVTPS2PH, BITS_32, source, NO_REGISTER, in_register(FLOAT_SCRATCH),
                          ROUND_NEAREST_EVEN);
        asm_move(code, BITS_32, result, FLOAT_SCRATCH);
        asm_load_signed(code, BITS_32, BITS_16, result, in_register(result));
    }
}

void emit_computation(Emitter *emitter, Node *node) {
    Assembler *code = emitter->code;
    Width width = width_of(node->kind);
    Node **inputs = node->inputs;
    if (kind_is_floating(node->kind) && node->operation <= IR_RINT) {
        (node->input_count == 2 ? emit_float_binary : emit_float_unary)(emitter, node);
        return;
    }
    switch (node->operation) {
    case IR_ADD: emit_alu(emitter, node, ALU_ADD); break;
    case IR_SUB: emit_alu(emitter, node, ALU_SUB); break;
    case IR_AND: emit_alu(emitter, node, ALU_AND); break;
    case IR_OR: emit_alu(emitter, node, ALU_OR); break;
    case IR_XOR: emit_alu(emitter, node, ALU_XOR); break;
    case IR_MUL: emit_multiplication(emitter, node); break;
    case IR_DIV ... IR_UNSIGNED_MUL_HIGH: emit_double_width(emitter, node); break;
    case IR_SHL: emit_shift(emitter, node, SHIFT_SHL); break;
    case IR_SHR: emit_shift(emitter, node, SHIFT_SAR); break;
    case IR_USHR: emit_shift(emitter, node, SHIFT_SHR); break;
    case IR_ROTATE_LEFT: emit_shift(emitter, node, SHIFT_ROL); break;
    case IR_NEG: asm_unary(code, UNARY_NEG, width, in_register(result_from(emitter, node, inputs[0]))); break;
    case IR_SWAP_BYTES: asm_swap_bytes(code, width, result_from(emitter, node, inputs[0])); break;
    case IR_FLOAT_MIN ... IR_FLOAT_MAX: emit_float_extreme(emitter, node); break;
    case IR_BIT_COUNT: emit_bit_count(emitter, node, BINARY_POPCNT); break;
    case IR_LEADING_ZEROS: emit_bit_count(emitter, node, BINARY_LZCNT); break;
    case IR_TRAILING_ZEROS: emit_bit_count(emitter, node, BINARY_TZCNT); break;
    case IR_COMPRESS_BITS: emit_masked_move(emitter, node, PEXTD, PEXTQ); break;
    case IR_EXPAND_BITS: emit_masked_move(emitter, node, PDEPD, PDEPQ); break;
    case IR_HALF_TO_FLOAT ... IR_FLOAT_TO_HALF: emit_half_conversion(emitter, node); break;
    case IR_CONVERT ... IR_NARROW: emit_conversion(emitter, node); break;
    case IR_REINTERPRET: load_value(emitter, result_last(emitter, node), inputs[0]); break;
    case IR_COMPARE: emit_compare(emitter, node); break;
    case IR_SELECT: emit_select(emitter, node); break;
    case IR_FMA: {
        Register left = use_register(emitter, inputs[0]);
        Operand right = use_operand(emitter, inputs[1]);
        asm_float_multiply_add(code, width, result_from(emitter, node, inputs[2]), left, right);
        break;
    }
    case IR_TEST: {
        Condition condition = emit_test(emitter, node);
        Register result = result_last(emitter, node);
        asm_load_immediate(code, result, 0);
        asm_set_if(code, condition, result);
        break;
    }
    default: fatal("no instructions for operation %d", node->operation);
    }
}
