#include "gc/sweeper.h"

#include "gc/cards.h"
#include "gc/marks.h"
#include "gc/spaces.h"

void sweep_region(Region *region, bool fill_free_lists) {
    char *limit = marks_limit(region);
    if (region->kind == REGION_OLD && limit > region->start) {
        region->dead_bytes = 0;
        for (char *dead = region->start; (dead = marks_next_clear(dead, limit)) < limit;) {
            char *live = marks_next_set(dead, limit);
            heap_fill(dead, live);
            if (fill_free_lists) free_list_add(dead, live);
            region->dead_bytes += (uint32_t)(live - dead);
            dead = live;
        }
    }
    marks_forget_region(region);
}

void sweep_dead_regions(void) {
    FOR_EACH_REGION (region) {
        bool is_tail = region->kind == REGION_HUMONGOUS && region->head != region;
        if (region_is_old(region) && !is_tail && region->live_bytes == 0 &&
            marks_limit(region) == region->top)
            region_free(region);
    }
}
