// The names under which a library exports native methods (JNI specification, "Resolving Native Method
// Names").
#pragma once

#include "base/arena.h"

// The short name, or with a descriptor the long one. NULL if the escapes would make it ambiguous.
char *jni_function_name(Arena *arena, Text class_name, Text method_name, Text descriptor);
