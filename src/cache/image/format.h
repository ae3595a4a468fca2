// The layout of the boot image, shared by the files that make it and those that use it.
//
//   | header | core shapes, files | tables | metadata | root slots | objects | shape index | other shapes |
//   |--------------------------- checked at start ---------------------------|--- checked at each use ----|
//
// The whole file is mapped at BOOT_IMAGE_START, where it was also built, so it holds plain pointers. What a
// run changes is mapped a second time, privately, at the addresses that it had in the builder.
#pragma once

#include "cache/image/boot_image.h"
#include "loader/modules.h"
#include "objects/strings.h"

#define IMAGE_MAGIC "Carafe boot img"
#define IMAGE_PAGE_SIZE (4 * KIB)

typedef struct {
    const char *start;
    size_t size;
} Extent;

// A class whose mirror has values in some of its static fields: see archived_state.c.
typedef struct {
    Class *type;
    uint32_t layer_field; // the offset of a static that is for runs with the image's boot layer; or 0
    uint32_t instantiated_count;
    Class *const *instantiated; // the classes of the objects that those values lead to
} ArchivedClass;

typedef struct {
    Text name, version, location;
    const Text *packages;
    uint32_t package_count;
    Ref object;
    bool is_open;
} ArchivedModule;

// Modules and packages go by their numbers.
typedef struct {
    uint16_t from, to;
} ArchivedRead;

typedef struct {
    uint16_t from, package, scope;
    uint16_t to; // where the scope is EXPORTED_BY_NAME
} ArchivedExport;

typedef struct {
    const ArchivedModule *modules;
    const ArchivedRead *reads;
    const ArchivedExport *exports;
    uint32_t module_count, read_count, export_count;
} ArchivedLayer;

// A hash table, by module and class name, that is probed linearly.
typedef struct {
    uint32_t tag;    // the key's high half
    uint32_t offset; // of a ShapeRecord in the file; zero where free
} ShapeSlot;

typedef struct {
    uint64_t checksum; // of the Shape that follows, with the key as its seed
} ShapeRecord;

typedef struct {
    char magic[sizeof IMAGE_MAGIC];
    uint64_t identity; // build_identity
    uint64_t checksum; // from the next field up to checked_size
    size_t file_size, checked_size;

    Extent globals;       // the variables that are marked IMAGE_STATE
    Extent busy_metadata; // the classes that every start changes; read to METASPACE_START
    Extent calm_metadata; // the other classes, and what resolution made; mapped at IMAGE_METASPACE_START
    Extent root_slots, objects;
    const uint64_t *reference_bits; // see immortals_adopt
    ImmortalStrings strings;

    const ArchivedClass *archived;
    size_t archived_count;
    ArchivedLayer layer;

    const ShapeSlot *shape_slots;
    uint32_t shape_mask;
} ImageHeader;

#define IMAGE_HEADER ((ImageHeader *)BOOT_IMAGE_START)

static inline Extent image_globals(void) {
    extern const char image_state_start[] __asm__("__start_image_state")
        __attribute__((visibility("hidden")));
    extern const char image_state_end[] __asm__("__stop_image_state") __attribute__((visibility("hidden")));
    return (Extent){image_state_start, (size_t)(image_state_end - image_state_start)};
}

// ---- file.c

const char *image_path(Arena *arena);
// Maps the file read-only and checks it. Returns a descriptor, or -1 with the reason in *fault.
int image_file_open(const char *path, const char **fault);
// Returns how much it got. The cache's builder has closed the file, so whatever this gives must be checked.
size_t image_file_read(void *bytes, size_t size, size_t offset);

// While the image is being made:
_Noreturn void image_fail(const char *format, ...) PRINTF_LIKE(1);
void image_file_begin(void);
// Adds zeros, 8-aligned, or a copy.
void *image_allocate(size_t size);
void *image_append(const void *bytes, size_t size);
Text image_append_text(Text text); // terminated; absent text stays absent
// Adds a copy on pages of its own, so that it can be mapped.
Extent image_append_pages(const void *bytes, size_t size);
size_t image_size(void);
void image_file_write(const char *path);

// ---- core.c

bool core_contains(const Class *type);
// The copy of a root slot that the core classes had.
typedef void CoreSlotVisitor(Ref *copy, Object *object);
void core_visit_root_slots(CoreSlotVisitor *visit);

// ---- shapes.c

// While this is on, a class that is loaded gets its shape and its file added to the image.
void shapes_record(bool is_on);
void shapes_write_index(void);

// ---- objects.c. Between these the builder must pass no safepoint.

void objects_copy(void);
// NULL if the object is not in the image.
Object *objects_find_copy(const Object *original);
// The classes of the copies that can be reached from a copied mirror's statics, without passing a mirror.
void objects_list_instantiated(ArchivedClass *archived);

// ---- archived_state.c

// Those that the core must have, in internal form; NULL ends them.
const char *archived_class_name(size_t number);
// Sets or clears Class.has_archived_statics.
void archived_state_flag_classes(bool is_set);
// Runs the Java code that makes the state, and that takes the builder's own out of it.
void archived_state_prepare(Thread *thread);
bool archived_state_includes(const Field *field);
void archived_state_write(void);
void archived_state_activate(Thread *thread, bool has_layer);

// ---- layer.c

// Visits the boot layer's modules, by name.
void layer_visit_modules(void (*visit)(const Module *module));
void layer_write(void);
bool layer_suits_options(void);
void layer_define(Thread *thread);
