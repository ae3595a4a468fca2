// Remembered sets say which cards point into old regions that are going to be evacuated. Regions are tracked
// in *groups* that will be evacuated together, and a group's set is a bitmap over all cards: adding to it
// takes no lock and makes no duplicate, and only pages with a bit set take memory. A card may be stale.
#pragma once

#include "gc/cards.h"

#define GROUP_LIMIT 64 // numbered from 1

typedef struct {
    uint8_t *groups; // like heap.roles; zero for a region that is not tracked
    uint64_t *cards[GROUP_LIMIT + 1];
} RememberedSets;

extern RememberedSets remembered_sets;

// In a pause.
void remembered_sets_track(Region *region, int group);
// Dirties the group's cards, so that the evacuation that follows finds the references, and empties the set.
void remembered_set_merge(int group);
// Tracks no region any more.
void remembered_sets_drop(void);

// Any thread.
size_t remembered_set_size(int group);

// For a slot that points to `target`, in a region with ROLE_TRACKED. Any thread.
static inline void remembered_set_add(const Ref *slot, const Object *target) {
    int group = remembered_sets.groups[region_number(target)];
    if (group == remembered_sets.groups[region_number(slot)]) return;
    uint64_t *word = &remembered_sets.cards[group][card_index(slot) / 64],
             mask = 1ULL << card_index(slot) % 64;
    if (!(*word & mask)) __atomic_fetch_or(word, mask, __ATOMIC_RELAXED);
}

static inline int remembered_group_of(const Region *region) {
    return *region_role(region) & ROLE_TRACKED ? remembered_sets.groups[region_number(region->start)] : 0;
}
