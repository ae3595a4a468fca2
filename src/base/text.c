#include "base/text.h"

#include "base/checksum.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint32_t text_hash(Text text) { return (uint32_t)XXH3_64bits(text.bytes, text.length); }

uint64_t checksum(const void *bytes, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(bytes, size, seed);
}

bool text_is_modified_utf8(Text text, bool allow_overlong) {
    const uint8_t *bytes = (const uint8_t *)text.bytes;
    for (size_t at = 0; at < text.length;) {
        unsigned first = bytes[at++];
        if (first - 1 < 0x7F) continue;
        size_t following = first >> 5 == 6 ? 1 : first >> 4 == 14 ? 2 : 0;
        if (following == 0 || following > text.length - at) return false;
        unsigned value = first & 0x1F;
        for (size_t i = 0; i < following; i++, at++) {
            if (bytes[at] >> 6 != 2) return false;
            value = value << 6 | (bytes[at] & 0x3F);
        }
        bool is_shortest = following == 1 ? value == 0 || value >= 0x80 : value >= 0x800;
        if (!is_shortest && !allow_overlong) return false;
    }
    return true;
}
