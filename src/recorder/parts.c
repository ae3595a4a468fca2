// Compressing the recording into the page's parts. The lists go in batches, on a thread of their own, so that
// their memory is used again and the program's end waits only for the last records.
#include "recorder/recording.h"

#include <libdeflate.h>

typedef struct {
    struct libdeflate_compressor *compressor;
    Text text;
    Buffer packed;
} Packing;

// The batch that is being packed.
static struct {
    Json json;
    Packing packing;
    pthread_t packer;
    bool has_packer;
    int count;
} batches;

static void prepare(Packing *packing, Text text, Effort effort) {
    if (!packing->compressor && !(packing->compressor = libdeflate_alloc_compressor((int)effort)))
        fatal("no memory for compressing the recording");
    packing->text = text;
    packing->packed.length = 0;
    size_t bound = libdeflate_gzip_compress_bound(packing->compressor, text.length);
    if (bound > packing->packed.capacity) packing->packed = json_with_room(packing->packed.arena, 2 * bound);
}

static void *pack(void *argument) {
    Packing *packing = argument;
    packing->packed.length =
        (uint32_t)libdeflate_gzip_compress(packing->compressor, packing->text.bytes, packing->text.length,
                                           packing->packed.bytes, packing->packed.capacity);
    return NULL;
}

static size_t keep_part(const char *name, const Packing *packing) {
    Text packed = buffer_text(&packing->packed);
    VECTOR_PUSH(&recording.arena, &recording.parts,
                (Part){arena_copy_text(&recording.arena, text_of(name)),
                       {arena_copy_text(&recording.arena, packed), packed.length}});
    return packed.length;
}

size_t parts_add(const char *name, Json *elements, Effort effort) {
    Json json = json_with_room(&recording.scratch, elements->length + strlen("[]"));
    json_enclose(&json, NULL, "[]", buffer_text(elements));
    elements->length = 0;
    Packing packing = {.packed.arena = &recording.scratch};
    prepare(&packing, buffer_text(&json), effort);
    pack(&packing);
    libdeflate_free_compressor(packing.compressor);
    return keep_part(name, &packing);
}

// Keeps the last batch, and opens the next with all that the lists hold.
static Json *open_batch(void) {
    if (batches.has_packer) pthread_join(batches.packer, NULL);
    if (batches.count) keep_part(phrase("lists/%d", batches.count - 1), &batches.packing);
    batches.has_packer = false;
    batches.packing.packed.arena = &recording.arena;
    Json *json = &batches.json;
    size_t size = 16 * KIB; // for keys and totals
    for (List list = 0; list < LIST_COUNT; list++) size += recording.lists[list].json.length;
    if (size > json->capacity) *json = json_with_room(&recording.arena, 2 * size);
    json->length = 0;
    json_open(json, NULL, '{');
    for (List list = 0; list < LIST_COUNT; list++) {
        Records *records = &recording.lists[list];
        if (list == LIST_UNCAUGHT) continue; // which belongs to `run`
        json_enclose(json, list_info[list].key, "[]", buffer_text(&records->json));
        records->packed_size += records->json.length;
        records->json.length = 0;
    }
    return json;
}

static void close_batch(Json *json) {
    json_close(json, '}');
    prepare(&batches.packing, buffer_text(json), PACK_QUICKLY);
}

void parts_add_batch(void) {
    close_batch(open_batch());
    batches.has_packer = pthread_create(&batches.packer, NULL, pack, &batches.packing) == 0;
    if (!batches.has_packer) pack(&batches.packing);
    batches.count++;
    recording.has_batch = false;
}

static void note_omissions(void) {
    for (List list = 0; list < LIST_COUNT; list++)
        if (recording.lists[list].left_out)
            recording_omit(
                list_info[list].key, recording.lists[list].left_out,
                phrase("The list has room for %u KiB, so of the later entries some or all are missing.",
                       list_info[list].budget / 1024));
}

void parts_add_main(Text run) {
    note_omissions();
    Json *json = open_batch();
    json_number(json, "batches", batches.count);
    json_enclose(json, "run", "{}", run);
    json_open(json, "totals", '{');
#define AS_MEMBER(field, key, divisor) json_number(json, key, recording.totals.field / (divisor));
    TOTALS(AS_MEMBER)
#undef AS_MEMBER
    json_close(json, '}');
    json_enclose(json, "leftOut", "[]", buffer_text(&recording.omissions));
    close_batch(json);
    pack(&batches.packing);
    keep_part("main", &batches.packing);
}

void parts_release(void) {
    if (batches.has_packer) pthread_join(batches.packer, NULL);
    libdeflate_free_compressor(batches.packing.compressor);
    batches = (typeof(batches)){0};
}
