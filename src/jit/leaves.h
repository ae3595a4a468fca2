// C functions that compiled code calls directly, with no stub: they neither throw nor pass a safepoint.
#pragma once

#include "runtime/stubs.h"

// What a leaf that stands for a Java method returns, having done nothing, for arguments that it leaves to the
// method's own code. Any other result is a zero-extended int.
#define LEAF_DECLINED (-1L)

typedef enum { TOUCHES_NOTHING, READS_ARRAYS, WRITES_ARRAYS, WRITES_FIELDS, READS_CLOCK } LeafEffect;

// clang-format off
//    name                    result  arguments  effect
#define SCALAR_LEAVES(X) \
    X(sine,                   DOUBLE, 1, TOUCHES_NOTHING) \
    X(cosine,                 DOUBLE, 1, TOUCHES_NOTHING) \
    X(tangent,                DOUBLE, 1, TOUCHES_NOTHING) \
    X(exponential,            DOUBLE, 1, TOUCHES_NOTHING) \
    X(logarithm,              DOUBLE, 1, TOUCHES_NOTHING) \
    X(decimal_logarithm,      DOUBLE, 1, TOUCHES_NOTHING) \
    X(power,                  DOUBLE, 2, TOUCHES_NOTHING) \
    X(nano_time,              LONG,   0, READS_CLOCK) \
    X(epoch_millis,           LONG,   0, READS_CLOCK) \
    X(decimal_size,           INT,    1, TOUCHES_NOTHING) \
    X(identity_hash,          INT,    1, READS_ARRAYS)
#define REMAINDER_LEAVES(X) \
    X(float_remainder,        FLOAT,  2, TOUCHES_NOTHING) \
    X(double_remainder,       DOUBLE, 2, TOUCHES_NOTHING)
#define COPY_LEAVES(X) \
    X(copy_array,             LONG,   5, WRITES_ARRAYS) \
    X(copy_bytes,             LONG,   5, WRITES_ARRAYS) \
    X(copy_shorts,            LONG,   5, WRITES_ARRAYS) \
    X(copy_ints,              LONG,   5, WRITES_ARRAYS) \
    X(copy_longs,             LONG,   5, WRITES_ARRAYS) \
    X(copy_references,        LONG,   5, WRITES_ARRAYS) \
    X(copy_chars,             LONG,   5, WRITES_ARRAYS) \
    X(copy_memory,            LONG,   5, WRITES_ARRAYS) \
    X(copy_object,            LONG,   2, WRITES_FIELDS) \
    X(fill_references,        LONG,   4, WRITES_ARRAYS) \
    X(set_memory,             LONG,   4, WRITES_ARRAYS)
#define STRING_LEAVES(X) \
    X(bytes_equal,            LONG,   2, READS_ARRAYS) \
    X(compare_bytes,          LONG,   2, READS_ARRAYS) \
    X(compare_chars,          LONG,   2, READS_ARRAYS) \
    X(compare_chars_to_bytes, LONG,   2, READS_ARRAYS) \
    X(compare_bytes_to_chars, LONG,   2, READS_ARRAYS) \
    X(mismatch_bytes,         LONG,   5, READS_ARRAYS) \
    X(mismatch,               LONG,   6, READS_ARRAYS) \
    X(find_byte,              LONG,   4, READS_ARRAYS) \
    X(find_char,              LONG,   4, READS_ARRAYS) \
    X(find_last_byte,         LONG,   3, READS_ARRAYS) \
    X(find_bytes,             LONG,   5, READS_ARRAYS) \
    X(find_byte_pair,         LONG,   4, READS_ARRAYS) \
    X(find_chars,             LONG,   5, READS_ARRAYS) \
    X(find_bytes_in_chars,    LONG,   5, READS_ARRAYS) \
    X(count_positives,        LONG,   3, READS_ARRAYS) \
    X(inflate,                LONG,   5, WRITES_ARRAYS) \
    X(compress,               LONG,   5, WRITES_ARRAYS) \
    X(encode_ascii,           LONG,   5, WRITES_ARRAYS) \
    X(hash_elements,          LONG,   5, READS_ARRAYS)
#define POLY1305_LEAVES(X) \
    X(poly1305,               LONG,   5, WRITES_ARRAYS)
#define SORTING_LEAVES(X) \
    X(sort,                   LONG,   3, WRITES_ARRAYS) \
    X(partition,              LONG,   6, WRITES_ARRAYS)
#define BASE64_LEAVES(X) \
    X(base64_encode,          LONG,   6, WRITES_ARRAYS) \
    X(base64_decode,          LONG,   6, WRITES_ARRAYS)
#define CHACHA20_LEAVES(X) \
    X(chacha20,               LONG,   2, WRITES_ARRAYS)
#define AES_LEAVES(X) \
    X(aes_encrypt,            LONG,   5, WRITES_ARRAYS) \
    X(aes_decrypt,            LONG,   5, WRITES_ARRAYS) \
    X(aes_counter,            LONG,   6, WRITES_FIELDS) \
    X(aes_book_encrypt,       LONG,   6, WRITES_ARRAYS) \
    X(aes_book_decrypt,       LONG,   6, WRITES_ARRAYS) \
    X(aes_chain_encrypt,      LONG,   6, WRITES_ARRAYS) \
    X(aes_chain_decrypt,      LONG,   6, WRITES_ARRAYS) \
    X(ghash,                  LONG,   5, WRITES_ARRAYS)
#define DIGEST_LEAVES(X) \
    X(md5,                    LONG,   3, WRITES_ARRAYS) \
    X(sha1,                   LONG,   3, WRITES_ARRAYS) \
    X(sha256,                 LONG,   3, WRITES_ARRAYS) \
    X(sha512,                 LONG,   3, WRITES_ARRAYS) \
    X(digest_blocks,          LONG,   4, WRITES_ARRAYS)
#define CHECKSUM_LEAVES(X) \
    X(crc32,                  LONG,   4, READS_ARRAYS) \
    X(crc32_memory,           LONG,   4, READS_ARRAYS) \
    X(adler32,                LONG,   4, READS_ARRAYS) \
    X(adler32_memory,         LONG,   4, READS_ARRAYS) \
    X(crc32c,                 LONG,   4, READS_ARRAYS) \
    X(crc32c_memory,          LONG,   4, READS_ARRAYS) \
    X(crc32_byte,             LONG,   2, TOUCHES_NOTHING) \
    X(adler32_byte,           LONG,   2, TOUCHES_NOTHING)
#define PRODUCT_LEAVES(X) \
    X(multiply,               LONG,   5, WRITES_ARRAYS) \
    X(square,                 LONG,   4, WRITES_ARRAYS) \
    X(shift_left,             LONG,   5, WRITES_ARRAYS) \
    X(shift_right,            LONG,   5, WRITES_ARRAYS)
#define GMP_LEAVES(X) \
    X(divide,                 LONG,   6, WRITES_FIELDS) \
    X(common_divisor,         LONG,   2, WRITES_FIELDS) \
    X(montgomery_multiply,    LONG,   6, WRITES_ARRAYS) \
    X(montgomery_square,      LONG,   5, WRITES_ARRAYS)
// leaf_is_available finds the group of a leaf by this order.
#define LEAVES(X) \
    SCALAR_LEAVES(X) REMAINDER_LEAVES(X) COPY_LEAVES(X) STRING_LEAVES(X) \
    POLY1305_LEAVES(X) SORTING_LEAVES(X) BASE64_LEAVES(X) CHACHA20_LEAVES(X) AES_LEAVES(X) \
    DIGEST_LEAVES(X) CHECKSUM_LEAVES(X) PRODUCT_LEAVES(X) GMP_LEAVES(X)
// clang-format on

typedef enum {
#define AS_ENUM(name, result, arguments, effect) LEAF_##name,
    LEAVES(AS_ENUM)
#undef AS_ENUM
        LEAF_COUNT
} Leaf;

// These may be given the address of a mapped file, and go through faults_guard.
static inline bool leaf_may_fault(Leaf leaf) {
    return leaf == LEAF_copy_memory || leaf == LEAF_set_memory || leaf == LEAF_mismatch ||
           leaf == LEAF_crc32_memory || leaf == LEAF_adler32_memory || leaf == LEAF_crc32c_memory;
}

// The most elements that LEAF_sort is given.
#define SORT_LEAF_LIMIT 4096

// Makes the groups up to Poly1305 ready, and the product leaves; the bit leaves only with BMI2.
void leaves_initialize(void);

// The others need a feature of the processor, or a library that is loaded at the first question. Without it
// the method's own code runs.
bool leaf_is_available(Leaf leaf);

static inline CodeAddress *leaf_slot(Leaf leaf) { return stub_slot(STUB_COUNT + (int)leaf); }
