// However a store is damaged, it gives the bytes that were written or none, and so does the next one that is
// made from it. The input is tried as a store itself, and as a list of changes to a sound one.
#include "base/options.h"
#include "cache/store.h"

#include <sys/mman.h>
#include <unistd.h>

#define RECORD_COUNT 24

Options options;

static uint64_t key_of(uint32_t number) { return (number + 1) * 0x9E3779B97F4A7C15ULL; }
static Text contents_of(uint32_t number) {
    return text_slice(TEXT("the quick brown fox jumps over the lazy dog"), number / 2, number);
}

static int finish(StoreWriter *writer) {
    int file = memfd_create("store", 0);
    bool is_written = store_write(writer, file, "fuzz");
    assert(is_written);
    return file;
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

static void try_store(Arena *arena, int file) {
    Store store, next;
    if (!store_open(&store, file)) return;
    uint32_t count = count_records(&store, arena);
    StoreWriter writer = {.arena = arena, .build = store.header.build, .size_limit = MIB};
    store_carry_over(&writer, &store, &store);
    assert(store_open(&next, finish(&writer)) && count_records(&next, arena) >= count);
    store_close(&store);
    store_close(&next);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    SCOPED_ARENA(arena);
    int file = memfd_create("input", 0);
    assert(write(file, bytes, size) == (ssize_t)size);
    try_store(&arena, file);
    StoreWriter writer = {.arena = &arena, .build = 1, .size_limit = MIB};
    for (uint32_t number = 0; number < RECORD_COUNT; number++)
        store_add(&writer, key_of(number), contents_of(number).bytes, contents_of(number).length);
    file = finish(&writer);
    off_t length = lseek(file, 0, SEEK_END);
    uint8_t *contents = mmap(NULL, (size_t)length, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    for (; size >= 3; bytes += 3, size -= 3) contents[(bytes[0] << 8 | bytes[1]) % length] ^= bytes[2];
    munmap(contents, (size_t)length);
    assert(!size || ftruncate(file, length * bytes[0] / 256) == 0);
    try_store(&arena, file);
    return 0;
}
