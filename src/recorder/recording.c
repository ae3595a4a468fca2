// The lists and their budgets, the parts that they end up in, and the table of entries.
#include "recorder/recording.h"

#include <libdeflate.h>
#include <stdlib.h>

// The program's end waits for the main part, while steps are slow anyway and their size is what limits them.
#define MAIN_LEVEL 1
#define STEPS_LEVEL 5
// Pages that are not written cost nothing, so a list starts large and is seldom copied.
#define FIRST_LIST_SIZE (2 * MIB)

Recording recording;

static const struct {
    char key[16];
    uint32_t budget;
} list_info[] = {
#define AS_INFO(name, key, budget) {key, (budget)*KIB},
    LISTS(AS_INFO)
#undef AS_INFO
};

bool list_has_room(List list, bool is_notable) {
    uint32_t budget = list_info[list].budget;
    bool has_room = !budget || recording.lists[list].json.length < (is_notable ? budget : budget / 4 * 3);
    recording.lists[list].left_out += !has_room;
    return has_room;
}

bool list_takes_turn(List list, int64_t number) {
    int sixteenths = (int)(recording.lists[list].json.length / (list_info[list].budget / 16));
    bool is_due = sixteenths < 8 || number % (4 << (sixteenths - 8)) == 0;
    recording.lists[list].left_out += !is_due;
    return is_due && list_has_room(list, false);
}

static Json json_with_room(Arena *arena, size_t size) {
    return (Json){arena, arena_allocate_raw(arena, size), 0, (uint32_t)size};
}

Json *record_open(List list) {
    Records *records = &recording.lists[list];
    records->count++;
    if (!records->json.arena) records->json = json_with_room(&recording.arena, FIRST_LIST_SIZE);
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

// ---- Parts

static size_t add_compressed(const char *name, Text text, int level) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(level);
    if (!compressor) fatal("no memory for compressing the recording");
    size_t bound = libdeflate_gzip_compress_bound(compressor, text.length);
    char *bytes = arena_allocate_raw(&recording.scratch, bound);
    size_t size = libdeflate_gzip_compress(compressor, text.bytes, text.length, bytes, bound);
    libdeflate_free_compressor(compressor);
    VECTOR_PUSH(&recording.arena, &recording.parts,
                (Part){arena_copy_text(&recording.arena, text_of(name)),
                       {arena_copy_text(&recording.arena, (Text){bytes, size}), size}});
    return size;
}

static void write_enclosed(Json *json, const char *key, const char brackets[2], Text contents) {
    json_open(json, key, brackets[0]);
    buffer_append_text(json, contents);
    json_close(json, brackets[1]);
}

size_t recording_add_part(const char *name, Json *elements) {
    Json json = json_with_room(&recording.scratch, elements->length + strlen("[]"));
    write_enclosed(&json, NULL, "[]", buffer_text(elements));
    elements->length = 0;
    return add_compressed(name, buffer_text(&json), STEPS_LEVEL);
}

void recording_add_main_part(Text run) {
    size_t size = run.length + 16 * KIB; // for the keys and the totals
    for (List list = 0; list < LIST_COUNT; list++) {
        const Records *records = &recording.lists[list];
        size += records->json.length;
        if (records->left_out)
            recording_omit(
                list_info[list].key, records->left_out,
                phrase("The list has room for %u KiB, so of the later entries some or all are missing.",
                       list_info[list].budget / 1024));
    }
    Json json = json_with_room(&recording.scratch, size);
    json_open(&json, NULL, '{');
    write_enclosed(&json, "run", "{}", run);
    json_open(&json, "totals", '{');
#define AS_MEMBER(field, key, divisor) json_number(&json, key, recording.totals.field / (divisor));
    TOTALS(AS_MEMBER)
#undef AS_MEMBER
    json_close(&json, '}');
    write_enclosed(&json, "leftOut", "[]", buffer_text(&recording.omissions));
    for (List list = 0; list < LIST_COUNT; list++)
        if (list != LIST_UNCAUGHT) // which belongs to `run`
            write_enclosed(&json, list_info[list].key, "[]", buffer_text(&recording.lists[list].json));
    json_close(&json, '}');
    add_compressed("main", buffer_text(&json), MAIN_LEVEL);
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
