// The JVM_ functions of modules and of the boot loader's packages. Only java.lang.Module and BootLoader call
// them, and those have checked for null.
#include "loader/modules.h"

#include "jdk/reflection.h"
#include "objects/strings.h"
#include "runtime/jni_bridge.h"
#include "thread/stack.h"
#include "thread/throw.h"

static Text text_if_present(Arena *arena, const Object *string) {
    return string ? string_text(arena, string) : (Text){0};
}

JNIEXPORT void JVM_DefineModule(JNIEnv *environment, jobject module, jboolean is_open, jstring version,
                                jstring location, jobjectArray package_names) {
    JNI_ENTER(environment);
    SCOPED_ARENA(arena);
    const Object *object = jni_object(module), *names = jni_object(package_names);
    int32_t count = names ? array_length(names) : 0;
    Text *packages = ARENA_NEW(&arena, Text, count);
    for (int32_t number = 0; number < count; number++)
        packages[number] = string_internal_name(&arena, array_get_reference(names, number));
    ModuleDefinition definition = {
        .object = jni_handle(module),
        .loader = loader_of(KNOWN_REFERENCE(object, Module, loader)),
        .name = string_text(&arena, KNOWN_REFERENCE(object, Module, name)),
        .version = text_if_present(&arena, jni_object(version)),
        .location = text_if_present(&arena, jni_object(location)),
        .packages = packages,
        .package_count = (size_t)count,
        .is_open = is_open,
    };
    module_define(thread, &definition);
}

JNIEXPORT void JVM_SetBootLoaderUnnamedModule(JNIEnv *environment, jobject module) {
    JNI_ENTER(environment);
    module_set_boot_unnamed(jni_object(module));
}

static Module *require_module(Thread *thread, jobject reference, const char *role) {
    Module *module = module_of(jni_object(reference));
    if (!module) throw_new(thread, KNOWN_IllegalArgumentException, "%s is invalid", role);
    return module;
}

JNIEXPORT void JVM_AddReadsModule(JNIEnv *environment, jobject from_module, jobject to_module) {
    JNI_ENTER(environment);
    Module *from = require_module(thread, from_module, "from_module");
    Module *to = from && jni_object(to_module) ? require_module(thread, to_module, "to_module") : NULL;
    if (!exception_pending(thread)) module_add_reads(from, to);
}

// NULL, with nothing pending, if the module exports all its packages anyway.
static Package *package_to_export(Thread *thread, jobject from_module, jstring package_name) {
    const Module *module = require_module(thread, from_module, "from_module");
    if (!module || !module_is_named(module) || module->is_open) return NULL;
    SCOPED_ARENA(arena);
    Text name = string_internal_name(&arena, jni_object(package_name));
    Package *package = loader_find_package(module->loader, name);
    if (package && package->module == module) return package;
    throw_new(thread, KNOWN_IllegalArgumentException, "Package %s not found in from_module %s", name.bytes,
              module->name);
    return NULL;
}

JNIEXPORT void JVM_AddModuleExports(JNIEnv *environment, jobject from_module, jstring name,
                                    jobject to_module) {
    JNI_ENTER(environment);
    Package *package = package_to_export(thread, from_module, name);
    Module *to = package ? require_module(thread, to_module, "to_module") : NULL;
    if (to) package_export_to(package, to);
}

static void export_widely(JNIEnv *environment, jobject from_module, jstring name, ExportScope scope) {
    JNI_ENTER(environment);
    Package *package = package_to_export(thread, from_module, name);
    if (package) package_export_widely(package, scope);
}

JNIEXPORT void JVM_AddModuleExportsToAll(JNIEnv *environment, jobject from_module, jstring name) {
    export_widely(environment, from_module, name, EXPORTED_TO_ALL);
}

JNIEXPORT void JVM_AddModuleExportsToAllUnnamed(JNIEnv *environment, jobject from_module, jstring name) {
    export_widely(environment, from_module, name, EXPORTED_TO_UNNAMED);
}

// ---- The packages in which the boot loader has loaded a class ----

// A program can reach a class of the boot image that it has neither linked nor named, such as a supertype.
static bool is_asked_for_class(const Thread *thread) {
    for (StackWalk walk = stack_walk(thread); stack_next_method(&walk);) {
        const Method *method = walk.body->method;
        if (!text_equal(method->holder->name, TEXT("jdk/internal/loader/BootLoader"))) break;
        if (text_equal(method_name(method), TEXT("definePackage"))) return true;
    }
    return false;
}

JNIEXPORT jstring JVM_GetSystemPackage(JNIEnv *environment, jstring name) {
    JNI_ENTER(environment);
    SCOPED_ARENA(arena);
    Package *package = loader_find_package(boot_loader, string_text(&arena, jni_object(name)));
    if (package && !package->source && is_asked_for_class(thread))
        package->source = package->module->location;
    if (!package || !package->source) return NULL;
    const char *location = package->module->location ? package->module->location : package->source;
    return jni_local(thread, string_new(thread, text_of(location)));
}

typedef struct {
    Arena *arena;
    VECTOR(Text) names;
} PackageNames;

static void gather_name(Package *package, void *context) {
    PackageNames *list = context;
    if (package->source && package->name.length) VECTOR_PUSH(list->arena, &list->names, package->name);
}

JNIEXPORT jobjectArray JVM_GetSystemPackages(JNIEnv *environment) {
    JNI_ENTER(environment);
    SCOPED_ARENA(arena);
    PackageNames list = {.arena = &arena};
    loader_visit_packages(boot_loader, gather_name, &list);
    return jni_local(thread, reflection_strings(thread, list.names.items, list.names.count));
}
