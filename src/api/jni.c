// JNI's function table, and its functions for references, exceptions and monitors.
#include "api/jni_functions.h"

#include "api/invocation.h"
#include "base/events.h"
#include "base/options.h"
#include "jdk/libraries.h"
#include "loader/invoke.h"
#include "objects/strings.h"
#include "runtime/backtrace.h"
#include "runtime/monitor.h"
#include "thread/throw.h"

#include <stdio.h>
#include <stdlib.h>

// What EnsureLocalCapacity and PushLocalFrame agree to, as in HotSpot. More references may still be made.
#define LOCAL_CAPACITY_LIMIT 65536

#define JNI_FUNCTION(name) .name = jni_##name,
struct JNINativeInterface_ jni_function_table = {JNI_ALL_FUNCTIONS};
#undef JNI_FUNCTION

#define JNI_FUNCTION(name) +1
static_assert(4 JNI_ALL_FUNCTIONS == sizeof jni_function_table / sizeof(void *),
              "every entry but the four reserved ones has a function");
#undef JNI_FUNCTION

jint jni_GetVersion(UNUSED JNIEnv *environment) { return JNI_VERSION_24; }

jint jni_GetJavaVM(UNUSED JNIEnv *environment, JavaVM **vm) {
    *vm = &java_vm;
    return JNI_OK;
}

// ---- References

static RootSet global_references, weak_references = {.is_weak = true};

static void count_slot(UNUSED Ref *slot, void *count) { ++*(size_t *)count; }

size_t jni_global_count(bool weak) {
    size_t count = 0;
    roots_visit_set(weak ? &weak_references : &global_references, count_slot, &count);
    return count;
}

static jobject add_root(JNIEnv *environment, RootSet *set, jobject reference) {
    JNI_ENTER(environment);
    Object *object = jni_object(reference);
    Ref *slot = object ? roots_try_add(set, object) : NULL;
    // Of the two, only NewWeakGlobalRef is specified to throw.
    if (object && !slot && set->is_weak) throw_out_of_memory(thread, "too many global references");
    return (jobject)slot;
}

static void remove_root(JNIEnv *environment, RootSet *set, jobject reference) {
    JNI_ENTER(environment);
    if (reference && roots_owner((Ref *)reference) == set) roots_remove(set, (Ref *)reference);
}

jobject jni_NewGlobalRef(JNIEnv *environment, jobject reference) {
    return add_root(environment, &global_references, reference);
}

void jni_DeleteGlobalRef(JNIEnv *environment, jobject reference) {
    remove_root(environment, &global_references, reference);
}

jweak jni_NewWeakGlobalRef(JNIEnv *environment, jobject reference) {
    return add_root(environment, &weak_references, reference);
}

void jni_DeleteWeakGlobalRef(JNIEnv *environment, jweak reference) {
    remove_root(environment, &weak_references, reference);
}

jobject jni_NewLocalRef(JNIEnv *environment, jobject reference) {
    JNI_ENTER(environment);
    return jni_result(thread, jni_object(reference));
}

void jni_DeleteLocalRef(JNIEnv *environment, jobject reference) {
    JNI_ENTER(environment);
    local_reference_delete(thread, (Ref *)reference);
}

jint jni_EnsureLocalCapacity(UNUSED JNIEnv *environment, jint capacity) {
    return capacity >= 0 && capacity <= LOCAL_CAPACITY_LIMIT ? JNI_OK : JNI_ERR;
}

jint jni_PushLocalFrame(JNIEnv *environment, jint capacity) {
    if (jni_EnsureLocalCapacity(environment, capacity) != JNI_OK) return JNI_ERR;
    JNI_ENTER(environment);
    local_frame_push(thread);
    return JNI_OK;
}

jobject jni_PopLocalFrame(JNIEnv *environment, jobject result) {
    JNI_ENTER(environment);
    Object *kept = jni_object(result);
    local_frame_pop(thread);
    return jni_result(thread, kept);
}

jobjectRefType jni_GetObjectRefType(JNIEnv *environment, jobject reference) {
    if (!reference) return JNIInvalidRefType;
    JNI_ENTER(environment);
    RootSet *owner = roots_owner((Ref *)reference);
    if (owner == &global_references) return JNIGlobalRefType;
    return owner == &weak_references ? JNIWeakGlobalRefType : JNILocalRefType;
}

jboolean jni_IsSameObject(JNIEnv *environment, jobject first, jobject second) {
    JNI_ENTER(environment);
    // Asking whether a weak reference was cleared must not keep its object alive.
    return handle_get((Handle){(Ref *)first}) == handle_get((Handle){(Ref *)second});
}

// ---- Exceptions

jint jni_Throw(JNIEnv *environment, jthrowable exception) {
    JNI_ENTER(environment);
    throw_object(thread, jni_object(exception));
    return JNI_OK;
}

jint jni_ThrowNew(JNIEnv *environment, jclass type, const char *message) {
    JNI_ENTER_THROWING(environment);
    HANDLE_SCOPE(thread);
    throw_instance_of(thread, jni_class(type), message, NULL_HANDLE);
    return JNI_OK;
}

// The collector may move the exception meanwhile, but never makes it null.
jboolean jni_ExceptionCheck(JNIEnv *environment) { return exception_pending(jni_thread(environment)); }

jthrowable jni_ExceptionOccurred(JNIEnv *environment) {
    if (!jni_ExceptionCheck(environment)) return NULL;
    JNI_ENTER(environment);
    return jni_result(thread, ref_decode(thread->exception));
}

void jni_ExceptionClear(JNIEnv *environment) {
    JNI_ENTER(environment);
    exception_take(thread);
}

void jni_ExceptionDescribe(JNIEnv *environment) {
    JNI_ENTER(environment);
    if (!exception_pending(thread)) return;
    HANDLE_SCOPE(thread);
    SCOPED_ARENA(arena);
    // This is how the launcher reports that the main class's initializer has thrown.
    StackWalk walk = stack_walk(thread);
    if (!stack_next_method(&walk)) EVENT(ExceptionUncaught, ref_decode(thread->exception));
    Handle exception = handle_new(thread, exception_take(thread));
    Object *java_thread = ref_decode(thread->current);
    Object *name = java_thread ? KNOWN_REFERENCE(java_thread, Thread, name) : NULL;
    fprintf(stderr, "Exception ");
    if (name) fprintf(stderr, "in thread \"%s\" ", string_text(&arena, name).bytes);
    invoke_virtual(thread, exception, "printStackTrace", "()V");
    if (exception_take(thread))
        fprintf(stderr, ". Uncaught exception of type %s.",
                class_external_name(&arena, object_class(handle_get(exception))));
}

void jni_report(JNIEnv *environment, const char *heading, const char *message) {
    JNI_ENTER(environment);
    SCOPED_ARENA(arena);
    jio_fprintf(vm_output(), "%s in native method: %s\n", heading, message);
    Trace trace = trace_capture(&arena, stack_walk(thread), (uint32_t)options.max_stack_trace_depth);
    for (uint32_t i = 0; i < trace.count; i++)
        jio_fprintf(vm_output(), "\tat %s\n", trace_frame_text(&arena, trace.items[i]));
    fflush(vm_output());
}

void jni_FatalError(JNIEnv *environment, const char *message) {
    jni_report(environment, "FATAL ERROR", message);
    abort();
}

// ---- Monitors

static bool require_object(Thread *thread, jobject reference) {
    if (!jni_object(reference)) throw_plain(thread, KNOWN_NullPointerException);
    return !exception_pending(thread);
}

jint jni_MonitorEnter(JNIEnv *environment, jobject object) {
    JNI_ENTER_THROWING(environment);
    HANDLE_SCOPE(thread);
    if (!require_object(thread, object)) return JNI_ERR;
    monitor_enter(thread, handle_new(thread, jni_object(object)));
    return JNI_OK;
}

jint jni_MonitorExit(JNIEnv *environment, jobject object) {
    JNI_ENTER_THROWING(environment);
    HANDLE_SCOPE(thread);
    return require_object(thread, object) && monitor_exit(thread, jni_handle(object)) ? JNI_OK : JNI_ERR;
}
