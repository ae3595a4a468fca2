// The functions about modules. Those that change one have the library do it.
#include "loader/modules.h"
#include "api/jvmti/environment.h"
#include "loader/invoke.h"
#include "objects/strings.h"
#include "thread/throw.h"

#define MODULE "Ljava/lang/Module;"
#define CLASS "Ljava/lang/Class;"

#define CHECK_MODULE(module)       \
    REQUIRE(module, NULL_POINTER); \
    REQUIRE(object_is_known(jni_object(module), KNOWN_Module), INVALID_MODULE)

#define CHECK_CLASS(mirror)        \
    REQUIRE(mirror, NULL_POINTER); \
    REQUIRE(object_is_known(jni_object(mirror), KNOWN_Class), INVALID_CLASS)

typedef struct {
    References references;
    Table loaders; // whose unnamed module is among them
} ModuleList;

static void add_object(ModuleList *list, const Module *module) {
    if (module->object->bits && !realm_is_going(&module->loader->realm))
        references_add(&list->references, heap_load_weak(module->object));
}

static bool is_same(const void *item, const void *key) { return item == key; }

static void add_loader(ModuleList *list, Loader *loader) {
    uint32_t hash = hash_word((uintptr_t)loader);
    if (table_find(&list->loaders, hash, is_same, loader)) return;
    table_insert(&list->loaders, hash, loader);
    add_object(list, loader_unnamed_module(loader));
}

static void add_named(Module *module, void *list) {
    add_object(list, module);
    add_loader(list, module->loader);
}

static void add_loader_of(Class *type, void *list) { add_loader(list, type->loader); }

static jvmtiError GetAllModules(jvmtiEnv *jvmti, jint *count, jobject **modules) {
    ENTER(LIVE);
    SCOPED_ARENA(arena);
    ModuleList found = {.references = {.thread = thread, .arena = &arena}};
    safepoint_begin(thread);
    modules_visit(add_named, &found);
    loader_visit_classes(add_loader_of, &found);
    safepoint_end(thread);
    table_release(&found.loaders);
    ANSWER_VECTOR(count, modules, found.references.list);
}

static jvmtiError GetNamedModule(jvmtiEnv *jvmti, jobject loader, const char *name, jobject *result) {
    ENTER(LIVE);
    REQUIRE(name, NULL_POINTER);
    REQUIRE(!jni_object(loader) || object_class(jni_object(loader))->is_class_loader, ILLEGAL_ARGUMENT);
    const Package *package = loader_find_package(loader_of(jni_object(loader)), text_of(name));
    bool is_named = package && module_is_named(package->module);
    ANSWER(result, is_named ? jni_result(thread, ref_decode(*package->module->object)) : NULL);
}

static jvmtiError IsModifiableModule(jvmtiEnv *jvmti, jobject module, jboolean *result) {
    ENTER(LIVE);
    CHECK_MODULE(module);
    ANSWER(result, true);
}

static jvmtiError outcome(Thread *thread) {
    REQUIRE(!exception_is(thread, KNOWN_IllegalArgumentException), ILLEGAL_ARGUMENT);
    return exception_pending(thread) ? JVMTI_ERROR_INTERNAL : JVMTI_ERROR_NONE;
}

static jvmtiError AddModuleReads(jvmtiEnv *jvmti, jobject module, jobject other) {
    ENTER(LIVE);
    CHECK_MODULE(module);
    CHECK_MODULE(other);
    invoke_static(thread, KNOWN_Modules, "addReads", "(" MODULE MODULE ")V", jni_handle(module),
                  jni_handle(other));
    return outcome(thread);
}

static jvmtiError share_package(jvmtiEnv *jvmti, const char *how, jobject module, const char *name,
                                jobject other) {
    ENTER(LIVE);
    CHECK_MODULE(module);
    CHECK_MODULE(other);
    REQUIRE(name, NULL_POINTER);
    HANDLE_SCOPE(thread);
    Handle package = handle_new(thread, string_new(thread, text_of(name)));
    REQUIRE(handle_get(package), OUT_OF_MEMORY);
    invoke_static(thread, KNOWN_Modules, how, "(" MODULE "Ljava/lang/String;" MODULE ")V", jni_handle(module),
                  package, jni_handle(other));
    return outcome(thread);
}

static jvmtiError AddModuleExports(jvmtiEnv *jvmti, jobject module, const char *package, jobject other) {
    return share_package(jvmti, "addExports", module, package, other);
}

static jvmtiError AddModuleOpens(jvmtiEnv *jvmti, jobject module, const char *package, jobject other) {
    return share_package(jvmti, "addOpens", module, package, other);
}

static jvmtiError AddModuleUses(jvmtiEnv *jvmti, jobject module, jclass service) {
    ENTER(LIVE);
    CHECK_MODULE(module);
    CHECK_CLASS(service);
    invoke_static(thread, KNOWN_Modules, "addUses", "(" MODULE CLASS ")V", jni_handle(module),
                  jni_handle(service));
    return outcome(thread);
}

static jvmtiError AddModuleProvides(jvmtiEnv *jvmti, jobject module, jclass service, jclass provider) {
    ENTER(LIVE);
    CHECK_MODULE(module);
    CHECK_CLASS(service);
    CHECK_CLASS(provider);
    if (!KNOWN_REFERENCE(jni_object(module), Module, name)) return JVMTI_ERROR_NONE;
    invoke_static(thread, KNOWN_Modules, "addProvides", "(" MODULE CLASS CLASS ")V", jni_handle(module),
                  jni_handle(service), jni_handle(provider));
    return outcome(thread);
}

void modules_provide(jvmtiInterface_1 *table) {
    PROVIDE(GetAllModules);
    PROVIDE(GetNamedModule);
    PROVIDE(IsModifiableModule);
    PROVIDE(AddModuleReads);
    PROVIDE(AddModuleExports);
    PROVIDE(AddModuleOpens);
    PROVIDE(AddModuleUses);
    PROVIDE(AddModuleProvides);
}
