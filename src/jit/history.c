#include "jit/history.h"

MethodHistory *history_of(MethodBody *body) {
    MethodHistory *history = body->history;
    if (history) return history;
    MethodHistory *fresh = history_allocate(body, sizeof *fresh);
    return atomic_compare_exchange_strong(&body->history, &history, fresh) ? fresh : history;
}

BlockProfile *history_blocks(MethodBody *body, uint32_t block_count) {
    MethodHistory *history = history_of(body);
    BlockProfile *blocks = history->blocks;
    if (blocks) return blocks;
    BlockProfile *fresh = history_allocate(body, block_count * sizeof *fresh);
    return atomic_compare_exchange_strong(&history->blocks, &blocks, fresh) ? fresh : blocks;
}

ReceiverProfile *history_receivers(MethodBody *body, BlockProfile *block, int bci, bool create) {
    ReceiverProfile *first = widen_pointer(__atomic_load_n(&block->receivers, __ATOMIC_ACQUIRE));
    for (ReceiverProfile *profile = first; profile; profile = profile->next)
        if (profile->bci == (uint32_t)bci) return profile;
    if (!create) return NULL;
    // Of two racing compilations one may lose its profile, which only makes the counts lower.
    ReceiverProfile *profile = history_allocate(body, sizeof *profile);
    *profile = (ReceiverProfile){.bci = (uint32_t)bci, .next = first};
    __atomic_store_n(&block->receivers, narrow_pointer(profile), __ATOMIC_RELEASE);
    return profile;
}

#define FAILURE_BITS 127 // a prime, so that the regular strides of bytecode spread out

void history_note_failure(MethodBody *body, int bci) {
    int bit = bci % FAILURE_BITS;
    history_of(body)->failures[bit / 64] |= 1ULL << bit % 64;
}

bool history_has_failed(const MethodBody *body, int bci) {
    int bit = bci % FAILURE_BITS;
    const MethodHistory *history = body->history;
    return history && history->failures[bit / 64] >> bit % 64 & 1;
}
