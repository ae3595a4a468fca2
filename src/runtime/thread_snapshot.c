#include "runtime/thread_snapshot.h"

#include "gc/barrier.h"
#include "gc/heap_walk.h"
#include "runtime/monitor.h"
#include "runtime/virtual_thread.h"
#include "thread/safepoint.h"
#include "thread/stack.h"

typedef struct {
    Thread *thread; // the one that takes the snapshots
    Arena *arena;
    Table by_thread; // of the first snapshot of each
} Taking;

static bool is_snapshot_of(const void *snapshot, const void *thread) {
    return ((const ThreadSnapshot *)snapshot)->thread == thread;
}

static ThreadSnapshot *snapshot_of(const Table *table, const Thread *thread) {
    return thread ? table_find(table, hash_word((uintptr_t)thread), is_snapshot_of, thread) : NULL;
}

ThreadSnapshots thread_snapshots_of_all(Thread *thread, Arena *arena) {
    ThreadSnapshots all = {0};
    threads_lock(thread);
    Thread *oldest = threads_first();
    while (oldest->next) oldest = oldest->next;
    for (Thread *each = oldest; each; each = each->previous) {
        Object *object = java_thread_object(each);
        if (java_thread_is_listed(object))
            VECTOR_PUSH(arena, &all, (ThreadSnapshot){.object = handle_new(thread, object)});
    }
    threads_unlock();
    return all;
}

static void note_monitor(Thread *owner, Object *object, void *context) {
    Taking *taking = context;
    ThreadSnapshot *snapshot = snapshot_of(&taking->by_thread, owner);
    if (!snapshot) return;
    LockedMonitor locked = {handle_new(taking->thread, object), UNKNOWN_DEPTH};
    VECTOR_PUSH(taking->arena, &snapshot->monitors, locked);
}

// Null unless the object is a java.util.concurrent lock that some thread holds.
static Object *synchronizer_owner(const Object *object) {
    const Class *ownable = known_classes[KNOWN_AbstractOwnableSynchronizer];
    if (!object || !ownable || !class_is_subtype(object_class(object), ownable)) return NULL;
    return KNOWN_REFERENCE(object, AbstractOwnableSynchronizer, exclusiveOwnerThread);
}

static void note_synchronizer(Object *object, void *context) {
    Taking *taking = context;
    const Object *owner = synchronizer_owner(object);
    ThreadSnapshot *snapshot = owner ? snapshot_of(&taking->by_thread, java_thread_of(owner)) : NULL;
    if (snapshot) VECTOR_PUSH(taking->arena, &snapshot->synchronizers, handle_new(taking->thread, object));
}

// The first `placed` monitors of the snapshot are in the order of their frames.
typedef struct {
    Taking *taking;
    ThreadSnapshot *snapshot;
    uint32_t placed, depth;
} Placing;

// Of several entries, the youngest counts.
static void place_monitor(Ref object, void *context) {
    Placing *placing = context;
    ThreadSnapshot *snapshot = placing->snapshot;
    uint32_t index = 0;
    while (index < snapshot->monitors.count &&
           snapshot->monitors.items[index].object.slot->bits != object.bits)
        index++;
    // Nothing lists what a virtual thread has locked, so there its frames are believed.
    if (index == snapshot->monitors.count && !snapshot->thread && object.bits != snapshot->blocker.slot->bits)
        VECTOR_PUSH(placing->taking->arena, &snapshot->monitors,
                    (LockedMonitor){handle_new(placing->taking->thread, ref_decode(object)), UNKNOWN_DEPTH});
    if (index < placing->placed || index == snapshot->monitors.count) return;
    LockedMonitor locked = {snapshot->monitors.items[index].object, (int32_t)placing->depth};
    snapshot->monitors.items[index] = snapshot->monitors.items[placing->placed];
    snapshot->monitors.items[placing->placed++] = locked;
}

static void find_locking_frames(Taking *taking, ThreadSnapshot *snapshot, StackWalk walk) {
    Placing placing = {taking, snapshot, 0, 0};
    const Object *readable = NULL;
    while ((placing.placed < snapshot->monitors.count || !snapshot->thread) &&
           placing.depth < snapshot->trace.count && stack_next_method(&walk)) {
        if (frames_are_hidden(walk.body->method)) continue;
        if (walk.chunk && walk.chunk != readable)
            chunk_write_references(walk.chunk, chunk_frames(walk.chunk));
        readable = walk.chunk;
        bool may_lock = walk.body->bytecode.handler_count > 0 || walk.body->method->access & ACC_SYNCHRONIZED;
        const InterpretedFrame *frame = may_lock ? stack_activation(taking->arena, &walk) : NULL;
        if (frame) frame_visit_locks(frame, place_monitor, &placing);
        placing.depth++;
    }
}

// A thread that blocks inside a native method does so in the VM, and then is not runnable.
static bool is_in_native(const Thread *target, ThreadStatus status) {
    StackWalk walk = stack_walk(target);
    return target != current_thread && status == STATUS_RUNNABLE && stack_next_method(&walk) &&
           walk.body->method->access & ACC_NATIVE;
}

static Trace capture_trace(Taking *taking, StackWalk walk, SnapshotRequest request) {
    if (request.frames == 0) return (Trace){0};
    Trace trace = trace_capture(taking->arena, walk, request.frames == ALL_FRAMES ? 0 : request.frames);
    // The thread goes on, and its methods could be unloaded before anybody has described them.
    for (uint32_t i = 0; i < trace.count; i++) {
        const Realm *realm = trace_frame_body(trace.items[i])->method->holder->realm;
        if (realm->is_mortal) handle_new(taking->thread, heap_load_weak(realm->anchor));
    }
    return trace;
}

// Once the status is known. `blocker` is null unless it is a monitor's object or a carried thread.
static void describe_activity(Taking *taking, ThreadSnapshot *snapshot, SnapshotRequest request,
                              StackWalk walk, Object *blocker) {
    Object *owner = NULL;
    if (snapshot->thread && virtual_thread_entry(snapshot->thread)) {
        owner = blocker;
    } else if (blocker) {
        const Thread *holder = monitor_owner(blocker);
        owner = holder ? java_thread_object(holder) : NULL;
    } else if (status_is_parked(snapshot->status)) {
        blocker = KNOWN_REFERENCE(handle_get(snapshot->object), Thread, parkBlocker);
        owner = synchronizer_owner(blocker);
    }
    snapshot->is_alive = true;
    snapshot->blocker = handle_new(taking->thread, blocker);
    snapshot->blocker_owner = handle_new(taking->thread, owner);
    snapshot->trace = capture_trace(taking, walk, request);
    if (request.monitors)
        find_locking_frames(taking, snapshot, walk);
    else
        snapshot->monitors.count = 0;
}

// As in HotSpot, a carrier counts as waiting for its virtual thread.
static void describe(Taking *taking, ThreadSnapshot *snapshot, SnapshotRequest request) {
    const Thread *target = snapshot->thread;
    bool is_carrying = virtual_thread_entry(target) != NULL;
    snapshot->status = is_carrying ? STATUS_WAITING : java_thread_status(handle_get(snapshot->object));
    snapshot->is_in_native = is_in_native(target, snapshot->status);
    snapshot->blocked = target->blocked;
    snapshot->waited = target->waited;
    if (target->awaited_class)
        snapshot->awaited_class = handle_new(taking->thread, class_mirror(target->awaited_class));
    if (is_carrying) snapshot->carried_trace = capture_trace(taking, stack_walk(target), request);
    describe_activity(taking, snapshot, request, stack_walk_carrier(target),
                      ref_decode(is_carrying ? target->current : target->blocker));
}

static void describe_virtual(Taking *taking, ThreadSnapshot *snapshot, SnapshotRequest request) {
    const Object *object = handle_get(snapshot->object);
    snapshot->status = virtual_thread_status(object);
    if (snapshot->status == STATUS_NEW || snapshot->status == STATUS_TERMINATED) return;
    const Object *continuation = KNOWN_REFERENCE(object, VirtualThread, cont);
    Object *carrier = KNOWN_REFERENCE(object, VirtualThread, carrierThread);
    snapshot->carrier = handle_new(taking->thread, carrier);
    const Thread *runner = carrier ? java_thread_of(carrier) : NULL;
    if (!runner || !virtual_thread_entry(runner))
        return describe_activity(taking, snapshot, request, stack_walk_frozen(continuation),
                                 KNOWN_REFERENCE(continuation, Continuation, vmBlocker));
    if (snapshot->status == STATUS_RUNNABLE) snapshot->status = java_thread_status(carrier);
    describe_activity(taking, snapshot, request, stack_walk(runner), ref_decode(runner->blocker));
}

// Who holds a thin lock is known only from the lock stacks of all threads. Returns false if that matters, and
// for a virtual thread, which any carrier could mount meanwhile.
static bool take_alone(Taking *taking, ThreadSnapshot *snapshot, SnapshotRequest request) {
    threads_lock(taking->thread);
    const Object *object = handle_get(snapshot->object);
    Thread *target = object ? java_thread_of(object) : NULL;
    bool is_enough = !object_is_known(object, KNOWN_VirtualThread);
    snapshot->thread = NULL;
    if (target) {
        safepoint_stop_one(target);
        is_enough = !target->blocker.bits || monitor_owner_is_known(ref_decode(target->blocker));
        snapshot->thread = java_thread_of(object); // it may have ended first
        if (is_enough && snapshot->thread) describe(taking, snapshot, request);
        safepoint_resume_one(target);
    }
    threads_unlock();
    return is_enough;
}

void thread_snapshots_take(Thread *thread, Arena *arena, ThreadSnapshots snapshots, SnapshotRequest request) {
    Taking taking = {.thread = thread, .arena = arena};
    bool needs_all = snapshots.count != 1 || request.monitors || request.synchronizers;
    if (!needs_all && take_alone(&taking, snapshots.items, request)) return;
    ThreadSnapshot *end = snapshots.items + snapshots.count;
    safepoint_begin(thread);
    for (ThreadSnapshot *each = snapshots.items; each != end; each++) {
        each->thread = handle_get(each->object) ? java_thread_of(handle_get(each->object)) : NULL;
        if (each->thread && !snapshot_of(&taking.by_thread, each->thread))
            table_insert(&taking.by_thread, hash_word((uintptr_t)each->thread), each);
    }
    if (taking.by_thread.count > 0) monitors_visit_locked(note_monitor, &taking);
    if (request.synchronizers) heap_visit_reachable(note_synchronizer, &taking);
    for (ThreadSnapshot *each = snapshots.items; each != end; each++) {
        const ThreadSnapshot *first = snapshot_of(&taking.by_thread, each->thread);
        if (first == each)
            describe(&taking, each, request);
        else if (first)
            *each = *first;
        else if (object_is_known(handle_get(each->object), KNOWN_VirtualThread))
            describe_virtual(&taking, each, request);
    }
    safepoint_end(thread);
    table_release(&taking.by_thread);
}

static ThreadSnapshot *awaited(const Table *by_thread, const ThreadSnapshot *snapshot, bool only_monitors) {
    bool is_parked = status_is_parked(snapshot->status);
    const Object *owner = handle_get(snapshot->blocker_owner);
    if (!owner || !(snapshot->status == STATUS_BLOCKED || (is_parked && !only_monitors))) return NULL;
    return snapshot_of(by_thread, java_thread_of(owner));
}

// Each thread waits for at most one other, so following those edges once from each finds every cycle.
ThreadSnapshots thread_snapshots_deadlocked(Arena *arena, ThreadSnapshots snapshots, bool only_monitors) {
    Table by_thread = {0};
    for (uint32_t i = 0; i < snapshots.count; i++)
        table_insert(&by_thread, hash_word((uintptr_t)snapshots.items[i].thread), &snapshots.items[i]);
    uint32_t *reached_from = ARENA_NEW(arena, uint32_t, snapshots.count); // the start's index, plus one
    ThreadSnapshots cycles = {0};
    for (uint32_t start = 0; start < snapshots.count; start++) {
        ThreadSnapshot *each = &snapshots.items[start];
        for (; each && !reached_from[each - snapshots.items]; each = awaited(&by_thread, each, only_monitors))
            reached_from[each - snapshots.items] = start + 1;
        if (!each || reached_from[each - snapshots.items] != start + 1) continue;
        const ThreadSnapshot *first = each;
        do VECTOR_PUSH(arena, &cycles, *each);
        while ((each = awaited(&by_thread, each, only_monitors)) && each != first);
    }
    table_release(&by_thread);
    return cycles;
}
