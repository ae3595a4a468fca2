#include "runtime/local_references.h"

#include <stdlib.h>

static LocalFrame *own_frame(const Thread *thread) {
    LocalFrame *frame = thread->local_frame;
    return frame && frame->owner == thread->java_sp ? frame : NULL;
}

static LocalFrame *add_frame(Thread *thread, bool is_pushed) {
    LocalFrame *frame = os_allocate(sizeof *frame);
    *frame = (LocalFrame){.outer = thread->local_frame,
                          .owner = thread->java_sp,
                          .mark = handles_mark(thread),
                          .is_pushed = is_pushed};
    thread->local_frame_owner = frame->owner;
    return thread->local_frame = frame;
}

static void remove_frame(Thread *thread) {
    LocalFrame *frame = thread->local_frame;
    thread->local_frame = frame->outer;
    thread->local_frame_owner = frame->outer ? frame->outer->owner : NULL;
    free(frame->free_slots);
    free(frame);
}

Ref *local_reference_new(Thread *thread, Object *object) {
    if (!object) return NULL;
    LocalFrame *frame = own_frame(thread);
    if (!frame || frame->free_count == 0) return handle_new(thread, object).slot;
    Ref *slot = frame->free_slots[--frame->free_count];
    *slot = ref_encode(object);
    return slot;
}

void local_reference_delete(Thread *thread, Ref *slot) {
    // A native method's arguments lie in its frame, and a global reference is not ours to delete.
    bool is_argument = (char *)slot >= thread->stack_start && (char *)slot < thread->stack_end;
    if (!slot || is_argument || roots_owner(slot) || slot->bits == 0) return;
    *slot = (Ref){0};
    LocalFrame *frame = own_frame(thread);
    bool is_of_outer_frame = frame && frame->is_pushed && frame->mark.top == thread->handle_top;
    if (slot + 1 == thread->handle_top && !is_of_outer_frame) {
        thread->handle_top = slot;
        return;
    }
    if (!frame) frame = add_frame(thread, false);
    if (frame->free_count == frame->free_capacity) {
        frame->free_capacity = MAXIMUM(16, 2 * frame->free_capacity);
        frame->free_slots = os_reallocate(frame->free_slots, frame->free_capacity * sizeof(Ref *));
    }
    frame->free_slots[frame->free_count++] = slot;
}

bool local_reference_is_live(const Thread *thread, const Ref *slot) {
    return handles_before(thread, slot) < handles_before(thread, NULL) && slot->bits != 0;
}

size_t local_reference_count(const Thread *thread) {
    size_t count = handles_before(thread, NULL);
    for (const LocalFrame *frame = thread->local_frame; frame; frame = frame->outer)
        count -= frame->free_count;
    return count;
}

void local_frame_push(Thread *thread) { add_frame(thread, true); }

void local_frame_pop(Thread *thread) {
    LocalFrame *frame = own_frame(thread);
    if (!frame || !frame->is_pushed) return;
    handles_release(&frame->mark);
    remove_frame(thread);
}

void local_frames_release(Thread *thread) {
    while (own_frame(thread)) remove_frame(thread);
}
