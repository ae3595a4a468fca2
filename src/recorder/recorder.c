// Starting and ending a recording.
#include "base/options.h"
#include "base/version.h"
#include "gc/cards.h"
#include "gc/collector.h"
#include "gc/heap.h"
#include "model/assumptions.h"
#include "objects/strings.h"
#include "recorder/objects.h"
#include "recorder/steps.h"
#include "thread/safepoint.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define SCRATCH_SIZE (32 * KIB)

static Mutex lock;
static bool is_on;
static _Atomic bool is_taken; // also while the page is being written

bool recording_enter(void) {
    mutex_lock(&lock);
    if (is_on) return true;
    mutex_unlock(&lock);
    return false;
}

void recording_leave(void) {
    if (recording.has_batch && is_on) parts_add_batch();
    // Most events need a few bytes, for which a chunk is not worth fetching anew.
    if (recording.scratch.reserved > SCRATCH_SIZE) arena_release(&recording.scratch);
    mutex_unlock(&lock);
}

#define AS_LISTENER(name, function)                                                \
    static void on_##name(const void *payload) {                                   \
        if (!recording_enter()) return;                                            \
        function(payload);                                                         \
        recording_leave();                                                         \
        if (EVENT_##name == EVENT_InstructionReached) trace_flush(current_thread); \
    }
RECORDED_EVENTS(AS_LISTENER)
#undef AS_LISTENER

static void on_exit_of_vm(const void *payload);
static void on_quitting(const void *payload);

static void for_each_listener(void (*apply)(EventKind, EventListener *)) {
#define AS_CALL(name, function) apply(EVENT_##name, on_##name);
    RECORDED_EVENTS(AS_CALL)
#undef AS_CALL
    apply(EVENT_VmExiting, on_exit_of_vm);
    apply(EVENT_VmQuitting, on_quitting);
}

static void sweep_weakly_held(WeakUpdate *update, UNUSED bool young_only) {
    objects_sweep(update);
    sites_sweep(update);
}

// Adds what the VM counts for itself: negatively at the start. In a pause.
static void add_running_totals(int sign) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    int64_t micros = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 + usage.ru_utime.tv_usec +
                     usage.ru_stime.tv_usec;
    uint64_t allocated = ended_threads_allocated_bytes;
    for (const Thread *each = threads_first(); each; each = each->next) allocated += heap_allocated_by(each);
    recording.totals.processor_nanos += sign * micros * 1000;
    recording.totals.allocated += sign * (int64_t)allocated;
    recording.totals.peak_resident = usage.ru_maxrss * 1024;
}

static void release(void) {
    parts_release();
    table_release(&recording.entries);
    arena_release(&recording.scratch);
    arena_release(&recording.arena);
    recording = (Recording){0};
    is_taken = false;
}

static bool release_with(const char *problem, char **error) {
    if (problem) *error = strdup(problem);
    release();
    return !problem;
}

static const char *keep(const char *text) {
    return text ? arena_copy_text(&recording.arena, text_of(text)) : NULL;
}

static bool start(Thread *thread, const RecorderSettings *settings, bool is_from_the_start, char **error) {
    static bool is_sweeping;
    if (atomic_exchange(&is_taken, true)) return *error = strdup("A recording is under way already"), false;
    recording.settings = *settings;
    recording.settings.path = absolute_path(&recording.arena, settings->path);
    recording.settings.methods = keep(settings->methods);
    recording.settings.source_path = keep(settings->source_path);
    const char *problem = settings->path ? page_check(&recording.arena, recording.settings.path) : NULL;
    if (!problem) problem = steps_begin_recording();
    if (problem) return release_with(problem, error);

    safepoint_begin(thread);
    if (!is_sweeping) heap_add_weak_table(sweep_weakly_held);
    is_sweeping = true;
    mutex_lock(&lock);
    is_on = true;
    recording.began_at = is_from_the_start ? 0 : os_uptime_nanos();
    if (!is_from_the_start) add_running_totals(-1);
    names_begin_recording();
    threads_begin_recording();
    classes_begin_recording();
    heap_states_begin_recording();
    for_each_listener(event_listen);
    if (!settings->step_limit) event_ignore(EVENT_ConstantResolved, on_ConstantResolved);
    Table bodies = steps_bodies();
    recording_leave();
    bool had_code = bodies.count && jit_invalidate_bodies(&bodies, "it is being stepped");
    safepoint_end(thread);
    table_release(&bodies);
    if (had_code) jit_stop_invalid_code(thread);
    return true;
}

bool recorder_start(Thread *thread, const RecorderSettings *settings, char **error) {
    return start(thread, settings, false, error);
}

bool recorder_initialize(Thread *thread) {
    if (!options.inspect && !options.trace_bytecodes) return true;
    RecorderSettings settings = {.path = options.inspect,
                                 .step_limit = options.inspect_steps,
                                 .methods = options.inspect_methods,
                                 .source_path = options.inspect_source_path,
                                 .marking_delay = options.inspect_marking_delay,
                                 .prints_steps = options.trace_bytecodes,
                                 .sample_interval = options.profile ? options.profile_interval * 1000000 : 0};
    char *error;
    if (start(thread, &settings, true, &error)) return true;
    fprintf(stderr, "Carafe: %s\n", error);
    free(error);
    return false;
}

// ---- Ending

static void describe_run(Json *json, const VmExitingEvent *exit) {
    const char *command = options_property("sun.java.command");
    json_string(json, "command", command ? command : "");
    json_open(json, "options", '[');
    for (uint32_t i = 0; i < options.arguments.count; i++)
        json_string(json, NULL, options.arguments.items[i]);
    json_close(json, ']');
    json_string(json, "version", CARAFE_VERSION);
    json_number(json, "pid", getpid());
    json_number(json, "startedAt", (os_epoch_nanos() - os_uptime_nanos()) / 1000000);
    json_number(json, "processors", os_processor_count());
    json_time(json, "from", recording.began_at);
    json_time(json, "to", os_uptime_nanos());
    json_string(json, "ending", exit ? "exit" : "stopped");
    if (exit && exit->is_halt) {
        json_number(json, "status", exit->status & 0xFF); // all that a parent process gets
        json_string(json, "exitedBy", thread_name(current_thread));
    }
    json_enclose(json, "uncaught", "[]", buffer_text(&recording.lists[LIST_UNCAUGHT].json));
    json_string(json, "collector", collector->name);
    json_number(json, "heapStart", HEAP_START);
    json_number(json, "heapLimit", (int64_t)heap.size);
    json_number(json, "regionSize", (int64_t)heap.region_size);
    json_number(json, "cardSize", CARD_SIZE);
    json_number(json, "pauseGoal", options.max_pause_millis * 1000);
    steps_write_patterns(json, "stepped");
    if (recording.settings.sample_interval)
        json_time(json, "sampleInterval", recording.settings.sample_interval);
}

// In a pause. Returns false if there was no recording; afterwards only the caller touches it.
static bool finish(Json *run, const VmExitingEvent *exit) {
    if (!recording_enter()) return false;
    for_each_listener(event_ignore);
    add_running_totals(1);
    recording.totals.metaspace = (int64_t)metaspace_used();
    recording.totals.code_space = (int64_t)code_space_used();
    recording.totals.interned_strings = (int64_t)strings_interned_count();
    *run = (Json){.arena = &recording.arena};
    describe_run(run, exit);
#define AS_CALL(name) name##_finish_recording();
    RECORDING_FILES(AS_CALL)
#undef AS_CALL
    is_on = false;
    recording_leave();
    return true;
}

static const char *write_page(const Json *run) {
    if (!recording.settings.path) return NULL;
    parts_add_main(buffer_text(run));
    return page_write(&recording.arena, recording.settings.path);
}

bool recorder_stop(Thread *thread, char **error) {
    Json run;
    safepoint_begin(thread);
    bool was_on = finish(&run, NULL);
    safepoint_end(thread);
    if (!was_on) return *error = strdup("Nothing is being recorded"), false;
    thread_become_safe(thread);
    bool is_written = release_with(write_page(&run), error);
    thread_become_running(thread);
    return is_written;
}

static void on_exit_of_vm(const void *payload) {
    Json run;
    if (!finish(&run, payload)) return;
    const char *problem = write_page(&run);
    if (problem)
        fprintf(stderr, "Carafe: %s\n", problem);
    else if (recording.settings.path)
        fprintf(stderr, "Carafe: wrote %s. Only you can read it, since it can hold the program's data.\n",
                recording.settings.path);
}

static void on_quitting(const void *payload) {
    safepoint_begin(current_thread);
    on_exit_of_vm(&(VmExitingEvent){((const VmQuittingEvent *)payload)->status, .is_halt = true});
    safepoint_end(current_thread);
}
