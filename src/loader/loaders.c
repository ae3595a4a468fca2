// The list of loaders, and each one's table of classes.
#include "loader/private.h"

IMAGE_STATE Loader *boot_loader;
Loader *_Atomic platform_loader, *_Atomic application_loader;
Mutex tables_lock;

static IMAGE_STATE Loader *_Atomic loaders;
static IMAGE_STATE _Atomic size_t class_count;
static _Atomic size_t unloaded_class_count;

static Loader *create_loader(Object *object, bool is_builtin) {
    Loader *loader = (Loader *)realm_create(sizeof(Loader) + sizeof(LoaderTables), !is_builtin);
    loader->tables = (LoaderTables *)(loader + 1);
    loader->is_builtin = is_builtin;
    loader->next = loaders;
    loader->object = loader->realm.anchor = roots_add(&loader->realm.roots, object);
    Object *unnamed_module = object ? KNOWN_REFERENCE(object, ClassLoader, unnamedModule) : NULL;
    loader->tables->unnamed_module =
        (Module){.object = roots_add(&loader->realm.roots, unnamed_module), .loader = loader};
    return loaders = loader;
}

void loaders_initialize(void) { boot_loader = create_loader(NULL, true); }

// The image's root slots hold only immortal objects, so no set lists them. Those that a run fills in are new.
void loader_adopt_image(void) {
    RootSet *roots = &boot_loader->realm.roots;
    *roots = (RootSet){0};
    java_base->object = roots_add(roots, NULL);
    loader_unnamed_module(boot_loader)->object = roots_add(roots, NULL);
}

Loader *loaders_first(void) { return loaders; }

Loader *loaders_remove_dead(size_t unloaded_classes) {
    unloaded_class_count += unloaded_classes;
    Loader *alive = NULL, *dead = NULL;
    for (Loader *loader = loaders, *next; loader; loader = next) {
        next = loader->next;
        Loader **list = loader->realm.is_dead ? &dead : &alive;
        loader->next = *list;
        *list = loader;
    }
    loaders = alive;
    return dead;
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
        bool is_platform = is_boot_instance(class_loader, known_class_names[KNOWN_PlatformClassLoader]);
        bool is_application =
            is_boot_instance(class_loader, TEXT("jdk/internal/loader/ClassLoaders$AppClassLoader"));
        Loader *loader = create_loader(class_loader, is_platform || is_application);
        if (is_platform) platform_loader = loader;
        if (is_application) application_loader = loader;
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
    mirror_set_module(type);
    fingerprint_claim(type);
    type->next_defined = type->realm->classes;
    type->realm->classes = type;
    if (known < KNOWN_CLASS_COUNT) known_classes[known] = type;
    class_count++;
}

static Class *enter(Thread *thread, Loader *loader, Class *type, bool is_new, KnownClass known) {
    mutex_lock(&tables_lock);
    Class *present = meta_table_find(&loader->tables->classes, type->hash, has_name, &type->name);
    Class *required = present ? NULL : constraints_settle(loader, type);
    if (!present && !required) {
        if (is_new)
            add_defined(type, known);
        else
            initiation_note(loader, type);
        realm_keep(&loader->realm, type->realm);
        meta_table_insert(&loader->realm.metaspace, &loader->tables->classes, type->hash, type);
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
        for (Class *type = loader->realm.classes; type; type = type->next_defined) visit(type, context);
}

void loader_visit_named_classes(Loader *loader, void (*visit)(Class *type, void *context), void *context) {
    mutex_lock(&tables_lock);
    Class *type;
    for (uint32_t position = 0; (type = meta_table_next(&loader->tables->classes, &position));)
        visit(type, context);
    mutex_unlock(&tables_lock);
}

size_t loader_class_count(void) { return class_count; }
size_t loader_unloaded_class_count(void) { return unloaded_class_count; }

bool loader_is_of_the_jdk(const Loader *loader) { return loader == boot_loader || loader == platform_loader; }
