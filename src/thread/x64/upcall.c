//   | C caller | return address | C's callee-saved registers | UpcallFrame | return address | Java frames
#include "thread/upcall.h"

#include "cpu/x64/convention.h"
#include "thread/frame_pointers.h"
#include "thread/stack.h"
#include "thread/throw.h"
#include "thread/x64/entry.h"

// Takes all arguments from Thread.arguments.
static uint64_t (*enter_java)(Thread *thread, Method *method);

// With the UpcallFrame and the return address these make a multiple of 16 bytes.
static const Register callee_saved[] = {RBX, RBP, R12, R13, R14, R15};

static void emit_frame_record(Assembler *code) {
    asm_alu_immediate(code, ALU_SUB, BITS_64, in_register(RSP), sizeof(FrameRecord) + 8); // aligned for C
    asm_load_address(code, BITS_64, RSI, at(RSP, 8));
    asm_load_immediate(code, RAX, (int64_t)(uintptr_t)frame_pointers_bridge);
    asm_call_indirect(code, in_register(RAX));
    asm_pop(code, in_register(RAX));
    asm_move(code, BITS_64, FRAME_POINTER, RSP);
}

void upcall_initialize(void) {
    SCOPED_ARENA(arena);
    Assembler code = {.arena = &arena};
    Operand java_sp = at(THREAD_REGISTER, offsetof(Thread, java_sp));

    for (size_t i = 0; i < COUNT_OF(callee_saved); i++) asm_push(&code, in_register(callee_saved[i]));
    asm_move(&code, BITS_64, THREAD_REGISTER, RDI);
    asm_move(&code, BITS_64, METHOD_REGISTER, RSI);
    if (options.preserve_frame_pointer) emit_frame_record(&code);
    asm_push(&code, java_sp);
    for (int32_t i = 0; i < ARGUMENT_REGISTER_COUNT; i++) {
        int32_t offset = (int32_t)(offsetof(Thread, arguments) + i * sizeof(Value));
        asm_load(&code, BITS_64, argument_registers[i], at(THREAD_REGISTER, offset));
    }
    asm_call_indirect(&code, emit_method_entry(&code));
    // An exception comes here too, and stays pending.
    asm_pop(&code, java_sp);
    if (options.preserve_frame_pointer)
        asm_alu_immediate(&code, ALU_ADD, BITS_64, in_register(RSP), sizeof(FrameRecord));
    for (size_t i = COUNT_OF(callee_saved); i-- > 0;) asm_pop(&code, in_register(callee_saved[i]));
    asm_plain(&code, PLAIN_RET);

    enter_java = (typeof(enter_java))code_install_permanent(CODE_UPCALL, "upcall", code.bytes, code.size);
}

Value upcall(Thread *thread, Method *method, const Value *arguments) {
    assert(thread->state == THREAD_RUNNING);
    if (UNLIKELY((uintptr_t)__builtin_frame_address(0) < thread->stack_limit) &&
        stack_overflows(thread, __builtin_frame_address(0))) {
        throw_stack_overflow(thread);
        return NO_VALUE;
    }
    for (int i = 0; i < method->argument_slots; i++) thread->arguments[i] = arguments[i];
    thread->upcall_depth++;
    Value result = {.bits = enter_java(thread, method)};
    thread->upcall_depth--;
    return exception_pending(thread) ? NO_VALUE : result;
}
