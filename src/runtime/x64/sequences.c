#include "runtime/x64/sequences.h"

void emit_rule_out_secondary(Assembler *code, const Class *super, Label *absent) {
    int bit = class_secondary_bit(super);
    asm_test_immediate(code, BITS_8, at(SCRATCH, (int32_t)offsetof(Class, absent_secondaries) + bit / 8),
                       (int8_t)(1 << bit % 8));
    asm_jump_nearby(code, IF_NOT_EQUAL, absent);
}

// After the first probe has missed.
static void emit_search_secondaries(Assembler *code, const Detour *detour) {
    Label absent = {0};
    emit_rule_out_secondary(code, detour->subject, &absent);
    asm_load_immediate(code, SCRATCH_2, asm_address(code, detour->subject));
    emit_call_stub(code, STUB_IS_SUBTYPE);
    asm_bind(code, &absent);
}

static void emit_constant_subtype_test(Assembler *code, const Class *super) {
    if (class_is_primary(super)) {
        asm_alu_immediate(code, ALU_CMP, BITS_32, MEMBER(SCRATCH, Class, display[super->depth]),
                          asm_address(code, super));
        return;
    }
    asm_load_immediate(code, SCRATCH_2, super->hash);
    asm_alu(code, ALU_AND, BITS_32, SCRATCH_2, MEMBER(SCRATCH, Class, secondary_mask));
    asm_shift_immediate(code, SHIFT_SHL, BITS_32, in_register(SCRATCH_2), 2);
    asm_alu(code, ALU_ADD, BITS_64, SCRATCH_2, MEMBER(SCRATCH, Class, secondaries));
    asm_alu_immediate(code, ALU_CMP, BITS_32, at(SCRATCH_2, 0), asm_address(code, super));
    asm_bind(code, asm_detour(code, IF_NOT_EQUAL, (Detour){emit_search_secondaries, .subject = super}));
}

void emit_subtype_test(Assembler *code, ClassOperand super) {
    if (super.constant) {
        emit_constant_subtype_test(code, super.constant);
        return;
    }
    Label done = {0};
    if (super.in != SCRATCH_2) {
        asm_load(code, BITS_8, SCRATCH_2, MEMBER(super.in, Class, depth));
        asm_alu(code, ALU_CMP, BITS_32, super.in,
                at_indexed(SCRATCH, SCRATCH_2, 2, offsetof(Class, display)));
        asm_jump_nearby(code, IF_EQUAL, &done);
        asm_alu_immediate(code, ALU_CMP, BITS_32, in_register(SCRATCH_2), CLASS_DISPLAY_SIZE);
        asm_jump_nearby(code, IF_NOT_EQUAL, &done);
        asm_move(code, BITS_32, SCRATCH_2, super.in);
    }
    emit_call_stub(code, STUB_IS_SUBTYPE);
    asm_bind(code, &done);
}

static void emit_search_selectors(Assembler *code, const Detour *detour) {
    asm_load_immediate(code, SCRATCH_2, asm_address(code, detour->subject));
    emit_call_stub(code, STUB_FIND_SELECTOR);
}

void emit_find_selector(Assembler *code, const Selector *constant) {
    if (!constant) {
        emit_call_stub(code, STUB_FIND_SELECTOR);
        return;
    }
    // The mask is read before the address. Tables only grow, so an older mask stays within a newer table.
    int32_t table = offsetof(Class, interface_table);
    asm_load_immediate(code, SCRATCH_2, constant->hash);
    asm_alu(code, ALU_AND, BITS_32, SCRATCH_2, at(SCRATCH, table + 4));
    asm_shift_immediate(code, SHIFT_SHL, BITS_32, in_register(SCRATCH_2), 3);
    asm_alu(code, ALU_ADD, BITS_32, SCRATCH_2, at(SCRATCH, table));
    asm_alu_immediate(code, ALU_CMP, BITS_32, at(SCRATCH_2, 0), asm_address(code, constant));
    Label *done = asm_detour(code, IF_NOT_EQUAL, (Detour){emit_search_selectors, .subject = constant});
    asm_load(code, BITS_32, SCRATCH, at(SCRATCH_2, 4));
    asm_bind(code, done);
}

static void emit_saturate(Assembler *code, const Detour *detour) {
    Label done = {0}, ordered = {0};
    asm_float(code, FLOAT_XOR, detour->operand_width, FLOAT_SCRATCH, in_register(FLOAT_SCRATCH));
    asm_float(code, FLOAT_COMPARE, detour->operand_width, detour->operand.base, in_register(FLOAT_SCRATCH));
    asm_jump_nearby(code, IF_NO_PARITY, &ordered);
    asm_load_immediate(code, detour->result, 0);
    asm_bind(code, &ordered);
    asm_jump_nearby(code, IF_BELOW_EQUAL, &done);
    asm_unary(code, UNARY_NOT, detour->result_width, in_register(detour->result));
    asm_bind(code, &done);
}

// The processor gives the most negative number for NaN and for overflow; only that overflows when 1 is taken.
void emit_float_to_integer(Assembler *code, Width to_width, Width from_width, Register to, Register from) {
    asm_float_truncate(code, to_width, from_width, to, in_register(from));
    asm_alu_immediate(code, ALU_CMP, to_width, in_register(to), 1);
    Detour saturate = {emit_saturate, .operand = in_register(from), .operand_width = from_width, .result = to,
                       .result_width = to_width};
    asm_bind(code, asm_detour(code, IF_OVERFLOW, saturate));
}

// NaN compares as "below", so for the other answer the operands and the sign are both swapped.
void emit_float_compare(Assembler *code, Width width, Register to, Register left, Register right,
                        int unordered) {
    bool swapped = unordered > 0;
    asm_alu(code, ALU_XOR, BITS_32, to, in_register(to));
    asm_float(code, FLOAT_COMPARE, width, swapped ? right : left, in_register(swapped ? left : right));
    asm_set_if(code, IF_ABOVE, to);
    asm_alu_immediate(code, ALU_SBB, BITS_32, in_register(to), 0);
    if (swapped) asm_unary(code, UNARY_NEG, BITS_32, in_register(to));
}

static void emit_divide_by_minus_one(Assembler *code, const Detour *detour) {
    asm_unary(code, UNARY_NEG, detour->result_width, in_register(RAX));
    asm_load_immediate(code, RDX, 0);
}

void emit_divide(Assembler *code, Width width, Register divisor) {
    asm_alu_immediate(code, ALU_CMP, width, in_register(divisor), -1);
    Label *done = asm_detour(code, IF_EQUAL, (Detour){emit_divide_by_minus_one, .result_width = width});
    asm_plain(code, width == BITS_64 ? PLAIN_CQO : PLAIN_CDQ);
    asm_unary(code, UNARY_IDIV, width, in_register(divisor));
    asm_bind(code, done);
}
