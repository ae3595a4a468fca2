#include "base/arena.h"

#include "base/os.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

// Larger pieces get a chunk of their own, so at most a quarter of a standard chunk is wasted.
#define STANDARD_CHUNK_SIZE (32 * KIB)
#define LARGEST_SHARED_PIECE (STANDARD_CHUNK_SIZE / 4)

// Reusing a chunk would hide a use after release from the sanitizer.
#ifdef __SANITIZE_ADDRESS__
#define SPARE_CHUNK_LIMIT 0
#else
#define SPARE_CHUNK_LIMIT 64
#endif

typedef struct ArenaChunk {
    struct ArenaChunk *next;
    size_t size;
    char bytes[];
} ArenaChunk;

static Mutex spare_lock;
static ArenaChunk *spare_chunks;
static int spare_count;

void arena_forget_spares(void) {
    spare_lock = (Mutex)PTHREAD_MUTEX_INITIALIZER;
    spare_chunks = NULL;
    spare_count = 0;
}

static ArenaChunk *take_spare_chunk(void) {
    mutex_lock(&spare_lock);
    ArenaChunk *chunk = spare_chunks;
    if (chunk) {
        spare_chunks = chunk->next;
        spare_count--;
    }
    mutex_unlock(&spare_lock);
    return chunk;
}

static bool keep_spare_chunk(ArenaChunk *chunk) {
    mutex_lock(&spare_lock);
    bool has_room = spare_count < SPARE_CHUNK_LIMIT;
    if (has_room) {
        chunk->next = spare_chunks;
        spare_chunks = chunk;
        spare_count++;
    }
    mutex_unlock(&spare_lock);
    return has_room;
}

static char *add_chunk(Arena *arena, size_t size) {
    ArenaChunk *chunk = size == STANDARD_CHUNK_SIZE ? take_spare_chunk() : NULL;
    if (!chunk) chunk = os_reallocate(NULL, sizeof *chunk + size);
    *chunk = (ArenaChunk){.next = arena->chunks, .size = size};
    arena->chunks = chunk;
    arena->reserved += size;
    return chunk->bytes;
}

void *arena_allocate_in_new_chunk(Arena *arena, size_t size) {
    if (size > LARGEST_SHARED_PIECE) return add_chunk(arena, size);
    char *bytes = add_chunk(arena, STANDARD_CHUNK_SIZE);
    arena->cursor = bytes + size;
    arena->limit = bytes + STANDARD_CHUNK_SIZE;
    return bytes;
}

void arena_release(Arena *arena) {
    for (ArenaChunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        if (chunk->size != STANDARD_CHUNK_SIZE || !keep_spare_chunk(chunk)) free(chunk);
    }
    *arena = (Arena){0};
}

char *arena_copy_text(Arena *arena, Text text) {
    char *copy = arena_allocate_raw(arena, text.length + 1);
    if (text.length) memcpy(copy, text.bytes, text.length);
    copy[text.length] = '\0';
    return copy;
}

static bool is_printable(uint32_t point) {
    bool is_control = point < ' ' || (point >= 0x7F && point <= 0x9F);
    bool breaks_line = point == 0x2028 || point == 0x2029;
    bool is_surrogate = point >= 0xD800 && point <= 0xDFFF;
    return !is_control && !breaks_line && !is_surrogate;
}

// Modified UTF-8 spells a supplementary character as two surrogates.
static uint32_t next_character(const uint8_t **cursor, const uint8_t *end) {
    uint32_t high = text_next_code_point(cursor, end);
    if (high < 0xD800 || high > 0xDBFF || *cursor == end) return high;
    const uint8_t *after = *cursor;
    uint32_t low = text_next_code_point(&after, end);
    if (low < 0xDC00 || low > 0xDFFF) return high;
    *cursor = after;
    return 0x10000 + ((high - 0xD800) << 10 | (low - 0xDC00));
}

static char *put_utf8(char *end, uint32_t point) {
    static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
    int following = (point > 0x7F) + (point > 0x7FF) + (point > 0xFFFF);
    *end++ = (char)(leads[following] | point >> 6 * following);
    while (following-- > 0) *end++ = (char)(0x80 | (point >> 6 * following & 0x3F));
    return end;
}

char *arena_printable(Arena *arena, const char *text) {
    size_t length = strlen(text);
    char *printable = arena_allocate_raw(arena, 2 * length + 1),
         *next = printable; // a stray byte becomes two
    for (const uint8_t *cursor = (const uint8_t *)text, *end = cursor + length; cursor < end;) {
        uint32_t point = next_character(&cursor, end);
        next = put_utf8(next, is_printable(point) ? point : '?');
    }
    *next = '\0';
    return printable;
}

char *arena_format_list(Arena *arena, const char *format, va_list arguments) {
    char short_result[256];
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(short_result, sizeof short_result, format, arguments) + 1;
    char *result = arena_allocate_raw(arena, size);
    if (size <= sizeof short_result)
        memcpy(result, short_result, size);
    else
        vsnprintf(result, size, format, again);
    va_end(again);
    return result;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *result = arena_format_list(arena, format, arguments);
    va_end(arguments);
    return result;
}

void *vector_grow(Arena *arena, const void *items, size_t item_size, uint32_t *capacity) {
    size_t old_size = *capacity * item_size;
    *capacity = MAXIMUM(*capacity * 2, 4U);
    void *larger = arena_allocate_raw(arena, *capacity * item_size);
    return old_size ? memcpy(larger, items, old_size) : larger;
}

Text text_join(Arena *arena, Text first, Text second) {
    char *joined = arena_allocate_raw(arena, first.length + second.length + 1);
    *(char *)mempcpy(mempcpy(joined, first.bytes, first.length), second.bytes, second.length) = '\0';
    return (Text){joined, first.length + second.length};
}
