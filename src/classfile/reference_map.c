// Where an interpreted frame holds references: in the slots that got one on every path from the method's
// start. As in HotSpot's interpreter, a local keeps its object alive even after its last use.
#include "classfile/tracer.h"

typedef struct {
    Tracer tracer;
    uint32_t *places; // for each local, 1 + its slot in the tracer; 0 if it never holds a reference
} Mapper;

static uint32_t choose_locals(const Bytecode *bytecode, const uint64_t *arguments, uint32_t *places) {
    for (int bci = 0; bci < (int)bytecode->length;) {
        Instruction instruction = instruction_decode(bytecode->code, bci);
        if (instruction.opcode == OP_astore) places[instruction.operand] = 1;
        bci += instruction.length;
    }
    uint32_t count = 0;
    for (size_t local = 0; local < bytecode->max_locals; local++)
        if (places[local] || bit_test(arguments, local)) places[local] = ++count;
    return count;
}

static void store(Mapper *mapper, int local, Tag tag) {
    if (mapper->places[local]) mapper->tracer.current.slots[mapper->places[local] - 1] = tag;
}

// A handler sees the locals as they are before each instruction that it protects (JVMS 4.10.1.6).
static void step_until(Mapper *mapper, const FlowBlock *block, int end) {
    bool has_stored = true;
    for (int bci = block->start; bci < end;) {
        if (has_stored) tracer_reach_handlers(&mapper->tracer, block);
        Instruction instruction = instruction_decode(mapper->tracer.flow->bytecode->code, bci);
        Opcode opcode = instruction.opcode;
        has_stored = opcode >= OP_istore && opcode <= OP_astore;
        if (has_stored) store(mapper, instruction.operand, opcode == OP_astore ? TAG_REFERENCE : TAG_NONE);
        if (opcode == OP_lstore || opcode == OP_dstore) store(mapper, instruction.operand + 1, TAG_NONE);
        tracer_step(&mapper->tracer, instruction);
        bci += instruction.length;
    }
}

int bytecode_reference_map(const Shape *shape, const Bytecode *bytecode, int bci, uint64_t *bits) {
    SCOPED_ARENA(arena);
    Flow *flow = flow_build(&arena, bytecode, 0);
    const FlowBlock *home = &flow->blocks[flow->block_at[bci]];
    assert(home->order != FLOW_UNREACHED);
    uint32_t *places = ARENA_NEW(&arena, uint32_t, bytecode->max_locals + 1);
    uint32_t local_count = choose_locals(bytecode, bits, places);
    Mapper mapper = {tracer_start(&arena, shape, flow, local_count), places};
    Tracer *tracer = &mapper.tracer;
    for (size_t local = 0; local < bytecode->max_locals; local++)
        if (bit_test(bits, local)) tracer->entries[0].slots[places[local] - 1] = TAG_REFERENCE;

    for (const FlowBlock *block; (block = tracer_next_block(tracer));) {
        step_until(&mapper, block, block->end);
        for (size_t i = 0; i < block->successor_count; i++) tracer_reach(tracer, block->successors[i]);
    }
    tracer_enter(tracer, home);
    step_until(&mapper, home, bci);

    const Tag *tags = tracer->current.slots;
    memset(bits, 0, bit_words(bytecode->max_locals) * sizeof *bits);
    for (size_t local = 0; local < bytecode->max_locals; local++)
        if (places[local] && tags[places[local] - 1] == TAG_REFERENCE) bit_set(bits, local);
    uint32_t depth = tracer->current.count - local_count;
    for (uint32_t slot = 0; slot < depth; slot++)
        if (tags[local_count + slot] == TAG_REFERENCE) bit_set(bits, bytecode->max_locals + slot);
    return (int)depth;
}
