// Making, copying and hashing objects and arrays. What takes a Thread may collect and throw.
#pragma once

#include "gc/barrier.h"
#include "thread/handles.h"

// The class is concrete, and initialized or being so.
Object *object_new(Thread *thread, Class *type);
Object *object_clone(Thread *thread, Handle original);
// Of an object whose class has_finalizer. Returns it, since it may have moved.
Object *object_register_finalizer(Thread *thread, Object *object);
// Passes no safepoint. Never zero.
int32_t object_identity_hash(Object *object);

Object *array_new(Thread *thread, Class *array_class, int32_t length);
Object *array_new_multi(Thread *thread, Class *array_class, int dimensions, const int32_t *lengths);
Object *array_of_bytes(Thread *thread, const void *bytes, size_t count);

// System.arraycopy. The first passes no safepoint, and returns false where the second throws, with HotSpot's
// messages. Both copy the elements before one of the wrong type.
bool array_try_copy(Object *from, int32_t from_index, Object *to, int32_t to_index, int32_t count);
bool array_copy(Thread *thread, Handle from, int32_t from_index, Handle to, int32_t to_index, int32_t count);

// The primitive Kind in a box, which is stored to `value`; KIND_NONE for null and other objects.
Kind object_unbox(const Object *box, Value *value);
