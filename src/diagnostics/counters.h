// The named counters that jps, jstat and their kin read, laid out as version 2.0 of their file.
//
// They lie in private memory, at addresses that never change, and are copied to the file when they differ
// from it. So no thread of the program ever waits for a disk, a full one does no harm, and a fork shares
// nothing.
#pragma once

#include "base/text.h"
#include "jdk/diagnostics.h"

#define COUNTER_AREA_SIZE (64 * KIB)
#define COUNTER_FOLDER_PREFIX TOOLS_FOLDER "/hsperfdata_" // and then the user's name

// The library's numbers for these.
typedef enum { UNIT_NONE = 1, UNIT_BYTES, UNIT_TICKS, UNIT_EVENTS, UNIT_STRING, UNIT_HERTZ } CounterUnit;
typedef enum { COUNTER_CONSTANT = 1, COUNTER_MONOTONIC, COUNTER_VARIABLE } CounterVariability;

// counters.c. Any thread; these pass no safepoint.

// Zeroed memory for an int64_t if `text_size` is zero, else for that many bytes. It is never freed. Once the
// area is full, tools do not see new counters.
void *counter_add(Text name, CounterUnit unit, CounterVariability variability, size_t text_size);
Text counter_area(void); // the part that is in use

// vm_counters.c. Adds the VM's own counters, or updates them. One RUNNING thread at a time.
void vm_counters_update(Thread *thread);

// counter_file.c. Any RUNNING thread. Writes the counters now, if there is a file yet.
void counter_file_flush(Thread *thread);

// other_counters.c. Maps another process's file, for munmap to release. Absent on failure, with errno set.
Text other_counters_map(pid_t process);
