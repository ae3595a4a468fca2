// The natives of Thread, and those of Object and Unsafe that wait. The frequent ones are built-ins; libjava
// imports their JVM_ functions all the same.
#include "jdk/builtins.h"
#include "objects/strings.h"
#include "runtime/java_thread.h"
#include "runtime/jni_bridge.h"
#include "runtime/monitor.h"
#include "thread/throw.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

// Threads 1 and 2 are reserved, and the main thread is 3.
static int64_t next_thread_id = 4;

JNIEXPORT jlong JVM_GetNextThreadIdOffset(UNUSED JNIEnv *environment, UNUSED jclass type) {
    return (jlong)&next_thread_id;
}

JNIEXPORT void JVM_StartThread(JNIEnv *environment, jobject object) {
    JNI_ENTER(environment);
    java_thread_start(thread, jni_handle(object));
}

JNIEXPORT jobject JVM_CurrentThread(JNIEnv *environment, UNUSED jclass type) {
    JNI_ENTER(environment);
    return jni_local(thread, java_thread_current(thread));
}

JNIEXPORT jobject JVM_CurrentCarrierThread(JNIEnv *environment, UNUSED jclass type) {
    JNI_ENTER(environment);
    return jni_local(thread, java_thread_object(thread));
}

JNIEXPORT void JVM_SetCurrentThread(JNIEnv *environment, UNUSED jobject carrier, jobject object) {
    JNI_ENTER(environment);
    thread->current = ref_encode(jni_object(object));
}

// Linux lets an unprivileged process lower a priority but never raise it again, so HotSpot too leaves them.
JNIEXPORT void JVM_SetThreadPriority(UNUSED JNIEnv *environment, UNUSED jobject object,
                                     UNUSED jint priority) {}

JNIEXPORT void JVM_SetNativeThreadName(JNIEnv *environment, UNUSED jobject object, jstring name) {
    JNI_ENTER(environment);
    SCOPED_ARENA(arena);
    // The first thread's name is the process's.
    if (thread->os_id != getpid()) thread_set_os_name(string_text(&arena, jni_object(name)).bytes);
}

JNIEXPORT void JVM_Yield(UNUSED JNIEnv *environment, UNUSED jclass type) { sched_yield(); }

JNIEXPORT void JVM_SleepNanos(JNIEnv *environment, UNUSED jclass type, jlong nanos) {
    JNI_ENTER(environment);
    if (nanos < 0)
        throw_new(thread, KNOWN_IllegalArgumentException, "nanosecond timeout value out of range");
    else
        java_thread_sleep(thread, nanos);
}

JNIEXPORT void JVM_Interrupt(JNIEnv *environment, jobject object) {
    JNI_ENTER(environment);
    java_thread_interrupt(jni_object(object));
}

static bool holds_lock(Thread *thread, Object *object) {
    if (!object) throw_plain(thread, KNOWN_NullPointerException);
    return object && monitor_is_held(thread, object);
}

JNIEXPORT jboolean JVM_HoldsLock(JNIEnv *environment, UNUSED jclass type, jobject object) {
    JNI_ENTER(environment);
    return holds_lock(thread, jni_object(object));
}

JNIEXPORT jobject JVM_ScopedValueCache(JNIEnv *environment, UNUSED jclass type) {
    JNI_ENTER(environment);
    return jni_local(thread, ref_decode(thread->scoped_value_cache));
}

JNIEXPORT void JVM_SetScopedValueCache(JNIEnv *environment, UNUSED jclass type, jobject cache) {
    JNI_ENTER(environment);
    thread->scoped_value_cache = ref_encode(jni_object(cache));
}

// HotSpot clears this field on an error and then finds the bindings again on the stack. Here it stays valid.
JNIEXPORT jobject JVM_FindScopedValueBindings(JNIEnv *environment, UNUSED jclass type) {
    JNI_ENTER(environment);
    return jni_local(thread, KNOWN_REFERENCE(java_thread_current(thread), Thread, scopedValueBindings));
}

// So no stack walk needs the object either.
JNIEXPORT void JVM_EnsureMaterializedForStackWalk_func(UNUSED JNIEnv *environment, UNUSED jobject type,
                                                       UNUSED jobject object) {}

// Raw monitors are plain mutexes for the JDK's C code, which may also use them from unattached threads.
JNIEXPORT void *JVM_RawMonitorCreate(void) { return os_allocate(sizeof(Mutex)); }
JNIEXPORT void JVM_RawMonitorDestroy(void *monitor) { free(monitor); }
JNIEXPORT void JVM_RawMonitorExit(void *monitor) { mutex_unlock(monitor); }
JNIEXPORT jint JVM_RawMonitorEnter(void *monitor) {
    mutex_lock(monitor);
    return 0;
}

static Value thread_current(Thread *thread, UNUSED Value *arguments) {
    return value_object(java_thread_current(thread));
}

static Value thread_carrier(Thread *thread, UNUSED Value *arguments) {
    return value_object(java_thread_object(thread));
}

static Value thread_holds_lock(Thread *thread, Value *arguments) {
    return value_int(holds_lock(thread, value_get_object(arguments[0])));
}

static Value thread_scoped_value_cache(Thread *thread, UNUSED Value *arguments) {
    return value_object(ref_decode(thread->scoped_value_cache));
}

static Value object_wait(Thread *thread, Value *arguments) {
    monitor_wait(thread, argument_handle(arguments, 0), arguments[1].as_long);
    return NO_VALUE;
}

static Value object_notify(Thread *thread, Value *arguments) {
    monitor_notify(thread, argument_handle(arguments, 0), false);
    return NO_VALUE;
}

static Value object_notify_all(Thread *thread, Value *arguments) {
    monitor_notify(thread, argument_handle(arguments, 0), true);
    return NO_VALUE;
}

static Value unsafe_park(Thread *thread, Value *arguments) {
    java_thread_park(thread, arguments[1].as_int, arguments[2].as_long);
    return NO_VALUE;
}

static Value unsafe_unpark(UNUSED Thread *thread, Value *arguments) {
    const Object *target = value_get_object(arguments[1]);
    if (target && class_is_subtype(object_class(target), known_classes[KNOWN_Thread]))
        java_thread_unpark(target);
    return NO_VALUE;
}

void threads_add_builtins(void) {
    static const Builtin thread[] = {
        {"currentThread", NULL, thread_current},
        {"currentCarrierThread", NULL, thread_carrier},
        {"holdsLock", NULL, thread_holds_lock},
        {"scopedValueCache", NULL, thread_scoped_value_cache},
    };
    static const Builtin object[] = {
        {"wait0", NULL, object_wait},
        {"notify", NULL, object_notify},
        {"notifyAll", NULL, object_notify_all},
    };
    static const Builtin unsafe[] = {{"park", NULL, unsafe_park}, {"unpark", NULL, unsafe_unpark}};
    ADD_BUILTINS("java/lang/Thread", thread);
    ADD_BUILTINS("java/lang/Object", object);
    ADD_BUILTINS("jdk/internal/misc/Unsafe", unsafe);
}
