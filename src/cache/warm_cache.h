// The warm cache: what earlier runs of a program have learned. See docs/warm-cache.md.
#pragma once

// Opens it, and sees to it that this run adds to it when it ends. Call once, when the compiler and the
// handler of faults are ready and no Java code has run. Whatever goes wrong, the run is only colder.
void warm_cache_initialize(void);
