// The JVM_ functions that define and find classes.
#include "base/events.h"
#include "gc/heap.h"
#include "loader/resolve.h"
#include "objects/strings.h"
#include "runtime/jni_bridge.h"
#include "thread/throw.h"

// The flags of ClassLoader.defineClass0.
enum { NESTMATE_CLASS = 1, HIDDEN_CLASS = 2, STRONG_LOADER_LINK = 4, ACCESS_VM_ANNOTATIONS = 8 };

// What code defines in the boot loader was made by the JDK's own generators, or by an agent.
static Class *define(Thread *thread, ClassDefinition *definition) {
    definition->is_trusted = definition->loader == boot_loader;
    return loader_define(thread, definition);
}

JNIEXPORT jclass JVM_DefineClassWithSource(JNIEnv *environment, const char *name, jobject loader,
                                           const jbyte *file, jsize size, jobject protection_domain,
                                           const char *source) {
    JNI_ENTER(environment);
    ClassDefinition definition = {
        .loader = loader_of(jni_object(loader)),
        .name = optional_text(name),
        .file = (const uint8_t *)file,
        .size = (size_t)size,
        .source = source,
        .protection_domain = jni_handle(protection_domain),
    };
    return jni_local_class(thread, define(thread, &definition));
}

JNIEXPORT jclass JVM_LookupDefineClass(JNIEnv *environment, jclass lookup_class, const char *name,
                                       const jbyte *file, jsize size, jobject protection_domain,
                                       jboolean initialize, int flags, jobject class_data) {
    JNI_ENTER(environment);
    SCOPED_ARENA(arena);
    Class *lookup = jni_class(lookup_class);
    ClassDefinition definition = {
        .loader = lookup->loader,
        .name = optional_text(name),
        .file = (const uint8_t *)file,
        .size = (size_t)size,
        .source = "__JVM_LookupDefineClass__",
        .protection_domain = jni_handle(protection_domain),
        .class_data = jni_handle(class_data),
        .is_hidden = flags & HIDDEN_CLASS,
        .is_weak = (flags & (HIDDEN_CLASS | STRONG_LOADER_LINK)) == HIDDEN_CLASS,
        .is_privileged = flags & ACCESS_VM_ANNOTATIONS,
    };
    if (flags & NESTMATE_CLASS) {
        definition.nest_host = class_nest_host(thread, lookup);
        if (!definition.nest_host) return NULL;
        definition.source = class_external_name(&arena, definition.nest_host);
    }
    Class *type = define(thread, &definition);
    // MethodHandleProxies puts its hidden classes in packages of their own.
    bool may_be_elsewhere = definition.is_hidden && !definition.nest_host;
    if (type && !may_be_elsewhere && !classes_share_package(type, lookup))
        throw_new(thread, KNOWN_IllegalArgumentException,
                  "Lookup class and defined class are in different packages");
    else if (type && (initialize ? class_initialize(thread, type) : class_link(thread, type)))
        return jni_local_class(thread, type);
    return NULL;
}

// The launcher calls this too.
JNIEXPORT jclass JVM_FindClassFromBootLoader(JNIEnv *environment, const char *name) {
    JNI_ENTER(environment);
    if (!name) return NULL;
    if (name[0] != '[') {
        EVENT(LoaderAsked, boot_loader, text_of(name));
        Class *type = loader_find_boot_class(thread, text_of(name));
        EVENT(LoaderAnswered, boot_loader, text_of(name), type);
        return jni_local_class(thread, type);
    }
    Class *array = loader_load(thread, boot_loader, text_of(name));
    if (exception_is(thread, KNOWN_ClassNotFoundException)) exception_take(thread);
    return jni_local_class(thread, array);
}

static jclass initialize_if(Thread *thread, Class *type, bool initialize) {
    return type && (!initialize || class_initialize(thread, type)) ? jni_local_class(thread, type) : NULL;
}

JNIEXPORT jclass JVM_FindClassFromCaller(JNIEnv *environment, const char *name, jboolean initialize,
                                         jobject loader) {
    JNI_ENTER(environment);
    return initialize_if(thread, loader_load(thread, loader_of(jni_object(loader)), text_of(name)),
                         initialize);
}

JNIEXPORT jclass JVM_FindClassFromClass(JNIEnv *environment, const char *name, jboolean initialize,
                                        jclass from) {
    JNI_ENTER(environment);
    Loader *loader = jni_object(from) ? jni_class(from)->loader : boot_loader;
    return initialize_if(thread, loader_require(thread, loader, text_of(name)), initialize);
}

JNIEXPORT jclass JVM_FindLoadedClass(JNIEnv *environment, jobject loader, jstring name) {
    JNI_ENTER(environment);
    SCOPED_ARENA(arena);
    // Even a loader that defines nothing takes metaspace.
    if (!KNOWN_FIELD(uint32_t, jni_object(loader), ClassLoader, vmLoader) &&
        !heap_make_metaspace_room(thread, 0)) {
        heap_throw_exhausted(thread, "Metaspace");
        return NULL;
    }
    Text internal_name = string_internal_name(&arena, jni_object(name));
    Loader *asked = loader_of(jni_object(loader));
    EVENT(LoaderAsked, asked, internal_name);
    Class *type = loader_find_for_library(thread, asked, internal_name);
    EVENT(LoaderAnswered, asked, internal_name, type);
    return jni_local_class(thread, type);
}

JNIEXPORT jclass JVM_FindPrimitiveClass(JNIEnv *environment, const char *name) {
    JNI_ENTER(environment);
    for (Kind kind = KIND_BOOLEAN; kind < KIND_COUNT; kind++)
        if (primitive_classes[kind] && strcmp(name, kind_info[kind].name) == 0)
            return jni_local_class(thread, primitive_classes[kind]);
    throw_new(thread, KNOWN_ClassNotFoundException, "%s", name);
    return NULL;
}
