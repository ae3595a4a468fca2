#include "jdk/reflection/reflective_calls.h"

#include "jdk/builtins.h"
#include "jdk/reflection.h"
#include "loader/invoke.h"
#include "loader/resolve.h"
#include "objects/objects.h"
#include "runtime/jni_bridge.h"
#include "thread/throw.h"
#include "thread/upcall.h"

static bool throw_mismatch(Thread *thread) {
    throw_new(thread, KNOWN_IllegalArgumentException, "argument type mismatch");
    return false;
}

bool value_widen(Kind from, Kind to, Value *value) {
    if (from == to) return true;
    if (!kind_widens(from, to)) return false;
    int64_t whole = from == KIND_LONG ? value->as_long : value->as_int;
    if (to == KIND_LONG) *value = value_long(whole);
    if (to == KIND_FLOAT) *value = value_float((float)whole);
    if (to == KIND_DOUBLE) *value = value_double(from == KIND_FLOAT ? value->as_float : (double)whole);
    return true;
}

bool reflection_widen(Thread *thread, Kind from, Kind to, Value *value) {
    return value_widen(from, to, value) || throw_mismatch(thread);
}

// Checks and unboxes the elements of `given`, which may be null, into slots. Passes no safepoint unless it
// throws.
static bool unpack_arguments(Thread *thread, const Object *types, const Object *given, Value *slots) {
    int32_t count = given ? array_length(given) : 0;
    if (count != array_length(types)) {
        throw_new(thread, KNOWN_IllegalArgumentException, "wrong number of arguments: %d expected: %d", count,
                  array_length(types));
        return false;
    }
    for (int32_t index = 0; index < count; index++) {
        const Class *type = mirror_class(array_get_reference(types, index));
        const Object *argument = array_get_reference(given, index);
        Kind kind = class_kind(type);
        if (kind != KIND_REFERENCE) {
            if (!reflection_widen(thread, object_unbox(argument, slots), kind, slots)) return false;
        } else {
            if (argument && !class_is_subtype(object_class(argument), type)) return throw_mismatch(thread);
            *slots = value_object(argument);
        }
        slots += kind_info[kind].slots;
    }
    return true;
}

static Object *wrap_exception(Thread *thread) {
    throw_caused(thread, KNOWN_InvocationTargetException, NULL);
    return NULL;
}

static bool check_receiver(Thread *thread, const Object *receiver, const Class *holder) {
    if (receiver && class_is_subtype(object_class(receiver), holder)) return true;
    SCOPED_ARENA(arena);
    if (!receiver)
        throw_plain(thread, KNOWN_NullPointerException);
    else
        throw_new(thread, KNOWN_IllegalArgumentException, "object of type %s is not an instance of %s",
                  class_external_name(&arena, object_class(receiver)), class_external_name(&arena, holder));
    return false;
}

// The library's own accessor words its complaints a little differently, and a cold call must not show.
static Object *reject_call(Thread *thread, Handle member, Handle receiver, Handle given) {
    if (!member_is_cold(handle_get(member))) return NULL;
    exception_take(thread);
    return member_call_warm(thread, member, receiver, given);
}

static Object *invoke_method(Thread *thread, Handle reflected, Handle receiver, Handle given) {
    Method *method = reflection_method(handle_get(reflected));
    if (!class_initialize(thread, method->holder)) return NULL;
    bool has_receiver = !method_is_static(method);
    if (has_receiver) {
        if (!check_receiver(thread, handle_get(receiver), method->holder))
            return reject_call(thread, reflected, receiver, given);
        method = select_method(thread, object_class(handle_get(receiver)), method);
        if (!method) return wrap_exception(thread);
    }
    Value slots[method->argument_slots + 1];
    slots[0] = value_object(handle_get(receiver));
    const Object *types = KNOWN_REFERENCE(handle_get(reflected), ReflectMethod, parameterTypes);
    if (!unpack_arguments(thread, types, handle_get(given), slots + has_receiver))
        return reject_call(thread, reflected, receiver, given);
    Value result = upcall(thread, method, slots);
    if (exception_pending(thread)) return wrap_exception(thread);
    if (method->result_kind == KIND_VOID) return NULL;
    return method->result_kind == KIND_REFERENCE ? value_get_object(result)
                                                 : invoke_box(thread, method->result_kind, result);
}

// The library has refused abstract classes already.
static Object *new_instance(Thread *thread, Handle reflected, Handle given) {
    Method *constructor = reflection_method(handle_get(reflected));
    if (!class_initialize(thread, constructor->holder)) return NULL;
    Handle instance = handle_new(thread, object_new(thread, constructor->holder));
    if (exception_pending(thread)) return NULL;
    Value slots[constructor->argument_slots];
    slots[0] = value_object(handle_get(instance));
    const Object *types = KNOWN_REFERENCE(handle_get(reflected), ReflectConstructor, parameterTypes);
    if (!unpack_arguments(thread, types, handle_get(given), slots + 1))
        return reject_call(thread, reflected, NULL_HANDLE, given);
    upcall(thread, constructor, slots);
    return exception_pending(thread) ? wrap_exception(thread) : handle_get(instance);
}

JNIEXPORT jobject JVM_InvokeMethod(JNIEnv *environment, jobject method, jobject receiver,
                                   jobjectArray given) {
    JNI_ENTER(environment);
    return jni_local(thread,
                     invoke_method(thread, jni_handle(method), jni_handle(receiver), jni_handle(given)));
}

JNIEXPORT jobject JVM_NewInstanceFromConstructor(JNIEnv *environment, jobject constructor,
                                                 jobjectArray given) {
    JNI_ENTER(environment);
    return jni_local(thread, new_instance(thread, jni_handle(constructor), jni_handle(given)));
}

static Value builtin_invoke(Thread *thread, Value *arguments) {
    return value_object(invoke_method(thread, argument_handle(arguments, 0), argument_handle(arguments, 1),
                                      argument_handle(arguments, 2)));
}

static Value builtin_new_instance(Thread *thread, Value *arguments) {
    return value_object(new_instance(thread, argument_handle(arguments, 0), argument_handle(arguments, 1)));
}

void reflective_calls_add_builtins(void) {
    static const Builtin of_methods[] = {{"invoke0", NULL, builtin_invoke}};
    static const Builtin of_constructors[] = {{"newInstance0", NULL, builtin_new_instance}};
    ADD_BUILTINS("jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor", of_methods);
    ADD_BUILTINS("jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor", of_constructors);
}
