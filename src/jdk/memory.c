// The natives of java.lang.ref, and those of Runtime that concern the heap.
#include "base/options.h"
#include "gc/barrier.h"
#include "gc/pause.h"
#include "gc/references.h"
#include "jdk/builtins.h"
#include "runtime/jni_bridge.h"

JNIEXPORT void JVM_GC(void) {
    JNI_ENTER(jni_environment(current_thread));
    if (!options.disable_explicit_gc) heap_collect(thread, "System.gc()");
}

JNIEXPORT jlong JVM_TotalMemory(void) {
    JNI_ENTER(jni_environment(current_thread));
    return (jlong)heap_committed();
}

JNIEXPORT jlong JVM_FreeMemory(void) {
    JNI_ENTER(jni_environment(current_thread));
    size_t used = heap_used(), committed = heap_committed();
    return (jlong)(committed - MINIMUM(used, committed));
}

JNIEXPORT jlong JVM_MaxMemory(void) { return (jlong)heap_limit(); }

// Milliseconds since the whole heap was last examined. RMI collects when that is too long ago.
JNIEXPORT jlong JVM_MaxObjectInspectionAge(void) {
    return (os_uptime_nanos() - whole_heap_marked_at) / 1000000;
}

JNIEXPORT jboolean JVM_IsFinalizationEnabled(UNUSED JNIEnv *environment) { return options.finalization; }

// Only Flight Recorder would want to know.
JNIEXPORT void JVM_ReportFinalizationComplete(UNUSED JNIEnv *environment, UNUSED jobject finalized) {}

JNIEXPORT jobject JVM_GetAndClearReferencePendingList(JNIEnv *environment) {
    JNI_ENTER(environment);
    return jni_local(thread, references_take_pending());
}

JNIEXPORT jboolean JVM_HasReferencePendingList(JNIEnv *environment) {
    JNI_ENTER(environment);
    return pending_references.bits != 0;
}

JNIEXPORT void JVM_WaitForReferencePendingList(JNIEnv *environment) {
    JNI_ENTER(environment);
    references_await_pending(thread);
}

// Neither of these has a barrier: they must not keep the referent alive.
static bool refers_to(const Object *reference, const Object *object) {
    return KNOWN_REFERENCE(reference, Reference, referent) == object;
}

static void clear(Object *reference) { KNOWN_FIELD(Ref, reference, Reference, referent) = (Ref){0}; }

JNIEXPORT jboolean JVM_ReferenceRefersTo(JNIEnv *environment, jobject reference, jobject object) {
    JNI_ENTER(environment);
    return refers_to(jni_object(reference), jni_object(object));
}

JNIEXPORT jboolean JVM_PhantomReferenceRefersTo(JNIEnv *environment, jobject reference, jobject object) {
    return JVM_ReferenceRefersTo(environment, reference, object);
}

JNIEXPORT void JVM_ReferenceClear(JNIEnv *environment, jobject reference) {
    JNI_ENTER(environment);
    clear(jni_object(reference));
}

static Value builtin_refers_to(UNUSED Thread *thread, Value *arguments) {
    return value_int(refers_to(value_get_object(arguments[0]), value_get_object(arguments[1])));
}

static Value builtin_clear(UNUSED Thread *thread, Value *arguments) {
    clear(value_get_object(arguments[0]));
    return NO_VALUE;
}

void memory_add_builtins(void) {
    static const Builtin builtins[] = {{"refersTo0", NULL, builtin_refers_to},
                                       {"clear0", NULL, builtin_clear}};
    ADD_BUILTINS("java/lang/ref/Reference", builtins);
    ADD_BUILTINS("java/lang/ref/PhantomReference", builtins);
}
