#include "jit/leaves.h"

#include "model/known.h"
#include "objects/objects.h"
#include "runtime/java_math.h"

#include <nmmintrin.h>

#define leaf_float_remainder fmodf
#define leaf_double_remainder fmod
#define leaf_power java_pow
#define leaf_nano_time os_monotonic_nanos

#define AS_LEAF(method, leaf, function) \
    static double leaf_##leaf(double value) { return function(value); }
JAVA_MATH_FUNCTIONS(AS_LEAF)
#undef AS_LEAF

static int64_t int_result(int32_t value) { return (uint32_t)value; }

static int32_t leaf_identity_hash(Ref object) { return object_identity_hash(ref_decode(object)); }

// The `count` elements of `size` bytes from `start` on, or NULL unless all lie within the array. The array's
// own elements may be of another size: a string keeps its chars in bytes.
static inline void *elements(Ref reference, int64_t start, int64_t count, int size) {
    Object *array = ref_decode(reference);
    if (!array || (start | count) < 0) return NULL;
    const Class *type = object_class(array);
    if ((start + count) * size > (int64_t)array_length(array) << type->element_shift) return NULL;
    return (char *)array + type->instance_size + start * size;
}

static int64_t leaf_copy_array(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
    return from.bits && to.bits &&
                   array_try_copy(ref_decode(from), from_index, ref_decode(to), to_index, count)
               ? 0
               : LEAF_DECLINED;
}

static inline uint8_t *bytes(Ref array, int64_t start, int64_t count) {
    if (!array.bits || (start | count) < 0 || start + count > array_length(ref_decode(array))) return NULL;
    return ARRAY_ELEMENTS(uint8_t, ref_decode(array)) + start;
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

static int64_t leaf_compare_bytes(Ref first, Ref second) {
    const uint8_t *a = bytes(first, 0, 0), *b = bytes(second, 0, 0);
    if (!a || !b) return LEAF_DECLINED;
    int32_t a_length = array_length(ref_decode(first)), b_length = array_length(ref_decode(second));
    size_t common = (size_t)MINIMUM(a_length, b_length), at = first_difference(a, b, common);
    return int_result(at < common ? a[at] - b[at] : a_length - b_length);
}

static int64_t leaf_find_byte(Ref array, int32_t wanted, int32_t from, int32_t to) {
    if (wanted >> 8 != 0 || from >= to) return int_result(-1);
    const uint8_t *start = bytes(array, from, (int64_t)to - from);
    if (!start) return LEAF_DECLINED;
    const uint8_t *found = memchr(start, wanted, (size_t)(to - from));
    return int_result(found ? (int32_t)(found - start) + from : -1);
}

static int64_t leaf_find_bytes(Ref array, int32_t count, Ref wanted, int32_t wanted_count, int32_t from) {
    if (from >= count) return int_result(-1);
    const uint8_t *start = bytes(array, from, (int64_t)count - from),
                  *pattern = bytes(wanted, 0, wanted_count);
    if (!start || !pattern || wanted_count == 0) return LEAF_DECLINED;
    // Comparing both ends of the pattern at 16 places at once needs none of memmem's tables.
    size_t size = (size_t)wanted_count,
           places = count - from < wanted_count ? 0 : (size_t)(count - from) - size + 1, at = 0;
    __m128i head = _mm_set1_epi8((char)pattern[0]), tail = _mm_set1_epi8((char)pattern[size - 1]);
    for (; at + 16 <= places; at += 16) {
        __m128i ends =
            _mm_and_si128(_mm_cmpeq_epi8(head, _mm_loadu_si128((const void *)(start + at))),
                          _mm_cmpeq_epi8(tail, _mm_loadu_si128((const void *)(start + at + size - 1))));
        for (int hits = _mm_movemask_epi8(ends); hits; hits &= hits - 1) {
            size_t place = at + (size_t)__builtin_ctz((unsigned)hits);
            if (first_difference(start + place, pattern, size) == size)
                return int_result((int32_t)place + from);
        }
    }
    for (; at < places; at++)
        if (start[at] == pattern[0] && first_difference(start + at, pattern, size) == size)
            return int_result((int32_t)at + from);
    return int_result(-1);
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
static int64_t leaf_mismatch(Ref a, int64_t a_offset, Ref b, int64_t b_offset, int32_t count, int32_t shift) {
    size_t size = (size_t)count << shift;
    size_t at = first_difference((const uint8_t *)((uintptr_t)ref_decode(a) + (uintptr_t)a_offset),
                                 (const uint8_t *)((uintptr_t)ref_decode(b) + (uintptr_t)b_offset), size);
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

void leaves_initialize(void) {
#define AS_ASSIGNMENT(name, result, arguments, effect) *leaf_slot(LEAF_##name) = (CodeAddress)leaf_##name;
    LEAVES(AS_ASSIGNMENT)
#undef AS_ASSIGNMENT
}
