// Freeing compiled code, and making room when the code space is full. Threads: any RUNNING thread.
#pragma once

#include "jit/compilation.h"

// Frees unused code if enough has gathered, and says whether a compilation is worth trying. May stop the
// world.
bool reclaim_before_compiling(Thread *thread);

// Whether it is known not to be.
bool reclaim_is_resting(void);

// The code space had no room for a method of that size. Returns whether it ever can.
bool reclaim_note_full(size_t size);
