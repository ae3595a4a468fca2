// Message digests from OpenSSL's libcrypto, and checksums from libdeflate.
#include "jit/leaves/groups.h"

#include <libdeflate.h>

enum { MD5, SHA1, SHA256, SHA512, DIGEST_COUNT };

// Each of these takes a context that starts with the state's words, and touches no more of it.
static void (*transforms[DIGEST_COUNT])(void *state, const uint8_t *block);

static int64_t compress(int digest, Object *state, Ref input, int32_t offset) {
    const uint8_t *block = bytes(input, offset, digest == SHA512 ? 128 : 64);
    if (!block || !state) return LEAF_DECLINED;
    transforms[digest]((char *)state + object_class(state)->instance_size, block);
    return 0;
}

#define DIGEST_LEAF(name, digest, holder)                                                         \
    static int64_t leaf_##name(Ref self, Ref input, int32_t offset) {                             \
        return compress(digest, KNOWN_REFERENCE(ref_decode(self), holder, state), input, offset); \
    }
DIGEST_LEAF(md5, MD5, Md5)
DIGEST_LEAF(sha1, SHA1, Sha1)
DIGEST_LEAF(sha256, SHA256, Sha256)
DIGEST_LEAF(sha512, SHA512, Sha512)

void install_digest_leaves(void) {
    static const char *const names[] = {"MD5_Transform", "SHA1_Transform", "SHA256_Transform",
                                        "SHA512_Transform"};
    if (!load_functions("libcrypto.so.3", names, (void **)transforms, COUNT_OF(names))) return;
    DIGEST_LEAVES(INSTALL_LEAF)
}

static int64_t leaf_crc32(uint32_t sum, Ref input, int32_t offset, int32_t count) {
    const uint8_t *start = bytes(input, offset, count);
    return start ? (int64_t)libdeflate_crc32(sum, start, (size_t)count) : LEAF_DECLINED;
}

static int64_t leaf_adler32(uint32_t sum, Ref input, int32_t offset, int32_t count) {
    const uint8_t *start = bytes(input, offset, count);
    return start ? (int64_t)libdeflate_adler32(sum, start, (size_t)count) : LEAF_DECLINED;
}

void install_checksum_leaves(void) { CHECKSUM_LEAVES(INSTALL_LEAF) }
