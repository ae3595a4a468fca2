// libjimage finds a resource, and we take its position from the record that it found. The class is then read
// from the file: to touch it in a mapping, as libjimage would, makes ten times its size resident.
//
//   | header | redirects[table_length] | offsets[table_length] | locations | strings | resources |
#include "loader/image.h"

#include "base/options.h"
#include "thread/throw.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    uint32_t magic, version, flags, resource_count, table_length, locations_size, strings_size;
} ImageHeader;

// A location is a list of attributes: a byte with the kind and the length less one, then a big-endian value.
enum { ATTRIBUTE_END = 0, ATTRIBUTE_OFFSET = 5, ATTRIBUTE_COMPRESSED_SIZE = 6 };

typedef bool ResourceVisitor(void *image, const char *module, const char *version, const char *package,
                             const char *name, const char *extension, void *context);

static const ImageHeader *header;
static int descriptor;

// A start from the boot image seldom needs this, so it is opened at first use.
static struct {
    pthread_once_t once;
    void *image;
    int64_t (*find_resource)(void *image, const char *module, const char *version, const char *name,
                             int64_t *size);
    int64_t (*get_resource)(void *image, int64_t location, uint8_t *bytes, int64_t size);
    void (*visit_resources)(void *image, ResourceVisitor *visit, void *context);
} jimage;

static const char *image_path(Arena *arena) {
    return arena_format(arena, "%s/lib/modules", options.java_home);
}

static void *map_file(const char *path) {
    struct stat status;
    if ((descriptor = open(path, O_RDONLY | O_CLOEXEC)) < 0 || fstat(descriptor, &status) != 0) return NULL;
    void *start =
        mmap((void *)JDK_MODULES_START, (size_t)status.st_size, PROT_READ, MAP_SHARED, descriptor, 0);
    return start == MAP_FAILED ? NULL : start;
}

bool image_open(void) {
    SCOPED_ARENA(arena);
    if (header || (header = map_file(image_path(&arena)))) return true;
    fprintf(vm_output(), "Error occurred during initialization of VM\nCannot open %s\n", image_path(&arena));
    return false;
}

bool image_is_at_fixed_address(void) { return (uintptr_t)header == JDK_MODULES_START; }

static void open_library(void) {
    SCOPED_ARENA(arena);
    void *library = dlopen(arena_format(&arena, "%s/lib/libjimage.so", options.java_home), RTLD_LAZY);
    if (!library) vm_fail_to_start("Cannot open libjimage", dlerror());
    void *(*open_image)(const char *path, int32_t *error) = dlsym(library, "JIMAGE_Open");
    jimage.find_resource = dlsym(library, "JIMAGE_FindResource");
    jimage.get_resource = dlsym(library, "JIMAGE_GetResource");
    jimage.visit_resources = dlsym(library, "JIMAGE_ResourceIterator");
    jimage.image = open_image(image_path(&arena), &(int32_t){0});
    if (!jimage.image) vm_fail_to_start("Cannot open the JDK's classes", image_path(&arena));
}

static const uint8_t *locations(void) {
    return (const uint8_t *)(header + 1) + 2 * sizeof(uint32_t) * header->table_length;
}

static uint64_t location_attribute(int64_t location, int kind) {
    for (const uint8_t *cursor = locations() + location; *cursor >> 3 != ATTRIBUTE_END;) {
        uint8_t head = *cursor++;
        uint64_t value = 0;
        for (int count = (head & 7) + 1; count; count--) value = value << 8 | *cursor++;
        if (head >> 3 == kind) return value;
    }
    return 0;
}

bool image_find_file(Arena *arena, const char *module, Text name, ClassDefinition *definition) {
    pthread_once(&jimage.once, open_library);
    const char *file_name = text_join(arena, name, TEXT(".class")).bytes;
    int64_t size, location = jimage.find_resource(jimage.image, module, "9.0", file_name, &size);
    if (!location) return false;
    definition->size = (size_t)size;
    definition->is_in_image = !location_attribute(location, ATTRIBUTE_COMPRESSED_SIZE);
    if (definition->is_in_image) {
        const uint8_t *resources = locations() + header->locations_size + header->strings_size;
        definition->file = resources + location_attribute(location, ATTRIBUTE_OFFSET);
        return true;
    }
    uint8_t *file = arena_allocate_raw(arena, definition->size);
    definition->file = file;
    return jimage.get_resource(jimage.image, location, file, size) == size;
}

// The cache's builder has closed the descriptor, and its number may be another file's by now.
const uint8_t *image_read_file(Arena *arena, const uint8_t *mapped, size_t size) {
    uint8_t *copy = arena_allocate_raw(arena, size);
    bool is_read = pread(descriptor, copy, size, mapped - (const uint8_t *)header) == (ssize_t)size;
    return is_read && read_u4(copy) == CLASS_FILE_MAGIC ? copy : mapped;
}

bool image_find_class(Arena *arena, const Module *module, Text name, ClassDefinition *definition) {
    if (boot_image_find_shape(arena, module->name, name, definition)) {
        definition->file = shape_file(definition->shape);
        definition->size = definition->shape->file_size;
        definition->is_in_image = true;
    } else if (!image_find_file(arena, module->name, name, definition)) {
        return false;
    } else if (definition->is_in_image) {
        definition->file = image_read_file(arena, definition->file, definition->size);
    }
    definition->source = module->location;
    return definition->is_trusted = true;
}

typedef struct {
    void (*visit)(const char *module, const char *name, void *context);
    void *context;
} ClassVisit;

static bool visit_resource(UNUSED void *image, const char *module, UNUSED const char *version,
                           const char *package, const char *name, const char *extension, void *context) {
    const ClassVisit *visit = context;
    SCOPED_ARENA(arena);
    if (*package && strcmp(extension, "class") == 0)
        visit->visit(module, arena_format(&arena, "%s/%s", package, name), visit->context);
    return true;
}

void image_visit_classes(void (*visit)(const char *module, const char *name, void *context), void *context) {
    pthread_once(&jimage.once, open_library);
    jimage.visit_resources(jimage.image, visit_resource, &(ClassVisit){visit, context});
}
