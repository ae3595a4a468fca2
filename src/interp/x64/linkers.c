// The entries of invokeBasic and linkTo*. Each finds the target and jumps to it with the arguments where they
// are: a trailing MemberName is simply not looked at. They are generated at first use, when the classes whose
// fields they read are loaded.
#include "interp/x64/generator.h"

#include "model/known.h"
#include "thread/x64/entry.h"

#define RECEIVER (argument_registers[0])
#define MEMBER_NAME RAX
#define KNOWN(object, holder, name) at_field(object, (int32_t)OFFSET_OF(holder, name))

static void emit_jump_to_method(Assembler *code) { asm_jump_indirect(code, emit_method_entry(code)); }

static void emit_jump_to_target(Assembler *code) {
    asm_load(code, BITS_32, RAX, KNOWN(MEMBER_NAME, MemberName, method));
    asm_load(code, BITS_32, METHOD_REGISTER, KNOWN(RAX, ResolvedMethodName, vmTarget));
    emit_jump_to_method(code);
}

// Selecting may collect, so on a miss the arguments wait in a frame.
static void emit_link_to_interface(Assembler *code, int last_slot) {
    Label miss = {0};
    asm_load(code, BITS_32, SCRATCH, at_field(RECEIVER, offsetof(Object, type)));
    asm_load(code, BITS_32, SCRATCH_2, KNOWN(MEMBER_NAME, MemberName, vmIndex));
    emit_find_selector(code, NULL);
    emit_jump_if_zero(code, SCRATCH, &miss);
    asm_move(code, BITS_32, METHOD_REGISTER, SCRATCH);
    emit_jump_to_method(code);

    asm_bind(code, &miss);
    emit_general_frame(code);
    asm_load(code, BITS_32, RAX, frame_slot(0));
    asm_load(code, BITS_32, SCRATCH, at_field(RAX, offsetof(Object, type)));
    asm_load(code, BITS_32, MEMBER_NAME, frame_slot(last_slot));
    asm_load(code, BITS_32, SCRATCH_2, KNOWN(MEMBER_NAME, MemberName, vmIndex));
    emit_call_stub(code, STUB_SELECT);
    asm_move(code, BITS_32, METHOD_REGISTER, SCRATCH);
    asm_load(code, BITS_64, R14, FRAME(body));
    asm_load_address(code, BITS_64, RAX, frame_slot(0));
    emit_load_arguments(code, RAX);
    emit_pop_frame(code, R14);
    emit_jump_to_method(code);
}

static void emit_link_to_virtual(Assembler *code, int last_slot) {
    Label direct = {0}, inherited_from_interface = {0};
    asm_load(code, BITS_32, SCRATCH_2, KNOWN(MEMBER_NAME, MemberName, vmIndex));
    asm_test(code, BITS_32, in_register(SCRATCH_2), SCRATCH_2);
    asm_jump_nearby(code, IF_SIGN, &direct);
    asm_alu_immediate(code, ALU_CMP, BITS_32, in_register(SCRATCH_2), METASPACE_START);
    asm_jump_nearby(code, IF_GREATER_EQUAL, &inherited_from_interface);
    asm_load(code, BITS_32, SCRATCH, at_field(RECEIVER, offsetof(Object, type)));
    asm_load(code, BITS_32, METHOD_REGISTER, at_indexed(SCRATCH, SCRATCH_2, 2, offsetof(Class, vtable)));
    emit_jump_to_method(code);
    asm_bind(code, &direct);
    emit_jump_to_target(code);
    asm_bind(code, &inherited_from_interface);
    emit_link_to_interface(code, last_slot);
}

static void emit_link_to(Assembler *code, Linker linker, int last_slot) {
    Label null_receiver = {0};
    asm_load(code, BITS_32, MEMBER_NAME,
             last_slot < ARGUMENT_REGISTER_COUNT ? in_register(argument_registers[last_slot])
                                                 : THREAD_FIELD(arguments[last_slot]));
    if (linker == LINKER_TO_NATIVE) {
        // There the last argument is a NativeEntryPoint.
        asm_load(code, BITS_32, METHOD_REGISTER, KNOWN(MEMBER_NAME, NativeEntryPoint, downcallStubAddress));
        emit_jump_to_method(code);
        return;
    }
    if (linker != LINKER_TO_STATIC) emit_jump_if_zero(code, RECEIVER, &null_receiver);
    if (linker == LINKER_TO_VIRTUAL)
        emit_link_to_virtual(code, last_slot);
    else if (linker == LINKER_TO_INTERFACE)
        emit_link_to_interface(code, last_slot);
    else
        emit_jump_to_target(code);
    asm_bind(code, &null_receiver);
    asm_jump_indirect(code, at_address(stub_slot(STUB_THROW_NULL_POINTER)));
}

static CodeAddress generate_linker(Linker linker, int last_slot) {
    SCOPED_ARENA(arena);
    Assembler *code = &(Assembler){.arena = &arena};
    if (linker == LINKER_INVOKE_BASIC) {
        asm_load(code, BITS_32, RAX, KNOWN(RECEIVER, MethodHandle, form));
        asm_load(code, BITS_32, MEMBER_NAME, KNOWN(RAX, LambdaForm, vmentry));
        emit_jump_to_target(code);
    } else {
        emit_link_to(code, linker, last_slot);
    }
    return code_install_permanent(CODE_INTERPRETER, "method handle linker", code->bytes, code->size);
}

CodeAddress linker_entry(const Method *method) {
    // Racing threads may each generate one; either will do.
    static _Atomic uint32_t entries[ARGUMENT_SLOT_LIMIT][LINKER_TO_NATIVE + 1];
    int last_slot = method->linker == LINKER_INVOKE_BASIC ? 0 : method->argument_slots - 1;
    _Atomic uint32_t *entry = &entries[last_slot][method->linker];
    if (!*entry) *entry = (uint32_t)generate_linker(method->linker, last_slot);
    return *entry;
}
