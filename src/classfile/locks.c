// Balance is proved by naming objects: a reference gets a name when it is copied, and all that bear the name
// get a new one when it is locked. The locks that are held, and their number, are traced like more locals.
#include "classfile/locks.h"

#include "classfile/tracer.h"

#define DEEPEST_NESTING 64
// Of blocks times slots. A larger method is not looked at.
#define STATE_LIMIT (16 * MIB)

typedef struct {
    Tracer tracer;
    Tag *depth; // as a custom tag, so that paths that disagree leave TAG_NONE
    Tag *held;
} Balance;

static Tag name_of_copy(int bci) { return TAG_FIRST_CUSTOM + 2 * (Tag)bci; }
static Tag name_of_lock(int bci) { return name_of_copy(bci) + 1; }
static uint32_t lock_count(const Balance *balance) { return *balance->depth - TAG_FIRST_CUSTOM; }

static Tag copy(Tag *original, int bci) {
    return *original < TAG_FIRST_CUSTOM ? *original = name_of_copy(bci) : *original;
}

static bool is_held(const Balance *balance, Tag name) {
    for (uint32_t i = 0; i < lock_count(balance); i++)
        if (balance->held[i] == name) return true;
    return false;
}

static void rename_all(Balance *balance, Tag from, Tag to) {
    const TracedState *state = &balance->tracer.current;
    for (Tag *slot = state->slots; slot < state->slots + state->count; slot++)
        if (*slot == from && slot != balance->depth) *slot = to;
}

static bool lock(Balance *balance, Tag name, int bci) {
    if (name < TAG_FIRST_CUSTOM || lock_count(balance) == DEEPEST_NESTING) return false;
    bool is_again = is_held(balance, name);
    balance->held[lock_count(balance)] = name;
    ++*balance->depth;
    if (!is_again) rename_all(balance, name, name_of_lock(bci));
    return true;
}

static bool unlock(Balance *balance, Tag name) {
    if (name < TAG_FIRST_CUSTOM || lock_count(balance) == 0) return false;
    --*balance->depth;
    if (balance->held[lock_count(balance)] != name) return false;
    balance->held[lock_count(balance)] = TAG_NONE;
    if (!is_held(balance, name)) rename_all(balance, name, TAG_NONE);
    return true;
}

static bool may_throw(const Shape *shape, Instruction instruction) {
    switch (instruction.opcode) {
    case OP_ldc_w:
        return shape_tag(shape, instruction.operand) > CONSTANT_Double &&
               shape_tag(shape, instruction.operand) != CONSTANT_String;
    case OP_iaload ... OP_saload:
    case OP_iastore ... OP_sastore:
    case OP_idiv ... OP_ldiv:
    case OP_irem ... OP_lrem:
    case OP_getstatic ... OP_monitorenter:
    case OP_multianewarray: return true;
    default: return false;
    }
}

// False if the exception could leave the method with a lock.
static bool reach_handlers(Balance *balance, const FlowBlock *block) {
    const Tracer *tracer = &balance->tracer;
    FlowBlock reached = *block;
    bool catches_all = false;
    for (reached.handler_count = 0; reached.handler_count < block->handler_count && !catches_all;) {
        int type =
            bytecode_handler(tracer->flow->bytecode, block->handlers[reached.handler_count++]).catch_type;
        catches_all = !type || text_equal(shape_text(tracer->shape, type), TEXT("java/lang/Throwable"));
    }
    tracer_reach_handlers(&balance->tracer, &reached);
    return catches_all || lock_count(balance) == 0;
}

static bool step(Balance *balance, Instruction instruction, int bci) {
    TracedState *state = &balance->tracer.current;
    Tag *top = &state->slots[state->count - 1];
    switch (instruction.opcode) {
    case OP_aload: state->slots[state->count++] = copy(&state->slots[instruction.operand], bci); return true;
    case OP_dup: state->slots[state->count++] = copy(top, bci); return true;
    case OP_astore: state->slots[instruction.operand] = state->slots[--state->count]; return true;
    case OP_monitorenter: return lock(balance, state->slots[--state->count], bci);
    case OP_monitorexit: return unlock(balance, state->slots[--state->count]);
    case OP_ireturn ... OP_return: return lock_count(balance) == 0;
    default: tracer_step(&balance->tracer, instruction); return true;
    }
}

static bool trace_block(Balance *balance, const FlowBlock *block) {
    Tracer *tracer = &balance->tracer;
    if (*balance->depth == TAG_NONE) return false;
    for (int bci = block->start; bci < block->end;) {
        Instruction instruction = instruction_decode(tracer->flow->bytecode->code, bci);
        if (may_throw(tracer->shape, instruction) && !reach_handlers(balance, block)) return false;
        if (!step(balance, instruction, bci)) return false;
        bci += instruction.length;
    }
    for (int i = 0; i < block->successor_count; i++) tracer_reach(tracer, block->successors[i]);
    return true;
}

static bool uses_locks(const Bytecode *bytecode) {
    const uint8_t *code = bytecode->code;
    if (!memchr(code, OP_monitorenter, bytecode->length) && !memchr(code, OP_monitorexit, bytecode->length))
        return false;
    for (int bci = 0; bci < bytecode->length; bci += instruction_length(code, bci))
        if (code[bci] == OP_monitorenter || code[bci] == OP_monitorexit) return true;
    return false;
}

bool locks_are_balanced(const Shape *shape, const Bytecode *bytecode) {
    if (!uses_locks(bytecode)) return true;
    SCOPED_ARENA(arena);
    const Flow *flow = flow_build(&arena, bytecode, 0);
    uint32_t traced = bytecode->max_locals + 1U + DEEPEST_NESTING;
    if ((size_t)flow->block_count * (traced + bytecode->max_stack) > STATE_LIMIT) return false;
    Balance balance = {.tracer = tracer_start(&arena, shape, flow, traced)};
    balance.depth = &balance.tracer.current.slots[bytecode->max_locals];
    balance.held = balance.depth + 1;
    balance.tracer.entries[0].slots[bytecode->max_locals] = TAG_FIRST_CUSTOM;
    for (const FlowBlock *block; (block = tracer_next_block(&balance.tracer));)
        if (!trace_block(&balance, block)) return false;
    return true;
}

int local_locked_under(const Bytecode *bytecode, size_t handler, int bci) {
    ExceptionHandler entry = bytecode_handler(bytecode, handler);
    if (entry.catch_type || bci < entry.start || bci >= entry.end) return -1;
    bci = entry.target;
    Instruction instruction = instruction_decode(bytecode->code, bci);
    if (instruction.opcode == OP_astore)
        instruction = instruction_decode(bytecode->code, bci += instruction.length);
    bool unlocks =
        instruction.opcode == OP_aload && bytecode->code[bci + instruction.length] == OP_monitorexit;
    return unlocks ? instruction.operand : -1;
}
