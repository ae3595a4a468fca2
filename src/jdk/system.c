// Clocks, processors, and the answers to the library's feature tests.
#include "base/options.h"
#include "jdk/builtins.h"
#include "runtime/jni_bridge.h"

JNIEXPORT jlong JVM_CurrentTimeMillis(UNUSED JNIEnv *environment, UNUSED jclass system) {
    return os_epoch_nanos() / 1000000;
}

JNIEXPORT jlong JVM_NanoTime(UNUSED JNIEnv *environment, UNUSED jclass system) {
    return os_monotonic_nanos();
}

// Nanoseconds since that second of the epoch, or -1 if it is too far away for them to fit.
JNIEXPORT jlong JVM_GetNanoTimeAdjustment(UNUSED JNIEnv *environment, UNUSED jclass vm, jlong since) {
    int64_t now = os_epoch_nanos(), seconds = now / NANOS_PER_SECOND;
    if (since <= seconds - (1LL << 32) || since >= seconds + (1LL << 32)) return -1;
    return (seconds - since) * NANOS_PER_SECOND + now % NANOS_PER_SECOND;
}

JNIEXPORT jint JVM_ActiveProcessorCount(void) { return os_processor_count(); }

JNIEXPORT jboolean JVM_IsUseContainerSupport(void) { return options.use_container_support; }

JNIEXPORT jboolean JVM_IsContainerized(void) { return os_has_container_limits(); }

JNIEXPORT jboolean JVM_IsPreviewEnabled(void) { return options.enable_preview; }
JNIEXPORT jboolean JVM_IsStaticallyLinked(void) { return false; }
JNIEXPORT jboolean JVM_PrintWarningAtDynamicAgentLoad(void) {
    return !option_was_given(&options.dynamic_agent_loading);
}

static Value current_time_millis(UNUSED Thread *thread, UNUSED Value *arguments) {
    return value_long(JVM_CurrentTimeMillis(NULL, NULL));
}

static Value nano_time(UNUSED Thread *thread, UNUSED Value *arguments) {
    return value_long(os_monotonic_nanos());
}

void system_add_builtins(void) {
    static const Builtin builtins[] = {
        {"registerNatives", NULL, builtin_nothing},
        {"currentTimeMillis", NULL, current_time_millis},
        {"nanoTime", NULL, nano_time},
    };
    ADD_BUILTINS("java/lang/System", builtins);
}
