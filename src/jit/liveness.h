// Where each value is live and where it is used, for the register allocator.
//
// Positions number the nodes in the order of Graph.blocks, in steps of two. A node reads its inputs at its
// position, and the values of its frame state one later: those must outlast a call.
#pragma once

#include "jit/compilation.h"

#define NO_POSITION UINT32_MAX

typedef struct Interval {
    uint32_t start, end;   // it is dead outside these, though perhaps not live throughout
    VECTOR(uint32_t) uses; // as an input, ascending
    struct Visit *visits;  // the other blocks that use it
    const Node *phi;       // one that it flows into

    // For the allocator.
    uint32_t last_use;    // within the current block; NO_POSITION if it is live beyond
    const Block *live_in; // the block whose live values were last marked, if it is one of them
    int32_t slot;         // in the frame, or -1 until it needs one
    uint8_t place, hint;  // registers
} Interval;

typedef struct BlockPlan {
    NodeVector live_in; // without the block's own phis
    const Node *marked; // the value whose liveness was last spread here
    uint32_t start, end;
    uint32_t loop_end;  // of a header: the last position that jumps back
    uint32_t next_call; // the first position from `start` on of a call that is not cold
    const Block *loop;  // the header of the innermost loop around it, by position
    struct BlockCode *code;
} BlockPlan;

// Gives each block its plan and each value its interval.
void find_liveness(Compilation *compilation);

uint32_t next_use(const Interval *interval, uint32_t from);
