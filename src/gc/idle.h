// Giving memory back to the system. On the background thread.
#pragma once

#include "thread/thread.h"

// Collects and shrinks the heap if the program has been idle. Returns the monotonic time of the next call.
int64_t idle_check(Thread *thread);

// Releases free regions until `kept` are resident, in steps that hold up neither allocation nor a pause.
void release_unused_regions(Thread *thread, size_t kept);
