// getfield, putfield, getstatic and putstatic. The pool holds only the Field, so each use finds out its
// size, and whether this instruction may use it, with as few tests as the common cases allow.
#include "interp/x64/generator.h"

#define FIELD RDX
#define FIELD_MEMBER(name) MEMBER(FIELD, Field, name)

static bool is_static_access(Opcode opcode) { return opcode == OP_getstatic || opcode == OP_putstatic; }

static void emit_test_access(Assembler *code, int flags) {
    asm_test_immediate(code, BITS_8, FIELD_MEMBER(access), flags);
}

static void emit_unless(Assembler *code, Operand byte, int value, Label *otherwise) {
    asm_alu_immediate(code, ALU_CMP, BITS_8, byte, value);
    asm_jump(code, IF_NOT_EQUAL, otherwise);
}

// Linking again throws the IncompatibleClassChangeError.
static void emit_require_staticness(Generator *generator) {
    emit_test_access(generator->code, ACC_STATIC);
    asm_jump(generator->code, is_static_access(generator->opcode) ? IF_EQUAL : IF_NOT_EQUAL,
             &generator->link[handler_state(generator->opcode)]);
}

static void emit_load_mirror(Assembler *code, InitializationTest *test, Register to) {
    asm_load(code, BITS_64, SCRATCH, FIELD_MEMBER(holder));
    emit_initialization_test(code, test);
    asm_load(code, BITS_64, to, MEMBER(SCRATCH, Class, mirror));
    asm_load(code, BITS_32, to, at(to, 0));
}

void emit_get(Generator *generator) {
    Assembler *code = generator->code;
    InitializationTest test = {0};
    Label not_four = {0}, not_one = {0}, not_eight = {0}, not_char = {0}, marking = {0}, load_four = {0};
    emit_constant_entry(generator, FIELD);
    emit_require_staticness(generator);
    if (generator->opcode == OP_getstatic)
        emit_load_mirror(code, &test, VALUE);
    else
        emit_jump_if_zero(code, VALUE, &generator->throw_null_pointer);
    asm_load(code, BITS_32, RSI, FIELD_MEMBER(offset));
    Operand field = at_indexed(RSI, VALUE, 3, 0);

    emit_unless(code, FIELD_MEMBER(bytes), 4, &not_four);
    if (generator->opcode == OP_getfield) emit_jump_if_marking(code, &marking);
    asm_bind(code, &load_four);
    asm_load(code, BITS_32, VALUE, field);
    emit_dispatch(generator, CACHED_NARROW, 3);
    asm_bind(code, &not_four);
    emit_unless(code, FIELD_MEMBER(bytes), 1, &not_one);
    asm_load_signed(code, BITS_32, BITS_8, VALUE, field);
    emit_dispatch(generator, CACHED_NARROW, 3);
    asm_bind(code, &not_one);
    emit_unless(code, FIELD_MEMBER(bytes), 8, &not_eight);
    asm_load(code, BITS_64, VALUE, field);
    emit_dispatch(generator, CACHED_WIDE, 3);
    asm_bind(code, &not_eight);
    emit_unless(code, FIELD_MEMBER(kind), KIND_CHAR, &not_char);
    asm_load(code, BITS_16, VALUE, field);
    emit_dispatch(generator, CACHED_NARROW, 3);
    asm_bind(code, &not_char);
    asm_load_signed(code, BITS_32, BITS_16, VALUE, field);
    emit_dispatch(generator, CACHED_NARROW, 3);
    // Any field of Reference might be the referent, and keeping the others alive does no harm.
    asm_bind(code, &marking);
    emit_unless(code, FIELD_MEMBER(kind), KIND_REFERENCE, &load_four);
    asm_load(code, BITS_64, SCRATCH, FIELD_MEMBER(holder));
    emit_unless(code, MEMBER(SCRATCH, Class, layout), LAYOUT_REFERENCE, &load_four);
    emit_before_reference_store(code, field);
    asm_jump(code, ALWAYS, &load_four);
    if (generator->opcode == OP_getstatic) emit_initialization_slow_path(generator, &test);
}

// The class's own initializer may assign a final field. All other cases are the linker's to judge.
static void emit_final_check(Generator *generator, Label *allowed) {
    Assembler *code = generator->code;
    Label ask = {0};
    asm_load(code, BITS_64, RCX, FRAME(body));
    asm_load(code, BITS_64, RCX, MEMBER(RCX, MethodBody, method));
    emit_unless(code, MEMBER(RCX, Method, is_initializer), true, &ask);
    asm_test_immediate(code, BITS_8, MEMBER(RCX, Method, access), ACC_STATIC);
    asm_jump_nearby(code, is_static_access(generator->opcode) ? IF_EQUAL : IF_NOT_EQUAL, &ask);
    asm_load(code, BITS_64, RCX, MEMBER(RCX, Method, holder));
    asm_alu(code, ALU_CMP, BITS_64, RCX, FIELD_MEMBER(holder));
    asm_jump(code, IF_EQUAL, allowed);
    asm_bind(code, &ask);
    emit_instruction_stub(code, STUB_LINK);
    asm_jump(code, ALWAYS, allowed);
}

// For putstatic the mirror is already in RDI.
static void emit_store_field(Generator *generator, Width width, bool is_reference, Label *fence) {
    Assembler *code = generator->code;
    int slots = width == BITS_64 ? 2 : 1;
    asm_load(code, BITS_64, VALUE, operand_slot(slots));
    if (generator->opcode == OP_putfield) {
        asm_load(code, BITS_32, RDI, operand_slot(++slots));
        emit_jump_if_zero(code, RDI, &generator->throw_null_pointer);
    }
    emit_add(code, TOP, -8 * slots);
    if (width == BITS_8) {
        asm_load(code, BITS_8, RCX, FIELD_MEMBER(kind));
        emit_narrow(generator, VALUE, RCX);
    }
    Operand field = at_indexed(RSI, RDI, 3, 0);
    if (is_reference) emit_before_reference_store(code, field);
    asm_store(code, width, field, VALUE);
    if (is_reference) emit_after_reference_store(code, field);
    emit_test_access(code, ACC_VOLATILE);
    asm_jump(code, IF_NOT_EQUAL, fence);
    emit_next(generator);
}

void emit_put(Generator *generator) {
    Assembler *code = generator->code;
    InitializationTest test = {0};
    Label is_final = {0}, allowed = {0}, primitive = {0}, fence = {0};
    emit_constant_entry(generator, FIELD);
    emit_require_staticness(generator);
    emit_test_access(code, ACC_FINAL);
    asm_jump(code, IF_NOT_EQUAL, &is_final);
    asm_bind(code, &allowed);
    if (generator->opcode == OP_putstatic) emit_load_mirror(code, &test, RDI);
    asm_load(code, BITS_32, RSI, FIELD_MEMBER(offset));

    emit_unless(code, FIELD_MEMBER(kind), KIND_REFERENCE, &primitive);
    emit_store_field(generator, BITS_32, true, &fence);
    asm_bind(code, &primitive);
    static const Width widths[] = {BITS_32, BITS_8, BITS_64};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        Label other = {0};
        emit_unless(code, FIELD_MEMBER(bytes), widths[i], &other);
        emit_store_field(generator, widths[i], false, &fence);
        asm_bind(code, &other);
    }
    emit_store_field(generator, BITS_16, false, &fence);

    asm_bind(code, &fence);
    asm_full_fence(code);
    emit_next(generator);

    asm_bind(code, &is_final);
    emit_final_check(generator, &allowed);
    if (generator->opcode == OP_putstatic) emit_initialization_slow_path(generator, &test);
}
