// Where the boot loader's class files are. A package of a boot module is looked for in that module's
// patches (--patch-module) and then in the JDK's image; any other package on -Xbootclasspath/a.
#include "base/options.h"
#include "loader/image.h"
#include "loader/private.h"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

// A folder or a jar.
typedef struct {
    const char *module; // that it patches; NULL on the appended path
    const char *path;
    void *jar;
} PathEntry;

static Arena path_arena;
static VECTOR(PathEntry) entries;

static struct {
    void *(*open)(const char *path, char **error);
    void *(*find_entry)(void *jar, const char *name, int32_t *size, int32_t *name_length);
    uint8_t (*read_entry)(void *jar, void *entry, uint8_t *bytes, char *name); // also frees the entry
} zip;

static void *open_jar(const char *path) {
    if (!zip.open) {
        void *library = dlopen(arena_format(&path_arena, "%s/lib/libzip.so", options.java_home), RTLD_LAZY);
        if (!library) fatal("%s", dlerror());
        zip.open = dlsym(library, "ZIP_Open");
        zip.find_entry = dlsym(library, "ZIP_FindEntry");
        zip.read_entry = dlsym(library, "ZIP_ReadEntry");
    }
    char *error = NULL;
    return zip.open(path, &error);
}

// As on a class path, what does not exist or is no jar is passed over.
static void add_entries(const char *module, const char *paths) {
    char *rest = arena_copy_text(&path_arena, text_of(paths));
    for (char *path; (path = strsep(&rest, ":"));) {
        struct stat status;
        if (stat(path, &status) != 0) continue;
        void *jar = S_ISDIR(status.st_mode) ? NULL : open_jar(path);
        if (jar || S_ISDIR(status.st_mode))
            VECTOR_PUSH(&path_arena, &entries, (PathEntry){module, path, jar});
    }
}

static Mutex lock; // for agents, which come after the start

bool boot_path_is_jar(const char *path) {
    mutex_lock(&lock);
    bool is_jar = open_jar(path) != NULL;
    mutex_unlock(&lock);
    return is_jar;
}

bool boot_path_append_jar(const char *path) {
    mutex_lock(&lock);
    void *jar = open_jar(path);
    if (jar)
        VECTOR_PUSH(&path_arena, &entries,
                    (PathEntry){NULL, arena_copy_text(&path_arena, text_of(path)), jar});
    mutex_unlock(&lock);
    return jar != NULL;
}

bool boot_path_initialize(void) {
    if (!image_open()) return false;
    if (options.boot_class_path) add_entries(NULL, options.boot_class_path);
    for (uint32_t number = 0; number < options.properties.count; number++) {
        Property property = options.properties.items[number];
        if (!text_starts_with(text_of(property.key), TEXT("jdk.module.patch."))) continue;
        const char *equals = strchr(property.value, '=');
        if (!equals) continue; // the library reports it
        add_entries(arena_copy_text(&path_arena, (Text){property.value, (size_t)(equals - property.value)}),
                    equals + 1);
    }
    return true;
}

static const uint8_t *read_from_jar(Arena *arena, void *jar, const char *name, size_t *size) {
    int32_t entry_size, name_length;
    void *entry = zip.find_entry(jar, name, &entry_size, &name_length);
    if (!entry || entry_size < 0) return NULL;
    *size = (size_t)entry_size;
    uint8_t *bytes = arena_allocate_raw(arena, *size);
    return zip.read_entry(jar, entry, bytes, arena_allocate_raw(arena, (size_t)name_length + 1)) ? bytes
                                                                                                 : NULL;
}

const uint8_t *read_zip_entry(Arena *arena, const char *path, const char *name, size_t *size) {
    mutex_lock(&lock);
    void *jar = open_jar(path); // the library keeps it, by its path
    mutex_unlock(&lock);
    return jar ? read_from_jar(arena, jar, name, size) : NULL;
}

static bool serves(const PathEntry *entry, const char *module) {
    return module && entry->module ? strcmp(module, entry->module) == 0 : module == entry->module;
}

static bool find_on_path(Arena *arena, const char *module, const char *file_name,
                         ClassDefinition *definition) {
    for (uint32_t number = 0; number < __atomic_load_n(&entries.count, __ATOMIC_ACQUIRE); number++) {
        const PathEntry *entry = &entries.items[number]; // an agent may be adding one
        if (!serves(entry, module)) continue;
        definition->file = entry->jar
                               ? read_from_jar(arena, entry->jar, file_name, &definition->size)
                               : read_whole_file(arena, arena_format(arena, "%s/%s", entry->path, file_name),
                                                 &definition->size);
        definition->source = entry->path;
        if (definition->file) return true;
    }
    return false;
}

bool boot_path_has_patches(const Module *module) {
    for (uint32_t number = 0; number < entries.count; number++)
        if (serves(&entries.items[number], module->name)) return true;
    return false;
}

// Until java.base is defined its packages are not known, and there are no others.
static const Module *module_for(Text class_name) {
    if (!java_base->object->bits) return java_base;
    const Package *package = loader_find_package(boot_loader, package_name_of(class_name));
    return package ? package->module : loader_unnamed_module(boot_loader);
}

bool boot_path_find(Arena *arena, Text name, ClassDefinition *definition) {
    const Module *module = module_for(name);
    definition->is_trusted = module_is_named(module);
    if (entries.count && class_name_is_valid(name) &&
        find_on_path(arena, module->name, arena_format(arena, "%.*s.class", TEXT_ARGUMENTS(name)),
                     definition))
        return true;
    return module_is_named(module) && image_find_class(arena, module, name, definition);
}
