// Pauses, concurrent phases, G1's choices, and pictures of the heap around them.
#include "gc/collector.h"
#include "gc/remembered_sets.h"
#include "gc/sizing.h"
#include "gc/spaces.h"
#include "recorder/objects.h"

#include <stdlib.h>

#define STATES_BUDGET (6 * MIB)
#define LISTED_CARDS 512
// Reading all remembered sets of a larger heap would lengthen its pauses, so that is done once in a cycle.
#define SMALL_HEAP (128 * MIB)

typedef struct {
    int64_t pause; // counted from the start of the recording
    Text json;     // on the C heap
} State;

// Past the budget every second state is dropped, and from then on only half as many are taken.
static struct {
    VECTOR(State) kept;
    size_t size;
    int thinnings;
    int64_t dropped;
} states;

// That of the present pause. It is written at the end, since no record may stay open between events.
static struct {
    Moment chosen;
    int64_t budget_nanos;
    Json groups;
} collection_set;

static uint32_t pause_id;
static bool is_in_pause;

// ---- States

static int64_t percent_of_region(size_t bytes) {
    return (int64_t)((MINIMUM(bytes, heap.region_size) * 100 + heap.region_size - 1) / heap.region_size);
}

// Young regions have dirty cards too, which nobody reads or cleans.
static int64_t dirty_card_count(const Region *region) {
    static_assert(CARD_DIRTY == 1, "cards are added up");
    int64_t count = 0;
    const uint64_t *words = (const uint64_t *)card_of(region->start);
    for (size_t i = 0; region_is_old(region) && i < heap.region_size / CARD_SIZE / 8; i++)
        count += __builtin_popcountl(words[i]);
    return count;
}

static void write_cards(Json *json) {
    int64_t total = 0;
    json_open(json, "dirty", '[');
    FOR_EACH_REGION (region) {
        int64_t count = dirty_card_count(region);
        json_number(json, NULL, count);
        total += count;
    }
    json_close(json, ']');
    if (total > LISTED_CARDS) return;
    json_open(json, "cards", '[');
    FOR_EACH_REGION (region) {
        if (!dirty_card_count(region)) continue;
        json_open(json, NULL, '{');
        json_number(json, "region", region - heap.regions);
        json_open(json, "dirty", '[');
        for (size_t card = 0; card < heap.region_size / CARD_SIZE; card++)
            if (card_of(region->start)[card] == CARD_DIRTY) json_number(json, NULL, (int64_t)card);
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_regions(Json *json) {
    Buffer roles = {.arena = &recording.scratch};
    FOR_EACH_REGION (region)
        buffer_append_byte(
            &roles, region->kind == REGION_HUMONGOUS && region->head != region ? 'h' : "FESOH"[region->kind]);
    json_text(json, "roles", buffer_text(&roles));
    json_open(json, "used", '[');
    FOR_EACH_REGION (region)
        json_number(
            json, NULL,
            region->kind == REGION_FREE ? 0 : percent_of_region(region_used(region) - region->dead_bytes));
    json_close(json, ']');
    if (!whole_heap_marked_at) return;
    json_open(json, "live", '[');
    FOR_EACH_REGION (region)
        json_number(json, NULL, region->kind == REGION_OLD ? percent_of_region(region->live_bytes) : 0);
    json_close(json, ']');
}

static void write_remembered_set(Json *json, int group) {
    json_open(json, NULL, '{');
    json_number(json, "group", group);
    json_number(json, "cards", (int64_t)remembered_set_size(group));
    json_open(json, "from", '[');
    FOR_EACH_REGION (region) {
        const uint64_t *words = &remembered_sets.cards[group][card_index(region->start) / 64];
        uint64_t any = 0;
        for (size_t i = 0; i < heap.region_size / CARD_SIZE / 64; i++) any |= words[i];
        if (any) json_number(json, NULL, region - heap.regions);
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void write_remembered_sets(Json *json, bool are_just_built) {
    if (!remembered_sets.groups) return;
    json_open(json, "groups", '[');
    FOR_EACH_REGION (region) json_number(json, NULL, remembered_group_of(region));
    json_close(json, ']');
    if (!are_just_built && (size_t)(heap.touched_end - heap.regions) * heap.region_size > SMALL_HEAP) return;
    json_open(json, "rememberedSets", '[');
    for (int group = 1; group <= GROUP_LIMIT; group++)
        if (remembered_sets.cards[group]) write_remembered_set(json, group);
    json_close(json, ']');
}

static void write_free_lists(Json *json) {
    json_open(json, "freeLists", '[');
    for (int list = 0; list < FREE_LIST_COUNT; list++) {
        FreeListUsage usage = free_list_usage(list);
        if (!usage.count) continue;
        json_open(json, NULL, '{');
        json_number(json, "size", (int64_t)usage.smallest_hole);
        json_number(json, "holes", (int64_t)usage.count);
        json_number(json, "bytes", (int64_t)usage.bytes);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static bool is_kept(int64_t pause) { return pause % (1L << states.thinnings) == 0; }

// The first pause's are always kept.
static void thin_out(void) {
    states.thinnings++;
    uint32_t count = 0;
    for (const State *state = states.kept.items; state < states.kept.items + states.kept.count; state++) {
        if (is_kept(state->pause)) {
            states.kept.items[count++] = *state;
            continue;
        }
        states.size -= state->json.length;
        states.dropped++;
        free((void *)state->json.bytes);
    }
    states.kept.count = count;
}

// Outside a pause, other threads may be claiming regions: the picture can then be a little behind.
static void record_state(const char *when, int64_t pause, int64_t gc, bool has_new_sets) {
    states.dropped += !is_kept(pause);
    if (!is_kept(pause)) return;
    Json json = {.arena = &recording.scratch};
    json_time(&json, "t", states.kept.count ? os_uptime_nanos() : recording.began_at);
    json_number(&json, "step", recording.totals.steps);
    json_string(&json, "when", when);
    json_optional(&json, "gc", gc);
    mutex_lock(&heap.lock);
    write_regions(&json);
    write_cards(&json);
    write_remembered_sets(&json, has_new_sets);
    if (collector == &cms_collector) write_free_lists(&json);
    mutex_unlock(&heap.lock);
    Text copy = {memcpy(os_allocate(json.length), json.bytes, json.length), json.length};
    VECTOR_PUSH(&recording.arena, &states.kept, (State){pause, copy});
    if ((states.size += copy.length) > STATES_BUDGET && pause) thin_out();
}

static void note_usage(HeapUsage usage) {
    recording.totals.peak_heap = MAXIMUM(recording.totals.peak_heap, (int64_t)usage_total(&usage).used);
}

void heap_states_begin_recording(void) { record_state("start", 0, NO_ID, false); }

void heap_states_finish_recording(void) {
    note_usage(heap_usage());
    record_state("end", 0, NO_ID, false);
    for (const State *state = states.kept.items; state < states.kept.items + states.kept.count; state++) {
        Json *json = record_open(LIST_HEAPS);
        buffer_append_text(json, state->json);
        record_close(json);
        free((void *)state->json.bytes);
    }
    if (states.dropped)
        recording_omit("heaps", states.dropped,
                       phrase("The regions are shown around one pause in %ld.", 1L << states.thinnings));
    memset(&states, 0, sizeof states);
    memset(&collection_set, 0, sizeof collection_set);
}

// ---- Pauses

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
    record_state("before", recording.totals.pauses, pause_id, false);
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
    record_state("after", recording.totals.pauses++, pause->id, pause->kind == PAUSE_CLEANUP);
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
        record_state("phase", recording.totals.pauses, phase->cycle_id, false);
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
