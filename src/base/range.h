// Hands out pieces of one range of addresses, and takes them back. It never touches the range itself.
// Threads: the owner locks.
#pragma once

#include "base/common.h"

#define RANGE_GRANULE 64
#define RANGE_SIZE_CLASSES 32
#define RANGE_FULL SIZE_MAX

// Empty once `size` is set. All figures are in bytes.
typedef struct {
    size_t size;
    size_t top;      // nothing from here on was ever handed out
    size_t used;     // by the pieces that are out now
    uint64_t *holes; // a bit for each granule that was given back
    // For each power of two, the granule up to which pieces of about that size have found no hole.
    uint32_t searched[RANGE_SIZE_CLASSES];
} Range;

// The offset of the piece, or RANGE_FULL. Sizes are multiples of the granule.
size_t range_take(Range *range, size_t size);
void range_give_back(Range *range, size_t offset, size_t size);
// Whether all of it was given back, and not taken again.
bool range_is_hole(const Range *range, size_t offset, size_t size);
