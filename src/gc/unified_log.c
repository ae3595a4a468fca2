// The wording is HotSpot's, since tools parse it. CMS's is that of JDK 11, the last to have it.
#include "gc/logs.h"

#include "base/events.h"
#include "base/log.h"
#include "base/options.h"
#include "gc/collector.h"
#include "gc/heap.h"
#include "gc/sizing.h"

#define PRINT(tags, id, format, ...) log_print(tags, LEVEL_INFO, "GC(%u) " format, id, __VA_ARGS__)

// Readers hold back the pauses within a phase of CMS until they see its end.
static const PhaseRecord *open_cms_phase;

static bool is_g1(void) { return collector == &g1_collector; }

static char *milliseconds(Arena *arena, int64_t nanos, int decimals) {
    return log_format_decimal(arena, nanos, 1000000, decimals);
}

static char *title(Arena *arena, const Pause *pause) {
    static const char names[PAUSE_KIND_COUNT][32] = {
        [PAUSE_YOUNG] = "Young",
        [PAUSE_CONCURRENT_START] = "Young (Concurrent Start)",
        [PAUSE_MIXED] = "Young (Mixed)",
        [PAUSE_FULL] = "Full",
        [PAUSE_INITIAL_MARK] = "Initial Mark",
        [PAUSE_REMARK] = "Remark",
        [PAUSE_CLEANUP] = "Cleanup",
    };
    if (pause->kind > PAUSE_FULL) return arena_format(arena, "Pause %s", names[pause->kind]);
    return arena_format(arena, "Pause %s%s (%s)", names[pause->kind],
                        pause->kind == PAUSE_YOUNG && is_g1() ? " (Normal)" : "", pause->cause);
}

static void log_ages(const Pause *pause) {
    log_print(LOG_GC_AGE, LEVEL_DEBUG,
              "GC(%u) Desired survivor size %zu bytes, new threshold %u (max threshold %d)", pause->id,
              sizing_desired_survivor_bytes(), sizing.tenuring_threshold,
              (int)options.max_tenuring_threshold);
    log_print(LOG_GC_AGE, LEVEL_TRACE, "GC(%u) Age table:", pause->id);
    size_t total = 0;
    for (int age = 1; age < AGE_COUNT; age++) {
        size_t bytes = pause->evacuation.survived[age];
        total += bytes;
        if (bytes)
            log_print(LOG_GC_AGE, LEVEL_TRACE, "GC(%u) - age %3d: %10zu bytes, %10zu total", pause->id, age,
                      bytes, total);
    }
}

static void log_evacuation(Arena *arena, const Pause *pause) {
    const Evacuation *work = &pause->evacuation;
    if (collector->is_parallel)
        PRINT(LOG_GC_TASK, pause->id, "Using %d workers of %d for evacuation", work->workers,
              (int)options.parallel_gc_threads);
    log_ages(pause);
    if (work->has_failed && !is_g1()) PRINT(LOG_GC, pause->id, "%s", "Promotion failed");
    if (!is_g1()) return;
    int64_t other = pause->spent.real - work->card_nanos - work->copy_nanos - work->reference_nanos;
    PRINT(LOG_GC_PHASES, pause->id, "  Merge Heap Roots: %sms", milliseconds(arena, work->card_nanos, 2));
    PRINT(LOG_GC_PHASES, pause->id, "  Evacuate Collection Set: %sms",
          milliseconds(arena, work->copy_nanos, 2));
    PRINT(LOG_GC_PHASES, pause->id, "  Post Evacuate Collection Set: %sms",
          milliseconds(arena, work->reference_nanos, 2));
    PRINT(LOG_GC_PHASES, pause->id, "  Other: %sms", milliseconds(arena, other, 2));
}

static char *change(Arena *arena, Usage before, Usage after) {
    return arena_format(arena, "%zuK(%zuK)->%zuK(%zuK)", before.used / KIB, before.capacity / KIB,
                        after.used / KIB, after.capacity / KIB);
}

static void log_regions(const Pause *pause) {
    const uint32_t *before = pause->before.regions, *after = pause->after.regions;
    PRINT(LOG_GC_HEAP, pause->id, "Eden regions: %u->%u(%zu)", before[REGION_EDEN], after[REGION_EDEN],
          regions_for(pause->after.eden.capacity));
    PRINT(LOG_GC_HEAP, pause->id, "Survivor regions: %u->%u(%zu)", before[REGION_SURVIVOR],
          after[REGION_SURVIVOR], regions_for(pause->after.survivor.capacity));
    PRINT(LOG_GC_HEAP, pause->id, "Old regions: %u->%u", before[REGION_OLD], after[REGION_OLD]);
    PRINT(LOG_GC_HEAP, pause->id, "Humongous regions: %u->%u", before[REGION_HUMONGOUS],
          after[REGION_HUMONGOUS]);
}

static void log_generations(Arena *arena, const Pause *pause) {
    const HeapUsage *before = &pause->before, *after = &pause->after;
    PRINT(LOG_GC_HEAP, pause->id, "%s: %s Eden: %s From: %s", collector->young_name,
          change(arena, usage_young(before), usage_young(after)), change(arena, before->eden, after->eden),
          change(arena, before->survivor, after->survivor));
    PRINT(LOG_GC_HEAP, pause->id, "%s: %s", collector->old_name, change(arena, before->old, after->old));
}

static void log_times(Arena *arena, uint32_t id, Times spent) {
    PRINT(LOG_GC_CPU, id, "User=%ss Sys=%ss Real=%ss", log_format_seconds(arena, spent.user, 2),
          log_format_seconds(arena, spent.system, 2), log_format_seconds(arena, spent.real, 2));
}

static void log_pause(const void *payload) {
    const Pause *pause = ((const PauseEndedEvent *)payload)->pause;
    SCOPED_ARENA(arena);
    if (pause_evacuates(pause)) log_evacuation(&arena, pause);
    if (pause->kind <= PAUSE_FULL) {
        if (is_g1())
            log_regions(pause);
        else
            log_generations(&arena, pause);
        PRINT(LOG_GC_METASPACE, pause->id, "Metaspace: %s",
              change(&arena, pause->before.metaspace, pause->after.metaspace));
    }
    Usage after = usage_total(&pause->after);
    PRINT(LOG_GC, pause->id, "%s%s %zuM->%zuM(%zuM) %sms", title(&arena, pause),
          pause->evacuation.has_failed && is_g1() ? " (Evacuation Failure: Allocation)" : "",
          usage_total(&pause->before).used / MIB, after.used / MIB, after.capacity / MIB,
          milliseconds(&arena, pause->spent.real, 3));
    log_times(&arena, pause->id, pause->spent);
}

static void log_phase(const PhaseRecord *record, bool has_ended) {
#define AS_NAME(name, unified, classic) unified,
    static const char names[][48] = {CYCLE_PHASES(AS_NAME)};
    if (!is_g1()) {
        if (record->phase == PHASE_WHOLE || (has_ended && !open_cms_phase)) return;
        open_cms_phase = has_ended ? NULL : record;
    }
    SCOPED_ARENA(arena);
    PRINT(is_g1() && record->phase != PHASE_WHOLE ? LOG_GC_MARKING : LOG_GC, record->cycle_id,
          "Concurrent %s%s", names[record->phase],
          has_ended ? arena_format(&arena, " %sms", milliseconds(&arena, record->spent.real, 3)) : "");
    if (has_ended && !is_g1()) log_times(&arena, record->cycle_id, record->spent);
}

static void log_phase_start(const void *payload) {
    log_phase(((const PhaseBeganEvent *)payload)->record, false);
}
static void log_phase_end(const void *payload) {
    log_phase(((const PhaseEndedEvent *)payload)->record, true);
}

static void log_pause_start(const void *payload) {
    const Pause *pause = ((const PauseBeganEvent *)payload)->pause;
    SCOPED_ARENA(arena);
    if (pause->ends_cycle && open_cms_phase) {
        PhaseRecord overtaken = *open_cms_phase;
        overtaken.spent = times_since(overtaken.start);
        log_phase(&overtaken, true);
    }
    if (pause_is_concurrent_mode_failure(pause)) PRINT(LOG_GC, pause->id, "%s", "Concurrent mode failure");
    PRINT(LOG_GC_START, pause->id, "%s", title(&arena, pause));
}

static void log_exit(UNUSED const void *payload) {
    SCOPED_ARENA(arena);
    char *rest = heap_summary(&arena);
    for (char *line; (line = strsep(&rest, "\n")) && *line;) log_print(LOG_GC_EXIT, LEVEL_INFO, "%s", line);
}

static void log_configuration(void) {
    log_print(LOG_GC, LEVEL_INFO, "Using %s", collector->name);
    log_print(LOG_GC_INIT, LEVEL_INFO, "CPUs: %d available", os_processor_count());
    log_print(LOG_GC_INIT, LEVEL_INFO, "Memory: %zuM", os_memory_size() / MIB);
    bool in_mib = heap.region_size >= MIB;
    log_print(LOG_GC_INIT, LEVEL_INFO, "Heap Region Size: %zu%c", heap.region_size / (in_mib ? MIB : KIB),
              in_mib ? 'M' : 'K');
    log_print(LOG_GC_INIT, LEVEL_INFO, "Heap Initial Capacity: %zuM", heap_committed() / MIB);
    log_print(LOG_GC_INIT, LEVEL_INFO, "Heap Max Capacity: %zuM", heap.size / MIB);
    log_print(LOG_GC_INIT, LEVEL_INFO, "Parallel Workers: %d", (int)options.parallel_gc_threads);
    if (collector->run_cycle)
        log_print(LOG_GC_INIT, LEVEL_INFO, "Concurrent Workers: %d", (int)options.concurrent_gc_threads);
}

void unified_log_initialize(void) {
    bool is_wanted = false;
    for (LogTags tags = LOG_GC; tags <= LOG_GC_TASK; tags++) is_wanted |= log_is_enabled(tags, LEVEL_INFO);
    if (!is_wanted) return;
    log_configuration();
    event_listen(EVENT_PauseBegan, log_pause_start);
    event_listen(EVENT_PauseEnded, log_pause);
    event_listen(EVENT_PhaseBegan, log_phase_start);
    event_listen(EVENT_PhaseEnded, log_phase_end);
    event_listen(EVENT_VmExiting, log_exit);
}
