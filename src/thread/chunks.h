// Where the frames of a continuation are: on its carrier's stack above a ContinuationEntry, or in the heap.
//
// A StackChunk holds a few neighbouring frames in two plain arrays, so no collector knows of continuations:
//
//   vmFrames     | below | youngest frame ... oldest frame | return address | offset of each reference |
//   vmReferences | the references, in the order of those offsets | what keeps the frames' code and classes |
//
// `below` is what lay under the youngest frame: its return slot, and perhaps a stub's saved registers. The
// references in vmFrames are stale. Continuation.tail is the youngest chunk, and each one's `parent` the next
// older. Only the tail may be empty, as it is while the continuation runs.
#pragma once

#include "model/known.h"
#include "thread/handles.h"

// The frame of Continuation.enterSpecial, of CODE_CONTINUATION. It never moves: a continuation yields only
// after those that it contains.
typedef struct ContinuationEntry {
    struct ContinuationEntry *outer;
    HandleMark handles;
    Ref continuation;
    bool is_virtual_thread;
    uint32_t pin_count;     // of Continuation.pin
    uint32_t upcall_depth;  // the thread's, at the entry
    uint32_t monitor_count; // likewise
    LockOwner lock_owner;   // likewise
} ContinuationEntry;

#define CONTINUATION_ENTRY_SIZE ((int32_t)(sizeof(ContinuationEntry) | 8))

// The library takes a chunk to be empty when this equals `bottom`, which stays zero.
#define CHUNK_BYTES(chunk) KNOWN_FIELD(uint32_t, chunk, StackChunk, sp)
#define CHUNK_REFERENCE_COUNT(chunk) KNOWN_FIELD(uint32_t, chunk, StackChunk, size)

static inline char *chunk_frames(const Object *chunk) {
    return (char *)ARRAY_ELEMENTS(int64_t, KNOWN_REFERENCE(chunk, StackChunk, vmFrames));
}

static inline Ref *chunk_references(const Object *chunk) {
    return ARRAY_ELEMENTS(Ref, KNOWN_REFERENCE(chunk, StackChunk, vmReferences));
}

// The youngest that holds frames, or NULL.
static inline Object *continuation_first_chunk(const Object *continuation) {
    Object *tail = KNOWN_REFERENCE(continuation, Continuation, tail);
    return tail && CHUNK_BYTES(tail) == 0 ? KNOWN_REFERENCE(tail, StackChunk, parent) : tail;
}

// Puts the present references into a copy of the chunk's frames, or into those themselves.
static inline void chunk_write_references(const Object *chunk, char *frames) {
    const uint32_t *offsets = (uint32_t *)(chunk_frames(chunk) + CHUNK_BYTES(chunk));
    const Ref *references = chunk_references(chunk);
    for (uint32_t i = 0, count = CHUNK_REFERENCE_COUNT(chunk); i < count; i++)
        *(Ref *)(frames + offsets[i]) = references[i];
}

// The entry of the virtual thread that is mounted on the thread, or NULL.
static inline ContinuationEntry *virtual_thread_entry(const Thread *thread) {
    ContinuationEntry *entry = thread->continuation;
    while (entry && !entry->is_virtual_thread) entry = entry->outer;
    return entry;
}

// The entry of the innermost continuation of that ContinuationScope, or NULL.
static inline ContinuationEntry *continuation_of_scope(const Thread *thread, const Object *scope) {
    ContinuationEntry *entry = thread->continuation;
    while (entry && KNOWN_REFERENCE(ref_decode(entry->continuation), Continuation, scope) != scope)
        entry = entry->outer;
    return entry;
}
