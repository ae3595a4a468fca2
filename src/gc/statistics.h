// The heap's memory pools and collection counts, as java.lang.management shows them.
// Threads: any RUNNING thread; nothing here passes a safepoint.
#pragma once

#include "gc/pause.h"

typedef enum { POOL_EDEN, POOL_SURVIVOR, POOL_OLD, POOL_COUNT } HeapPool;
typedef enum { MANAGER_YOUNG, MANAGER_FULL, MANAGER_CONCURRENT, MANAGER_COUNT } HeapManager;

typedef struct {
    size_t initial, used, committed, limit;
} PoolUsage;

typedef struct {
    const char *name;
    PoolUsage now, peak, after_collection;
} PoolStatistics;

typedef struct {
    const char *name; // NULL if this collector has no such manager
    uint64_t count;   // of pauses
    int64_t nanos;
    Pause last; // once there was one
} ManagerStatistics;

PoolStatistics statistics_of_pool(HeapPool pool);
void statistics_reset_peak(HeapPool pool);
PoolUsage statistics_pool_usage(const HeapUsage *usage, HeapPool pool);
ManagerStatistics statistics_of_manager(HeapManager manager);
HeapManager statistics_manager_of(const Pause *pause);
bool statistics_pause_collects(const Pause *pause, HeapPool pool);

void statistics_record(const Pause *pause);
