// The commands about classes and their loaders.
#include "diagnostics/commands.h"

#include "base/options.h"
#include "base/table.h"
#include "diagnostics/census.h"
#include "diagnostics/sizes.h"
#include "gc/heap_walk.h"
#include "loader/modules.h"
#include "objects/strings.h"

#include <stdlib.h>

// ---- Instances

typedef struct {
    const Class *type;
    size_t count, bytes;
} Tally;

typedef struct {
    Census census;
    Tally *tallies; // by census number
} Histogram;

static void count_object(Object *object, void *context) {
    Histogram *histogram = context;
    Tally *tally = &histogram->tallies[census_number(&histogram->census, object_class(object))];
    tally->type = object_class(object);
    tally->count++;
    tally->bytes += object_size(object);
}

static int compare_tallies(const void *a, const void *b) {
    const Tally *first = a, *second = b;
    if (first->bytes != second->bytes) return first->bytes < second->bytes ? 1 : -1;
    return first->type ? strcmp(first->type->name.bytes, second->type->name.bytes) : 0;
}

static const char *printable_name(Arena *arena, const Class *type) {
    return arena_printable(arena, class_external_name(arena, type));
}

void command_class_histogram(Request *request) {
    FILE *out = request->out;
    const char *cause = request_flag(request, "-all") ? NULL : "Heap Inspection Initiated GC";
    Histogram histogram = {.census = census_begin(request->thread, request->arena, cause)};
    uint32_t class_count = histogram.census.classes.count;
    histogram.tallies = ARENA_NEW(request->arena, Tally, class_count);
    for (size_t part = 0; part < heap_part_count(); part++) heap_visit_part(part, count_object, &histogram);
    qsort(histogram.tallies, class_count, sizeof(Tally), compare_tallies);
    fputs(" num     #instances         #bytes  class name (module)\n"
          "-------------------------------------------------------\n",
          out);
    Tally total = {0};
    for (uint32_t i = 0; i < class_count && histogram.tallies[i].count > 0; i++) {
        const Tally *each = &histogram.tallies[i];
        const Module *module = class_module(each->type);
        fprintf(out, "%4u: %13zu %14zu  %s", i + 1, each->count, each->bytes,
                printable_name(request->arena, each->type));
        if (module->name)
            fprintf(out, " (%s%s%s)", module->name, module->version ? "@" : "",
                    module->version ? module->version : "");
        fputc('\n', out);
        total.count += each->count;
        total.bytes += each->bytes;
    }
    census_end(request->thread, &histogram.census);
    fprintf(out, "Total %13zu %14zu\n", total.count, total.bytes);
}

// ---- Loaders

// There is one for each ClassLoader that the VM knows, and for each ancestor of those.
typedef struct Node {
    const Object *object;
    const char *title;
    ClassList classes;
    size_t bytes; // of metaspace
    struct Node *parent;
    VECTOR(struct Node *) children;
} Node;

typedef struct {
    Request *request;
    Census census;
    Table by_object;
    VECTOR(Node *) all; // the boot loader's first
} Forest;

static bool is_node_of(const void *node, const void *object) {
    return ((const Node *)node)->object == object;
}

static const char *loader_title(Arena *arena, const Object *object) {
    if (!object) return "<bootstrap>";
    const Object *name = KNOWN_REFERENCE(object, ClassLoader, name);
    const char *type = printable_name(arena, object_class(object));
    return name ? arena_format(arena, "\"%s\", %s", arena_printable(arena, string_text(arena, name).bytes),
                               type)
                : type;
}

static Node *node_of(Forest *forest, const Object *object) {
    Node *node = table_find(&forest->by_object, hash_word((uintptr_t)object), is_node_of, object);
    if (node) return node;
    Arena *arena = forest->request->arena;
    node = ARENA_NEW(arena, Node, 1);
    *node = (Node){.object = object, .title = loader_title(arena, object)};
    table_insert(&forest->by_object, hash_word((uintptr_t)object), node);
    VECTOR_PUSH(arena, &forest->all, node);
    return node;
}

// Begins a census, which the caller ends.
static Forest survey_loaders(Request *request) {
    Forest forest = {.request = request, .census = census_begin(request->thread, request->arena, NULL)};
    node_of(&forest, NULL);
    for (const Loader *loader = loaders_first(); loader; loader = loader->next)
        node_of(&forest, ref_decode(*loader->object))->bytes += loader->realm.metaspace.used;
    ClassList classes = forest.census.classes;
    for (uint32_t i = 0; i < classes.count; i++) {
        Class *type = classes.items[i];
        Node *node = node_of(&forest, ref_decode(*type->loader->object));
        VECTOR_PUSH(request->arena, &node->classes, type);
        if (type->realm != &type->loader->realm && !class_is_array(type))
            node->bytes += type->realm->metaspace.used;
    }
    for (uint32_t i = 1; i < forest.all.count; i++) {
        Node *node = forest.all.items[i];
        node->parent = node_of(&forest, KNOWN_REFERENCE(node->object, ClassLoader, parent));
        VECTOR_PUSH(request->arena, &node->parent->children, node);
    }
    table_release(&forest.by_object);
    return forest;
}

static int compare_nodes(const void *a, const void *b) {
    const Node *first = *(Node *const *)a, *second = *(Node *const *)b;
    int order = strcmp(first->title, second->title);
    return order ? order : (int)first->children.count - (int)second->children.count;
}

static void print_details(Request *request, const Node *node, const char *margin) {
    if (request_flag(request, "verbose"))
        fprintf(request->out, "%s      Loader Oop: 0x%016lx\n", margin, (uintptr_t)node->object);
    if (!request_flag(request, "show-classes") || node->classes.count == 0) return;
    for (uint32_t i = 0; i < node->classes.count; i++)
        fprintf(request->out, "%s      %-9s%s\n", margin,
                i ? "" : "Classes:", printable_name(request->arena, node->classes.items[i]));
    fprintf(request->out, "%s      %-9s(%u class%s)\n", margin, "", node->classes.count,
            node->classes.count == 1 ? "" : "es");
}

static void print_tree(Request *request, Node *node, const char *margin, uint32_t twins, bool is_last,
                       int depth) {
    enum { DEPTH_LIMIT = 100 };
    fprintf(request->out, "%s+-- %s", margin, node->title);
    fprintf(request->out, twins ? " (+ %u more)\n" : "\n", twins);
    margin = arena_format(request->arena, "%s%c     ", margin, is_last ? ' ' : '|');
    print_details(request, node,
                  arena_format(request->arena, "%s%c", margin, node->children.count ? '|' : ' '));
    if (node->children.count == 0) return;
    if (depth == DEPTH_LIMIT) return (void)fprintf(request->out, "%s...\n", margin);
    bool folds = request_flag(request, "fold") && !request_flag(request, "show-classes") &&
                 !request_flag(request, "verbose");
    Node **next = node->children.items, **end = next + node->children.count;
    qsort(next, node->children.count, sizeof *next, compare_nodes);
    while (next < end) {
        Node **first = next++;
        while (folds && next < end && (*first)->children.count == 0 && compare_nodes(first, next) == 0)
            next++;
        fprintf(request->out, "%s|\n", margin);
        print_tree(request, *first, margin, (uint32_t)(next - first - 1), next == end, depth + 1);
    }
}

void command_loader_tree(Request *request) {
    Forest forest = survey_loaders(request);
    print_tree(request, forest.all.items[0], "", 0, true, 0);
    census_end(request->thread, &forest.census);
}

// Carafe has no measure of chunks apart from blocks, so the two columns agree.
void command_loader_statistics(Request *request) {
    Forest forest = survey_loaders(request);
    size_t classes = 0, bytes = 0;
    fputs("ClassLoader         Parent              CLD*               Classes   ChunkSz   BlockSz  Type\n",
          request->out);
    for (uint32_t i = 0; i < forest.all.count; i++) {
        const Node *node = forest.all.items[i];
        uint32_t loader = node->object ? KNOWN_FIELD(uint32_t, node->object, ClassLoader, vmLoader)
                                       : narrow_pointer(boot_loader);
        fprintf(request->out, "0x%016lx  0x%016lx  0x%016x  %6u  %8zu  %8zu  %s\n", (uintptr_t)node->object,
                node->parent ? (uintptr_t)node->parent->object : 0, loader, node->classes.count, node->bytes,
                node->bytes,
                node->object ? printable_name(request->arena, object_class(node->object))
                             : "<boot class loader>");
        classes += node->classes.count;
        bytes += node->bytes;
    }
    census_end(request->thread, &forest.census);
    fprintf(request->out, "Total = %-51u %6zu  %8zu  %8zu\n", forest.all.count, classes, bytes, bytes);
}

void command_metaspace(Request *request) {
    Scale scale = request_scale(request);
    if (request->refusal) return;
    FILE *out = request->out;
    size_t used = metaspace_used(), committed = metaspace_committed();
    fprintf(out, "Metaspace        used %zuK, committed %zuK, reserved %zuK\n\n", used / KIB, committed / KIB,
            METASPACE_RESERVED / KIB);
    if (!request_flag(request, "basic")) {
        Forest forest = survey_loaders(request);
        size_t classes = 0;
        for (uint32_t i = 0; i < forest.all.count; i++) {
            const Node *node = forest.all.items[i];
            classes += node->classes.count;
            if (request_flag(request, "show-loaders"))
                fprintf(out, "%4u: %s, %u classes, %zu %s used\n", i + 1, node->title, node->classes.count,
                        scaled(scale, node->bytes), scale.name);
        }
        census_end(request->thread, &forest.census);
        fprintf(out, "Total Usage - %u loaders, %zu classes:\n", forest.all.count, classes);
    }
    fprintf(out, "       Both: %zu %s used, of which %zu %s can be unloaded.\n\n", scaled(scale, used),
            scale.name, scaled(scale, metaspace_mortal_bytes()), scale.name);
    fprintf(out, "Virtual space:\n       Both: %zu %s reserved, %zu %s committed.\n\n",
            scaled(scale, METASPACE_RESERVED), scale.name, scaled(scale, committed), scale.name);
    fprintf(out, options.max_metaspace_size ? "MaxMetaspaceSize: %zu %s\n" : "MaxMetaspaceSize: unlimited\n",
            scaled(scale, options.max_metaspace_size), scale.name);
    fprintf(out, "Initial GC threshold: %zu %s\n", scaled(scale, options.metaspace_size), scale.name);
}
