#include "base/table.h"

#include "base/os.h"

#include <stdlib.h>

#define FIRST_CAPACITY 16U

void *table_find(const Table *table, uint32_t hash, TableMatch *matches, const void *key) {
    if (table->count == 0) return NULL;
    uint32_t mask = table->capacity - 1;
    for (uint32_t index = hash & mask; table->slots[index].item; index = (index + 1) & mask) {
        const TableSlot *slot = &table->slots[index];
        if (slot->hash == hash && matches(slot->item, key)) return slot->item;
    }
    return NULL;
}

static void place(Table *table, TableSlot slot) {
    uint32_t mask = table->capacity - 1;
    uint32_t index = slot.hash & mask;
    while (table->slots[index].item) index = (index + 1) & mask;
    table->slots[index] = slot;
}

static void grow(Table *table) {
    Table old = *table;
    table->capacity = MAXIMUM(old.capacity * 2, FIRST_CAPACITY);
    table->slots = os_allocate(table->capacity * sizeof(TableSlot));
    for (uint32_t index = 0; index < old.capacity; index++)
        if (old.slots[index].item) place(table, old.slots[index]);
    free(old.slots);
}

void table_insert(Table *table, uint32_t hash, void *item) {
    if (table->count >= table->capacity / 4 * 3) grow(table);
    place(table, (TableSlot){item, hash});
    table->count++;
}

void table_remove(Table *table, uint32_t hash, const void *item) {
    if (table->count == 0) return;
    uint32_t mask = table->capacity - 1;
    uint32_t hole = hash & mask;
    for (; table->slots[hole].item != item; hole = (hole + 1) & mask)
        if (!table->slots[hole].item) return;
    // Later items whose probe passed through the hole move back into it, so there are no tombstones.
    for (uint32_t index = (hole + 1) & mask; table->slots[index].item; index = (index + 1) & mask) {
        if (((index - table->slots[index].hash) & mask) < ((index - hole) & mask)) continue;
        table->slots[hole] = table->slots[index];
        hole = index;
    }
    table->slots[hole] = (TableSlot){0};
    table->count--;
}

void *table_next(const Table *table, uint32_t *position) {
    while (*position < table->capacity) {
        void *item = table->slots[(*position)++].item;
        if (item) return item;
    }
    return NULL;
}

void table_release(Table *table) {
    free(table->slots);
    *table = (Table){0};
}
