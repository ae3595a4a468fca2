// A signal handler may take no lock, so it leaves its sample in a free slot. The slots are emptied now and
// then, and before each pause, which could unload the methods that they name.
#include "diagnostics/profiler/profiler.h"

#include "base/events.h"
#include "base/log_file.h"
#include "diagnostics/profiler/collapsed.h"
#include "diagnostics/profiler/timers.h"
#include "jdk/diagnostics.h"
#include "recorder/recorder.h"
#include "thread/safepoint.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#define NANOS_PER_MILLI 1000000L
#define DRAIN_PERIOD (20 * NANOS_PER_MILLI)
#define DRAINS_PER_RENEWAL 5
#define SLOTS_PER_PROCESSOR 64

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

const char *profiler_start(void) {
    struct sigaction present,
        action = {.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigaction(SIGPROF, NULL, &present);
    if (present.sa_handler != SIG_DFL && present.sa_handler != SIG_IGN && present.sa_sigaction != take_sample)
        return "Another profiler handles SIGPROF";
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

const char *profiler_write_stacks_to(Arena *arena, const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (!file) return arena_format(arena, "Cannot write %s: %s", path, strerror(errno));
    mutex_lock(&lock);
    stacks_file = file;
    mutex_unlock(&lock);
    return NULL;
}

bool profiler_stop(void) {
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
    if (!profiler_stop()) perror("Carafe: cannot write the profile");
}

void profiler_keep_up(Thread *thread, int64_t deadline) {
    static _Atomic uint32_t never_changed;
    for (int round = 1; os_monotonic_nanos() < deadline; round++) {
        thread_become_safe(thread);
        futex_wait(&never_changed, 0, MINIMUM(os_monotonic_nanos() + DRAIN_PERIOD, deadline));
        if (round % DRAINS_PER_RENEWAL == 0) timers_renew();
        thread_become_running(thread);
        drain();
    }
}

static void keep_up_for_ever(Thread *thread, UNUSED void *argument) { profiler_keep_up(thread, NO_DEADLINE); }

bool profiler_initialize(Thread *thread) {
    SCOPED_ARENA(arena);
    const char *problem = profiler_start();
    if (!problem)
        problem = profiler_write_stacks_to(&arena, log_expand_pattern(&arena, options.profile), "we");
    if (!problem && !thread_start(thread, "Profiler", 0, keep_up_for_ever, NULL))
        problem = "Cannot start the profiler's thread";
    if (problem) fprintf(stderr, "Carafe: %s\n", problem);
    return !problem;
}
