// C functions that compiled code calls directly, with no stub: they neither throw nor pass a safepoint.
#pragma once

#include "runtime/stubs.h"

// What a leaf that stands for a Java method returns, having done nothing, for arguments that it leaves to the
// method's own code. Any other result is a zero-extended int.
#define LEAF_DECLINED (-1L)

typedef enum { TOUCHES_NOTHING, READS_ARRAYS, WRITES_ARRAYS, READS_CLOCK } LeafEffect;

// clang-format off
//    name                   result  arguments  effect
#define LEAVES(X) \
    X(float_remainder,       FLOAT,  2, TOUCHES_NOTHING) \
    X(double_remainder,      DOUBLE, 2, TOUCHES_NOTHING) \
    X(sine,                  DOUBLE, 1, TOUCHES_NOTHING) \
    X(cosine,                DOUBLE, 1, TOUCHES_NOTHING) \
    X(tangent,               DOUBLE, 1, TOUCHES_NOTHING) \
    X(exponential,           DOUBLE, 1, TOUCHES_NOTHING) \
    X(logarithm,             DOUBLE, 1, TOUCHES_NOTHING) \
    X(decimal_logarithm,     DOUBLE, 1, TOUCHES_NOTHING) \
    X(power,                 DOUBLE, 2, TOUCHES_NOTHING) \
    X(nano_time,             LONG,   0, READS_CLOCK) \
    X(identity_hash,         INT,    1, READS_ARRAYS) \
    X(copy_array,            LONG,   5, WRITES_ARRAYS) \
    X(copy_bytes,            LONG,   5, WRITES_ARRAYS) \
    X(bytes_equal,           LONG,   2, READS_ARRAYS) \
    X(compare_bytes,         LONG,   2, READS_ARRAYS) \
    X(find_byte,             LONG,   4, READS_ARRAYS) \
    X(find_bytes,            LONG,   5, READS_ARRAYS) \
    X(count_positives,       LONG,   3, READS_ARRAYS) \
    X(inflate,               LONG,   5, WRITES_ARRAYS) \
    X(compress,              LONG,   5, WRITES_ARRAYS) \
    X(encode_ascii,          LONG,   5, WRITES_ARRAYS) \
    X(mismatch,              LONG,   6, READS_ARRAYS) \
    X(hash_elements,         LONG,   5, READS_ARRAYS) \
    X(crc32c,                LONG,   4, READS_ARRAYS)
// clang-format on

typedef enum {
#define AS_ENUM(name, result, arguments, effect) LEAF_##name,
    LEAVES(AS_ENUM)
#undef AS_ENUM
        LEAF_COUNT
} Leaf;

void leaves_initialize(void);

static inline CodeAddress *leaf_slot(Leaf leaf) { return stub_slot(STUB_COUNT + (int)leaf); }
