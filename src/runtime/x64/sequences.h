// The machine code for type checks, dispatch, locks and arithmetic that the interpreter and the compiler
// share. Each may change the flags, the scratch registers, and no other unless it says so.
#pragma once

#include "base/options.h"
#include "gc/x64/sequences.h"
#include "model/dispatch.h"
#include "runtime/stubs.h"

#define THREAD_FIELD(name) at(THREAD_REGISTER, (int32_t)offsetof(Thread, name))

static inline void emit_call_stub(Assembler *code, int stub) {
    asm_call_indirect(code, at_address(stub_slot(stub)));
}

// Just before a frame is opened, and just after it is dropped: see thread/frame_pointers.h.
static inline void emit_link_frame(Assembler *code) {
    if (!options.preserve_frame_pointer) return;
    asm_store(code, BITS_64, at(RSP, -8), FRAME_POINTER);
    asm_load_address(code, BITS_64, FRAME_POINTER, at(RSP, -8));
}
static inline void emit_unlink_frame(Assembler *code) {
    if (options.preserve_frame_pointer) asm_load(code, BITS_64, FRAME_POINTER, at(RSP, -8));
}

// A member of the C struct that `base` points to.
#define MEMBER(base, Type, name) at(base, (int32_t)offsetof(Type, name))

// Jumps to `slow` if the stack is short or the thread's attention is asked for.
static inline void emit_poll(Assembler *code, Label *slow) {
    asm_alu(code, ALU_CMP, BITS_64, RSP, THREAD_FIELD(poll_limit));
    asm_jump(code, IF_BELOW, slow);
}

// Loads all but SCRATCH of the registers that a stub saved below the frame at `distance` from `base`.
void emit_restore_saved_registers(Assembler *code, Register base, int32_t distance);

// Leaves IF_EQUAL if the class in SCRATCH is a subtype of `super`, which may be in SCRATCH_2.
void emit_subtype_test(Assembler *code, ClassOperand super);
// Goes before that where it often fails: mostly jumps nearby then, with the flags of a failed test.
void emit_rule_out_secondary(Assembler *code, const Class *super, Label *absent);

// Looks a selector up for the class in SCRATCH, and leaves the Method in SCRATCH, or zero on a miss, with
// the Selector in SCRATCH_2 in that case. Without a constant selector, it is in SCRATCH_2 to begin with.
void emit_find_selector(Assembler *code, const Selector *constant);

// The uncontended cases; all else jumps to `slow`, which calls STUB_LOCK or STUB_UNLOCK. The object is not
// null and not in RAX, which these change.
void emit_lock(Assembler *code, Register object, Label *slow);
void emit_unlock(Assembler *code, Register object, Label *slow);

// f2i, f2l, d2i and d2l, with Java's results for NaN and overflow. Keeps `from`; may change FLOAT_SCRATCH.
void emit_float_to_integer(Assembler *code, Width to_width, Width from_width, Register to, Register from);

// fcmpl and its kin: -1, 0 or 1, and `unordered` for NaN.
void emit_float_compare(Assembler *code, Width width, Register to, Register left, Register right,
                        int unordered);

// Divides RAX by a non-zero divisor, which is not in RAX or RDX, without trapping on overflow. Leaves the
// quotient in RAX and the remainder in RDX.
void emit_divide(Assembler *code, Width width, Register divisor);

// In a native method's frame: calls STUB_NATIVE_BEGINS or STUB_NATIVE_ENDS if a debugger steps the thread.
static inline void emit_report_native(Assembler *code, Stub stub, Register result) {
    if (!options.is_debuggable) return;
    Label done = {0};
    asm_alu_immediate(code, ALU_CMP, BITS_64, THREAD_FIELD(stepped_entry), 0);
    asm_jump_nearby(code, IF_EQUAL, &done);
    if (stub == STUB_NATIVE_ENDS) asm_move(code, BITS_64, SCRATCH, result);
    emit_call_stub(code, stub);
    if (stub == STUB_NATIVE_ENDS) asm_move(code, BITS_64, result, SCRATCH);
    asm_bind(code, &done);
}
