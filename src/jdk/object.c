// The natives that every program leans on: those of Object, identity hashes, copying arrays, interning
// strings, and the bits of floating-point numbers.
#include "jdk/builtins.h"
#include "objects/objects.h"
#include "objects/strings.h"
#include "runtime/jni_bridge.h"
#include "thread/throw.h"

static int32_t identity_hash(Object *object) { return object ? object_identity_hash(object) : 0; }

JNIEXPORT jint JVM_IHashCode(JNIEnv *environment, jobject object) {
    JNI_ENTER(environment);
    return identity_hash(jni_object(object));
}

JNIEXPORT jstring JVM_InternString(JNIEnv *environment, jstring string) {
    JNI_ENTER(environment);
    return string ? jni_local(thread, string_intern(thread, jni_handle(string))) : NULL;
}

JNIEXPORT void JVM_ArrayCopy(JNIEnv *environment, UNUSED jclass system, jobject from, jint from_index,
                             jobject to, jint to_index, jint count) {
    JNI_ENTER(environment);
    array_copy(thread, jni_handle(from), from_index, jni_handle(to), to_index, count);
}

// JLS 12.6.1: an object becomes finalizable when Object's constructor has run.
static Value construct(Thread *thread, Value *arguments) {
    Object *object = value_get_object(arguments[0]);
    if (UNLIKELY(object_class(object)->has_finalizer)) object_register_finalizer(thread, object);
    return NO_VALUE;
}

static Value get_class(UNUSED Thread *thread, Value *arguments) {
    return (Value){.bits = object_class(value_get_object(arguments[0]))->mirror->bits};
}

static Value hash_code(UNUSED Thread *thread, Value *arguments) {
    return value_int(identity_hash(value_get_object(arguments[0])));
}

static Value clone_object(Thread *thread, Value *arguments) {
    const Class *type = object_class(value_get_object(arguments[0]));
    if (LIKELY(class_is_array(type) || (type->is_cloneable && type->layout != LAYOUT_REFERENCE)))
        return value_object(object_clone(thread, argument_handle(arguments, 0)));
    SCOPED_ARENA(arena);
    throw_new(thread, KNOWN_CloneNotSupportedException, "%s", class_external_name(&arena, type));
    return NO_VALUE;
}

static Value copy_array(Thread *thread, Value *arguments) {
    array_copy(thread, argument_handle(arguments, 0), arguments[1].as_int, argument_handle(arguments, 2),
               arguments[3].as_int, arguments[4].as_int);
    return NO_VALUE;
}

static Value intern(Thread *thread, Value *arguments) {
    return value_object(string_intern(thread, argument_handle(arguments, 0)));
}

// Floating-point values travel as their bits already.
static Value same_bits(UNUSED Thread *thread, Value *arguments) { return arguments[0]; }

void object_add_builtins(void) {
    static const Builtin of_object[] = {{"<init>", "()V", construct},
                                        {"getClass", NULL, get_class},
                                        {"hashCode", NULL, hash_code},
                                        {"clone", NULL, clone_object}};
    static const Builtin of_system[] = {{"arraycopy", NULL, copy_array},
                                        {"identityHashCode", NULL, hash_code}};
    static const Builtin of_string[] = {{"intern", NULL, intern}};
    static const Builtin of_float[] = {{"floatToRawIntBits", NULL, same_bits},
                                       {"intBitsToFloat", NULL, same_bits}};
    static const Builtin of_double[] = {{"doubleToRawLongBits", NULL, same_bits},
                                        {"longBitsToDouble", NULL, same_bits}};
    ADD_BUILTINS("java/lang/Object", of_object);
    ADD_BUILTINS("java/lang/System", of_system);
    ADD_BUILTINS("java/lang/String", of_string);
    ADD_BUILTINS("java/lang/Float", of_float);
    ADD_BUILTINS("java/lang/Double", of_double);
}
