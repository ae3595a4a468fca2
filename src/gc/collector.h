// A collector is a policy: it decides which of the shared phases run, and when.
#pragma once

#include "gc/pause.h"

typedef struct {
    const char *name;
    bool *option;        // that selects it
    bool is_parallel;    // its pauses use several threads
    bool marks_snapshot; // so stores need the snapshot barrier
    // Makes room because Eden is used up. The world is stopped.
    void (*collect)(const char *cause);
} Collector;

extern const Collector *collector;
extern const Collector serial_collector;

// Generates what emit_before_reference_store calls. Before the first snapshot.
void snapshot_barrier_install(void);
