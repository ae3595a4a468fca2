// libjimage finds a resource, but can only copy it. To use it in place we map the image too, and read the
// resource's position from the record that libjimage found.
//
//   | header | redirects[table_length] | offsets[table_length] | locations | strings | resources |
#include "loader/image.h"

#include "base/options.h"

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

static void *image;
static const uint8_t *locations, *resources;
static int64_t (*find_resource)(void *image, const char *module, const char *version, const char *name,
                                int64_t *size);
static int64_t (*get_resource)(void *image, int64_t location, uint8_t *bytes, int64_t size);

static bool map_image(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    struct stat status;
    const ImageHeader *header = fstat(file, &status) == 0
                                    ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, file, 0)
                                    : MAP_FAILED;
    close(file);
    if (header == MAP_FAILED) return false;
    locations = (const uint8_t *)(header + 1) + 2 * sizeof(uint32_t) * header->table_length;
    resources = locations + header->locations_size + header->strings_size;
    return true;
}

bool image_open(void) {
    SCOPED_ARENA(arena);
    const char *path = arena_format(&arena, "%s/lib/modules", options.java_home);
    void *library = dlopen(arena_format(&arena, "%s/lib/libjimage.so", options.java_home), RTLD_LAZY);
    if (library) {
        void *(*open_image)(const char *path, int32_t *error) = dlsym(library, "JIMAGE_Open");
        find_resource = dlsym(library, "JIMAGE_FindResource");
        get_resource = dlsym(library, "JIMAGE_GetResource");
        image = open_image(path, &(int32_t){0});
        if (image && map_image(path)) return true;
    }
    fprintf(vm_output(), "Error occurred during initialization of VM\nCannot open %s\n",
            library ? path : dlerror());
    return false;
}

static uint64_t location_attribute(int64_t location, int kind) {
    for (const uint8_t *cursor = locations + location; *cursor >> 3 != ATTRIBUTE_END;) {
        uint8_t head = *cursor++;
        uint64_t value = 0;
        for (int count = (head & 7) + 1; count; count--) value = value << 8 | *cursor++;
        if (head >> 3 == kind) return value;
    }
    return 0;
}

bool image_find_class(Arena *arena, const Module *module, Text name, ClassDefinition *definition) {
    const char *file_name = text_join(arena, name, TEXT(".class")).bytes;
    int64_t size, location = find_resource(image, module->name, "9.0", file_name, &size);
    if (!location) return false;
    definition->size = (size_t)size;
    definition->source = module->location;
    definition->is_trusted = true;
    definition->is_in_image = !location_attribute(location, ATTRIBUTE_COMPRESSED_SIZE);
    if (definition->is_in_image) {
        definition->file = resources + location_attribute(location, ATTRIBUTE_OFFSET);
        return true;
    }
    uint8_t *file = arena_allocate_raw(arena, definition->size);
    definition->file = file;
    return get_resource(image, location, file, size) == size;
}
