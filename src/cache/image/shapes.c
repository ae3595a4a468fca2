// The JDK's class files, parsed. Those of the core are copied into the image, side by side in the order of a
// start. The others stay in lib/modules, and the image has only their shapes. Both of those are read and
// not touched where they are mapped, since a run needs few of their neighbours.
#include "cache/image/format.h"

#include "base/checksum.h"
#include "loader/image.h"

#include <stdlib.h>

// Those that most larger programs and the JDK's compiler load classes from.
static const char *const indexed_modules[] = {
    "java.base",     "java.compiler",  "java.logging",    "java.management", "java.naming",
    "java.net.http", "java.sql",       "java.xml",        "jdk.compiler",    "jdk.internal.opt",
    "jdk.jartool",   "jdk.management", "jdk.unsupported", "jdk.zipfs",
};

#define USUAL_RECORD_SIZE (4 * KIB) // which one read gets

static bool is_recording;

static uint64_t key_of(const char *module, Text name) {
    return checksum(name.bytes, name.length, checksum(module, strlen(module), 0));
}

// ---- Making

static const Shape *parse(Arena *arena, const ClassDefinition *found) {
    ShapeError error;
    return shape_parse(arena, found->file, found->size, (ShapeRequest){.is_trusted = true}, &error);
}

void shapes_record(bool is_on) { is_recording = is_on; }

static const Shape *record(const char *module, Text name) {
    SCOPED_ARENA(arena);
    ClassDefinition found = {0};
    if (!image_find_file(&arena, module, name, &found)) return NULL;
    const Shape *shape = parse(&arena, &found);
    if (!shape) image_fail("%.*s cannot be parsed", TEXT_ARGUMENTS(name));
    void *memory = image_allocate(shape->size);
    return shape_copy(shape, memory, image_append(found.file, found.size));
}

typedef struct {
    const char *module, *name;
} Entry;

typedef struct {
    Arena arena;
    VECTOR(Entry) entries;
} Listing;

static void list_class(const char *module, const char *name, void *context) {
    Listing *listing = context;
    for (size_t number = 0; number < COUNT_OF(indexed_modules); number++)
        if (strcmp(module, indexed_modules[number]) == 0)
            VECTOR_PUSH(&listing->arena, &listing->entries,
                        (Entry){indexed_modules[number], arena_copy_text(&listing->arena, text_of(name))});
}

static int compare_entries(const void *one, const void *other) {
    return strcmp(((const Entry *)one)->name, ((const Entry *)other)->name);
}

static void add_to_index(ShapeSlot *slots, uint32_t mask, Entry entry) {
    SCOPED_ARENA(arena);
    ClassDefinition found = {0};
    Text name = text_of(entry.name);
    bool is_in_place = image_find_file(&arena, entry.module, name, &found) && found.is_in_image;
    const Shape *shape = is_in_place ? parse(&arena, &found) : NULL;
    if (!shape) return;
    uint64_t key = key_of(entry.module, name);
    uint32_t position = (uint32_t)key;
    while (slots[position & mask].offset) position++;
    slots[position & mask] = (ShapeSlot){(uint32_t)(key >> 32), (uint32_t)image_size()};
    ShapeRecord *record = image_allocate(sizeof *record + shape->size);
    record->checksum = checksum(shape_copy(shape, record + 1, found.file), shape->size, key);
}

// By name, since the classes of a package tend to be used together.
void shapes_write_index(void) {
    if (!image_is_at_fixed_address()) image_fail("its addresses are not free");
    Listing listing = {0};
    image_visit_classes(list_class, &listing);
    qsort(listing.entries.items, listing.entries.count, sizeof(Entry), compare_entries);
    uint32_t mask = UINT32_MAX >> __builtin_clz(2 * listing.entries.count + 1);
    ShapeSlot *slots = image_allocate(((size_t)mask + 1) * sizeof *slots);
    for (uint32_t number = 0; number < listing.entries.count; number++)
        add_to_index(slots, mask, listing.entries.items[number]);
    IMAGE_HEADER->shape_slots = slots;
    IMAGE_HEADER->shape_mask = mask;
    arena_release(&listing.arena);
}

// ---- Using. Neither the index nor a record has been checked yet.

static const Shape *read_shape(Arena *arena, size_t offset, uint64_t key) {
    ShapeRecord *record = arena_allocate_raw(arena, USUAL_RECORD_SIZE);
    size_t length = image_file_read(record, USUAL_RECORD_SIZE, offset);
    if (length < sizeof *record + sizeof(Shape)) return NULL;
    size_t size = ((const Shape *)(record + 1))->size, wanted = sizeof *record + size;
    if (size < sizeof(Shape) || offset + wanted > IMAGE_HEADER->file_size) return NULL;
    if (wanted > length) length = image_file_read(record = arena_allocate_raw(arena, wanted), wanted, offset);
    Shape *shape = (Shape *)(record + 1);
    if (wanted > length || record->checksum != checksum(shape, size, key)) return NULL;
    uintptr_t mapped_file = BOOT_IMAGE_START + offset + sizeof *record + (uintptr_t)shape->file_offset;
    shape_set_file(shape, image_read_file(arena, (const uint8_t *)mapped_file, shape->file_size));
    return shape;
}

static const Shape *look_up(Arena *arena, uint64_t key) {
    uint32_t mask = IMAGE_HEADER->shape_mask;
    for (uint32_t step = 0; step <= mask; step++) {
        ShapeSlot slot = IMAGE_HEADER->shape_slots[((uint32_t)key + step) & mask];
        if (!slot.offset) break;
        if (slot.tag == key >> 32) return read_shape(arena, slot.offset, key);
    }
    return NULL;
}

bool boot_image_find_shape(Arena *arena, const char *module, Text name, ClassDefinition *definition) {
    if (is_recording)
        definition->is_in_core = (definition->shape = record(module, name)) != NULL;
    else if (boot_image_is_used() && image_is_at_fixed_address())
        definition->shape = look_up(arena, key_of(module, name));
    return definition->shape != NULL;
}
