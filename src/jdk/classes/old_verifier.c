// Class files without stack maps go to the JDK's libverify, which is loaded when the first one arrives.
// It reads the class through the JVM_ functions here.
#include "jdk/libraries.h"
#include "loader/resolve.h"
#include "loader/verifier.h"
#include "runtime/jni_bridge.h"
#include "runtime/local_references.h"
#include "thread/throw.h"

#include <dlfcn.h>

typedef jboolean VerifyFunction(JNIEnv *, jclass, char *message, jint size, jint major_version);
enum { VERDICT_UNSOUND, VERDICT_SOUND, VERDICT_OUT_OF_MEMORY, VERDICT_MALFORMED };

typedef struct {
    const Class *type;
    const Shape *shape; // which may be about to redefine it
    Arena *strings;     // holds those that libverify is given
} Verification;

static __thread const Verification *verification;

static VerifyFunction *find_verifier(void) {
    static VerifyFunction *_Atomic known;
    VerifyFunction *verify = atomic_load(&known);
    void *library = verify ? NULL : library_open_from_jdk("verify");
    if (library) known = verify = (VerifyFunction *)dlsym(library, "VerifyClassForMajorVersion");
    return verify;
}

bool verify_by_inference(Thread *thread, Class *type, const Shape *shape) {
    VerifyFunction *verify = find_verifier();
    if (!verify) {
        throw_new(thread, KNOWN_VerifyError, "Could not link verifier: %s", dlerror());
        return false;
    }
    // libverify deletes local references. A handle scope would leave their slots listed as free after it
    // ends.
    local_frame_push(thread);
    SCOPED_ARENA(arena);
    jclass mirror = jni_local_class(thread, type);
    size_t size = type->name.length + KIB;
    char *message = arena_allocate(&arena, size);
    const Verification *outer = verification;
    verification = &(Verification){type, shape, &arena};
    thread_become_safe(thread);
    int verdict = verify(jni_environment(thread), mirror, message, (jint)size, shape->major_version);
    thread_become_running(thread);
    local_frame_pop(thread);
    verification = outer;
    if (exception_pending(thread)) return false;
    if (verdict == VERDICT_OUT_OF_MEMORY)
        throw_out_of_memory(thread, "No memory to verify a class");
    else if (verdict != VERDICT_SOUND)
        throw_new(thread, verdict == VERDICT_MALFORMED ? KNOWN_ClassFormatError : KNOWN_VerifyError, "%s",
                  message);
    return verdict == VERDICT_SOUND;
}

// Metadata does not move, so only finding it needs the thread to be running.
static Class *class_of(JNIEnv *environment, jclass mirror) {
    JNI_ENTER(environment);
    return jni_class(mirror);
}

static const Shape *shape_of(JNIEnv *environment, jclass mirror) {
    const Class *type = class_of(environment, mirror);
    return type == verification->type ? verification->shape : type->shape;
}

static const Method *method_at(JNIEnv *environment, jclass mirror, jint number) {
    return &class_of(environment, mirror)->methods[number];
}

static Bytecode code_at(JNIEnv *environment, jclass mirror, jint number) {
    const Shape *shape = shape_of(environment, mirror);
    return bytecode_of(shape, &shape_methods(shape)[number]);
}

static const char *lend(Text text) { return arena_copy_text(verification->strings, text); }

JNIEXPORT void JVM_ReleaseUTF(UNUSED const char *string) {}

// ---- Classes ----

JNIEXPORT const char *JVM_GetClassNameUTF(JNIEnv *environment, jclass mirror) {
    return class_of(environment, mirror)->name.bytes;
}

JNIEXPORT jboolean JVM_IsInterface(JNIEnv *environment, jclass mirror) {
    return class_is_interface(class_of(environment, mirror));
}

JNIEXPORT jboolean JVM_IsSameClassPackage(JNIEnv *environment, jclass one, jclass other) {
    return classes_share_package(class_of(environment, one), class_of(environment, other));
}

JNIEXPORT jint JVM_GetClassFieldsCount(JNIEnv *environment, jclass mirror) {
    return shape_of(environment, mirror)->field_count;
}
JNIEXPORT jint JVM_GetClassMethodsCount(JNIEnv *environment, jclass mirror) {
    return shape_of(environment, mirror)->method_count;
}

JNIEXPORT jint JVM_GetFieldIxModifiers(JNIEnv *environment, jclass mirror, int number) {
    return shape_fields(shape_of(environment, mirror))[number].access;
}

// ---- Methods ----

JNIEXPORT const char *JVM_GetMethodIxNameUTF(JNIEnv *environment, jclass mirror, jint number) {
    return lend(method_name(method_at(environment, mirror, number)));
}

JNIEXPORT const char *JVM_GetMethodIxSignatureUTF(JNIEnv *environment, jclass mirror, jint number) {
    return lend(method_descriptor(method_at(environment, mirror, number)));
}

JNIEXPORT jint JVM_GetMethodIxModifiers(JNIEnv *environment, jclass mirror, int number) {
    return method_at(environment, mirror, number)->shape->access;
}

JNIEXPORT jint JVM_GetMethodIxArgsSize(JNIEnv *environment, jclass mirror, int number) {
    return method_at(environment, mirror, number)->argument_slots;
}

JNIEXPORT jboolean JVM_IsConstructorIx(JNIEnv *environment, jclass mirror, int number) {
    return text_equal(method_name(method_at(environment, mirror, number)), TEXT("<init>"));
}

// Carafe adds no methods to a class.
JNIEXPORT jboolean JVM_IsVMGeneratedMethodIx(UNUSED JNIEnv *environment, UNUSED jclass mirror,
                                             UNUSED int number) {
    return false;
}

JNIEXPORT jint JVM_GetMethodIxLocalsCount(JNIEnv *environment, jclass mirror, int number) {
    return code_at(environment, mirror, number).max_locals;
}

JNIEXPORT jint JVM_GetMethodIxMaxStack(JNIEnv *environment, jclass mirror, int number) {
    return code_at(environment, mirror, number).max_stack;
}

JNIEXPORT jint JVM_GetMethodIxByteCodeLength(JNIEnv *environment, jclass mirror, jint number) {
    return code_at(environment, mirror, number).length;
}

JNIEXPORT void JVM_GetMethodIxByteCode(JNIEnv *environment, jclass mirror, jint number, unsigned char *code) {
    Bytecode bytecode = code_at(environment, mirror, number);
    if (bytecode.code) memcpy(code, bytecode.code, bytecode.length);
}

JNIEXPORT jint JVM_GetMethodIxExceptionTableLength(JNIEnv *environment, jclass mirror, int number) {
    return code_at(environment, mirror, number).handler_count;
}

typedef struct {
    jint start, end, target, catch_type;
} ExceptionTableEntry;

JNIEXPORT void JVM_GetMethodIxExceptionTableEntry(JNIEnv *environment, jclass mirror, jint number,
                                                  jint position, ExceptionTableEntry *entry) {
    Bytecode bytecode = code_at(environment, mirror, number);
    ExceptionHandler handler = bytecode_handler(&bytecode, position);
    *entry = (ExceptionTableEntry){handler.start, handler.end, handler.target, handler.catch_type};
}

static Attribute exceptions_at(JNIEnv *environment, jclass mirror, jint number) {
    const Shape *shape = shape_of(environment, mirror);
    return shape_attribute(shape, shape_methods(shape)[number].attributes, TEXT("Exceptions"));
}

JNIEXPORT jint JVM_GetMethodIxExceptionsCount(JNIEnv *environment, jclass mirror, jint number) {
    return attribute_entry_count(exceptions_at(environment, mirror, number));
}

JNIEXPORT void JVM_GetMethodIxExceptionIndexes(JNIEnv *environment, jclass mirror, jint number,
                                               unsigned short *indexes) {
    Attribute exceptions = exceptions_at(environment, mirror, number);
    for (int i = 0; i < attribute_entry_count(exceptions); i++) indexes[i] = attribute_class(exceptions, i);
}

// ---- Constants; libverify has looked at the tag of each that it asks about ----

JNIEXPORT jint JVM_GetClassCPEntriesCount(JNIEnv *environment, jclass mirror) {
    return shape_of(environment, mirror)->constant_count;
}

JNIEXPORT void JVM_GetClassCPTypes(JNIEnv *environment, jclass mirror, unsigned char *tags) {
    const Shape *shape = shape_of(environment, mirror);
    for (int index = 0; index < shape->constant_count; index++) tags[index] = shape_tag(shape, index);
}

JNIEXPORT const char *JVM_GetCPClassNameUTF(JNIEnv *environment, jclass mirror, jint index) {
    const Shape *shape = shape_of(environment, mirror);
    return index == shape->this_class ? JVM_GetClassNameUTF(environment, mirror)
                                      : lend(shape_text(shape, index));
}

static MemberReference reference_at(JNIEnv *environment, jclass mirror, jint index) {
    return shape_member_reference(shape_of(environment, mirror), index);
}

JNIEXPORT const char *JVM_GetCPMethodNameUTF(JNIEnv *environment, jclass mirror, jint index) {
    return lend(reference_at(environment, mirror, index).name);
}

JNIEXPORT const char *JVM_GetCPMethodSignatureUTF(JNIEnv *environment, jclass mirror, jint index) {
    return lend(reference_at(environment, mirror, index).descriptor);
}

JNIEXPORT const char *JVM_GetCPMethodClassNameUTF(JNIEnv *environment, jclass mirror, jint index) {
    return JVM_GetCPClassNameUTF(environment, mirror, reference_at(environment, mirror, index).owner);
}

JNIEXPORT const char *JVM_GetCPFieldSignatureUTF(JNIEnv *environment, jclass mirror, jint index) {
    return JVM_GetCPMethodSignatureUTF(environment, mirror, index);
}

JNIEXPORT const char *JVM_GetCPFieldClassNameUTF(JNIEnv *environment, jclass mirror, jint index) {
    return JVM_GetCPMethodClassNameUTF(environment, mirror, index);
}

// These two give -1 unless `holder` itself declares the member.
JNIEXPORT jint JVM_GetCPFieldModifiers(JNIEnv *environment, jclass mirror, int index, jclass holder) {
    MemberReference reference = reference_at(environment, mirror, index);
    const Field *field =
        class_find_field(class_of(environment, holder), reference.name, reference.descriptor);
    return field ? field->access : -1;
}

JNIEXPORT jint JVM_GetCPMethodModifiers(JNIEnv *environment, jclass mirror, int index, jclass holder) {
    MemberReference reference = reference_at(environment, mirror, index);
    const Method *method =
        class_find_method(class_of(environment, holder), reference.name, reference.descriptor);
    return method ? method->access : -1;
}
