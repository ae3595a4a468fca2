#include "gc/statistics.h"

#include "base/options.h"
#include "gc/collector.h"

static Mutex peak_lock;
static PoolUsage peaks[POOL_COUNT], after_collection[POOL_COUNT];
static ManagerStatistics managers[MANAGER_COUNT];

PoolUsage statistics_pool_usage(const HeapUsage *usage, HeapPool pool) {
    size_t parts = (size_t)options.survivor_ratio + 2, share = pool == POOL_EDEN ? parts - 2 : 1;
    size_t initial = options.new_size / parts * share, limit = options.max_new_size / parts * share;
    Usage now = pool == POOL_EDEN ? usage->eden : pool == POOL_SURVIVOR ? usage->survivor : usage->old;
    if (pool == POOL_OLD) { // it may take all that the young generation has
        initial = options.initial_heap_size - MINIMUM(options.new_size, options.initial_heap_size);
        limit = heap.size;
    }
    return (PoolUsage){initial, now.used, now.capacity, MAXIMUM(limit, now.capacity)};
}

static PoolUsage raise_peak(HeapPool pool, PoolUsage now) {
    mutex_lock(&peak_lock);
    PoolUsage *peak = &peaks[pool];
    PoolUsage raised = *peak =
        (PoolUsage){now.initial, MAXIMUM(peak->used, now.used), MAXIMUM(peak->committed, now.committed),
                    MAXIMUM(peak->limit, now.limit)};
    mutex_unlock(&peak_lock);
    return raised;
}

PoolStatistics statistics_of_pool(HeapPool pool) {
    HeapUsage usage = heap_usage();
    PoolUsage now = statistics_pool_usage(&usage, pool), after = after_collection[pool];
    if (after.limit == 0) after = (PoolUsage){.initial = now.initial, .limit = now.limit};
    return (PoolStatistics){collector->pool_names[pool], now, raise_peak(pool, now), after};
}

void statistics_reset_peak(HeapPool pool) {
    mutex_lock(&peak_lock);
    peaks[pool] = (PoolUsage){0};
    mutex_unlock(&peak_lock);
}

ManagerStatistics statistics_of_manager(HeapManager manager) {
    ManagerStatistics result = managers[manager];
    result.name = collector->manager_names[manager];
    return result;
}

HeapManager statistics_manager_of(const Pause *pause) {
    if (pause_evacuates(pause)) return MANAGER_YOUNG;
    return pause->kind != PAUSE_FULL && collector->manager_names[MANAGER_CONCURRENT] ? MANAGER_CONCURRENT
                                                                                     : MANAGER_FULL;
}

bool statistics_pause_collects(const Pause *pause, HeapPool pool) {
    return pool == POOL_OLD ? pause->kind >= PAUSE_MIXED : pause->kind <= PAUSE_FULL;
}

void statistics_record(const Pause *pause) {
    ManagerStatistics *manager = &managers[statistics_manager_of(pause)];
    manager->count++;
    manager->nanos += pause->spent.real;
    manager->last = *pause;
    for (HeapPool pool = 0; pool < POOL_COUNT; pool++) {
        PoolUsage after = statistics_pool_usage(&pause->after, pool);
        raise_peak(pool, statistics_pool_usage(&pause->before, pool));
        raise_peak(pool, after);
        if (statistics_pause_collects(pause, pool)) after_collection[pool] = after;
    }
}
