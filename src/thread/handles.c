#include "thread/handles.h"

#include <stdlib.h>

#define HANDLES_PER_BLOCK 252

// Thread.handle_end is the end of `slots`, and so the address of `next`.
typedef struct HandleBlock {
    Ref slots[HANDLES_PER_BLOCK];
    struct HandleBlock *next;
} HandleBlock;

static_assert(offsetof(HandleBlock, next) == HANDLES_PER_BLOCK * sizeof(Ref));

void handles_grow(Thread *thread) {
    HandleBlock **link = thread->handle_end ? (HandleBlock **)thread->handle_end : &thread->handle_blocks;
    if (!*link) *link = os_allocate(sizeof **link);
    thread->handle_top = (*link)->slots;
    thread->handle_end = (*link)->slots + HANDLES_PER_BLOCK;
}

static bool is_current(const Thread *thread, const HandleBlock *block) {
    return thread->handle_end == block->slots + HANDLES_PER_BLOCK;
}

static HandleBlock *next_in_use(const Thread *thread, const HandleBlock *block) {
    return is_current(thread, block) ? NULL : block->next;
}

static const Ref *end_of_used(const Thread *thread, const HandleBlock *block) {
    return is_current(thread, block) ? thread->handle_top : block->slots + HANDLES_PER_BLOCK;
}

void handles_visit(Thread *thread, RefVisitor *visit, void *context) {
    for (HandleBlock *block = thread->handle_blocks; block; block = next_in_use(thread, block))
        for (Ref *slot = block->slots; slot < end_of_used(thread, block); slot++)
            if (slot->bits) visit(slot, context);
}

size_t handles_before(const Thread *thread, const Ref *slot) {
    size_t count = 0;
    for (const HandleBlock *block = thread->handle_blocks; block; block = next_in_use(thread, block)) {
        size_t used = (size_t)(end_of_used(thread, block) - block->slots);
        size_t index = ((uintptr_t)slot - (uintptr_t)block->slots) / sizeof *slot;
        if (index < used) return count + index;
        count += used;
    }
    return count;
}

void handles_free(Thread *thread) {
    for (HandleBlock *block = thread->handle_blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
}
