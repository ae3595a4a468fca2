#include "gc/x64/sequences.h"

#include "gc/allocation.h"
#include "gc/cards.h"
#include "gc/collector.h"
#include "gc/marks.h"
#include "model/code.h"

#define ALLOCATION_TOP at(THREAD_REGISTER, (int32_t)offsetof(Thread, allocation_top))
#define ALLOCATION_END at(THREAD_REGISTER, (int32_t)offsetof(Thread, allocation_end))
#define IS_MARKING at(THREAD_REGISTER, (int32_t)offsetof(Thread, is_marking))

// The last word of the stub table's range, far from the stubs, so its page is touched only by a marking.
#define SNAPSHOT_HELPER_SLOT ((CodeAddress *)ROOT_SLOTS_START - 1)

static Operand class_field(ClassOperand type, size_t offset) {
    return type.constant ? at_address((const char *)type.constant + offset) : at(type.in, (int32_t)offset);
}

// Takes the memory from SCRATCH to SCRATCH_2. It is zeroed already, and so is a new object's mark word.
static void emit_claim(Assembler *code, ClassOperand type, Label *slow) {
    asm_alu(code, ALU_CMP, BITS_64, SCRATCH_2, ALLOCATION_END);
    asm_jump(code, IF_ABOVE, slow);
    asm_store(code, BITS_64, ALLOCATION_TOP, SCRATCH_2);
    // Zeroing the next buffer would wait for memory; fetched from here, it comes while the program computes.
    asm_prefetch(code, at(SCRATCH_2, ALLOCATION_BUFFER_SIZE));
    if (type.constant)
        asm_store_immediate(code, BITS_32, at(SCRATCH, 0), asm_address(code, type.constant));
    else
        asm_store(code, BITS_32, at(SCRATCH, 0), type.in);
}

static void emit_encode_new_object(Assembler *code, Register result) {
    asm_shift_immediate(code, SHIFT_SHR, BITS_64, in_register(SCRATCH), 3);
    asm_move(code, BITS_32, result, SCRATCH);
}

void emit_allocate_instance(Assembler *code, Register result, ClassOperand type, Label *slow) {
    uint32_t size =
        type.constant && !type.may_be_unready ? type.constant->allocation_size : SLOW_ALLOCATION_SIZE;
    asm_load(code, BITS_64, SCRATCH, ALLOCATION_TOP);
    if (size != SLOW_ALLOCATION_SIZE) {
        asm_load_address(code, BITS_64, SCRATCH_2, at(SCRATCH, (int32_t)size));
    } else {
        asm_load(code, BITS_32, SCRATCH_2, class_field(type, offsetof(Class, allocation_size)));
        asm_alu(code, ALU_ADD, BITS_64, SCRATCH_2, in_register(SCRATCH));
    }
    emit_claim(code, type, slow);
    emit_encode_new_object(code, result);
}

// Leaves the array's start in SCRATCH, and in SCRATCH_2 its end plus seven.
static void emit_measure_unknown_array(Assembler *code, ClassOperand type, Register length) {
    asm_move(code, BITS_64, SCRATCH, RCX);
    asm_move(code, BITS_32, SCRATCH_2, length);
    asm_load(code, BITS_8, RCX, class_field(type, offsetof(Class, element_shift)));
    asm_shift_by_cl(code, SHIFT_SHL, BITS_64, in_register(SCRATCH_2));
    asm_move(code, BITS_64, RCX, SCRATCH);
    asm_load(code, BITS_32, SCRATCH, class_field(type, offsetof(Class, instance_size)));
    asm_alu(code, ALU_ADD, BITS_64, SCRATCH_2, in_register(SCRATCH));
    asm_load(code, BITS_64, SCRATCH, ALLOCATION_TOP);
    asm_load_address(code, BITS_64, SCRATCH_2, at_indexed(SCRATCH, SCRATCH_2, 0, OBJECT_ALIGNMENT - 1));
}

// A negative length needs no test: zero-extended, it is too long for any buffer.
void emit_allocate_array(Assembler *code, Register result, ClassOperand type, Register length, Label *slow) {
    bool is_aligned = type.constant && type.constant->element_shift == 3;
    if (type.constant) {
        int32_t rest = (int32_t)type.constant->instance_size + (is_aligned ? 0 : OBJECT_ALIGNMENT - 1);
        asm_load(code, BITS_64, SCRATCH, ALLOCATION_TOP);
        asm_load_address(code, BITS_64, SCRATCH_2,
                         at_indexed(SCRATCH, length, type.constant->element_shift, rest));
    } else {
        emit_measure_unknown_array(code, type, length);
    }
    if (!is_aligned) asm_alu_immediate(code, ALU_AND, BITS_64, in_register(SCRATCH_2), -OBJECT_ALIGNMENT);
    emit_claim(code, type, slow);
    asm_store(code, BITS_32, at(SCRATCH, ARRAY_LENGTH_OFFSET), length);
    emit_encode_new_object(code, result);
}

static bool serves_every_collector;

void emit_barriers_of_every_collector(void) { serves_every_collector = true; }

static void emit_keep_overwritten(Assembler *code, const Detour *detour) {
    asm_load_address(code, BITS_64, SCRATCH, detour->operand);
    asm_call_indirect(code, at_address(SNAPSHOT_HELPER_SLOT));
}

static bool needs_snapshot_barrier(void) { return collector->marks_snapshot || serves_every_collector; }

void emit_before_reference_store(Assembler *code, Operand slot) {
    if (!needs_snapshot_barrier()) return;
    asm_alu_immediate(code, ALU_CMP, BITS_8, IS_MARKING, 0);
    asm_bind(code, asm_detour(code, IF_NOT_EQUAL, (Detour){emit_keep_overwritten, .operand = slot}));
}

void emit_jump_if_marking(Assembler *code, Label *marking) {
    if (!needs_snapshot_barrier()) return;
    asm_alu_immediate(code, ALU_CMP, BITS_8, IS_MARKING, 0);
    asm_jump(code, IF_NOT_EQUAL, marking);
}

void emit_after_reference_store(Assembler *code, Operand slot) {
    if (slot.base == NO_REGISTER && slot.shift == 3) { // a field: stay with the shorter, compressed address
        asm_load_address(code, BITS_32, SCRATCH, at(slot.index, slot.displacement >> 3));
        asm_shift_immediate(code, SHIFT_SHR, BITS_32, in_register(SCRATCH), CARD_SHIFT - 3);
    } else {
        asm_load_address(code, BITS_64, SCRATCH, slot);
        asm_shift_immediate(code, SHIFT_SHR, BITS_64, in_register(SCRATCH), CARD_SHIFT);
    }
    // One cache line has the cards of 32 KiB. Threads that always wrote would take it from each other.
    Label is_dirty = {0};
    Operand card = at(SCRATCH, (int32_t)CARD_TABLE_ORIGIN);
    asm_alu_immediate(code, ALU_CMP, BITS_8, card, CARD_DIRTY);
    asm_jump_nearby(code, IF_EQUAL, &is_dirty);
    asm_store_immediate(code, BITS_8, card, CARD_DIRTY);
    asm_bind(code, &is_dirty);
}

// marks_keep for the reference in SCRATCH, with RAX, RCX and RDX to spare.
static void emit_keep(Assembler *code, Label *done) {
    asm_move(code, BITS_32, RCX, SCRATCH);
    asm_shift_immediate(code, SHIFT_SHR, BITS_32, in_register(RCX), heap.region_shift - 3);
    asm_load_immediate(code, RAX, (int64_t)heap.marked_limits);
    asm_alu(code, ALU_CMP, BITS_32, SCRATCH, at_indexed(RAX, RCX, 2, 0));
    asm_jump(code, IF_ABOVE_EQUAL, done);

    asm_move(code, BITS_32, RCX, SCRATCH);
    asm_load_immediate(code, RDX, 1);
    asm_shift_by_cl(code, SHIFT_SHL, BITS_64, in_register(RDX));
    asm_shift_immediate(code, SHIFT_SHR, BITS_32, in_register(RCX), 6);
    asm_load_immediate(code, RAX, (int64_t)marks.bits);
    asm_load_address(code, BITS_64, RCX, at_indexed(RAX, RCX, 3, 0));
    asm_load(code, BITS_64, RAX, at(RCX, 0));
    Label retry = {0};
    asm_bind(code, &retry);
    asm_test(code, BITS_64, in_register(RAX), RDX);
    asm_jump(code, IF_NOT_EQUAL, done);
    asm_push(code, in_register(RDX));
    asm_alu(code, ALU_OR, BITS_64, RDX, in_register(RAX));
    asm_atomic(code, ATOMIC_COMPARE_EXCHANGE, BITS_64, at(RCX, 0), RDX);
    asm_pop(code, in_register(RDX));
    asm_jump(code, IF_NOT_EQUAL, &retry);

    asm_load_immediate(code, RAX, (int64_t)&marks.log_count);
    asm_load_immediate(code, RCX, 1);
    asm_atomic(code, ATOMIC_ADD, BITS_64, at(RAX, 0), RCX);
    asm_load_immediate(code, RAX, (int64_t)marks.log);
    asm_store(code, BITS_32, at_indexed(RAX, RCX, 2, 0), SCRATCH);
}

void snapshot_barrier_install(void) {
    static const Register saved[] = {RAX, RCX, RDX};
    if (*SNAPSHOT_HELPER_SLOT) return;
    SCOPED_ARENA(arena);
    Assembler *code = &(Assembler){.arena = &arena};
    Label done = {0};
    for (size_t i = 0; i < COUNT_OF(saved); i++) asm_push(code, in_register(saved[i]));
    // The store that follows may be the null check of its object.
    asm_load_immediate(code, RAX, (int64_t)HEAP_START);
    asm_alu(code, ALU_CMP, BITS_64, SCRATCH, in_register(RAX));
    asm_jump(code, IF_BELOW, &done);
    asm_load(code, BITS_32, SCRATCH, at(SCRATCH, 0));
    emit_keep(code, &done);
    asm_bind(code, &done);
    for (size_t i = COUNT_OF(saved); i-- > 0;) asm_pop(code, in_register(saved[i]));
    asm_plain(code, PLAIN_RET);
    *SNAPSHOT_HELPER_SLOT = code_install_permanent(CODE_STUB, "snapshot barrier", code->bytes, code->size);
}
