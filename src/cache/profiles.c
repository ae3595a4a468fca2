// Profiles from run to run. Only the builder reads them: a method that has run cached code has no profile of
// its own, yet new code may want to inline it.
//
//   | ProfileRecord | receivers | a count for each block |
#include "base/buffer.h"
#include "cache/records.h"

// Recorded counts are scaled to at most this, so that the next run's outweigh them.
#define LARGEST_COUNT 30000

typedef struct {
    uint64_t failures[2];
    uint32_t receiver_count;
    uint16_t block_count;
    bool has_caught;
} ProfileRecord;

typedef struct {
    uint64_t types[RECEIVER_ROWS]; // fingerprints
    uint16_t counts[RECEIVER_ROWS], other_count;
    uint16_t block, bci;
} RecordedReceivers;

static void add_receiver(ReceiverProfile *profile, const Class *type, uint32_t count) {
    for (int row = 0; type && row < RECEIVER_ROWS; row++) {
        if (profile->rows[row].type && profile->rows[row].type != narrow_pointer(type)) continue;
        profile->rows[row].type = narrow_pointer(type);
        profile->rows[row].count += count;
        return;
    }
    profile->other_count += count;
}

static void restore(const Atlas *atlas, MethodBody *body, const ProfileRecord *record) {
    MethodHistory *history = history_of(body);
    for (size_t i = 0; i < COUNT_OF(record->failures); i++) history->failures[i] |= record->failures[i];
    if (record->failures[0] || record->failures[1])
        history->exact_failures = NULL; // only the hashes are kept
    history->has_caught |= record->has_caught;
    if (!record->block_count) return;
    BlockProfile *blocks = history_blocks(body, record->block_count);
    const RecordedReceivers *receivers = (const RecordedReceivers *)(record + 1);
    for (uint32_t i = 0; i < record->receiver_count; i++, receivers++) {
        ReceiverProfile *profile = history_receivers(body, &blocks[receivers->block], receivers->bci, true);
        profile->other_count += receivers->other_count;
        for (int row = 0; row < RECEIVER_ROWS; row++)
            if (receivers->counts[row])
                add_receiver(profile, atlas_class(atlas, receivers->types[row]), receivers->counts[row]);
    }
    for (uint32_t i = 0; i < record->block_count; i++) blocks[i].count += ((const uint16_t *)receivers)[i];
}

// What has happened at all must not come to look as if it never had.
static uint16_t scale(uint32_t count, uint32_t largest) {
    return (uint16_t)(largest <= LARGEST_COUNT ? count
                                               : ((uint64_t)count * LARGEST_COUNT + largest - 1) / largest);
}

static RecordedReceivers record_receivers(const ReceiverProfile *profile, uint32_t block) {
    uint32_t largest = profile->other_count;
    for (int row = 0; row < RECEIVER_ROWS; row++) largest = MAXIMUM(largest, profile->rows[row].count);
    RecordedReceivers record;
    memset(&record, 0, sizeof record); // its padding goes into the file
    for (int row = 0; row < RECEIVER_ROWS; row++) {
        const Class *type = widen_pointer(profile->rows[row].type);
        record.types[row] = type ? type->fingerprint : 0;
        record.counts[row] = scale(profile->rows[row].count, largest);
    }
    record.other_count = scale(profile->other_count, largest);
    record.block = (uint16_t)block;
    record.bci = (uint16_t)profile->bci;
    return record;
}

static void save(StoreWriter *writer, const Method *method) {
    SCOPED_ARENA(arena);
    const MethodHistory *history = method->body->history;
    const BlockProfile *blocks = history->blocks;
    uint32_t block_count = blocks ? history->block_count : 0, receiver_count = 0, largest = 0;
    Buffer record = {.arena = &arena};
    buffer_append(&record, ARENA_NEW(&arena, ProfileRecord, 1), sizeof(ProfileRecord));
    for (uint32_t i = 0; i < block_count; i++) {
        largest = MAXIMUM(largest, blocks[i].count);
        for (const ReceiverProfile *each = widen_pointer(blocks[i].receivers); each;
             each = each->next, receiver_count++) {
            RecordedReceivers receivers = record_receivers(each, i);
            buffer_append(&record, &receivers, sizeof receivers);
        }
    }
    for (uint32_t i = 0; i < block_count; i++)
        buffer_append(&record, &(uint16_t){scale(blocks[i].count, largest)}, sizeof(uint16_t));
    ProfileRecord *head = (ProfileRecord *)record.bytes;
    for (size_t i = 0; i < COUNT_OF(head->failures); i++) head->failures[i] = history->failures[i];
    head->receiver_count = receiver_count;
    head->block_count = (uint16_t)block_count;
    head->has_caught = history->has_caught;
    store_add(writer, method_record_key(RECORD_PROFILE, method), record.bytes, record.length);
}

static bool has_news(const MethodHistory *history) {
    return history &&
           (history->blocks || history->failures[0] || history->failures[1] || history->has_caught);
}

void merge_profiles(StoreWriter *writer, const Atlas *atlas, Class *type) {
    for (Method *method = type->methods; type->fingerprint && method < type->methods + type->method_count;
         method++) {
        if (!method->body || !body_is_original(method->body)) continue;
        SCOPED_ARENA(arena);
        bool is_new = has_news(method->body->history);
        const ProfileRecord *record = record_read(&arena, method_record_key(RECORD_PROFILE, method)).bytes;
        if (record) restore(atlas, method->body, record);
        if (is_new) save(writer, method);
    }
}
