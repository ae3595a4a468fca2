#include "base/os.h"

#include "base/container.h"
#include "base/options.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define LARGEST_PROCESSOR_COUNT 8192

static int64_t load_time;
static ContainerLimits container = {NO_CONTAINER_LIMIT, NO_CONTAINER_LIMIT};

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * NANOS_PER_SECOND + now.tv_nsec;
}

int64_t os_monotonic_nanos(void) { return read_clock(CLOCK_MONOTONIC); }

int64_t os_epoch_nanos(void) { return read_clock(CLOCK_REALTIME); }

int64_t os_process_nanos(void) { return read_clock(CLOCK_PROCESS_CPUTIME_ID); }

__attribute__((constructor)) static void note_load_time(void) { load_time = os_monotonic_nanos(); }

int64_t os_uptime_nanos(void) { return os_monotonic_nanos() - load_time; }

static void read_container_limits(void) {
    if (options.use_container_support)
        container = container_read_limits("/proc/self/cgroup", "/sys/fs/cgroup");
}

static ContainerLimits container_limits(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_container_limits);
    return container;
}

bool os_has_container_limits(void) {
    ContainerLimits limits = container_limits();
    return limits.memory != NO_CONTAINER_LIMIT || limits.processors != NO_CONTAINER_LIMIT;
}

int os_processor_count(void) {
    if (options.active_processor_count > 0) return (int)options.active_processor_count;
    cpu_set_t allowed[LARGEST_PROCESSOR_COUNT / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0) return 1;
    int64_t count = CPU_COUNT_S(sizeof allowed, allowed), limit = container_limits().processors;
    return (int)MINIMUM(count, limit);
}

size_t os_memory_size(void) {
    if (options.max_ram) return options.max_ram;
    int64_t installed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), limit = container_limits().memory;
    return (size_t)MINIMUM(installed, limit);
}

void futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline) {
    // Only the bit-set form takes an absolute time.
    struct timespec time = {deadline / NANOS_PER_SECOND, deadline % NANOS_PER_SECOND};
    syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected, deadline == NO_DEADLINE ? NULL : &time,
            NULL, FUTEX_BITSET_MATCH_ANY);
}

void futex_wake(_Atomic uint32_t *word, int count) { syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count); }

static void *require_memory(void *memory, size_t size) {
    if (memory) return memory;
    fprintf(stderr,
            "There is insufficient memory for the Java Runtime Environment to continue: "
            "the system refused %zu bytes.\n",
            size);
    _exit(1);
}

void *os_allocate(size_t size) { return require_memory(calloc(1, MAXIMUM(size, 1U)), size); }

void *os_reallocate(void *memory, size_t size) {
    return require_memory(realloc(memory, MAXIMUM(size, 1U)), size);
}

static int add_thread_locals(struct dl_phdr_info *object, UNUSED size_t size, void *total) {
    for (int number = 0; number < object->dlpi_phnum; number++)
        if (object->dlpi_phdr[number].p_type == PT_TLS) *(size_t *)total += object->dlpi_phdr[number].p_memsz;
    return 0;
}

// The C library takes the thread-local variables of the program and its libraries from each stack.
void os_set_stack_size(pthread_attr_t *attributes, size_t size) {
    size_t thread_locals = 0;
    dl_iterate_phdr(add_thread_locals, &thread_locals);
    pthread_attr_setstacksize(attributes, size + thread_locals / (4 * KIB) * (4 * KIB));
}

const char *absolute_path(Arena *arena, const char *path) {
    char here[PATH_MAX];
    if (!path) return NULL;
    return *path && *path != '/' && getcwd(here, sizeof here) ? arena_format(arena, "%s/%s", here, path)
                                                              : arena_copy_text(arena, text_of(path));
}

const uint8_t *read_whole_file(Arena *arena, const char *path, size_t *size) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return NULL;
    struct stat status;
    uint8_t *bytes = NULL;
    if (fstat(file, &status) == 0 && status.st_size <= INT32_MAX) {
        *size = (size_t)status.st_size;
        bytes = arena_allocate_raw(arena, *size);
        if (read(file, bytes, *size) != status.st_size) bytes = NULL;
    }
    close(file);
    return bytes;
}

bool os_start_thread(void *(*run)(void *), void *argument, size_t stack_size) {
    pthread_attr_t attributes;
    pthread_t created;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    os_set_stack_size(&attributes, stack_size);
    int error = pthread_create(&created, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    if (error) errno = error;
    return error == 0;
}

// Linux names a thread's clock by the complement of its id, above three bits for the kind.
clockid_t os_thread_clock(pid_t id, bool with_system_time) {
    return (clockid_t)(~(unsigned)id << 3 | (with_system_time ? 6 : 5));
}

int64_t os_thread_nanos(pid_t id, bool with_system_time) {
    struct timespec time;
    if (id == 0) return 0;
    if (clock_gettime(os_thread_clock(id, with_system_time), &time) != 0) return -1;
    return time.tv_sec * NANOS_PER_SECOND + time.tv_nsec;
}

bool os_write_all(int descriptor, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, (const char *)bytes + done, size - done));
        if (written < 0) return false;
        done += (size_t)written;
    }
    return true;
}
