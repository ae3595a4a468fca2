// A file of the warm cache: records of bytes under 64-bit keys. It never changes once it is written.
//
//   | StoreHeader | slots[slot_count] | records: a checksum, then the bytes |
//
// Invariant: whatever the file holds, a reader gets either the bytes that this build wrote under that key, or
// nothing. Records are copied before they are checked, so that holds even if the file changes meanwhile, or a
// program closes the descriptor. The file is not mapped: Linux would make up to 2 MiB resident for each
// record.
//
// Threads: any may read a Store; a StoreWriter has one.
#pragma once

#include "base/arena.h"
#include "base/table.h"

typedef struct {
    char magic[8];
    uint64_t build;
    uint32_t slot_count, record_count;
    uint32_t left_out; // how many records that were in use had no room
    char program[92];  // for people; terminated
    uint64_t checksum; // of the above
} StoreHeader;

// A zeroed one is empty.
typedef struct {
    int file;
    size_t size;
    StoreHeader header;
    struct Slot *slots;
    _Atomic bool *is_used; // for each slot
} Store;

// Takes over the descriptor. False, leaving the store empty, unless the file starts like one.
bool store_open(Store *store, int file);
void store_close(Store *store);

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
    uint32_t left_out;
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
