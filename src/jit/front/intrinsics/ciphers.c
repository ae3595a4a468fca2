// Ciphers, digests, checksums and big numbers.
#include "jit/front/intrinsics/intrinsics.h"

#define CIPHER(name) "com/sun/crypto/provider/" name
#define DIGEST(name) "sun/security/provider/" name

static Node *load_digit_count(Builder *builder, Node *number) {
    return load(builder, (Address){.base = number,
                                   .offset = (int32_t)OFFSET_OF(MutableBigInteger, intLen),
                                   .alias = ALIAS_ANY,
                                   .kind = KIND_INT});
}

// A leaf cannot allocate, so it is given room for both results. The dividend is the larger number.
static void build_division(Builder *builder, Call *call, UNUSED int parameter) {
    Node *dividend = call->arguments[0], *divisor = call->arguments[1],
         *ints = pointer_constant(builder, array_classes[KIND_INT]);
    if (!leaf_is_available(LEAF_divide) || !check_not_null(builder, divisor)) return;
    Node *length = load_digit_count(builder, divisor),
         *excess = binary(builder, IR_SUB, load_digit_count(builder, dividend), length);
    Node *quotient_digits =
             allocate_array(builder, ints, binary(builder, IR_ADD, excess, int_constant(builder, 1))),
         *remainder_digits = allocate_array(builder, ints, length),
         *remainder = allocate(builder, pointer_constant(builder, call->method->holder));
    Edge *unusual = NULL;
    if (try_leaf(
            builder, LEAF_divide,
            (Node *[]){dividend, divisor, call->arguments[2], quotient_digits, remainder, remainder_digits},
            &unusual))
        finish(builder, call, remainder);
    join(builder, unusual, NULL);
}

// clang-format off
const Intrinsic cipher_intrinsics[] = {
    {CIPHER("AESCrypt"), "implEncryptBlock", "", build_declining_leaf, LEAF_aes_encrypt},
    {CIPHER("AESCrypt"), "implDecryptBlock", "", build_declining_leaf, LEAF_aes_decrypt},
    {CIPHER("CounterMode"), "implCrypt", "", build_declining_leaf, LEAF_aes_counter},
    {CIPHER("ElectronicCodeBook"), "implECBEncrypt", "", build_declining_leaf, LEAF_aes_book_encrypt},
    {CIPHER("ElectronicCodeBook"), "implECBDecrypt", "", build_declining_leaf, LEAF_aes_book_decrypt},
    {CIPHER("CipherBlockChaining"), "implEncrypt", "", build_declining_leaf, LEAF_aes_chain_encrypt},
    {CIPHER("CipherBlockChaining"), "implDecrypt", "", build_declining_leaf, LEAF_aes_chain_decrypt},
    {CIPHER("GHASH"), "processBlocks", "", build_declining_leaf, LEAF_ghash},
    {CIPHER("ChaCha20Cipher"), "implChaCha20Block", "", build_declining_leaf, LEAF_chacha20},
    {CIPHER("Poly1305"), "processMultipleBlocks", "([BII[J[J)", build_leaf_without_receiver, LEAF_poly1305},

    {DIGEST("DigestBase"), "implCompressMultiBlock0", "", build_declining_leaf, LEAF_digest_blocks},
    {DIGEST("MD5"), "implCompress0", "", build_declining_leaf, LEAF_md5},
    {DIGEST("SHA"), "implCompress0", "", build_declining_leaf, LEAF_sha1},
    {DIGEST("SHA2"), "implCompress0", "", build_declining_leaf, LEAF_sha256},
    {DIGEST("SHA5"), "implCompress0", "", build_declining_leaf, LEAF_sha512},

    {"java/util/zip/CRC32", "update", "(II)", build_leaf, LEAF_crc32_byte},
    {"java/util/zip/CRC32", "updateBytes0", "", build_declining_leaf, LEAF_crc32},
    {"java/util/zip/CRC32", "updateByteBuffer0", "", build_declining_leaf, LEAF_crc32_memory},
    {"java/util/zip/Adler32", "update", "(II)", build_leaf, LEAF_adler32_byte},
    {"java/util/zip/Adler32", "updateBytes", "", build_declining_leaf, LEAF_adler32},
    {"java/util/zip/Adler32", "updateByteBuffer", "", build_declining_leaf, LEAF_adler32_memory},
    {"java/util/zip/CRC32C", "updateBytes", "", build_declining_leaf, LEAF_crc32c},
    {"java/util/zip/CRC32C", "updateDirectByteBuffer", "", build_declining_leaf, LEAF_crc32c_memory},

    {"java/math/BigInteger", "shiftLeftImplWorker", "", build_declining_leaf, LEAF_shift_left},
    {"java/math/BigInteger", "shiftRightImplWorker", "", build_declining_leaf, LEAF_shift_right},
    {"java/math/BigInteger", "implMultiplyToLen", "", build_declining_leaf, LEAF_multiply},
    {"java/math/BigInteger", "implSquareToLen", "", build_declining_leaf, LEAF_square},
    {"java/math/BigInteger", "implMontgomeryMultiply", "", build_declining_leaf, LEAF_montgomery_multiply},
    {"java/math/BigInteger", "implMontgomerySquare", "", build_declining_leaf, LEAF_montgomery_square},
    {"java/math/MutableBigInteger", "divideMagnitude", "", build_division, 0},
    {"java/math/MutableBigInteger", "binaryGCD", "", build_declining_leaf, LEAF_common_divisor},
    {0},
};
// clang-format on
