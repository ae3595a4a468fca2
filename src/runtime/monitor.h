// Monitors. An uncontended one is two bits in the mark word and an entry on its owner's lock stack; one
// that is contended or waited on inflates into a side table.
#pragma once

#include "thread/handles.h"

// After stubs_initialize.
void monitors_initialize(void);

void monitor_enter(Thread *thread, Handle object);
// These throw IllegalMonitorStateException unless the thread owns the monitor; the first passes no
// safepoint if it does.
bool monitor_exit(Thread *thread, Handle object);
bool monitor_wait(Thread *thread, Handle object, int64_t milliseconds); // 0 is forever
bool monitor_notify(Thread *thread, Handle object, bool all);

bool monitor_is_held(Thread *thread, Object *object);

// Unlocks all that the thread still holds, as detaching must.
void monitors_release_all(Thread *thread);

// Only in a pause. The first visits every locked object once. After it, the second gives the owner of an
// object that some thread is entering or waiting on, or NULL.
void monitors_visit_locked(void (*visit)(Thread *owner, Object *object, void *context), void *context);
Thread *monitor_owner(const Object *object);
