// Methods and fields as java.lang.reflect sees them. An object's `slot` is the member's position in its class.
#pragma once

#include "thread/handles.h"

// A new Method, or Constructor for an initializer; a new Field. These load classes and may throw.
Object *reflection_new_method(Thread *thread, Method *method);
Object *reflection_new_field(Thread *thread, Field *field);

// What a Method or Constructor, or a Field, stands for. These pass no safepoint.
Method *reflection_method(const Object *executable);
Field *reflection_field(const Object *field);
