#include "base/container.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef int64_t LimitReader(const char *folder);

// These files are small, and the kernel gives each in one read. One that is missing reads as empty.
static char *read_small_file(const char *path, char *buffer, size_t size) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, buffer, size - 1);
    if (file >= 0) close(file);
    buffer[MAXIMUM(length, 0)] = '\0';
    return buffer;
}

// The one or two numbers of a setting. "max", -1 and a missing file all give a first that is not positive.
static int64_t read_setting(const char *folder, const char *name, int64_t *second) {
    char path[PATH_MAX], content[64], *rest;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    int64_t first = strtoll(read_small_file(path, content, sizeof content), &rest, 10);
    if (second) *second = strtoll(rest, NULL, 10);
    return first;
}

static int64_t whole_processors(int64_t quota, int64_t period) {
    return period > 0 ? (quota + period - 1) / period : 0;
}

static int64_t memory_of_version_1(const char *folder) {
    // Version 1 spells "no limit" as the largest number of whole pages.
    int64_t limit = read_setting(folder, "memory.limit_in_bytes", NULL);
    return limit > INT64_MAX / 2 ? 0 : limit;
}

static int64_t memory_of_version_2(const char *folder) { return read_setting(folder, "memory.max", NULL); }

static int64_t processors_of_version_1(const char *folder) {
    int64_t quota = read_setting(folder, "cpu.cfs_quota_us", NULL);
    return quota > 0 ? whole_processors(quota, read_setting(folder, "cpu.cfs_period_us", NULL)) : 0;
}

static int64_t processors_of_version_2(const char *folder) {
    int64_t period, quota = read_setting(folder, "cpu.max", &period);
    return whole_processors(quota, period);
}

// Finds the group in lines of "number:controller,...:/group". Version 2 names no controller.
static const char *find_group(Arena *arena, const char *membership, const char *controller) {
    char *lines = arena_copy_text(arena, text_of(membership));
    for (char *line; (line = strsep(&lines, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        for (char *each; line && (each = strsep(&controllers, ","));)
            if (strcmp(each, controller) == 0) return line;
    }
    return NULL;
}

// A group is also bound by its ancestors. Walking up finds the limit as well where a container has its own
// group mounted at the top, so the mount table, which is slow to read, is not needed.
static int64_t tightest_limit(Arena *arena, const char *top, const char *group, LimitReader *read_limit) {
    int64_t tightest = NO_CONTAINER_LIMIT;
    char *folder = arena_format(arena, "%s%s", top, strcmp(group, "/") == 0 ? "" : group);
    for (char *slash;; *slash = '\0') {
        int64_t limit = read_limit(folder);
        if (limit > 0) tightest = MINIMUM(tightest, limit);
        slash = strrchr(folder + strlen(top), '/');
        if (!slash) return tightest;
    }
}

static int64_t find_limit(const char *membership, const char *mount, const char *controller,
                          LimitReader *version_1, LimitReader *version_2) {
    SCOPED_ARENA(arena);
    const char *group = find_group(&arena, membership, controller);
    if (group)
        return tightest_limit(&arena, arena_format(&arena, "%s/%s", mount, controller), group, version_1);
    group = find_group(&arena, membership, "");
    return group ? tightest_limit(&arena, mount, group, version_2) : NO_CONTAINER_LIMIT;
}

ContainerLimits container_read_limits(const char *membership, const char *mount) {
    char lines[4096];
    read_small_file(membership, lines, sizeof lines);
    return (ContainerLimits){
        .memory = find_limit(lines, mount, "memory", memory_of_version_1, memory_of_version_2),
        .processors = find_limit(lines, mount, "cpu", processors_of_version_1, processors_of_version_2),
    };
}
