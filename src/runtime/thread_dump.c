#include "runtime/thread_dump.h"

#include "objects/strings.h"
#include "runtime/thread_snapshot.h"
#include "thread/safepoint.h"

#include <stdlib.h>

typedef struct {
    ThreadStatus status;
    const char *activity, *state, *relation; // the last, to the blocker
} StatusWords;

static const StatusWords status_words[] = {
    {STATUS_RUNNABLE, "runnable", "RUNNABLE", "waiting to lock"},
    {STATUS_SLEEPING, "waiting on condition", "TIMED_WAITING (sleeping)", NULL},
    {STATUS_WAITING, "in Object.wait()", "WAITING (on object monitor)", "waiting on"},
    {STATUS_TIMED_WAITING, "in Object.wait()", "TIMED_WAITING (on object monitor)", "waiting on"},
    {STATUS_PARKED, "waiting on condition", "WAITING (parking)", "parking to wait for "},
    {STATUS_TIMED_PARKED, "waiting on condition", "TIMED_WAITING (parking)", "parking to wait for "},
    {STATUS_BLOCKED, "waiting for monitor entry", "BLOCKED (on object monitor)", "waiting to lock"},
};

static const StatusWords *words_for(ThreadStatus status) {
    size_t index = COUNT_OF(status_words) - 1;
    while (index > 0 && status_words[index].status != status) index--;
    return &status_words[index];
}

static const char *thread_name(Arena *arena, Handle object) {
    return string_text(arena, KNOWN_REFERENCE(handle_get(object), Thread, name)).bytes;
}

static void print_lock(FILE *out, Arena *arena, const char *relation, Handle object) {
    fprintf(out, "\t- %s <0x%016lx> (a %s)\n", relation, (uintptr_t)handle_get(object),
            class_external_name(arena, object_class(handle_get(object))));
}

static void print_thread(FILE *out, const ThreadSnapshot *snapshot) {
    SCOPED_ARENA(arena);
    const Object *object = handle_get(snapshot->object);
    const StatusWords *words = words_for(snapshot->status);
    fprintf(out, "\"%s\" #%ld [%d] %sprio=%d tid=%p nid=%d %s\n   java.lang.Thread.State: %s\n",
            thread_name(&arena, snapshot->object), KNOWN_FIELD(int64_t, object, Thread, tid),
            snapshot->thread->os_id, java_thread_is_daemon(object) ? "daemon " : "",
            KNOWN_FIELD(int32_t, KNOWN_REFERENCE(object, Thread, holder), ThreadFieldHolder, priority),
            (void *)snapshot->thread, snapshot->thread->os_id, words->activity, words->state);
    const LockedMonitor *locked = snapshot->monitors.items, *end = locked + snapshot->monitors.count;
    for (uint32_t depth = 0; depth < snapshot->trace.count; depth++) {
        fprintf(out, "\tat %s\n", trace_frame_text(&arena, snapshot->trace.items[depth]));
        if (depth == 0 && handle_get(snapshot->blocker) && snapshot->carried_trace.count == 0)
            print_lock(out, &arena, words->relation, snapshot->blocker);
        for (; locked != end && locked->depth == (int32_t)depth; locked++)
            print_lock(out, &arena, "locked", locked->object);
    }
    for (; locked != end; locked++) print_lock(out, &arena, "locked", locked->object);
    if (snapshot->carried_trace.count > 0)
        fprintf(out, "   Mounted virtual thread #%ld\n",
                KNOWN_FIELD(int64_t, handle_get(snapshot->blocker), Thread, tid));
    for (uint32_t depth = 0; depth < snapshot->carried_trace.count; depth++)
        fprintf(out, "\tat %s\n", trace_frame_text(&arena, snapshot->carried_trace.items[depth]));
    fputc('\n', out);
}

static void print_deadlocks(FILE *out, Arena *arena, ThreadSnapshots all) {
    ThreadSnapshots stuck = thread_snapshots_deadlocked(arena, all, false);
    for (uint32_t i = 0, first = 0; i < stuck.count; i++) {
        const ThreadSnapshot *each = &stuck.items[i];
        if (i == first) fputs("Found one Java-level deadlock:\n=============================\n", out);
        const Object *blocker = handle_get(each->blocker);
        fprintf(out, "\"%s\":\n  waiting %s 0x%016lx (a %s),\n  which is held by \"%s\"\n\n",
                thread_name(arena, each->object),
                each->status == STATUS_BLOCKED ? "to lock monitor" : "for ownable synchronizer",
                (uintptr_t)blocker, class_external_name(arena, object_class(blocker)),
                thread_name(arena, each->blocker_owner));
        if (handle_get(each->blocker_owner) == handle_get(stuck.items[first].object)) first = i + 1;
    }
}

void thread_dump(Thread *thread, FILE *out) {
    HANDLE_SCOPE(thread);
    SCOPED_ARENA(arena);
    ThreadSnapshots all = thread_snapshots_of_all(thread, &arena);
    thread_snapshots_take(thread, &arena, all, (SnapshotRequest){ALL_FRAMES, .monitors = true});

    // Reading objects has to hold off pauses, which a blocked write must not do.
    char *text;
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    if (!memory) return;
    fputs("Full thread dump Carafe 64-Bit Server VM:\n\n", memory);
    for (uint32_t i = 0; i < all.count; i++)
        if (all.items[i].thread) print_thread(memory, &all.items[i]);
    print_deadlocks(memory, &arena, all);
    fclose(memory);
    thread_become_safe(thread);
    fwrite(text, 1, size, out);
    fflush(out);
    thread_become_running(thread);
    free(text);
}
