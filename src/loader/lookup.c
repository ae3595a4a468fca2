// Looking for a member in a class and its supertypes (JVMS 5.4.3.2 to 5.4.3.4).
#include "loader/private.h"

static bool interface_has_field(const Class *interface, const MemberKey *key) {
    const Class *each;
    for (uint32_t position = 0; (each = class_next_secondary(interface, &position));)
        if (class_find_field_by_key(each, key)) return true;
    return false;
}

// The class, its superinterfaces in order, then its superclass. Knowing which way the field lies, the search
// never has to come back.
Field *lookup_field(Class *owner, Text name, Text descriptor) {
    MemberKey key = member_key(name, descriptor);
    for (const Class *type = owner; type;) {
        Field *field = class_find_field_by_key(type, &key);
        if (field) return field;
        int number = 0;
        while (number < type->interface_count && !interface_has_field(type->interfaces[number], &key))
            number++;
        type = number < type->interface_count ? type->interfaces[number] : type->super;
    }
    return NULL;
}

static void add_if_maximal(Arena *arena, MethodList *list, Method *method) {
    uint32_t kept = 0;
    for (uint32_t number = 0; number < list->count; number++) {
        const Class *rival = list->items[number]->holder;
        if (class_has_secondary(rival, method->holder)) return; // so it has displaced none
        if (!class_has_secondary(method->holder, rival)) list->items[kept++] = list->items[number];
    }
    list->count = kept;
    VECTOR_PUSH(arena, list, method);
}

MethodList lookup_maximally_specific(Arena *arena, const Class *type, const MemberKey *key) {
    MethodList list = {0};
    const Class *each;
    for (uint32_t position = 0; (each = class_next_secondary(type, &position));) {
        Method *method = class_is_interface(each) ? class_find_method_by_key(each, key) : NULL;
        if (method && !(method->access & (ACC_PRIVATE | ACC_STATIC))) add_if_maximal(arena, &list, method);
    }
    return list;
}

Method *lookup_method(Class *owner, Text name, Text descriptor) {
    MemberKey key = member_key(name, descriptor);
    for (const Class *type = owner; type; type = type->super) {
        Method *method = class_find_method_by_key(type, &key);
        if (!method) continue;
        // An interface has only the public instance methods of Object.
        if (type == owner || !class_is_interface(owner) ||
            (method->access & (ACC_PUBLIC | ACC_STATIC)) == ACC_PUBLIC)
            return method;
    }
    SCOPED_ARENA(arena);
    MethodList list = lookup_maximally_specific(&arena, owner, &key);
    for (uint32_t number = 0; number < list.count; number++)
        if (!(list.items[number]->access & ACC_ABSTRACT)) return list.items[number];
    return list.count ? list.items[0] : NULL;
}

// JVMS 2.9.3.
Method *lookup_polymorphic_method(Class *owner, Text name) {
    if (owner != known_classes[KNOWN_MethodHandle] && owner != known_classes[KNOWN_VarHandle]) return NULL;
    for (Method *method = owner->methods; method < owner->methods + owner->method_count; method++)
        if (method->access & ACC_NATIVE && method->access & ACC_VARARGS &&
            text_equal(method_name(method), name))
            return method;
    return NULL;
}
