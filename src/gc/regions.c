#include "gc/regions.h"

#include "gc/cards.h"
#include "gc/marks.h"

#include <errno.h>
#include <linux/mman.h>
#include <sys/mman.h>

#define PAGE_SIZE (4 * KIB)
#define HUGE_PAGE_SIZE (2 * MIB)
// Up to here, small pages cost less than clearing a huge one.
#define SHORT_RUN_BYTES (256 * KIB)
#define SMALL_TABLE_SIZE (2 * MIB)

Heap heap;

void *regions_map_zeros(uintptr_t address, size_t size) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED_NOREPLACE : 0);
    void *memory = mmap((void *)address, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static bool map_heap_and_cards(void) {
    uintptr_t cards = (uintptr_t)card_of((void *)HEAP_START);
    return regions_map_zeros(HEAP_START, heap.size) && regions_map_zeros(cards, heap.size >> CARD_SHIFT);
}

bool regions_initialize(size_t heap_size, size_t region_size) {
    heap.size = heap_size;
    heap.region_size = region_size;
    heap.region_shift = __builtin_ctzl(region_size);
    size_t count = heap_size / region_size, numbers = align_up(HEAP_START / region_size + count, 8);
    char *tables = regions_map_zeros(0, numbers * (sizeof(uint32_t) + 1) + count * sizeof(Region));
    if (!tables || !map_heap_and_cards()) return false;
    madvise((void *)(HEAP_START + HUGE_PAGE_SIZE), heap_size - HUGE_PAGE_SIZE, MADV_HUGEPAGE);

    heap.marked_limits = (uint32_t *)tables;
    heap.roles = (uint8_t *)(heap.marked_limits + numbers);
    heap.regions = heap.touched_end = heap.first_free = (Region *)(heap.roles + numbers);
    heap.regions_end = heap.regions + count;
    heap.counts[REGION_FREE] = (uint32_t)count;
    return true;
}

void regions_note_use(const char *end) {
    static _Atomic bool is_all_huge;
    if (LIKELY(is_all_huge) || (uintptr_t)end <= HEAP_START + SHORT_RUN_BYTES) return;
    is_all_huge = true;
    if (madvise((void *)HEAP_START, HUGE_PAGE_SIZE, MADV_HUGEPAGE) == 0)
        madvise((void *)HEAP_START, HUGE_PAGE_SIZE, MADV_COLLAPSE);
}

void *regions_map_table(size_t size) {
    void *table = regions_map_zeros(0, size);
    if (!table) fatal("no address space for the collector's tables: %s", strerror(errno));
    return table;
}

void *regions_map_side_table(size_t bytes_per_card) {
    size_t size = (heap.size >> CARD_SHIFT) * bytes_per_card;
    char *table = regions_map_table(size);
    // A table is read at random, but only a large heap uses enough of it to fill a huge page.
    if (size > SMALL_TABLE_SIZE) madvise(table + SMALL_TABLE_SIZE, size - SMALL_TABLE_SIZE, MADV_HUGEPAGE);
    return table - (HEAP_START >> CARD_SHIFT) * bytes_per_card;
}

void regions_discard_side_table(void *table, size_t bytes_per_card) {
    size_t cards = (size_t)(heap.touched_end - heap.regions) * (heap.region_size >> CARD_SHIFT);
    madvise((char *)table + (HEAP_START >> CARD_SHIFT) * bytes_per_card,
            align_up(cards * bytes_per_card, PAGE_SIZE), MADV_DONTNEED);
}

void region_change_kind(Region *region, RegionKind kind) {
    heap.counts[region->kind]--;
    heap.counts[kind]++;
    region->kind = kind;
    *region_role(region) = region_is_young(region) ? ROLE_YOUNG : 0;
}

void region_make_resident(Region *region) {
    for (Region *fresh = heap.touched_end; fresh <= region; fresh++) {
        fresh->start = fresh->top = (char *)HEAP_START + (size_t)(fresh - heap.regions) * heap.region_size;
        heap.touched_end = fresh + 1;
    }
    region->is_resident = true;
}

void region_take(Region *region, RegionKind kind) {
    heap.fresh_claims += !region->is_resident;
    region_make_resident(region);
    // Stores into young objects leave dirty cards that nobody looks at.
    if (kind >= REGION_OLD) cards_fill(region->start, region_end(region), CARD_CLEAN);
    marks_adopt_region(region, kind);
    region_change_kind(region, kind);
}

Region *region_claim(RegionKind kind) {
    if (heap.counts[REGION_FREE] == 0) return NULL;
    while (heap.first_free->kind != REGION_FREE) heap.first_free++;
    region_take(heap.first_free, kind);
    return heap.first_free;
}

void region_place_humongous(Region *first, size_t size) {
    for (Region *region = first; size > 0; region++) {
        region_take(region, REGION_HUMONGOUS);
        region->head = first;
        region->top = region->start + MINIMUM(size, heap.region_size);
        size -= region_used(region);
    }
}

Region *region_claim_humongous(size_t size) {
    size_t needed = regions_for(size), found = 0;
    if (needed > heap.counts[REGION_FREE]) return NULL;
    for (Region *region = heap.first_free; region < heap.regions_end; region++) {
        found = region->kind == REGION_FREE ? found + 1 : 0;
        if (found < needed) continue;
        region_place_humongous(region + 1 - needed, size);
        return region + 1 - needed;
    }
    return NULL;
}

static void free_one(Region *region) {
    region_change_kind(region, REGION_FREE);
    marks_forget_region(region);

    *region = (Region){.start = region->start, .top = region->start, .is_resident = true, .is_dirty = true};
}

void region_free(Region *region) {
    heap.first_free = MINIMUM(heap.first_free, region);
    for (Region *tail = region + 1; tail < heap.touched_end && tail->head == region; tail++) free_one(tail);
    free_one(region);
}

size_t regions_resident_count(void) {
    size_t count = 0;
    FOR_EACH_REGION (region) count += region->is_resident;
    return count;
}

Region *region_first_absent(size_t count) {
    for (Region *region = heap.first_free; region < heap.regions_end && count > 0; region++) {
        if (!region->is_resident) return region;
        count -= region->kind == REGION_FREE;
    }
    return NULL;
}

void regions_release(size_t kept) {
    size_t resident = regions_resident_count();
    for (Region *end = heap.touched_end; end > heap.regions && resident > kept;) {
        Region *first = end;
        for (; first > heap.regions && first[-1].kind == REGION_FREE && resident > kept; first--) {
            resident -= first[-1].is_resident;
            first[-1].is_resident = first[-1].is_dirty = false;
        }
        if (first < end) madvise(first->start, (size_t)(end - first) * heap.region_size, MADV_DONTNEED);
        end = first - 1;
    }
}
