// What pauses need from the allocator.
#pragma once

#include "base/common.h"

// Ends all threads' buffers, before Eden is emptied.
void allocation_retire_buffers(void);

// Eden holds objects that old slots point to from clean cards. Only a full collection may follow.
extern bool allocation_has_reopened_region;
