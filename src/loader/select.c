// Method selection (JVMS 5.4.6).
#include "loader/private.h"

static const char *modifiers_in_message(const Method *method) {
    return method->access & ACC_ABSTRACT ? "abstract " : method->access & ACC_PRIVATE ? "private " : "";
}

void throw_abstract_method_error(Thread *thread, const Class *receiver, const Method *resolved,
                                 const Method *selected) {
    SCOPED_ARENA(arena);
    const char *start =
        receiver
            ? arena_format(&arena, "Receiver class %s does not define or inherit an implementation of the",
                           class_external_name(&arena, receiver))
            : "Missing implementation of";
    const char *end = selected && selected != resolved ? arena_format(&arena, " Selected method is '%s%s'.",
                                                                      modifiers_in_message(selected),
                                                                      method_external_name(&arena, selected))
                                                       : "";
    throw_new(thread, KNOWN_AbstractMethodError, "%s resolved method '%s%s' of %s %s.%s", start,
              modifiers_in_message(resolved),
              signature_external_name(&arena, NULL, method_name(resolved), method_descriptor(resolved)),
              class_describe_kind(resolved->holder), class_external_name(&arena, resolved->holder), end);
}

static MethodList default_methods(Arena *arena, const Class *type, const Method *resolved) {
    MemberKey key = method_key(resolved);
    MethodList list = lookup_maximally_specific(arena, type, &key);
    uint32_t kept = 0;
    for (uint32_t number = 0; number < list.count; number++)
        if (!(list.items[number]->access & ACC_ABSTRACT)) list.items[kept++] = list.items[number];
    list.count = kept;
    return list;
}

// HotSpot words the error of a missing method in another way for such a class, and users search for both.
static bool inherits_from_interface_with_code(const Class *type) {
    Class *super;
    for (uint32_t position = 0; (super = class_next_secondary(type, &position));)
        if (class_is_interface(super) && declares_concrete_instance_method(super)) return true;
    return false;
}

Method *select_default_method(Thread *thread, const Class *type, const Method *resolved) {
    SCOPED_ARENA(arena);
    MethodList list = default_methods(&arena, type, resolved);
    if (list.count == 1) return list.items[0];
    const char *names = "";
    for (uint32_t number = 0; number < list.count; number++)
        names = arena_format(&arena, "%s %s.%.*s", names, list.items[number]->holder->name.bytes,
                             TEXT_ARGUMENTS(method_name(resolved)));
    if (list.count)
        throw_new(thread, KNOWN_IncompatibleClassChangeError, "Conflicting default methods:%s", names);
    else if (inherits_from_interface_with_code(type))
        throw_new(thread, KNOWN_AbstractMethodError, "Method %s.%.*s%.*s is abstract", type->name.bytes,
                  TEXT_ARGUMENTS(method_name(resolved)), TEXT_ARGUMENTS(method_descriptor(resolved)));
    else
        throw_abstract_method_error(thread, type, resolved, NULL);
    return NULL;
}

Method *select_silently(const Class *receiver, Method *resolved) {
    if (resolved->vtable_index != NO_VTABLE_INDEX) return dispatch_virtual(receiver, resolved->vtable_index);
    if (!class_is_interface(resolved->holder) || resolved->access & (ACC_PRIVATE | ACC_STATIC))
        return resolved;
    MemberKey key = method_key(resolved);
    for (const Class *type = receiver; type; type = type->super) {
        Method *method = class_find_method_by_key(type, &key);
        if (method && !(method->access & (ACC_PRIVATE | ACC_STATIC))) return method;
    }
    SCOPED_ARENA(arena);
    MethodList list = default_methods(&arena, receiver, resolved);
    return list.count == 1 ? list.items[0] : NULL;
}

// invokeinterface refuses to call a method that is neither public nor private.
static bool is_out_of_reach(const Selector *selector, const Method *selected) {
    return class_is_interface(selector->named_type) && !selector->is_special &&
           !(selected->access & (ACC_PUBLIC | ACC_PRIVATE));
}

Method *try_select_interface_method(Class *receiver, const Selector *selector) {
    Method *selected = dispatch_find(receiver, selector);
    if (selected || !class_is_subtype(receiver, selector->named_type)) return selected;
    selected = selector->is_special ? selector->method : select_silently(receiver, selector->method);
    if (!selected || selected->access & ACC_ABSTRACT || is_out_of_reach(selector, selected)) return NULL;
    dispatch_remember(receiver, selector, selected);
    return selected;
}

Method *select_interface_method(Thread *thread, Class *receiver, const Selector *selector) {
    Method *selected = try_select_interface_method(receiver, selector), *resolved = selector->method;
    if (selected) return selected;
    SCOPED_ARENA(arena);
    if (selector->is_special)
        throw_new(thread, KNOWN_IllegalAccessError,
                  "Receiver class %s must be the current class or a subtype of interface %s",
                  class_external_name(&arena, receiver), class_external_name(&arena, selector->named_type));
    else if (!class_is_subtype(receiver, selector->named_type))
        throw_new(thread, KNOWN_IncompatibleClassChangeError,
                  "Class %s does not implement the requested interface %s",
                  class_external_name(&arena, receiver), class_external_name(&arena, selector->named_type));
    else if (!(selected = select_silently(receiver, resolved)))
        select_default_method(thread, receiver, resolved);
    else if (is_out_of_reach(selector, selected))
        throw_new(
            thread, KNOWN_IllegalAccessError, "'%s'",
            signature_external_name(&arena, receiver, method_name(selected), method_descriptor(selected)));
    else
        throw_abstract_method_error(thread, receiver, resolved, selected);
    return NULL;
}

Method *select_method(Thread *thread, Class *receiver, Method *method) {
    if (class_is_interface(method->holder) && !method_is_static(method))
        return select_interface_method(thread, receiver, selector_for(method->holder, method));
    Method *selected = select_silently(receiver, method);
    if (!(selected->access & ACC_ABSTRACT)) return selected;
    throw_abstract_method_error(thread, receiver, method, selected);
    return NULL;
}
