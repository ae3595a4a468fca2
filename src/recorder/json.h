// Writing JSON. Commas come by themselves, and a NULL key makes an element of an array.
// Most of this is inlined, so that keys are copied as the constants that they are.
#pragma once

#include "base/buffer.h"

typedef Buffer Json;

// Pages that are not written cost nothing, so room in advance is cheaper than copying.
static inline Json json_with_room(Arena *arena, size_t size) {
    return (Json){arena, arena_allocate_raw(arena, size), 0, (uint32_t)size};
}

// A value after its key.
void json_append_number(Json *json, int64_t number);
void json_append_text(Json *json, Text text);

static ALWAYS_INLINE void json_key(Json *json, const char *key) {
    size_t length = key ? strlen(key) : 0;
    uint8_t last = json->length ? json->bytes[json->length - 1] : '[';
    uint8_t *next = buffer_reserve(json, length + strlen(",\"\":"));
    if (last != '[' && last != '{') *next++ = ',';
    if (key) {
        *next++ = '"';
        next = mempcpy(mempcpy(next, key, length), "\":", 2);
    }
    json->length = (uint32_t)(next - json->bytes);
}

// Text that is JSON already.
static ALWAYS_INLINE void json_copy(Json *json, const char *key, Text value) {
    json_key(json, key);
    buffer_append_text(json, value);
}

static ALWAYS_INLINE void json_open(Json *json, const char *key, char bracket) {
    json_copy(json, key, (Text){&bracket, 1});
}
static inline void json_close(Json *json, char bracket) { buffer_append_byte(json, (uint8_t)bracket); }

// An array or object, from its elements or members.
static inline void json_enclose(Json *json, const char *key, const char brackets[2], Text contents) {
    json_open(json, key, brackets[0]);
    buffer_append_text(json, contents);
    json_close(json, brackets[1]);
}

static ALWAYS_INLINE void json_number(Json *json, const char *key, int64_t number) {
    json_key(json, key);
    json_append_number(json, number);
}

// In the recording's unit.
static ALWAYS_INLINE void json_time(Json *json, const char *key, int64_t nanos) {
    json_number(json, key, nanos / 1000);
}

static inline void json_boolean(Json *json, const char *key, bool value) {
    json_copy(json, key, value ? TEXT("true") : TEXT("false"));
}

// These write nothing for what is absent, NULL, negative or false. Texts are UTF-8, standard or modified.
static ALWAYS_INLINE void json_text(Json *json, const char *key, Text text) {
    if (!text.bytes) return;
    json_key(json, key);
    json_append_text(json, text);
}
static ALWAYS_INLINE void json_string(Json *json, const char *key, const char *string) {
    json_text(json, key, optional_text(string));
}
static ALWAYS_INLINE void json_optional(Json *json, const char *key, int64_t number) {
    if (number >= 0) json_number(json, key, number);
}
static inline void json_flag(Json *json, const char *key, bool value) {
    if (value) json_boolean(json, key, true);
}
