// Running chosen methods one instruction at a time, for the recorder and the debugger.
//
// Before each instruction of a stepped body the interpreter reports InstructionReached through an ordinary
// stub, with all of the frame in memory, and reloads the frame afterwards. So, unlike other listeners, that
// event's may block, run Java code, change the frame, throw, or set Thread.transfer.
//
// A stepped body is neither compiled nor inlined. Code that was made before goes on until it is invalidated.
// Threads: any RUNNING thread; nothing here passes a safepoint.
#pragma once

#include "thread/thread.h"

// For bodies with bytecode. These count, so each user undoes only its own. They also affect the interpreted
// frames that exist.
void stepping_add(MethodBody *body);
void stepping_remove(MethodBody *body);

// The same for one instruction. The others of such a body are not reported.
void stepping_add_stop(MethodBody *body, int bci);
void stepping_remove_stop(MethodBody *body, int bci);

// Reports all that one thread interprets, and keeps it from calling compiled code. Only where
// options.is_debuggable. Its compiled frames go on until they are redirected: see model/assumptions.h.
void stepping_set_thread(Thread *thread, bool is_stepped);

bool stepping_touches(const Class *type); // whether one of its methods is stepped
