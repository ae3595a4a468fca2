// Turns the dead objects of a marked region into fillers, so that nothing reads their references again.
#pragma once

#include "gc/regions.h"

// Sweeps an old region up to its marked limit and forgets its marks. Reads only the bitmap. Any thread, but
// only one at a time may fill the free lists.
void sweep_region(Region *region, bool fill_free_lists);

// In the pause that ends a marking: frees the old regions in which it found nothing alive.
void sweep_dead_regions(void);
