// What the files behind flow.h share. Private to classfile/.
#pragma once

#include "classfile/flow.h"

typedef struct FlowLoops {
    // The reachable predecessors of block n, over normal and exceptional edges, are those from
    // predecessors[first_predecessor[n]] up to those of n + 1.
    uint32_t *first_predecessor;
    uint16_t *predecessors;
    uint64_t **stored; // for each header, what its loop stores; NULL until somebody asks
} FlowLoops;

static inline uint32_t flow_edge_count(const FlowBlock *block) {
    return (uint32_t)block->successor_count + block->handler_count;
}

// Finds the loops, and the order of a graph with backward edges.
void flow_order_loops(Arena *arena, Flow *flow, uint32_t entry);
