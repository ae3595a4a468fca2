// The natives that list threads and look at the stacks of others.
#include "jdk/threads/thread_stacks.h"

#include "base/options.h"
#include "jdk/reflection.h"
#include "loader/loader.h"
#include "objects/objects.h"
#include "runtime/jni_bridge.h"

static SnapshotRequest stack_trace_request(void) {
    int64_t limit = options.max_stack_trace_depth;
    return (SnapshotRequest){.frames = limit > 0 ? (uint32_t)limit : ALL_FRAMES};
}

static ThreadSnapshot take_one(Thread *thread, Arena *arena, jobject object, SnapshotRequest request) {
    ThreadSnapshot snapshot = {.object = jni_handle(object)};
    thread_snapshots_take(thread, arena, (ThreadSnapshots){&snapshot, 1, 1}, request);
    return snapshot;
}

Object *thread_snapshots_to_array(Thread *thread, ThreadSnapshots snapshots) {
    Object *array = handle_get(reflection_allocate_array(thread, KNOWN_Thread, (int32_t)snapshots.count));
    for (uint32_t i = 0; array && i < snapshots.count; i++)
        array_set_reference(array, (int32_t)i, handle_get(snapshots.items[i].object));
    return array;
}

JNIEXPORT jobjectArray JVM_GetAllThreads(JNIEnv *environment, UNUSED jclass type) {
    JNI_ENTER(environment);
    SCOPED_ARENA(arena);
    return jni_local(thread, thread_snapshots_to_array(thread, thread_snapshots_of_all(thread, &arena)));
}

JNIEXPORT jobject JVM_GetStackTrace(JNIEnv *environment, jobject object) {
    JNI_ENTER(environment);
    SCOPED_ARENA(arena);
    ThreadSnapshot snapshot = take_one(thread, &arena, object, stack_trace_request());
    return snapshot.is_alive ? jni_local(thread, trace_elements(thread, snapshot.trace)) : NULL;
}

JNIEXPORT jobjectArray JVM_DumpThreads(JNIEnv *environment, UNUSED jclass type, jobjectArray threads) {
    JNI_ENTER(environment);
    SCOPED_ARENA(arena);
    ThreadSnapshots snapshots = {0};
    for (int32_t i = 0; i < array_length(jni_object(threads)); i++) {
        Handle object = handle_new(thread, array_get_reference(jni_object(threads), i));
        VECTOR_PUSH(&arena, &snapshots, (ThreadSnapshot){.object = object});
    }
    thread_snapshots_take(thread, &arena, snapshots, stack_trace_request());

    Class *traces_class = loader_require(thread, boot_loader, TEXT("[[Ljava/lang/StackTraceElement;"));
    if (!traces_class) return NULL;
    jobject traces = jni_local(thread, array_new(thread, traces_class, (int32_t)snapshots.count));
    for (uint32_t i = 0; i < snapshots.count && !exception_pending(thread); i++) {
        Object *trace = snapshots.items[i].is_alive ? trace_elements(thread, snapshots.items[i].trace) : NULL;
        array_set_reference(jni_object(traces), (int32_t)i, trace);
    }
    return traces;
}

static Object *thread_locks(Thread *thread, const ThreadSnapshot *snapshot) {
    Handle locks = reflection_allocate_array(thread, KNOWN_ThreadLock, (int32_t)snapshot->monitors.count);
    for (uint32_t i = 0; i < snapshot->monitors.count && !exception_pending(thread); i++) {
        Object *lock = handle_get(reflection_allocate(thread, KNOWN_ThreadLock));
        if (!lock) return NULL;
        KNOWN_FIELD(int32_t, lock, ThreadLock, depth) = snapshot->monitors.items[i].depth;
        SET_KNOWN_REFERENCE(lock, ThreadLock, obj, handle_get(snapshot->monitors.items[i].object));
        array_set_reference(handle_get(locks), (int32_t)i, lock);
    }
    return handle_get(locks);
}

// The ordinals of ThreadSnapshot.BlockerLockType.
static int32_t blocker_type(ThreadStatus status) {
    enum { PARK_BLOCKER, WAITING_TO_LOCK, WAITING_ON };
    return status_is_parked(status) ? PARK_BLOCKER : status == STATUS_BLOCKED ? WAITING_TO_LOCK : WAITING_ON;
}

JNIEXPORT jobject JVM_CreateThreadSnapshot(JNIEnv *environment, jobject object) {
    JNI_ENTER(environment);
    SCOPED_ARENA(arena);
    ThreadSnapshot snapshot =
        take_one(thread, &arena, object, (SnapshotRequest){ALL_FRAMES, .monitors = true});
    if (!snapshot.is_alive) return NULL;
    jobject trace = jni_local(thread, trace_elements(thread, snapshot.trace));
    jobject locks = trace ? jni_local(thread, thread_locks(thread, &snapshot)) : NULL;
    Object *result = locks ? handle_get(reflection_allocate(thread, KNOWN_ThreadSnapshot)) : NULL;
    if (!result) return NULL;
    SET_KNOWN_REFERENCE(result, ThreadSnapshot, name, KNOWN_REFERENCE(jni_object(object), Thread, name));
    SET_KNOWN_REFERENCE(result, ThreadSnapshot, carrierThread, handle_get(snapshot.carrier));
    SET_KNOWN_REFERENCE(result, ThreadSnapshot, stackTrace, jni_object(trace));
    SET_KNOWN_REFERENCE(result, ThreadSnapshot, locks, jni_object(locks));
    SET_KNOWN_REFERENCE(result, ThreadSnapshot, blockerObject, handle_get(snapshot.blocker));
    KNOWN_FIELD(int32_t, result, ThreadSnapshot, blockerTypeOrdinal) = blocker_type(snapshot.status);
    KNOWN_FIELD(int32_t, result, ThreadSnapshot, threadStatus) = snapshot.status;
    return jni_local(thread, result);
}
