#include "base/stress.h"

#include "base/options.h"

bool stress_enabled[STRESS_KIND_COUNT];

// Each kind counts its own rolls, so turning one on does not shift the moments of another.
static _Atomic uint64_t rolls[STRESS_KIND_COUNT];

bool stress_enable(Text name) {
    static const char *const names[STRESS_KIND_COUNT] = {
        [STRESS_GC] = "gc", [STRESS_JIT] = "jit", [STRESS_DEOPT] = "deopt", [STRESS_CACHE] = "cache"};
    for (int kind = 0; kind < STRESS_KIND_COUNT; kind++)
        if (text_equal(name, text_of(names[kind]))) return stress_enabled[kind] = true;
    return false;
}

bool stress_roll(StressKind kind, uint32_t period) {
    uint64_t roll = atomic_fetch_add_explicit(&rolls[kind], 1, memory_order_relaxed);
    uint64_t state[] = {(uint64_t)options.stress_seed, kind, roll};
    return text_hash((Text){(const char *)state, sizeof state}) % MAXIMUM(period, 1U) < options.stress_rate;
}
