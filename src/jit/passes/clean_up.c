#include "jit/passes/passes.h"

typedef struct {
    Graph *graph;
    NodeVector work;
} Marker;

bool replace_if_redundant(Node *phi) {
    Node *only = NULL;
    for (int i = 0; i < phi->input_count; i++) {
        Node *input = node_resolve(phi->inputs[i]);
        if (input == phi || input == only) continue;
        if (only) return false;
        only = input;
    }
    phi->replacement = only;
    return only != NULL;
}

static void replace_redundant_phis(const Graph *graph) {
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < graph->blocks.count; i++)
            for (Node *phi = graph->blocks.items[i]->phis; phi; phi = phi->next)
                if (!phi->replacement) changed |= replace_if_redundant(phi);
    }
}

static void mark(Node **use, void *context) {
    Marker *marker = context;
    Node *node = *use = node_resolve(*use);
    if (node->flags & NODE_LIVE) return;
    node->scratch = NULL;
    if (node_floats(node)) return;
    node->flags |= NODE_LIVE;
    marker->graph->size++;
    VECTOR_PUSH(&marker->graph->scratch, &marker->work, node);
}

static void mark_state(Marker *marker, State *top) {
    for (State *state = top; state && state->visit != marker->graph->visit; state = state->caller) {
        state->visit = marker->graph->visit;
        frame_visit_values(state, mark, marker);
    }
}

static void mark_from(Marker *marker, Node *root) {
    mark(&root, marker);
    while (marker->work.count > 0) {
        Node *node = marker->work.items[--marker->work.count];
        for (int i = 0; i < node->input_count; i++) mark(&node->inputs[i], marker);
        mark_state(marker, node->state);
    }
}

// Returns the last node that stays.
static Node *sweep(Node **link) {
    Node *last = NULL;
    for (Node *node = *link; node; node = node->next) {
        if (!(node->flags & NODE_LIVE)) continue;
        node->flags &= ~NODE_LIVE;
        last = *link = node;
        link = &node->next;
    }
    *link = NULL;
    return last;
}

void graph_clean_up(Graph *graph) {
    replace_redundant_phis(graph);
    graph->visit++;
    graph->size = 0;
    Marker marker = {.graph = graph};
    for (uint32_t i = 0; i < graph->blocks.count; i++) {
        Block *block = graph->blocks.items[i];
        for (Node *node = block->first; node; node = node->next)
            if (node_has_effect(node) && !node->replacement) mark_from(&marker, node);
        mark_from(&marker, block->end);
    }
    for (uint32_t i = 0; i < graph->blocks.count; i++) {
        Block *block = graph->blocks.items[i];
        sweep(&block->phis);
        block->last = sweep(&block->first);
        block->end->flags &= ~NODE_LIVE;
    }
    graph->peak_memory = MAXIMUM(graph->peak_memory, graph_memory(graph));
    arena_release(&graph->scratch);
}
