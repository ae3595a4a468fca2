// Locking costs one atomic instruction and unlocking none: a thread that wants to inflate a lock that
// another holds pays for the race instead (monitor_table.c).
#include "runtime/monitors/monitor_fast.h"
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

// Before STUB_LOCK and STUB_UNLOCK enter the VM, which is dear, they try two things. Each returns from the
// stub if it succeeds, and keeps the object in SCRATCH if not.

#define MONITOR_FIELD(name) at(SCRATCH_2, (int32_t)offsetof(Monitor, name))

// First, the monitor that the thread has just used, which is put in SCRATCH_2.
static void emit_find_recent(Assembler *code, Label *failed) {
    asm_alu(code, ALU_CMP, BITS_32, SCRATCH, THREAD_FIELD(recent_object));
    asm_jump_nearby(code, IF_NOT_EQUAL, failed);
    asm_load(code, BITS_64, SCRATCH_2, THREAD_FIELD(recent_monitor));
}

// Flips MONITOR_LOCKED from `before`, unless unlocking must wake a thread; leaves IF_EQUAL if it did.
static void emit_flip_locked(Assembler *code, int32_t before) {
    asm_push(code, in_register(RAX));
    asm_load(code, BITS_32, RAX, MONITOR_FIELD(state));
    if (before == MONITOR_LOCKED) {
        // Expecting another state makes the exchange fail.
        asm_load_immediate(code, SCRATCH, MONITOR_LOCKED);
        asm_alu_immediate(code, ALU_CMP, BITS_32, in_register(RAX), MONITOR_LOCKED | MONITOR_QUEUED);
        asm_move_if(code, IF_EQUAL, BITS_32, RAX, in_register(SCRATCH));
    } else {
        asm_alu_immediate(code, ALU_AND, BITS_32, in_register(RAX), ~MONITOR_LOCKED);
    }
    asm_load_address(code, BITS_32, SCRATCH, at(RAX, before ? -MONITOR_LOCKED : MONITOR_LOCKED));
    asm_atomic(code, ATOMIC_COMPARE_EXCHANGE, BITS_32, MONITOR_FIELD(state), SCRATCH);
    asm_pop(code, in_register(RAX));
    asm_load(code, BITS_32, SCRATCH, THREAD_FIELD(recent_object));
}

static void emit_compare_owner(Assembler *code) {
    asm_load(code, BITS_64, SCRATCH, THREAD_FIELD(lock_owner));
    asm_alu(code, ALU_CMP, BITS_64, SCRATCH, MONITOR_FIELD(owner));
    asm_load(code, BITS_32, SCRATCH, THREAD_FIELD(recent_object));
}

static void emit_become_owner(Assembler *code) {
    asm_load(code, BITS_64, SCRATCH, THREAD_FIELD(lock_owner));
    asm_store(code, BITS_64, MONITOR_FIELD(owner), SCRATCH);
    asm_load(code, BITS_32, SCRATCH, THREAD_FIELD(recent_object));
}

static void emit_lock_recent(Assembler *code) {
    Label failed = {0}, is_again = {0};
    emit_find_recent(code, &failed);
    emit_compare_owner(code);
    asm_jump_nearby(code, IF_EQUAL, &is_again);
    emit_flip_locked(code, 0);
    asm_jump_nearby(code, IF_NOT_EQUAL, &failed);
    emit_become_owner(code);
    asm_unary(code, UNARY_INC, BITS_32, THREAD_FIELD(monitor_count));
    asm_plain(code, PLAIN_RET);
    asm_bind(code, &is_again);
    asm_unary(code, UNARY_INC, BITS_64, MONITOR_FIELD(recursions));
    asm_plain(code, PLAIN_RET);
    asm_bind(code, &failed);
}

static void emit_unlock_recent(Assembler *code) {
    Label failed = {0}, awaited = {0}, is_again = {0};
    emit_find_recent(code, &failed);
    emit_compare_owner(code);
    asm_jump_nearby(code, IF_NOT_EQUAL, &failed);
    asm_alu_immediate(code, ALU_CMP, BITS_64, MONITOR_FIELD(recursions), 0);
    asm_jump_nearby(code, IF_NOT_EQUAL, &is_again);
    asm_store_immediate(code, BITS_64, MONITOR_FIELD(owner), 0);
    emit_flip_locked(code, MONITOR_LOCKED);
    asm_jump_nearby(code, IF_NOT_EQUAL, &awaited);
    asm_unary(code, UNARY_DEC, BITS_32, THREAD_FIELD(monitor_count));
    asm_plain(code, PLAIN_RET);
    asm_bind(code, &is_again);
    asm_unary(code, UNARY_DEC, BITS_64, MONITOR_FIELD(recursions));
    asm_plain(code, PLAIN_RET);
    asm_bind(code, &awaited);
    emit_become_owner(code);
    asm_bind(code, &failed);
}

// Second, a function of monitor_fast.c. These are what C may change, and one more to keep the stack aligned.
static const Register saved[] = {RAX, RCX, RDX, RSI, RDI, R8, R9, SCRATCH, SCRATCH_2};

static void emit_attempt(Assembler *code, bool (*attempt)(Thread *, Ref)) {
    Label failed = {0};
    for (size_t i = 0; i < COUNT_OF(saved); i++) asm_push(code, in_register(saved[i]));
    asm_move(code, BITS_64, RDI, THREAD_REGISTER);
    asm_move(code, BITS_32, RSI, SCRATCH);
    asm_load_immediate(code, RAX, (int64_t)attempt);
    asm_call_indirect(code, in_register(RAX));
    asm_test(code, BITS_8, in_register(RAX), RAX);
    for (size_t i = COUNT_OF(saved); i-- > 0;) asm_pop(code, in_register(saved[i]));
    asm_jump_nearby(code, IF_EQUAL, &failed);
    asm_plain(code, PLAIN_RET);
    asm_bind(code, &failed);
}

static void prefix_stub(Stub stub, const char *name, void (*emit_recent)(Assembler *),
                        bool (*attempt)(Thread *, Ref)) {
    SCOPED_ARENA(arena);
    Assembler code = {.arena = &arena};
    emit_recent(&code);
    emit_attempt(&code, attempt);
    asm_load_immediate(&code, SCRATCH_2, (int64_t)*stub_slot(stub));
    asm_jump_indirect(&code, in_register(SCRATCH_2));
    *stub_slot(stub) = code_install_permanent(CODE_STUB, name, code.bytes, code.size);
}

void lock_stubs_initialize(void) {
    prefix_stub(STUB_LOCK, "try to lock", emit_lock_recent, monitor_try_enter);
    prefix_stub(STUB_UNLOCK, "try to unlock", emit_unlock_recent, monitor_try_exit);
}
