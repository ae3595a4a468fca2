// The compiler, as the rest of the VM sees it. docs/compiler.md explains how it works.
#pragma once

#include "thread/thread.h"

// Sets the interpreter's countdowns and defines the compiler's stubs. Call before any Java code runs.
// The compiler's thread starts when the first method becomes hot.
// On a bad option, prints why.
[[nodiscard]] bool jit_initialize(void);

// Time spent compiling.
int64_t jit_total_nanos(void);

typedef struct {
    uint32_t begun;     // compilations, and installations of the warm cache's code
    uint32_t abandoned; // of those
    uint32_t outdated;  // by the time that they were done
} JitCounts;

JitCounts jit_counts(void);
