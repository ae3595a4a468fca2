// Jumps, switches, returns and athrow.
#include "interp/x64/generator.h"

// A backward jump counts and polls after it has jumped, so that the frame is seen at the loop's header.
static void emit_jumped_back(Generator *generator) {
    Assembler *code = generator->code;
    Label hot = {0}, counted = {0}, interrupted = {0};
    asm_align(code, 16);
    asm_bind(code, &generator->jumped_back);
    asm_load(code, BITS_64, RCX, FRAME(body));
    asm_alu_immediate(code, ALU_SUB, BITS_32, MEMBER(RCX, MethodBody, loop_countdown), 1);
    asm_jump(code, IF_SIGN, &hot);
    asm_bind(code, &counted);
    emit_poll(code, &interrupted);
    generator->likely = likely_successors(OP_goto);
    emit_dispatch(generator, CACHED_NOTHING, 0);
    generator->likely = NULL;

    asm_bind(code, &hot);
    emit_frame_stub(code, STUB_HOT_LOOP);
    asm_jump(code, ALWAYS, &counted);

    asm_bind(code, &interrupted);
    emit_frame_stub(code, STUB_POLL);
    emit_dispatch(generator, CACHED_NOTHING, 0);
}

// The result waits on the operand stack, where the collector sees it, and then the return runs again.
static void emit_locked_return(Generator *generator) {
    for (int state = CACHED_WIDE; state >= CACHED_NOTHING; state--) {
        asm_bind(generator->code, &generator->locked_return[state]);
        if (state != CACHED_NOTHING) emit_spill(generator->code, CACHED_NARROW);
    }
    emit_save_depth(generator->code, TOP);
    emit_unlock_frame(generator->code);
    emit_rerun(generator->code);
}

void emit_control_paths(Generator *generator) {
    emit_jumped_back(generator);
    emit_locked_return(generator);
}

// By the signed distance in RDX.
static void emit_jump(Generator *generator) {
    Assembler *code = generator->code;
    asm_alu(code, ALU_ADD, BITS_64, INSTRUCTION, in_register(RDX));
    asm_test(code, BITS_32, in_register(RDX), RDX);
    asm_jump(code, IF_LESS_EQUAL, &generator->jumped_back);
    emit_dispatch(generator, CACHED_NOTHING, 0);
}

static void emit_load_big_endian(Assembler *code, Register to, Operand from) {
    asm_load(code, BITS_32, to, from);
    asm_swap_bytes(code, BITS_32, to);
}

static void emit_far_jump(Generator *generator, Operand distance) {
    emit_load_big_endian(generator->code, RDX, distance);
    asm_load_signed(generator->code, BITS_64, BITS_32, RDX, in_register(RDX));
    emit_jump(generator);
}

static void emit_near_jump(Generator *generator) {
    emit_operand_u2(generator->code, RDX, 1);
    asm_load_signed(generator->code, BITS_64, BITS_16, RDX, in_register(RDX));
    emit_jump(generator);
}

static Condition condition_of(Opcode opcode) {
    static const Condition conditions[] = {IF_EQUAL,         IF_NOT_EQUAL, IF_LESS,
                                           IF_GREATER_EQUAL, IF_GREATER,   IF_LESS_EQUAL};
    return conditions[opcode >= OP_ifnull ? opcode - OP_ifnull : (opcode - OP_ifeq) % COUNT_OF(conditions)];
}

void emit_if(Generator *generator) {
    Assembler *code = generator->code;
    Label taken = {0};
    if (strlen(opcode_info[generator->opcode].pops) == 1) {
        asm_test(code, BITS_32, in_register(VALUE), VALUE);
    } else {
        emit_add(code, TOP, -8);
        asm_alu_to(code, ALU_CMP, BITS_32, operand_slot(0), VALUE);
    }
    asm_jump_nearby(code, condition_of(generator->opcode), &taken);
    emit_next(generator);
    asm_bind(code, &taken);
    emit_near_jump(generator);
}

void emit_goto(Generator *generator) {
    if (generator->opcode == OP_goto)
        emit_near_jump(generator);
    else
        emit_far_jump(generator, instruction_byte(1));
}

// A switch's operands are aligned within the method's code, which itself may lie anywhere.
#define SWITCH_OPERANDS RSI

static void emit_find_switch_operands(Assembler *code) {
    asm_load(code, BITS_64, RCX, FRAME(body));
    asm_load(code, BITS_64, RCX, MEMBER(RCX, MethodBody, bytecode.code));
    asm_load_address(code, BITS_64, SWITCH_OPERANDS, instruction_byte(4));
    asm_alu(code, ALU_SUB, BITS_64, SWITCH_OPERANDS, in_register(RCX));
    asm_alu_immediate(code, ALU_AND, BITS_64, in_register(SWITCH_OPERANDS), -4);
    asm_alu(code, ALU_ADD, BITS_64, SWITCH_OPERANDS, in_register(RCX));
}

// default, low, high, then the distances
void emit_tableswitch(Generator *generator) {
    Assembler *code = generator->code;
    emit_find_switch_operands(code);
    emit_load_big_endian(code, RCX, at(SWITCH_OPERANDS, 4));
    emit_load_big_endian(code, RDX, at(SWITCH_OPERANDS, 8));
    asm_alu(code, ALU_SUB, BITS_32, VALUE, in_register(RCX));
    asm_alu(code, ALU_SUB, BITS_32, RDX, in_register(RCX));
    asm_load_address(code, BITS_64, RDI, at_indexed(SWITCH_OPERANDS, VALUE, 2, 12));
    asm_alu(code, ALU_CMP, BITS_32, VALUE, in_register(RDX));
    asm_move_if(code, IF_ABOVE, BITS_64, RDI, in_register(SWITCH_OPERANDS));
    emit_far_jump(generator, at(RDI, 0));
}

// default, count, then pairs of key and distance, which are searched by halves
void emit_lookupswitch(Generator *generator) {
    Assembler *code = generator->code;
    const Register low = RCX, high = RDX, middle = RDI, key = R8, next = SCRATCH;
    Label again = {0}, found = {0}, jump = {0};
    emit_find_switch_operands(code);
    asm_load_immediate(code, low, 0);
    emit_load_big_endian(code, high, at(SWITCH_OPERANDS, 4));
    asm_bind(code, &again);
    asm_alu(code, ALU_CMP, BITS_32, low, in_register(high));
    asm_jump_nearby(code, IF_EQUAL, &jump);
    asm_load_address(code, BITS_32, middle, at_indexed(low, high, 0, 0));
    asm_shift_immediate(code, SHIFT_SHR, BITS_32, in_register(middle), 1);
    asm_load_address(code, BITS_32, next, at(middle, 1));
    emit_load_big_endian(code, key, at_indexed(SWITCH_OPERANDS, middle, 3, 8));
    asm_alu(code, ALU_CMP, BITS_32, VALUE, in_register(key));
    asm_jump_nearby(code, IF_EQUAL, &found);
    asm_move_if(code, IF_LESS, BITS_32, high, in_register(middle));
    asm_move_if(code, IF_GREATER, BITS_32, low, in_register(next));
    asm_jump(code, ALWAYS, &again);
    asm_bind(code, &found);
    asm_load_address(code, BITS_64, SWITCH_OPERANDS, at_indexed(SWITCH_OPERANDS, middle, 3, 12));
    asm_bind(code, &jump);
    emit_far_jump(generator, at(SWITCH_OPERANDS, 0));
}

void emit_return(Generator *generator) {
    static_assert(VALUE == RESULT_REGISTER, "a result needs no move"); // NOLINT(misc-redundant-expression)
    Assembler *code = generator->code;
    asm_load(code, BITS_64, RCX, FRAME(body));
    asm_alu_immediate(code, ALU_CMP, BITS_32, FRAME(lock), 0);
    asm_jump(code, IF_NOT_EQUAL, &generator->locked_return[handler_state(generator->opcode)]);
    if (generator->opcode == OP_ireturn) {
        asm_load(code, BITS_64, RDX, MEMBER(RCX, MethodBody, method));
        asm_load(code, BITS_8, RDX, MEMBER(RDX, Method, result_kind));
        emit_narrow(generator, VALUE, RDX);
    }
    emit_pop_frame(code, RCX);
    asm_plain(code, PLAIN_RET);
}

void emit_athrow(Generator *generator) {
    asm_move(generator->code, BITS_32, SCRATCH, VALUE);
    emit_frame_stub(generator->code, STUB_THROW);
}
