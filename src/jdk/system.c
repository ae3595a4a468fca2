// Clocks, processors, and the answers to the library's feature tests.
#include "base/container.h"
#include "base/options.h"
#include "jdk/builtins.h"
#include "runtime/jni_bridge.h"

#include <time.h>

#define NANOS_PER_SECOND 1000000000

static struct timespec time_of_day(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now;
}

JNIEXPORT jlong JVM_CurrentTimeMillis(UNUSED JNIEnv *environment, UNUSED jclass system) {
    struct timespec now = time_of_day();
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

JNIEXPORT jlong JVM_NanoTime(UNUSED JNIEnv *environment, UNUSED jclass system) {
    return os_monotonic_nanos();
}

// Nanoseconds since that second of the epoch, or -1 if it is too far away for them to fit.
JNIEXPORT jlong JVM_GetNanoTimeAdjustment(UNUSED JNIEnv *environment, UNUSED jclass vm, jlong since) {
    struct timespec now = time_of_day();
    if (since <= now.tv_sec - (1LL << 32) || since >= now.tv_sec + (1LL << 32)) return -1;
    return (now.tv_sec - since) * NANOS_PER_SECOND + now.tv_nsec;
}

JNIEXPORT jint JVM_ActiveProcessorCount(void) { return os_processor_count(); }

JNIEXPORT jboolean JVM_IsUseContainerSupport(void) { return options.use_container_support; }

JNIEXPORT jboolean JVM_IsContainerized(void) {
    if (!options.use_container_support) return false;
    ContainerLimits limits = container_read_limits("/proc/self/cgroup", "/sys/fs/cgroup");
    return limits.memory != NO_CONTAINER_LIMIT || limits.processors != NO_CONTAINER_LIMIT;
}

JNIEXPORT jboolean JVM_IsPreviewEnabled(void) { return options.enable_preview; }
JNIEXPORT jboolean JVM_IsStaticallyLinked(void) { return false; }
JNIEXPORT jboolean JVM_IsForeignLinkerSupported(void) { return false; }
JNIEXPORT jboolean JVM_PrintWarningAtDynamicAgentLoad(void) { return true; }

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
