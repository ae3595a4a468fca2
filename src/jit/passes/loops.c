// Finding loops, and moving out of them what is the same in each iteration.
#include "jit/passes/loops.h"

static void find_blocks(Loop *loop) {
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

// A set of alias classes.
static uint64_t written_memory(const Loop *loop) {
    uint64_t written = 0;
    for (uint32_t i = 0; i < loop->blocks.count; i++) {
        for (const Node *node = loop->blocks.items[i]->first; node; node = node->next) {
            bool writes = node->operation == IR_STORE || node->operation == IR_CALL_LEAF;
            if (node_clobbers(node) || (writes && node->alias == ALIAS_ANY)) return (1ULL << ALIAS_COUNT) - 1;
            if (writes && node->alias == ALIAS_ARRAYS)
                written |= (1U << ALIAS_FIRST_FIELD) - 1;
            else if (writes && node->alias < ALIAS_COUNT)
                written |= 1ULL << node->alias;
        }
    }
    return written;
}

typedef struct {
    Loop *loop;
    uint64_t written;
    // Values of which a test stays in the loop. What follows may be safe only because of that test.
    uint64_t *tested;
} Motion;

// A test of an object's class or length is a test of the object.
static const Node *subject_of(const Node *value) {
    return value->flags & (NODE_CLASS | NODE_LENGTH) ? value->inputs[0] : value;
}

static void note_test(Motion *motion, const Node *test) {
    const Node *left = subject_of(test->inputs[0]), *right = subject_of(test->inputs[1]);
    if (!is_invariant(motion->loop, left) || !is_invariant(motion->loop, right)) return;
    if (!node_is_constant(left)) bit_set(motion->tested, left->id);
    if (!node_is_constant(right)) bit_set(motion->tested, right->id);
}

static bool can_move(const Motion *motion, const Node *node) {
    bool is_tested = false;
    for (int i = 0; i < node->input_count; i++) {
        if (!is_invariant(motion->loop, node->inputs[i])) return false;
        is_tested |= bit_test(motion->tested, subject_of(node->inputs[i])->id);
    }
    switch (node->operation) {
    case IR_GUARD: return !is_tested && motion->loop->may_speculate;
    case IR_LOAD:
        // A string's chars are read from its bytes with no check of their own.
        if (node->access == KIND_CHAR && node->alias == KIND_BYTE - KIND_BOOLEAN) return false;
        return !is_tested && node->alias <= ALIAS_IMMUTABLE && !(motion->written >> node->alias & 1);
    case IR_DIV ... IR_UNSIGNED_REM:
    case IR_TEST:
    case IR_SELECT: return !is_tested;
    default: return operation_flags[node->operation] & IR_PURE;
    }
}

static void move_invariants(Loop *loop) {
    Motion motion = {loop, written_memory(loop),
                     ARENA_NEW(loop->graph->arena, uint64_t, bit_words(loop->graph->node_count))};
    for (uint32_t i = 0; i < loop->blocks.count; i++) {
        Block *block = loop->blocks.items[i];
        bool is_worthwhile = runs_often(loop, block);
        Node *node = block->first;
        block->first = block->last = NULL;
        for (Node *next; node; node = next) {
            next = node->next;
            bool moves = is_worthwhile && can_move(&motion, node);
            if (moves && node->operation == IR_GUARD)
                guard_before_loop(loop, node);
            else
                block_append(moves ? loop->preheader : block, node);
            if (!moves && node->operation == IR_GUARD) note_test(&motion, node);
        }
        if (block->end->operation == IR_BRANCH) note_test(&motion, block->end);
    }
}

bool optimize_loops(Compilation *compilation) {
    Graph *graph = &compilation->graph;
    bool has_changed = false;
    // Inner loops first: what leaves them may leave the next one too.
    for (uint32_t i = graph->blocks.count; i-- > 0;) {
        Block *header = graph->blocks.items[i];
        if (!header->is_loop_header || header->predecessors.count < 2 || header->is_cold) continue;
        const State *state = poll_of(header)->state;
        Loop loop = {.compilation = compilation,
                     .graph = graph,
                     .header = header,
                     .preheader = header->predecessors.items[0],
                     .may_speculate =
                         compilation->is_speculating && !history_has_failed(state->scope->body, state->bci)};
        find_blocks(&loop);
        move_invariants(&loop);
        remove_bounds_checks(&loop);
        has_changed |= loop.has_changed;
    }
    return has_changed;
}
