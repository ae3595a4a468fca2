// Unswitching: a branch that goes the same way in all iterations is taken once, into one of two loops.
#include "jit/passes/loops.h"

#define SIZE_LIMIT 500
#define LEAST_TRIP_COUNT 4

// The most frequent block that ends with such a branch, or NULL.
static Block *find_invariant_branch(const Loop *loop) {
    Block *best = NULL;
    for (uint32_t i = 0; i < loop->body.count; i++) {
        Block *block = loop->body.blocks[i];
        const Node *end = block->end;
        if (end->operation == IR_BRANCH && is_invariant(loop, end->inputs[0]) &&
            is_invariant(loop, end->inputs[1]) && runs_often(loop, block) &&
            (!best || block->frequency > best->frequency))
            best = block;
    }
    // Leaving the loop in its first iteration is as well predicted as not entering it.
    return best && loop_contains(loop, best->successors[0]) && loop_contains(loop, best->successors[1])
               ? best
               : NULL;
}

static Block *new_preheader(const Loop *loop, Block *header, float share, bool is_cold) {
    Block *block = header->predecessors.items[0] = block_new(loop->graph, loop->preheader, header);
    block->frequency *= share;
    block->is_cold = is_cold;
    return block;
}

static bool unswitch_loop(Loop *loop) {
    Block *block = repeats(loop, LEAST_TRIP_COUNT) ? find_invariant_branch(loop) : NULL;
    uint32_t size = block ? region_size(loop->body) : 0;
    if (!block || size > SIZE_LIMIT || !afford_copies(loop->compilation, 1, size)) return false;
    Graph *graph = loop->graph;
    Block *yes = block->successors[0], *no = block->successors[1];
    float total = yes->frequency + no->frequency, share = total > 0 ? yes->frequency / total : 0.5F;
    Node *branch = node_copy(graph, block->end);
    branch->flags &= NODE_IF_UNORDERED | NODE_EXACT;

    Copy copy = copy_region(graph, loop->body, share);
    block_take_successor(copy.blocks[block->id], 0);
    block_take_successor(block, 1);
    block_end_with_branch(graph, loop->preheader, branch,
                          new_preheader(loop, copy.blocks[loop->header->id], share, yes->is_cold),
                          new_preheader(loop, loop->header, 1 - share, no->is_cold));
    graph_settle(graph);
    return true;
}

bool unswitch_loops(Compilation *compilation) { return for_each_loop(compilation, unswitch_loop); }
