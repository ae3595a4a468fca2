// The code of Continuation.enterSpecial(continuation, isContinue, isVirtualThread).
//
//   | Continuation.run | return address | ContinuationEntry | return address | the continuation's frames
//
// Whenever the frames on the stack have returned, or an exception has left them, it thaws the next chunk and
// passes the result or the exception on to that. Without a next chunk the continuation is done.
#include "runtime/continuation.h"
#include "runtime/x64/sequences.h"
#include "thread/frame_pointers.h"

#define ENTRY(name) MEMBER(RSP, ContinuationEntry, name)
#define KEPT_RESULT R12 // across calls of C

static void (*leave_code)(Thread *thread);

static void emit_call_c(Assembler *code, const void *function) {
    asm_move(code, BITS_64, RDI, THREAD_REGISTER);
    asm_load_immediate(code, RAX, (int64_t)(uintptr_t)function);
    asm_call_indirect(code, in_register(RAX));
}

// Keeps RAX and RDX.
static void emit_mend_frame_pointer(Assembler *code, char *(*function)(const Thread *)) {
    if (!options.preserve_frame_pointer) return;
    asm_move(code, BITS_64, RBX, RAX);
    asm_move(code, BITS_64, R13, RDX);
    emit_call_c(code, function);
    asm_move(code, BITS_64, FRAME_POINTER, RAX);
    asm_move(code, BITS_64, RAX, RBX);
    asm_move(code, BITS_64, RDX, R13);
}

// Leaves in RAX how far down the stack the continuation's largest chunk would reach.
static void emit_measure_room(Assembler *code, Register continuation) {
    asm_load(code, BITS_32, SCRATCH,
             at_field(continuation, (int32_t)OFFSET_OF(Continuation, vmLargestChunk)));
    asm_move(code, BITS_64, RAX, RSP);
    asm_alu(code, ALU_SUB, BITS_64, RAX, in_register(SCRATCH));
}

// With a return address on top of the stack. The processor's guess for a `ret` would be the other side's
// latest call, so this jumps.
static void emit_return_or_throw(Assembler *code) {
    Label throws = {0};
    asm_alu_immediate(code, ALU_CMP, BITS_32, THREAD_FIELD(exception), 0);
    asm_jump_nearby(code, IF_NOT_EQUAL, &throws);
    asm_pop(code, in_register(SCRATCH));
    asm_jump_indirect(code, in_register(SCRATCH));
    asm_bind(code, &throws);
    asm_jump_indirect(code, at_address(stub_slot(STUB_RETHROW)));
}

// Goes on in the frame at RAX, by the ThawAction in RDX.
static void emit_resume(Assembler *code, CodeAddress finish_builtin) {
    Label in_stub = {0}, in_builtin = {0};
    asm_alu_immediate(code, ALU_CMP, BITS_32, in_register(RDX), THAW_IN_STUB);
    asm_jump(code, IF_EQUAL, &in_stub);
    asm_jump_nearby(code, IF_ABOVE, &in_builtin);
    asm_load_address(code, BITS_64, RSP, at(RAX, -(int32_t)sizeof(CodeAddress)));
    asm_move(code, BITS_64, RESULT_REGISTER, KEPT_RESULT);
    emit_return_or_throw(code);

    asm_bind(code, &in_builtin);
    asm_move(code, BITS_64, RSP, RAX);
    asm_load_immediate(code, RAX, (int64_t)finish_builtin);
    asm_jump_indirect(code, in_register(RAX));

    asm_bind(code, &in_stub);
    asm_move(code, BITS_64, SCRATCH, RAX);
    if (options.preserve_frame_pointer)
        asm_store(code, BITS_64, at(SCRATCH, saved_register_offset(FRAME_POINTER)), FRAME_POINTER);
    emit_restore_saved_registers(code, SCRATCH, 0);
    asm_load_address(code, BITS_64, RSP, at(SCRATCH, -(int32_t)sizeof(CodeAddress)));
    asm_jump_indirect(code, at_address(stub_slot(STUB_RESUME)));
}

// This runs in the built-in's frame, and so is code of that kind.
static CodeAddress generate_finish_builtin(void) {
    SCOPED_ARENA(arena);
    Assembler *code = &(Assembler){.arena = &arena};
    emit_call_stub(code, STUB_RESUME);
    asm_load(code, BITS_64, SCRATCH, MEMBER(RSP, InterpretedFrame, body));
    asm_load(code, BITS_32, SCRATCH, MEMBER(SCRATCH, MethodBody, frame_size));
    asm_alu(code, ALU_ADD, BITS_64, RSP, in_register(SCRATCH));
    emit_unlink_frame(code);
    asm_plain(code, PLAIN_RET);
    return code_install_permanent(CODE_INTERPRETER, "resume a built-in", code->bytes, code->size);
}

static void emit_begin(Assembler *code, const Method *enter, Label *thaw) {
    Label fits = {0};
    emit_measure_room(code, argument_registers[0]);
    asm_alu(code, ALU_CMP, BITS_64, RAX, THREAD_FIELD(stack_limit));
    asm_jump_nearby(code, IF_ABOVE_EQUAL, &fits);
    asm_jump_indirect(code, at_address(stub_slot(STUB_THROW_STACK_OVERFLOW)));
    asm_bind(code, &fits);

    asm_alu_immediate(code, ALU_SUB, BITS_64, in_register(RSP), CONTINUATION_ENTRY_SIZE);
    asm_store(code, BITS_32, ENTRY(continuation), argument_registers[0]);
    asm_store(code, BITS_8, ENTRY(is_virtual_thread), argument_registers[2]);
    asm_move(code, BITS_32, R13, argument_registers[1]);
    asm_move(code, BITS_64, RSI, RSP);
    emit_call_c(code, continuation_begin);
    asm_load_immediate(code, KEPT_RESULT, 0); // what doYield gives
    asm_test(code, BITS_32, in_register(R13), R13);
    asm_jump_nearby(code, IF_NOT_EQUAL, thaw);

    asm_load(code, BITS_32, argument_registers[0], ENTRY(continuation));
    asm_load_immediate(code, argument_registers[1], false);
    asm_load_immediate(code, METHOD_REGISTER, narrow_pointer(enter));
    asm_call_indirect(code, MEMBER(METHOD_REGISTER, Method, entry));
}

void continuations_initialize(Class *continuation_class) {
    SCOPED_ARENA(arena);
    Assembler *code = &(Assembler){.arena = &arena};
    Label back = {0}, thaw = {0}, leave = {0};
    emit_begin(code, class_find_method(continuation_class, TEXT("enter"), (Text){0}), &thaw);
    asm_bind(code, &back);
    asm_move(code, BITS_64, KEPT_RESULT, RESULT_REGISTER);

    asm_bind(code, &thaw);
    asm_load(code, BITS_32, RAX, ENTRY(continuation));
    emit_measure_room(code, RAX);
    asm_move(code, BITS_64, RSP, RAX);
    asm_load_label(code, RSI, &back);
    emit_call_c(code, continuation_thaw);
    asm_test(code, BITS_64, in_register(RAX), RAX);
    asm_jump(code, IF_EQUAL, &leave);
    emit_mend_frame_pointer(code, frame_pointers_after_thaw);
    emit_resume(code, generate_finish_builtin());

    uint32_t from_c = code->size;
    asm_move(code, BITS_64, THREAD_REGISTER, RDI);
    asm_bind(code, &leave);
    asm_load(code, BITS_64, RSP, THREAD_FIELD(continuation));
    emit_mend_frame_pointer(code, frame_pointers_after_continuation);
    emit_call_c(code, continuation_end);
    asm_alu_immediate(code, ALU_ADD, BITS_64, in_register(RSP), CONTINUATION_ENTRY_SIZE);
    emit_return_or_throw(code);

    CodeAddress start = code_install_permanent(CODE_CONTINUATION, "continuation", code->bytes, code->size);
    leave_code = (typeof(leave_code))(start + from_c);
    Method *enter_special = class_find_method(continuation_class, TEXT("enterSpecial"), (Text){0});
    enter_special->entry = start;
}

void continuation_leave(Thread *thread) {
    leave_code(thread);
    __builtin_unreachable();
}
