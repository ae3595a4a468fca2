// What the VM needs in order to throw when it can neither allocate nor run Java code.
// The functions that throw are declared in thread/throw.h.
#pragma once

#include "thread/thread.h"

// Prepares the errors for an exhausted heap or stack. Call once, after System.initPhase1. False, with an
// exception pending, if that fails.
bool exceptions_initialize(Thread *thread);

// Ends the process over an error that strikes too early to be thrown. `message` may be NULL. Implemented by
// jdk/boot.c.
_Noreturn void vm_fail_to_start(const char *error, const char *message);
