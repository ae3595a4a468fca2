#include "loader/private.h"

#include "gc/barrier.h"
#include "gc/immortal.h"

IMAGE_STATE Module *java_base;

static bool is_package_named(const void *package, const void *name) {
    return text_equal(((const Package *)package)->name, *(const Text *)name);
}
static bool is_module_named(const void *module, const void *name) {
    return text_equal(text_of(((const Module *)module)->name), *(const Text *)name);
}

static Module *create_module(Loader *loader, Text name) {
    Module *module = loader_allocate(loader, sizeof *module);
    module->object = roots_add(&loader->realm.roots, NULL);
    module->name = metaspace_copy_text(&loader->realm.metaspace, name).bytes;
    module->loader = loader;
    meta_table_insert(&loader->realm.metaspace, &loader->tables->modules, text_hash(name), module);
    return module;
}

static bool module_is_defined(const Module *module) { return module->object->bits != 0; }

// Hundreds of classes of java.base are loaded before the library can define it.
void modules_initialize(void) {
    java_base = create_module(boot_loader, TEXT("java.base"));
    java_base->location = metaspace_copy_text(&boot_loader->realm.metaspace, TEXT("jrt:/java.base")).bytes;
}

Module *loader_unnamed_module(Loader *loader) { return &loader->tables->unnamed_module; }

Module *module_of(Object *module) {
    if (KNOWN_REFERENCE(module, Module, name))
        return widen_pointer(KNOWN_FIELD(uint32_t, module, Module, vmModule));
    return loader_unnamed_module(loader_of(KNOWN_REFERENCE(module, Module, loader)));
}

void modules_visit(void (*visit)(Module *module, void *context), void *context) {
    mutex_lock(&tables_lock);
    Module *each;
    for (const Loader *loader = loaders_first(); loader; loader = loader->next)
        for (uint32_t position = 0; (each = meta_table_next(&loader->tables->modules, &position));)
            visit(each, context);
    mutex_unlock(&tables_lock);
}

// ---- Packages ----

Text package_name_of(Text class_name) {
    const char *slash = memrchr(class_name.bytes, '/', class_name.length);
    return text_slice(class_name, 0, slash ? (size_t)(slash - class_name.bytes) : 0);
}

Package *loader_find_package(Loader *loader, Text name) {
    return meta_table_find(&loader->tables->packages, text_hash(name), is_package_named, &name);
}

// The caller holds tables_lock.
static Package *find_or_create_package(Module *module, Text name) {
    Loader *loader = module->loader;
    Package *package = loader_find_package(loader, name);
    if (package) return package;
    package = loader_allocate(loader, sizeof *package + name.length + 1);
    package->name = (Text){memcpy(package + 1, name.bytes, name.length), name.length};
    package->module = module;
    meta_table_insert(&loader->realm.metaspace, &loader->tables->packages, text_hash(name), package);
    return package;
}

Package *loader_package_for(Loader *loader, Text class_name) {
    Text name = package_name_of(class_name);
    Package *package = loader_find_package(loader, name);
    if (package) return package;
    mutex_lock(&tables_lock);
    bool is_early = loader == boot_loader && !module_is_defined(java_base);
    package = find_or_create_package(is_early ? java_base : loader_unnamed_module(loader), name);
    mutex_unlock(&tables_lock);
    return package;
}

void loader_visit_packages(Loader *loader, void (*visit)(Package *package, void *context), void *context) {
    mutex_lock(&tables_lock);
    Package *each;
    for (uint32_t position = 0; (each = meta_table_next(&loader->tables->packages, &position));)
        visit(each, context);
    mutex_unlock(&tables_lock);
}

// ---- Defining ----

// Their mirrors are the first immortal objects. Going through those leaves the pages of the classes alone.
static void give_image_classes(Object *module) {
    for (char *cursor = (char *)IMMORTAL_START; immortals_contain(cursor);
         cursor += object_size((Object *)cursor)) {
        Object *mirror = (Object *)cursor;
        if (object_class(mirror)->layout != LAYOUT_MIRROR || KNOWN_REFERENCE(mirror, Class, module) == module)
            return;
        SET_KNOWN_REFERENCE(mirror, Class, module, module);
    }
}

void modules_disown_image_classes(void) { give_image_classes(NULL); }

static void adopt_if_mirror(Ref *slot, void *module) {
    Object *object = ref_decode(*slot);
    if (object_class(object)->layout == LAYOUT_MIRROR && class_module(mirror_class(object)) == module)
        mirror_set_module(mirror_class(object));
}

// Gives the module to the classes that were loaded before it had an object. The caller holds tables_lock.
static void adopt_early_classes(Module *module) {
    roots_visit_set(&boot_loader->realm.roots, adopt_if_mirror, module);
    if (module == java_base) give_image_classes(ref_decode(*module->object));
}

static const char *find_conflict(Arena *arena, const ModuleDefinition *definition, const Module *namesake) {
    if (namesake && module_is_defined(namesake))
        return arena_format(arena, "Module %s is already defined", namesake->name);
    for (size_t number = 0; number < definition->package_count; number++) {
        const Package *package = loader_find_package(definition->loader, definition->packages[number]);
        if (!package || package->module == namesake) continue;
        const char *place = module_is_named(package->module)
                                ? arena_format(arena, "another module, %s,", package->module->name)
                                : "the unnamed module";
        return arena_format(arena, "Package %s for module %.*s is already in %s defined to the class loader",
                            package->name.bytes, TEXT_ARGUMENTS(definition->name), place);
    }
    return NULL;
}

static void complete_module(Module *module, const ModuleDefinition *definition) {
    MetaArena *metaspace = &module->loader->realm.metaspace;
    module->version = metaspace_copy_text(metaspace, definition->version).bytes;
    module->location = metaspace_copy_text(metaspace, definition->location).bytes;
    module->is_open = definition->is_open;
    for (size_t number = 0; number < definition->package_count; number++)
        find_or_create_package(module, definition->packages[number]);
    Object *object = handle_get(definition->object);
    KNOWN_FIELD(uint32_t, object, Module, vmModule) = narrow_pointer(module);
    *module->object = ref_encode(object);
    if (module == java_base) adopt_early_classes(module);
}

static bool check_package_names(Thread *thread, Arena *arena, const ModuleDefinition *definition) {
    for (size_t number = 0; !loader_is_of_the_jdk(definition->loader) && number < definition->package_count;
         number++) {
        Text name = definition->packages[number];
        if (!name_is_reserved(name) && !text_equal(name, TEXT("java"))) continue;
        throw_new(thread, KNOWN_IllegalArgumentException,
                  "Class loader (instance of): %s tried to define prohibited package name: %s",
                  class_external_name(arena, object_class(ref_decode(*definition->loader->object))),
                  name_with_dots(arena, name));
        return false;
    }
    return true;
}

bool module_define(Thread *thread, const ModuleDefinition *definition) {
    SCOPED_ARENA(arena);
    if (!check_package_names(thread, &arena, definition)) return false;
    Loader *loader = definition->loader;
    mutex_lock(&tables_lock);
    Module *module = meta_table_find(&loader->tables->modules, text_hash(definition->name), is_module_named,
                                     &definition->name);
    const char *conflict = find_conflict(&arena, definition, module);
    if (!conflict) complete_module(module ? module : create_module(loader, definition->name), definition);
    mutex_unlock(&tables_lock);
    if (conflict) throw_new(thread, KNOWN_IllegalStateException, "%s", conflict);
    return !conflict;
}

void module_set_boot_unnamed(Object *object) {
    mutex_lock(&tables_lock);
    Module *module = loader_unnamed_module(boot_loader);
    *module->object = ref_encode(object);
    adopt_early_classes(module);
    mutex_unlock(&tables_lock);
}

// ---- Reading and exporting ----

static bool set_contains(const MetaTable *set, const Module *module) {
    return meta_table_find(set, hash_word(narrow_pointer(module)), is_same_pointer, module);
}

static void set_add(Loader *owner, MetaTable *set, Module *module) {
    mutex_lock(&tables_lock);
    if (!set_contains(set, module))
        meta_table_insert(&owner->realm.metaspace, set, hash_word(narrow_pointer(module)), module);
    mutex_unlock(&tables_lock);
}

bool module_reads(const Module *from, const Module *to) {
    // The library is told so too, but another thread may run a transformed class sooner.
    if (from->is_transformed && !module_is_named(to) &&
        (to->loader == boot_loader || to->loader == application_loader))
        return true;
    if (from == to || to == java_base || !module_is_named(from)) return true;
    return (!module_is_named(to) && from->reads_all_unnamed) || set_contains(&from->reads, to);
}

void module_add_reads(Module *from, Module *to) {
    if (!to)
        from->reads_all_unnamed = true;
    else if (!module_reads(from, to))
        set_add(from->loader, &from->reads, to);
}

bool package_is_exported_to(const Package *package, const Module *to) {
    const Module *module = package->module;
    if (package->export_scope == EXPORTED_TO_ALL || module == to || !module_is_named(module) ||
        module->is_open)
        return true;
    return (package->export_scope == EXPORTED_TO_UNNAMED && !module_is_named(to)) ||
           set_contains(&package->friends, to);
}

void package_export_to(Package *package, Module *to) {
    if (!package_is_exported_to(package, to)) set_add(package->module->loader, &package->friends, to);
}

void package_export_widely(Package *package, ExportScope scope) {
    mutex_lock(&tables_lock);
    if (scope > package->export_scope) package->export_scope = scope;
    mutex_unlock(&tables_lock);
}

static bool is_alive(const void *module) { return !((const Module *)module)->loader->realm.is_dead; }

void modules_forget_dead(Loader *loader) {
    Module *module;
    for (uint32_t position = 0; (module = meta_table_next(&loader->tables->modules, &position));)
        meta_table_filter(&module->reads, is_alive);
    Package *package;
    for (uint32_t position = 0; (package = meta_table_next(&loader->tables->packages, &position));)
        meta_table_filter(&package->friends, is_alive);
}
