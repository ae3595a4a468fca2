#include "cache/store.h"

#include "base/checksum.h"
#include "base/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MAGIC "CarafeWC"
#define LARGEST_RECORD (16 * MIB - 1)
// A record goes when so many files in a row were written by runs that did not read it.
#define AGE_LIMIT 16
#define WRITE_SIZE MIB

// Probed linearly from the key. A free one has no offset.
typedef struct Slot {
    uint64_t key;
    uint32_t offset;
    uint32_t size : 24, age : 8;
} Slot;

typedef struct NewRecord {
    Slot slot;
    uint64_t checksum;
    uint8_t bytes[];
} NewRecord;

static uint64_t header_checksum(const StoreHeader *header) {
    return checksum(header, offsetof(StoreHeader, checksum), 0);
}

// ---- Reading

static bool read_at(const Store *store, void *bytes, size_t size, size_t position) {
    return position + size <= store->size &&
           pread(store->file, bytes, size, (off_t)position) == (ssize_t)size;
}

static bool read_index(Store *store) {
    StoreHeader *header = &store->header;
    if (!read_at(store, header, sizeof *header, 0) ||
        memcmp(header->magic, MAGIC, sizeof header->magic) != 0 ||
        header->checksum != header_checksum(header) || header->program[sizeof header->program - 1] ||
        header->slot_count > store->size / sizeof(Slot))
        return false;
    store->slots = os_allocate(header->slot_count * sizeof(Slot));
    store->is_used = os_allocate(header->slot_count);
    return read_at(store, store->slots, header->slot_count * sizeof(Slot), sizeof *header);
}

bool store_open(Store *store, int file) {
    *store = (Store){.file = file, .size = (size_t)MAXIMUM(lseek(file, 0, SEEK_END), 1)};
    if (read_index(store)) return true;
    store_close(store);
    return false;
}

void store_close(Store *store) {
    if (store->size) close(store->file);
    free(store->slots);
    free((void *)store->is_used);
    *store = (Store){0};
}

static uint32_t first_slot(uint64_t key, uint32_t count) { return (uint32_t)((key >> 32) * count >> 32); }

static bool find_slot(const Store *store, uint64_t key, uint32_t *number, Slot *slot) {
    enum { PROBE_LIMIT = 256 }; // more only in a damaged file
    uint32_t count = store->header.slot_count;
    *number = first_slot(key, count);
    for (uint32_t left = MINIMUM(count, PROBE_LIMIT); left > 0; left--) {
        *slot = store->slots[*number];
        if (!slot->offset || slot->key == key) return slot->offset != 0;
        if (++*number == count) *number = 0;
    }
    return false;
}

static Record read_slot(const Store *store, Arena *arena, Slot slot) {
    size_t size = sizeof(uint64_t) + slot.size;
    uint64_t *copy = arena_allocate_raw(arena, size);
    bool is_sound = read_at(store, copy, size, slot.offset) &&
                    *copy == checksum(copy + 1, slot.size, slot.key ^ store->header.build);
    return is_sound ? (Record){copy + 1, slot.size, false} : (Record){.is_damaged = true};
}

Record store_read(const Store *store, Arena *arena, uint64_t key) {
    uint32_t number;
    Slot slot;
    if (!find_slot(store, key, &number, &slot)) return (Record){0};
    atomic_store_explicit(&store->is_used[number], true, memory_order_relaxed);
    return read_slot(store, arena, slot);
}

// ---- Writing

static bool has_key(const void *record, const void *key) {
    return ((const NewRecord *)record)->slot.key == *(const uint64_t *)key;
}

static void add(StoreWriter *writer, uint64_t key, const void *bytes, size_t size, uint8_t age) {
    size_t room = 2 * sizeof(Slot) + sizeof(uint64_t) + size;
    if (table_find(&writer->keys, (uint32_t)key, has_key, &key)) return;
    if (size > LARGEST_RECORD || writer->size + room > MINIMUM(writer->size_limit, GIB)) {
        writer->left_out += age == 0;
        return;
    }
    NewRecord *record = arena_allocate_raw(writer->arena, sizeof *record + size);
    *record = (NewRecord){{.key = key, .size = size, .age = age}, checksum(bytes, size, key ^ writer->build)};
    memcpy(record->bytes, bytes, size);
    writer->size += room;
    table_insert(&writer->keys, (uint32_t)key, record);
    VECTOR_PUSH(writer->arena, &writer->records, record);
}

void store_add(StoreWriter *writer, uint64_t key, const void *bytes, size_t size) {
    add(writer, key, bytes, size, 0);
}

void store_carry_over(StoreWriter *writer, const Store *old, const Store *read) {
    uint32_t count = old->header.slot_count;
    uint8_t *ages = arena_allocate_raw(writer->arena, count);
    for (uint32_t number = 0, other; number < count; number++) {
        Slot slot = old->slots[number], same;
        ages[number] = !slot.offset ? AGE_LIMIT
                       : find_slot(read, slot.key, &other, &same) && read->is_used[other]
                           ? 0
                           : MINIMUM(slot.age + 1, AGE_LIMIT);
    }
    for (uint8_t age = 0; age < AGE_LIMIT; age++) {
        for (uint32_t number = 0; number < count; number++) {
            if (ages[number] != age) continue;
            SCOPED_ARENA(arena);
            Slot slot = old->slots[number];
            Record record = read_slot(old, &arena, slot);
            if (record.bytes) add(writer, slot.key, record.bytes, record.size, age);
        }
    }
}

bool store_write(StoreWriter *writer, int file, const char *program) {
    table_release(&writer->keys);
    uint32_t count = writer->records.count;
    StoreHeader header = {MAGIC, writer->build, count + count / 2 + 1, count, writer->left_out, "", 0};
    strncpy(header.program, program, sizeof header.program - 1);
    header.checksum = header_checksum(&header);
    Slot *slots = ARENA_NEW(writer->arena, Slot, header.slot_count);
    size_t offset = sizeof header + header.slot_count * sizeof(Slot);
    for (uint32_t i = 0; i < count; i++) {
        Slot slot = writer->records.items[i]->slot;
        uint32_t number = first_slot(slot.key, header.slot_count);
        while (slots[number].offset) number = (number + 1) % header.slot_count;
        slot.offset = (uint32_t)offset;
        slots[number] = slot;
        offset += sizeof(uint64_t) + slot.size;
    }
    FILE *out = ftruncate(file, 0) == 0 && lseek(file, 0, SEEK_SET) == 0 ? fdopen(dup(file), "w") : NULL;
    if (!out) return false;
    setvbuf(out, arena_allocate_raw(writer->arena, WRITE_SIZE), _IOFBF, WRITE_SIZE);
    fwrite(&header, sizeof header, 1, out);
    fwrite(slots, sizeof(Slot), header.slot_count, out);
    for (uint32_t i = 0; i < count; i++) {
        const NewRecord *record = writer->records.items[i];
        fwrite(&record->checksum, sizeof(uint64_t) + record->slot.size, 1, out);
    }
    bool has_failed = ferror(out);
    return fclose(out) == 0 && !has_failed;
}
