// Monitors. An uncontended one is two bits in the mark word and an entry on its owner's lock stack; one
// that is contended or waited on inflates into a side table.
#pragma once

#include "thread/chunks.h"

// After stubs_initialize.
void monitors_initialize(void);

void monitor_enter(Thread *thread, Handle object);
// These throw IllegalMonitorStateException unless the thread owns the monitor; the first passes no
// safepoint if it does.
bool monitor_exit(Thread *thread, Handle object);
bool monitor_notify(Thread *thread, Handle object, bool all);

// These are for STUB_LOCK and for the built-in of Object.wait, where 0 is forever. In a virtual thread that
// has to wait they unmount it and do not return. Once it is back, STUB_RESUME calls the third, which does the
// rest in the same way, and returns the object.
void monitor_enter_or_unmount(Thread *thread, Handle object);
void monitor_wait(Thread *thread, Handle object, int64_t milliseconds);
Object *monitor_resume(Thread *thread);

bool monitor_is_held(Thread *thread, Object *object);

// Unlocks all that the thread still holds, as detaching must.
void monitors_release_all(Thread *thread);

// For runtime/continuation.c. Only the second passes a safepoint, and it may throw OutOfMemoryError.
void monitors_begin_continuation(Thread *thread, ContinuationEntry *entry);
bool monitors_prepare_freeze(Thread *thread);
void monitors_end_continuation(Thread *thread, const ContinuationEntry *entry);

// Only in a pause, and only about platform threads. The first visits every locked object once. After it, the
// second gives the owner of an object that some thread is entering or waiting on, or NULL.
void monitors_visit_locked(void (*visit)(Thread *owner, Object *object, void *context), void *context);
Thread *monitor_owner(const Object *object);
// Whether monitor_owner can tell without that visit. Any RUNNING thread may then ask it.
bool monitor_owner_is_known(const Object *object);
// How often a stopped thread has locked the object.
uint32_t monitor_entry_count(const Thread *owner, const Object *object);
