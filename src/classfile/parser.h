// What the parser's files share. Private to classfile/.
//
// The first fault leaves by longjmp; all memory is the arena's, so nothing leaks. Messages are HotSpot's.
// A trusted file is only indexed: nothing is read outside it, but what its indexes name is believed.
#pragma once

#include "classfile/shape.h"

#include <setjmp.h>

// What has been learned about a Utf8 constant, so that one that is used often is examined once.
typedef struct {
    uint8_t passed;    // the checks
    uint8_t attribute; // its meaning as an attribute's name; 0 until it is used as one
} TextFacts;

// Finds duplicates. Its memory serves one list after another.
typedef struct {
    uint64_t *keys;
    uint32_t mask, capacity;
    bool has_zero;
} KeySet;

typedef struct {
    const uint8_t *file, *cursor, *end;
    Shape *shape; // the header and the constants; the rest joins them at the end
    Arena *arena;
    bool is_checking;
    Text name; // for messages
    TextFacts *facts;
    KeySet keys;
    MemberShape *fields, *methods;
    uint32_t *bootstrap_positions;
    uint32_t bootstrap_methods_needed; // by the constants
    int module_tag;                    // of a constant that only a module may have, or 0
    ShapeError *error;
    jmp_buf failure;
} Parser;

_Noreturn void parser_fail(Parser *parser, ShapeErrorKind kind, const char *format, ...) PRINTF_LIKE(3);
// A format error whose message ends " in class file NAME".
_Noreturn void parser_reject(Parser *parser, const char *format, ...) PRINTF_LIKE(2);

#define REQUIRE(parser, condition, ...) (LIKELY(condition) ? (void)0 : parser_reject(parser, __VA_ARGS__))

static inline void parser_need(Parser *parser, size_t count) {
    if (UNLIKELY(count > (size_t)(parser->end - parser->cursor)))
        parser_fail(parser, SHAPE_FORMAT_ERROR, "Truncated class file");
}
static inline const uint8_t *take_bytes(Parser *parser, size_t count) {
    parser_need(parser, count);
    parser->cursor += count;
    return parser->cursor - count;
}
static inline uint16_t take_u2(Parser *parser) { return read_u2(take_bytes(parser, 2)); }
static inline uint32_t parser_position(const Parser *parser) { return parser->cursor - parser->file; }
static inline bool version_at_least(const Parser *parser, int major) {
    return parser->shape->major_version >= major;
}

static inline ConstantTag tag_at(const Parser *parser, unsigned index) {
    const Shape *shape = parser->shape;
    return index < shape->constant_count ? parser->file[shape->constants[index]] : CONSTANT_Invalid;
}
static inline bool is_utf8(const Parser *parser, unsigned index) {
    return tag_at(parser, index) == CONSTANT_Utf8;
}
static inline bool is_class(const Parser *parser, unsigned index) {
    return tag_at(parser, index) == CONSTANT_Class;
}
static inline bool is_array_class(const Parser *parser, unsigned index) {
    return text_starts_with(shape_text(parser->shape, index), TEXT("["));
}

// parser.c
void keys_start(Parser *parser, size_t count); // an empty set with room for so many
bool keys_add(Parser *parser, uint64_t key);   // false if it was there
uint16_t check_class_access(Parser *parser, uint16_t written);

// parser_constants.c; the checks take the indexes of Utf8 constants.
void parse_constants(Parser *parser);
void check_field_signature(Parser *parser, int name, int descriptor);
void check_field_name(Parser *parser, int name);
void check_method_name(Parser *parser, int name);
void check_method_signature(Parser *parser, int name, int descriptor);

// parser_attributes.c
void parse_field_attributes(Parser *parser, MemberShape *field);
void parse_method_attributes(Parser *parser, MemberShape *method);
void parse_class_attributes(Parser *parser);
bool attribute_exists_in(Text name, int major_version);

// parser_hints.c: the hints among a RuntimeVisibleAnnotations attribute.
uint16_t find_hints(const Parser *parser, const uint8_t *annotations, size_t length);
