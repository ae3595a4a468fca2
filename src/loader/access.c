// Access control (JVMS 5.4.4).
#include "loader/private.h"
#include "objects/objects.h"
#include "objects/strings.h"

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

static Text listed_name(const Class *type, Attribute list, uint32_t number) {
    return shape_text(type->shape, attribute_class(list, (int)number));
}

// Laid out like an index of members. Racing threads each build one, and any of them will do.
static const uint16_t *index_list(Class *type, ClassList kind, Attribute list, uint32_t count) {
    ClassRarities *rarities = class_rarities(type);
    if (rarities->list_indexes[kind]) return rarities->list_indexes[kind];
    uint32_t mask = member_index_mask(count);
    uint16_t *index = metaspace_allocate(&type->realm->metaspace, (mask + 1) * sizeof *index);
    for (uint32_t number = 0; number < count; number++) {
        Text name = listed_name(type, list, number);
        uint32_t position = text_hash(name);
        while (index[position & mask] &&
               !text_equal(listed_name(type, list, index[position & mask] - 1), name))
            position++;
        index[position & mask] = (uint16_t)(number + 1);
    }
    return rarities->list_indexes[kind] = index;
}

bool class_list_contains(Class *type, ClassList kind, Attribute list, Text name) {
    uint32_t count = (uint32_t)attribute_entry_count(list);
    if (count <= SHORT_MEMBER_LIST) {
        for (uint32_t number = 0; number < count; number++)
            if (text_equal(listed_name(type, list, number), name)) return true;
        return false;
    }
    const uint16_t *index = index_list(type, kind, list, count);
    uint32_t mask = member_index_mask(count);
    for (uint32_t position = text_hash(name); index[position & mask]; position++)
        if (text_equal(listed_name(type, list, index[position & mask] - 1), name)) return true;
    return false;
}

Attribute class_nest_attribute(const Class *type, Text name) {
    const Shape *shape = type->shape;
    if (!shape || type->is_hidden) return (Attribute){0};
    return shape_attribute(shape, shape->attributes, name);
}

// NULL if it is a member.
static const char *objection_to_member(Class *host, const Class *type) {
    if (class_is_array(host)) return "host is not an instance class";
    if (!classes_share_package(type, host)) return "types are in different packages";
    bool is_listed = class_list_contains(host, LIST_OF_NEST_MEMBERS,
                                         class_nest_attribute(host, TEXT("NestMembers")), type->name);
    return is_listed ? NULL : "current type is not listed as a nest member";
}

Class *class_nest_host(Thread *thread, Class *type) {
    if (type->nest_host) return type->nest_host;
    Attribute claim = class_nest_attribute(type, TEXT("NestHost"));
    Class *host = claim.bytes ? resolve_class(thread, class_pool(type), read_u2(claim.bytes)) : NULL;
    if (exception_is(thread, KNOWN_VirtualMachineError)) return NULL;
    exception_take(thread);
    return type->nest_host = host && !objection_to_member(host, type) ? host : type;
}

// Why the host that a class names is not its host, or NULL. Resolving it again gives the same outcome.
static const char *explain_false_claim(Thread *thread, Arena *arena, Class *type) {
    Attribute claim = class_nest_attribute(type, TEXT("NestHost"));
    if (!claim.bytes) return NULL;
    Class *host = resolve_class(thread, class_pool(type), read_u2(claim.bytes));
    const char *name = class_external_name(arena, type),
               *objection = host ? objection_to_member(host, type) : NULL;
    if (objection)
        return arena_format(arena, "Type %s (loader: %s) is not a nest member of type %s (loader: %s): %s",
                            name, loader_describe(arena, type->loader), class_external_name(arena, host),
                            loader_describe(arena, host->loader), objection);
    if (host) return NULL;
    const Object *error = exception_take(thread), *message = KNOWN_REFERENCE(error, Throwable, detailMessage);
    return arena_format(arena, "Nest host resolution of %s with host %.*s failed: %s%s%s", name,
                        TEXT_ARGUMENTS(shape_text(type->shape, read_u2(claim.bytes))),
                        class_external_name(arena, object_class(error)), message ? ": " : "",
                        message ? string_text(arena, message).bytes : "");
}

char *member_describe_refusal(Thread *thread, Arena *arena, Class *from, Class *holder, uint16_t access) {
    const char *ours = access & ACC_PRIVATE ? explain_false_claim(thread, arena, from) : NULL;
    const char *theirs = access & ACC_PRIVATE ? explain_false_claim(thread, arena, holder) : NULL;
    const char *origin = class_describe_origin(arena, from, holder);
    if (ours && theirs) return arena_format(arena, "(%s), (%s, %s)", origin, ours, theirs);
    if (ours || theirs) return arena_format(arena, "(%s), (%s)", origin, ours ? ours : theirs);
    return arena_format(arena, "(%s)", origin);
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
