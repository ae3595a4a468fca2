// Serial: one thread evacuates the young generation, and compacts the whole heap when the old one is full.
#include "gc/collector.h"

#include "base/options.h"
#include "gc/sizing.h"

static void collect(const char *cause) {
    bool old_is_full = old_region_count() - sizing.pretenured_regions > sizing.old_regions;
    if (old_is_full || !collection_has_room() || !collect_young(cause)) collect_full(cause, false);
}

const Collector serial_collector = {
    .name = "Serial",
    .option = &options.use_serial_gc,
    .collect = collect,
};
