// Pictures of the heap's regions, taken around pauses.
#include "gc/collector.h"
#include "gc/remembered_sets.h"
#include "gc/spaces.h"
#include "recorder/recording.h"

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
void heap_states_add(const char *when, int64_t pause, int64_t gc, bool has_new_sets) {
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

void heap_states_begin_recording(void) { heap_states_add("start", 0, NO_ID, false); }

void heap_states_finish_recording(void) {
    heap_states_add("end", 0, NO_ID, false);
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
}
