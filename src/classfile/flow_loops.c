// Orders the blocks of a method with loops, in time close to linear and without recursion.
//
// A depth-first search tells the back edges. Walking backwards from them, innermost loop first and with
// finished loops collapsed into their headers, gives the loop tree. Last, a topological sort over the other
// edges always takes a block of the deepest open loop, which keeps each loop in one piece.
#include "classfile/flow_loops.h"

typedef struct {
    uint32_t next_edge;      // during the search
    uint32_t waiting_for;    // forward edges from blocks that are not placed yet
    uint16_t first, last;    // its place in preorder, counted from 1, and that of its last descendant
    uint16_t collapsed_into; // itself, or a header around it
} Node;

typedef struct {
    Flow *flow;
    Node *nodes;
    uint16_t *preorder, *stack;
    uint32_t reached_count, entry;
    uint32_t *ready; // a binary heap of priorities
    uint32_t ready_count;
} Ordering;

static bool descends_from(const Ordering *ordering, uint32_t block, uint32_t ancestor) {
    const Node *nodes = ordering->nodes;
    return nodes[block].first >= nodes[ancestor].first && nodes[block].first <= nodes[ancestor].last;
}

static void search(Ordering *ordering) {
    Node *nodes = ordering->nodes;
    uint32_t depth = 0;
    ordering->stack[depth++] = ordering->entry;
    while (depth > 0) {
        uint16_t number = ordering->stack[depth - 1];
        Node *node = &nodes[number];
        FlowBlock *block = &ordering->flow->blocks[number];
        if (!node->first) {
            ordering->preorder[ordering->reached_count++] = node->collapsed_into = number;
            node->first = ordering->reached_count;
        }
        if (node->next_edge == flow_edge_count(block)) {
            node->last = ordering->reached_count;
            depth--;
            continue;
        }
        uint16_t target = block->successors[node->next_edge++];
        ordering->flow->loops->first_predecessor[target]++;
        if (nodes[target].first && !nodes[target].last)
            ordering->flow->blocks[target].is_loop_header = true;
        else
            nodes[target].waiting_for++;
        if (!nodes[target].first) ordering->stack[depth++] = target;
    }
}

// The search has left each block's number of predecessors in `first_predecessor`.
static void list_predecessors(Arena *arena, const Ordering *ordering) {
    const Flow *flow = ordering->flow;
    uint32_t *first = flow->loops->first_predecessor;
    for (uint32_t number = 1; number <= flow->block_count; number++) first[number] += first[number - 1];
    uint16_t *predecessors = arena_allocate_raw(arena, first[flow->block_count] * sizeof *predecessors);
    for (uint32_t i = 0; i < ordering->reached_count; i++) {
        const FlowBlock *block = &flow->blocks[ordering->preorder[i]];
        for (uint32_t edge = 0; edge < flow_edge_count(block); edge++)
            predecessors[--first[block->successors[edge]]] = ordering->preorder[i];
    }
    flow->loops->predecessors = predecessors;
}

static uint16_t outermost_known_loop(Node *nodes, uint16_t number) {
    while (nodes[number].collapsed_into != number)
        number = nodes[number].collapsed_into = nodes[nodes[number].collapsed_into].collapsed_into;
    return number;
}

static void collect_loop(const Ordering *ordering, uint16_t header) {
    const FlowLoops *loops = ordering->flow->loops;
    FlowBlock *blocks = ordering->flow->blocks;
    uint32_t depth = 0;
    ordering->stack[depth++] = header;
    while (depth > 0) {
        uint16_t member = ordering->stack[--depth];
        for (uint32_t i = loops->first_predecessor[member]; i < loops->first_predecessor[member + 1]; i++) {
            uint16_t source = outermost_known_loop(ordering->nodes, loops->predecessors[i]);
            if (source == header) continue;
            if (!descends_from(ordering, source, header)) {
                blocks[header].is_irreducible |= member != header;
                continue;
            }
            // The side entries of an inner loop are not followed, so this loop may miss blocks as well.
            blocks[header].is_irreducible |= blocks[source].is_irreducible;
            blocks[source].loop = ordering->nodes[source].collapsed_into = header;
            ordering->stack[depth++] = source;
        }
    }
}

static void find_loops(const Ordering *ordering) {
    FlowBlock *blocks = ordering->flow->blocks;
    for (uint32_t i = ordering->reached_count; i-- > 0;)
        if (blocks[ordering->preorder[i]].is_loop_header) collect_loop(ordering, ordering->preorder[i]);
    for (uint32_t i = 0; i < ordering->reached_count; i++) {
        FlowBlock *block = &blocks[ordering->preorder[i]];
        block->loop_depth =
            block->is_loop_header + (block->loop == FLOW_NO_LOOP ? 0 : blocks[block->loop].loop_depth);
    }
}

// Lower goes first: deeper in the loops, then earlier in the bytecode, counting round from the entry.
static uint32_t priority_of(const Ordering *ordering, uint16_t number) {
    const FlowBlock *block = &ordering->flow->blocks[number];
    uint32_t depth = block->loop_depth - block->is_loop_header;
    return (UINT16_MAX - depth) << 16 | (uint16_t)(number - ordering->entry);
}

static void push_ready(Ordering *ordering, uint32_t priority) {
    uint32_t *heap = ordering->ready, at = ordering->ready_count++;
    for (; at > 0 && heap[(at - 1) / 2] > priority; at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
    heap[at] = priority;
}

static uint16_t pop_ready(Ordering *ordering) {
    uint32_t *heap = ordering->ready, count = --ordering->ready_count, best = heap[0], at = 0;
    for (uint32_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && heap[child + 1] < heap[child]) child++;
        if (heap[child] >= heap[count]) break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return best + ordering->entry;
}

static void place_blocks(Ordering *ordering) {
    Flow *flow = ordering->flow;
    for (uint16_t number = ordering->entry;;) {
        FlowBlock *block = &flow->blocks[number];
        block->order = flow->order_count;
        flow->order[flow->order_count++] = number;
        bool may_fall_through = false;
        for (uint32_t i = 0; i < flow_edge_count(block); i++) {
            uint16_t target = block->successors[i];
            if (flow->blocks[target].order != FLOW_UNREACHED || --ordering->nodes[target].waiting_for)
                continue;
            if (target == number + 1)
                may_fall_through = true;
            else
                push_ready(ordering, priority_of(ordering, target));
        }
        if (may_fall_through) {
            uint32_t priority = priority_of(ordering, ++number);
            if (ordering->ready_count == 0 || priority >> 16 <= ordering->ready[0] >> 16) continue;
            push_ready(ordering, priority);
        }
        if (ordering->ready_count == 0) return;
        number = pop_ready(ordering);
    }
}

void flow_order_loops(Arena *arena, Flow *flow, uint32_t entry) {
    size_t count = flow->block_count;
    for (size_t i = 0; i < count; i++) flow->blocks[i].order = FLOW_UNREACHED;
    flow->order_count = 0;
    flow->loops = ARENA_NEW(arena, FlowLoops, 1);
    flow->loops->first_predecessor = ARENA_NEW(arena, uint32_t, count + 1);
    Ordering ordering = {
        .flow = flow,
        .entry = entry,
        .nodes = ARENA_NEW(arena, Node, count),
        .preorder = arena_allocate_raw(arena, count * sizeof(uint16_t)),
        .stack = arena_allocate_raw(arena, count * sizeof(uint16_t)),
        .ready = arena_allocate_raw(arena, count * sizeof(uint32_t)),
    };
    search(&ordering);
    list_predecessors(arena, &ordering);
    find_loops(&ordering);
    place_blocks(&ordering);
    assert(flow->order_count == ordering.reached_count);
}
