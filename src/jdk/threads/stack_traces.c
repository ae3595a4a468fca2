// The library's natives that look at the stack: those of Throwable and StackTraceElement, and who called.
#include "base/options.h"
#include "jdk/builtins.h"
#include "objects/strings.h"
#include "runtime/backtrace.h"
#include "runtime/jni_bridge.h"
#include "runtime/null_message.h"
#include "thread/stack.h"
#include "thread/throw.h"

static Value fill_in_stack_trace(Thread *thread, Value *arguments) {
    backtrace_fill(thread, argument_handle(arguments, 0));
    return arguments[0];
}

JNIEXPORT void JVM_FillInStackTrace(JNIEnv *environment, jobject throwable) {
    JNI_ENTER(environment);
    backtrace_fill(thread, jni_handle(throwable));
}

JNIEXPORT void JVM_InitStackTraceElementArray(JNIEnv *environment, jobjectArray elements, jobject backtrace,
                                              jint depth) {
    JNI_ENTER(environment);
    Handle element = handle_new(thread, NULL);
    for (jint i = 0; i < depth; i++) {
        handle_set(element, array_get_reference(jni_object(elements), i));
        if (!trace_describe_frame(thread, element, backtrace_frame(jni_object(backtrace), i))) return;
    }
}

JNIEXPORT jstring JVM_GetExtendedNPEMessage(JNIEnv *environment, jthrowable exception) {
    JNI_ENTER(environment);
    Object *backtrace = KNOWN_REFERENCE(jni_object(exception), Throwable, backtrace);
    if (!options.helpful_null_messages || !backtrace || backtrace_has_hidden_top(backtrace) ||
        KNOWN_FIELD(int32_t, jni_object(exception), Throwable, depth) == 0)
        return NULL;
    SCOPED_ARENA(arena);
    TraceFrame top = backtrace_frame(backtrace, 0);
    const char *message = null_message(&arena, trace_frame_body(top), top.bci);
    return message ? jni_local(thread, string_new(thread, text_of(message))) : NULL;
}

// Above the caller are getCallerClass itself and the method that wants to know.
static Value get_caller_class(Thread *thread, UNUSED Value *arguments) {
    StackWalk walk = stack_walk(thread);
    for (int frame = 0; frame < 2; frame++)
        if (!stack_next_method(&walk)) return NO_VALUE;
    if (!(walk.body->method->hints & HINT_CALLER_SENSITIVE)) {
        throw_new(thread, KNOWN_InternalError, "CallerSensitive annotation expected at frame 1");
        return NO_VALUE;
    }
    while (stack_next_method(&walk))
        if (!method_is_reflection_plumbing(walk.body->method))
            return value_object(class_mirror(walk.body->method->holder));
    return NO_VALUE;
}

JNIEXPORT jclass JVM_GetCallerClass(JNIEnv *environment) {
    JNI_ENTER(environment);
    return jni_local(thread, value_get_object(get_caller_class(thread, NULL)));
}

JNIEXPORT jobject JVM_LatestUserDefinedLoader(JNIEnv *environment) {
    JNI_ENTER(environment);
    for (StackWalk walk = stack_walk(thread); stack_next_method(&walk);) {
        Object *loader = ref_decode(*walk.body->method->holder->loader->object);
        if (loader && !object_is_known(loader, KNOWN_PlatformClassLoader)) return jni_local(thread, loader);
    }
    return NULL;
}

void stack_traces_add_builtins(void) {
    static const Builtin throwable[] = {{"fillInStackTrace", NULL, fill_in_stack_trace}};
    static const Builtin reflection[] = {{"getCallerClass", NULL, get_caller_class}};
    ADD_BUILTINS("java/lang/Throwable", throwable);
    ADD_BUILTINS("jdk/internal/reflect/Reflection", reflection);
}
