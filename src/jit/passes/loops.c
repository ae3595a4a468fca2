// Finding loops and their counters, and adding work before them.
#include "jit/passes/loops.h"

#define STRIDE_LIMIT 4096

void find_loop_blocks(Loop *loop) {
    Arena *arena = loop->graph->arena;
    const Block *header = loop->header;
    loop->members = ARENA_NEW(arena, uint64_t, bit_words(loop->graph->blocks.count));
    bit_set(loop->members, header->id);
    uint32_t last = header->id;
    BlockVector work = {0};
    for (uint32_t i = 1; i < header->predecessors.count; i++)
        VECTOR_PUSH(arena, &work, header->predecessors.items[i]);
    while (work.count > 0) {
        const Block *block = work.items[--work.count];
        if (bit_test(loop->members, block->id)) continue;
        bit_set(loop->members, block->id);
        last = MAXIMUM(last, block->id);
        for (uint32_t i = 0; i < block->predecessors.count; i++)
            VECTOR_PUSH(arena, &work, block->predecessors.items[i]);
    }
    for (uint32_t id = header->id; id <= last; id++)
        if (bit_test(loop->members, id)) VECTOR_PUSH(arena, &loop->blocks, loop->graph->blocks.items[id]);
}

uint32_t aliases_written_in(const Loop *loop) {
    uint32_t written = 0;
    for (uint32_t i = 0; i < loop->blocks.count; i++)
        for (const Node *node = loop->blocks.items[i]->first; node; node = node->next)
            written |= aliases_written_by(node);
    return written;
}

static const Node *poll_of(const Block *header) {
    const Node *node = header->first;
    while (node->operation != IR_POLL) node = node->next;
    return node;
}

static void take_first_value(const Loop *loop, Node **value) {
    if (*value && (*value)->operation == IR_PHI && (*value)->block == loop->header)
        *value = (*value)->inputs[0];
}

// The state at the header's poll, as it is in the first iteration.
static State *state_at_entry(const Loop *loop) {
    Arena *arena = loop->graph->arena;
    State *state = state_copy(loop->graph, poll_of(loop->header)->state);
    for (uint32_t i = 0; i < state->count; i++) take_first_value(loop, &state->values[i]);
    for (VirtualObject **link = &state->objects; *link; link = &(*link)->next) {
        VirtualObject *object = *link = memcpy(ARENA_NEW(arena, VirtualObject, 1), *link, sizeof **link);
        object->values = memcpy(ARENA_NEW(arena, Node *, object->field_count), object->values,
                                object->field_count * sizeof(Node *));
        for (uint32_t i = 0; i < object->field_count; i++) take_first_value(loop, &object->values[i]);
    }
    return state;
}

void guard_before_loop(Loop *loop, Node *guard) {
    if (!loop->entry_state) loop->entry_state = state_at_entry(loop);
    guard->state = loop->entry_state;
    guard->number = REASON_LOOP_INVARIANT;
    guard->flags &= NODE_IF_UNORDERED;
    block_append(loop->preheader, guard);
    loop->has_changed = true;
}

Node *compute_before_loop(Loop *loop, Operation operation, Node *left, Node *right) {
    if (operation == IR_ADD && node_is_constant(left) && node_is_constant(right))
        return node_constant(loop->graph, KIND_LONG, left->number + right->number);
    Node *node = node_new(loop->graph, operation, KIND_LONG, right ? 2 : 1);
    node->inputs[0] = left;
    if (right) node->inputs[1] = right;
    block_append(loop->preheader, node);
    return node;
}

Node *long_constant(Loop *loop, int64_t value) { return node_constant(loop->graph, KIND_LONG, value); }

Node *widen_before_loop(Loop *loop, Node *value) {
    return node_is_constant(value) ? long_constant(loop, value->number)
                                   : compute_before_loop(loop, IR_CONVERT, value, NULL);
}

static int64_t stride_of(const Loop *loop, const Node *counter) {
    if (counter->operation != IR_PHI || counter->block != loop->header || counter->kind != KIND_INT) return 0;
    int64_t stride = 0;
    for (int i = 1; i < counter->input_count; i++) {
        const Node *next = counter->inputs[i];
        if (next->operation != IR_ADD || next->inputs[0] != counter || !node_is_constant(next->inputs[1]) ||
            (i > 1 && next->inputs[1]->number != stride))
            return 0;
        stride = next->inputs[1]->number;
    }
    return stride >= -STRIDE_LIMIT && stride <= STRIDE_LIMIT ? stride : 0;
}

bool find_counting(Loop *loop, const Block *block, Counting *counting) {
    const Node *test = block->end;
    if (test->operation != IR_BRANCH || test->comparison < IS_LESS || test->comparison > IS_LESS_EQUAL)
        return false;
    bool first_stays = bit_test(loop->members, block->successors[0]->id);
    if (first_stays == bit_test(loop->members, block->successors[1]->id)) return false;
    // Every iteration must pass the test, or the counter could wrap around.
    for (uint32_t i = 1; i < loop->header->predecessors.count; i++)
        if (!block_dominates(block, loop->header->predecessors.items[i])) return false;
    int side = is_invariant(loop, test->inputs[0]);
    Comparison comparison = first_stays ? test->comparison : test->comparison ^ 1;
    *counting = (Counting){.loop = loop,
                           .counter = test->inputs[side],
                           .limit = test->inputs[!side],
                           .stride = stride_of(loop, test->inputs[side]),
                           .comparison = side ? comparison_swapped[comparison] : comparison,
                           .body = block->successors[!first_stays]};
    bool ascends = counting->comparison == IS_LESS || counting->comparison == IS_LESS_EQUAL;
    return is_invariant(loop, counting->limit) && (ascends ? counting->stride > 0 : counting->stride < 0);
}

bool for_each_loop(Compilation *compilation, bool (*visit)(Loop *loop)) {
    Graph *graph = &compilation->graph;
    bool has_changed = false;
    for (uint32_t i = graph->blocks.count; i-- > 0;) {
        Block *header = graph->blocks.items[i];
        if (!header->is_loop_header || header->predecessors.count < 2 || header->is_cold) continue;
        const State *state = poll_of(header)->state;
        Loop loop = {.graph = graph,
                     .header = header,
                     .preheader = header->predecessors.items[0],
                     .may_speculate =
                         compilation->is_speculating && !history_has_failed(state->scope->body, state->bci)};
        find_loop_blocks(&loop);
        has_changed |= visit(&loop);
        compilation_poll(compilation);
    }
    return has_changed;
}
