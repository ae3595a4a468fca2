// The lists and their budgets, and the table of entries.
#include "recorder/recording.h"

Recording recording;

const ListInfo list_info[] = {
#define AS_INFO(name, key, budget) {key, (budget)*KIB},
    LISTS(AS_INFO)
#undef AS_INFO
};

static size_t list_size(List list) {
    return recording.lists[list].packed_size + recording.lists[list].json.length;
}

bool list_has_room(List list, bool is_notable) {
    uint32_t budget = list_info[list].budget;
    bool has_room = !budget || list_size(list) < (is_notable ? budget : budget / 4 * 3);
    recording.lists[list].left_out += !has_room;
    return has_room;
}

bool list_takes_turn(List list, int64_t number) {
    int sixteenths = (int)(list_size(list) / (list_info[list].budget / 16));
    bool is_due = sixteenths < 8 || number % (4 << (sixteenths - 8)) == 0;
    recording.lists[list].left_out += !is_due;
    return is_due && list_has_room(list, false);
}

Json *record_open(List list) {
    Records *records = &recording.lists[list];
    records->count++;
    if (!records->json.arena) records->json = json_with_room(&recording.arena, 2 * BATCH_SIZE);
    recording.has_batch |= records->json.length > BATCH_SIZE;
    json_open(&records->json, NULL, '{');
    return &records->json;
}

Json *record_open_at(List list, Moment moment) {
    Json *json = record_open(list);
    json_time(json, "t", moment.nanos);
    json_number(json, "step", moment.step);
    return json;
}

Json *record_now(List list) { return list_has_room(list, true) ? record_open_at(list, moment_now()) : NULL; }

void recording_omit(const char *what, int64_t count, const char *why) {
    Json *json = &recording.omissions;
    json->arena = &recording.arena;
    json_open(json, NULL, '{');
    json_string(json, "what", what);
    json_optional(json, "count", count);
    json_string(json, "why", why);
    json_close(json, '}');
}

const char *phrase(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_format_list(&recording.scratch, format, arguments);
    va_end(arguments);
    return text;
}

// ---- Entries

typedef struct Entry {
    uint64_t key;
    EntryKind kind;
    uint64_t contents[];
} Entry;

static uint32_t hash_of(EntryKind kind, uint64_t key) {
    return hash_word(key ^ key >> 29 ^ (uint64_t)kind << 20);
}

static bool is_same_entry(const void *item, const void *wanted) {
    const Entry *a = item, *b = wanted;
    return a->key == b->key && a->kind == b->kind;
}

static Entry *find(EntryKind kind, uint64_t key) {
    return table_find(&recording.entries, hash_of(kind, key), is_same_entry, &(Entry){key, kind});
}

void *entry_find(EntryKind kind, uint64_t key) {
    Entry *entry = find(kind, key);
    return entry ? entry->contents : NULL;
}

void *entry_of(EntryKind kind, uint64_t key, size_t size) {
    Entry *entry = find(kind, key);
    if (entry) return entry->contents;
    typeof(*recording.retired_entries) *retired = &recording.retired_entries[kind];
    entry = retired->count ? retired->items[--retired->count]
                           : arena_allocate(&recording.arena, sizeof *entry + size);
    *entry = (Entry){key, kind};
    table_insert(&recording.entries, hash_of(kind, key), entry);
    return entry->contents;
}

void *entry_retire(EntryKind kind, uint64_t key) {
    Entry *entry = find(kind, key);
    if (!entry) return NULL;
    entry_forget(kind, key);
    VECTOR_PUSH(&recording.arena, &recording.retired_entries[kind], entry);
    return entry->contents;
}

void entry_forget(EntryKind kind, uint64_t key) {
    Entry *entry = find(kind, key);
    if (entry) table_remove(&recording.entries, hash_of(kind, key), entry);
}
