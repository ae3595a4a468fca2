// Ciphers, digests, checksums and big numbers.
#include "jit/front/intrinsics/intrinsics.h"

#define CIPHER(name) "com/sun/crypto/provider/" name
#define DIGEST(name) "sun/security/provider/" name

// clang-format off
const Intrinsic cipher_intrinsics[] = {
    {CIPHER("AESCrypt"), "implEncryptBlock", "", build_declining_leaf, LEAF_aes_encrypt},
    {CIPHER("AESCrypt"), "implDecryptBlock", "", build_declining_leaf, LEAF_aes_decrypt},
    {CIPHER("CounterMode"), "implCrypt", "", build_declining_leaf, LEAF_aes_counter},
    {CIPHER("CipherBlockChaining"), "implEncrypt", "", build_declining_leaf, LEAF_aes_chain_encrypt},
    {CIPHER("CipherBlockChaining"), "implDecrypt", "", build_declining_leaf, LEAF_aes_chain_decrypt},
    {CIPHER("GHASH"), "processBlocks", "", build_declining_leaf, LEAF_ghash},
    {CIPHER("ChaCha20Cipher"), "implChaCha20Block", "", build_declining_leaf, LEAF_chacha20},
    {DIGEST("MD5"), "implCompress0", "", build_declining_leaf, LEAF_md5},
    {DIGEST("SHA"), "implCompress0", "", build_declining_leaf, LEAF_sha1},
    {DIGEST("SHA2"), "implCompress0", "", build_declining_leaf, LEAF_sha256},
    {DIGEST("SHA5"), "implCompress0", "", build_declining_leaf, LEAF_sha512},
    {"java/util/zip/CRC32", "updateBytes0", "", build_declining_leaf, LEAF_crc32},
    {"java/util/zip/Adler32", "updateBytes", "", build_declining_leaf, LEAF_adler32},
    {"java/math/BigInteger", "implMultiplyToLen", "", build_declining_leaf, LEAF_multiply},
    {"java/math/BigInteger", "implSquareToLen", "", build_declining_leaf, LEAF_square},
    {"java/math/BigInteger", "implMontgomeryMultiply", "", build_declining_leaf, LEAF_montgomery_multiply},
    {"java/math/BigInteger", "implMontgomerySquare", "", build_declining_leaf, LEAF_montgomery_square},
    {0},
};
// clang-format on
