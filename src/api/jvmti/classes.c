// The functions about classes.
#include "api/jvmti/members.h"
#include "loader/loader.h"

#define ENTER_CLASS(mirror) \
    ENTER(STARTED);         \
    TAKE_CLASS(mirror)

// ---- Lists

void classes_visit_all(void (*visit)(Class *type, void *context), void *context) {
    loader_visit_classes(visit, context);
    for (const Realm *realm = mortal_realms; realm; realm = realm->next)
        if (realm->classes && realm != &realm->classes->loader->realm) visit(realm->classes, context);
}

// A marking may be about to find that nothing else leads to the class.
static void add_with_arrays(Class *type, void *references) {
    if (realm_is_going(type->realm)) return;
    for (; type; type = type->array_class) references_add(references, heap_load_weak(type->mirror));
}

static void add_primitive_arrays(References *references) {
    for (Kind kind = KIND_BOOLEAN; kind <= KIND_LONG; kind++)
        add_with_arrays(array_classes[kind], references);
}

static jvmtiError GetLoadedClasses(jvmtiEnv *jvmti, jint *count, jclass **classes) {
    ENTER(LIVE);
    SCOPED_ARENA(arena);
    References found = {.thread = thread, .arena = &arena};
    add_primitive_arrays(&found);
    safepoint_begin(thread);
    classes_visit_all(add_with_arrays, &found);
    safepoint_end(thread);
    ANSWER_VECTOR(count, classes, found.list);
}

static jvmtiError GetClassLoaderClasses(jvmtiEnv *jvmti, jobject loader, jint *count, jclass **classes) {
    ENTER(LIVE);
    REQUIRE(!jni_object(loader) || object_class(jni_object(loader))->is_class_loader, INVALID_OBJECT);
    SCOPED_ARENA(arena);
    References found = {.thread = thread, .arena = &arena};
    add_primitive_arrays(&found);
    loader_visit_named_classes(loader_of(jni_object(loader)), add_with_arrays, &found);
    ANSWER_VECTOR(count, classes, found.list);
}

static bool is_prepared(const Class *type) { return !type->shape || type->state >= CLASS_LINKED; }

static jvmtiError GetClassMethods(jvmtiEnv *jvmti, jclass mirror, jint *count, jmethodID **result) {
    ENTER_CLASS(mirror);
    REQUIRE(is_prepared(type), CLASS_NOT_PREPARED);
    SCOPED_ARENA(arena);
    VECTOR(jmethodID) methods = {0};
    for (int number = 0; number < type->method_count; number++)
        VECTOR_PUSH(&arena, &methods, (jmethodID)&type->methods[number]);
    ANSWER_VECTOR(count, result, methods);
}

static jvmtiError GetClassFields(jvmtiEnv *jvmti, jclass mirror, jint *count, jfieldID **result) {
    ENTER_CLASS(mirror);
    REQUIRE(is_prepared(type), CLASS_NOT_PREPARED);
    SCOPED_ARENA(arena);
    VECTOR(jfieldID) fields = {0};
    for (int number = 0; number < type->field_count; number++)
        VECTOR_PUSH(&arena, &fields, (jfieldID)&type->fields[number]);
    ANSWER_VECTOR(count, result, fields);
}

static jvmtiError GetImplementedInterfaces(jvmtiEnv *jvmti, jclass mirror, jint *count, jclass **result) {
    ENTER_CLASS(mirror);
    REQUIRE(is_prepared(type), CLASS_NOT_PREPARED);
    SCOPED_ARENA(arena);
    References found = {.thread = thread, .arena = &arena};
    for (int number = 0; type->shape && number < type->interface_count; number++)
        references_add(&found, class_mirror(type->interfaces[number]));
    ANSWER_VECTOR(count, result, found.list);
}

// ---- Properties

// As Class.descriptorString has it.
static char *descriptor_of(Arena *arena, const Class *type) {
    if (class_is_primitive(type)) return arena_format(arena, "%c", kind_info[type->element_kind].letter);
    char *descriptor = arena_format(arena, class_is_array(type) ? "%s" : "L%s;", type->name.bytes);
    if (class_element(type)->is_hidden) *strrchr(descriptor, '+') = '.';
    return descriptor;
}

static jvmtiError GetClassSignature(jvmtiEnv *jvmti, jclass mirror, char **descriptor, char **signature) {
    ENTER_CLASS(mirror);
    SCOPED_ARENA(arena);
    if (descriptor) *descriptor = result_text(text_of(descriptor_of(&arena, type)));
    if (signature)
        *signature =
            type->shape ? result_text(attributes_text(class_attributes(type), TEXT("Signature"))) : NULL;
    return JVMTI_ERROR_NONE;
}

static jint status_of(const Class *type) {
    if (!type->shape) return class_is_array(type) ? JVMTI_CLASS_STATUS_ARRAY : JVMTI_CLASS_STATUS_PRIMITIVE;
    ClassState state = type->state;
    return (state >= CLASS_LINKED ? JVMTI_CLASS_STATUS_VERIFIED | JVMTI_CLASS_STATUS_PREPARED : 0) |
           (state == CLASS_INITIALIZED ? JVMTI_CLASS_STATUS_INITIALIZED : 0) |
           (state == CLASS_FAILED ? JVMTI_CLASS_STATUS_ERROR : 0);
}

static jvmtiError GetClassStatus(jvmtiEnv *jvmti, jclass mirror, jint *result) {
    ENTER_CLASS(mirror);
    ANSWER(result, status_of(type));
}

static jvmtiError GetClassModifiers(jvmtiEnv *jvmti, jclass mirror, jint *result) {
    ENTER_CLASS(mirror);
    ANSWER(result, KNOWN_FIELD(uint16_t, class_mirror(type), Class, modifiers) |
                       (class_is_primitive(type) ? 0 : ACC_SUPER));
}

static jvmtiError IsInterface(jvmtiEnv *jvmti, jclass mirror, jboolean *result) {
    ENTER_CLASS(mirror);
    ANSWER(result, class_is_interface(type));
}

static jvmtiError IsArrayClass(jvmtiEnv *jvmti, jclass mirror, jboolean *result) {
    ENTER_CLASS(mirror);
    ANSWER(result, class_is_array(type));
}

static jvmtiError GetClassLoader(jvmtiEnv *jvmti, jclass mirror, jobject *result) {
    ENTER_CLASS(mirror);
    ANSWER(result, jni_result(thread, ref_decode(*type->loader->object)));
}

// ---- The class file

#define ENTER_FILE(mirror)                               \
    ENTER_CLASS(mirror);                                 \
    const Shape *shape = class_present_pool(type).shape; \
    REQUIRE(shape, ABSENT_INFORMATION)

static jvmtiError GetSourceFileName(jvmtiEnv *jvmti, jclass mirror, char **result) {
    ENTER_FILE(mirror);
    NEED(can_get_source_file_name);
    Text name = attributes_text(class_attributes(type), TEXT("SourceFile"));
    REQUIRE(name.bytes, ABSENT_INFORMATION);
    ANSWER(result, result_text(name));
}

static jvmtiError GetSourceDebugExtension(jvmtiEnv *jvmti, jclass mirror, char **result) {
    ENTER_FILE(mirror);
    NEED(can_get_source_debug_extension);
    Attribute extension = shape_attribute(shape, shape->attributes, TEXT("SourceDebugExtension"));
    REQUIRE(extension.length, ABSENT_INFORMATION);
    ANSWER(result, result_text((Text){(const char *)extension.bytes, extension.length}));
}

static jvmtiError GetClassVersionNumbers(jvmtiEnv *jvmti, jclass mirror, jint *minor, jint *major) {
    ENTER_FILE(mirror);
    REQUIRE(minor, NULL_POINTER);
    *minor = shape->minor_version;
    ANSWER(major, shape->major_version);
}

static jvmtiError GetConstantPool(jvmtiEnv *jvmti, jclass mirror, jint *count, jint *size,
                                  unsigned char **bytes) {
    // The magic number, the versions and the count come before it; the flags, two names and a count after it.
    enum { BEFORE = 10, AFTER = 8 };
    ENTER_FILE(mirror);
    NEED(can_get_constant_pool);
    REQUIRE(count && size, NULL_POINTER);
    *count = shape->constant_count;
    *size = (jint)shape->interfaces - AFTER - BEFORE;
    ANSWER(bytes, result_copy(shape_file(shape) + BEFORE, (size_t)*size));
}

void classes_provide(jvmtiInterface_1 *table) {
    PROVIDE(GetLoadedClasses);
    PROVIDE(GetClassLoaderClasses);
    PROVIDE(GetClassMethods);
    PROVIDE(GetClassFields);
    PROVIDE(GetImplementedInterfaces);
    PROVIDE(GetClassSignature);
    PROVIDE(GetClassStatus);
    PROVIDE(GetClassModifiers);
    PROVIDE(IsInterface);
    PROVIDE(IsArrayClass);
    PROVIDE(GetClassLoader);
    PROVIDE(GetSourceFileName);
    PROVIDE(GetSourceDebugExtension);
    PROVIDE(GetClassVersionNumbers);
    PROVIDE(GetConstantPool);
}
