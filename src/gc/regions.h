// The heap is one reservation, cut into regions of equal size. Generations are sets of regions, with budgets
// (gc/sizing.h) but no addresses. No object crosses a region's end, except a humongous one.
//
//   0x8000'0000  card table (gc/cards.h)
//   0x83C0'0000  the boot image's objects (gc/immortal.h)
//   0x8400'0000  regions, up to 32 GiB
//
// Threads: outside a pause, claim and free regions only under heap.lock.
#pragma once

#include "base/os.h"
#include "model/known.h"

#ifdef __SANITIZE_ADDRESS__ // whose shadow takes all from 2 GiB upwards
#define HEAP_START ((uintptr_t)0x10000000)
#define HEAP_END_LIMIT ((uintptr_t)0x4FC00000)
#define CARD_TABLE_ORIGIN HEAP_END_LIMIT
#else
#define HEAP_START ((uintptr_t)0x84000000)
#define HEAP_END_LIMIT (32 * GIB - 32 * MIB)
#define CARD_TABLE_ORIGIN ((uintptr_t)0x7FC00000)
#endif

#define SMALLEST_REGION_SIZE (128 * KIB)
#define LARGEST_REGION_SIZE (32 * MIB)

typedef enum {
    REGION_FREE,
    REGION_EDEN,
    REGION_SURVIVOR,
    REGION_OLD,
    REGION_HUMONGOUS, // all or part of one object of over half a region
    REGION_KIND_COUNT
} RegionKind;

// What a reference into a region asks of an evacuation. Zero, nothing, is the common case.
enum {
    ROLE_YOUNG = 1,     // the card of an old slot that points here stays dirty
    ROLE_EVACUATED = 2, // objects move out in this pause
    ROLE_FLEETING = 4,  // a young humongous object, freed by the first evacuation that finds no reference
    ROLE_TRACKED = 8,   // old slots that point here go into the remembered set
    ROLE_PINNED = 16,   // evacuated, but its objects must stay
};

typedef struct Region {
    char *start, *top;
    struct Region *head; // humongous: where the object starts
    uint8_t kind;
    bool is_resident;           // it may have pages
    bool is_dirty;              // it was not all zeros when it was claimed
    _Atomic bool is_retained;   // an evacuation left objects in it
    _Atomic uint32_t pins;      // critical sections that hold one of its objects
    _Atomic uint32_t referrers; // fleeting: references found by this evacuation
    uint32_t live_bytes;        // what the last marking found
    uint32_t dead_bytes;        // in fillers that a sweep made
    char *rebuild_top;          // references below this are not yet in the remembered sets

} Region;

typedef struct {
    Mutex lock;
    size_t size, region_size;
    int region_shift;
    Region *regions, *regions_end;
    Region *touched_end; // no region from here on was ever used
    Region *first_free;  // nor is any before this free
    uint32_t counts[REGION_KIND_COUNT];
    size_t fresh_claims; // of regions that were not resident
    // By address divided by the region size, so that null needs no test.
    uint8_t *roles;
    uint32_t *marked_limits; // see gc/marks.h
} Heap;

extern Heap heap;

[[nodiscard]] bool regions_initialize(size_t heap_size, size_t region_size);

// The heap starts on small pages, which are all that a short run needs. This tells it how far Eden has got.
void regions_note_use(const char *end);

// Untouched zero pages at that address, or anywhere if it is zero. NULL if they cannot be had.
void *regions_map_zeros(uintptr_t address, size_t size);
// The same anywhere. Never fails.
void *regions_map_table(size_t size);
// The same with `bytes_per_card` for each card of the heap. Returns where address 0 would be.
void *regions_map_side_table(size_t bytes_per_card);
// Gives the pages of a side table back, which zeroes it.
void regions_discard_side_table(void *table, size_t bytes_per_card);

// That free region.
void region_take(Region *region, RegionKind kind);
// The lowest free region, or NULL.
Region *region_claim(RegionKind kind);
// The first of the lowest free regions that hold `size` bytes together, or NULL.
Region *region_claim_humongous(size_t size);
// Makes `first` and those after it, which are free, the regions of a humongous object.
void region_place_humongous(Region *first, size_t size);
void region_change_kind(Region *region, RegionKind kind);
// Of a humongous object, all regions.
void region_free(Region *region);
// Gives the pages of free regions back to the system, highest first, until `kept` regions are resident.
void regions_release(size_t kept);
size_t regions_resident_count(void);
// The first of the `count` lowest free regions that is not resident, or NULL.
Region *region_first_absent(size_t count);
// Notes that a region is about to get pages.
void region_make_resident(Region *region);

#define FOR_EACH_REGION(region) for (Region *region = heap.regions; region < heap.touched_end; region++)

static inline size_t region_count(void) { return (size_t)(heap.regions_end - heap.regions); }
static inline size_t regions_for(size_t bytes) { return (bytes + heap.region_size - 1) >> heap.region_shift; }
static inline size_t region_number(const void *address) { return (uintptr_t)address >> heap.region_shift; }
static inline Region *region_of(const void *address) {
    return &heap.regions[((uintptr_t)address - HEAP_START) >> heap.region_shift];
}
static inline char *region_end(const Region *region) { return region->start + heap.region_size; }
static inline size_t region_used(const Region *region) { return (size_t)(region->top - region->start); }
static inline uint8_t *region_role(const Region *region) { return &heap.roles[region_number(region->start)]; }
static inline bool region_is_old(const Region *region) { return region->kind >= REGION_OLD; }
static inline bool region_is_young(const Region *region) {
    return region->kind == REGION_EDEN || region->kind == REGION_SURVIVOR;
}
static inline size_t old_region_count(void) {
    return heap.counts[REGION_OLD] + heap.counts[REGION_HUMONGOUS];
}
static inline bool size_is_humongous(size_t size) { return size > heap.region_size / 2; }

// Hands each region to one of several workers. Start with a zeroed cursor; NULL ends it.
static inline Region *region_claim_next(_Atomic size_t *cursor) {
    Region *region = heap.regions + atomic_fetch_add_explicit(cursor, 1, memory_order_relaxed);
    return region < heap.touched_end ? region : NULL;
}
