// Which locals are live in each block, and which are stored in each loop.
#include "classfile/flow_loops.h"

typedef struct {
    int local;
    bool loads, stores;
} LocalAccess;

static inline LocalAccess local_access(const Flow *flow, int bci) {
    const uint8_t *code = flow->bytecode->code;
    if (!(opcode_info[code[bci]].flags & (OPCODE_LOADS | OPCODE_STORES)) && code[bci] != OP_wide)
        return (LocalAccess){0};
    Instruction instruction = instruction_decode(code, bci);
    unsigned flags = opcode_info[instruction.opcode].flags;
    return (LocalAccess){instruction.operand, flags & OPCODE_LOADS, flags & OPCODE_STORES};
}

static inline void add_all(uint64_t *set, const uint64_t *other, size_t words) {
    for (size_t i = 0; i < words; i++) set[i] |= other[i];
}

// Adds what the block stores and, unless `loaded_first` is NULL, what it loads before storing it.
static void scan_block(const Flow *flow, const FlowBlock *block, uint64_t *stored, uint64_t *loaded_first) {
    for (int bci = block->start; bci < block->end; bci += instruction_length(flow->bytecode->code, bci)) {
        LocalAccess access = local_access(flow, bci);
        if (access.loads && loaded_first && !bit_test(stored, access.local))
            bit_set(loaded_first, access.local);
        if (access.stores) bit_set(stored, access.local);
    }
}

// One word of what is live at the targets of some of a block's edges.
static inline uint64_t live_at_edges(const Flow *flow, const FlowBlock *block, uint32_t from, uint32_t to,
                                     size_t word) {
    uint64_t live = 0;
    for (uint32_t i = from; i < to; i++) live |= flow->blocks[block->successors[i]].live[word];
    return live;
}

// The locals that a block stores lie behind its live ones. Returns whether more are live than before.
static bool update_liveness(const Flow *flow, const FlowBlock *block) {
    const uint64_t *stored = block->live + flow->live_words;
    uint64_t added = 0;
    for (size_t word = 0; word < flow->live_words; word++) {
        uint64_t live = (live_at_edges(flow, block, 0, block->successor_count, word) & ~stored[word]) |
                        live_at_edges(flow, block, block->successor_count, flow_edge_count(block), word);
        added |= live & ~block->live[word];
        block->live[word] |= live;
    }
    return added;
}

// A queue, rather than sweeps over the method, so that deeply nested loops cost no more than shallow ones.
static void iterate_liveness(Arena *arena, const Flow *flow) {
    const FlowLoops *loops = flow->loops;
    uint32_t size = flow->order_count, head = 0, waiting = size;
    uint16_t *queue = arena_allocate_raw(arena, size * sizeof *queue);
    bool *is_settled = ARENA_NEW(arena, bool, flow->block_count);
    for (uint32_t i = 0; i < size; i++) queue[i] = flow->order[size - 1 - i];
    while (waiting > 0) {
        uint16_t number = queue[head];
        head = head + 1 == size ? 0 : head + 1;
        waiting--;
        is_settled[number] = true;
        if (!update_liveness(flow, &flow->blocks[number])) continue;
        for (uint32_t i = loops->first_predecessor[number]; i < loops->first_predecessor[number + 1]; i++) {
            uint16_t predecessor = loops->predecessors[i];
            if (!is_settled[predecessor]) continue;
            is_settled[predecessor] = false;
            uint32_t tail = head + waiting++;
            queue[tail < size ? tail : tail - size] = predecessor;
        }
    }
}

void flow_find_liveness(Arena *arena, Flow *flow) {
    size_t words = flow->live_words;
    uint64_t *sets = ARENA_NEW(arena, uint64_t, 2 * words * flow->block_count);
    for (FlowBlock *block = flow->blocks; block < flow->blocks + flow->block_count;
         block++, sets += 2 * words) {
        block->live = sets;
        if (block->order != FLOW_UNREACHED) scan_block(flow, block, block->live + words, block->live);
    }
    if (flow->loops)
        iterate_liveness(arena, flow);
    else
        for (uint32_t i = flow->order_count; i-- > 0;) update_liveness(flow, &flow->blocks[flow->order[i]]);
}

const uint64_t *flow_live_in_block(Arena *arena, const Flow *flow, const FlowBlock *block) {
    size_t words = flow->live_words, length = block->end - block->start, count = 0;
    uint64_t *sets = arena_allocate_raw(arena, length * (words * sizeof *sets + sizeof(uint16_t)));
    uint16_t *instructions = (uint16_t *)(sets + length * words);
    for (int bci = block->start; bci < block->end; bci += instruction_length(flow->bytecode->code, bci))
        instructions[count++] = bci;
    for (size_t word = 0; word < words; word++) {
        uint64_t live = live_at_edges(flow, block, 0, block->successor_count, word);
        uint64_t for_handlers =
            live_at_edges(flow, block, block->successor_count, flow_edge_count(block), word);
        for (size_t i = count; i-- > 0;) {
            LocalAccess access = local_access(flow, instructions[i]);
            uint64_t bit = (size_t)access.local / 64 == word ? 1ULL << access.local % 64 : 0;
            if (access.stores) live &= ~bit;
            if (access.loads) live |= bit;
            sets[(instructions[i] - block->start) * words + word] = live | for_handlers;
        }
    }
    return sets;
}

// For all loops at once. In the order a header precedes its members, so backwards an inner loop is complete
// when it is added to the one around it.
static void find_stores(Arena *arena, const Flow *flow) {
    uint64_t **stored = flow->loops->stored = arena_allocate_raw(arena, flow->block_count * sizeof *stored);
    for (uint32_t number = 0; number < flow->block_count; number++)
        if (flow->blocks[number].is_loop_header)
            stored[number] = ARENA_NEW(arena, uint64_t, flow->live_words);
    for (uint32_t i = flow->order_count; i-- > 0;) {
        uint16_t number = flow->order[i];
        const FlowBlock *block = &flow->blocks[number];
        if (block->loop_depth == 0) continue;
        scan_block(flow, block, stored[block->is_loop_header ? number : block->loop], NULL);
        if (block->is_loop_header && block->loop != FLOW_NO_LOOP)
            add_all(stored[block->loop], stored[number], flow->live_words);
    }
}

bool flow_stored_in_loop(Arena *arena, Flow *flow, const FlowBlock *header, uint64_t *locals) {
    assert(header->is_loop_header);
    if (header->is_irreducible) {
        for (size_t local = 0; local < flow->bytecode->max_locals; local++) bit_set(locals, local);
        return false;
    }
    if (!flow->loops->stored) find_stores(arena, flow);
    add_all(locals, flow->loops->stored[header - flow->blocks], flow->live_words);
    return true;
}
