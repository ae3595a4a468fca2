// Locking costs one atomic instruction and unlocking none: a thread that wants to inflate a lock that
// another holds pays for the race instead (monitor_table.c).
#include "runtime/monitor_fast.h"
#include "runtime/x64/sequences.h"

// Looking one entry below an empty stack, or two below a single entry, finds the count, 0 or 1, which is no
// object's reference.
static_assert(offsetof(Thread, lock_stack) == offsetof(Thread, lock_count) + sizeof(Ref));

// The entry at `delta` from the count in SCRATCH.
static Operand lock_stack_entry(int delta) {
    return at_indexed(THREAD_REGISTER, SCRATCH, 2, (int32_t)offsetof(Thread, lock_stack) + 4 * delta);
}

static Operand lock_byte(Register object) { return at_field(object, offsetof(Object, mark)); }

void emit_lock(Assembler *code, Register object, Label *slow) {
    Label push = {0};
    asm_load(code, BITS_32, SCRATCH, THREAD_FIELD(lock_count));
    asm_alu_immediate(code, ALU_CMP, BITS_32, in_register(SCRATCH), LOCK_STACK_SIZE);
    asm_jump(code, IF_EQUAL, slow);
    asm_alu(code, ALU_CMP, BITS_32, object, lock_stack_entry(-1));
    asm_jump_nearby(code, IF_EQUAL, &push);
    asm_load(code, BITS_8, RAX, lock_byte(object));
    asm_test_immediate(code, BITS_8, in_register(RAX), MARK_LOCK_MASK);
    asm_jump(code, IF_NOT_EQUAL, slow);
    asm_load_address(code, BITS_32, SCRATCH_2, at(RAX, MARK_THIN_LOCKED));
    asm_atomic(code, ATOMIC_COMPARE_EXCHANGE, BITS_8, lock_byte(object), SCRATCH_2);
    asm_jump(code, IF_NOT_EQUAL, slow);
    asm_bind(code, &push);
    asm_store(code, BITS_32, lock_stack_entry(0), object);
    asm_unary(code, UNARY_INC, BITS_32, in_register(SCRATCH));
    asm_store(code, BITS_32, THREAD_FIELD(lock_count), SCRATCH);
}

// The exchange writes the byte back even when it fails. Nothing is lost by that: nobody else changes the
// byte of an inflated object outside a pause, since a locked object's hash is chosen with a low bit of zero.
void emit_unlock(Assembler *code, Register object, Label *slow) {
    Label pop = {0};
    asm_load(code, BITS_32, SCRATCH, THREAD_FIELD(lock_count));
    asm_alu(code, ALU_CMP, BITS_32, object, lock_stack_entry(-1));
    asm_jump(code, IF_NOT_EQUAL, slow);
    asm_alu(code, ALU_CMP, BITS_32, object, lock_stack_entry(-2));
    asm_jump_nearby(code, IF_EQUAL, &pop);
    asm_load(code, BITS_8, SCRATCH_2, lock_byte(object));
    asm_alu_immediate(code, ALU_AND, BITS_32, in_register(SCRATCH_2), ~MARK_LOCK_MASK);
    asm_load_address(code, BITS_32, RAX, at(SCRATCH_2, MARK_THIN_LOCKED));
    asm_compare_exchange_unlocked(code, BITS_8, lock_byte(object), SCRATCH_2);
    asm_jump(code, IF_NOT_EQUAL, slow);
    asm_bind(code, &pop);
    asm_unary(code, UNARY_DEC, BITS_32, in_register(SCRATCH));
    asm_store(code, BITS_32, THREAD_FIELD(lock_count), SCRATCH);
}

// What C may change, and one more to keep the stack aligned.
static const Register saved[] = {RAX, RCX, RDX, RSI, RDI, R8, R9, SCRATCH, SCRATCH_2};

// Makes a stub first try `attempt`, which is far cheaper than the full entry into the VM.
static void prefix_stub(Stub stub, const char *name, bool (*attempt)(Thread *, Ref)) {
    SCOPED_ARENA(arena);
    Assembler code = {.arena = &arena};
    Label failed = {0};
    for (size_t i = 0; i < COUNT_OF(saved); i++) asm_push(&code, in_register(saved[i]));
    asm_move(&code, BITS_64, RDI, THREAD_REGISTER);
    asm_move(&code, BITS_32, RSI, SCRATCH);
    asm_load_immediate(&code, RAX, (int64_t)attempt);
    asm_call_indirect(&code, in_register(RAX));
    asm_test(&code, BITS_8, in_register(RAX), RAX);
    for (size_t i = COUNT_OF(saved); i-- > 0;) asm_pop(&code, in_register(saved[i]));
    asm_jump_nearby(&code, IF_EQUAL, &failed);
    asm_plain(&code, PLAIN_RET);
    asm_bind(&code, &failed);
    asm_load_immediate(&code, SCRATCH_2, (int64_t)*stub_slot(stub));
    asm_jump_indirect(&code, in_register(SCRATCH_2));
    *stub_slot(stub) = code_install_permanent(CODE_STUB, name, code.bytes, code.size);
}

void lock_stubs_initialize(void) {
    prefix_stub(STUB_LOCK, "try to lock", monitor_try_enter);
    prefix_stub(STUB_UNLOCK, "try to unlock", monitor_try_exit);
}
