// What the files of leaves share. Each fills the slots of its group, or leaves them zero.
#pragma once

#include "jit/leaves.h"
#include "model/known.h"

#define INSTALL_LEAF(name, result, arguments, effect) *leaf_slot(LEAF_##name) = (CodeAddress)leaf_##name;

void install_number_leaves(void);
void install_copy_leaves(void);
void install_string_leaves(void);
void install_wide_string_leaves(void);
void install_poly1305_leaves(void);
void install_sorting_leaves(void);
void install_base64_leaves(void);
void install_chacha20_leaves(void);
void install_aes_leaves(void);
void install_digest_leaves(void);
void install_checksum_leaves(void);
void install_product_leaves(void);
void install_big_integer_leaves(void);

// Whether the files that are compiled for AVX2 may run.
bool has_wide_vectors(void);

// Loops of a known, small length, over values that should stay in registers.
#define UNROLLED _Pragma("GCC unroll 32")

// A leaf that stands for a loop which has safepoints on any VM declines more elements than this.
#define LOOP_LIMIT (1 << 20)

// Loads a library and looks up those functions, in order. False unless all are there.
[[nodiscard]] bool load_functions(const char *library, const char *const *names, void **functions,
                                  size_t count);

static inline int64_t int_result(int32_t value) { return (uint32_t)value; }

// The `count` elements of `size` bytes from `start` on, or NULL unless all lie within the array. The array's
// own elements may be of another size: a string keeps its chars in bytes.
static inline void *elements(Ref reference, int64_t start, int64_t count, int size) {
    Object *array = ref_decode(reference);
    if (!array || (start | count) < 0) return NULL;
    const Class *type = object_class(array);
    if ((start + count) * size > (int64_t)array_length(array) << type->element_shift) return NULL;
    return (char *)array + type->instance_size + start * size;
}

// The same where the array is known to have elements of that size.
static inline void *typed_elements(Ref array, int64_t start, int64_t count, int size) {
    if (!array.bits || (start | count) < 0 || start + count > array_length(ref_decode(array))) return NULL;
    char *first = size == 8 ? (char *)ARRAY_ELEMENTS(int64_t, ref_decode(array))
                            : ARRAY_ELEMENTS(char, ref_decode(array));
    char *found = first + start * size;
    if (!found) __builtin_unreachable(); // spares the callers a second test
    return found;
}

static inline uint8_t *bytes(Ref array, int64_t start, int64_t count) {
    return typed_elements(array, start, count, 1);
}

// An address as Unsafe gives it. Without a base it may lie in a mapped file: see runtime/faults.h.
static inline Value place(Ref base, int64_t offset) {
    return (Value){(uintptr_t)ref_decode(base) + (uintptr_t)offset};
}
