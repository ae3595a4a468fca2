#include "gc/sizing.h"

#include "base/options.h"
#include "gc/collector.h"

#include <stdio.h>

#define SMALLEST_HEAP (2 * MIB)
#define LARGEST_REQUEST (32 * GIB)
#define FEWEST_REGIONS 4 // Eden, two survivor spaces and an old one
#define YOUNG_PARTS 10   // for 8:1:1
// Up to this, the heap may take half of a small machine, as in HotSpot.
#define SMALL_MACHINE_HEAP (126 * MIB)
#define FIRST_YOUNG_SIZE (10 * MIB)
// Between collections the old generation may grow by this, or double; a large one, by less.
#define OLD_HEADROOM (64 * MIB)
// The young generation grows past this only as far as the old one is large.
#define MODEST_YOUNG_SIZE (80 * MIB)
// The share of the time that young pauses take, above which Eden grows and below which it shrinks.
#define HIGH_OVERHEAD 0.03
#define LOW_OVERHEAD 0.004
// New memory costs about this much to fault in. Eden grows only when pauses have cost as much as that will.
#define NANOS_PER_NEW_BYTE 1
// When more than this share survives, a larger Eden only makes pauses longer.
#define HIGH_SURVIVAL 0.4
// Survivors of one age are taken to be long-lived when this share of so many bytes survives again.
#define LASTING_SHARE 0.85
#define SMALLEST_COHORT (128 * KIB)
// Scanning a card, or all the roots, takes about as long as copying this much.
#define BYTES_PER_CARD_SCAN 128
#define BYTES_PER_ROOT_SCAN (256 * KIB)
// What outlives two pauses may still die in a much larger Eden, so this share of a pause is always avoidable.
#define LEAST_AVOIDABLE 0.25

Sizing sizing;

static struct {
    size_t regions, least, first, most; // with both survivor spaces
    size_t pause_limit;                 // what a pause goal allows
    size_t last_cards, last_survived[AGE_COUNT];
    double survival; // the share of the young generation's bytes; quick to rise, slow to fall
    double overhead, avoidable_overhead; // the share of the time in pauses, and what a larger Eden could save
    int64_t last_pause_end, last_process_nanos;
    size_t nanos_at_this_size; // avoidable ones
} young;

static size_t clamp(size_t value, size_t least, size_t most) { return MAXIMUM(least, MINIMUM(value, most)); }

static size_t survivor_parts(void) { return (size_t)options.survivor_ratio + 2; }

bool sizing_refuse(const char *reason) {
    fprintf(vm_output(), "Error occurred during initialization of VM\n%s\n", reason);
    return false;
}

static size_t requested_heap_size(void) { return MAXIMUM(options.max_heap_size, options.initial_heap_size); }

static bool check_options(void) {
    if (requested_heap_size() > LARGEST_REQUEST) return sizing_refuse("The heap size cannot be above 32g");
    if (options.max_heap_size && options.max_heap_size < SMALLEST_HEAP)
        return sizing_refuse("Too small maximum heap");
    if (options.max_heap_size && options.initial_heap_size > options.max_heap_size)
        return sizing_refuse("Initial heap size set to a larger value than the maximum heap size");
    if (options.max_heap_size && options.new_size > options.max_heap_size)
        return sizing_refuse("NewSize (-Xmn) set to a larger value than the maximum heap size");
    if (options.max_new_size && options.new_size > options.max_new_size)
        return sizing_refuse("NewSize set to a larger value than MaxNewSize");
    if (options.min_free_percent > options.max_free_percent)
        return sizing_refuse("MinHeapFreeRatio must be less than or equal to MaxHeapFreeRatio");
    size_t region = options.region_size ? SMALLEST_REGION_SIZE : 0;
    while (region < MINIMUM(options.region_size, LARGEST_REGION_SIZE)) region *= 2;
    options.region_size = region;
    if (options.max_heap_size && options.max_heap_size < FEWEST_REGIONS * region)
        return sizing_refuse("G1HeapRegionSize set to more than a quarter of the maximum heap size");
    return true;
}

static void choose_heap_size(void) {
    size_t size = options.max_heap_size, largest = HEAP_END_LIMIT - HEAP_START;
    if (requested_heap_size() > largest) fprintf(stderr, "The heap is limited to %zu MiB\n", largest / MIB);
    if (size == 0) {
        size_t memory = os_memory_size();
        size = (size_t)((double)memory * options.max_ram_percentage / 100);
        if (!option_was_given(&options.max_ram_percentage))
            size = MAXIMUM(size, MINIMUM(memory / 2, SMALL_MACHINE_HEAP));
        size = MAXIMUM(MAXIMUM(size, 4 * SMALLEST_HEAP),
                       MAXIMUM(options.initial_heap_size, options.new_size * 3 / 2));
    }
    size = MINIMUM(size, largest);
    // A small heap or young generation needs enough regions to divide; a large one gains nothing from larger.
    size_t region = MINIMUM(size / 64, MIB);
    if (options.max_new_size) region = MINIMUM(region, options.max_new_size / YOUNG_PARTS);
    if (options.region_size) region = options.region_size;
    options.region_size = (size_t)1 << (63 - __builtin_clzl(MAXIMUM(region, SMALLEST_REGION_SIZE)));
    options.max_heap_size =
        align_up(MAXIMUM(size, FEWEST_REGIONS * options.region_size), options.region_size);
    options.initial_heap_size = MINIMUM(options.initial_heap_size, options.max_heap_size);
}

static void choose_young_sizes(void) {
    size_t share = (size_t)options.new_ratio + 1, largest = region_count() - 1;
    size_t most = options.max_new_size ? regions_for(options.max_new_size) : region_count() / share;
    size_t asked = regions_for(options.new_size);
    young.most = clamp(options.max_new_size ? most : MAXIMUM(most, asked), 3, largest);
    young.least = clamp(asked, 3, young.most);
    size_t first = regions_for(MAXIMUM(FIRST_YOUNG_SIZE, options.initial_heap_size / share));
    young.regions = young.first = asked ? young.least : clamp(first, young.least, young.most);
    young.survival = 0.25;
    young.pause_limit = young.most;
    options.new_size = young.first * heap.region_size;
    options.max_new_size = young.most * heap.region_size;
}

bool sizing_initialize(void) {
    if (!check_options()) return false;
    choose_heap_size();
    if (!regions_initialize(options.max_heap_size, options.region_size))
        return sizing_refuse("Could not reserve enough space for object heap");
    choose_young_sizes();
    sizing.tenuring_threshold = (uint32_t)MINIMUM(options.max_tenuring_threshold, AGE_COUNT - 1);
    sizing_after_old_collection(0);
    sizing_fit_young();
    return true;
}

size_t sizing_young_wish(void) { return young.regions - MAXIMUM(young.regions / survivor_parts(), 1); }
void sizing_limit_young(size_t regions) { young.pause_limit = regions + regions / (survivor_parts() - 1); }
double sizing_survival(void) { return young.survival; }
size_t sizing_expected_work(void) {
    return sizing_expected_survivors() + young.last_cards * BYTES_PER_CARD_SCAN;
}
size_t sizing_budget(void) { return sizing.old_regions + sizing.eden_regions + 2 * sizing.survivor_regions; }

size_t sizing_desired_survivor_bytes(void) {
    return sizing.survivor_regions * heap.region_size / 100 * (size_t)options.target_survivor_ratio;
}

size_t sizing_expected_survivors(void) {
    size_t regions = heap.counts[REGION_EDEN] + heap.counts[REGION_SURVIVOR];
    return (size_t)(young.survival * (double)(regions * heap.region_size));
}

// Ageing objects that do not die only copies them again, and rescans the cards that point to them.
static bool has_stopped_dying(const Evacuation *evacuation, uint32_t age) {
    size_t before = young.last_survived[age - 1];
    return young.overhead > HIGH_OVERHEAD && before > SMALLEST_COHORT &&
           (double)evacuation->survived[age] > LASTING_SHARE * (double)before &&
           !option_was_given(&options.max_tenuring_threshold);
}

// The lowest age at which the survivors of that age and younger are more than is desired, or here to stay.
static void choose_tenuring_threshold(const Evacuation *evacuation) {
    size_t bytes = 0;
    uint32_t age = 1;
    for (; age < AGE_COUNT - 1; age++) {
        bytes += evacuation->survived[age];
        if (bytes > sizing_desired_survivor_bytes() || has_stopped_dying(evacuation, age)) break;
    }
    sizing.tenuring_threshold = (uint32_t)MINIMUM(age, options.max_tenuring_threshold);
    memcpy(young.last_survived, evacuation->survived, sizeof young.last_survived);
}

static void resize_young(void) {
    size_t regions = young.regions;
    size_t useful =
        regions_for(MODEST_YOUNG_SIZE) + (young.survival < HIGH_SURVIVAL ? old_region_count() / 2 : 0);
    bool has_paid = young.nanos_at_this_size > regions * heap.region_size * NANOS_PER_NEW_BYTE;
    if (young.avoidable_overhead > HIGH_OVERHEAD && has_paid && regions <= young.pause_limit)
        regions = MAXIMUM(regions, MINIMUM(regions * 2, useful));
    else if (young.overhead < LOW_OVERHEAD)
        regions = MAXIMUM(regions - regions / 8, MINIMUM(regions, young.first));
    if (regions != young.regions) young.nanos_at_this_size = 0;
    young.regions = clamp(regions, young.least, young.most);
}

// Long-lived objects must be copied whatever Eden's size. The last pause's new survivors show their share.
static double avoidable_share(const Evacuation *evacuation) {
    size_t cohort = young.last_survived[1];
    if (cohort <= SMALLEST_COHORT) return 1;
    double lasting = (double)evacuation->copied * (double)evacuation->lasted / (double)cohort;
    size_t work = evacuation->copied + evacuation->cards * BYTES_PER_CARD_SCAN + BYTES_PER_ROOT_SCAN;
    return MAXIMUM(1 - lasting / (double)work, LEAST_AVOIDABLE);
}

// Like the pause itself, without the time in which the program waited or others had the processors.
static int64_t nanos_since_last_pause(void) {
    int64_t now = os_uptime_nanos(), used = os_process_nanos();
    int64_t nanos = MINIMUM(now - young.last_pause_end, used - young.last_process_nanos);
    young.last_pause_end = now;
    young.last_process_nanos = used;
    return MAXIMUM(nanos, 1);
}

void sizing_after_evacuation(const Evacuation *evacuation, int64_t nanos) {
    double overhead = (double)nanos / (double)nanos_since_last_pause();
    double share = avoidable_share(evacuation);
    young.overhead = (young.overhead + overhead) / 2;
    young.avoidable_overhead = (young.avoidable_overhead + overhead * share) / 2;
    young.nanos_at_this_size += (size_t)((double)nanos * share);
    young.last_cards = evacuation->cards;
    choose_tenuring_threshold(evacuation);
    // One that came early says little about a full Eden.
    size_t regions = regions_for(evacuation->young_bytes) + sizing.pretenured_regions;
    if (regions * 2 < sizing.eden_regions || evacuation->young_bytes == 0) return;
    size_t survived = evacuation->promoted;
    for (int age = 0; age < AGE_COUNT; age++) survived += evacuation->survived[age];
    double survival = (double)survived / (double)evacuation->young_bytes;
    young.survival = MAXIMUM(survival, 0.7 * young.survival + 0.3 * survival);
    if (evacuation->old_regions == 0) resize_young();
}

// The size of which that percent is free, rounded up so that something is.
static size_t regions_with_free(size_t live, int64_t percent) {
    return percent == 100 ? region_count() : live * 100 / (size_t)(100 - percent) + 1;
}

void sizing_after_old_collection(size_t live_bytes) {
    size_t live = MINIMUM(regions_for(live_bytes), region_count());
    size_t wanted = live + clamp(live, regions_for(OLD_HEADROOM), regions_for(4 * OLD_HEADROOM) + live / 4);
    wanted = clamp(wanted, regions_with_free(live, options.min_free_percent),
                   regions_with_free(live, options.max_free_percent));
    size_t initial = regions_for(options.initial_heap_size);
    wanted = MAXIMUM(wanted, initial - MINIMUM(initial, young.regions));
    // Near the heap's limit, the old generation takes its room from the young one.
    size_t largest = MAXIMUM(region_count() - young.regions, live + (region_count() - live) / 2);
    sizing.old_regions = MINIMUM(wanted, largest);
}

void sizing_fit_young(void) {
    size_t regions = clamp(young.pause_limit, young.least, young.regions);
    sizing.survivor_regions = MAXIMUM(regions / survivor_parts(), 1);
    size_t eden = regions - 2 * sizing.survivor_regions;
    // The next evacuation needs room for what survives.
    size_t room = (size_t)(heap.counts[REGION_FREE] / (1 + MINIMUM(young.survival * 1.5 + 0.05, 1)));
    // A concurrent collector needs time to reclaim anything, which only several evacuations give it.
    if (collector->run_cycle) room = MINIMUM(room, MAXIMUM(heap.counts[REGION_FREE] / 3, young.least - 2));
    sizing.eden_regions = clamp(room, 1, eden);
}

void sizing_shrink(void) {
    young.regions = young.first;
    young.overhead = young.avoidable_overhead = 0;
}
