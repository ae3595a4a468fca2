// The VM's side of the boot layer. It is not among the copied metadata, since a run may want other modules:
// the image has a list of what the library told the builder, and a run that takes the layer goes through it.
#include "cache/image/format.h"

#include "base/options.h"

#include <stdlib.h>

// ---- Making

static Arena arena;
static VECTOR(const Module *) modules;
static VECTOR(const Package *) packages;

static void note_package(Package *package, UNUSED void *context) {
    if (module_is_named(package->module)) VECTOR_PUSH(&arena, &packages, package);
}

static int compare_packages(const void *one, const void *other) {
    const Package *first = *(const Package *const *)one, *second = *(const Package *const *)other;
    int order = strcmp(first->module->name, second->module->name);
    return order ? order : strcmp(first->name.bytes, second->name.bytes);
}

static void note_module(Module *module, UNUSED void *context) { VECTOR_PUSH(&arena, &modules, module); }

static int compare_modules(const void *one, const void *other) {
    return strcmp((*(const Module *const *)one)->name, (*(const Module *const *)other)->name);
}

// Sorted, because the order of the VM's tables follows addresses.
static void gather(void) {
    if (modules.count) return;
    modules_visit(note_module, NULL);
    qsort((void *)modules.items, modules.count, sizeof(Module *), compare_modules);
    for (uint32_t number = 0; number < modules.count; number++) {
        Loader *loader = modules.items[number]->loader;
        uint32_t earlier = 0;
        while (modules.items[earlier]->loader != loader) earlier++;
        if (earlier == number) loader_visit_packages(loader, note_package, NULL);
    }
    qsort((void *)packages.items, packages.count, sizeof(Package *), compare_packages);
}

void layer_visit_modules(void (*visit)(const Module *module)) {
    gather();
    for (uint32_t number = 0; number < modules.count; number++) visit(modules.items[number]);
}

static VECTOR(ArchivedRead) reads;
static VECTOR(ArchivedExport) exports;

static void note_reads(uint16_t from) {
    for (uint32_t to = 0; to < modules.count; to++)
        if (to != from && modules.items[to] != java_base &&
            module_reads(modules.items[from], modules.items[to]))
            VECTOR_PUSH(&arena, &reads, (ArchivedRead){from, to});
}

static void note_exports(uint16_t from, uint16_t number, const Package *package) {
    if (package->module->is_open) return;
    if (package->export_scope != EXPORTED_BY_NAME)
        VECTOR_PUSH(&arena, &exports, (ArchivedExport){from, number, package->export_scope, 0});
    for (uint32_t to = 0; package->export_scope != EXPORTED_TO_ALL && to < modules.count; to++)
        if (to != from && package_is_exported_to(package, modules.items[to]))
            VECTOR_PUSH(&arena, &exports, (ArchivedExport){from, number, EXPORTED_BY_NAME, to});
}

// Its packages are the first of those that are given.
static void describe(ArchivedModule *archived, uint16_t number, const Package *const *own, size_t limit) {
    const Module *module = modules.items[number];
    archived->name = image_append_text(text_of(module->name));
    archived->version = image_append_text(optional_text(module->version));
    archived->location = image_append_text(optional_text(module->location));
    archived->object = ref_encode(objects_find_copy(ref_decode(*module->object)));
    archived->is_open = module->is_open;
    while (archived->package_count < limit && own[archived->package_count]->module == module)
        archived->package_count++;
    Text *names = image_allocate(archived->package_count * sizeof *names);
    for (uint32_t package = 0; package < archived->package_count; package++) {
        names[package] = image_append_text(own[package]->name);
        note_exports(number, package, own[package]);
    }
    archived->packages = names;
    note_reads(number);
}

void layer_write(void) {
    gather();
    ArchivedModule *archived = image_allocate(modules.count * sizeof *archived);
    for (uint32_t number = 0, done = 0; number < modules.count; done += archived[number++].package_count)
        describe(&archived[number], (uint16_t)number, packages.items + done, packages.count - done);
    ArchivedLayer *layer = &IMAGE_HEADER->layer;
    layer->modules = archived;
    layer->module_count = modules.count;
    layer->reads = image_append(reads.items, reads.count * sizeof *reads.items);
    layer->read_count = reads.count;
    layer->exports = image_append(exports.items, exports.count * sizeof *exports.items);
    layer->export_count = exports.count;
}

// ---- Using

static bool layer_has_module(Text name) {
    const ArchivedLayer *layer = &IMAGE_HEADER->layer;
    for (uint32_t number = 0; number < layer->module_count; number++)
        if (text_equal(layer->modules[number].name, name)) return true;
    return false;
}

// The layer is what the default roots resolve to, and further roots change nothing if they are in it already.
// With a main module the default roots count only where they are asked for, as the JDK's tools do.
static bool roots_give_the_layer(void) {
    SCOPED_ARENA(scratch);
    const char *main = options_property("jdk.module.main"), *list;
    bool has_default_roots = !main;
    for (int number = 0; (list = options_property(arena_format(&scratch, "jdk.module.addmods.%d", number)));
         number++) {
        char *rest = arena_copy_text(&scratch, text_of(list));
        for (const char *root; (root = strsep(&rest, ","));) {
            if (strcmp(root, "ALL-DEFAULT") == 0)
                has_default_roots = true;
            else if (*root && !layer_has_module(text_of(root)))
                return false;
        }
    }
    return has_default_roots && (!main || layer_has_module(text_of(main)));
}

// Options that add to the layer's reads, exports and the like are applied to it: see jdk/classes/archive.c.
bool layer_suits_options(void) {
    static const char *const changing[] = {"jdk.module.path",       "jdk.module.upgrade.path",
                                           "jdk.module.limitmods",  "jdk.module.patch.0",
                                           "jdk.module.validation", "jdk.module.showModuleResolution"};
    for (size_t number = 0; number < COUNT_OF(changing); number++)
        if (options_property(changing[number])) return false;
    return roots_give_the_layer();
}

static Module *module_numbered(uint32_t number) {
    return module_of(ref_decode(IMAGE_HEADER->layer.modules[number].object));
}

static void define(Thread *thread, const ArchivedModule *archived) {
    Ref object = archived->object;
    ModuleDefinition definition = {
        .object = {&object},
        .loader = loader_of(KNOWN_REFERENCE(ref_decode(object), Module, loader)),
        .name = archived->name,
        .version = archived->version,
        .location = archived->location,
        .packages = archived->packages,
        .package_count = archived->package_count,
        .is_open = archived->is_open,
    };
    if (!module_define(thread, &definition))
        fatal("the boot image's module %s is refused", archived->name.bytes);
}

void layer_define(Thread *thread) {
    const ArchivedLayer *layer = &IMAGE_HEADER->layer;
    for (uint32_t number = 0; number < layer->module_count; number++) define(thread, &layer->modules[number]);
    for (const ArchivedRead *read = layer->reads; read < layer->reads + layer->read_count; read++)
        module_add_reads(module_numbered(read->from), module_numbered(read->to));
    for (const ArchivedExport *each = layer->exports; each < layer->exports + layer->export_count; each++) {
        Package *package = loader_find_package(module_numbered(each->from)->loader,
                                               layer->modules[each->from].packages[each->package]);
        if (each->scope == EXPORTED_BY_NAME)
            package_export_to(package, module_numbered(each->to));
        else
            package_export_widely(package, each->scope);
    }
}
