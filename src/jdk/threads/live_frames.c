#include "jdk/threads/live_frames.h"

#include "jdk/reflection.h"
#include "loader/invoke.h"
#include "objects/objects.h"

// As in LiveStackFrameInfo.
enum { MODE_INTERPRETED = 1, MODE_COMPILED };

// What a frame held, in a form that outlasts collections.
typedef struct {
    Handle reference; // without a slot for a primitive
    int64_t bits;
} Content;

typedef struct {
    Thread *thread;
    Arena *arena;
    VECTOR(Content) contents; // the locals, the operands, then the locked objects
} Reading;

static void note_reference(Ref object, void *context) {
    Reading *reading = context;
    VECTOR_PUSH(reading->arena, &reading->contents,
                (Content){.reference = handle_new(reading->thread, ref_decode(object))});
}

static bool report(Thread *thread, Handle info, size_t offset, const Content *contents, uint32_t count) {
    Handle array = reflection_allocate_array(thread, KNOWN_Object, (int32_t)count);
    for (uint32_t i = 0; i < count && !exception_pending(thread); i++) {
        Object *element = contents[i].reference.slot
                              ? handle_get(contents[i].reference)
                              : value_get_object(invoke_static(
                                    thread, KNOWN_LiveStackFrameInfo, "asPrimitive",
                                    "(J)Ljava/lang/LiveStackFrame$PrimitiveSlot;", contents[i].bits));
        if (!exception_pending(thread)) array_set_reference(handle_get(array), (int32_t)i, element);
    }
    if (exception_pending(thread)) return false;
    object_set_reference(handle_get(info), offset, handle_get(array));
    return true;
}

bool live_frame_fill(Thread *thread, const StackWalk *walk, Handle info) {
    SCOPED_ARENA(arena);
    if (walk->chunk) chunk_write_references(walk->chunk, chunk_frames(walk->chunk));
    const InterpretedFrame *frame = stack_activation(&arena, walk);
    bool has_slots = frame && !(walk->body->method->access & ACC_NATIVE);
    uint32_t locals = has_slots ? walk->body->bytecode.max_locals : 0,
             slots = has_slots ? locals + frame->stack_depth : 0;
    Reading reading = {.thread = thread, .arena = &arena};
    for (uint32_t slot = 0; slot < slots; slot++) {
        if (frame_slot_is_reference(frame, slot))
            note_reference(frame->slots[slot].as_ref, &reading);
        else
            VECTOR_PUSH(&arena, &reading.contents, (Content){.bits = frame->slots[slot].as_long});
    }
    if (frame) frame_visit_locks(frame, note_reference, &reading);
    KNOWN_FIELD(int32_t, handle_get(info), LiveStackFrameInfo, mode) =
        walk->site ? MODE_COMPILED : MODE_INTERPRETED;
    const Content *contents = reading.contents.items;
    return report(thread, info, OFFSET_OF(LiveStackFrameInfo, locals), contents, locals) &&
           report(thread, info, OFFSET_OF(LiveStackFrameInfo, operands), contents + locals, slots - locals) &&
           report(thread, info, OFFSET_OF(LiveStackFrameInfo, monitors), contents + slots,
                  reading.contents.count - slots);
}
