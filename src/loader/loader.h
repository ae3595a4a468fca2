// Loading, linking and initializing classes (JVMS 5.3 to 5.5). Names are in internal form.
// Whatever takes a Thread may run Java code, collect and throw.
#pragma once

#include "model/known.h"
#include "thread/handles.h"

extern Loader *boot_loader;
bool loader_is_of_the_jdk(const Loader *loader); // the boot or the platform loader

// Opens the JDK's image, and loads Object, Class, String, the primitive types and their arrays, with
// mirrors, unless they are there already. Runs no Java code. On failure prints why.
[[nodiscard]] bool loader_initialize(Thread *thread);
// Before that, if the boot loader and its first classes have come from the boot image.
void loader_adopt_image(void);

// The VM's side of a ClassLoader, made at first use; the boot loader for null. Passes no safepoint.
Loader *loader_of(Object *class_loader);

// What `loader` has defined or initiated under that name, or NULL. Passes no safepoint.
Class *loader_find_loaded(Loader *loader, Text name);
// The same for ClassLoader.findLoadedClass. Where a built-in loader asks as the first step of loading the
// class, this may do the rest for it.
Class *loader_find_for_library(Thread *thread, Loader *loader, Text name);
// Also array classes. Throws what the loader threw, or ClassNotFoundException.
Class *loader_load(Thread *thread, Loader *loader, Text name);
// The same, but a class that is not found is a NoClassDefFoundError.
Class *loader_require(Thread *thread, Loader *loader, Text name);
// The same for a field descriptor or "V": primitive types too.
Class *loader_require_type(Thread *thread, Loader *loader, Text descriptor);
// Returns NULL without throwing if the boot loader has no such class.
Class *loader_find_boot_class(Thread *thread, Text name);

// Lets it search one more jar from now on. False if that is none.
bool boot_path_append_jar(const char *path);
bool boot_path_is_jar(const char *path);
// An entry of any zip file, which stays open. NULL if there is none.
const uint8_t *read_zip_entry(Arena *arena, const char *path, const char *name, size_t *size);

// The internal form of a binary name in a java.lang.String; terminated.
Text string_internal_name(Arena *arena, const Object *string);

Class *known_class(Thread *thread, KnownClass known); // loaded, but perhaps not initialized
Class *class_array_of(Thread *thread, Class *component);

typedef struct {
    Loader *loader;
    Text name; // what the file must declare; absent for any
    const uint8_t *file;
    size_t size;
    const Shape *shape; // if the file is parsed already
    const char *source; // for the log; may be NULL
    Handle protection_domain, class_data;
    Class *nest_host; // of a hidden nestmate
    bool is_hidden;
    bool is_weak;       // a hidden class that its loader does not keep: the caller gets a handle that does
    bool is_privileged; // honour the JDK's annotations whatever the loader
    bool is_trusted;    // made by the VM or the JDK's own generators: not verified
    bool is_in_image;   // `file` is from the JDK's image, and is not checked again
    bool is_in_core;    // of the boot image that is being made, where its shape and file are used in place
    bool may_race;      // with other threads that load the same file: all get the first one's class
} ClassDefinition;

Class *loader_define(Thread *thread, const ClassDefinition *definition);

// Set at start by the warm cache, if it is on. It keeps the work that it took to get a class's file and
// shape, under the checksum of what that work started from.
typedef struct {
    Text (*find)(Arena *arena, uint64_t checksum); // absent if it has none; the thread may be SAFE
    void (*keep)(uint64_t checksum, const Class *type, Text file);
} ClassKeeper;

extern ClassKeeper inflation_keeper, shape_keeper;

bool class_link(Thread *thread, Class *type);
bool class_initialize_slowly(Thread *thread, Class *type);

// Also true while this very thread is initializing it.
static inline bool class_initialize(Thread *thread, Class *type) {
    return LIKELY(class_is_initialized(type)) || class_initialize_slowly(thread, type);
}

Loader *loaders_first(void); // Loader.next leads on, until the next safepoint
// Visits every class that a loader keeps. The visitor must not pass a safepoint.
void loader_visit_classes(void (*visit)(Class *type, void *context), void *context);
// The same for those that one loader has defined or initiated, but for the hidden ones.
void loader_visit_named_classes(Loader *loader, void (*visit)(Class *type, void *context), void *context);
size_t loader_class_count(void); // that were ever defined
size_t loader_unloaded_class_count(void);
