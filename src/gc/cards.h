// The card table, and how to find the objects on a card.
//
// Invariant: outside a pause, an old slot that points into a region with ROLE_YOUNG lies on a dirty card.
// Every reference store is followed by dirtying its card, unless that is dirty already, and only pauses clean
// cards. So the barrier needs no fence, and the table never moves: its address is part of the instruction.
//
// Old and survivor regions are parsable: fillers cover all that is not an object, from start to top.
#pragma once

#include "gc/barrier.h"
#include "gc/regions.h"

#define CARD_SIZE ((size_t)1 << CARD_SHIFT)

enum { CARD_CLEAN, CARD_DIRTY };

static inline size_t card_index(const void *address) { return (uintptr_t)address >> CARD_SHIFT; }
static inline char *card_start(size_t index) { return (char *)(index << CARD_SHIFT); }
static inline uint8_t *card_at(size_t index) { return (uint8_t *)CARD_TABLE_ORIGIN + index; }
static inline uint8_t *card_of(const void *address) { return card_at(card_index(address)); }

// The range is not empty.
static inline void cards_fill(const void *start, const void *end, uint8_t value) {
    memset(card_of(start), value, card_index((const char *)end - 1) - card_index(start) + 1);
}

// Visits each run of dirty cards of a region in `table`, which is laid out like the card table, after
// cleaning it. The visitor may dirty the run's cards again.
typedef void CardRunVisitor(Region *region, char *start, char *end, void *context);
void cards_take_dirty(uint8_t *table, Region *region, CardRunVisitor *visit, void *context);

// For each card of an old region, how many words before it the object starts that covers its first byte.
void object_starts_initialize(void);
void object_starts_record_crossing(const char *start, const char *end);

static inline void object_starts_record(const char *start, size_t size) {
    if (card_index(start - 1) != card_index(start + size - 1))
        object_starts_record_crossing(start, start + size);
}

// The object that covers the first byte of that card, which lies below the region's top.
Object *object_covering(const Region *region, const char *card);
void object_starts_prefetch(const char *card);

// Makes a range, which may be empty, look like one dead object. Outside an evacuation no other has its mark.
#define FILLER_MARK MARK_SELF_FORWARDED
void heap_fill(char *start, char *end);
