// The functions about the VM as a whole: its properties, search paths and clocks; and those about one object.
#include "api/jvmti/environment.h"
#include "base/options.h"
#include "gc/logs.h"
#include "jdk/properties.h"
#include "loader/invoke.h"
#include "loader/resolve.h"
#include "objects/objects.h"
#include "runtime/event_log.h"

// ---- Properties

static StringList properties(Arena *arena) {
    if (phase == JVMTI_PHASE_ONLOAD || !current_thread) return vm_properties(NULL, arena);
    JNI_ENTER(jni_environment(current_thread));
    return vm_properties(thread, arena);
}

// The position of the last value for that key, or zero.
static uint32_t find_value(StringList list, const char *key) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < list.count; i += 2)
        if (strcmp(list.items[i], key) == 0) found = i + 1;
    return found;
}

static jvmtiError GetSystemProperties(jvmtiEnv *jvmti, jint *count, char ***result) {
    ALLOW(LOADING | LIVE);
    REQUIRE(count && result, NULL_POINTER);
    SCOPED_ARENA(arena);
    StringList list = properties(&arena), keys = {0};
    for (uint32_t i = 0; i < list.count; i += 2)
        if (find_value(list, list.items[i]) == i + 1)
            VECTOR_PUSH(&arena, &keys, result_text(text_of(list.items[i])));
    ANSWER_VECTOR(count, result, keys);
}

static jvmtiError GetSystemProperty(jvmtiEnv *jvmti, const char *key, char **value) {
    ALLOW(LOADING | STARTED);
    REQUIRE(key, NULL_POINTER);
    SCOPED_ARENA(arena);
    StringList list = properties(&arena);
    uint32_t position = find_value(list, key);
    REQUIRE(position, NOT_AVAILABLE);
    ANSWER(value, result_text(text_of(list.items[position])));
}

static jvmtiError SetSystemProperty(jvmtiEnv *jvmti, const char *key, const char *value) {
    ALLOW(LOADING);
    REQUIRE(key, NULL_POINTER);
    SCOPED_ARENA(arena);
    REQUIRE(find_value(properties(&arena), key), NOT_AVAILABLE);
    if (!value) return JVMTI_ERROR_NONE;
    options_set_property(key, value);
    StringList list = properties(&arena);
    return strcmp(list.items[find_value(list, key)], value) == 0 ? JVMTI_ERROR_NONE
                                                                 : JVMTI_ERROR_NOT_AVAILABLE;
}

// ---- Search paths

static jvmtiError AddToBootstrapClassLoaderSearch(jvmtiEnv *jvmti, const char *path) {
    ALLOW(LOADING | LIVE);
    REQUIRE(path, NULL_POINTER);
    if (phase == JVMTI_PHASE_LIVE)
        return boot_path_append_jar(path) ? JVMTI_ERROR_NONE : JVMTI_ERROR_ILLEGAL_ARGUMENT;
    options_append_boot_class_path(path);
    return JVMTI_ERROR_NONE;
}

static jvmtiError append_to_system_loader(jvmtiEnv *jvmti, const char *path) {
    static const char name[] = "appendToClassPathForInstrumentation", descriptor[] = "(Ljava/lang/String;)V";
    ENTER(LIVE);
    REQUIRE(boot_path_is_jar(path), ILLEGAL_ARGUMENT);
    HANDLE_SCOPE(thread);
    Object *result = system_class_loader(thread);
    REQUIRE(!exception_pending(thread), INTERNAL);
    Handle loader = handle_new(thread, result);
    REQUIRE(lookup_method(object_class(handle_get(loader)), text_of(name), text_of(descriptor)),
            CLASS_LOADER_UNSUPPORTED);
    Handle string = handle_new(thread, platform_string(thread, path));
    if (handle_get(string)) invoke_virtual(thread, loader, name, descriptor, string);
    return exception_pending(thread) ? JVMTI_ERROR_INTERNAL : JVMTI_ERROR_NONE;
}

static jvmtiError AddToSystemClassLoaderSearch(jvmtiEnv *jvmti, const char *path) {
    ALLOW(LOADING | LIVE);
    REQUIRE(path, NULL_POINTER);
    if (phase == JVMTI_PHASE_LIVE) return append_to_system_loader(jvmti, path);
    SCOPED_ARENA(arena);
    const char *earlier = options_property("java.class.path");
    options_set_property("java.class.path",
                         earlier && *earlier ? arena_format(&arena, "%s:%s", earlier, path) : path);
    return JVMTI_ERROR_NONE;
}

// ---- The machine

static jvmtiError GetTimerInfo(jvmtiEnv *jvmti, jvmtiTimerInfo *result) {
    ALLOW(ALWAYS_ALLOWED);
    ANSWER(result, ((jvmtiTimerInfo){.max_value = -1, .kind = JVMTI_TIMER_ELAPSED}));
}

static jvmtiError GetTime(jvmtiEnv *jvmti, jlong *nanos) {
    ALLOW(ALWAYS_ALLOWED);
    ANSWER(nanos, os_monotonic_nanos());
}

static jvmtiError GetAvailableProcessors(jvmtiEnv *jvmti, jint *count) {
    ALLOW(ALWAYS_ALLOWED);
    ANSWER(count, os_processor_count());
}

static jvmtiError SetVerboseFlag(jvmtiEnv *jvmti, jvmtiVerboseFlag flag, jboolean is_on) {
    ALLOW(ALWAYS_ALLOWED);
    REQUIRE(flag == JVMTI_VERBOSE_OTHER || flag == JVMTI_VERBOSE_GC || flag == JVMTI_VERBOSE_CLASS,
            ILLEGAL_ARGUMENT);
    if (flag == JVMTI_VERBOSE_OTHER) return JVMTI_ERROR_NONE;
    if (phase == JVMTI_PHASE_ONLOAD) {
        *(flag == JVMTI_VERBOSE_GC ? &options.print_gc : &options.verbose_class) = is_on;
        return JVMTI_ERROR_NONE;
    }
    REQUIRE(current_thread, UNATTACHED_THREAD);
    JNI_ENTER(jni_environment(current_thread));
    safepoint_begin(thread);
    (flag == JVMTI_VERBOSE_GC ? classic_log_switch : event_log_switch_classes)(is_on);
    safepoint_end(thread);
    return JVMTI_ERROR_NONE;
}

// ---- JNI's table

static jvmtiError GetJNIFunctionTable(jvmtiEnv *jvmti, jniNativeInterface **table) {
    ALLOW(STARTED);
    ANSWER(table, result_copy(&jni_function_table, sizeof jni_function_table));
}

static jvmtiError SetJNIFunctionTable(jvmtiEnv *jvmti, const jniNativeInterface *table) {
    ALLOW(STARTED);
    REQUIRE(table, NULL_POINTER);
    for (size_t i = 0; i < sizeof *table / sizeof(void *); i++)
        __atomic_store_n((void **)&jni_function_table + i, ((void *const *)table)[i], __ATOMIC_RELEASE);
    return JVMTI_ERROR_NONE;
}

// ---- Objects

static jvmtiError GetObjectSize(jvmtiEnv *jvmti, jobject object, jlong *size) {
    ENTER(STARTED);
    REQUIRE(jni_object(object), INVALID_OBJECT);
    ANSWER(size, (jlong)object_size(jni_object(object)));
}

static jvmtiError GetObjectHashCode(jvmtiEnv *jvmti, jobject object, jint *hash) {
    ENTER(STARTED);
    REQUIRE(jni_object(object), INVALID_OBJECT);
    ANSWER(hash, object_identity_hash(jni_object(object)));
}

void system_provide(jvmtiInterface_1 *table) {
    PROVIDE(GetSystemProperties);
    PROVIDE(GetSystemProperty);
    PROVIDE(SetSystemProperty);
    PROVIDE(AddToBootstrapClassLoaderSearch);
    PROVIDE(AddToSystemClassLoaderSearch);
    PROVIDE(GetTimerInfo);
    PROVIDE(GetTime);
    PROVIDE(GetAvailableProcessors);
    PROVIDE(SetVerboseFlag);
    PROVIDE(GetJNIFunctionTable);
    PROVIDE(SetJNIFunctionTable);
    PROVIDE(GetObjectSize);
    PROVIDE(GetObjectHashCode);
}
