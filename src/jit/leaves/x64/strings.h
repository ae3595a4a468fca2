// Comparing, searching, converting and hashing arrays, those of strings above all. This is the body of
// strings_sse.c and strings_avx2.c, which choose VECTOR_SIZE.
//
// A string's elements are bytes or chars: a `size` of 1 or 2 is known wherever a function is inlined.
#pragma once

#include "base/moves.h"
#include "jit/leaves/groups.h"
#include "jit/leaves/x64/vectors.h"
#include "runtime/faults.h"

// From here on the C library's unrolled loops make up for the call.
#define LIBRARY_SIZE 256

// Most strings are short. A leaf handles those without a stack frame, and jumps to a function of this kind
// for the others.
#define GENERAL_WAY static __attribute__((noinline)) int64_t

static ALWAYS_INLINE int element_at(const void *start, size_t index, int size) {
    return size == 1 ? ((const uint8_t *)start)[index] : ((const uint16_t *)start)[index];
}

// A bit for each byte of the elements that are equal.
static ALWAYS_INLINE uint32_t equal_bits(Vector a, Vector b, int size) {
    return top_bits(size == 1 ? INSTRUCTION(cmpeq_epi8)(a, b) : INSTRUCTION(cmpeq_epi16)(a, b));
}

// The position of the lowest bit, or `limit` if that is lower. The limit is at most VECTOR_SIZE.
static ALWAYS_INLINE size_t lowest_bit(uint32_t bits, size_t limit) {
    return (size_t)__builtin_ctzll(bits | 1ULL << limit);
}

// --- Comparing

// The next elements of `stored_size` bytes, widened to `size`.
static ALWAYS_INLINE Vector load_as(const void *from, int stored_size, int size) {
    return stored_size == size ? load(from) : INSTRUCTION(cvtepu8_epi16)(load_low(from, VECTOR_SIZE / 2));
}

// The index of the first element that differs, or `count`. Those of `b` may be narrower.
static ALWAYS_INLINE size_t first_difference(const uint8_t *a, int size, const uint8_t *b, int b_size,
                                             size_t count) {
    size_t at = 0, step = VECTOR_SIZE / size;
    for (; count - at > step; at += step) {
        uint32_t equal = equal_bits(load(a + at * size), load_as(b + at * b_size, b_size, size), 1);
        if (equal != UINT32_MAX >> (32 - VECTOR_SIZE)) return at + (size_t)__builtin_ctz(~equal) / size;
    }
    uint8_t spare[VECTOR_SIZE];
    size_t left = count - at;
    Vector last = load_as(readable(b + at * b_size, left * b_size, step * b_size, spare), b_size, size);
    return at + lowest_bit(~equal_bits(peek(a + at * size, left * size), last, 1), left * size) / size;
}

static int64_t leaf_bytes_equal(Ref first, Ref second) {
    if (!first.bits || !second.bits) return first.bits == second.bits;
    size_t count = (size_t)array_length(ref_decode(first));
    if (count != (size_t)array_length(ref_decode(second))) return false;
    const uint8_t *a = ARRAY_ELEMENTS(uint8_t, ref_decode(first)),
                  *b = ARRAY_ELEMENTS(uint8_t, ref_decode(second));
    return count < LIBRARY_SIZE ? first_difference(a, 1, b, 1, count) == count : memcmp(a, b, count) == 0;
}

// Unless `is_general`, it looks only at the four bytes that share a word, and so a cache line, with the
// length, and declines if those are equal.
static ALWAYS_INLINE int64_t compare_strings(Ref first, int size, Ref second, int b_size, int sign,
                                             bool is_general) {
    if (!first.bits || !second.bits) return LEAF_DECLINED;
    const uint8_t *a = ARRAY_ELEMENTS(uint8_t, ref_decode(first)),
                  *b = ARRAY_ELEMENTS(uint8_t, ref_decode(second));
    int32_t a_count = (uint32_t)array_length(ref_decode(first)) / size,
            b_count = (uint32_t)array_length(ref_decode(second)) / b_size;
    uint32_t difference = *(const uint32_t *)a ^ *(const uint32_t *)b;
    if (!is_general && !difference) return LEAF_DECLINED;
    size_t common = (size_t)MINIMUM(a_count, b_count),
           at = is_general ? first_difference(a, size, b, b_size, common)
                           : (size_t)__builtin_ctz(difference) / 8 / size;
    return int_result(
        sign * (at < common ? element_at(a, at, size) - element_at(b, at, b_size) : a_count - b_count));
}

#define COMPARING_LEAF(name, size)                                                        \
    GENERAL_WAY name(Ref a, Ref b) { return compare_strings(a, size, b, size, 1, true); } \
    static int64_t leaf_##name(Ref a, Ref b) {                                            \
        int64_t order = compare_strings(a, size, b, size, 1, false);                      \
        return order != LEAF_DECLINED ? order : name(a, b);                               \
    }
COMPARING_LEAF(compare_bytes, 1)
COMPARING_LEAF(compare_chars, 2)

static int64_t leaf_compare_chars_to_bytes(Ref a, Ref b) { return compare_strings(a, 2, b, 1, 1, true); }
static int64_t leaf_compare_bytes_to_chars(Ref a, Ref b) { return compare_strings(b, 2, a, 1, -1, true); }

static int64_t leaf_mismatch_bytes(Ref first, int32_t first_index, Ref second, int32_t second_index,
                                   int32_t count) {
    const uint8_t *a = bytes(first, first_index, count), *b = bytes(second, second_index, count);
    if (!a || !b) return LEAF_DECLINED;
    int32_t at = (int32_t)first_difference(a, 1, b, 1, (size_t)count);
    return int_result(at < count ? at : -1);
}

static inline Value find_difference(UNUSED Thread *thread, Value *operands) {
    return (Value){.bits = first_difference((const uint8_t *)operands[0].bits, 1,
                                            (const uint8_t *)operands[1].bits, 1, operands[2].bits)};
}

// As ArraysSupport.vectorizedMismatch: the index, or the complement of how many elements were left unchecked.
static int64_t leaf_mismatch(Ref a, int64_t a_offset, Ref b, int64_t b_offset, int32_t count, int32_t shift) {
    if (count <= 0) return int_result(~count);
    size_t size = (size_t)count << shift;
    Value operands[] = {place(a, a_offset), place(b, b_offset), {size}};
    size_t at = (a.bits && b.bits ? find_difference(NULL, operands)
                                  : faults_guard(current_thread, find_difference, operands))
                    .bits;
    return int_result(at < size ? (int32_t)(at >> shift) : ~0);
}

// --- Searching

static ALWAYS_INLINE Vector repeated(int element, int size) {
    return size == 1 ? INSTRUCTION(set1_epi8)((char)element) : INSTRUCTION(set1_epi16)((short)element);
}

// Whether the array has those elements, and a vector is enough for them.
static ALWAYS_INLINE bool has_few(Ref array, uint32_t from, uint32_t to, int size) {
    return LIKELY(array.bits && from <= to && to - from <= VECTOR_SIZE / (uint32_t)size &&
                  to <= (uint32_t)array_length(ref_decode(array)) / size);
}

static ALWAYS_INLINE const uint8_t *text_from(Ref array, uint32_t index, int size) {
    return ARRAY_ELEMENTS(uint8_t, ref_decode(array)) + (size_t)index * size;
}

// The index of the lowest hit within that many places from `from` on, or -1. Whether there is one cannot be
// predicted, so nothing branches on it.
static ALWAYS_INLINE int64_t first_hit(uint32_t hits, int32_t from, int32_t places, int size) {
    int32_t at = (int32_t)(lowest_bit(hits, VECTOR_SIZE) / size);
    return int_result((int32_t)((uint32_t)from + at) | -(at >= places));
}

static ALWAYS_INLINE int64_t find_element(Ref array, int32_t wanted, int32_t from, int32_t to, int size) {
    if (wanted >> 8 * size != 0 || from >= to) return int_result(-1);
    const uint8_t *text = bytes(array, (int64_t)from * size, ((int64_t)to - from) * size);
    if (!text) return LEAF_DECLINED;
    size_t end = (size_t)(to - from) * size, at = 0;
    Vector sought = repeated(wanted, size);
    for (; end - at > VECTOR_SIZE && !equal_bits(load(text + at), sought, size); at += VECTOR_SIZE) {
        if (size == 2 || end - at < LIBRARY_SIZE) continue;
        const uint8_t *found = memchr(text + at, wanted, end - at);
        return int_result(found ? (int32_t)(found - text) + from : -1);
    }
    at += lowest_bit(equal_bits(peek(text + at, end - at), sought, size), VECTOR_SIZE);
    return int_result(at < end ? (int32_t)(at / size) + from : -1);
}

#define ELEMENT_SEARCH_LEAF(name, size)                                                                \
    GENERAL_WAY name(Ref array, int32_t wanted, int32_t from, int32_t to) {                            \
        return find_element(array, wanted, from, to, size);                                            \
    }                                                                                                  \
    static int64_t leaf_##name(Ref array, int32_t wanted, int32_t from, int32_t to) {                  \
        const uint8_t *text = text_from(array, from, size);                                            \
        if (UNLIKELY(!has_few(array, from, to, size) || !may_read(text, VECTOR_SIZE) ||                \
                     wanted >> 8 * (size)))                                                            \
            return name(array, wanted, from, to);                                                      \
        return first_hit(equal_bits(load(text), repeated(wanted, size), size), from, to - from, size); \
    }
ELEMENT_SEARCH_LEAF(find_byte, 1)
ELEMENT_SEARCH_LEAF(find_char, 2)

static int64_t leaf_find_last_byte(Ref array, int32_t wanted, int32_t last) {
    const uint8_t *text = bytes(array, 0, 0);
    if (!text) return LEAF_DECLINED;
    if (wanted >> 8 != 0 || last < 0) return int_result(-1);
    const uint8_t *found =
        memrchr(text, wanted, (size_t)MINIMUM(last + 1L, (long)array_length(ref_decode(array))));
    return int_result(found ? (int32_t)(found - text) : -1);
}

// Comparing both ends of the pattern at many places at once needs none of memmem's tables.
static ALWAYS_INLINE int64_t find(Ref array, int32_t from, int32_t to, int size, Ref wanted, int32_t count,
                                  int pattern_size) {
    if (from >= to) return int_result(-1);
    const uint8_t *text = bytes(array, (int64_t)from * size, ((int64_t)to - from) * size),
                  *pattern = bytes(wanted, 0, (int64_t)count * pattern_size);
    if (!text || !pattern || count == 0) return LEAF_DECLINED;
    if (to - from < count) return int_result(-1);
    size_t last = (size_t)count - 1, end = ((size_t)(to - from) - last) * size;
    const uint8_t *tails = text + last * size;
    Vector head = repeated(element_at(pattern, 0, pattern_size), size),
           tail = repeated(element_at(pattern, last, pattern_size), size);
    for (size_t at = 0; at < end; at += VECTOR_SIZE) {
        while (end - at > VECTOR_SIZE &&
               !(equal_bits(load(text + at), head, size) & equal_bits(load(tails + at), tail, size)))
            at += VECTOR_SIZE;
        uint32_t hits = equal_bits(peek(text + at, end - at), head, size) &
                        equal_bits(peek(tails + at, end - at), tail, size);
        for (hits &= size == 1 ? UINT32_MAX : 0x55555555; hits; hits &= hits - 1) {
            size_t start = at + (size_t)__builtin_ctz(hits);
            if (start >= end) break;
            if (first_difference(text + start, size, pattern, pattern_size, last) == last)
                return int_result((int32_t)(start / size) + from);
        }
    }
    return int_result(-1);
}

// Each element of the pattern, which is no longer than a vector, rules out places. The two ends usually rule
// out all.
static ALWAYS_INLINE uint32_t matching_bits(Vector text, int size, const uint8_t *pattern, size_t count,
                                            int pattern_size) {
#define PLACES_OF(i) \
    (equal_bits(text, repeated(element_at(pattern, i, pattern_size), size), size) >> (i)*size)
    uint32_t hits = PLACES_OF(0) & PLACES_OF(count - 1);
    for (size_t i = 1; i < count - 1 && hits; i++) hits &= PLACES_OF(i);
    return hits;
#undef PLACES_OF
}

// Whether a vector is enough for both the text and the pattern.
static ALWAYS_INLINE bool is_short_search(Ref array, int32_t from, int32_t to, int size, Ref wanted,
                                          int32_t count, int pattern_size) {
    return LIKELY((uint32_t)count - 1 < VECTOR_SIZE / (uint32_t)size &&
                  has_few(wanted, 0, count, pattern_size) && has_few(array, from, to, size) &&
                  may_read(text_from(array, from, size), VECTOR_SIZE));
}

static ALWAYS_INLINE int64_t find_in_vector(Ref array, int32_t from, int32_t to, int size, Ref wanted,
                                            int32_t count, int pattern_size) {
    uint32_t hits = matching_bits(load(text_from(array, from, size)), size,
                                  text_from(wanted, 0, pattern_size), (uint32_t)count, pattern_size);
    return first_hit(hits, from, to - from - count + 1, size);
}

#define STRING_SEARCH_LEAF(name, size, pattern_size)                                             \
    GENERAL_WAY name(Ref array, int32_t to, Ref wanted, int32_t count, int32_t from) {           \
        return find(array, from, to, size, wanted, count, pattern_size);                         \
    }                                                                                            \
    static int64_t leaf_##name(Ref array, int32_t to, Ref wanted, int32_t count, int32_t from) { \
        return is_short_search(array, from, to, size, wanted, count, pattern_size)               \
                   ? find_in_vector(array, from, to, size, wanted, count, pattern_size)          \
                   : name(array, to, wanted, count, from);                                       \
    }
STRING_SEARCH_LEAF(find_bytes, 1, 1)
STRING_SEARCH_LEAF(find_chars, 2, 2)
STRING_SEARCH_LEAF(find_bytes_in_chars, 2, 1)

static int64_t leaf_find_byte_pair(Ref array, int32_t to, Ref wanted, int32_t from) {
    return is_short_search(array, from, to, 1, wanted, 2, 1)
               ? find_in_vector(array, from, to, 1, wanted, 2, 1)
               : find_bytes(array, to, wanted, 2, from);
}

static int64_t leaf_count_positives(Ref array, int32_t from, int32_t count) {
    if (count <= 0) return int_result(count);
    const uint8_t *start = bytes(array, from, count), *cursor = start;
    if (!start) return LEAF_DECLINED;
    size_t left = (size_t)count;
    for (; left > 2 * VECTOR_SIZE && !top_bits(load(cursor) | load(cursor + VECTOR_SIZE));
         left -= 2 * VECTOR_SIZE)
        cursor += 2 * VECTOR_SIZE;
    for (; left > VECTOR_SIZE && !top_bits(load(cursor)); left -= VECTOR_SIZE) cursor += VECTOR_SIZE;
    return cursor - start +
           (int64_t)lowest_bit(top_bits(peek(cursor, left)), MINIMUM(left, (size_t)VECTOR_SIZE));
}

// --- Converting. Nothing may be written past the end, so the last piece overlaps the one before it.

enum { SHORT_PIECE = 4, LONG_PIECE = 16 };

static ALWAYS_INLINE bool widen_piece(uint16_t *to, const uint8_t *from, int count) {
    if (count == SHORT_PIECE)
        _mm_storeu_si64(to, _mm_cvtepu8_epi16(load_low(from, SHORT_PIECE)));
    else
        for (int at = 0; at < count; at += VECTOR_SIZE / 2)
            *(Words *)(to + at) = (Words)load_as(from + at, 1, 2);
    return true;
}

static ALWAYS_INLINE bool narrow_piece(uint8_t *to, const uint16_t *from, int count, uint16_t forbidden) {
    __m128i low = load_low(from, MINIMUM(2 * count, 16)),
            high = count == SHORT_PIECE ? low : load_low(from + 8, 16);
    if (!_mm_testz_si128(low | high, _mm_set1_epi16((short)forbidden))) return false;
    __m128i packed = _mm_packus_epi16(low, high);
    memcpy(to, &packed, (size_t)count);
    return true;
}

// Converts pieces until one has a char with a forbidden bit; with no such bits, it widens bytes instead.
// Returns how many elements are done.
static ALWAYS_INLINE int32_t convert_pieces(void *to, const void *from, int32_t count, uint16_t forbidden) {
#define PIECE(at, size)                                                                             \
    (forbidden ? narrow_piece((uint8_t *)to + (at), (const uint16_t *)from + (at), size, forbidden) \
               : widen_piece((uint16_t *)to + (at), (const uint8_t *)from + (at), size))
    if (count < SHORT_PIECE) return 0;
    if (count < LONG_PIECE) {
        size_t inner = second_piece((size_t)count, SHORT_PIECE), last = (size_t)count - SHORT_PIECE;
        return PIECE(0, SHORT_PIECE) && PIECE(inner, SHORT_PIECE) && PIECE(last - inner, SHORT_PIECE) &&
                       PIECE(last, SHORT_PIECE)
                   ? count
                   : 0;
    }
    int32_t at = 0;
    for (; at < count - LONG_PIECE; at += LONG_PIECE)
        if (!PIECE(at, LONG_PIECE)) return at;
    return PIECE(count - LONG_PIECE, LONG_PIECE) ? count : at;
#undef PIECE
}

static int64_t leaf_inflate(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
    const uint8_t *source = bytes(from, from_index, count);
    uint16_t *target = elements(to, to_index, count, 2);
    if (!source || !target) return LEAF_DECLINED;
    for (int32_t at = convert_pieces(target, source, count, 0); at < count; at++) target[at] = source[at];
    return 0;
}

// Narrows chars until one has a forbidden bit, and returns how many there were.
static ALWAYS_INLINE int64_t narrow_chars(Ref from, int32_t from_index, Ref to, int32_t to_index,
                                          int32_t count, uint16_t forbidden) {
    const uint16_t *source = elements(from, from_index, count, 2);
    uint8_t *target = bytes(to, to_index, count);
    if (!source || !target) return LEAF_DECLINED;
    int32_t at = convert_pieces(target, source, count, forbidden);
    for (; at < count && !(source[at] & forbidden); at++) target[at] = (uint8_t)source[at];
    return at;
}

static int64_t leaf_compress(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
    return narrow_chars(from, from_index, to, to_index, count, 0xFF00);
}

static int64_t leaf_encode_ascii(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
    return narrow_chars(from, from_index, to, to_index, count, 0xFF80);
}

// --- Hashing: the sum of each element times a power of 31, in steps of four vectors.

enum { HASH_VECTORS = 4, HASH_STEP = HASH_VECTORS * WORD_COUNT };

// From 31^HASH_STEP down to 1, and then zeros, which cancel what lies past the end of the array.
static uint32_t powers[2 * HASH_STEP + 1];

// KIND_BOOLEAN stands for unsigned bytes.
static ALWAYS_INLINE Words load_words(const uint8_t *start, int vector, Kind kind, int size) {
    start += vector * WORD_COUNT * size;
    switch (kind) {
    case KIND_BOOLEAN: return (Words)INSTRUCTION(cvtepu8_epi32)(load_low(start, WORD_COUNT));
    case KIND_BYTE: return (Words)INSTRUCTION(cvtepi8_epi32)(load_low(start, WORD_COUNT));
    case KIND_CHAR: return (Words)INSTRUCTION(cvtepu16_epi32)(load_low(start, 2 * WORD_COUNT));
    case KIND_SHORT: return (Words)INSTRUCTION(cvtepi16_epi32)(load_low(start, 2 * WORD_COUNT));
    default: return (Words)load(start);
    }
}

// Appends to a hash the first `count` words of the vectors.
static ALWAYS_INLINE uint32_t append_words(uint32_t hash, const Words *words, size_t count) {
    const uint32_t *weights = &powers[HASH_STEP - count];
    Words sum = {0};
    UNROLLED for (int i = 0; i < HASH_VECTORS; i++) sum +=
        words[i] * (Words)load(weights + 1 + i * WORD_COUNT);
    hash *= weights[0];
    for (int lane = 0; lane < WORD_COUNT; lane++) hash += sum[lane];
    return hash;
}

static ALWAYS_INLINE int64_t hash_as(Ref array, int32_t from, int32_t count, uint32_t hash, Kind kind,
                                     int size) {
    const uint8_t *cursor = elements(array, from, count, size);
    if (!cursor) return LEAF_DECLINED;
    Words words[HASH_VECTORS] = {0};
    if (count > HASH_STEP) {
        for (;;) {
            UNROLLED for (int i = 0; i < HASH_VECTORS; i++) words[i] =
                words[i] * powers[0] + load_words(cursor, i, kind, size);
            cursor += HASH_STEP * size;
            if ((count -= HASH_STEP) <= HASH_STEP) break;
            hash *= powers[0];
        }
        hash = append_words(hash, words, HASH_STEP);
    }
    uint8_t spare[sizeof words];
    cursor = readable(cursor, (size_t)count * size, HASH_STEP * size, spare);
    UNROLLED for (int i = 0; i < HASH_VECTORS; i++) words[i] = load_words(cursor, i, kind, size);
    return append_words(hash, words, (size_t)count);
}

static int64_t leaf_hash_elements(Ref array, int32_t from, int32_t count, uint32_t hash, int32_t kind) {
    if (LIKELY(kind == KIND_BOOLEAN)) return hash_as(array, from, count, hash, KIND_BOOLEAN, 1);
    switch (kind) {
    case KIND_BYTE: return hash_as(array, from, count, hash, KIND_BYTE, 1);
    case KIND_CHAR: return hash_as(array, from, count, hash, KIND_CHAR, 2);
    case KIND_SHORT: return hash_as(array, from, count, hash, KIND_SHORT, 2);
    case KIND_INT: return hash_as(array, from, count, hash, KIND_INT, 4);
    default: return LEAF_DECLINED;
    }
}

static void install_strings(void) {
    for (uint32_t exponent = 0, power = 1; exponent <= HASH_STEP; exponent++, power *= 31)
        powers[HASH_STEP - exponent] = power;
    STRING_LEAVES(INSTALL_LEAF)
}
