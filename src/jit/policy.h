// When a method is compiled, in which gear, and when its code is given up.
#pragma once

#include "jit/compilation.h"
#include "runtime/stubs.h"

// In quick code's countdown, a call counts as this many iterations of a loop.
#define CALL_WEIGHT 12

void policy_initialize(void);

// Compiled code gave up at that instruction of that (perhaps inlined) method.
void policy_note_failure(CompiledMethod *compiled, MethodBody *body, int bci, Reason reason);
// Called under the lock of jit/install.c.
void policy_note_retirement(const CompiledMethod *compiled);

// Whether the full gear may still bet on a method's profile.
bool policy_allows_speculation(const MethodHistory *history);
