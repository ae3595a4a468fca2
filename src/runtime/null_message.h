// The message of a NullPointerException that an instruction threw (JEP 358), in HotSpot's words.
#pragma once

#include "model/method.h"

// What the instruction could not do, and which expression was null. NULL if it does not use a reference,
// or is a constructor call: then the exception was made by the program itself.
const char *null_message(Arena *arena, const MethodBody *body, int bci);
