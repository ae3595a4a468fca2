#include "gc/remembered_sets.h"

#include <sys/mman.h>

#define FIRST_WORD (HEAP_START / CARD_SIZE / 64)

RememberedSets remembered_sets;

static size_t group_table_size(void) { return region_number((char *)HEAP_START + heap.size); }
static size_t set_size(void) { return align_up(heap.size / CARD_SIZE / 8, 4 * KIB); }

static size_t end_word(void) {
    return FIRST_WORD + (size_t)(heap.touched_end - heap.regions) * heap.region_size / CARD_SIZE / 64;
}

void remembered_sets_track(Region *region, int group) {
    RememberedSets *sets = &remembered_sets;
    if (!sets->groups) sets->groups = os_allocate(group_table_size());
    if (!sets->cards[group]) sets->cards[group] = (uint64_t *)regions_map_table(set_size()) - FIRST_WORD;
    sets->groups[region_number(region->start)] = (uint8_t)group;
    *region_role(region) |= ROLE_TRACKED;
}

static void unmap_set(int group) {
    if (remembered_sets.cards[group]) munmap(remembered_sets.cards[group] + FIRST_WORD, set_size());
    remembered_sets.cards[group] = NULL;
}

static void stop_tracking(const Region *region) {
    *region_role(region) &= ~ROLE_TRACKED;
    remembered_sets.groups[region_number(region->start)] = 0;
}

void remembered_set_merge(int group) {
    const uint64_t *cards = remembered_sets.cards[group];
    for (size_t word = FIRST_WORD, end = end_word(); word < end; word++)
        for (uint64_t bits = cards[word]; bits; bits &= bits - 1)
            *card_at(word * 64 + (size_t)__builtin_ctzl(bits)) = CARD_DIRTY;
    unmap_set(group);
    FOR_EACH_REGION (region)
        if (remembered_group_of(region) == group) stop_tracking(region);
}

void remembered_sets_drop(void) {
    if (!remembered_sets.groups) return;
    FOR_EACH_REGION (region) stop_tracking(region);
    for (int group = 1; group <= GROUP_LIMIT; group++) unmap_set(group);
}

size_t remembered_set_size(int group) {
    size_t count = 0;
    for (size_t word = FIRST_WORD, end = end_word(); word < end; word++)
        count += (size_t)__builtin_popcountl(remembered_sets.cards[group][word]);
    return count;
}
