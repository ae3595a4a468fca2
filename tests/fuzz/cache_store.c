// However a store is damaged, it gives the bytes that were written or none, and so does the next one that is
// made from it. The input is tried as a store itself, and as a list of changes to a sound one.
#include "base/options.h"
#include "cache/store.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define RECORD_COUNT 24

Options options;

typedef struct {
    uint8_t *bytes;
    size_t size;
} File;

static uint64_t key_of(uint32_t number) { return (number + 1) * 0x9E3779B97F4A7C15ULL; }
static Text contents_of(uint32_t number) {
    return text_slice(TEXT("the quick brown fox jumps over the lazy dog"), number / 2, number);
}

static File finish(StoreWriter *writer) {
    int file = memfd_create("store", 0);
    bool is_written = store_write(writer, file, "fuzz");
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    uint8_t *bytes = arena_allocate_raw(writer->arena, size);
    assert(is_written && pread(file, bytes, size, 0) == (ssize_t)size);
    close(file);
    return (File){bytes, size};
}

static uint32_t count_records(const Store *store, Arena *arena) {
    uint32_t count = 0;
    for (uint32_t number = 0; number < RECORD_COUNT; number++) {
        Record record = store_read(store, arena, key_of(number));
        assert(!record.bytes || text_equal((Text){record.bytes, record.size}, contents_of(number)));
        count += record.bytes != NULL;
    }
    return count;
}

static void try_store(Arena *arena, const uint8_t *bytes, size_t size) {
    Store store, next;
    if (!store_open(&store, bytes, size)) return;
    uint32_t count = count_records(&store, arena);
    StoreWriter writer = {.arena = arena, .build = store.header.build, .size_limit = MIB};
    store_carry_over(&writer, &store, &store);
    File file = finish(&writer);
    assert(store_open(&next, file.bytes, file.size) && count_records(&next, arena) >= count);
    store_close(&store);
    store_close(&next);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    SCOPED_ARENA(arena);
    try_store(&arena, bytes, size);
    StoreWriter writer = {.arena = &arena, .build = 1, .size_limit = MIB};
    for (uint32_t number = 0; number < RECORD_COUNT; number++)
        store_add(&writer, key_of(number), contents_of(number).bytes, contents_of(number).length);
    File file = finish(&writer);
    for (; size >= 3; bytes += 3, size -= 3) file.bytes[(bytes[0] << 8 | bytes[1]) % file.size] ^= bytes[2];
    // A copy of its own lets the sanitizer see a read past the end.
    size_t length = size ? file.size * bytes[0] / 256 : file.size;
    uint8_t *copy = memcpy(malloc(length + !length), file.bytes, length);
    try_store(&arena, copy, length);
    free(copy);
    return 0;
}
