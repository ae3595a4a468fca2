// The library's loops over strings and arrays for which compiled code calls a leaf (jit/leaves.h). The
// interpreter calls the same leaves, so cold code neither runs these loops nor has them compiled.
#include "jdk/builtins.h"
#include "jit/leaves.h"

// The leaves used here take at most five ints and references, and ignore any more.
typedef int64_t LeafFunction(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

static inline Value call_leaf(Thread *thread, Value *arguments, Leaf leaf, int count) {
    uint64_t bits[5] = {0};
    for (int slot = 0; slot < count; slot++) bits[slot] = arguments[slot].bits;
    int64_t result = ((LeafFunction *)*leaf_slot(leaf))(bits[0], bits[1], bits[2], bits[3], bits[4]);
    if (result == LEAF_DECLINED) return builtin_run_bytecode(thread, arguments);
    if (leaf == LEAF_multiply) return arguments[4];
    return leaf == LEAF_square ? arguments[2] : value_int((int32_t)result);
}

#define AS_BUILTIN(name, result, count, effect)                              \
    static UNUSED Value run_##name(Thread *thread, Value *arguments) {       \
        return call_leaf(thread, arguments, LEAF_##name, MINIMUM(count, 5)); \
    }
LEAVES(AS_BUILTIN)
#undef AS_BUILTIN

void array_loops_add_builtins(void) {
    static const Builtin of_latin1[] = {
        {"equals", "([B[B)Z", run_bytes_equal},     {"compareTo", "([B[B)I", run_compare_bytes},
        {"indexOfChar", "([BIII)I", run_find_byte}, {"indexOf", "([BI[BII)I", run_find_bytes},
        {"inflate", "([BI[CII)V", run_inflate},     {"inflate", "([BI[BII)V", run_inflate},
    };
    static const Builtin of_utf16[] = {{"compress", "([CI[BII)I", run_compress},
                                       {"compress", "([BI[BII)I", run_compress}};
    static const Builtin of_coding[] = {
        {"countPositives", "([BII)I", run_count_positives},
        {"implEncodeAsciiArray", "([CI[BII)I", run_encode_ascii},
    };
    static const Builtin of_arrays[] = {
        {"vectorizedHashCode", "(Ljava/lang/Object;IIII)I", run_hash_elements}};
    static const Builtin of_big_integer[] = {{"implMultiplyToLen", "([II[II[I)[I", run_multiply},
                                             {"implSquareToLen", "([II[II)[I", run_square}};
    ADD_BUILTINS("java/math/BigInteger", of_big_integer);
    ADD_BUILTINS("java/lang/StringLatin1", of_latin1);
    ADD_BUILTINS("java/lang/StringUTF16", of_utf16);
    ADD_BUILTINS("java/lang/StringCoding", of_coding);
    ADD_BUILTINS("jdk/internal/util/ArraysSupport", of_arrays);
}
