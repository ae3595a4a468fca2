// Records what the VM does, and writes the inspector's page. docs/recording.md explains the design.
// It only listens to base/events.h, and there is one recording at a time. Threads: any RUNNING thread.
#pragma once

#include "thread/thread.h"

typedef struct {
    const char *path;        // of the page; NULL for none
    int64_t step_limit;      // 0 for no stepping
    const char *methods;     // patterns for those to step, separated by commas; NULL for the program's own
    const char *source_path; // folders, separated by colons; NULL to guess
    int64_t marking_delay;   // milliseconds that a concurrent marker waits after each object that is shown
    bool prints_steps;
    int64_t sample_interval; // in nanoseconds, if samples will be added
} RecorderSettings;

// Starts what the options ask for, before any Java code runs. On failure prints why.
[[nodiscard]] bool recorder_initialize(Thread *thread);

// Both stop the world for a moment. On failure `error` gets a sentence, which the caller frees.
// A recording that is not stopped ends with the VM.
[[nodiscard]] bool recorder_start(Thread *thread, const RecorderSettings *settings, char **error);
[[nodiscard]] bool recorder_stop(Thread *thread, char **error);

typedef struct {
    const Method *method;
    int bci;
} SampledFrame;

typedef struct {
    int64_t nanos;      // the uptime
    uint64_t thread_id; // Thread.id
    const char *in;     // what ran, unless it was Java code; or NULL
    uint32_t count;
    const SampledFrame *frames; // the innermost first
} RecordedSample;

// Takes a lock, and passes no safepoint.
void recorder_add_sample(const RecordedSample *sample);

// Prints how instances of the class with that name are laid out. Otherwise prints why not, and returns false.
bool recorder_print_layout(Thread *thread, const char *name);
