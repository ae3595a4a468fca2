// The functions and events about objects' monitors.
#include "api/jvmti/debugger.h"

#include "base/events.h"
#include "runtime/monitor.h"
#include "runtime/thread_snapshot.h"

void on_monitor_used(const void *payload) {
    const MonitorUsedEvent *event = payload;
    Thread *thread = event->thread;
    if (phase != JVMTI_PHASE_LIVE || !thread_has_events(thread)) return;
    HANDLE_SCOPE(thread);
    JNIEnv *jni = jni_environment(thread);
    jobject self = event_thread(thread), object = jni_local(thread, event->object);
    switch (event->use) {
    case USE_CONTEND: POST(thread, MonitorContendedEnter, jni, self, object); break;
    case USE_ENTER_AT_LAST: POST(thread, MonitorContendedEntered, jni, self, object); break;
    case USE_WAIT: POST(thread, MonitorWait, jni, self, object, event->milliseconds); break;
    case USE_END_WAIT:
    case USE_TIME_OUT: POST(thread, MonitorWaited, jni, self, object, event->use == USE_TIME_OUT); break;
    }
}

// The handles that snapshots are made with serve as local references.
static jvmtiError take_snapshot(Thread *thread, Arena *arena, jthread subject, ThreadSnapshot *snapshot) {
    TAKE_LIVE_THREAD(subject);
    *snapshot = (ThreadSnapshot){.object = handle_new(thread, object)};
    thread_snapshots_take(thread, arena, (ThreadSnapshots){snapshot, 1, 1},
                          (SnapshotRequest){ALL_FRAMES, .monitors = true});
    return snapshot->is_alive ? JVMTI_ERROR_NONE : JVMTI_ERROR_THREAD_NOT_ALIVE;
}

static jvmtiError GetOwnedMonitorInfo(jvmtiEnv *jvmti, jthread subject, jint *count, jobject **result) {
    ENTER(LIVE);
    NEED(can_get_owned_monitor_info);
    SCOPED_ARENA(arena);
    ThreadSnapshot snapshot;
    TRY(take_snapshot(thread, &arena, subject, &snapshot));
    VECTOR(jobject) owned = {0};
    for (uint32_t i = 0; i < snapshot.monitors.count; i++)
        VECTOR_PUSH(&arena, &owned, (jobject)snapshot.monitors.items[i].object.slot);
    ANSWER_VECTOR(count, result, owned);
}

// A snapshot does not count hidden frames.
static jint depth_for_agents(StackWalk walk, int32_t shown_depth) {
    for (jint depth = 0; shown_depth != UNKNOWN_DEPTH && frames_next(&walk); depth++)
        if (!method_is_hidden(walk.body->method) && shown_depth-- == 0) return depth;
    return UNKNOWN_DEPTH;
}

static jvmtiError GetOwnedMonitorStackDepthInfo(jvmtiEnv *jvmti, jthread subject, jint *count,
                                                jvmtiMonitorStackDepthInfo **result) {
    ENTER(LIVE);
    NEED(can_get_owned_monitor_stack_depth_info);
    SCOPED_ARENA(arena);
    ThreadSnapshot snapshot;
    TRY(take_snapshot(thread, &arena, subject, &snapshot));
    INSPECT(subject);
    VECTOR(jvmtiMonitorStackDepthInfo) owned = {0};
    for (const LockedMonitor *each = snapshot.monitors.items;
         each < snapshot.monitors.items + snapshot.monitors.count; each++)
        VECTOR_PUSH(
            &arena, &owned,
            (jvmtiMonitorStackDepthInfo){(jobject)each->object.slot, depth_for_agents(walk, each->depth)});
    ANSWER_VECTOR(count, result, owned);
}

static jvmtiError GetCurrentContendedMonitor(jvmtiEnv *jvmti, jthread subject, jobject *result) {
    ENTER(LIVE);
    NEED(can_get_current_contended_monitor);
    SCOPED_ARENA(arena);
    ThreadSnapshot snapshot;
    TRY(take_snapshot(thread, &arena, subject, &snapshot));
    ANSWER(result,
           snapshot.status == STATUS_BLOCKED ? jni_result(thread, handle_get(snapshot.blocker)) : NULL);
}

// As in HotSpot, virtual threads are left out.
static jvmtiError GetObjectMonitorUsage(jvmtiEnv *jvmti, jobject subject, jvmtiMonitorUsage *usage) {
    ENTER(LIVE);
    NEED(can_get_monitor_info);
    REQUIRE(jni_object(subject), INVALID_OBJECT);
    REQUIRE(usage, NULL_POINTER);
    SCOPED_ARENA(arena);
    References entering = {.thread = thread, .arena = &arena}, sleeping = entering;
    *usage = (jvmtiMonitorUsage){0};
    safepoint_begin(thread);
    const Object *object = jni_object(subject);
    for (const Thread *each = threads_first(); each; each = each->next) {
        Object *user = java_thread_object(each);
        if (!user || virtual_thread_entry(each)) continue;
        uint32_t entries = monitor_entry_count(each, object);
        if (entries) *usage = (jvmtiMonitorUsage){jni_result(thread, user), .entry_count = (jint)entries};
        if (!entries && ref_decode(each->blocker) == object)
            references_add(java_thread_status(user) == STATUS_BLOCKED ? &entering : &sleeping, user);
    }
    safepoint_end(thread);
    usage->waiter_count = (jint)entering.list.count;
    usage->waiters = result_copy(entering.list.items, entering.list.count * sizeof(jthread));
    usage->notify_waiter_count = (jint)sleeping.list.count;
    usage->notify_waiters = result_copy(sleeping.list.items, sleeping.list.count * sizeof(jthread));
    return JVMTI_ERROR_NONE;
}

void monitors_provide(jvmtiInterface_1 *table) {
    PROVIDE(GetOwnedMonitorInfo);
    PROVIDE(GetOwnedMonitorStackDepthInfo);
    PROVIDE(GetCurrentContendedMonitor);
    PROVIDE(GetObjectMonitorUsage);
}
