// What kind of value each slot of an interpreted frame holds, for tools that show or change frames.
// The references are exactly those of bytecode_reference_map. Threads: one at a time.
#pragma once

#include "classfile/bytecode.h"

typedef struct SlotKinds SlotKinds;

// Of verified code. The result lies in `arena`, and refers to `bytecode`.
SlotKinds *slot_kinds_find(Arena *arena, const Shape *shape, const Bytecode *bytecode, Text descriptor,
                           bool is_static);

// Fills in a Kind for each local and then for each slot of the operand stack, as they are before the
// instruction at `bci`, and returns the stack's depth. Narrow integers are KIND_INT. The second slot of a
// long or double is KIND_NONE, and so is one that is not set, or is set to different kinds on different
// paths.
int slot_kinds_at(SlotKinds *kinds, int bci, uint8_t *result);
