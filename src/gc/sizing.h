// The budgets of the generations, in regions. Unless the user fixes them they start small, and follow what
// the program keeps and what collecting it costs. Changed only in a pause.
#pragma once

#include "gc/evacuator.h"

typedef struct {
    size_t eden_regions, survivor_regions;
    size_t old_regions; // beyond this the old generation is due for a collection
    uint32_t tenuring_threshold;
    size_t pretenured_regions; // claimed for new objects since the last pause; they count against Eden
} Sizing;

extern Sizing sizing;

// Chooses the heap's size and the region size, and writes them into the options. On failure prints why.
[[nodiscard]] bool sizing_initialize(void);

// Learns from a pause that took `nanos`. A goal that is not zero limits Eden to what fits in such a pause.
void sizing_after_evacuation(const Evacuation *evacuation, int64_t nanos, int64_t goal_nanos);
// After the old generation was collected and found to hold that much.
void sizing_after_old_collection(size_t live_bytes);
// Fits the young generation into the regions that are free. At the end of each pause that empties Eden.
void sizing_fit_young(void);
// Back to the first sizes, for a program that has gone idle.
void sizing_shrink(void);

size_t sizing_expected_survivors(void); // in bytes, if the young generation were collected now
size_t sizing_desired_survivor_bytes(void);
size_t sizing_young_limit(void); // in regions, with both survivor spaces
