// Continuations: moving frames from a carrier's stack into the heap (freezing) and back (thawing).
//
// Thawing brings back one chunk (thread/chunks.h) at a time, when the frames before it have returned. So a
// switch costs what the frames that ran since the last one cost, however deep the stack is.
//
// Threads: a continuation belongs to the thread that has it mounted.
#pragma once

#include "thread/chunks.h"

// How the youngest frame goes on.
typedef enum {
    THAW_RETURN,     // as if its callee had returned
    THAW_IN_STUB,    // it has called a stub, for which STUB_RESUME is now called with the same registers
    THAW_IN_BUILTIN, // it is a built-in's, and returns after calling STUB_RESUME
} ThawAction;

// The numbers are the library's.
typedef enum { NOT_PINNED, PINNED_BY_REQUEST = 2, PINNED_BY_NATIVE_FRAME, PINNED_BY_MONITOR } Pinning;

// Generates the code of Continuation.enterSpecial.
void continuations_initialize(Class *continuation_class);

// What keeps the continuations up to and including that of `last` from yielding.
Pinning continuation_pinning(const Thread *thread, const ContinuationEntry *last);

// Stores the frames of the innermost continuation, which is not pinned, from the one at `sp` on. May collect.
// On success the thread must call continuation_leave before its next safepoint; failure throws
// OutOfMemoryError and changes nothing.
bool continuation_freeze(Thread *thread, char *sp, ThawAction action);

// Drops all frames up to the innermost entry, those of C too, and returns from Continuation.enterSpecial.
_Noreturn void continuation_leave(Thread *thread);

// The rest is for the generated code, and passes no safepoint.

// `entry` has its continuation and is_virtual_thread.
void continuation_begin(Thread *thread, ContinuationEntry *entry);
void continuation_end(Thread *thread);

typedef struct {
    char *sp; // of the youngest frame; NULL if no frames were left
    uintptr_t action;
} Thawed;

// Copies the next chunk to just below the innermost entry, with the return address `back` above it. The
// caller has left Continuation.vmLargestChunk bytes of room there.
Thawed continuation_thaw(Thread *thread, CodeAddress back);
