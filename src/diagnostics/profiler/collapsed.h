// Samples as collapsed stacks, the text that flame-graph tools read: a line "outer;inner COUNT" for each
// stack. A zeroed one is empty. Threads: one at a time.
#pragma once

#include "base/table.h"
#include "diagnostics/profiler/sample.h"

typedef struct {
    Arena arena;
    Table lines;
} CollapsedStacks;

void collapsed_add(CollapsedStacks *stacks, const Sample *sample);
// Closes the file, and leaves `stacks` empty. False, with errno set, if not all was written.
bool collapsed_write(CollapsedStacks *stacks, FILE *file);
