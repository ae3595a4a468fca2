// What the VM tells the library about itself and its command line.
#include "jdk/properties.h"

#include "base/options.h"
#include "cache/image/boot_image.h"
#include "jdk/diagnostics.h"
#include "jdk/reflection.h"
#include "loader/invoke.h"
#include "objects/strings.h"
#include "runtime/jni_bridge.h"
#include "runtime/natives.h"

#include <dlfcn.h>
#include <stdlib.h>

#define SYSTEM_LIBRARY_PATH "/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib"

static bool is_ascii(const char *text) {
    while (*text > 0) text++;
    return *text == 0;
}

Object *platform_string(Thread *thread, const char *text) {
    if (is_ascii(text)) return string_new(thread, text_of(text));
    jstring (*decode)(JNIEnv *, const char *) = dlsym(java_library, "JNU_NewStringPlatform");
    thread_become_safe(thread);
    jstring string = decode(jni_environment(thread), text);
    thread_become_running(thread);
    return jni_object(string);
}

static jobjectArray platform_strings(Thread *thread, const char *const *texts, uint32_t count) {
    Handle strings = reflection_allocate_array(thread, KNOWN_String, (int32_t)count);
    for (uint32_t index = 0; strings.slot && index < count; index++)
        if (!fill_element(thread, strings, (int32_t)index, platform_string(thread, texts[index])))
            return NULL;
    return (jobjectArray)strings.slot;
}

// The VM has the version of the JDK that it is part of.
static const char *jdk_version(Thread *thread, Arena *arena) {
    const Class *versions =
        thread ? loader_require(thread, boot_loader, TEXT("java/lang/VersionProps")) : NULL;
    if (!versions) return NULL;
    const Field *field = class_find_field(versions, TEXT("java_runtime_version"), (Text){0});
    return arena_copy_text(arena, shape_text(versions->shape, field->shape->constant_value));
}

static const char *execution_mode(void) {
    if (!options.use_compiler) return "interpreted mode";
    return options.use_interpreter ? "mixed mode" : "compiled mode";
}

// Joins two search paths, of which one may be absent.
static const char *join_paths(Arena *arena, const char *first, const char *second) {
    return first && second ? arena_format(arena, "%s:%s", first, second) : first ? first : second;
}

static void add_properties(Arena *arena, StringList *list, const Property *properties, size_t count) {
    for (size_t index = 0; index < count; index++) {
        if (!properties[index].value) continue;
        VECTOR_PUSH(arena, list, properties[index].key);
        VECTOR_PUSH(arena, list, properties[index].value);
    }
}

StringList vm_properties(Thread *thread, Arena *arena) {
    const Property defaults[] = {
        {"java.home", options.java_home},
        {"java.library.path", join_paths(arena, getenv("LD_LIBRARY_PATH"), SYSTEM_LIBRARY_PATH)},
        {"java.class.path", ""},
        {"java.vm.info",
         arena_format(arena, "%s%s", execution_mode(), boot_image_is_used() ? ", sharing" : "")},
        // Java 2D then shapes text through JNI, which starts far sooner than its foreign calls do.
        {"sun.font.layout.ffm", "false"},
    };
    bool limits_buffers = option_was_given(&options.max_direct_memory_size);
    const Property fixed[] = {
        {"java.vm.specification.name", "Java Virtual Machine Specification"},
        {"java.vm.specification.vendor", "Oracle Corporation"},
        {"java.vm.specification.version", "25"},
        {"java.vm.name", "Carafe 64-Bit Server VM"},
        {"java.vm.vendor", "Carafe"},
        {"java.vm.version", jdk_version(thread, arena)},
        {"java.vm.compressedOopsMode", "Zero based"},
        {"jdk.debug", "release"},
        {"jdk.boot.class.path.append", options.boot_class_path},
        {"sun.boot.library.path", join_paths(arena, arena_format(arena, "%s/lib", options.java_home),
                                             options_property("sun.boot.library.path"))},
        {"sun.management.compiler", options.use_compiler ? "Carafe 64-Bit Compiler" : NULL},
        {"sun.nio.MaxDirectMemorySize",
         limits_buffers ? arena_format(arena, "%zu", options.max_direct_memory_size) : NULL},
    };
    StringList list = {0};
    add_properties(arena, &list, defaults, COUNT_OF(defaults));
    add_properties(arena, &list, options.properties.items, options.properties.count);
    add_properties(arena, &list, fixed, COUNT_OF(fixed));
    return list;
}

const char *initial_property(Thread *thread, Arena *arena, const char *key) {
    StringList list = vm_properties(thread, arena);
    for (uint32_t end = list.count; end > 0; end -= 2)
        if (strcmp(list.items[end - 2], key) == 0) return list.items[end - 1];
    return "";
}

JNIEXPORT jobjectArray JVM_GetProperties(JNIEnv *environment) {
    JNI_ENTER(environment);
    SCOPED_ARENA(arena);
    StringList list = vm_properties(thread, &arena);
    return exception_pending(thread) ? NULL : platform_strings(thread, list.items, list.count);
}

JNIEXPORT jobjectArray JVM_GetVmArguments(JNIEnv *environment) {
    JNI_ENTER(environment);
    return platform_strings(thread, options.arguments.items, options.arguments.count);
}

// Only tools ask, before they look for VMs. They must find this one too, and none that was killed.
JNIEXPORT jstring JVM_GetTemporaryDirectory(JNIEnv *environment) {
    JNI_ENTER(environment);
    diagnostics_refresh(thread);
    return jni_local(thread, string_new(thread, TEXT(TOOLS_FOLDER)));
}

const char *joined_vm_arguments(Arena *arena) {
    size_t size = 1;
    for (uint32_t index = 0; index < options.arguments.count; index++)
        size += strlen(options.arguments.items[index]) + 1;
    char *joined = arena_allocate(arena, size), *end = joined;
    for (uint32_t index = 0; index < options.arguments.count; index++)
        end = stpcpy(stpcpy(end, index ? " " : ""), options.arguments.items[index]);
    return joined;
}

JNIEXPORT jobject JVM_InitAgentProperties(JNIEnv *environment, jobject properties) {
    JNI_ENTER(environment);
    SCOPED_ARENA(arena);
    const char *command = options_property("sun.java.command");
    const Property entries[] = {{"sun.java.command", command ? command : ""},
                                {"sun.jvm.flags", ""},
                                {"sun.jvm.args", joined_vm_arguments(&arena)}};
    for (size_t index = 0; index < COUNT_OF(entries) && !exception_pending(thread); index++) {
        Handle key = handle_new(thread, platform_string(thread, entries[index].key));
        Handle value =
            handle_new(thread, handle_get(key) ? platform_string(thread, entries[index].value) : NULL);
        if (handle_get(value))
            invoke_virtual(thread, jni_handle(properties), "put",
                           "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;", key, value);
    }
    return properties;
}
