// Concurrent cycles, and the background thread that runs them and gives memory back when the program idles.
// That thread is RUNNING while it works, and polls like any other: a pause finds the heap at rest.
#pragma once

#include "gc/pause.h"

// clang-format off
//    name      unified log                                    classic log
#define CYCLE_PHASES(X) \
    X(WHOLE,    "Mark Cycle",                                  "") \
    X(MARK,     "Mark",                                        "mark") \
    X(PRECLEAN, "Preclean",                                    "preclean") \
    X(SWEEP,    "Sweep",                                       "sweep") \
    X(REBUILD,  "Rebuild Remembered Sets and Scrub Regions",   "") \
    X(RESET,    "Reset",                                       "reset") \
    X(CLEAR,    "Cleanup for Next Mark",                       "cleanup")
// clang-format on

typedef enum {
#define AS_ENUM(name, unified, classic) PHASE_##name,
    CYCLE_PHASES(AS_ENUM)
#undef AS_ENUM
} CyclePhase;

typedef struct Cycle {
    Thread *thread;
    uint32_t id;
    uint32_t full_pauses; // at its start; one more overtakes it
} Cycle;

// What a listener learns when a phase begins and when it ends.
typedef struct PhaseRecord {
    CyclePhase phase;
    uint32_t cycle_id;
    Times start, spent;
} PhaseRecord;

// Starts the background thread, unless it is there. Before the world is stopped for a collection.
void background_start(Thread *thread);

// In a pause: whether the old generation is due for a cycle, and one can start. A percentage that is not
// negative decides alone; otherwise the old generation's budget does, or the room that a cycle needs.
bool cycle_is_due(size_t old_bytes, int64_t percent, size_t of_bytes);
// In the pause that begins the marking: the background thread takes over.
void cycle_launch(void);
bool cycle_can_start(void);
bool cycle_is_running(void);
void cycle_await(Thread *thread); // the one that is running, if any
uint32_t cycle_id(void);
// Runs a whole cycle that starts after this call, and waits for it.
void cycle_collect(Thread *thread, const char *cause);
// At the end of each pause.
void cycle_note_pause(const Pause *pause);

// The rest is for Collector.run_cycle. False means that a full collection has overtaken the cycle, which
// must then return without touching the heap.
[[nodiscard]] bool cycle_poll(Cycle *cycle);
[[nodiscard]] bool cycle_run_phase(Cycle *cycle, CyclePhase phase, bool (*run)(Cycle *));
// Calls `run` with the world stopped.
[[nodiscard]] bool cycle_stop_world(Cycle *cycle, void (*run)(void));
// Phases that both collectors have: tracing until nothing is grey, and the last one.
bool cycle_trace(Cycle *cycle);
bool cycle_reset(Cycle *cycle);
// Within the remark pause: ends the marking, and frees the regions that are wholly dead.
void cycle_finish_marking(Pause *pause);
