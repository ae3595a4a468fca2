#include "model/roots.h"

#include "base/os.h"

// Chunks are small because each class loader needs one, and aligned so that a slot leads to its chunk.
#define CHUNK_SIZE 256
#define SLOTS_PER_CHUNK 56
#define ALL_SLOTS_FREE ((1ULL << SLOTS_PER_CHUNK) - 1)
// Kept back for constants and compiled code.
#define RESERVE (8 * MIB)
#define JNI_LIMIT (44 * MIB)

typedef struct RootChunk {
    RootSet *owner;
    struct RootChunk *next, *next_with_room;
    uint64_t free_slots; // a bit for each; a free slot holds null
    Ref slots[SLOTS_PER_CHUNK];
} RootChunk;

static_assert(sizeof(RootChunk) == CHUNK_SIZE, "a slot's chunk is found by masking");

RootSet vm_roots;

static Mutex lock;
static RootSet *sets;
static RootChunk *free_chunks;
static IMAGE_STATE _Atomic size_t used_bytes;
static IMAGE_STATE _Atomic uintptr_t chunks_end = ROOT_SLOTS_START;

static RootChunk *chunk_of(const Ref *slot) {
    return (RootChunk *)((uintptr_t)slot & -(uintptr_t)CHUNK_SIZE);
}

static RootChunk *take_chunk(void) {
    RootChunk *chunk = free_chunks;
    used_bytes += CHUNK_SIZE;
    if (chunk) {
        free_chunks = chunk->next;
        return chunk;
    }
    if (chunks_end == CODE_SPACE_START) fatal("the root slots and their reserve are used up");
    return (RootChunk *)atomic_fetch_add(&chunks_end, CHUNK_SIZE);
}

static void add_chunk(RootSet *set) {
    RootChunk *chunk = take_chunk();
    *chunk = (RootChunk){.owner = set, .next = set->chunks, .free_slots = ALL_SLOTS_FREE};
    if (!set->chunks) {
        set->next = sets;
        if (sets) sets->previous = set;
        sets = set;
    }
    set->chunks = set->chunks_with_room = chunk;
}

void roots_release(RootSet *set) {
    if (!set->chunks) return;
    mutex_lock(&lock);
    *(set->previous ? &set->previous->next : &sets) = set->next;
    if (set->next) set->next->previous = set->previous;
    for (RootChunk *chunk = set->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        *chunk = (RootChunk){.next = free_chunks};
        free_chunks = chunk;
        used_bytes -= CHUNK_SIZE;
    }
    *set = (RootSet){.is_weak = set->is_weak, .is_conditional = set->is_conditional};
    mutex_unlock(&lock);
}

size_t roots_extent(void) { return chunks_end - ROOT_SLOTS_START; }

bool roots_have_room(void) { return used_bytes < CODE_SPACE_START - ROOT_SLOTS_START - RESERVE; }

static Ref *add_within(size_t limit, RootSet *set, Object *object) {
    mutex_lock(&lock);
    if (!set->chunks_with_room && used_bytes < limit) add_chunk(set);
    RootChunk *chunk = set->chunks_with_room;
    Ref *slot = NULL;
    if (chunk) {
        slot = &chunk->slots[__builtin_ctzll(chunk->free_slots)];
        chunk->free_slots &= chunk->free_slots - 1;
        if (!chunk->free_slots) set->chunks_with_room = chunk->next_with_room;
        *slot = ref_encode(object);
    }
    mutex_unlock(&lock);
    return slot;
}

Ref *roots_add(RootSet *set, Object *object) { return add_within(SIZE_MAX, set, object); }
Ref *roots_try_add(RootSet *set, Object *object) { return add_within(JNI_LIMIT, set, object); }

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

bool roots_holds(const Ref *slot) {
    const RootChunk *chunk = chunk_of(slot);
    return slot >= chunk->slots && !(chunk->free_slots >> (slot - chunk->slots) & 1);
}

void roots_visit_set(const RootSet *set, RefVisitor *visit, void *context) {
    for (RootChunk *chunk = set->chunks; chunk; chunk = chunk->next) {
        for (uint64_t taken = chunk->free_slots ^ ALL_SLOTS_FREE; taken; taken &= taken - 1) {
            Ref *slot = &chunk->slots[__builtin_ctzll(taken)];
            if (slot->bits) visit(slot, context);
        }
    }
}

void roots_visit(bool weak, RefVisitor *visit, void *context) {
    for (const RootSet *set = sets; set; set = set->next)
        if (set->is_weak == weak) roots_visit_set(set, visit, context);
}

void roots_visit_unconditional(RefVisitor *visit, void *context) {
    for (const RootSet *set = sets; set; set = set->next)
        if (!set->is_weak && !set->is_conditional) roots_visit_set(set, visit, context);
}
