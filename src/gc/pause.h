// Pauses: what all of them do at their start and end, and the two kinds that every collector has.
// The caller has stopped the world, and may run several pauses in a row before it lets the world go on.
#pragma once

#include "gc/evacuator.h"
#include "thread/thread.h"

typedef enum {
    PAUSE_YOUNG,
    PAUSE_CONCURRENT_START, // young, and takes the snapshot for a marking
    PAUSE_MIXED,            // young, and some old regions
    PAUSE_FULL,
    // These belong to a concurrent cycle, and move nothing.
    PAUSE_INITIAL_MARK,
    PAUSE_REMARK,
    PAUSE_CLEANUP,
    PAUSE_KIND_COUNT
} PauseKind;

typedef struct {
    size_t used, capacity;
} Usage;

typedef struct {
    Usage eden, survivor, old; // the capacity of one survivor space; humongous objects are old
    Usage metaspace;
    uint32_t regions[REGION_KIND_COUNT];
} HeapUsage;

// In nanoseconds: the VM's uptime, and the processor time of the whole process.
typedef struct {
    int64_t real, user, system;
} Times;

typedef struct Pause {
    PauseKind kind;
    uint32_t id; // collections and cycles are numbered together; a cycle's pauses have its number
    const char *cause;
    HeapUsage before, after;
    Times start, spent;
    int64_t thread_start; // the processor time that the pausing thread had used
    Evacuation evacuation;
    int64_t reference_nanos; // of a remark
    bool ends_cycle;         // a full collection that overtook a concurrent one
} Pause;

// How many pauses there have been, and how many of them were full collections.
extern _Atomic uint32_t pause_count, full_pause_count;
// The uptime at which a marking last ended.
extern _Atomic int64_t whole_heap_marked_at;

uint32_t collection_next_id(void);
Times times_now(void);
Times times_since(Times start);

void pause_begin(Pause *pause, PauseKind kind, const char *cause);
void pause_end(Pause *pause);
// How long it has taken so far, but for the time that other processes took from it.
int64_t pause_own_nanos(const Pause *pause);
// For a pause that will go through about that many bytes.
int pause_workers(size_t bytes);
static inline bool pause_evacuates(const Pause *pause) { return pause->kind < PAUSE_FULL; }

// Whether an evacuation is likely to find room for all that survives.
bool collection_has_room(void);
// False if it failed to. The heap is sound then, but needs a full collection.
bool collect_young(const char *cause);
void collect_full(const char *cause, bool is_thorough);

// Any RUNNING thread.
HeapUsage heap_usage(void);

static inline Usage usage_young(const HeapUsage *usage) {
    return (Usage){usage->eden.used + usage->survivor.used, usage->eden.capacity + usage->survivor.capacity};
}
static inline Usage usage_total(const HeapUsage *usage) {
    Usage young = usage_young(usage);
    return (Usage){young.used + usage->old.used, young.capacity + usage->old.capacity};
}

// Checks all that is reachable, and the tables that describe it. A fault is fatal.
void heap_verify(const char *moment);
