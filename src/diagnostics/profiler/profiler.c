// The profiler: -XX:Profile, and jcmd's Carafe.inspect. There is one profile at a time.
//
// A signal handler may take no lock, so it leaves its sample in a free slot. The slots are emptied now and
// then, and before each pause, which could unload the methods that they name.
#include "base/events.h"
#include "base/log_file.h"
#include "diagnostics/commands.h"
#include "diagnostics/profiler/collapsed.h"
#include "diagnostics/profiler/timers.h"
#include "jdk/diagnostics.h"
#include "recorder/recorder.h"
#include "thread/safepoint.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define NANOS_PER_MILLI 1000000L
#define DRAIN_PERIOD (20 * NANOS_PER_MILLI)
#define DRAINS_PER_RENEWAL 5
#define SLOTS_PER_PROCESSOR 64
#define LONGEST_INSPECTION_SECONDS 3600

typedef enum { SLOT_FREE, SLOT_FILLING, SLOT_FULL } SlotState;

// The slots are never freed: a signal may still be on its way.
static Sample *slots;
static _Atomic uint8_t *slot_states;
static uint32_t slot_count;
static _Atomic uint32_t lost_weight;
static _Atomic bool is_sampling;

static Mutex lock; // for emptying the slots, and for what follows
static FILE *stacks_file;
static CollapsedStacks stacks;

static void take_sample(UNUSED int number, siginfo_t *signal, void *context) {
    if (!is_sampling) return;
    // The kernel looks at the clocks only at its ticks, which may be further apart than the interval.
    uint32_t weight = 1 + (signal->si_code == SI_TIMER ? (uint32_t)signal->si_overrun : 0), index = 0;
    while (index < slot_count &&
           !atomic_compare_exchange_strong(&slot_states[index], &(uint8_t){SLOT_FREE}, SLOT_FILLING))
        index++;
    if (index == slot_count) {
        lost_weight += weight;
        return;
    }
    int saved_errno = errno;
    Sample *sample = &slots[index];
    sample->nanos = os_uptime_nanos();
    sample->thread_id = current_thread ? current_thread->id : 0;
    sample->weight = weight;
    sample_take(sample, context);
    slot_states[index] = SLOT_FULL;
    errno = saved_errno;
}

static void pass_on(const Sample *sample) {
    SCOPED_ARENA(arena);
    if (stacks_file) collapsed_add(&stacks, sample);
    SampledFrame *frames = ARENA_NEW(&arena, SampledFrame, sample->count);
    for (uint32_t i = 0; i < sample->count; i++)
        frames[i] = (SampledFrame){trace_frame_body(sample->frames[i])->method, sample->frames[i].bci};
    RecordedSample recorded = {sample->nanos, sample->thread_id, *sample->place ? sample->place : NULL,
                               sample->count, frames};
    for (uint32_t i = 0; i < sample->weight; i++) recorder_add_sample(&recorded);
}

// RUNNING.
static void drain(void) {
    mutex_lock(&lock);
    for (uint32_t index = 0; index < slot_count; index++) {
        if (slot_states[index] != SLOT_FULL) continue;
        if (is_sampling) pass_on(&slots[index]);
        slot_states[index] = SLOT_FREE;
    }
    if (lost_weight)
        pass_on(&(Sample){
            .nanos = os_uptime_nanos(), .weight = atomic_exchange(&lost_weight, 0), .place = "lost"});
    mutex_unlock(&lock);
}

static void on_pause_began(UNUSED const void *event) {
    collecting_thread = current_thread;
    drain();
}

static void on_pause_ended(UNUSED const void *event) { collecting_thread = NULL; }

static void on_exit_of_vm(const void *event);

static void for_each_listener(void (*apply)(EventKind, EventListener *)) {
    apply(EVENT_PauseBegan, on_pause_began);
    apply(EVENT_PauseEnded, on_pause_ended);
    apply(EVENT_VmExiting, on_exit_of_vm);
    apply(EVENT_VmQuitting, on_exit_of_vm);
}

// Returns NULL, or why it cannot. `stacks_path` may be NULL.
static const char *start(Arena *arena, const char *stacks_path, bool overwrites) {
    struct sigaction present,
        action = {.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigaction(SIGPROF, NULL, &present);
    if (present.sa_handler != SIG_DFL && present.sa_handler != SIG_IGN && present.sa_sigaction != take_sample)
        return "Another profiler handles SIGPROF";
    if (stacks_path && !(stacks_file = fopen(stacks_path, overwrites ? "we" : "wex")))
        return arena_format(arena, "Cannot write %s: %s", stacks_path, strerror(errno));
    if (!slots) {
        uint32_t count = SLOTS_PER_PROCESSOR * (uint32_t)sysconf(_SC_NPROCESSORS_ONLN);
        slots = os_allocate(count * sizeof *slots);
        slot_states = os_allocate(count);
        slot_count = count;
    }
    drain(); // what came too late for the last profile
    options.maps_instructions = true;
    for_each_listener(event_listen);
    sigaction(SIGPROF, &action, NULL);
    is_sampling = true;
    timers_start(options.profile_interval * NANOS_PER_MILLI);
    return NULL;
}

// False, with errno set, if the stacks could not be written.
static bool stop(void) {
    timers_stop();
    drain();
    for_each_listener(event_ignore);
    mutex_lock(&lock);
    is_sampling = false;
    FILE *file = stacks_file;
    stacks_file = NULL;
    bool is_written = !file || collapsed_write(&stacks, file);
    mutex_unlock(&lock);
    return is_written;
}

static void on_exit_of_vm(UNUSED const void *event) {
    if (!stop()) perror("Carafe: cannot write the profile");
}

static void keep_up(Thread *thread, int64_t deadline) {
    static _Atomic uint32_t never_changed;
    for (int round = 1; os_monotonic_nanos() < deadline; round++) {
        thread_become_safe(thread);
        futex_wait(&never_changed, 0, MINIMUM(os_monotonic_nanos() + DRAIN_PERIOD, deadline));
        if (round % DRAINS_PER_RENEWAL == 0) timers_renew();
        thread_become_running(thread);
        drain();
    }
}

static void keep_up_for_ever(Thread *thread, UNUSED void *argument) { keep_up(thread, NO_DEADLINE); }

bool profiler_initialize(Thread *thread) {
    SCOPED_ARENA(arena);
    const char *problem = start(&arena, log_expand_pattern(&arena, options.profile), true);
    if (!problem && !thread_start(thread, "Profiler", 0, keep_up_for_ever, NULL))
        problem = "Cannot start the profiler's thread";
    if (problem) fprintf(stderr, "Carafe: %s\n", problem);
    return !problem;
}

// ---- Carafe.inspect

// The tool has another working folder than the VM.
static const char *new_file_path(Request *request, const char *parameter) {
    const char *path = request_text(request, parameter);
    if (!*path) return NULL;
    if (access(path, F_OK) == 0 && !request_flag(request, "-overwrite"))
        request_refuse(request, "%s exists; -overwrite replaces it.", path);
    char *folder = *path == '/' ? NULL : getcwd(NULL, 0);
    if (folder) path = arena_format(request->arena, "%s/%s", folder, path);
    free(folder);
    return path;
}

static void inspect(Request *request, const RecorderSettings *settings, const char *stacks_path,
                    int64_t seconds) {
    // The file is made anew, so that no link is followed.
    struct stat present;
    if (stacks_path && request_flag(request, "-overwrite") && lstat(stacks_path, &present) == 0 &&
        (S_ISREG(present.st_mode) || S_ISLNK(present.st_mode)))
        unlink(stacks_path);
    // Under -XX:Profile, samples reach the recorder anyway.
    const char *problem = options.profile ? NULL : start(request->arena, stacks_path, false);
    if (problem) return request_refuse(request, "%s", problem);
    char *error = NULL;
    bool has_begun = recorder_start(request->thread, settings, &error);
    if (has_begun) keep_up(request->thread, os_monotonic_nanos() + seconds * 1000 * NANOS_PER_MILLI);
    if (!options.profile && !stop())
        request_refuse(request, "Cannot write %s: %s", stacks_path, strerror(errno));
    if (has_begun && recorder_stop(request->thread, &error))
        fprintf(request->out, "Wrote %s. Only its owner can read it, since it can hold the program's data.\n",
                settings->path);
    if (error) request_refuse(request, "%s", error);
    free(error);
}

void command_inspect(Request *request) {
    static _Atomic bool is_busy;
    int64_t seconds = request_number(request, "seconds");
    const char *stacks_path = new_file_path(request, "stacks"), *methods = request_text(request, "methods");
    RecorderSettings settings = {.path = new_file_path(request, "filename"),
                                 .step_limit = request_number(request, "steps"),
                                 .methods = *methods ? methods : NULL,
                                 .sample_interval = options.profile_interval * NANOS_PER_MILLI};
    if (!settings.path) request_refuse(request, "The page needs a name.");
    if (seconds > LONGEST_INSPECTION_SECONDS)
        request_refuse(request, "A recording takes at most %d seconds.", LONGEST_INSPECTION_SECONDS);
    if (stacks_path && options.profile)
        request_refuse(request, "The stacks go to the file of -XX:Profile already.");
    if (request->refusal) return;
    if (atomic_exchange(&is_busy, true)) return request_refuse(request, "A recording is under way already");
    inspect(request, &settings, stacks_path, seconds);
    is_busy = false;
}
