#include "diagnostics/census.h"

#include "gc/pause.h"
#include "loader/loader.h"
#include "thread/safepoint.h"

#include <sys/mman.h>

#define NUMBERS_SIZE (census_slot((Class *)METASPACE_END) * sizeof(uint32_t))

static void add_with_arrays(Arena *arena, Census *census, Class *type) {
    for (; type; type = type->array_class) {
        census->numbers[census_slot(type)] = census->classes.count;
        VECTOR_PUSH(arena, &census->classes, type);
    }
}

static void add_realm(Arena *arena, Census *census, const Realm *realm) {
    for (Class *type = realm->classes; type; type = type->next_defined)
        if (type->shape) add_with_arrays(arena, census, type);
}

Census census_begin(Thread *thread, Arena *arena, const char *collection_cause) {
    Census census = {.numbers = regions_map_table(NUMBERS_SIZE)};
    safepoint_begin(thread);
    if (collection_cause) collect_full(collection_cause, false);
    for (Kind kind = KIND_BOOLEAN; kind <= KIND_LONG; kind++)
        add_with_arrays(arena, &census, array_classes[kind]);
    for (const Loader *loader = loaders_first(); loader; loader = loader->next)
        if (!loader->realm.is_mortal) add_realm(arena, &census, &loader->realm);
    for (const Realm *realm = mortal_realms; realm; realm = realm->next) add_realm(arena, &census, realm);
    return census;
}

void census_end(Thread *thread, Census *census) {
    safepoint_end(thread);
    munmap(census->numbers, NUMBERS_SIZE);
}
