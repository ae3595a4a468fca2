// Inflating a whole raw DEFLATE stream at once, which is more than twice as fast as zlib's way. Threads: any.
#pragma once

#include "base/common.h"

typedef struct {
    size_t read, written;
} Inflated;

// Nothing is read unless the stream is sound, ends within the input and fits. All of `output` may be changed.
Inflated inflate_whole(const void *input, size_t input_size, void *output, size_t output_size);
