// What the files of leaves share. Each fills the slots of its group, or leaves them zero.
#pragma once

#include "jit/leaves.h"
#include "model/known.h"

#define INSTALL_LEAF(name, result, arguments, effect) *leaf_slot(LEAF_##name) = (CodeAddress)leaf_##name;

void install_array_leaves(void);
void install_product_leaves(void);
void install_cipher_leaves(void);
void install_digest_leaves(void);
void install_checksum_leaves(void);
void install_big_integer_leaves(void);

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

static inline uint8_t *bytes(Ref array, int64_t start, int64_t count) {
    if (!array.bits || (start | count) < 0 || start + count > array_length(ref_decode(array))) return NULL;
    return ARRAY_ELEMENTS(uint8_t, ref_decode(array)) + start;
}
