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

// Whether the method has run only a little in its quick code.
bool policy_was_brief(const MethodHistory *history);
// Code from the warm cache is about to be installed.
void policy_note_recall(MethodHistory *history);
// Full code is made only from this run's profiles, and a method that runs recalled code has none. The first
// says whether `root` may wait for one of that callee; the second also sets it to gathering one.
bool policy_can_get_profile(const MethodBody *root, const MethodBody *callee);
bool policy_wants_profile(const MethodBody *root, MethodBody *callee);
// The compilation was abandoned for that.
void policy_note_postponement(MethodHistory *history);

// Whether the full gear may still bet on a method's profile.
bool policy_allows_speculation(const MethodHistory *history);
