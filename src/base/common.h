// What every file needs: fixed-width types, a few helpers, and the way to die of our own bugs.
#pragma once

#include <assert.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MINIMUM(a, b) ((a) < (b) ? (a) : (b))
#define MAXIMUM(a, b) ((a) > (b) ? (a) : (b))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define UNUSED __attribute__((unused))
// For a variable that defining or resolving the JDK's classes sets: the boot image carries its value. So that
// may point only to fixed addresses.
#define IMAGE_STATE __attribute__((section("image_state")))
#define ALWAYS_INLINE inline __attribute__((always_inline))

// The address of a machine instruction.
typedef uintptr_t CodeAddress;

// Prints the message and aborts, which writes a crash report. Only for bugs in the VM.
_Noreturn void fatal(const char *format, ...) PRINTF_LIKE(1);

static inline size_t align_up(size_t value, size_t alignment) {
    return (value + alignment - 1) & ~(alignment - 1);
}

static inline bool bit_test(const uint64_t *bits, size_t index) {
    return bits[index / 64] >> (index % 64) & 1;
}
static inline void bit_set(uint64_t *bits, size_t index) { bits[index / 64] |= 1ULL << (index % 64); }
static inline size_t bit_words(size_t count) { return (count + 63) / 64; }
