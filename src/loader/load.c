// Finding a class by its name (JVMS 5.3.1 to 5.3.3).
#include "base/events.h"
#include "base/options.h"
#include "loader/invoke.h"
#include "loader/private.h"
#include "objects/strings.h"

#include <stdio.h>

static void create_early_mirror(Class *type, void *thread) {
    if (!class_mirror(type) && !exception_pending(thread))
        mirror_create(thread, type, NULL_HANDLE, NULL_HANDLE);
}

bool loader_initialize(Thread *thread) {
    if (!boot_path_initialize()) return false;
    if (boot_loader) return true;
    loaders_initialize();
    modules_initialize();
    // Class and its supertypes must be loaded before any of them can have a mirror.
    if (known_class(thread, KNOWN_Object) && known_class(thread, KNOWN_Class)) {
        loader_visit_classes(create_early_mirror, thread);
        if (known_class(thread, KNOWN_Cloneable) && known_class(thread, KNOWN_Serializable) &&
            known_class(thread, KNOWN_String) && primitives_initialize(thread))
            return true;
    }
    fprintf(vm_output(),
            "Error occurred during initialization of VM\nCannot load the core classes of java.base\n");
    return false;
}

Class *loader_find_boot_class(Thread *thread, Text name) {
    Class *type = loader_find_loaded(boot_loader, name);
    if (type) {
        package_note_use(type);
        return type;
    }
    SCOPED_ARENA(arena);
    ClassDefinition definition = {.loader = boot_loader, .name = name};
    if (!boot_path_find(&arena, name, &definition)) return NULL;
    type = define_class(thread, &definition);
    if (type && !type->package->source) type->package->source = definition.source;
    return type;
}

Class *known_class(Thread *thread, KnownClass known) {
    if (LIKELY(known_classes[known])) return known_classes[known];
    Class *type = loader_find_boot_class(thread, known_class_names[known]);
    if (!type && !exception_pending(thread)) fatal("the JDK has no class %s", known_class_names[known].bytes);
    return type;
}

Text string_internal_name(Arena *arena, const Object *string) {
    Text name = string_text(arena, string);
    for (char *each = (char *)name.bytes; *each; each++)
        if (*each == '.') *each = '/';
    return name;
}

static Class *call_load_class(Thread *thread, Loader *loader, Text name) {
    HANDLE_SCOPE(thread);
    SCOPED_ARENA(arena);
    Handle dotted = handle_new(thread, string_new(thread, text_of(name_with_dots(&arena, name))));
    if (exception_pending(thread)) return NULL;
    Value result = invoke_virtual(thread, (Handle){loader->object}, "loadClass",
                                  "(Ljava/lang/String;)Ljava/lang/Class;", dotted);
    if (exception_pending(thread) || !value_get_object(result)) return NULL;
    Class *type = mirror_class(value_get_object(result));
    return type->shape && !type->is_hidden && text_equal(type->name, name) ? type : NULL;
}

// A loader that has not registered as parallel-capable may rely on being locked.
static Class *ask_loader(Thread *thread, Loader *loader, Text name) {
    Handle object = {loader->object};
    if (KNOWN_REFERENCE(handle_get(object), ClassLoader, parallelLockMap))
        return call_load_class(thread, loader, name);
    monitor_enter(thread, object);
    Class *type = loader_find_loaded(loader, name);
    if (!type) type = call_load_class(thread, loader, name);
    return monitor_exit(thread, object) ? type : NULL;
}

static Class *find_class(Thread *thread, Loader *loader, Text name);

static Class *find_array_class(Thread *thread, Loader *loader, Text name) {
    if (!descriptor_is_valid_field(name)) return NULL;
    size_t dimensions = 0;
    while (name.bytes[dimensions] == '[') dimensions++;
    Text element = text_slice(name, dimensions, name.length);
    Kind kind = descriptor_kind(element);
    Class *type = kind == KIND_REFERENCE ? find_class(thread, loader, descriptor_class_name(element))
                                         : primitive_classes[kind];
    for (; type && dimensions; dimensions--) type = class_array_of(thread, type);
    return type;
}

// NULL with nothing pending if the loader gave no class, or one of another name.
static Class *find_class(Thread *thread, Loader *loader, Text name) {
    if (name.length && name.bytes[0] == '[') return find_array_class(thread, loader, name);
    if (loader == boot_loader) return loader_find_boot_class(thread, name);
    Class *type = loader_find_loaded(loader, name);
    if (type) return type;
    EVENT(ClassWorkBegan, WORK_FIND, loader, name);
    if (loader->is_builtin) type = builtin_find_class(thread, loader, name);
    if (!type && !exception_pending(thread)) type = ask_loader(thread, loader, name);
    EVENT(ClassWorkEnded, WORK_FIND, type,
          .failed = exception_pending(thread) && !exception_is(thread, KNOWN_ClassNotFoundException));
    return type ? loader_record(thread, loader, type) : NULL;
}

Class *loader_load(Thread *thread, Loader *loader, Text name) {
    Class *type = find_class(thread, loader, name);
    if (!type && !exception_pending(thread))
        throw_new(thread, KNOWN_ClassNotFoundException, "%.*s", TEXT_ARGUMENTS(name));
    return type;
}

bool class_name_fits(Thread *thread, Text name) {
    if (name.length <= UINT16_MAX) return true;
    throw_new(thread, KNOWN_NoClassDefFoundError, "Class name exceeds maximum length of %d", UINT16_MAX);
    return false;
}

Class *loader_require(Thread *thread, Loader *loader, Text name) {
    if (!class_name_fits(thread, name)) return NULL;
    Class *type = find_class(thread, loader, name);
    if (type) return type;
    SCOPED_ARENA(arena);
    if (!exception_pending(thread))
        throw_new(thread, KNOWN_NoClassDefFoundError, "%.*s", TEXT_ARGUMENTS(name));
    else if (exception_is(thread, KNOWN_ClassNotFoundException))
        throw_caused(thread, KNOWN_NoClassDefFoundError, arena_copy_text(&arena, name));
    return NULL;
}

Class *loader_require_type(Thread *thread, Loader *loader, Text descriptor) {
    Kind kind = descriptor_kind(descriptor);
    if (kind != KIND_REFERENCE) return primitive_classes[kind];
    return loader_require(thread, loader, descriptor_class_name(descriptor));
}
