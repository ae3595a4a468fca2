// The whole blocks of Poly1305 (RFC 8439, section 2.5). The library keeps its numbers in five signed limbs of
// 26 bits; here they are three words, the lowest first, and never quite reduced modulo 2^130 - 5.
#include "jit/leaves/groups.h"

enum { LIMB_COUNT = 5, LIMB_BITS = 26, BLOCK = 16 };

typedef unsigned __int128 Wide;

typedef struct {
    uint64_t low, high, top;
} Number;

static Number from_limbs(const int64_t *limbs) {
    __int128 low = limbs[0] + limbs[1] * ((__int128)1 << 26) + limbs[2] * ((__int128)1 << 52);
    __int128 high = (low >> 64) + limbs[3] * ((__int128)1 << 14) + limbs[4] * ((__int128)1 << 40);
    return (Number){(uint64_t)low, (uint64_t)high, (uint64_t)(high >> 64)};
}

static void to_limbs(int64_t *limbs, Number number) {
    Wide bits = (Wide)number.high << 64 | number.low;
    for (int i = 0; i < LIMB_COUNT; i++, bits >>= LIMB_BITS)
        limbs[i] = (int64_t)bits & ((1 << LIMB_BITS) - 1);
    limbs[LIMB_COUNT - 1] |= (int64_t)number.top << (128 - 4 * LIMB_BITS);
}

static inline Number plus(Number number, Wide addend, uint64_t top) {
    Wide sum = ((Wide)number.high << 64 | number.low) + addend;
    return (Number){(uint64_t)sum, (uint64_t)(sum >> 64), number.top + top + (sum < addend)};
}

// 2^130 is 5.
static inline Number reduced(Number number) {
    return plus((Number){number.low, number.high, number.top % 4}, number.top / 4 * 5, 0);
}

// The key's words are below 2^60, and its high one is a multiple of 4.
static inline Number times(Number number, Number key) {
    uint64_t wrapped = key.high / 4 * 5;
    Wide low = (Wide)number.low * key.low + (Wide)number.high * wrapped;
    Wide high = (Wide)number.low * key.high + (Wide)number.high * key.low + number.top * wrapped +
                (uint64_t)(low >> 64);
    return reduced((Number){(uint64_t)low, (uint64_t)high, number.top * key.low + (uint64_t)(high >> 64)});
}

static int64_t leaf_poly1305(Ref input, int32_t offset, int32_t count, Ref sum_array, Ref key_array) {
    const uint8_t *block = bytes(input, offset, count);
    int64_t *sum_limbs = elements(sum_array, 0, LIMB_COUNT, sizeof *sum_limbs);
    const int64_t *key_limbs = elements(key_array, 0, LIMB_COUNT, sizeof *key_limbs);
    if (!block || !sum_limbs || !key_limbs) return LEAF_DECLINED;
    Number key = from_limbs(key_limbs);
    if (key.top || (key.low | key.high) >> 60 || key.high % 4 != 0) return LEAF_DECLINED;
    // Adding 2^16 times the modulus makes a negative sum positive.
    Number sum = reduced(plus(from_limbs(sum_limbs), -((Wide)5 << 16), (4 << 16) - 1));
    for (; count >= BLOCK; count -= BLOCK, block += BLOCK) {
        Wide words;
        memcpy(&words, block, sizeof words);
        sum = times(plus(sum, words, 1), key);
    }
    to_limbs(sum_limbs, sum);
    return 0;
}

void install_poly1305_leaves(void) { POLY1305_LEAVES(INSTALL_LEAF) }
