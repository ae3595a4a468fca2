// What redefining a class changes: the file that reflection and tools read, and the bodies of its methods.
//
// Class.shape, Class.pool and each member's shape stay those of the file that defined the class, since no
// redefinition may change a name, a flag or the layout. So whoever needs only those can ignore versions, and
// the fingerprint goes on standing for that first file. A method whose code means the same in the new file
// keeps its body, with that body's shape, pool, profile and compiled code.
//
// Threads: a class changes its version in a pause. A version lives as long as its class.
#pragma once

#include "model/pool.h"

typedef struct ClassVersion {
    Pool pool;                        // its shape lists the members in the order of the class's
    const struct ClassVersion *older; // that the class has had
    MethodBody *bodies[];             // for each method
} ClassVersion;

// Of a class that has a shape. Across a safepoint, keep the result rather than asking again.
static inline Pool class_present_pool(const Class *type) {
    const ClassVersion *version = type->version;
    return version ? version->pool : class_pool(type);
}

// An attribute list in a class's present file.
typedef struct {
    Class *holder;
    const Shape *shape;
    uint32_t position;
} Attributes;

static inline Attributes class_attributes(const Class *type) {
    const Shape *shape = class_present_pool(type).shape;
    return (Attributes){(Class *)type, shape, shape->attributes};
}

static inline Attributes field_attributes(const Field *field) {
    const Shape *shape = class_present_pool(field->holder).shape;
    return (Attributes){field->holder, shape, shape_fields(shape)[field - field->holder->fields].attributes};
}

// A method's place in its class; for one that the VM has derived, that of its model.
static inline int method_position(const Method *method) {
    return (int)(method->shape - shape_methods(method->holder->shape));
}

static inline Attributes method_attributes(const Method *method) {
    const Shape *shape = class_present_pool(method->holder).shape;
    return (Attributes){method->holder, shape, shape_methods(shape)[method_position(method)].attributes};
}

static inline Attribute attributes_find(Attributes list, Text name) {
    return shape_attribute(list.shape, list.position, name);
}
