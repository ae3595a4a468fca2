// A hash set of pointers, with open addressing. A zeroed Table is empty. Threads: the owner locks.
#pragma once

#include "base/common.h"

typedef struct {
    void *item; // NULL where the slot is free
    uint32_t hash;
} TableSlot;

typedef struct {
    TableSlot *slots;
    uint32_t count, capacity;
} Table;

typedef bool TableMatch(const void *item, const void *key);

// For a table whose items are their own keys.
static inline bool is_same_pointer(const void *item, const void *key) { return item == key; }

void *table_find(const Table *table, uint32_t hash, TableMatch *matches, const void *key);
void table_insert(Table *table, uint32_t hash, void *item);
void table_remove(Table *table, uint32_t hash, const void *item);
// Iterates: start with *position at zero; NULL ends it. The table must not change meanwhile.
void *table_next(const Table *table, uint32_t *position);
void table_release(Table *table);

static inline uint32_t hash_word(uint64_t word) { return (uint32_t)(word * 0x9E3779B97F4A7C15ULL >> 32); }
