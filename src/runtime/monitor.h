// Monitors. An uncontended one is two bits in the mark word and an entry on its owner's lock stack; one
// that is contended or waited on inflates into a side table.
#pragma once

#include "thread/handles.h"

void monitors_initialize(void);

void monitor_enter(Thread *thread, Handle object);
// These throw IllegalMonitorStateException unless the thread owns the monitor.
bool monitor_exit(Thread *thread, Handle object);
bool monitor_wait(Thread *thread, Handle object, int64_t milliseconds); // 0 is forever
bool monitor_notify(Thread *thread, Handle object, bool all);

bool monitor_is_held(Thread *thread, Object *object);
