// The files that have built-in native methods (runtime/natives.h). For X(name), name_add_builtins is
// called once at start.
#pragma once

#include "runtime/natives.h"
#include "thread/throw.h"

// clang-format off
#define BUILTIN_FILES(X) \
    X(array_loops) \
    X(arrays) \
    X(assertions) \
    X(class_queries) \
    X(cold_fields) \
    X(cold_reflection) \
    X(continuations) \
    X(foreign) \
    X(math) \
    X(memory) \
    X(method_handles) \
    X(object) \
    X(perf) \
    X(reflective_calls) \
    X(scoped_memory) \
    X(stack_traces) \
    X(system) \
    X(threads) \
    X(unsafe) \
    X(unsafe_access) \
    X(vector)
// clang-format on

#define AS_DECLARATION(name) void name##_add_builtins(void);
BUILTIN_FILES(AS_DECLARATION)
#undef AS_DECLARATION

#define ADD_BUILTINS(class_name, builtins) natives_add_builtins(class_name, builtins, COUNT_OF(builtins))

// For natives that have nothing left to do, such as a registerNatives whose methods are all built in.
static inline Value builtin_nothing(UNUSED Thread *thread, UNUSED Value *arguments) { return NO_VALUE; }

// Throws NullPointerException if the argument is null.
static inline bool require_argument(Thread *thread, const Value *arguments, int slot) {
    if (LIKELY(arguments[slot].as_ref.bits)) return true;
    throw_plain(thread, KNOWN_NullPointerException);
    return false;
}

static inline Class *argument_class(const Value *arguments, int slot) {
    return mirror_class(value_get_object(arguments[slot]));
}
