// A method's instructions (JVMS 6.5), exception table and debugging tables.
// Bytecode is never rewritten: what an instruction resolves to is kept in the run-time constant pool.
#pragma once

#include "classfile/opcodes.h"
#include "classfile/shape.h"

typedef struct {
    const uint8_t *code;
    const uint8_t *handlers; // the exception table as in the class file
    const uint16_t *origins; // where subroutines were inlined: each bci's place in the class file; else NULL
    uint32_t attributes;     // position of the Code attribute's own attributes_count
    uint16_t length, max_locals, max_stack, handler_count;
} Bytecode;

Bytecode bytecode_of(const Shape *shape, const MemberShape *method);

// Replaces jsr and ret by copies of their subroutines, so that nothing after the verifier knows of them.
// The new code lies in `arena`; code without them is left alone. False if the result would be too large.
[[nodiscard]] bool bytecode_inline_subroutines(Arena *arena, const Shape *shape, Bytecode *bytecode);

typedef struct {
    uint16_t start, end, target;
    uint16_t catch_type; // a Class index, or 0 for any
} ExceptionHandler;

static inline ExceptionHandler bytecode_handler(const Bytecode *bytecode, size_t number) {
    const uint8_t *entry = bytecode->handlers + 8 * number;
    return (ExceptionHandler){read_u2(entry), read_u2(entry + 2), read_u2(entry + 4), read_u2(entry + 6)};
}

// One instruction in its general form: iload_2 and `wide iload` are iload; iconst_1 and bipush are sipush;
// ldc and ldc2_w are ldc_w; goto_w and jsr_w are goto and jsr.
typedef struct {
    uint8_t opcode;
    uint16_t length;
    int32_t operand; // a local, a pool index, an int, an array kind, or the bci jumped to (by default)
    int32_t second;  // the increment, the dimensions, or the number of a switch's cases
} Instruction;

Instruction instruction_decode(const uint8_t *code, int bci);

// Of an array load or store. KIND_BYTE stands for booleans too.
static inline Kind opcode_element_kind(Opcode opcode) {
    static const uint8_t kinds[] = {KIND_INT,       KIND_LONG, KIND_FLOAT, KIND_DOUBLE,
                                    KIND_REFERENCE, KIND_BYTE, KIND_CHAR,  KIND_SHORT};
    return kinds[opcode - (opcode >= OP_iastore ? OP_iastore : OP_iaload)];
}

static inline bool instruction_names_constant(Instruction instruction) {
    Opcode opcode = instruction.opcode;
    return opcode == OP_ldc_w || (opcode >= OP_getstatic && opcode <= OP_new) || opcode == OP_anewarray ||
           opcode == OP_checkcast || opcode == OP_instanceof || opcode == OP_multianewarray;
}

static inline int instruction_length(const uint8_t *code, int bci) {
    int length = opcode_info[code[bci]].length;
    return LIKELY(length) ? length : instruction_decode(code, bci).length;
}

static inline bool opcode_is_switch(int opcode) {
    return opcode == OP_tableswitch || opcode == OP_lookupswitch;
}
// Where a switch's default lies, after the padding.
static inline int switch_operands(int bci) { return (bci + 4) & ~3; }

typedef struct {
    int32_t key, target;
} SwitchCase;

// Cases of both kinds of switch come in ascending order of key.
SwitchCase instruction_switch_case(const uint8_t *code, int bci, int number);

int bytecode_line_number(const Shape *shape, const Bytecode *bytecode, int bci); // or -1

// A row of a LocalVariableTable. Its range is in the class file's code, and excludes `end`.
typedef struct {
    Text name, descriptor;
    int slot, start, end;
} LocalVariable;

typedef struct {
    AttributeList tables;
    const uint8_t *next, *end;
} LocalVariables;

LocalVariables bytecode_locals(const Shape *shape, const Bytecode *bytecode);
bool bytecode_next_local(LocalVariables *variables, LocalVariable *variable);
// Its name is absent if there is none.
LocalVariable bytecode_local(const Shape *shape, const Bytecode *bytecode, int bci, int slot);

// Sets a bit for each local that holds a reference before the instruction at `bci`, and after those,
// from bit max_locals on, for each slot of the operand stack that holds one. Returns the stack's depth.
// On entry `bits` has only the arguments that are references.
int bytecode_reference_map(const Shape *shape, const Bytecode *bytecode, int bci, uint64_t *bits);
