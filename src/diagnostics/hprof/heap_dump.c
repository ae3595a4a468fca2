// Heap dumps: the ways to ask for one, its file, and the order of its parts.
#include "diagnostics/hprof/records.h"

#include "api/management.h"
#include "base/log_file.h"
#include "base/options.h"
#include "diagnostics/commands.h"
#include "gc/heap.h"
#include "gc/workers.h"
#include "runtime/jni_bridge.h"
#include "runtime/natives.h"
#include "thread/throw.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define TAG_END_OF_SEGMENTS 0x2C
#define USUAL_THREAD_LIMIT 8

typedef struct {
    const char *path;
    bool collects_first, overwrites;
    int64_t gzip_level, thread_count; // either may be zero
} DumpOrder;

typedef struct {
    bool has_failed;
    const char *text; // one line, in HotSpot's words
} DumpOutcome;

static uint32_t write_dump(Thread *thread, DumpFile *file, const DumpOrder *order) {
    static const char magic[] = "JAVA PROFILE 1.0.2";
    SCOPED_ARENA(arena);
    Dump dump = {.arena = &arena,
                 .out = dump_buffer_open(file, false),
                 .census =
                     census_begin(thread, &arena, order->collects_first ? "Heap Dump Initiated GC" : NULL)};
    dump.out.top = mempcpy(dump.out.top, magic, sizeof magic);
    put_u4(&dump.out, ID_SIZE);
    put_number(&dump.out, (uint64_t)os_epoch_nanos() / 1000000, 8);
    dump_plan_classes(&dump);
    dump_stacks(&dump);
    dump_buffer_close(&dump.out);

    dump.out = dump_buffer_open(file, true);
    dump_classes(&dump);
    dump_roots(&dump);
    dump_buffer_close(&dump.out);
    int64_t thread_count =
        order->thread_count ? order->thread_count : MINIMUM(os_processor_count(), USUAL_THREAD_LIMIT);
    uint32_t cut_count = dump_objects(&dump, (int)MINIMUM(thread_count, WORKER_LIMIT));

    dump.out = dump_buffer_open(file, false);
    dump_begin_record(&dump.out, TAG_END_OF_SEGMENTS, 0);
    dump_buffer_close(&dump.out);
    census_end(thread, &dump.census);
    return cut_count;
}

// A dump holds all the program's secrets, so it goes into a new file that only the owner can read. To
// overwrite a pipe or a device is to write into it.
static int open_dump(const DumpOrder *order, bool *is_new) {
    struct stat present;
    *is_new = !order->overwrites || stat(order->path, &present) != 0 || S_ISREG(present.st_mode);
    if (order->overwrites && *is_new) unlink(order->path);
    return open(order->path, O_WRONLY | O_CREAT | O_CLOEXEC | (*is_new ? O_EXCL : 0), 0600);
}

static DumpOutcome dump_heap(Thread *thread, Arena *arena, const DumpOrder *order) {
    int64_t start = os_monotonic_nanos();
    bool is_new;
    thread_become_safe(thread);
    DumpFile file = {.descriptor = open_dump(order, &is_new), .gzip_level = (int)order->gzip_level};
    thread_become_running(thread);
    if (file.descriptor < 0)
        return (DumpOutcome){true,
                             arena_format(arena, "Unable to create %s: %s", order->path, strerror(errno))};
    uint32_t cut_count = write_dump(thread, &file, order);
    thread_become_safe(thread);
    if (close(file.descriptor) != 0 && !file.error) file.error = errno;
    // No reader can use a part of a dump, and the program may need the room.
    if (file.error && is_new) unlink(order->path);
    thread_become_running(thread);
    if (file.error)
        return (DumpOutcome){
            true, arena_format(arena, "Unable to write %s: %s", order->path, strerror(file.error))};
    return (DumpOutcome){false,
                         arena_format(arena, "Heap dump file created [%lu bytes in %s secs]%s", file.size,
                                      log_format_seconds(arena, os_monotonic_nanos() - start, 3),
                                      cut_count ? "; arrays are cut off at 4 GiB, the format's limit" : "")};
}

void command_heap_dump(Request *request) {
    DumpOrder order = {request_text(request, "filename"), !request_flag(request, "-all"),
                       request_flag(request, "-overwrite"), request_number(request, "-gz"),
                       request_number(request, "-parallel")};
    if (order.gzip_level > 9) return request_refuse(request, "The level of -gz is from 1 to 9.");
    fprintf(request->out, "Dumping heap to %s ...\n%s\n", order.path,
            dump_heap(request->thread, request->arena, &order).text);
}

jint management_dump_heap(JNIEnv *environment, jstring path, jboolean only_live) {
    char *(*encode)(JNIEnv *, jstring, jboolean *) = dlsym(java_library, "JNU_GetStringPlatformChars");
    char *encoded = path ? encode(environment, path, NULL) : NULL; // as the library names files
    JNI_ENTER(environment);
    if (!path) throw_plain(thread, KNOWN_NullPointerException);
    if (!encoded) return -1;
    SCOPED_ARENA(arena);
    DumpOutcome outcome =
        dump_heap(thread, &arena, &(DumpOrder){.path = encoded, .collects_first = only_live});
    free(encoded);
    if (outcome.has_failed) throw_new(thread, KNOWN_IOException, "%s", outcome.text);
    return outcome.has_failed ? -1 : 0;
}

static const char *default_path(Arena *arena) {
    const char *name =
        arena_format(arena, "java_pid%d.hprof%s", getpid(), options.heap_dump_gzip_level ? ".gz" : "");
    const char *path = options.heap_dump_path;
    if (!path) return name;
    path = log_expand_pattern(arena, path);
    struct stat present;
    return stat(path, &present) == 0 && S_ISDIR(present.st_mode) ? arena_format(arena, "%s/%s", path, name)
                                                                 : path;
}

// Other threads that run out meanwhile wait, so that none ends the VM under the dump.
void heap_dump_exhausted(Thread *thread, const char *message) {
    static BlockingLock lock;
    static bool has_dumped;
    blocking_lock(thread, &lock);
    if (!has_dumped) {
        has_dumped = true;
        SCOPED_ARENA(arena);
        DumpOrder order = {.path = default_path(&arena), .gzip_level = options.heap_dump_gzip_level};
        dprintf(fileno(vm_output()), "java.lang.OutOfMemoryError: %s\nDumping heap to %s ...\n", message,
                order.path);
        dprintf(fileno(vm_output()), "%s\n", dump_heap(thread, &arena, &order).text);
    }
    blocking_unlock(&lock);
}
