// How a lambda's arguments and result are adapted between the interface's types and the implementation's,
// as LambdaMetafactory specifies it.
#pragma once

#include "runtime/bootstraps/site.h"

// Whether `from` can be adapted to `to`. Unless `is_strict`, a cast that may fail will do. Neither is void.
bool conversion_exists(Thread *thread, Class *from, Class *to, bool is_strict);

// Adapts the top of the stack, after checking that it is an `expected` if that is a narrower class.
void write_conversion(ClassWriter *writer, Class *from, Class *to, Class *expected);

void write_boxing(ClassWriter *writer, Kind kind); // nothing for a reference
