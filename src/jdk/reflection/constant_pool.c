// jdk.internal.reflect.ConstantPool, through which the library reads annotations. The object that stands
// for a pool is its class's mirror.
#include "jdk/reflection.h"
#include "loader/resolve.h"
#include "objects/strings.h"
#include "runtime/jni_bridge.h"
#include "thread/throw.h"

// Sets of tags.
#define TAG(name) (1u << CONSTANT_##name)
#define METHOD_TAGS (TAG(Methodref) | TAG(InterfaceMethodref))
#define MEMBER_TAGS (METHOD_TAGS | TAG(Fieldref))
#define ANY_TAG (~0u)

// The shape that holds the constant, if that has one of the tags. Changes the index to suit it.
static const Shape *checked_shape(Thread *thread, const Class *type, jint *index, uint32_t tags) {
    const Shape *shape = reflection_constant(type, index);
    if (!shape)
        throw_new(thread, KNOWN_IllegalArgumentException, "Constant pool index out of bounds");
    else if (!(tags >> shape_tag(shape, *index) & 1))
        throw_new(thread, KNOWN_IllegalArgumentException, "Wrong type at constant pool index");
    return exception_pending(thread) ? NULL : shape;
}

JNIEXPORT jobject JVM_GetClassConstantPool(JNIEnv *environment, jclass type) {
    JNI_ENTER(environment);
    if (!jni_class(type)->shape) return NULL;
    Handle pool = reflection_allocate(thread, KNOWN_ConstantPool);
    if (pool.slot) SET_KNOWN_REFERENCE(handle_get(pool), ConstantPool, constantPoolOop, jni_object(type));
    return (jobject)pool.slot;
}

JNIEXPORT jint JVM_ConstantPoolGetSize(JNIEnv *environment, UNUSED jobject self, jobject pool) {
    JNI_ENTER(environment);
    return jni_class(pool)->shape->constant_count;
}

// Each function from here on gets one constant, from `shape` of `type` at `index`, or gives zero if it has
// thrown.
#define GETTER(Result, name, tags, value)                                                              \
    JNIEXPORT Result JVM_ConstantPoolGet##name(JNIEnv *environment, UNUSED jobject self, jobject pool, \
                                               jint index) {                                           \
        JNI_ENTER(environment);                                                                        \
        Class *type = jni_class(pool);                                                                 \
        const Shape *shape = checked_shape(thread, type, &index, tags);                                \
        return shape ? (Result)(value) : (Result)0;                                                    \
    }
#define OBJECT_GETTER(name, tags, value) GETTER(jobject, name, tags, jni_local(thread, value))

static Value number(const Shape *shape, int index) { return (Value){.bits = shape_number(shape, index)}; }

// The first or second index that a constant holds.
static int part(const Class *type, int index, int position) {
    return read_u2(shape_constant(type->shape, index) + 2 * position);
}

static Class *class_at(Thread *thread, Class *type, int index, bool load) {
    if (load) return resolve_class(thread, class_pool(type), index);
    Class *resolved = pool_entry(class_pool(type), index);
    return resolved ? resolved : loader_find_loaded(type->loader, shape_text(type->shape, index));
}

static Object *member_at(Thread *thread, Class *type, int index, bool load) {
    MemberReference member = shape_member_reference(type->shape, index);
    Class *owner = class_at(thread, type, member.owner, load);
    if (!owner) return NULL;
    bool is_field = shape_tag(type->shape, index) == CONSTANT_Fieldref;
    Field *field = is_field ? lookup_field(owner, member.name, member.descriptor) : NULL;
    Method *method = is_field ? NULL : class_find_method(owner, member.name, member.descriptor);
    if (field) return reflection_new_field(thread, field);
    if (method) return reflection_new_method(thread, method);
    throw_new(thread, KNOWN_RuntimeException, "Unable to look up %s in target class",
              is_field ? "field" : "method");
    return NULL;
}

static Object *member_strings(Thread *thread, const Class *type, int index) {
    MemberReference member = shape_member_reference(type->shape, index);
    Text texts[] = {shape_text(type->shape, member.owner), member.name, member.descriptor};
    return reflection_strings(thread, texts, COUNT_OF(texts));
}

static Object *name_and_type_strings(Thread *thread, const Class *type, int index) {
    Text texts[] = {shape_utf8(type->shape, part(type, index, 0)),
                    shape_utf8(type->shape, part(type, index, 1))};
    return reflection_strings(thread, texts, COUNT_OF(texts));
}

GETTER(jbyte, TagAt, ANY_TAG, shape_tag(shape, index))
GETTER(jint, IntAt, TAG(Integer), number(shape, index).as_int)
GETTER(jlong, LongAt, TAG(Long), number(shape, index).as_long)
GETTER(jfloat, FloatAt, TAG(Float), number(shape, index).as_float)
GETTER(jdouble, DoubleAt, TAG(Double), number(shape, index).as_double)
GETTER(jint, ClassRefIndexAt, MEMBER_TAGS, part(type, index, 0))
GETTER(jint, NameAndTypeRefIndexAt, MEMBER_TAGS | TAG(InvokeDynamic), part(type, index, 1))
OBJECT_GETTER(UTF8At, TAG(Utf8), string_new(thread, shape_utf8(shape, index)))
OBJECT_GETTER(StringAt, TAG(String), string_intern_text(thread, shape_text(type->shape, index)))
OBJECT_GETTER(ClassAt, TAG(Class), mirror_or_null(class_at(thread, type, index, true)))
OBJECT_GETTER(ClassAtIfLoaded, TAG(Class), mirror_or_null(class_at(thread, type, index, false)))
OBJECT_GETTER(MethodAt, METHOD_TAGS, member_at(thread, type, index, true))
OBJECT_GETTER(MethodAtIfLoaded, METHOD_TAGS, member_at(thread, type, index, false))
OBJECT_GETTER(FieldAt, TAG(Fieldref), member_at(thread, type, index, true))
OBJECT_GETTER(FieldAtIfLoaded, TAG(Fieldref), member_at(thread, type, index, false))
OBJECT_GETTER(MemberRefInfoAt, MEMBER_TAGS, member_strings(thread, type, index))
OBJECT_GETTER(NameAndTypeRefInfoAt, TAG(NameAndType), name_and_type_strings(thread, type, index))
