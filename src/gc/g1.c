// Garbage First. A cycle marks a snapshot of the old generation, and picks the regions with much garbage as
// *candidates*. Only those get remembered sets, built by one concurrent scan and kept up by evacuations as
// they clean cards. Mixed pauses then take the candidates, best first, as many as the pause goal allows.
#include "gc/collector.h"

#include "base/options.h"
#include "gc/marker.h"
#include "gc/scan.h"
#include "gc/sizing.h"
#include "gc/spaces.h"
#include "gc/sweeper.h"

#include <stdlib.h>

// A region is a candidate if no more than this share of it is alive.
#define LIVE_LIMIT 0.8
// Candidates with less garbage together than this share of the old generation are not worth a scan of it.
#define WASTE_LIMIT 0.05
// Pauses are planned to take this share of the goal, since the best prediction is sometimes wrong.
#define PLANNED_SHARE 0.6
// In a mixed pause Eden gets this share of the time, so that old garbage goes faster than it comes.
#define EDEN_SHARE_WHEN_MIXED 0.35
// Under a generous goal, mixed pauses still stay near the length of young ones, or this.
#define SHORT_PAUSE_NANOS 8e6
#define REBUILD_STEP (32 * KIB)

// What evacuation costs, in nanoseconds of a pause.
static struct {
    double fixed, per_card, per_byte;
    double cards_per_region; // that the program dirties while it fills one
} costs = {.per_card = 150, .per_byte = 1};

static struct {
    Region **regions; // the best last
    size_t count;
    bool are_ready;       // their remembered sets are complete
    uint32_t full_pauses; // one more makes them void
} candidates;

static size_t garbage_in(const Region *region) { return heap.region_size - region->live_bytes; }

static double predict_old(const Region *region) {
    return region->remembered.count * costs.per_card + region->live_bytes * costs.per_byte;
}

static double predict_young_region(void) {
    return costs.cards_per_region * costs.per_card +
           sizing_survival() * (double)heap.region_size * costs.per_byte;
}

static void learn(const Evacuation *evacuation, int64_t nanos) {
    double variable = 0;
    if (evacuation->cards >= 1000) {
        estimate_update(&costs.per_card, (double)evacuation->card_nanos / (double)evacuation->cards);
        variable += (double)evacuation->card_nanos;
    }
    if (evacuation->copied >= 256 * KIB) {
        estimate_update(&costs.per_byte, (double)evacuation->copy_nanos / (double)evacuation->copied);
        variable += (double)evacuation->copy_nanos;
    }
    estimate_update(&costs.fixed, (double)nanos - variable);
    if (evacuation->old_regions == 0)
        estimate_update(&costs.cards_per_region, (double)evacuation->cards / (double)sizing.eden_regions);
}

static bool has_garbage_left(void) {
    return candidates.are_ready && candidates.count > 0 && candidates.full_pauses == full_pause_count;
}

// The time that the next pause may spend on cards and copying.
static double time_budget(void) {
    double goal = (double)options.max_pause_millis * 1e6 * PLANNED_SHARE;
    double budget = MAXIMUM(goal - costs.fixed, goal / 4);
    if (!has_garbage_left()) return budget;
    return MINIMUM(budget, MAXIMUM((double)sizing_young_wish() * predict_young_region(), SHORT_PAUSE_NANOS));
}

static void fit_young_to_goal(void) {
    double share = has_garbage_left() ? EDEN_SHARE_WHEN_MIXED : 1;
    double regions = time_budget() * share / (predict_young_region() + 1);
    sizing_limit_young((size_t)MINIMUM(regions, (double)region_count()));
    sizing_fit_young();
}

// Returns the bytes that are alive in the regions that it took: at least one, so that the list runs out.
static size_t take_candidates(void) {
    double time =
        time_budget() - (heap.counts[REGION_EDEN] + heap.counts[REGION_SURVIVOR]) * predict_young_region();
    size_t room = heap.counts[REGION_FREE] * heap.region_size, live = 0;
    room -= MINIMUM(room, sizing_expected_survivors() * 5 / 4 + heap.region_size);
    for (bool is_first = true; candidates.count > 0; is_first = false) {
        Region *region = candidates.regions[candidates.count - 1];
        time -= predict_old(region);
        if (!is_first && (time < 0 || live + region->live_bytes > room)) break;
        evacuation_add(region);
        live += region->live_bytes;
        candidates.count--;
    }
    return live;
}

static void drop_candidates(void) {
    while (has_garbage_left()) remembered_set_drop(candidates.regions[--candidates.count]);
    candidates.are_ready = false;
}

static void run_pause(PauseKind kind, const char *cause) {
    Pause pause;
    pause_begin(&pause, kind, cause);
    size_t old_bytes = kind == PAUSE_MIXED ? take_candidates() : 0;
    evacuate(&pause.evacuation, pause_workers(sizing_expected_work() + 2 * old_bytes));
    int64_t nanos = os_uptime_nanos() - pause.start.real;
    learn(&pause.evacuation, nanos);
    sizing_after_evacuation(&pause.evacuation, nanos);
    if (kind == PAUSE_CONCURRENT_START) {
        drop_candidates();
        snapshot_barrier_install();
        marker_begin(MARKS_SNAPSHOT, SOFT_KEEP_RECENT);
        marker_scan_roots(pause_workers(heap.counts[REGION_SURVIVOR] * heap.region_size));
        cycle_launch();
    }
    fit_young_to_goal();
    pause_end(&pause);
}

static void start_cycle(const char *cause) { run_pause(PAUSE_CONCURRENT_START, cause); }

static void collect(const char *cause) {
    int64_t percent = option_was_given(&options.initiating_percent) ? options.initiating_percent : -1;
    size_t old_regions = old_region_count() - MINIMUM(sizing.pretenured_regions, old_region_count());
    if (!collection_has_room())
        collect_full(cause == collector->eden_full_cause ? collector->old_full_cause : cause, false);
    else if (has_garbage_left() && marks.phase == MARKS_UNUSED)
        run_pause(PAUSE_MIXED, cause);
    else if (cycle_is_due(old_regions * heap.region_size + sizing_expected_survivors(), percent, heap.size))
        start_cycle(cause);
    else
        run_pause(PAUSE_YOUNG, cause);
}

static void choose_candidates(void) {
    candidates.regions = os_reallocate(candidates.regions, (old_region_count() + 1) * sizeof(Region *));
    candidates.count = 0;
    candidates.full_pauses = full_pause_count;
    size_t garbage = 0;
    FOR_EACH_REGION (region) {
        if (region->kind != REGION_OLD) continue;
        region->live_bytes += (uint32_t)(region->top - marks_limit(region));
        if (region->live_bytes > LIVE_LIMIT * (double)heap.region_size) continue;
        candidates.regions[candidates.count++] = region;
        garbage += garbage_in(region);
    }
    if ((double)garbage < WASTE_LIMIT * (double)(old_region_count() * heap.region_size)) candidates.count = 0;
    for (size_t i = 0; i < candidates.count; i++) *region_role(candidates.regions[i]) = ROLE_TRACKED;
    FOR_EACH_REGION (region)
        region->rebuild_top = candidates.count > 0 && region_is_old(region) ? region->top : NULL;
}

static void remark(void) {
    Pause pause;
    pause_begin(&pause, PAUSE_REMARK, NULL);
    cycle_finish_marking(&pause);
    choose_candidates();
    pause_end(&pause);
}

INLINED void remember_slot(Ref *slot, UNUSED void *context) {
    const Object *target = ref_decode((Ref){__atomic_load_n(&slot->bits, __ATOMIC_RELAXED)});
    if (heap.roles[region_number(target)] & ROLE_TRACKED) remembered_set_add(region_of(target), slot);
}

// A pause between two steps may free a humongous region, which clears its rebuild_top.
static bool rebuild(Cycle *cycle) {
    FOR_EACH_REGION (region) {
        for (char *start = region->start; start < region->rebuild_top; start += REBUILD_STEP) {
            scan_cards(region, start, MINIMUM(start + REBUILD_STEP, region->rebuild_top), true, remember_slot,
                       NULL, NULL);
            if (!cycle_poll(cycle)) return false;
        }
        sweep_region(region, false);
        if (!cycle_poll(cycle)) return false;
    }
    return true;
}

static int compare_worth(const void *a, const void *b) {
    const Region *first = *(Region *const *)a, *second = *(Region *const *)b;
    double difference =
        (double)garbage_in(first) * predict_old(second) - (double)garbage_in(second) * predict_old(first);
    return (difference > 0) - (difference < 0);
}

static void cleanup(void) {
    Pause pause;
    pause_begin(&pause, PAUSE_CLEANUP, NULL);
    qsort(candidates.regions, candidates.count, sizeof(Region *), compare_worth);
    candidates.are_ready = true;
    pause_end(&pause);
}

static void run_cycle(Cycle *cycle) {
    (void)(cycle_run_phase(cycle, PHASE_MARK, cycle_trace) && cycle_stop_world(cycle, remark) &&
           cycle_run_phase(cycle, PHASE_REBUILD, rebuild) && cycle_stop_world(cycle, cleanup) &&
           cycle_run_phase(cycle, PHASE_CLEAR, cycle_reset));
}

const Collector g1_collector = {
    .option = &options.use_g1_gc,
    .is_parallel = true,
    .marks_snapshot = true,
    .name = "G1",
    .pool_names = {"G1 Eden Space", "G1 Survivor Space", "G1 Old Gen"},
    .manager_names = {"G1 Young Generation", "G1 Old Generation", "G1 Concurrent GC"},
    .eden_full_cause = "G1 Evacuation Pause",
    .old_full_cause = "G1 Compaction Pause",
    .collect = collect,
    .start_cycle = start_cycle,
    .run_cycle = run_cycle,
    .has_garbage_left = has_garbage_left,
};
