// The generated half of the stubs. All but the last two push RAX, name themselves in it, and share one body:
//
//   | return address | 16 general registers | 16 XMM registers | padding | Transfer |  <- the stack pointer
#include "runtime/natives.h"
#include "runtime/x64/sequences.h"
#include "thread/frame_pointers.h"

enum {
    SAVED_REGISTERS_SIZE = 8 * NO_REGISTER,
    // From the calling frame's stack pointer to the stub's.
    STUB_FRAME_SIZE = (8 + SAVED_REGISTERS_SIZE + sizeof(Transfer) + 15) & ~15,
};

#define OUTCOME(name) MEMBER(RSP, Transfer, name)

static Operand saved(Register which) { return at(RSP, STUB_FRAME_SIZE + saved_register_offset(which)); }

void emit_restore_saved_registers(Assembler *code, Register base, int32_t distance) {
    for (Register each = RAX; each < NO_REGISTER; each++) {
        Operand place = at(base, distance + saved_register_offset(each));
        if (each >= XMM0)
            asm_float(code, FLOAT_LOAD, BITS_64, each, place);
        else if (each != RSP && each != THREAD_REGISTER && each != SCRATCH)
            asm_load(code, BITS_64, each, place);
    }
}

// The new frames may overlap this one, so the outcome is read before anything is copied.
static void emit_transfer_with_frames(Assembler *code) {
    asm_load(code, BITS_64, RSI, OUTCOME(frames));
    asm_load(code, BITS_64, RCX, OUTCOME(frames_size));
    asm_load(code, BITS_64, RESULT_REGISTER, OUTCOME(result));
    asm_load(code, BITS_64, RSP, OUTCOME(sp));
    asm_move(code, BITS_64, RDI, RSP);
    asm_plain(code, PLAIN_REP_MOVSB);
    asm_jump_indirect(code, in_register(SCRATCH));
}

// The word below the return address is taken, so the stub's record lies below its frame.
static void emit_call_with_frame_pointer(Assembler *code) {
    asm_push(code, at(RSP, STUB_FRAME_SIZE - 8));
    asm_push(code, in_register(FRAME_POINTER));
    asm_move(code, BITS_64, FRAME_POINTER, RSP);
    asm_call_indirect(code, in_register(RAX));
    asm_pop(code, in_register(FRAME_POINTER));
    asm_pop(code, in_register(RAX));
    asm_move(code, BITS_64, RDI, RSP);
    asm_move(code, BITS_64, RSI, FRAME_POINTER);
    asm_load_immediate(code, RAX, (int64_t)(uintptr_t)frame_pointers_after_stub);
    asm_call_indirect(code, in_register(RAX));
    asm_store(code, BITS_64, saved(FRAME_POINTER), RAX);
}

static void emit_shared_body(Assembler *code) {
    asm_alu_immediate(code, ALU_SUB, BITS_64, in_register(RSP), STUB_FRAME_SIZE - 16);
    for (Register each = RCX; each < NO_REGISTER; each++) {
        if (each >= XMM0)
            asm_float_store(code, BITS_64, saved(each), each);
        else if (each != RSP && each != THREAD_REGISTER)
            asm_store(code, BITS_64, saved(each), each);
    }
    asm_load_address(code, BITS_64, RCX, at(RSP, STUB_FRAME_SIZE));
    asm_store(code, BITS_64, THREAD_FIELD(java_sp), RCX);
    asm_move(code, BITS_64, RDI, THREAD_REGISTER);
    asm_move(code, BITS_64, RSI, SCRATCH);
    asm_move(code, BITS_64, RDX, SCRATCH_2);
    asm_move(code, BITS_32, RCX, RAX);
    asm_move(code, BITS_64, R8, RSP);
    asm_load_immediate(code, RAX, (int64_t)(uintptr_t)stub_run);
    if (options.preserve_frame_pointer)
        emit_call_with_frame_pointer(code);
    else
        asm_call_indirect(code, in_register(RAX));

    Label transfer = {0}, with_frames = {0};
    emit_restore_saved_registers(code, RSP, STUB_FRAME_SIZE);
    asm_alu_immediate(code, ALU_CMP, BITS_64, OUTCOME(pc), 0);
    asm_jump_nearby(code, IF_NOT_EQUAL, &transfer);
    asm_load(code, BITS_64, SCRATCH, OUTCOME(result));
    asm_alu_immediate(code, ALU_ADD, BITS_64, in_register(RSP), STUB_FRAME_SIZE - 8);
    asm_plain(code, PLAIN_RET);

    asm_bind(code, &transfer);
    asm_load(code, BITS_64, SCRATCH, OUTCOME(pc));
    asm_alu_immediate(code, ALU_CMP, BITS_64, OUTCOME(frames), 0);
    asm_jump_nearby(code, IF_NOT_EQUAL, &with_frames);
    asm_load(code, BITS_64, RSP, OUTCOME(sp));
    asm_jump_indirect(code, in_register(SCRATCH));

    asm_bind(code, &with_frames);
    emit_transfer_with_frames(code);
}

// Probes the table at RCX, whose mask is in RDX, for the narrow pointer in SCRATCH_2, whose hash is at
// `hash`. Leaves the index in RAX, and IF_EQUAL on a hit.
static void emit_probe(Assembler *code, Operand hash, int entry_shift) {
    Label again = {0}, done = {0};
    Operand entry = at_indexed(RCX, RAX, entry_shift, 0);
    asm_load(code, BITS_32, RAX, hash);
    asm_bind(code, &again);
    asm_alu(code, ALU_AND, BITS_32, RAX, in_register(RDX));
    asm_alu(code, ALU_CMP, BITS_32, SCRATCH_2, entry);
    asm_jump_nearby(code, IF_EQUAL, &done);
    asm_alu_immediate(code, ALU_CMP, BITS_32, entry, 1);
    asm_jump_nearby(code, IF_BELOW, &done);
    asm_unary(code, UNARY_INC, BITS_32, in_register(RAX));
    asm_jump(code, ALWAYS, &again);
    asm_bind(code, &done);
}

static void emit_borrow_registers(Assembler *code) {
    for (Register each = RAX; each <= RDX; each++) asm_push(code, in_register(each));
}

static void emit_give_back_and_return(Assembler *code) {
    for (int each = RDX; each >= RAX; each--) asm_pop(code, in_register(each));
    asm_plain(code, PLAIN_RET);
}

static void emit_is_subtype(Assembler *code) {
    Label secondary = {0};
    asm_alu_immediate(code, ALU_CMP, BITS_8, MEMBER(SCRATCH_2, Class, depth), CLASS_DISPLAY_SIZE);
    asm_jump_nearby(code, IF_EQUAL, &secondary);
    asm_push(code, in_register(RAX));
    asm_load(code, BITS_8, RAX, MEMBER(SCRATCH_2, Class, depth));
    asm_alu(code, ALU_CMP, BITS_32, SCRATCH_2, at_indexed(SCRATCH, RAX, 2, offsetof(Class, display)));
    asm_pop(code, in_register(RAX));
    asm_plain(code, PLAIN_RET);

    asm_bind(code, &secondary);
    emit_borrow_registers(code);
    asm_load(code, BITS_64, RCX, MEMBER(SCRATCH, Class, secondaries));
    asm_load(code, BITS_32, RDX, MEMBER(SCRATCH, Class, secondary_mask));
    emit_probe(code, MEMBER(SCRATCH_2, Class, hash), 2);
    emit_give_back_and_return(code);
}

static void emit_find_selector_stub(Assembler *code) {
    emit_borrow_registers(code);
    asm_load(code, BITS_64, RDX, MEMBER(SCRATCH, Class, interface_table));
    asm_move(code, BITS_32, RCX, RDX);
    asm_shift_immediate(code, SHIFT_SHR, BITS_64, in_register(RDX), 32);
    emit_probe(code, MEMBER(SCRATCH_2, Selector, hash), 3);
    asm_load_immediate(code, SCRATCH, 0);
    asm_move_if(code, IF_EQUAL, BITS_32, SCRATCH, at_indexed(RCX, RAX, 3, 4));
    emit_give_back_and_return(code);
}

void stubs_initialize(void) {
    SCOPED_ARENA(arena);
    Assembler *code = &(Assembler){.arena = &arena};
    uint32_t positions[GENERATED_STUB_COUNT];
    Label shared_body = {0};
    asm_bind(code, &shared_body);
    emit_shared_body(code);
    for (int stub = 0; stub < GENERATED_STUB_COUNT; stub++) {
        asm_align(code, 16);
        positions[stub] = code->size;
        if (stub == STUB_IS_SUBTYPE) {
            emit_is_subtype(code);
        } else if (stub == STUB_FIND_SELECTOR) {
            emit_find_selector_stub(code);
        } else {
            asm_push(code, in_register(RAX));
            asm_load_immediate(code, RAX, stub);
            asm_jump(code, ALWAYS, &shared_body);
        }
    }
    CodeAddress start = code_install_permanent(CODE_STUB, "stubs", code->bytes, code->size);
    for (int stub = 0; stub < GENERATED_STUB_COUNT; stub++) *stub_slot(stub) = start + positions[stub];
    *stub_slot(STUB_FINISH_NATIVE) = (CodeAddress)native_finish_call;
    *stub_slot(STUB_CHECK_BEFORE_NATIVE) = (CodeAddress)jni_check_before_call;
    *stub_slot(STUB_CHECK_AFTER_NATIVE) = (CodeAddress)jni_check_after_call;
}
