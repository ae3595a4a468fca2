// Where survivors and old objects get their memory: from the top of the current region of that kind or, for
// old ones, from the holes that a sweep put on the free lists. Threads: any; these take heap.lock.
#pragma once

#include "gc/regions.h"

typedef struct {
    char *top, *end;
} Span;

// At least `needed` bytes and at most `wanted`, not zeroed; or an empty buffer. The kind is REGION_SURVIVOR
// or REGION_OLD. Holes are only for pauses: a concurrent marker may be reading around them.
Span space_claim(RegionKind kind, size_t needed, size_t wanted, bool use_holes);
// Takes back the rest of a buffer, and empties it.
void space_return(RegionKind kind, Span *buffer);

// Makes `region` the current one of that kind; NULL has the next claim start a new one.
void space_continue_in(RegionKind kind, Region *region);

// The range, in an old region, is a filler and counts as dead bytes. Small ones are ignored.
void free_list_add(char *start, char *end);
void free_lists_drop(void);
size_t free_list_bytes(void);

#define FREE_LIST_COUNT 64

typedef struct {
    size_t smallest_hole, count, bytes;
} FreeListUsage;

// For the sweeping thread, or in a pause.
FreeListUsage free_list_usage(int list);
