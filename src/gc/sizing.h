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

// Prints why the VM cannot start, and returns false.
bool sizing_refuse(const char *reason);

// Learns from a pause that took `nanos`.
void sizing_after_evacuation(const Evacuation *evacuation, int64_t nanos);
// The regions of Eden and one survivor space that would be best for throughput, and a limit on them.
size_t sizing_young_wish(void);
void sizing_limit_young(size_t regions);
// After the old generation was collected and found to hold that much.
void sizing_after_old_collection(size_t live_bytes);
// Fits the young generation into the regions that are free. At the end of a pause.
void sizing_fit_young(void);
// Back to the first sizes, for a program that has gone idle.
void sizing_shrink(void);

// If the young generation were collected now: the share and the bytes that would survive, and the work in
// bytes, with that of the cards.
double sizing_survival(void);
size_t sizing_expected_survivors(void);
size_t sizing_expected_work(void);

size_t sizing_desired_survivor_bytes(void);
size_t sizing_budget(void); // all generations' regions
