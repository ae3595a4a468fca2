// The scalar leaves, and making the others ready.
#include "jit/leaves/groups.h"

#include "objects/objects.h"
#include "runtime/java_math.h"

#include <dlfcn.h>

#define leaf_float_remainder fmodf
#define leaf_double_remainder fmod
#define leaf_power java_pow
#define leaf_nano_time os_monotonic_nanos

#define AS_LEAF(method, leaf, function) \
    static double leaf_##leaf(double value) { return function(value); }
JAVA_MATH_FUNCTIONS(AS_LEAF)
#undef AS_LEAF

static int32_t leaf_identity_hash(Ref object) { return object_identity_hash(ref_decode(object)); }

void leaves_initialize(void) {
    SCALAR_LEAVES(INSTALL_LEAF)
    install_array_leaves();
    install_product_leaves();
}

bool load_functions(const char *library, const char *const *names, void **functions, size_t count) {
    void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
    for (size_t i = 0; handle && i < count; i++)
        if (!(functions[i] = dlsym(handle, names[i]))) return false;
    return handle != NULL;
}

bool leaf_is_available(Leaf leaf) {
    static struct {
        Leaf first;
        void (*install)(void);
        pthread_once_t once;
    } groups[] = {{LEAF_multiply, install_big_integer_leaves, PTHREAD_ONCE_INIT},
                  {LEAF_crc32, install_checksum_leaves, PTHREAD_ONCE_INIT},
                  {LEAF_md5, install_digest_leaves, PTHREAD_ONCE_INIT},
                  {LEAF_aes_encrypt, install_cipher_leaves, PTHREAD_ONCE_INIT}};
    size_t group = 0;
    while (group < COUNT_OF(groups) && leaf < groups[group].first) group++;
    if (group < COUNT_OF(groups)) pthread_once(&groups[group].once, groups[group].install);
    return *leaf_slot(leaf) != 0;
}
