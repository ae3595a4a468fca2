// The copying collection: moves what is alive out of the young regions, and out of any old ones that a
// policy adds, and frees them. An object that finds no room, or whose region is pinned, stays, and its
// region becomes old. Only in a pause.
#pragma once

#include "gc/regions.h"

#define AGE_COUNT 16

typedef struct {
    size_t young_bytes, old_regions; // what was collected
    size_t survived[AGE_COUNT];      // bytes in the survivor regions, by age
    size_t copied, promoted;         // all that was copied; the young objects that became old
    size_t lasted;                   // of that, what had survived once before
    size_t cards;                    // that were scanned
    size_t fresh_regions;            // copied into, that had no pages
    int64_t card_nanos, copy_nanos, reference_nanos;
    int workers;
    bool has_failed; // for lack of room
} Evacuation;

// Adds a group of tracked regions to the next evacuation, which follows in the same pause.
void evacuation_add(int group);

void evacuate(Evacuation *result, int count);
