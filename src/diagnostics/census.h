// A pause in which every class has a number. The heap can be walked meanwhile, with gc/heap_walk.h.
#pragma once

#include "base/arena.h"
#include "thread/thread.h"

typedef VECTOR(Class *) ClassList;

typedef struct {
    // Hidden and array classes too, but no primitive type. The classes of one realm are neighbours.
    ClassList classes;
    uint32_t *numbers; // by address, and mostly untouched
} Census;

// Stops the world. With a cause it also collects, so that all objects are live.
Census census_begin(Thread *thread, Arena *arena, const char *collection_cause);
void census_end(Thread *thread, Census *census);

static inline size_t census_slot(const Class *type) {
    static_assert(sizeof(Class) >= 128, "no two classes share a slot");
    return ((uintptr_t)type - METASPACE_START) / 128;
}

// Its index in `classes`.
static inline uint32_t census_number(const Census *census, const Class *type) {
    assert(census->classes.items[census->numbers[census_slot(type)]] == type);
    return census->numbers[census_slot(type)];
}
