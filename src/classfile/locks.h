// What can be told about a method's monitorenter and monitorexit without running it. The code is verified
// and has no subroutines.
#pragma once

#include "classfile/bytecode.h"

// Whether every path unlocks what it has locked, the latest first, and nothing else (JVMS 2.11.10), even if
// an instruction throws. Any compiler's `synchronized` blocks are.
bool locks_are_balanced(const Shape *shape, const Bytecode *bytecode);

// Frames do not record their `synchronized` blocks. But compilers protect each with a handler that stores
// the exception, loads the object from a local and unlocks it. If the handler of that number is such a one
// and covers `bci`, returns the local; else -1.
int local_locked_under(const Bytecode *bytecode, size_t handler, int bci);
