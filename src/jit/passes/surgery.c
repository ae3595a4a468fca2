// Small changes to blocks and the edges between them.
#include "jit/passes/surgery.h"

Block *block_new(Graph *graph, const Block *like, Block *target) {
    Block *block = ARENA_NEW(graph->arena, Block, 1);
    *block = (Block){.id = graph->blocks.count,
                     .frequency = like->frequency,
                     .is_placed = true,
                     .is_protected = like->is_protected,
                     .is_cold = like->is_cold};
    VECTOR_PUSH(graph->arena, &graph->blocks, block);
    block_set_end(graph, block, node_new(graph, IR_JUMP, KIND_VOID, 0), 1);
    block->successors[0] = target;
    return block;
}

void block_end_with_branch(Graph *graph, Block *block, Node *branch, Block *if_true, Block *if_false) {
    block_set_end(graph, block, branch, 2);
    block->successors[0] = if_true;
    block->successors[1] = if_false;
    VECTOR_PUSH(graph->arena, &if_true->predecessors, block);
    VECTOR_PUSH(graph->arena, &if_false->predecessors, block);
}

void block_take_successor(Block *block, uint32_t index) {
    block->successors[0] = block->successors[index];
    block->successor_count = 1;
    *block->end = (Node){.operation = IR_JUMP, .kind = KIND_VOID, .id = block->end->id, .block = block};
}

void block_end_loop(Block *header) {
    header->is_loop_header = false;
    header->first = header->first->next;
    if (!header->first) header->last = NULL;
}

void block_move_nodes(Block *from, Block *to) {
    for (Node *node = from->first, *next; node; node = next) {
        next = node->next;
        block_append(to, node);
    }
    from->is_placed = false;
    to->is_protected |= from->is_protected;
}

void block_absorb(Block *block, Block *from) {
    block_move_nodes(from, block);
    block->end = from->end;
    block->end->block = block;
    block->successors = from->successors;
    block->successor_count = from->successor_count;
    for (uint32_t i = 0; i < block->successor_count; i++) {
        BlockVector *predecessors = &block->successors[i]->predecessors;
        for (uint32_t j = 0; j < predecessors->count; j++)
            if (predecessors->items[j] == from) predecessors->items[j] = block;
    }
}

void block_replace_predecessor(Graph *graph, Block *block, uint32_t index, Block *from) {
    // The successors of a branch share their list with its node.
    if (block->predecessors.count == 1)
        block->predecessors = (BlockVector){ARENA_NEW(graph->arena, Block *, 1), 1, 1};
    block->predecessors.items[index] = from;
}

void block_add_predecessor_like(Graph *graph, Block *block, Block *from, uint32_t like) {
    uint32_t count = block->predecessors.count;
    VECTOR_PUSH(graph->arena, &block->predecessors, from);
    for (Node *phi = block->phis; phi; phi = phi->next) {
        phi->inputs = memcpy(ARENA_NEW(graph->arena, Node *, count + 1), phi->inputs, count * sizeof(Node *));
        phi->inputs[phi->input_count++] = phi->inputs[like];
    }
}

void block_drop_former_predecessors(Block *block) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        if (!block_leads_to(block->predecessors.items[i], block)) continue;
        for (Node *phi = block->phis; phi; phi = phi->next) phi->inputs[kept] = phi->inputs[i];
        block->predecessors.items[kept++] = block->predecessors.items[i];
    }
    block->predecessors.count = kept;
    for (Node *phi = block->phis; phi; phi = phi->next) phi->input_count = (uint16_t)kept;
}

bool block_leads_to(const Block *from, const Block *to) {
    for (uint32_t i = 0; from->is_placed && i < from->successor_count; i++)
        if (from->successors[i] == to) return true;
    return false;
}

bool block_find_dominator(Block *block) {
    Block *dominator = NULL;
    bool is_cold = true;
    for (uint32_t i = 0; i < (block->is_loop_header ? 1 : block->predecessors.count); i++) {
        Block *from = block->predecessors.items[i];
        if (!block_leads_to(from, block)) continue;
        dominator = dominator ? common_dominator(dominator, from) : from;
        is_cold &= from->is_cold;
    }
    if (!dominator) return false;
    block->dominator = dominator;
    block->depth = dominator->depth + 1;
    block->is_cold |= is_cold && !is_long_loop(block);
    return true;
}
