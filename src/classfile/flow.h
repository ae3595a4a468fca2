// The basic blocks of verified bytecode without subroutines, and which locals are live in them.
// The compiler's front end and the interpreter's reference maps both stand on the blocks.
#pragma once

#include "classfile/bytecode.h"

#define FLOW_UNREACHED UINT16_MAX
#define FLOW_NO_LOOP UINT16_MAX

// A block ends at a jump, switch, return or athrow, and before a jump target, a handler, and the start or
// end of a protected range: all its instructions have the same handlers.
typedef struct {
    uint16_t start, end; // bcis
    uint16_t order;      // its place in Flow.order, or FLOW_UNREACHED
    uint16_t successor_count, handler_count;
    bool is_handler;
    bool is_loop_header;  // an edge leads here from this block or from one that is later in the order
    bool is_irreducible;  // of a header: its loop, or one inside it, can be entered elsewhere too
    uint16_t loop;        // the header of the innermost loop around it (not its own), or FLOW_NO_LOOP
    uint16_t loop_depth;  // how many loops hold it, its own too
    uint16_t *successors; // block numbers, each once, the fall-through first; then those of `handlers`
    uint16_t *handlers;   // numbers in the exception table, in its order
    uint64_t *live;       // the locals that are live at its start, once flow_find_liveness has run
} FlowBlock;

typedef struct {
    const Bytecode *bytecode;
    FlowBlock *blocks;  // by ascending bci
    uint16_t *block_at; // for each bci, the number of the block that holds it
    // The reachable blocks in reverse postorder, over normal and exceptional edges. Among such orders it is
    // the one that stays closest to the bytecode's, so that a loop's blocks come before its exits.
    uint16_t *order;
    uint32_t block_count, order_count;
    uint32_t live_words;     // the size of a set of locals
    struct FlowLoops *loops; // NULL if no edge leads backwards
} Flow;

// Reachability and order count from `entry_bci`, which is 0 or a jump target.
Flow *flow_build(Arena *arena, const Bytecode *bytecode, int entry_bci);

// A local is live if some path, perhaps through a handler, loads it before storing it. A long or double
// counts under its first slot only.
void flow_find_liveness(Arena *arena, Flow *flow);

// The set that is live before each instruction of a block: that of `bci` starts at word
// (bci - block->start) * live_words. What the block's handlers need is live throughout.
const uint64_t *flow_live_in_block(Arena *arena, const Flow *flow, const FlowBlock *block);

// Adds to `locals` those that are stored (or incremented) in the loop of a header: in any block on a path
// from it to one of its back edges. Returns false, and adds all, where the header `is_irreducible`.
bool flow_stored_in_loop(Arena *arena, Flow *flow, const FlowBlock *header, uint64_t *locals);
