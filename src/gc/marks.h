// The mark bitmap: a bit for each word of the heap, so 64 bits for each card.
//
// A marking covers each region up to its *marked limit*; whatever lies above counts as live. An object is
// white while its first bit is clear and grey once that is set. When it turns black all its bits are set
// (of a humongous one only the first), so gaps and new addresses are found without reading an object.
// Invariant: outside a marking and the sweep after it, each limit is zero and each bit clear.
#pragma once

#include "gc/regions.h"

typedef enum {
    MARKS_UNUSED,
    MARKS_STOPPED,     // being traced within one pause
    MARKS_SNAPSHOT,    // being traced; what is allocated or promoted meanwhile is live
    MARKS_INCREMENTAL, // being traced; new old objects are white
    MARKS_FINAL,       // white objects are dead, and their references may dangle
} MarksPhase;

typedef struct {
    MarksPhase phase;
    uint64_t *bits; // indexed by Ref
    // Objects that the snapshot barrier turned grey. Each comes once, so the log cannot overflow.
    _Atomic uint32_t *log;
    _Atomic size_t log_count;
    // Laid out like the card table: the cards that evacuations cleaned during an incremental marking.
    uint8_t *modified_cards;
} Marks;

extern Marks marks;

void marks_initialize(void);
// Ends a marking, finished or not.
void marks_reset(void);

void marks_set_limit(const Region *region, const char *limit);
char *marks_limit(const Region *region); // at least the region's start
void marks_adopt_region(const Region *region, RegionKind kind);
// Clears the region's bits and its limit.
void marks_forget_region(const Region *region);

// The first word in the range whose bit is set, or clear; else `end`.
char *marks_next_set(const char *start, const char *end);
char *marks_next_clear(const char *start, const char *end);

static inline bool marks_cover(Ref reference) {
    return reference.bits < heap.marked_limits[region_number(ref_decode(reference))];
}

static inline bool marks_is_white(Ref reference) {
    return marks_cover(reference) && !bit_test(marks.bits, reference.bits);
}

static inline void marks_or(size_t word, uint64_t mask, bool is_shared) {
    if (is_shared)
        __atomic_fetch_or(&marks.bits[word], mask, __ATOMIC_RELAXED);
    else
        marks.bits[word] |= mask;
}

// Turns a white object grey. True for the one caller that did.
static inline bool marks_shade(Ref reference, bool is_shared) {
    if (!marks_is_white(reference)) return false;
    uint64_t *word = &marks.bits[reference.bits / 64], mask = 1ULL << reference.bits % 64;
    if (is_shared) return !(__atomic_fetch_or(word, mask, __ATOMIC_RELAXED) & mask);
    *word |= mask;
    return true;
}

static inline void marks_set_extent(const Object *object, size_t size, bool is_shared) {
    size_t first = ref_encode(object).bits, last = first + size / OBJECT_ALIGNMENT - 1;
    uint64_t head = ~0ULL << first % 64, tail = ~0ULL >> (63 - last % 64);
    if (first / 64 == last / 64) {
        marks_or(first / 64, head & tail, is_shared);
        return;
    }
    marks_or(first / 64, head, is_shared);
    for (size_t word = first / 64 + 1; word < last / 64; word++) marks.bits[word] = ~0ULL;
    marks_or(last / 64, tail, is_shared);
}

// The snapshot barrier: keeps an object that the program still knew after marking began.
static inline void marks_keep(Ref reference) {
    if (UNLIKELY(marks.phase == MARKS_SNAPSHOT) && marks_shade(reference, true))
        atomic_store_explicit(&marks.log[marks.log_count++], reference.bits, memory_order_relaxed);
}
