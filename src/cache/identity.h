// What images and caches are tied to. Threads: any.
#pragma once

#include "base/common.h"

// Differs between any two builds of the VM or of the JDK. It depends on no path or file time, so a copy of
// the home has the same. Never zero.
uint64_t build_identity(void);
