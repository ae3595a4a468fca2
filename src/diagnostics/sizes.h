// The sizes that several commands print, and the unit that their `scale` parameter asks for.
#pragma once

#include "diagnostics/commands.h"

#define METASPACE_RESERVED ((size_t)(METASPACE_END - METASPACE_START))
#define CODE_SPACE_RESERVED ((size_t)(METASPACE_START - CODE_SPACE_START))

typedef struct {
    size_t bytes;
    char name[4];
} Scale;

// Refuses the request if there is no such unit.
Scale request_scale(Request *request);

static inline size_t scaled(Scale scale, size_t bytes) { return (bytes + scale.bytes / 2) / scale.bytes; }
