// Joins the stores that write a number into an array byte by byte, where no check is left between them.
#include "jit/passes/passes.h"

#define WIDEST 8

// A store of the byte of `source` that starts at `bit`, to `offset` bytes past `index`.
typedef struct {
    Node *store, *index, *source;
    int64_t offset, bit;
} Piece;

typedef struct {
    Graph *graph;
    Block *block;
    Piece pieces[WIDEST]; // not in the block yet
    int count;
    bool has_changed;
} Run;

static bool keeps_low_byte(const Node *value) {
    if (value->operation == IR_AND)
        return node_is_constant(value->inputs[1]) && (value->inputs[1]->number & UINT8_MAX) == UINT8_MAX;
    return value->operation == IR_CONVERT && value->inputs[0]->kind == KIND_LONG;
}

static Piece piece_of(Node *store) {
    Piece piece = {store, store->inputs[1], store->inputs[2], .offset = store->number};
    if (piece.index->operation == IR_ADD && node_is_constant(piece.index->inputs[1])) {
        piece.offset += piece.index->inputs[1]->number;
        piece.index = piece.index->inputs[0];
    }
    while (keeps_low_byte(piece.source)) piece.source = piece.source->inputs[0];
    const Node *shift = piece.source;
    if ((shift->operation == IR_SHR || shift->operation == IR_USHR) && node_is_constant(shift->inputs[1]) &&
        (uint64_t)shift->inputs[1]->number <= (uint64_t)kind_bit_width(shift->kind) - 8) {
        piece.bit = shift->inputs[1]->number;
        piece.source = shift->inputs[0];
    }
    return piece;
}

static bool continues(const Run *run, Piece piece) {
    const Piece *first = run->pieces, *last = &run->pieces[run->count - 1];
    int64_t step = piece.offset - last->offset, bit_step = piece.bit - last->bit;
    bool has_same_index =
        piece.index == first->index || (node_is_number(piece.index, 0) && node_is_number(first->index, 0));
    return run->count < WIDEST && piece.store->inputs[0] == first->store->inputs[0] && has_same_index &&
           piece.source == first->source && (step == 1 || step == -1) && (bit_step == 8 || bit_step == -8) &&
           piece.offset - first->offset == step * run->count &&
           piece.bit - first->bit == bit_step * run->count;
}

static Node *compute(const Run *run, Operation operation, Kind kind, Node *input, int64_t count) {
    Node *node = node_new(run->graph, operation, kind, operation == IR_USHR ? 2 : 1);
    node->inputs[0] = input;
    if (operation == IR_USHR) node->inputs[1] = node_constant(run->graph, KIND_INT, count);
    block_append(run->block, node);
    return node;
}

static void store_together(Run *run, const Piece *pieces, int size) {
    const Piece *last = &pieces[size - 1], *lowest = pieces->offset < last->offset ? pieces : last;
    int64_t bit = MINIMUM(pieces->bit, last->bit);
    Node *store = lowest->store, *value = pieces->source;
    if (size > 1) {
        if (bit > 0) value = compute(run, IR_USHR, value->kind, value, bit);
        if (value->kind == KIND_LONG && size < WIDEST) value = compute(run, IR_CONVERT, KIND_INT, value, 0);
        if (lowest->bit != bit) value = compute(run, IR_SWAP_BYTES, value->kind, value, 0);
        if (lowest->bit != bit && size == 2) value = compute(run, IR_USHR, KIND_INT, value, 16);
        store->inputs[2] = value;
        store->access = size == 2 ? KIND_SHORT : value->kind;
        run->has_changed = true;
    }
    block_append(run->block, store);
}

static void end_run(Run *run) {
    const Piece *next = run->pieces;
    for (int size = WIDEST; size > 0; size /= 2) {
        if (!(run->count & size)) continue;
        store_together(run, next, size);
        next += size;
    }
    run->count = 0;
}

static bool is_byte_store(const Node *node) {
    return node->operation == IR_STORE && node->access == KIND_BYTE &&
           node->alias == element_alias(KIND_BYTE);
}

// Whether bytes may be stored after this node as well as before it.
static bool is_indifferent(const Node *node) {
    return node_is_pure(node) || (node_loads_or_stores(node) && node->alias <= ALIAS_IMMUTABLE &&
                                  node->alias != element_alias(KIND_BYTE));
}

static void join_in_block(Run *run) {
    for (Node *node = block_take_nodes(run->block), *next; node; node = next) {
        next = node->next;
        if (is_byte_store(node)) {
            Piece piece = piece_of(node);
            if (run->count > 0 && !continues(run, piece)) end_run(run);
            run->pieces[run->count++] = piece;
            continue;
        }
        if (!is_indifferent(node)) end_run(run);
        block_append(run->block, node);
    }
    end_run(run);
}

bool join_stores(Compilation *compilation) {
    Run run = {.graph = &compilation->graph};
    for (uint32_t i = 0; i < run.graph->blocks.count; i++) {
        run.block = run.graph->blocks.items[i];
        int count = 0;
        for (const Node *node = run.block->first; node; node = node->next) count += is_byte_store(node);
        if (count > 1) join_in_block(&run);
    }
    if (run.has_changed) graph_clean_up(run.graph);
    return run.has_changed;
}
