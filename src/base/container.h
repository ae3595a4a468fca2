// The limits that control groups (version 1 or 2) put on this process. Each call reads a few files.
#pragma once

#include "base/arena.h"

#define NO_CONTAINER_LIMIT INT64_MAX

typedef struct {
    int64_t memory, processors;
} ContainerLimits;

// `membership` is a file like /proc/self/cgroup, and `mount` a folder like /sys/fs/cgroup.
ContainerLimits container_read_limits(const char *membership, const char *mount);
