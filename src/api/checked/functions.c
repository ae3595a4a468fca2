// The checked function table: for each function, when it may be called and what its arguments must be.
#include "api/checked/checks.h"

#include "jdk/libraries.h"

#define JNI_FUNCTION(name) static __typeof__(jni_##name) checked_##name;
JNI_ALL_FUNCTIONS
#undef JNI_FUNCTION

void jni_use_checked_functions(void) {
#define JNI_FUNCTION(name) jni_function_table.name = checked_##name;
    JNI_ALL_FUNCTIONS
#undef JNI_FUNCTION
}

#define WITH_ENVIRONMENT(...) (JNIEnv * environment __VA_OPT__(, ) __VA_ARGS__)

// Passes the rest, which are expressions of the parameters, on to the plain function.
#define CHECKED(name, rules, CType, parameters, ...)               \
    static CType checked_##name WITH_ENVIRONMENT parameters {      \
        check_entry(environment, rules);                           \
        return jni_##name(environment __VA_OPT__(, ) __VA_ARGS__); \
    }

// The same for a function that lends native code the contents of an array or a string.
#define LENDING(name, rules, CType, sort, checked_owner)                                 \
    static CType checked_##name(JNIEnv *environment, jobject owner, jboolean *is_copy) { \
        check_entry(environment, rules);                                                 \
        return copy_lend(sort, owner, jni_##name(environment, checked_owner, is_copy));  \
    }

#define RELEASES (DESPITE_EXCEPTION)
#define RELEASES_CRITICAL (DESPITE_EXCEPTION | DESPITE_CRITICAL)
#define ASKS_FOR_EXCEPTION (DESPITE_EXCEPTION | TESTS_EXCEPTION)

static jint planned(jint count) {
    if (count < 0) report_fatal("negative capacity");
    plan_local_references(count);
    return count;
}

// clang-format off
CHECKED(GetVersion,          PLAIN, jint,      ())
CHECKED(GetJavaVM,           PLAIN, jint,      (JavaVM **vm), vm)

CHECKED(DefineClass,         PLAIN, jclass,    (const char *name, jobject loader, const jbyte *file, jsize size),
                                               a_class_name(name), a_loader(loader), file, size)
CHECKED(FindClass,           PLAIN, jclass,    (const char *name), a_class_name(name))
CHECKED(GetSuperclass,       PLAIN, jclass,    (jclass type), a_type(type))
CHECKED(IsAssignableFrom,    PLAIN, jboolean,  (jclass type, jclass super), a_type(type), a_type(super))
CHECKED(GetModule,           PLAIN, jobject,   (jclass type), a_reference(type))
CHECKED(GetMethodID,         PLAIN, jmethodID, (jclass type, const char *name, const char *descriptor),
                                               a_class(type), an_optional_text(name), a_text(descriptor))
CHECKED(GetStaticMethodID,   PLAIN, jmethodID, (jclass type, const char *name, const char *descriptor),
                                               a_class(type), a_text(name), a_text(descriptor))
CHECKED(GetFieldID,          PLAIN, jfieldID,  (jclass type, const char *name, const char *descriptor),
                                               a_class(type), a_text(name), a_text(descriptor))
CHECKED(GetStaticFieldID,    PLAIN, jfieldID,  (jclass type, const char *name, const char *descriptor),
                                               a_class(type), a_text(name), a_text(descriptor))
CHECKED(FromReflectedMethod, PLAIN, jmethodID, (jobject method), an_executable(method))
CHECKED(FromReflectedField,  PLAIN, jfieldID,  (jobject field), an_instance(field, KNOWN_ReflectField))
CHECKED(ToReflectedMethod,   PLAIN, jobject,   (jclass type, jmethodID method, jboolean is_static),
                                               type, a_method(method, type), is_static)
CHECKED(ToReflectedField,    PLAIN, jobject,   (jclass type, jfieldID field, jboolean is_static),
                                               type, a_field_of_class(field, type, is_static), is_static)
CHECKED(RegisterNatives,     PLAIN, jint,      (jclass type, const JNINativeMethod *methods, jint count),
                                               a_class(type), native_methods(methods, count), count)
CHECKED(UnregisterNatives,   PLAIN, jint,      (jclass type), a_class(type))

CHECKED(Throw,               PLAIN, jint,      (jthrowable thrown), an_instance(thrown, KNOWN_Throwable))
CHECKED(ThrowNew,            PLAIN, jint,      (jclass type, const char *message),
                                               a_throwable_class(type), an_optional_text(message))
CHECKED(ExceptionOccurred,   ASKS_FOR_EXCEPTION, jthrowable, ())
CHECKED(ExceptionCheck,      ASKS_FOR_EXCEPTION, jboolean,   ())
CHECKED(ExceptionDescribe,   ASKS_FOR_EXCEPTION, void,       ())
CHECKED(ExceptionClear,      ASKS_FOR_EXCEPTION, void,       ())
CHECKED(FatalError,          ASKS_FOR_EXCEPTION, void,       (const char *message), message)

CHECKED(NewLocalRef,         PLAIN,    jobject,  (jobject object), a_reference(object))
CHECKED(NewGlobalRef,        PLAIN,    jobject,  (jobject object), a_reference(object))
CHECKED(NewWeakGlobalRef,    PLAIN,    jweak,    (jobject object), a_reference(object))
CHECKED(DeleteLocalRef,      RELEASES, void,     (jobject local), a_reference_of_sort(local, JNILocalRefType))
CHECKED(DeleteGlobalRef,     RELEASES, void,     (jobject global), a_reference_of_sort(global, JNIGlobalRefType))
CHECKED(DeleteWeakGlobalRef, RELEASES, void,     (jweak weak), a_reference_of_sort(weak, JNIWeakGlobalRefType))
CHECKED(EnsureLocalCapacity, PLAIN,    jint,     (jint count), planned(count))
CHECKED(PushLocalFrame,      DESPITE_EXCEPTION, jint,    (jint count), planned(count))
CHECKED(PopLocalFrame,       RELEASES, jobject,  (jobject result), a_reference(result))
CHECKED(GetObjectRefType,    PLAIN,    jobjectRefType, (jobject object), a_reference(object))
CHECKED(IsSameObject,        DESPITE_EXCEPTION, jboolean, (jobject a, jobject b), a_reference(a), a_reference(b))

CHECKED(AllocObject,         PLAIN,    jobject,  (jclass type), a_class(type))
CHECKED(GetObjectClass,      PLAIN,    jclass,   (jobject object), an_object(object))
CHECKED(IsInstanceOf,        PLAIN,    jboolean, (jobject object, jclass type), a_reference(object), a_type(type))
CHECKED(IsVirtualThread,     PLAIN,    jboolean, (jobject object), a_reference(object))
CHECKED(MonitorEnter,        PLAIN,    jint,     (jobject object), a_reference(object))
CHECKED(MonitorExit,         RELEASES, jint,     (jobject object), a_reference(object))

CHECKED(NewString,           PLAIN, jstring, (const jchar *chars, jsize length), chars, length)
CHECKED(NewStringUTF,        PLAIN, jstring, (const char *bytes), an_optional_text(bytes))
CHECKED(GetStringLength,     PLAIN, jsize,   (jstring string), a_string(string))
CHECKED(GetStringUTFLengthAsLong, PLAIN, jlong, (jstring string), a_string(string))
CHECKED(GetStringRegion,     PLAIN, void,    (jstring string, jsize start, jsize count, jchar *chars),
                                             a_string(string), start, count, chars)
CHECKED(GetStringUTFRegion,  PLAIN, void,    (jstring string, jsize start, jsize count, char *bytes),
                                             a_string(string), start, count, bytes)
LENDING(GetStringChars,      PLAIN,            const jchar *, LOAN_CHARS,          a_string(owner))
LENDING(GetStringCritical,   DESPITE_CRITICAL, const jchar *, LOAN_CRITICAL_CHARS, a_string(owner))
LENDING(GetStringUTFChars,   PLAIN,            const char *,  LOAN_UTF_CHARS,      a_string(owner))
CHECKED(ReleaseStringChars,    RELEASES,          void, (jstring string, const jchar *chars),
        string, chars ? copy_take_back(LOAN_CHARS, a_string(string), chars, 0) : NULL)
CHECKED(ReleaseStringCritical, RELEASES_CRITICAL, void, (jstring string, const jchar *chars),
        string, copy_take_back(LOAN_CRITICAL_CHARS, a_string(string), chars, 0))
CHECKED(ReleaseStringUTFChars, RELEASES,          void, (jstring string, const char *bytes),
        string, bytes ? copy_take_back(LOAN_UTF_CHARS, a_string(string), bytes, 0) : NULL)

CHECKED(GetArrayLength,        PLAIN, jsize,        (jarray array), an_array(array))
CHECKED(NewObjectArray,        PLAIN, jobjectArray, (jsize length, jclass component, jobject initial),
                                                    length, a_class(component), a_reference(initial))
CHECKED(GetObjectArrayElement, PLAIN, jobject,      (jobjectArray array, jsize index),
                                                    an_array_of(array, KIND_REFERENCE), index)
CHECKED(SetObjectArrayElement, PLAIN, void,         (jobjectArray array, jsize index, jobject value),
                                                    an_array_of(array, KIND_REFERENCE), index, a_reference(value))
LENDING(GetPrimitiveArrayCritical, DESPITE_CRITICAL, void *, LOAN_CRITICAL_ELEMENTS, a_primitive_array(owner))
CHECKED(ReleasePrimitiveArrayCritical, RELEASES_CRITICAL, void, (jarray array, void *copy, jint mode),
        array, copy_take_back(LOAN_CRITICAL_ELEMENTS, a_primitive_array(array), copy, mode), mode)

CHECKED(NewDirectByteBuffer,     PLAIN, jobject, (void *address, jlong capacity), address, capacity)
CHECKED(GetDirectBufferAddress,  PLAIN, void *,  (jobject buffer), a_reference(buffer))
CHECKED(GetDirectBufferCapacity, PLAIN, jlong,   (jobject buffer), a_reference(buffer))

#define AS_ARRAY_FUNCTIONS(Type, CType, kind, member) \
    CHECKED(New##Type##Array, PLAIN, jarray, (jsize length), length) \
    CHECKED(Get##Type##ArrayRegion, PLAIN, void, (jarray array, jsize start, jsize count, CType *to), \
            an_array_of(array, kind), start, count, to) \
    CHECKED(Set##Type##ArrayRegion, PLAIN, void, (jarray array, jsize start, jsize count, const CType *from), \
            an_array_of(array, kind), start, count, from) \
    LENDING(Get##Type##ArrayElements, PLAIN, CType *, LOAN_ELEMENTS, an_array_of(owner, kind)) \
    CHECKED(Release##Type##ArrayElements, RELEASES, void, (jarray array, CType *copy, jint mode), \
            array, copy_take_back(LOAN_ELEMENTS, an_array_of(array, kind), copy, mode), mode)
JNI_PRIMITIVE_TYPES(AS_ARRAY_FUNCTIONS)

static jfieldID a_field_to_set(jfieldID id, jobject holder, bool is_static, Kind kind, jvalue value) {
    a_field(id, holder, is_static, kind);
    if (kind == KIND_REFERENCE) a_value(value.l, field_descriptor((Field *)id));
    return id;
}

#define ACCESSORS(name, is_static, CType, kind, member) \
    CHECKED(Get##name, PLAIN, CType, (jobject holder, jfieldID field), \
            holder, a_field(field, holder, is_static, kind)) \
    CHECKED(Set##name, PLAIN, void, (jobject holder, jfieldID field, CType value), \
            holder, a_field_to_set(field, holder, is_static, kind, (jvalue){.member = value}), value)
#define AS_MEMBER_FUNCTIONS(Type, CType, kind, member) \
    ACCESSORS(Type##Field, false, CType, kind, member) \
    ACCESSORS(Static##Type##Field, true, CType, kind, member) \
    JNI_DEFINE_CALLS(checked_, Type, CType, kind, return, member)
JNI_TYPES(AS_MEMBER_FUNCTIONS)
JNI_DEFINE_OTHER_CALLS(checked_)

static jsize checked_GetStringUTFLength(JNIEnv *environment, jstring string) {
    jlong length = checked_GetStringUTFLengthAsLong(environment, string);
    if (length < INT32_MAX) return (jsize)length;
    jsize reduced = jni_GetStringUTFLength(environment, string);
    jio_fprintf(stdout, "WARNING: large String with modified UTF-8 length %ld is reporting a reduced length of %d - "
                        "use GetStringUTFLengthAsLong instead\n", length, reduced);
    return reduced;
}
// clang-format on
