#include "recorder/json.h"

#include <stdio.h>

// Most of a recording is numbers, and printf takes five times as long.
void json_append_number(Json *json, int64_t number) {
    char digits[20], *end = digits + sizeof digits, *first = end;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0) *--first = '-';
    buffer_append(json, first, (size_t)(end - first));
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

static bool is_plain(uint8_t byte) { return byte >= ' ' && byte < 0xC0 && byte != '"' && byte != '\\'; }

void json_append_text(Json *json, Text text) {
    const uint8_t *rest = (const uint8_t *)text.bytes, *end = rest + text.length;
    buffer_append_byte(json, '"');
    for (;;) {
        const uint8_t *run = rest;
        while (rest < end && is_plain(*rest)) rest++;
        buffer_append(json, run, (size_t)(rest - run));
        if (rest == end) break;
        unsigned code;
        size_t length = find_escape(rest, (size_t)(end - rest), &code);
        char escape[8];
        if (length)
            buffer_append(json, escape, (size_t)snprintf(escape, sizeof escape, "\\u%04x", code));
        else
            buffer_append_byte(json, *rest);
        rest += MAXIMUM(length, 1);
    }
    buffer_append_byte(json, '"');
}
