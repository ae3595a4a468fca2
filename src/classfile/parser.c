// The ClassFile structure (JVMS 4.1), its fields (4.5) and its methods (4.6).
#include "classfile/parser.h"

#include "base/table.h"

#include <stdarg.h>
#include <stdio.h>

#define PARAMETER_SLOT_LIMIT 255

// The flags that mean something; the others are ignored.
enum {
    VISIBILITY = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED,
    CLASS_FLAGS = ACC_PUBLIC | ACC_FINAL | ACC_SUPER | ACC_INTERFACE | ACC_ABSTRACT | ACC_SYNTHETIC |
                  ACC_ANNOTATION | ACC_ENUM,
    FIELD_FLAGS =
        VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_VOLATILE | ACC_TRANSIENT | ACC_SYNTHETIC | ACC_ENUM,
    METHOD_FLAGS = VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_BRIDGE | ACC_VARARGS |
                   ACC_NATIVE | ACC_ABSTRACT | ACC_STRICT | ACC_SYNTHETIC,
};

// Errors

// A message that fills the buffer may end inside a character, which then goes too.
static void write_message(ShapeError *error, const char *format, va_list arguments) {
    size_t end = sizeof error->message - 1;
    if ((size_t)vsnprintf(error->message, sizeof error->message, format, arguments) <= end) return;
    while (end > 0 && (error->message[end - 1] & 0xC0) == 0x80) end--;
    if (end > 0 && error->message[end - 1] & 0x80) end--;
    error->message[end] = '\0';
}

void parser_fail(Parser *parser, ShapeErrorKind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_message(parser->error, format, arguments);
    va_end(arguments);
    parser->error->kind = kind;
    longjmp(parser->failure, 1);
}

void parser_reject(Parser *parser, const char *format, ...) {
    ShapeError cause;
    va_list arguments;
    va_start(arguments, format);
    write_message(&cause, format, arguments);
    va_end(arguments);
    parser_fail(parser, SHAPE_FORMAT_ERROR, "%s in class file %.*s", cause.message,
                TEXT_ARGUMENTS(parser->name));
}

// Duplicates

void keys_start(Parser *parser, size_t count) {
    KeySet *set = &parser->keys;
    uint32_t size = 8;
    while (size < 2 * count) size *= 2;
    if (size > set->capacity) {
        set->keys = arena_allocate_raw(parser->arena, size * sizeof *set->keys);
        set->capacity = size;
    }
    memset(set->keys, 0, size * sizeof *set->keys);
    set->mask = size - 1;
    set->has_zero = false;
}

bool keys_add(Parser *parser, uint64_t key) {
    KeySet *set = &parser->keys;
    if (key == 0) return !set->has_zero && (set->has_zero = true);
    for (uint32_t slot = hash_word(key ^ key >> 29);; slot++) {
        uint64_t *entry = &set->keys[slot & set->mask];
        if (*entry == key) return false;
        if (*entry) continue;
        *entry = key;
        return true;
    }
}

static void check_unique_members(Parser *parser, const MemberShape *members, size_t count, const char *what) {
    const Shape *shape = parser->shape;
    keys_start(parser, count);
    for (const MemberShape *member = members; member < members + count; member++) {
        if (keys_add(parser, member->hash)) continue;
        Text name = shape_utf8(shape, member->name), descriptor = shape_utf8(shape, member->descriptor);
        for (const MemberShape *other = members; other < member; other++)
            if (other->hash == member->hash && text_equal(name, shape_utf8(shape, other->name)) &&
                text_equal(descriptor, shape_utf8(shape, other->descriptor)))
                parser_reject(parser, "Duplicate %s name \"%.*s\" with signature \"%.*s\"", what,
                              TEXT_ARGUMENTS(name), TEXT_ARGUMENTS(descriptor));
    }
}

// Access flags

static bool has_all(unsigned access, unsigned flags) { return (access & flags) == flags; }
static bool has_two_visibilities(unsigned access) { return __builtin_popcount(access & VISIBILITY) > 1; }
static bool is_interface(const Parser *parser) { return parser->shape->access & ACC_INTERFACE; }

// `flags` if the file is new enough for a rule about them, else none.
static unsigned since(const Parser *parser, int major, unsigned flags) {
    return version_at_least(parser, major) ? flags : 0;
}

// Also of inner classes. Returns the flags that count.
uint16_t check_class_access(Parser *parser, uint16_t written) {
    if (written & since(parser, JAVA(9), ACC_MODULE))
        parser_fail(parser, SHAPE_IS_MODULE, "%.*s is not a class because access_flag ACC_MODULE is set",
                    TEXT_ARGUMENTS(parser->name));
    uint16_t access = written;
    if (access & ACC_INTERFACE && !version_at_least(parser, JAVA(6))) access |= ACC_ABSTRACT;
    bool is_legal = access & ACC_INTERFACE
                        ? access & ACC_ABSTRACT && !(access & since(parser, JAVA(5), ACC_SUPER | ACC_ENUM))
                        : !(access & since(parser, JAVA(5), ACC_ANNOTATION));
    if (parser->is_checking && (!is_legal || has_all(access, ACC_ABSTRACT | ACC_FINAL)))
        parser_fail(parser, SHAPE_FORMAT_ERROR, "Illegal class modifiers in class %.*s: 0x%X",
                    TEXT_ARGUMENTS(parser->name), access);
    return access;
}

static bool field_access_is_legal(const Parser *parser, unsigned access) {
    if (has_two_visibilities(access) || has_all(access, ACC_FINAL | ACC_VOLATILE)) return false;
    return !is_interface(parser) || (has_all(access, ACC_PUBLIC | ACC_STATIC | ACC_FINAL) &&
                                     !(access & (ACC_TRANSIENT | since(parser, JAVA(5), ACC_ENUM))));
}

static bool method_access_is_legal(const Parser *parser, unsigned access, bool is_constructor) {
    unsigned strict = version_at_least(parser, JAVA(17)) ? 0 : ACC_STRICT;
    if (is_interface(parser) && !version_at_least(parser, JAVA(5)))
        return has_all(access, ACC_PUBLIC | ACC_ABSTRACT) &&
               !(access & (ACC_STATIC | ACC_FINAL | ACC_NATIVE));
    if (has_two_visibilities(access)) return false;
    unsigned forbidden = 0;
    if (access & ACC_ABSTRACT)
        forbidden |= ACC_PRIVATE | ACC_STATIC | ACC_FINAL | ACC_NATIVE |
                     since(parser, JAVA(5), ACC_SYNCHRONIZED | strict);
    if (is_interface(parser)) {
        forbidden |= ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE;
        if (version_at_least(parser, JAVA(8)) ? !(access & (ACC_PUBLIC | ACC_PRIVATE))
                                              : !has_all(access, ACC_PUBLIC | ACC_ABSTRACT))
            return false;
    } else if (is_constructor) {
        forbidden |= ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE | ACC_ABSTRACT |
                     since(parser, JAVA(5), ACC_BRIDGE);
    }
    return !(access & forbidden);
}

// Members

static MemberShape take_member(Parser *parser, uint16_t flags) {
    const uint8_t *header = take_bytes(parser, 6);
    return (MemberShape){.access = read_u2(header) & flags,
                         .name = read_u2(header + 2),
                         .descriptor = read_u2(header + 4),
                         .attributes = parser_position(parser)};
}

static void parse_field(Parser *parser, MemberShape *field) {
    *field = take_member(parser, FIELD_FLAGS);
    if (parser->is_checking) {
        if (!field_access_is_legal(parser, field->access))
            parser_fail(parser, SHAPE_FORMAT_ERROR, "Illegal field modifiers in class %.*s: 0x%X",
                        TEXT_ARGUMENTS(parser->name), field->access);
        REQUIRE(parser, is_utf8(parser, field->name), "Invalid constant pool index %u for field name",
                field->name);
        check_field_name(parser, field->name);
        REQUIRE(parser, is_utf8(parser, field->descriptor),
                "Invalid constant pool index %u for field signature", field->descriptor);
        check_field_signature(parser, field->name, field->descriptor);
    }
    Text descriptor = shape_utf8(parser->shape, field->descriptor);
    field->hash = member_hash(shape_utf8(parser->shape, field->name), descriptor);
    field->kind = descriptor_kind(descriptor);
    parse_field_attributes(parser, field);
}

// A class initializer's other flags are ignored (JVMS 4.6).
static uint16_t initializer_access(Parser *parser, uint16_t access) {
    if (!version_at_least(parser, JAVA(7))) return ACC_STATIC;
    REQUIRE(parser, access & ACC_STATIC, "Method <clinit> is not static");
    return access & (version_at_least(parser, JAVA(17)) ? ACC_STATIC : ACC_STATIC | ACC_STRICT);
}

static void check_method(Parser *parser, const MemberShape *method) {
    REQUIRE(parser, is_utf8(parser, method->name), "Illegal constant pool index %u for method name",
            method->name);
    check_method_name(parser, method->name);
    REQUIRE(parser, is_utf8(parser, method->descriptor),
            "Illegal constant pool index %u for method signature", method->descriptor);
    Text name = shape_utf8(parser->shape, method->name);
    bool is_constructor = text_equal(name, TEXT("<init>"));
    if (!text_equal(name, TEXT("<clinit>")) &&
        !method_access_is_legal(parser, method->access, is_constructor))
        parser_fail(parser, SHAPE_FORMAT_ERROR, "Method %.*s in class %.*s has illegal modifiers: 0x%X",
                    TEXT_ARGUMENTS(name), TEXT_ARGUMENTS(parser->name), method->access);
    if (is_constructor && is_interface(parser))
        parser_fail(parser, SHAPE_FORMAT_ERROR,
                    "Interface cannot have a method named <init>, class file %.*s",
                    TEXT_ARGUMENTS(parser->name));
    check_method_signature(parser, method->name, method->descriptor);
}

static void parse_method(Parser *parser, MemberShape *method) {
    *method = take_member(parser, METHOD_FLAGS);
    if (parser->is_checking) check_method(parser, method);
    Text name = shape_utf8(parser->shape, method->name);
    Text descriptor = shape_utf8(parser->shape, method->descriptor);
    if (text_equal(name, TEXT("<clinit>"))) method->access = initializer_access(parser, method->access);

    int slots = !(method->access & ACC_STATIC);
    Text type = {descriptor.bytes, 1};
    while (descriptor_next_parameter(descriptor, &type)) slots += kind_info[descriptor_kind(type)].slots;
    REQUIRE(parser, slots <= PARAMETER_SLOT_LIMIT, "Too many arguments in method signature");
    method->argument_slots = slots;
    method->kind = kind_by_letter[(uint8_t)type.bytes[type.length + 1]];
    method->hash = member_hash(name, descriptor);
    parse_method_attributes(parser, method);
}

static inline MemberShape *parse_members(Parser *parser, uint16_t *count,
                                         void (*parse)(Parser *, MemberShape *), const char *what) {
    *count = take_u2(parser);
    MemberShape *members = arena_allocate_raw(parser->arena, *count * sizeof *members);
    for (size_t i = 0; i < *count; i++) parse(parser, &members[i]);
    if (parser->is_checking && *count > 1) check_unique_members(parser, members, *count, what);
    return members;
}

// The class

static void check_version(Parser *parser, unsigned major, unsigned minor, bool allow_preview) {
#define REFUSE(format, ...)                                                                      \
    parser_fail(parser, SHAPE_VERSION_ERROR, format, TEXT_ARGUMENTS(parser->name), major, minor, \
                ##__VA_ARGS__)
    if (major < JAVA(1)) REFUSE("%.*s (class file version %u.%u) was compiled with an invalid major version");
    if (major > NEWEST_MAJOR_VERSION)
        REFUSE(
            "%.*s has been compiled by a more recent version of the Java Runtime (class file version %u.%u), "
            "this version of the Java Runtime only recognizes class file versions up to %u.0",
            NEWEST_MAJOR_VERSION);
    if (major < JAVA(12) || minor == 0) return;
    if (minor != PREVIEW_MINOR_VERSION)
        REFUSE("%.*s (class file version %u.%u) was compiled with an invalid non-zero minor version");
    if (major != NEWEST_MAJOR_VERSION)
        REFUSE(
            "%.*s (class file version %u.%u) was compiled with preview features that are unsupported. This "
            "version of the Java Runtime only recognizes preview features for class file version %u.%u",
            NEWEST_MAJOR_VERSION, PREVIEW_MINOR_VERSION);
    if (!allow_preview)
        REFUSE("Preview features are not enabled for %.*s (class file version %u.%u). Try running with "
               "'--enable-preview'");
#undef REFUSE
}

static void parse_header(Parser *parser, bool allow_preview) {
    const uint8_t *header = take_bytes(parser, 8);
    REQUIRE(parser, read_u4(header) == CLASS_FILE_MAGIC, "Incompatible magic value %u", read_u4(header));
    uint16_t minor = read_u2(header + 4), major = read_u2(header + 6);
    check_version(parser, major, minor, allow_preview);
    uint16_t count = take_u2(parser);
    REQUIRE(parser, count > 0, "Illegal constant pool size %u", count);
    parser->shape = arena_allocate_raw(parser->arena, sizeof(Shape) + count * sizeof(uint32_t));
    *parser->shape = (Shape){
        .file_size = parser->end - parser->file,
        .major_version = major,
        .minor_version = minor,
        .constant_count = count,
    };
    shape_set_file(parser->shape, parser->file);
}

static void parse_identity(Parser *parser) {
    Shape *shape = parser->shape;
    parser_need(parser, 8);
    shape->access =
        check_class_access(parser, take_u2(parser) & (CLASS_FLAGS | since(parser, JAVA(9), ACC_MODULE)));
    REQUIRE(parser, !parser->module_tag, "Unknown constant tag %u", parser->module_tag);

    shape->this_class = take_u2(parser);
    REQUIRE(parser, is_class(parser, shape->this_class), "Invalid this class index %u in constant pool",
            shape->this_class);
    REQUIRE(parser, !is_array_class(parser, shape->this_class), "Bad class name");
    parser->name = shape_text(shape, shape->this_class);

    shape->super_class = take_u2(parser);
    if (shape->super_class == 0 && text_equal(parser->name, TEXT("java/lang/Object"))) return;
    REQUIRE(parser, is_class(parser, shape->super_class), "Invalid superclass index %u", shape->super_class);
    REQUIRE(parser, !is_array_class(parser, shape->super_class), "Bad superclass name");
}

static void parse_interfaces(Parser *parser) {
    Shape *shape = parser->shape;
    shape->interface_count = take_u2(parser);
    shape->interfaces = parser_position(parser);
    take_bytes(parser, 2 * (size_t)shape->interface_count);
    if (!parser->is_checking) return;
    keys_start(parser, shape->interface_count);
    for (size_t i = 0; i < shape->interface_count; i++) {
        uint16_t index = shape_interface(shape, i);
        REQUIRE(parser, is_class(parser, index), "Interface name has bad constant pool index %u", index);
        REQUIRE(parser, !is_array_class(parser, index), "Bad interface name");
        Text name = shape_text(shape, index);
        if (keys_add(parser, text_hash(name))) continue;
        for (size_t other = 0; other < i; other++)
            REQUIRE(parser, !text_equal(name, shape_text(shape, shape_interface(shape, other))),
                    "Duplicate interface name \"%.*s\"", TEXT_ARGUMENTS(name));
    }
}

static void check_supertypes(Parser *parser) {
    const Shape *shape = parser->shape;
    if (shape->super_class == 0)
        REQUIRE(parser, shape->interface_count == 0, "java.lang.Object cannot implement an interface");
    else if (is_interface(parser))
        REQUIRE(parser, text_equal(shape_text(shape, shape->super_class), TEXT("java/lang/Object")),
                "Interfaces must have java.lang.Object as superclass");
}

static const Shape *assemble(Parser *parser) {
    Shape *parsed = parser->shape;
    size_t fields_size = parsed->field_count * sizeof(MemberShape);
    size_t methods_size = parsed->method_count * sizeof(MemberShape);
    size_t positions_size = parsed->bootstrap_method_count * sizeof(uint32_t);
    parsed->members = offsetof(Shape, constants) + parsed->constant_count * sizeof(uint32_t);
    parsed->bootstrap_methods = parsed->members + fields_size + methods_size;
    parsed->size = align_up(parsed->bootstrap_methods + positions_size, 8);

    Shape *shape = arena_allocate_raw(parser->arena, parsed->size);
    memset((char *)shape + parsed->size - 8, 0, 8); // the padding: equal files give equal shapes
    char *next = mempcpy(shape, parsed, parsed->members);
    next = mempcpy(next, parser->fields, fields_size);
    next = mempcpy(next, parser->methods, methods_size);
    if (positions_size) memcpy(next, parser->bootstrap_positions, positions_size);
    shape_set_file(shape, parser->file);
    return shape;
}

static const Shape *parse_class(Parser *parser, bool allow_preview) {
    REQUIRE(parser, parser->end - parser->file <= INT32_MAX, "Over 2 GiB");
    parse_header(parser, allow_preview);
    parse_constants(parser);
    parse_identity(parser);
    parse_interfaces(parser);
    parser->fields = parse_members(parser, &parser->shape->field_count, parse_field, "field");
    parser->methods = parse_members(parser, &parser->shape->method_count, parse_method, "method");
    parse_class_attributes(parser);
    if (parser->cursor != parser->end)
        parser_fail(parser, SHAPE_FORMAT_ERROR, "Extra bytes at the end of class file %.*s",
                    TEXT_ARGUMENTS(parser->name));
    check_supertypes(parser);
    return assemble(parser);
}

const Shape *shape_parse(Arena *arena, const uint8_t *file, size_t size, ShapeRequest request,
                         ShapeError *error) {
    Parser parser = {
        .file = file,
        .cursor = file,
        .end = file + size,
        .arena = arena,
        .is_checking = !request.is_trusted,
        .name = request.name.bytes ? request.name : TEXT("<Unknown>"),
        .error = error,
    };
    if (setjmp(parser.failure)) return NULL;
    return parse_class(&parser, request.allow_preview);
}
