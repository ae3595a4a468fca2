// Pauses, concurrent phases, and G1's choices of what to collect.
#include "gc/collector.h"
#include "gc/remembered_sets.h"
#include "gc/sizing.h"
#include "recorder/objects.h"

// That of the present pause. It is written at the end, since no record may stay open between events.
static struct {
    Moment chosen;
    int64_t budget_nanos;
    Json groups;
} collection_set;

static uint32_t pause_id;
static bool is_in_pause;

static void note_usage(HeapUsage usage) {
    recording.totals.peak_heap = MAXIMUM(recording.totals.peak_heap, (int64_t)usage_total(&usage).used);
}

static void write_usage(Json *json, const char *key, const HeapUsage *usage) {
    json_open(json, key, '{');
    json_number(json, "eden", (int64_t)usage->eden.used);
    json_number(json, "survivor", (int64_t)usage->survivor.used);
    json_number(json, "old", (int64_t)usage->old.used);
    json_number(json, "metaspace", (int64_t)usage->metaspace.used);
    json_number(json, "edenCapacity", (int64_t)usage->eden.capacity);
    json_number(json, "survivorCapacity", (int64_t)usage->survivor.capacity);
    json_number(json, "oldCapacity", (int64_t)usage->old.capacity);
    json_close(json, '}');
}

static void write_parts(Json *json, const Pause *pause) {
    const Evacuation *evacuation = &pause->evacuation;
    struct {
        const char *name;
        int64_t nanos;
    } parts[] = {{"scan cards", evacuation->card_nanos},
                 {"copy", evacuation->copy_nanos},
                 {"references", evacuation->reference_nanos + pause->reference_nanos},
                 {pause->kind == PAUSE_FULL                                ? "mark and compact"
                  : pause_evacuates(pause) || pause->kind == PAUSE_CLEANUP ? "other"
                                                                           : "mark",
                  pause->spent.real}};
    json_open(json, "parts", '[');
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].nanos <= 0) continue;
        json_open(json, NULL, '{');
        json_string(json, "name", parts[i].name);
        json_time(json, "duration", parts[i].nanos);
        json_close(json, '}');
        parts[COUNT_OF(parts) - 1].nanos -= parts[i].nanos;
    }
    json_close(json, ']');
}

static void write_evacuation(Json *json, const Evacuation *evacuation) {
    json_number(json, "copied", (int64_t)evacuation->copied);
    json_number(json, "promoted", (int64_t)evacuation->promoted);
    json_number(json, "cards", (int64_t)evacuation->cards);
    json_number(json, "workers", evacuation->workers);
    json_number(json, "tenuringAge", sizing.tenuring_threshold);
    json_flag(json, "failed", evacuation->has_failed);
    int count = AGE_COUNT;
    while (count && !evacuation->survived[count - 1]) count--;
    json_open(json, "ages", '[');
    for (int age = 0; age < count; age++) json_number(json, NULL, (int64_t)evacuation->survived[age]);
    json_close(json, ']');
}

static void write_pause(const Pause *pause) {
    static const char *const kinds[PAUSE_KIND_COUNT] = {
        [PAUSE_YOUNG] = "young",    [PAUSE_CONCURRENT_START] = "concurrent start", [PAUSE_MIXED] = "mixed",
        [PAUSE_FULL] = "full",      [PAUSE_INITIAL_MARK] = "initial mark",         [PAUSE_REMARK] = "remark",
        [PAUSE_CLEANUP] = "cleanup"};
    Json *json = record_open_at(LIST_PAUSES, moment_at(pause->start.real));
    json_number(json, "gc", pause->id);
    json_string(json, "kind", kinds[pause->kind]);
    json_string(json, "cause", pause->cause);
    json_time(json, "duration", pause->spent.real);
    write_usage(json, "before", &pause->before);
    write_usage(json, "after", &pause->after);
    write_parts(json, pause);
    if (pause_evacuates(pause)) write_evacuation(json, &pause->evacuation);
    record_close(json);
}

static void write_collection_set(void) {
    if (collection_set.groups.length && list_has_room(LIST_COLLECTION_SETS, true)) {
        Json *json = record_open_at(LIST_COLLECTION_SETS, collection_set.chosen);
        json_number(json, "gc", pause_id);
        json_time(json, "budget", MAXIMUM(collection_set.budget_nanos, 0));
        json_enclose(json, "groups", "[]", buffer_text(&collection_set.groups));
        record_close(json);
    }
    collection_set.groups.length = 0;
}

void record_pause_begin(const PauseBeganEvent *event) {
    pause_id = event->pause->id;
    is_in_pause = true;
    note_usage(event->pause->before);
    heap_states_add("before", recording.totals.pauses, pause_id, false);
}

uint32_t latest_pause_id(void) { return pause_id; }
bool recording_is_in_pause(void) { return is_in_pause; }

void record_pause_end(const PauseEndedEvent *event) {
    const Pause *pause = event->pause;
    is_in_pause = false;
    write_collection_set();
    bool is_notable = pause->kind == PAUSE_FULL || pause->spent.real > recording.totals.longest_pause / 4 * 3;
    if (is_notable ? list_has_room(LIST_PAUSES, true) : list_takes_turn(LIST_PAUSES, recording.totals.pauses))
        write_pause(pause);
    heap_states_add("after", recording.totals.pauses++, pause->id, pause->kind == PAUSE_CLEANUP);
    recording.totals.pause_nanos += pause->spent.real;
    recording.totals.longest_pause = MAXIMUM(recording.totals.longest_pause, pause->spent.real);
    recording.totals.promoted += (int64_t)pause->evacuation.promoted;
    objects_note_pause(pause->id);
    sites_note_pause(pause_evacuates(pause));
}

void record_phase(const PhaseEndedEvent *event) {
    static const char *const names[] = {
#define AS_NAME(name, unified, classic) unified,
        CYCLE_PHASES(AS_NAME)
#undef AS_NAME
    };
    const PhaseRecord *phase = event->record;
    if (phase->phase != PHASE_WHOLE) recording.totals.concurrent_nanos += phase->spent.real;
    if (phase->phase == PHASE_SWEEP || phase->phase == PHASE_REBUILD)
        heap_states_add("phase", recording.totals.pauses, phase->cycle_id, false);
    if (!list_has_room(LIST_PHASES, true)) return;
    Json *json = record_open_at(LIST_PHASES, moment_at(phase->start.real));
    json_number(json, "gc", phase->cycle_id);
    json_string(json, "name", names[phase->phase]);
    json_time(json, "duration", phase->spent.real);
    record_close(json);
}

void record_group(const GroupConsideredEvent *event) {
    Json *json = &collection_set.groups;
    json->arena = &recording.arena;
    collection_set.chosen = moment_now();
    collection_set.budget_nanos = event->budget_nanos;
    json_open(json, NULL, '{');
    json_number(json, "group", event->group);
    json_open(json, "regions", '[');
    FOR_EACH_REGION (region)
        if (remembered_group_of(region) == event->group) json_number(json, NULL, region - heap.regions);
    json_close(json, ']');
    json_number(json, "live", (int64_t)event->live_bytes);
    json_number(json, "garbage", (int64_t)event->garbage_bytes);
    json_number(json, "cards", (int64_t)event->cards);
    json_time(json, "predicted", event->predicted_nanos);
    json_boolean(json, "taken", event->is_taken);
    json_string(json, "why", event->why);
    json_close(json, '}');
}

void pauses_finish_recording(void) {
    note_usage(heap_usage());
    memset(&collection_set, 0, sizeof collection_set);
}
