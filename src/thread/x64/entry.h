// Where the interpreter's calls, and those from C, go.
#pragma once

#include "base/options.h"
#include "cpu/x64/convention.h"
#include "thread/thread.h"

// What to call or jump to for the method in METHOD_REGISTER. May change SCRATCH and the flags.
static inline Operand emit_method_entry(Assembler *code) {
    Operand entry = at(METHOD_REGISTER, offsetof(Method, entry));
    if (!options.is_debuggable) return entry;
    asm_load(code, BITS_64, SCRATCH, at(THREAD_REGISTER, offsetof(Thread, stepped_entry)));
    asm_test(code, BITS_64, in_register(SCRATCH), SCRATCH);
    asm_move_if(code, IF_EQUAL, BITS_64, SCRATCH, entry);
    return in_register(SCRATCH);
}
