// Vectors of VECTOR_SIZE bytes, for loops that are compiled twice: with 16 for every processor, and with 32
// for those with AVX2.
#pragma once

#include "base/common.h"

#include <immintrin.h>

#if VECTOR_SIZE == 32
typedef __m256i Vector;
#define INSTRUCTION(name) _mm256_##name
#else
typedef __m128i Vector;
#define INSTRUCTION(name) _mm_##name
#endif

typedef uint32_t Words __attribute__((vector_size(VECTOR_SIZE), aligned(1)));
#define WORD_COUNT (VECTOR_SIZE / 4)

static ALWAYS_INLINE Vector load(const void *from) { return (Vector) * (const Words *)from; }

// Up to 16 bytes, in the low part of a vector.
static ALWAYS_INLINE __m128i load_low(const void *from, int size) {
    return size == 4 ? _mm_loadu_si32(from) : size == 8 ? _mm_loadu_si64(from) : _mm_loadu_si128(from);
}

// A bit for each byte: its highest.
static ALWAYS_INLINE uint32_t top_bits(Vector bytes) { return (uint32_t)INSTRUCTION(movemask_epi8)(bytes); }

// Reading past the end of the data spares a loop over the last few elements, whose length the processor
// cannot predict. It is harmless within a page.
static ALWAYS_INLINE bool may_read(UNUSED const void *start, UNUSED size_t wanted) {
#ifdef __SANITIZE_ADDRESS__
    return false;
#else
    enum { SMALLEST_PAGE = 4096 };
    // If the data is empty, only the byte before is known to exist.
    return ((uintptr_t)start - 1) % SMALLEST_PAGE < SMALLEST_PAGE - wanted;
#endif
}

// Gives `wanted` readable bytes that start with the `present` ones at `start`, copied into `spare` if need
// be.
static ALWAYS_INLINE const void *readable(const void *start, size_t present, size_t wanted, uint8_t *spare) {
    if (LIKELY(may_read(start, wanted))) return start;
    if (present >= wanted) return start;
    for (size_t i = 0; i < wanted; i++) spare[i] = i < present ? ((const volatile uint8_t *)start)[i] : 0;
    return spare;
}

// The bytes beyond the `present` ones are arbitrary.
static ALWAYS_INLINE Vector peek(const void *from, size_t present) {
    uint8_t spare[VECTOR_SIZE];
    return load(readable(from, present, VECTOR_SIZE, spare));
}
