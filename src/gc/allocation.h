// What pauses and generated code need from the allocator.
#pragma once

#include "base/common.h"

// Of a thread that allocates much.
#define ALLOCATION_BUFFER_SIZE (16 * KIB)

// Ends all threads' buffers, before Eden is emptied.
void allocation_retire_buffers(void);

// Eden holds objects that old slots point to from clean cards. Only a full collection may follow.
extern bool allocation_has_reopened_region;
