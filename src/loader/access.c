// Access control (JVMS 5.4.4).
#include "loader/private.h"
#include "objects/objects.h"

#define FIRST_VERSION_WITH_NESTS 55

bool classes_share_package(const Class *a, const Class *b) { return a->package == b->package; }

// An array class has the package and the visibility of its element type.
bool class_is_accessible(const Class *from, const Class *target) {
    if (classes_share_package(from, target)) return true;
    return target->access & ACC_PUBLIC && module_reads(class_module(from), class_module(target)) &&
           (package_is_exported_to(target->package, class_module(from)) ||
            class_is_primitive(class_element(target)));
}

static const char *name_module(Arena *arena, const Module *module) {
    if (module_is_named(module)) return arena_format(arena, "module %s", module->name);
    Object *object = ref_decode(*module->object);
    return arena_format(arena, "unnamed module @0x%x", object ? object_identity_hash(object) : 0);
}

char *module_access_failure(Arena *arena, const Class *from, const Class *target) {
    if (!(target->access & ACC_PUBLIC)) return NULL;
    const char *ours = name_module(arena, class_module(from)),
               *theirs = name_module(arena, class_module(target));
    const char *reason = module_reads(class_module(from), class_module(target))
                             ? arena_format(arena, "%s does not export %s to %s", theirs,
                                            name_with_dots(arena, target->package->name), ours)
                             : arena_format(arena, "%s does not read %s", ours, theirs);
    return arena_format(arena, "class %s (in %s) cannot access class %s (in %s) because %s",
                        class_external_name(arena, from), ours, class_external_name(arena, target), theirs,
                        reason);
}

bool class_list_contains(const Class *type, Attribute list, Text name) {
    for (uint32_t position = 2; position < list.length; position += 2)
        if (text_equal(shape_text(type->shape, read_u2(list.bytes + position)), name)) return true;
    return false;
}

Attribute class_nest_attribute(const Class *type, Text name) {
    const Shape *shape = type->shape;
    if (!shape || type->is_hidden || shape->major_version < FIRST_VERSION_WITH_NESTS) return (Attribute){0};
    return shape_attribute(shape, shape->attributes, name);
}

Class *class_nest_host(Thread *thread, Class *type) {
    if (type->nest_host) return type->nest_host;
    Attribute claim = class_nest_attribute(type, TEXT("NestHost"));
    Class *host = claim.bytes ? resolve_class(thread, type, read_u2(claim.bytes)) : NULL;
    if (exception_is(thread, KNOWN_VirtualMachineError)) return NULL;
    exception_take(thread);
    bool is_member = host && classes_share_package(type, host) &&
                     class_list_contains(host, class_nest_attribute(host, TEXT("NestMembers")), type->name);
    return type->nest_host = is_member ? host : type;
}

bool classes_are_nestmates(Thread *thread, Class *one, Class *other) {
    const Class *host = class_nest_host(thread, one);
    return host && host == class_nest_host(thread, other);
}

bool member_is_accessible(Thread *thread, Class *from, const Class *owner, Class *holder, uint16_t access) {
    if (access & ACC_PUBLIC || from == holder) return true;
    if (access & ACC_PRIVATE) return classes_are_nestmates(thread, from, holder);
    if (classes_share_package(from, holder)) return true;
    return access & ACC_PROTECTED && class_is_subtype(from, holder) &&
           (access & ACC_STATIC || class_is_subtype(from, owner) || class_is_subtype(owner, from));
}
