// Each instruction makes room once and is then written through a plain pointer. Where several encodings
// have the same effect, flags included, the shortest is chosen.
#include "cpu/x64/assembler.h"

#include "base/address_map.h"
#include "cpu/x64/avx.h"

// An opcode, and what must precede it:  | flags | mandatory prefix:8 | opcode:8 |
typedef uint32_t Encoding;

enum {
    PREFIX_66 = 0x66 << 8,
    PREFIX_F2 = 0xF2 << 8,
    PREFIX_F3 = 0xF3 << 8,
    PREFIX_MASK = 0xFF << 8,
    MAP_0F = 1 << 16,
    MAP_0F38 = 2 << 16,
    MAP_0F3A = 3 << 16,
    MAP_MASK = 3 << 16,
    SIZE_16 = 1 << 18,
    SIZE_64 = 1 << 19,
    // The low bytes of RSP, RBP, RSI and RDI can be named only behind a REX prefix.
    BYTE_REGISTER = 1 << 20,
    BYTE_OPERAND = 1 << 21,
    LOCKED = 1 << 22,
};

enum { REX = 0x40, REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };
enum { MOD_NO_DISPLACEMENT = 0x00, MOD_BYTE = 0x40, MOD_WORD = 0x80, MOD_REGISTER = 0xC0 };

// An instruction has at most 15 bytes, and immediates are written as whole words.
#define INSTRUCTION_ROOM 32
#define FIRST_CAPACITY 1024

static bool fits_byte(int64_t value) { return value == (int8_t)value; }
static bool is_xmm(Register name) { return name >= XMM0; }
static bool needs_rex_as_byte(unsigned name) { return name - RSP < 4; }
static bool is_accumulator(Operand operand) { return !operand.is_memory && operand.base == RAX; }

static __attribute__((noinline)) void grow(Assembler *code, size_t room) {
    size_t capacity = MAXIMUM(2 * (code->size + room), FIRST_CAPACITY);
    uint8_t *bytes = arena_allocate_raw(code->arena, capacity);
    if (code->size) memcpy(bytes, code->bytes, code->size);
    code->bytes = bytes;
    code->capacity = capacity;
}

static inline uint8_t *begin(Assembler *code) {
    if (UNLIKELY(code->capacity - code->size < INSTRUCTION_ROOM)) grow(code, INSTRUCTION_ROOM);
    return code->bytes + code->size;
}

static inline void finish(Assembler *code, const uint8_t *out) { code->size = out - code->bytes; }

static inline uint8_t *put_value(uint8_t *out, int64_t value, size_t size) {
    memcpy(out, &value, sizeof value);
    return out + size;
}

// Of the four bytes that were written last.
static void log_word(Assembler *code, int64_t value, bool is_address) {
    if (value >= (int64_t)STUB_TABLE_START && value <= INT32_MAX)
        VECTOR_PUSH(code->arena, &code->log->words, (LoggedWord){code->size - 4, is_address});
}

static inline void log_operand(Assembler *code, Operand operand) {
    if (UNLIKELY(code->log) && operand.is_memory)
        log_word(code, operand.displacement, operand.base == NO_REGISTER && operand.index == NO_REGISTER);
}

// Appends to the instruction just written, whose room is still there.
static inline void immediate(Assembler *code, int64_t value, size_t size) {
    finish(code, put_value(code->bytes + code->size, value, size));
    if (LIKELY(!code->log)) return;
    if (size == 4) log_word(code, value, value == code->log->announced);
    code->log->announced = 0;
}

// An address without a base always has a 32-bit displacement, which a small scale can do without.
static inline Operand shortest_address(Operand operand) {
    if (operand.base != NO_REGISTER || operand.index == NO_REGISTER || operand.shift > 1) return operand;
    return at_indexed(operand.index, operand.shift ? operand.index : NO_REGISTER, 0, operand.displacement);
}

// NO_REGISTER and the low XMM registers have bit 3 clear, as the low general registers do.
static inline unsigned extension_bits(unsigned field, Operand operand) {
    return (field & 8) >> 1 | (operand.index & 8) >> 2 | (operand.base & 8) >> 3;
}

// The ModRM byte and what follows it. `field` is a register or an extension of the opcode.
static inline uint8_t *put_operand(uint8_t *out, unsigned field, Operand operand) {
    unsigned middle = (field & 7) << 3, base = operand.base & 7;
    if (!operand.is_memory) {
        *out++ = MOD_REGISTER | middle | base;
        return out;
    }
    assert(operand.index != RSP && operand.shift <= 3);
    unsigned mode = MOD_WORD, size = 4;
    if (operand.base == NO_REGISTER) {
        mode = MOD_NO_DISPLACEMENT, base = RBP; // this pair means "no base, 32 bits"
    } else if (operand.displacement == 0 && base != RBP) {
        mode = MOD_NO_DISPLACEMENT, size = 0;
    } else if (fits_byte(operand.displacement)) {
        mode = MOD_BYTE, size = 1;
    }
    if (operand.index != NO_REGISTER) {
        *out++ = mode | middle | RSP;
        *out++ = operand.shift << 6 | (operand.index & 7) << 3 | base;
    } else if (base == RSP || operand.base == NO_REGISTER) {
        *out++ = mode | middle | RSP;
        *out++ = RSP << 3 | base;
    } else {
        *out++ = mode | middle | base;
    }
    return put_value(out, operand.displacement, size);
}

static inline uint8_t *put_opcode(uint8_t *out, Encoding encoding, unsigned rex) {
    if (UNLIKELY(encoding & (LOCKED | SIZE_16 | PREFIX_MASK))) {
        if (encoding & LOCKED) *out++ = 0xF0;
        if (encoding & SIZE_16) *out++ = 0x66;
        if (encoding & PREFIX_MASK) *out++ = encoding >> 8;
    }
    if (encoding & SIZE_64) rex |= REX_W;
    *out = REX | rex;
    out += rex != 0;
    if (encoding & MAP_MASK) {
        *out++ = 0x0F;
        if (encoding & MAP_0F38) *out++ = (encoding & MAP_MASK) == MAP_0F38 ? 0x38 : 0x3A;
    }
    *out++ = encoding;
    return out;
}

static void emit(Assembler *code, Encoding encoding, unsigned field, Operand operand) {
    operand = shortest_address(operand);
    unsigned rex = extension_bits(field, operand);
    if (encoding & BYTE_REGISTER && needs_rex_as_byte(field)) rex |= REX;
    if (encoding & BYTE_OPERAND && !operand.is_memory && needs_rex_as_byte(operand.base)) rex |= REX;
    finish(code, put_operand(put_opcode(begin(code), encoding, rex), field, operand));
    log_operand(code, operand);
}

// For instructions that have their register in the opcode, or imply RAX.
static inline void emit_short(Assembler *code, Encoding encoding, Register name) {
    finish(code, put_opcode(begin(code), encoding + (name & 7), name & 8 ? REX_B : 0));
}

typedef struct {
    uint8_t implied_prefix, map, opcode;
    bool is_wide, is_long;
} VexEncoding;

// Always in the three-byte form.
static void put_vex(Assembler *code, VexEncoding vex, Register to, Register extra, Operand operand) {
    operand = shortest_address(operand);
    uint8_t *out = begin(code);
    *out++ = 0xC4;
    *out++ = ~extension_bits(to, operand) << 5 | vex.map;
    *out++ = vex.is_wide << 7 | (~extra & 15) << 3 | vex.is_long << 2 | vex.implied_prefix;
    *out++ = vex.opcode;
    finish(code, put_operand(out, to, operand));
    log_operand(code, operand);
}

static void emit_vex(Assembler *code, Encoding encoding, Register to, Register extra, Operand operand) {
    unsigned prefix = encoding & PREFIX_MASK;
    unsigned implied = prefix == PREFIX_66 ? 1 : prefix == PREFIX_F3 ? 2 : prefix == PREFIX_F2 ? 3 : 0;
    put_vex(code, (VexEncoding){implied, (encoding & MAP_MASK) >> 16, encoding, encoding & SIZE_64, false},
            to, extra, operand);
}

static inline Encoding size_of(Width width) {
    return width == BITS_64 ? SIZE_64 : width == BITS_16 ? SIZE_16 : 0;
}

// Most integer instructions have an even opcode for bytes and the next one for the other widths.
static inline Encoding sized(Encoding byte_form, Width width) {
    return width == BITS_8 ? byte_form | BYTE_OPERAND : byte_form | 1 | size_of(width);
}
static inline Encoding sized_with_register(Encoding byte_form, Width width) {
    return sized(byte_form, width) | (width == BITS_8 ? BYTE_REGISTER : 0);
}
static inline size_t immediate_size(Width width) { return MINIMUM(width, BITS_32); }

// Jumps

void asm_bind(Assembler *code, Label *label) {
    assert(!label->is_bound);
    // A link is the position after a displacement, which holds the way to the previous link.
    for (uint32_t link = label->last_jump; link;) {
        uint8_t *displacement = code->bytes + link - 4;
        uint32_t distance = code->size - link;
        memcpy(&link, displacement, 4);
        memcpy(displacement, &distance, 4);
    }
    for (uint32_t link = label->last_nearby; link;) {
        uint8_t step = code->bytes[link - 1];
        if (!fits_byte(code->size - link)) fatal("a nearby jump spans %u bytes", code->size - link);
        code->bytes[link - 1] = code->size - link;
        link = step ? link - step : 0;
    }
    *label = (Label){.is_bound = true, .position = code->size};
}

// Ends an instruction with a 32-bit distance to the label.
static void finish_relative(Assembler *code, uint8_t *out, Label *label) {
    uint32_t end = out + 4 - code->bytes;
    finish(code, put_value(out, label->is_bound ? label->position - end : label->last_jump, 4));
    if (!label->is_bound) label->last_jump = end;
}

static void short_jump(Assembler *code, Condition condition, uint8_t displacement) {
    uint8_t *out = begin(code);
    *out++ = condition == ALWAYS ? 0xEB : 0x70 + condition;
    *out++ = displacement;
    finish(code, out);
}

void asm_jump(Assembler *code, Condition condition, Label *target) {
    int32_t distance = (int32_t)(target->position - (code->size + 2));
    if (target->is_bound && fits_byte(distance)) {
        short_jump(code, condition, distance);
        return;
    }
    Encoding encoding = condition == ALWAYS ? 0xE9 : MAP_0F | (0x80 + condition);
    finish_relative(code, put_opcode(begin(code), encoding, 0), target);
}

void asm_jump_nearby(Assembler *code, Condition condition, Label *target) {
    if (target->is_bound) {
        asm_jump(code, condition, target);
        return;
    }
    uint32_t step = target->last_nearby ? code->size + 2 - target->last_nearby : 0;
    if (!fits_byte(step)) fatal("a nearby jump spans over %u bytes", step);
    short_jump(code, condition, step);
    target->last_nearby = code->size;
}

Label *asm_detour(Assembler *code, Condition condition, Detour detour) {
    Detour *kept = memcpy(ARENA_NEW(code->arena, Detour, 1), &detour, sizeof detour);
    if (code->defers_detours) {
        VECTOR_PUSH(code->arena, &code->detours, kept);
        asm_jump(code, condition, &kept->entry);
        return &kept->resume;
    }
    Label usual = {0};
    asm_jump_nearby(code, condition ^ 1, &usual);
    kept->emit(code, kept);
    asm_jump_nearby(code, ALWAYS, &kept->resume);
    asm_bind(code, &usual);
    return &kept->resume;
}

void asm_emit_detours(Assembler *code) {
    for (uint32_t i = 0; i < code->detours.count; i++) {
        Detour *detour = code->detours.items[i];
        asm_bind(code, &detour->entry);
        detour->emit(code, detour);
        asm_jump(code, ALWAYS, &detour->resume);
    }
}

void asm_jump_indirect(Assembler *code, Operand target) { emit(code, 0xFF, 4, target); }
void asm_call_indirect(Assembler *code, Operand target) { emit(code, 0xFF, 2, target); }

void asm_load_label(Assembler *code, Register to, Label *label) {
    uint8_t *out = put_opcode(begin(code), 0x8D | SIZE_64, to & 8 ? REX_R : 0);
    *out++ = MOD_NO_DISPLACEMENT | (to & 7) << 3 | RBP; // without a SIB byte, this is pc-relative
    finish_relative(code, out, label);
}

void asm_data(Assembler *code, const void *bytes, size_t count) {
    if (count == 0) return;
    if (code->capacity - code->size < count) grow(code, count);
    memcpy(code->bytes + code->size, bytes, count);
    code->size += count;
}

void asm_repeat(Assembler *code, uint32_t start, uint32_t end) {
    for (uint32_t i = 0, count = code->log ? code->log->words.count : 0; i < count; i++) {
        LoggedWord word = code->log->words.items[i];
        if (word.position >= start && word.position < end)
            VECTOR_PUSH(code->arena, &code->log->words,
                        (LoggedWord){word.position - start + code->size, word.is_address});
    }
    // Growing leaves the old bytes where they are.
    asm_data(code, code->bytes + start, end - start);
}

void asm_align(Assembler *code, uint32_t alignment) {
    static const uint8_t no_ops[][9] = {
        {0x90},
        {0x66, 0x90},
        {0x0F, 0x1F, 0x00},
        {0x0F, 0x1F, 0x40},
        {0x0F, 0x1F, 0x44},
        {0x66, 0x0F, 0x1F, 0x44},
        {0x0F, 0x1F, 0x80},
        {0x0F, 0x1F, 0x84},
        {0x66, 0x0F, 0x1F, 0x84},
    };
    for (size_t gap = align_up(code->size, alignment) - code->size, size; gap; gap -= size) {
        size = MINIMUM(gap, COUNT_OF(no_ops));
        asm_data(code, no_ops[size - 1], size);
    }
}

// Moves

void asm_load(Assembler *code, Width width, Register to, Operand from) {
    assert(!is_xmm(to));
    Encoding zero_extend = width == BITS_8 ? MAP_0F | 0xB6 | BYTE_OPERAND : MAP_0F | 0xB7;
    emit(code, width >= BITS_32 ? 0x8B | size_of(width) : zero_extend, to, from);
}

void asm_load_signed(Assembler *code, Width to_width, Width from_width, Register to, Operand from) {
    if (from_width >= to_width) {
        asm_load(code, to_width, to, from);
        return;
    }
    Encoding encoding = from_width == BITS_8    ? MAP_0F | 0xBE | BYTE_OPERAND
                        : from_width == BITS_16 ? MAP_0F | 0xBF
                                                : 0x63;
    emit(code, encoding | size_of(to_width), to, from);
}

void asm_load_immediate(Assembler *code, Register to, int64_t value) {
    assert(!is_xmm(to));
    if (value < 0 && value >= INT32_MIN) {
        asm_store_immediate(code, BITS_64, in_register(to), (int32_t)value);
        return;
    }
    Width width = value == (uint32_t)value ? BITS_32 : BITS_64;
    emit_short(code, 0xB8 | size_of(width), to);
    immediate(code, value, width);
}

void asm_load_address(Assembler *code, Width width, Register to, Operand from) {
    assert(from.is_memory);
    emit(code, 0x8D | size_of(width), to, from);
}

void asm_store(Assembler *code, Width width, Operand to, Register from) {
    assert(!is_xmm(from));
    emit(code, sized_with_register(0x88, width), from, to);
}

void asm_store_immediate(Assembler *code, Width width, Operand to, int32_t value) {
    emit(code, sized(0xC6, width), 0, to);
    immediate(code, value, immediate_size(width));
}

void asm_move(Assembler *code, Width width, Register to, Register from) {
    if (to == from) return;
    if (!is_xmm(to) && !is_xmm(from))
        asm_load(code, width, to, in_register(from));
    else if (!is_xmm(from))
        emit(code, PREFIX_66 | MAP_0F | 0x6E | (size_of(width) & SIZE_64), to, in_register(from));
    else if (!is_xmm(to))
        emit(code, PREFIX_66 | MAP_0F | 0x7E | (size_of(width) & SIZE_64), from, in_register(to));
    else
        asm_float(code, FLOAT_LOAD, width, to, in_register(from));
}

void asm_move_if(Assembler *code, Condition condition, Width width, Register to, Operand from) {
    assert(condition != ALWAYS && width != BITS_8);
    emit(code, MAP_0F | (0x40 + condition) | size_of(width), to, from);
}

void asm_set_if(Assembler *code, Condition condition, Register to) {
    assert(condition != ALWAYS);
    emit(code, MAP_0F | (0x90 + condition) | BYTE_OPERAND, 0, in_register(to));
}

void asm_prefetch(Assembler *code, Operand memory) { emit(code, MAP_0F | 0x18, 2, memory); }

void asm_push(Assembler *code, Operand from) {
    if (from.is_memory)
        emit(code, 0xFF, 6, from);
    else
        emit_short(code, 0x50, from.base);
}

void asm_pop(Assembler *code, Operand to) {
    if (to.is_memory)
        emit(code, 0x8F, 0, to);
    else
        emit_short(code, 0x58, to.base);
}

// Integer arithmetic

void asm_alu(Assembler *code, AluOperation operation, Width width, Register to, Operand from) {
    emit(code, sized_with_register(operation << 3 | 2, width), to, from);
}

void asm_alu_to(Assembler *code, AluOperation operation, Width width, Operand to, Register from) {
    emit(code, sized_with_register(operation << 3, width), from, to);
}

void asm_alu_immediate(Assembler *code, AluOperation operation, Width width, Operand to, int32_t value) {
    if (operation == ALU_CMP && value == 0 && !to.is_memory) {
        asm_test(code, width, to, to.base);
        return;
    }
    bool is_short = width != BITS_8 && fits_byte(width == BITS_16 ? (int16_t)value : value);
    if (is_short)
        emit(code, 0x83 | size_of(width), operation, to);
    else if (is_accumulator(to))
        emit_short(code, sized(operation << 3 | 4, width), RAX);
    else
        emit(code, sized(0x80, width), operation, to);
    immediate(code, value, is_short ? 1 : immediate_size(width));
}

void asm_test(Assembler *code, Width width, Operand left, Register right) {
    emit(code, sized_with_register(0x84, width), right, left);
}

void asm_test_immediate(Assembler *code, Width width, Operand left, int32_t right) {
    // A mask that leaves out the sign bit sets the same flags at a narrower width.
    if (right >= 0) width = MINIMUM(width, fits_byte(right) ? BITS_8 : BITS_32);
    if (is_accumulator(left))
        emit_short(code, sized(0xA8, width), RAX);
    else
        emit(code, sized(0xF6, width), 0, left);
    immediate(code, right, immediate_size(width));
}

void asm_unary(Assembler *code, UnaryOperation operation, Width width, Operand operand) {
    emit(code, sized(operation <= UNARY_DEC ? 0xFE : 0xF6, width), operation, operand);
}

void asm_multiply_immediate(Assembler *code, Width width, Register to, Operand from, int32_t value) {
    emit(code, (fits_byte(value) ? 0x6B : 0x69) | size_of(width), to, from);
    immediate(code, value, fits_byte(value) ? 1 : immediate_size(width));
}

void asm_binary(Assembler *code, BinaryOperation operation, Width width, Register to, Operand from) {
    static const Encoding encodings[] = {
        [BINARY_IMUL] = MAP_0F | 0xAF,
        [BINARY_POPCNT] = PREFIX_F3 | MAP_0F | 0xB8,
        [BINARY_LZCNT] = PREFIX_F3 | MAP_0F | 0xBD,
        [BINARY_TZCNT] = PREFIX_F3 | MAP_0F | 0xBC,
    };
    Encoding encoding = encodings[operation];
    // Without BMI1 the processor ignores this prefix. Leaving it out lets one whose BMI1 is masked do the
    // same.
    if (operation == BINARY_TZCNT && !cpu_features.bmi1) encoding &= ~PREFIX_MASK;
    emit(code, encoding | size_of(width), to, from);
}

void asm_shift_immediate(Assembler *code, ShiftOperation operation, Width width, Operand to, int count) {
    emit(code, sized(count == 1 ? 0xD0 : 0xC0, width), operation, to);
    immediate(code, count, count != 1);
}

void asm_shift_by_cl(Assembler *code, ShiftOperation operation, Width width, Operand to) {
    emit(code, sized(0xD2, width), operation, to);
}

void asm_shift_by(Assembler *code, ShiftOperation operation, Width width, Register to, Operand from,
                  Register count) {
    assert(operation >= SHIFT_SHL && width >= BITS_32);
    Encoding prefix = operation == SHIFT_SHL ? PREFIX_66 : operation == SHIFT_SHR ? PREFIX_F2 : PREFIX_F3;
    emit_vex(code, prefix | MAP_0F38 | 0xF7 | size_of(width), to, count, from);
}

void asm_swap_bytes(Assembler *code, Width width, Register target) {
    if (width == BITS_16)
        asm_shift_immediate(code, SHIFT_ROL, width, in_register(target), 8);
    else
        emit_short(code, MAP_0F | 0xC8 | size_of(width), target);
}

void asm_bit(Assembler *code, BitOperation operation, Width width, Operand target, int bit) {
    assert(width != BITS_8);
    emit(code, MAP_0F | 0xBA | size_of(width), operation, target);
    immediate(code, bit, 1);
}

void asm_atomic(Assembler *code, AtomicOperation operation, Width width, Operand target, Register value) {
    static const Encoding encodings[] = {
        [ATOMIC_EXCHANGE] = 0x86, // locks by itself
        [ATOMIC_ADD] = LOCKED | MAP_0F | 0xC0,
        [ATOMIC_COMPARE_EXCHANGE] = LOCKED | MAP_0F | 0xB0,
    };
    emit(code, sized_with_register(encodings[operation], width), value, target);
}

void asm_compare_exchange_unlocked(Assembler *code, Width width, Operand target, Register value) {
    emit(code, sized_with_register(MAP_0F | 0xB0, width), value, target);
}

// Faster than mfence. A line below the stack pointer keeps it from waiting for the frame's own stores.
void asm_full_fence(Assembler *code) {
    emit(code, LOCKED | 0x83, ALU_ADD, at(RSP, -64));
    immediate(code, 0, 1);
}

void asm_plain(Assembler *code, PlainInstruction instruction) {
    static const Encoding encodings[] = {
        [PLAIN_RET] = 0xC3,           [PLAIN_CDQ] = 0x99,
        [PLAIN_CQO] = SIZE_64 | 0x99, [PLAIN_PAUSE] = PREFIX_F3 | 0x90,
        [PLAIN_UD2] = MAP_0F | 0x0B,  [PLAIN_REP_MOVSB] = PREFIX_F3 | 0xA4,
    };
    emit_short(code, encodings[instruction], RAX);
}

// Floating point

static inline Encoding scalar(uint8_t opcode, Width width) {
    return (width == BITS_64 ? PREFIX_F2 : PREFIX_F3) | MAP_0F | opcode;
}

static const uint8_t float_opcodes[] = {
    [FLOAT_LOAD] = 0x10,    [FLOAT_ADD] = 0x58,     [FLOAT_SUB] = 0x5C, [FLOAT_MUL] = 0x59,
    [FLOAT_DIV] = 0x5E,     [FLOAT_SQRT] = 0x51,    [FLOAT_MIN] = 0x5D, [FLOAT_MAX] = 0x5F,
    [FLOAT_COMPARE] = 0x2E, [FLOAT_CONVERT] = 0x5A, [FLOAT_AND] = 0x54, [FLOAT_OR] = 0x56,
    [FLOAT_XOR] = 0x57,
};

void asm_float_binary(Assembler *code, FloatOperation operation, Width width, Register to, Register left,
                      Operand right) {
    if (to == left)
        asm_float(code, operation, width, to, right);
    else
        emit_vex(code, scalar(float_opcodes[operation], width), to, left, right);
}

void asm_float(Assembler *code, FloatOperation operation, Width width, Register to, Operand from) {
    assert(is_xmm(to));
    Encoding encoding = scalar(float_opcodes[operation], width);
    if (operation == FLOAT_LOAD && !from.is_memory)
        encoding = MAP_0F | 0x28; // movaps does not wait for the rest of its destination
    else if (operation == FLOAT_COMPARE)
        encoding = (width == BITS_64 ? PREFIX_66 : 0) | MAP_0F | float_opcodes[operation];
    else if (operation >= FLOAT_AND)
        encoding = MAP_0F | float_opcodes[operation]; // all 128 bits, so memory must be 16-aligned
    emit(code, encoding, to, from);
}

void asm_float_store(Assembler *code, Width width, Operand to, Register from) {
    emit(code, scalar(0x11, width), from, to);
}

void asm_float_from_integer(Assembler *code, Width to_width, Width from_width, Register to, Operand from) {
    emit(code, scalar(0x2A, to_width) | size_of(from_width), to, from);
}

void asm_float_truncate(Assembler *code, Width to_width, Width from_width, Register to, Operand from) {
    emit(code, scalar(0x2C, from_width) | size_of(to_width), to, from);
}

void asm_float_round(Assembler *code, Rounding rounding, Width width, Register to, Operand from) {
    emit(code, PREFIX_66 | MAP_0F3A | (width == BITS_64 ? 0x0B : 0x0A), to, from);
    immediate(code, rounding, 1);
}

void asm_float_multiply_add(Assembler *code, Width width, Register to, Register left, Operand right) {
    emit_vex(code, PREFIX_66 | MAP_0F38 | 0xB9 | size_of(width), to, left, right);
}

// AVX

void asm_avx(Assembler *code, AvxInstruction instruction, int size, Register first, Register middle,
             Operand last) {
#define AS_ENCODING(name, prefix, map, opcode, wide) {prefix, map, opcode, wide, false},
    static const VexEncoding encodings[] = {AVX_INSTRUCTIONS(AS_ENCODING)};
#undef AS_ENCODING
    VexEncoding vex = encodings[instruction];
    vex.is_long = size > 16;
    put_vex(code, vex, first, middle, last);
}

void asm_avx_immediate(Assembler *code, AvxInstruction instruction, int size, Register first, Register middle,
                       Operand last, uint8_t immediate) {
    asm_avx(code, instruction, size, first, middle, last);
    asm_data(code, &immediate, sizeof immediate);
}

void asm_avx_finish(Assembler *code) { asm_data(code, (uint8_t[]){0xC5, 0xF8, 0x77}, 3); }
