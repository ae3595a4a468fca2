// The check of a graph's invariants.
#include "jit/ir.h"

typedef struct {
    const Graph *graph;
    const char *after;
    uint64_t *defined;
    const Block *block; // of the use
} Checker;

static void require(const Checker *checker, bool holds, const char *what, const Node *node) {
    if (holds) return;
    graph_print(checker->graph, stderr);
    fatal("after %s: %s (v%u in b%u)", checker->after, what, node->id, checker->block->id);
}

static void check_use(Node **use, void *context) {
    const Checker *checker = context;
    const Node *value = *use;
    if (node_floats(value)) return;
    require(checker, bit_test(checker->defined, value->id), "a value is used before it is defined", value);
    // Within irreducible loops the dominator tree says less than is true.
    if (checker->graph->has_irreducible_loop) return;
    require(checker, block_dominates(value->block, checker->block), "a definition does not dominate its use",
            value);
}

static void check_node(Checker *checker, const Node *node) {
    require(checker, node->block == checker->block, "a node names another block", node);
    for (int i = 0; i < node->input_count; i++) check_use(&node->inputs[i], checker);
    if (node->state) state_visit_values(node->state, check_use, checker);
    bit_set(checker->defined, node->id);
}

static void check_edge(Checker *checker, const Block *to) {
    const Block *from = checker->block;
    require(checker, from->successor_count == 1 || to->predecessors.count == 1, "an edge is critical",
            from->end);
    require(checker, to->id > from->id || to->is_loop_header, "a jump leads backwards", from->end);
    uint32_t index = 0;
    while (index < to->predecessors.count && to->predecessors.items[index] != from) index++;
    require(checker, index < to->predecessors.count, "a successor does not know its predecessor", from->end);
    for (const Node *phi = to->phis; phi; phi = phi->next) {
        require(checker, phi->input_count == to->predecessors.count, "a phi has the wrong number of inputs",
                phi);
        require(checker, phi->inputs[index]->kind == phi->kind, "a phi mixes kinds", phi);
        check_use(&phi->inputs[index], checker);
    }
}

void graph_check(const Graph *graph, const char *after) {
    Checker checker = {graph, after, ARENA_NEW(graph->arena, uint64_t, bit_words(graph->node_count)), NULL};
    for (uint32_t i = 0; i < graph->blocks.count; i++) {
        const Block *block = checker.block = graph->blocks.items[i];
        for (const Node *phi = block->phis; phi; phi = phi->next) bit_set(checker.defined, phi->id);
        for (const Node *node = block->first; node; node = node->next) check_node(&checker, node);
        check_node(&checker, block->end);
        for (uint32_t j = 0; j < block->successor_count; j++) check_edge(&checker, block->successors[j]);
    }
}
