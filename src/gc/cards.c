#include "gc/cards.h"

#define WORDS_PER_CARD (CARD_SIZE / OBJECT_ALIGNMENT)
// An entry that does not fit says: look again, this many cards earlier.
#define FAR_AWAY UINT16_MAX
#define FAR_AWAY_CARDS (FAR_AWAY / WORDS_PER_CARD)
#define RUN_BATCH 64
#define LOOK_AHEAD 4
#define PREFETCHED_BYTES 192

static uint16_t *object_starts;

typedef struct {
    size_t first, end;
} CardRun;

// Regions have a multiple of 64 cards, which lets this skip clean ones a cache line at a time.
static size_t next_dirty(const uint8_t *table, size_t card, size_t end) {
    while (card < end) {
        if (card % 64 == 0) {
            const uint64_t *line = (const uint64_t *)&table[card];
            if (!(line[0] | line[1] | line[2] | line[3] | line[4] | line[5] | line[6] | line[7])) {
                card += 64;
                continue;
            }
        }
        uint64_t word = *(const uint64_t *)&table[card & ~(size_t)7] >> card % 8 * 8;
        if (word) return card + (size_t)__builtin_ctzl(word) / 8;
        card = (card | 7) + 1;
    }
    return end;
}

// Scanning is bound by memory, so the part of a card that lies in a primitive array is not fetched.
static void prefetch_slots(const Region *region, const char *card) {
    const Object *first = object_covering(region, card);
    const char *start = card;
    if (region->kind == REGION_OLD && object_class(first)->layout == LAYOUT_PRIMITIVE_ARRAY)
        start = (const char *)first + object_size(first);
    for (const char *end = MINIMUM(start + PREFETCHED_BYTES, card + CARD_SIZE); start < end; start += 64)
        __builtin_prefetch(start);
}

// Dirty cards are far apart and cold, so runs are gathered in batches while their memory is being fetched.
void cards_take_dirty(uint8_t *table, Region *region, CardRunVisitor *visit, void *context) {
    size_t card = card_index(region->start), end = card_index(region->top + CARD_SIZE - 1);
    while (card < end) {
        CardRun runs[RUN_BATCH];
        int count = 0;
        while (count < RUN_BATCH && (card = next_dirty(table, card, end)) < end) {
            object_starts_prefetch(card_start(card));
            runs[count].first = card;
            while (card < end && table[card] != CARD_CLEAN) table[card++] = CARD_CLEAN;
            runs[count++].end = card;
        }
        for (int i = -2 * LOOK_AHEAD; i < count; i++) {
            int far = i + 2 * LOOK_AHEAD, near = i + LOOK_AHEAD;
            if (far < count) __builtin_prefetch(object_covering(region, card_start(runs[far].first)));
            if (near >= 0 && near < count) prefetch_slots(region, card_start(runs[near].first));
            if (i >= 0)
                visit(region, card_start(runs[i].first), MINIMUM(card_start(runs[i].end), region->top),
                      context);
        }
    }
}

void object_starts_initialize(void) {
    if (!object_starts) object_starts = regions_map_side_table(sizeof *object_starts);
}

void object_starts_record_crossing(const char *start, const char *end) {
    size_t card = card_index(start + CARD_SIZE - 1);
    size_t words = (size_t)(card_start(card) - start) / OBJECT_ALIGNMENT;
    for (; card_start(card) < end; card++, words += WORDS_PER_CARD)
        object_starts[card] = (uint16_t)MINIMUM(words, FAR_AWAY);
}

void object_starts_prefetch(const char *card) { __builtin_prefetch(&object_starts[card_index(card)]); }

Object *object_covering(const Region *region, const char *card) {
    if (region->kind == REGION_HUMONGOUS) return (Object *)region->head->start;
    size_t index = card_index(card);
    while (object_starts[index] == FAR_AWAY) index -= FAR_AWAY_CARDS;
    return (Object *)(card_start(index) - (size_t)object_starts[index] * OBJECT_ALIGNMENT);
}

void heap_fill(char *start, char *end) {
    size_t size = (size_t)(end - start);
    if (size == 0) return;
    const Class *type = size == sizeof(Object) ? known_classes[KNOWN_Object] : array_classes[KIND_INT];
    *(uint64_t *)start = narrow_pointer(type) | (uint64_t)FILLER_MARK << 32;
    if (size > sizeof(Object)) ((ArrayHeader *)start)->length = (int32_t)((size - type->instance_size) / 4);
    object_starts_record(start, size);
}
