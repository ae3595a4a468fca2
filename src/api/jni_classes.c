// JNI's functions that find and describe classes, and name their members.
#include "api/jni_functions.h"

#include "jdk/reflection.h"
#include "loader/invoke.h"
#include "loader/modules.h"
#include "loader/resolve.h"
#include "runtime/backtrace.h"
#include "runtime/natives.h"
#include "thread/throw.h"

#include <stdio.h>

// ---- Classes

jclass jni_DefineClass(JNIEnv *environment, const char *name, jobject loader, const jbyte *file, jsize size) {
    JNI_ENTER_THROWING(environment);
    ClassDefinition definition = {.loader = loader_of(jni_object(loader)),
                                  .name = optional_text(name),
                                  .file = (const uint8_t *)file,
                                  .size = (size_t)MAXIMUM(size, 0)};
    return jni_class_result(thread, loader_define(thread, &definition));
}

// That of the running native method's class. JNI_OnLoad counts as a method of the class that loads the
// library, and a thread without Java frames has the system class loader. NULL if that throws.
static Loader *loader_for_native_code(Thread *thread) {
    Class *caller = caller_class(thread, 0);
    if (!caller) {
        Object *loader = system_class_loader(thread);
        return exception_pending(thread) ? NULL : loader_of(loader);
    }
    if (caller != known_classes[KNOWN_NativeLibraries]) return caller->loader;
    Value mirror = invoke_static(thread, KNOWN_NativeLibraries, "getFromClass", "()Ljava/lang/Class;");
    if (exception_pending(thread)) return NULL;
    return mirror.bits ? mirror_class(value_get_object(mirror))->loader : boot_loader;
}

static Class *find_class(Thread *thread, Text name) {
    HANDLE_SCOPE(thread);
    Loader *loader = loader_for_native_code(thread);
    if (!loader) return NULL;
    // HotSpot also takes the descriptor of a class, and libraries have come to rely on that.
    if (name.length > 2 && name.bytes[0] == 'L' && name.bytes[name.length - 1] == ';')
        name = descriptor_class_name(name);
    Class *type = loader_require(thread, loader, name);
    return type && class_initialize(thread, type) ? type : NULL;
}

jclass jni_FindClass(JNIEnv *environment, const char *name) {
    JNI_ENTER_THROWING(environment);
    if (name) return jni_class_result(thread, find_class(thread, text_of(name)));
    throw_new(thread, KNOWN_NoClassDefFoundError, "No class name given");
    return NULL;
}

jclass jni_GetObjectClass(JNIEnv *environment, jobject object) {
    JNI_ENTER(environment);
    return jni_class_result(thread, object_class(jni_object(object)));
}

jclass jni_GetSuperclass(JNIEnv *environment, jclass mirror) {
    JNI_ENTER(environment);
    Class *type = jni_class(mirror);
    return class_is_interface(type) || class_is_primitive(type) ? NULL
                                                                : jni_class_result(thread, type->super);
}

jboolean jni_IsAssignableFrom(JNIEnv *environment, jclass type, jclass super) {
    JNI_ENTER(environment);
    return jni_class(type) == jni_class(super) || class_is_subtype(jni_class(type), jni_class(super));
}

jboolean jni_IsInstanceOf(JNIEnv *environment, jobject reference, jclass type) {
    JNI_ENTER(environment);
    Object *object = jni_object(reference);
    return !object || class_is_subtype(object_class(object), jni_class(type));
}

jboolean jni_IsVirtualThread(JNIEnv *environment, jobject reference) {
    JNI_ENTER(environment);
    return object_is_known(jni_object(reference), KNOWN_VirtualThread);
}

jobject jni_GetModule(JNIEnv *environment, jclass mirror) {
    JNI_ENTER_THROWING(environment);
    Object *object = jni_object(mirror);
    if (object_is_known(object, KNOWN_Class))
        return jni_result(thread, KNOWN_REFERENCE(object, Class, module));
    if (object)
        throw_new(thread, KNOWN_IllegalArgumentException, "Invalid class");
    else
        throw_new(thread, KNOWN_NullPointerException, "class is null");
    return NULL;
}

// ---- Methods and fields

static Method *find_method(Class *type, Text name, Text descriptor) {
    if (class_is_primitive(type)) return NULL;
    return text_starts_with(name, TEXT("<")) ? class_find_method(type, name, descriptor)
                                             : lookup_method(type, name, descriptor);
}

static jmethodID method_id(JNIEnv *environment, jclass mirror, const char *name, const char *descriptor,
                           bool is_static) {
    JNI_ENTER_THROWING(environment);
    Class *type = jni_class(mirror);
    if (!class_initialize(thread, type)) return NULL;
    if (!name) name = "<init>";
    Method *method = find_method(type, text_of(name), text_of(descriptor));
    if (method && method_is_static(method) == is_static) return (jmethodID)method;
    throw_new(thread, KNOWN_NoSuchMethodError, "%sL%s;.%s%s", is_static ? "static " : "", type->name.bytes,
              name, descriptor);
    return NULL;
}

jmethodID jni_GetMethodID(JNIEnv *environment, jclass type, const char *name, const char *descriptor) {
    return method_id(environment, type, name, descriptor, false);
}

jmethodID jni_GetStaticMethodID(JNIEnv *environment, jclass type, const char *name, const char *descriptor) {
    return method_id(environment, type, name, descriptor, true);
}

// Unlike resolution, this looks past a field of the wrong sort.
static Field *find_field(Class *type, Text name, Text descriptor, bool is_static) {
    for (; type && type->shape; type = type->super) {
        Field *field = lookup_field(type, name, descriptor);
        if (!field || !!(field->access & ACC_STATIC) == is_static) return field;
    }
    return NULL;
}

static jfieldID field_id(JNIEnv *environment, jclass mirror, const char *name, const char *descriptor,
                         bool is_static) {
    JNI_ENTER_THROWING(environment);
    Class *type = jni_class(mirror);
    if (!class_initialize(thread, type)) return NULL;
    Field *field = find_field(type, text_of(name), text_of(descriptor), is_static);
    if (field) return (jfieldID)field;
    SCOPED_ARENA(arena);
    if (is_static)
        throw_new(thread, KNOWN_NoSuchFieldError, "%s", name);
    else
        throw_new(thread, KNOWN_NoSuchFieldError, "%s.%s %s", class_external_name(&arena, type), name,
                  descriptor);
    return NULL;
}

jfieldID jni_GetFieldID(JNIEnv *environment, jclass type, const char *name, const char *descriptor) {
    return field_id(environment, type, name, descriptor, false);
}

jfieldID jni_GetStaticFieldID(JNIEnv *environment, jclass type, const char *name, const char *descriptor) {
    return field_id(environment, type, name, descriptor, true);
}

jmethodID jni_FromReflectedMethod(JNIEnv *environment, jobject executable) {
    JNI_ENTER_THROWING(environment);
    Method *method = reflection_method(jni_object(executable));
    return class_initialize(thread, method->holder) ? (jmethodID)method : NULL;
}

jfieldID jni_FromReflectedField(JNIEnv *environment, jobject reflected) {
    JNI_ENTER_THROWING(environment);
    Field *field = reflection_field(jni_object(reflected));
    return class_initialize(thread, field->holder) ? (jfieldID)field : NULL;
}

jobject jni_ToReflectedMethod(JNIEnv *environment, UNUSED jclass type, jmethodID method,
                              UNUSED jboolean is_static) {
    JNI_ENTER_THROWING(environment);
    return jni_result(thread, reflection_new_method(thread, (Method *)method));
}

jobject jni_ToReflectedField(JNIEnv *environment, UNUSED jclass type, jfieldID field,
                             UNUSED jboolean is_static) {
    JNI_ENTER_THROWING(environment);
    return jni_result(thread, reflection_new_field(thread, (Field *)field));
}

// ---- Native methods

static void throw_not_registrable(Thread *thread, Class *type, const JNINativeMethod *wanted, bool exists) {
    SCOPED_ARENA(arena);
    Text descriptor = text_of(wanted->signature);
    const char *name = descriptor_is_valid_method(descriptor)
                           ? signature_external_name(&arena, type, text_of(wanted->name), descriptor)
                           : arena_format(&arena, "%s%s", wanted->name, wanted->signature);
    throw_new(thread, KNOWN_NoSuchMethodError, "Method '%s' %s", name,
              exists ? "is not declared as native" : "name or signature does not match");
}

static void warn_if_foreign(Thread *thread, const Method *method) {
    const Class *holder = method->holder, *caller = caller_class(thread, 0);
    if (!loader_is_of_the_jdk(holder->loader) || !module_is_named(class_module(holder))) return;
    if (!options.print_warnings || (caller && caller->loader == holder->loader)) return;
    SCOPED_ARENA(arena);
    fprintf(stderr,
            "Warning: Re-registering of platform native method: %s.%.*s%.*s from code in a different "
            "classloader\n",
            class_external_name(&arena, holder), TEXT_ARGUMENTS(method_name(method)),
            TEXT_ARGUMENTS(method_descriptor(method)));
}

jint jni_RegisterNatives(JNIEnv *environment, jclass mirror, const JNINativeMethod *methods, jint count) {
    JNI_ENTER_THROWING(environment);
    Class *type = jni_class(mirror);
    if (!class_link(thread, type)) return JNI_ERR;
    for (jint i = 0; i < count; i++) {
        Method *method = find_method(type, text_of(methods[i].name), text_of(methods[i].signature));
        if (method) method = native_behind_wrapper(method);
        if (!method || !(method->access & ACC_NATIVE)) {
            throw_not_registrable(thread, type, &methods[i], method != NULL);
            return JNI_ERR;
        }
        warn_if_foreign(thread, method);
        native_register(method, methods[i].fnPtr);
    }
    return JNI_OK;
}

jint jni_UnregisterNatives(JNIEnv *environment, jclass mirror) {
    JNI_ENTER(environment);
    Class *type = jni_class(mirror);
    for (Method *method = type->methods; method < type->methods + type->method_count; method++)
        if (method->access & ACC_NATIVE && method->body) native_register(method, NULL);
    return JNI_OK;
}
