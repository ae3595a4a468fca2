// Attributes (JVMS 4.7). One loop reads every list; a table says where each attribute means something.
#include "classfile/parser.h"

typedef enum { IN_CLASS = 1, IN_FIELD = 2, IN_METHOD = 4, IN_CODE = 8, IN_COMPONENT = 16 } Place;

enum {
    ON_MEMBERS = IN_CLASS | IN_FIELD | IN_METHOD,
    ON_DECLARATIONS = ON_MEMBERS | IN_COMPONENT,
    REPEATS = 32,
    INDEXED = 64, // the shape needs it, so it is read in trusted files too
};

// clang-format off
//    name                                  since     where and how
#define ATTRIBUTES(X) \
    X(Code,                                 JAVA(1),  IN_METHOD | INDEXED) \
    X(LineNumberTable,                      JAVA(1),  IN_CODE | REPEATS) \
    X(LocalVariableTable,                   JAVA(1),  IN_CODE | REPEATS) \
    X(LocalVariableTypeTable,               JAVA(5),  IN_CODE | REPEATS) \
    X(StackMapTable,                        JAVA(6),  IN_CODE) \
    X(ConstantValue,                        JAVA(1),  IN_FIELD | INDEXED) \
    X(Exceptions,                           JAVA(1),  IN_METHOD) \
    X(MethodParameters,                     JAVA(1),  IN_METHOD) \
    X(Signature,                            JAVA(5),  ON_DECLARATIONS) \
    X(SourceFile,                           JAVA(1),  IN_CLASS) \
    X(SourceDebugExtension,                 JAVA(1),  IN_CLASS) \
    X(InnerClasses,                         JAVA(1),  IN_CLASS) \
    X(EnclosingMethod,                      JAVA(5),  IN_CLASS) \
    X(BootstrapMethods,                     JAVA(7),  IN_CLASS | INDEXED) \
    X(NestHost,                             JAVA(11), IN_CLASS) \
    X(NestMembers,                          JAVA(11), IN_CLASS) \
    X(Record,                               JAVA(16), IN_CLASS) \
    X(PermittedSubclasses,                  JAVA(17), IN_CLASS) \
    X(Synthetic,                            JAVA(1),  ON_MEMBERS | REPEATS | INDEXED) \
    X(Deprecated,                           JAVA(1),  ON_MEMBERS | REPEATS) \
    X(RuntimeVisibleAnnotations,            JAVA(5),  ON_DECLARATIONS | INDEXED) \
    X(RuntimeInvisibleAnnotations,          JAVA(5),  ON_DECLARATIONS) \
    X(RuntimeVisibleTypeAnnotations,        JAVA(5),  ON_DECLARATIONS) \
    X(RuntimeInvisibleTypeAnnotations,      JAVA(5),  ON_DECLARATIONS) \
    X(RuntimeVisibleParameterAnnotations,   JAVA(5),  IN_METHOD) \
    X(RuntimeInvisibleParameterAnnotations, JAVA(5),  IN_METHOD) \
    X(AnnotationDefault,                    JAVA(5),  IN_METHOD)

typedef enum {
    ATTRIBUTE_NOT_LOOKED_UP,
#define AS_ENUM(name, since, flags) ATTRIBUTE_##name,
    ATTRIBUTES(AS_ENUM)
#undef AS_ENUM
    ATTRIBUTE_UNKNOWN
} AttributeKind;

static const struct {
    uint8_t name_length, since, flags;
    char name[37];
} attribute_info[ATTRIBUTE_UNKNOWN + 1] = {
#define AS_INFO(name, since, flags) [ATTRIBUTE_##name] = {sizeof #name - 1, since, flags, #name},
    ATTRIBUTES(AS_INFO)
#undef AS_INFO
};
// clang-format on

// What a list of attributes belongs to.
typedef struct {
    Place place;
    MemberShape *member;
    uint32_t seen; // a bit for each AttributeKind
    uint32_t code_length, max_locals;
    uint32_t local_count, typed_local_count; // entries in the tables of local variables
} Owner;

static void parse_attributes(Parser *parser, Owner *owner);

static AttributeKind attribute_named(Text name) {
    AttributeKind kind = ATTRIBUTE_Code;
    while (kind < ATTRIBUTE_UNKNOWN &&
           !text_equal(name, (Text){attribute_info[kind].name, attribute_info[kind].name_length}))
        kind++;
    return kind;
}

bool attribute_exists_in(Text name, int major_version) {
    return major_version >= attribute_info[attribute_named(name)].since;
}

static bool has_seen(const Owner *owner, AttributeKind kind) { return owner->seen >> kind & 1; }

static void require_length(Parser *parser, const uint8_t *start, uint32_t length, const char *message) {
    REQUIRE(parser, (size_t)(parser->cursor - start) == length, "%s", message);
}

// Code

// JVMS 4.7.12
static void check_line_numbers(Parser *parser, const Owner *code, uint32_t length) {
    size_t count = take_u2(parser);
    REQUIRE(parser, length == 2 + 4 * count, "LineNumberTable attribute has wrong length");
    const uint8_t *entries = take_bytes(parser, 4 * count);
    for (size_t i = 0; i < count; i++)
        REQUIRE(parser, read_u2(entries + 4 * i) < code->code_length, "Invalid pc in LineNumberTable");
}

// JVMS 4.7.13 and 4.7.14
static void check_local_variables(Parser *parser, Owner *code, AttributeKind kind, uint32_t length) {
    const char *table = attribute_info[kind].name;
    size_t count = take_u2(parser);
    REQUIRE(parser, length == 2 + 10 * count, "%s has wrong length", table);
    *(kind == ATTRIBUTE_LocalVariableTable ? &code->local_count : &code->typed_local_count) += count;
    for (const uint8_t *entry = take_bytes(parser, 10 * count); entry < parser->cursor; entry += 10) {
        unsigned start = read_u2(entry), span = read_u2(entry + 2), name = read_u2(entry + 4);
        unsigned descriptor = read_u2(entry + 6), slot = read_u2(entry + 8), slots = 1;
        REQUIRE(parser, start < code->code_length, "Invalid start_pc %u in %s", start, table);
        REQUIRE(parser, start + span <= code->code_length, "Invalid length %u in %s", span, table);
        REQUIRE(parser, is_utf8(parser, name), "Name index %u in %s has bad constant type", name, table);
        REQUIRE(parser, is_utf8(parser, descriptor), "Signature index %u in %s has bad constant type",
                descriptor, table);
        check_field_name(parser, name);
        if (kind == ATTRIBUTE_LocalVariableTable) {
            check_field_signature(parser, name, descriptor);
            slots = kind_info[descriptor_kind(shape_utf8(parser->shape, descriptor))].slots;
        }
        REQUIRE(parser, slot + slots <= code->max_locals, "Invalid index %u in %s", slot, table);
    }
}

// A variable is known by its range, name and slot. Each is listed once, and has a generic type only if
// listed.
static void check_variables_match(Parser *parser, uint32_t attributes, AttributeKind kind) {
    AttributeList list = shape_attributes(parser->shape, attributes);
    Text table = {attribute_info[kind].name, attribute_info[kind].name_length};
    for (Attribute found; (found = attribute_list_find(&list, table)).bytes;) {
        for (const uint8_t *entry = found.bytes + 2; entry < found.bytes + found.length; entry += 10) {
            uint64_t key =
                (uint64_t)read_u4(entry) << 32 | (uint32_t)read_u2(entry + 4) << 16 | read_u2(entry + 8);
            bool is_new = keys_add(parser, key);
            if (kind == ATTRIBUTE_LocalVariableTable ? is_new : !is_new && keys_add(parser, ~key)) continue;
            Text name = shape_utf8(parser->shape, read_u2(entry + 4));
            if (is_new)
                parser_fail(parser, SHAPE_FORMAT_ERROR,
                            "LVTT entry for '%.*s' in class file %.*s does not match any LVT entry",
                            TEXT_ARGUMENTS(name), TEXT_ARGUMENTS(parser->name));
            parser_reject(parser, "Duplicated %s attribute entry for '%.*s'", table.bytes,
                          TEXT_ARGUMENTS(name));
        }
    }
}

static void check_exception_table(Parser *parser, const Owner *code) {
    size_t count = take_u2(parser);
    for (const uint8_t *entry = take_bytes(parser, 8 * count); entry < parser->cursor; entry += 8) {
        unsigned end = read_u2(entry + 2), catch_type = read_u2(entry + 6);
        REQUIRE(parser, read_u2(entry) < end && end <= code->code_length, "Illegal exception table range");
        REQUIRE(parser, read_u2(entry + 4) < code->code_length, "Illegal exception table handler");
        REQUIRE(parser, !catch_type || is_class(parser, catch_type),
                "Catch type in exception table has bad constant type");
    }
}

// JVMS 4.7.3. The instructions are the verifier's business.
static void parse_code(Parser *parser, MemberShape *method, uint32_t length) {
    REQUIRE(parser, !(method->access & (ACC_NATIVE | ACC_ABSTRACT)),
            "Code attribute in native or abstract methods");
    method->code = parser_position(parser);
    if (!parser->is_checking) return;
    const uint8_t *header = take_bytes(parser, 8);
    Owner code = {.place = IN_CODE, .max_locals = read_u2(header + 2), .code_length = read_u4(header + 4)};
    REQUIRE(parser, method->argument_slots <= code.max_locals, "Arguments can't fit into locals");
    REQUIRE(parser, code.code_length > 0 && code.code_length <= UINT16_MAX, "Invalid method Code length %u",
            code.code_length);
    take_bytes(parser, code.code_length);
    check_exception_table(parser, &code);
    uint32_t attributes = parser_position(parser);
    parse_attributes(parser, &code);
    require_length(parser, header, length, "Code segment has wrong length");
    if (code.local_count == 0 || code.local_count + code.typed_local_count == 1 ||
        !version_at_least(parser, JAVA(5)))
        return;
    keys_start(parser, (size_t)code.local_count + code.typed_local_count);
    check_variables_match(parser, attributes, ATTRIBUTE_LocalVariableTable);
    if (code.typed_local_count) check_variables_match(parser, attributes, ATTRIBUTE_LocalVariableTypeTable);
}

// Members

// JVMS 4.7.2
static void parse_constant_value(Parser *parser, MemberShape *field, uint32_t length) {
    static const uint8_t tags[KIND_COUNT] = {
        [KIND_INT] = CONSTANT_Integer,
        [KIND_LONG] = CONSTANT_Long,
        [KIND_FLOAT] = CONSTANT_Float,
        [KIND_DOUBLE] = CONSTANT_Double,
    };
    REQUIRE(parser, length == 2, "Invalid ConstantValue field attribute length %u", length);
    uint16_t index = field->constant_value = take_u2(parser);
    REQUIRE(parser, index > 0 && index < parser->shape->constant_count,
            "Bad initial value index %u in ConstantValue attribute", index);
    if (field->kind != KIND_REFERENCE) {
        REQUIRE(parser, tag_at(parser, index) == tags[kind_on_stack(field->kind)],
                "Inconsistent constant value type");
        return;
    }
    bool is_string = text_equal(shape_utf8(parser->shape, field->descriptor), TEXT("Ljava/lang/String;"));
    REQUIRE(parser, is_string && tag_at(parser, index) == CONSTANT_String, "Bad string initial value");
}

// JVMS 4.7.9
static void check_signature(Parser *parser, Place place, uint32_t length) {
    if (length != 2) {
        REQUIRE(parser, place != IN_CLASS, "Wrong Signature attribute length %u", length);
        REQUIRE(parser, place != IN_FIELD, "Wrong size %u for field's Signature attribute", length);
        parser_reject(parser, "Invalid Signature attribute length %u%s", length,
                      place == IN_COMPONENT ? " in Record component" : "");
    }
    uint16_t index = take_u2(parser);
    if (is_utf8(parser, index)) return;
    REQUIRE(parser, place != IN_CLASS, "Invalid constant pool index %u in Signature attribute", index);
    parser_reject(parser, "Invalid Signature attribute at constant pool index %u", index);
}

// A count, and as many classes.
static void check_class_list(Parser *parser, uint32_t length, const char *bad_entry, const char *bad_length) {
    size_t count = take_u2(parser);
    for (const uint8_t *entry = take_bytes(parser, 2 * count); entry < parser->cursor; entry += 2)
        REQUIRE(parser, is_class(parser, read_u2(entry)), bad_entry, read_u2(entry));
    REQUIRE(parser, length == 2 + 2 * count, "%s", bad_length);
}

// The class

// JVMS 4.7.6
static void check_inner_classes(Parser *parser, uint32_t length) {
    const uint16_t flags = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC | ACC_FINAL | ACC_SUPER |
                           ACC_INTERFACE | ACC_ABSTRACT | ACC_SYNTHETIC | ACC_ANNOTATION | ACC_ENUM |
                           (version_at_least(parser, JAVA(9)) ? ACC_MODULE : 0);
    bool is_strict = version_at_least(parser, JAVA(5));
    size_t count = take_u2(parser);
    keys_start(parser, count);
    for (const uint8_t *entry = take_bytes(parser, 8 * count); entry < parser->cursor; entry += 8) {
        unsigned inner = read_u2(entry), outer = read_u2(entry + 2), name = read_u2(entry + 4);
        REQUIRE(parser, is_class(parser, inner), "inner_class_info_index %u has bad constant type", inner);
        REQUIRE(parser, !outer || is_class(parser, outer), "outer_class_info_index %u has bad constant type",
                outer);
        REQUIRE(parser, !outer || !is_array_class(parser, outer), "Outer class is an array class");
        REQUIRE(parser, !name || is_utf8(parser, name), "inner_name_index %u has bad constant type", name);
        REQUIRE(parser, inner != outer, "Class is both outer and inner class");
        uint16_t access = check_class_access(parser, read_u2(entry + 6) & flags);
        uint64_t key = (uint64_t)read_u4(entry) << 32 | name << 16 | access;
        REQUIRE(parser, !is_strict || keys_add(parser, key), "Duplicate entry in InnerClasses attribute");
    }
    REQUIRE(parser, !is_strict || length == 2 + 8 * count, "Wrong InnerClasses attribute length");
}

// JVMS 4.7.7
static void check_enclosing_method(Parser *parser, uint32_t length) {
    REQUIRE(parser, length == 4, "Wrong EnclosingMethod attribute length %u", length);
    uint16_t holder = take_u2(parser), method = take_u2(parser);
    REQUIRE(parser, is_class(parser, holder), "Invalid %sclass index in EnclosingMethod attribute",
            holder ? "or out-of-bounds " : "");
    REQUIRE(parser, !method || tag_at(parser, method) == CONSTANT_NameAndType,
            "Invalid or out-of-bounds method index in EnclosingMethod attribute");
}

static bool is_loadable(ConstantTag tag) {
    return (tag >= CONSTANT_Integer && tag <= CONSTANT_String) ||
           (tag >= CONSTANT_MethodHandle && tag <= CONSTANT_Dynamic);
}

// JVMS 4.7.23
static void parse_bootstrap_methods(Parser *parser, uint32_t length) {
    REQUIRE(parser, length >= 2, "Invalid BootstrapMethods attribute length %u", length);
    const uint8_t *start = parser->cursor;
    size_t count = parser->shape->bootstrap_method_count = take_u2(parser);
    REQUIRE(parser, count >= parser->bootstrap_methods_needed, "Short length on BootstrapMethods");
    parser->bootstrap_positions = arena_allocate_raw(parser->arena, count * sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        parser->bootstrap_positions[i] = parser_position(parser);
        size_t handle = take_u2(parser), argument_count = take_u2(parser);
        REQUIRE(parser, tag_at(parser, handle) == CONSTANT_MethodHandle,
                "bootstrap_method_index %zu has bad constant type", handle);
        REQUIRE(parser, parser->cursor - start + 2 * argument_count <= length,
                "Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value");
        for (const uint8_t *entry = take_bytes(parser, 2 * argument_count); entry < parser->cursor;
             entry += 2)
            REQUIRE(parser, is_loadable(tag_at(parser, read_u2(entry))),
                    "argument_index %u has bad constant type", read_u2(entry));
    }
    require_length(parser, start, length, "Bad length on BootstrapMethods");
}

// JVMS 4.7.30
static void check_record(Parser *parser, uint32_t length) {
    const uint8_t *start = parser->cursor;
    for (size_t count = take_u2(parser); count > 0; count--) {
        uint16_t name = take_u2(parser), descriptor = take_u2(parser);
        REQUIRE(parser, is_utf8(parser, name), "Invalid constant pool index %u for name in Record attribute",
                name);
        check_field_name(parser, name);
        REQUIRE(parser, is_utf8(parser, descriptor),
                "Invalid constant pool index %u for descriptor in Record attribute", descriptor);
        check_field_signature(parser, name, descriptor);
        parse_attributes(parser, &(Owner){.place = IN_COMPONENT});
    }
    require_length(parser, start, length, "Record attribute has wrong length");
}

static void parse_class_attribute(Parser *parser, const Owner *owner, AttributeKind kind, uint32_t length) {
    uint16_t index;
    switch (kind) {
    case ATTRIBUTE_SourceFile:
        REQUIRE(parser, length == 2, "Wrong SourceFile attribute length");
        index = take_u2(parser);
        REQUIRE(parser, is_utf8(parser, index), "Invalid SourceFile attribute at constant pool index %u",
                index);
        break;
    case ATTRIBUTE_NestHost:
        REQUIRE(parser, !has_seen(owner, ATTRIBUTE_NestMembers),
                "Conflicting NestMembers and NestHost attributes");
        REQUIRE(parser, length == 2, "Wrong NestHost attribute length");
        index = take_u2(parser);
        REQUIRE(parser, is_class(parser, index), "Nest-host class_info_index %u has bad constant type",
                index);
        break;
    case ATTRIBUTE_NestMembers:
        REQUIRE(parser, !has_seen(owner, ATTRIBUTE_NestHost),
                "Conflicting NestHost and NestMembers attributes");
        check_class_list(parser, length, "Nest member class_info_index %u has bad constant type",
                         "Wrong NestMembers attribute length");
        break;
    case ATTRIBUTE_PermittedSubclasses:
        if (parser->shape->access & ACC_FINAL)
            parser_fail(parser, SHAPE_FORMAT_ERROR, "PermittedSubclasses attribute in final class file %.*s",
                        TEXT_ARGUMENTS(parser->name));
        check_class_list(parser, length, "Permitted subclass class_info_index %u has bad constant type",
                         "Wrong PermittedSubclasses attribute length");
        break;
    case ATTRIBUTE_InnerClasses: check_inner_classes(parser, length); break;
    case ATTRIBUTE_EnclosingMethod: check_enclosing_method(parser, length); break;
    case ATTRIBUTE_BootstrapMethods: parse_bootstrap_methods(parser, length); break;
    case ATTRIBUTE_Record: check_record(parser, length); break;
    default: break;
    }
}

// Lists

static const char *place_name(Place place) {
    switch (place) {
    case IN_CLASS: return "classfile";
    case IN_FIELD: return "field";
    case IN_METHOD: return "method";
    case IN_CODE: return "code";
    default: return "Record";
    }
}

static void parse_attribute(Parser *parser, Owner *owner, AttributeKind kind, uint32_t length) {
    MemberShape *member = owner->member;
    switch (kind) {
    case ATTRIBUTE_Code: parse_code(parser, member, length); break;
    case ATTRIBUTE_LineNumberTable: check_line_numbers(parser, owner, length); break;
    case ATTRIBUTE_LocalVariableTable:
    case ATTRIBUTE_LocalVariableTypeTable: check_local_variables(parser, owner, kind, length); break;
    case ATTRIBUTE_ConstantValue: parse_constant_value(parser, member, length); break;
    case ATTRIBUTE_Signature: check_signature(parser, owner->place, length); break;
    case ATTRIBUTE_Exceptions:
        check_class_list(parser, length, "Exception name has bad type at constant pool %u",
                         "Exceptions attribute has wrong length");
        break;
    case ATTRIBUTE_MethodParameters:
        REQUIRE(parser, length == 1 + 4U * *take_bytes(parser, 1),
                "Invalid MethodParameters method attribute length %u", length);
        break;
    case ATTRIBUTE_Synthetic:
    case ATTRIBUTE_Deprecated:
        REQUIRE(parser, length == 0, "Invalid %s %s attribute length %u", attribute_info[kind].name,
                place_name(owner->place), length);
        if (kind == ATTRIBUTE_Synthetic)
            *(member ? &member->access : &parser->shape->access) |= ACC_SYNTHETIC;
        break;
    case ATTRIBUTE_RuntimeVisibleAnnotations:
        if (owner->place == IN_COMPONENT) break;
        *(member ? &member->hints : &parser->shape->hints) =
            find_hints(parser, take_bytes(parser, length), length);
        break;
    default: parse_class_attribute(parser, owner, kind, length);
    }
}

static _Noreturn void reject_repetition(Parser *parser, Place place, AttributeKind kind) {
    REQUIRE(parser, kind != ATTRIBUTE_ConstantValue, "Duplicate ConstantValue attribute");
    bool names_place = place != IN_CLASS && attribute_info[kind].since == JAVA(5);
    REQUIRE(parser, names_place, "Multiple %s attributes", attribute_info[kind].name);
    parser_reject(parser, "Multiple %s attributes for %s%s", attribute_info[kind].name, place_name(place),
                  place == IN_COMPONENT ? " component" : "");
}

// ATTRIBUTE_UNKNOWN too for one that this parse has no use for.
static AttributeKind look_up_attribute(Parser *parser, Place place, unsigned name) {
    if (!is_utf8(parser, name)) {
        REQUIRE(parser, place != IN_CLASS, "Attribute name has bad constant pool index %u", name);
        parser_reject(parser, "Invalid %s attribute %sindex %u", place_name(place),
                      place == IN_FIELD ? "" : "name ", name);
    }
    AttributeKind kind = attribute_named(shape_utf8(parser->shape, name));
    bool is_wanted = parser->is_checking || attribute_info[kind].flags & INDEXED;
    return parser->facts[name].attribute =
               is_wanted && version_at_least(parser, attribute_info[kind].since) ? kind : ATTRIBUTE_UNKNOWN;
}

static void parse_attributes(Parser *parser, Owner *owner) {
    for (size_t count = take_u2(parser); count > 0; count--) {
        const uint8_t *header = take_bytes(parser, 6);
        uint32_t name = read_u2(header), length = read_u4(header + 2);
        AttributeKind kind =
            name < parser->shape->constant_count ? parser->facts[name].attribute : ATTRIBUTE_NOT_LOOKED_UP;
        if (UNLIKELY(kind == ATTRIBUTE_NOT_LOOKED_UP)) kind = look_up_attribute(parser, owner->place, name);
        bool is_ignored = kind == ATTRIBUTE_ConstantValue && owner->place == IN_FIELD &&
                          !(owner->member->access & ACC_STATIC);
        if (attribute_info[kind].flags & owner->place && !is_ignored) {
            if (UNLIKELY(has_seen(owner, kind)) && !(attribute_info[kind].flags & REPEATS))
                reject_repetition(parser, owner->place, kind);
            owner->seen |= 1U << kind;
            parse_attribute(parser, owner, kind, length);
            parser->cursor = header + 6;
        }
        take_bytes(parser, length);
    }
}

void parse_field_attributes(Parser *parser, MemberShape *field) {
    parse_attributes(parser, &(Owner){.place = IN_FIELD, .member = field});
}

void parse_method_attributes(Parser *parser, MemberShape *method) {
    parse_attributes(parser, &(Owner){.place = IN_METHOD, .member = method});
    REQUIRE(parser, method->code || method->access & (ACC_NATIVE | ACC_ABSTRACT),
            "Absent Code attribute in method that is not native or abstract");
}

void parse_class_attributes(Parser *parser) {
    Owner owner = {.place = IN_CLASS};
    parser->shape->attributes = parser_position(parser);
    parse_attributes(parser, &owner);
    REQUIRE(parser, has_seen(&owner, ATTRIBUTE_BootstrapMethods) || !parser->bootstrap_methods_needed,
            "Missing BootstrapMethods attribute");
}
