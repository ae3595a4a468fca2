#include "thread/frame_pointers.h"

#include "thread/stack.h"

static char **link_below(char *frame_end) { return (char **)frame_end - 1; }

// Of the first frame with a method, from `sp` upwards; or NULL.
static char **link_of(char *sp) {
    for (StackWalk walk = {.next_sp = sp}; stack_next_frame(&walk);)
        if (walk.body) return link_below(walk.sp + stack_frame_size(&walk));
    return NULL;
}

void frame_pointers_bridge(const Thread *thread, FrameRecord *record) {
    char *sp = thread->java_sp;
    *record = (FrameRecord){(char *)link_of(sp), sp ? code_original(*frame_return_slot(sp)) : 0};
}

// They are interpreted frames, which are yet to be copied to where one compiled frame is now.
static char *link_rebuilt_frames(const Transfer *transfer) {
    char *frames = (char *)transfer->frames, *first = NULL, **younger = &first;
    for (size_t end = 0; end < transfer->frames_size; end += sizeof(CodeAddress)) {
        end += ((InterpretedFrame *)(frames + end))->body->frame_size;
        *younger = (char *)link_below(transfer->sp + end);
        younger = link_below(frames + end);
    }
    *younger = *link_below(transfer->sp + transfer->frames_size);
    return first;
}

char *frame_pointers_after_stub(const Transfer *transfer, char *present) {
    if (!transfer->pc) return present;
    if (transfer->frames_size) return link_rebuilt_frames(transfer);
    const Code *code = code_find(code_original(transfer->pc));
    if (code->kind == CODE_INTERPRETER)
        return (char *)link_below(transfer->sp + ((InterpretedFrame *)transfer->sp)->body->frame_size);
    if (code->kind != CODE_COMPILED) return present;
    // At its start, compiled code takes the place of an interpreted frame.
    return transfer->pc == code->start ? *link_below(transfer->sp)
                                       : (char *)link_below(transfer->sp + code->frame_size);
}

char *frame_pointers_after_thaw(const Thread *thread) {
    for (StackWalk walk = stack_walk(thread); stack_next_frame(&walk) && walk.body;)
        *link_below(walk.sp + stack_frame_size(&walk)) = (char *)link_of(walk.next_sp);
    return (char *)link_of(thread->java_sp);
}

char *frame_pointers_after_continuation(const Thread *thread) {
    return (char *)link_of((char *)thread->continuation + CONTINUATION_ENTRY_SIZE + sizeof(CodeAddress));
}
