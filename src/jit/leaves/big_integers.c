// BigInteger's long loops. A BigInteger has 32-bit digits, the highest first; products are
// done in 64-bit limbs, the lowest first, and written to the last array argument, which is also the method's
// result.
//
// GMP is loaded once the compiler meets one. The interpreter cannot wait for that: BigDecimal's initializer
// alone squares its way to a number of 150,000 bits.
#include "jit/leaves/groups.h"

#include "gc/barrier.h"

// Longer numbers are split by the library long before they get here, unless the other factor is short.
#define DIGIT_LIMIT 512
#define LIMB_LIMIT (DIGIT_LIMIT / 2)

typedef uint64_t Limb;

// GMP's mpz_t.
typedef struct {
    int capacity, count;
    Limb *limbs;
} Integer;

static struct {
    Limb (*multiply)(Limb *product, const Limb *longer, long longer_count, const Limb *shorter,
                     long shorter_count);
    void (*square)(Limb *product, const Limb *factor, long count);
    Limb (*reduce)(Limb *result, Limb *product, const Limb *modulus, long count, Limb inverse);
    Limb (*subtract)(Limb *difference, const Limb *left, const Limb *right, long count);
    int (*compare)(const Limb *left, const Limb *right, long count);
    void (*divide)(Limb *quotient, Limb *remainder, long zero, const Limb *dividend, long dividend_count,
                   const Limb *divisor, long divisor_count);
    void (*common_divisor)(Integer *result, const Integer *left, const Integer *right);
} gmp;
static _Atomic bool has_gmp;

// Returns the number of limbs, or 0 if the digits are not there or are too many.
static long to_limbs(Limb *limbs, Ref array, int32_t offset, int32_t count) {
    const uint32_t *digits = count <= DIGIT_LIMIT ? elements(array, offset, count, sizeof *digits) : NULL;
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
    long left_count = to_limbs(left, x, 0, x_count),
         right_count = is_square ? left_count : to_limbs(right, y, 0, y_count);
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
    long count = to_limbs(modulus, n, 0, digit_count);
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

// Like to_limbs, and 0 too if the number has leading zeros.
static long read_mutable(Limb *limbs, Ref reference) {
    const Object *number = ref_decode(reference);
    long count = number ? to_limbs(limbs, KNOWN_FIELD(Ref, number, MutableBigInteger, value),
                                   KNOWN_FIELD(int32_t, number, MutableBigInteger, offset),
                                   KNOWN_FIELD(int32_t, number, MutableBigInteger, intLen))
                        : 0;
    return count > 0 && limbs[count - 1] != 0 ? count : 0;
}

// The array has room.
static void write_mutable(Ref reference, Ref array, const Limb *limbs, long count) {
    while (count > 0 && limbs[count - 1] == 0) count--;
    int32_t digit_count = (int32_t)(2 * count - (count > 0 && limbs[count - 1] >> 32 == 0));
    to_digits(array, digit_count, limbs);
    Object *number = ref_decode(reference);
    SET_KNOWN_REFERENCE(number, MutableBigInteger, value, ref_decode(array));
    KNOWN_FIELD(int32_t, number, MutableBigInteger, offset) = 0;
    KNOWN_FIELD(int32_t, number, MutableBigInteger, intLen) = digit_count;
}

static int64_t leaf_divide(Ref dividend, Ref divisor, Ref quotient, Ref quotient_digits, Ref remainder,
                           Ref remainder_digits) {
    Limb left[LIMB_LIMIT], right[LIMB_LIMIT], result[LIMB_LIMIT];
    long left_count = read_mutable(left, dividend), right_count = read_mutable(right, divisor);
    if (right_count == 0 || left_count < right_count || !quotient.bits) return LEAF_DECLINED;
    gmp.divide(result, left, 0, left, left_count, right, right_count);
    write_mutable(quotient, quotient_digits, result, left_count - right_count + 1);
    write_mutable(remainder, remainder_digits, left, right_count);
    return 0;
}

// Overwrites the second number, as the library may. The result is no longer, so GMP allocates nothing for it.
static int64_t leaf_common_divisor(Ref first, Ref second) {
    Limb limbs[3][LIMB_LIMIT + 1];
    Integer left = {0, (int)read_mutable(limbs[0], first), limbs[0]},
            right = {0, (int)read_mutable(limbs[1], second), limbs[1]},
            result = {COUNT_OF(limbs[2]), 0, limbs[2]};
    if (left.count == 0 || right.count == 0) return LEAF_DECLINED;
    gmp.common_divisor(&result, &left, &right);
    write_mutable(second, KNOWN_FIELD(Ref, ref_decode(second), MutableBigInteger, value), result.limbs,
                  result.count);
    return 0;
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
    static const char *const names[] = {"__gmpn_mul", "__gmpn_sqr",     "__gmpn_redc_1", "__gmpn_sub_n",
                                        "__gmpn_cmp", "__gmpn_tdiv_qr", "__gmpz_gcd"};
    has_gmp = load_functions("libgmp.so.10", names, (void **)&gmp, COUNT_OF(names));
    if (!has_gmp) return;
    GMP_LEAVES(INSTALL_LEAF)
}
