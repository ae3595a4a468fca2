// Memory that is allocated piece by piece and freed whole. A zeroed Arena is empty.
// Threads: one at a time.
#pragma once

#include "base/text.h"

#include <stdarg.h>

typedef struct {
    char *cursor, *limit;
    struct ArenaChunk *chunks;
    size_t reserved; // bytes in all chunks
} Arena;

void *arena_allocate_in_new_chunk(Arena *arena, size_t size);

// Eight-aligned and not cleared. Never fails.
static inline void *arena_allocate_raw(Arena *arena, size_t size) {
    size = align_up(size, 8);
    if (UNLIKELY(size >= (size_t)(arena->limit - arena->cursor)))
        return arena_allocate_in_new_chunk(arena, size);
    void *memory = arena->cursor;
    arena->cursor += size;
    return memory;
}

static inline void *arena_allocate(Arena *arena, size_t size) {
    return memset(arena_allocate_raw(arena, size), 0, size);
}

static inline void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    return memcpy(arena_allocate_raw(arena, size), bytes, size);
}

#define ARENA_NEW(arena, Type, count) ((Type *)arena_allocate(arena, sizeof(Type) * (size_t)(count)))

// Terminated strings.
char *arena_copy_text(Arena *arena, Text text);
Text text_join(Arena *arena, Text first, Text second);
// One line of standard UTF-8, with a question mark for each control character: for names that a class file or
// a user has chosen.
char *arena_printable(Arena *arena, const char *text);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
char *arena_format_list(Arena *arena, const char *format, va_list arguments);

// Frees everything. Small chunks are kept for the next arena, so a short-lived one costs no system call.
void arena_release(Arena *arena);

// Frees `name` when it goes out of scope.
#define SCOPED_ARENA(name) __attribute__((cleanup(arena_release))) Arena name = {0}

// A growable array in an arena. A zeroed one is empty. Pushing may move the items.
#define VECTOR(Type)              \
    struct {                      \
        Type *items;              \
        uint32_t count, capacity; \
    }

// Returns the items in a larger block and updates `capacity`.
void *vector_grow(Arena *arena, const void *items, size_t item_size, uint32_t *capacity);

#define VECTOR_PUSH(arena, vector, ...)                                                            \
    do {                                                                                           \
        if (UNLIKELY((vector)->count == (vector)->capacity))                                       \
            (vector)->items =                                                                      \
                vector_grow(arena, (vector)->items, sizeof *(vector)->items, &(vector)->capacity); \
        (vector)->items[(vector)->count] = __VA_ARGS__;                                            \
        (vector)->count++;                                                                         \
    } while (0)

// For a forked process: another thread may have been taking a spare chunk, and will never finish.
void arena_forget_spares(void);
