// Splits paths: where some of those that meet in a small block know how it will branch, each of them gets a
// copy of the block, in which the branch then folds.
#include "jit/passes/surgery.h"

#define MERGE_SIZE_LIMIT 16
#define LEAST_FREQUENCY 0.05F
#define SEARCH_DEPTH 8
#define PATH_LIMIT 32

static bool is_known(const Node *value) { return node_floats(value) || node_allocates(value); }

// The block's own phi that alone decides where it branches, or NULL.
static const Node *deciding_phi(const Block *merge) {
    const Node *end = merge->end;
    if (end->operation != IR_SWITCH && (end->operation != IR_BRANCH || !node_floats(end->inputs[1])))
        return NULL;
    const Node *subject = end->inputs[0]->flags & NODE_CLASS ? end->inputs[0]->inputs[0] : end->inputs[0];
    return subject->operation == IR_PHI && subject->block == merge ? subject : NULL;
}

static bool brings_known_operand(const Block *merge, uint32_t index) {
    const Node *phi = deciding_phi(merge);
    return phi && is_known(phi->inputs[index]);
}

// The paths into an empty merge go straight to the next one, as the results of nested calls do.
static void bypass(Graph *graph, Block *merge, uint32_t index) {
    const Block *between = merge->predecessors.items[index];
    for (uint32_t i = 0; i < between->predecessors.count; i++) {
        between->predecessors.items[i]->successors[0] = merge;
        block_add_predecessor_like(graph, merge, between->predecessors.items[i], index);
        for (Node *phi = merge->phis; phi; phi = phi->next) {
            Node **input = &phi->inputs[phi->input_count - 1];
            if ((*input)->block == between) *input = (*input)->inputs[i];
        }
    }
}

static bool gather_paths(Graph *graph, Block *merge) {
    const Node *phi = merge->is_loop_header ? NULL : deciding_phi(merge);
    bool has_changed = false;
    for (uint32_t i = 0; phi && i < merge->predecessors.count && i < PATH_LIMIT; i++) {
        const Block *from = merge->predecessors.items[i];
        if (from->first || phi->inputs[i]->block != from || from->predecessors.count > PATH_LIMIT) continue;
        bypass(graph, merge, i);
        has_changed = true;
    }
    return has_changed;
}

static bool decides(const Node *earlier, bool holds, const Node *later) {
    if (earlier->inputs[0] != later->inputs[0] || kind_is_floating(later->inputs[0]->kind)) return false;
    if (earlier->inputs[1] == later->inputs[1]) return (earlier->comparison | 1) == (later->comparison | 1);
    return (earlier->comparison ^ !holds) == IS_EQUAL && node_is_constant(earlier->inputs[1]) &&
           node_is_constant(later->inputs[1]);
}

static bool has_passed_same_test(const Block *merge, uint32_t index) {
    if (merge->end->operation != IR_BRANCH) return false;
    const Block *block = merge->predecessors.items[index];
    for (int depth = 0; depth < SEARCH_DEPTH && block != merge->dominator;
         depth++, block = block->dominator) {
        const Block *above = block->dominator;
        if (block->predecessors.count == 1 && above->end->operation == IR_BRANCH &&
            decides(above->end, above->successors[0] == block, merge->end))
            return true;
    }
    return false;
}

static bool is_informed(const Block *merge, uint32_t index) {
    return brings_known_operand(merge, index) || has_passed_same_test(merge, index);
}

// A predecessor that knows the outcome, or NULL.
static Block *find_informed_path(const Block *merge) {
    if (merge->predecessors.count < 2 || merge->is_loop_header ||
        (merge->end->operation != IR_BRANCH && merge->end->operation != IR_SWITCH))
        return NULL;
    for (uint32_t i = 0; i < merge->predecessors.count; i++) {
        Block *from = merge->predecessors.items[i];
        if (!from->is_cold && from->frequency >= LEAST_FREQUENCY && is_informed(merge, i)) return from;
    }
    return NULL;
}

static bool split_merge(Compilation *compilation, Block *merge) {
    Block *from = find_informed_path(merge);
    Region region = {&merge, 1};
    if (!from || region_size(region) > MERGE_SIZE_LIMIT ||
        !afford_copies(compilation, 1, region_size(region)))
        return false;
    float share = from->frequency / MAXIMUM(merge->frequency, from->frequency);
    from->successors[0] = copy_region(&compilation->graph, region, share).blocks[merge->id];
    graph_settle(&compilation->graph);
    return true;
}

bool split_paths(Compilation *compilation) {
    const BlockVector *blocks = &compilation->graph.blocks;
    bool has_changed = false;
    for (uint32_t i = 0; i < blocks->count; i++)
        has_changed |= gather_paths(&compilation->graph, blocks->items[i]);
    if (has_changed) graph_settle(&compilation->graph);
    BlockVector merges = {0};
    for (uint32_t i = 0; i < blocks->count; i++)
        if (find_informed_path(blocks->items[i])) VECTOR_PUSH(&compilation->arena, &merges, blocks->items[i]);
    for (uint32_t i = 0; i < merges.count; i++) {
        while (merges.items[i]->is_placed && split_merge(compilation, merges.items[i])) has_changed = true;
        compilation_poll(compilation);
    }
    return has_changed;
}

static bool split_return(Graph *graph, Block *block) {
    const Block *target = block->end->operation == IR_JUMP ? block->successors[0] : NULL;
    if (!target || target->first || target->end->operation != IR_RETURN) return false;
    Node *end = node_copy(graph, target->end);
    if (end->input_count > 0 && end->inputs[0]->block == target)
        end->inputs[0] = end->inputs[0]->inputs[predecessor_index(block)];
    end->block = block;
    block->end = end;
    block->successor_count = 0;
    return true;
}

bool split_returns(Compilation *compilation) {
    Graph *graph = &compilation->graph;
    bool has_changed = false;
    for (uint32_t i = graph->blocks.count; i-- > 0;)
        has_changed |= split_return(graph, graph->blocks.items[i]);
    if (has_changed) graph_settle(graph);
    return has_changed;
}
