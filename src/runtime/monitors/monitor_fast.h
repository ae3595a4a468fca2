// All locking and unlocking that needs no system call and no memory. Generated code calls the first two
// having saved only the general registers. Nothing here passes a safepoint. Private to the monitor code.
#pragma once

#include "runtime/monitors/monitor_table.h"

// Each returns false, having changed nothing that matters, if monitor_enter or monitor_exit has to do it.
bool monitor_try_enter(Thread *thread, Ref reference);
bool monitor_try_exit(Thread *thread, Ref reference);

// Whether the thread owns the monitor, claiming it if a contender inflated it.
bool monitor_claim(Thread *thread, Monitor *monitor);

// Tries to lock for a while. Success also clears `bits` in the monitor's state.
bool monitor_spin(Thread *thread, Monitor *monitor, uint32_t bits);

// Gives up all entries. Returns whether the caller has to wake a successor.
bool monitor_release(Thread *thread, Monitor *monitor);

// Puts the first two in front of STUB_LOCK and STUB_UNLOCK.
void lock_stubs_initialize(void);
