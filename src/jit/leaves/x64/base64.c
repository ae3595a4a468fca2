// The whole groups of java.util.Base64, 24 bytes to 32 characters at a time. The arithmetic is that of Muła
// and Lemire, "Faster Base64 Encoding and Decoding Using AVX2 Instructions".
#pragma GCC target("avx2")
#define VECTOR_SIZE 32
#include "jit/leaves/groups.h"
#include "jit/leaves/x64/vectors.h"

enum { STEP_GROUPS = 8, NO_DIGIT = -1 };

typedef struct {
    char characters[64];
    int8_t digits[256];
    int8_t to_character[16];  // what to add to a digit, by range_of
    int8_t to_digit[16];      // what to add to a character other than the last, by its high nibble
    uint8_t high_nibbles[16]; // by the low nibble, a bit for each high one that makes a character
} Alphabet;

static Alphabet alphabets[2]; // the second is for URLs

static ALWAYS_INLINE Vector twice(__m128i half) { return _mm256_broadcastsi128_si256(half); }
static ALWAYS_INLINE Vector look_up(const void *table, Vector indices) {
    return _mm256_shuffle_epi8(twice(load_low(table, 16)), indices);
}

// 0 for a capital, 1 for a small letter, and from 2 on for each other digit.
static int range_of(int digit) { return (digit > 25) + MAXIMUM(digit - 51, 0); }

static ALWAYS_INLINE void encode_step(const Alphabet *alphabet, const uint8_t *from, uint8_t *to) {
    Vector groups =
        _mm256_shuffle_epi8(_mm256_set_m128i(load_low(from + 8, 16), load_low(from, 16)),
                            _mm256_setr_epi8(1, 0, 2, 1, 4, 3, 5, 4, 7, 6, 8, 7, 10, 9, 11, 10, 5, 4, 6, 5, 8,
                                             7, 9, 8, 11, 10, 12, 11, 14, 13, 15, 14));
    // Multiplying shifts the two halves of a word by different amounts.
    Vector digits =
        _mm256_mulhi_epu16(groups & _mm256_set1_epi32(0x0FC0FC00), _mm256_set1_epi32(0x04000040)) |
        _mm256_mullo_epi16(groups & _mm256_set1_epi32(0x003F03F0), _mm256_set1_epi32(0x01000010));
    Vector ranges = _mm256_sub_epi8(_mm256_subs_epu8(digits, _mm256_set1_epi8(51)),
                                    _mm256_cmpgt_epi8(digits, _mm256_set1_epi8(25)));
    *(Words *)to = (Words)_mm256_add_epi8(digits, look_up(alphabet->to_character, ranges));
}

static int64_t leaf_base64_encode(Ref source, int32_t start, int32_t end, Ref target, int32_t offset,
                                  bool is_for_url) {
    const Alphabet *alphabet = &alphabets[is_for_url];
    int64_t count = ((int64_t)end - start + 2) / 3;
    const uint8_t *from = bytes(source, start, 3 * count);
    uint8_t *to = bytes(target, offset, 4 * count);
    if (!from || !to || source.bits == target.bits) return LEAF_DECLINED;
    for (; count >= STEP_GROUPS; count -= STEP_GROUPS, from += 3 * STEP_GROUPS, to += 4 * STEP_GROUPS)
        encode_step(alphabet, from, to);
    for (; count > 0; count--, from += 3) {
        int group = from[0] << 16 | from[1] << 8 | from[2];
        UNROLLED for (int shift = 18; shift >= 0; shift -= 6) *to++ =
            (uint8_t)alphabet->characters[group >> shift & 63];
    }
    return 0;
}

// False, with nothing written, if a byte is not of the alphabet.
static ALWAYS_INLINE bool decode_step(const Alphabet *alphabet, const uint8_t *from, uint8_t *to) {
    static const uint8_t bits[16] = {1, 2, 4, 8, 16, 32, 64, 128};
    Vector characters = load(from), high = _mm256_srli_epi16(characters, 4) & _mm256_set1_epi8(15);
    Vector known = look_up(alphabet->high_nibbles, characters) & look_up(bits, high);
    if (top_bits(_mm256_cmpeq_epi8(known, _mm256_setzero_si256()))) return false;
    Vector digits = _mm256_blendv_epi8(
        _mm256_add_epi8(characters, look_up(alphabet->to_digit, high)), _mm256_set1_epi8(63),
        _mm256_cmpeq_epi8(characters, _mm256_set1_epi8(alphabet->characters[63])));
    Vector groups = _mm256_madd_epi16(_mm256_maddubs_epi16(digits, _mm256_set1_epi16(0x0140)),
                                      _mm256_set1_epi32(0x00011000));
    groups =
        _mm256_shuffle_epi8(groups, twice(_mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, 0, 0, 0, 0)));
    groups = _mm256_permutevar8x32_epi32(groups, _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0));
    _mm_storeu_si128((void *)to, _mm256_castsi256_si128(groups));
    _mm_storeu_si64(to + 16, _mm256_extracti128_si256(groups, 1));
    return true;
}

// Returns how many bytes it wrote. The library goes on from the first group that is not plain, or has no
// room.
static int64_t leaf_base64_decode(Ref source, int32_t start, int32_t end, Ref target, int32_t offset,
                                  bool is_for_url) {
    const Alphabet *alphabet = &alphabets[is_for_url];
    const uint8_t *from = bytes(source, start, (int64_t)end - start);
    uint8_t *first = bytes(target, offset, 0), *to = first;
    if (!from || !to || (source.bits == target.bits && to > from)) return LEAF_DECLINED;
    int32_t count = MINIMUM((end - start) / 4, (array_length(ref_decode(target)) - offset) / 3);
    for (; count >= STEP_GROUPS && decode_step(alphabet, from, to); count -= STEP_GROUPS) {
        from += 4 * STEP_GROUPS;
        to += 3 * STEP_GROUPS;
    }
    for (; count > 0; count--, from += 4) {
        int32_t group = 0;
        UNROLLED for (int i = 0; i < 4; i++) group = group * 64 | alphabet->digits[from[i]];
        if (group < 0) break;
        UNROLLED for (int shift = 16; shift >= 0; shift -= 8) *to++ = (uint8_t)(group >> shift);
    }
    return to - first;
}

static void make_alphabet(Alphabet *alphabet, const char *characters) {
    memset(alphabet->digits, NO_DIGIT, sizeof alphabet->digits);
    for (int digit = 0; digit < 64; digit++) {
        int character = (uint8_t)(alphabet->characters[digit] = characters[digit]);
        alphabet->digits[character] = (int8_t)digit;
        alphabet->to_character[range_of(digit)] = (int8_t)(character - digit);
        if (digit < 63) alphabet->to_digit[character >> 4] = (int8_t)(digit - character);
        alphabet->high_nibbles[character & 15] |= 1 << (character >> 4);
    }
}

void install_base64_leaves(void) {
#define LETTERS_AND_FIGURES "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
    make_alphabet(&alphabets[false], LETTERS_AND_FIGURES "+/");
    make_alphabet(&alphabets[true], LETTERS_AND_FIGURES "-_");
    BASE64_LEAVES(INSTALL_LEAF)
}
