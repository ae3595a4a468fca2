// What a thread was doing when a signal struck it, at whatever instruction: it never waits for a safepoint.
#pragma once

#include "runtime/backtrace.h"

#include <ucontext.h>

#define SAMPLE_DEPTH_LIMIT 1024

typedef struct {
    int64_t nanos;      // the uptime
    uint64_t thread_id; // zero for a thread that the VM does not know
    uint32_t weight;    // in intervals
    char place[16];     // what ran, unless that was Java code: "vm", "native", "gc", or a thread's name
    bool is_truncated;
    uint32_t count;
    TraceFrame frames[SAMPLE_DEPTH_LIMIT]; // the innermost first
} Sample;

// Fills in `place` and what follows, in the signal's handler. It trusts no word of the stack until the frames
// from there reach the thread's first call into Java.
void sample_take(Sample *sample, const ucontext_t *context);

// The thread that runs a collection's pause, or NULL.
extern Thread *_Atomic collecting_thread;

// x64/calls.c: reading generated code.

// Whether the code at `pc`, in a compiled method, runs before its frame is built or after it is gone.
bool code_is_frameless_at(const Code *code, CodeAddress pc);
// Whether the instruction before that return address calls a Java method, and not the VM.
bool returns_from_java(CodeAddress pc);
