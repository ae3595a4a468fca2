#include "gc/logs.h"

#include "gc/collector.h"

static char *describe_space(Arena *arena, const char *name, Usage usage) {
    return arena_format(arena, "  %s space %zuK, %3zu%% used\n", name, usage.capacity / KIB,
                        usage.capacity ? usage.used * 100 / usage.capacity : 0);
}

static char *describe_generation(Arena *arena, const char *name, Usage usage) {
    return arena_format(arena, " %-15s total %zuK, used %zuK\n", name, usage.capacity / KIB,
                        usage.used / KIB);
}

static char *describe_regions(Arena *arena, const HeapUsage *usage) {
    size_t region = heap.region_size / KIB, survivors = usage->regions[REGION_SURVIVOR];
    size_t young = usage->regions[REGION_EDEN] + survivors;
    return arena_format(arena, "%s  region size %zuK, %zu young (%zuK), %zu survivors (%zuK)\n",
                        describe_generation(arena, "garbage-first heap  ", usage_total(usage)), region, young,
                        young * region, survivors, survivors * region);
}

static char *describe_generations(Arena *arena, const HeapUsage *usage) {
    const char *young = collector->young_name, *old = collector->old_name;
    if (collector != &parallel_collector) {
        young = collector->is_parallel ? "par new generation  " : "def new generation  ";
        old = collector->is_parallel ? "concurrent mark-sweep generation" : "tenured generation  ";
    }
    return arena_format(arena, "%s%s%s%s%s", describe_generation(arena, young, usage_young(usage)),
                        describe_space(arena, "eden", usage->eden),
                        describe_space(arena, "from", usage->survivor),
                        describe_space(arena, "to  ", (Usage){0, usage->survivor.capacity}),
                        describe_generation(arena, old, usage->old));
}

char *heap_summary(Arena *arena) {
    HeapUsage usage = heap_usage();
    return arena_format(arena, "Heap\n%s Metaspace       used %zuK, committed %zuK, reserved %zuK\n",
                        (collector->young_name ? describe_generations : describe_regions)(arena, &usage),
                        usage.metaspace.used / KIB, usage.metaspace.capacity / KIB,
                        (METASPACE_END - METASPACE_START) / KIB);
}
