#include "runtime/continuation.h"

#include "cpu/x64/convention.h"
#include "loader/loader.h"
#include "model/assumptions.h"
#include "objects/objects.h"
#include "runtime/monitor.h"
#include "thread/stack.h"

// The youngest frames are likely to be copied at every switch, so their chunk is small.
#define YOUNGEST_CHUNK_FRAMES 8
#define CHUNK_FRAMES 24
#define USUAL_REFERENCE_COUNT 128

// ---- Entering and leaving

void continuation_begin(Thread *thread, ContinuationEntry *entry) {
    entry->outer = thread->continuation;
    entry->handles = handles_mark(thread);
    entry->pin_count = 0;
    entry->upcall_depth = thread->upcall_depth;
    thread->continuation = entry;
    monitors_begin_continuation(thread, entry);
}

void continuation_end(Thread *thread) {
    const ContinuationEntry *entry = thread->continuation;
    monitors_end_continuation(thread, entry);
    handles_release(&entry->handles);
    thread->continuation = entry->outer;
}

Pinning continuation_pinning(const Thread *thread, const ContinuationEntry *last) {
    for (const ContinuationEntry *each = thread->continuation; each != last->outer; each = each->outer)
        if (each->pin_count > 0) return PINNED_BY_REQUEST;
    if (thread->upcall_depth != last->upcall_depth) return PINNED_BY_NATIVE_FRAME;
    // Only a virtual thread owns monitors in its own name, and can take them along.
    bool has_locked = thread->lock_count > 0 || thread->monitor_count != last->monitor_count;
    return has_locked && !last->is_virtual_thread ? PINNED_BY_MONITOR : NOT_PINNED;
}

// ---- Freezing

// The frames that go into one chunk. Slots are read only once the chunk is allocated.
typedef struct {
    Thread *thread;
    Arena *arena;
    char *start, *end;
    uint32_t below;
    VECTOR(Ref *) slots;
    Handle kept[CHUNK_FRAMES];
    uint32_t kept_count;
} Slice;

static void note_slot(Ref *slot, void *context) {
    Slice *slice = context;
    VECTOR_PUSH(slice->arena, &slice->slots, slot);
}

static __attribute__((cold)) Object *create_keeper(Thread *thread, Code *code) {
    const Lease *lease = &code->lease;
    Object *keeper = array_new(thread, array_classes[KIND_REFERENCE], (int32_t)lease->realm_count);
    if (!keeper) return NULL;
    for (uint32_t i = 0; i < lease->realm_count; i++)
        array_set_reference(keeper, (int32_t)i, heap_load_weak(lease->realms[i]->anchor));
    // If another thread was quicker, its keeper counts.
    code_offer_keeper(code, keeper);
    return heap_load_weak(code->keeper);
}

// No pause looks at frozen frames, so a chunk holds objects that stand for their code and their classes.
static bool keep_frame_alive(Slice *slice, const StackWalk *walk) {
    Object *kept = NULL;
    if (walk->site) {
        if (walk->code->keeper) kept = heap_load_weak(walk->code->keeper);
        if (!kept && !(kept = create_keeper(slice->thread, (Code *)walk->code))) return false;
    } else if (walk->body->method->holder->realm->is_mortal) {
        kept = heap_load_weak(walk->body->method->holder->realm->anchor);
    }
    if (kept) slice->kept[slice->kept_count++] = handle_new(slice->thread, kept);
    return true;
}

static bool is_at_entry(const Thread *thread, const StackWalk *walk) {
    return walk->next_sp == (char *)thread->continuation;
}

// What is still interpreted below compiled frames has not run for a while, and had better stay frozen.
static bool is_at_cold_frame(const StackWalk *walk) {
    return walk->site && code_find(code_original(*frame_return_slot(walk->next_sp)))->kind != CODE_COMPILED;
}

static bool gather(Slice *slice, StackWalk *walk, int frame_limit, bool ends_at_cold_frame) {
    slice->start = walk->next_sp - slice->below;
    for (int count = 0; count < frame_limit && !is_at_entry(slice->thread, walk); count++) {
        stack_next_frame(walk);
        stack_visit_frame(walk, note_slot, slice);
        if (!keep_frame_alive(slice, walk)) return false;
        if (ends_at_cold_frame && is_at_cold_frame(walk)) break;
    }
    slice->end = walk->next_sp;
    return true;
}

static bool provide_array(Thread *thread, Handle chunk, size_t offset, Kind kind, size_t length) {
    const Object *present = object_get_reference(handle_get(chunk), offset);
    if (LIKELY(present && (size_t)array_length(present) >= length)) return true;
    // An array that has proved too small is likely to be used again, and gets room to grow.
    Object *array = array_new(thread, array_classes[kind], (int32_t)(present ? length + length / 2 : length));
    if (array) object_set_reference(handle_get(chunk), offset, array);
    return array != NULL;
}

// `chunk` is an empty one, or null for a new one.
static bool store(const Slice *slice, Handle chunk) {
    Thread *thread = slice->thread;
    if (!handle_get(chunk)) handle_set(chunk, object_new(thread, known_classes[KNOWN_StackChunk]));
    uint32_t bytes = (uint32_t)(slice->end - slice->start), count = slice->slots.count;
    if (!handle_get(chunk) ||
        !provide_array(thread, chunk, OFFSET_OF(StackChunk, vmFrames), KIND_LONG,
                       bytes / 8 + (count + 1) / 2) ||
        !provide_array(thread, chunk, OFFSET_OF(StackChunk, vmReferences), KIND_REFERENCE,
                       count + slice->kept_count))
        return false;

    Object *object = handle_get(chunk);
    uint32_t *offsets = mempcpy(chunk_frames(object), slice->start, bytes);
    Ref *references = chunk_references(object);
    for (uint32_t i = 0; i < count; i++) {
        offsets[i] = (uint32_t)((char *)slice->slots.items[i] - slice->start);
        references[i] = *slice->slots.items[i];
    }
    for (uint32_t i = 0; i < slice->kept_count; i++) references[count + i] = *slice->kept[i].slot;
    heap_note_filled(references, count + slice->kept_count);
    CHUNK_BYTES(object) = bytes;
    CHUNK_REFERENCE_COUNT(object) = count;
    KNOWN_FIELD(uint16_t, object, StackChunk, vmBelow) = (uint16_t)slice->below;
    KNOWN_FIELD(uint16_t, object, StackChunk, vmKeptCount) = (uint16_t)slice->kept_count;
    KNOWN_FIELD(uint32_t, object, StackChunk, vmInvalidations) = code_invalidations;

    uint32_t *largest =
        &KNOWN_FIELD(uint32_t, ref_decode(thread->continuation->continuation), Continuation, vmLargestChunk);
    *largest = MAXIMUM(*largest, (uint32_t)align_up(bytes, 16));
    return true;
}

// Puts the rest of the walk into new chunks, in front of `older`.
static bool freeze_older_frames(Thread *thread, Arena *arena, StackWalk *walk, Handle older) {
    Handle first = handle_new(thread, NULL), last = handle_new(thread, NULL);
    Slice slice = {.thread = thread, .arena = arena, .below = sizeof(CodeAddress)};
    while (!is_at_entry(thread, walk)) {
        HANDLE_SCOPE(thread);
        Handle chunk = handle_new(thread, NULL);
        slice.slots.count = slice.kept_count = 0;
        if (!gather(&slice, walk, CHUNK_FRAMES, false) || !store(&slice, chunk)) return false;
        if (handle_get(last))
            SET_KNOWN_REFERENCE(handle_get(last), StackChunk, parent, handle_get(chunk));
        else
            handle_set(first, handle_get(chunk));
        handle_set(last, handle_get(chunk));
    }
    SET_KNOWN_REFERENCE(handle_get(last), StackChunk, parent, handle_get(older));
    handle_set(older, handle_get(first));
    return true;
}

// The youngest frames are stored last, since they go into the tail, which the continuation can already see.
static bool freeze(Thread *thread, Arena *arena, char *sp, ThawAction action) {
    Ref *slots[USUAL_REFERENCE_COUNT];
    Slice youngest;
    youngest.thread = thread;
    youngest.arena = arena;
    youngest.below =
        action == THAW_IN_STUB ? -saved_register_offset(NO_REGISTER - 1) : (int32_t)sizeof(CodeAddress);
    youngest.slots = (typeof(youngest.slots)){slots, 0, COUNT_OF(slots)};
    youngest.kept_count = 0;
    StackWalk walk = {.next_sp = sp};
    Handle continuation = {&thread->continuation->continuation};
    Handle tail = handle_new(thread, KNOWN_REFERENCE(handle_get(continuation), Continuation, tail));
    if (!gather(&youngest, &walk, YOUNGEST_CHUNK_FRAMES, handle_get(tail) != NULL)) return false;
    Handle older = handle_new(thread, continuation_first_chunk(handle_get(continuation)));
    if (!is_at_entry(thread, &walk) && !freeze_older_frames(thread, arena, &walk, older)) return false;
    if (!store(&youngest, tail)) return false;
    if (KNOWN_REFERENCE(handle_get(tail), StackChunk, parent) != handle_get(older))
        SET_KNOWN_REFERENCE(handle_get(tail), StackChunk, parent, handle_get(older));
    if (KNOWN_REFERENCE(handle_get(continuation), Continuation, tail) != handle_get(tail))
        SET_KNOWN_REFERENCE(handle_get(continuation), Continuation, tail, handle_get(tail));
    KNOWN_FIELD(uint8_t, handle_get(continuation), Continuation, vmThawAction) = (uint8_t)action;
    return true;
}

bool continuation_freeze(Thread *thread, char *sp, ThawAction action) {
    Arena arena = {0};
    bool is_frozen = monitors_prepare_freeze(thread) && freeze(thread, &arena, sp, action);
    if (UNLIKELY(arena.chunks)) arena_release(&arena);
    return is_frozen;
}

// ---- Thawing

Thawed continuation_thaw(Thread *thread, CodeAddress back) {
    char *entry = (char *)thread->continuation;
    Object *continuation = ref_decode(thread->continuation->continuation);
    Object *chunk = continuation_first_chunk(continuation);
    if (!chunk) return (Thawed){0};
    if (chunk != KNOWN_REFERENCE(continuation, Continuation, tail))
        SET_KNOWN_REFERENCE(continuation, Continuation, tail, chunk);

    char *frames = memcpy(entry - CHUNK_BYTES(chunk), chunk_frames(chunk), CHUNK_BYTES(chunk));
    *frame_return_slot(entry) = back;
    chunk_write_references(chunk, frames);
    heap_clear_references(chunk_references(chunk), CHUNK_REFERENCE_COUNT(chunk) +
                                                       KNOWN_FIELD(uint16_t, chunk, StackChunk, vmKeptCount));
    CHUNK_BYTES(chunk) = 0;

    thread->java_sp = frames + KNOWN_FIELD(uint16_t, chunk, StackChunk, vmBelow);
    if (UNLIKELY(KNOWN_FIELD(uint32_t, chunk, StackChunk, vmInvalidations) != code_invalidations))
        redirect_invalid_frames(thread);
    uint8_t *action = &KNOWN_FIELD(uint8_t, continuation, Continuation, vmThawAction);
    Thawed thawed = {thread->java_sp, *action};
    *action = THAW_RETURN;
    return thawed;
}
