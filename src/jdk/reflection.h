// Methods and fields as java.lang.reflect sees them. An object's `slot` is the member's position in its
// class. Whatever takes a Thread may load classes, collect and throw.
#pragma once

#include "gc/barrier.h"
#include "model/version.h"
#include "thread/handles.h"

// A new Method, or Constructor for an initializer; a new Field.
Object *reflection_new_method(Thread *thread, Method *method);
Object *reflection_new_field(Thread *thread, Field *field);

// What a Method or Constructor, or a Field, stands for.
Method *reflection_method(const Object *executable);
Field *reflection_field(const Object *field);

// An instance on which no constructor has run. Throws InstantiationException if the class can have none.
Object *reflection_allocate_instance(Thread *thread, Class *type);

// An instance of a known class, on which no constructor has run; an array of such. Null on failure.
Handle reflection_allocate(Thread *thread, KnownClass known);
Handle reflection_allocate_array(Thread *thread, KnownClass component, int32_t length);
// A Class[] and a String[].
Object *reflection_mirrors(Thread *thread, Class *const *classes, size_t count);
Object *reflection_strings(Thread *thread, const Text *texts, size_t count);

// The generic signature, or NULL.
Object *reflection_signature(Thread *thread, Attributes attributes);

typedef enum { ANNOTATIONS, TYPE_ANNOTATIONS, PARAMETER_ANNOTATIONS, ANNOTATION_DEFAULT } AnnotationAttribute;

// That attribute as a byte[], or NULL. The library looks its indexes up much later, with the second function,
// and may by then have to do with another version of the class.
Object *reflection_annotations(Thread *thread, Attributes attributes, AnnotationAttribute kind);
// Where a constant of the library's ConstantPool is: changes the index, and gives NULL if it is out of range.
const Shape *reflection_constant(const Class *type, int *index);

// Apply a widening primitive conversion (JLS 5.1.2), or none. The second throws IllegalArgumentException
// where the first returns false.
bool value_widen(Kind from, Kind to, Value *value);
bool reflection_widen(Thread *thread, Kind from, Kind to, Value *value);

// These store the result of a call that may have moved the target or thrown, and say whether it succeeded.
static inline bool fill_field(Thread *thread, Handle object, KnownField field, Object *value) {
    object_set_reference(handle_get(object), known_offsets[field], value);
    return !exception_pending(thread);
}
static inline bool fill_element(Thread *thread, Handle array, int32_t index, Object *value) {
    array_set_reference(handle_get(array), index, value);
    return !exception_pending(thread);
}

static inline Object *mirror_or_null(const Class *type) { return type ? class_mirror(type) : NULL; }
