#include "gc/marks.h"

#include "gc/cards.h"

#define LOG_BYTES_PER_CARD (CARD_SIZE / OBJECT_ALIGNMENT * sizeof(Ref))
#define LOG_ORIGIN (HEAP_START / OBJECT_ALIGNMENT)

Marks marks;

void marks_initialize(void) {
    if (marks.bits) return;
    marks.bits = regions_map_side_table(sizeof(uint64_t));
    marks.modified_cards = regions_map_side_table(1);
    marks.log = (_Atomic uint32_t *)regions_map_side_table(LOG_BYTES_PER_CARD) + LOG_ORIGIN;
}

void marks_reset(void) {
    marks.phase = MARKS_UNUSED;
    FOR_EACH_REGION (region) heap.marked_limits[region_number(region->start)] = 0;
    regions_discard_side_table(marks.bits, sizeof(uint64_t));
    if (marks.log_count) regions_discard_side_table(marks.log - LOG_ORIGIN, LOG_BYTES_PER_CARD);
    marks.log_count = 0;
    regions_discard_side_table(marks.modified_cards, 1);
}

void marks_set_limit(const Region *region, const char *limit) {
    heap.marked_limits[region_number(region->start)] = ref_encode((const Object *)limit).bits;
}

char *marks_limit(const Region *region) {
    char *limit = (char *)ref_decode((Ref){heap.marked_limits[region_number(region->start)]});
    return limit ? limit : region->start;
}

void marks_adopt_region(const Region *region, RegionKind kind) {
    if (marks.phase == MARKS_INCREMENTAL && kind >= REGION_OLD) marks_set_limit(region, region_end(region));
}

void marks_forget_region(const Region *region) {
    size_t cards = card_index(marks_limit(region) + CARD_SIZE - 1) - card_index(region->start);
    heap.marked_limits[region_number(region->start)] = 0;
    if (cards) memset(&marks.bits[card_index(region->start)], 0, cards * sizeof(uint64_t));
}

static inline char *next_bit(const char *start, const char *end, uint64_t flip) {
    if (start >= end) return (char *)end;
    size_t card = card_index(start);
    uint64_t word = (marks.bits[card] ^ flip) & ~0ULL << (uintptr_t)start / OBJECT_ALIGNMENT % 64;
    while (!word) {
        if (card_start(++card) >= end) return (char *)end;
        word = marks.bits[card] ^ flip;
    }
    char *found = card_start(card) + __builtin_ctzl(word) * OBJECT_ALIGNMENT;
    return found < end ? found : (char *)end;
}

char *marks_next_set(const char *start, const char *end) { return next_bit(start, end, 0); }
char *marks_next_clear(const char *start, const char *end) { return next_bit(start, end, ~0ULL); }
