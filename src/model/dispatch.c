#include "model/dispatch.h"

#define FIRST_CAPACITY 8

// Keeps the writers of all selector and interface tables apart.
static Mutex lock;

static bool is_same_selector(const void *item, const void *key) {
    const Selector *selector = item, *wanted = key;
    return selector->named_type == wanted->named_type && selector->method == wanted->method &&
           selector->is_special == wanted->is_special;
}

// It belongs to the named type's realm: the method's holder is a supertype, and lives at least as long.
static Selector *intern_selector(Class *named_type, Method *method, bool is_special) {
    Realm *realm = named_type->realm;
    Selector wanted = {hash_word((uint64_t)named_type->hash << 32 | method->shape->hash), is_special,
                       named_type, method};
    Selector *selector = meta_table_find(&realm->selectors, wanted.hash, is_same_selector, &wanted);
    if (selector) return selector;
    mutex_lock(&lock);
    selector = meta_table_find(&realm->selectors, wanted.hash, is_same_selector, &wanted);
    if (!selector) {
        selector = metaspace_allocate(&realm->metaspace, sizeof *selector);
        *selector = wanted;
        meta_table_insert(&realm->metaspace, &realm->selectors, wanted.hash, selector);
    }
    mutex_unlock(&lock);
    return selector;
}

Selector *selector_for(Class *named_type, Method *method) {
    return intern_selector(named_type, method, false);
}

Selector *special_selector_for(Class *named_type, Method *method) {
    return intern_selector(named_type, method, true);
}

// The word before a table's entries counts them.
static _Atomic uint64_t *entries_of(uint64_t table) { return widen_pointer((uint32_t)table); }
static uint32_t mask_of(uint64_t table) { return (uint32_t)(table >> 32); }

static uint64_t new_table(MetaArena *metaspace, uint32_t capacity) {
    uint64_t *words = metaspace_allocate(metaspace, (capacity + 1) * sizeof *words);
    return (uint64_t)(capacity - 1) << 32 | narrow_pointer(words + 1);
}

uint64_t dispatch_empty_table(void) {
    static MetaArena metaspace;
    static IMAGE_STATE uint64_t table;
    if (!table) table = new_table(&metaspace, 1);
    return table;
}

Method *dispatch_find(const Class *receiver, const Selector *selector) {
    uint64_t table = receiver->interface_table;
    for (uint32_t position = selector->hash;; position++) {
        uint64_t entry = entries_of(table)[position & mask_of(table)];
        if (!entry || (uint32_t)entry == narrow_pointer(selector))
            return widen_pointer((uint32_t)(entry >> 32));
    }
}

static void put(uint64_t table, uint64_t entry) {
    _Atomic uint64_t *entries = entries_of(table);
    uint32_t position = ((const Selector *)widen_pointer((uint32_t)entry))->hash;
    while (entries[position & mask_of(table)]) position++;
    atomic_store_explicit(&entries[position & mask_of(table)], entry, memory_order_release);
    atomic_store_explicit(&entries[-1], entries[-1] + 1, memory_order_relaxed);
}

static uint64_t table_with_room(Class *receiver) {
    uint64_t old = receiver->interface_table;
    uint32_t capacity = mask_of(old) + 1;
    if (2 * (entries_of(old)[-1] + 1) <= capacity) return old;
    uint64_t table = new_table(&receiver->realm->metaspace, MAXIMUM(2 * capacity, FIRST_CAPACITY));
    for (uint32_t position = 0; position < capacity; position++)
        if (entries_of(old)[position]) put(table, entries_of(old)[position]);
    return receiver->interface_table = table;
}

void dispatch_remember(Class *receiver, const Selector *selector, Method *target) {
    mutex_lock(&lock);
    if (!dispatch_find(receiver, selector))
        put(table_with_room(receiver), (uint64_t)narrow_pointer(target) << 32 | narrow_pointer(selector));
    mutex_unlock(&lock);
}
