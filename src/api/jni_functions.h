// What the files of JNI's function table share. A jmethodID is a Method, a jfieldID a Field, and a jobject
// the address of a slot that holds a reference. The function for the table's entry X is jni_X.
#pragma once

#include "runtime/jni_bridge.h"
#include "runtime/local_references.h"

// clang-format off
//    name     C type    Kind            member of jvalue
#define JNI_PRIMITIVE_TYPES(X) \
    X(Boolean, jboolean, KIND_BOOLEAN,   z) \
    X(Byte,    jbyte,    KIND_BYTE,      b) \
    X(Char,    jchar,    KIND_CHAR,      c) \
    X(Short,   jshort,   KIND_SHORT,     s) \
    X(Int,     jint,     KIND_INT,       i) \
    X(Long,    jlong,    KIND_LONG,      j) \
    X(Float,   jfloat,   KIND_FLOAT,     f) \
    X(Double,  jdouble,  KIND_DOUBLE,    d)
#define JNI_TYPES(X) \
    X(Object,  jobject,  KIND_REFERENCE, l) \
    JNI_PRIMITIVE_TYPES(X)

// The functions that do not come in one for each type.
#define JNI_SINGLE_FUNCTIONS(X) \
    X(GetVersion) X(GetJavaVM) \
    X(DefineClass) X(FindClass) X(GetSuperclass) X(IsAssignableFrom) X(GetModule) \
    X(GetMethodID) X(GetStaticMethodID) X(GetFieldID) X(GetStaticFieldID) \
    X(FromReflectedMethod) X(FromReflectedField) X(ToReflectedMethod) X(ToReflectedField) \
    X(RegisterNatives) X(UnregisterNatives) \
    X(Throw) X(ThrowNew) X(ExceptionOccurred) X(ExceptionCheck) X(ExceptionDescribe) X(ExceptionClear) \
    X(FatalError) \
    X(NewLocalRef) X(DeleteLocalRef) X(EnsureLocalCapacity) X(PushLocalFrame) X(PopLocalFrame) \
    X(NewGlobalRef) X(DeleteGlobalRef) X(NewWeakGlobalRef) X(DeleteWeakGlobalRef) \
    X(GetObjectRefType) X(IsSameObject) \
    X(AllocObject) X(NewObject) X(NewObjectV) X(NewObjectA) \
    X(GetObjectClass) X(IsInstanceOf) X(IsVirtualThread) X(MonitorEnter) X(MonitorExit) \
    X(NewString) X(GetStringLength) X(GetStringRegion) X(GetStringChars) X(ReleaseStringChars) \
    X(GetStringCritical) X(ReleaseStringCritical) \
    X(NewStringUTF) X(GetStringUTFLength) X(GetStringUTFLengthAsLong) X(GetStringUTFRegion) \
    X(GetStringUTFChars) X(ReleaseStringUTFChars) \
    X(GetArrayLength) X(NewObjectArray) X(GetObjectArrayElement) X(SetObjectArrayElement) \
    X(GetPrimitiveArrayCritical) X(ReleasePrimitiveArrayCritical) \
    X(NewDirectByteBuffer) X(GetDirectBufferAddress) X(GetDirectBufferCapacity)

// The families. Each applies JNI_FUNCTION, which its user defines, to the names for one type.
#define JNI_CALL_FORMS(name) JNI_FUNCTION(name) JNI_FUNCTION(name##V) JNI_FUNCTION(name##A)
#define JNI_CALL_FAMILY(Type, ...) \
    JNI_CALL_FORMS(Call##Type##Method) \
    JNI_CALL_FORMS(CallNonvirtual##Type##Method) \
    JNI_CALL_FORMS(CallStatic##Type##Method)
#define JNI_FIELD_FAMILY(Type, ...) \
    JNI_FUNCTION(Get##Type##Field) JNI_FUNCTION(GetStatic##Type##Field) \
    JNI_FUNCTION(Set##Type##Field) JNI_FUNCTION(SetStatic##Type##Field)
#define JNI_ARRAY_FAMILY(Type, ...) \
    JNI_FUNCTION(New##Type##Array) \
    JNI_FUNCTION(Get##Type##ArrayRegion) JNI_FUNCTION(Set##Type##ArrayRegion) \
    JNI_FUNCTION(Get##Type##ArrayElements) JNI_FUNCTION(Release##Type##ArrayElements)

#define JNI_ALL_FUNCTIONS \
    JNI_SINGLE_FUNCTIONS(JNI_FUNCTION) \
    JNI_TYPES(JNI_CALL_FAMILY) JNI_CALL_FAMILY(Void) \
    JNI_TYPES(JNI_FIELD_FAMILY) \
    JNI_PRIMITIVE_TYPES(JNI_ARRAY_FAMILY)
// clang-format on

// Each has the type that jni.h gives its entry.
#define JNI_FUNCTION(name) __typeof__(*jni_function_table.name) jni_##name;
JNI_ALL_FUNCTIONS
#undef JNI_FUNCTION

// Prints "HEADING in native method: MESSAGE" and the stack trace.
void jni_report(JNIEnv *environment, const char *heading, const char *message);

static inline jobject jni_result(Thread *thread, Object *object) {
    return (jobject)local_reference_new(thread, object);
}
static inline jclass jni_class_result(Thread *thread, const Class *type) {
    return type ? jni_result(thread, class_mirror(type)) : NULL;
}

// Native code is not meant to go on with an exception pending, but much of it does. As in HotSpot the
// exception waits, and is pending again afterwards unless there is a newer one.
typedef struct {
    Thread *thread;
    Ref *exception;
} WaitingException;

static inline WaitingException exception_set_aside(Thread *thread) {
    return (WaitingException){thread, exception_pending(thread) ? roots_add(&vm_roots, exception_take(thread))
                                                                : NULL};
}

static inline void exception_bring_back(const WaitingException *waiting) {
    if (LIKELY(!waiting->exception)) return;
    if (!exception_pending(waiting->thread)) waiting->thread->exception = *waiting->exception;
    roots_remove(&vm_roots, waiting->exception);
}

// JNI_ENTER, for a function that may throw or run Java code.
#define JNI_ENTER_THROWING(environment) \
    JNI_ENTER(environment);             \
    __attribute__((cleanup(exception_bring_back))) WaitingException waiting = exception_set_aside(thread)

// Of the global or the weak global references that are not null. Any RUNNING thread.
size_t jni_global_count(bool weak);
