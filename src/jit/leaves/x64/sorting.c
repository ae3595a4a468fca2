// The steps of java.util.DualPivotQuicksort for ints, longs, floats and doubles, with AVX2 and with no branch
// that depends on an element. Only short ranges are sorted in one call, so that a pause waits at most for
// one partitioning.
//
// Everything is counted in words of 32 bits, of which a long or double takes two. The library has put NaNs
// and negative zeros aside. Whatever other threads write meanwhile, no access leaves the range.
#pragma GCC target("avx2")
#define VECTOR_SIZE 32
#include "jit/leaves/groups.h"
#include "jit/leaves/x64/vectors.h"

#include <math.h>

typedef uint32_t Word;

// Partitioning reads this many vectors at a time; up to twice as many are sorted in registers.
enum { BATCH = 4, BATCH_WORDS = BATCH * WORD_COUNT, NETWORK_WORDS = 2 * BATCH_WORDS };

#define LANES ((Words){0, 1, 2, 3, 4, 5, 6, 7})

// For each set of lanes, the order of all lanes that has those last.
static uint8_t orders[1 << WORD_COUNT][WORD_COUNT];

static ALWAYS_INLINE int width_of(Kind kind) { return kind == KIND_LONG || kind == KIND_DOUBLE ? 2 : 1; }

static ALWAYS_INLINE Vector repeated(const void *element, Kind kind) {
    return width_of(kind) == 2 ? _mm256_set1_epi64x(*(const int64_t *)element)
                               : _mm256_set1_epi32(*(const int32_t *)element);
}

static ALWAYS_INLINE Vector greater(Vector a, Vector b, Kind kind) {
    switch (kind) {
    case KIND_INT: return _mm256_cmpgt_epi32(a, b);
    case KIND_LONG: return _mm256_cmpgt_epi64(a, b);
    case KIND_FLOAT: return (Vector)_mm256_cmp_ps((__m256)a, (__m256)b, _CMP_GT_OQ);
    default: return (Vector)_mm256_cmp_pd((__m256d)a, (__m256d)b, _CMP_GT_OQ);
    }
}

static ALWAYS_INLINE Vector lower(Vector a, Vector b, Kind kind) {
    switch (kind) {
    case KIND_INT: return _mm256_min_epi32(a, b);
    case KIND_LONG: return _mm256_blendv_epi8(a, b, greater(a, b, kind));
    case KIND_FLOAT: return (Vector)_mm256_min_ps((__m256)a, (__m256)b);
    default: return (Vector)_mm256_min_pd((__m256d)a, (__m256d)b);
    }
}

static ALWAYS_INLINE Vector higher(Vector a, Vector b, Kind kind) {
    switch (kind) {
    case KIND_INT: return _mm256_max_epi32(a, b);
    case KIND_LONG: return _mm256_blendv_epi8(b, a, greater(a, b, kind));
    case KIND_FLOAT: return (Vector)_mm256_max_ps((__m256)a, (__m256)b);
    default: return (Vector)_mm256_max_pd((__m256d)a, (__m256d)b);
    }
}

static ALWAYS_INLINE Vector highest(Kind kind) {
    switch (kind) {
    case KIND_INT: return _mm256_set1_epi32(INT32_MAX);
    case KIND_LONG: return _mm256_set1_epi64x(INT64_MAX);
    case KIND_FLOAT: return (Vector)_mm256_set1_ps(INFINITY);
    default: return (Vector)_mm256_set1_pd(INFINITY);
    }
}

// --- Batcher's bitonic network

// Each lane takes the one whose number differs in those bits.
static ALWAYS_INLINE Vector partners(Vector vector, unsigned bits) {
#define FLIPPED(b)                                                                                       \
    (Vector) __builtin_shufflevector((Words)vector, (Words)vector, b, 1 ^ b, 2 ^ b, 3 ^ b, 4 ^ b, 5 ^ b, \
                                     6 ^ b, 7 ^ b)
    switch (bits) {
    case 1: return FLIPPED(1);
    case 2: return FLIPPED(2);
    case 3: return FLIPPED(3);
    case 4: return FLIPPED(4);
    case 6: return FLIPPED(6);
    case 7: return FLIPPED(7);
    default: return vector;
    }
#undef FLIPPED
}

// Orders each two elements whose places differ in those bits.
static ALWAYS_INLINE void exchange(Vector *vectors, unsigned count, unsigned bits, Kind kind) {
    unsigned lane_bits = bits % WORD_COUNT;
    UNROLLED for (unsigned i = 0; i < count; i++) {
        unsigned j = i ^ bits / WORD_COUNT;
        if (j < i) continue;
        Vector other = partners(vectors[j], lane_bits), low = lower(vectors[i], other, kind),
               high = higher(vectors[i], other, kind);
        vectors[j] = partners(high, lane_bits);
        vectors[i] = j > i            ? low
                     : lane_bits >= 4 ? _mm256_blend_epi32(low, high, 0xF0)
                     : lane_bits >= 2 ? _mm256_blend_epi32(low, high, 0xCC)
                                      : _mm256_blend_epi32(low, high, 0xAA);
    }
}

static ALWAYS_INLINE void sort_vectors(Vector *vectors, unsigned count, Kind kind) {
    int first = width_of(kind) - 1, levels = __builtin_ctz(count * WORD_COUNT);
    UNROLLED for (int level = first; level < levels; level++) {
        exchange(vectors, count, (2U << level) - (1U << first), kind);
        UNROLLED for (int bit = level - 1; bit >= first; bit--) exchange(vectors, count, 1U << bit, kind);
    }
}

// The words fill more than half of `count` vectors, or the only one in part.
static ALWAYS_INLINE void sort_in_vectors(Word *start, int size, int count, Kind kind) {
    Vector vectors[2 * BATCH];
#define IS_PRESENT(i) _mm256_cmpgt_epi32(_mm256_set1_epi32(size - (i)*WORD_COUNT), (Vector)LANES)
    UNROLLED for (int i = 0; i < count; i++) {
        const int *from = (const int *)start + i * WORD_COUNT;
        vectors[i] = i < count / 2
                         ? load(from)
                         : _mm256_blendv_epi8(highest(kind), _mm256_maskload_epi32(from, IS_PRESENT(i)),
                                              IS_PRESENT(i));
    }
    sort_vectors(vectors, (unsigned)count, kind);
    UNROLLED for (int i = 0; i < count; i++) {
        int *to = (int *)start + i * WORD_COUNT;
        i < count / 2 ? _mm256_storeu_si256((void *)to, vectors[i])
                      : _mm256_maskstore_epi32(to, IS_PRESENT(i), vectors[i]);
    }
#undef IS_PRESENT
}

static ALWAYS_INLINE void sort_short(Word *start, int size, Kind kind) {
    if (size > 4 * WORD_COUNT)
        sort_in_vectors(start, size, 8, kind);
    else if (size > 2 * WORD_COUNT)
        sort_in_vectors(start, size, 4, kind);
    else if (size > WORD_COUNT)
        sort_in_vectors(start, size, 2, kind);
    else if (size > width_of(kind))
        sort_in_vectors(start, size, 1, kind);
}

// --- Partitioning

// The elements that are placed lie before `left` and from `right` on.
typedef struct {
    Word *left, *right;
    Vector pivot;
    bool equals_go_left;
} Sides;

static ALWAYS_INLINE int lanes_going_right(const Sides *sides, Vector vector, Kind kind) {
    return sides->equals_go_left ? _mm256_movemask_ps((__m256)greater(vector, sides->pivot, kind))
                                 : _mm256_movemask_ps((__m256)greater(sides->pivot, vector, kind)) ^ 0xFF;
}

// Writes the whole vector to both sides, each of which keeps its part.
static ALWAYS_INLINE void distribute(Sides *sides, Vector vector, Kind kind) {
    int lanes = lanes_going_right(sides, vector, kind), count = __builtin_popcount((unsigned)lanes);
    vector = _mm256_permutevar8x32_epi32(vector, _mm256_cvtepu8_epi32(load_low(orders[lanes], WORD_COUNT)));
    _mm256_storeu_si256((void *)sides->left, vector);
    _mm256_storeu_si256((void *)(sides->right - WORD_COUNT), vector);
    sides->left += WORD_COUNT - count;
    sides->right -= count;
}

static ALWAYS_INLINE void distribute_one(Sides *sides, const Word *element, Kind kind) {
    int width = width_of(kind), goes_right = lanes_going_right(sides, repeated(element, kind), kind) & 1;
    memcpy(sides->left, element, width * sizeof(Word));
    memcpy(sides->right - width, element, width * sizeof(Word));
    sides->left += (1 - goes_right) * width;
    sides->right -= goes_right * width;
}

// Returns where the right side starts. Setting both ends aside makes room, and reading from the end that has
// less of it keeps it.
static ALWAYS_INLINE Word *split(Word *start, Word *end, Vector pivot, bool equals_go_left, Kind kind) {
    Sides sides = {start, end, pivot, equals_go_left};
    Word aside[3 * BATCH_WORDS];
    size_t size = (size_t)(end - start), aside_size = size;
    if (size < COUNT_OF(aside)) {
        memcpy(aside, start, size * sizeof(Word));
    } else {
        aside_size = 2 * BATCH_WORDS + size % BATCH_WORDS;
        UNROLLED for (int at = 0; at < 3 * BATCH_WORDS; at += WORD_COUNT) * (Words *)(aside + at) =
            *(Words *)(at < BATCH_WORDS ? end - BATCH_WORDS + at : start - BATCH_WORDS + at);
        start += aside_size - BATCH_WORDS;
        end -= BATCH_WORDS;
        while (start < end) {
            size_t from_start = -(size_t)(start - sides.left <= sides.right - end) & BATCH_WORDS;
            end -= BATCH_WORDS - from_start;
            const Word *from = from_start ? start : end;
            start += from_start;
            Vector batch[BATCH];
            UNROLLED for (int i = 0; i < BATCH; i++) batch[i] = load(from + i * WORD_COUNT);
            UNROLLED for (int i = 0; i < BATCH; i++) distribute(&sides, batch[i], kind);
        }
    }
    while (aside_size % WORD_COUNT != 0) distribute_one(&sides, aside + (aside_size -= width_of(kind)), kind);
    for (size_t at = 0; at < aside_size; at += WORD_COUNT) distribute(&sides, load(aside + at), kind);
    return sides.left;
}

// --- Quicksort

// The median of the lanes' medians of three.
static ALWAYS_INLINE Vector choose_pivot(const Word *start, const Word *end, Kind kind) {
    Vector a = load(start), b = load(start + (end - start) / 4 * 2), c = load(end - WORD_COUNT);
    Vector medians = higher(lower(a, b, kind), lower(higher(a, b, kind), c, kind), kind);
    sort_vectors(&medians, 1, kind);
    return repeated((const Word *)&medians + WORD_COUNT / 2, kind);
}

// One copy of the steps for each kind.
typedef struct {
    Word *(*split_below)(Word *start, Word *end, Vector pivot);
    Word *(*split_above)(Word *start, Word *end, Vector pivot);
    Vector (*choose_pivot)(const Word *start, const Word *end);
    void (*sort_short)(Word *start, int size);
} Steps;

#define SORTED_KINDS(X) X(INT) X(LONG) X(FLOAT) X(DOUBLE)
#define AS_STEPS(kind)                                                      \
    static Word *split_below_##kind(Word *start, Word *end, Vector pivot) { \
        return split(start, end, pivot, false, KIND_##kind);                \
    }                                                                       \
    static Word *split_above_##kind(Word *start, Word *end, Vector pivot) { \
        return split(start, end, pivot, true, KIND_##kind);                 \
    }                                                                       \
    static Vector choose_pivot_##kind(const Word *start, const Word *end) { \
        return choose_pivot(start, end, KIND_##kind);                       \
    }                                                                       \
    static void sort_short_##kind(Word *start, int size) { sort_short(start, size, KIND_##kind); }
SORTED_KINDS(AS_STEPS)
#define AS_ROW(kind) \
    [KIND_##kind] = {split_below_##kind, split_above_##kind, choose_pivot_##kind, sort_short_##kind},
static const Steps steps_by_kind[KIND_VOID + 1] = {SORTED_KINDS(AS_ROW)};

// False if the pivots are too poor for that depth.
static bool quicksort(const Steps *steps, Word *start, Word *end, int depth) {
    while (end - start > NETWORK_WORDS) {
        if (depth-- == 0) return false;
        Vector pivot = steps->choose_pivot(start, end);
        Word *middle = steps->split_below(start, end, pivot);
        if (middle == start)
            middle = steps->split_above(start, end, pivot); // all before it are equal
        else if (!quicksort(steps, start, middle, depth))
            return false;
        start = middle;
    }
    steps->sort_short(start, (int)(end - start));
    return true;
}

// KIND_VOID unless it is an array with such a range, of a kind that is sorted here.
static Kind find_range(Ref array, int32_t low, int32_t high, Word **start, Word **end) {
    const Class *type = array.bits ? object_class(ref_decode(array)) : NULL;
    if (!type || type->layout != LAYOUT_PRIMITIVE_ARRAY || !steps_by_kind[type->element_kind].sort_short)
        return KIND_VOID;
    int width = width_of(type->element_kind);
    if (!(*start = typed_elements(array, low, (int64_t)high - low, width * (int)sizeof(Word))))
        return KIND_VOID;
    *end = *start + (size_t)(high - low) * width;
    return type->element_kind;
}

// Where it gives up it has only reordered the range, which the library then sorts.
static int64_t leaf_sort(Ref array, int32_t low, int32_t high) {
    enum { DEPTH_LIMIT = 24 };
    Word *start, *end;
    Kind kind = find_range(array, low, high, &start, &end);
    return kind != KIND_VOID && quicksort(&steps_by_kind[kind], start, end, DEPTH_LIMIT) ? 0 : LEAF_DECLINED;
}

static void swap(Word *a, Word *b, int width) {
    Value first = value_load(a, width == 2 ? KIND_LONG : KIND_INT);
    memmove(a, b, width * sizeof(Word));
    memcpy(b, &first, width * sizeof(Word));
}

// With one pivot, `bounds` gets where its equals start and end. With two, it gets where they end up.
static int64_t leaf_partition(Ref array, int32_t low, int32_t high, int32_t first, int32_t second,
                              Ref bounds) {
    Word *start, *end, *left, *right;
    Kind kind = find_range(array, low, high, &start, &end);
    if (kind == KIND_VOID || first < low || first > second || second >= high) return LEAF_DECLINED;
    const Steps *steps = &steps_by_kind[kind];
    int width = width_of(kind);
    Word *smaller = start + (size_t)(first - low) * width, *larger = start + (size_t)(second - low) * width;
    Vector low_pivot = repeated(smaller, kind), high_pivot = repeated(larger, kind);
    if (first == second) {
        left = steps->split_below(start, end, low_pivot);
        right = steps->split_above(left, end, low_pivot);
    } else {
        swap(smaller, start, width);
        swap(larger, end -= width, width);
        right = steps->split_above(start + width, end, high_pivot);
        left = steps->split_below(start + width, right, low_pivot) - width;
        swap(start, left, width);
        swap(end, right, width);
    }
    int32_t *indices = ARRAY_ELEMENTS(int32_t, ref_decode(bounds));
    indices[0] = low + (int32_t)((left - start) / width);
    indices[1] = low + (int32_t)((right - start) / width);
    return 0;
}

void install_sorting_leaves(void) {
    for (int lanes = 0; lanes < (int)COUNT_OF(orders); lanes++)
        for (int is_last = 0, count = 0; is_last <= 1; is_last++)
            for (uint8_t lane = 0; lane < WORD_COUNT; lane++)
                if ((lanes >> lane & 1) == is_last) orders[lanes][count++] = lane;
    SORTING_LEAVES(INSTALL_LEAF)
}
