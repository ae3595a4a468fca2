// java.lang.StackWalker. The library consumes frames in batches from inside a call back to it, so the
// frames being walked stay where they are, and the walk's state can lie on the C stack as its "anchor".
#include "jdk/method_handles.h"
#include "jdk/threads/live_frames.h"
#include "loader/invoke.h"
#include "objects/objects.h"
#include "objects/strings.h"
#include "runtime/backtrace.h"
#include "runtime/jni_bridge.h"
#include "thread/stack.h"

// As in StackStreamFactory and ClassFrameInfo.
enum { CLASS_INFO_ONLY = 0x2, SHOW_HIDDEN_FRAMES = 0x20, FILL_LIVE_STACK_FRAMES = 0x100 };
#define MEMBER_INFO_FLAGS 0x00FFFFFF

typedef struct {
    StackWalk walk;
    Handle chunk;   // the walk's, which may move between two steps
    bool has_frame; // one that has not been handed out
} Cursor;

static void step(Cursor *cursor) {
    cursor->has_frame = stack_next_method(&cursor->walk);
    handle_set(cursor->chunk, (Object *)cursor->walk.chunk);
}

static void advance(Cursor *cursor) {
    if (cursor->walk.chunk) stack_relocate_chunk(&cursor->walk, handle_get(cursor->chunk));
    step(cursor);
}

static bool is_walker_class(const Class *type) {
    const Class *abstract_walker = known_classes[KNOWN_AbstractStackWalker];
    return type == known_classes[KNOWN_StackWalker] || type == abstract_walker ||
           type->super == abstract_walker;
}

static bool fill_frame(Thread *thread, const StackWalk *walk, jint mode, jobjectArray frames, jint index) {
    Method *method = walk->body->method;
    Object *subject =
        mode & CLASS_INFO_ONLY ? class_mirror(method->holder) : resolved_method_name_new(thread, method);
    if (!subject) return false;
    Object *frame = array_get_reference(jni_object(frames), index);
    SET_KNOWN_REFERENCE(frame, ClassFrameInfo, classOrMemberName, subject);
    int32_t *flags = &KNOWN_FIELD(int32_t, frame, ClassFrameInfo, flags);
    *flags = (*flags & ~MEMBER_INFO_FLAGS) | member_flags_of_method(method);
    const uint16_t *origins = walk->body->bytecode.origins;
    if (!(mode & CLASS_INFO_ONLY)) {
        KNOWN_FIELD(int32_t, frame, StackFrameInfo, bci) = origins ? origins[walk->bci] : walk->bci;
        KNOWN_FIELD(int32_t, frame, StackFrameInfo, vmBci) = walk->bci;
        KNOWN_FIELD(uint32_t, frame, StackFrameInfo, vmBody) = narrow_pointer(walk->body);
    }
    return true;
}

static bool fill_values(Thread *thread, Cursor *cursor, jobjectArray frames, jint index) {
    HANDLE_SCOPE(thread);
    if (cursor->walk.chunk) stack_relocate_chunk(&cursor->walk, handle_get(cursor->chunk));
    return live_frame_fill(thread, &cursor->walk,
                           handle_new(thread, array_get_reference(jni_object(frames), index)));
}

// Returns how many of the frames from `start` to `end` it filled.
static jint fill_batch(Thread *thread, Cursor *cursor, jint mode, jobjectArray frames, jint start, jint end) {
    jint index = start;
    for (; cursor->has_frame && index < end; advance(cursor)) {
        if (!(mode & SHOW_HIDDEN_FRAMES) && frames_are_hidden(cursor->walk.body->method)) continue;
        if (mode & FILL_LIVE_STACK_FRAMES && !fill_values(thread, cursor, frames, index)) break;
        if (!fill_frame(thread, &cursor->walk, mode, frames, index++)) break;
    }
    return index - start;
}

JNIEXPORT jobject JVM_CallStackWalk(JNIEnv *environment, jobject walker, jint mode, jint skipped,
                                    jobject scope, jobject continuation, jint buffer_size, jint start,
                                    jobjectArray frames) {
    JNI_ENTER(environment);
    Cursor cursor = {.walk = continuation ? stack_walk_frozen(jni_object(continuation)) : stack_walk(thread),
                     .chunk = handle_new(thread, NULL)};
    if (scope) cursor.walk.last_entry = continuation_of_scope(thread, jni_object(scope));
    step(&cursor);
    while (cursor.has_frame && is_walker_class(cursor.walk.body->method->holder)) advance(&cursor);
    for (jint i = 0; i < skipped && cursor.has_frame; i++) advance(&cursor);
    jint count = fill_batch(thread, &cursor, mode, frames, start, buffer_size);
    if (exception_pending(thread)) return NULL;
    Value result = invoke_virtual(thread, jni_handle(walker), "doStackWalk", "(JIIII)Ljava/lang/Object;",
                                  (int64_t)(uintptr_t)&cursor, skipped, count, start, start + count);
    return exception_pending(thread) ? NULL : jni_local(thread, value_get_object(result));
}

JNIEXPORT jint JVM_MoreStackWalk(JNIEnv *environment, UNUSED jobject walker, jint mode, jlong anchor,
                                 UNUSED jint last_count, jint buffer_size, jint start, jobjectArray frames) {
    JNI_ENTER(environment);
    return fill_batch(thread, (Cursor *)(uintptr_t)anchor, mode, frames, start, buffer_size);
}

JNIEXPORT void JVM_SetStackWalkContinuation(JNIEnv *environment, UNUSED jobject walker, jlong anchor,
                                            UNUSED jobjectArray frames, jobject continuation) {
    JNI_ENTER(environment);
    Cursor *cursor = (Cursor *)(uintptr_t)anchor;
    cursor->walk = stack_walk_frozen(jni_object(continuation));
    step(cursor);
}

static Method *frame_method(jobject frame) {
    Object *resolved = KNOWN_REFERENCE(jni_object(frame), ClassFrameInfo, classOrMemberName);
    return widen_pointer(KNOWN_FIELD(uint32_t, resolved, ResolvedMethodName, vmTarget));
}

JNIEXPORT void JVM_ExpandStackFrameInfo(JNIEnv *environment, jobject frame) {
    JNI_ENTER(environment);
    Method *method = frame_method(frame);
    if (string_intern_into(thread, jni_handle(frame), OFFSET_OF(StackFrameInfo, name), method_name(method)))
        string_intern_into(thread, jni_handle(frame), OFFSET_OF(StackFrameInfo, type),
                           method_descriptor(method));
}

JNIEXPORT void JVM_InitStackTraceElement(JNIEnv *environment, jobject element, jobject frame) {
    JNI_ENTER(environment);
    trace_describe_frame(thread, jni_handle(element),
                         (TraceFrame){KNOWN_FIELD(uint32_t, jni_object(frame), StackFrameInfo, vmBody),
                                      KNOWN_FIELD(int32_t, jni_object(frame), StackFrameInfo, vmBci)});
}
