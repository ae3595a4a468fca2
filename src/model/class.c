#include "model/class.h"

#include "model/method.h"

#define NO_MEMBER (-1)

bool class_has_secondary(const Class *type, const Class *super) {
    for (uint32_t position = super->hash;; position++) {
        uint32_t entry = type->secondaries[position & type->secondary_mask];
        if (entry == narrow_pointer(super)) return true;
        if (!entry) return false;
    }
}

// Racing threads each build an index, and any of them will do.
static const uint16_t *index_members(const Class *type, const MemberShape *members, uint32_t count,
                                     const _Atomic uint32_t *memo) {
    uint16_t *index = widen_pointer(*memo);
    if (index) return index;
    index = metaspace_allocate(&type->realm->metaspace, (member_index_mask(count) + 1) * sizeof *index);
    member_index_fill(index, members, count);
    *(_Atomic uint32_t *)memo = narrow_pointer(index);
    return index;
}

static int find_member(const Class *type, const MemberShape *members, uint32_t count,
                       const _Atomic uint32_t *memo, const MemberKey *key) {
    if (count <= SHORT_MEMBER_LIST) {
        for (uint32_t number = 0; number < count; number++)
            if (member_matches(type->shape, &members[number], key)) return (int)number;
        return NO_MEMBER;
    }
    const uint16_t *index = index_members(type, members, count, memo);
    uint32_t mask = member_index_mask(count);
    for (uint32_t position = key->hash; index[position & mask]; position++) {
        int number = index[position & mask] - 1;
        if (member_matches(type->shape, &members[number], key)) return number;
    }
    return NO_MEMBER;
}

Field *class_find_field_by_key(const Class *type, const MemberKey *key) {
    if (!type->field_count) return NULL;
    int number = find_member(type, shape_fields(type->shape), type->field_count, &type->field_index, key);
    return number == NO_MEMBER ? NULL : &type->fields[number];
}

Method *class_find_method_by_key(const Class *type, const MemberKey *key) {
    if (!type->method_count) return NULL;
    int number = find_member(type, shape_methods(type->shape), type->method_count, &type->method_index, key);
    return number == NO_MEMBER ? NULL : &type->methods[number];
}

Field *class_find_field(const Class *type, Text name, Text descriptor) {
    if (descriptor.bytes) {
        MemberKey key = member_key(name, descriptor);
        return class_find_field_by_key(type, &key);
    }
    for (int number = 0; number < type->field_count; number++)
        if (text_equal(field_name(&type->fields[number]), name)) return &type->fields[number];
    return NULL;
}

Method *class_find_method(const Class *type, Text name, Text descriptor) {
    if (descriptor.bytes) {
        MemberKey key = member_key(name, descriptor);
        return class_find_method_by_key(type, &key);
    }
    for (int number = 0; number < type->method_count; number++)
        if (text_equal(method_name(&type->methods[number]), name)) return &type->methods[number];
    return NULL;
}

char *name_with_dots(Arena *arena, Text name) {
    char *dotted = arena_copy_text(arena, name);
    for (char *each = dotted; *each; each++)
        if (*each == '/') *each = '.';
    return dotted;
}

char *class_external_name(Arena *arena, const Class *type) {
    char *name = name_with_dots(arena, type->name);
    char *suffix = class_element(type)->is_hidden ? strrchr(name, '+') : NULL;
    if (suffix) *suffix = '/';
    return name;
}

char *descriptor_external_name(Arena *arena, Text descriptor) {
    if (descriptor.bytes[0] == 'L') return name_with_dots(arena, descriptor_class_name(descriptor));
    if (descriptor.bytes[0] != '[')
        return arena_format(arena, "%s", kind_info[descriptor_kind(descriptor)].name);
    return arena_format(arena, "%s[]",
                        descriptor_external_name(arena, text_slice(descriptor, 1, descriptor.length)));
}
