// Field and method descriptors (JVMS 4.3). Only the `is_valid` functions accept unchecked text.
#pragma once

#include "base/text.h"

// The primitive kinds have the codes of `newarray`.
// clang-format off
//    name       code  letter  bytes  slots  Java name
#define KINDS(X) \
    X(BOOLEAN,   4,    'Z',    1,     1,     "boolean") \
    X(CHAR,      5,    'C',    2,     1,     "char") \
    X(FLOAT,     6,    'F',    4,     1,     "float") \
    X(DOUBLE,    7,    'D',    8,     2,     "double") \
    X(BYTE,      8,    'B',    1,     1,     "byte") \
    X(SHORT,     9,    'S',    2,     1,     "short") \
    X(INT,       10,   'I',    4,     1,     "int") \
    X(LONG,      11,   'J',    8,     2,     "long") \
    X(REFERENCE, 12,   'L',    4,     1,     "reference") \
    X(VOID,      13,   'V',    0,     0,     "void")
// clang-format on

typedef enum {
    KIND_NONE,
#define AS_ENUM(name, code, letter, bytes, slots, java_name) KIND_##name = (code),
    KINDS(AS_ENUM)
#undef AS_ENUM
        KIND_COUNT
} Kind;

typedef struct {
    char letter;
    uint8_t bytes, slots;
    char name[13];
} KindInfo;

extern const KindInfo kind_info[KIND_COUNT];
extern const uint8_t kind_by_letter[256]; // '[' is a reference too; KIND_NONE for other characters

static inline Kind descriptor_kind(Text field_descriptor) {
    return kind_by_letter[(uint8_t)field_descriptor.bytes[0]];
}

// What a value of this kind is on the operand stack.
static inline Kind kind_on_stack(Kind kind) {
    return kind != KIND_VOID && kind_info[kind].bytes < 4 ? KIND_INT : kind;
}

// Whether the two are the same, or there is a widening primitive conversion (JLS 5.1.2).
static inline bool kind_widens(Kind from, Kind to) {
    static const uint8_t ranks[KIND_COUNT] = {
        [KIND_BYTE] = 1, [KIND_SHORT] = 2, [KIND_CHAR] = 2,  [KIND_INT] = 3,
        [KIND_LONG] = 4, [KIND_FLOAT] = 5, [KIND_DOUBLE] = 6};
    return from == to || (ranks[from] && ranks[from] < ranks[to] && to != KIND_CHAR);
}

// for (Text type = {0}; descriptor_next_parameter(descriptor, &type);) visits each parameter's descriptor.
bool descriptor_next_parameter(Text method_descriptor, Text *parameter);
Text descriptor_result(Text method_descriptor);
int descriptor_parameter_count(Text method_descriptor);
int descriptor_parameter_slots(Text method_descriptor); // without a receiver

// The name that a CONSTANT_Class has for a reference type: "Lp/A;" gives "p/A", "[I" gives itself.
Text descriptor_class_name(Text field_descriptor);

bool descriptor_is_valid_field(Text text);
bool descriptor_is_valid_method(Text text);
bool class_name_is_valid(Text text); // in internal form; not an array

// The same checks in detail, for the parser. Before class version 49, names were Java identifiers.
typedef enum { NAME_OF_CLASS, NAME_OF_FIELD, NAME_OF_METHOD } NameKind;
typedef enum {
    DESCRIPTOR_VALID,
    DESCRIPTOR_MALFORMED,
    DESCRIPTOR_BAD_NAME,
    DESCRIPTOR_TOO_DEEP
} DescriptorFault;

#define ARRAY_DIMENSION_LIMIT 255

bool name_is_valid(Text text, NameKind kind, bool identifiers_only);
DescriptorFault descriptor_check_field(Text text, bool identifiers_only);
DescriptorFault descriptor_check_method(Text text, bool identifiers_only);
