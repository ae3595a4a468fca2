// How error messages speak of loaders, modules and classes.
#include "loader/private.h"
#include "objects/strings.h"

static const char *describe_loader_object(Arena *arena, const Object *loader) {
    if (!loader) return "'bootstrap'";
    const Object *name = KNOWN_REFERENCE(loader, ClassLoader, nameAndId);
    return name ? string_text(arena, name).bytes : class_external_name(arena, object_class(loader));
}

const char *loader_describe(Arena *arena, const Loader *loader) {
    return describe_loader_object(arena, ref_decode(*loader->object));
}

const char *class_describe_kind(const Class *type) {
    return class_is_interface(type) ? "interface" : type->access & ACC_ABSTRACT ? "abstract class" : "class";
}

// The versions of the JDK's own modules go without saying.
static bool shows_version(const Module *module) {
    bool is_of_jdk = module->location && text_starts_with(text_of(module->location), TEXT("jrt:/j"));
    return module->version && !(is_of_jdk && loader_is_of_the_jdk(module->loader));
}

static const char *describe_module(Arena *arena, const Module *module) {
    const char *loader = loader_describe(arena, module->loader);
    if (!module_is_named(module)) return arena_format(arena, "unnamed module of loader %s", loader);
    return arena_format(arena, "module %s%s%s of loader %s", module->name, shows_version(module) ? "@" : "",
                        shows_version(module) ? module->version : "", loader);
}

char *class_describe_origin(Arena *arena, const Class *type, const Class *other) {
    const char *name = class_external_name(arena, type), *module = describe_module(arena, class_module(type));
    if (!other) return arena_format(arena, "%s is in %s", name, module);
    if (class_module(type) == class_module(other))
        return arena_format(arena, "%s and %s are in %s", name, class_external_name(arena, other), module);
    return arena_format(arena, "%s is in %s; %s", name, module, class_describe_origin(arena, other, NULL));
}

char *class_describe_lineage(Arena *arena, const Class *type) {
    char *origin = class_describe_origin(arena, type, NULL);
    if (type->loader->is_builtin) return origin;
    const Object *parent = KNOWN_REFERENCE(ref_decode(*type->loader->object), ClassLoader, parent);
    return arena_format(arena, "%s, parent loader %s", origin, describe_loader_object(arena, parent));
}

const char *member_describe_access(uint16_t access) {
    return access & ACC_PROTECTED ? "protected " : access & ACC_PRIVATE ? "private " : "";
}
