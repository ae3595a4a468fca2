// A file of the warm cache: records of bytes under 64-bit keys. It never changes once it is written.
//
//   | StoreHeader | slots[slot_count] | records: a checksum, then the bytes |
//
// Invariant: whatever the file holds, a reader gets either the bytes that this build wrote under that key, or
// nothing. Records are copied before they are checked, so that holds even if the file changes meanwhile.
//
// Threads: any may read a Store; a StoreWriter has one.
#pragma once

#include "base/arena.h"
#include "base/table.h"

typedef struct {
    char magic[8];
    uint64_t build;
    uint32_t slot_count, record_count;
    char program[96];  // for people; terminated
    uint64_t checksum; // of the above
} StoreHeader;

// A zeroed one is empty.
typedef struct {
    const uint8_t *bytes;
    size_t size;
    StoreHeader header;
    _Atomic bool *is_used; // for each slot
} Store;

// False, leaving it empty, unless the bytes start like a store. They must outlive it.
bool store_open(Store *store, const void *bytes, size_t size);
void store_close(Store *store);
size_t store_index_size(const Store *store); // all that precedes the records

typedef struct {
    const void *bytes; // 8-aligned; NULL if there is no such record
    uint32_t size;
    bool is_damaged; // there was one
} Record;

Record store_read(const Store *store, Arena *arena, uint64_t key);

// Set `arena`, zero the rest.
typedef struct {
    Arena *arena;
    uint64_t build;
    size_t size, size_limit; // of the file; records past the limit are left out
    Table keys;
    VECTOR(struct NewRecord *) records;
} StoreWriter;

// Copies the bytes. The first record under a key stays.
void store_add(StoreWriter *writer, uint64_t key, const void *bytes, size_t size);
// Adds the sound records of an older file, the most recently used first, and leaves out those that have long
// gone unused. `read` is the store that this run has read, which may be older still.
void store_carry_over(StoreWriter *writer, const Store *old, const Store *read);
// Writes the file from its start, and ends the writer.
[[nodiscard]] bool store_write(StoreWriter *writer, int file, const char *program);
