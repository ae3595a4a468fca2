#include "jit/history.h"

static _Atomic uint32_t all_profiles;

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
    history->block_count = block_count;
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
    *profile = (ReceiverProfile){
        .bci = (uint32_t)bci, .next = first, .realm = narrow_pointer(body->method->holder->realm)};
    profile->next_of_all = atomic_exchange(&all_profiles, narrow_pointer(profile));
    __atomic_store_n(&block->receivers, narrow_pointer(profile), __ATOMIC_RELEASE);
    return profile;
}

void history_forget_realms(void) {
    ReceiverProfile *profile = widen_pointer(all_profiles), *kept = NULL;
    for (ReceiverProfile *next; profile; profile = next) {
        next = widen_pointer(profile->next_of_all);
        if (((const Realm *)widen_pointer(profile->realm))->is_dead) continue;
        for (int row = 0; row < RECEIVER_ROWS; row++) {
            const Class *type = widen_pointer(profile->rows[row].type);
            if (type && realm_is_going(type->realm)) profile->rows[row].type = profile->rows[row].count = 0;
        }
        profile->next_of_all = narrow_pointer(kept);
        kept = profile;
    }
    all_profiles = narrow_pointer(kept);
}

#define FAILURE_BITS 127 // a prime, so that the regular strides of bytecode spread out

void history_note_failure(MethodBody *body, int bci) {
    MethodHistory *history = history_of(body);
    if (body->bytecode.length > FAILURE_BITS) {
        if (!history->exact_failures)
            atomic_compare_exchange_strong(&history->exact_failures, &(_Atomic uint8_t *){NULL},
                                           history_allocate(body, body->bytecode.length / 8U + 1));
        history->exact_failures[bci / 8] |= (uint8_t)(1 << bci % 8);
    }
    int bit = bci % FAILURE_BITS;
    history->failures[bit / 64] |= 1ULL << bit % 64;
}

bool history_has_failed(const MethodBody *body, int bci) {
    int bit = bci % FAILURE_BITS;
    const MethodHistory *history = body->history;
    if (!history || !(history->failures[bit / 64] >> bit % 64 & 1)) return false;
    return !history->exact_failures || history->exact_failures[bci / 8] >> bci % 8 & 1;
}
