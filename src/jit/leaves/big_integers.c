// BigInteger's multiplications and shifts. A BigInteger has 32-bit digits, the highest first; products are
// done in 64-bit limbs, the lowest first, and written to the last array argument, which is also the method's
// result.
//
// GMP is loaded once the compiler meets one. The interpreter cannot wait for that: BigDecimal's initializer
// alone squares its way to a number of 150,000 bits.
#include "jit/leaves/groups.h"

// Longer numbers are split by the library long before they get here, unless the other factor is short.
#define DIGIT_LIMIT 512
#define LIMB_LIMIT (DIGIT_LIMIT / 2)

typedef uint64_t Limb;

static struct {
    Limb (*multiply)(Limb *product, const Limb *longer, long longer_count, const Limb *shorter,
                     long shorter_count);
    void (*square)(Limb *product, const Limb *factor, long count);
    Limb (*reduce)(Limb *result, Limb *product, const Limb *modulus, long count, Limb inverse);
    Limb (*subtract)(Limb *difference, const Limb *left, const Limb *right, long count);
    int (*compare)(const Limb *left, const Limb *right, long count);
} gmp;
static _Atomic bool has_gmp;

// Returns the number of limbs, or 0 if the digits are not there or are too many.
static long to_limbs(Limb *limbs, Ref array, int32_t count) {
    const uint32_t *digits = count <= DIGIT_LIMIT ? elements(array, 0, count, sizeof *digits) : NULL;
    if (!digits) return 0;
    for (int32_t high = count - 2; high >= 0; high -= 2)
        *limbs++ = (Limb)digits[high] << 32 | digits[high + 1];
    if (count % 2 != 0) *limbs = digits[0];
    return (count + 1) / 2;
}

static int64_t to_digits(Ref array, int32_t count, const Limb *limbs) {
    uint32_t *digits = elements(array, 0, count, sizeof *digits);
    if (!digits) return LEAF_DECLINED;
    for (int32_t high = count - 2; high >= 0; high -= 2, limbs++) {
        Limb swapped = *limbs << 32 | *limbs >> 32;
        memcpy(digits + high, &swapped, sizeof swapped);
    }
    if (count % 2 != 0) digits[0] = (uint32_t)*limbs;
    return 0;
}

static void multiply_by_hand(Limb *product, const Limb *x, long x_count, const Limb *y, long y_count) {
    memset(product, 0, (size_t)y_count * sizeof *product);
    for (long i = 0; i < x_count; i++) {
        Limb carry = 0;
        for (long j = 0; j < y_count; j++) {
            unsigned __int128 sum = (unsigned __int128)x[i] * y[j] + product[i + j] + carry;
            product[i + j] = (Limb)sum;
            carry = (Limb)(sum >> 64);
        }
        product[i + y_count] = carry;
    }
}

static bool multiply(Limb *product, Ref x, int32_t x_count, Ref y, int32_t y_count) {
    Limb left[LIMB_LIMIT], right[LIMB_LIMIT];
    bool is_square = x.bits == y.bits && x_count == y_count;
    long left_count = to_limbs(left, x, x_count),
         right_count = is_square ? left_count : to_limbs(right, y, y_count);
    if (left_count == 0 || right_count == 0) return false;
    if (!has_gmp)
        multiply_by_hand(product, left, left_count, is_square ? left : right, right_count);
    else if (is_square)
        gmp.square(product, left, left_count);
    else if (left_count >= right_count)
        gmp.multiply(product, left, left_count, right, right_count);
    else
        gmp.multiply(product, right, right_count, left, left_count);
    return true;
}

static int64_t leaf_multiply(Ref x, int32_t x_count, Ref y, int32_t y_count, Ref result) {
    Limb product[2 * LIMB_LIMIT];
    return multiply(product, x, x_count, y, y_count) ? to_digits(result, x_count + y_count, product)
                                                     : LEAF_DECLINED;
}

static int64_t leaf_square(Ref x, int32_t count, Ref result, int32_t result_count) {
    return result_count == 2 * (int64_t)count ? leaf_multiply(x, count, x, count, result) : LEAF_DECLINED;
}

// Adds multiples of the modulus until the low half of the product is zero; `inverse` is -1 / modulus.
static int64_t leaf_montgomery_multiply(Ref x, Ref y, Ref n, int32_t digit_count, Limb inverse, Ref result) {
    Limb product[2 * LIMB_LIMIT], modulus[LIMB_LIMIT];
    long count = to_limbs(modulus, n, digit_count);
    if (count == 0 || digit_count % 2 != 0 || !multiply(product, x, digit_count, y, digit_count))
        return LEAF_DECLINED;
    Limb carry = gmp.reduce(product, product, modulus, count, inverse);
    while (carry || gmp.compare(product, modulus, count) >= 0)
        carry -= gmp.subtract(product, product, modulus, count);
    return to_digits(result, digit_count, product);
}

static int64_t leaf_montgomery_square(Ref x, Ref n, int32_t digit_count, Limb inverse, Ref result) {
    return leaf_montgomery_multiply(x, x, n, digit_count, inverse, result);
}

// Each digit of the result joins two neighbours, shifted left.
static int64_t shift(uint32_t *to, const uint32_t *from, int64_t count, int distance) {
    typedef uint32_t Digits __attribute__((vector_size(16), aligned(4)));
    enum { STEP = sizeof(Digits) / sizeof *to };
    if (!to || !from || distance < 1 || distance > 31) return LEAF_DECLINED;
    // In place, the result starts where the number does or one digit later.
    if (to == from + 1) {
        while (count-- > 0) to[count] = from[count] << distance | from[count + 1] >> (32 - distance);
        return 0;
    }
    for (; count >= STEP; count -= STEP, from += STEP, to += STEP)
        *(Digits *)to = *(const Digits *)from << distance | *(const Digits *)(from + 1) >> (32 - distance);
    for (; count > 0; count--, from++) *to++ = from[0] << distance | from[1] >> (32 - distance);
    return 0;
}

static int64_t leaf_shift_left(Ref to, Ref from, int32_t to_index, int32_t distance, int32_t count) {
    return shift(typed_elements(to, to_index, count, 4), typed_elements(from, 0, count + 1L, 4), count,
                 distance);
}

static int64_t leaf_shift_right(Ref to, Ref from, int32_t to_index, int32_t distance, int32_t count) {
    return to_index > 1 ? LEAF_DECLINED : leaf_shift_left(to, from, to_index, 32 - distance, count);
}

void install_product_leaves(void) { PRODUCT_LEAVES(INSTALL_LEAF) }

void install_big_integer_leaves(void) {
    static const char *const names[] = {"__gmpn_mul", "__gmpn_sqr", "__gmpn_redc_1", "__gmpn_sub_n",
                                        "__gmpn_cmp"};
    has_gmp = load_functions("libgmp.so.10", names, (void **)&gmp, COUNT_OF(names));
    if (!has_gmp) return;
    MONTGOMERY_LEAVES(INSTALL_LEAF)
}
