#include "model/metaspace.h"

#include "base/address_map.h"
#include "base/options.h"
#include "base/range.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

// An arena's chunks grow with it, so that a loader of one small class wastes little and a busy one seldom
// comes back for more.
#define SMALLEST_ROOM 112
#define LARGEST_ROOM (64 * KIB)

// Kept back from class definition for method bodies, profiles and the like.
#define RESERVE (64 * MIB)

// Until this much is used, what needs no narrow pointer lies here too, where huge pages make it cheaper.
#define CROWDED (32 * MIB)

// Free memory goes back to the system in pieces of this size.
#define RETURN_UNIT (64 * KIB)

typedef struct MetaspaceChunk {
    struct MetaspaceChunk *next;
    size_t size;
} MetaspaceChunk;

static Mutex lock;
static IMAGE_STATE Range space = {.size = IMAGE_METASPACE_START - METASPACE_START};
static _Atomic size_t mortal_bytes, unloaded_bytes, wide_bytes, returned_bytes;
static bool is_returned[(METASPACE_END - METASPACE_START) / RETURN_UNIT];

// Even the smallest program fills most of a huge page, which is ten times cheaper than as small ones.
void metaspace_use_huge_pages(void) { madvise((void *)METASPACE_START, space.size, MADV_HUGEPAGE); }

static MetaspaceChunk *own_chunk(MetaArena *arena, MetaspaceChunk *chunk, size_t size) {
    if (arena->is_mortal) mortal_bytes += size;
    *chunk = (MetaspaceChunk){arena->chunks, size};
    return arena->chunks = chunk;
}

static MetaspaceChunk *add_chunk(MetaArena *arena, size_t room) {
    size_t size = align_up(sizeof(MetaspaceChunk) + room, RANGE_GRANULE);
    mutex_lock(&lock);
    size_t untouched = space.top, offset = range_take(&space, size);
    if (offset == RANGE_FULL) fatal("metaspace and its reserve are used up");
    for (size_t unit = offset / RETURN_UNIT; returned_bytes && unit * RETURN_UNIT < offset + size; unit++) {
        if (is_returned[unit]) returned_bytes -= RETURN_UNIT;
        is_returned[unit] = false;
    }
    mutex_unlock(&lock);
    MetaspaceChunk *chunk = (MetaspaceChunk *)(METASPACE_START + offset);
    if (untouched == 0) metaspace_use_huge_pages();
    if (offset < untouched) memset(chunk, 0, size);
    return own_chunk(arena, chunk, size);
}

static char *allocate_in_new_chunk(MetaArena *arena, size_t size) {
    size_t room = MINIMUM(MAXIMUM(arena->used / 8, SMALLEST_ROOM), LARGEST_ROOM);
    MetaspaceChunk *chunk = add_chunk(arena, size > room / 4 && size > SMALLEST_ROOM ? size : room);
    char *memory = (char *)(chunk + 1), *limit = (char *)chunk + chunk->size;
    if (limit - (memory + size) > arena->limit - arena->cursor) {
        arena->cursor = memory + size;
        arena->limit = limit;
    }
    return memory;
}

void metaspace_release(const MetaArena *arena) {
    mutex_lock(&lock);
    for (MetaspaceChunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        if (arena->is_mortal) mortal_bytes -= chunk->size;
        if (arena->is_mortal) unloaded_bytes += chunk->size;
        size_t offset = (uintptr_t)chunk - METASPACE_START;
        if (offset < space.size) {
            range_give_back(&space, offset, chunk->size);
        } else {
            wide_bytes -= chunk->size;
            free(chunk);
        }
    }
    mutex_unlock(&lock);
}

// The lowest holes are the first to be used again, so those are kept.
void metaspace_trim(size_t kept) {
    mutex_lock(&lock);
    size_t before = returned_bytes, seen = 0;
    for (size_t offset = 0; offset + RETURN_UNIT <= space.top; offset += RETURN_UNIT) {
        if (!range_is_hole(&space, offset, RETURN_UNIT)) continue;
        if ((seen += RETURN_UNIT) <= kept || is_returned[offset / RETURN_UNIT]) continue;
        madvise((void *)(METASPACE_START + offset), RETURN_UNIT, MADV_DONTNEED);
        is_returned[offset / RETURN_UNIT] = true;
        returned_bytes += RETURN_UNIT;
    }
    bool has_shrunk = returned_bytes > before;
    mutex_unlock(&lock);
    if (has_shrunk) malloc_trim(0); // where the wide chunks were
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

void *metaspace_allocate_wide(MetaArena *arena, size_t size) {
    if (space.used + size < CROWDED) return metaspace_allocate(arena, size);
    size += sizeof(MetaspaceChunk);
    MetaspaceChunk *chunk = os_reallocate(NULL, size);
    wide_bytes += size;
    mutex_lock(&arena->lock);
    own_chunk(arena, chunk, size);
    mutex_unlock(&arena->lock);
    return chunk + 1;
}

Text metaspace_copy_text(MetaArena *arena, Text text) {
    if (!text.bytes) return text;
    return (Text){memcpy(metaspace_allocate(arena, text.length + 1), text.bytes, text.length), text.length};
}

bool metaspace_has_room(size_t size) {
    if (options.max_metaspace_size && metaspace_used() + size > options.max_metaspace_size) return false;
    return space.used + size <= space.size - RESERVE;
}

bool metaspace_is_nearly_gone(void) { return space.used > space.size - RESERVE / 2; }

size_t metaspace_used(void) { return space.used + wide_bytes; }
size_t metaspace_mortal_bytes(void) { return mortal_bytes; }
size_t metaspace_unloaded_bytes(void) { return unloaded_bytes; }
size_t metaspace_committed(void) { return align_up(space.top, 2 * MIB) - returned_bytes + wide_bytes; }
