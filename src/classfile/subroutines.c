// Inlines the subroutines of old class files (JVMS 4.10.2.5).
//
// First, return addresses are traced to learn which subroutine each ret leaves, and where an address is
// still held. Then each block is copied once for every chain of calls that reaches it. A call drops out of
// the chain where its address is lost, which is how a jump or an exception leaves a subroutine. In the copy
// jsr pushes null and jumps, so that the stack looks the same, and ret jumps.
#include "base/table.h"
#include "classfile/tracer.h"

#include <stdlib.h>

#define CODE_LIMIT UINT16_MAX

typedef struct {
    Instruction last;
    uint16_t last_bci;
    Tag leaves;               // if it ends in ret: the subroutine's tag
    VECTOR(uint16_t) callers; // if it starts a subroutine: the blocks whose jsr leads here
    Tag *locals_at_call;      // if it ends in jsr
    uint16_t exit;            // if it starts a subroutine that `returns`: a block with its ret
    bool returns;
} BlockFacts;

// A block in a chain of calls. The chain is itself a copy: that of the block whose jsr was taken last.
typedef struct Copy {
    struct Copy *call; // NULL in the method's main code
    uint16_t block;
    bool is_listed, jumps_far;
    uint32_t number, position;
} Copy;

typedef struct {
    Arena *arena;
    const Bytecode *bytecode;
    const Flow *flow;
    BlockFacts *facts;
    uint16_t *traced_as; // for each local that a ret reads, one more than its slot in the tracer
    Tracer tracer;
    Table known_copies;
    VECTOR(Copy *) copies;
    bool has_failed;

    // The result is written several times: with the longest encodings, to find positions, and for good.
    bool is_estimate;
    uint16_t origin;
    VECTOR(uint8_t) code;
    VECTOR(uint16_t) origins;
    VECTOR(uint8_t) handlers;
} Inliner;

// A return address is tagged with the block that its subroutine starts at.
static Tag tag_of_call(const Inliner *inliner, uint16_t caller) {
    return TAG_FIRST_CUSTOM + inliner->flow->block_at[inliner->facts[caller].last.operand];
}

// Tracing

static uint32_t survey(Inliner *inliner) {
    uint32_t traced_count = 0;
    for (uint32_t number = 0; number < inliner->flow->block_count; number++) {
        const FlowBlock *block = &inliner->flow->blocks[number];
        BlockFacts *facts = &inliner->facts[number];
        for (int bci = block->start; bci < block->end; bci += facts->last.length) {
            facts->last = instruction_decode(inliner->bytecode->code, bci);
            facts->last_bci = bci;
        }
        int operand = facts->last.operand;
        if (facts->last.opcode == OP_jsr)
            VECTOR_PUSH(inliner->arena, &inliner->facts[inliner->flow->block_at[operand]].callers, number);
        if (facts->last.opcode == OP_ret && operand < inliner->bytecode->max_locals &&
            !inliner->traced_as[operand])
            inliner->traced_as[operand] = ++traced_count;
    }
    return traced_count;
}

static Tag *traced_local(const Inliner *inliner, int local) {
    uint16_t slot = local < inliner->bytecode->max_locals ? inliner->traced_as[local] : 0;
    return slot ? &inliner->tracer.current.slots[slot - 1] : NULL;
}

static void forget(TracedState *state, Tag tag) {
    for (uint32_t i = 0; i < state->count; i++)
        if (state->slots[i] == tag) state->slots[i] = TAG_NONE;
}

static void trace_call(Inliner *inliner, uint16_t number) {
    Tracer *tracer = &inliner->tracer;
    Tag tag = tag_of_call(inliner, number);
    const BlockFacts *subroutine = &inliner->facts[tag - TAG_FIRST_CUSTOM];
    size_t size = tracer->local_count * sizeof(Tag);
    forget(&tracer->current, tag); // of an earlier call that never returned
    inliner->facts[number].locals_at_call = arena_copy(inliner->arena, tracer->current.slots, size);
    tracer->current.slots[tracer->current.count - 1] = tag;
    tracer_reach(tracer, tag - TAG_FIRST_CUSTOM);
    if (subroutine->returns) tracer_revisit(tracer, subroutine->exit);
}

// Callers may hold different addresses in the locals that the subroutine leaves alone; each gets its own
// back.
static void trace_return(Inliner *inliner, uint16_t number) {
    Tracer *tracer = &inliner->tracer;
    const Tag *address = traced_local(inliner, inliner->facts[number].last.operand);
    Tag tag = inliner->facts[number].leaves = address ? *address : TAG_NONE;
    if (tag < TAG_FIRST_CUSTOM) return;
    BlockFacts *subroutine = &inliner->facts[tag - TAG_FIRST_CUSTOM];
    subroutine->returns = true;
    subroutine->exit = number;
    forget(&tracer->current, tag);
    size_t size = tracer->local_count * sizeof(Tag);
    const Tag *at_return = arena_copy(inliner->arena, tracer->current.slots, size);
    for (uint32_t i = 0; i < subroutine->callers.count; i++) {
        uint16_t caller = subroutine->callers.items[i];
        const Tag *at_call = inliner->facts[caller].locals_at_call;
        if (!at_call || caller + 1U == inliner->flow->block_count) continue;
        for (uint32_t slot = 0; slot < tracer->local_count; slot++)
            tracer->current.slots[slot] = at_call[slot] >= TAG_FIRST_CUSTOM ? at_call[slot] : at_return[slot];
        tracer_reach(tracer, caller + 1);
    }
}

static void trace_block(Inliner *inliner, const FlowBlock *block) {
    Tracer *tracer = &inliner->tracer;
    uint16_t number = block - inliner->flow->blocks;
    tracer_reach_handlers(tracer, block);
    for (int bci = block->start; bci < block->end;) {
        Instruction instruction = instruction_decode(inliner->bytecode->code, bci);
        bci += instruction.length;
        Tag *local = opcode_info[instruction.opcode].flags & OPCODE_STORES
                         ? traced_local(inliner, instruction.operand)
                         : NULL;
        if (local)
            *local =
                instruction.opcode == OP_astore ? tracer->current.slots[tracer->current.count - 1] : TAG_NONE;
        if (local && bci < block->end) tracer_reach_handlers(tracer, block);
        tracer_step(tracer, instruction);
    }
    if (inliner->facts[number].last.opcode == OP_jsr)
        trace_call(inliner, number);
    else if (inliner->facts[number].last.opcode == OP_ret)
        trace_return(inliner, number);
    else
        for (size_t i = 0; i < block->successor_count; i++) tracer_reach(tracer, block->successors[i]);
}

// Copying

static bool is_same_copy(const void *item, const void *key) {
    const Copy *a = item, *b = key;
    return a->call == b->call && a->block == b->block;
}

static Copy *copy_in_chain(Inliner *inliner, Copy *call, uint16_t block) {
    Copy key = {.call = call, .block = block, .number = inliner->known_copies.count + 1};
    uint32_t hash = hash_word((uint64_t)(call ? call->number : 0) << 16 | block);
    Copy *copy = table_find(&inliner->known_copies, hash, is_same_copy, &key);
    if (copy) return copy;
    copy = arena_copy(inliner->arena, &key, sizeof key);
    table_insert(&inliner->known_copies, hash, copy);
    if (key.number > 4 * CODE_LIMIT) inliner->has_failed = true;
    return copy;
}

static bool may_return(const Inliner *inliner, const Copy *call, uint16_t block) {
    Tag tag = tag_of_call(inliner, call->block);
    const TracedState *entry = &inliner->tracer.entries[block];
    if (!inliner->facts[tag - TAG_FIRST_CUSTOM].returns) return false;
    for (uint32_t i = 0; i < entry->count; i++)
        if (entry->slots[i] == tag) return true;
    return false;
}

// The chain without the calls that cannot return once `block` is reached, and without those of `replaced`.
static Copy *prune(Inliner *inliner, Copy *chain, uint16_t block, Tag replaced) {
    SCOPED_ARENA(arena);
    VECTOR(uint16_t) kept = {0};
    for (; chain; chain = chain->call)
        if (tag_of_call(inliner, chain->block) != replaced && may_return(inliner, chain, block))
            VECTOR_PUSH(&arena, &kept, chain->block);
    while (kept.count > 0) chain = copy_in_chain(inliner, chain, kept.items[--kept.count]);
    return chain;
}

// The copy that control reaches when it goes to `bci` with that chain.
static Copy *copy_at(Inliner *inliner, Copy *chain, int bci) {
    uint16_t block = inliner->flow->block_at[bci];
    Copy *copy = copy_in_chain(inliner, prune(inliner, chain, block, TAG_NONE), block);
    if (!copy->is_listed) VECTOR_PUSH(inliner->arena, &inliner->copies, copy);
    copy->is_listed = true;
    return copy;
}

// Where the jump, jsr or ret at the end of a copy leads.
static Copy *jump_target(Inliner *inliner, Copy *copy) {
    const BlockFacts *facts = &inliner->facts[copy->block];
    Copy *chain = copy->call;
    if (facts->last.opcode == OP_jsr) {
        chain = prune(inliner, chain, copy->block, tag_of_call(inliner, copy->block));
        chain = copy_in_chain(inliner, chain, copy->block);
    }
    if (facts->last.opcode != OP_ret) return copy_at(inliner, chain, facts->last.operand);
    while (chain && tag_of_call(inliner, chain->block) != facts->leaves) chain = chain->call;
    if (chain && chain->block + 1U < inliner->flow->block_count)
        return copy_at(inliner, chain->call, inliner->flow->blocks[chain->block].end);
    inliner->has_failed = true;
    return copy;
}

// Writing

static void put_byte(Inliner *inliner, uint8_t value) {
    VECTOR_PUSH(inliner->arena, &inliner->code, value);
    VECTOR_PUSH(inliner->arena, &inliner->origins, inliner->origin);
}

static void put_number(Inliner *inliner, uint32_t value, int size) {
    while (size-- > 0) put_byte(inliner, value >> 8 * size);
}

static void put_original(Inliner *inliner, int bci, int length) {
    inliner->origin = bci;
    for (int i = 0; i < length; i++) put_byte(inliner, inliner->bytecode->code[bci + i]);
}

static void put_jump(Inliner *inliner, Copy *from, Opcode opcode, const Copy *target) {
    if (from->jumps_far && opcode != OP_goto) {
        // Opposite conditions are neighbours; the opposite one skips a far jump.
        put_byte(inliner, opcode >= OP_ifnull ? opcode ^ 1 : ((opcode + 1) ^ 1) - 1);
        put_number(inliner, 3 + 5, 2);
    }
    uint32_t distance = target->position - inliner->code.count;
    put_byte(inliner, from->jumps_far ? OP_goto_w : opcode);
    put_number(inliner, distance, from->jumps_far ? 4 : 2);
}

static void put_switch(Inliner *inliner, Copy *copy) {
    const BlockFacts *facts = &inliner->facts[copy->block];
    const uint8_t *code = inliner->bytecode->code, *operands = code + switch_operands(facts->last_bci);
    int position = (int)inliner->code.count;
    put_byte(inliner, facts->last.opcode);
    put_number(inliner, 0, inliner->is_estimate ? 3 : switch_operands(position) - position - 1);
    put_number(inliner, jump_target(inliner, copy)->position - position, 4);
    put_number(inliner, read_u4(operands + 4), 4);
    if (facts->last.opcode == OP_tableswitch) put_number(inliner, read_u4(operands + 8), 4);
    for (int i = 0; i < facts->last.second; i++) {
        SwitchCase entry = instruction_switch_case(code, facts->last_bci, i);
        if (facts->last.opcode == OP_lookupswitch) put_number(inliner, entry.key, 4);
        put_number(inliner, copy_at(inliner, copy->call, entry.target)->position - position, 4);
    }
}

static void put_handlers(Inliner *inliner, const Copy *copy) {
    const FlowBlock *block = &inliner->flow->blocks[copy->block];
    for (size_t i = 0; i < block->handler_count; i++) {
        ExceptionHandler handler = bytecode_handler(inliner->bytecode, block->handlers[i]);
        uint16_t fields[] = {copy->position, inliner->code.count,
                             copy_at(inliner, copy->call, handler.target)->position, handler.catch_type};
        for (size_t byte = 0; byte < 8; byte++)
            VECTOR_PUSH(inliner->arena, &inliner->handlers, fields[byte / 2] >> (byte % 2 ? 0 : 8));
    }
}

// The copy that this one falls into, or NULL.
static Copy *fall_through(Inliner *inliner, const Copy *copy) {
    Opcode opcode = inliner->facts[copy->block].last.opcode;
    int end = inliner->flow->blocks[copy->block].end;
    if (opcode == OP_jsr || opcode_info[opcode].flags & OPCODE_STOPS || end == inliner->bytecode->length)
        return NULL;
    return copy_at(inliner, copy->call, end);
}

static bool has_jump(Opcode opcode) { return opcode == OP_ret || opcode_info[opcode].flags & OPCODE_JUMPS; }

static void put_copy(Inliner *inliner, Copy *copy, const Copy *next) {
    const BlockFacts *facts = &inliner->facts[copy->block];
    Opcode opcode = facts->last.opcode;
    copy->position = inliner->code.count;
    for (int bci = inliner->flow->blocks[copy->block].start, length; bci < facts->last_bci; bci += length)
        put_original(inliner, bci, length = instruction_length(inliner->bytecode->code, bci));
    inliner->origin = facts->last_bci;
    if (opcode == OP_jsr) put_byte(inliner, OP_aconst_null);
    if (opcode_is_switch(opcode))
        put_switch(inliner, copy);
    else if (has_jump(opcode))
        put_jump(inliner, copy, opcode == OP_jsr || opcode == OP_ret ? OP_goto : opcode,
                 jump_target(inliner, copy));
    else
        put_original(inliner, facts->last_bci, facts->last.length);
    put_handlers(inliner, copy); // the jump below sees the state after a store, which they may not expect
    const Copy *following = fall_through(inliner, copy);
    if (following && following != next) put_jump(inliner, copy, OP_goto, following);
}

// While it runs for the first time, this also discovers the copies.
static void put_copies(Inliner *inliner) {
    inliner->code.count = inliner->origins.count = inliner->handlers.count = 0;
    for (uint32_t i = 0; i < inliner->copies.count && !inliner->has_failed; i++) {
        Copy *copy = inliner->copies.items[i];
        copy->jumps_far |= inliner->is_estimate;
        put_copy(inliner, copy, i + 1 < inliner->copies.count ? inliner->copies.items[i + 1] : NULL);
        uint32_t code_limit = inliner->is_estimate ? 8 * CODE_LIMIT : CODE_LIMIT;
        if (inliner->code.count > code_limit || inliner->handlers.count / 8 > UINT16_MAX)
            inliner->has_failed = true;
    }
}

static int compare_copies(const void *left, const void *right) {
    const Copy *a = *(Copy *const *)left, *b = *(Copy *const *)right;
    int by_chain = (int)(a->call ? a->call->number : 0) - (int)(b->call ? b->call->number : 0);
    return by_chain ? by_chain : a->block - b->block;
}

static bool is_far(const Copy *from, uint32_t end, const Copy *target) {
    return target && (target->position > from->position + INT16_MAX || target->position + INT16_MAX < end);
}

// Jumps can only be shorter than in the estimate.
static void choose_jumps(Inliner *inliner) {
    for (uint32_t i = 0; i < inliner->copies.count; i++) {
        Copy *copy = inliner->copies.items[i];
        uint32_t end =
            i + 1 < inliner->copies.count ? inliner->copies.items[i + 1]->position : inliner->code.count;
        const Copy *target =
            has_jump(inliner->facts[copy->block].last.opcode) ? jump_target(inliner, copy) : NULL;
        copy->jumps_far = is_far(copy, end, target) || is_far(copy, end, fall_through(inliner, copy));
    }
}

static void write_code(Inliner *inliner) {
    copy_at(inliner, NULL, 0);
    inliner->is_estimate = true;
    put_copies(inliner);
    if (inliner->has_failed) return;
    qsort(inliner->copies.items, inliner->copies.count, sizeof(Copy *), compare_copies);
    put_copies(inliner);
    choose_jumps(inliner);
    inliner->is_estimate = false;
    put_copies(inliner);
    put_copies(inliner);
}

static bool has_subroutines(const Bytecode *bytecode) {
    for (int bci = 0; bci < bytecode->length; bci += instruction_length(bytecode->code, bci))
        if (bytecode->code[bci] == OP_jsr || bytecode->code[bci] == OP_jsr_w) return true;
    return false;
}

static void *keep(Arena *arena, const void *items, size_t size) {
    return size ? arena_copy(arena, items, size) : NULL;
}

bool bytecode_inline_subroutines(Arena *arena, const Shape *shape, Bytecode *bytecode) {
    if (shape->major_version >= JAVA(7) || !has_subroutines(bytecode)) return true;
    SCOPED_ARENA(scratch);
    Inliner inliner = {.arena = &scratch, .bytecode = bytecode, .flow = flow_build(&scratch, bytecode, 0)};
    inliner.facts = ARENA_NEW(&scratch, BlockFacts, inliner.flow->block_count);
    inliner.traced_as = ARENA_NEW(&scratch, uint16_t, bytecode->max_locals);
    inliner.tracer = tracer_start(&scratch, shape, inliner.flow, survey(&inliner));
    for (const FlowBlock *block; (block = tracer_next_block(&inliner.tracer));) trace_block(&inliner, block);
    write_code(&inliner);
    table_release(&inliner.known_copies);
    if (inliner.has_failed) return false;

    bytecode->length = inliner.code.count;
    bytecode->code = keep(arena, inliner.code.items, inliner.code.count);
    bytecode->origins = keep(arena, inliner.origins.items, inliner.origins.count * sizeof(uint16_t));
    bytecode->handler_count = inliner.handlers.count / 8;
    bytecode->handlers = keep(arena, inliner.handlers.items, inliner.handlers.count);
    return true;
}
