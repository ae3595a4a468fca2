// Memory for metadata, below 2 GiB. Each class loader has an arena of it, which dies with the loader.
// Threads: any; nothing here passes a safepoint.
#pragma once

#include "base/os.h"
#include "base/text.h"

// A zeroed one is empty.
typedef struct {
    Mutex lock;
    char *cursor, *limit;
    struct MetaspaceChunk *chunks;
    size_t used;
} MetaArena;

// Zeroed and 8-aligned. Never fails: class definition asks metaspace_has_room first, and leaves a reserve
// for the small allocations that cannot throw.
void *metaspace_allocate(MetaArena *arena, size_t size);
bool metaspace_has_room(size_t size);

// Terminated. Absent text stays absent.
Text metaspace_copy_text(MetaArena *arena, Text text);

size_t metaspace_used(void); // by all arenas' chunks
size_t metaspace_committed(void);
