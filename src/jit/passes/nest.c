// Two loops may share a header, above all when code is entered in an inner loop: the way round the outer one
// then leads back there too. What only such rare ways change is invariant once they have a header of their
// own.
#include "jit/passes/loops.h"

#define RARE_SHARE 0.0625F

static bool is_rare(const Block *header, uint32_t index) {
    return header->predecessors.items[index]->frequency < RARE_SHARE * header->frequency;
}

static bool changes_only_rarely(const Node *phi) {
    int frequent_count = 0;
    for (int i = 1; i < phi->input_count; i++) {
        if (is_rare(phi->block, (uint32_t)i)) continue;
        if (phi->inputs[i] != phi) return false;
        frequent_count++;
    }
    return frequent_count > 0;
}

static bool nest_loop(Loop *loop) {
    Graph *graph = loop->graph;
    Block *inner = loop->header;
    const Node *gained = inner->phis;
    while (gained && !changes_only_rarely(gained)) gained = gained->next;
    if (!gained || !afford_copies(loop->compilation, 1, 1)) return false;

    Block *outer = block_new(graph, loop->preheader, inner);
    outer->is_loop_header = true;
    for (uint32_t i = 0; i < inner->predecessors.count; i++) {
        Block *from = inner->predecessors.items[i];
        VECTOR_PUSH(graph->arena, &outer->predecessors, from);
        if (i > 0 && !is_rare(inner, i)) continue;
        from->successors[0] = outer;
        if (i > 0) outer->frequency += from->frequency;
    }
    inner->predecessors.items[0] = outer;
    for (Node *phi = inner->phis; phi; phi = phi->next)
        block_add_phi(outer, phi->inputs[0] = node_copy(graph, phi));
    Node *poll = node_copy(graph, inner->first);
    poll->state = state_at_entry(loop);
    block_append(outer, poll);
    graph_settle(graph);
    return true;
}

bool nest_loops(Compilation *compilation) { return for_each_loop(compilation, nest_loop); }
