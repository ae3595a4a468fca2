#include "gc/immortal.h"

#include "gc/cards.h"

#define WORDS_PER_CARD (CARD_SIZE / sizeof(Ref) / 64)

static size_t used;
static const uint64_t *slot_bits;

bool immortals_reserve(void) {
    return regions_map_zeros(IMMORTAL_START, IMMORTAL_SIZE) &&
           regions_map_zeros((uintptr_t)card_of((void *)IMMORTAL_START), IMMORTAL_SIZE >> CARD_SHIFT);
}

void immortals_adopt(size_t size, const uint64_t *slots) {
    used = size;
    slot_bits = slots;
}

void immortals_visit_slots(uint8_t card_value, RefVisitor *visit, void *context) {
    const uint8_t *cards = card_of((void *)IMMORTAL_START);
    for (size_t card = 0; card * CARD_SIZE < used; card++) {
        if (cards[card] != card_value) continue;
        for (size_t word = card * WORDS_PER_CARD; word < (card + 1) * WORDS_PER_CARD; word++)
            for (uint64_t bits = slot_bits[word]; bits; bits &= bits - 1)
                visit((Ref *)IMMORTAL_START + word * 64 + __builtin_ctzll(bits), context);
    }
}

bool immortals_contain(const void *address) { return (uintptr_t)address - IMMORTAL_START < used; }
size_t immortals_size(void) { return used; }
