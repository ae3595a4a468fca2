#include "base/text.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint32_t text_hash(Text text) { return (uint32_t)XXH3_64bits(text.bytes, text.length); }
