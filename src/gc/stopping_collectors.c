// Serial and Parallel: evacuate the young generation, and compact the whole heap when the old one is over its
// budget. They differ only in the number of workers.
#include "gc/collector.h"

#include "base/options.h"
#include "gc/sizing.h"

static void collect(const char *cause) {
    // Humongous objects that are new since the last pause may well die in a young collection.
    bool old_is_full = old_region_count() > sizing.old_regions + sizing.pretenured_regions;
    if (old_is_full || !collection_has_room() || !collect_young(cause))
        collect_full(cause == collector->eden_full_cause ? collector->old_full_cause : cause, false);
}

const Collector serial_collector = {
    .option = &options.use_serial_gc,
    .name = "Serial",
    .young_name = "DefNew",
    .old_name = "Tenured",
    .pool_names = {"Eden Space", "Survivor Space", "Tenured Gen"},
    .manager_names = {"Copy", "MarkSweepCompact"},
    .eden_full_cause = "Allocation Failure",
    .old_full_cause = "Allocation Failure",
    .collect = collect,
};

const Collector parallel_collector = {
    .option = &options.use_parallel_gc,
    .is_parallel = true,
    .name = "Parallel",
    .young_name = "PSYoungGen",
    .old_name = "ParOldGen",
    .pool_names = {"PS Eden Space", "PS Survivor Space", "PS Old Gen"},
    .manager_names = {"PS Scavenge", "PS MarkSweep"},
    .eden_full_cause = "Allocation Failure",
    .old_full_cause = "Ergonomics",
    .collect = collect,
};
