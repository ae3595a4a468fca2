// A thread's frames as agents see them: the hidden ones too, but not those that only unmount a virtual
// thread.
#pragma once

#include "api/jvmti/members.h"
#include "api/jvmti/records.h"
#include "thread/stack.h"

// stack_next_method, for those.
bool frames_next(StackWalk *walk);
// How many are still to come.
int frames_count(StackWalk walk);

// The frames of a live thread, which is the current one or is stopped.
StackWalk frames_of(const Object *object);

static inline void end_inspection(Thread **pausing) {
    if (*pausing) safepoint_end(*pausing);
}

// After ENTER. Stops the world until the function ends, unless the thread is the current one.
#define STOP_UNLESS_CURRENT(subject)                                                     \
    __attribute__((cleanup(end_inspection))) Thread *pausing =                           \
        (subject) && jni_object(subject) != ref_decode(thread->current) ? thread : NULL; \
    if (pausing) safepoint_begin(thread)

// The same, and declares `object` and `walk`.
#define INSPECT(subject)          \
    STOP_UNLESS_CURRENT(subject); \
    TAKE_LIVE_THREAD(subject);    \
    StackWalk walk = frames_of(object)

// The same, with the walk at the frame of that depth.
#define INSPECT_FRAME(subject, depth)        \
    INSPECT(subject);                        \
    REQUIRE((depth) >= 0, ILLEGAL_ARGUMENT); \
    for (jint left = (depth); left >= 0; left--) REQUIRE(frames_next(&walk), NO_MORE_FRAMES)

// Of the frame that the walk is at.
static inline int frame_height(const StackWalk *walk) { return frames_count(*walk) + 1; }
static inline bool frame_runs_bytecode(const StackWalk *walk) {
    return walk->body->bytecode.code && !walk->body->builtin && stack_has_state(walk);
}

// Makes it go on in the interpreter.
static inline void frame_leave_compiled_code(const StackWalk *walk) {
    if (walk->site) *frame_return_slot(walk->sp) = code_redirect(walk->pc);
}

// suspension.c. Takes jvmti_lock.
bool thread_is_suspended(const Object *object);
// threads.c: the sum of JVMTI_THREAD_STATE bits.
jint thread_state(const Object *object);
// threads.c: as Thread.interrupt, but runs no Java code.
void interrupt_platform_thread(Object *object);
