// Raw monitors: the locks of agents. Any thread may use them in any phase, and in any callback, so nothing
// here touches an object.
#include "api/jvmti/environment.h"

#include <stdlib.h>
#include <time.h>

#define MAGIC 0x5241574D

typedef struct _jrawMonitorID {
    uint32_t magic;
    Mutex mutex;
    pthread_cond_t notified;
    _Atomic pthread_t owner;
    uint32_t count;
} RawMonitor;

#define ENTER_MONITOR(monitor) \
    ALLOW(ALWAYS_ALLOWED);     \
    REQUIRE((monitor) && (monitor)->magic == MAGIC, INVALID_MONITOR)

#define ENTER_OWN_MONITOR(monitor) \
    ENTER_MONITOR(monitor);        \
    REQUIRE((monitor)->owner == pthread_self(), NOT_MONITOR_OWNER)

static jvmtiError CreateRawMonitor(jvmtiEnv *jvmti, const char *name, jrawMonitorID *result) {
    ALLOW(LOADING | LIVE);
    REQUIRE(name && result, NULL_POINTER);
    *result = os_allocate(sizeof(RawMonitor));
    (*result)->magic = MAGIC;
    return JVMTI_ERROR_NONE;
}

static jvmtiError DestroyRawMonitor(jvmtiEnv *jvmti, RawMonitor *monitor) {
    ENTER_MONITOR(monitor);
    REQUIRE(!monitor->owner || monitor->owner == pthread_self(), NOT_MONITOR_OWNER);
    monitor->magic = 0;
    free(monitor);
    return JVMTI_ERROR_NONE;
}

static jvmtiError RawMonitorEnter(jvmtiEnv *jvmti, RawMonitor *monitor) {
    ENTER_MONITOR(monitor);
    if (monitor->owner != pthread_self()) mutex_lock(&monitor->mutex);
    monitor->owner = pthread_self();
    monitor->count++;
    return JVMTI_ERROR_NONE;
}

static jvmtiError RawMonitorExit(jvmtiEnv *jvmti, RawMonitor *monitor) {
    ENTER_OWN_MONITOR(monitor);
    if (--monitor->count) return JVMTI_ERROR_NONE;
    monitor->owner = 0;
    mutex_unlock(&monitor->mutex);
    return JVMTI_ERROR_NONE;
}

void raw_monitors_provide(jvmtiInterface_1 *table) {
    PROVIDE(CreateRawMonitor);
    PROVIDE(DestroyRawMonitor);
    PROVIDE(RawMonitorEnter);
    PROVIDE(RawMonitorExit);
}
