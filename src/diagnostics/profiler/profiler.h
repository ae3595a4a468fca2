// Sampling all threads, for -XX:Profile and for jcmd's Carafe.inspect. The samples go to the recorder if that
// is on, and to a file of collapsed stacks if there is one.
//
// Threads: RUNNING ones. There is one profile at a time.
#pragma once

#include "base/arena.h"
#include "thread/thread.h"

// These two return NULL, or why they cannot. The second opens the file, with fopen's `mode`.
const char *profiler_start(void);
const char *profiler_write_stacks_to(Arena *arena, const char *path, const char *mode);

// Passes samples on until the deadline. One thread has to, or they are lost.
void profiler_keep_up(Thread *thread, int64_t deadline);

// False, with errno set, if the stacks could not be written.
bool profiler_stop(void);
