// Structured locking (JVMS 2.11.10) for the methods whose monitorenter and monitorexit could not be proved
// balanced. Those are only ever interpreted, and each activation keeps a ledger of its locks: a list of
// pairs, {object, rest}, at InterpretedFrame.lock, that ends in what would be there otherwise. A pair is an
// array, as no method's own lock can be.
//
// Threads: the owner of the frame, RUNNING.
#pragma once

#include "thread/handles.h"

// The two instructions, in the youngest frame.
void unbalanced_enter(Thread *thread, Handle object);
void unbalanced_exit(Thread *thread, Handle object);

// For a return, which takes its frame's lock out to unlock it. If that is a ledger, puts it back and throws.
bool unbalanced_refuses_return(Thread *thread, Object *lock);

// For an exception that leaves a frame: unlocks its `lock`, and all of it if that is a ledger, which throws.
void unbalanced_unlock_frame(Thread *thread, Handle lock);

// For an interpreted frame that is dropped without running its handlers: unlocks its `synchronized` blocks
// and its method. Passes no safepoint.
void frame_abandon_locks(Thread *thread, const InterpretedFrame *frame);
