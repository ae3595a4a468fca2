// What java.lang.Class asks about a class: its name, flags, supertypes and attributes.
#include "jdk/builtins.h"
#include "jdk/reflection.h"
#include "objects/strings.h"
#include "runtime/jni_bridge.h"

static Object *initialize_name(Thread *thread, const Class *type) {
    SCOPED_ARENA(arena);
    Object *name = string_intern_text(thread, text_of(class_external_name(&arena, type)));
    if (name) SET_KNOWN_REFERENCE(class_mirror(type), Class, name, name);
    return name;
}

JNIEXPORT jstring JVM_InitClassName(JNIEnv *environment, jclass type) {
    JNI_ENTER(environment);
    return jni_local(thread, initialize_name(thread, jni_class(type)));
}

JNIEXPORT jint JVM_GetClassAccessFlags(JNIEnv *environment, jclass type) {
    JNI_ENTER(environment);
    return jni_class(type)->access;
}

JNIEXPORT jboolean JVM_IsHiddenClass(JNIEnv *environment, jclass type) {
    JNI_ENTER(environment);
    return jni_class(type)->is_hidden;
}

JNIEXPORT jboolean JVM_IsRecord(JNIEnv *environment, jclass type) {
    JNI_ENTER(environment);
    return jni_class(type)->is_record;
}

JNIEXPORT jint JVM_GetClassFileVersion(JNIEnv *environment, jclass type) {
    JNI_ENTER(environment);
    const Shape *shape = class_present_pool(jni_class(type)).shape;
    return shape ? (jint)((uint32_t)shape->minor_version << 16 | shape->major_version) : NEWEST_MAJOR_VERSION;
}

JNIEXPORT jobjectArray JVM_GetClassInterfaces(JNIEnv *environment, jclass mirror) {
    JNI_ENTER(environment);
    const Class *type = jni_class(mirror);
    return jni_local(thread, reflection_mirrors(thread, type->interfaces, type->interface_count));
}

JNIEXPORT jstring JVM_GetClassSignature(JNIEnv *environment, jclass mirror) {
    JNI_ENTER(environment);
    const Class *type = jni_class(mirror);
    return type->shape ? jni_local(thread, reflection_signature(thread, class_attributes(type))) : NULL;
}

static jbyteArray attribute_bytes(JNIEnv *environment, jclass mirror, AnnotationAttribute kind) {
    JNI_ENTER(environment);
    const Class *type = jni_class(mirror);
    if (!type->shape) return NULL;
    return jni_local(thread, reflection_annotations(thread, class_attributes(type), kind));
}

JNIEXPORT jbyteArray JVM_GetClassAnnotations(JNIEnv *environment, jclass type) {
    return attribute_bytes(environment, type, ANNOTATIONS);
}

JNIEXPORT jbyteArray JVM_GetClassTypeAnnotations(JNIEnv *environment, jclass type) {
    return attribute_bytes(environment, type, TYPE_ANNOTATIONS);
}

// The queries that programs repeat.

static Value is_instance(UNUSED Thread *thread, Value *arguments) {
    const Object *object = value_get_object(arguments[1]);
    return value_int(object && class_is_subtype(object_class(object), argument_class(arguments, 0)));
}

static Value is_assignable_from(Thread *thread, Value *arguments) {
    if (!require_argument(thread, arguments, 1)) return NO_VALUE;
    return value_int(class_is_subtype(argument_class(arguments, 1), argument_class(arguments, 0)));
}

static Value get_superclass(UNUSED Thread *thread, Value *arguments) {
    const Class *type = argument_class(arguments, 0);
    return value_object(class_is_interface(type) ? NULL : mirror_or_null(type->super));
}

static Value is_hidden(UNUSED Thread *thread, Value *arguments) {
    return value_int(argument_class(arguments, 0)->is_hidden);
}

static Value init_class_name(Thread *thread, Value *arguments) {
    return value_object(initialize_name(thread, argument_class(arguments, 0)));
}

static Value get_access_flags(UNUSED Thread *thread, Value *arguments) {
    return value_int(argument_class(arguments, 0)->access);
}

void class_queries_add_builtins(void) {
    static const Builtin of_class[] = {
        {"isInstance", NULL, is_instance},        {"isAssignableFrom", NULL, is_assignable_from},
        {"getSuperclass", NULL, get_superclass},  {"isHidden", NULL, is_hidden},
        {"initClassName", NULL, init_class_name},
    };
    static const Builtin of_reflection[] = {{"getClassAccessFlags", NULL, get_access_flags}};
    ADD_BUILTINS("java/lang/Class", of_class);
    ADD_BUILTINS("jdk/internal/reflect/Reflection", of_reflection);
}
