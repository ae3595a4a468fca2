// BigInteger's schoolbook multiplication, in 64-bit digits where the library has 32-bit ones. Besides real
// arithmetic this serves BigDecimal's initializer, which squares its way to a number of 150,000 bits.
#include "jdk/builtins.h"

// The library splits larger factors, unless the other one is small or it is doing modular arithmetic.
#define WORD_LIMIT 512

static inline int digit_count(int32_t words) { return (words + 1) / 2; }

// The library's words have the most significant first; digits, the least.
static void read_digits(uint64_t *digits, const Object *array, int32_t count) {
    const uint32_t *words = ARRAY_ELEMENTS(uint32_t, array);
    for (int32_t low = count - 1; low >= 0; low -= 2)
        *digits++ = (low ? (uint64_t)words[low - 1] << 32 : 0) | words[low];
}

static void multiply_digits(uint64_t *product, const uint64_t *x, int x_count, const uint64_t *y,
                            int y_count) {
    memset(product, 0, (size_t)y_count * sizeof *product);
    for (int i = 0; i < x_count; i++) {
        uint64_t carry = 0;
        for (int j = 0; j < y_count; j++) {
            unsigned __int128 sum = (unsigned __int128)x[i] * y[j] + product[i + j] + carry;
            product[i + j] = (uint64_t)sum;
            carry = (uint64_t)(sum >> 64);
        }
        product[i + y_count] = carry;
    }
}

// Each factor is an array and a length, which the library has checked. False if they are not for us.
static bool multiply(const Value *x, const Value *y, Object *result) {
    int32_t x_words = x[1].as_int, y_words = y[1].as_int, words = x_words + y_words;
    if (MINIMUM(x_words, y_words) < 1 || MAXIMUM(x_words, y_words) > WORD_LIMIT) return false;
    uint64_t x_digits[WORD_LIMIT / 2], y_digits[WORD_LIMIT / 2], product[WORD_LIMIT];
    read_digits(x_digits, value_get_object(x[0]), x_words);
    read_digits(y_digits, value_get_object(y[0]), y_words);
    multiply_digits(product, x_digits, digit_count(x_words), y_digits, digit_count(y_words));
    for (int32_t place = 0; place < words; place++) ARRAY_ELEMENTS(uint32_t, result)
    [words - 1 - place] = (uint32_t)(product[place / 2] >> place % 2 * 32);
    return true;
}

static Value multiply_to_length(Thread *thread, Value *arguments) {
    if (multiply(&arguments[0], &arguments[2], value_get_object(arguments[4]))) return arguments[4];
    return builtin_run_bytecode(thread, arguments);
}

static Value square_to_length(Thread *thread, Value *arguments) {
    if (multiply(&arguments[0], &arguments[0], value_get_object(arguments[2]))) return arguments[2];
    return builtin_run_bytecode(thread, arguments);
}

void big_integers_add_builtins(void) {
    static const Builtin builtins[] = {{"implMultiplyToLen", "([II[II[I)[I", multiply_to_length},
                                       {"implSquareToLen", "([II[II)[I", square_to_length}};
    ADD_BUILTINS("java/math/BigInteger", builtins);
}
