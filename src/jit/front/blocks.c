// Making blocks, and joining the values that flow between them.
#include "jit/front/builder.h"

static Block *new_block(Builder *builder, Block *dominator) {
    Block *block = ARENA_NEW(builder->graph->arena, Block, 1);
    block->dominator = dominator;
    block->depth = dominator ? dominator->depth + 1 : 0;
    return block;
}

// Blocks are listed as work in them begins, which keeps the order of the bytecode.
static void place(Builder *builder, Block *block) {
    if (block->is_placed) return;
    block->is_placed = true;
    block->id = builder->graph->blocks.count;
    VECTOR_PUSH(builder->graph->arena, &builder->graph->blocks, block);
}

static void enter(Builder *builder, Block *block) {
    place(builder, block);
    builder->block = block;
    block->is_protected |= builder->frame && builder->frame->is_protected;
    numbering_enter(&builder->numbering, block);
}

Block *start_graph(Builder *builder) {
    Block *entry = new_block(builder, NULL);
    entry->frequency = 1;
    enter(builder, entry);
    return entry;
}

static void set_end(Builder *builder, Block *block, Node *end, int successor_count) {
    note_origin(builder, end);
    block_set_end(builder->graph, block, end, (uint32_t)successor_count);
}

void end_block(Builder *builder, Node *end, int successor_count) {
    set_end(builder, builder->block, end, successor_count);
    builder->block = NULL;
}

static void connect(Builder *builder, Block *from, Block *to) {
    place(builder, from);
    set_end(builder, from, node_new(builder->graph, IR_JUMP, KIND_VOID, 0), 1);
    from->successors[0] = to;
    VECTOR_PUSH(builder->graph->arena, &to->predecessors, from);
}

static Edge *new_edge(Builder *builder, Block *block, Node *const *values, uint32_t count) {
    Edge *edge = arena_allocate_raw(builder->arena, sizeof *edge + count * sizeof(Node *));
    *edge = (Edge){.block = block, .memory = builder->numbering.memory, .count = count};
    for (uint32_t i = 0; i < count; i++) edge->values[i] = values[i];
    return edge;
}

Edge *leave(Builder *builder, Node *const *values, uint32_t count) {
    Block *block = builder->block;
    builder->block = NULL;
    // An empty block is listed again when it is taken up, next to where it leads.
    BlockVector *blocks = &builder->graph->blocks;
    if (!block->first && !block->phis && block->id + 1 == blocks->count && block->predecessors.count == 1 &&
        !block->is_loop_header) {
        block->is_placed = false;
        blocks->count--;
    }
    return new_edge(builder, block, values, count);
}

void leave_to(Builder *builder, Edge **edges, Node *value) {
    if (!builder->block) return;
    Edge *edge = leave(builder, &value, value != NULL);
    edge->next = *edges;
    *edges = edge;
}

static Kind narrowest_kind(const Node *value) {
    return node_is_constant(value) && (uint64_t)value->number <= 1 ? KIND_BOOLEAN : value->access;
}

static Node *join_slot(Builder *builder, Block *merge, const Edge *edges, uint32_t slot) {
    Node *first = edges->values[slot];
    bool differs = false;
    for (const Edge *edge = edges; edge; edge = edge->next) {
        if (!edge->values[slot]) return NULL;
        if (edge->values[slot]->kind != first->kind)
            compilation_fail(builder->compilation, "values of two kinds meet");
        differs |= edge->values[slot] != first;
    }
    if (!differs) return first;
    Node *phi = node_new(builder->graph, IR_PHI, first->kind, (int)merge->predecessors.count);
    phi->access = narrowest_kind(first);
    Node **input = phi->inputs;
    for (const Edge *edge = edges; edge; edge = edge->next) {
        *input++ = edge->values[slot];
        if (narrowest_kind(edge->values[slot]) != phi->access) phi->access = KIND_NONE;
    }
    block_add_phi(merge, phi);
    return phi;
}

bool join(Builder *builder, Edge *edges, Node **values) {
    if (!edges) return false;
    builder->numbering.memory = edges->memory;
    if (!edges->next) {
        for (uint32_t i = 0; i < edges->count; i++) values[i] = edges->values[i];
        enter(builder, edges->block);
        return true;
    }
    Block *dominator = edges->block;
    for (const Edge *edge = edges->next; edge; edge = edge->next)
        dominator = common_dominator(dominator, edge->block);
    Block *merge = new_block(builder, dominator);
    merge->is_cold = true;

    for (const Edge *edge = edges; edge; edge = edge->next) {
        connect(builder, edge->block, merge);
        merge->frequency += edge->block->frequency;
        merge->is_cold &= edge->block->is_cold;
        if (edge != edges) merge_memory(&builder->numbering, &edge->memory);
    }
    if (merge->predecessors.count > UINT16_MAX) compilation_fail(builder->compilation, "too many paths meet");
    for (uint32_t slot = 0; slot < edges->count; slot++)
        values[slot] = join_slot(builder, merge, edges, slot);
    enter(builder, merge);
    return true;
}

Node *join_value(Builder *builder, Edge *edges) {
    Node *value = NULL;
    join(builder, edges, &value);
    return value;
}

Edge **fork_block(Builder *builder, Node *end, int count) {
    Block *from = builder->block;
    end_block(builder, end, count);
    Edge **edges = arena_allocate_raw(builder->arena, (size_t)count * sizeof(Edge *));
    for (int i = 0; i < count; i++) {
        Block *to = from->successors[i] = new_block(builder, from);
        // The block's one predecessor is already in an array of one.
        to->predecessors = (BlockVector){&end->block, 1, 1};
        to->frequency = from->frequency / (float)count;
        to->is_cold = from->is_cold;
        to->is_protected = builder->frame->is_protected;
        edges[i] = new_edge(builder, to, NULL, 0);
    }
    return edges;
}

Edge *branch(Builder *builder, Test test, float probability) {
    Outcome outcome = simplify_test(builder, &test);
    if (outcome != MAYBE) return outcome == NEVER ? leave(builder, NULL, 0) : NULL;
    float frequency = builder->block->frequency;
    Edge **edges = fork_block(builder, test_node(builder, IR_BRANCH, KIND_VOID, test, 2), 2);
    for (int side = 0; side < 2; side++) {
        Block *block = edges[side]->block;
        float share = side ? 1 - probability : probability;
        block->frequency = frequency * share;
        block->is_cold |= share < COLD_PROBABILITY;
        learn(builder, block, side ? negated(test) : test);
    }
    enter(builder, edges[0]->block);
    return edges[1];
}

void begin_loop(Builder *builder, Target *target, const uint64_t *stored, bool is_reducible) {
    Frame *frame = builder->frame;
    Block *entry = builder->block;
    // Whatever enters an irreducible loop by the side has passed only the method's own entry.
    Block *header = target->header = new_block(builder, is_reducible ? entry : frame->entry);
    header->is_loop_header = true;
    builder->graph->has_irreducible_loop |= !is_reducible;
    header->is_cold = entry->is_cold;
    header->frequency = entry->frequency;
    connect(builder, entry, header);
    target->phis = ARENA_NEW(builder->arena, Node *, frame->top);
    for (uint32_t slot = 0; slot < frame->top; slot++) {
        Node *value = frame->slots[slot];
        if (!value || (slot < frame->body->bytecode.max_locals && !bit_test(stored, slot))) continue;
        Node *phi = node_new(builder->graph, IR_PHI, value->kind, 2);
        phi->flags = NODE_LOOP_PHI;
        phi->input_count = 1;
        phi->inputs[0] = value;
        block_add_phi(header, phi);
        frame->slots[slot] = target->phis[slot] = phi;
    }
    forget_memory(&builder->numbering, ALL_ALIASES);
    enter(builder, header);
}

void close_loop(Builder *builder, const Target *target) {
    const Frame *frame = builder->frame;
    for (uint32_t slot = 0; slot < frame->top; slot++) {
        Node *phi = target->phis[slot], *value = frame->slots[slot];
        if (!phi) continue;
        if (!value || value->kind != phi->kind)
            compilation_fail(builder->compilation, "values of two kinds meet");
        uint32_t capacity = phi->input_count;
        // Room for the inputs doubles at each power of two.
        if (capacity > 1 && (capacity & (capacity - 1)) == 0)
            phi->inputs = memcpy(ARENA_NEW(builder->graph->arena, Node *, 2 * capacity), phi->inputs,
                                 capacity * sizeof(Node *));
        phi->inputs[phi->input_count++] = value;
    }
    connect(builder, builder->block, target->header);
    builder->block = NULL;
}
