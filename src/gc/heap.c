#include "gc/heap.h"

#include "base/options.h"
#include "gc/collector.h"
#include "gc/immortal.h"
#include "gc/logs.h"
#include "gc/sizing.h"
#include "gc/workers.h"
#include "thread/safepoint.h"

const Collector *collector;

static bool choose_collector(void) {
    const Collector *const all[] = {&g1_collector, &serial_collector, &parallel_collector, &cms_collector};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (*all[i]->option && collector) return sizing_refuse("Multiple garbage collectors selected");
        if (*all[i]->option) collector = all[i];
    }
    // The default is the first that was not turned off.
    for (size_t i = 0; i < COUNT_OF(all) && !collector; i++)
        if (!option_was_given(all[i]->option)) collector = all[i];
    if (!collector) return sizing_refuse("Garbage collector not selected (all are explicitly disabled)");
    *collector->option = true;
    return true;
}

// Past eight processors, more threads mostly wait for memory.
static void choose_thread_counts(void) {
    int64_t parallel = collector->is_parallel ? options.parallel_gc_threads : 1;
    if (parallel == 0) {
        int processors = os_processor_count();
        parallel = processors <= 8 ? processors : 8 + (processors - 8) * 5 / 8;
    }
    options.parallel_gc_threads = MINIMUM(parallel, WORKER_LIMIT);
    int64_t concurrent = options.concurrent_gc_threads ? options.concurrent_gc_threads : (parallel + 3) / 4;
    options.concurrent_gc_threads = MINIMUM(concurrent, WORKER_LIMIT);
}

bool heap_initialize(void) {
    if (!choose_collector() || !sizing_initialize()) return false;
    choose_thread_counts();
    unified_log_initialize();
    return classic_log_initialize();
}

void heap_collect(Thread *thread, const char *cause) {
    if (options.explicit_gc_is_concurrent && collector->run_cycle) {
        background_start(thread);
        cycle_collect(thread, cause);
        return;
    }
    safepoint_begin(thread);
    collect_full(cause, false);
    safepoint_end(thread);
}

void heap_pin(UNUSED Thread *thread, Handle object) {
    if (!object_is_immortal(handle_get(object))) region_of(handle_get(object))->pins++;
}

void heap_unpin(UNUSED Thread *thread, Handle object) {
    if (!object_is_immortal(handle_get(object))) region_of(handle_get(object))->pins--;
}

static Usage total_usage(void) {
    HeapUsage usage = heap_usage();
    return usage_total(&usage);
}

size_t heap_used(void) { return total_usage().used; }
size_t heap_committed(void) { return MAXIMUM(total_usage().capacity, options.initial_heap_size); }
size_t heap_limit(void) { return heap.size; }

bool heap_is_young(const Object *object) { return heap.roles[region_number(object)] & ROLE_YOUNG; }
