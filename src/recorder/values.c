// Values as Java would write them.
#include "objects/strings.h"
#include "recorder/objects.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define QUOTED_BYTES 40

// As Double.toString: with the fewest digits, but at least two, that give the same number again.
static const char *real_text(double number, bool is_float) {
    if (isnan(number)) return "NaN";
    if (isinf(number)) return number < 0 ? "-Infinity" : "Infinity";
    char text[32];
    int decimals = 0;
    do snprintf(text, sizeof text, "%.*e", ++decimals, number);
    while (is_float ? strtof(text, NULL) != (float)number : strtod(text, NULL) != number);
    int exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);
    bool is_plain = exponent >= -3 && exponent < 7;
    if (is_plain) snprintf(text, sizeof text, "%.*f", MAXIMUM(decimals - exponent, 1), number);
    *strchrnul(text, ',') = strchr(text, ',') ? '.' : '\0'; // the library has set the user's locale
    int length = (int)strcspn(text, "e");
    while (text[length - 1] == '0' && text[length - 2] != '.') length--;
    return phrase("%.*s%s%s", length, text, is_plain ? "" : phrase("E%d", exponent), is_float ? "f" : "");
}

static const char *char_text(int code) {
    return code >= ' ' && code < 0x7F && code != '\'' && code != '\\' ? phrase("'%c'", code)
                                                                      : phrase("'\\u%04x'", code);
}

static const char *reference_text(const Object *object) {
    if (!object) return "null";
    const Followed *followed = follow(object);
    return followed ? phrase("@%d", followed->id) : "@";
}

const char *slot_text(Slot slot) {
    switch (slot.kind) {
    case KIND_UNSET: return "";
    case KIND_SECOND_HALF: return "^";
    case KIND_BOOLEAN: return slot.value.as_int ? "true" : "false";
    case KIND_CHAR: return char_text(slot.value.as_int);
    case KIND_FLOAT: return real_text(slot.value.as_float, true);
    case KIND_DOUBLE: return real_text(slot.value.as_double, false);
    case KIND_LONG: return phrase("%ldL", slot.value.as_long);
    case KIND_REFERENCE: return reference_text(slot_object(slot));
    default: return phrase("%d", slot.value.as_int);
    }
}

Text string_excerpt(const Object *string) {
    enum { LONGEST = 200, BYTES_PER_CHAR = 3 };
    if (!KNOWN_REFERENCE(string, String, value)) return (Text){0};
    int32_t count = MINIMUM(string_length(string), LONGEST);
    char *bytes = arena_allocate_raw(&recording.scratch, (size_t)count * BYTES_PER_CHAR + sizeof "…");
    char *end = stpcpy(string_get_utf8(string, 0, count, bytes), count < string_length(string) ? "…" : "");
    return (Text){bytes, (size_t)(end - bytes)};
}

const char *text_excerpt(Text text, size_t limit) {
    if (text.length <= limit) return arena_copy_text(&recording.scratch, text);
    while (limit > 0 && (text.bytes[limit] & 0xC0) == 0x80) limit--; // not within a character
    return phrase("%.*s…", (int)limit, text.bytes);
}

const char *slot_phrase(Slot slot) {
    const Object *object = slot_object(slot);
    if (!object) return slot_text(slot);
    const char *name = phrase("%s%s", class_simple_name(object_class(object)), slot_text(slot));
    Text text = object_is_known(object, KNOWN_String) ? string_excerpt(object) : (Text){0};
    return text.bytes ? phrase("%s \"%s\"", name, text_excerpt(text, QUOTED_BYTES)) : name;
}
