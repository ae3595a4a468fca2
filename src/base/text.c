#include "base/text.h"

#include "base/checksum.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint32_t text_hash(Text text) { return (uint32_t)XXH3_64bits(text.bytes, text.length); }

uint64_t checksum(const void *bytes, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(bytes, size, seed);
}
