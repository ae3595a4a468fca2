// First fit in a bitmap, so neighbouring holes merge by themselves. Pieces come back in batches, and between
// two batches each size class goes over the bitmap only once.
#include "base/range.h"

#include "base/os.h"

static size_t next_bit(const uint64_t *bits, size_t first, size_t end, bool is_set) {
    for (size_t bit = first; bit < end; bit = (bit | 63) + 1) {
        uint64_t word = (is_set ? bits[bit / 64] : ~bits[bit / 64]) >> bit % 64;
        if (word) return MINIMUM(bit + (size_t)__builtin_ctzll(word), end);
    }
    return end;
}

static void flip_bits(uint64_t *bits, size_t first, size_t count) {
    for (size_t bit = first; bit < first + count; bit++) bits[bit / 64] ^= 1ULL << bit % 64;
}

static size_t take_hole(Range *range, size_t count, bool from_start) {
    uint32_t *searched = &range->searched[63 - __builtin_clzll(count)];
    size_t end = range->top / RANGE_GRANULE, first = from_start ? 0 : *searched;
    while ((first = next_bit(range->holes, first, end, true)) < end) {
        size_t after = next_bit(range->holes, first, MINIMUM(first + count, end), false);
        if (after - first == count) break;
        first = after;
    }
    *searched = (uint32_t)first;
    if (first == end) return RANGE_FULL;
    flip_bits(range->holes, first, count);
    return first * RANGE_GRANULE;
}

size_t range_take(Range *range, size_t size) {
    bool fits_on_top = size <= range->size - range->top;
    size_t offset = RANGE_FULL;
    if (range->top - range->used >= size) {
        offset = take_hole(range, size / RANGE_GRANULE, false);
        if (offset == RANGE_FULL && !fits_on_top) offset = take_hole(range, size / RANGE_GRANULE, true);
    }
    if (offset == RANGE_FULL && fits_on_top) offset = (range->top += size) - size;
    if (offset != RANGE_FULL) range->used += size;
    return offset;
}

void range_give_back(Range *range, size_t offset, size_t size) {
    if (!range->holes) range->holes = os_allocate(bit_words(range->size / RANGE_GRANULE) * sizeof(uint64_t));
    flip_bits(range->holes, offset / RANGE_GRANULE, size / RANGE_GRANULE);
    range->used -= size;
    memset(range->searched, 0, sizeof range->searched);
}

bool range_is_hole(const Range *range, size_t offset, size_t size) {
    size_t end = (offset + size) / RANGE_GRANULE;
    return range->holes && next_bit(range->holes, offset / RANGE_GRANULE, end, false) == end;
}
