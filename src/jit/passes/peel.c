// Peeling: running copies of a loop's first iterations before it.
#include "jit/passes/loops.h"

#define WRITTEN_OUT_TRIP_LIMIT 8
#define WRITTEN_OUT_SIZE_LIMIT 160
#define PEELED_SIZE_LIMIT 120
#define LEAST_TRIP_COUNT 4
// A loop that seldom repeats.
#define RETRY_TRIP_COUNT 1.5F
#define RETRY_SIZE_LIMIT 60

// Also brings `loop` up to date.
static void peel_iteration(Loop *loop, float share) {
    Graph *graph = loop->graph;
    Block *header = loop->header;
    Copy copy = copy_region(graph, loop->body, share);
    Block *first = loop->preheader->successors[0] = copy.blocks[header->id];
    // What jumped back in the copy now enters the loop.
    Block *entry = block_new(graph, first, header);
    for (uint32_t i = 1; i < first->predecessors.count; i++) {
        first->predecessors.items[i]->successors[0] = entry;
        VECTOR_PUSH(graph->arena, &entry->predecessors, first->predecessors.items[i]);
    }
    header->predecessors.items[0] = entry;
    for (Node *phi = header->phis; phi; phi = phi->next) {
        Node *next = node_new(graph, IR_PHI, phi->kind, phi->input_count - 1);
        memcpy(next->inputs, copy_of(&copy, phi)->inputs + 1, next->input_count * sizeof(Node *));
        block_add_phi(entry, phi->inputs[0] = next);
    }
    graph_settle(graph);
    *loop = loop_at(loop->compilation, header);
}

// How often the header runs, if constants decide that; otherwise 0.
static int64_t constant_trip_count(Loop *loop) {
    Counting counting;
    if (!find_counting(loop, loop->header, &counting) || counting.counter->kind != KIND_INT ||
        !node_is_constant(counting.limit) || !node_is_constant(counting.counter->inputs[0]))
        return 0;
    int64_t direction = counting.stride > 0 ? 1 : -1, step = counting.stride * direction;
    int64_t span = (counting.limit->number - counting.counter->inputs[0]->number) * direction +
                   !excludes_limit(&counting);
    return (MAXIMUM(span, 0) + step - 1) / step + 1;
}

static bool has_invariant_guard(const Loop *loop) {
    for (uint32_t i = 0; i < loop->body.count; i++)
        for (const Node *node = loop->body.blocks[i]->first; node; node = node->next)
            if (node->operation == IR_GUARD && is_invariant(loop, node->inputs[0]) &&
                is_invariant(loop, node->inputs[1]) && runs_in_each_iteration(loop, node->block))
                return true;
    return false;
}

// As does the loop that tries a pattern switch again from a later case.
static bool starts_with_known_branch(const Loop *loop) {
    const Node *end = loop->header->end;
    if (end->operation != IR_SWITCH && (end->operation != IR_BRANCH || !node_is_constant(end->inputs[1])))
        return false;
    const Node *subject = end->inputs[0];
    return subject->operation == IR_PHI && subject->block == loop->header &&
           node_is_constant(subject->inputs[0]);
}

static int64_t iterations_to_peel(Loop *loop, uint32_t size) {
    int64_t count = constant_trip_count(loop);
    if (count > 0 && count <= WRITTEN_OUT_TRIP_LIMIT + 1 && count * size <= WRITTEN_OUT_SIZE_LIMIT)
        return count;
    if (!repeats(loop, RETRY_TRIP_COUNT)) return size <= RETRY_SIZE_LIMIT && starts_with_known_branch(loop);
    // The first iteration's checks then stand for all.
    return !loop->may_speculate && size <= PEELED_SIZE_LIMIT && repeats(loop, LEAST_TRIP_COUNT) &&
           has_invariant_guard(loop);
}

static bool peel_loop(Loop *loop) {
    if (has_inner_loop(loop)) return false;
    uint32_t size = region_size(loop->body);
    int64_t count = iterations_to_peel(loop, size);
    if (count == 0 || !afford_copies(loop->compilation, (uint32_t)count, (uint32_t)count * size))
        return false;
    float share =
        loop->preheader->frequency / MAXIMUM(loop->header->frequency, 1.1F * loop->preheader->frequency);
    for (int64_t left = count; left > 0; left--) peel_iteration(loop, count > 1 ? 1 / (float)left : share);
    return true;
}

bool peel_loops(Compilation *compilation) { return for_each_loop(compilation, peel_loop); }
