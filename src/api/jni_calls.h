// JNI's 93 functions that run a Java method are one function in many spellings. The plain and the checked
// table both derive theirs here.
#pragma once

#include "api/jni_functions.h"

#include <stdarg.h>

// One of the two is set, unless the method has no parameters.
typedef struct {
    va_list *list;
    const jvalue *array;
} JniArguments;

typedef enum { CALL_VIRTUAL, CALL_NONVIRTUAL, CALL_STATIC, CALL_NEW } JniCallKind;

typedef struct {
    const char *name; // of the JNI function
    JniCallKind kind;
    Kind result;
    jobject receiver;
    jclass type;
    jmethodID method;
    JniArguments arguments;
} JniCall;

jvalue jni_next_argument(JniArguments *arguments, Kind kind);
jvalue jni_call(JNIEnv *environment, const JniCall *call);

// clang-format off
// The three ways to pass arguments to `prefix##call`. FINISH returns its result; `given` names its fields,
// and the rest are the parameters between the environment and the method.
#define JNI_DEFINE_FORMS(prefix, name, CType, FINISH, member, given, ...)                             \
    CType prefix##name(JNIEnv *environment, __VA_ARGS__, jmethodID method, ...) {                     \
        va_list list;                                                                                 \
        va_start(list, method);                                                                       \
        jvalue result = prefix##call(environment, &(JniCall){#name, UNWRAP given, method, {.list = &list}}); \
        va_end(list);                                                                                 \
        FINISH result.member;                                                                         \
    }                                                                                                 \
    CType prefix##name##V(JNIEnv *environment, __VA_ARGS__, jmethodID method, va_list original) {     \
        va_list list;                                                                                 \
        va_copy(list, original);                                                                      \
        jvalue result = prefix##call(environment, &(JniCall){#name "V", UNWRAP given, method, {.list = &list}}); \
        va_end(list);                                                                                 \
        FINISH result.member;                                                                         \
    }                                                                                                 \
    CType prefix##name##A(JNIEnv *environment, __VA_ARGS__, jmethodID method, const jvalue *array) {  \
        FINISH prefix##call(environment, &(JniCall){#name "A", UNWRAP given, method, {.array = array}}).member; \
    }
#define UNWRAP(...) __VA_ARGS__

#define JNI_DEFINE_CALLS(prefix, Type, CType, kind, FINISH, member)                                   \
    JNI_DEFINE_FORMS(prefix, Call##Type##Method, CType, FINISH, member,                               \
                     (CALL_VIRTUAL, kind, object, NULL), jobject object)                              \
    JNI_DEFINE_FORMS(prefix, CallNonvirtual##Type##Method, CType, FINISH, member,                     \
                     (CALL_NONVIRTUAL, kind, object, type), jobject object, jclass type)              \
    JNI_DEFINE_FORMS(prefix, CallStatic##Type##Method, CType, FINISH, member,                         \
                     (CALL_STATIC, kind, NULL, type), jclass type)

// Those that are not for one of JNI_TYPES.
#define JNI_DEFINE_OTHER_CALLS(prefix)                                                                \
    JNI_DEFINE_CALLS(prefix, Void, void, KIND_VOID, (void), j)                                        \
    JNI_DEFINE_FORMS(prefix, NewObject, jobject, return, l, (CALL_NEW, KIND_VOID, NULL, type), jclass type)
// clang-format on
