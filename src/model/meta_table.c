#include "model/meta_table.h"

#define FIRST_CAPACITY 8

static void put(MetaSlots *slots, uint64_t entry) {
    uint32_t position = (uint32_t)(entry >> 32);
    while (slots->entries[position & slots->mask]) position++;
    atomic_store_explicit(&slots->entries[position & slots->mask], entry, memory_order_release);
    slots->count++;
}

static MetaSlots *grow(MetaArena *arena, const MetaSlots *old) {
    uint32_t capacity = old ? 2 * (old->mask + 1) : FIRST_CAPACITY;
    MetaSlots *slots = metaspace_allocate(arena, sizeof *slots + capacity * sizeof(uint64_t));
    slots->mask = capacity - 1;
    for (uint32_t position = 0; old && position <= old->mask; position++)
        if (old->entries[position]) put(slots, old->entries[position]);
    return slots;
}

void meta_table_insert(MetaArena *arena, MetaTable *table, uint32_t hash, void *item) {
    MetaSlots *slots = table->slots;
    if (!slots || 4 * slots->count > 3 * slots->mask) table->slots = slots = grow(arena, slots);
    put(slots, (uint64_t)hash << 32 | narrow_pointer(item));
}

// Starting at a free entry, each is put in again after all that its probe has to pass.
void meta_table_filter(MetaTable *table, bool (*is_wanted)(const void *item)) {
    MetaSlots *slots = table->slots;
    if (!slots) return;
    uint32_t start = 0;
    while (slots->entries[start]) start++;
    for (uint32_t position = start + 1; position <= start + slots->mask; position++) {
        uint64_t entry = slots->entries[position & slots->mask];
        if (!entry) continue;
        atomic_store_explicit(&slots->entries[position & slots->mask], 0, memory_order_relaxed);
        slots->count--;
        if (is_wanted(widen_pointer((uint32_t)entry))) put(slots, entry);
    }
}

void *meta_table_next(const MetaTable *table, uint32_t *position) {
    const MetaSlots *slots = table->slots;
    while (slots && *position <= slots->mask) {
        uint64_t entry = slots->entries[(*position)++];
        if (entry) return widen_pointer((uint32_t)entry);
    }
    return NULL;
}
