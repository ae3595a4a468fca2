// Visiting every object in the heap, garbage too, in the order of addresses. Only in a pause.
//
// The heap is cut into parts, which several threads may visit at once. The references of garbage may dangle.
#pragma once

#include "model/object.h"

size_t heap_part_count(void);
void heap_visit_part(size_t part, void (*visit)(Object *object, void *context), void *context);
