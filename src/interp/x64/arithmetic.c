// Arithmetic, conversions and comparisons. The right operand is in VALUE, and the left one in the frame.
#include "interp/x64/generator.h"

#include <math.h>

static bool is_floating(char letter) { return letter == 'F' || letter == 'D'; }
static char left_letter(const Generator *generator) { return opcode_info[generator->opcode].pops[0]; }

// Pops the left operand; it stays readable where the result says.
static Operand emit_pop_left(Generator *generator) {
    emit_add(generator->code, TOP, -8 * letter_slots(left_letter(generator)));
    return operand_slot(0);
}

// To XMM0 and XMM1.
static void emit_pop_floats(Generator *generator, Width width) {
    asm_move(generator->code, width, XMM1, VALUE);
    asm_float(generator->code, FLOAT_LOAD, width, XMM0, emit_pop_left(generator));
}

// `operation` is the int form of the opcode, here and below.
static void emit_float_arithmetic(Generator *generator, Opcode operation, Width width) {
    Assembler *code = generator->code;
    emit_pop_floats(generator, width);
    if (operation == OP_irem) {
        // C keeps the interpreter's other registers, and fmod is Java's remainder.
        asm_load_immediate(code, RAX, (int64_t)(width == BITS_64 ? (uintptr_t)fmod : (uintptr_t)fmodf));
        asm_move(code, BITS_64, RBX, TOP);
        asm_call_indirect(code, in_register(RAX));
        asm_move(code, BITS_64, TOP, RBX);
    } else {
        asm_float(code, FLOAT_ADD + (operation - OP_iadd) / 4, width, XMM0, in_register(XMM1));
    }
    asm_move(code, width, VALUE, XMM0);
}

static void emit_division(Generator *generator, Opcode operation, Width width) {
    Assembler *code = generator->code;
    asm_test(code, width, in_register(VALUE), VALUE);
    asm_jump(code, IF_EQUAL, &generator->throw_division);
    asm_move(code, width, RCX, VALUE);
    asm_load(code, width, RAX, emit_pop_left(generator));
    emit_divide(code, width, RCX);
    if (operation == OP_irem) asm_move(code, width, VALUE, RDX);
}

static void emit_integer_arithmetic(Generator *generator, Opcode operation, Width width) {
    Assembler *code = generator->code;
    switch (operation) {
    case OP_idiv:
    case OP_irem: emit_division(generator, operation, width); break;
    case OP_imul: asm_binary(code, BINARY_IMUL, width, VALUE, emit_pop_left(generator)); break;
    case OP_iand: asm_alu(code, ALU_AND, width, VALUE, emit_pop_left(generator)); break;
    case OP_ior: asm_alu(code, ALU_OR, width, VALUE, emit_pop_left(generator)); break;
    case OP_ixor: asm_alu(code, ALU_XOR, width, VALUE, emit_pop_left(generator)); break;
    default:
        if (operation == OP_isub) asm_unary(code, UNARY_NEG, width, in_register(VALUE));
        asm_alu(code, ALU_ADD, width, VALUE, emit_pop_left(generator));
    }
}

void emit_arithmetic(Generator *generator) {
    static const char forms[] = "IJFD";
    char letter = left_letter(generator);
    Opcode operation = generator->opcode - (Opcode)(strchr(forms, letter) - forms);
    if (is_floating(letter))
        emit_float_arithmetic(generator, operation, letter_width(letter));
    else
        emit_integer_arithmetic(generator, operation, letter_width(letter));
    emit_next(generator);
}

void emit_negation(Generator *generator) {
    char letter = left_letter(generator);
    Width width = letter_width(letter);
    if (is_floating(letter))
        asm_bit(generator->code, BIT_COMPLEMENT, width, in_register(VALUE), 8 * (int)width - 1);
    else
        asm_unary(generator->code, UNARY_NEG, width, in_register(VALUE));
    emit_next(generator);
}

void emit_shift(Generator *generator) {
    static const ShiftOperation operations[] = {SHIFT_SHL, SHIFT_SAR, SHIFT_SHR};
    Assembler *code = generator->code;
    Width width = letter_width(left_letter(generator));
    asm_move(code, BITS_32, RCX, VALUE);
    asm_load(code, width, VALUE, emit_pop_left(generator));
    asm_shift_by_cl(code, operations[(generator->opcode - OP_ishl) / 2], width, in_register(VALUE));
    emit_next(generator);
}

static void emit_integer_conversion(Assembler *code, Opcode opcode) {
    Operand value = in_register(VALUE);
    switch (opcode) {
    case OP_i2l: asm_load_signed(code, BITS_64, BITS_32, VALUE, value); break;
    case OP_i2b: asm_load_signed(code, BITS_32, BITS_8, VALUE, value); break;
    case OP_i2s: asm_load_signed(code, BITS_32, BITS_16, VALUE, value); break;
    case OP_i2c: asm_load(code, BITS_16, VALUE, value); break;
    default: asm_alu(code, ALU_OR, BITS_32, VALUE, value);
    }
}

void emit_conversion(Generator *generator) {
    Assembler *code = generator->code;
    char from = left_letter(generator), to = opcode_info[generator->opcode].pushes[0];
    Width from_width = letter_width(from), to_width = letter_width(to);
    if (is_floating(from)) {
        asm_move(code, from_width, XMM0, VALUE);
        if (is_floating(to))
            asm_float(code, FLOAT_CONVERT, from_width, XMM0, in_register(XMM0));
        else
            emit_float_to_integer(code, to_width, from_width, VALUE, XMM0);
    } else if (is_floating(to)) {
        asm_float(code, FLOAT_XOR, to_width, XMM0, in_register(XMM0));
        asm_float_from_integer(code, to_width, from_width, XMM0, in_register(VALUE));
    } else {
        emit_integer_conversion(code, generator->opcode);
    }
    if (is_floating(to)) asm_move(code, to_width, VALUE, XMM0);
    emit_next(generator);
}

void emit_comparison(Generator *generator) {
    Assembler *code = generator->code;
    Opcode opcode = generator->opcode;
    if (opcode == OP_lcmp) {
        asm_alu_to(code, ALU_CMP, BITS_64, emit_pop_left(generator), VALUE);
        asm_load_immediate(code, VALUE, 0);
        asm_load_immediate(code, RDX, UINT32_MAX);
        asm_set_if(code, IF_GREATER, VALUE);
        asm_move_if(code, IF_LESS, BITS_32, VALUE, in_register(RDX));
    } else {
        Width width = letter_width(left_letter(generator));
        emit_pop_floats(generator, width);
        emit_float_compare(code, width, VALUE, XMM0, XMM1, opcode == OP_fcmpl || opcode == OP_dcmpl ? -1 : 1);
    }
    emit_next(generator);
}
