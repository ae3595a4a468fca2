// The memory beans, as their notifications need them. Pools and managers are numbered; the heap's come first.
#pragma once

#include "api/management.h"
#include "gc/statistics.h"

enum { POOL_METASPACE = POOL_COUNT, POOL_CODE, ALL_POOL_COUNT };
enum { MANAGER_METASPACE = MANAGER_COUNT, MANAGER_CODE, ALL_MANAGER_COUNT };

PoolStatistics management_pool_statistics(int pool);
int management_pool_number(Handle bean);
int management_manager_number(Handle bean);
Handle management_manager_bean(Thread *thread, int manager); // made at first use; null if that throws

// These may collect and throw.
Object *management_new_usage(Thread *thread, PoolUsage usage);
// Fills a MemoryUsage[] with every pool's figures at one end of a pause.
void management_fill_usages(Thread *thread, Handle array, const HeapUsage *usage);

// management_notifications.c
void management_add_notifications(ManagementTable *table);
