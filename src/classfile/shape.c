#include "classfile/shape.h"

#include "classfile/parser.h"

const Shape *shape_copy(const Shape *shape, void *memory, const uint8_t *file) {
    Shape *copy = memcpy(memory, shape, shape->size);
    shape_set_file(copy, file);
    return copy;
}

uint64_t shape_number(const Shape *shape, int index) {
    const uint8_t *entry = shape_constant(shape, index);
    if (shape_tag(shape, index) <= CONSTANT_Float) return read_u4(entry);
    return (uint64_t)read_u4(entry) << 32 | read_u4(entry + 4);
}

MemberReference shape_member_reference(const Shape *shape, int index) {
    const uint8_t *entry = shape_constant(shape, index);
    const uint8_t *name_and_type = shape_constant(shape, read_u2(entry + 2));
    return (MemberReference){read_u2(entry), shape_utf8(shape, read_u2(name_and_type)),
                             shape_utf8(shape, read_u2(name_and_type + 2))};
}

BootstrapMethod shape_bootstrap_method(const Shape *shape, int number) {
    const uint32_t *positions = (const uint32_t *)((const char *)shape + shape->bootstrap_methods);
    const uint8_t *entry = shape_file(shape) + positions[number];
    return (BootstrapMethod){read_u2(entry), read_u2(entry + 2), entry + 4};
}

AttributeList shape_attributes(const Shape *shape, uint32_t attributes) {
    const uint8_t *list = shape_file(shape) + attributes;
    return (AttributeList){shape, list + 2, read_u2(list)};
}

Attribute attribute_list_find(AttributeList *list, Text name) {
    while (list->remaining) {
        const uint8_t *header = list->next;
        Attribute attribute = {header + 6, read_u4(header + 2)};
        list->next = attribute.bytes + attribute.length;
        list->remaining--;
        if (text_equal(shape_utf8(list->shape, read_u2(header)), name) &&
            attribute_exists_in(name, list->shape->major_version))
            return attribute;
    }
    return (Attribute){0};
}

Attribute shape_attribute(const Shape *shape, uint32_t attributes, Text name) {
    AttributeList list = shape_attributes(shape, attributes);
    return attribute_list_find(&list, name);
}

uint32_t member_hash(Text name, Text descriptor) { return text_hash(name) * 31 + text_hash(descriptor); }
