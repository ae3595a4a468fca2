// A collector is a policy: it decides which of the shared phases run, and when.
#pragma once

#include "gc/cycle.h"
#include "gc/statistics.h"

typedef struct {
    bool *option;        // that selects it
    bool is_parallel;    // its pauses use several threads
    bool marks_snapshot; // so stores need the snapshot barrier

    // HotSpot's names, which tools look for.
    const char *name, *young_name, *old_name;
    const char *pool_names[POOL_COUNT], *manager_names[MANAGER_COUNT];
    const char *eden_full_cause, *old_full_cause;

    // Makes room because Eden is used up. The world is stopped.
    void (*collect)(const char *cause);

    // The concurrent collectors have the rest. Starts a cycle, with the world stopped and none running.
    void (*start_cycle)(const char *cause);
    // Carries it through, on the background thread.
    void (*run_cycle)(Cycle *cycle);
    // If not NULL: whether the garbage that the last cycle found still needs calls of `collect`.
    bool (*has_garbage_left)(void);
} Collector;

extern const Collector *collector;
extern const Collector serial_collector, parallel_collector, cms_collector, g1_collector;

// CMS had to compact: its cycle came too late, or left holes that were too small.
static inline bool pause_is_concurrent_mode_failure(const Pause *pause) {
    return collector == &cms_collector && pause->kind == PAUSE_FULL &&
           pause->cause == collector->old_full_cause;
}

// Generates what emit_before_reference_store calls. Before the first snapshot.
void snapshot_barrier_install(void);
