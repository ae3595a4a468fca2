// The list of loaders, and each one's table of classes.
#include "loader/private.h"

Loader *boot_loader;
Loader *_Atomic platform_loader, *_Atomic application_loader;
Mutex tables_lock;

static Loader *_Atomic loaders;
static _Atomic size_t class_count;

// A loader lies in its own arena, so that it can die with it.
static Loader *create_loader(Object *object) {
    MetaArena metaspace = {0};
    Loader *loader = metaspace_allocate(&metaspace, sizeof(Loader) + sizeof(LoaderTables));
    *loader = (Loader){.metaspace = metaspace, .tables = (LoaderTables *)(loader + 1), .next = loaders};
    loader->object = roots_add(&loader->roots, object);
    Object *unnamed_module = object ? KNOWN_REFERENCE(object, ClassLoader, unnamedModule) : NULL;
    loader->tables->unnamed_module =
        (Module){.object = roots_add(&loader->roots, unnamed_module), .loader = loader};
    return loaders = loader;
}

void loaders_initialize(void) {
    boot_loader = create_loader(NULL);
    boot_loader->is_builtin = true;
}

static bool is_boot_instance(const Object *object, Text class_name) {
    const Class *type = object_class(object);
    return type->loader == boot_loader && text_equal(type->name, class_name);
}

Loader *loader_of(Object *class_loader) {
    if (!class_loader) return boot_loader;
    _Atomic uint32_t *field = &KNOWN_FIELD(_Atomic uint32_t, class_loader, ClassLoader, vmLoader);
    if (LIKELY(*field)) return widen_pointer(*field);
    mutex_lock(&tables_lock);
    if (!*field) {
        Loader *loader = create_loader(class_loader);
        if (is_boot_instance(class_loader, TEXT("jdk/internal/loader/ClassLoaders$PlatformClassLoader")))
            platform_loader = loader;
        if (is_boot_instance(class_loader, TEXT("jdk/internal/loader/ClassLoaders$AppClassLoader")))
            application_loader = loader;
        loader->is_builtin = loader == platform_loader || loader == application_loader;
        *field = narrow_pointer(loader);
    }
    mutex_unlock(&tables_lock);
    return widen_pointer(*field);
}

static bool has_name(const void *type, const void *name) {
    return text_equal(((const Class *)type)->name, *(const Text *)name);
}

// Array classes are in no table: they hang off their components.
static Class *find_loaded_array(Loader *loader, Text name) {
    if (!descriptor_is_valid_field(name)) return NULL;
    Text component_name = text_slice(name, 1, name.length);
    Kind kind = descriptor_kind(component_name);
    Class *component = kind == KIND_REFERENCE
                           ? loader_find_loaded(loader, descriptor_class_name(component_name))
                           : primitive_classes[kind];
    return component ? component->array_class : NULL;
}

Class *loader_find_loaded(Loader *loader, Text name) {
    if (name.length && name.bytes[0] == '[') return find_loaded_array(loader, name);
    return meta_table_find(&loader->tables->classes, text_hash(name), has_name, &name);
}

static void throw_constraint_violation(Thread *thread, Loader *loader, const Class *type,
                                       const Class *required) {
    SCOPED_ARENA(arena);
    throw_new(
        thread, KNOWN_LinkageError,
        "loader constraint violation: loader %s wants to load %s %s. A different %s with the same name was "
        "previously loaded by %s. (%s)",
        loader_describe(&arena, loader), class_describe_kind(type), class_external_name(&arena, type),
        class_describe_kind(required), loader_describe(&arena, required->loader),
        class_describe_lineage(&arena, required));
}

// Whoever finds the class in a table afterwards finds all this done.
static void add_defined(Class *type, KnownClass known) {
    LoaderTables *tables = type->loader->tables;
    mirror_set_module(type);
    type->next_defined = tables->defined;
    tables->defined = type;
    if (known < KNOWN_CLASS_COUNT) known_classes[known] = type;
    class_count++;
}

static Class *enter(Thread *thread, Loader *loader, Class *type, bool is_new, KnownClass known) {
    mutex_lock(&tables_lock);
    Class *present = meta_table_find(&loader->tables->classes, type->hash, has_name, &type->name);
    Class *required = present ? NULL : constraints_settle(loader, type);
    if (!present && !required) {
        if (is_new) add_defined(type, known);
        meta_table_insert(&loader->metaspace, &loader->tables->classes, type->hash, type);
        present = type;
    }
    mutex_unlock(&tables_lock);
    if (required) throw_constraint_violation(thread, loader, type, required);
    return present;
}

Class *loader_publish(Thread *thread, Class *type, KnownClass known) {
    if (!type->is_hidden) return enter(thread, type->loader, type, true, known);
    mutex_lock(&tables_lock);
    add_defined(type, known);
    mutex_unlock(&tables_lock);
    return type;
}

Class *loader_record(Thread *thread, Loader *loader, Class *type) {
    return enter(thread, loader, type, false, KNOWN_CLASS_COUNT);
}

void loader_visit_classes(void (*visit)(Class *type, void *context), void *context) {
    for (Loader *loader = loaders; loader; loader = loader->next)
        for (Class *type = loader->tables->defined; type; type = type->next_defined) visit(type, context);
}

size_t loader_class_count(void) { return class_count; }
