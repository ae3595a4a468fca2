// Calling Java methods by name. After the descriptor come the arguments: a Handle for each reference, and
// primitives as C promotes them (int, int64_t, double). Classes are initialized first; all may throw.
#pragma once

#include "loader/loader.h"

Value invoke_static(Thread *thread, KnownClass holder, const char *name, const char *descriptor, ...);
Value invoke_virtual(Thread *thread, Handle receiver, const char *name, const char *descriptor, ...);
// Runs a constructor of the object's own class.
bool invoke_constructor(Thread *thread, Handle object, const char *descriptor, ...);
// Allocates and constructs. `type` may be NULL with an exception pending, as known_class leaves it.
Object *invoke_new(Thread *thread, Class *type, const char *descriptor, ...);

// Through valueOf.
Object *invoke_box(Thread *thread, Kind kind, Value value);

// As ClassLoader.getSystemClassLoader, which may throw.
static inline Object *system_class_loader(Thread *thread) {
    return value_get_object(
        invoke_static(thread, KNOWN_ClassLoader, "getSystemClassLoader", "()Ljava/lang/ClassLoader;"));
}
