// Resolving classes, strings and fields (JVMS 5.4.3.1, 5.4.3.2).
#include "loader/private.h"
#include "objects/strings.h"

void throw_inaccessible_class(Thread *thread, const Class *from, const Class *target) {
    SCOPED_ARENA(arena);
    const char *reason = module_access_failure(&arena, from, target);
    if (reason) return throw_new(thread, KNOWN_IllegalAccessError, "%s", reason);
    throw_new(thread, KNOWN_IllegalAccessError, "failed to access class %s from class %s (%s)",
              class_external_name(&arena, target), class_external_name(&arena, from),
              class_describe_origin(&arena, target, from));
}

// No loader knows a hidden class by name, but its own constants do.
static Class *load_named(Thread *thread, Class *from, Text name) {
    if (from->is_hidden && text_equal(name, shape_text(from->shape, from->shape->this_class))) return from;
    return loader_require(thread, from->loader, name);
}

Class *resolve_class(Thread *thread, Pool pool, int index) {
    Class *type = pool_entry(pool, index);
    if (type || resolution_repeat_failure(thread, pool, index, 0)) return type;
    type = load_named(thread, pool.holder, shape_text(pool.shape, index));
    if (type && !class_is_accessible(pool.holder, type))
        throw_inaccessible_class(thread, pool.holder, class_element(type));
    if (resolution_begin_outcome(thread, pool, index, 0)) pool_publish(pool, index, type);
    return resolution_end_outcome(thread, pool, index, 0);
}

Ref *resolve_string(Thread *thread, Pool pool, int index) {
    Ref *winner = pool_entry(pool, index);
    if (winner) return winner;
    Object *string = string_intern_text(thread, shape_text(pool.shape, index));
    if (!string) return NULL;
    Ref *slot = roots_add(&pool.holder->realm->roots, string);
    winner = pool_publish(pool, index, slot);
    if (winner != slot) roots_remove(&pool.holder->realm->roots, slot);
    return winner;
}

static bool check_field_access(Thread *thread, Class *from, const Class *owner, const Field *field) {
    if (member_is_accessible(thread, from, owner, field->holder, field->access)) return true;
    if (exception_pending(thread)) return false;
    SCOPED_ARENA(arena);
    throw_new(thread, KNOWN_IllegalAccessError, "class %s tried to access %sfield %s.%.*s %s",
              class_external_name(&arena, from), member_describe_access(field->access),
              class_external_name(&arena, field->holder), TEXT_ARGUMENTS(field_name(field)),
              member_describe_refusal(thread, &arena, from, field->holder, field->access));
    return false;
}

bool resolve_field_constraints(Thread *thread, const Class *from, const Field *field) {
    const Class *holder = field->holder;
    Text name = constraints_impose(field_descriptor(field), from->loader, holder->loader);
    if (!name.bytes) return true;
    SCOPED_ARENA(arena);
    const char *type_name = name_with_dots(&arena, name);
    throw_new(
        thread, KNOWN_LinkageError,
        "loader constraint violation: when resolving field \"%.*s\" of type %s, the class loader %s of the "
        "current class, %s, and the class loader %s for the field's defining %s, %s, have different Class "
        "objects for type %s (%s; %s)",
        TEXT_ARGUMENTS(field_name(field)), type_name, loader_describe(&arena, from->loader),
        class_external_name(&arena, from), loader_describe(&arena, holder->loader),
        class_describe_kind(holder), class_external_name(&arena, holder), type_name,
        class_describe_lineage(&arena, from), class_describe_lineage(&arena, holder));
    return false;
}

Field *resolve_named_field(Thread *thread, Class *from, Class *owner, Text name, Text descriptor) {
    Field *field = lookup_field(owner, name, descriptor);
    if (!field) {
        SCOPED_ARENA(arena);
        throw_new(thread, KNOWN_NoSuchFieldError, "Class %s does not have member field '%s %.*s'",
                  class_external_name(&arena, owner), descriptor_external_name(&arena, descriptor),
                  TEXT_ARGUMENTS(name));
        return NULL;
    }
    if (!from) return field;
    return check_field_access(thread, from, owner, field) && resolve_field_constraints(thread, from, field)
               ? field
               : NULL;
}

static void throw_final_update(Thread *thread, const Field *field, const Method *user) {
    SCOPED_ARENA(arena);
    bool is_static = field->access & ACC_STATIC;
    const char *culprit =
        field->holder != user->holder
            ? arena_format(&arena, "class (%s) than the field's declaring class",
                           class_external_name(&arena, user->holder))
            : arena_format(&arena, "method (%.*s) than the initializer method %s ",
                           TEXT_ARGUMENTS(method_name(user)), is_static ? "<clinit>" : "<init>");
    throw_new(thread, KNOWN_IllegalAccessError,
              "Update to %s final field %s.%.*s attempted from a different %s",
              is_static ? "static" : "non-static", class_external_name(&arena, field->holder),
              TEXT_ARGUMENTS(field_name(field)), culprit);
}

static bool check_field_use(Thread *thread, const Field *field, Pool pool, const Method *user, int index,
                            Opcode opcode) {
    bool wants_static = opcode == OP_getstatic || opcode == OP_putstatic;
    if (wants_static != ((field->access & ACC_STATIC) != 0)) {
        SCOPED_ARENA(arena);
        const Class *owner = pool_entry(pool, shape_member_reference(pool.shape, index).owner);
        throw_new(thread, KNOWN_IncompatibleClassChangeError, "Expected %s field %s.%.*s",
                  wants_static ? "static" : "non-static", class_external_name(&arena, owner),
                  TEXT_ARGUMENTS(field_name(field)));
        return false;
    }
    if (opcode == OP_getstatic || opcode == OP_getfield || field_is_writable_by(field, user)) return true;
    throw_final_update(thread, field, user);
    return false;
}

Field *resolve_field(Thread *thread, Pool pool, Method *user, int index, Opcode opcode) {
    Field *field = pool_entry(pool, index);
    if (!field) {
        MemberReference reference = shape_member_reference(pool.shape, index);
        Class *owner = resolve_class(thread, pool, reference.owner);
        field = owner ? resolve_named_field(thread, pool.holder, owner, reference.name, reference.descriptor)
                      : NULL;
        if (!field) return NULL;
        pool_publish(pool, index, field);
    }
    return check_field_use(thread, field, pool, user, index, opcode) ? field : NULL;
}
