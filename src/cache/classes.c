// What makes loading a class cheaper the next time: that it has passed the verifier, and for a deflated entry
// of a jar, its shape and file under the hash of the deflated bytes.
//
//   | Shape | class file |
#include "base/checksum.h"
#include "base/options.h"
#include "cache/records.h"
#include "loader/class_path.h"
#include "loader/fingerprint.h"
#include "loader/verifier.h"

// Bounds the memory of a run that keeps making classes.
#define NOTE_LIMIT 50000

typedef struct {
    uint64_t key;
    Text record;
} Verification;

// The class keeps the file, so that a cold run needs no second copy.
typedef struct {
    uint64_t key, fingerprint, file_checksum;
} Inflation;

ClassCounts class_counts;

static Mutex lock;
static Arena note_arena;
static VECTOR(Verification) verifications;
static VECTOR(Inflation) inflations;

static uint64_t verification_key(const Class *type) {
    return record_key(RECORD_VERIFICATION, type->fingerprint, 0);
}

static Text find_verification(Arena *arena, const Class *type) {
    Record record = record_read(arena, verification_key(type));
    class_counts.linked++;
    return (Text){record.bytes, record.size};
}

static void keep_verification(const Class *type, Text record) {
    class_counts.verified++;
    mutex_lock(&lock);
    if (verifications.count < NOTE_LIMIT)
        VECTOR_PUSH(
            &note_arena, &verifications,
            (Verification){verification_key(type), {arena_copy_text(&note_arena, record), record.length}});
    mutex_unlock(&lock);
}

static uint64_t inflation_key(uint64_t deflated) {
    return record_key(RECORD_CLASS_FILE, deflated, options.enable_preview);
}

static const Shape *find_inflation(Arena *arena, uint64_t deflated) {
    class_counts.deflated++;
    return record_read(arena, inflation_key(deflated)).bytes;
}

static void keep_inflation(uint64_t deflated, const Class *type, const uint8_t *file, size_t size) {
    class_counts.inflated++;
    Inflation inflation = {inflation_key(deflated), type->fingerprint, checksum(file, size, 0)};
    mutex_lock(&lock);
    if (inflations.count < NOTE_LIMIT) VECTOR_PUSH(&note_arena, &inflations, inflation);
    mutex_unlock(&lock);
}

void classes_initialize(void) {
    verification_keeper = (VerificationKeeper){find_verification, keep_verification};
    inflation_keeper = (InflationKeeper){find_inflation, keep_inflation};
}

// The class may have been defined from other bytes than the entry's.
static void save_inflation(StoreWriter *writer, const Inflation *inflation) {
    const Class *type = inflation->fingerprint ? class_with_fingerprint(inflation->fingerprint) : NULL;
    const Shape *shape = type ? type->shape : NULL;
    if (!shape || checksum(shape_file(shape), shape->file_size, 0) != inflation->file_checksum) return;
    SCOPED_ARENA(arena);
    size_t size = shape->size + shape->file_size;
    uint8_t *record = arena_allocate_raw(&arena, size);
    shape_copy(shape, record, memcpy(record + shape->size, shape_file(shape), shape->file_size));
    store_add(writer, inflation->key, record, size);
}

void save_classes(StoreWriter *writer) {
    for (const Verification *each = verifications.items; each < verifications.items + verifications.count;
         each++)
        store_add(writer, each->key, each->record.bytes, each->record.length);
    for (uint32_t i = 0; i < inflations.count; i++) save_inflation(writer, &inflations.items[i]);
}
