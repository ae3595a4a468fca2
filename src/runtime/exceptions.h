// What the VM needs in order to throw when it can neither allocate nor run Java code.
// The functions that throw are declared in thread/throw.h.
#pragma once

#include "thread/thread.h"

// Prepares the errors for an exhausted heap or stack. Call once, after System.initPhase1. False, with an
// exception pending, if that fails.
bool exceptions_initialize(Thread *thread);
