#include "cache/records.h"
#include "loader/fingerprint.h"

#include <stdlib.h>

typedef struct {
    Arena *arena;
    Atlas atlas;
} Drawing;

static void add_extent(Drawing *drawing, Class *type, ExtentKind kind, const void *start, size_t size) {
    if (size)
        VECTOR_PUSH(drawing->arena, &drawing->atlas.extents,
                    (Extent){narrow_pointer(start), (uint32_t)size, kind, type});
}

// With its array classes.
static void add_class(Class *type, void *context) {
    Drawing *drawing = context;
    if (type->fingerprint) table_insert(&drawing->atlas.by_fingerprint, (uint32_t)type->fingerprint, type);
    for (; type; type = type->array_class) {
        VECTOR_PUSH(drawing->arena, &drawing->atlas.classes, type);
        add_extent(drawing, type, EXTENT_CLASS, type,
                   sizeof *type + type->vtable_length * sizeof *type->vtable);
        add_extent(drawing, type, EXTENT_METHODS, type->methods, type->method_count * sizeof(Method));
        add_extent(drawing, type, EXTENT_MIRROR_SLOT, type->mirror, sizeof(Ref));
    }
}

static int compare_starts(const void *one, const void *other) {
    return (int)((const Extent *)one)->start - (int)((const Extent *)other)->start;
}

Atlas atlas_draw(Arena *arena) {
    Drawing drawing = {.arena = arena};
    loader_visit_classes(add_class, &drawing);
    for (const Realm *realm = mortal_realms; realm; realm = realm->next)
        if (realm->classes && realm != &realm->classes->loader->realm) add_class(realm->classes, &drawing);
    for (Kind kind = KIND_BOOLEAN; kind <= KIND_LONG; kind++) add_class(primitive_classes[kind], &drawing);
    qsort(drawing.atlas.extents.items, drawing.atlas.extents.count, sizeof(Extent), compare_starts);
    return drawing.atlas;
}

static int compare_address(const void *address, const void *item) {
    const Extent *extent = item;
    uint32_t wanted = *(const uint32_t *)address;
    return wanted < extent->start ? -1 : wanted - extent->start >= extent->size;
}

const Extent *atlas_find(const Atlas *atlas, uint32_t address) {
    return bsearch(&address, atlas->extents.items, atlas->extents.count, sizeof(Extent), compare_address);
}

Class *atlas_class(const Atlas *atlas, uint64_t fingerprint) {
    return table_find(&atlas->by_fingerprint, (uint32_t)fingerprint, class_has_fingerprint, &fingerprint);
}
