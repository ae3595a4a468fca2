#include "model/metaspace.h"

#include "base/address_map.h"
#include "base/options.h"

#include <sys/mman.h>

// An arena's chunks grow with it, so that a loader of one small class wastes little and a busy one seldom
// comes back for more.
#define SMALLEST_CHUNK (1 * KIB)
#define LARGEST_CHUNK (64 * KIB)

// Kept back from class definition for method bodies, profiles and the like.
#define RESERVE (64 * MIB)

typedef struct MetaspaceChunk {
    struct MetaspaceChunk *next;
    size_t size;
} MetaspaceChunk;

static _Atomic size_t used;

static char *add_chunk(MetaArena *arena, size_t room) {
    size_t size = sizeof(MetaspaceChunk) + room;
    uintptr_t start = METASPACE_START + atomic_fetch_add(&used, size);
    if (start + size > METASPACE_END) fatal("metaspace and its reserve are used up");
    // Even the smallest program fills most of a huge page, which is ten times cheaper than as small ones.
    if (start == METASPACE_START) madvise((void *)start, METASPACE_END - METASPACE_START, MADV_HUGEPAGE);
    MetaspaceChunk *chunk = (MetaspaceChunk *)start;
    *chunk = (MetaspaceChunk){arena->chunks, size};
    arena->chunks = chunk;
    return (char *)(chunk + 1);
}

static char *allocate_in_new_chunk(MetaArena *arena, size_t size) {
    size_t room = MINIMUM(align_up(arena->used / 4 + 1, SMALLEST_CHUNK), LARGEST_CHUNK);
    if (size > room / 8 && size > SMALLEST_CHUNK / 2) return add_chunk(arena, size);
    char *memory = add_chunk(arena, room);
    arena->cursor = memory + size;
    arena->limit = memory + room;
    return memory;
}

void *metaspace_allocate(MetaArena *arena, size_t size) {
    size = align_up(size, 8);
    mutex_lock(&arena->lock);
    char *memory = arena->cursor;
    if (LIKELY(size < (size_t)(arena->limit - memory)))
        arena->cursor += size;
    else
        memory = allocate_in_new_chunk(arena, size);
    arena->used += size;
    mutex_unlock(&arena->lock);
    return memory;
}

Text metaspace_copy_text(MetaArena *arena, Text text) {
    if (!text.bytes) return text;
    return (Text){memcpy(metaspace_allocate(arena, text.length + 1), text.bytes, text.length), text.length};
}

bool metaspace_has_room(size_t size) {
    size_t limit = METASPACE_END - METASPACE_START - RESERVE;
    if (options.max_metaspace_size) limit = MINIMUM(limit, options.max_metaspace_size);
    return used + size <= limit;
}

size_t metaspace_used(void) { return used; }
size_t metaspace_committed(void) { return align_up(used, 2 * MIB); }
