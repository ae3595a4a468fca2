// What a method's entry word points to, until the method is compiled.
#include "interp/x64/generator.h"

// Kept by C, so a built-in's entry can use them across its call.
#define BODY RBX
#define HANDLE_TOP R12
#define HANDLE_END R14

// A frame that reaches this far below stack_limit is still built, so that C can judge whether it may stay.
#define TOLERATED_OVERFLOW (16 * KIB)

// Leaves the body in SCRATCH and the frame's stack pointer in RAX.
static void emit_measure_frame(Assembler *code) {
    asm_load(code, BITS_64, SCRATCH, MEMBER(METHOD_REGISTER, Method, body));
    asm_load(code, BITS_32, SCRATCH_2, MEMBER(SCRATCH, MethodBody, frame_size));
    asm_move(code, BITS_64, RAX, RSP);
    asm_alu(code, ALU_SUB, BITS_64, RAX, in_register(SCRATCH_2));
}

// Leaves the body in BODY.
static void emit_open_frame(Assembler *code) {
    static_assert(offsetof(InterpretedFrame, lock) == offsetof(InterpretedFrame, stack_depth) + 4,
                  "one store clears both");
    emit_link_frame(code);
    asm_move(code, BITS_64, RSP, RAX);
    asm_move(code, BITS_64, BODY, SCRATCH);
    asm_store(code, BITS_64, FRAME(body), BODY);
    asm_store_immediate(code, BITS_64, FRAME(stack_depth), 0);
    asm_load(code, BITS_64, INSTRUCTION, MEMBER(BODY, MethodBody, bytecode.code));
}

void emit_pop_frame(Assembler *code, Register body) {
    asm_load(code, BITS_32, SCRATCH, MEMBER(body, MethodBody, frame_size));
    asm_alu(code, ALU_ADD, BITS_64, RSP, in_register(SCRATCH));
    emit_unlink_frame(code);
}

void emit_general_frame(Assembler *code) {
    Label fits = {0}, again = {0}, copied = {0};
    emit_measure_frame(code);
    asm_load_address(code, BITS_64, SCRATCH_2, at(RAX, TOLERATED_OVERFLOW));
    asm_alu(code, ALU_CMP, BITS_64, SCRATCH_2, THREAD_FIELD(stack_limit));
    asm_jump_nearby(code, IF_ABOVE_EQUAL, &fits);
    asm_jump_indirect(code, at_address(stub_slot(STUB_THROW_STACK_OVERFLOW)));
    asm_bind(code, &fits);

    for (int i = 0; i < ARGUMENT_REGISTER_COUNT; i++)
        asm_store(code, BITS_64, THREAD_FIELD(arguments[i]), argument_registers[i]);
    asm_load(code, BITS_8, RCX, MEMBER(METHOD_REGISTER, Method, argument_slots));
    emit_open_frame(code);
    asm_store(code, BITS_64, FRAME(instruction), INSTRUCTION);
    asm_bind(code, &again);
    asm_unary(code, UNARY_DEC, BITS_32, in_register(RCX));
    asm_jump_nearby(code, IF_SIGN, &copied);
    asm_load(code, BITS_64, RAX, at_indexed(THREAD_REGISTER, RCX, 3, offsetof(Thread, arguments)));
    asm_store(code, BITS_64, frame_slot_at(RCX), RAX);
    asm_jump(code, ALWAYS, &again);
    asm_bind(code, &copied);
}

static void emit_entry_poll(Assembler *code) {
    Label done = {0};
    asm_alu(code, ALU_CMP, BITS_64, RSP, THREAD_FIELD(poll_limit));
    asm_jump_nearby(code, IF_ABOVE_EQUAL, &done);
    emit_call_stub(code, STUB_POLL_AT_ENTRY);
    asm_bind(code, &done);
}

// Does nothing unless the method is synchronized.
static void emit_lock_frame(Assembler *code) {
    Label has_object = {0}, slow = {0}, locked = {0}, done = {0};
    asm_load(code, BITS_64, RCX, MEMBER(BODY, MethodBody, method));
    asm_test_immediate(code, BITS_8, MEMBER(RCX, Method, access), ACC_SYNCHRONIZED);
    asm_jump(code, IF_EQUAL, &done);
    asm_load(code, BITS_32, RDX, frame_slot(0));
    asm_test_immediate(code, BITS_8, MEMBER(RCX, Method, access), ACC_STATIC);
    asm_jump_nearby(code, IF_EQUAL, &has_object);
    asm_load(code, BITS_64, RDX, MEMBER(RCX, Method, holder));
    asm_load(code, BITS_64, RDX, MEMBER(RDX, Class, mirror));
    asm_load(code, BITS_32, RDX, at(RDX, 0));
    asm_bind(code, &has_object);
    emit_lock(code, RDX, &slow);
    asm_jump_nearby(code, ALWAYS, &locked);
    asm_bind(code, &slow);
    asm_move(code, BITS_32, SCRATCH, RDX);
    emit_call_stub(code, STUB_LOCK);
    asm_move(code, BITS_32, RDX, SCRATCH);
    asm_bind(code, &locked);
    asm_store(code, BITS_32, FRAME(lock), RDX);
    asm_bind(code, &done);
}

void emit_unlock_frame(Assembler *code) {
    Label slow = {0}, done = {0};
    asm_load(code, BITS_32, RDX, FRAME(lock));
    asm_store_immediate(code, BITS_32, FRAME(lock), 0);
    emit_unlock(code, RDX, &slow);
    asm_jump_nearby(code, ALWAYS, &done);
    asm_bind(code, &slow);
    asm_move(code, BITS_32, SCRATCH, RDX);
    emit_call_stub(code, STUB_UNLOCK);
    asm_bind(code, &done);
}

static void emit_count_call(Assembler *code, Register body) {
    asm_alu_immediate(code, ALU_SUB, BITS_32, MEMBER(body, MethodBody, call_countdown), 1);
}

static void emit_run_bytecode(Generator *generator) {
    emit_load_body_registers(generator->code, BODY);
    asm_move(generator->code, BITS_64, TOP, BOTTOM);
    emit_dispatch(generator, CACHED_NOTHING, 0);
}

// Returns with the result in RESULT_REGISTER and the body still in BODY.
static void emit_call_builtin(Generator *generator) {
    Assembler *code = generator->code;
    asm_store(code, BITS_64, FRAME(instruction), INSTRUCTION);
    emit_report_native(code, STUB_NATIVE_BEGINS, NO_REGISTER);
    asm_store(code, BITS_64, THREAD_FIELD(java_sp), RSP);
    asm_load(code, BITS_64, HANDLE_TOP, THREAD_FIELD(handle_top));
    asm_load(code, BITS_64, HANDLE_END, THREAD_FIELD(handle_end));
    asm_move(code, BITS_64, RDI, THREAD_REGISTER);
    asm_load_address(code, BITS_64, RSI, frame_slot(0));
    asm_call_indirect(code, MEMBER(BODY, MethodBody, builtin));
    asm_store(code, BITS_64, THREAD_FIELD(handle_top), HANDLE_TOP);
    asm_store(code, BITS_64, THREAD_FIELD(handle_end), HANDLE_END);
    asm_alu_immediate(code, ALU_CMP, BITS_32, THREAD_FIELD(exception), 0);
    asm_jump(code, IF_NOT_EQUAL, &generator->rethrow);
    emit_report_native(code, STUB_NATIVE_ENDS, RESULT_REGISTER);
}

static void emit_leave(Assembler *code) {
    emit_pop_frame(code, BODY);
    asm_plain(code, PLAIN_RET);
}

static void emit_general_entry(Generator *generator, bool is_builtin) {
    Assembler *code = generator->code;
    emit_general_frame(code);
    emit_entry_poll(code);
    if (is_builtin) {
        emit_call_builtin(generator);
        emit_leave(code);
        return;
    }
    Label counted = {0};
    emit_count_call(code, BODY);
    asm_jump_nearby(code, IF_NO_SIGN, &counted);
    emit_call_stub(code, STUB_HOT_METHOD);
    asm_bind(code, &counted);
    emit_lock_frame(code);
    emit_run_bytecode(generator);
}

static void emit_exact_entry(Generator *generator, bool is_builtin, int argument_slots, Label *general) {
    Assembler *code = generator->code;
    emit_measure_frame(code);
    asm_alu(code, ALU_CMP, BITS_64, RAX, THREAD_FIELD(poll_limit));
    asm_jump(code, IF_BELOW, general);
    if (!is_builtin) {
        emit_count_call(code, SCRATCH);
        asm_jump(code, IF_SIGN, general);
    }
    emit_open_frame(code);
    for (int i = 0; i < argument_slots; i++) asm_store(code, BITS_64, frame_slot(i), argument_registers[i]);
    if (is_builtin) {
        emit_call_builtin(generator);
        emit_leave(code);
    } else {
        emit_run_bytecode(generator);
    }
}

static void emit_entry_family(Generator *generator, bool is_builtin, uint32_t *positions) {
    Label general = {0};
    positions[GENERAL_ENTRY] = generator->code->size;
    asm_bind(generator->code, &general);
    emit_general_entry(generator, is_builtin);
    for (int slots = 0; slots <= ARGUMENT_REGISTER_COUNT; slots++) {
        asm_align(generator->code, 16);
        positions[slots] = generator->code->size;
        emit_exact_entry(generator, is_builtin, slots, &general);
    }
}

// An odd number of pushes aligns the stack for C.
void emit_first_call_entry(Assembler *code, CodeAddress (*prepare)(Method *)) {
    static_assert(ARGUMENT_REGISTER_COUNT % 2 == 0, "the method makes it odd");
    asm_push(code, in_register(METHOD_REGISTER));
    for (int i = 0; i < ARGUMENT_REGISTER_COUNT; i++) asm_push(code, in_register(argument_registers[i]));
    asm_move(code, BITS_64, RDI, METHOD_REGISTER);
    asm_load_immediate(code, RAX, (int64_t)(uintptr_t)prepare);
    asm_call_indirect(code, in_register(RAX));
    for (int i = ARGUMENT_REGISTER_COUNT - 1; i >= 0; i--) asm_pop(code, in_register(argument_registers[i]));
    asm_pop(code, in_register(METHOD_REGISTER));
    asm_jump_indirect(code, in_register(RAX));
}

void emit_entries(Generator *generator) {
    Assembler *code = generator->code;
    EntryPoints *entries = generator->entries;
    generator->likely = first_in_method;
    emit_entry_family(generator, false, entries->bytecode);
    emit_entry_family(generator, true, entries->builtin);

    entries->empty = code->size;
    asm_plain(code, PLAIN_RET);

    entries->object_constructor = code->size;
    asm_load(code, BITS_32, SCRATCH, at_field(argument_registers[0], offsetof(Object, type)));
    asm_alu_immediate(code, ALU_CMP, BITS_8, MEMBER(SCRATCH, Class, has_finalizer), 0);
    asm_jump(code, IF_NOT_EQUAL, &(Label){.is_bound = true, .position = entries->builtin[1]});
    asm_plain(code, PLAIN_RET);

    entries->abstract = code->size;
    asm_move(code, BITS_64, SCRATCH, METHOD_REGISTER);
    asm_move(code, BITS_32, SCRATCH_2, argument_registers[0]);
    asm_jump_indirect(code, at_address(stub_slot(STUB_THROW_ABSTRACT)));
}
