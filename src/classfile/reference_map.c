// Where an interpreted frame holds references: in the slots that got one on every path from the method's
// start. As in HotSpot's interpreter, a local keeps its object alive even after its last use.
// For tools, the same analysis follows primitives too.
#include "classfile/slot_kinds.h"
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

static void set_tag(Mapper *mapper, int local, Tag tag) {
    if (mapper->places[local]) mapper->tracer.current.slots[mapper->places[local] - 1] = tag;
}

static void store(Mapper *mapper, int local, Kind kind) {
    const Tracer *tracer = &mapper->tracer;
    set_tag(mapper, local, kind == KIND_REFERENCE || tracer->tags_primitives ? tag_of_kind(kind) : TAG_NONE);
    if (kind_info[kind].slots == 2) set_tag(mapper, local + 1, TAG_NONE);
    // Half of a long or double is nothing.
    if (tracer->tags_primitives && local > 0 &&
        kind_info[kind_of_tag(tracer->current.slots[local - 1])].slots == 2)
        set_tag(mapper, local - 1, TAG_NONE);
}

static const uint8_t stored_kinds[] = {KIND_INT, KIND_LONG, KIND_FLOAT, KIND_DOUBLE, KIND_REFERENCE};

// A handler sees the locals as they are before each instruction that it protects (JVMS 4.10.1.6).
static void step_through(Mapper *mapper, const FlowBlock *block, int bci, int end) {
    for (bool has_stored = true; bci < end;) {
        if (has_stored) tracer_reach_handlers(&mapper->tracer, block);
        Instruction instruction = instruction_decode(mapper->tracer.flow->bytecode->code, bci);
        Opcode opcode = instruction.opcode;
        has_stored = opcode >= OP_istore && opcode <= OP_astore;
        if (has_stored) store(mapper, instruction.operand, stored_kinds[opcode - OP_istore]);
        tracer_step(&mapper->tracer, instruction);
        bci += instruction.length;
    }
}

static void trace_all_blocks(Mapper *mapper) {
    Tracer *tracer = &mapper->tracer;
    for (const FlowBlock *block; (block = tracer_next_block(tracer));) {
        step_through(mapper, block, block->start, block->end);
        for (size_t i = 0; i < block->successor_count; i++) tracer_reach(tracer, block->successors[i]);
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

    trace_all_blocks(&mapper);
    tracer_enter(tracer, home);
    step_through(&mapper, home, home->start, bci);

    const Tag *tags = tracer->current.slots;
    memset(bits, 0, bit_words(bytecode->max_locals) * sizeof *bits);
    for (size_t local = 0; local < bytecode->max_locals; local++)
        if (places[local] && tags[places[local] - 1] == TAG_REFERENCE) bit_set(bits, local);
    uint32_t depth = tracer->current.count - local_count;
    for (uint32_t slot = 0; slot < depth; slot++)
        if (tags[local_count + slot] == TAG_REFERENCE) bit_set(bits, bytecode->max_locals + slot);
    return (int)depth;
}

struct SlotKinds {
    Mapper mapper;
    // Where the tracer stands. Going on from there keeps stepping through a long block linear.
    const FlowBlock *block;
    int bci;
};

SlotKinds *slot_kinds_find(Arena *arena, const Shape *shape, const Bytecode *bytecode, Text descriptor,
                           bool is_static) {
    SlotKinds *kinds = ARENA_NEW(arena, SlotKinds, 1);
    Mapper *mapper = &kinds->mapper;
    *mapper = (Mapper){tracer_start(arena, shape, flow_build(arena, bytecode, 0), bytecode->max_locals),
                       ARENA_NEW(arena, uint32_t, bytecode->max_locals + 1)};
    mapper->tracer.tags_primitives = true;
    for (uint32_t local = 0; local < bytecode->max_locals; local++) mapper->places[local] = local + 1;
    Tag *argument = mapper->tracer.entries[0].slots;
    if (!is_static) *argument++ = TAG_REFERENCE;
    for (Text type = {0}; descriptor_next_parameter(descriptor, &type);
         argument += kind_info[descriptor_kind(type)].slots)
        *argument = tag_of_kind(descriptor_kind(type));
    trace_all_blocks(mapper);
    return kinds;
}

int slot_kinds_at(SlotKinds *kinds, int bci, uint8_t *result) {
    Tracer *tracer = &kinds->mapper.tracer;
    const FlowBlock *block = &tracer->flow->blocks[tracer->flow->block_at[bci]];
    if (block != kinds->block || bci < kinds->bci) {
        tracer_enter(tracer, block);
        kinds->block = block;
        kinds->bci = block->start;
    }
    step_through(&kinds->mapper, block, kinds->bci, bci);
    kinds->bci = bci;
    for (uint32_t slot = 0; slot < tracer->current.count; slot++)
        result[slot] = kind_of_tag(tracer->current.slots[slot]);
    return (int)(tracer->current.count - tracer->local_count);
}
