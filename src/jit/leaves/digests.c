// Message digests from OpenSSL's libcrypto.
#include "jit/leaves/groups.h"

enum { MD5, SHA1, SHA256, SHA512, DIGEST_COUNT };

static const struct {
    int state_size, block_size;
} sizes[] = {[MD5] = {16, 64}, [SHA1] = {20, 64}, [SHA256] = {32, 64}, [SHA512] = {64, 128}};

// Each of these takes a context that starts with the state's words. Zeros after them say that no input waits.
static void (*updates[DIGEST_COUNT])(void *context, const uint8_t *blocks, size_t size);
#define CONTEXT_SIZE 216

// Returns where the blocks end. The last one starts at or before `limit`.
static ALWAYS_INLINE int64_t compress(int digest, Object *state, Ref input, int32_t offset, int32_t limit) {
    int64_t block = sizes[digest].block_size,
            size = limit < offset ? 0 : ((int64_t)limit - offset + block) / block * block;
    const uint8_t *blocks = bytes(input, offset, size);
    void *words = elements(ref_encode(state), 0, sizes[digest].state_size, 1);
    if (!blocks || !words) return LEAF_DECLINED;
    uint64_t context[CONTEXT_SIZE / 8];
    UNROLLED for (size_t i = 0; i < COUNT_OF(context); i++) context[i] = 0;
    memcpy(context, words, (size_t)sizes[digest].state_size);
    updates[digest](context, blocks, (size_t)size);
    memcpy(words, context, (size_t)sizes[digest].state_size);
    return offset + size;
}

#define DIGESTS(X) X(md5, MD5, Md5) X(sha1, SHA1, Sha1) X(sha256, SHA256, Sha256) X(sha512, SHA512, Sha512)

#define AS_LEAF(name, digest, holder)                                                                     \
    static int64_t leaf_##name(Ref self, Ref input, int32_t offset) {                                     \
        return compress(digest, KNOWN_REFERENCE(ref_decode(self), holder, state), input, offset, offset); \
    }
DIGESTS(AS_LEAF)

static int64_t leaf_digest_blocks(Ref self, Ref input, int32_t offset, int32_t limit) {
#define AS_CASE(name, digest, holder)                      \
    if (object_is_known(ref_decode(self), KNOWN_##holder)) \
        return compress(digest, KNOWN_REFERENCE(ref_decode(self), holder, state), input, offset, limit);
    DIGESTS(AS_CASE)
    return LEAF_DECLINED;
}

void install_digest_leaves(void) {
    static const char *const names[] = {"MD5_Update", "SHA1_Update", "SHA256_Update", "SHA512_Update"};
    if (!load_functions("libcrypto.so.3", names, (void **)updates, COUNT_OF(names))) return;
    DIGEST_LEAVES(INSTALL_LEAF)
}
