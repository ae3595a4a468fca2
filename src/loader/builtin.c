// Shortcuts past the Java code of the platform and application loaders, which takes many times as long as
// defining the class.
//
// All three built-in loaders leave a package of a named module to the loader of that module, and the
// application loader looks for any other class on the class path. What the library does besides (defining
// the package, checking its seal and signers, choosing the ProtectionDomain) depends only on the package and
// on where the class is. So the library defines the first class of each package from each place, and the VM
// the rest in the same way.
#include "loader/class_path.h"
#include "loader/image.h"
#include "loader/private.h"
#include "thread/stack.h"

// A place is the number of a class path's element, or this.
#define PLACE_IMAGE (-1)

typedef struct Precedent {
    int32_t place;
    Ref *protection_domain;
    const char *source;
    const struct Precedent *next;
} Precedent;

static const Precedent *find_precedent(const Package *package, int32_t place) {
    const Precedent *precedent = package->precedents;
    while (precedent && precedent->place != place) precedent = precedent->next;
    return precedent;
}

static void set_precedent(Package *package, int32_t place, const ClassDefinition *definition) {
    Loader *loader = definition->loader;
    mutex_lock(&tables_lock);
    if (!find_precedent(package, place)) {
        Precedent *precedent = loader_allocate(loader, sizeof *precedent);
        *precedent =
            (Precedent){place, roots_add(&loader->realm.roots, handle_get(definition->protection_domain)),
                        metaspace_copy_text(&loader->realm.metaspace, text_of(definition->source)).bytes,
                        package->precedents};
        package->precedents = precedent;
    }
    mutex_unlock(&tables_lock);
}

static ClassDefinition follow(const Precedent *precedent, Loader *loader, Text name) {
    return (ClassDefinition){.loader = loader,
                             .name = name,
                             .source = precedent->source,
                             .protection_domain = {precedent->protection_domain},
                             .may_race = true};
}

static Package *find_package(Loader *loader, Text name) {
    return loader ? loader_find_package(loader, name) : NULL;
}
static bool is_in_named_module(const Package *package) { return package && module_is_named(package->module); }

static Class *find_in_module(Thread *thread, const Package *package, Text name) {
    Loader *loader = package->module->loader;
    const Precedent *precedent = find_precedent(package, PLACE_IMAGE);
    if (!precedent) return NULL; // the library may not even know the module, such as that of a proxy
    Class *type = loader_find_loaded(loader, name);
    if (type) return type;
    SCOPED_ARENA(arena);
    ClassDefinition definition = follow(precedent, loader, name);
    return image_find_class(&arena, package->module, name, &definition) ? define_class(thread, &definition)
                                                                        : NULL;
}

static Class *find_on_class_path(Thread *thread, const Package *package, Text name) {
    SCOPED_ARENA(arena);
    ClassPathEntry entry;
    if (!class_path_find(&arena, ref_decode(*application_loader->object), name, &entry)) return NULL;
    const Precedent *precedent = find_precedent(package, entry.element);
    return precedent ? class_path_define(thread, &arena, &entry, follow(precedent, application_loader, name))
                     : NULL;
}

// Tracing agents add to loadClass, and then it has to run.
static bool is_redefined(const Loader *loader) {
    const Object *object = ref_decode(*loader->object);
    for (const Class *type = object ? object_class(object) : NULL; type && type->super; type = type->super)
        if (type->version) return true;
    return false;
}

Class *builtin_find_class(Thread *thread, const Loader *loader, Text name) {
    if (UNLIKELY(is_redefined(loader))) return NULL;
    Text package_name = package_name_of(name);
    const Package *package = find_package(boot_loader, package_name);
    if (is_in_named_module(package)) return loader_find_boot_class(thread, name);
    package = find_package(platform_loader, package_name);
    if (!is_in_named_module(package)) package = find_package(application_loader, package_name);
    if (is_in_named_module(package)) return find_in_module(thread, package, name);
    if (loader != application_loader || !package || !package->precedents) return NULL;
    // Parents come first. Agents and mocking libraries define classes in them.
    Class *type = platform_loader ? loader_find_loaded(platform_loader, name) : NULL;
    if (!type) type = loader_find_boot_class(thread, name);
    return type || exception_pending(thread) ? type : find_on_class_path(thread, package, name);
}

// Whether the native method that is running was called by a built-in loader in the course of its search,
// rather than by somebody who has broken into it.
static bool is_library_searching(const Thread *thread) {
    const Class *builtin = known_classes[KNOWN_BuiltinClassLoader];
    for (StackWalk walk = stack_walk(thread); builtin && stack_next_method(&walk);) {
        const Class *holder = walk.body->method->holder;
        if (holder == builtin || !class_is_subtype(builtin, holder)) return holder == builtin;
    }
    return false;
}

Class *loader_find_for_library(Thread *thread, Loader *loader, Text name) {
    Class *type = loader_find_loaded(loader, name);
    if (type || !loader->is_builtin || !is_library_searching(thread)) return type;
    return builtin_find_class(thread, loader, name);
}

static bool is_in_image(const Module *module) {
    return module->location && text_starts_with(text_of(module->location), TEXT("jrt:/")) &&
           !boot_path_has_patches(module);
}

Class *loader_define(Thread *thread, const ClassDefinition *given) {
    if (!class_name_fits(thread, given->name)) return NULL;
    if (!given->loader->is_builtin || !given->source || !given->name.bytes || !is_library_searching(thread))
        return define_class(thread, given);
    SCOPED_ARENA(arena);
    ClassDefinition definition = *given;
    definition.may_race = true;
    Package *package = loader_package_for(definition.loader, definition.name);
    ClassPathEntry entry = {.element = PLACE_IMAGE};
    bool knows_place =
        is_in_named_module(package)
            ? is_in_image(package->module) &&
                  image_find_class(&arena, package->module, definition.name, &definition)
            : class_path_find(&arena, ref_decode(*definition.loader->object), definition.name, &entry);
    Class *type = define_class(thread, &definition);
    if (type && knows_place) set_precedent(package, entry.element, given);
    return type;
}
