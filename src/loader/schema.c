// What a redefinition must leave as it is: all but the code, the constants and most attributes. The order of
// the checks is HotSpot's, since the first to fail names the error.
#include "classfile/equivalence.h"
#include "loader/private.h"

#include <stdlib.h>

static bool has_same_supertypes(const Shape *old, const Shape *new) {
    if (old->interface_count != new->interface_count) return false;
    for (size_t number = 0; number < old->interface_count; number++)
        if (!constants_are_equal(old, shape_interface(old, number), new, shape_interface(new, number)))
            return false;
    return constants_are_equal(old, old->super_class, new, new->super_class);
}

static int compare_texts(const void *one, const void *other) {
    const Text *first = one, *second = other;
    if (first->length != second->length) return first->length < second->length ? -1 : 1;
    return memcmp(first->bytes, second->bytes, first->length);
}

// The names that an attribute ends with, after `skipped` bytes, in an order of their own.
static size_t sorted_classes(Arena *arena, const Shape *shape, Text name, size_t skipped, Text **names) {
    Attribute list = shape_attribute(shape, shape->attributes, name);
    size_t count = list.bytes ? (list.length - skipped) / 2 : 0;
    *names = ARENA_NEW(arena, Text, count);
    for (size_t i = 0; i < count; i++) (*names)[i] = shape_text(shape, read_u2(list.bytes + skipped + 2 * i));
    qsort(*names, count, sizeof(Text), compare_texts);
    return count;
}

static bool lists_same_classes(const Shape *old, const Shape *new, Text name, size_t skipped) {
    SCOPED_ARENA(arena);
    Text *before, *after;
    size_t count = sorted_classes(&arena, old, name, skipped, &before);
    if (count != sorted_classes(&arena, new, name, skipped, &after)) return false;
    for (size_t i = 0; i < count; i++)
        if (!text_equal(before[i], after[i])) return false;
    return true;
}

static int signature_index(const Shape *shape, const uint8_t *attributes) {
    Attribute signature =
        shape_attribute(shape, (uint32_t)(attributes - shape_file(shape)), TEXT("Signature"));
    return signature.bytes ? read_u2(signature.bytes) : 0;
}

static bool has_same_components(const Shape *old, const Shape *new) {
    const uint8_t *before = shape_attribute(old, old->attributes, TEXT("Record")).bytes,
                  *after = shape_attribute(new, new->attributes, TEXT("Record")).bytes;
    if (!before || !after) return before == after;
    int count = read_u2(before);
    if (count != read_u2(after)) return false;
    for (before += 2, after += 2; count > 0; count--) {
        if (!constants_are_equal(old, read_u2(before), new, read_u2(after)) ||
            !constants_are_equal(old, read_u2(before + 2), new, read_u2(after + 2)) ||
            !constants_are_equal(old, signature_index(old, before + 4), new, signature_index(new, after + 4)))
            return false;
        before = attributes_end(before + 4);
        after = attributes_end(after + 4);
    }
    return true;
}

static bool has_same_fields(const Shape *old, const Shape *new) {
    if (old->field_count != new->field_count) return false;
    for (int number = 0; number < old->field_count; number++) {
        const MemberShape *before = &shape_fields(old)[number], *after = &shape_fields(new)[number];
        MemberKey key = member_key_of(old, before);
        if (!member_matches(new, after, &key) || before->access != after->access) return false;
    }
    return true;
}

static RedefinitionFault order_methods(const Class *type, Shape *shape) {
    SCOPED_ARENA(arena);
    MemberShape *ordered = ARENA_NEW(&arena, MemberShape, type->method_count);
    for (int number = 0; number < shape->method_count; number++) {
        const MemberShape *member = &shape_methods(shape)[number];
        MemberKey key = member_key_of(shape, member);
        const Method *method = class_find_method_by_key(type, &key);
        if (!method) return FAULT_UNSUPPORTED_REDEFINITION_METHOD_ADDED;
        if (member->access != method->shape->access)
            return FAULT_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED;
        ordered[method - type->methods] = *member;
    }
    if (shape->method_count < type->method_count) return FAULT_UNSUPPORTED_REDEFINITION_METHOD_DELETED;
    memcpy((MemberShape *)shape_methods(shape), ordered, type->method_count * sizeof *ordered);
    return FAULT_NONE;
}

RedefinitionFault schema_adopt(const Class *type, Shape *shape) {
    const Shape *old = type->shape;
    if (!text_equal(shape_text(shape, shape->this_class), type->name)) return FAULT_NAMES_DONT_MATCH;
    if (!has_same_supertypes(old, shape)) return FAULT_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED;
    if (old->access != shape->access) return FAULT_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED;
    if (!lists_same_classes(old, shape, TEXT("NestHost"), 0) ||
        !lists_same_classes(old, shape, TEXT("NestMembers"), 2) || !has_same_components(old, shape) ||
        !lists_same_classes(old, shape, TEXT("PermittedSubclasses"), 2))
        return FAULT_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED;
    if (!has_same_fields(old, shape)) return FAULT_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED;
    return order_methods(type, shape);
}
