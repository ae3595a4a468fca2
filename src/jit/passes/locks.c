// Drops the lock and unlock of an object that the same activation holds already. The frame states between the
// two list the object, so that deoptimization enters it again for the interpreter to unlock.
#include "jit/passes/passes.h"

// The locks that are known to be held at one point, the innermost first. More may lie below them.
typedef struct Held {
    Node *object;
    const struct Held *outer;
    bool is_nested;     // an outer one has the same object
    bool covers_nested; // this or an outer one is nested
} Held;

typedef struct {
    Graph *graph;
    const Held **at_start; // by block id
    uint64_t *is_reached;  // likewise
    bool has_found, is_for_real;
} Walk;

static bool covers_nested(const Held *held) { return held && held->covers_nested; }

static const Held *after_lock(Walk *walk, const Held *outer, Node *object) {
    const Held *same = outer;
    while (same && same->object != object) same = same->outer;
    walk->has_found |= same != NULL;
    Held *held = ARENA_NEW(&walk->graph->scratch, Held, 1);
    *held = (Held){object, outer, .is_nested = same, .covers_nested = same || covers_nested(outer)};
    return held;
}

static bool are_same(const Held *a, const Held *b) {
    for (; a != b; a = a->outer, b = b->outer)
        if (!a || !b || a->object != b->object) return false;
    return true;
}

// Where paths disagree, all is forgotten. False if a nested lock would be, or if it is too late for that.
static bool flow_into(Walk *walk, const Block *from, const Block *to, const Held *held) {
    const Held **known = &walk->at_start[to->id];
    if (!bit_test(walk->is_reached, to->id)) *known = held;
    bit_set(walk->is_reached, to->id);
    if (are_same(*known, held)) return true;
    bool can_forget = !covers_nested(held) && !covers_nested(*known) && (to->id > from->id || !*known);
    *known = NULL;
    return can_forget;
}

static void list_nested_locks(Graph *graph, Node *node, const Held *held) {
    if (!covers_nested(held) || !node->state || node->state->resume < RESUME_BEFORE) return;
    State *state = node->state = state_copy(graph, node->state);
    for (; held; held = held->outer) {
        if (!held->is_nested) continue;
        VirtualObject *entry = ARENA_NEW(graph->arena, VirtualObject, 1);
        *entry = (VirtualObject){
            .field_count = 1, .values = ARENA_NEW(graph->arena, Node *, 1), .next = state->objects};
        entry->values[0] = held->object;
        state->objects = entry;
    }
}

// False if a nested lock cannot be paired with its unlock.
static bool walk_block(Walk *walk, Block *block) {
    const Held *held = walk->at_start[block->id];
    Node *node = walk->is_for_real ? block_take_nodes(block) : block->first;
    for (Node *next; node; node = next) {
        next = node->next;
        bool is_dropped = false;
        if (node->operation == IR_LOCK) {
            held = after_lock(walk, held, node->inputs[0]);
            is_dropped = held->is_nested;
        } else if (node->operation == IR_UNLOCK) {
            bool is_paired = held && held->object == node->inputs[0];
            if (!is_paired && covers_nested(held)) return false;
            is_dropped = is_paired && held->is_nested;
            held = is_paired ? held->outer : NULL;
        }
        if (!walk->is_for_real || is_dropped) continue;
        list_nested_locks(walk->graph, node, held);
        block_append(block, node);
    }
    for (uint32_t i = 0; i < block->successor_count && !walk->is_for_real; i++)
        if (!flow_into(walk, block, block->successors[i], held)) return false;
    return true;
}

static bool walk_blocks(Walk *walk) {
    for (uint32_t i = 0; i < walk->graph->blocks.count; i++)
        if (!walk_block(walk, walk->graph->blocks.items[i])) return false;
    return true;
}

bool remove_nested_locks(Compilation *compilation) {
    Graph *graph = &compilation->graph;
    Walk walk = {.graph = graph,
                 .at_start = ARENA_NEW(&graph->scratch, const Held *, graph->blocks.count),
                 .is_reached = ARENA_NEW(&graph->scratch, uint64_t, bit_words(graph->blocks.count))};
    if (!walk_blocks(&walk) || !walk.has_found) return false;
    walk.is_for_real = true;
    walk_blocks(&walk);
    graph_clean_up(graph);
    return true;
}
