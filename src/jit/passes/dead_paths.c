// Removes the branches that other passes have turned into tests of constants, and what only they led to.
#include "jit/passes/passes.h"

bool graph_drop_blocks(Graph *graph) {
    BlockVector *blocks = &graph->blocks;
    uint32_t before = blocks->count;
    blocks->count = 0;
    for (uint32_t i = 0; i < before; i++) {
        Block *block = blocks->items[i];
        if (!block->is_placed) continue;
        while (block->dominator && !block->dominator->is_placed)
            block->dominator = block->dominator->dominator;
        block->depth = block->dominator ? block->dominator->depth + 1 : 0;
        block->id = blocks->count;
        blocks->items[blocks->count++] = block;
    }
    return blocks->count < before;
}

static void fold_branch(Block *block) {
    Node *end = block->end;
    if (end->operation != IR_BRANCH || end->comparison > IS_NOT_EQUAL || !node_is_number(end->inputs[0], 0) ||
        !node_is_number(end->inputs[1], 0) || kind_is_floating(end->inputs[0]->kind))
        return;
    int taken = end->comparison == IS_NOT_EQUAL;
    block->successors[!taken]->is_placed = false;
    block->successors[0] = block->successors[taken];
    block->successors[0]->frequency = block->frequency;
    block->successor_count = 1;
    end->operation = IR_JUMP;
    end->input_count = 0;
}

static void drop_dead_predecessors(Block *block) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        if (!block->predecessors.items[i]->is_placed) continue;
        for (Node *phi = block->phis; phi; phi = phi->next) phi->inputs[kept] = phi->inputs[i];
        block->predecessors.items[kept++] = block->predecessors.items[i];
    }
    block->predecessors.count = kept;
    for (Node *phi = block->phis; phi; phi = phi->next) phi->input_count = (uint16_t)kept;
}

// Also finds the block's dominator anew, and keeps a block that only cold ones lead to cold.
static bool is_reached(Block *block) {
    Block *dominator = NULL;
    bool is_cold = true;
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        Block *from = block->predecessors.items[i];
        if (!from->is_placed || from->id >= block->id) continue;
        dominator = dominator ? common_dominator(dominator, from) : from;
        is_cold &= from->is_cold;
    }
    if (!dominator) return false;
    block->dominator = dominator;
    block->depth = dominator->depth + 1;
    block->is_cold |= is_cold;
    return true;
}

bool remove_dead_paths(Compilation *compilation) {
    const BlockVector *blocks = &compilation->graph.blocks;
    for (uint32_t i = 0; i < blocks->count; i++) {
        Block *block = blocks->items[i];
        block->is_placed &= i == 0 || is_reached(block);
        if (block->is_placed) fold_branch(block);
    }
    for (uint32_t i = 0; i < blocks->count; i++)
        if (blocks->items[i]->is_placed) drop_dead_predecessors(blocks->items[i]);
    return graph_drop_blocks(&compilation->graph);
}
