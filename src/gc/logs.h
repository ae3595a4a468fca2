// The collector's two logs. Both only listen to events; each starts only if the options ask for it.
#pragma once

#include "base/arena.h"

// JDK 8's format: -verbose:gc, -XX:+PrintGCDetails and their kin. On failure prints why.
[[nodiscard]] bool classic_log_initialize(void);
// Turns it on or off while the program runs. Only in a pause.
void classic_log_switch(bool is_on);
// Today's format: -Xlog:gc.
void unified_log_initialize(void);

// The lines, each with its newline, that both print when the VM ends.
char *heap_summary(Arena *arena);
