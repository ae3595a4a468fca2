// -XX:Stress: seeded dice that make rare things happen often. A program's output must not change.
#pragma once

#include "base/text.h"

typedef enum { STRESS_GC, STRESS_JIT, STRESS_DEOPT, STRESS_CACHE, STRESS_KIND_COUNT } StressKind;

extern bool stress_enabled[STRESS_KIND_COUNT];

// Turns on the kind with that name; false if there is none.
bool stress_enable(Text name);
bool stress_roll(StressKind kind, uint32_t period);

// True about once in `period` calls (divided by -XX:StressRate) when that kind is on. Any thread.
static inline bool stress_strikes(StressKind kind, uint32_t period) {
    return UNLIKELY(stress_enabled[kind]) && stress_roll(kind, period);
}
