// A run of bytes that grows in an arena: for building texts and class files. Set `arena`, zero the rest.
#pragma once

#include "base/arena.h"

typedef struct {
    Arena *arena;
    uint8_t *bytes;
    uint32_t length, capacity;
} Buffer;

// Returns its end, with room for so many bytes.
static inline uint8_t *buffer_reserve(Buffer *buffer, size_t count) {
    while (buffer->length + count > buffer->capacity)
        buffer->bytes = vector_grow(buffer->arena, buffer->bytes, 1, &buffer->capacity);
    return buffer->bytes + buffer->length;
}

static inline void buffer_append(Buffer *buffer, const void *bytes, size_t count) {
    if (count) memcpy(buffer_reserve(buffer, count), bytes, count);
    buffer->length += count;
}

static inline void buffer_append_byte(Buffer *buffer, uint8_t byte) { buffer_append(buffer, &byte, 1); }
static inline void buffer_append_text(Buffer *buffer, Text text) {
    buffer_append(buffer, text.bytes, text.length);
}

static inline Text buffer_text(const Buffer *buffer) {
    return (Text){buffer->length ? (const char *)buffer->bytes : "", buffer->length};
}
