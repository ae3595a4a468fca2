// Liveness is spread backwards from each value's uses to its definition, one value at a time. That costs as
// much as the sets that it finds, needs no bit vectors, and is exact for any shape of loop.
#include "jit/liveness.h"

typedef struct Visit {
    Block *block;
    struct Visit *next;
} Visit;

typedef struct {
    Arena *arena;
    Block *block;
    uint32_t position;
    NodeVector travellers; // values that are used outside their block
} Walk;

static Interval *interval_of(Walk *walk, Node *value) {
    if (!value->interval) {
        value->interval = arena_allocate_raw(walk->arena, sizeof(Interval));
        *value->interval =
            (Interval){.start = NO_POSITION, .slot = -1, .place = UINT8_MAX, .hint = UINT8_MAX};
    }
    return value->interval;
}

static void cover(Interval *interval, uint32_t position) {
    interval->start = MINIMUM(interval->start, position);
    interval->end = MAXIMUM(interval->end, position);
}

static void note_use(Node **use, void *context) {
    Walk *walk = context;
    Node *value = *use;
    Interval *interval = value->interval;
    if (!interval) return;
    interval->end = MAXIMUM(interval->end, walk->position + 1);
    if (value->block == walk->block || (interval->visits && interval->visits->block == walk->block)) return;
    if (!interval->visits) VECTOR_PUSH(walk->arena, &walk->travellers, value);
    Visit *visit = arena_allocate_raw(walk->arena, sizeof *visit);
    *visit = (Visit){walk->block, interval->visits};
    interval->visits = visit;
}

static void note_input(Walk *walk, Node **use) {
    if (!(*use)->interval) return;
    note_use(use, walk);
    VECTOR_PUSH(walk->arena, &(*use)->interval->uses, walk->position);
}

static void number_node(Walk *walk, Node *node) {
    walk->position += 2;
    for (int i = 0; i < node->input_count; i++) note_input(walk, &node->inputs[i]);
    if (node->state) state_visit_values(node->state, note_use, walk);
    if (node->flags & NODE_FUSED)
        walk->position -= 2;
    else if (node->kind != KIND_VOID)
        cover(interval_of(walk, node), walk->position);
    BlockPlan *plan = walk->block->plan;
    if (node->operation == IR_CALL && !walk->block->is_cold)
        plan->next_call = MINIMUM(plan->next_call, walk->position);
}

// A phi's inputs are used, and its place is written, at the ends of its predecessors.
static void number_jump(Walk *walk, const Block *block) {
    Block *target = block->successors[0];
    if (target->id <= block->id) target->plan->loop_end = walk->position;
    if (!target->phis) return;
    uint32_t index = predecessor_index(block);
    for (Node *phi = target->phis; phi; phi = phi->next) {
        cover(interval_of(walk, phi), walk->position);
        note_input(walk, &phi->inputs[index]);
        if (phi->inputs[index]->interval) phi->inputs[index]->interval->phi = phi;
    }
}

static void number_block(Walk *walk, Block *block) {
    BlockPlan *plan = block->plan = ARENA_NEW(walk->arena, BlockPlan, 1);
    walk->block = block;
    plan->start = walk->position += 2;
    plan->next_call = NO_POSITION;
    for (Node *phi = block->phis; phi; phi = phi->next) cover(interval_of(walk, phi), plan->start);
    for (Node *node = block->first; node; node = node->next) number_node(walk, node);
    number_node(walk, block->end);
    plan->end = walk->position;
    if (block->end->operation == IR_JUMP) number_jump(walk, block);
}

static void spread(Arena *arena, Node *value, BlockVector *work) {
    Interval *interval = value->interval;
    for (const Visit *visit = interval->visits; visit; visit = visit->next)
        VECTOR_PUSH(arena, work, visit->block);
    while (work->count > 0) {
        Block *block = work->items[--work->count];
        if (block->plan->marked == value) continue;
        block->plan->marked = value;
        VECTOR_PUSH(arena, &block->plan->live_in, value);
        cover(interval, block->plan->start);
        for (uint32_t i = 0; i < block->predecessors.count; i++) {
            Block *predecessor = block->predecessors.items[i];
            cover(interval, predecessor->plan->end + 1);
            if (predecessor != value->block && predecessor->plan->marked != value)
                VECTOR_PUSH(arena, work, predecessor);
        }
    }
}

static void find_calls_and_loops(Graph *graph) {
    Block **blocks = graph->blocks.items;
    for (uint32_t i = graph->blocks.count - 1; i > 0; i--)
        blocks[i - 1]->plan->next_call = MINIMUM(blocks[i - 1]->plan->next_call, blocks[i]->plan->next_call);
    BlockVector open = {0};
    for (uint32_t i = 0; i < graph->blocks.count; i++) {
        BlockPlan *plan = blocks[i]->plan;
        while (open.count > 0 && open.items[open.count - 1]->plan->loop_end < plan->start) open.count--;
        if (plan->loop_end) VECTOR_PUSH(graph->arena, &open, blocks[i]);
        plan->loop = open.count > 0 ? open.items[open.count - 1] : NULL;
    }
}

void find_liveness(Compilation *compilation) {
    Graph *graph = &compilation->graph;
    Walk walk = {.arena = graph->arena};
    for (uint32_t i = 0; i < graph->blocks.count; i++) number_block(&walk, graph->blocks.items[i]);
    BlockVector work = {0};
    for (uint32_t i = 0; i < walk.travellers.count; i++) {
        spread(graph->arena, walk.travellers.items[i], &work);
        compilation_poll(compilation);
    }
    find_calls_and_loops(graph);
}

uint32_t next_use(const Interval *interval, uint32_t from) {
    uint32_t low = 0, high = interval->uses.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (interval->uses.items[middle] < from)
            low = middle + 1;
        else
            high = middle;
    }
    return low < interval->uses.count ? interval->uses.items[low] : NO_POSITION;
}
