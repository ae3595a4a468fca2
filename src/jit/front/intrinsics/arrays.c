// Arrays, and the strings that are made of them.
#include "jit/front/intrinsics/intrinsics.h"

static void build_total_leaf(Builder *builder, Call *call, int leaf) {
    Node *result = unary(builder, IR_CONVERT, KIND_INT, call_leaf(builder, leaf, call->arguments));
    if (call->result == KIND_BOOLEAN) result->access = KIND_BOOLEAN;
    finish(builder, call, result);
}

// A few bytes, as in appending a literal, are two overlapping moves. Both are read before either is written.
static void build_short_copy(Builder *builder, Call *call) {
    static const uint8_t kinds[] = {KIND_BYTE, KIND_SHORT, KIND_INT, KIND_LONG};
    Node **arguments = call->arguments, *parts[2];
    int count = (int)arguments[4]->number, shift = MINIMUM(31 - __builtin_clz((unsigned)count), 3);
    Edge *unusual = NULL;
    for (int array = 0; array <= 2; array += 2) {
        if (!usually_not_null(builder, arguments[array], &unusual)) break;
        Node *length = load_length(builder, arguments[array]);
        if (usually(builder, test_of(IS_BELOW, arguments[array + 1], length), &unusual))
            usually(builder,
                    test_of(IS_BELOW,
                            binary(builder, IR_ADD, arguments[array + 1], int_constant(builder, count - 1)),
                            length),
                    &unusual);
    }
    for (int array = 0; array <= 2 && builder->block; array += 2) {
        Address address = element_address(arguments[array], arguments[array + 1], KIND_BYTE);
        address.alias = ALIAS_ARRAYS;
        address.kind = kinds[shift];
        for (int part = 0; part < (count == 1 << shift ? 1 : 2);
             part++, address.offset += count - (1 << shift)) {
            if (array == 0)
                parts[part] = load(builder, address);
            else
                store(builder, address, parts[part]);
        }
    }
    finish(builder, call, NULL);
    join(builder, unusual, NULL);
}

static void build_array_copy(Builder *builder, Call *call, UNUSED int parameter) {
    const Class *bytes = array_classes[KIND_BYTE];
    bool copies_bytes = type_of(builder, call->arguments[0]).type == bytes &&
                        type_of(builder, call->arguments[2]).type == bytes;
    const Node *count = call->arguments[4];
    if (copies_bytes && node_is_constant(count) && count->number > 0 &&
        count->number <= 2 * (int64_t)sizeof(int64_t))
        build_short_copy(builder, call);
    else
        build_declining_leaf(builder, call, copies_bytes ? LEAF_copy_bytes : LEAF_copy_array);
}

static void build_string_char(Builder *builder, Call *call, int writes) {
    Address address = element_address(call->arguments[0], call->arguments[1], KIND_CHAR);
    address.alias = KIND_BYTE - KIND_BOOLEAN;
    if (!check_not_null(builder, address.base)) return;
    if (writes) store(builder, address, call->arguments[2]);
    finish(builder, call, writes ? NULL : load(builder, address));
}

// clang-format off
const Intrinsic array_intrinsics[] = {
    {LANG("System"), "arraycopy", "", build_array_copy, 0},
    {LANG("StringLatin1"), "equals", "", build_total_leaf, LEAF_bytes_equal},
    {LANG("StringLatin1"), "compareTo", "([B[B)", build_declining_leaf, LEAF_compare_bytes},
    {LANG("StringLatin1"), "indexOfChar", "", build_declining_leaf, LEAF_find_byte},
    {LANG("StringLatin1"), "indexOf", "([BI[BII)", build_declining_leaf, LEAF_find_bytes},
    {LANG("StringLatin1"), "inflate", "([BI[", build_declining_leaf, LEAF_inflate},
    {LANG("StringUTF16"), "compareTo", "([B[B)", build_declining_leaf, LEAF_compare_chars},
    {LANG("StringUTF16"), "indexOfChar", "", build_declining_leaf, LEAF_find_char},
    {LANG("StringUTF16"), "indexOfUnsafe", "", build_declining_leaf, LEAF_find_chars},
    {LANG("StringUTF16"), "indexOfLatin1Unsafe", "", build_declining_leaf, LEAF_find_bytes_in_chars},
    {LANG("StringUTF16"), "getChar", "", build_string_char, false},
    {LANG("StringUTF16"), "putChar", "", build_string_char, true},
    {LANG("StringUTF16"), "compress", "([CI[BII)", build_declining_leaf, LEAF_compress},
    {LANG("StringUTF16"), "compress", "([BI[BII)", build_declining_leaf, LEAF_compress},
    {LANG("StringCoding"), "countPositives", "([BII)", build_declining_leaf, LEAF_count_positives},
    {LANG("StringCoding"), "implEncodeAsciiArray", "", build_declining_leaf, LEAF_encode_ascii},
    {LANG("StringCoding"), "implEncodeISOArray", "", build_declining_leaf, LEAF_compress},
    {"java/util/Arrays", "equals", "([B[B)", build_total_leaf, LEAF_bytes_equal},
    {"java/util/zip/CRC32C", "updateBytes", "", build_declining_leaf, LEAF_crc32c},
    {"jdk/internal/util/ArraysSupport", "vectorizedMismatch", "", build_total_leaf, LEAF_mismatch},
    {"jdk/internal/util/ArraysSupport", "vectorizedHashCode", "", build_declining_leaf, LEAF_hash_elements},
    {0},
};
// clang-format on
