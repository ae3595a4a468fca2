// The compiler's thread and its work list. Quick compilations go first. Threads: any RUNNING thread.
#pragma once

#include "jit/compilation.h"

// Has the method compiled, unless that is under way or was refused. Without -XX:+BackgroundCompilation the
// calling thread does it at once. May pass a safepoint.
void request_compilation(Thread *thread, MethodBody *body, int entry_bci, Gear gear);
