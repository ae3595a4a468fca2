// Getting pages from the system before a pause needs them, and giving them back. On the background thread.
#pragma once

#include "thread/thread.h"

// Collects and shrinks the heap if the program has been idle. Returns the monotonic time of the next call.
int64_t idle_check(Thread *thread);
// Whether it would, with that many bytes resident. Any thread.
bool heap_is_worth_shrinking(size_t resident);

// Releases free regions until `kept` are resident, in steps that hold up neither allocation nor a pause.
void release_unused_regions(Thread *thread, size_t kept);

// Fresh pages cost an evacuation several times what copying into them does. The first function, which also
// works in a pause, tells whether the next one is likely to need any; the second fetches them, unless a cycle
// needs the time.
bool residency_is_short(void);
void residency_prepare(Thread *thread);
