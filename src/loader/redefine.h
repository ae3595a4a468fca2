// Letting agents change class files: as a class is defined, and afterwards. model/version.h says what a
// redefinition is made of. Whatever takes a Thread may run Java code and collect.
#pragma once

#include "loader/loader.h"

// A class file on its way through the agents.
typedef struct {
    Text bytes;
    // What they were before the first agent that can retransform changed them; absent if none did.
    Text untransformed;
} ClassFile;

// While it is set, it sees the file of each class but the hidden ones before that is parsed, and may replace
// it by one in the arena. It leaves no exception pending.
typedef void ClassFileHook(Thread *thread, Arena *arena, const ClassDefinition *definition, ClassFile *file);
extern ClassFileHook *_Atomic class_file_hook;

// What retransforming the class starts from.
Text class_untransformed_file(const Class *type);

static inline bool class_is_modifiable(const Class *type) {
    // The VM knows the frames of Continuation's methods.
    return type->shape && !type->is_hidden && type != known_classes[KNOWN_Continuation];
}

// clang-format off
// Why a redefinition is refused, in JVMTI's words.
#define REDEFINITION_FAULTS(X) \
    X(NONE) X(OUT_OF_MEMORY) X(INTERNAL) X(INVALID_CLASS) X(INVALID_CLASS_FORMAT) X(UNSUPPORTED_VERSION) \
    X(NAMES_DONT_MATCH) X(FAILS_VERIFICATION) \
    X(UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED) X(UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED) \
    X(UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED) X(UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED) \
    X(UNSUPPORTED_REDEFINITION_METHOD_ADDED) X(UNSUPPORTED_REDEFINITION_METHOD_DELETED) \
    X(UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED)
// clang-format on

typedef enum {
#define AS_ENUM(name) FAULT_##name,
    REDEFINITION_FAULTS(AS_ENUM)
#undef AS_ENUM
} RedefinitionFault;

typedef struct {
    Class *type; // modifiable, and kept alive by the caller
    ClassFile file;
} Redefinition;

// Redefines all of the classes at once, or none, and leaves nothing pending. Calls that are under way go on
// in their old code; on return, all others get the new.
RedefinitionFault classes_redefine(Thread *thread, const Redefinition *requests, size_t count);

// The bodies that a method of a linked class has had, in any of which a call may still be under way.
typedef VECTOR(MethodBody *) BodyList;
BodyList method_all_bodies(Arena *arena, Method *method);
// Whether it has the instructions that calls of its method now get. Its line numbers may differ.
bool body_has_present_code(const MethodBody *body);

// Gives a number or text of a later version an index past the end of the class's first pool, or zero if there
// is none left. The second finds it again, like reflection_constant.
int class_borrow_constant(Class *type, const Shape *shape, int index);
const Shape *class_borrowed_constant(const Class *type, int *index);
