// A FILE that prints into memory: for text that is made where a write must not block, and sent afterwards.
#pragma once

#include "base/arena.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    FILE *file;
    char *bytes;
    size_t length;
} MemoryStream;

// The stream must stay where it is until it is closed.
static inline FILE *memory_stream_open(MemoryStream *stream) {
    stream->file = open_memstream(&stream->bytes, &stream->length);
    if (!stream->file) fatal("there is no memory for a stream");
    return stream->file;
}

// All that was printed, terminated.
static inline Text memory_stream_close(MemoryStream *stream, Arena *arena) {
    fclose(stream->file);
    Text text = {arena_copy_text(arena, (Text){stream->bytes, stream->length}), stream->length};
    free(stream->bytes);
    return text;
}
