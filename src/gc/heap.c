#include "gc/heap.h"

#include "base/options.h"
#include "gc/collector.h"
#include "gc/sizing.h"
#include "gc/workers.h"
#include "thread/safepoint.h"

const Collector *collector = &serial_collector;

// Past eight processors, more threads mostly wait for memory.
static void choose_thread_counts(void) {
    int64_t *threads = &options.parallel_gc_threads;
    if (!collector->is_parallel) *threads = 1;
    if (*threads <= 0) {
        int processors = os_processor_count();
        *threads = processors <= 8 ? processors : 8 + (processors - 8) * 5 / 8;
    }
    *threads = MINIMUM(*threads, WORKER_LIMIT);
}

bool heap_initialize(void) {
    *collector->option = true;
    choose_thread_counts();
    return sizing_initialize();
}

void heap_collect(Thread *thread, const char *cause) {
    safepoint_begin(thread);
    collect_full(cause, false);
    safepoint_end(thread);
}

void heap_pin(UNUSED Thread *thread, Handle object) { region_of(handle_get(object))->pins++; }
void heap_unpin(UNUSED Thread *thread, Handle object) { region_of(handle_get(object))->pins--; }

static Usage total_usage(void) {
    HeapUsage usage = heap_usage();
    return usage_total(&usage);
}

size_t heap_used(void) { return total_usage().used; }
size_t heap_committed(void) { return MAXIMUM(total_usage().capacity, options.initial_heap_size); }
size_t heap_limit(void) { return heap.size; }

bool heap_is_young(const Object *object) { return heap.roles[region_number(object)] & ROLE_YOUNG; }
