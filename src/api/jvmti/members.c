// The functions about fields and methods.
#include "api/jvmti/members.h"

#include "loader/loader.h"

static jvmtiError answer_names(Text name, Text descriptor, Attributes attributes, char **name_result,
                               char **descriptor_result, char **signature_result) {
    if (name_result) *name_result = result_text(name);
    if (descriptor_result) *descriptor_result = result_text(descriptor);
    if (signature_result) *signature_result = result_text(attributes_text(attributes, TEXT("Signature")));
    return JVMTI_ERROR_NONE;
}

static bool is_synthetic(uint16_t access, Attributes attributes) {
    return access & ACC_SYNTHETIC || attributes_find(attributes, TEXT("Synthetic")).bytes;
}

// ---- Fields

#define ENTER_FIELD(mirror, id)               \
    ENTER(STARTED);                           \
    TAKE_CLASS(mirror);                       \
    const Field *field = (const Field *)(id); \
    REQUIRE(field && type->shape, INVALID_FIELDID)

static jvmtiError GetFieldName(jvmtiEnv *jvmti, jclass mirror, jfieldID id, char **name, char **descriptor,
                               char **signature) {
    ENTER_FIELD(mirror, id);
    return answer_names(field_name(field), field_descriptor(field), field_attributes(field), name, descriptor,
                        signature);
}

static jvmtiError GetFieldDeclaringClass(jvmtiEnv *jvmti, jclass mirror, jfieldID id, jclass *result) {
    ENTER_FIELD(mirror, id);
    ANSWER(result, jni_class_result(thread, field->holder));
}

static jvmtiError GetFieldModifiers(jvmtiEnv *jvmti, jclass mirror, jfieldID id, jint *result) {
    ENTER_FIELD(mirror, id);
    ANSWER(result, field->access);
}

static jvmtiError IsFieldSynthetic(jvmtiEnv *jvmti, jclass mirror, jfieldID id, jboolean *result) {
    ENTER_FIELD(mirror, id);
    NEED(can_get_synthetic_attribute);
    ANSWER(result, is_synthetic(field->access, field_attributes(field)));
}

// ---- Methods

#define ENTER_METHOD(id)           \
    ENTER(STARTED);                \
    REQUIRE(id, INVALID_METHODID); \
    const Method *method = method_of(id)

// The same, and declares `shape` and `bytecode`, as the class file has it.
#define ENTER_CODE(id)                                                                                 \
    ENTER_METHOD(id);                                                                                  \
    REQUIRE(!(method->access & ACC_NATIVE), NATIVE_METHOD);                                            \
    const Shape *shape =                                                                               \
        obsolete_body_of(id) ? obsolete_body_of(id)->shape : class_present_pool(method->holder).shape; \
    Bytecode bytecode = bytecode_of(shape, &shape_methods(shape)[method_position(method)])

static jvmtiError GetMethodName(jvmtiEnv *jvmti, jmethodID id, char **name, char **descriptor,
                                char **signature) {
    ENTER_METHOD(id);
    return answer_names(method_name(method), method_descriptor(method), method_attributes(method), name,
                        descriptor, signature);
}

static jvmtiError GetMethodDeclaringClass(jvmtiEnv *jvmti, jmethodID id, jclass *result) {
    ENTER_METHOD(id);
    ANSWER(result, jni_class_result(thread, method->holder));
}

static jvmtiError GetMethodModifiers(jvmtiEnv *jvmti, jmethodID id, jint *result) {
    ENTER_METHOD(id);
    ANSWER(result, method->access);
}

static jvmtiError IsMethodNative(jvmtiEnv *jvmti, jmethodID id, jboolean *result) {
    ENTER_METHOD(id);
    ANSWER(result, (method->access & ACC_NATIVE) != 0);
}

static jvmtiError IsMethodSynthetic(jvmtiEnv *jvmti, jmethodID id, jboolean *result) {
    ENTER_METHOD(id);
    NEED(can_get_synthetic_attribute);
    ANSWER(result, is_synthetic(method->access, method_attributes(method)));
}

static jvmtiError IsMethodObsolete(jvmtiEnv *jvmti, jmethodID id, jboolean *result) {
    ALLOW(STARTED);
    REQUIRE(id, INVALID_METHODID);
    ANSWER(result, obsolete_body_of(id) != NULL);
}

static jvmtiError GetArgumentsSize(jvmtiEnv *jvmti, jmethodID id, jint *result) {
    ENTER_METHOD(id);
    REQUIRE(!(method->access & ACC_NATIVE), NATIVE_METHOD);
    ANSWER(result, method->argument_slots);
}

static jvmtiError GetMaxLocals(jvmtiEnv *jvmti, jmethodID id, jint *result) {
    ENTER_CODE(id);
    ANSWER(result, bytecode.code ? bytecode.max_locals : 0);
}

static jvmtiError GetMethodLocation(jvmtiEnv *jvmti, jmethodID id, jlocation *start, jlocation *end) {
    ENTER_CODE(id);
    REQUIRE(start, NULL_POINTER);
    *start = bytecode.code ? 0 : -1;
    ANSWER(end, (jlocation)bytecode.length - 1);
}

static jvmtiError GetBytecodes(jvmtiEnv *jvmti, jmethodID id, jint *count, unsigned char **code) {
    ENTER_CODE(id);
    NEED(can_get_bytecodes);
    REQUIRE(count, NULL_POINTER);
    *count = bytecode.length;
    ANSWER(code, result_copy(bytecode.code, bytecode.length));
}

typedef VECTOR(const uint8_t *) Rows;

// The rows of all of the code's tables of that name. Without a table there are no items.
static Rows table_rows(Arena *arena, const Shape *shape, const Bytecode *bytecode, Text name,
                       size_t row_size) {
    Rows rows = {0};
    if (!bytecode->code) return rows;
    AttributeList list = shape_attributes(shape, bytecode->attributes);
    for (Attribute table; (table = attribute_list_find(&list, name)).bytes;)
        for (size_t position = 2; position + row_size <= table.length; position += row_size)
            VECTOR_PUSH(arena, &rows, table.bytes + position);
    return rows;
}

static jvmtiError GetLineNumberTable(jvmtiEnv *jvmti, jmethodID id, jint *count,
                                     jvmtiLineNumberEntry **table) {
    ENTER_CODE(id);
    NEED(can_get_line_numbers);
    SCOPED_ARENA(arena);
    Rows rows = table_rows(&arena, shape, &bytecode, TEXT("LineNumberTable"), 4);
    REQUIRE(rows.count, ABSENT_INFORMATION);
    VECTOR(jvmtiLineNumberEntry) lines = {0};
    for (uint32_t i = 0; i < rows.count; i++)
        VECTOR_PUSH(&arena, &lines,
                    (jvmtiLineNumberEntry){read_u2(rows.items[i]), read_u2(rows.items[i] + 2)});
    ANSWER_VECTOR(count, table, lines);
}

// A row of either table of variables: | start | length | name | descriptor or signature | slot |
static Text variable_signature(const Shape *shape, Rows generic, const uint8_t *variable) {
    for (uint32_t i = 0; i < generic.count; i++)
        if (memcmp(generic.items[i], variable, 4) == 0 &&
            read_u2(generic.items[i] + 8) == read_u2(variable + 8))
            return shape_utf8(shape, read_u2(generic.items[i] + 6));
    return (Text){0};
}

// A compiler leaves the table out of a method that has no variables, so only the whole class can tell.
static bool describes_variables(const Shape *shape) {
    for (const MemberShape *each = shape_methods(shape); each < shape_methods(shape) + shape->method_count;
         each++) {
        if (!each->code) continue;
        Bytecode bytecode = bytecode_of(shape, each);
        LocalVariables variables = bytecode_locals(shape, &bytecode);
        if (bytecode_next_local(&variables, &(LocalVariable){0})) return true;
    }
    return false;
}

static jvmtiError GetLocalVariableTable(jvmtiEnv *jvmti, jmethodID id, jint *count,
                                        jvmtiLocalVariableEntry **table) {
    ENTER_CODE(id);
    NEED(can_access_local_variables);
    REQUIRE(count && table, NULL_POINTER);
    SCOPED_ARENA(arena);
    Rows rows = table_rows(&arena, shape, &bytecode, TEXT("LocalVariableTable"), 10),
         generic = table_rows(&arena, shape, &bytecode, TEXT("LocalVariableTypeTable"), 10);
    REQUIRE(rows.count || describes_variables(shape), ABSENT_INFORMATION);
    VECTOR(jvmtiLocalVariableEntry) variables = {0};
    for (const uint8_t **row = rows.items; row < rows.items + rows.count; row++)
        VECTOR_PUSH(&arena, &variables,
                    (jvmtiLocalVariableEntry){.start_location = read_u2(*row),
                                              .length = read_u2(*row + 2),
                                              .name = result_text(shape_utf8(shape, read_u2(*row + 4))),
                                              .signature = result_text(shape_utf8(shape, read_u2(*row + 6))),
                                              .generic_signature =
                                                  result_text(variable_signature(shape, generic, *row)),
                                              .slot = read_u2(*row + 8)});
    ANSWER_VECTOR(count, table, variables);
}

void members_provide(jvmtiInterface_1 *table) {
    PROVIDE(GetFieldName);
    PROVIDE(GetFieldDeclaringClass);
    PROVIDE(GetFieldModifiers);
    PROVIDE(IsFieldSynthetic);
    PROVIDE(GetMethodName);
    PROVIDE(GetMethodDeclaringClass);
    PROVIDE(GetMethodModifiers);
    PROVIDE(IsMethodNative);
    PROVIDE(IsMethodSynthetic);
    PROVIDE(IsMethodObsolete);
    PROVIDE(GetArgumentsSize);
    PROVIDE(GetMaxLocals);
    PROVIDE(GetMethodLocation);
    PROVIDE(GetBytecodes);
    PROVIDE(GetLineNumberTable);
    PROVIDE(GetLocalVariableTable);
}
