// Garbage First. A cycle marks a snapshot of the old generation, and picks the regions with much garbage as
// *candidates*. Only those get remembered sets, built by one concurrent scan and kept up by evacuations as
// they clean cards. Mixed pauses then take the candidates, best first, as many as the pause goal allows.
#include "gc/collector.h"

#include "base/events.h"
#include "base/options.h"
#include "gc/marker.h"
#include "gc/remembered_sets.h"
#include "gc/scan.h"
#include "gc/sizing.h"
#include "gc/spaces.h"
#include "gc/sweeper.h"

#include <stdlib.h>

// A region is a candidate if no more than this share of it is alive.
#define LIVE_LIMIT 0.85
// The worst candidates are left alone while their garbage is less than this share of the old generation.
#define WASTE_LIMIT 0.08
#define SMALLEST_GROUP 2
// Pauses are planned to take this share of the goal, since the best prediction is sometimes wrong.
#define PLANNED_SHARE 0.6
// In a mixed pause Eden gets this share of the time, so that old garbage goes faster than it comes.
#define EDEN_SHARE_WHEN_MIXED 0.35
// Under a generous goal, mixed pauses still stay near the length of young ones, or this.
#define SHORT_PAUSE_NANOS 8e6
#define SLOWEST_FAULTS 2 // nanoseconds a byte
// Cards take so much longer at first, when scanning them also fills remembered sets.
#define TRACKED_CARD_FACTOR 3
#define REBUILD_STEP (32 * KIB)

// What evacuation costs, in nanoseconds of a pause.
static struct {
    double fixed, per_card, per_byte;
    double per_fresh_region;   // more, for its page faults
    double cards_per_region;   // that the program dirties while it fills one
    bool awaits_tracked_cards; // no pause has had enough cards to measure since tracking began
} costs = {.per_card = 100, .per_byte = 0.5};

typedef struct {
    int number;
    size_t live_bytes, garbage_bytes, cards;
} Group;

static struct {
    Group groups[GROUP_LIMIT]; // once they are ready, the best last
    int count;
    bool are_ready;       // their remembered sets are complete
    uint32_t full_pauses; // one more makes them void
} candidates;

// An estimate that errs on the high side: it follows a rise at once, short of the tenfold ones that come from
// losing the processor, and a fall slowly.
static void estimate_update(double *estimate, double sample) {
    if (*estimate > 0) sample = MINIMUM(sample, 3 * *estimate);
    *estimate = sample > *estimate ? sample : 0.8 * *estimate + 0.2 * sample;
}

// A sample of little work is mostly overhead, so it is only an upper bound. It must still count as that: an
// estimate that is too high keeps Eden so small that no better sample would ever come.
static bool estimate_rate(double *estimate, double nanos, double work, double least_work) {
    if (work >= least_work || nanos < *estimate * work) estimate_update(estimate, nanos / work);
    return work >= least_work;
}

static double predict_cards(double count) {
    return count * costs.per_card * (costs.awaits_tracked_cards ? TRACKED_CARD_FACTOR : 1);
}

static double predict_group(const Group *group) {
    return predict_cards((double)group->cards) + (double)group->live_bytes * costs.per_byte;
}

static double predict_young_region(void) {
    return predict_cards(costs.cards_per_region) +
           sizing_survival() * (double)heap.region_size * costs.per_byte;
}

// Free regions that can be copied into without page faults.
static double warm_regions(void) {
    return (double)(regions_resident_count() + heap.counts[REGION_FREE] - region_count());
}

static void learn(const Evacuation *evacuation, int64_t nanos) {
    double rest = (double)nanos, copying = (double)evacuation->copy_nanos, bytes = (double)evacuation->copied;
    if (estimate_rate(&costs.per_card, (double)evacuation->card_nanos, (double)evacuation->cards, 1000)) {
        costs.awaits_tracked_cards = false;
        rest -= (double)evacuation->card_nanos;
    }
    if (evacuation->fresh_regions > 0) {
        // In a virtual machine the cost of a page differs tenfold from one moment to the next.
        double sample = (copying - bytes * costs.per_byte) / (double)evacuation->fresh_regions;
        costs.per_fresh_region = MAXIMUM(MINIMUM(sample, SLOWEST_FAULTS * (double)heap.region_size),
                                         0.98 * costs.per_fresh_region);
        rest -= copying;
    } else if (estimate_rate(&costs.per_byte, copying, bytes, 256 * KIB)) {
        rest -= copying;
    }
    estimate_update(&costs.fixed, rest);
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

// Eden takes the warm regions first, and its survivors the rest.
static void fit_young_to_goal(void) {
    double time = time_budget() * (has_garbage_left() ? EDEN_SHARE_WHEN_MIXED : 1);
    double if_warm = time / (predict_young_region() + 1);
    double if_fresh = time / (predict_young_region() + sizing_survival() * costs.per_fresh_region + 1);
    double regions = MAXIMUM(if_fresh, MINIMUM(if_warm, warm_regions() / (1 + sizing_survival())));
    sizing_limit_young((size_t)MINIMUM(regions, (double)region_count()));
    sizing_fit_young();
}

static void report_group(const Group *group, double budget, bool is_taken, const char *why) {
    EVENT(GroupConsidered, group->number, group->live_bytes, group->garbage_bytes, group->cards,
          (int64_t)predict_group(group), (int64_t)budget, is_taken, why);
}

// Returns the bytes that are alive in the groups that it took: at least one, so that the list runs out.
static size_t take_candidates(void) {
    size_t young = heap.counts[REGION_EDEN] + heap.counts[REGION_SURVIVOR];
    double time = time_budget() - (double)young * predict_young_region();
    size_t room = heap.counts[REGION_FREE] * heap.region_size, live = 0;
    room -= MINIMUM(room, sizing_expected_survivors() * 5 / 4 + heap.region_size);
    double warm = warm_regions() - (double)young * sizing_survival();
    double budget = time;
    const char *obstacle = NULL;
    for (bool is_first = true; candidates.count > 0; is_first = false) {
        const Group *group = &candidates.groups[candidates.count - 1];
        time -= predict_group(group);
        double fresh = (double)regions_for(live + group->live_bytes) - warm;
        bool is_in_time = time > MAXIMUM(fresh, 0) * costs.per_fresh_region;
        obstacle = !is_in_time                       ? "it would make the pause too long"
                   : live + group->live_bytes > room ? "what is alive in it might find no room"
                                                     : NULL;
        if (!is_first && obstacle) break;
        report_group(group, budget, true,
                     is_first ? "it frees the most for its cost, and a mixed pause takes at least one group"
                              : "it is the next best, and fits in the time that is left");
        evacuation_add(group->number);
        live += group->live_bytes;
        candidates.count--;
    }
    for (int i = candidates.count; i-- > 0; obstacle = "a better group is still waiting")
        report_group(&candidates.groups[i], budget, false, obstacle);
    return live;
}

static void run_pause(PauseKind kind, const char *cause) {
    Pause pause;
    pause_begin(&pause, kind, cause);
    size_t old_bytes = kind == PAUSE_MIXED ? take_candidates() : 0;
    evacuate(&pause.evacuation, pause_workers(sizing_expected_work() + 2 * old_bytes));
    learn(&pause.evacuation, os_uptime_nanos() - pause.start.real);
    sizing_after_evacuation(&pause.evacuation, pause_own_nanos(&pause));
    if (kind == PAUSE_CONCURRENT_START) {
        remembered_sets_drop();
        candidates.are_ready = false;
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

static int compare_live_bytes(const void *a, const void *b) {
    return (int)(*(Region *const *)a)->live_bytes - (int)(*(Region *const *)b)->live_bytes;
}

// Fills the array with the regions that are worth evacuating, emptiest first, and returns their number.
static size_t list_candidates(Region **regions) {
    size_t count = 0;
    FOR_EACH_REGION (region) {
        if (region->kind != REGION_OLD) continue;
        region->live_bytes += (uint32_t)(region->top - marks_limit(region));
        if (region->live_bytes <= LIVE_LIMIT * (double)heap.region_size) regions[count++] = region;
    }
    qsort(regions, count, sizeof *regions, compare_live_bytes);
    // What may be wasted shrinks with the room that is left.
    size_t share = MINIMUM(old_region_count(), 2 * heap.counts[REGION_FREE]);
    double waste = WASTE_LIMIT * (double)(share * heap.region_size);
    while (count > 0 && (waste -= (double)(heap.region_size - regions[count - 1]->live_bytes)) > 0) count--;
    return count;
}

// A group must fit in a pause. Candidates for which no group is left wait for the next cycle.
static void group_candidates(void) {
    Region **regions = os_allocate((old_region_count() + 1) * sizeof *regions);
    size_t count = list_candidates(regions), size = MAXIMUM(count / GROUP_LIMIT + 1, SMALLEST_GROUP);
    double most_live = time_budget() / 4 / costs.per_byte;
    candidates.count = 0;
    for (size_t next = 0; next < count && candidates.count < GROUP_LIMIT; candidates.count++) {
        Group *group = &candidates.groups[candidates.count];
        *group = (Group){.number = candidates.count + 1};
        for (size_t end = MINIMUM(next + size, count); next < end && (double)group->live_bytes < most_live;
             next++) {
            remembered_sets_track(regions[next], group->number);
            group->live_bytes += regions[next]->live_bytes;
            group->garbage_bytes += heap.region_size - regions[next]->live_bytes;
        }
    }
    free(regions);
    candidates.full_pauses = full_pause_count;
    FOR_EACH_REGION (region)
        region->rebuild_top = candidates.count > 0 && region_is_old(region) ? region->top : NULL;
}

static void remark(void) {
    Pause pause;
    pause_begin(&pause, PAUSE_REMARK, NULL);
    cycle_finish_marking(&pause);
    group_candidates();
    if (candidates.count > 0) {
        costs.awaits_tracked_cards = true;
        fit_young_to_goal();
    }
    pause_end(&pause);
}

INLINED void remember_slot(Ref *slot, UNUSED void *context) {
    const Object *target = ref_decode((Ref){__atomic_load_n(&slot->bits, __ATOMIC_RELAXED)});
    if (heap.roles[region_number(target)] & ROLE_TRACKED) remembered_set_add(slot, target);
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
    for (int i = 0; i < candidates.count; i++) {
        candidates.groups[i].cards = remembered_set_size(candidates.groups[i].number);
        if (!cycle_poll(cycle)) return false;
    }
    return true;
}

static int compare_worth(const void *a, const void *b) {
    const Group *first = a, *second = b;
    double difference = (double)first->garbage_bytes * predict_group(second) -
                        (double)second->garbage_bytes * predict_group(first);
    return (difference > 0) - (difference < 0);
}

static void cleanup(void) {
    Pause pause;
    pause_begin(&pause, PAUSE_CLEANUP, NULL);
    qsort(candidates.groups, (size_t)candidates.count, sizeof(Group), compare_worth);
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
