// Concurrent Mark Sweep. Old objects never move, unless the heap fills up before a cycle has made room, or
// its holes are too small: then the compactor runs, which the log calls a concurrent mode failure.
//
// Marking is by incremental update and needs no barrier but the card mark. Whatever the program stores into
// a marked object lies on a dirty card; evacuations copy those to marks.modified_cards as they clean them;
// and the marker goes over them again, first concurrently and then in the remark pause.
#include "gc/collector.h"

#include "base/options.h"
#include "gc/marker.h"
#include "gc/sizing.h"
#include "gc/spaces.h"
#include "gc/sweeper.h"

// Precleaning repeats until a round finds so few cards that the remark pause may as well do the next.
#define FEW_CARDS 2000
#define PRECLEAN_ROUNDS 6

static void initial_mark(void) {
    cycle_launch();
    Pause pause;
    pause_begin(&pause, PAUSE_INITIAL_MARK, "CMS Initial Mark");
    marker_begin(MARKS_INCREMENTAL, SOFT_KEEP_RECENT);
    marker_scan_roots(pause_workers(pause.before.survivor.used));
    pause_end(&pause);
}

// Returns false if it took a full collection.
static bool empty_eden(const char *cause) {
    if (collection_has_room() && collect_young(cause)) return true;
    collect_full(cause, false);
    return false;
}

static void start_cycle(const char *cause) {
    if (empty_eden(cause)) initial_mark();
}

static void collect(const char *cause) {
    if (!empty_eden(cause)) return;
    size_t old_bytes = old_region_count() * heap.region_size - free_list_bytes();
    if (cycle_is_due(old_bytes, options.cms_initiating_fraction, heap.size - options.max_new_size))
        initial_mark();
}

static bool preclean(Cycle *cycle) {
    size_t cards = SIZE_MAX;
    for (int round = 0; round < PRECLEAN_ROUNDS && cards > FEW_CARDS; round++) {
        cards = 0;
        FOR_EACH_REGION (region) {
            cards += marker_rescan_modified_cards(region);
            if (!cycle_poll(cycle)) return false;
        }
        if (!cycle_trace(cycle)) return false;
    }
    return true;
}

// The evacuation first leaves only survivors to scan, and hands over the last dirty cards.
static void remark(void) {
    if (!empty_eden("CMS Final Remark")) return;
    Pause pause;
    pause_begin(&pause, PAUSE_REMARK, "CMS Final Remark");
    marker_scan_roots(pause_workers(pause.before.survivor.used));
    FOR_EACH_REGION (region) marker_rescan_modified_cards(region);
    cycle_finish_marking(&pause);
    pause_end(&pause);
}

static bool sweep(Cycle *cycle) {
    FOR_EACH_REGION (region) {
        sweep_region(region, true);
        if (!cycle_poll(cycle)) return false;
    }
    return true;
}

static void run_cycle(Cycle *cycle) {
    (void)(cycle_run_phase(cycle, PHASE_MARK, cycle_trace) &&
           cycle_run_phase(cycle, PHASE_PRECLEAN, preclean) && cycle_stop_world(cycle, remark) &&
           cycle_run_phase(cycle, PHASE_SWEEP, sweep) && cycle_run_phase(cycle, PHASE_RESET, cycle_reset));
}

const Collector cms_collector = {
    .option = &options.use_cms_gc,
    .is_parallel = true,
    .name = "Concurrent Mark Sweep",
    .young_name = "ParNew",
    .old_name = "CMS",
    .pool_names = {"Par Eden Space", "Par Survivor Space", "CMS Old Gen"},
    .manager_names = {"ParNew", "ConcurrentMarkSweep"},
    .eden_full_cause = "Allocation Failure",
    .old_full_cause = "Allocation Failure",
    .collect = collect,
    .start_cycle = start_cycle,
    .run_cycle = run_cycle,
};
