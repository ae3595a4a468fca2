// The boot image's objects, mirrors first. They lie just below the regions, and never move or die.
//
// At first they point only to each other, and their cards are never cleaned. So each slot of theirs that
// leads into the regions is on a dirty card, and the slots of those cards are roots. No collector reads the
// other pages, which stay shared between processes.
#pragma once

#include "gc/regions.h"

#define IMMORTAL_SIZE (4 * MIB)
#define IMMORTAL_START (HEAP_START - IMMORTAL_SIZE)

// Null counts as immortal.
static inline bool object_is_immortal(const Object *object) { return (uintptr_t)object < HEAP_START; }

// Maps zero pages for the objects and their cards. False if the addresses are taken.
[[nodiscard]] bool immortals_reserve(void);
// The first `size` bytes now hold objects. `slots` has a bit for every four bytes: whether they are a Ref.
void immortals_adopt(size_t size, const uint64_t *slots);

// Visits the slots on the cards that have that value. Only in a pause.
void immortals_visit_slots(uint8_t card_value, RefVisitor *visit, void *context);
size_t immortals_size(void);
// Whether the address lies among the objects.
bool immortals_contain(const void *address);
