// Visiting the heap's objects for tools. Only in a pause; a concurrent cycle is not disturbed.
#pragma once

#include "model/object.h"

// Each strongly reachable object once, but for the boot image's.
void heap_visit_reachable(void (*visit)(Object *object, void *context), void *context);

// Every object in the order of addresses, garbage too, whose references may dangle. The heap is cut into
// parts, which several threads may visit at once.
size_t heap_part_count(void);
void heap_visit_part(size_t part, void (*visit)(Object *object, void *context), void *context);
