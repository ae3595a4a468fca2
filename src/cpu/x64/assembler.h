// Encodes x86-64 instructions into a growing buffer. Destinations come first, as in Intel's manuals.
// The baseline is x86-64-v2; anything later is guarded by `cpu_features`.
#pragma once

#include "base/arena.h"

// clang-format off
typedef enum {
    RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15,
    XMM0, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7, XMM8, XMM9, XMM10, XMM11, XMM12, XMM13, XMM14, XMM15,
    NO_REGISTER
} Register;

// In the processor's order: flipping the low bit negates a condition.
typedef enum {
    IF_OVERFLOW, IF_NO_OVERFLOW, IF_BELOW, IF_ABOVE_EQUAL, IF_EQUAL, IF_NOT_EQUAL, IF_BELOW_EQUAL, IF_ABOVE,
    IF_SIGN, IF_NO_SIGN, IF_PARITY, IF_NO_PARITY, IF_LESS, IF_GREATER_EQUAL, IF_LESS_EQUAL, IF_GREATER,
    ALWAYS
} Condition;
// clang-format on

typedef enum { BITS_8 = 1, BITS_16 = 2, BITS_32 = 4, BITS_64 = 8 } Width;

typedef struct {
    bool avx2, bmi1, bmi2, lzcnt, fma, f16c, aes, pclmul;
    bool vaes; // with VPCLMULQDQ and AVX2
} CpuFeatures;

extern CpuFeatures cpu_features;
void cpu_detect_features(void);

// A register, or memory at base + (index << shift) + displacement.
typedef struct {
    bool is_memory;
    uint8_t base, index, shift;
    int32_t displacement;
} Operand;

static inline Operand in_register(Register base) { return (Operand){false, base, NO_REGISTER, 0, 0}; }
static inline Operand at_indexed(Register base, Register index, int shift, int32_t displacement) {
    return (Operand){true, base, index, shift, displacement};
}
static inline Operand at(Register base, int32_t displacement) {
    return at_indexed(base, NO_REGISTER, 0, displacement);
}
// Memory at a fixed address below 2 GiB.
static inline Operand at_address(const volatile void *address) {
    return at(NO_REGISTER, (int32_t)(uintptr_t)address);
}
// A field of the object that a compressed reference names: the address mode does the decoding.
static inline Operand at_field(Register reference, int32_t offset) {
    return at_indexed(NO_REGISTER, reference, 3, offset);
}

// A jump target. A zeroed one is unbound. It may be copied or moved while nobody points to it.
typedef struct {
    bool is_bound;
    uint32_t position;    // once bound
    uint32_t last_jump;   // chains through the unresolved 32-bit displacements
    uint32_t last_nearby; // the same for 8-bit ones
} Label;

typedef struct Assembler Assembler;

// A way round that is rarely taken. All but `emit` and the labels is for that function.
typedef struct Detour {
    void (*emit)(Assembler *code, const struct Detour *detour);
    const void *subject;
    Operand operand;
    Register result;
    Width operand_width, result_width;
    Label entry, resume;
} Detour;

// A 32-bit immediate or displacement that is large enough to be one of the VM's fixed addresses.
typedef struct {
    uint32_t position;
    bool is_address; // it came through at_address or asm_address
} LoggedWord;

typedef struct {
    VECTOR(LoggedWord) words;
    int32_t announced; // by asm_address
} WordLog;

// Start one as (Assembler){.arena = arena}.
struct Assembler {
    Arena *arena;
    uint8_t *bytes;
    uint32_t size, capacity;
    bool defers_detours; // until asm_emit_detours, so that the usual way takes no jump
    VECTOR(Detour *) detours;
    WordLog *log; // for code that will be relocated; else NULL
};

// Takes the detour if the condition holds. The caller binds the label where it comes back.
Label *asm_detour(Assembler *code, Condition condition, Detour detour);
void asm_emit_detours(Assembler *code);

// A fixed address as the immediate of the next instruction. Code with an address that does not come through
// here or through at_address works, but cannot be kept for another run.
static inline int32_t asm_address(Assembler *code, const void *address) {
    if (code->log) code->log->announced = (int32_t)(uintptr_t)address;
    return (int32_t)(uintptr_t)address;
}

void asm_bind(Assembler *code, Label *label);
void asm_jump(Assembler *code, Condition condition, Label *target);        // short if bound and close
void asm_jump_nearby(Assembler *code, Condition condition, Label *target); // the caller promises 127 bytes
void asm_jump_indirect(Assembler *code, Operand target);
void asm_call_indirect(Assembler *code, Operand target);
void asm_load_label(Assembler *code, Register to, Label *label); // its address, relative to the pc
void asm_align(Assembler *code, uint32_t alignment);             // with long no-ops
void asm_data(Assembler *code, const void *bytes, size_t count);
void asm_repeat(Assembler *code, uint32_t start, uint32_t end); // instructions that no jump enters or leaves

// Moves never change the flags. Loads narrower than 64 bits clear the rest of the register.
void asm_load(Assembler *code, Width width, Register to, Operand from);
void asm_load_signed(Assembler *code, Width to_width, Width from_width, Register to, Operand from);
void asm_load_immediate(Assembler *code, Register to, int64_t value);
void asm_load_address(Assembler *code, Width width, Register to, Operand from);
void asm_store(Assembler *code, Width width, Operand to, Register from);
void asm_store_immediate(Assembler *code, Width width, Operand to, int32_t value);
// Between any two registers, general or XMM; nothing if they are the same.
void asm_move(Assembler *code, Width width, Register to, Register from);
void asm_move_if(Assembler *code, Condition condition, Width width, Register to, Operand from);
void asm_set_if(Assembler *code, Condition condition, Register to); // the low byte only
void asm_prefetch(Assembler *code, Operand memory); // into the second-level cache; never faults
void asm_push(Assembler *code, Operand from);
void asm_pop(Assembler *code, Operand to);

typedef enum { ALU_ADD, ALU_OR, ALU_ADC, ALU_SBB, ALU_AND, ALU_SUB, ALU_XOR, ALU_CMP } AluOperation;
void asm_alu(Assembler *code, AluOperation operation, Width width, Register to, Operand from);
void asm_alu_to(Assembler *code, AluOperation operation, Width width, Operand to, Register from);
void asm_alu_immediate(Assembler *code, AluOperation operation, Width width, Operand to, int32_t value);
void asm_test(Assembler *code, Width width, Operand left, Register right);
void asm_test_immediate(Assembler *code, Width width, Operand left, int32_t right);

// The multiplications and divisions here work on RDX:RAX.
typedef enum {
    UNARY_INC,
    UNARY_DEC,
    UNARY_NOT,
    UNARY_NEG,
    UNARY_MUL,
    UNARY_IMUL,
    UNARY_DIV,
    UNARY_IDIV
} UnaryOperation;
void asm_unary(Assembler *code, UnaryOperation operation, Width width, Operand operand);
void asm_multiply_immediate(Assembler *code, Width width, Register to, Operand from, int32_t value);

typedef enum { BINARY_IMUL, BINARY_POPCNT, BINARY_LZCNT, BINARY_TZCNT } BinaryOperation;
void asm_binary(Assembler *code, BinaryOperation operation, Width width, Register to, Operand from);

typedef enum { SHIFT_ROL = 0, SHIFT_ROR = 1, SHIFT_SHL = 4, SHIFT_SHR = 5, SHIFT_SAR = 7 } ShiftOperation;
void asm_shift_immediate(Assembler *code, ShiftOperation operation, Width width, Operand to, int count);
void asm_shift_by_cl(Assembler *code, ShiftOperation operation, Width width, Operand to);
// shlx, shrx and sarx: needs BMI2.
void asm_shift_by(Assembler *code, ShiftOperation operation, Width width, Register to, Operand from,
                  Register count);
void asm_swap_bytes(Assembler *code, Width width, Register target);

typedef enum { BIT_TEST = 4, BIT_SET, BIT_RESET, BIT_COMPLEMENT } BitOperation;
void asm_bit(Assembler *code, BitOperation operation, Width width, Operand target, int bit);

// Each is locked. Compare-and-exchange expects the old value in RAX.
typedef enum { ATOMIC_EXCHANGE, ATOMIC_ADD, ATOMIC_COMPARE_EXCHANGE } AtomicOperation;
void asm_atomic(Assembler *code, AtomicOperation operation, Width width, Operand target, Register value);
// Not locked: no interrupt can split it, but another processor's store can.
void asm_compare_exchange_unlocked(Assembler *code, Width width, Operand target, Register value);
void asm_full_fence(Assembler *code); // changes the flags

// Instructions without operands.
typedef enum { PLAIN_RET, PLAIN_CDQ, PLAIN_CQO, PLAIN_PAUSE, PLAIN_UD2, PLAIN_REP_MOVSB } PlainInstruction;
void asm_plain(Assembler *code, PlainInstruction instruction);

// Scalar floating point: BITS_32 is float, BITS_64 double. FLOAT_CONVERT turns `width` into the other one.
typedef enum {
    FLOAT_LOAD,
    FLOAT_ADD,
    FLOAT_SUB,
    FLOAT_MUL,
    FLOAT_DIV,
    FLOAT_SQRT,
    FLOAT_MIN,
    FLOAT_MAX,
    FLOAT_COMPARE,
    FLOAT_CONVERT,
    FLOAT_AND,
    FLOAT_OR,
    FLOAT_XOR
} FloatOperation;
void asm_float(Assembler *code, FloatOperation operation, Width width, Register to, Operand from);
// From FLOAT_ADD to FLOAT_DIV. Needs AVX, unless `to` is `left`.
void asm_float_binary(Assembler *code, FloatOperation operation, Width width, Register to, Register left,
                      Operand right);
void asm_float_store(Assembler *code, Width width, Operand to, Register from);
void asm_float_from_integer(Assembler *code, Width to_width, Width from_width, Register to, Operand from);
void asm_float_truncate(Assembler *code, Width to_width, Width from_width, Register to, Operand from);
typedef enum { ROUND_NEAREST_EVEN = 8, ROUND_DOWN, ROUND_UP } Rounding;
void asm_float_round(Assembler *code, Rounding rounding, Width width, Register to, Operand from);
// to += left * right, rounded once: needs FMA.
void asm_float_multiply_add(Assembler *code, Width width, Register to, Register left, Operand right);
