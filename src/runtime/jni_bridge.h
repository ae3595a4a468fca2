// What a function that native code calls (JNI's, or a JVM_ one) needs to get into the VM and out again.
#pragma once

#include "gc/barrier.h"
#include "thread/handles.h"
#include "thread/safepoint.h"

#include <jni.h>

static inline JNIEnv *jni_environment(Thread *thread) { return (JNIEnv *)&thread->jni_functions; }
static inline Thread *jni_thread(JNIEnv *environment) {
    return (Thread *)((char *)environment - offsetof(Thread, jni_functions));
}

static inline Thread *jni_enter(JNIEnv *environment) {
    Thread *thread = jni_thread(environment);
    thread_become_running(thread);
    return thread;
}
static inline void jni_leave(Thread **thread) { thread_become_safe(*thread); }

// Declares `thread`, RUNNING until the C block ends. Handles made meanwhile are local references of the
// native method, so put temporary ones in a HANDLE_SCOPE that ends before the result is wrapped.
#define JNI_ENTER(environment) \
    __attribute__((cleanup(jni_leave))) UNUSED Thread *thread = jni_enter(environment)

// Native code may pass a weak global reference wherever it may pass another, which then counts as a use.
static inline Handle jni_handle(jobject reference) {
    if (UNLIKELY(current_thread->is_marking) && reference) heap_load_weak((Ref *)reference);
    return (Handle){(Ref *)reference};
}
static inline Object *jni_object(jobject reference) { return handle_get(jni_handle(reference)); }
static inline Class *jni_class(jclass mirror) { return mirror_class(jni_object(mirror)); }
static inline jobject jni_local(Thread *thread, Object *object) {
    return object ? (jobject)handle_new(thread, object).slot : NULL;
}
static inline jclass jni_local_class(Thread *thread, const Class *type) {
    return type ? jni_local(thread, class_mirror(type)) : NULL;
}

// The table that every thread's JNIEnv points to. Defined in api/.
extern struct JNINativeInterface_ jni_function_table;
