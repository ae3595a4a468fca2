// A fast 64-bit hash of bytes, the same in every run. It tells versions apart and notices damage, but is no
// defence against forgery. To hash several pieces, give each the result of the one before as its seed.
#pragma once

#include "base/common.h"

uint64_t checksum(const void *bytes, size_t size, uint64_t seed);
