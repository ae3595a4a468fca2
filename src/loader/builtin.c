// Shortcuts past the Java code of the platform and application loaders.
//
// All three built-in loaders leave a package of a named module to the loader of that module. If the module is
// in the JDK's image, its loader defines each class from there, with one ProtectionDomain. So the library
// defines the first class of a package, which also does its bookkeeping for the package, and the VM the rest.
#include "loader/image.h"
#include "loader/private.h"

static Package *find_named_package(Loader *loader, Text class_name) {
    Package *package = loader ? loader_find_package(loader, package_name_of(class_name)) : NULL;
    return package && module_is_named(package->module) ? package : NULL;
}

static Class *define_from_image(Thread *thread, const Package *package, Text name) {
    Loader *loader = package->module->loader;
    Class *type = loader_find_loaded(loader, name);
    if (type || !package->image_domain) return type;
    SCOPED_ARENA(arena);
    ClassDefinition definition = {
        .loader = loader, .name = name, .protection_domain = {package->image_domain}};
    return image_find_class(&arena, package->module, name, &definition) ? define_class(thread, &definition)
                                                                        : NULL;
}

Class *builtin_find_class(Thread *thread, Text name) {
    if (find_named_package(boot_loader, name)) return loader_find_boot_class(thread, name);
    const Package *package = find_named_package(platform_loader, name);
    if (!package) package = find_named_package(application_loader, name);
    return package ? define_from_image(thread, package, name) : NULL;
}

// The package, if the library says that it read the class from the image.
static Package *claimed_image_package(const ClassDefinition *definition) {
    if (!definition->loader->is_builtin || !definition->name.bytes || !definition->source ||
        !text_starts_with(text_of(definition->source), TEXT("jrt:/")))
        return NULL;
    Package *package = find_named_package(definition->loader, definition->name);
    const char *location = package ? package->module->location : NULL;
    return location && strcmp(location, definition->source) == 0 ? package : NULL;
}

Class *loader_define(Thread *thread, const ClassDefinition *definition) {
    SCOPED_ARENA(arena);
    Package *package = claimed_image_package(definition);
    ClassDefinition original = *definition;
    if (!package || !image_find_class(&arena, package->module, definition->name, &original) ||
        original.size != definition->size || memcmp(original.file, definition->file, original.size) != 0)
        return define_class(thread, definition);
    Class *type = define_class(thread, &original);
    if (type && !package->image_domain && !boot_path_has_patches(package->module))
        package->image_domain = roots_add(&type->loader->roots, handle_get(definition->protection_domain));
    return type;
}
