// Memory for metadata, below 2 GiB. Each realm and each compiled method has an arena of it.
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
    bool is_mortal; // only a collection can tell when it dies
} MetaArena;

// Zeroed and 8-aligned. Never fails: class definition asks metaspace_has_room first, and leaves a reserve
// for the small allocations that cannot throw.
void *metaspace_allocate(MetaArena *arena, size_t size);
// For class files, to which no narrow pointer leads: it may lie at any address, and is not zeroed.
void *metaspace_allocate_wide(MetaArena *arena, size_t size);
bool metaspace_has_room(size_t size);
bool metaspace_is_nearly_gone(void); // half of that reserve too, so the compiler must stop
// Frees all of it. The arena may itself lie in that memory, and is not to be used again.
void metaspace_release(const MetaArena *arena);
// Gives free memory back to the system, but for about so many bytes.
void metaspace_trim(size_t kept);

// For whoever first writes to metaspace. Allocating does it by itself.
void metaspace_use_huge_pages(void);

// Terminated. Absent text stays absent.
Text metaspace_copy_text(MetaArena *arena, Text text);

size_t metaspace_used(void); // by all arenas' chunks
size_t metaspace_mortal_bytes(void);
size_t metaspace_unloaded_bytes(void); // ever
size_t metaspace_committed(void);
