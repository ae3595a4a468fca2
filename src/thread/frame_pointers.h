// -XX:+PreserveFramePointer. The top word of each Java frame then holds the address of the same word of its
// caller's, and the frame pointer that of the youngest: the chain that perf follows.
//
//   | return address | link | the rest of the frame |  <- the stack pointer
//
// Nothing in the VM reads through a link, so frames can still be copied. These functions mend the chain
// afterwards. Generated code calls them, and only under that option.
#pragma once

#include "thread/thread.h"

typedef struct {
    char *link;
    CodeAddress return_address;
} FrameRecord;

// Makes the record that leads from an upcall to the youngest Java frame, past the C frames between.
void frame_pointers_bridge(const Thread *thread, FrameRecord *record);

// These return the frame pointer with which to go on: after a stub, in the frames of a continuation that were
// just thawed, and in the caller of the continuation's entry.
char *frame_pointers_after_stub(const Transfer *transfer, char *present);
char *frame_pointers_after_thaw(const Thread *thread);
char *frame_pointers_after_continuation(const Thread *thread);
