// Where an interpreted frame holds references. Locals need no types: verification has shown that one that
// will be read by aload holds a reference. The operand stack is traced from the method's start.
#include "classfile/tracer.h"

static void step_until(Tracer *tracer, int bci, int end) {
    while (bci < end) {
        Instruction instruction = instruction_decode(tracer->flow->bytecode->code, bci);
        tracer_step(tracer, instruction);
        bci += instruction.length;
    }
}

int bytecode_reference_map(const Shape *shape, const Bytecode *bytecode, int bci, uint64_t *bits) {
    SCOPED_ARENA(arena);
    Flow *flow = flow_build(&arena, bytecode, 0);
    flow_find_liveness(&arena, flow, true);
    const FlowBlock *home = &flow->blocks[flow->block_at[bci]];
    assert(home->order != FLOW_UNREACHED);
    const uint64_t *live =
        flow_live_in_block(&arena, flow, home) + (size_t)(bci - home->start) * flow->live_words;
    for (size_t word = 0; word < flow->live_words; word++) bits[word] |= live[word];

    Tracer tracer = tracer_start(&arena, shape, flow, 0);
    for (const FlowBlock *block; (block = tracer_next_block(&tracer));) {
        tracer_reach_handlers(&tracer, block);
        step_until(&tracer, block->start, block->end);
        for (size_t i = 0; i < block->successor_count; i++) tracer_reach(&tracer, block->successors[i]);
    }
    tracer_enter(&tracer, home);
    step_until(&tracer, home->start, bci);
    for (uint32_t slot = 0; slot < tracer.current.count; slot++)
        if (tracer.current.slots[slot] == TAG_REFERENCE) bit_set(bits, bytecode->max_locals + slot);
    return (int)tracer.current.count;
}
