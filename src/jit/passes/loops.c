// Finding loops, and adding work before them.
#include "jit/passes/loops.h"

Region loop_blocks(const Graph *graph, const Block *header) {
    uint32_t last = header->id;
    for (uint32_t i = 1; i < header->predecessors.count; i++)
        last = MAXIMUM(last, header->predecessors.items[i]->id);
    return (Region){graph->blocks.items + header->id, last + 1 - header->id};
}

Loop loop_at(Compilation *compilation, Block *header) {
    const State *state = header->first->state;
    return (Loop){.compilation = compilation,
                  .graph = &compilation->graph,
                  .header = header,
                  .preheader = header->predecessors.items[0],
                  .body = loop_blocks(&compilation->graph, header),
                  .may_speculate =
                      compilation->is_speculating && !history_has_failed(state->scope->body, state->bci)};
}

bool for_each_loop(Compilation *compilation, bool (*visit)(Loop *loop)) {
    const BlockVector *blocks = &compilation->graph.blocks;
    BlockVector headers = {0};
    for (uint32_t i = blocks->count; i-- > 0;)
        if (blocks->items[i]->is_loop_header && !blocks->items[i]->is_cold)
            VECTOR_PUSH(&compilation->arena, &headers, blocks->items[i]);
    bool has_changed = false;
    for (uint32_t i = 0; i < headers.count; i++) {
        if (!headers.items[i]->is_placed || !headers.items[i]->is_loop_header) continue;
        Loop loop = loop_at(compilation, headers.items[i]);
        has_changed |= visit(&loop);
        compilation_poll(compilation);
    }
    return has_changed;
}

bool runs_in_each_iteration(const Loop *loop, const Block *block) {
    for (uint32_t i = 1; i < loop->header->predecessors.count; i++)
        if (!block_dominates(block, loop->header->predecessors.items[i])) return false;
    return true;
}

bool has_inner_loop(const Loop *loop) {
    for (uint32_t i = 1; i < loop->body.count; i++)
        if (loop->body.blocks[i]->is_loop_header) return true;
    return false;
}

uint32_t aliases_written_in(Region region) {
    uint32_t written = 0;
    for (uint32_t i = 0; i < region.count; i++)
        for (const Node *node = region.blocks[i]->first; node; node = node->next)
            written |= aliases_written_by(node);
    return written;
}

static void take_first_value(Node **value, void *header) {
    if ((*value)->operation == IR_PHI && (*value)->block == header) *value = (*value)->inputs[0];
}

State *state_at_entry(const Loop *loop) {
    State *state = state_copy(loop->graph, loop->header->first->state);
    frame_visit_values(state, take_first_value, loop->header);
    return state;
}

void guard_before_loop(Loop *loop, Node *guard) {
    if (!loop->entry_state) loop->entry_state = state_at_entry(loop);
    guard->state = loop->entry_state;
    guard->number = REASON_LOOP_INVARIANT;
    guard->flags &= NODE_IF_UNORDERED | NODE_EXACT;
    block_append(loop->preheader, guard);
    loop->has_changed = true;
}

void require_before_loop(Loop *loop, Comparison comparison, Node *left, Node *right) {
    Node *guard = node_new(loop->graph, IR_GUARD, KIND_VOID, 2);
    guard->comparison = comparison;
    guard->inputs[0] = left;
    guard->inputs[1] = right;
    guard_before_loop(loop, guard);
}

Node *compute_before_loop(Loop *loop, Operation operation, Node *left, Node *right) {
    Node *node = node_new(loop->graph, operation, KIND_LONG, right ? 2 : 1);
    node->inputs[0] = left;
    if (right) node->inputs[1] = right;
    block_append(loop->preheader, node);
    return node;
}

Node *long_constant(Loop *loop, int64_t value) { return node_constant(loop->graph, KIND_LONG, value); }

Node *widen_before_loop(Loop *loop, Node *value) {
    return value->kind == KIND_LONG ? value : compute_before_loop(loop, IR_CONVERT, value, NULL);
}

Node *narrow_before_loop(Loop *loop, Node *value) {
    Node *node = compute_before_loop(loop, IR_CONVERT, value, NULL);
    node->kind = KIND_INT;
    return node;
}

Node *select_before_loop(Loop *loop, Comparison comparison, Node *const inputs[4]) {
    Node *select = node_new(loop->graph, IR_SELECT, inputs[2]->kind, 4);
    select->comparison = comparison;
    memcpy(select->inputs, inputs, 4 * sizeof(Node *));
    block_append(loop->preheader, select);
    return select;
}
