// java.lang.reflect.Array.
#include "jdk/builtins.h"
#include "jdk/reflection.h"
#include "loader/invoke.h"
#include "objects/objects.h"
#include "runtime/jni_bridge.h"
#include "thread/throw.h"

static bool check_array(Thread *thread, const Object *array) {
    if (!array)
        throw_plain(thread, KNOWN_NullPointerException);
    else if (!class_is_array(object_class(array)))
        throw_new(thread, KNOWN_IllegalArgumentException, "Argument is not an array");
    else
        return true;
    return false;
}

static bool check_primitive_array(Thread *thread, const Object *array) {
    if (!check_array(thread, array)) return false;
    if (object_class(array)->layout == LAYOUT_PRIMITIVE_ARRAY) return true;
    throw_new(thread, KNOWN_IllegalArgumentException, "Argument is not an array of primitive type");
    return false;
}

static Kind element_kind(const Object *array) { return class_kind(object_class(array)->component); }

static void *element_address(Thread *thread, Object *array, int32_t index) {
    const Class *type = object_class(array);
    if ((uint32_t)index < (uint32_t)array_length(array))
        return (char *)array + type->instance_size + ((size_t)index << type->element_shift);
    throw_plain(thread, KNOWN_ArrayIndexOutOfBoundsException);
    return NULL;
}

static int32_t get_length(Thread *thread, const Object *array) {
    return check_array(thread, array) ? array_length(array) : 0;
}

static Object *get_element(Thread *thread, Object *array, int32_t index) {
    void *address = check_array(thread, array) ? element_address(thread, array, index) : NULL;
    if (!address) return NULL;
    Kind kind = element_kind(array);
    return kind == KIND_REFERENCE ? ref_decode(*(Ref *)address)
                                  : invoke_box(thread, kind, value_load(address, kind));
}

static void set_primitive(Thread *thread, Object *array, int32_t index, Kind kind, Value value) {
    void *address = element_address(thread, array, index);
    if (address && reflection_widen(thread, kind, element_kind(array), &value))
        value_store(address, element_kind(array), value);
}

static void set_element(Thread *thread, Object *array, int32_t index, Object *element) {
    if (!check_array(thread, array)) return;
    if (element_kind(array) != KIND_REFERENCE) {
        Value value = NO_VALUE;
        Kind kind = object_unbox(element, &value);
        if (element)
            set_primitive(thread, array, index, kind, value);
        else
            throw_plain(thread, KNOWN_IllegalArgumentException);
        return;
    }
    Ref *slot = element_address(thread, array, index);
    if (!slot) return;
    if (element && !class_is_subtype(object_class(element), object_class(array)->component))
        throw_new(thread, KNOWN_IllegalArgumentException, "array element type mismatch");
    else
        heap_store(slot, element);
}

// Checks the lengths, and gives the class with that many dimensions more than `mirror`'s.
static Class *array_class_for(Thread *thread, const Object *mirror, int dimensions, const int32_t *lengths) {
    Class *type = mirror_class(mirror);
    for (int level = 0; level < dimensions; level++) {
        if (lengths[level] >= 0) continue;
        throw_new(thread, KNOWN_NegativeArraySizeException, "%d", lengths[level]);
        return NULL;
    }
    size_t existing = class_is_array(type) ? strspn(type->name.bytes, "[") : 0;
    if (type == primitive_classes[KIND_VOID] || existing + (size_t)dimensions > ARRAY_DIMENSION_LIMIT) {
        throw_plain(thread, KNOWN_IllegalArgumentException);
        return NULL;
    }
    for (int level = 0; type && level < dimensions; level++) type = class_array_of(thread, type);
    return type;
}

static Object *new_array(Thread *thread, const Object *component, int32_t length) {
    if (!component) {
        throw_plain(thread, KNOWN_NullPointerException);
        return NULL;
    }
    Class *type = mirror_class(component)->array_class;
    if (!type) type = array_class_for(thread, component, 1, &length);
    return type ? array_new(thread, type, length) : NULL;
}

JNIEXPORT jint JVM_GetArrayLength(JNIEnv *environment, jobject array) {
    JNI_ENTER(environment);
    return get_length(thread, jni_object(array));
}

JNIEXPORT jobject JVM_GetArrayElement(JNIEnv *environment, jobject array, jint index) {
    JNI_ENTER(environment);
    return jni_local(thread, get_element(thread, jni_object(array), index));
}

JNIEXPORT void JVM_SetArrayElement(JNIEnv *environment, jobject array, jint index, jobject element) {
    JNI_ENTER(environment);
    set_element(thread, jni_object(array), index, jni_object(element));
}

// The library's type codes are those of `newarray`, as Kinds are.
JNIEXPORT jvalue JVM_GetPrimitiveArrayElement(JNIEnv *environment, jobject reference, jint index, jint kind) {
    JNI_ENTER(environment);
    Object *array = jni_object(reference);
    jvalue result = {.j = 0};
    void *address = check_primitive_array(thread, array) ? element_address(thread, array, index) : NULL;
    if (!address) return result;
    Value value = value_load(address, element_kind(array));
    if (reflection_widen(thread, element_kind(array), kind, &value)) value_store(&result, kind, value);
    return result;
}

JNIEXPORT void JVM_SetPrimitiveArrayElement(JNIEnv *environment, jobject array, jint index, jvalue value,
                                            unsigned char kind) {
    JNI_ENTER(environment);
    if (check_primitive_array(thread, jni_object(array)))
        set_primitive(thread, jni_object(array), index, kind, value_load(&value, kind));
}

JNIEXPORT jobject JVM_NewArray(JNIEnv *environment, jclass component, jint length) {
    JNI_ENTER(environment);
    return jni_local(thread, new_array(thread, jni_object(component), length));
}

JNIEXPORT jobject JVM_NewMultiArray(JNIEnv *environment, jclass element, jintArray length_array) {
    JNI_ENTER(environment);
    if (!jni_object(element) || !jni_object(length_array)) {
        throw_plain(thread, KNOWN_NullPointerException);
        return NULL;
    }
    int32_t lengths[ARRAY_DIMENSION_LIMIT], dimensions = array_length(jni_object(length_array));
    if (dimensions == 0 || dimensions > ARRAY_DIMENSION_LIMIT) {
        throw_plain(thread, KNOWN_IllegalArgumentException);
        return NULL;
    }
    memcpy(lengths, ARRAY_ELEMENTS(int32_t, jni_object(length_array)), (size_t)dimensions * sizeof *lengths);
    Class *type = array_class_for(thread, jni_object(element), dimensions, lengths);
    return type ? jni_local(thread, array_new_multi(thread, type, dimensions, lengths)) : NULL;
}

static Value builtin_get_length(Thread *thread, Value *arguments) {
    return value_int(get_length(thread, value_get_object(arguments[0])));
}

static Value builtin_get(Thread *thread, Value *arguments) {
    return value_object(get_element(thread, value_get_object(arguments[0]), arguments[1].as_int));
}

static Value builtin_set(Thread *thread, Value *arguments) {
    set_element(thread, value_get_object(arguments[0]), arguments[1].as_int, value_get_object(arguments[2]));
    return NO_VALUE;
}

static Value builtin_new_array(Thread *thread, Value *arguments) {
    return value_object(new_array(thread, value_get_object(arguments[0]), arguments[1].as_int));
}

void arrays_add_builtins(void) {
    static const Builtin builtins[] = {
        {"newArray", NULL, builtin_new_array},
        {"getLength", NULL, builtin_get_length},
        {"get", NULL, builtin_get},
        {"set", NULL, builtin_set},
    };
    ADD_BUILTINS("java/lang/reflect/Array", builtins);
}
