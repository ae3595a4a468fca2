// Copying, comparing, searching and hashing arrays, those of strings above all.
#include "jit/leaves/groups.h"

#include "objects/objects.h"
#include "runtime/faults.h"

#include <nmmintrin.h>

static int64_t leaf_copy_array(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
    return from.bits && to.bits &&
                   array_try_copy(ref_decode(from), from_index, ref_decode(to), to_index, count)
               ? 0
               : LEAF_DECLINED;
}

// Most copies are a few bytes, for which two overlapping moves beat a call.
#define MOVE_ENDS(Type)                                           \
    {                                                             \
        Type head, tail;                                          \
        memcpy(&head, source, sizeof head);                       \
        memcpy(&tail, source + count - sizeof tail, sizeof tail); \
        memcpy(target, &head, sizeof head);                       \
        memcpy(target + count - sizeof tail, &tail, sizeof tail); \
    }

static int64_t leaf_copy_bytes(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
    uint8_t *source = bytes(from, from_index, count), *target = bytes(to, to_index, count);
    if (!source || !target) return LEAF_DECLINED;
    if (count > 16)
        memmove(target, source, (size_t)count);
    else if (count >= 8)
        MOVE_ENDS(uint64_t)
    else if (count >= 4)
        MOVE_ENDS(uint32_t)
    else if (count >= 2)
        MOVE_ENDS(uint16_t)
    else if (count == 1)
        *target = *source;
    return 0;
}

// The position of the first byte that differs, or `size`.
static inline size_t first_difference(const uint8_t *a, const uint8_t *b, size_t size) {
    size_t at = 0;
    for (; at + 16 <= size; at += 16) {
        int equal = _mm_movemask_epi8(
            _mm_cmpeq_epi8(_mm_loadu_si128((const void *)(a + at)), _mm_loadu_si128((const void *)(b + at))));
        if (equal != 0xFFFF) return at + (size_t)__builtin_ctz((unsigned)~equal);
    }
    for (; at + 4 <= size && memcmp(a + at, b + at, 4) == 0;) at += 4;
    while (at < size && a[at] == b[at]) at++;
    return at;
}

// An array ends at a multiple of 8 and its padding is zero, so whole words can be compared, the length too.
static int64_t leaf_bytes_equal(Ref first, Ref second) {
    if (!first.bits || !second.bits) return first.bits == second.bits;
    const uint64_t *a = (const uint64_t *)ref_decode(first) + 1,
                   *b = (const uint64_t *)ref_decode(second) + 1;
    if (*a != *b) return false;
    size_t words = ((size_t)array_length(ref_decode(first)) + 3) / 8;
    if (words > 4) return memcmp(a + 1, b + 1, words * 8) == 0;
    for (; words > 0; words--)
        if (a[words] != b[words]) return false;
    return true;
}

// A string's elements are bytes or chars: `size` is 1 or 2, and known wherever these are inlined.
static inline int element_at(const void *start, size_t index, int size) {
    return size == 1 ? ((const uint8_t *)start)[index] : ((const uint16_t *)start)[index];
}

static inline int64_t compare_strings(Ref first, Ref second, int size) {
    const uint8_t *a = bytes(first, 0, 0), *b = bytes(second, 0, 0);
    if (!a || !b) return LEAF_DECLINED;
    int32_t a_length = array_length(ref_decode(first)), b_length = array_length(ref_decode(second));
    size_t common = (size_t)MINIMUM(a_length, b_length);
    // Padding makes the first four bytes safe to read, and most strings differ there.
    uint32_t difference = *(const uint32_t *)a ^ *(const uint32_t *)b;
    size_t at = difference ? (size_t)__builtin_ctz(difference) / 8 : first_difference(a, b, common);
    return int_result(at < common ? element_at(a, at / size, size) - element_at(b, at / size, size)
                                  : (a_length - b_length) / size);
}

static int64_t leaf_compare_bytes(Ref first, Ref second) { return compare_strings(first, second, 1); }
static int64_t leaf_compare_chars(Ref first, Ref second) { return compare_strings(first, second, 2); }

// All ones in each element of the next 16 bytes that equals `wanted`.
static inline __m128i matches(const uint8_t *start, int wanted, int size) {
    __m128i block = _mm_loadu_si128((const void *)start);
    return size == 1 ? _mm_cmpeq_epi8(block, _mm_set1_epi8((char)wanted))
                     : _mm_cmpeq_epi16(block, _mm_set1_epi16((short)wanted));
}

static inline bool occurs_at(const uint8_t *text, int size, const void *pattern, size_t count,
                             int pattern_size) {
    if (size == pattern_size) return first_difference(text, pattern, count * size) == count * size;
    size_t at = 0;
    while (at < count && element_at(text, at, size) == element_at(pattern, at, pattern_size)) at++;
    return at == count;
}

// Comparing both ends of the pattern at many places at once needs none of memmem's tables.
static inline __attribute__((always_inline)) int64_t
find(Ref array, int32_t from, int32_t to, int size, const void *pattern, int32_t count, int pattern_size) {
    if (from >= to) return int_result(-1);
    const uint8_t *text = elements(array, from, (int64_t)to - from, size);
    if (!text || !pattern || count == 0) return LEAF_DECLINED;
    size_t last = (size_t)count - 1, places = to - from < count ? 0 : (size_t)(to - from) - last, at = 0;
    int head = element_at(pattern, 0, pattern_size), tail = element_at(pattern, last, pattern_size);
    for (size_t step = 16 / size; at + step <= places; at += step) {
        int hits = _mm_movemask_epi8(_mm_and_si128(matches(text + at * size, head, size),
                                                   matches(text + (at + last) * size, tail, size)));
        for (hits &= size == 1 ? 0xFFFF : 0x5555; hits; hits &= hits - 1) {
            size_t place = at + (size_t)__builtin_ctz((unsigned)hits) / size;
            if (occurs_at(text + place * size, size, pattern, last, pattern_size))
                return int_result((int32_t)place + from);
        }
    }
    for (; at < places; at++)
        if (element_at(text, at, size) == head &&
            occurs_at(text + at * size, size, pattern, last + 1, pattern_size))
            return int_result((int32_t)at + from);
    return int_result(-1);
}

static int64_t leaf_find_byte(Ref array, int32_t wanted, int32_t from, int32_t to) {
    if (wanted >> 8 != 0 || from >= to) return int_result(-1);
    const uint8_t *start = bytes(array, from, (int64_t)to - from);
    if (!start) return LEAF_DECLINED;
    const uint8_t *found = memchr(start, wanted, (size_t)(to - from));
    return int_result(found ? (int32_t)(found - start) + from : -1);
}

static int64_t leaf_find_char(Ref array, int32_t wanted, int32_t from, int32_t to) {
    return wanted >> 16 != 0 ? int_result(-1) : find(array, from, to, 2, &(uint16_t){(uint16_t)wanted}, 1, 2);
}

static int64_t leaf_find_bytes(Ref array, int32_t count, Ref wanted, int32_t wanted_count, int32_t from) {
    return find(array, from, count, 1, bytes(wanted, 0, wanted_count), wanted_count, 1);
}

static int64_t leaf_find_chars(Ref array, int32_t count, Ref wanted, int32_t wanted_count, int32_t from) {
    return find(array, from, count, 2, elements(wanted, 0, wanted_count, 2), wanted_count, 2);
}

static int64_t leaf_find_bytes_in_chars(Ref array, int32_t count, Ref wanted, int32_t wanted_count,
                                        int32_t from) {
    return find(array, from, count, 2, bytes(wanted, 0, wanted_count), wanted_count, 1);
}

static int64_t leaf_count_positives(Ref array, int32_t from, int32_t count) {
    if (count <= 0) return int_result(count);
    const uint8_t *start = bytes(array, from, count);
    if (!start) return LEAF_DECLINED;
    int32_t at = 0;
    for (; at <= count - 16 && !_mm_movemask_epi8(_mm_loadu_si128((const void *)(start + at)));) at += 16;
    while (at < count && start[at] < 0x80) at++;
    return at;
}

static int64_t leaf_inflate(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
    const uint8_t *source = bytes(from, from_index, count);
    uint16_t *target = elements(to, to_index, count, 2);
    if (!source || !target) return LEAF_DECLINED;
    int32_t at = 0;
    for (; at <= count - 8; at += 8)
        _mm_storeu_si128((void *)(target + at),
                         _mm_cvtepu8_epi16(_mm_loadl_epi64((const void *)(source + at))));
    for (; at < count; at++) target[at] = source[at];
    return 0;
}

// Narrows chars until one has a forbidden bit, and returns how many there were.
static inline int64_t narrow_chars(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count,
                                   uint16_t forbidden) {
    const uint16_t *source = elements(from, from_index, count, 2);
    uint8_t *target = bytes(to, to_index, count);
    if (!source || !target) return LEAF_DECLINED;
    int32_t at = 0;
    for (; at <= count - 8; at += 8) {
        __m128i chars = _mm_loadu_si128((const void *)(source + at));
        if (!_mm_testz_si128(chars, _mm_set1_epi16((short)forbidden))) break;
        _mm_storel_epi64((void *)(target + at), _mm_packus_epi16(chars, chars));
    }
    for (; at < count && !(source[at] & forbidden); at++) target[at] = (uint8_t)source[at];
    return at;
}

static int64_t leaf_compress(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
    return narrow_chars(from, from_index, to, to_index, count, 0xFF00);
}

static int64_t leaf_encode_ascii(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
    return narrow_chars(from, from_index, to, to_index, count, 0xFF80);
}

// As ArraysSupport.vectorizedMismatch: the index, or the complement of how many elements were left unchecked.
static Value find_difference(UNUSED Thread *thread, Value *operands) {
    return (Value){.bits = first_difference((const uint8_t *)operands[0].bits,
                                            (const uint8_t *)operands[1].bits, operands[2].bits)};
}

static int64_t leaf_mismatch(Ref a, int64_t a_offset, Ref b, int64_t b_offset, int32_t count, int32_t shift) {
    size_t size = (size_t)count << shift;
    Value operands[] = {{(uintptr_t)ref_decode(a) + (uintptr_t)a_offset},
                        {(uintptr_t)ref_decode(b) + (uintptr_t)b_offset},
                        {size}};
    // Without an array, the bytes may lie in a mapped file.
    size_t at = (a.bits && b.bits ? find_difference(NULL, operands)
                                  : faults_guard(current_thread, find_difference, operands))
                    .bits;
    return int_result(at < size ? (int32_t)(at >> shift) : ~0);
}

// Four elements a step, so that each step waits for one multiplication instead of four.
#define HASH_ELEMENTS(Type)                                                                         \
    {                                                                                               \
        const Type *values = start;                                                                 \
        int32_t at = 0;                                                                             \
        for (; at <= count - 4; at += 4)                                                            \
            hash = hash * 923521 + ((uint32_t)values[at] * 29791 + (uint32_t)values[at + 1] * 961 + \
                                    (uint32_t)values[at + 2] * 31 + (uint32_t)values[at + 3]);      \
        for (; at < count; at++) hash = hash * 31 + (uint32_t)values[at];                           \
        return hash;                                                                                \
    }

// KIND_BOOLEAN stands for unsigned bytes.
static int64_t leaf_hash_elements(Ref array, int32_t from, int32_t count, uint32_t hash, int32_t kind) {
    const void *start =
        kind >= KIND_BOOLEAN && kind <= KIND_INT ? elements(array, from, count, kind_info[kind].bytes) : NULL;
    if (!start) return LEAF_DECLINED;
    switch (kind) {
    case KIND_BOOLEAN: HASH_ELEMENTS(uint8_t)
    case KIND_BYTE: HASH_ELEMENTS(int8_t)
    case KIND_CHAR: HASH_ELEMENTS(uint16_t)
    case KIND_SHORT: HASH_ELEMENTS(int16_t)
    case KIND_INT: HASH_ELEMENTS(int32_t)
    default: return LEAF_DECLINED;
    }
}

static int64_t leaf_crc32c(uint32_t crc, Ref array, int32_t from, int32_t to) {
    const uint8_t *cursor = bytes(array, from, (int64_t)to - from);
    if (!cursor) return LEAF_DECLINED;
    const uint8_t *end = cursor + (to - from);
    for (uint64_t word; end - cursor >= 8; cursor += 8)
        crc = (uint32_t)_mm_crc32_u64(crc, *(uint64_t *)memcpy(&word, cursor, 8));
    for (; cursor < end; cursor++) crc = _mm_crc32_u8(crc, *cursor);
    return crc;
}

void install_array_leaves(void) { ARRAY_LEAVES(INSTALL_LEAF) }
