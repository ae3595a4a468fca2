// While any body is stepped, every dispatch goes through the tables, and all their entries lead to the code
// here. Otherwise the interpreter has no instruction that is there for stepping's sake.
#include "interp/stepping.h"

#include "base/events.h"
#include "interp/interpreter.h"
#include "interp/x64/generator.h"
#include "thread/safepoint.h"

static Mutex lock;
static _Atomic size_t request_count;
static Dispatches *handlers; // what the tables hold without stepping
static CodeAddress detours[CACHE_STATE_COUNT], stepped_call;

// MethodBody.stops. If it accounts for all of stepping_count, only its instructions are reported.
typedef struct {
    uint16_t count;
    uint16_t at[]; // for each bci
} Stops;

static Value report_step(Thread *thread, UNUSED Value first, UNUSED Value second) {
    InterpretedFrame *frame = (InterpretedFrame *)thread->java_sp;
    EVENT(InstructionReached, thread, frame->body, (int)(frame->instruction - frame->body->bytecode.code));
    return NO_VALUE;
}

static void emit_detour(Assembler *code, CacheState state) {
    Label is_stepped = {0}, may_be_stepped = {0}, goes_on = {0};
    asm_alu_immediate(code, ALU_CMP, BITS_64, THREAD_FIELD(stepped_entry), 0);
    asm_jump_nearby(code, IF_NOT_EQUAL, &is_stepped);
    asm_load(code, BITS_64, SCRATCH, FRAME(body));
    asm_alu_immediate(code, ALU_CMP, BITS_16, MEMBER(SCRATCH, MethodBody, stepping_count), 0);
    asm_jump_nearby(code, IF_NOT_EQUAL, &may_be_stepped);
    asm_bind(code, &goes_on);
    emit_table_jump(code, handlers->by_state[state]);

    asm_bind(code, &may_be_stepped);
    asm_load(code, BITS_32, SCRATCH_2, MEMBER(SCRATCH, MethodBody, stops));
    emit_jump_if_zero(code, SCRATCH_2, &is_stepped);
    asm_load(code, BITS_16, RDX, MEMBER(SCRATCH_2, Stops, count));
    asm_alu_to(code, ALU_CMP, BITS_16, MEMBER(SCRATCH, MethodBody, stepping_count), RDX);
    asm_jump_nearby(code, IF_ABOVE, &is_stepped);
    asm_move(code, BITS_64, RDX, INSTRUCTION);
    asm_alu(code, ALU_SUB, BITS_64, RDX, MEMBER(SCRATCH, MethodBody, bytecode.code));
    asm_alu_immediate(code, ALU_CMP, BITS_16, at_indexed(SCRATCH_2, RDX, 1, offsetof(Stops, at)), 0);
    asm_jump(code, IF_EQUAL, &goes_on);

    asm_bind(code, &is_stepped);
    emit_spill(code, state);
    emit_frame_stub(code, STUB_STEP);
    emit_load_frame_registers(code);
    emit_rerun(code);
}

static void prepare(void) {
    static MetaArena metaspace;
    handlers = metaspace_allocate(&metaspace, sizeof *handlers);
    *handlers = interpreter_tables->dispatch;
    interpreter_tables->rerun = handlers->by_state[CACHED_NOTHING];
    stub_define(STUB_STEP, report_step);

    SCOPED_ARENA(arena);
    Assembler code = {.arena = &arena};
    for (CacheState state = 0; state < CACHE_STATE_COUNT; state++) {
        detours[state] = code.size;
        emit_detour(&code, state);
    }
    stepped_call = code.size;
    emit_first_call_entry(&code, interpreter_stepped_entry);
    CodeAddress start = code_install_permanent(CODE_INTERPRETER, "stepping", code.bytes, code.size);
    stepped_call += start;
    for (CacheState state = 0; state < CACHE_STATE_COUNT; state++) detours[state] += start;
}

// Other threads run on meanwhile: any mixture of the old and the new words and bytes works.
static void switch_interpreter(bool is_stepping) {
    if (!handlers) prepare();
    for (CacheState state = 0; state < CACHE_STATE_COUNT; state++)
        for (Opcode opcode = 0; opcode < OPCODE_COUNT; opcode++)
            __atomic_store_n(&interpreter_tables->dispatch.by_state[state][opcode],
                             is_stepping ? detours[state] : handlers->by_state[state][opcode],
                             __ATOMIC_RELEASE);
    interpreter_switch_shortcuts(!is_stepping);
    fence_all_threads();
}

static void count_user(int change) {
    bool was_stepping = request_count > 0;
    request_count += change;
    if (was_stepping != (request_count > 0)) switch_interpreter(!was_stepping);
}

static void count_stop(MethodBody *body, int bci, int change) {
    if (!body->stops)
        body->stops =
            narrow_pointer(metaspace_allocate(&body->method->holder->realm->metaspace,
                                              sizeof(Stops) + body->bytecode.length * sizeof(uint16_t)));
    Stops *stops = widen_pointer(body->stops);
    stops->at[bci] += change;
    stops->count += change;
}

#define EVERY_INSTRUCTION (-1)

static void count_request(MethodBody *body, int bci, int change) {
    mutex_lock(&lock);
    if (bci != EVERY_INSTRUCTION) count_stop(body, bci, change);
    // An empty method has no frame unless it is stepped.
    CodeAddress entry = interpreter_entry(body);
    body->stepping_count += change;
    if (!body_is_obsolete(body))
        atomic_compare_exchange_strong(&body->method->entry, &entry, interpreter_entry(body));
    count_user(change);
    mutex_unlock(&lock);
}

void stepping_add(MethodBody *body) { count_request(body, EVERY_INSTRUCTION, 1); }
void stepping_remove(MethodBody *body) { count_request(body, EVERY_INSTRUCTION, -1); }
void stepping_add_stop(MethodBody *body, int bci) { count_request(body, bci, 1); }
void stepping_remove_stop(MethodBody *body, int bci) { count_request(body, bci, -1); }

void stepping_set_thread(Thread *thread, bool is_stepped) {
    mutex_lock(&lock);
    if (is_stepped != (thread->stepped_entry != 0)) count_user(is_stepped ? 1 : -1);
    thread->stepped_entry = is_stepped ? stepped_call : 0;
    mutex_unlock(&lock);
}

bool stepping_touches(const Class *type) {
    for (int number = 0; request_count > 0 && number < type->method_count; number++) {
        const MethodBody *body = type->methods[number].body;
        if (body && body->stepping_count) return true;
    }
    return false;
}
