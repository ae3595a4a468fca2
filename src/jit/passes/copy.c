// Copying a region of the graph. A value of the region then has two definitions, so its uses beyond the
// region get phis wherever paths from both meet: only in blocks whose dominator lay within.
#include "jit/passes/surgery.h"

// Each copy takes a walk over the whole graph, so their number is limited as well as their size.
#define COPY_COUNT_LIMIT 60
#define COPIED_SIZE_LIMIT 3000
#define GRAPH_SIZE_LIMIT 10000

typedef struct {
    Graph *graph;
    Copy copy;
    BlockVector originals;
    uint32_t block_count; // before the copying
    Block *user;          // whose uses are being translated
    bool has_found;
    // The last state of each scope that was translated, since many nodes share their callers' states.
    struct Translation {
        const State *from;
        State *to;
        const Block *user;
    } * translations;
} Copier;

uint32_t region_size(Region region) {
    uint32_t size = 0;
    for (uint32_t i = 0; i < region.count; i++) {
        // A handler must be the only block that its exception can reach first.
        if (region.blocks[i]->end->operation == IR_TRY) return UINT32_MAX;
        size += region.blocks[i]->end->operation != IR_JUMP;
        for (const Node *node = region.blocks[i]->first; node; node = node->next) size++;
    }
    return size;
}

bool afford_copies(Compilation *compilation, uint32_t count, uint32_t size) {
    if (count > COPY_COUNT_LIMIT - compilation->copy_count ||
        size > COPIED_SIZE_LIMIT - compilation->copied_size || compilation->graph.size > GRAPH_SIZE_LIMIT)
        return false;
    compilation->copy_count += count;
    compilation->copied_size += size;
    return true;
}

static bool is_copy(const Copier *copier, const Block *block) { return block->id >= copier->block_count; }
static bool is_original(const Copier *copier, const Block *block) {
    return !is_copy(copier, block) && copier->copy.blocks[block->id];
}

static Block *split_edge(Graph *graph, Block *from, uint32_t successor) {
    Block *to = from->successors[successor];
    Block *between = block_new(graph, to->is_loop_header ? from : to, to);
    VECTOR_PUSH(graph->arena, &between->predecessors, from);
    block_replace_predecessor(graph, to, 0, between);
    between->dominator = from;
    return to->dominator = from->successors[successor] = between;
}

// Every way out becomes a jump to a block that may get another predecessor.
static void prepare_exits(Copier *copier, Region region) {
    Graph *graph = copier->graph;
    uint32_t first = region.blocks[0]->id;
    for (uint32_t i = 0; i < region.count; i++)
        VECTOR_PUSH(&graph->scratch, &copier->originals, region.blocks[i]);
    for (uint32_t i = 0; i < region.count; i++) {
        Block *block = copier->originals.items[i];
        for (uint32_t j = 0; j < block->successor_count; j++) {
            const Block *to = block->successors[j];
            if (to->id - first < region.count) continue;
            if (block->end->operation != IR_JUMP)
                VECTOR_PUSH(&graph->scratch, &copier->originals, split_edge(graph, block, j));
            else if (to->is_loop_header && to->predecessors.items[0] == block)
                split_edge(graph, block, j);
        }
    }
}

static Node *value_at_end(Copier *copier, Node *value, Block *block) {
    while (!is_copy(copier, block) && !is_original(copier, block) && !is_original(copier, block->dominator))
        block = block->dominator;
    if (is_copy(copier, block)) return copy_of(&copier->copy, value);
    if (is_original(copier, block)) return value;
    for (Node *phi = block->phis; phi; phi = phi->next)
        if (phi->scratch == value) return phi;
    Node *phi = node_new(copier->graph, IR_PHI, value->kind, (int)block->predecessors.count);
    phi->access = value->access;
    phi->scratch = value;
    block_add_phi(block, phi);
    for (int i = 0; i < phi->input_count; i++)
        phi->inputs[i] = value_at_end(copier, value, block->predecessors.items[i]);
    return phi;
}

static void find_original(Node **use, void *context) {
    Copier *copier = context;
    copier->has_found |= copy_of(&copier->copy, *use) != *use;
}

static void translate_use(Node **use, void *context) {
    Copier *copier = context;
    if (copy_of(&copier->copy, *use) != *use) *use = value_at_end(copier, *use, copier->user);
}

static State *translate_state(Copier *copier, State *state) {
    if (!state || state->visit == copier->graph->visit) return state;
    struct Translation *last = &copier->translations[state->scope->index];
    if (last->from == state && last->user == copier->user) return last->to;
    State *caller = translate_state(copier, state->caller);
    copier->has_found = caller != state->caller;
    frame_visit_values(state, find_original, copier);
    if (!copier->has_found) {
        state->visit = copier->graph->visit;
        return state;
    }
    *last = (struct Translation){state, state_copy(copier->graph, state), copier->user};
    last->to->caller = caller;
    frame_visit_values(last->to, translate_use, copier);
    return last->to;
}

static void translate_node(Copier *copier, Node *node) {
    for (int i = 0; i < node->input_count; i++) translate_use(&node->inputs[i], copier);
    node->state = translate_state(copier, node->state);
}

static void translate_block(Copier *copier, Block *block) {
    for (Node *phi = block->phis; phi; phi = phi->next) {
        for (int i = 0; i < phi->input_count && !phi->scratch; i++) {
            copier->user = block->predecessors.items[i];
            translate_use(&phi->inputs[i], copier);
        }
    }
    copier->user = block;
    for (Node *node = block->first; node; node = node->next) translate_node(copier, node);
    translate_node(copier, block->end);
}

static Node *duplicate_node(Copier *copier, const Node *node) {
    return copier->copy.nodes[node->id] = node_copy(copier->graph, node);
}

static void duplicate_block(Copier *copier, Block *block, float share) {
    Block *copy = copier->copy.blocks[block->id] = block_new(copier->graph, block, NULL);
    copy->is_loop_header = block->is_loop_header;
    copy->frequency *= share;
    block->frequency *= 1 - share;
    for (const Node *phi = block->phis; phi; phi = phi->next)
        block_add_phi(copy, duplicate_node(copier, phi));
    for (const Node *node = block->first; node; node = node->next)
        block_append(copy, duplicate_node(copier, node));
    copy->end = duplicate_node(copier, block->end);
    copy->end->block = copy;
}

static void connect_copy(Copier *copier, const Block *block) {
    Graph *graph = copier->graph;
    Block **copies = copier->copy.blocks, *copy = copies[block->id];
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        Block *from = block->predecessors.items[i];
        VECTOR_PUSH(graph->arena, &copy->predecessors, is_original(copier, from) ? copies[from->id] : from);
    }
    copy->successor_count = block->successor_count;
    copy->successors = ARENA_NEW(graph->arena, Block *, block->successor_count);
    for (uint32_t i = 0; i < block->successor_count; i++) {
        Block *to = block->successors[i];
        copy->successors[i] = is_original(copier, to) ? copies[to->id] : to;
        if (!is_original(copier, to)) block_add_predecessor_like(graph, to, copy, predecessor_index(block));
    }
}

Copy copy_region(Graph *graph, Region region, float share) {
    Copier copier = {.graph = graph};
    prepare_exits(&copier, region);
    copier.block_count = graph->blocks.count;
    copier.copy = (Copy){ARENA_NEW(&graph->scratch, Block *, copier.block_count),
                         ARENA_NEW(&graph->scratch, Node *, graph->node_count), graph->node_count};
    copier.translations = ARENA_NEW(&graph->scratch, struct Translation, graph->scopes.count);
    for (uint32_t i = 0; i < copier.originals.count; i++)
        duplicate_block(&copier, copier.originals.items[i], share);
    for (uint32_t i = 0; i < copier.originals.count; i++) connect_copy(&copier, copier.originals.items[i]);
    graph->visit++;
    for (uint32_t i = 0; i < graph->blocks.count; i++)
        if (!is_original(&copier, graph->blocks.items[i])) translate_block(&copier, graph->blocks.items[i]);
    return copier.copy;
}
