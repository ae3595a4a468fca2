// Pauses: what all of them do at their start and end, and the two kinds that every collector has.
// The caller has stopped the world, and may run several pauses in a row before it lets the world go on.
#pragma once

#include "gc/evacuator.h"
#include "thread/thread.h"

typedef enum {
    PAUSE_YOUNG,
    PAUSE_FULL,
} PauseKind;

typedef struct {
    size_t used, capacity;
} Usage;

typedef struct {
    Usage eden, survivor, old; // the capacity of one survivor space; humongous objects are old
    uint32_t regions[REGION_KIND_COUNT];
} HeapUsage;

typedef struct Pause {
    PauseKind kind;
    const char *cause;
    HeapUsage before, after;
    int64_t start, nanos; // since the VM was loaded
    Evacuation evacuation;
} Pause;

// How many pauses there have been, and how many of them were full collections.
extern _Atomic uint32_t pause_count, full_pause_count;
// The uptime at which a marking last ended.
extern _Atomic int64_t whole_heap_marked_at;

void pause_begin(Pause *pause, PauseKind kind, const char *cause);
void pause_end(Pause *pause);
// For a pause that will go through about that many bytes.
int pause_workers(size_t bytes);

// Whether an evacuation is likely to find room for all that survives.
bool collection_has_room(void);
// False if it failed to. The heap is sound then, but needs a full collection.
bool collect_young(const char *cause);
void collect_full(const char *cause, bool is_thorough);

HeapUsage heap_usage(void);
static inline Usage usage_total(const HeapUsage *usage) {
    return (Usage){usage->eden.used + usage->survivor.used + usage->old.used,
                   usage->eden.capacity + usage->survivor.capacity + usage->old.capacity};
}

// Implemented by the allocator: ends all threads' buffers.
void allocation_retire_buffers(void);
// Implemented by the allocator: the young generation holds objects that old slots point to from clean cards.
extern bool allocation_has_reopened_region;

// Checks all that is reachable, and the tables that describe it. A fault is fatal.
void heap_verify(const char *moment);
