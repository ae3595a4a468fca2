#include "runtime/continuation.h"

#include "cpu/x64/convention.h"
#include "loader/loader.h"
#include "model/assumptions.h"
#include "objects/objects.h"
#include "runtime/monitor.h"
#include "thread/safepoint.h"
#include "thread/stack.h"

// The youngest frames are likely to be copied at every switch, so their chunk is small.
#define YOUNGEST_CHUNK_FRAMES 8
#define CHUNK_FRAMES 24
#define USUAL_REFERENCE_COUNT 128
#define RECENT_SLICE_COUNT 8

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

// The frames that go into one chunk. Their references are read only once the chunk is allocated.
typedef struct {
    char *start, *end;
    uint32_t below;
    Arena *arena;
    VECTOR(uint32_t) offsets; // of the references, from `start`
    Handle kept[CHUNK_FRAMES];
    uint32_t kept_count;
    // Of each compiled frame.
    struct {
        const CodeAddress *slot;
        CodeAddress value;
    } returns[CHUNK_FRAMES];
    bool is_all_compiled;
} Slice;

static inline void note_slot(Ref *slot, void *context) {
    Slice *slice = context;
    VECTOR_PUSH(slice->arena, &slice->offsets, (uint32_t)((char *)slot - slice->start));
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
// These two return the caller's frame, or NULL if the heap is full.
static inline char *gather_compiled_frame(Thread *thread, Slice *slice, char *sp, const Code *code) {
    code_visit_references(code, code_site_at(code, code_original(*frame_return_slot(sp))), sp, note_slot,
                          slice);
    Object *keeper = code->keeper ? heap_load_weak(code->keeper) : NULL;
    if (UNLIKELY(!keeper) && !(keeper = create_keeper(thread, (Code *)code))) return NULL;
    slice->returns[slice->kept_count].slot = frame_return_slot(sp);
    slice->returns[slice->kept_count].value = *frame_return_slot(sp);
    slice->kept[slice->kept_count++] = handle_new(thread, keeper);
    return sp + code->frame_size + sizeof(CodeAddress);
}

static __attribute__((noinline)) char *gather_interpreted_frame(Thread *thread, Slice *slice, char *sp) {
    StackWalk walk = {.next_sp = sp};
    stack_next_frame(&walk);
    stack_visit_frame(&walk, note_slot, slice);
    slice->is_all_compiled = false;
    const Realm *realm = walk.body->method->holder->realm;
    if (realm->is_mortal)
        slice->kept[slice->kept_count++] = handle_new(thread, heap_load_weak(realm->anchor));
    return walk.next_sp;
}

// What is still interpreted below compiled frames has not run for a while, and had better stay frozen.
static inline bool gather(Thread *thread, Slice *slice, char *sp, int frame_limit, bool ends_at_cold_frame) {
    slice->start = sp - slice->below;
    slice->offsets.count = slice->kept_count = 0;
    slice->is_all_compiled = true;
    bool was_compiled = false;
    for (; frame_limit > 0 && sp != (char *)thread->continuation; frame_limit--) {
        const Code *code = code_find(code_original(*frame_return_slot(sp)));
        bool is_compiled = code->kind == CODE_COMPILED;
        if (was_compiled && !is_compiled && ends_at_cold_frame) break;
        sp = is_compiled ? gather_compiled_frame(thread, slice, sp, code)
                         : gather_interpreted_frame(thread, slice, sp);
        if (!sp) return false;
        was_compiled = is_compiled;
    }
    slice->end = sp;
    return true;
}

// Threads yield at few places, and compiled frames with the same return addresses have the same layout. So a
// carrier keeps the youngest slices that it has gathered, until a pause may have freed code or moved keepers.
typedef struct RecentSlice {
    char *sp; // NULL unless it can be used again
    int64_t pause_count;
    Ref keepers[YOUNGEST_CHUNK_FRAMES];
    Slice slice;
    uint32_t offsets[USUAL_REFERENCE_COUNT];
} RecentSlice;

static inline bool reuse(Thread *thread, RecentSlice *recent, const char *sp, uint32_t below) {
    Slice *slice = &recent->slice;
    if (recent->sp != sp || slice->below != below || recent->pause_count != safepoint_totals.count)
        return false;
    for (uint32_t i = 0; i < slice->kept_count; i++) {
        if (*slice->returns[i].slot != slice->returns[i].value) return false;
        slice->kept[i] = handle_new(thread, ref_decode(recent->keepers[i]));
    }
    return true;
}

// NULL if the heap is full.
static inline const Slice *gather_youngest(Thread *thread, Arena *arena, char *sp, uint32_t below,
                                           bool has_yielded) {
    if (UNLIKELY(!thread->recent_slices))
        thread->recent_slices = os_allocate(RECENT_SLICE_COUNT * sizeof(RecentSlice));
    RecentSlice *recent = &thread->recent_slices[(uintptr_t)sp / 16 % RECENT_SLICE_COUNT];
    Slice *slice = &recent->slice;
    if (reuse(thread, recent, sp, below)) return slice;

    recent->sp = NULL;
    recent->pause_count = safepoint_totals.count;
    slice->arena = arena;
    slice->below = below;
    slice->offsets = (typeof(slice->offsets)){recent->offsets, 0, USUAL_REFERENCE_COUNT};
    if (!gather(thread, slice, sp, YOUNGEST_CHUNK_FRAMES, has_yielded)) return NULL;
    if (slice->is_all_compiled && slice->offsets.items == recent->offsets) {
        recent->sp = sp;
        for (uint32_t i = 0; i < slice->kept_count; i++) recent->keepers[i] = *slice->kept[i].slot;
    }
    return slice;
}

static size_t words_for_frames(const Slice *slice) {
    return (size_t)(slice->end - slice->start) / 8 + (slice->offsets.count + 1) / 2;
}

static bool is_long_enough(const Object *array, size_t length) {
    return array && (size_t)array_length(array) >= length;
}

static bool provide_array(Thread *thread, Handle chunk, size_t offset, Kind kind, size_t length) {
    const Object *present = object_get_reference(handle_get(chunk), offset);
    if (is_long_enough(present, length)) return true;
    // An array that has proved too small is likely to be used again, and gets room to grow.
    Object *array = array_new(thread, array_classes[kind], (int32_t)(present ? length + length / 2 : length));
    if (array) object_set_reference(handle_get(chunk), offset, array);
    return array != NULL;
}

static __attribute__((noinline)) bool provide_chunk(Thread *thread, const Slice *slice, Handle chunk) {
    if (!handle_get(chunk)) handle_set(chunk, object_new(thread, known_classes[KNOWN_StackChunk]));
    return handle_get(chunk) &&
           provide_array(thread, chunk, OFFSET_OF(StackChunk, vmFrames), KIND_LONG,
                         words_for_frames(slice)) &&
           provide_array(thread, chunk, OFFSET_OF(StackChunk, vmReferences), KIND_REFERENCE,
                         slice->offsets.count + slice->kept_count);
}

// `chunk` is an empty one, or null for a new one.
static inline bool store(Thread *thread, const Slice *slice, Handle chunk) {
    uint32_t bytes = (uint32_t)(slice->end - slice->start), count = slice->offsets.count,
             kept_count = slice->kept_count;
    Object *object = handle_get(chunk);
    bool has_room = object &&
                    is_long_enough(KNOWN_REFERENCE(object, StackChunk, vmFrames), words_for_frames(slice)) &&
                    is_long_enough(KNOWN_REFERENCE(object, StackChunk, vmReferences), count + kept_count);
    if (UNLIKELY(!has_room) && !provide_chunk(thread, slice, chunk)) return false;

    object = handle_get(chunk);
    const char *start = slice->start;
    const uint32_t *gathered = slice->offsets.items;
    uint32_t *offsets = mempcpy(chunk_frames(object), start, bytes);
    Ref *references = chunk_references(object);
    for (uint32_t i = 0; i < count; i++) references[i] = *(const Ref *)(start + (offsets[i] = gathered[i]));
    for (uint32_t i = 0; i < kept_count; i++) references[count + i] = *slice->kept[i].slot;
    heap_note_filled(references, count + kept_count);
    CHUNK_BYTES(object) = bytes;
    CHUNK_REFERENCE_COUNT(object) = count;
    KNOWN_FIELD(uint16_t, object, StackChunk, vmBelow) = (uint16_t)slice->below;
    KNOWN_FIELD(uint16_t, object, StackChunk, vmKeptCount) = (uint16_t)kept_count;
    KNOWN_FIELD(uint32_t, object, StackChunk, vmInvalidations) = code_invalidations;

    uint32_t *largest =
        &KNOWN_FIELD(uint32_t, ref_decode(thread->continuation->continuation), Continuation, vmLargestChunk);
    *largest = MAXIMUM(*largest, (uint32_t)align_up(bytes, 16));
    return true;
}

// Puts the frames from `sp` on into new chunks, in front of `older`.
static __attribute__((noinline)) bool freeze_older_frames(Thread *thread, Arena *arena, char *sp,
                                                          Handle older) {
    Handle first = handle_new(thread, NULL), last = handle_new(thread, NULL);
    Slice slice = {.arena = arena, .below = sizeof(CodeAddress)};
    for (; sp != (char *)thread->continuation; sp = slice.end) {
        HANDLE_SCOPE(thread);
        Handle chunk = handle_new(thread, NULL);
        if (!gather(thread, &slice, sp, CHUNK_FRAMES, false) || !store(thread, &slice, chunk)) return false;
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
    uint32_t below =
        action == THAW_IN_STUB ? -saved_register_offset(NO_REGISTER - 1) : (int32_t)sizeof(CodeAddress);
    Handle continuation = {&thread->continuation->continuation};
    Handle tail = handle_new(thread, KNOWN_REFERENCE(handle_get(continuation), Continuation, tail));
    const Slice *youngest = gather_youngest(thread, arena, sp, below, handle_get(tail) != NULL);
    if (!youngest) return false;
    Handle older = handle_new(thread, continuation_first_chunk(handle_get(continuation)));
    if (youngest->end != (char *)thread->continuation &&
        !freeze_older_frames(thread, arena, youngest->end, older))
        return false;
    if (!store(thread, youngest, tail)) return false;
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
    if (UNLIKELY(KNOWN_FIELD(uint32_t, chunk, StackChunk, vmInvalidations) != code_invalidations ||
                 thread->stepped_entry))
        redirect_invalid_frames(thread);
    uint8_t *action = &KNOWN_FIELD(uint8_t, continuation, Continuation, vmThawAction);
    Thawed thawed = {thread->java_sp, *action};
    *action = THAW_RETURN;
    return thawed;
}
