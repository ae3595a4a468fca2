#include "runtime/jni_names.h"

#include <stdio.h>

#define LONGEST_ESCAPE 6

// Modified UTF-8 has one sequence of at most three bytes for each UTF-16 unit.
static uint16_t next_unit(Text text, size_t *position) {
    uint8_t first = (uint8_t)text.bytes[(*position)++];
    int more = first < 0x80 ? 0 : first < 0xE0 ? 1 : 2;
    uint16_t unit = more ? first & (0x3F >> more) : first;
    for (; more > 0 && *position < text.length; more--)
        unit = (uint16_t)(unit << 6 | (text.bytes[(*position)++] & 0x3F));
    return unit;
}

static bool is_letter_or_digit(uint16_t unit) {
    return (unit >= '0' && unit <= '9') || (unit >= 'a' && unit <= 'z') || (unit >= 'A' && unit <= 'Z');
}

// Returns the new end, or NULL if a part of the name starts with a digit that would read as an escape.
static char *append_escaped(char *end, Text text) {
    bool starts_part = true;
    for (size_t position = 0; position < text.length;) {
        uint16_t unit = next_unit(text, &position);
        if (starts_part && unit >= '0' && unit <= '3') return NULL;
        starts_part = unit == '/';
        switch (unit) {
        case '/': *end++ = '_'; break;
        case '_': end = stpcpy(end, "_1"); break;
        case ';': end = stpcpy(end, "_2"); break;
        case '[': end = stpcpy(end, "_3"); break;
        default:
            if (is_letter_or_digit(unit))
                *end++ = (char)unit;
            else
                end += snprintf(end, LONGEST_ESCAPE + 1, "_0%04x", unit);
        }
    }
    return end;
}

char *jni_function_name(Arena *arena, Text class_name, Text method_name, Text descriptor) {
    size_t length = class_name.length + method_name.length + descriptor.length;
    char *name = arena_allocate_raw(arena, LONGEST_ESCAPE * length + sizeof "Java____");
    char *end = append_escaped(stpcpy(name, "Java_"), class_name);
    if (end) end = append_escaped(stpcpy(end, "_"), method_name);
    if (end && descriptor.bytes) {
        const char *close = memrchr(descriptor.bytes, ')', descriptor.length);
        end =
            append_escaped(stpcpy(end, "__"), text_slice(descriptor, 1, (size_t)(close - descriptor.bytes)));
    }
    if (!end) return NULL;
    *end = '\0';
    return name;
}
