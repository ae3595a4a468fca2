// Starting from the image.
#include "cache/image/format.h"

#include "base/events.h"
#include "base/log.h"
#include "base/options.h"
#include "gc/immortal.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

static bool is_used;

bool boot_image_is_used(void) { return is_used; }

static off_t offset_of(Extent extent) { return (off_t)((uintptr_t)extent.start - BOOT_IMAGE_START); }

// Over addresses that the VM has reserved.
static void map_privately(int file, Extent extent, uintptr_t address) {
    if (mmap((void *)address, extent.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, file,
             offset_of(extent)) == MAP_FAILED)
        fatal("cannot map the boot image: %s", strerror(errno));
}

// Nearly all these pages would be copied on write, one by one. A run needs the huge page in any case.
static void read_busy_metadata(int file, Extent extent) {
    metaspace_use_huge_pages();
    if (pread(file, (void *)METASPACE_START, extent.size, offset_of(extent)) != (ssize_t)extent.size)
        fatal("cannot read the boot image: %s", strerror(errno));
}

static void restore(int file) {
    const ImageHeader *header = IMAGE_HEADER;
    read_busy_metadata(file, header->busy_metadata);
    map_privately(file, header->calm_metadata, IMAGE_METASPACE_START);
    map_privately(file, header->root_slots, ROOT_SLOTS_START);
    map_privately(file, header->objects, IMMORTAL_START);
    memcpy((char *)image_globals().start, header->globals.start, header->globals.size);
    immortals_adopt(header->objects.size, header->reference_bits);
    strings_adopt(header->strings);
    loader_adopt_image();
    is_used = true;
}

// The core classes are those of the JDK's own java.base.
static const char *find_conflict(void) {
    for (uint32_t number = 0; number < options.properties.count; number++) {
        Property property = options.properties.items[number];
        if (text_starts_with(text_of(property.key), TEXT("jdk.module.patch.")) &&
            text_starts_with(text_of(property.value), TEXT("java.base=")))
            return "java.base is patched";
    }
    return immortals_reserve() ? NULL : "its addresses are not free";
}

const char *boot_image_map(Arena *messages) {
    SCOPED_ARENA(arena);
    const char *path = image_path(&arena), *fault = find_conflict();
    int file = fault ? -1 : image_file_open(path, &fault);
    if (file < 0) {
        const char *message = arena_format(messages, "The boot image %s cannot be used: %s", path, fault);
        log_print(LOG_CDS, LEVEL_INFO, "%s", message);
        return message;
    }
    restore(file);
    log_print(LOG_CDS, LEVEL_INFO, "Mapped the boot image %s", path);
    return NULL;
}

// The list has the latest class first. The source is what HotSpot's log says, which tools look for.
static void report_loading(void) {
    SCOPED_ARENA(arena);
    VECTOR(const Class *) classes = {0};
    for (const Class *type = boot_loader->realm.classes; type; type = type->next_defined)
        VECTOR_PUSH(&arena, &classes, type);
    while (classes.count)
        EVENT(ClassLoaded, .type = classes.items[--classes.count], .source = "shared objects file");
}

void boot_image_activate(Thread *thread) {
    if (!is_used) return;
    if (event_has_listener[EVENT_ClassLoaded]) report_loading();
    bool has_layer = layer_suits_options();
    if (has_layer)
        layer_define(thread);
    else
        modules_disown_image_classes();
    archived_state_activate(thread, has_layer);
    log_print(LOG_CDS, LEVEL_INFO, "The boot layer is %s",
              has_layer ? "the image's" : "built afresh, because the options ask for other modules");
}
