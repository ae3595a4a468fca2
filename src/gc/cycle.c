#include "gc/cycle.h"

#include "base/events.h"
#include "base/options.h"
#include "base/stress.h"
#include "gc/collector.h"
#include "gc/marker.h"
#include "gc/residency.h"
#include "gc/sizing.h"
#include "gc/spaces.h"
#include "gc/sweeper.h"
#include "gc/unloading.h"
#include "thread/safepoint.h"

// Until a cycle has shown how much is promoted meanwhile, one starts at this share of the heap.
#define FIRST_CYCLE_PERCENT 45
#define RESERVE_PERCENT 12
#define STRESS_CYCLE_PERIOD 4

static _Atomic bool is_started, is_available;
static _Atomic uint32_t launched, ended; // counts of cycles
static _Atomic uint32_t wake_ups;
static _Atomic bool wants_pages;
static int processor_count;
static Cycle current;
static size_t promoted_in_cycle, room_for_cycle;

bool cycle_is_running(void) { return launched != ended; }
uint32_t cycle_id(void) { return current.id; }

bool cycle_can_start(void) { return is_available && !cycle_is_running(); }

bool cycle_is_due(size_t old_bytes, int64_t percent, size_t of_bytes) {
    if (!cycle_can_start()) return false;
    if (stress_strikes(STRESS_GC, STRESS_CYCLE_PERIOD)) return true;
    if (percent >= 0) return old_bytes >= of_bytes / 100 * (size_t)percent;
    if (old_bytes > sizing.old_regions * heap.region_size) return true;
    if (ended == 0) return old_bytes > heap.size / 100 * FIRST_CYCLE_PERCENT;
    size_t young = (sizing.eden_regions + 2 * sizing.survivor_regions) * heap.region_size;
    return old_bytes + young + room_for_cycle + heap.size / 100 * RESERVE_PERCENT > heap.size;
}

static void wake_background_thread(void) {
    wake_ups++;
    futex_wake(&wake_ups, 1);
}

void cycle_launch(void) {
    current.id = collection_next_id();
    current.full_pauses = full_pause_count;
    promoted_in_cycle = 0;
    launched++;
    wake_background_thread();
}

void cycle_note_pause(const Pause *pause) {
    if (!pause_evacuates(pause)) return;
    // With one processor the time would only be lost elsewhere.
    if (processor_count > 1 && current_thread != current.thread && residency_is_short()) {
        wants_pages = true;
        wake_background_thread();
    }
    if (!cycle_is_running()) return;
    promoted_in_cycle += pause->after.old.used - MINIMUM(pause->before.old.used, pause->after.old.used);
}

static bool is_overtaken(const Cycle *cycle) { return cycle->full_pauses != full_pause_count; }

bool cycle_poll(Cycle *cycle) {
    safepoint_poll(cycle->thread);

    return !is_overtaken(cycle);
}

bool cycle_run_phase(Cycle *cycle, CyclePhase phase, bool (*run)(Cycle *)) {
    if (!cycle_poll(cycle)) return false;
    PhaseRecord record = {phase, cycle->id, .start = times_now()};
    EVENT(PhaseBegan, .record = &record);
    bool goes_on = run(cycle);
    record.spent = times_since(record.start);
    EVENT(PhaseEnded, .record = &record);
    return goes_on;
}

bool cycle_stop_world(Cycle *cycle, void (*run)(void)) {
    safepoint_begin(cycle->thread);
    if (!is_overtaken(cycle)) run();
    safepoint_end(cycle->thread);
    return !is_overtaken(cycle);
}

bool cycle_trace(Cycle *cycle) {
    while (!marker_trace((int)options.concurrent_gc_threads, cycle->thread))
        if (!cycle_poll(cycle)) return false;
    return true;
}

void cycle_finish_marking(Pause *pause) {
    marker_trace(pause_workers(marker_backlog()), NULL);
    int64_t start = os_monotonic_nanos();
    marker_finish(1);
    references_sweep_tables(marker_is_alive, false);
    pause->reference_nanos = os_monotonic_nanos() - start;
    whole_heap_marked_at = pause->start.real;

    // From here on nothing is allocated below a marked limit until that region is swept.
    free_lists_drop();
    space_continue_in(REGION_OLD, NULL);
    sweep_dead_regions();
    size_t live = 0;
    FOR_EACH_REGION (region) {
        if (region->kind == REGION_OLD) live += region->live_bytes;
        if (region->kind == REGION_HUMONGOUS) live += heap.region_size;
    }
    sizing_after_old_collection(live);
}

bool cycle_reset(Cycle *cycle) {
    marks_reset();
    unloading_purge();
    release_unused_regions(cycle->thread, sizing_budget());
    return true;
}

static bool run_collector(Cycle *cycle) {
    collector->run_cycle(cycle);
    return true;
}

static void run_launched_cycle(void) {
    if (!cycle_is_running()) return;
    (void)cycle_run_phase(&current, PHASE_WHOLE, run_collector);
    room_for_cycle = MAXIMUM(promoted_in_cycle * 3 / 2, room_for_cycle / 2);
    ended++;
    futex_wake(&ended, INT32_MAX);
}

static void await_cycle(Thread *thread, uint32_t number) {
    if (thread == current.thread) run_launched_cycle();
    thread_become_safe(thread);
    for (uint32_t seen; (seen = ended) < number;) futex_wait(&ended, seen, NO_DEADLINE);
    thread_become_running(thread);
}

void cycle_await(Thread *thread) { await_cycle(thread, launched); }

void cycle_collect(Thread *thread, const char *cause) {
    for (uint32_t wanted = launched + 1;;) {
        safepoint_begin(thread);
        uint32_t full_pauses = full_pause_count;
        if (!is_available || !collection_has_room())
            collect_full(cause, false);
        else if (launched < wanted && cycle_can_start())
            collector->start_cycle(cause);
        bool is_done = full_pauses != full_pause_count;
        uint32_t latest = launched;
        safepoint_end(thread);
        if (is_done) return;
        await_cycle(thread, latest);
        if (latest >= wanted) return;
    }
}

static void run_background(Thread *thread, UNUSED void *argument) {
    current.thread = thread;
    for (int64_t deadline = 0;;) {
        uint32_t seen = wake_ups;
        run_launched_cycle();
        if (atomic_exchange(&wants_pages, false)) residency_prepare(thread);
        if (os_monotonic_nanos() >= deadline) deadline = idle_check(thread);
        thread_become_safe(thread);
        futex_wait(&wake_ups, seen, deadline);
        thread_become_running(thread);
    }
}

// If the system refuses the thread, full collections do its work.
void background_start(Thread *thread) {
    if (is_started || atomic_exchange(&is_started, true)) return;
    processor_count = os_processor_count();
    is_available = thread_start(thread, "GC Background", 0, run_background, NULL) != NULL;
}
