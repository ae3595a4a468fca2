// What java.lang.Class asks about a class: its name, supertypes, attributes and nested classes.
#include "jdk/builtins.h"
#include "jdk/reflection.h"
#include "loader/resolve.h"
#include "objects/objects.h"
#include "objects/strings.h"
#include "runtime/jni_bridge.h"
#include "thread/throw.h"

enum { FIRST_SEALED_VERSION = 61, CURRENT_VERSION = 69 };

static const uint8_t *class_attribute(Pool pool, Text name) {
    return pool.shape ? shape_attribute(pool.shape, pool.shape->attributes, name).bytes : NULL;
}

static Object *initialize_name(Thread *thread, const Class *type) {
    SCOPED_ARENA(arena);
    Object *name = string_intern_text(thread, text_of(class_external_name(&arena, type)));
    if (name) SET_KNOWN_REFERENCE(class_mirror(type), Class, name, name);
    return name;
}

static int32_t access_flags(const Class *type) {
    return type->shape ? type->shape->access & ~ACC_MODULE : type->access;
}

JNIEXPORT jstring JVM_InitClassName(JNIEnv *environment, jclass type) {
    JNI_ENTER(environment);
    return jni_local(thread, initialize_name(thread, jni_class(type)));
}

JNIEXPORT jint JVM_GetClassAccessFlags(JNIEnv *environment, jclass type) {
    JNI_ENTER(environment);
    return access_flags(jni_class(type));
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
    return shape ? (jint)((uint32_t)shape->minor_version << 16 | shape->major_version) : CURRENT_VERSION;
}

JNIEXPORT jobjectArray JVM_GetClassInterfaces(JNIEnv *environment, jclass mirror) {
    JNI_ENTER(environment);
    const Class *type = jni_class(mirror);
    Class *of_arrays[] = {known_classes[KNOWN_Cloneable], known_classes[KNOWN_Serializable]};
    Class **interfaces = class_is_array(type) ? of_arrays : type->interfaces;
    size_t count = class_is_array(type) ? COUNT_OF(of_arrays) : type->interface_count;
    return jni_local(thread, reflection_mirrors(thread, interfaces, count));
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

typedef VECTOR(Class *) ClassList;

// Permitted subclasses that cannot be loaded are left out.
JNIEXPORT jobjectArray JVM_GetPermittedSubclasses(JNIEnv *environment, jclass mirror) {
    JNI_ENTER(environment);
    SCOPED_ARENA(arena);
    Class *type = jni_class(mirror);
    const uint8_t *list = class_attribute(class_pool(type), TEXT("PermittedSubclasses"));
    if (!list || type->shape->major_version < FIRST_SEALED_VERSION) return NULL;
    ClassList permitted = {0};
    for (int number = 0; number < read_u2(list); number++) {
        Class *subclass = resolve_class(thread, class_pool(type), read_u2(list + 2 + 2 * number));
        if (exception_is(thread, KNOWN_OutOfMemoryError) || exception_is(thread, KNOWN_StackOverflowError))
            return NULL;
        exception_take(thread);
        if (subclass && subclass->shape) VECTOR_PUSH(&arena, &permitted, subclass);
    }
    return jni_local(thread, reflection_mirrors(thread, permitted.items, permitted.count));
}

// Nested classes (JVMS 4.7.6 and 4.7.7).

// Constant-pool indexes; all are zero where there is no such entry.
typedef struct {
    uint16_t inner, outer, simple_name;
} InnerClass;

static int inner_class_count(const uint8_t *list) { return list ? read_u2(list) : 0; }

static InnerClass inner_class_at(const uint8_t *list, int number) {
    const uint8_t *entry = list + 2 + 8 * number;
    return (InnerClass){read_u2(entry), read_u2(entry + 2), read_u2(entry + 4)};
}

// Whether a Class constant of `from` is `type`. The names are compared first, so nothing else gets loaded.
static bool constant_is(Thread *thread, Pool from, int index, const Class *type) {
    return index &&
           text_equal(shape_text(from.shape, index), shape_text(type->shape, type->shape->this_class)) &&
           resolve_class(thread, from, index) == type;
}

// What the InnerClasses attribute of `from` says about `inner`.
static InnerClass find_inner_class(Thread *thread, Pool from, const Class *inner) {
    const uint8_t *list = class_attribute(from, TEXT("InnerClasses"));
    for (int number = 0; number < inner_class_count(list) && !exception_pending(thread); number++)
        if (constant_is(thread, from, inner_class_at(list, number).inner, inner))
            return inner_class_at(list, number);
    return (InnerClass){0};
}

// Throws unless `outer` agrees that `inner` is its member, or else a local or anonymous class.
static bool check_nesting(Thread *thread, Pool outer, const Class *inner, bool is_member) {
    InnerClass entry = inner->shape ? find_inner_class(thread, outer, inner) : (InnerClass){0};
    if (is_member ? constant_is(thread, outer, entry.outer, outer.holder) : entry.inner && !entry.outer)
        return true;
    SCOPED_ARENA(arena);
    if (!exception_pending(thread))
        throw_new(thread, KNOWN_IncompatibleClassChangeError, "%s and %s disagree on InnerClasses attribute",
                  class_external_name(&arena, outer.holder), class_external_name(&arena, inner));
    return false;
}

JNIEXPORT jobjectArray JVM_GetDeclaredClasses(JNIEnv *environment, jclass mirror) {
    JNI_ENTER(environment);
    SCOPED_ARENA(arena);
    Pool outer = class_present_pool(jni_class(mirror));
    const uint8_t *list = class_attribute(outer, TEXT("InnerClasses"));
    ClassList members = {0};
    for (int number = 0; number < inner_class_count(list); number++) {
        InnerClass entry = inner_class_at(list, number);
        if (entry.inner && constant_is(thread, outer, entry.outer, outer.holder))
            VECTOR_PUSH(&arena, &members, resolve_class(thread, outer, entry.inner));
        if (exception_pending(thread)) return NULL;
    }
    return jni_local(thread, reflection_mirrors(thread, members.items, members.count));
}

JNIEXPORT jclass JVM_GetDeclaringClass(JNIEnv *environment, jclass mirror) {
    JNI_ENTER(environment);
    Class *inner = jni_class(mirror);
    Pool pool = class_present_pool(inner);
    InnerClass entry = find_inner_class(thread, pool, inner);
    if (!entry.inner) return NULL;
    const uint8_t *enclosing = class_attribute(pool, TEXT("EnclosingMethod"));
    int index = entry.outer ? entry.outer : enclosing ? read_u2(enclosing) : 0;
    Class *outer = index ? resolve_class(thread, pool, index) : NULL;
    bool agrees = outer && check_nesting(thread, class_present_pool(outer), inner, entry.outer);
    return agrees && entry.outer ? jni_local_class(thread, outer) : NULL;
}

JNIEXPORT jstring JVM_GetSimpleBinaryName(JNIEnv *environment, jclass mirror) {
    JNI_ENTER(environment);
    Pool pool = class_present_pool(jni_class(mirror));
    int name = find_inner_class(thread, pool, pool.holder).simple_name;
    return name ? jni_local(thread, string_intern_text(thread, shape_utf8(pool.shape, name))) : NULL;
}

// The enclosing class, and the name and descriptor of the method if there is one.
JNIEXPORT jobjectArray JVM_GetEnclosingMethodInfo(JNIEnv *environment, jclass mirror) {
    JNI_ENTER(environment);
    Pool pool = class_present_pool(jni_class(mirror));
    const uint8_t *enclosing = class_attribute(pool, TEXT("EnclosingMethod"));
    if (!enclosing) return NULL;
    Handle info = reflection_allocate_array(thread, KNOWN_Object, 3);
    if (!info.slot ||
        !fill_element(thread, info, 0, mirror_or_null(resolve_class(thread, pool, read_u2(enclosing)))))
        return NULL;
    int method = read_u2(enclosing + 2);
    for (int part = 0; method && part < 2; part++) {
        Text text = shape_utf8(pool.shape, read_u2(shape_constant(pool.shape, method) + 2 * part));
        if (!fill_element(thread, info, 1 + part, string_new(thread, text))) return NULL;
    }
    return (jobjectArray)info.slot;
}

// The queries that programs repeat.

static Value is_instance(UNUSED Thread *thread, Value *arguments) {
    const Object *object = value_get_object(arguments[1]);
    return value_int(object && class_is_subtype(object_class(object), argument_class(arguments, 0)));
}

static Value is_assignable_from(Thread *thread, Value *arguments) {
    if (!require_argument(thread, arguments, 1)) return NO_VALUE;
    const Class *super = argument_class(arguments, 0), *type = argument_class(arguments, 1);
    if (class_is_primitive(type) || class_is_primitive(super)) return value_int(type == super);
    return value_int(class_is_subtype(type, super));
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
    return value_int(access_flags(argument_class(arguments, 0)));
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
