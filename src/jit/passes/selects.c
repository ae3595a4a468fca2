// Replaces a branch that the processor may guess wrong, and that only chooses between cheap values, by
// conditional moves. The blocks around it become one.
#include "jit/passes/surgery.h"

// A branch that goes the same way more often than this is predicted well enough.
#define BIAS_LIMIT 0.85F
#define SIDE_COST_LIMIT 3
#define SELECT_LIMIT 3

static bool is_cheap(const Node *node) {
    if (kind_is_floating(node->kind) || (node->input_count && kind_is_floating(node->inputs[0]->kind)))
        return false;
    Operation operation = node->operation;
    return operation == IR_ADD || operation == IR_SUB || (operation >= IR_AND && operation <= IR_NEG) ||
           (operation >= IR_CONVERT && operation <= IR_NARROW) ||
           (operation == IR_SELECT && node->comparison < IS_INSTANCE);
}

static bool can_always_run(const Block *side) {
    int cost = 0;
    for (const Node *node = side->first; node; node = node->next)
        if (!is_cheap(node) || ++cost > SIDE_COST_LIMIT) return false;
    return side->end->operation == IR_JUMP;
}

static bool is_diamond(const Block *head) {
    if (head->end->operation != IR_BRANCH || head->is_cold || head->end->comparison >= IS_INSTANCE)
        return false;
    const Block *yes = head->successors[0], *no = head->successors[1];
    if (!can_always_run(yes) || !can_always_run(no) || yes->successors[0] != no->successors[0]) return false;
    const Block *merge = yes->successors[0];
    int count = 0;
    for (const Node *phi = merge->phis; phi; phi = phi->next)
        if (kind_is_floating(phi->kind) || ++count > SELECT_LIMIT) return false;
    return merge->predecessors.count == 2 && !merge->is_loop_header &&
           MAXIMUM(yes->frequency, no->frequency) <= BIAS_LIMIT * (yes->frequency + no->frequency);
}

static void add_select(Graph *graph, Block *head, Node *phi, int true_index) {
    const Node *branch = head->end;
    Node *select = node_new(graph, IR_SELECT, phi->kind, 4);
    Node *inputs[] = {branch->inputs[0], branch->inputs[1], phi->inputs[true_index],
                      phi->inputs[!true_index]};
    memcpy(select->inputs, inputs, sizeof inputs);
    select->comparison = branch->comparison;
    select->flags = branch->flags & NODE_IF_UNORDERED;
    select->access = phi->access;
    block_append(head, phi->replacement = select);
}

static void flatten(Graph *graph, Block *head) {
    Block *yes = head->successors[0], *merge = yes->successors[0];
    block_move_nodes(yes, head);
    block_move_nodes(head->successors[1], head);
    for (Node *phi = merge->phis; phi; phi = phi->next)
        add_select(graph, head, phi, merge->predecessors.items[1] == yes);
    block_absorb(head, merge);
}

bool convert_branches(Compilation *compilation) {
    BlockVector *blocks = &compilation->graph.blocks;
    bool has_changed = false;
    // From the back, so that a diamond within a side is flat by the time that side is looked at.
    for (uint32_t i = blocks->count; i-- > 0;) {
        if (!blocks->items[i]->is_placed || !is_diamond(blocks->items[i])) continue;
        flatten(&compilation->graph, blocks->items[i]);
        has_changed = true;
    }
    if (has_changed) graph_settle(&compilation->graph);
    return has_changed;
}
