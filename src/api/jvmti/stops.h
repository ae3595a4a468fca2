// Instructions at which the interpreter reports, kept in lists by whoever asked for them: a breakpoint, a
// watch, or a frame whose end is awaited. All of this is under jvmti_lock.
#pragma once

#include "api/jvmti/environment.h"

typedef struct Stop {
    MethodBody *body;
    int bci;
    struct Stop *next;
} Stop;

void stops_add(Stop **list, MethodBody *body, int bci);
void stops_remove(Stop **list);
void stops_remove_in(Stop **list, const Class *type);

// Adds the list's bodies to a set for the second function, which is called without the lock, and releases the
// set. On its return no thread runs compiled code of theirs.
void stops_gather(const Stop *list, Table *bodies);
void stops_leave_compiled_code(Thread *thread, Table *bodies);
