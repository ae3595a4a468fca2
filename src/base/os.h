// What the VM asks of the system: clocks, the machine's size, C's heap, threads and whole files.
// Threads: any; nothing here knows of safepoints.
#pragma once

#include "base/arena.h"

#include <pthread.h>

// For short sections that neither reach a safepoint nor run Java code. A zeroed one is unlocked.
typedef pthread_mutex_t Mutex;
static inline void mutex_lock(Mutex *mutex) { pthread_mutex_lock(mutex); }
static inline void mutex_unlock(Mutex *mutex) { pthread_mutex_unlock(mutex); }

#define NO_DEADLINE INT64_MAX
#define NANOS_PER_SECOND 1000000000

int64_t os_monotonic_nanos(void);
int64_t os_uptime_nanos(void);  // since the VM was loaded
int64_t os_epoch_nanos(void);   // since 1970
int64_t os_process_nanos(void); // of processor time

// Both follow affinity, container limits and the options that override them.
int os_processor_count(void);
size_t os_memory_size(void);
bool os_has_container_limits(void);

// Sleeps while *word is `expected`, at most until the monotonic deadline. May return for no reason.
void futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline);
void futex_wake(_Atomic uint32_t *word, int count);

// The C heap; running out of it ends the VM with a message. New memory is zeroed by the first only.
void *os_allocate(size_t size);
void *os_reallocate(void *memory, size_t size);

// For a thread that is to have that much for its frames.
void os_set_stack_size(pthread_attr_t *attributes, size_t size);

// A copy that still holds if native code changes the working folder. NULL and an empty path stay so.
const char *absolute_path(Arena *arena, const char *path);
const uint8_t *read_whole_file(Arena *arena, const char *path, size_t *size); // NULL on any failure

// A detached thread that the VM does not know. False, with errno set, if the system refuses.
bool os_start_thread(void *(*run)(void *), void *argument, size_t stack_size);

// The processor clock of a thread of this process, and its time or -1.
clockid_t os_thread_clock(pid_t id, bool with_system_time);
int64_t os_thread_nanos(pid_t id, bool with_system_time);

// False, with errno set, if not all could be written.
bool os_write_all(int descriptor, const void *bytes, size_t size);
