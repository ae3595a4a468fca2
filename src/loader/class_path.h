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
    // Once it is read, if the warm cache is on: the key of a deflated one, and what the cache had under it.
    uint64_t deflated_checksum;
    const Shape *shape;
} ClassPathEntry;

// `loader` is a BuiltinClassLoader. Passes no safepoint.
bool class_path_find(Arena *arena, const Object *loader, Text name, ClassPathEntry *entry);

// Reads the file that `definition` lacks. NULL, with nothing pending, if it cannot be read.
Class *class_path_define(Thread *thread, Arena *arena, ClassPathEntry *entry, ClassDefinition definition);

// Set at start by the warm cache, if it is on.
typedef struct {
    const Shape *(*find)(Arena *arena,
                         uint64_t deflated_checksum); // with its file, or NULL; the thread is SAFE
    void (*keep)(uint64_t deflated_checksum, const Class *type, const uint8_t *file, size_t size);
} InflationKeeper;

extern InflationKeeper inflation_keeper;
