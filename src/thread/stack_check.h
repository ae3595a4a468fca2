// For those who look at a thread that was interrupted anywhere: telling frames from whatever else is on its
// stack. Safe in a signal handler, on that same thread.
#pragma once

#include "thread/stack.h"

// Whether a wild pointer is aligned and lies in metaspace, where following it is safe.
bool may_be_metadata(const void *pointer);
// Whether the word at `sp` is what an InterpretedFrame begins with.
bool stack_has_interpreted_frame(const char *sp);

// Whether a walk from the frame at `sp` would reach the thread's first upcall.
bool stack_is_whole(const Thread *thread, char *sp);
