#include "jit/ir.h"

const uint8_t operation_flags[IR_OPERATION_COUNT] = {
#define AS_FLAGS(name, flags) flags,
    IR_OPERATIONS(AS_FLAGS)
#undef AS_FLAGS
};

const uint8_t comparison_swapped[] = {
#define AS_SWAPPED(name, swapped) IS_##swapped,
    COMPARISONS(AS_SWAPPED)
#undef AS_SWAPPED
};

const char *const reason_explanations[] = {
#define AS_EXPLANATION(name, stub, explanation) explanation,
    REASONS(AS_EXPLANATION)
#undef AS_EXPLANATION
};

Node *node_new(Graph *graph, Operation operation, Kind kind, int input_count) {
    Node *node = arena_allocate_raw(graph->arena, sizeof *node + (size_t)input_count * sizeof(Node *));
    *node = (Node){.operation = operation,
                   .kind = kind,
                   .input_count = (uint16_t)input_count,
                   .id = graph->node_count++,
                   .inputs = (Node **)(node + 1)};
    return node;
}

Node *node_constant(Graph *graph, Kind kind, int64_t bits) {
    Node *node = node_new(graph, IR_CONSTANT, kind, 0);
    node->number = kind_is_wide(kind) ? bits : (int32_t)bits;
    return node;
}

Node *node_copy(Graph *graph, const Node *pattern) {
    Node *node = node_new(graph, pattern->operation, pattern->kind, pattern->input_count);
    Node **inputs = node->inputs;
    uint32_t id = node->id;
    *node = *pattern;
    node->id = id;
    node->inputs = inputs;
    for (int i = 0; i < node->input_count; i++) inputs[i] = pattern->inputs[i];
    return node;
}

void block_append(Block *block, Node *node) {
    node->block = block;
    node->next = NULL;
    *(block->last ? &block->last->next : &block->first) = node;
    block->last = node;
}

void block_add_phi(Block *block, Node *phi) {
    phi->block = block;
    phi->next = block->phis;
    block->phis = phi;
}

Node *block_take_nodes(Block *block) {
    Node *first = block->first;
    block->first = block->last = NULL;
    return first;
}

void block_set_end(Graph *graph, Block *block, Node *end, uint32_t successor_count) {
    block->end = end;
    end->block = block;
    block->successors = arena_allocate_raw(graph->arena, successor_count * sizeof(Block *));
    block->successor_count = successor_count;
}

State *state_copy(Graph *graph, const State *state) {
    size_t size = sizeof *state + state->count * sizeof(Node *);
    State *copy = memcpy(arena_allocate_raw(graph->arena, size), state, size);
    for (VirtualObject **link = &copy->objects; *link; link = &(*link)->next) {
        VirtualObject *object = *link =
            memcpy(ARENA_NEW(graph->arena, VirtualObject, 1), *link, sizeof **link);
        object->values = memcpy(ARENA_NEW(graph->arena, Node *, object->field_count), object->values,
                                object->field_count * sizeof(Node *));
    }
    return copy;
}

uint32_t predecessor_index(const Block *from) {
    Block *const *predecessors = from->successors[0]->predecessors.items;
    uint32_t index = 0;
    while (predecessors[index] != from) index++;
    return index;
}

bool block_dominates(const Block *dominator, const Block *block) {
    while (block->depth > dominator->depth) block = block->dominator;
    return block == dominator;
}

Block *common_dominator(Block *a, Block *b) {
    while (a != b) {
        if (a->depth > b->depth)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}
