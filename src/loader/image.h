// The JDK's run-time image, lib/modules. Threads: any; nothing here passes a safepoint.
#pragma once

#include "loader/modules.h"

// On failure prints why.
[[nodiscard]] bool image_open(void);

// Fills in the file of one of a module's classes. It is used in place unless the image is compressed, when
// it goes to `arena`.
bool image_find_class(Arena *arena, const Module *module, Text name, ClassDefinition *definition);
