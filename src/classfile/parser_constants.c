// The constant pool (JVMS 4.4), and the names and descriptors in it (4.2, 4.3).
#include "classfile/parser.h"

// The high byte of the major version.
#define POSITION_OF_A_ZERO 6

enum {
    IS_FIELD_NAME = 1,
    IS_METHOD_NAME = 2,
    IS_FIELD_DESCRIPTOR = 4,
    IS_METHOD_DESCRIPTOR = 8,
    IS_CLASS_NAME = 16
};

static const struct {
    uint8_t size; // with the tag; for Utf8, without the text
    uint8_t since;
} tag_info[] = {
    [CONSTANT_Utf8] = {3, JAVA(1)},          [CONSTANT_Integer] = {5, JAVA(1)},
    [CONSTANT_Float] = {5, JAVA(1)},         [CONSTANT_Long] = {9, JAVA(1)},
    [CONSTANT_Double] = {9, JAVA(1)},        [CONSTANT_Class] = {3, JAVA(1)},
    [CONSTANT_String] = {3, JAVA(1)},        [CONSTANT_Fieldref] = {5, JAVA(1)},
    [CONSTANT_Methodref] = {5, JAVA(1)},     [CONSTANT_InterfaceMethodref] = {5, JAVA(1)},
    [CONSTANT_NameAndType] = {5, JAVA(1)},   [CONSTANT_MethodHandle] = {4, JAVA(7)},
    [CONSTANT_MethodType] = {3, JAVA(7)},    [CONSTANT_Dynamic] = {5, JAVA(11)},
    [CONSTANT_InvokeDynamic] = {5, JAVA(7)}, [CONSTANT_Module] = {3, JAVA(9)},
    [CONSTANT_Package] = {3, JAVA(9)},
};

// Modified UTF-8 (JVMS 4.4.7)

// Whether all bytes are from 1 to 127. Reads whole words, and so up to 7 bytes too many.
static inline bool is_plain_ascii(const uint8_t *bytes, size_t length) {
    const uint64_t ones = 0x0101010101010101;
    uint64_t word, seen = 0;
    for (; length > 8; bytes += 8, length -= 8) {
        memcpy(&word, bytes, 8);
        seen |= word | (word - ones);
    }
    if (length == 0) return true;
    memcpy(&word, bytes, 8);
    seen |= (word | (word - ones)) << (64 - 8 * length);
    return !(seen & ones << 7);
}

static inline void check_utf8(Parser *parser, const uint8_t *bytes, size_t length) {
    if (LIKELY(parser->end - bytes >= (ptrdiff_t)length + 8 && is_plain_ascii(bytes, length))) return;
    REQUIRE(parser,
            text_is_modified_utf8((Text){(const char *)bytes, length}, !version_at_least(parser, JAVA(4))),
            "Illegal UTF8 string in constant pool");
}

// Names and descriptors

// True the first time: a check that fails ends the parse, so one that was begun has passed.
static inline bool needs_check(Parser *parser, int index, unsigned check) {
    uint8_t *passed = &parser->facts[index].passed;
    if (*passed & check) return false;
    *passed |= check;
    return true;
}

static bool wants_identifiers(const Parser *parser) { return !version_at_least(parser, JAVA(5)); }

static void check_member_name(Parser *parser, int index, NameKind kind) {
    Text name = shape_utf8(parser->shape, index);
    if (!name_is_valid(name, kind, wants_identifiers(parser)))
        parser_fail(parser, SHAPE_FORMAT_ERROR, "Illegal %s name \"%.*s\" in class %.*s",
                    kind == NAME_OF_FIELD ? "field" : "method", TEXT_ARGUMENTS(name),
                    TEXT_ARGUMENTS(parser->name));
}

void check_field_name(Parser *parser, int name) {
    if (needs_check(parser, name, IS_FIELD_NAME)) check_member_name(parser, name, NAME_OF_FIELD);
}

void check_method_name(Parser *parser, int name) {
    if (needs_check(parser, name, IS_METHOD_NAME)) check_member_name(parser, name, NAME_OF_METHOD);
}

// Two faults have messages of their own; the caller reports the rest.
static bool is_well_formed(Parser *parser, DescriptorFault fault) {
    REQUIRE(parser, fault != DESCRIPTOR_BAD_NAME,
            "Class name is empty or contains illegal character in descriptor");
    REQUIRE(parser, fault != DESCRIPTOR_TOO_DEEP, "Array type descriptor has more than 255 dimensions");
    return fault == DESCRIPTOR_VALID;
}

// `name` is 0 for a method type.
static _Noreturn void reject_signature(Parser *parser, const char *what, int name, int descriptor) {
    Text member = name ? shape_utf8(parser->shape, name) : TEXT("");
    parser_fail(parser, SHAPE_FORMAT_ERROR, "%s \"%.*s\" in class %.*s has illegal signature \"%.*s\"", what,
                TEXT_ARGUMENTS(member), TEXT_ARGUMENTS(parser->name),
                TEXT_ARGUMENTS(shape_utf8(parser->shape, descriptor)));
}

void check_field_signature(Parser *parser, int name, int descriptor) {
    if (!needs_check(parser, descriptor, IS_FIELD_DESCRIPTOR)) return;
    Text text = shape_utf8(parser->shape, descriptor);
    if (!is_well_formed(parser, descriptor_check_field(text, wants_identifiers(parser))))
        reject_signature(parser, "Field", name, descriptor);
}

static void check_method_descriptor(Parser *parser, int name, int descriptor) {
    if (!needs_check(parser, descriptor, IS_METHOD_DESCRIPTOR)) return;
    Text text = shape_utf8(parser->shape, descriptor);
    if (!is_well_formed(parser, descriptor_check_method(text, wants_identifiers(parser))))
        reject_signature(parser, "Method", name, descriptor);
}

// Initializers are void, and a class's takes no arguments (JVMS 2.9).
void check_method_signature(Parser *parser, int name, int descriptor) {
    check_method_descriptor(parser, name, descriptor);
    Text member = shape_utf8(parser->shape, name), text = shape_utf8(parser->shape, descriptor);
    if (member.bytes[0] != '<') return;
    bool is_bare = version_at_least(parser, JAVA(7)) && text_equal(member, TEXT("<clinit>"));
    if (is_bare ? !text_equal(text, TEXT("()V")) : text.bytes[text.length - 1] != 'V')
        reject_signature(parser, "Method", name, descriptor);
}

static void check_class_name(Parser *parser, int index) {
    if (!needs_check(parser, index, IS_CLASS_NAME)) return;
    Text name = shape_utf8(parser->shape, index);
    bool is_valid = text_starts_with(name, TEXT("["))
                        ? is_well_formed(parser, descriptor_check_field(name, wants_identifiers(parser)))
                        : name_is_valid(name, NAME_OF_CLASS, wants_identifiers(parser)) &&
                              name.bytes[name.length - 1] != '/';
    REQUIRE(parser, is_valid, "Illegal class name \"%.*s\"", TEXT_ARGUMENTS(name));
}

// First pass: where each constant is

// For all but the common tags.
static void check_rare_tag(Parser *parser, unsigned tag) {
    bool is_for_modules = tag >= CONSTANT_Module;
    REQUIRE(parser,
            tag < COUNT_OF(tag_info) && tag_info[tag].size &&
                (!is_for_modules || version_at_least(parser, JAVA(9))),
            "Unknown constant tag %u", tag);
    REQUIRE(parser, version_at_least(parser, tag_info[tag].since),
            "Class file version does not support constant tag %u", tag);
    if (is_for_modules && !parser->module_tag) parser->module_tag = tag;
}

// Returns how many constants are not Utf8, and lists them in `others` if the file is being checked.
static inline size_t index_constants(Parser *parser, uint16_t *others, bool is_checking) {
    uint32_t *positions = parser->shape->constants;
    const uint8_t *file = parser->file;
    size_t position = parser_position(parser), size = parser->end - file;
    size_t count = parser->shape->constant_count, other_count = 0;
    positions[0] = POSITION_OF_A_ZERO;
    for (size_t index = 1; index < count; index++) {
        if (UNLIKELY(position + 3 > size)) parser_need(parser, SIZE_MAX);
        const uint8_t *entry = file + position;
        unsigned tag = *entry;
        positions[index] = position;
        if (tag == CONSTANT_Utf8) {
            size_t length = read_u2(entry + 1);
            position += 3 + length;
            if (is_checking && position <= size) check_utf8(parser, entry + 3, length);
            continue;
        }
        if (UNLIKELY(tag < CONSTANT_Integer || tag > CONSTANT_NameAndType)) check_rare_tag(parser, tag);
        if (is_checking) others[other_count++] = index;
        position += tag_info[tag].size;
        if (UNLIKELY(tag == CONSTANT_Long || tag == CONSTANT_Double)) {
            REQUIRE(parser, index + 1 < count, "Invalid constant pool entry %zu", index);
            positions[++index] = POSITION_OF_A_ZERO;
        }
    }
    take_bytes(parser, position - parser_position(parser));
    return other_count;
}

// Second pass: what each refers to

static inline void check_link(Parser *parser, const uint8_t *link, ConstantTag tag) {
    REQUIRE(parser, tag_at(parser, read_u2(link)) == tag, "Invalid constant pool index %u", read_u2(link));
}

// JVMS 4.4.8
static void check_method_handle_link(Parser *parser, int index, ReferenceKind kind, unsigned member) {
    REQUIRE(parser, member > 0 && member < parser->shape->constant_count, "Invalid constant pool index %u",
            member);
    REQUIRE(parser, kind >= REF_getField && kind <= REF_invokeInterface,
            "Bad method handle kind at constant pool index %u", index);
    ConstantTag tag = tag_at(parser, member);
    bool may_be_interface =
        (kind == REF_invokeStatic || kind == REF_invokeSpecial) && version_at_least(parser, JAVA(8));
    const char *missing = NULL;
    if (kind <= REF_putStatic) {
        if (tag != CONSTANT_Fieldref) missing = "a field";
    } else if (kind == REF_invokeInterface) {
        if (tag != CONSTANT_InterfaceMethodref) missing = "an interface method";
    } else if (tag != CONSTANT_Methodref && !(may_be_interface && tag == CONSTANT_InterfaceMethodref)) {
        missing = "a method";
    }
    if (missing)
        parser_fail(parser, SHAPE_FORMAT_ERROR, "Invalid constant pool index %u in class file %.*s (not %s)",
                    member, TEXT_ARGUMENTS(parser->name), missing);
}

static void check_links(Parser *parser, int index) {
    const uint8_t *entry = shape_constant(parser->shape, index);
    switch (shape_tag(parser->shape, index)) {
    case CONSTANT_Class:
    case CONSTANT_String:
    case CONSTANT_MethodType: check_link(parser, entry, CONSTANT_Utf8); break;
    case CONSTANT_Fieldref:
    case CONSTANT_Methodref:
    case CONSTANT_InterfaceMethodref:
        check_link(parser, entry, CONSTANT_Class);
        check_link(parser, entry + 2, CONSTANT_NameAndType);
        break;
    case CONSTANT_NameAndType:
        check_link(parser, entry, CONSTANT_Utf8);
        check_link(parser, entry + 2, CONSTANT_Utf8);
        break;
    case CONSTANT_MethodHandle: check_method_handle_link(parser, index, entry[0], read_u2(entry + 1)); break;
    case CONSTANT_Dynamic:
    case CONSTANT_InvokeDynamic:
        check_link(parser, entry + 2, CONSTANT_NameAndType);
        parser->bootstrap_methods_needed = MAXIMUM(parser->bootstrap_methods_needed, read_u2(entry) + 1U);
        break;
    default: break;
    }
}

// Third pass: the text behind each

static bool describes_method(const Parser *parser, int descriptor) {
    return text_starts_with(shape_utf8(parser->shape, descriptor), TEXT("("));
}

static void check_name_and_type(Parser *parser, const uint8_t *entry) {
    int name = read_u2(entry), descriptor = read_u2(entry + 2);
    int empty = !shape_utf8(parser->shape, descriptor).length ? descriptor
                : !shape_utf8(parser->shape, name).length     ? name
                                                              : 0;
    if (empty)
        parser_fail(parser, SHAPE_FORMAT_ERROR, "Illegal zero length constant pool entry at %d in class %.*s",
                    empty, TEXT_ARGUMENTS(parser->name));
    if (describes_method(parser, descriptor)) {
        check_method_name(parser, name);
        check_method_descriptor(parser, name, descriptor);
    } else {
        check_field_name(parser, name);
        check_field_signature(parser, name, descriptor);
    }
}

static const uint8_t *name_and_type_of(const Parser *parser, int reference) {
    return shape_constant(parser->shape, read_u2(shape_constant(parser->shape, reference) + 2));
}

static void check_reference(Parser *parser, int index, ConstantTag tag) {
    const uint8_t *name_and_type = name_and_type_of(parser, index);
    int name = read_u2(name_and_type), descriptor = read_u2(name_and_type + 2);
    bool wants_method = tag != CONSTANT_Fieldref && tag != CONSTANT_Dynamic;
    if (describes_method(parser, descriptor) != wants_method)
        reject_signature(parser,
                         wants_method              ? "Method"
                         : tag == CONSTANT_Dynamic ? "CONSTANT_Dynamic"
                                                   : "Field",
                         name, descriptor);
    Text text = shape_utf8(parser->shape, name);
    if (tag != CONSTANT_Methodref || !text_starts_with(text, TEXT("<"))) return;
    REQUIRE(parser, text_equal(text, TEXT("<init>")), "Bad method name at constant pool index %u", name);
    check_method_signature(parser, name, descriptor);
}

static void check_method_handle_name(Parser *parser, ReferenceKind kind, int member) {
    if (kind < REF_invokeVirtual || kind == REF_invokeInterface) return;
    int name = read_u2(name_and_type_of(parser, member));
    bool wants_constructor = kind == REF_newInvokeSpecial;
    REQUIRE(parser, text_equal(shape_utf8(parser->shape, name), TEXT("<init>")) == wants_constructor,
            "Bad %s name at constant pool index %u", wants_constructor ? "constructor" : "method", name);
}

static void check_texts(Parser *parser, int index) {
    const uint8_t *entry = shape_constant(parser->shape, index);
    ConstantTag tag = shape_tag(parser->shape, index);
    switch (tag) {
    case CONSTANT_Class: check_class_name(parser, read_u2(entry)); break;
    case CONSTANT_NameAndType: check_name_and_type(parser, entry); break;
    case CONSTANT_Fieldref:
    case CONSTANT_Methodref:
    case CONSTANT_InterfaceMethodref:
    case CONSTANT_Dynamic:
    case CONSTANT_InvokeDynamic: check_reference(parser, index, tag); break;
    case CONSTANT_MethodHandle: check_method_handle_name(parser, entry[0], read_u2(entry + 1)); break;
    case CONSTANT_MethodType: check_method_descriptor(parser, 0, read_u2(entry)); break;
    default: break;
    }
}

void parse_constants(Parser *parser) {
    size_t count = parser->shape->constant_count;
    parser->facts = ARENA_NEW(parser->arena, TextFacts, count);
    if (!parser->is_checking) {
        index_constants(parser, NULL, false);
        return;
    }
    uint16_t *others = arena_allocate_raw(parser->arena, count * sizeof *others);
    size_t other_count = index_constants(parser, others, true);
    if (parser->module_tag) return; // refused in any case, in words that depend on the access flags
    for (size_t i = 0; i < other_count; i++) check_links(parser, others[i]);
    for (size_t i = 0; i < other_count; i++) check_texts(parser, others[i]);
}
