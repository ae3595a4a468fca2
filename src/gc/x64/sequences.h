// The machine code for allocation and barriers, shared by the interpreter and the compiler.
// Each sequence may change the flags, SCRATCH and SCRATCH_2, and no other register unless it says so.
#pragma once

#include "cpu/x64/convention.h"
#include "model/class.h"

// A class that is known when the code is made, or else is in a register.
typedef struct {
    const Class *constant;
    Register in;
    bool may_be_unready; // for allocation when the code runs, whatever it is now
} ClassOperand;

// Both jump to `slow`, with their inputs intact, if the buffer is too short, the length negative or the
// class not ready (see Class.allocation_size). `result` may be an input; no input is a scratch register.
void emit_allocate_instance(Assembler *code, Register result, ClassOperand type, Label *slow);
void emit_allocate_array(Assembler *code, Register result, ClassOperand type, Register length, Label *slow);

// Around an instruction that stores a reference to `slot`. The slot may use SCRATCH_2, which the first
// keeps, but not SCRATCH. Storing null needs only the first; a field's first store after allocation, only
// the second.
void emit_before_reference_store(Assembler *code, Operand slot);
void emit_after_reference_store(Assembler *code, Operand slot);

// Loading Reference.referent needs emit_before_reference_store on its slot, to keep the referent alive. Code
// that does not know which field it loads can leave its main path only when that matters.
void emit_jump_if_marking(Assembler *code, Label *marking);

// From now on, for code that other runs will use.
void emit_barriers_of_every_collector(void);
