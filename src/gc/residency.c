#include "gc/residency.h"

#include "base/options.h"
#include "gc/collector.h"
#include "gc/heap.h"
#include "gc/sizing.h"
#include "gc/spaces.h"
#include "thread/safepoint.h"

#include <malloc.h>
#include <sys/mman.h>

#define SECOND 1000000000L
// The program is idle after so many seconds in which it caused no pause and hardly used a processor.
#define IDLE_SECONDS 2
#define IDLE_PROCESSOR_SHARE 20
// A heap that is within this of -Xms is not worth a collection.
#define SMALL_HEAP (24 * MIB)
// Idle collections repeat, since a program may drop its data without causing a pause; ever more rarely while
// they find nothing, and never for more than this share of the time.
#define LONGEST_INTERVAL (300 * SECOND)
#define TIME_SHARE 100
#define RELEASE_STEP (8 * MIB)

static struct {
    uint32_t pauses;
    int64_t processor_nanos;
    int seconds;
    int64_t interval, not_before;
    size_t resident; // after the last collection
} idle;

void release_unused_regions(Thread *thread, size_t kept) {
    for (bool has_more = true; has_more; safepoint_poll(thread)) {
        mutex_lock(&heap.lock);
        size_t resident = regions_resident_count();
        regions_release(MAXIMUM(kept, resident - MINIMUM(resident, regions_for(RELEASE_STEP))));
        has_more = regions_resident_count() < resident;
        mutex_unlock(&heap.lock);
    }
}

static Region *first_needed_region(void) {
    size_t eden_left = sizing.eden_regions -
                       MINIMUM(heap.counts[REGION_EDEN] + sizing.pretenured_regions, sizing.eden_regions);
    size_t young = sizing.eden_regions + heap.counts[REGION_SURVIVOR];
    return region_first_absent(eden_left + (size_t)((double)young * sizing_survival()));
}

bool residency_is_short(void) { return first_needed_region() != NULL; }

// Populating changes no byte, so the region may be claimed and used meanwhile.
void residency_prepare(Thread *thread) {
    while (!cycle_is_running()) {
        mutex_lock(&heap.lock);
        Region *region = first_needed_region();
        if (region) region_make_resident(region);
        mutex_unlock(&heap.lock);
        if (!region) return;
        char *start = region->start;
        thread_become_safe(thread);
        madvise(start, heap.region_size, MADV_POPULATE_WRITE);
        thread_become_running(thread);
    }
}

static void collect_and_shrink(Thread *thread) {
    const char *cause = collector == &g1_collector ? "G1 Periodic Collection" : "Ergonomics";
    safepoint_begin(thread);
    sizing_shrink();
    if (!collector->run_cycle) collect_full(cause, false);
    safepoint_end(thread);
    if (collector->run_cycle) cycle_collect(thread, cause);
    while (collector->has_garbage_left && collector->has_garbage_left()) {
        safepoint_begin(thread);
        collector->collect(cause);
        safepoint_end(thread);
    }
    // Holes in CMS's regions cannot be given back. Where they are most of the heap, compacting is quick.
    safepoint_begin(thread);
    if (free_list_bytes() > MAXIMUM(SMALL_HEAP, old_region_count() * heap.region_size / 2))
        collect_full(cause, false);
    safepoint_end(thread);
    release_unused_regions(thread, regions_for(options.initial_heap_size));
    metaspace_trim(0);
    thread_become_safe(thread);
    malloc_trim(0);
    thread_become_running(thread);
}

static size_t resident_bytes(void) {
    mutex_lock(&heap.lock);
    size_t count = regions_resident_count();
    mutex_unlock(&heap.lock);
    return count * heap.region_size;
}

bool heap_is_worth_shrinking(size_t resident) { return resident > options.initial_heap_size + SMALL_HEAP; }

void (*heap_idle_hook)(Thread *thread);

int64_t idle_check(Thread *thread) {
    int64_t start = os_monotonic_nanos(), used = os_process_nanos();
    bool was_busy = pause_count != idle.pauses || used - idle.processor_nanos > SECOND / IDLE_PROCESSOR_SHARE;
    idle.seconds = was_busy ? 0 : MINIMUM(idle.seconds + 1, IDLE_SECONDS);
    // A server with little to do pauses now and then, which is no reason to collect all of its heap each
    // time.
    if (resident_bytes() > idle.resident + SMALL_HEAP) idle.interval = idle.not_before = 0;
    if (idle.seconds == IDLE_SECONDS && heap_idle_hook) heap_idle_hook(thread);
    if (idle.seconds == IDLE_SECONDS && options.shrink_when_idle && start >= idle.not_before &&
        heap_is_worth_shrinking(resident_bytes() + metaspace_mortal_bytes())) {
        collect_and_shrink(thread);
        int64_t end = os_monotonic_nanos();
        idle.interval = MINIMUM(MAXIMUM(2 * idle.interval, IDLE_SECONDS * SECOND), LONGEST_INTERVAL);
        idle.not_before = end + MAXIMUM(idle.interval, (end - start) * TIME_SHARE);
        idle.resident = resident_bytes();
        used = os_process_nanos();
    }
    idle.pauses = pause_count;
    idle.processor_nanos = used;
    return options.shrink_when_idle || heap_idle_hook ? os_monotonic_nanos() + SECOND : NO_DEADLINE;
}
