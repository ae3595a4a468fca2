// Makes the Method, Constructor, Field, Parameter and RecordComponent objects of core reflection.
#include "jdk/reflection.h"

#include "loader/invoke.h"
#include "objects/objects.h"
#include "objects/strings.h"
#include "runtime/jni_bridge.h"
#include "thread/throw.h"

// The fields that Method, Constructor and Field each declare for themselves.
typedef struct {
    KnownClass type;
    KnownField holder, slot, modifiers, signature, annotations;
    KnownField parameter_types, exception_types, parameter_annotations; // not of a Field
} MemberClass;

#define MEMBER_FIELDS(name)                                                            \
    .type = KNOWN_##name, .holder = FIELD_##name##_clazz, .slot = FIELD_##name##_slot, \
    .modifiers = FIELD_##name##_modifiers, .signature = FIELD_##name##_signature,      \
    .annotations = FIELD_##name##_annotations
#define EXECUTABLE_FIELDS(name)                                            \
    MEMBER_FIELDS(name), .parameter_types = FIELD_##name##_parameterTypes, \
                         .exception_types = FIELD_##name##_exceptionTypes, \
                         .parameter_annotations = FIELD_##name##_parameterAnnotations

static const MemberClass method_class = {EXECUTABLE_FIELDS(ReflectMethod)};
static const MemberClass constructor_class = {EXECUTABLE_FIELDS(ReflectConstructor)};
static const MemberClass field_class = {MEMBER_FIELDS(ReflectField)};

Object *reflection_allocate_instance(Thread *thread, Class *type) {
    bool is_class = type == known_classes[KNOWN_Class];
    if (LIKELY(type->shape && !(type->access & (ACC_ABSTRACT | ACC_INTERFACE)) && !is_class))
        return class_initialize(thread, type) ? object_new(thread, type) : NULL;
    SCOPED_ARENA(arena);
    if (class_is_primitive(type))
        throw_plain(thread, KNOWN_InstantiationException);
    else
        throw_new(thread, is_class ? KNOWN_IllegalAccessException : KNOWN_InstantiationException, "%s",
                  class_external_name(&arena, type));
    return NULL;
}

Handle reflection_allocate(Thread *thread, KnownClass known) {
    Class *type = known_class(thread, known);
    Object *object = type && class_initialize(thread, type) ? object_new(thread, type) : NULL;
    return object ? handle_new(thread, object) : NULL_HANDLE;
}

Handle reflection_allocate_array(Thread *thread, KnownClass component, int32_t length) {
    Class *type = known_class(thread, component);
    if (type) type = class_array_of(thread, type);
    Object *array = type ? array_new(thread, type, length) : NULL;
    return array ? handle_new(thread, array) : NULL_HANDLE;
}

Object *reflection_mirrors(Thread *thread, Class *const *classes, size_t count) {
    Object *array = handle_get(reflection_allocate_array(thread, KNOWN_Class, (int32_t)count));
    for (size_t index = 0; array && index < count; index++)
        array_set_reference(array, (int32_t)index, class_mirror(classes[index]));
    return array;
}

Object *reflection_strings(Thread *thread, const Text *texts, size_t count) {
    Handle strings = reflection_allocate_array(thread, KNOWN_String, (int32_t)count);
    for (size_t index = 0; strings.slot && index < count; index++)
        if (!fill_element(thread, strings, (int32_t)index, string_new(thread, texts[index]))) return NULL;
    return handle_get(strings);
}

Object *reflection_signature(Thread *thread, Attributes attributes) {
    Attribute attribute = attributes_find(attributes, TEXT("Signature"));
    if (!attribute.bytes) return NULL;
    return string_new(thread, shape_utf8(attributes.shape, read_u2(attribute.bytes)));
}

static Object *type_mirror(Thread *thread, const Class *user, Text descriptor) {
    return mirror_or_null(loader_require_type(thread, user->loader, descriptor));
}

// Most methods throw nothing and many take nothing, so they share one empty array.
static Handle class_array(Thread *thread, int32_t length) {
    static Ref *_Atomic empty;
    if (length == 0 && empty) return (Handle){empty};
    Handle array = reflection_allocate_array(thread, KNOWN_Class, length);
    if (length == 0 && array.slot) empty = roots_add(&vm_roots, handle_get(array));
    return array;
}

static Object *parameter_types(Thread *thread, const Method *method) {
    Text descriptor = method_descriptor(method);
    Handle types = class_array(thread, descriptor_parameter_count(descriptor));
    if (!types.slot) return NULL;
    int32_t index = 0;
    for (Text type = {0}; descriptor_next_parameter(descriptor, &type);)
        if (!fill_element(thread, types, index++, type_mirror(thread, method->holder, type))) return NULL;
    return handle_get(types);
}

static Object *exception_types(Thread *thread, Attributes attributes) {
    const Class *holder = attributes.holder;
    Attribute list = attributes_find(attributes, TEXT("Exceptions"));
    int32_t count = attribute_entry_count(list);
    Handle types = class_array(thread, count);
    if (!types.slot) return NULL;
    for (int32_t index = 0; index < count; index++) {
        Text name = shape_text(attributes.shape, attribute_class(list, index));
        if (!fill_element(thread, types, index, mirror_or_null(loader_require(thread, holder->loader, name))))
            return NULL;
    }
    return handle_get(types);
}

static bool fill_attribute(Thread *thread, Handle object, KnownField field, Attributes attributes,
                           AnnotationAttribute kind) {
    return fill_field(thread, object, field, reflection_annotations(thread, attributes, kind));
}

static Handle new_member(Thread *thread, const MemberClass *kind, Attributes attributes, ptrdiff_t slot,
                         int modifiers) {
    Handle member = reflection_allocate(thread, kind->type);
    if (!member.slot) return NULL_HANDLE;
    OBJECT_FIELD(int32_t, handle_get(member), known_offsets[kind->slot]) = (int32_t)slot;
    OBJECT_FIELD(int32_t, handle_get(member), known_offsets[kind->modifiers]) = modifiers;
    bool filled = fill_field(thread, member, kind->holder, class_mirror(attributes.holder)) &&
                  fill_field(thread, member, kind->signature, reflection_signature(thread, attributes)) &&
                  fill_attribute(thread, member, kind->annotations, attributes, ANNOTATIONS);
    return filled ? member : NULL_HANDLE;
}

Object *reflection_new_method(Thread *thread, Method *method) {
    HANDLE_SCOPE(thread);
    const MemberClass *kind = method->is_initializer ? &constructor_class : &method_class;
    const Class *holder = method->holder;
    Attributes attributes = method_attributes(method);
    Handle member = new_member(thread, kind, attributes, method_position(method), method->shape->access);
    bool filled =
        member.slot && fill_field(thread, member, kind->parameter_types, parameter_types(thread, method)) &&
        fill_field(thread, member, kind->exception_types, exception_types(thread, attributes)) &&
        fill_attribute(thread, member, kind->parameter_annotations, attributes, PARAMETER_ANNOTATIONS);
    if (filled && kind == &method_class) {
        Text result = descriptor_result(method_descriptor(method));
        filled =
            fill_field(thread, member, FIELD_ReflectMethod_returnType, type_mirror(thread, holder, result)) &&
            fill_field(thread, member, FIELD_ReflectMethod_name,
                       string_intern_text(thread, method_name(method))) &&
            fill_attribute(thread, member, FIELD_ReflectMethod_annotationDefault, attributes,
                           ANNOTATION_DEFAULT);
    }
    return filled ? handle_get(member) : NULL;
}

Object *reflection_new_field(Thread *thread, Field *field) {
    HANDLE_SCOPE(thread);
    const Class *holder = field->holder;
    Handle member = new_member(thread, &field_class, field_attributes(field), field - holder->fields,
                               field->shape->access);
    if (!member.slot ||
        !fill_field(thread, member, FIELD_ReflectField_name, string_intern_text(thread, field_name(field))) ||
        !fill_field(thread, member, FIELD_ReflectField_type,
                    type_mirror(thread, holder, field_descriptor(field))))
        return NULL;
    KNOWN_FIELD(uint8_t, handle_get(member), ReflectField, trustedFinal) = field_is_trusted_final(field);
    return handle_get(member);
}

static Class *member_holder(const Object *member, const MemberClass *kind) {
    return mirror_class(object_get_reference(member, known_offsets[kind->holder]));
}

static int32_t member_slot(const Object *member, const MemberClass *kind) {
    return OBJECT_FIELD(int32_t, member, known_offsets[kind->slot]);
}

Method *reflection_method(const Object *executable) {
    bool is_method = object_class(executable) == known_classes[KNOWN_ReflectMethod];
    const MemberClass *kind = is_method ? &method_class : &constructor_class;
    return &member_holder(executable, kind)->methods[member_slot(executable, kind)];
}

Field *reflection_field(const Object *field) {
    return &member_holder(field, &field_class)->fields[member_slot(field, &field_class)];
}

// The members of a class.

static bool is_listed(const MemberClass *kind, const Class *type, int slot, bool public_only) {
    if (kind == &field_class) return !public_only || type->fields[slot].access & ACC_PUBLIC;
    const Method *method = &type->methods[slot];
    if (public_only && !(method->access & ACC_PUBLIC)) return false;
    if (kind == &method_class) return !method->is_initializer && !(method->hints & HINT_UNLISTED);
    return text_equal(method_name(method), TEXT("<init>"));
}

static jobjectArray declared_members(JNIEnv *environment, jclass mirror, const MemberClass *kind,
                                     bool public_only) {
    JNI_ENTER(environment);
    Class *type = jni_class(mirror);
    if (type->shape && !class_link(thread, type)) return NULL;
    int slots = kind == &field_class ? type->field_count : type->method_count;
    int32_t count = 0;
    for (int slot = 0; slot < slots; slot++) count += is_listed(kind, type, slot, public_only);
    Handle members = reflection_allocate_array(thread, kind->type, count);
    if (!members.slot) return NULL;
    for (int slot = 0, index = 0; slot < slots; slot++) {
        if (!is_listed(kind, type, slot, public_only)) continue;
        Object *member = kind == &field_class ? reflection_new_field(thread, &type->fields[slot])
                                              : reflection_new_method(thread, &type->methods[slot]);
        if (!fill_element(thread, members, index++, member)) return NULL;
    }
    return (jobjectArray)members.slot;
}

JNIEXPORT jobjectArray JVM_GetClassDeclaredMethods(JNIEnv *environment, jclass type, jboolean public_only) {
    return declared_members(environment, type, &method_class, public_only);
}

JNIEXPORT jobjectArray JVM_GetClassDeclaredConstructors(JNIEnv *environment, jclass type,
                                                        jboolean public_only) {
    return declared_members(environment, type, &constructor_class, public_only);
}

JNIEXPORT jobjectArray JVM_GetClassDeclaredFields(JNIEnv *environment, jclass type, jboolean public_only) {
    return declared_members(environment, type, &field_class, public_only);
}

JNIEXPORT jbyteArray JVM_GetFieldTypeAnnotations(JNIEnv *environment, jobject object) {
    JNI_ENTER(environment);
    const Field *field = reflection_field(jni_object(object));
    return jni_local(thread, reflection_annotations(thread, field_attributes(field), TYPE_ANNOTATIONS));
}

JNIEXPORT jbyteArray JVM_GetMethodTypeAnnotations(JNIEnv *environment, jobject object) {
    JNI_ENTER(environment);
    const Method *method = reflection_method(jni_object(object));
    return jni_local(thread, reflection_annotations(thread, method_attributes(method), TYPE_ANNOTATIONS));
}

// Parameters (JVMS 4.7.24). The parser leaves their names unchecked: a bad one matters only here.

static Object *new_parameter(Thread *thread, const Shape *shape, const uint8_t *entry, Handle executable,
                             int index) {
    HANDLE_SCOPE(thread);
    int name_index = read_u2(entry);
    if (name_index >= shape->constant_count ||
        (name_index && shape_tag(shape, name_index) != CONSTANT_Utf8)) {
        bool in_bounds = name_index < shape->constant_count;
        throw_new(thread, KNOWN_IllegalArgumentException,
                  in_bounds ? "Wrong type at constant pool index" : "Constant pool index out of bounds");
        return NULL;
    }
    Handle name = handle_new(thread, name_index ? string_new(thread, shape_utf8(shape, name_index)) : NULL);
    if (exception_pending(thread)) return NULL;
    return invoke_new(thread, known_class(thread, KNOWN_Parameter),
                      "(Ljava/lang/String;ILjava/lang/reflect/Executable;I)V", name, read_u2(entry + 2),
                      executable, index);
}

JNIEXPORT jobjectArray JVM_GetMethodParameters(JNIEnv *environment, jobject executable) {
    JNI_ENTER(environment);
    const Method *method = reflection_method(jni_object(executable));
    Attributes attributes = method_attributes(method);
    const uint8_t *list = attributes_find(attributes, TEXT("MethodParameters")).bytes;
    if (!list) return NULL;
    Handle parameters = reflection_allocate_array(thread, KNOWN_Parameter, list[0]);
    for (int index = 0; parameters.slot && index < list[0]; index++) {
        Object *parameter =
            new_parameter(thread, attributes.shape, list + 1 + 4 * index, jni_handle(executable), index);
        if (!fill_element(thread, parameters, index, parameter)) return NULL;
    }
    return (jobjectArray)parameters.slot;
}

// Record components (JVMS 4.7.30).

static Object *component_accessor(Thread *thread, const Class *record, Text name, Text descriptor) {
    SCOPED_ARENA(arena);
    Method *accessor =
        class_find_method(record, name, text_of(arena_format(&arena, "()%.*s", TEXT_ARGUMENTS(descriptor))));
    return accessor ? reflection_new_method(thread, accessor) : NULL;
}

// Unlike those of members, it is interned in HotSpot.
static Object *component_signature(Thread *thread, Attributes attributes) {
    Object *signature = reflection_signature(thread, attributes);
    return signature ? string_intern(thread, handle_new(thread, signature)) : NULL;
}

static Object *new_record_component(Thread *thread, Attributes attributes, const uint8_t *entry) {
    HANDLE_SCOPE(thread);
    const Class *record = attributes.holder;
    Text name = shape_utf8(attributes.shape, read_u2(entry));
    Text descriptor = shape_utf8(attributes.shape, read_u2(entry + 2));
    attributes.position = (uint32_t)(entry + 4 - shape_file(attributes.shape));
    Handle component = reflection_allocate(thread, KNOWN_RecordComponent);
    bool filled =
        component.slot && fill_field(thread, component, FIELD_RecordComponent_clazz, class_mirror(record)) &&
        fill_field(thread, component, FIELD_RecordComponent_name, string_intern_text(thread, name)) &&
        fill_field(thread, component, FIELD_RecordComponent_type, type_mirror(thread, record, descriptor)) &&
        fill_field(thread, component, FIELD_RecordComponent_accessor,
                   component_accessor(thread, record, name, descriptor)) &&
        fill_field(thread, component, FIELD_RecordComponent_signature,
                   component_signature(thread, attributes)) &&
        fill_attribute(thread, component, FIELD_RecordComponent_annotations, attributes, ANNOTATIONS) &&
        fill_attribute(thread, component, FIELD_RecordComponent_typeAnnotations, attributes,
                       TYPE_ANNOTATIONS);
    return filled ? handle_get(component) : NULL;
}

JNIEXPORT jobjectArray JVM_GetRecordComponents(JNIEnv *environment, jclass mirror) {
    JNI_ENTER(environment);
    const Class *record = jni_class(mirror);
    if (!record->is_record) return NULL;
    Attributes attributes = class_attributes(record);
    const uint8_t *list = attributes_find(attributes, TEXT("Record")).bytes;
    Handle components = reflection_allocate_array(thread, KNOWN_RecordComponent, read_u2(list));
    const uint8_t *entry = list + 2;
    for (int index = 0; components.slot && index < read_u2(list); index++, entry = attributes_end(entry + 4))
        if (!fill_element(thread, components, index, new_record_component(thread, attributes, entry)))
            return NULL;
    return (jobjectArray)components.slot;
}
