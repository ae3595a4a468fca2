// JNI's functions that call methods, make objects, and read and write fields.
#include "api/jni_calls.h"

#include "base/events.h"
#include "jdk/reflection.h"
#include "loader/resolve.h"
#include "objects/objects.h"
#include "thread/throw.h"
#include "thread/upcall.h"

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

jvalue jni_next_argument(JniArguments *arguments, Kind kind) {
    if (!arguments->list) return *arguments->array++;
    switch (kind) {
    case KIND_REFERENCE: return (jvalue){.l = va_arg(*arguments->list, jobject)};
    case KIND_LONG: return (jvalue){.j = va_arg(*arguments->list, jlong)};
    case KIND_DOUBLE: return (jvalue){.d = va_arg(*arguments->list, double)};
    case KIND_FLOAT: return (jvalue){.f = (jfloat)va_arg(*arguments->list, double)};
    default: return (jvalue){.i = va_arg(*arguments->list, int)};
    }
}

static Value run(Thread *thread, Method *method, Object *receiver, JniArguments arguments) {
    Value slots[method->argument_slots + 1];
    int count = 0;
    if (!method_is_static(method)) slots[count++] = value_object(receiver);
    Text descriptor = method_descriptor(method);
    for (Text type = {0}; descriptor_next_parameter(descriptor, &type);) {
        Kind kind = descriptor_kind(type);
        slots[count++] = from_native(kind, jni_next_argument(&arguments, kind));
        if (kind_info[kind].slots == 2) slots[count++] = NO_VALUE;
    }
    return upcall(thread, method, slots);
}

static Method *select_target(Thread *thread, JniCallKind kind, jobject receiver, Method *method) {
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

jobject jni_AllocObject(JNIEnv *environment, jclass type) {
    JNI_ENTER_THROWING(environment);
    return jni_result(thread, reflection_allocate_instance(thread, jni_class(type)));
}

static jobject construct(Thread *thread, const JniCall *call) {
    jobject object = jni_result(thread, reflection_allocate_instance(thread, jni_class(call->type)));
    if (object) run(thread, (Method *)call->method, jni_object(object), call->arguments);
    if (!exception_pending(thread)) return object;
    local_reference_delete(thread, (Ref *)object);
    return NULL;
}

jvalue jni_call(JNIEnv *environment, const JniCall *call) {
    JNI_ENTER_THROWING(environment);
    if (call->kind == CALL_NEW) return (jvalue){.l = construct(thread, call)};
    Method *method = select_target(thread, call->kind, call->receiver, (Method *)call->method);
    if (!method) return (jvalue){.j = 0};
    Value result = run(thread, method, jni_object(call->receiver), call->arguments);
    return exception_pending(thread) ? (jvalue){.j = 0} : to_native(thread, method->result_kind, result);
}

#define AS_CALLS(Type, CType, kind, member) JNI_DEFINE_CALLS(jni_, Type, CType, kind, return, member)
JNI_TYPES(AS_CALLS)
JNI_DEFINE_OTHER_CALLS(jni_)

// ---- Fields

// A static field ignores the class that it is named with, which may be a subclass of its holder.
static void *field_address(jobject object, const Field *field) {
    return (char *)(field->access & ACC_STATIC ? class_mirror(field->holder) : jni_object(object)) +
           field->offset;
}

static jvalue get_field(JNIEnv *environment, jobject object, jfieldID id, Kind kind) {
    JNI_ENTER(environment);
    EVENT(FieldUsedNatively, thread, (Field *)id, object, NULL);
    void *address = field_address(object, (Field *)id);
    if (kind != KIND_REFERENCE) return to_native(thread, kind, value_load(address, kind));
    // The field may be a Reference's referent.
    return (jvalue){.l = jni_result(thread, heap_load_weak(address))};
}

static void set_field(JNIEnv *environment, jobject object, jfieldID id, Kind kind, jvalue value) {
    JNI_ENTER(environment);
    EVENT(FieldUsedNatively, thread, (Field *)id, object, &value);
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
