// The System V convention: six integer and eight floating-point registers, then the stack in order.
#include "runtime/native_caller.h"

#include "cpu/x64/convention.h"
#include "model/code.h"

#define FLOAT_ARGUMENT_COUNT 8
#define ARGUMENTS R10
#define FUNCTION R11

static const Register integer_arguments[] = {RDI, RSI, RDX, RCX, R8, R9};

typedef struct {
    size_t integers, floats, stack_slots;
} ArgumentPlaces;

// NO_REGISTER if the argument goes in the last of `stack_slots`.
static Register place_argument(ArgumentPlaces *places, char letter) {
    bool is_float = letter == 'F' || letter == 'D';
    if (is_float && places->floats < FLOAT_ARGUMENT_COUNT) return XMM0 + places->floats++;
    if (!is_float && places->integers < COUNT_OF(integer_arguments))
        return integer_arguments[places->integers++];
    places->stack_slots++;
    return NO_REGISTER;
}

static void emit_load_argument(Assembler *code, Register to, Operand slot, char letter) {
    if (to >= XMM0) {
        asm_float(code, FLOAT_LOAD, BITS_64, to, slot);
    } else if (letter != 'L') {
        asm_load(code, BITS_64, to, slot);
    } else {
        asm_load_address(code, BITS_64, to, slot);
        asm_alu_immediate(code, ALU_CMP, BITS_32, slot, 0);
        asm_move_if(code, IF_EQUAL, BITS_64, to, slot);
    }
}

CodeAddress native_caller_generate(const char *pattern) {
    SCOPED_ARENA(arena);
    Assembler *code = &(Assembler){.arena = &arena};
    size_t count = strlen(pattern) - 1;
    const ArgumentPlaces after_environment = {.integers = 1};

    ArgumentPlaces places = after_environment;
    for (size_t i = 0; i < count; i++) place_argument(&places, pattern[i]);
    int32_t frame_size = (int32_t)(places.stack_slots | 1) * 8;
    asm_alu_immediate(code, ALU_SUB, BITS_64, in_register(RSP), frame_size);
    asm_move(code, BITS_64, ARGUMENTS, RDX);
    asm_move(code, BITS_64, FUNCTION, RCX);

    places = after_environment;
    for (size_t i = 0, slot = 0; i < count; i++) {
        Register to = place_argument(&places, pattern[i]);
        if (pattern[i] == 'C') continue; // already where it belongs
        emit_load_argument(code, to == NO_REGISTER ? RAX : to, at(ARGUMENTS, 8 * (int32_t)slot), pattern[i]);
        if (to == NO_REGISTER) asm_store(code, BITS_64, at(RSP, 8 * (int32_t)(places.stack_slots - 1)), RAX);
        slot += pattern[i] == 'J' || pattern[i] == 'D' ? 2 : 1;
    }
    asm_call_indirect(code, in_register(FUNCTION));
    if (pattern[count] == 'F') asm_move(code, BITS_64, RAX, XMM0);
    asm_alu_immediate(code, ALU_ADD, BITS_64, in_register(RSP), frame_size);
    asm_plain(code, PLAIN_RET);
    return code_install_permanent(CODE_STUB, "native caller", code->bytes, code->size);
}
