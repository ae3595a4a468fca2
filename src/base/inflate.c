#include "base/inflate.h"

#include <libdeflate.h>

Inflated inflate_whole(const void *input, size_t input_size, void *output, size_t output_size) {
    Inflated counts;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool is_whole =
        inflater && libdeflate_deflate_decompress_ex(inflater, input, input_size, output, output_size,
                                                     &counts.read, &counts.written) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return is_whole ? counts : (Inflated){0};
}
