#include "model/roots.h"

#include "base/os.h"

// Chunks are small because each class loader needs one, and aligned so that a slot leads to its chunk.
#define CHUNK_SIZE 256
#define SLOTS_PER_CHUNK 56
#define ALL_SLOTS_FREE ((1ULL << SLOTS_PER_CHUNK) - 1)

typedef struct RootChunk {
    RootSet *owner;
    struct RootChunk *next, *next_with_room;
    uint64_t free_slots; // a bit for each; a free slot holds null
    Ref slots[SLOTS_PER_CHUNK];
} RootChunk;

static_assert(sizeof(RootChunk) == CHUNK_SIZE, "a slot's chunk is found by masking");

RootSet vm_roots, vm_weak_roots = {.is_weak = true};

static Mutex lock;
static RootSet *sets;
static _Atomic uintptr_t chunks_end = ROOT_SLOTS_START;

static RootChunk *chunk_of(const Ref *slot) {
    return (RootChunk *)((uintptr_t)slot & -(uintptr_t)CHUNK_SIZE);
}

static void add_chunk(RootSet *set) {
    RootChunk *chunk = (RootChunk *)chunks_end;
    if ((uintptr_t)chunk == CODE_SPACE_START) fatal("too many global references and heap constants");
    *chunk = (RootChunk){.owner = set, .next = set->chunks, .free_slots = ALL_SLOTS_FREE};
    chunks_end += CHUNK_SIZE;
    if (!set->chunks) {
        set->next = sets;
        sets = set;
    }
    set->chunks = set->chunks_with_room = chunk;
}

Ref *roots_add(RootSet *set, Object *object) {
    mutex_lock(&lock);
    if (!set->chunks_with_room) add_chunk(set);
    RootChunk *chunk = set->chunks_with_room;
    Ref *slot = &chunk->slots[__builtin_ctzll(chunk->free_slots)];
    chunk->free_slots &= chunk->free_slots - 1;
    if (!chunk->free_slots) set->chunks_with_room = chunk->next_with_room;
    *slot = ref_encode(object);
    mutex_unlock(&lock);
    return slot;
}

void roots_remove(RootSet *set, Ref *slot) {
    RootChunk *chunk = chunk_of(slot);
    assert(chunk->owner == set);
    mutex_lock(&lock);
    if (!chunk->free_slots) {
        chunk->next_with_room = set->chunks_with_room;
        set->chunks_with_room = chunk;
    }
    chunk->free_slots |= 1ULL << (slot - chunk->slots);
    *slot = (Ref){0};
    mutex_unlock(&lock);
}

RootSet *roots_owner(const Ref *slot) {
    if ((uintptr_t)slot < ROOT_SLOTS_START || (uintptr_t)slot >= chunks_end) return NULL;
    return chunk_of(slot)->owner;
}

void roots_visit(bool weak, RefVisitor *visit, void *context) {
    for (RootSet *set = sets; set; set = set->next) {
        if (set->is_weak != weak) continue;
        for (RootChunk *chunk = set->chunks; chunk; chunk = chunk->next)
            for (Ref *slot = chunk->slots; slot < chunk->slots + SLOTS_PER_CHUNK; slot++)
                if (slot->bits) visit(slot, context);
    }
}
