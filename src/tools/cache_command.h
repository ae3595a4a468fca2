// carafe cache: looking at the warm cache's folder, and tidying it. Each function returns the exit status.
#pragma once

#include "cache/folder.h"

typedef struct {
    Arena *arena;
    Folder folder;       // open, or missing
    const char *program; // part of a name; NULL for all
} CacheRequest;

int cache_list(const CacheRequest *request);
int cache_why(const CacheRequest *request);
int cache_build(const CacheRequest *request);
int cache_clear(const CacheRequest *request);
