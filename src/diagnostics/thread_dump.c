#include "diagnostics/thread_dump.h"

#include "api/jni_functions.h"
#include "base/events.h"
#include "base/log_file.h"
#include "base/memory_stream.h"
#include "base/table.h"
#include "diagnostics/commands.h"
#include "gc/heap.h"
#include "jdk/properties.h"
#include "loader/invoke.h"
#include "objects/strings.h"
#include "runtime/thread_snapshot.h"
#include "thread/safepoint.h"

#include <dirent.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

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
    return arena_printable(arena,
                           string_text(arena, KNOWN_REFERENCE(handle_get(object), Thread, name)).bytes);
}

static void print_lock(FILE *out, Arena *arena, const char *relation, Handle object) {
    fprintf(out, "\t- %s%s<0x%016lx> (a %s)\n", relation, *relation ? " " : "", (uintptr_t)handle_get(object),
            class_external_name(arena, object_class(handle_get(object))));
}

static const char *processor_millis(Arena *arena, pid_t id) {
    int64_t nanos = os_thread_nanos(id, true);
    return log_format_decimal(arena, MAXIMUM(nanos, 0), 1000000, 2);
}

static void print_heading(FILE *out, const ThreadSnapshot *snapshot, bool is_extended) {
    SCOPED_ARENA(arena);
    const Object *object = handle_get(snapshot->object);
    const Thread *target = snapshot->thread;
    const StatusWords *words = words_for(snapshot->status);
    fprintf(out, "\"%s\" #%ld [%d] %sprio=%d os_prio=0 cpu=%sms ", thread_name(&arena, snapshot->object),
            KNOWN_FIELD(int64_t, object, Thread, tid), target->os_id,
            java_thread_is_daemon(object) ? "daemon " : "",
            KNOWN_FIELD(int32_t, KNOWN_REFERENCE(object, Thread, holder), ThreadFieldHolder, priority),
            processor_millis(&arena, target->os_id));
    if (is_extended) fprintf(out, "allocated=%luK ", heap_allocated_by(target) / KIB);
    fprintf(out, "tid=0x%016lx nid=%d %s  [0x%016lx]\n   java.lang.Thread.State: %s\n", (uintptr_t)target,
            target->os_id,
            snapshot->awaited_class.slot && snapshot->status == STATUS_RUNNABLE ? "in Object.wait()"
                                                                                : words->activity,
            (uintptr_t)target->stack_end, words->state);
}

static void print_awaited_class(FILE *out, Arena *arena, const ThreadSnapshot *snapshot) {
    if (!snapshot->awaited_class.slot) return;
    fprintf(out, "\t- waiting on the Class initialization monitor for %s\n",
            class_external_name(arena, mirror_class(handle_get(snapshot->awaited_class))));
}

static void print_stack(FILE *out, const ThreadSnapshot *snapshot) {
    SCOPED_ARENA(arena);
    const LockedMonitor *locked = snapshot->monitors.items, *end = locked + snapshot->monitors.count;
    for (uint32_t depth = 0; depth < snapshot->trace.count; depth++) {
        fprintf(out, "\tat %s\n", trace_frame_text(&arena, snapshot->trace.items[depth]));
        if (depth == 0 && handle_get(snapshot->blocker) && snapshot->carried_trace.count == 0)
            print_lock(out, &arena, words_for(snapshot->status)->relation, snapshot->blocker);
        if (depth == 0 && snapshot->carried_trace.count == 0) print_awaited_class(out, &arena, snapshot);
        for (; locked != end && locked->depth == (int32_t)depth; locked++)
            print_lock(out, &arena, "locked", locked->object);
    }
    for (; locked != end; locked++) print_lock(out, &arena, "locked", locked->object);
}

// `mounted` has the virtual thread's own snapshot, with its locks, unless it was mounted at the last moment.
static void print_carried_stack(FILE *out, const ThreadSnapshot *carrier, ThreadSnapshots mounted) {
    const Object *object = handle_get(carrier->blocker);
    ThreadSnapshot carried = {.trace = carrier->carried_trace};
    for (uint32_t i = 0; i < mounted.count; i++)
        if (handle_get(mounted.items[i].object) == object && mounted.items[i].is_alive)
            carried = mounted.items[i];
    carried.awaited_class = carrier->awaited_class;
    fprintf(out, "   Mounted virtual thread #%ld\n", KNOWN_FIELD(int64_t, object, Thread, tid));
    print_stack(out, &carried);
}

static void print_synchronizers(FILE *out, Arena *arena, const ThreadSnapshot *snapshot) {
    fprintf(out, "\n   Locked ownable synchronizers:\n%s", snapshot->synchronizers.count ? "" : "\t- None\n");
    for (uint32_t i = 0; i < snapshot->synchronizers.count; i++)
        print_lock(out, arena, "", snapshot->synchronizers.items[i]);
}

static void print_deadlock(FILE *out, Arena *arena, const ThreadSnapshot *first, const ThreadSnapshot *last) {
    fputs("\nFound one Java-level deadlock:\n=============================\n", out);
    for (const ThreadSnapshot *each = first; each <= last; each++) {
        uintptr_t address = (uintptr_t)handle_get(each->blocker);
        fprintf(out, "\"%s\":\n", thread_name(arena, each->object));
        if (each->status == STATUS_BLOCKED)
            fprintf(out, "  waiting to lock monitor 0x%016lx (object 0x%016lx, ", address, address);
        else
            fprintf(out, "  waiting for ownable synchronizer 0x%016lx, (", address);
        fprintf(out, "a %s),\n  which is held by \"%s\"\n\n",
                class_external_name(arena, object_class(handle_get(each->blocker))),
                thread_name(arena, each->blocker_owner));
    }
    fputs("Java stack information for the threads listed above:\n"
          "===================================================\n",
          out);
    for (const ThreadSnapshot *each = first; each <= last; each++) {
        fprintf(out, "\"%s\":\n", thread_name(arena, each->object));
        print_stack(out, each);
    }
}

static void print_deadlocks(FILE *out, Arena *arena, ThreadSnapshots all) {
    ThreadSnapshots stuck = thread_snapshots_deadlocked(arena, all, false);
    int count = 0;
    for (uint32_t i = 0, first = 0; i < stuck.count; i++) {
        if (handle_get(stuck.items[i].blocker_owner) != handle_get(stuck.items[first].object)) continue;
        print_deadlock(out, arena, &stuck.items[first], &stuck.items[i]);
        first = i + 1;
        count++;
    }
    if (count > 0) fprintf(out, "\nFound %d deadlock%s.\n\n", count, count == 1 ? "" : "s");
}

static bool has_os_id(const void *thread, const void *id) {
    return ((const Thread *)thread)->os_id == *(const pid_t *)id;
}

// The VM's own threads and those of native libraries, so that each line of `top -H` can be looked up.
static void print_other_threads(FILE *out, Arena *arena, ThreadSnapshots printed) {
    DIR *threads = opendir("/proc/self/task");
    if (!threads) return;
    Table by_id = {0};
    for (const ThreadSnapshot *each = printed.items; each != printed.items + printed.count; each++)
        if (each->thread) table_insert(&by_id, hash_word(each->thread->os_id), each->thread);
    for (const struct dirent *each; (each = readdir(threads));) {
        pid_t id = (pid_t)strtol(each->d_name, NULL, 10);
        if (id == 0 || table_find(&by_id, hash_word(id), has_os_id, &id)) continue;
        char name[17] = "";
        int file = openat(dirfd(threads), arena_format(arena, "%d/comm", id), O_RDONLY | O_CLOEXEC);
        ssize_t length = read(file, name, sizeof name - 1);
        close(file);
        if (length <= 0) continue;
        name[length - 1] = 0;
        fprintf(out, "\"%s\" os_prio=0 cpu=%sms tid=0x%016x nid=%d runnable\n\n",
                arena_printable(arena, name), processor_millis(arena, id), 0, id);
    }
    table_release(&by_id);
    closedir(threads);
}

static void print_title(Request *request) {
    char date[32];
    strftime(date, sizeof date, "%F %T", localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    fprintf(request->out, "%s\nFull thread dump %s (%s %s):\n\n", date,
            initial_property(request->thread, request->arena, "java.vm.name"),
            initial_property(request->thread, request->arena, "java.vm.version"),
            initial_property(request->thread, request->arena, "java.vm.info"));
}

static void add_mounted_threads(Request *request, ThreadSnapshots *snapshots) {
    threads_lock(request->thread);
    for (const Thread *each = threads_first(); each; each = each->next) {
        Object *object = java_thread_current(each);
        if (object_is_known(object, KNOWN_VirtualThread))
            VECTOR_PUSH(request->arena, snapshots,
                        (ThreadSnapshot){.object = handle_new(request->thread, object)});
    }
    threads_unlock();
}

void command_print_threads(Request *request) {
    bool with_synchronizers = request_flag(request, "-l");
    print_title(request);
    ThreadSnapshots all = thread_snapshots_of_all(request->thread, request->arena);
    uint32_t platform_count = all.count;
    add_mounted_threads(request, &all);
    thread_snapshots_take(request->thread, request->arena, all,
                          (SnapshotRequest){ALL_FRAMES, true, with_synchronizers});
    ThreadSnapshots mounted = {all.items + platform_count, .count = all.count - platform_count};
    all.count = platform_count;
    for (const ThreadSnapshot *each = all.items; each != all.items + all.count; each++) {
        if (!each->thread) continue;
        print_heading(request->out, each, request_flag(request, "-e"));
        print_stack(request->out, each);
        if (each->carried_trace.count > 0) print_carried_stack(request->out, each, mounted);
        if (with_synchronizers) print_synchronizers(request->out, request->arena, each);
        fputc('\n', request->out);
    }
    print_other_threads(request->out, request->arena, all);
    fprintf(request->out, "JNI global refs: %zu, weak refs: %zu\n\n", jni_global_count(false),
            jni_global_count(true));
    print_deadlocks(request->out, request->arena, all);
}

void thread_dump_to_output(Thread *thread) {
    SCOPED_ARENA(arena);
    MemoryStream stream;
    command_run(&(Request){.thread = thread, .arena = &arena, .out = memory_stream_open(&stream)},
                "Thread.print", NULL, 0);
    Text text = memory_stream_close(&stream, &arena);
    thread_become_safe(thread);
    fwrite(text.bytes, 1, text.length, vm_output());
    fflush(vm_output());
    thread_become_running(thread);
    EVENT(DumpRequested, thread);
}

// The library writes this one, since it alone knows the virtual threads.
void command_dump_threads(Request *request) {
    Thread *thread = request->thread;
    const char *format = request_text(request, "-format");
    bool is_json = strcmp(format, "json") == 0;
    if (!is_json && strcmp(format, "plain") != 0)
        return request_refuse(request, "The format is plain or json, not '%s'.", format);
    Handle path = handle_new(thread, string_new(thread, text_of(request_text(request, "filepath"))));
    if (handle_get(path))
        request_print_bytes(
            request, invoke_static(thread, KNOWN_ThreadDumper, is_json ? "dumpThreadsToJson" : "dumpThreads",
                                   "(Ljava/lang/String;Z)[B", path, request_flag(request, "-overwrite")));
}
