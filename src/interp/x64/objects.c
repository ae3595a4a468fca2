// Arrays, allocation, type tests and monitors.
#include "interp/x64/generator.h"

#include "model/known.h"

static Operand class_word(Register object) { return at_field(object, offsetof(Object, type)); }

// Pops the array to RCX and checks it and the index in VALUE. The element's operand uses RSI and VALUE.
static Operand emit_element(Generator *generator, Kind kind) {
    Assembler *code = generator->code;
    asm_load(code, BITS_32, RCX, operand_slot(1));
    emit_add(code, TOP, -8);
    emit_jump_if_zero(code, RCX, &generator->throw_null_pointer);
    asm_alu(code, ALU_CMP, BITS_32, VALUE, at_field(RCX, ARRAY_LENGTH_OFFSET));
    asm_jump(code, IF_ABOVE_EQUAL, &generator->throw_index);
    if (kind_info[kind].bytes == 1) return at_indexed(VALUE, RCX, 3, array_base_offset(kind));
    asm_load_address(code, BITS_64, RSI, at_field(RCX, 0));
    return at_indexed(RSI, VALUE, __builtin_ctz(kind_info[kind].bytes), array_base_offset(kind));
}

void emit_array_load(Generator *generator) {
    Kind kind = opcode_element_kind(generator->opcode);
    Operand element = emit_element(generator, kind);
    if (kind == KIND_BYTE || kind == KIND_SHORT)
        asm_load_signed(generator->code, BITS_32, kind_info[kind].bytes, VALUE, element);
    else
        asm_load(generator->code, kind_info[kind].bytes, VALUE, element);
    emit_next(generator);
}

#define STORED RDX

static void emit_reference_array_store(Generator *generator, Operand element) {
    Assembler *code = generator->code;
    Label allowed = {0}, refused = {0};
    emit_jump_if_zero(code, STORED, &allowed);
    asm_load(code, BITS_32, RDI, class_word(RCX));
    asm_load(code, BITS_64, RDI, MEMBER(RDI, Class, component));
    asm_load(code, BITS_32, SCRATCH, class_word(STORED));
    emit_subtype_test(code, (ClassOperand){.in = RDI});
    asm_jump(code, IF_NOT_EQUAL, &refused);
    asm_bind(code, &allowed);
    emit_before_reference_store(code, element);
    asm_store(code, BITS_32, element, STORED);
    emit_after_reference_store(code, element);
    emit_next(generator);

    asm_bind(code, &refused);
    asm_move(code, BITS_32, SCRATCH, STORED);
    emit_frame_stub(code, STUB_THROW_ARRAY_STORE);
}

void emit_array_store(Generator *generator) {
    Assembler *code = generator->code;
    Kind kind = opcode_element_kind(generator->opcode);
    asm_move(code, BITS_64, STORED, VALUE);
    asm_load(code, BITS_32, VALUE, operand_slot(1));
    emit_add(code, TOP, -8);
    Operand element = emit_element(generator, kind);
    if (kind == KIND_REFERENCE) {
        emit_reference_array_store(generator, element);
        return;
    }
    if (kind == KIND_BYTE) { // or boolean
        asm_load(code, BITS_32, RDI, class_word(RCX));
        asm_load(code, BITS_8, RDI, MEMBER(RDI, Class, element_kind));
        emit_narrow(generator, STORED, RDI);
    }
    asm_store(code, kind_info[kind].bytes, element, STORED);
    emit_next(generator);
}

void emit_arraylength(Generator *generator) {
    emit_jump_if_zero(generator->code, VALUE, &generator->throw_null_pointer);
    asm_load(generator->code, BITS_32, VALUE, at_field(VALUE, ARRAY_LENGTH_OFFSET));
    emit_next(generator);
}

// The class is in RDX, and a length in VALUE.
static void emit_allocation_stub(Generator *generator, Stub stub) {
    Assembler *code = generator->code;
    asm_move(code, BITS_32, SCRATCH, RDX);
    asm_move(code, BITS_32, SCRATCH_2, VALUE);
    emit_frame_stub(code, stub);
    asm_move(code, BITS_32, VALUE, SCRATCH);
    emit_next(generator);
}

void emit_new(Generator *generator) {
    Label slow = {0};
    emit_constant_entry(generator, RDX);
    emit_allocate_instance(generator->code, VALUE, (ClassOperand){.in = RDX}, &slow);
    emit_next(generator);
    asm_bind(generator->code, &slow);
    emit_allocation_stub(generator, STUB_NEW_INSTANCE);
}

void emit_newarray(Generator *generator) {
    Assembler *code = generator->code;
    Label slow = {0};
    asm_load(code, BITS_8, RCX, instruction_byte(1));
    asm_load_immediate(code, RDX, (int64_t)(uintptr_t)array_classes);
    asm_load(code, BITS_64, RDX, at_indexed(RDX, RCX, 3, 0));
    emit_allocate_array(code, VALUE, (ClassOperand){.in = RDX}, VALUE, &slow);
    emit_next(generator);
    asm_bind(code, &slow);
    emit_allocation_stub(generator, STUB_NEW_ARRAY);
}

void emit_anewarray(Generator *generator) {
    Assembler *code = generator->code;
    Label slow = {0};
    emit_constant_entry(generator, RDX);
    asm_load(code, BITS_64, RSI, MEMBER(RDX, Class, array_class));
    emit_jump_if_zero(code, RSI, &slow);
    emit_allocate_array(code, VALUE, (ClassOperand){.in = RSI}, VALUE, &slow);
    emit_next(generator);
    asm_bind(code, &slow);
    emit_allocation_stub(generator, STUB_NEW_ARRAY_OF);
}

void emit_multianewarray(Generator *generator) {
    Assembler *code = generator->code;
    Label again = {0};
    emit_constant_entry(generator, RDX);
    asm_load(code, BITS_8, VALUE, instruction_byte(3));
    asm_move(code, BITS_32, RCX, VALUE);
    asm_bind(code, &again);
    emit_add(code, TOP, -8);
    asm_load(code, BITS_64, RSI, operand_slot(0));
    asm_store(code, BITS_64, at_indexed(THREAD_REGISTER, RCX, 3, offsetof(Thread, arguments) - 8), RSI);
    asm_unary(code, UNARY_DEC, BITS_32, in_register(RCX));
    asm_jump(code, IF_NOT_EQUAL, &again);
    emit_allocation_stub(generator, STUB_NEW_MULTI_ARRAY);
}

// Null passes without the class being resolved, and is also instanceof's answer.
void emit_type_test(Generator *generator) {
    Assembler *code = generator->code;
    Label done = {0}, refused = {0};
    emit_jump_if_zero(code, VALUE, &done);
    emit_constant_entry(generator, RDX);
    asm_load(code, BITS_32, SCRATCH, class_word(VALUE));
    emit_subtype_test(code, (ClassOperand){.in = RDX});
    if (generator->opcode == OP_instanceof) {
        asm_load_immediate(code, VALUE, 0);
        asm_set_if(code, IF_EQUAL, VALUE);
    } else {
        asm_jump_nearby(code, IF_NOT_EQUAL, &refused);
    }
    asm_bind(code, &done);
    emit_next(generator);
    if (generator->opcode == OP_instanceof) return;

    asm_bind(code, &refused);
    asm_move(code, BITS_32, SCRATCH, VALUE);
    asm_move(code, BITS_32, SCRATCH_2, RDX);
    emit_frame_stub(code, STUB_THROW_CLASS_CAST);
}

void emit_monitor(Generator *generator) {
    Assembler *code = generator->code;
    bool enters = generator->opcode == OP_monitorenter;
    Label slow = {0}, is_unbalanced = {0};
    asm_move(code, BITS_32, RDX, VALUE);
    emit_jump_if_zero(code, VALUE, &generator->throw_null_pointer);
    asm_load(code, BITS_64, RCX, FRAME(body));
    asm_alu_immediate(code, ALU_CMP, BITS_8, MEMBER(RCX, MethodBody, has_unbalanced_locks), 0);
    asm_jump(code, IF_NOT_EQUAL, &is_unbalanced);
    (enters ? emit_lock : emit_unlock)(code, RDX, &slow);
    emit_next(generator);
    asm_bind(code, &slow);
    asm_move(code, BITS_32, SCRATCH, RDX);
    emit_frame_stub(code, enters ? STUB_LOCK : STUB_UNLOCK);
    if (enters) emit_load_frame_registers(code); // a virtual thread's frame may have moved
    emit_next(generator);
    asm_bind(code, &is_unbalanced);
    asm_move(code, BITS_32, SCRATCH, RDX);
    asm_load_immediate(code, SCRATCH_2, enters);
    emit_frame_stub(code, STUB_UNBALANCED_LOCK);
    emit_next(generator);
}
