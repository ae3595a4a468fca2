// Whether parts of two class files mean the same, however their constant pools are numbered.
// Where that would take long to tell, they count as different.
#pragma once

#include "classfile/bytecode.h"

bool constants_are_equal(const Shape *one, int one_index, const Shape *other, int other_index);

// The instructions, handlers and sizes of two verified methods.
bool bytecodes_are_equivalent(const Shape *one, const Bytecode *one_code, const Shape *other,
                              const Bytecode *other_code);
bool line_tables_are_equal(const Shape *one, const Bytecode *one_code, const Shape *other,
                           const Bytecode *other_code);
