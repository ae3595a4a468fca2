// What Unsafe asks about layouts and classes, and its native memory. Slot 0 is the Unsafe itself.
#include "jdk/builtins.h"
#include "jdk/reflection.h"
#include "loader/loader.h"
#include "model/assumptions.h"
#include "objects/objects.h"
#include "objects/strings.h"

#include <stdlib.h>

// Layouts.

static const Field *reflected_field(Thread *thread, const Value *arguments, bool is_static) {
    const Field *field = reflection_field(value_get_object(arguments[1]));
    if (!(field->access & ACC_STATIC) == !is_static) return field;
    throw_plain(thread, KNOWN_IllegalArgumentException);
    return NULL;
}

static Value offset_of(const Field *field) { return value_long(field ? field->offset : 0); }

static Value object_field_offset(Thread *thread, Value *arguments) {
    return offset_of(reflected_field(thread, arguments, false));
}

static Value static_field_offset(Thread *thread, Value *arguments) {
    const Field *field = reflected_field(thread, arguments, true);
    if (field && field_is_program_flag(field)) assumptions_expose_flags(thread, field->holder);
    return offset_of(field);
}

static Value static_field_base(Thread *thread, Value *arguments) {
    const Field *field = reflected_field(thread, arguments, true);
    return value_object(field ? class_mirror(field->holder) : NULL);
}

static Value named_field_offset(Thread *thread, Value *arguments) {
    SCOPED_ARENA(arena);
    Text name = string_text(&arena, value_get_object(arguments[2]));
    const Field *field = class_find_field(argument_class(arguments, 1), name, (Text){0});
    if (!field) throw_new(thread, KNOWN_InternalError, "%s", name.bytes);
    return offset_of(field);
}

static const Class *array_class(Thread *thread, const Value *arguments) {
    const Class *type = argument_class(arguments, 1);
    if (class_is_array(type)) return type;
    throw_new(thread, KNOWN_IllegalArgumentException, "not an array class");
    return NULL;
}

static Value array_base(Thread *thread, Value *arguments) {
    const Class *type = array_class(thread, arguments);
    return value_int(type ? (int32_t)type->instance_size : 0);
}

static Value array_scale(Thread *thread, Value *arguments) {
    const Class *type = array_class(thread, arguments);
    return value_int(type ? 1 << type->element_shift : 0);
}

// Classes.

static Value should_be_initialized(UNUSED Thread *thread, Value *arguments) {
    const Class *type = argument_class(arguments, 1);
    return value_int(type->shape && !class_is_initialized(type));
}

static Value ensure_initialized(Thread *thread, Value *arguments) {
    Class *type = argument_class(arguments, 1);
    if (type->shape) class_initialize(thread, type);
    return NO_VALUE;
}

static Value allocate_instance(Thread *thread, Value *arguments) {
    if (!require_argument(thread, arguments, 1)) return NO_VALUE;
    return value_object(reflection_allocate_instance(thread, argument_class(arguments, 1)));
}

static Value define_class(Thread *thread, Value *arguments) {
    SCOPED_ARENA(arena);
    const Object *name = value_get_object(arguments[1]), *bytes = value_get_object(arguments[2]);
    int32_t start = arguments[3].as_int, size = arguments[4].as_int;
    if (start < 0 || size < 0 || size > array_length(bytes) - start) {
        throw_plain(thread, KNOWN_ArrayIndexOutOfBoundsException);
        return NO_VALUE;
    }
    ClassDefinition definition = {
        .loader = loader_of(value_get_object(arguments[5])),
        .name = name ? string_internal_name(&arena, name) : (Text){0},
        .file = arena_copy(&arena, ARRAY_ELEMENTS(char, bytes) + start, (size_t)size),
        .size = (size_t)size,
        .protection_domain = argument_handle(arguments, 6),
    };
    return value_object(mirror_or_null(loader_define(thread, &definition)));
}

// Native memory. The library turns zero into an OutOfMemoryError.

static Value allocate_memory(UNUSED Thread *thread, Value *arguments) {
    return value_long((int64_t)malloc(arguments[1].bits));
}

static Value reallocate_memory(UNUSED Thread *thread, Value *arguments) {
    return value_long((int64_t)realloc((void *)arguments[1].bits, arguments[3].bits));
}

static Value free_memory(UNUSED Thread *thread, Value *arguments) {
    free((void *)arguments[1].bits);
    return NO_VALUE;
}

static Value uncompressed_object(UNUSED Thread *thread, Value *arguments) {
    return value_object(*(Object **)arguments[1].bits);
}

// UnsafeConstants tells the library that there is no way to write cache lines back.
static Value write_back(Thread *thread, UNUSED Value *arguments) {
    throw_new(thread, KNOWN_UnsupportedOperationException, "Carafe does not write back cache lines");
    return NO_VALUE;
}

static Value throw_exception(Thread *thread, Value *arguments) {
    if (require_argument(thread, arguments, 1)) throw_object(thread, value_get_object(arguments[1]));
    return NO_VALUE;
}

static Value load_average(UNUSED Thread *thread, Value *arguments) {
    return value_int(getloadavg(ARRAY_ELEMENTS(double, value_get_object(arguments[1])), arguments[2].as_int));
}

void unsafe_add_builtins(void) {
    static const Builtin builtins[] = {
        {"registerNatives", NULL, builtin_nothing},
        {"objectFieldOffset0", NULL, object_field_offset},
        {"objectFieldOffset1", NULL, named_field_offset},
        {"staticFieldOffset0", NULL, static_field_offset},
        {"staticFieldBase0", NULL, static_field_base},
        {"arrayBaseOffset0", NULL, array_base},
        {"arrayIndexScale0", NULL, array_scale},
        {"shouldBeInitialized0", NULL, should_be_initialized},
        {"ensureClassInitialized0", NULL, ensure_initialized},
        {"allocateInstance", NULL, allocate_instance},
        {"defineClass0", NULL, define_class},
        {"allocateMemory0", NULL, allocate_memory},
        {"reallocateMemory0", NULL, reallocate_memory},
        {"freeMemory0", NULL, free_memory},
        {"getUncompressedObject", NULL, uncompressed_object},
        {"writeback0", NULL, write_back},
        {"writebackPreSync0", NULL, write_back},
        {"writebackPostSync0", NULL, write_back},
        {"throwException", NULL, throw_exception},
        {"getLoadAverage0", NULL, load_average},
    };
    ADD_BUILTINS("jdk/internal/misc/Unsafe", builtins);
}
