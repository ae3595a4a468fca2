// Putting compiled code into service and taking it out again. Threads: any RUNNING thread.
#pragma once

#include "jit/compilation.h"

// Checks the assumptions, and makes calls or loops go to the code. False if one no longer holds.
bool install_code(Compilation *compilation, CompiledMethod *compiled);

// Sends new calls to the tier below. Activations go on, so this passes no safepoint.
void retire_code(CompiledMethod *compiled, const char *reason);

// The same where the code is not at fault, so that it does not count against the method. In a pause.
void withdraw_code(CompiledMethod *compiled, const char *reason);

// Code for entering the loop at `bci`, of at least that gear, or NULL.
CompiledMethod *find_loop_entry(const MethodHistory *history, int bci, Gear least);
