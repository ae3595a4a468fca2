// The natives of Continuation and VirtualThread.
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

// These report to JVMTI and the Flight Recorder, which Carafe does not have.
JNIEXPORT void JVM_VirtualThreadStart(void) {}
JNIEXPORT void JVM_VirtualThreadEnd(void) {}
JNIEXPORT void JVM_VirtualThreadMount(void) {}
JNIEXPORT void JVM_VirtualThreadUnmount(void) {}
JNIEXPORT void JVM_VirtualThreadDisableSuspend(void) {}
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
        throw_new(thread, KNOWN_IllegalStateException, "not pinned");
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
