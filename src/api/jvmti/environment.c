// Environments, and the functions that are about JVMTI itself.
#include "api/jvmti/agents.h"
#include "api/jvmti/debugger.h"
#include "api/jvmti/tags.h"
#include "base/options.h"

#include <stdlib.h>

Environment *_Atomic environments;
_Atomic jvmtiPhase phase;
Mutex jvmti_lock;

void *result_copy(const void *items, size_t size) {
    return size ? memcpy(os_allocate(size), items, size) : NULL;
}

char *result_text(Text text) {
    return text.bytes ? memcpy(os_allocate(text.length + 1), text.bytes, text.length) : NULL;
}

static jvmtiError Allocate(jvmtiEnv *jvmti, jlong size, unsigned char **memory) {
    ALLOW(ALWAYS_ALLOWED);
    REQUIRE(memory, NULL_POINTER);
    REQUIRE(size >= 0, ILLEGAL_ARGUMENT);
    *memory = size ? malloc((size_t)size) : NULL;
    return size && !*memory ? JVMTI_ERROR_OUT_OF_MEMORY : JVMTI_ERROR_NONE;
}

static jvmtiError Deallocate(jvmtiEnv *jvmti, unsigned char *memory) {
    ALLOW(ALWAYS_ALLOWED);
    free(memory);
    return JVMTI_ERROR_NONE;
}

static jvmtiError DisposeEnvironment(jvmtiEnv *jvmti) {
    ALLOW(ALWAYS_ALLOWED);
    Environment *environment = environment_of(jvmti);
    mutex_lock(&jvmti_lock);
    environment->is_disposed = true;
    environment->capabilities.bits = environment->enabled = environment->enabled_somewhere = 0;
    environment->prefixes.count = 0;
    prefixes_publish();
    tags_release(environment);
    mutex_unlock(&jvmti_lock);
    events_update();
    if (phase != JVMTI_PHASE_LIVE || !current_thread || !options.is_debuggable) return JVMTI_ERROR_NONE;
    JNI_ENTER(jni_environment(current_thread));
    breakpoints_dispose(environment);
    threads_obey(thread);
    return JVMTI_ERROR_NONE;
}

static jvmtiError SetEnvironmentLocalStorage(jvmtiEnv *jvmti, const void *data) {
    ALLOW(ALWAYS_ALLOWED);
    environment_of(jvmti)->storage = data;
    return JVMTI_ERROR_NONE;
}

static jvmtiError GetEnvironmentLocalStorage(jvmtiEnv *jvmti, void **data) {
    ALLOW(ALWAYS_ALLOWED);
    ANSWER(data, (void *)environment_of(jvmti)->storage);
}

static jvmtiError GetPhase(jvmtiEnv *jvmti, jvmtiPhase *result) {
    ALLOW(ALWAYS_ALLOWED);
    ANSWER(result, phase);
}

static jvmtiError GetVersionNumber(jvmtiEnv *jvmti, jint *version) {
    ALLOW(ALWAYS_ALLOWED);
    ANSWER(version, JVMTI_VERSION);
}

static jvmtiError GetJLocationFormat(jvmtiEnv *jvmti, jvmtiJlocationFormat *format) {
    ALLOW(ALWAYS_ALLOWED);
    ANSWER(format, JVMTI_JLOCATION_JVMBCI);
}

// clang-format off
#define ERRORS(X) \
    X(NONE) X(INVALID_THREAD) X(INVALID_THREAD_GROUP) X(INVALID_PRIORITY) X(THREAD_NOT_SUSPENDED) X(THREAD_SUSPENDED) \
    X(THREAD_NOT_ALIVE) X(INVALID_OBJECT) X(INVALID_CLASS) X(CLASS_NOT_PREPARED) X(INVALID_METHODID) \
    X(INVALID_LOCATION) X(INVALID_FIELDID) X(INVALID_MODULE) X(NO_MORE_FRAMES) X(OPAQUE_FRAME) X(TYPE_MISMATCH) \
    X(INVALID_SLOT) X(DUPLICATE) X(NOT_FOUND) X(INVALID_MONITOR) X(NOT_MONITOR_OWNER) X(INTERRUPT) \
    X(INVALID_CLASS_FORMAT) X(CIRCULAR_CLASS_DEFINITION) X(FAILS_VERIFICATION) X(INVALID_TYPESTATE) \
    X(UNSUPPORTED_REDEFINITION_METHOD_ADDED) X(UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED) \
    X(UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED) X(UNSUPPORTED_REDEFINITION_METHOD_DELETED) \
    X(UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED) X(UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED) \
    X(UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED) X(UNSUPPORTED_VERSION) X(NAMES_DONT_MATCH) \
    X(UNSUPPORTED_OPERATION) X(UNMODIFIABLE_CLASS) X(UNMODIFIABLE_MODULE) X(NOT_AVAILABLE) \
    X(MUST_POSSESS_CAPABILITY) X(NULL_POINTER) X(ABSENT_INFORMATION) X(INVALID_EVENT_TYPE) X(ILLEGAL_ARGUMENT) \
    X(NATIVE_METHOD) X(CLASS_LOADER_UNSUPPORTED) X(OUT_OF_MEMORY) X(ACCESS_DENIED) X(WRONG_PHASE) X(INTERNAL) \
    X(UNATTACHED_THREAD) X(INVALID_ENVIRONMENT)
// clang-format on

static const char *error_name(jvmtiError error) {
    switch (error) {
#define AS_CASE(name) \
    case JVMTI_ERROR_##name: return "JVMTI_ERROR_" #name;
        ERRORS(AS_CASE)
#undef AS_CASE
    }
    return NULL;
}

static jvmtiError GetErrorName(jvmtiEnv *jvmti, jvmtiError error, char **name) {
    ALLOW(ALWAYS_ALLOWED);
    REQUIRE(error_name(error), ILLEGAL_ARGUMENT);
    ANSWER(name, result_text(text_of(error_name(error))));
}

static jvmtiError GetExtensionFunctions(jvmtiEnv *jvmti, jint *count,
                                        jvmtiExtensionFunctionInfo **functions) {
    ALLOW(LOADING | LIVE);
    REQUIRE(functions, NULL_POINTER);
    *functions = NULL;
    ANSWER(count, 0);
}

static jvmtiError lack_capability(jvmtiEnv *jvmti) {
    ALLOW(ALWAYS_ALLOWED);
    return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
}

// Filled at run time, so that a VM without agents relocates nothing.
static jvmtiInterface_1 functions;

static void fill_table(void) {
    jvmtiInterface_1 *table = &functions;
    for (void **entry = (void **)table; entry < (void **)(table + 1); entry++)
        *entry = (void *)lack_capability;
    PROVIDE(Allocate);
    PROVIDE(Deallocate);
    PROVIDE(DisposeEnvironment);
    PROVIDE(SetEnvironmentLocalStorage);
    PROVIDE(GetEnvironmentLocalStorage);
    PROVIDE(GetPhase);
    PROVIDE(GetVersionNumber);
    PROVIDE(GetJLocationFormat);
    PROVIDE(GetErrorName);
    PROVIDE(GetExtensionFunctions);
#define AS_CALL(name) name##_provide(table);
    JVMTI_FILES(AS_CALL)
#undef AS_CALL
}

static bool is_known_version(jint version) {
    int major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR,
        minor = (version & JVMTI_VERSION_MASK_MINOR) >> JVMTI_VERSION_SHIFT_MINOR;
    if (major == 1) return minor <= 2;
    return (major == 9 || major == 11 || major >= 13) &&
           (version & ~JVMTI_VERSION_MASK_MICRO) <= JVMTI_VERSION;
}

jint jvmti_create_environment(jvmtiEnv **result, jint version) {
    static pthread_once_t once;
    if (!is_known_version(version)) return JNI_EVERSION;
    if (phase != JVMTI_PHASE_ONLOAD && (phase != JVMTI_PHASE_LIVE || !current_thread)) return JNI_EDETACHED;
    pthread_once(&once, fill_table);
    Environment *environment = os_allocate(sizeof *environment);
    environment->functions = &functions;
    mutex_lock(&jvmti_lock);
    Environment *_Atomic *link = &environments;
    while (*link) link = &(*link)->next;
    *link = environment;
    mutex_unlock(&jvmti_lock);
    events_update();
    *result = &environment->functions;
    return JNI_OK;
}
