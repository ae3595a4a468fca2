// ThreadMXBean. The library checks that ids are positive; 0 is the current thread.
#include "api/management.h"

#include "gc/heap.h"
#include "jdk/reflection.h"
#include "jdk/threads/thread_stacks.h"
#include "objects/objects.h"
#include "thread/throw.h"

#define STATE_IN_NATIVE 0x400000

// Calls `visit` for each id that names a listed thread. It must do no more than the holder of threads_lock
// may.
typedef void ThreadVisitor(Thread *found, int32_t index, void *context);

static void visit_by_id(Thread *thread, const int64_t *ids, int32_t count, ThreadVisitor *visit,
                        void *context) {
    threads_lock(thread);
    for (int32_t i = 0; i < count; i++) {
        Thread *found = java_thread_with_id(ids[i]);
        if (found) visit(found, i, context);
    }
    threads_unlock();
}

// The array may move while the list of threads is awaited.
static int64_t *copy_ids(Arena *arena, jlongArray ids) {
    size_t size = (size_t)array_length(jni_object(ids)) * sizeof(int64_t);
    return memcpy(arena_allocate_raw(arena, size), ARRAY_ELEMENTS(int64_t, jni_object(ids)), size);
}

// Figures of one thread each

typedef int64_t Measure(const Thread *thread);

static int64_t user_time(const Thread *thread) { return os_thread_nanos(thread->os_id, false); }
static int64_t total_time(const Thread *thread) { return os_thread_nanos(thread->os_id, true); }
static int64_t allocated(const Thread *thread) { return (int64_t)heap_allocated_by(thread); }

typedef struct {
    Measure *measure;
    int64_t *results;
} Measuring;

static void store_measure(Thread *found, int32_t index, void *context) {
    const Measuring *measuring = context;
    measuring->results[index] = measuring->measure(found);
}

static jlong measure_one(JNIEnv *environment, int64_t id, Measure *measure) {
    JNI_ENTER(environment);
    if (id == 0) return measure(thread);
    int64_t result = -1;
    visit_by_id(thread, &id, 1, store_measure, &(Measuring){measure, &result});
    return result;
}

static void measure_each(JNIEnv *environment, jlongArray ids, jlongArray results, Measure *measure) {
    JNI_ENTER(environment);
    SCOPED_ARENA(arena);
    int32_t count = array_length(jni_object(ids));
    int64_t *values = copy_ids(&arena, results); // the library has filled them with -1
    visit_by_id(thread, copy_ids(&arena, ids), count, store_measure, &(Measuring){measure, values});
    memcpy(ARRAY_ELEMENTS(int64_t, jni_object(results)), values, (size_t)count * sizeof *values);
}

static jlong cpu_time(JNIEnv *environment, jlong id, jboolean with_system_time) {
    return measure_one(environment, id, with_system_time ? total_time : user_time);
}

static void cpu_time_of_each(JNIEnv *environment, jlongArray ids, jlongArray results,
                             jboolean with_system_time) {
    measure_each(environment, ids, results, with_system_time ? total_time : user_time);
}

static jlong allocated_bytes(JNIEnv *environment, jlong id) {
    return measure_one(environment, id, allocated);
}

static void allocated_bytes_of_each(JNIEnv *environment, jlongArray ids, jlongArray results) {
    measure_each(environment, ids, results, allocated);
}

// A running thread's figure is approximate, but the total must never fall.
static jlong total_allocated_bytes(JNIEnv *environment) {
    JNI_ENTER(environment);
    static int64_t highest;
    threads_lock(thread);
    int64_t total = (int64_t)ended_threads_allocated_bytes;
    for (const Thread *each = threads_first(); each; each = each->next) total += allocated(each);
    total = highest = MAXIMUM(highest, total);
    threads_unlock();
    return total;
}

void management_reset_wait_times(Thread *thread, int64_t id) {
    threads_lock(thread);
    for (Thread *each = id ? java_thread_with_id(id) : threads_first(); each; each = id ? NULL : each->next)
        each->blocked.nanos = each->waited.nanos = each->blocked.since = each->waited.since = 0;
    threads_unlock();
}

// ThreadInfo

static int64_t wait_millis(WaitStatistics statistics) {
    if (!java_thread_times_waits) return -1;
    return (statistics.nanos + (statistics.since ? os_monotonic_nanos() - statistics.since : 0)) / 1000000;
}

static Handle new_array(Thread *thread, Kind kind, uint32_t length) {
    if (exception_pending(thread)) return NULL_HANDLE;
    return handle_new(thread, array_new(thread, array_classes[kind], (int32_t)length));
}

static Object *new_thread_info(Thread *thread, const ThreadSnapshot *snapshot) {
    HANDLE_SCOPE(thread);
    Handle trace = handle_new(thread, trace_elements(thread, snapshot->trace));
    Handle monitors = new_array(thread, KIND_REFERENCE, snapshot->monitors.count);
    Handle depths = new_array(thread, KIND_INT, snapshot->monitors.count);
    Handle synchronizers = new_array(thread, KIND_REFERENCE, snapshot->synchronizers.count);
    if (exception_pending(thread)) return NULL;
    for (int32_t i = 0; i < array_length(handle_get(monitors)); i++) {
        array_set_reference(handle_get(monitors), i, handle_get(snapshot->monitors.items[i].object));
        ARRAY_ELEMENTS(int32_t, handle_get(depths))[i] = snapshot->monitors.items[i].depth;
    }
    for (int32_t i = 0; i < array_length(handle_get(synchronizers)); i++)
        array_set_reference(handle_get(synchronizers), i, handle_get(snapshot->synchronizers.items[i]));
    return invoke_new(thread, known_class(thread, KNOWN_ThreadInfo),
                      "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ"
                      "[Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V",
                      snapshot->object, snapshot->status | (snapshot->is_in_native ? STATE_IN_NATIVE : 0),
                      snapshot->blocker, snapshot->blocker_owner, snapshot->blocked.count,
                      wait_millis(snapshot->blocked), snapshot->waited.count, wait_millis(snapshot->waited),
                      trace, monitors, depths, synchronizers);
}

static void store_object(Thread *found, int32_t index, void *snapshots) {
    ((ThreadSnapshot *)snapshots)[index].object = handle_new(current_thread, java_thread_object(found));
}

static ThreadSnapshots snapshots_by_id(Thread *thread, Arena *arena, jlongArray ids) {
    int32_t count = array_length(jni_object(ids));
    ThreadSnapshots snapshots = {ARENA_NEW(arena, ThreadSnapshot, count), count, count};
    visit_by_id(thread, copy_ids(arena, ids), count, store_object, snapshots.items);
    return snapshots;
}

static_assert((uint32_t)-1 == ALL_FRAMES, "the library asks for a depth of -1");

static void fill_thread_infos(Thread *thread, Arena *arena, ThreadSnapshots snapshots,
                              SnapshotRequest request, Handle results) {
    thread_snapshots_take(thread, arena, snapshots, request);
    for (uint32_t i = 0; i < snapshots.count && !exception_pending(thread); i++) {
        Object *info = snapshots.items[i].thread ? new_thread_info(thread, &snapshots.items[i]) : NULL;
        array_set_reference(handle_get(results), (int32_t)i, info);
    }
}

static jint thread_info(JNIEnv *environment, jlongArray ids, jint depth, jobjectArray results) {
    JNI_ENTER(environment);
    SCOPED_ARENA(arena);
    fill_thread_infos(thread, &arena, snapshots_by_id(thread, &arena, ids),
                      (SnapshotRequest){.frames = depth}, jni_handle(results));
    return 0;
}

static jobjectArray dump_threads(JNIEnv *environment, jlongArray ids, jboolean monitors,
                                 jboolean synchronizers, jint depth) {
    JNI_ENTER(environment);
    SCOPED_ARENA(arena);
    ThreadSnapshots snapshots =
        ids ? snapshots_by_id(thread, &arena, ids) : thread_snapshots_of_all(thread, &arena);
    Handle results = reflection_allocate_array(thread, KNOWN_ThreadInfo, (int32_t)snapshots.count);
    if (handle_get(results))
        fill_thread_infos(thread, &arena, snapshots, (SnapshotRequest){depth, monitors, synchronizers},
                          results);
    return (jobjectArray)results.slot;
}

static jobjectArray deadlocks(JNIEnv *environment, jboolean only_monitors) {
    JNI_ENTER(environment);
    SCOPED_ARENA(arena);
    ThreadSnapshots all = thread_snapshots_of_all(thread, &arena);
    thread_snapshots_take(thread, &arena, all, (SnapshotRequest){0});
    ThreadSnapshots stuck = thread_snapshots_deadlocked(&arena, all, only_monitors);
    return stuck.count > 0 ? jni_local(thread, thread_snapshots_to_array(thread, stuck)) : NULL;
}

static jobjectArray monitor_deadlocks(JNIEnv *environment) { return deadlocks(environment, true); }

void management_add_threads(ManagementTable *table) {
    table->thread_info = thread_info;
    table->dump_threads = dump_threads;
    table->deadlocks = deadlocks;
    table->monitor_deadlocks = monitor_deadlocks;
    table->cpu_time = cpu_time;
    table->cpu_time_of_each = cpu_time_of_each;
    table->allocated_bytes = allocated_bytes;
    table->allocated_bytes_of_each = allocated_bytes_of_each;
    table->total_allocated_bytes = total_allocated_bytes;
}
