// Finding another VM's counters, for the tools that run on this one.
#include "diagnostics/counters.h"

#include "base/arena.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// A process in a container names its file by the id that it has there, which is the last of its ids.
static pid_t innermost_id(Arena *arena, pid_t process) {
    FILE *status = fopen(arena_format(arena, "/proc/%d/status", process), "re");
    if (!status) return 0;
    for (char line[512]; fgets(line, sizeof line, status);)
        if (text_starts_with(text_of(line), TEXT("NSpid:\t")))
            process = (pid_t)strtol(strrchr(line, '\t'), NULL, 10);
    fclose(status);
    return process;
}

// Several users may have had a VM with that id. The newest file is the living one's.
static int open_newest(const char *pattern) {
    glob_t found = {0};
    const char *newest = NULL;
    time_t newest_time = 0;
    glob(pattern, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status;
        if (lstat(found.gl_pathv[i], &status) != 0 || !S_ISREG(status.st_mode) ||
            status.st_ctime < newest_time)
            continue;
        newest = found.gl_pathv[i];
        newest_time = status.st_ctime;
    }
    errno = ENOENT;
    int opened = newest ? open(newest, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
    globfree(&found);
    return opened;
}

Text other_counters_map(pid_t process) {
    SCOPED_ARENA(arena);
    pid_t id = innermost_id(&arena, process);
    if (!id) return (Text){0};
    int opened = open_newest(arena_format(&arena, "/proc/%d/root" COUNTER_FOLDER_PREFIX "*/%d", process, id));
    if (opened < 0 && id == process)
        opened = open_newest(arena_format(&arena, COUNTER_FOLDER_PREFIX "*/%d", id));
    if (opened < 0) return (Text){0};
    size_t size = (size_t)MINIMUM(lseek(opened, 0, SEEK_END), INT32_MAX);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, opened, 0);
    close(opened);
    return bytes == MAP_FAILED ? (Text){0} : (Text){bytes, size};
}
