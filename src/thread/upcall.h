// Calls from C into Java.
#pragma once

#include "thread/thread.h"

void upcall_initialize(void);

// Runs exactly that method, whose class is initialized or being so. `arguments` has method->argument_slots
// slots; no safepoint passes before the callee has them. Throws StackOverflowError if the stack is short.
Value upcall(Thread *thread, Method *method, const Value *arguments);
