// JNI's functions that call methods, make objects, and read and write fields.
#include "api/jni_functions.h"

#include "jdk/reflection.h"
#include "loader/resolve.h"
#include "objects/objects.h"
#include "thread/throw.h"
#include "thread/upcall.h"

#include <stdarg.h>

// A primitive lies in the low bytes of both unions.
static jvalue to_native(Thread *thread, Kind kind, Value value) {
    if (kind == KIND_REFERENCE) return (jvalue){.l = jni_result(thread, value_get_object(value))};
    return (jvalue){.j = value.as_long};
}

static Value from_native(Kind kind, jvalue value) {
    if (kind == KIND_REFERENCE) return value_object(jni_object(value.l));
    return kind == KIND_BOOLEAN ? value_int(value.z != 0) : value_load(&value, kind);
}

// ---- Calls

// One of the two is set, unless the method has no parameters.
typedef struct {
    va_list *list;
    const jvalue *array;
} Arguments;

static jvalue next_argument(Arguments *arguments, Kind kind) {
    if (!arguments->list) return *arguments->array++;
    switch (kind) {
    case KIND_REFERENCE: return (jvalue){.l = va_arg(*arguments->list, jobject)};
    case KIND_LONG: return (jvalue){.j = va_arg(*arguments->list, jlong)};
    case KIND_DOUBLE: return (jvalue){.d = va_arg(*arguments->list, double)};
    case KIND_FLOAT: return (jvalue){.f = (jfloat)va_arg(*arguments->list, double)};
    default: return (jvalue){.i = va_arg(*arguments->list, int)};
    }
}

static Value run(Thread *thread, Method *method, Object *receiver, Arguments arguments) {
    Value slots[method->argument_slots + 1];
    int count = 0;
    if (!method_is_static(method)) slots[count++] = value_object(receiver);
    Text descriptor = method_descriptor(method);
    for (Text type = {0}; descriptor_next_parameter(descriptor, &type);) {
        Kind kind = descriptor_kind(type);
        slots[count++] = from_native(kind, next_argument(&arguments, kind));
        if (kind_info[kind].slots == 2) slots[count++] = NO_VALUE;
    }
    return upcall(thread, method, slots);
}

typedef enum { CALL_VIRTUAL, CALL_NONVIRTUAL, CALL_STATIC } CallKind;

static Method *select_target(Thread *thread, CallKind kind, jobject receiver, Method *method) {
    // Getting the identifier began to initialize the class. Waiting for that to end could deadlock.
    if (kind == CALL_STATIC) return method;
    if (!jni_object(receiver)) {
        throw_plain(thread, KNOWN_NullPointerException);
        return NULL;
    }
    if (kind == CALL_NONVIRTUAL || method->is_initializer || method->access & (ACC_PRIVATE | ACC_FINAL))
        return method;
    return select_method(thread, object_class(jni_object(receiver)), method);
}

static jvalue call(JNIEnv *environment, CallKind kind, jobject receiver, jmethodID id, Arguments arguments) {
    JNI_ENTER_THROWING(environment);
    Method *method = select_target(thread, kind, receiver, (Method *)id);
    if (!method) return (jvalue){.j = 0};
    Value result = run(thread, method, kind == CALL_STATIC ? NULL : jni_object(receiver), arguments);
    return exception_pending(thread) ? (jvalue){.j = 0} : to_native(thread, method->result_kind, result);
}

jobject jni_AllocObject(JNIEnv *environment, jclass type) {
    JNI_ENTER_THROWING(environment);
    return jni_result(thread, reflection_allocate_instance(thread, jni_class(type)));
}

static jvalue construct(JNIEnv *environment, jclass type, jmethodID constructor, Arguments arguments) {
    JNI_ENTER_THROWING(environment);
    jobject object = jni_result(thread, reflection_allocate_instance(thread, jni_class(type)));
    if (object) run(thread, (Method *)constructor, jni_object(object), arguments);
    if (!exception_pending(thread)) return (jvalue){.l = object};
    local_reference_delete(thread, (Ref *)object);
    return (jvalue){.l = NULL};
}

// The three ways to pass arguments. `expression` makes the call with `method` and `arguments`; `FINISH`
// returns its result; the rest are the parameters between the environment and the method.
#define DEFINE_FORMS(name, CType, FINISH, member, expression, ...)                                 \
    CType jni_##name(JNIEnv *environment, __VA_ARGS__, jmethodID method, ...) {                    \
        va_list list;                                                                              \
        va_start(list, method);                                                                    \
        Arguments arguments = {.list = &list};                                                     \
        jvalue result = expression;                                                                \
        va_end(list);                                                                              \
        FINISH result.member;                                                                      \
    }                                                                                              \
    CType jni_##name##V(JNIEnv *environment, __VA_ARGS__, jmethodID method, va_list given) {       \
        va_list list;                                                                              \
        va_copy(list, given);                                                                      \
        Arguments arguments = {.list = &list};                                                     \
        jvalue result = expression;                                                                \
        va_end(list);                                                                              \
        FINISH result.member;                                                                      \
    }                                                                                              \
    CType jni_##name##A(JNIEnv *environment, __VA_ARGS__, jmethodID method, const jvalue *array) { \
        Arguments arguments = {.array = array};                                                    \
        FINISH expression.member;                                                                  \
    }

#define DEFINE_CALLS(Type, CType, FINISH, member)                                               \
    DEFINE_FORMS(Call##Type##Method, CType, FINISH, member,                                     \
                 call(environment, CALL_VIRTUAL, object, method, arguments), jobject object)    \
    DEFINE_FORMS(CallNonvirtual##Type##Method, CType, FINISH, member,                           \
                 call(environment, CALL_NONVIRTUAL, object, method, arguments), jobject object, \
                 UNUSED jclass type)                                                            \
    DEFINE_FORMS(CallStatic##Type##Method, CType, FINISH, member,                               \
                 call(environment, CALL_STATIC, NULL, method, arguments), UNUSED jclass type)

#define AS_CALLS(Type, CType, kind, member) DEFINE_CALLS(Type, CType, return, member)
JNI_TYPES(AS_CALLS)
DEFINE_CALLS(Void, void, (void), j)
DEFINE_FORMS(NewObject, jobject, return, l, construct(environment, type, method, arguments), jclass type)

// ---- Fields

// A static field ignores the class that it is named with, which may be a subclass of its holder.
static void *field_address(jobject object, const Field *field) {
    return (char *)(field->access & ACC_STATIC ? class_mirror(field->holder) : jni_object(object)) +
           field->offset;
}

static jvalue get_field(JNIEnv *environment, jobject object, jfieldID id, Kind kind) {
    JNI_ENTER(environment);
    void *address = field_address(object, (Field *)id);
    if (kind != KIND_REFERENCE) return to_native(thread, kind, value_load(address, kind));
    // The field may be a Reference's referent.
    return (jvalue){.l = jni_result(thread, heap_load_weak(address))};
}

static void set_field(JNIEnv *environment, jobject object, jfieldID id, Kind kind, jvalue value) {
    JNI_ENTER(environment);
    void *address = field_address(object, (Field *)id);
    if (kind == KIND_REFERENCE)
        heap_store(address, jni_object(value.l));
    else
        value_store(address, kind, value_load(&value, kind));
}

#define DEFINE_ACCESSORS(name, CType, kind, member)                                        \
    CType jni_Get##name(JNIEnv *environment, jobject object, jfieldID field) {             \
        return get_field(environment, object, field, kind).member;                         \
    }                                                                                      \
    void jni_Set##name(JNIEnv *environment, jobject object, jfieldID field, CType value) { \
        set_field(environment, object, field, kind, (jvalue){.member = value});            \
    }

#define AS_ACCESSORS(Type, CType, kind, member)        \
    DEFINE_ACCESSORS(Type##Field, CType, kind, member) \
    DEFINE_ACCESSORS(Static##Type##Field, CType, kind, member)
JNI_TYPES(AS_ACCESSORS)
