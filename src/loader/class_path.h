// Reading class files from the application's class path, as far as the library has opened it.
//
// The library's own objects say which jars and folders there are, in which order, and what is in each jar, so
// the answer is the one that the library would give. Wherever that takes more than a look-up (signed jars,
// versioned entries, damaged ones, names outside ASCII), there is no answer, and the library must be asked.
#pragma once

#include "loader/loader.h"

typedef struct {
    int32_t element;  // the number of the jar or folder
    const char *path; // in a folder; else NULL, and the rest describes a jar's entry
    int file;
    bool is_deflated;
    uint64_t position; // of its local header
    uint32_t header_size, stored_size, size;
    uint64_t checksum; // once it is read: of the deflated bytes, if the warm cache would like the result
} ClassPathEntry;

// `loader` is a BuiltinClassLoader. Passes no safepoint.
bool class_path_find(Arena *arena, const Object *loader, Text name, ClassPathEntry *entry);

// Reads the file that `definition` lacks. NULL, with nothing pending, if it cannot be read.
Class *class_path_define(Thread *thread, Arena *arena, ClassPathEntry *entry, ClassDefinition definition);
