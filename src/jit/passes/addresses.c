// An address mode can scale only one register, so an access to an array of elements wider than a byte has to
// decode the reference first. In a loop without calls that is done once, before it.
#include "jit/passes/loops.h"

#define LEAST_TRIP_COUNT 3
#define BASE_LIMIT 6

// The way through a stub shows a decoded reference to the collector, but that through a call does not.
static bool has_call(const Loop *loop) {
    for (uint32_t i = 0; i < loop->body.count; i++)
        for (const Node *node = loop->body.blocks[i]->first; node; node = node->next)
            if (node->operation == IR_CALL || node->flags & NODE_HAS_HANDLER) return true;
    return false;
}

static bool decodes_invariant(const Loop *loop, const Node *node) {
    return node_loads_or_stores(node) && node->shift > 0 && node->inputs[0]->kind == KIND_REFERENCE &&
           is_invariant(loop, node->inputs[0]);
}

static bool decode_before_loop(Loop *loop) {
    if (!repeats(loop, LEAST_TRIP_COUNT) || has_call(loop)) return false;
    Node *decoded[BASE_LIMIT];
    int count = 0;
    for (uint32_t i = 0; i < loop->body.count; i++) {
        for (Node *node = loop->body.blocks[i]->first; node; node = node->next) {
            if (!decodes_invariant(loop, node)) continue;
            int known = 0;
            while (known < count && decoded[known]->inputs[0] != node->inputs[0]) known++;
            if (known == count && count < BASE_LIMIT && !node->block->is_cold)
                decoded[count++] = compute_before_loop(loop, IR_DECODE, node->inputs[0], NULL);
            if (known < count) node->inputs[0] = decoded[known];
        }
    }
    return count > 0;
}

bool decode_array_bases(Compilation *compilation) { return for_each_loop(compilation, decode_before_loop); }
