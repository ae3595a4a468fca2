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
static CodeAddress detours[CACHE_STATE_COUNT];

static Value report_step(Thread *thread, UNUSED Value first, UNUSED Value second) {
    InterpretedFrame *frame = (InterpretedFrame *)thread->java_sp;
    EVENT(InstructionReached, thread, frame->body, (int)(frame->instruction - frame->body->bytecode.code));
    return NO_VALUE;
}

static void emit_detour(Assembler *code, CacheState state) {
    Label is_stepped = {0};
    asm_load(code, BITS_64, SCRATCH, FRAME(body));
    asm_alu_immediate(code, ALU_CMP, BITS_16, MEMBER(SCRATCH, MethodBody, stepping_count), 0);
    asm_jump_nearby(code, IF_NOT_EQUAL, &is_stepped);
    emit_table_jump(code, handlers->by_state[state]);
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
    CodeAddress start = code_install_permanent(CODE_INTERPRETER, "stepping", code.bytes, code.size);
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

static void count_request(MethodBody *body, int change) {
    mutex_lock(&lock);
    // An empty method has no frame unless it is stepped.
    CodeAddress entry = interpreter_entry(body);
    body->stepping_count += change;
    atomic_compare_exchange_strong(&body->method->entry, &entry, interpreter_entry(body));
    bool was_stepping = request_count > 0;
    request_count += change;
    if (was_stepping != (request_count > 0)) switch_interpreter(!was_stepping);
    mutex_unlock(&lock);
}

void stepping_add(MethodBody *body) { count_request(body, 1); }
void stepping_remove(MethodBody *body) { count_request(body, -1); }

bool stepping_touches(const Class *type) {
    for (int number = 0; request_count > 0 && number < type->method_count; number++) {
        const MethodBody *body = type->methods[number].body;
        if (body && body->stepping_count) return true;
    }
    return false;
}
