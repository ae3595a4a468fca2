// Links the call sites that javac writes (lambdas, string concatenation, records and pattern switches)
// without running their bootstrap methods, which would cost hundreds of classes. docs/call-sites.md has more.
#pragma once

#include "model/pool.h"
#include "thread/handles.h"

// What a call site is linked to: a static method to call, and perhaps one more argument for it.
typedef struct {
    Method *method;
    Handle appendix; // lives in the caller's handle scope
} Adapter;

// For an InvokeDynamic constant. Without a method if the site is at all unusual, or wrong: the library then
// links it, or reports the error in its own words. May run Java code, and throw what is no LinkageError.
Adapter bootstraps_link(Thread *thread, Pool pool, int index);
