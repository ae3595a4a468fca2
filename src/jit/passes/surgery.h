// Changing the shape of a graph. An operation leaves the list of blocks and the dominators out of date until
// graph_settle has run.
#pragma once

#include "jit/passes/passes.h"

// Drops what cannot be reached, joins blocks that always run together, puts the rest in order, and cleans up.
void graph_settle(Graph *graph);

// An empty block that is as frequent as `like` and jumps to `target`, which is not told of it.
Block *block_new(Graph *graph, const Block *like, Block *target);
// Replaces the block's end by a branch to two blocks, whose only predecessor it becomes.
void block_end_with_branch(Graph *graph, Block *block, Node *branch, Block *if_true, Block *if_false);
// Replaces a branch or switch by a jump to one of its successors.
void block_take_successor(Block *block, uint32_t index);
// Makes a header an ordinary block, without the poll that it starts with.
void block_end_loop(Block *header);
// Appends the nodes of `from`, which is then dropped.
void block_move_nodes(Block *from, Block *to);
// The same, and goes on as `from` did.
void block_absorb(Block *block, Block *from);

void block_replace_predecessor(Graph *graph, Block *block, uint32_t index, Block *from);
// The phis take the same from it as from the predecessor at that index.
void block_add_predecessor_like(Graph *graph, Block *block, Block *from, uint32_t like);
// Whether `from` is still part of the graph, and still has that successor.
bool block_leads_to(const Block *from, const Block *to);
// Drops those that no longer lead to it, and their inputs of its phis.
void block_drop_former_predecessors(Block *block);
// From its forward predecessors, and makes it cold if they all are. False if none leads to it any more.
bool block_find_dominator(Block *block);

// Of blocks that follow each other in the graph, and are entered only by the first.
typedef struct {
    Block *const *blocks;
    uint32_t count;
} Region;

// Its nodes; UINT32_MAX if it cannot be copied.
uint32_t region_size(Region region);
// Whether the compilation can afford so many copies, of that many nodes in all. If so, they count as made.
bool afford_copies(Compilation *compilation, uint32_t count, uint32_t size);

// Good until the graph has settled.
typedef struct {
    Block **blocks; // by the id of the original
    Node **nodes;   // likewise
    uint32_t node_count;
} Copy;

// The copy gets `share` of the region's frequency, and leaves to the same blocks, which get the phis that
// they need. Its first block lists the same predecessors, but none outside leads to it yet.
Copy copy_region(Graph *graph, Region region, float share);

// What stands in the copy for a value, which may lie outside the region.
static inline Node *copy_of(const Copy *copy, Node *value) {
    return value->id < copy->node_count && copy->nodes[value->id] ? copy->nodes[value->id] : value;
}
