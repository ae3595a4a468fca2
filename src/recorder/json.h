// Writing JSON. Commas come by themselves, and a NULL key makes an element of an array.
#pragma once

#include "base/buffer.h"

typedef Buffer Json;

void json_open(Json *json, const char *key, char bracket);
static inline void json_close(Json *json, char bracket) { buffer_append_byte(json, (uint8_t)bracket); }

void json_number(Json *json, const char *key, int64_t number);
void json_boolean(Json *json, const char *key, bool value);
// Text that is JSON already.
void json_copy(Json *json, const char *key, Text value);

// These write nothing for what is absent, NULL, negative or false. Texts are UTF-8, standard or modified.
void json_text(Json *json, const char *key, Text text);
static inline void json_string(Json *json, const char *key, const char *string) {
    json_text(json, key, optional_text(string));
}
static inline void json_optional(Json *json, const char *key, int64_t number) {
    if (number >= 0) json_number(json, key, number);
}
static inline void json_flag(Json *json, const char *key, bool value) {
    if (value) json_boolean(json, key, true);
}

// In the recording's unit.
static inline void json_time(Json *json, const char *key, int64_t nanos) {
    json_number(json, key, nanos / 1000);
}
