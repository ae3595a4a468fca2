// A counted loop that only adds the same amounts again and again starts with the sums that it would reach.
#include "jit/passes/loops.h"

#define LEAST_TRIP_COUNT 8

// What each iteration adds to the phi, or NULL.
static Node *addend_of(const Loop *loop, const Node *phi) {
    const Node *next = phi->inputs[1];
    if (next->operation != IR_ADD || kind_is_floating(phi->kind)) return NULL;
    int side = next->inputs[1] == phi;
    return next->inputs[side] == phi && is_invariant(loop, next->inputs[!side]) ? next->inputs[!side] : NULL;
}

static bool only_adds(const Loop *loop) {
    for (uint32_t i = 0; i < loop->body.count; i++) {
        const Block *block = loop->body.blocks[i];
        if (i > 0 && block->end->operation != IR_JUMP) return false;
        for (const Node *node = i > 0 ? block->first : block->first->next; node; node = node->next)
            if (!node_is_pure(node)) return false;
    }
    for (const Node *phi = loop->header->phis; phi; phi = phi->next)
        if (!addend_of(loop, phi)) return false;
    return true;
}

static bool skip_iterations(Loop *loop) {
    Counting counting;
    if (!repeats(loop, LEAST_TRIP_COUNT) || !only_adds(loop) ||
        !find_counting(loop, loop->header, &counting) || counting.counter->kind != KIND_INT)
        return false;
    // These many do not take the counter past the limit. The loop itself does the rest, even if that is
    // endless.
    Node *span = compute_before_loop(loop, IR_SUB, widen_before_loop(loop, counting.limit),
                                     widen_before_loop(loop, counting.counter->inputs[0]));
    Node *count = compute_before_loop(loop, IR_DIV, span, long_constant(loop, counting.stride)),
         *none = long_constant(loop, 0);
    count = select_before_loop(loop, IS_GREATER, (Node *[]){count, none, count, none});
    for (Node *phi = loop->header->phis; phi; phi = phi->next) {
        Node *gain = compute_before_loop(loop, IR_MUL, count, widen_before_loop(loop, addend_of(loop, phi))),
             *sum = compute_before_loop(loop, IR_ADD, widen_before_loop(loop, phi->inputs[0]), gain);
        phi->inputs[0] = phi->kind == KIND_INT ? narrow_before_loop(loop, sum) : sum;
    }
    for (uint32_t i = 0; i < loop->body.count; i++)
        loop->body.blocks[i]->frequency = loop->preheader->frequency;
    return true;
}

bool skip_idle_loops(Compilation *compilation) { return for_each_loop(compilation, skip_iterations); }
