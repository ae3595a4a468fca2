// The files that have built-in native methods (runtime/natives.h). For X(name), name_add_builtins is
// called once at start.
#pragma once

#include "runtime/natives.h"

// clang-format off
#define BUILTIN_FILES(X) \
    X(arrays) \
    X(class_queries) \
    X(object) \
    X(perf) \
    \
    X(reflective_calls) \
    X(system) \
    \
    X(unsafe) \
    X(unsafe_access) \
    \
    X(vector)
// clang-format on

#define AS_DECLARATION(name) void name##_add_builtins(void);
BUILTIN_FILES(AS_DECLARATION)
#undef AS_DECLARATION

#define ADD_BUILTINS(class_name, builtins) natives_add_builtins(class_name, builtins, COUNT_OF(builtins))
