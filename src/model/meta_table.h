// A hash set of things in metaspace, itself in metaspace, that never shrinks. A zeroed one is empty.
//
// Threads: finding takes no lock, and sees each item as it was when inserted. The owner keeps writers apart.
// A table that is outgrown stays where it is, for the readers that are still in it.
#pragma once

#include "base/address_map.h"
#include "base/table.h"
#include "model/metaspace.h"

typedef struct {
    uint32_t mask, count;
    _Atomic uint64_t entries[]; // the hash above a narrow pointer; zero where free
} MetaSlots;

typedef struct {
    MetaSlots *_Atomic slots;
} MetaTable;

static inline void *meta_table_find(const MetaTable *table, uint32_t hash, TableMatch *matches,
                                    const void *key) {
    MetaSlots *slots = table->slots;
    if (!slots) return NULL;
    for (uint32_t position = hash;; position++) {
        uint64_t entry = slots->entries[position & slots->mask];
        void *item = widen_pointer((uint32_t)entry);
        if (!item || (entry >> 32 == hash && matches(item, key))) return item;
    }
}

void meta_table_insert(MetaArena *arena, MetaTable *table, uint32_t hash, void *item);

// Removes the items that are not wanted. Only in a pause.
void meta_table_filter(MetaTable *table, bool (*is_wanted)(const void *item));

// Iterates: start with *position at zero; NULL ends it. The table must not change meanwhile.
void *meta_table_next(const MetaTable *table, uint32_t *position);
