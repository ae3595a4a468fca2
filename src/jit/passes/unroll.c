// Unrolling. A new loop goes before a small counted one, and runs several of its iterations for each test and
// poll, as long as that many are left. The old loop then does the last few.
//
//     preheader -> header: poll, test -> copy -> copy -> ... -> back to the header
//                     '-> the old loop
#include "jit/passes/loops.h"

#define UNROLLED_SIZE_LIMIT 56
#define FACTOR_LIMIT 4
#define TRIP_COUNT_PER_COPY 5

static bool is_worth_unrolling(const Loop *loop) {
    // Where one loop hands over to the other, both run their headers.
    if (aliases_written_in((Region){&loop->header, 1})) return false;
    for (uint32_t i = 0; i < loop->body.count; i++)
        for (const Node *node = loop->body.blocks[i]->first; node; node = node->next)
            if (node->operation >= IR_NEW && node->operation <= IR_VECTOR_LOOP) return false;
    return !has_inner_loop(loop);
}

// What the counter must stay short of for `factor` more iterations to run.
static Node *limit_for(const Counting *counting, int factor) {
    Loop *loop = counting->loop;
    bool ascends = counting->stride > 0, is_strict = excludes_limit(counting);
    int64_t margin = (factor - 1) * counting->stride - (is_strict ? 0 : ascends ? 1 : -1);
    Node *limit = counting->limit,
         *moved = compute_before_loop(loop, IR_SUB, limit, node_constant(loop->graph, limit->kind, margin));
    moved->kind = limit->kind;
    // Where that wraps around, the start of the counter is a limit that lets no iteration run.
    return select_before_loop(loop, ascends ? IS_LESS_EQUAL : IS_GREATER_EQUAL,
                              (Node *[]){moved, limit, moved, counting->counter->inputs[0]});
}

// Returns the header of the copy, which hands over to the loop where it would have left.
static Block *add_twin(Loop *loop, const Counting *counting, int factor) {
    Block *header = loop->header;
    Node *limit = limit_for(counting, factor);
    int stays = header->successors[1] == counting->body;
    float rest = (float)factor / 2 * loop->preheader->frequency / header->frequency;
    float leaving = header->successors[!stays]->frequency;
    Copy copy = copy_region(loop->graph, loop->body, 1 - rest);
    header->successors[!stays]->frequency = leaving;
    Block *twin = loop->preheader->successors[0] = copy.blocks[header->id], *exit = twin->successors[!stays];
    twin->end->comparison = (counting->stride > 0 ? IS_LESS : IS_GREATER) ^ stays;
    twin->end->inputs[0] = copy_of(&copy, counting->counter);
    twin->end->inputs[1] = limit;
    exit->successors[0] = header;
    exit->frequency = loop->preheader->frequency;
    exit->is_cold = false;
    header->predecessors.items[0] = exit;
    for (Node *phi = header->phis; phi; phi = phi->next) phi->inputs[0] = copy_of(&copy, phi);
    graph_settle(loop->graph);
    return twin;
}

// The body and a copy of it jump back to each other's header.
static void double_body(Loop loop) {
    Block *header = loop.header;
    uint32_t stays = !loop_contains(&loop, header->successors[0]);
    Copy copy = copy_region(loop.graph, loop.body, 0.5F);
    Block *middle = copy.blocks[header->id];
    for (uint32_t i = 1; i < header->predecessors.count; i++) {
        Block *first = header->predecessors.items[i], *second = middle->predecessors.items[i];
        (middle->predecessors.items[i] = first)->successors[0] = middle;
        (header->predecessors.items[i] = second)->successors[0] = header;
        for (Node *phi = header->phis; phi; phi = phi->next) {
            Node *twin = copy_of(&copy, phi), *after_both = twin->inputs[i];
            twin->inputs[i] = phi->inputs[i];
            phi->inputs[i] = after_both;
        }
    }
    header->successors[!stays]->frequency *= 2;
    block_end_loop(middle);
    block_take_successor(middle, stays);
    graph_settle(loop.graph);
}

static bool unroll_loop(Loop *loop) {
    Counting counting;
    if (!is_worth_unrolling(loop) || !find_counting(loop, loop->header, &counting)) return false;
    uint32_t size = region_size(loop->body);
    int factor = FACTOR_LIMIT;
    while (factor > 1 && (size > UNROLLED_SIZE_LIMIT / (uint32_t)factor ||
                          !repeats(loop, (float)factor * TRIP_COUNT_PER_COPY)))
        factor /= 2;
    if (factor == 1 || !afford_copies(loop->compilation, 1 + (uint32_t)__builtin_ctz((unsigned)factor),
                                      (uint32_t)factor * size))
        return false;
    Block *twin = add_twin(loop, &counting, factor);
    for (; factor > 1; factor /= 2) double_body(loop_at(loop->compilation, twin));
    return true;
}

bool unroll_loops(Compilation *compilation) { return for_each_loop(compilation, unroll_loop); }
