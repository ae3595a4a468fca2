// Follows tags through the operand stack, and through chosen locals, of verified code. Where paths that
// disagree meet, a slot loses its tag. Private to classfile/.
//
// The user takes blocks from tracer_next_block until there are none, steps through each, and calls
// tracer_reach for wherever control goes on.
#pragma once

#include "classfile/flow.h"

typedef uint32_t Tag;
enum { TAG_NONE, TAG_REFERENCE, TAG_FIRST_CUSTOM };

typedef struct {
    Tag *slots; // the traced locals, then the stack; NULL while the block has not been reached
    uint32_t count;
    bool is_queued;
} TracedState;

typedef struct {
    Arena *arena;
    const Shape *shape;
    const Flow *flow;
    uint32_t local_count; // the user alone writes these slots
    bool tags_primitives; // with tag_of_kind, in their first slots
    TracedState current;
    TracedState *entries; // at the start of each block
    uint16_t *queue;
    uint32_t queue_count;
} Tracer;

static inline Tag tag_of_kind(Kind kind) {
    return kind == KIND_REFERENCE ? TAG_REFERENCE : TAG_FIRST_CUSTOM + kind_on_stack(kind);
}
static inline Kind kind_of_tag(Tag tag) {
    return tag == TAG_NONE ? KIND_NONE : tag == TAG_REFERENCE ? KIND_REFERENCE : tag - TAG_FIRST_CUSTOM;
}

Tracer tracer_start(Arena *arena, const Shape *shape, const Flow *flow, uint32_t local_count);
void tracer_enter(Tracer *tracer, const FlowBlock *block); // makes its entry state the current one
const FlowBlock *tracer_next_block(Tracer *tracer);        // enters it; NULL when nothing changes any more
void tracer_step(Tracer *tracer, Instruction instruction);
void tracer_reach(Tracer *tracer, uint16_t block);
void tracer_reach_handlers(Tracer *tracer, const FlowBlock *block);
void tracer_revisit(Tracer *tracer, uint16_t block);
