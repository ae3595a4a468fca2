// The process that writes a program's next store. It is a fork of the VM in a pause, so it finds every class,
// resolution and profile as the run has left them. It has one thread, and runs no Java code.
//
// The fork runs no pthread_atfork handlers, with which native libraries stop their threads. So in rare cases
// a lock of the C library's stays taken in the builder, which then waits for its alarm.
#include "base/events.h"
#include "base/log.h"
#include "base/options.h"
#include "cache/identity.h"
#include "cache/records.h"
#include "gc/regions.h"
#include "gc/x64/sequences.h"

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
#define LIFE_SECONDS 60 // where somebody waits for it: without progress
#define LEAST_FREE_SPACE (64 * MIB)
// No one program pushes all the others out.
#define SHARE_OF_FOLDER 4
#define RETRY_MICROSECONDS 20000
#define PROGRESS_STEP 16

// The only descriptors that it keeps, after the standard three. The parent waits until the last is closed.
enum { FOLDER_DESCRIPTOR = 3, DRAFT_DESCRIPTOR, PARENT_DESCRIPTOR, FIRST_CLOSED_DESCRIPTOR };

// ---- Letting go of the program

// A pipeline waits for every holder of its pipe, and a server that restarts needs its port back.
static bool keep_only_own_descriptors(int folder, int draft, int parent) {
    int kept[] = {fcntl(folder, F_DUPFD, FIRST_CLOSED_DESCRIPTOR),
                  fcntl(draft, F_DUPFD, FIRST_CLOSED_DESCRIPTOR),
                  fcntl(parent, F_DUPFD, FIRST_CLOSED_DESCRIPTOR)};
    int nothing = open("/dev/null", O_RDWR);
    for (int standard = 0; standard < FOLDER_DESCRIPTOR; standard++)
        if (dup2(nothing, standard) < 0) return false;
    if (dup2(kept[0], FOLDER_DESCRIPTOR) < 0 || dup2(kept[1], DRAFT_DESCRIPTOR) < 0 ||
        dup2(kept[2], PARENT_DESCRIPTOR) < 0)
        return false;
    closefrom(FIRST_CLOSED_DESCRIPTOR);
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

// The compiler looks at no object but mirrors. What the builder does not get costs the fork nothing, and need
// not be copied when the program changes it.
static void withhold_heap(Arena *arena, Classes classes) {
    enum { PIECE = 2 * MIB };
    char *start = (char *)HEAP_START;
    size_t count = heap.size / PIECE;
    uint64_t *is_needed = ARENA_NEW(arena, uint64_t, bit_words(count + 2));
    for (uint32_t i = 0; i < classes.count; i++) {
        const Class *type = classes.items[i];
        size_t offset = (size_t)((char *)class_mirror(type) - start);
        if (offset >= count * PIECE) continue;
        bit_set(is_needed, offset / PIECE);
        bit_set(is_needed, (offset + known_classes[KNOWN_Class]->instance_size +
                            (type->field_count + 1) * sizeof(Value)) /
                               PIECE);
    }
    for (size_t first = 0, end; first < count; first = end + 1) {
        for (end = first; end < count && !bit_test(is_needed, end);) end++;
        madvise(start + first * PIECE, (end - first) * PIECE, MADV_WIPEONFORK);
    }
}

static void let_go_of_vm(void) {
    arena_forget_spares();
    code_space_detach();
    memset(event_has_listener, false, sizeof event_has_listener);
    log_silence();
}

static void give_way(void) {
    int score = open("/proc/self/oom_score_adj", O_WRONLY);
    (void)!write(score, "1000", 4);
    close(score);
    setpriority(PRIO_PROCESS, 0, PRIO_MAX);
    sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0});
}

// ---- Building

// Only a privileged process gets its priority back.
static void hurry(void) {
    alarm(LIFE_SECONDS);
    if (!options.warm_cache_in_background) return;
    sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){0});
    setpriority(PRIO_PROCESS, 0, 0);
}

static void show_progress(uint32_t done, uint32_t total) {
    char line[PROGRESS_LINE_SIZE];
    int length = snprintf(line, sizeof line, PROGRESS_FORMAT, done, total);
    (void)!pwrite(DRAFT_DESCRIPTOR, line, (size_t)length, 0);
}

typedef struct {
    Thread *thread;
    Folder folder;
    const ColdMethods *methods;
    Classes classes;
    int draft, parent; // descriptors; no draft while another builder has it
    bool run_goes_on;
} Job;

static bool build(const Job *job) {
    const Folder *folder = &job->folder;
    const ColdMethods *methods = job->methods;
    int64_t deadline = os_monotonic_nanos() + (int64_t)COMPILING_SECONDS * NANOS_PER_SECOND;
    Arena arena = {0};
    Atlas atlas = atlas_draw(&arena, job->classes);
    emit_barriers_of_every_collector();
    write_report(folder, methods);
    Store read = program.store;
    reopen_stores(folder);
    StoreWriter writer = {
        .arena = &arena, .build = build_identity(), .size_limit = options.warm_cache_size / SHARE_OF_FOLDER};
    for (uint32_t i = 0; i < atlas.classes.count; i++)
        merge_profiles(&writer, &atlas, atlas.classes.items[i]);
    for (uint32_t i = 0; i < methods->count; i++) {
        if (i % PROGRESS_STEP == 0) {
            show_progress(i, methods->count);
            if (!options.warm_cache_in_background || folder_has_waiter(folder, WAITING_COMMAND))
                hurry();
            else if (os_monotonic_nanos() > deadline)
                break;
        }
        save_code(job->thread, &writer, &atlas, &methods->items[i]);
    }
    save_classes(&writer);
    store_carry_over(&writer, &program.store, &read);
    return store_write(&writer, DRAFT_DESCRIPTOR, program.name);
}

// The alarm ends the wait.
static void await_draft(const Folder *folder) {
    int draft;
    while ((draft = folder_claim_draft(folder, program.id)) < 0) usleep(RETRY_MICROSECONDS);
    dup2(draft, DRAFT_DESCRIPTOR);
    close(draft);
}

static _Noreturn void run_builder(Job job) {
    forget_signals();
    let_go_of_vm();
    prctl(PR_SET_NAME, "carafe-cache");
    // Not a session of its own: Linux would give that a full share of the processor, whatever its priority.
    if (options.warm_cache_in_background) setpgid(0, 0);
    if (!keep_only_own_descriptors(job.folder.descriptor, job.draft >= 0 ? job.draft : job.folder.descriptor,
                                   job.parent))
        _exit(1);
    // A program that goes on is to have no child that it did not start.
    if (job.run_goes_on && _Fork() != 0) _exit(0);
    alarm(LIFE_SECONDS);
    if (options.warm_cache_in_background) {
        close(PARENT_DESCRIPTOR);
        give_way();
    }
    job.folder.descriptor = FOLDER_DESCRIPTOR;
    if (job.draft < 0) await_draft(&job.folder);
    FileName draft_name = file_name(program.id, DRAFT_SUFFIX);
    if (!build(&job) || renameat(FOLDER_DESCRIPTOR, draft_name.text, FOLDER_DESCRIPTOR,
                                 file_name(program.id, STORE_SUFFIX).text) != 0)
        unlinkat(FOLDER_DESCRIPTOR, draft_name.text, 0);
    folder_trim(&job.folder, options.warm_cache_size);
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

bool fork_builder(Thread *thread, Folder *folder, const ColdMethods *methods, bool run_goes_on) {
    if (!folder_create(folder)) return decline("the folder cannot be used");
    if (!has_free_space(folder) || metaspace_is_nearly_gone()) return decline("there is too little room");
    int draft = folder_claim_draft(folder, program.id), ends[2];
    // A server's own earlier builder must not cost it all that it has learned since.
    static bool has_forked;
    if (draft < 0 && (run_goes_on || !has_forked))
        return decline("the folder is read-only, or another builder is at work");
    if (draft < 0) folder_announce_waiter(folder, WAITING_BUILDER);
    if (pipe2(ends, O_CLOEXEC) != 0) {
        close(draft);
        return decline("there are too many open files");
    }
    SCOPED_ARENA(arena);
    Classes classes = list_classes(&arena);
    withhold_heap(&arena, classes);
    pid_t child = _Fork();
    if (child == 0) run_builder((Job){thread, *folder, methods, classes, draft, ends[1], run_goes_on});
    madvise((void *)HEAP_START, heap.size, MADV_KEEPONFORK);
    close(draft);
    close(ends[1]);
    // The child closes its end last of all the program's descriptors, or in the foreground when it is done.
    while (read(ends[0], &(char){0}, 1) < 0 && errno == EINTR) continue;
    close(ends[0]);
    if (child < 0) return decline("the system refuses another process");
    has_forked = true;
    if (run_goes_on || !options.warm_cache_in_background) waitpid(child, NULL, 0);
    log_print(LOG_CACHE, LEVEL_INFO, "A builder was started for %u methods", methods->count);
    return true;
}
