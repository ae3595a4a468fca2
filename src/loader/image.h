// The JDK's run-time image, lib/modules, and what the boot image knows about its classes.
// Threads: any; what takes no Thread passes no safepoint.
#pragma once

#include "loader/modules.h"

// On failure prints why.
[[nodiscard]] bool image_open(void);
// Whether it lies at JDK_MODULES_START, where the boot image's shapes expect it.
bool image_is_at_fixed_address(void);

// Fills in the file of one of a module's classes. It lies in the mapping unless the image is compressed,
// when it goes to `arena`.
bool image_find_file(Arena *arena, const char *module, Text name, ClassDefinition *definition);
// The bytes of such a file, without touching the mapping.
const uint8_t *image_read_file(Arena *arena, const uint8_t *mapped, size_t size);
// Fills in the class's origin, its file, and its shape if the boot image has that.
bool image_find_class(Arena *arena, const Module *module, Text name, ClassDefinition *definition);

// The names are good only during the call.
void image_visit_classes(void (*visit)(const char *module, const char *name, void *context), void *context);

// ---- Implemented in cache/image/

// Fills in the shape, if the boot image has a sound one.
bool boot_image_find_shape(Arena *arena, const char *module, Text name, ClassDefinition *definition);
// Initializes the classes of the objects that the image has put into the statics of `type`. May throw.
void boot_image_initialize_instantiated(Thread *thread, const Class *type);
