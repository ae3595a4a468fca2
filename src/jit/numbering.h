// Value numbering, for whoever walks the blocks with dominators first: finds an equal node that dominates
// the current block. Loads are equal only within one epoch of their alias class.
#pragma once

#include "jit/ir.h"

typedef struct {
    uint16_t epochs[ALIAS_COUNT];
} Memory;

// Start one with only `arena` set.
typedef struct {
    Arena *arena;
    BlockVector dominators; // of the current block, by depth
    Memory memory;
    uint16_t last_epoch;
    struct Numbered **table;
    uint32_t mask, count;
} Numbering;

void numbering_enter(Numbering *numbering, Block *block);

static inline bool dominates_here(const Numbering *numbering, const Block *block) {
    return !block ||
           (block->depth < numbering->dominators.count && numbering->dominators.items[block->depth] == block);
}

bool nodes_equal(const Node *a, const Node *b);
uint32_t numbering_hash(const Node *key);
Node *numbering_find(const Numbering *numbering, const Node *key, uint32_t hash); // or NULL
// From `block` on, or everywhere if that is NULL, a node like `key` has that value. The key is kept.
void numbering_add(Numbering *numbering, const Node *key, uint32_t hash, Node *value, const Block *block);

// Sets of alias classes.
#define ALL_ALIASES UINT32_MAX
uint32_t aliases_overlapping(int alias);
uint32_t aliases_written_by(const Node *node);

void forget_memory(Numbering *numbering, uint32_t aliases);
// Keeps what is also true of another path's memory.
void merge_memory(Numbering *numbering, const Memory *other);
