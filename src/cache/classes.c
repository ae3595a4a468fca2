// What makes loading a class cheaper the next time: the file that a jar's deflated entry holds, the shape of
// a file, and that a class has passed the verifier.
#include "base/checksum.h"
#include "base/options.h"
#include "cache/records.h"
#include "loader/fingerprint.h"
#include "loader/verifier.h"

// Bounds the memory of a run that keeps making classes.
#define NOTE_LIMIT 50000

typedef struct {
    uint64_t key;
    Text record;
} Verification;

// An inflated file or a shape that is to be saved. The class keeps both, so a cold run needs no second copy.
typedef struct {
    RecordKind kind;
    uint64_t checksum, fingerprint, file_checksum;
} FileNote;

ClassCounts class_counts;

static Mutex lock;
static Arena note_arena;
static VECTOR(Verification) verifications;
static VECTOR(FileNote) file_notes;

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

static uint64_t file_key(RecordKind kind, uint64_t sum) {
    return record_key(kind, sum, options.enable_preview);
}

static Text find_by_file(Arena *arena, RecordKind kind, uint64_t sum) {
    Record record = record_read(arena, file_key(kind, sum));
    return (Text){record.bytes, record.size};
}

static void keep_file_note(FileNote note) {
    mutex_lock(&lock);
    if (file_notes.count < 2 * NOTE_LIMIT) VECTOR_PUSH(&note_arena, &file_notes, note);
    mutex_unlock(&lock);
}

static Text find_inflation(Arena *arena, uint64_t sum) {
    class_counts.deflated++;
    return find_by_file(arena, RECORD_CLASS_FILE, sum);
}

static void keep_inflation(uint64_t sum, const Class *type, Text file) {
    class_counts.inflated++;
    keep_file_note(
        (FileNote){RECORD_CLASS_FILE, sum, type->fingerprint, checksum(file.bytes, file.length, 0)});
}

static Text find_shape(Arena *arena, uint64_t sum) {
    class_counts.large++;
    return find_by_file(arena, RECORD_SHAPE, sum);
}

static void keep_shape(uint64_t sum, const Class *type, UNUSED Text file) {
    class_counts.parsed++;
    keep_file_note((FileNote){RECORD_SHAPE, sum, type->fingerprint, sum});
}

void classes_initialize(void) {
    verification_keeper = (VerificationKeeper){find_verification, keep_verification};
    inflation_keeper = (ClassKeeper){find_inflation, keep_inflation};
    shape_keeper = (ClassKeeper){find_shape, keep_shape};
}

// An agent may have given the class other bytes.
static void save_file_note(StoreWriter *writer, const FileNote *note) {
    const Class *type = note->fingerprint ? class_with_fingerprint(note->fingerprint) : NULL;
    const Shape *shape = type ? type->shape : NULL;
    if (!shape || checksum(shape_file(shape), shape->file_size, 0) != note->file_checksum) return;
    uint64_t key = file_key(note->kind, note->checksum);
    if (note->kind == RECORD_SHAPE)
        store_add(writer, key, shape, shape->size);
    else
        store_add(writer, key, shape_file(shape), shape->file_size);
}

void save_classes(StoreWriter *writer) {
    for (const Verification *each = verifications.items; each < verifications.items + verifications.count;
         each++)
        store_add(writer, each->key, each->record.bytes, each->record.length);
    for (uint32_t i = 0; i < file_notes.count; i++) save_file_note(writer, &file_notes.items[i]);
}
