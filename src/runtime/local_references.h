// JNI's local references. They are handles, so a native method's return frees them all at once; what is
// here lets native code free some earlier. Threads: the owner, RUNNING; nothing here passes a safepoint.
#pragma once

#include "thread/handles.h"

// Made by PushLocalFrame, or by a native method's first deletion out of order.
typedef struct LocalFrame {
    struct LocalFrame *outer;
    char *owner; // the stack pointer of the native method's frame
    HandleMark mark;
    bool is_pushed;
    Ref **free_slots;
    size_t free_count, free_capacity;
} LocalFrame;

// NULL for null. Takes the slot of a deleted reference if there is one.
Ref *local_reference_new(Thread *thread, Object *object);
void local_reference_delete(Thread *thread, Ref *slot);

// For -Xcheck:jni. The count is of all the thread's handles that have not been deleted.
bool local_reference_is_live(const Thread *thread, const Ref *slot);
size_t local_reference_count(const Thread *thread);

void local_frame_push(Thread *thread);
void local_frame_pop(Thread *thread); // does nothing unless the running native method pushed one

// Forgets what the running native method pushed and deleted. Call when it returns and when a thread
// detaches, if Thread.local_frame is set.
void local_frames_release(Thread *thread);
