// Checks of references, identifiers and texts. A wild pointer is judged by its address before it is followed.
#include "api/checked/checks.h"

#include "thread/stack_check.h"

#define BAD_REFERENCE "Bad global or local ref passed to JNI"
#define WRONG_METHOD "Wrong object class or methodID passed to JNI call"

// ---- References

static jobjectRefType sort_of(jobject reference) {
    const Ref *slot = (Ref *)reference;
    if ((uintptr_t)slot % sizeof *slot != 0) return JNIInvalidRefType;
    if (is_native_argument(slot)) return JNILocalRefType;
    JNIEnv *environment = jni_environment(current_thread);
    bool is_live;
    {
        JNI_ENTER(environment);
        is_live = roots_owner(slot) ? roots_holds(slot) : local_reference_is_live(thread, slot);
    }
    // Any other root slot is the class that an earlier native method was given.
    if (is_live && roots_owner(slot) && jni_GetObjectRefType(environment, reference) == JNILocalRefType)
        return JNIInvalidRefType;
    return is_live ? jni_GetObjectRefType(environment, reference) : JNIInvalidRefType;
}

jobject a_reference(jobject reference) {
    if (reference && sort_of(reference) == JNIInvalidRefType) report_fatal(BAD_REFERENCE);
    return reference;
}

jobject a_reference_of_sort(jobject reference, jobjectRefType sort) {
    static const char *const complaints[] = {
        [JNILocalRefType] = "Invalid local JNI handle passed to DeleteLocalRef",
        [JNIGlobalRefType] = "Invalid global JNI handle passed to DeleteGlobalRef",
        [JNIWeakGlobalRefType] = "Invalid weak global JNI handle passed to DeleteWeakGlobalRef"};
    if (a_reference(reference) && sort_of(reference) != sort) report_fatal("%s", complaints[sort]);
    return reference;
}

// NULL for null, and for a weak reference that was cleared.
static Class *class_of(jobject reference) {
    a_reference(reference);
    JNI_ENTER(jni_environment(current_thread));
    const Object *object = jni_object(reference);
    return object ? object_class(object) : NULL;
}

static bool is_known(const Class *type, KnownClass known) {
    return type && known_classes[known] && class_is_subtype(type, known_classes[known]);
}

jobject an_object(jobject reference) {
    if (!class_of(reference)) report_fatal("Null object passed to JNI");
    return reference;
}

jobject an_instance(jobject reference, KnownClass type) {
    if (!is_known(class_of(an_object(reference)), type))
        report_fatal("JNI received an object that is not a %s", known_class_names[type].bytes);
    return reference;
}

jobject a_loader(jobject reference) { return reference ? an_instance(reference, KNOWN_ClassLoader) : NULL; }

jobject an_executable(jobject reference) {
    bool is_constructor = is_known(class_of(reference), KNOWN_ReflectConstructor);
    return is_constructor ? reference : an_instance(reference, KNOWN_ReflectMethod);
}

// By name, since a check must not load classes.
static bool conforms(const Class *type, Text descriptor) {
    if (descriptor.bytes[0] == '[')
        return class_is_array(type) &&
               conforms(type->component, text_slice(descriptor, 1, descriptor.length));
    if (class_kind(type) != descriptor_kind(descriptor)) return false;
    if (class_is_primitive(type)) return true;
    Text name = descriptor_class_name(descriptor);
    for (const Class *each = type; each; each = each->super)
        if (text_equal(each->name, name)) return true;
    const Class *each;
    for (uint32_t position = 0; (each = class_next_secondary(type, &position));)
        if (text_equal(each->name, name)) return true;
    return false;
}

jobject a_value(jobject reference, Text descriptor) {
    const Class *type = class_of(reference);
    if (!type || conforms(type, descriptor)) return reference;
    SCOPED_ARENA(arena);
    report_advice("JNI received a %s where a %s is declared", class_external_name(&arena, type),
                  descriptor_external_name(&arena, descriptor));
    return reference;
}

// ---- Classes, strings and arrays

static Class *type_named_by(jclass mirror) {
    const Class *type = class_of(mirror);
    if (!type) report_fatal("JNI received a null class");
    if (type != known_classes[KNOWN_Class]) report_fatal("JNI received a class argument that is not a class");
    JNI_ENTER(jni_environment(current_thread));
    return jni_class(mirror);
}

jclass a_type(jclass type) {
    type_named_by(type);
    return type;
}

jclass a_class(jclass type) {
    if (class_is_primitive(type_named_by(type)))
        report_fatal("JNI received a class argument that is not a class");
    return type;
}

jclass a_throwable_class(jclass type) {
    if (!is_known(type_named_by(a_class(type)), KNOWN_Throwable))
        report_fatal("JNI Throw or ThrowNew received a class argument that is not a Throwable or Throwable "
                     "subclass");
    return type;
}

jstring a_string(jstring string) {
    if (!is_known(class_of(string), KNOWN_String)) report_fatal("JNI string operation received a non-string");
    return string;
}

static Kind element_kind(jarray array) {
    const Class *type = class_of(array);
    if (!type || !class_is_array(type)) report_fatal("Non-array passed to JNI array operations");
    return type->element_kind;
}

jarray an_array(jarray array) {
    element_kind(array);
    return array;
}

jarray a_primitive_array(jarray array) {
    if (element_kind(array) == KIND_REFERENCE)
        report_fatal("Primitive type array expected but not received for JNI array operation");
    return array;
}

jarray an_array_of(jarray array, Kind kind) {
    if (element_kind(array) == kind) return array;
    if (kind == KIND_REFERENCE)
        report_fatal("Object array expected but not received for JNI array operation");
    a_primitive_array(array);
    report_fatal("Array element type mismatch in JNI");
}

// ---- Texts

const char *an_optional_text(const char *text) {
    if (text && !text_is_modified_utf8(text_of(text), false))
        report_advice("JNI received a text that is not modified UTF-8");
    return text;
}

const char *a_text(const char *text) {
    if (!text) report_fatal("JNI received a null name or signature");
    return an_optional_text(text);
}

const char *a_class_name(const char *name) {
    if (!name) return NULL;
    Text text = text_of(name);
    if (!text_is_modified_utf8(text, false)) report_fatal("JNI class name is not a valid UTF8 string");
    if (text.length > 2 && name[0] == 'L' && name[text.length - 1] == ';')
        report_warning(
            "JNI FindClass received a bad class descriptor \"%s\". Leave out the L and the semicolon.", name);
    return name;
}

const JNINativeMethod *native_methods(const JNINativeMethod *methods, jint count) {
    for (jint i = 0; i < count; i++) {
        a_text(methods[i].name);
        a_text(methods[i].signature);
    }
    return methods;
}

// ---- Identifiers

static bool is_among(const void *item, const void *items, size_t count, size_t size) {
    size_t offset = (uintptr_t)item - (uintptr_t)items;
    return offset < count * size && offset % size == 0;
}

// Whether it is one of those that its holder has in `list`, and that class is still loaded.
#define IS_MEMBER(member, list, count)                                                      \
    (may_be_metadata(member) && may_be_metadata((member)->holder) &&                        \
     is_among(member, (member)->holder->list, (member)->holder->count, sizeof *(member)) && \
     !(member)->holder->realm->is_dead)

static Method *method_named_by(jmethodID id) {
    Method *method = (Method *)id;
    if (!IS_MEMBER(method, methods, method_count)) report_fatal(WRONG_METHOD);
    return method;
}

jmethodID a_method(jmethodID id, jclass type) {
    if (!class_is_subtype(type_named_by(a_class(type)), method_named_by(id)->holder))
        report_fatal(WRONG_METHOD);
    return id;
}

static jfieldID a_field_in(jfieldID id, const Class *type, bool is_static, Kind kind) {
    const Field *field = (Field *)id;
    bool exists = IS_MEMBER(field, fields, field_count);
    if (exists && !!(field->access & ACC_STATIC) != is_static)
        report_fatal("%s field ID passed to JNI", is_static ? "Non-static" : "Static");
    if (!exists || !class_is_subtype(type, field->holder))
        report_fatal("Wrong %sfield ID passed to JNI", is_static ? "static " : "");
    if (kind != KIND_NONE && kind != field->kind)
        report_fatal("Field type (%s) mismatch in JNI get/set field operations",
                     is_static ? "static" : "instance");
    return id;
}

jfieldID a_field(jfieldID id, jobject holder, bool is_static, Kind kind) {
    return a_field_in(id, is_static ? type_named_by(a_class(holder)) : class_of(an_object(holder)), is_static,
                      kind);
}

jfieldID a_field_of_class(jfieldID id, jclass type, bool is_static) {
    return a_field_in(id, type_named_by(a_class(type)), is_static, KIND_NONE);
}

// ---- Calls

static const Method *check_target(const JniCall *call) {
    const Method *method = method_named_by(call->method);
    if (method_is_static(method) != (call->kind == CALL_STATIC)) report_fatal(WRONG_METHOD);
    if (call->kind != CALL_VIRTUAL) a_method(call->method, call->type);
    bool has_receiver = call->kind == CALL_VIRTUAL || call->kind == CALL_NONVIRTUAL;
    if (has_receiver && !class_is_subtype(class_of(an_object(call->receiver)), method->holder))
        report_fatal(WRONG_METHOD);
    // Dropping a result is common, and does no harm.
    bool fits = call->kind == CALL_NEW ? method->is_initializer
                                       : call->result == method->result_kind || call->result == KIND_VOID;
    SCOPED_ARENA(arena);
    if (!fits) report_advice("%s cannot call '%s'", call->name, method_external_name(&arena, method));
    return method;
}

jvalue checked_call(JNIEnv *environment, const JniCall *call) {
    check_entry(environment, PLAIN);
    const Method *method = check_target(call);
    JniCall checked = *call;
    jvalue values[method->argument_slots + 1], *next = values;
    for (Text type = {0}; descriptor_next_parameter(method_descriptor(method), &type); next++) {
        *next = jni_next_argument(&checked.arguments, descriptor_kind(type));
        if (descriptor_kind(type) == KIND_REFERENCE) a_value(next->l, type);
    }
    checked.arguments = (JniArguments){.array = values};
    jvalue result = jni_call(environment, &checked);
    if (call->kind != CALL_NEW) expect_exception_test(call->name);
    return result;
}
