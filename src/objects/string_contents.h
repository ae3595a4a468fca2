// The characters of a string as the library stores them. Equal strings have equal contents.
// Private to objects/.
#pragma once

#include "objects/strings.h"

enum { CODER_LATIN1, CODER_UTF16 };

typedef struct {
    const uint8_t *bytes;
    size_t size;
    uint8_t coder;
} StringContents;

// Points into the heap, so it is good until the next safepoint.
StringContents string_contents(const Object *string);
// Points into the text if that is ASCII, else into the arena.
StringContents string_contents_of_text(Arena *arena, Text text);
// The contents must lie outside the heap.
Object *string_with_contents(Thread *thread, StringContents contents);
