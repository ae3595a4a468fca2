// The process that writes a program's next store. It is a fork of the VM in its last pause, so it finds every
// class, resolution and profile as the run has left them. It has one thread, and runs no Java code.
#include "base/log.h"
#include "base/options.h"
#include "cache/identity.h"
#include "cache/records.h"
#include "gc/regions.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

// In the background it stops compiling after so many seconds, and writes what it has. A later run adds the
// rest.
#define COMPILING_SECONDS 20
#define LIFE_SECONDS 60
#define LEAST_FREE_SPACE (64 * MIB)
// No one program pushes all the others out.
#define SHARE_OF_FOLDER 4
#define PROGRESS_STEP 64

// The only descriptors that it keeps, after the standard three.
enum { FOLDER_DESCRIPTOR = 3, DRAFT_DESCRIPTOR, FIRST_CLOSED_DESCRIPTOR };

// ---- Letting go of the program

// A pipeline waits for every holder of its pipe, and a server that restarts needs its port back.
static bool keep_only_own_descriptors(int folder, int draft, int parent) {
    int kept[] = {fcntl(folder, F_DUPFD, FIRST_CLOSED_DESCRIPTOR),
                  fcntl(draft, F_DUPFD, FIRST_CLOSED_DESCRIPTOR),
                  fcntl(parent, F_DUPFD, FIRST_CLOSED_DESCRIPTOR + 1)};
    int nothing = open("/dev/null", O_RDWR);
    for (int standard = 0; standard < FOLDER_DESCRIPTOR; standard++)
        if (dup2(nothing, standard) < 0) return false;
    if (dup2(kept[0], FOLDER_DESCRIPTOR) < 0 || dup2(kept[1], DRAFT_DESCRIPTOR) < 0 ||
        dup2(kept[2], FIRST_CLOSED_DESCRIPTOR) < 0)
        return false;
    closefrom(FIRST_CLOSED_DESCRIPTOR + 1);
    return chdir("/") == 0;
}

// It ends in silence, whatever strikes.
static void forget_signals(void) {
    for (int number = 1; number < NSIG; number++) signal(number, number == SIGXFSZ ? SIG_IGN : SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_DUMPABLE, 0);
}

// The compiler looks at no object but mirrors.
static void give_back_heap(Arena *arena, const Atlas *atlas) {
    enum { PIECE = 2 * MIB };
    char *start = (char *)HEAP_START;
    size_t count = heap.size / PIECE;
    uint64_t *is_needed = ARENA_NEW(arena, uint64_t, bit_words(count + 2));
    for (uint32_t i = 0; i < atlas->classes.count; i++) {
        const Class *type = atlas->classes.items[i];
        size_t offset = (size_t)((char *)class_mirror(type) - start);
        if (offset >= count * PIECE) continue;
        bit_set(is_needed, offset / PIECE);
        bit_set(is_needed, (offset + known_classes[KNOWN_Class]->instance_size +
                            (type->field_count + 1) * sizeof(Value)) /
                               PIECE);
    }
    for (size_t first = 0, end; first < count; first = end + 1) {
        for (end = first; end < count && !bit_test(is_needed, end);) end++;
        madvise(start + first * PIECE, (end - first) * PIECE, MADV_DONTNEED);
    }
}

static void give_way(void) {
    setpriority(PRIO_PROCESS, 0, PRIO_MAX);
    sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0});
}

// ---- Building

static void show_progress(uint32_t done, uint32_t total) {
    char line[PROGRESS_LINE_SIZE];
    int length = snprintf(line, sizeof line, PROGRESS_FORMAT, done, total);
    (void)!pwrite(DRAFT_DESCRIPTOR, line, (size_t)length, 0);
}

static bool build(Thread *thread, const Folder *folder, const ColdMethods *methods) {
    int64_t deadline = options.warm_cache_in_background
                           ? os_monotonic_nanos() + COMPILING_SECONDS * 1000000000L
                           : NO_DEADLINE;
    Arena arena = {0};
    Atlas atlas = atlas_draw(&arena);
    give_back_heap(&arena, &atlas);
    if (options.warm_cache_in_background) give_way();
    write_report(folder, methods);
    StoreWriter writer = {
        .arena = &arena, .build = build_identity(), .size_limit = options.warm_cache_size / SHARE_OF_FOLDER};
    for (uint32_t i = 0; i < atlas.classes.count; i++)
        merge_profiles(&writer, &atlas, atlas.classes.items[i]);
    for (uint32_t i = 0; i < methods->count && os_monotonic_nanos() < deadline; i++) {
        if (i % PROGRESS_STEP == 0) show_progress(i, methods->count);
        save_code(thread, &writer, &atlas, &methods->items[i]);
    }
    save_classes(&writer);
    Store present = program_store_in(folder);
    store_carry_over(&writer, &present, &program.store);
    return store_write(&writer, DRAFT_DESCRIPTOR, program.name);
}

static _Noreturn void run_builder(Thread *thread, Folder folder, int draft, int parent,
                                  const ColdMethods *methods) {
    forget_signals();
    if (options.warm_cache_in_background) alarm(LIFE_SECONDS);
    log_silence();
    prctl(PR_SET_NAME, "carafe-cache");
    // Not a session of its own: Linux would give that a full share of the processor, whatever its priority.
    if (options.warm_cache_in_background) setpgid(0, 0);
    if (!keep_only_own_descriptors(folder.descriptor, draft, parent)) _exit(1);
    if (options.warm_cache_in_background) close(FIRST_CLOSED_DESCRIPTOR);
    folder.descriptor = FOLDER_DESCRIPTOR;
    FileName draft_name = file_name(program.id, DRAFT_SUFFIX);
    if (!build(thread, &folder, methods) || renameat(FOLDER_DESCRIPTOR, draft_name.text, FOLDER_DESCRIPTOR,
                                                     file_name(program.id, STORE_SUFFIX).text) != 0)
        unlinkat(FOLDER_DESCRIPTOR, draft_name.text, 0);
    folder_trim(&folder, options.warm_cache_size);
    _exit(0);
}

static bool has_free_space(const Folder *folder) {
    struct statvfs volume;
    return fstatvfs(folder->descriptor, &volume) == 0 &&
           volume.f_bavail * volume.f_frsize >= LEAST_FREE_SPACE;
}

static bool decline(const char *why) {
    log_print(LOG_CACHE, LEVEL_INFO, "No builder is started: %s", why);
    return false;
}

bool fork_builder(Thread *thread, Folder *folder, const ColdMethods *methods) {
    if (!folder_create(folder)) return decline("the folder cannot be used");
    if (!has_free_space(folder) || metaspace_is_nearly_gone()) return decline("there is too little room");
    int draft = folder_claim_draft(folder, program.id), ends[2];
    if (draft < 0) return decline("the folder is read-only, or another builder is at work");
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child == 0) run_builder(thread, *folder, draft, ends[1], methods);
    close(draft);
    if (child < 0) return decline(strerror(errno));
    // The child closes its end last of all the program's descriptors, or in the foreground when it is done.
    close(ends[1]);
    while (read(ends[0], &(char){0}, 1) < 0 && errno == EINTR) continue;
    if (!options.warm_cache_in_background) waitpid(child, NULL, 0);
    log_print(LOG_CACHE, LEVEL_INFO, "A builder was started for %u methods", methods->count);
    return true;
}
