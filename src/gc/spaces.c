#include "gc/spaces.h"

#include "gc/cards.h"
#include "gc/sizing.h"

// A hole is a filler array whose first element links it to the next in its list. There are four lists for
// each doubling of the size, and the last takes all that is larger.
#define SMALLEST_HOLE 128
// Smaller holes are used last: each costs a turn at the lock, and the next sweep may merge them.
#define ROOMY_HOLE (2 * KIB)

static Region *current[REGION_KIND_COUNT];

static struct {
    Ref lists[FREE_LIST_COUNT];
    FreeListUsage usages[FREE_LIST_COUNT];
    uint64_t occupied; // a bit for each list
    size_t bytes;
} holes;

static int list_for(size_t size) {
    int doublings = 63 - __builtin_clzl(size / SMALLEST_HOLE);
    size_t quarter = size / (SMALLEST_HOLE / 4) >> doublings & 3;
    return MINIMUM(doublings * 4 + (int)quarter, FREE_LIST_COUNT - 1);
}

static void add_hole(char *start, char *end) {
    size_t size = (size_t)(end - start);
    if (size < SMALLEST_HOLE) return;
    int list = list_for(size);
    *ARRAY_ELEMENTS(Ref, start) = holes.lists[list];
    holes.lists[list] = ref_encode((Object *)start);
    holes.occupied |= 1ULL << list;
    holes.bytes += size;
    holes.usages[list].count++;
    holes.usages[list].bytes += size;
}

// Takes from the first list in which all holes are large enough.
static Span claim_hole(size_t needed, size_t wanted) {
    int first = needed <= SMALLEST_HOLE ? 0 : list_for(needed - 1) + 1;
    if (first == FREE_LIST_COUNT || holes.occupied >> first == 0) return (Span){0};
    int list = first + __builtin_ctzl(holes.occupied >> first);
    Object *hole = ref_decode(holes.lists[list]);
    holes.lists[list] = *ARRAY_ELEMENTS(Ref, hole);
    if (!holes.lists[list].bits) holes.occupied &= ~(1ULL << list);
    size_t size = object_size(hole);
    holes.bytes -= size;
    holes.usages[list].count--;
    holes.usages[list].bytes -= size;
    Span buffer = {(char *)hole, (char *)hole + size};
    if (size >= wanted + SMALLEST_HOLE) { // from its end, so that the cards of the rest still find its start
        buffer.top = buffer.end - wanted;
        ((ArrayHeader *)hole)->length -= (int32_t)(wanted / sizeof(int32_t));
        add_hole((char *)hole, buffer.top);
    }
    region_of(hole)->dead_bytes -= (uint32_t)(buffer.end - buffer.top);
    return buffer;
}

static Span claim_top(RegionKind kind, size_t needed, size_t wanted) {
    Region *region = current[kind];
    if (!region || heap.region_size - region_used(region) < needed) {
        if (kind == REGION_SURVIVOR && heap.counts[kind] >= sizing.survivor_regions) return (Span){0};
        if (!(region = region_claim(kind))) return (Span){0};
        current[kind] = region;
    }
    char *start = region->top;
    region->top = MINIMUM(start + wanted, region_end(region));
    return (Span){start, region->top};
}

Span space_claim(RegionKind kind, size_t needed, size_t wanted, bool use_holes) {
    mutex_lock(&heap.lock);
    size_t roomy = MAXIMUM(needed, MINIMUM(wanted, ROOMY_HOLE));
    Span buffer = use_holes ? claim_hole(roomy, wanted) : (Span){0};
    if (use_holes && !buffer.top) buffer = claim_hole(needed, wanted);
    if (!buffer.top) buffer = claim_top(kind, needed, wanted);
    mutex_unlock(&heap.lock);
    return buffer;
}

void space_return(RegionKind kind, Span *buffer) {
    if (buffer->top != buffer->end) {
        Region *region = region_of(buffer->top);
        mutex_lock(&heap.lock);
        if (region == current[kind] && region->top == buffer->end) {
            region->top = buffer->top;
        } else {
            heap_fill(buffer->top, buffer->end);
            region->dead_bytes += (uint32_t)(buffer->end - buffer->top);
            if (kind == REGION_OLD && holes.occupied) add_hole(buffer->top, buffer->end);
        }
        mutex_unlock(&heap.lock);
    }
    *buffer = (Span){0};
}

void space_continue_in(RegionKind kind, Region *region) { current[kind] = region; }

void free_list_add(char *start, char *end) { add_hole(start, end); }
void free_lists_drop(void) { memset(&holes, 0, sizeof holes); }
size_t free_list_bytes(void) { return holes.bytes; }

FreeListUsage free_list_usage(int list) {
    FreeListUsage usage = holes.usages[list];
    usage.smallest_hole = (size_t)(SMALLEST_HOLE / 4 * (4 + list % 4)) << list / 4;
    return usage;
}
