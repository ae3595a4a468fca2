// Run-time packages and modules (JVMS 5.3, 5.3.6). Both lie in their loader's metaspace.
//
// Every class has a Package, and two classes are in the same run-time package exactly when they have the
// same one. An array class has its element type's; a primitive type has java/lang.
// Threads: any; what takes no Thread passes no safepoint.
#pragma once

#include "loader/loader.h"

typedef struct Module {
    Ref *object;          // the java.lang.Module; the slot holds null until the library has made it
    const char *name;     // NULL for a loader's unnamed module
    const char *version;  // or NULL
    const char *location; // or NULL
    Loader *loader;
    bool is_open;
    _Atomic bool reads_all_unnamed;
    _Atomic bool is_transformed; // an agent has changed one of its classes
    MetaTable reads;             // of Modules
} Module;

typedef enum { EXPORTED_BY_NAME, EXPORTED_TO_UNNAMED, EXPORTED_TO_ALL } ExportScope;

typedef struct Package {
    Text name; // in internal form, and terminated; empty for the unnamed package
    Module *module;
    const char *_Atomic source; // boot loader only: where its first class was found, or NULL if none was
    const struct Precedent *_Atomic precedents; // see loader/builtin.c
    _Atomic uint8_t export_scope;
    MetaTable friends; // the Modules that it is exported to by name
} Package;

extern Module *java_base;

static inline Module *class_module(const Class *type) { return type->package->module; }
static inline bool module_is_named(const Module *module) { return module->name != NULL; }

// The VM's side of a java.lang.Module; NULL for a named one that was never defined.
Module *module_of(Object *module);
Module *loader_unnamed_module(Loader *loader);
// A package of one of the loader's modules, or one in which it has defined a class; else NULL.
Package *loader_find_package(Loader *loader, Text name);
// The package that such a class would be in; it is created if need be.
Package *loader_package_for(Loader *loader, Text class_name);
// The visitors must not pass a safepoint.
void modules_visit(void (*visit)(Module *module, void *context), void *context); // the named ones
void loader_visit_packages(Loader *loader, void (*visit)(Package *package, void *context), void *context);

typedef struct {
    Handle object;
    Loader *loader;
    Text name, version, location; // the last two may be absent
    const Text *packages;
    size_t package_count;
    bool is_open;
} ModuleDefinition;

bool module_define(Thread *thread, const ModuleDefinition *definition);
void module_set_boot_unnamed(Object *object);
// Takes the image's java.base from the image's classes, in a run that will define its own.
void modules_disown_image_classes(void);

void module_add_reads(Module *from, Module *to); // NULL stands for all unnamed modules
void package_export_to(Package *package, Module *to);
void package_export_widely(Package *package, ExportScope scope);

bool module_reads(const Module *from, const Module *to);
bool package_is_exported_to(const Package *package, const Module *to);
