// The scalar leaves, and making the others ready.
#include "jit/leaves/groups.h"

#include "objects/objects.h"
#include "runtime/java_math.h"

#include <dlfcn.h>

#define leaf_power java_pow
#define leaf_nano_time os_monotonic_nanos

#define AS_LEAF(method, leaf, function) \
    static double leaf_##leaf(double value) { return function(value); }
JAVA_MATH_FUNCTIONS(AS_LEAF)
#undef AS_LEAF

static int64_t leaf_epoch_millis(void) { return os_epoch_nanos() / 1000000; }
static int32_t leaf_identity_hash(Ref object) { return object_identity_hash(ref_decode(object)); }

// With the sign. The number of bits tells the number of digits to within one: 1233 / 4096 is log10(2).
static int32_t leaf_decimal_size(int64_t number) {
#define FOUR_POWERS(first) first, 10 * (first), 100 * (first), 1000 * (first)
    static const uint64_t powers[] = {FOUR_POWERS(1ULL), FOUR_POWERS(10000ULL), FOUR_POWERS(100000000ULL),
                                      FOUR_POWERS(1000000000000ULL), FOUR_POWERS(10000000000000000ULL)};
#undef FOUR_POWERS
    uint64_t magnitude = (number < 0 ? -(uint64_t)number : (uint64_t)number) | 1;
    int digits = (64 - __builtin_clzll(magnitude)) * 1233 >> 12;
    return digits + (magnitude >= powers[digits]) + (number < 0);
}

void leaves_initialize(void) {
    SCALAR_LEAVES(INSTALL_LEAF)
    install_number_leaves();
    install_copy_leaves();
    install_string_leaves();
    install_poly1305_leaves();
    install_product_leaves();
}

bool load_functions(const char *library, const char *const *names, void **functions, size_t count) {
    void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
    for (size_t i = 0; handle && i < count; i++)
        if (!(functions[i] = dlsym(handle, names[i]))) return false;
    return handle != NULL;
}

bool leaf_is_available(Leaf leaf) {
    // From the last group back.
    static struct {
        Leaf first;
        bool needs_wide_vectors;
        void (*install)(void);
        pthread_once_t once;
    } groups[] = {{LEAF_multiply, false, install_big_integer_leaves, PTHREAD_ONCE_INIT},
                  {LEAF_crc32, false, install_checksum_leaves, PTHREAD_ONCE_INIT},
                  {LEAF_md5, false, install_digest_leaves, PTHREAD_ONCE_INIT},
                  {LEAF_aes_encrypt, false, install_aes_leaves, PTHREAD_ONCE_INIT},
                  {LEAF_chacha20, true, install_chacha20_leaves, PTHREAD_ONCE_INIT},
                  {LEAF_base64_encode, true, install_base64_leaves, PTHREAD_ONCE_INIT},
                  {LEAF_sort, true, install_sorting_leaves, PTHREAD_ONCE_INIT}};
    size_t group = 0;
    while (group < COUNT_OF(groups) && leaf < groups[group].first) group++;
    if (group < COUNT_OF(groups) && (has_wide_vectors() || !groups[group].needs_wide_vectors))
        pthread_once(&groups[group].once, groups[group].install);
    return *leaf_slot(leaf) != 0;
}
