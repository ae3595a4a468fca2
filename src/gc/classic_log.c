// The wording is that of HotSpot 8, down to its stray spaces, since tools parse it.
#include "gc/logs.h"

#include "base/buffer.h"
#include "base/events.h"
#include "base/log_file.h"
#include "base/options.h"
#include "gc/collector.h"
#include "gc/sizing.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static LogFile *file;
// The concurrent phase whose start is in the log and whose end is not.
static const PhaseRecord *open_phase;
// The details of Serial and CMS give a failed promotion and the full collection after it one entry.
static Pause failed_promotion;

// An entry is built whole and written at once, so those of a cycle and of a pause never mix.
typedef struct {
    Arena *arena;
    Buffer text;
    Times start;
} Entry;

static void add(Entry *entry, const char *format, ...) PRINTF_LIKE(2);
static void add(Entry *entry, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_append_text(&entry->text, text_of(arena_format_list(entry->arena, format, arguments)));
    va_end(arguments);
}

static void add_stamps(Entry *entry) {
    if (options.print_gc_date_stamps)
        add(entry, "%s: ", log_format_date(entry->arena, entry->start.real, false));
    if (options.print_gc_time_stamps)
        add(entry, "%s: ", log_format_seconds(entry->arena, entry->start.real, 3));
}

static Entry start_entry(Arena *arena, Times start) {
    Entry entry = {arena, {.arena = arena}, start};
    add_stamps(&entry);
    return entry;
}

static void add_seconds(Entry *entry, int64_t nanos) {
    add(entry, ", %s secs]", log_format_seconds(entry->arena, nanos, 7));
}

static void add_change(Entry *entry, Usage before, Usage after) {
    add(entry, "%zuK->%zuK(%zuK)", before.used / KIB, after.used / KIB, after.capacity / KIB);
}

static void add_heap_change(Entry *entry, const Pause *pause) {
    add(entry, " ");
    add_change(entry, usage_total(&pause->before), usage_total(&pause->after));
}

static void add_metaspace(Entry *entry, const Pause *pause) {
    add(entry, ", [Metaspace: ");
    add_change(entry, pause->before.metaspace, pause->after.metaspace);
    add(entry, "]");
}

static void finish_entry(Entry *entry, const Times *spent) {
    if (spent && options.print_gc_details)
        add(entry, " [Times: user=%s sys=%s, real=%s secs] ",
            log_format_seconds(entry->arena, spent->user, 2),
            log_format_seconds(entry->arena, spent->system, 2),
            log_format_seconds(entry->arena, spent->real, 2));
    add(entry, "\n");
    if (options.print_gc) log_file_write(file, buffer_text(&entry->text));
}

static void add_ages(Entry *entry, const Pause *pause) {
    if (!options.print_tenuring_distribution || !pause_evacuates(pause)) return;
    add(entry, "\nDesired survivor size %zu bytes, new threshold %u (max %d)\n",
        sizing_desired_survivor_bytes(), sizing.tenuring_threshold, (int)options.max_tenuring_threshold);
    size_t total = 0;
    for (int age = 1; age < AGE_COUNT && collector != &parallel_collector; age++) {
        size_t bytes = pause->evacuation.survived[age];
        total += bytes;
        if (bytes) add(entry, "- age %3d: %10zu bytes, %10zu total\n", age, bytes, total);
    }
}

static const char *phase_name(const PhaseRecord *record) {
#define AS_NAME(name, unified, classic) classic,
    static const char names[][16] = {CYCLE_PHASES(AS_NAME)};
    return names[record->phase];
}

static void add_cms_phase_end(Entry *entry, const PhaseRecord *record, int64_t nanos) {
    const char *seconds = log_format_seconds(entry->arena, nanos, 3);
    add(entry, "[CMS-concurrent-%s: %s/%s secs]", phase_name(record), seconds, seconds);
    open_phase = NULL;
}

// Readers expect the end of the overtaken phase in the middle of the full collection's entry.
static void add_concurrent_mode_failure(Entry *entry, const Pause *pause) {
    add_stamps(entry);
    add_cms_phase_end(entry, open_phase, pause->start.real - open_phase->start.real);
    add(entry, "\n (concurrent mode %s)",
        pause_is_concurrent_mode_failure(pause) ? "failure" : "interrupted");
}

// Serial and CMS name the one generation that they collect.
static void add_timed_generation(Entry *entry, const Pause *pause) {
    bool is_young = pause->kind == PAUSE_YOUNG;
    add_stamps(entry);
    add(entry, "[%s%s", is_young ? collector->young_name : collector->old_name,
        pause->evacuation.has_failed ? " (promotion failed)" : "");
    if (pause->ends_cycle && open_phase)
        add_concurrent_mode_failure(entry, pause);
    else if (pause_is_concurrent_mode_failure(pause))
        add(entry, " (concurrent mode failure)");
    add_ages(entry, pause);
    add(entry, ": ");
    if (is_young)
        add_change(entry, usage_young(&pause->before), usage_young(&pause->after));
    else
        add_change(entry, pause->before.old, pause->after.old);
    add_seconds(entry, pause->spent.real);
}

static void add_parallel_generations(Entry *entry, const Pause *pause) {
    add_ages(entry, pause);
    add(entry, "%s[%s: ", pause->evacuation.has_failed ? "--" : "", collector->young_name);
    add_change(entry, usage_young(&pause->before), usage_young(&pause->after));
    add(entry, "]");
    if (pause->kind != PAUSE_FULL) return;
    add(entry, " [%s: ", collector->old_name);
    add_change(entry, pause->before.old, pause->after.old);
    add(entry, "]");
}

static void add_cms_marking(Entry *entry, const Pause *pause) {
    Usage young = usage_young(&pause->before), old = pause->after.old, total = usage_total(&pause->after);
    if (options.print_gc_details && pause->kind == PAUSE_REMARK) {
        add(entry, "[YG occupancy: %zu K (%zu K)]", young.used / KIB, young.capacity / KIB);
        add_stamps(entry);
        add(entry, "[Rescan (parallel) ");
        add_seconds(entry, pause->spent.real - pause->reference_nanos);
        add_stamps(entry);
        add(entry, "[weak refs processing");
        add_seconds(entry, pause->reference_nanos);
        add(entry, " ");
    }
    if (options.print_gc_details)
        add(entry, "[1 CMS-%s: %zuK(%zuK)]", pause->kind == PAUSE_REMARK ? "remark" : "initial-mark",
            old.used / KIB, old.capacity / KIB);
    add(entry, " %zuK(%zuK)", total.used / KIB, total.capacity / KIB);
}

static void add_generational_pause(Entry *entry, const Pause *pause) {
    add(entry, "[%s (%s) ", pause->kind == PAUSE_FULL ? "Full GC" : "GC", pause->cause);
    if (pause->kind > PAUSE_FULL) {
        add_cms_marking(entry, pause);
    } else if (!options.print_gc_details) {
        add_ages(entry, pause);
        add_heap_change(entry, pause);
    } else {
        (collector == &parallel_collector ? add_parallel_generations : add_timed_generation)(entry, pause);
        add_heap_change(entry, pause);
        if (pause->kind == PAUSE_FULL) add_metaspace(entry, pause);
    }
    add_seconds(entry, pause->spent.real);
}

static void log_failed_promotion(Arena *arena, const Pause *full) {
    Pause both = *full;
    both.before = failed_promotion.before;
    both.spent = times_since(failed_promotion.start);
    Entry entry = start_entry(arena, failed_promotion.start);
    add(&entry, "[GC (%s) ", failed_promotion.cause);
    add_timed_generation(&entry, &failed_promotion);
    entry.start = full->start;
    add_timed_generation(&entry, full);
    add_heap_change(&entry, &both);
    add_metaspace(&entry, &both);
    add_seconds(&entry, both.spent.real);
    finish_entry(&entry, &both.spent);
    failed_promotion = (Pause){0};
}

static char *scaled(const Entry *entry, size_t bytes) {
    int power = bytes >= 10 * GIB ? 3 : bytes >= 10 * MIB ? 2 : bytes >= 10 * KIB;
    return arena_format(entry->arena, "%s%c",
                        log_format_decimal(entry->arena, (int64_t)bytes, 1L << 10 * power, 1), "BKMG"[power]);
}

static char *scaled_usage(const Entry *entry, Usage usage) {
    return arena_format(entry->arena, "%s(%s)", scaled(entry, usage.used), scaled(entry, usage.capacity));
}

static void add_g1_details(Entry *entry, const Pause *pause) {
    const HeapUsage *before = &pause->before, *after = &pause->after;
    if (pause_evacuates(pause)) {
        int64_t parallel = pause->evacuation.card_nanos + pause->evacuation.copy_nanos;
        add(entry, "\n   [Parallel Time: %s ms, GC Workers: %d]\n   [Other: %s ms]",
            log_format_decimal(entry->arena, parallel, 1000000, 1), pause->evacuation.workers,
            log_format_decimal(entry->arena, pause->spent.real - parallel, 1000000, 1));
    }
    if (pause->kind <= PAUSE_FULL)
        add(entry, "\n   [Eden: %s->%s Survivors: %s->%s Heap: %s->%s]", scaled_usage(entry, before->eden),
            scaled_usage(entry, after->eden), scaled(entry, before->survivor.used),
            scaled(entry, after->survivor.used), scaled_usage(entry, usage_total(before)),
            scaled_usage(entry, usage_total(after)));
    if (pause->kind == PAUSE_FULL) add_metaspace(entry, pause);
    add(entry, "\n");
}

static void add_g1_pause(Entry *entry, const Pause *pause) {
    if (pause->kind == PAUSE_FULL)
        add(entry, "[Full GC (%s) ", pause->cause);
    else if (pause_evacuates(pause))
        add(entry, "[GC pause (%s) (%s)%s", pause->cause, pause->kind == PAUSE_MIXED ? "mixed" : "young",
            pause->kind == PAUSE_CONCURRENT_START ? " (initial-mark)" : "");
    else
        add(entry, "[GC %s", pause->kind == PAUSE_REMARK ? "remark" : "cleanup");
    add_ages(entry, pause);
    if (pause->evacuation.has_failed) add(entry, options.print_gc_details ? " (to-space exhausted)" : "--");
    if (pause->kind != PAUSE_REMARK && !(pause_evacuates(pause) && options.print_gc_details))
        add_heap_change(entry, pause);
    add_seconds(entry, pause->spent.real);
    if (options.print_gc_details) add_g1_details(entry, pause);
}

static void log_pause(const void *payload) {
    const Pause *pause = ((const PauseEndedEvent *)payload)->pause;
    SCOPED_ARENA(arena);
    bool joins_entries =
        options.print_gc_details && (collector == &serial_collector || collector == &cms_collector);
    if (joins_entries && pause->evacuation.has_failed) {
        failed_promotion = *pause;
    } else if (failed_promotion.evacuation.has_failed) {
        log_failed_promotion(&arena, pause);
    } else {
        Entry entry = start_entry(&arena, pause->start);
        (collector == &g1_collector ? add_g1_pause : add_generational_pause)(&entry, pause);
        finish_entry(&entry, &pause->spent);
    }
}

static void log_phase(const PhaseRecord *record, bool has_ended) {
    const char *name = phase_name(record);
    bool is_g1 = collector == &g1_collector;
    if (!*name || !(is_g1 || options.print_gc_details) || (has_ended && record != open_phase)) return;
    open_phase = has_ended ? NULL : record;
    SCOPED_ARENA(arena);
    Entry entry = start_entry(&arena, (Times){.real = record->start.real + record->spent.real});
    if (!has_ended)
        add(&entry, "[%sconcurrent-%s-start]", is_g1 ? "GC " : "CMS-", name);
    else if (is_g1)
        add(&entry, "[GC concurrent-%s-end, %s secs]", name,
            log_format_seconds(&arena, record->spent.real, 7));
    else
        add_cms_phase_end(&entry, record, record->spent.real);
    finish_entry(&entry, has_ended && !is_g1 ? &record->spent : NULL);
}

static void log_phase_start(const void *payload) {
    log_phase(((const PhaseBeganEvent *)payload)->record, false);
}
static void log_phase_end(const void *payload) {
    log_phase(((const PhaseEndedEvent *)payload)->record, true);
}

static void log_exit(UNUSED const void *payload) {
    SCOPED_ARENA(arena);
    log_file_write(file, text_of(heap_summary(&arena)));
}

void classic_log_switch(bool is_on) {
    options.verbose_gc = options.print_gc = is_on;
    if (is_on && !file) options.print_gc = classic_log_initialize();
}

bool classic_log_initialize(void) {
    if (options.gc_log_path) options.print_gc = options.print_gc_time_stamps = true;
    if (options.verbose_gc || options.print_gc_details || options.print_tenuring_distribution)
        options.print_gc = true;
    if (!options.print_gc) return true;
    size_t file_count = options.rotate_gc_log ? (size_t)options.gc_log_file_count : 0;
    file = options.gc_log_path ? log_file_open(options.gc_log_path, file_count, options.gc_log_file_size)
                               : log_file_of_descriptor(fileno(vm_output()));
    if (!file) {
        fprintf(stderr, "Error opening log file '%s': %s\n", options.gc_log_path, strerror(errno));
        return false;
    }
    event_listen(EVENT_PauseEnded, log_pause);
    event_listen(EVENT_PhaseBegan, log_phase_start);
    event_listen(EVENT_PhaseEnded, log_phase_end);
    if (options.print_gc_details) event_listen(EVENT_VmExiting, log_exit);
    return true;
}
