#include "recorder/json.h"

#include <stdio.h>

void json_copy(Json *json, const char *key, Text value) {
    size_t key_length = key ? strlen(key) : 0;
    uint8_t last = json->length ? json->bytes[json->length - 1] : '[';
    uint8_t *next = buffer_reserve(json, strlen(",\"\":") + key_length + value.length);
    if (last != '[' && last != '{') *next++ = ',';
    if (key) {
        *next++ = '"';
        next = mempcpy(mempcpy(next, key, key_length), "\":", 2);
    }
    json->length = (uint32_t)((uint8_t *)mempcpy(next, value.bytes, value.length) - json->bytes);
}

void json_open(Json *json, const char *key, char bracket) { json_copy(json, key, (Text){&bracket, 1}); }

void json_boolean(Json *json, const char *key, bool value) {
    json_copy(json, key, value ? TEXT("true") : TEXT("false"));
}

// Most of a recording is numbers, and printf takes five times as long.
void json_number(Json *json, const char *key, int64_t number) {
    char digits[20], *end = digits + sizeof digits, *first = end;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0) *--first = '-';
    json_copy(json, key, (Text){first, (size_t)(end - first)});
}

// The length of the character at the start of `rest` if it needs an escape, else 0. Zero and surrogates do,
// since only modified UTF-8 has their bytes.
static size_t find_escape(const uint8_t *rest, size_t length, unsigned *code) {
    *code = rest[0];
    if (*code < ' ' || *code == '"' || *code == '\\') return 1;
    if (*code == 0xC0 && length >= 2 && rest[1] == 0x80) return *code = 0, 2;
    if (*code != 0xED || length < 3 || rest[1] < 0xA0) return 0;
    *code = 0xD000 | (rest[1] & 0x3F) << 6 | (rest[2] & 0x3F);
    return 3;
}

void json_text(Json *json, const char *key, Text text) {
    if (!text.bytes) return;
    json_open(json, key, '"');
    size_t copied = 0;
    for (size_t position = 0; position < text.length;) {
        unsigned code;
        size_t length = find_escape((const uint8_t *)text.bytes + position, text.length - position, &code);
        if (length) {
            char escape[8];
            buffer_append_text(json, text_slice(text, copied, position));
            buffer_append(json, escape, (size_t)snprintf(escape, sizeof escape, "\\u%04x", code));
            copied = position + length;
        }
        position += MAXIMUM(length, 1);
    }
    buffer_append_text(json, text_slice(text, copied, text.length));
    json_close(json, '"');
}
