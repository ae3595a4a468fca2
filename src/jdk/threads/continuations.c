// The natives of Continuation and VirtualThread.
#include "base/events.h"
#include "base/options.h"
#include "jdk/builtins.h"
#include "runtime/continuation.h"
#include "runtime/jni_bridge.h"
#include "runtime/virtual_thread.h"

JNIEXPORT jboolean JVM_IsContinuationsSupported(void) { return JNI_TRUE; }

JNIEXPORT void JVM_RegisterContinuationMethods(JNIEnv *environment, jclass type) {
    JNI_ENTER(environment);
    continuations_initialize(jni_class(type));
}

JNIEXPORT jobject JVM_TakeVirtualThreadListToUnblock(JNIEnv *environment, UNUSED jclass type) {
    JNI_ENTER(environment);
    return jni_local(thread, virtual_threads_take_unblocked(thread));
}

// Compiled code calls these only for a debugger.
static void report_move(JNIEnv *environment, jobject object, VirtualThreadMove move) {
    if (!options.is_debuggable) return;
    JNI_ENTER(environment);
    EVENT(VirtualThreadMoved, thread, jni_object(object), move);
}

JNIEXPORT void JVM_VirtualThreadStart(JNIEnv *environment, jobject object) {
    report_move(environment, object, VIRTUAL_STARTED);
}
JNIEXPORT void JVM_VirtualThreadEnd(JNIEnv *environment, jobject object) {
    report_move(environment, object, VIRTUAL_ENDING);
}

JNIEXPORT void JVM_VirtualThreadMount(JNIEnv *environment, jobject object, jboolean is_before) {
    if (is_before) report_move(environment, object, VIRTUAL_MOUNTING);
}

JNIEXPORT void JVM_VirtualThreadUnmount(JNIEnv *environment, jobject object, jboolean is_before) {
    if (!is_before) report_move(environment, object, VIRTUAL_UNMOUNTED);
}

JNIEXPORT void JVM_VirtualThreadDisableSuspend(JNIEnv *environment, UNUSED jclass type, jboolean begins) {
    if (options.is_debuggable) jni_thread(environment)->hold_blockers += begins ? 1 : -1;
}

// For the Flight Recorder, which Carafe does not have.
JNIEXPORT void JVM_VirtualThreadPinnedEvent(void) {}

// Its own frame is left out, so that thawing returns from it.
static Value do_yield(Thread *thread, UNUSED Value *arguments) {
    Pinning pinning = continuation_pinning(thread, thread->continuation);
    if (pinning) return value_int(pinning);
    char *caller =
        thread->java_sp + ((InterpretedFrame *)thread->java_sp)->body->frame_size + sizeof(CodeAddress);
    if (continuation_freeze(thread, caller, THAW_RETURN)) continuation_leave(thread);
    return NO_VALUE;
}

static Value is_pinned(Thread *thread, Value *arguments) {
    const ContinuationEntry *last = continuation_of_scope(thread, value_get_object(arguments[0]));
    return value_int(last ? continuation_pinning(thread, last) : NOT_PINNED);
}

static Value pin(Thread *thread, UNUSED Value *arguments) {
    ContinuationEntry *entry = thread->continuation;
    if (entry && entry->pin_count == UINT32_MAX)
        throw_new(thread, KNOWN_IllegalStateException, "pin overflow");
    else if (entry)
        entry->pin_count++;
    return NO_VALUE;
}

static Value unpin(Thread *thread, UNUSED Value *arguments) {
    ContinuationEntry *entry = thread->continuation;
    if (entry && entry->pin_count == 0)
        throw_new(thread, KNOWN_IllegalStateException, "pin underflow");
    else if (entry)
        entry->pin_count--;
    return NO_VALUE;
}

void continuations_add_builtins(void) {
    static const Builtin builtins[] = {
        {"doYield", NULL, do_yield},
        {"isPinned0", NULL, is_pinned},
        {"pin", NULL, pin},
        {"unpin", NULL, unpin},
    };
    ADD_BUILTINS("jdk/internal/vm/Continuation", builtins);
}
