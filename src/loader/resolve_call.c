// Resolving methods (JVMS 5.4.3.3, 5.4.3.4), and the linking exceptions of the invoke instructions (6.5).
#include "loader/private.h"

typedef struct {
    Class *from; // or NULL
    Class *owner;
    Text name, descriptor;
    Opcode opcode;
} CallRequest;

// `format` has one %s, for the method.
static void throw_about(Thread *thread, KnownClass error, const char *format, const CallRequest *call) {
    SCOPED_ARENA(arena);
    throw_new(thread, error, format,
              signature_external_name(&arena, call->owner, call->name, call->descriptor));
}

static bool check_owner_kind(Thread *thread, const CallRequest *call) {
    bool is_interface = class_is_interface(call->owner);
    if (call->opcode != (is_interface ? OP_invokevirtual : OP_invokeinterface)) return true;
    SCOPED_ARENA(arena);
    throw_new(thread, KNOWN_IncompatibleClassChangeError, "Found %s %s, but %s was expected",
              is_interface ? "interface" : "class", class_external_name(&arena, call->owner),
              is_interface ? "class" : "interface");
    return false;
}

static bool check_access(Thread *thread, const CallRequest *call, const Method *method) {
    // The clone method of an array is public (JLS 10.7).
    if (member_is_accessible(thread, call->from, call->owner, method->holder, method->access) ||
        (class_is_array(call->owner) && text_equal(call->name, TEXT("clone"))))
        return true;
    if (exception_pending(thread)) return false;
    SCOPED_ARENA(arena);
    throw_new(thread, KNOWN_IllegalAccessError, "class %s tried to access %s%smethod '%s' %s",
              class_external_name(&arena, call->from), method->access & ACC_ABSTRACT ? "abstract " : "",
              member_describe_access(method->access), method_external_name(&arena, method),
              member_describe_refusal(thread, &arena, call->from, method->holder, method->access));
    return false;
}

static bool constrain(Thread *thread, const CallRequest *call, const Class *holder) {
    const Class *from = call->from;
    Text name = constraints_impose(call->descriptor, from->loader, holder->loader);
    if (!name.bytes) return true;
    SCOPED_ARENA(arena);
    throw_new(thread, KNOWN_LinkageError,
              "loader constraint violation: when resolving %s '%s' the class loader %s of the current class, "
              "%s, and "
              "the class loader %s for the method's defining class, %s, have different Class objects for the "
              "type %s "
              "used in the signature (%s; %s)",
              class_is_interface(call->owner) ? "interface method" : "method",
              signature_external_name(&arena, call->owner, call->name, call->descriptor),
              loader_describe(&arena, from->loader), from->name.bytes,
              loader_describe(&arena, holder->loader), holder->name.bytes, arena_copy_text(&arena, name),
              class_describe_lineage(&arena, from), class_describe_lineage(&arena, holder));
    return false;
}

static bool check_staticness(Thread *thread, const CallRequest *call, const Method *method) {
    if (method_is_static(method) == (call->opcode == OP_invokestatic)) return true;
    const char *format = call->opcode == OP_invokestatic      ? "Expected static method '%s'"
                         : call->opcode == OP_invokeinterface ? "Expected instance not static method '%s'"
                                                              : "Expecting non-static method '%s'";
    throw_about(thread, KNOWN_IncompatibleClassChangeError, format, call);
    return false;
}

static Method *resolve_method(Thread *thread, const CallRequest *call) {
    if (!check_owner_kind(thread, call)) return NULL;
    Method *method = lookup_method(call->owner, call->name, call->descriptor);
    if (!method) {
        throw_about(thread, KNOWN_NoSuchMethodError, "'%s'", call);
        return NULL;
    }
    if (call->from && !(check_access(thread, call, method) && constrain(thread, call, method->holder)))
        return NULL;
    if (method->is_initializer && method->holder != call->owner) {
        SCOPED_ARENA(arena);
        throw_new(thread, KNOWN_NoSuchMethodError, "%s: method '%s' not found",
                  class_external_name(&arena, call->owner),
                  signature_external_name(&arena, NULL, call->name, call->descriptor));
        return NULL;
    }
    return check_staticness(thread, call, method) ? method : NULL;
}

static bool check_direct_superinterface(Thread *thread, const CallRequest *call) {
    const Class *from = call->from;
    if (!from || from == call->owner || !class_is_interface(call->owner)) return true;
    for (int number = 0; number < from->interface_count; number++)
        if (from->interfaces[number] == call->owner) return true;
    SCOPED_ARENA(arena);
    throw_new(thread, KNOWN_IncompatibleClassChangeError,
              "Interface method reference: '%s', is not in a direct superinterface of %s",
              signature_external_name(&arena, call->owner, call->name, call->descriptor),
              class_external_name(&arena, from));
    return false;
}

// A call that names any superclass starts looking at the direct one, and passes over static methods.
static Method *select_special(Thread *thread, const CallRequest *call, Method *resolved) {
    if (resolved->is_initializer) return resolved;
    if (!check_direct_superinterface(thread, call)) return NULL;
    Class *start = call->owner;
    Method *selected = resolved;
    if (call->from && call->from != start && call->from->super != start && !class_is_interface(start) &&
        class_is_subtype(call->from, start)) {
        start = call->from->super;
        selected = lookup_method(start, call->name, call->descriptor);
        while (method_is_static(selected))
            selected = lookup_method(selected->holder->super, call->name, call->descriptor);
        if (!constrain(thread, call, selected->holder)) return NULL;
    }
    if (selected->access & ACC_ABSTRACT) {
        throw_about(thread, KNOWN_AbstractMethodError, "'%s'", call);
        return NULL;
    }
    bool is_inherited_default = class_is_interface(selected->holder) && selected->holder != start;
    return is_inherited_default ? select_default_method(thread, start, selected) : selected;
}

CallLink call_link_for(Class *owner, Method *method, bool is_special) {
    CallLink link = {
        .method = method,
        .dispatch = DISPATCH_DIRECT,
        .argument_slots = method->argument_slots,
        .result_slots = kind_info[method->result_kind].slots,
    };
    if (method_is_static(method)) {
        link.dispatch = DISPATCH_STATIC;
    } else if (is_special || method->access & (ACC_PRIVATE | ACC_FINAL)) {
        return link;
    } else if (class_is_interface(method->holder)) {
        link.dispatch = DISPATCH_INTERFACE;
        link.selector = selector_for(owner, method);
    } else if (method->vtable_index != NO_VTABLE_INDEX && !(method->holder->access & ACC_FINAL)) {
        link.dispatch = DISPATCH_VIRTUAL;
    }
    return link;
}

bool resolve_named_call(Thread *thread, Class *from, Class *owner, Text name, Text descriptor, Opcode opcode,
                        CallLink *link) {
    CallRequest call = {from, owner, name, descriptor, opcode};
    Method *method = resolve_method(thread, &call);
    if (method && opcode == OP_invokespecial) method = select_special(thread, &call, method);
    if (!method) return false;
    *link = call_link_for(owner, method, opcode == OP_invokespecial);
    link->key = opcode;
    return true;
}

// invokestatic and invokespecial take either kind of constant, but it must be the owner's kind.
static bool check_tag(Thread *thread, const CallRequest *call, ConstantTag tag) {
    bool is_interface = class_is_interface(call->owner);
    if (call->opcode == OP_invokevirtual || call->opcode == OP_invokeinterface ||
        is_interface == (tag == CONSTANT_InterfaceMethodref))
        return true;
    throw_about(thread, KNOWN_IncompatibleClassChangeError,
                is_interface ? "Method '%s' must be InterfaceMethodref constant"
                             : "Method '%s' must be Methodref constant",
                call);
    return false;
}

CallLink *resolve_call(Thread *thread, Pool pool, int index, Opcode opcode) {
    CallLink *linked = pool_call_link(pool, index, opcode), link;
    if (linked) return linked;
    MemberReference reference = shape_member_reference(pool.shape, index);
    Class *owner = resolve_class(thread, pool, reference.owner);
    CallRequest call = {pool.holder, owner, reference.name, reference.descriptor, opcode};
    if (!owner || !check_tag(thread, &call, shape_tag(pool.shape, index)) ||
        !resolve_named_call(thread, pool.holder, owner, call.name, call.descriptor, opcode, &link))
        return NULL;
    // The verifier lets any object pass for an interface, so even calls of Object's methods, of private
    // ones and of an interface's supertypes go through a selector, which checks the receiver.
    if (opcode == OP_invokeinterface && link.dispatch != DISPATCH_INTERFACE) {
        link.dispatch = DISPATCH_INTERFACE;
        link.selector = selector_for(owner, link.method);
    } else if (opcode == OP_invokespecial && class_is_interface(pool.holder) &&
               !link.method->is_initializer) {
        link.dispatch = DISPATCH_INTERFACE;
        link.selector = special_selector_for(pool.holder, link.method);
    }
    return pool_publish_call(pool, index, link);
}
