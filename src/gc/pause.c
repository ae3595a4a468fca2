#include "gc/pause.h"

#include "base/events.h"
#include "base/options.h"
#include "base/stress.h"
#include "gc/allocation.h"
#include "gc/cards.h"
#include "gc/collector.h"
#include "gc/compactor.h"
#include "gc/marks.h"
#include "gc/references.h"
#include "gc/sizing.h"
#include "gc/spaces.h"
#include "gc/unloading.h"

#include <sys/resource.h>
#include <unistd.h>

// Less work than this does not pay for waking another thread.
#define BYTES_PER_WORKER (384 * KIB)
#define POISON 0xDB

_Atomic uint32_t pause_count, full_pause_count;
_Atomic int64_t whole_heap_marked_at;

HeapUsage heap_usage(void) {
    size_t used[REGION_KIND_COUNT] = {0};
    HeapUsage usage = {.metaspace = {metaspace_used(), metaspace_committed()}};
    mutex_lock(&heap.lock);
    FOR_EACH_REGION (region) used[region->kind] += region_used(region) - region->dead_bytes;
    memcpy(usage.regions, heap.counts, sizeof usage.regions);
    size_t eden = MAXIMUM(sizing.eden_regions, heap.counts[REGION_EDEN]);
    size_t survivor = MAXIMUM(sizing.survivor_regions, heap.counts[REGION_SURVIVOR]);
    size_t old = MAXIMUM(sizing.old_regions, old_region_count());
    // Budgets may promise more than a heap that is nearly full has.
    old = MAXIMUM(MINIMUM(old, region_count() - MINIMUM(eden + 2 * survivor, region_count())),
                  old_region_count());
    survivor = MINIMUM(survivor, region_count() - old - heap.counts[REGION_EDEN]);
    eden = MINIMUM(eden, region_count() - old - survivor);
    mutex_unlock(&heap.lock);
    usage.eden = (Usage){used[REGION_EDEN], eden * heap.region_size};
    usage.survivor = (Usage){used[REGION_SURVIVOR], survivor * heap.region_size};
    usage.old = (Usage){used[REGION_OLD] + used[REGION_HUMONGOUS], old * heap.region_size};
    return usage;
}

int pause_workers(size_t bytes) {
    if (stress_enabled[STRESS_GC]) return (int)options.parallel_gc_threads;
    return (int)MINIMUM(bytes / BYTES_PER_WORKER + 1, (size_t)options.parallel_gc_threads);
}

uint32_t collection_next_id(void) {
    static uint32_t count;
    return count++;
}

static int64_t nanos_of(struct timeval time) { return time.tv_sec * 1000000000 + time.tv_usec * 1000; }

Times times_now(void) {
    struct rusage usage = {0};
    if (event_has_listener[EVENT_PauseEnded]) getrusage(RUSAGE_SELF, &usage);
    return (Times){os_uptime_nanos(), nanos_of(usage.ru_utime), nanos_of(usage.ru_stime)};
}

Times times_since(Times start) {
    Times now = times_now();
    return (Times){now.real - start.real, now.user - start.user, now.system - start.system};
}

void pause_begin(Pause *pause, PauseKind kind, const char *cause) {
    object_starts_initialize();
    marks_initialize();
    if (kind <= PAUSE_FULL) allocation_retire_buffers();
    if (options.verify_before_gc) heap_verify("before");
    *pause = (Pause){
        .kind = kind,
        .id = kind <= PAUSE_FULL ? collection_next_id() : cycle_id(),
        .cause = cause,
        .start = times_now(),
        .thread_start = os_thread_nanos(gettid(), true),
        .before = heap_usage(),
        .ends_cycle = kind == PAUSE_FULL && marks.phase != MARKS_UNUSED,
    };
    EVENT(PauseBegan, .pause = pause);
}

int64_t pause_own_nanos(const Pause *pause) { return os_thread_nanos(gettid(), true) - pause->thread_start; }

// So that a pointer that was kept across the pause fails at once.
static void poison_freed_regions(void) {
    FOR_EACH_REGION (region) {
        if (region->kind != REGION_FREE || !region->is_dirty) continue;
        for (char *page = region->start; page < region_end(region); page += 4 * KIB)
            if (page[0] != (char)POISON || page[4 * KIB - 1] != (char)POISON) memset(page, POISON, 4 * KIB);
    }
}

void pause_end(Pause *pause) {
    references_end_pause();
    if (pause->kind <= PAUSE_FULL) sizing.pretenured_regions = 0;
    pause_count++;
    pause->after = heap_usage();
    pause->spent = times_since(pause->start);
    statistics_record(pause);
    cycle_note_pause(pause);
    EVENT(PauseEnded, .pause = pause);
    if (stress_enabled[STRESS_GC]) poison_freed_regions();
    if (options.verify_after_gc) heap_verify("after");
}

bool collection_has_room(void) {
    size_t room = heap.counts[REGION_FREE] * heap.region_size + free_list_bytes() / 2;
    return !allocation_has_reopened_region && room > sizing_expected_survivors();
}

bool collect_young(const char *cause) {
    Pause pause;
    pause_begin(&pause, PAUSE_YOUNG, cause);
    evacuate(&pause.evacuation, pause_workers(sizing_expected_work()));
    sizing_after_evacuation(&pause.evacuation, pause_own_nanos(&pause));
    sizing_fit_young();
    pause_end(&pause);
    return !pause.evacuation.has_failed;
}

void collect_full(const char *cause, bool is_thorough) {
    Pause pause;
    pause_begin(&pause, PAUSE_FULL, cause);
    compact(pause_workers(pause.before.old.used + sizing_expected_survivors()), is_thorough);
    unloading_purge();
    allocation_has_reopened_region = false;
    full_pause_count++;
    whole_heap_marked_at = pause.start.real;
    sizing_after_old_collection(old_region_count() * heap.region_size);
    sizing_fit_young();
    regions_release(sizing_budget());
    pause_end(&pause);
}
