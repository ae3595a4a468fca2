// Raw monitors: the locks of agents. Any thread may use them, in any phase and any callback.
#include "api/jvmti/environment.h"

#include "runtime/java_thread.h"

#include <stdlib.h>

#define MAGIC 0x5241574D

typedef struct RawWaiter {
    _Atomic uint32_t *word; // that it sleeps on
    _Atomic bool is_notified;
    struct RawWaiter *next;
} RawWaiter;

typedef struct _jrawMonitorID { // NOLINT(bugprone-reserved-identifier): jvmti.h names it
    uint32_t magic;
    Mutex mutex;
    _Atomic pthread_t owner;
    uint32_t count;
    RawWaiter *waiters; // the oldest first
} RawMonitor;

#define ENTER_MONITOR(monitor) \
    ALLOW(ALWAYS_ALLOWED);     \
    REQUIRE((monitor) && (monitor)->magic == MAGIC, INVALID_MONITOR)

#define ENTER_OWN_MONITOR(monitor) \
    ENTER_MONITOR(monitor);        \
    REQUIRE((monitor)->owner == pthread_self(), NOT_MONITOR_OWNER)

// NULL also inside a pause, where the thread must keep its state.
static Thread *safe_thread(void) {
    return current_thread && current_thread->state == THREAD_SAFE ? current_thread : NULL;
}

// A suspended thread must not take what its debugger will need.
static void acquire(RawMonitor *monitor, uint32_t count) {
    Thread *thread = safe_thread();
    mutex_lock(&monitor->mutex);
    for (bool may_be_held = thread != NULL; may_be_held && thread->is_held;) {
        mutex_unlock(&monitor->mutex);
        thread_become_running(thread);
        may_be_held = !thread->is_held; // or else it cannot be held here
        thread_become_safe(thread);
        mutex_lock(&monitor->mutex);
    }
    monitor->owner = pthread_self();
    monitor->count = count;
}

static void release(RawMonitor *monitor) {
    monitor->owner = 0;
    mutex_unlock(&monitor->mutex);
}

static jvmtiError CreateRawMonitor(jvmtiEnv *jvmti, const char *name, jrawMonitorID *result) {
    ALLOW(LOADING | STARTED);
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
    if (monitor->owner == pthread_self())
        monitor->count++;
    else
        acquire(monitor, 1);
    return JVMTI_ERROR_NONE;
}

static jvmtiError RawMonitorExit(jvmtiEnv *jvmti, RawMonitor *monitor) {
    ENTER_OWN_MONITOR(monitor);
    if (--monitor->count == 0) release(monitor);
    return JVMTI_ERROR_NONE;
}

// Also clears it. The library interrupts a virtual thread's carrier with it.
static bool take_interrupt(Thread *thread) {
    if (!thread) return false;
    thread_become_running(thread);
    bool is_interrupted = java_thread_is_interrupted(thread);
    if (is_interrupted) {
        KNOWN_FIELD(_Atomic bool, ref_decode(thread->current), Thread, interrupted) = false;
        KNOWN_FIELD(_Atomic bool, java_thread_object(thread), Thread, interrupted) = false;
    }
    thread_become_safe(thread);
    return is_interrupted;
}

static jvmtiError RawMonitorWait(jvmtiEnv *jvmti, RawMonitor *monitor, jlong milliseconds) {
    ENTER_OWN_MONITOR(monitor);
    Thread *thread = safe_thread();
    _Atomic uint32_t own_word = 0;
    RawWaiter waiter = {.word = thread ? &thread->wakeups : &own_word}, **link = &monitor->waiters;
    while (*link) link = &(*link)->next;
    *link = &waiter;
    uint32_t count = monitor->count;
    release(monitor);

    int64_t deadline = milliseconds > 0 ? deadline_after(milliseconds, 1000000) : NO_DEADLINE;
    bool is_interrupted = false;
    for (uint32_t seen; seen = *waiter.word, !waiter.is_notified && os_monotonic_nanos() < deadline &&
                                                 !(is_interrupted = take_interrupt(thread));)
        futex_wait(waiter.word, seen, deadline);

    acquire(monitor, count);
    for (link = &monitor->waiters; *link && *link != &waiter;) link = &(*link)->next;
    if (*link) *link = waiter.next;
    return is_interrupted ? JVMTI_ERROR_INTERRUPT : JVMTI_ERROR_NONE;
}

static jvmtiError RawMonitorNotify(jvmtiEnv *jvmti, RawMonitor *monitor) {
    ENTER_OWN_MONITOR(monitor);
    RawWaiter *waiter = monitor->waiters;
    if (!waiter) return JVMTI_ERROR_NONE;
    monitor->waiters = waiter->next;
    waiter->is_notified = true;
    ++*waiter->word;
    futex_wake(waiter->word, 1);
    return JVMTI_ERROR_NONE;
}

static jvmtiError RawMonitorNotifyAll(jvmtiEnv *jvmti, RawMonitor *monitor) {
    do TRY(RawMonitorNotify(jvmti, monitor));
    while (monitor->waiters);
    return JVMTI_ERROR_NONE;
}

void raw_monitors_provide(jvmtiInterface_1 *table) {
    PROVIDE(CreateRawMonitor);
    PROVIDE(DestroyRawMonitor);
    PROVIDE(RawMonitorEnter);
    PROVIDE(RawMonitorExit);
    PROVIDE(RawMonitorWait);
    PROVIDE(RawMonitorNotify);
    PROVIDE(RawMonitorNotifyAll);
}
