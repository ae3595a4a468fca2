#include "cache/records.h"
#include "loader/fingerprint.h"

#include <stdlib.h>

typedef struct {
    Arena *arena;
    Classes classes;
} Listing;

static void list_with_arrays(Class *type, void *context) {
    Listing *listing = context;
    for (; type; type = type->array_class) VECTOR_PUSH(listing->arena, &listing->classes, type);
}

Classes list_classes(Arena *arena) {
    Listing listing = {.arena = arena};
    loader_visit_classes(list_with_arrays, &listing);
    for (const Realm *realm = mortal_realms; realm; realm = realm->next)
        if (realm->classes && realm != &realm->classes->loader->realm)
            list_with_arrays(realm->classes, &listing);
    for (Kind kind = KIND_BOOLEAN; kind <= KIND_LONG; kind++)
        list_with_arrays(primitive_classes[kind], &listing);
    return listing.classes;
}

static void add_extent(Arena *arena, Atlas *atlas, Class *type, ExtentKind kind, const void *start,
                       size_t size) {
    if (size)
        VECTOR_PUSH(arena, &atlas->extents, (Extent){narrow_pointer(start), (uint32_t)size, kind, type});
}

static int compare_starts(const void *one, const void *other) {
    return (int)((const Extent *)one)->start - (int)((const Extent *)other)->start;
}

Atlas atlas_draw(Arena *arena, Classes classes) {
    Atlas atlas = {.classes = classes};
    for (uint32_t i = 0; i < classes.count; i++) {
        Class *type = classes.items[i];
        if (type->fingerprint) table_insert(&atlas.by_fingerprint, (uint32_t)type->fingerprint, type);
        add_extent(arena, &atlas, type, EXTENT_CLASS, type,
                   sizeof *type + type->vtable_length * sizeof *type->vtable);
        add_extent(arena, &atlas, type, EXTENT_METHODS, type->methods, type->method_count * sizeof(Method));
        add_extent(arena, &atlas, type, EXTENT_MIRROR_SLOT, type->mirror, sizeof(Ref));
    }
    qsort(atlas.extents.items, atlas.extents.count, sizeof(Extent), compare_starts);
    return atlas;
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
