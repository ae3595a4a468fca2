// /tmp/hsperfdata_USER/PID, by which tools find a VM. Like HotSpot, a VM holds a lock on its file while it
// lives, and removes the files of those that were killed.
#include "diagnostics/counters.h"

#include "base/checksum.h"
#include "base/events.h"
#include "base/options.h"
#include "diagnostics/attach.h"
#include "thread/safepoint.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static BlockingLock lock;
static _Atomic int file = -1;
static char *own_path;
static size_t written_size;
static uint64_t written_checksum;

// ---- The folder

// A container's user may have no name.
static const char *folder_path(Arena *arena) {
    struct passwd entry, *user = NULL;
    getpwuid_r(geteuid(), &entry, arena_allocate_raw(arena, 16 * KIB), 16 * KIB, &user);
    return user ? arena_format(arena, COUNTER_FOLDER_PREFIX "%s", user->pw_name)
                : arena_format(arena, COUNTER_FOLDER_PREFIX "%u", geteuid());
}

// Anybody could have made it, so it is used only if nobody else can write in it.
static DIR *open_folder(const char *path) {
    mkdir(path, 0755);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) return NULL;
    struct stat status;
    bool is_safe =
        fstat(folder, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
    DIR *listing = is_safe ? fdopendir(folder) : NULL;
    if (!listing) close(folder);
    return listing;
}

// The lock tells of a VM that lives in another container, where its id means something else.
static void remove_abandoned_files(DIR *folder) {
    for (const struct dirent *each; (each = readdir(folder));) {
        char *end;
        long process = strtol(each->d_name, &end, 10);
        if (*end || process <= 0 || process > INT32_MAX) continue;
        if (process != getpid() && (kill((pid_t)process, 0) == 0 || errno != ESRCH)) continue;
        int abandoned = openat(dirfd(folder), each->d_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (abandoned < 0) continue;
        if (flock(abandoned, LOCK_EX | LOCK_NB) == 0 && unlinkat(dirfd(folder), each->d_name, 0) == 0)
            attach_remove_stale_socket((pid_t)process);
        close(abandoned);
    }
}

// ---- This VM's file

static void remove_file(UNUSED const void *event) { unlink(own_path); }

// RUNNING, so that the VM cannot end between making the file and learning to remove it.
static void create_file(DIR *folder, const char *path) {
    int created = openat(dirfd(folder), strrchr(path, '/') + 1, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (created < 0) return;
    own_path = strdup(path);
    event_listen(EVENT_VmExiting, remove_file);
    event_listen(EVENT_VmQuitting, remove_file);
    flock(created, LOCK_EX | LOCK_NB);
    file = created;
}

static void publish(Thread *thread) {
    SCOPED_ARENA(arena);
    thread_become_safe(thread);
    const char *path = folder_path(&arena);
    DIR *folder = open_folder(path);
    if (folder) remove_abandoned_files(folder);
    thread_become_running(thread);
    if (!folder) return;
    create_file(folder, arena_format(&arena, "%s/%d", path, getpid()));
    closedir(folder);
}

static bool write_part(Text area, size_t start, size_t end) {
    return start >= end ||
           pwrite(file, area.bytes + start, end - start, (off_t)start) == (ssize_t)(end - start);
}

// Readers follow the sizes of the entries, so the size of the first new one goes last.
static void write_changes(Thread *thread) {
    Text area = counter_area();
    uint64_t sum = checksum(area.bytes, area.length, 0);
    if (file < 0 || sum == written_checksum) return;
    size_t seam = MINIMUM(written_size + sizeof(int32_t), area.length);
    thread_become_safe(thread);
    if ((written_size || ftruncate(file, COUNTER_AREA_SIZE) == 0) && write_part(area, seam, area.length) &&
        write_part(area, 0, seam)) {
        written_size = area.length;
        written_checksum = sum;
    } else if (!written_size) { // the disk is full, and tools would stumble over what is there
        remove_file(NULL);
        close(atomic_exchange(&file, -1));
    }
    thread_become_running(thread);
}

void counter_file_flush(Thread *thread) {
    if (file < 0) return;
    blocking_lock(thread, &lock);
    write_changes(thread);
    blocking_unlock(&lock);
}

bool diagnostics_refresh(Thread *thread) {
    static bool has_begun;
    if (options.sharing == SHARING_DUMP) return false;
    blocking_lock(thread, &lock);
    if (options.use_perf_data) vm_counters_update(thread);
    if (!has_begun) {
        has_begun = true;
        attach_remove_stale_socket(getpid());
        if (options.start_attach_listener || options.reduce_signal_usage) attach_listen();
        if (options.use_perf_data && !options.hide_perf_data) publish(thread);
    }
    write_changes(thread);
    blocking_unlock(&lock);
    return file >= 0;
}

static void keep_refreshing(Thread *thread, UNUSED void *argument) {
    while (diagnostics_refresh(thread)) {
        thread_become_safe(thread);
        usleep(DIAGNOSTICS_PERIOD_NANOS / 1000);
        thread_become_running(thread);
    }
}

void diagnostics_begin(Thread *thread) { thread_start(thread, "Counters", 0, keep_refreshing, NULL); }
