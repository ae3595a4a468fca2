// A run of bytes that belongs to someone else, usually modified UTF-8 inside a class file.
// Names are compared by content and never interned, so there is no symbol table to lock or clean.
#pragma once

#include "base/common.h"

typedef struct {
    const char *bytes; // not terminated; NULL for "absent"
    size_t length;
} Text;

#define TEXT(literal) ((Text){"" literal, sizeof(literal) - 1})
// For printf's "%.*s".
#define TEXT_ARGUMENTS(text) (int)(text).length, (text).bytes

static inline Text text_of(const char *string) { return (Text){string, strlen(string)}; }
static inline Text optional_text(const char *string) { return string ? text_of(string) : (Text){0}; }
static inline Text text_slice(Text text, size_t start, size_t end) {
    return (Text){text.bytes + start, end - start};
}
static inline bool text_equal(Text a, Text b) {
    return a.length == b.length && (a.length == 0 || memcmp(a.bytes, b.bytes, a.length) == 0);
}
static inline bool text_starts_with(Text text, Text prefix) {
    return text.length >= prefix.length && text_equal(text_slice(text, 0, prefix.length), prefix);
}

// Decodes the sequence at the cursor and steps over it. It may be of modified or of standard UTF-8, and a
// stray byte reads as Latin-1.
static inline uint32_t text_next_code_point(const uint8_t **cursor, const uint8_t *end) {
    const uint8_t *bytes = (*cursor)++;
    int following = bytes[0] >= 0xF8 ? 0 : bytes[0] >= 0xF0 ? 3 : bytes[0] >= 0xE0 ? 2 : bytes[0] >= 0xC0;
    if (following == 0 || following >= end - bytes) return bytes[0];
    uint32_t point = bytes[0] & (0x3F >> following);
    for (int i = 1; i <= following; i++) {
        if ((bytes[i] & 0xC0) != 0x80) return bytes[0];
        point = point << 6 | (bytes[i] & 0x3F);
    }
    if (point > 0x10FFFF) return bytes[0];
    *cursor += following;
    return point;
}

// The same in every run.
uint32_t text_hash(Text text);

// JVMS 4.4.7. Old class files may spell a character with more bytes than it needs.
bool text_is_modified_utf8(Text text, bool allow_overlong);
