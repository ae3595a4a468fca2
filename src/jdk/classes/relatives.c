// The classes that a class's attributes name as its relatives: nestmates, permitted subclasses, and the
// classes inside and around it.
#include "jdk/reflection.h"
#include "loader/resolve.h"
#include "objects/strings.h"
#include "runtime/jni_bridge.h"
#include "thread/throw.h"

typedef VECTOR(Class *) Classes;

static Attribute class_attribute(Pool pool, Text name) {
    return pool.shape ? shape_attribute(pool.shape, pool.shape->attributes, name) : (Attribute){0};
}

// A listed class that cannot be resolved is left out. False if the VM itself is at fault.
static bool forgive_failure(Thread *thread) {
    if (exception_is(thread, KNOWN_VirtualMachineError)) return false;
    exception_take(thread);
    return true;
}

// ---- Nests (JVMS 5.4.4) ----

JNIEXPORT jclass JVM_GetNestHost(JNIEnv *environment, jclass member) {
    JNI_ENTER(environment);
    return jni_local_class(thread, class_nest_host(thread, jni_class(member)));
}

JNIEXPORT jboolean JVM_AreNestMates(JNIEnv *environment, jclass one, jclass other) {
    JNI_ENTER(environment);
    return classes_are_nestmates(thread, jni_class(one), jni_class(other));
}

// The host, then those that it lists which can be resolved and agree.
JNIEXPORT jobjectArray JVM_GetNestMembers(JNIEnv *environment, jclass member) {
    JNI_ENTER(environment);
    Class *host = class_nest_host(thread, jni_class(member));
    if (!host) return NULL;
    SCOPED_ARENA(arena);
    Classes members = {0};
    VECTOR_PUSH(&arena, &members, host);
    Attribute list = class_nest_attribute(host, TEXT("NestMembers"));
    for (int number = 0; number < attribute_entry_count(list); number++) {
        Class *each = resolve_class(thread, class_pool(host), attribute_class(list, number));
        if (each && class_nest_host(thread, each) == host) VECTOR_PUSH(&arena, &members, each);
        if (!forgive_failure(thread)) return NULL;
    }
    return jni_local(thread, reflection_mirrors(thread, members.items, members.count));
}

// ---- Sealed classes (JVMS 4.7.31) ----

JNIEXPORT jobjectArray JVM_GetPermittedSubclasses(JNIEnv *environment, jclass mirror) {
    JNI_ENTER(environment);
    SCOPED_ARENA(arena);
    Pool pool = class_pool(jni_class(mirror));
    Attribute list = class_attribute(pool, TEXT("PermittedSubclasses"));
    if (!list.bytes) return NULL;
    Classes permitted = {0};
    for (int number = 0; number < attribute_entry_count(list); number++) {
        Class *subclass = resolve_class(thread, pool, attribute_class(list, number));
        if (!forgive_failure(thread)) return NULL;
        if (subclass && subclass->shape) VECTOR_PUSH(&arena, &permitted, subclass);
    }
    return jni_local(thread, reflection_mirrors(thread, permitted.items, permitted.count));
}

// ---- Nested classes (JVMS 4.7.6 and 4.7.7) ----

// Whether a Class constant of `from` is `type`. The names are compared first, so nothing else gets loaded.
static bool constant_is(Thread *thread, Pool from, int index, const Class *type) {
    return index &&
           text_equal(shape_text(from.shape, index), shape_text(type->shape, type->shape->this_class)) &&
           resolve_class(thread, from, index) == type;
}

// What the InnerClasses attribute of `from` says about `inner`; all zero if nothing.
static InnerClass find_inner_class(Thread *thread, Pool from, const Class *inner) {
    Attribute list = class_attribute(from, TEXT("InnerClasses"));
    for (int number = 0; number < attribute_entry_count(list) && !exception_pending(thread); number++)
        if (constant_is(thread, from, attribute_inner_class(list, number).inner, inner))
            return attribute_inner_class(list, number);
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
    Attribute list = class_attribute(outer, TEXT("InnerClasses"));
    Classes members = {0};
    for (int number = 0; number < attribute_entry_count(list); number++) {
        InnerClass entry = attribute_inner_class(list, number);
        if (constant_is(thread, outer, entry.outer, outer.holder))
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
    const uint8_t *enclosing = class_attribute(pool, TEXT("EnclosingMethod")).bytes;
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
    const uint8_t *enclosing = class_attribute(pool, TEXT("EnclosingMethod")).bytes;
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
