// The order of the blocks: each after its forward predecessors, loops in one piece, likely paths first.
#include "jit/passes/surgery.h"

// What is known of a block, by its id before the ordering.
typedef struct Place {
    Block *block;
    struct Place *loop; // the innermost around it, other than its own
    uint32_t waiting;   // for so many predecessors
    struct Place *next_ready;
    const struct Place *marked_by;
    // Of a loop's header, and of the method.
    uint32_t size;
    struct Place *ready;
} Place;

static void drop_unreachable(Graph *graph) {
    for (uint32_t i = 1; i < graph->blocks.count; i++) graph->blocks.items[i]->is_placed = false;
    BlockVector work = {0};
    VECTOR_PUSH(&graph->scratch, &work, graph->blocks.items[0]);
    while (work.count > 0) {
        const Block *block = work.items[--work.count];
        for (uint32_t i = 0; i < block->successor_count; i++) {
            if (block->successors[i]->is_placed) continue;
            block->successors[i]->is_placed = true;
            VECTOR_PUSH(&graph->scratch, &work, block->successors[i]);
        }
    }
    for (uint32_t i = 0; i < graph->blocks.count; i++) {
        Block *block = graph->blocks.items[i];
        if (!block->is_placed) continue;
        block_drop_former_predecessors(block);
        if (block->is_loop_header && block->predecessors.count == 1) block_end_loop(block);
    }
}

static void join_straight_line(Block *block) {
    while (block->end->operation == IR_JUMP && block->successors[0]->predecessors.count == 1) {
        for (Node *phi = block->successors[0]->phis; phi; phi = phi->next) phi->replacement = phi->inputs[0];
        block_absorb(block, block->successors[0]);
    }
}

static void find_members(Arena *arena, Place *places, Place *loop, BlockVector *members) {
    members->count = 0;
    loop->marked_by = loop;
    VECTOR_PUSH(arena, members, loop->block);
    for (uint32_t i = 0; i < members->count; i++) {
        const BlockVector *predecessors = &members->items[i]->predecessors;
        for (uint32_t j = i == 0; j < predecessors->count; j++) {
            Place *place = &places[predecessors->items[j]->id];
            if (place->marked_by != loop) VECTOR_PUSH(arena, members, place->block);
            place->marked_by = loop;
        }
    }
    loop->size = members->count;
    for (uint32_t i = 1; i < members->count; i++) {
        Place *member = &places[members->items[i]->id];
        if (member->loop->size > loop->size) member->loop = loop;
    }
}

// The last that gets ready is taken first.
static void release_successors(Place *places, const Block *block) {
    bool is_reversed =
        block->successor_count != 2 || block->successors[0]->frequency >= block->successors[1]->frequency;
    for (uint32_t i = 0; i < block->successor_count; i++) {
        Place *place = &places[block->successors[is_reversed ? block->successor_count - 1 - i : i]->id];
        if (place->waiting == 0 || --place->waiting > 0) continue;
        place->next_ready = place->loop->ready;
        place->loop->ready = place;
    }
}

void graph_settle(Graph *graph) {
    drop_unreachable(graph);
    BlockVector *blocks = &graph->blocks;
    for (uint32_t i = 0; i < blocks->count; i++)
        if (blocks->items[i]->is_placed) join_straight_line(blocks->items[i]);

    Place *places = ARENA_NEW(&graph->scratch, Place, blocks->count),
          method = {.size = UINT32_MAX, .ready = places};
    for (uint32_t i = 0; i < blocks->count; i++) {
        Block *block = blocks->items[i];
        places[i] = (Place){block, &method, .waiting = block->is_loop_header ? 1 : block->predecessors.count};
    }
    BlockVector members = {0};
    for (uint32_t i = 0; i < blocks->count; i++)
        if (blocks->items[i]->is_placed && blocks->items[i]->is_loop_header)
            find_members(&graph->scratch, places, &places[i], &members);

    blocks->count = 0;
    for (Place *loop = &method; loop;) {
        Place *place = loop->ready;
        if (!place) {
            loop = loop->loop;
            continue;
        }
        loop->ready = place->next_ready;
        blocks->items[blocks->count++] = place->block;
        if (place->block->is_loop_header) loop = place;
        release_successors(places, place->block);
    }
    for (uint32_t i = 0; i < blocks->count; i++) {
        blocks->items[i]->id = i;
        block_find_dominator(blocks->items[i]);
    }
    graph_clean_up(graph);
}

bool order_blocks(Compilation *compilation) {
    graph_settle(&compilation->graph);
    return true;
}
