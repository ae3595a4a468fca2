// Making and reading strings. A string is Latin-1 whenever it can be, as the library requires.
#include "objects/strings.h"

#include "gc/heap.h"
#include "objects/objects.h"
#include "objects/string_contents.h"

StringContents string_contents(const Object *string) {
    const Object *value = KNOWN_REFERENCE(string, String, value);
    if (UNLIKELY(!value)) return (StringContents){(const uint8_t *)"", 0, CODER_LATIN1}; // never constructed
    return (StringContents){ARRAY_ELEMENTS(uint8_t, value), (size_t)array_length(value),
                            KNOWN_FIELD(uint8_t, string, String, coder)};
}

static size_t ascii_prefix_length(const uint8_t *bytes, size_t count) {
    size_t length = 0;
    for (uint64_t word; length + sizeof word <= count; length += sizeof word) {
        memcpy(&word, bytes + length, sizeof word);
        if (word & 0x8080808080808080) break;
    }
    while (length < count && bytes[length] < 0x80) length++;
    return length;
}

static StringContents contents_of_chars(Arena *arena, const uint16_t *chars, size_t length) {
    uint16_t all = 0;
    for (size_t i = 0; i < length; i++) all |= chars[i];
    if (all > 0xFF) return (StringContents){(const uint8_t *)chars, length * 2, CODER_UTF16};
    uint8_t *bytes = arena_allocate_raw(arena, length);
    for (size_t i = 0; i < length; i++) bytes[i] = (uint8_t)chars[i];
    return (StringContents){bytes, length, CODER_LATIN1};
}

StringContents string_contents_of_text(Arena *arena, Text text) {
    const uint8_t *cursor = (const uint8_t *)text.bytes;
    if (ascii_prefix_length(cursor, text.length) == text.length)
        return (StringContents){cursor, text.length, CODER_LATIN1};
    uint16_t *chars = arena_allocate_raw(arena, text.length * sizeof *chars);
    size_t length = 0;
    for (const uint8_t *end = cursor + text.length; cursor < end;) {
        uint32_t point = text_next_code_point(&cursor, end);
        if (point > 0xFFFF) {
            chars[length++] = (uint16_t)(0xD800 + ((point - 0x10000) >> 10));
            point = 0xDC00 + (point & 0x3FF);
        }
        chars[length++] = (uint16_t)point;
    }
    return contents_of_chars(arena, chars, length);
}

Object *string_with_contents(Thread *thread, StringContents contents) {
    Object *array = array_of_bytes(thread, contents.bytes, contents.size);
    if (!array) return NULL;
    HANDLE_SCOPE(thread);
    Handle value = handle_new(thread, array);
    Object *string = object_new(thread, known_classes[KNOWN_String]);
    if (!string) return NULL;
    SET_KNOWN_REFERENCE(string, String, value, handle_get(value));
    KNOWN_FIELD(uint8_t, string, String, coder) = contents.coder;
    return string;
}

Object *string_new(Thread *thread, Text text) {
    SCOPED_ARENA(arena);
    return string_with_contents(thread, string_contents_of_text(&arena, text));
}

Object *string_from_chars(Thread *thread, const uint16_t *chars, int32_t length) {
    SCOPED_ARENA(arena);
    return string_with_contents(thread, contents_of_chars(&arena, chars, (size_t)length));
}

int32_t string_length(const Object *string) {
    StringContents contents = string_contents(string);
    return (int32_t)(contents.size >> contents.coder);
}

static inline uint16_t char_at(StringContents contents, int32_t index) {
    return contents.coder == CODER_LATIN1 ? contents.bytes[index] : ((const uint16_t *)contents.bytes)[index];
}

void string_get_chars(const Object *string, int32_t start, int32_t count, uint16_t *chars) {
    StringContents contents = string_contents(string);
    for (int32_t i = 0; i < count; i++) chars[i] = char_at(contents, start + i);
}

// JVMS 4.4.7: a zero takes two bytes, and each surrogate three.
static inline int utf8_size(uint16_t unit) { return unit > 0x7FF ? 3 : unit > 0x7F || unit == 0 ? 2 : 1; }

size_t string_utf8_length(const Object *string, int32_t start, int32_t count) {
    StringContents contents = string_contents(string);
    size_t length = 0;
    for (int32_t i = 0; i < count; i++) length += (size_t)utf8_size(char_at(contents, start + i));
    return length;
}

char *string_get_utf8(const Object *string, int32_t start, int32_t count, char *bytes) {
    StringContents contents = string_contents(string);
    for (int32_t i = 0; i < count; i++) {
        uint16_t unit = char_at(contents, start + i);
        int size = utf8_size(unit);
        if (LIKELY(size == 1)) {
            *bytes++ = (char)unit;
            continue;
        }
        if (size == 3) *bytes++ = (char)(0xE0 | unit >> 12);
        *bytes++ = (char)((size == 3 ? 0x80 : 0xC0) | (unit >> 6 & 0x3F));
        *bytes++ = (char)(0x80 | (unit & 0x3F));
    }
    return bytes;
}

Text string_text(Arena *arena, const Object *string) {
    int32_t count = string_length(string);
    size_t length = string_utf8_length(string, 0, count);
    char *bytes = arena_allocate_raw(arena, length + 1);
    *string_get_utf8(string, 0, count, bytes) = '\0';
    return (Text){bytes, length};
}
