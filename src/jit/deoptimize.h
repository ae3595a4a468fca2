// Turning a compiled frame back into the interpreted frames that it stands for.
#pragma once

#include "runtime/stubs.h"

// The functions of STUB_DEOPTIMIZE and STUB_TRAP.
StubFunction deoptimize, deoptimize_or_throw_null;

// False for the moment in which a compiled frame is stopped where it has no frame state.
bool can_deoptimize(const StackWalk *walk);
// False while it is stopped at its entry.
bool frame_has_begun(const StackWalk *walk);

// For stack_read_compiled.
bool read_compiled_activation(const StackWalk *walk, InterpretedFrame *frame);
