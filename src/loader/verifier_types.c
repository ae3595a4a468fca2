// Verification types, and which may stand for which (JVMS 4.10.1.2).
#include "loader/verifier_private.h"

#define STEPS_FOR_NAMES 32 // to compare two, and to find their classes

static Type named_type(const TypeChecker *checker, Text name) {
    if (text_equal(name, TEXT("java/lang/Object"))) return known_type(KNOWN_Object);
    uint32_t position = (const uint8_t *)name.bytes - shape_file(checker->shape);
    return (Type){.tag = TYPE_NAMED, .length = name.length, .position = position};
}

Type type_of_descriptor(const TypeChecker *checker, Text descriptor) {
    size_t dimensions = 0;
    while (descriptor.bytes[dimensions] == '[') dimensions++;
    Kind kind = kind_by_letter[(uint8_t)descriptor.bytes[dimensions]];
    Type type = kind == KIND_REFERENCE
                    ? named_type(checker, text_slice(descriptor, dimensions + 1, descriptor.length - 1))
                    : plain_type(dimensions ? kind : kind_on_stack(kind));
    type.dimensions = dimensions;
    return type;
}

// As in resolution, a hidden class's declared name means that class in a Class constant, but not in a
// descriptor.
Type type_of_class(const TypeChecker *checker, int index) {
    if (index == checker->shape->this_class && checker->type->super) return plain_type(TYPE_SELF);
    Text name = shape_text(checker->shape, index);
    if (checker->type->is_hidden && text_equal(name, shape_text(checker->shape, checker->shape->this_class)))
        return plain_type(TYPE_SELF);
    return name.bytes[0] == '[' ? type_of_descriptor(checker, name) : named_type(checker, name);
}

const TypeSignature *type_signature(TypeChecker *checker, int descriptor) {
    if (checker->signatures[descriptor]) return checker->signatures[descriptor];
    Text text = shape_utf8(checker->shape, descriptor), parameter = {text.bytes, 1};
    size_t size = sizeof(TypeSignature) + descriptor_parameter_count(text) * sizeof(Type);
    TypeSignature *signature = arena_allocate_raw(&checker->class_arena, size);
    signature->count = signature->slots = 0;
    while (descriptor_next_parameter(text, &parameter)) {
        Type type = signature->parameters[signature->count++] = type_of_descriptor(checker, parameter);
        signature->slots += 1 + type_is_wide(type);
    }
    size_t result = parameter.bytes + parameter.length + 1 - text.bytes;
    signature->result = type_of_descriptor(checker, text_slice(text, result, text.length));
    return checker->signatures[descriptor] = signature;
}

Text type_name(const TypeChecker *checker, Type type) {
    if (type.tag == TYPE_NAMED)
        return (Text){(const char *)shape_file(checker->shape) + type.position, type.length};
    return type.tag == TYPE_SELF ? checker->type->name : known_class_names[type.position];
}

static bool has_name(Type type) { return type.tag >= TYPE_NAMED; }

bool types_are_same(const TypeChecker *checker, Type a, Type b) {
    return a.bits == b.bits || (a.dimensions == b.dimensions && has_name(a) && has_name(b) &&
                                text_equal(type_name(checker, a), type_name(checker, b)));
}

static Class *load(TypeChecker *checker, Type type) {
    if (type.tag == TYPE_SELF) return checker->type;
    Class *loaded = loader_require(checker->thread, checker->type->loader, type_name(checker, type));
    if (!loaded) longjmp(checker->failure, 1);
    replay_note_load(checker, type, loaded);
    return loaded;
}

bool type_is_interface(TypeChecker *checker, Type type) {
    return type.tag != TYPE_KNOWN && class_is_interface(load(checker, type));
}

bool type_widens_to(TypeChecker *checker, Type from, Type to, bool is_for_protected) {
    if (!to.dimensions && !has_name(to)) return false;
    if (type_is(from, TYPE_NULL)) return true;
    if (from.dimensions < to.dimensions) return false;
    from.dimensions -= to.dimensions;
    to.dimensions = 0;
    if (!has_name(to) || (!from.dimensions && !has_name(from))) return from.bits == to.bits;
    Type object = known_type(KNOWN_Object);
    if (to.bits == object.bits) return true;
    checker_spend(checker, STEPS_FOR_NAMES + (from.length + to.length) / sizeof(uint64_t));
    if (types_are_same(checker, from, to)) return true;

    // Any class passes for an interface: calls test that for themselves.
    const Class *target = load(checker, to);
    if (from.dimensions)
        return target == known_classes[KNOWN_Cloneable] || target == known_classes[KNOWN_Serializable];
    if (class_is_interface(target)) return !is_for_protected || from.bits != object.bits;
    return class_is_subtype(load(checker, from), target);
}

const char *type_describe(TypeChecker *checker, Type type) {
    Arena *arena = &checker->class_arena;
    if (type.dimensions || has_name(type)) {
        char *brackets = memset(arena_allocate(arena, type.dimensions + 1), '[', type.dimensions);
        if (!has_name(type)) return arena_format(arena, "'%s%c'", brackets, kind_info[type.tag].letter);
        return arena_format(arena, type.dimensions ? "'%sL%.*s;'" : "'%s%.*s'", brackets,
                            TEXT_ARGUMENTS(type_name(checker, type)));
    }
    switch (type.tag) {
    case TYPE_TOP: return "top";
    case TYPE_SECOND_HALF: return "half of a long or double";
    case TYPE_UNINITIALIZED: return arena_format(arena, "uninitialized %u", type.position);
    case TYPE_UNINITIALIZED_THIS: return "uninitializedThis";
    case TYPE_NULL: return "null";
    case KIND_INT: return "integer";
    default: return kind_info[type.tag].name;
    }
}
