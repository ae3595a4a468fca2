// The table of interned strings. Entries stay where they are, so a young collection can go straight to the
// few that it moves; buckets chain through them.
#include "objects/string_contents.h"

#include "base/events.h"
#include "gc/heap.h"
#include "objects/objects.h"

#include <stdlib.h>

#define FIRST_CAPACITY 2048

typedef struct {
    Ref string; // null in a free entry
    uint32_t hash;
    uint32_t next;       // in the bucket, or among the free entries
    uint32_t next_young; // among the entries whose strings are young
} Entry;

// Entry 0 is not used: it ends every chain.
static struct {
    Mutex lock;
    Entry *entries;
    uint32_t *buckets;
    uint32_t used, capacity; // of entries; there are as many buckets
    uint32_t first_free, first_young;
} table;

static ImmortalStrings immortals;

static uint32_t *bucket_of(uint32_t hash) { return &table.buckets[hash & (table.capacity - 1)]; }

static void link_entry(uint32_t index) {
    uint32_t *bucket = bucket_of(table.entries[index].hash);
    table.entries[index].next = *bucket;
    *bucket = index;
}

// Only when no entry is free.
static void resize(uint32_t capacity) {
    table.capacity = capacity;
    table.entries = os_reallocate(table.entries, capacity * sizeof(Entry));
    free(table.buckets);
    table.buckets = os_allocate(capacity * sizeof(uint32_t));
    for (uint32_t index = 1; index < table.used; index++) link_entry(index);
}

static void note_if_young(uint32_t index) {
    if (!heap_is_young(ref_decode(table.entries[index].string))) return;
    table.entries[index].next_young = table.first_young;
    table.first_young = index;
}

static void add(Object *string, uint32_t hash) {
    uint32_t index = table.first_free;
    if (index) {
        table.first_free = table.entries[index].next;
    } else {
        if (table.used == table.capacity) resize(table.capacity * 2);
        index = table.used++;
    }
    table.entries[index] = (Entry){.string = ref_encode(string), .hash = hash};
    link_entry(index);
    note_if_young(index);
}

static void sweep_entry(uint32_t index, WeakUpdate *update) {
    Entry *entry = &table.entries[index];
    if (update(&entry->string)) {
        note_if_young(index);
        return;
    }
    uint32_t *link = bucket_of(entry->hash);
    while (*link != index) link = &table.entries[*link].next;
    *link = entry->next;
    *entry = (Entry){.next = table.first_free};
    table.first_free = index;
}

static void sweep(WeakUpdate *update, bool young_only) {
    uint32_t young = table.first_young;
    table.first_young = 0;
    if (young_only) {
        for (uint32_t next; young; young = next) {
            next = table.entries[young].next_young;
            sweep_entry(young, update);
        }
        return;
    }
    for (uint32_t index = 1; index < table.used; index++)
        if (table.entries[index].string.bits) sweep_entry(index, update);
}

void strings_initialize(void) {
    if (table.used) return;
    table.used = 1;
    resize(FIRST_CAPACITY);
    heap_add_weak_table(sweep);
}

static Text as_text(StringContents contents) { return (Text){(const char *)contents.bytes, contents.size}; }

static bool has_contents(Ref string, StringContents contents) {
    StringContents other = string_contents(ref_decode(string));
    return other.coder == contents.coder && text_equal(as_text(other), as_text(contents));
}

void strings_adopt(ImmortalStrings strings) { immortals = strings; }

void strings_index_immortal(ImmortalString *entries, uint32_t mask, const Object *string) {
    uint32_t hash = text_hash(as_text(string_contents(string))), position = hash;
    while (entries[position & mask].string.bits) position++;
    entries[position & mask] = (ImmortalString){ref_encode(string), hash};
}

static Object *find_immortal(StringContents contents, uint32_t hash) {
    for (uint32_t position = hash; immortals.entries; position++) {
        ImmortalString entry = immortals.entries[position & immortals.mask];
        if (!entry.string.bits || (entry.hash == hash && has_contents(entry.string, contents)))
            return ref_decode(entry.string);
    }
    return NULL;
}

static Object *find(StringContents contents, uint32_t hash) {
    for (uint32_t index = *bucket_of(hash); index; index = table.entries[index].next) {
        const Entry *entry = &table.entries[index];
        if (entry->hash == hash && has_contents(entry->string, contents))
            return heap_load_weak(&entry->string);
    }
    return NULL;
}

// Returns the string with those contents; if there is none, adds `candidate` unless that is NULL.
static Object *find_or_add(StringContents contents, uint32_t hash, Object *candidate) {
    Object *found = find_immortal(contents, hash);
    if (found) return found;
    mutex_lock(&table.lock);
    found = find(contents, hash);
    if (!found && candidate) add(found = candidate, hash);
    mutex_unlock(&table.lock);
    return found;
}

Object *string_intern_text(Thread *thread, Text text) {
    SCOPED_ARENA(arena);
    StringContents contents = string_contents_of_text(&arena, text);
    uint32_t hash = text_hash(as_text(contents));
    Object *found = find_or_add(contents, hash, NULL);
    Object *string = found ? NULL : string_with_contents(thread, contents);
    if (string) found = find_or_add(contents, hash, string);
    if (found) EVENT(StringInterned, found, .is_new = found == string, .is_literal = true);
    return found;
}

Object *string_intern(UNUSED Thread *thread, Handle string) {
    StringContents contents = string_contents(handle_get(string));
    uint32_t hash = text_hash(as_text(contents));
    bool is_new = event_has_listener[EVENT_StringInterned] && !find_or_add(contents, hash, NULL);
    Object *found = find_or_add(contents, hash, handle_get(string));
    EVENT(StringInterned, found, .is_new = is_new);
    return found;
}

size_t strings_interned_count(void) {
    size_t count = 0;
    for (uint32_t i = 0; immortals.entries && i <= immortals.mask; i++)
        count += immortals.entries[i].string.bits != 0;
    for (uint32_t index = 1; index < table.used; index++) count += table.entries[index].string.bits != 0;
    return count;
}

bool string_is_interned(Object *string) {
    StringContents contents = string_contents(string);
    return find_or_add(contents, text_hash(as_text(contents)), NULL) == string;
}

StringTableSize strings_visit_interned(StringVisitor *visit, void *context) {
    StringTableSize size = {table.capacity, sizeof *table.buckets, sizeof(Entry), 0};
    for (uint32_t bucket = 0; bucket < table.capacity; bucket++) {
        size_t length = 0;
        for (uint32_t index = table.buckets[bucket]; index; index = table.entries[index].next, length++)
            visit(ref_decode(table.entries[index].string), context);
        size.longest_chain = MAXIMUM(size.longest_chain, length);
    }
    return size;
}

void strings_visit_immortal(StringVisitor *visit, void *context) {
    for (uint32_t index = 0; immortals.entries && index <= immortals.mask; index++)
        if (immortals.entries[index].string.bits) visit(ref_decode(immortals.entries[index].string), context);
}
