// Cuts bytecode into blocks and connects them.
#include "classfile/flow_loops.h"

// Marks in `block_at` where blocks start, and returns their number.
static uint32_t mark_blocks(const Bytecode *bytecode, uint16_t *starts, int entry_bci) {
    const uint8_t *code = bytecode->code;
    starts[0] = starts[entry_bci] = 1;
    for (int bci = 0, next; bci < bytecode->length; bci = next) {
        const OpcodeInfo *info = &opcode_info[code[bci]];
        next = bci + info->length;
        if (LIKELY(info->length && !(info->flags & (OPCODE_JUMPS | OPCODE_STOPS)))) continue;
        Instruction instruction = instruction_decode(code, bci);
        unsigned flags = opcode_info[instruction.opcode].flags;
        next = bci + instruction.length;
        if (flags & (OPCODE_JUMPS | OPCODE_STOPS)) starts[next] = 1;
        if (!(flags & OPCODE_JUMPS)) continue;
        starts[instruction.operand] = 1;
        for (int i = 0; i < instruction.second; i++) starts[instruction_switch_case(code, bci, i).target] = 1;
    }
    for (size_t i = 0; i < bytecode->handler_count; i++) {
        ExceptionHandler handler = bytecode_handler(bytecode, i);
        starts[handler.start] = starts[handler.end] = starts[handler.target] = 1;
    }
    uint32_t count = 0;
    for (int bci = 0; bci < bytecode->length; bci++) count += starts[bci];
    return count;
}

static void number_blocks(Flow *flow) {
    FlowBlock *block = flow->blocks;
    int length = flow->bytecode->length;
    for (int bci = 0, number = 0; bci < length; number++, block++) {
        *block = (FlowBlock){.start = bci, .order = FLOW_UNREACHED, .loop = FLOW_NO_LOOP};
        do flow->block_at[bci++] = number;
        while (bci < length && !flow->block_at[bci]);
        block->end = bci;
    }
}

static void list_handlers(Arena *arena, Flow *flow) {
    const Bytecode *bytecode = flow->bytecode;
    for (size_t i = 0; i < bytecode->handler_count; i++) {
        ExceptionHandler handler = bytecode_handler(bytecode, i);
        flow->blocks[flow->block_at[handler.target]].is_handler = true;
        for (size_t n = flow->block_at[handler.start]; n <= flow->block_at[handler.end - 1]; n++)
            flow->blocks[n].handler_count++;
    }
    for (FlowBlock *block = flow->blocks; block < flow->blocks + flow->block_count; block++) {
        if (block->handler_count)
            block->handlers = arena_allocate_raw(arena, block->handler_count * sizeof(uint16_t));
        block->handler_count = 0;
    }
    for (size_t i = 0; i < bytecode->handler_count; i++) {
        ExceptionHandler handler = bytecode_handler(bytecode, i);
        for (size_t n = flow->block_at[handler.start]; n <= flow->block_at[handler.end - 1]; n++)
            flow->blocks[n].handlers[flow->blocks[n].handler_count++] = i;
    }
}

// `listed_by` has, for each block, one more than the number of the last block that listed it.
static inline void add_successor(const Flow *flow, uint32_t number, int bci, uint16_t *listed_by) {
    FlowBlock *block = &flow->blocks[number];
    uint16_t successor = flow->block_at[bci];
    if (listed_by[successor] == number + 1) return;
    listed_by[successor] = number + 1;
    block->successors[block->successor_count++] = successor;
}

static void connect_block(Arena *arena, const Flow *flow, uint32_t number, uint16_t *listed_by) {
    const Bytecode *bytecode = flow->bytecode;
    FlowBlock *block = &flow->blocks[number];
    int bci = block->start;
    for (int next; (next = bci + instruction_length(bytecode->code, bci)) < block->end;) bci = next;
    Instruction last = instruction_decode(bytecode->code, bci);
    unsigned flags = opcode_info[last.opcode].flags;
    int case_count = flags & OPCODE_JUMPS ? last.second : 0;

    block->successors =
        arena_allocate_raw(arena, (2 + (size_t)case_count + block->handler_count) * sizeof(uint16_t));
    // In old class files, unreachable code may run off the end.
    if (!(flags & OPCODE_STOPS) && block->end < bytecode->length)
        add_successor(flow, number, block->end, listed_by);
    for (int i = 0; i < case_count; i++)
        add_successor(flow, number, instruction_switch_case(bytecode->code, bci, i).target, listed_by);
    if (flags & OPCODE_JUMPS) add_successor(flow, number, last.operand, listed_by);
    for (size_t i = 0; i < block->handler_count; i++)
        block->successors[block->successor_count + i] =
            flow->block_at[bytecode_handler(bytecode, block->handlers[i]).target];
}

// Most methods have no backward edge, and then the bytecode's own order serves. False if this one has.
static bool order_forwards(Flow *flow, uint32_t entry) {
    flow->blocks[entry].order = 0;
    for (uint32_t number = entry; number < flow->block_count; number++) {
        FlowBlock *block = &flow->blocks[number];
        if (block->order == FLOW_UNREACHED) continue;
        block->order = flow->order_count;
        flow->order[flow->order_count++] = number;
        for (uint32_t i = 0; i < flow_edge_count(block); i++) {
            if (block->successors[i] <= number) return false;
            flow->blocks[block->successors[i]].order = 0;
        }
    }
    return true;
}

Flow *flow_build(Arena *arena, const Bytecode *bytecode, int entry_bci) {
    Flow *flow = ARENA_NEW(arena, Flow, 1);
    flow->bytecode = bytecode;
    flow->live_words = bit_words(bytecode->max_locals);
    flow->block_at = ARENA_NEW(arena, uint16_t, bytecode->length + 1);
    flow->block_count = mark_blocks(bytecode, flow->block_at, entry_bci);
    flow->blocks = arena_allocate_raw(arena, flow->block_count * sizeof(FlowBlock));
    flow->order = ARENA_NEW(arena, uint16_t, flow->block_count);
    number_blocks(flow);
    if (bytecode->handler_count) list_handlers(arena, flow);
    for (uint32_t number = 0; number < flow->block_count; number++)
        connect_block(arena, flow, number, flow->order); // not yet in use, and all zero
    uint32_t entry = flow->block_at[entry_bci];
    if (!order_forwards(flow, entry)) flow_order_loops(arena, flow, entry);
    return flow;
}
