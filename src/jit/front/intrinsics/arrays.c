// Arrays, and the strings that are made of them.
#include "jit/front/intrinsics/intrinsics.h"

// --- Copying

// A few bytes, as in appending a literal, are two overlapping moves. Both are read before either is written.
static void copy_few_bytes(Builder *builder, Node **arguments, Edge **unusual) {
    static const uint8_t kinds[] = {KIND_BYTE, KIND_SHORT, KIND_INT, KIND_LONG};
    Node *parts[2];
    int count = (int)arguments[4]->number, shift = MINIMUM(31 - __builtin_clz((unsigned)count), 3);
    for (int array = 0; array <= 2; array += 2) {
        if (!usually_not_null(builder, arguments[array], unusual)) break;
        Node *length = load_length(builder, arguments[array]);
        if (usually(builder, test_of(IS_BELOW, arguments[array + 1], length), unusual))
            usually(builder,
                    test_of(IS_BELOW,
                            binary(builder, IR_ADD, arguments[array + 1], int_constant(builder, count - 1)),
                            length),
                    unusual);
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
}

// The leaf that needs the fewest checks for arrays of those types, which are bounds or NULL.
static Leaf choose_copy(const Class *from, const Class *to) {
    if (!from || !to || !class_is_array(from) || !class_is_array(to) ||
        from->element_kind != to->element_kind)
        return LEAF_copy_array;
    return to->layout == LAYOUT_REFERENCE_ARRAY ? LEAF_copy_references : LEAF_copy_bytes + to->element_shift;
}

// If one array is known to hold primitives, the other must be of the same class.
static void expect_same_class(Builder *builder, Node *array, Node *other, Edge **unusual) {
    const Class *type = builder->block ? type_of(builder, array).type : NULL;
    if (type && type->layout == LAYOUT_PRIMITIVE_ARRAY && type_of(builder, other).type != type)
        usually(builder, test_of(IS_INSTANCE, other, pointer_constant(builder, type)), unusual);
}

static void build_array_copy(Builder *builder, Call *call, UNUSED int parameter) {
    Node *from = call->arguments[0], *to = call->arguments[2], *count = call->arguments[4];
    Edge *unusual = NULL;
    expect_same_class(builder, from, to, &unusual);
    expect_same_class(builder, to, from, &unusual);
    if (builder->block) {
        Leaf leaf = choose_copy(type_of(builder, from).type, type_of(builder, to).type);
        if (leaf == LEAF_copy_bytes && node_is_constant(count) && count->number > 0 &&
            count->number <= 2 * (int64_t)sizeof(int64_t))
            copy_few_bytes(builder, call->arguments, &unusual);
        else
            try_leaf(builder, leaf, call->arguments, &unusual);
    }
    finish(builder, call, NULL);
    join(builder, unusual, NULL);
}

static Node *clone_instance(Builder *builder, Node *object, Edge **unusual) {
    Node *type = load_class(builder, object);
    if (!usually(builder,
                 test_of(IS_EQUAL, class_byte(builder, type, offsetof(Class, layout)),
                         int_constant(builder, LAYOUT_INSTANCE)),
                 unusual) ||
        !usually(
            builder,
            test_of(IS_NOT_EQUAL, class_byte(builder, type, offsetof(Class, is_cloneable)), builder->zero),
            unusual) ||
        !usually(builder,
                 test_of(IS_EQUAL, class_byte(builder, type, offsetof(Class, has_finalizer)), builder->zero),
                 unusual))
        return NULL;
    Node *copy = allocate(builder, type);
    call_leaf(builder, LEAF_copy_object, (Node *[]){object, copy});
    return copy;
}

static void build_clone(Builder *builder, Call *call, UNUSED int parameter) {
    Node *original = call->arguments[0], *copy;
    const Class *type = type_of(builder, original).type;
    Edge *unusual = NULL;
    if (type && class_is_array(type)) {
        Node *length = load_length(builder, original);
        copy = allocate_array(builder, load_class(builder, original), length);
        call_leaf(builder, choose_copy(type, type),
                  (Node *[]){original, builder->zero, copy, builder->zero, length});
    } else {
        copy = clone_instance(builder, original, &unusual);
    }
    if (copy) finish(builder, call, copy);
    join(builder, unusual, NULL);
}

static void build_fill(Builder *builder, Call *call, UNUSED int parameter) {
    Node *array = call->arguments[0];
    Edge *unusual = NULL;
    if (usually_not_null(builder, array, &unusual))
        try_leaf(builder, LEAF_fill_references,
                 (Node *[]){array, builder->zero, load_length(builder, array), call->arguments[1]}, &unusual);
    finish(builder, call, NULL);
    join(builder, unusual, NULL);
}

// --- Sorting

static void build_short_sort(Builder *builder, Call *call, UNUSED int parameter) {
    finish_with_leaf(builder, call, LEAF_sort,
                     (Node *[]){call->arguments[1], call->arguments[4], call->arguments[5]});
}

// The outermost call, whose depth is zero, first looks for runs that are in order already.
static void build_inner_sort(Builder *builder, Call *call, UNUSED int parameter) {
    if (!leaf_is_available(LEAF_sort)) return;
    Node *array = call->arguments[1], *depth = call->arguments[2], *low = call->arguments[3],
         *high = call->arguments[4];
    Node *size = select_value(builder, test_of(IS_EQUAL, depth, builder->zero),
                              int_constant(builder, INT32_MAX), binary(builder, IR_SUB, high, low));
    Edge *others =
        branch(builder, test_of(IS_LESS_EQUAL, size, int_constant(builder, SORT_LEAF_LIMIT)), 0.5F);
    if (try_leaf(builder, LEAF_sort, (Node *[]){array, low, high}, &others)) finish(builder, call, NULL);
    join(builder, others, NULL);
}

static void build_partition(Builder *builder, Call *call, UNUSED int parameter) {
    if (!leaf_is_available(LEAF_partition)) return;
    Node **arguments = call->arguments;
    Node *bounds =
        allocate_array(builder, pointer_constant(builder, array_classes[KIND_INT]), int_constant(builder, 2));
    Edge *unusual = NULL;
    if (try_leaf(builder, LEAF_partition,
                 (Node *[]){arguments[1], arguments[4], arguments[5], arguments[6], arguments[7], bounds},
                 &unusual))
        finish(builder, call, bounds);
    join(builder, unusual, NULL);
}

// --- Comparing
//
// Most strings are short, and the call of a leaf would cost more than comparing them. A word that ends with
// the last byte can always be read, since an array's header lies before its first.

#define WORD_SIZE ((int32_t)sizeof(int64_t))

static Node *word_before(Builder *builder, Node *array, Node *end) {
    Address address = element_address(array, end, KIND_BYTE);
    address.offset -= WORD_SIZE;
    address.alias = ALIAS_ARRAYS;
    address.kind = KIND_LONG;
    return load(builder, address);
}

static Node *difference_before(Builder *builder, Node *const arrays[2], Node *const ends[2]) {
    Node *first = word_before(builder, arrays[0], ends[0]);
    return binary(builder, IR_XOR, first, word_before(builder, arrays[1], ends[1]));
}

// -1 if there is none. Without BMI1 the processor does not count the trailing zeros of zero.
static Node *first_set_byte(Builder *builder, Node *word) {
    Node *index =
        binary(builder, IR_USHR, unary(builder, IR_TRAILING_ZEROS, KIND_INT, word), int_constant(builder, 3));
    return select_value(builder, test_of(IS_NOT_EQUAL, word, constant(builder, KIND_LONG, 0)), index,
                        int_constant(builder, -1));
}

static Node *within_word(Builder *builder, Node *count) {
    Node *whole = int_constant(builder, WORD_SIZE);
    return select_value(builder, test_of(IS_LESS, count, whole), count, whole);
}

// Goes on where the array has those elements, of which there is at least one.
static bool usually_within(Builder *builder, Node *array, Node *start, Node *end, Edge **unusual) {
    if (!usually_not_null(builder, array, unusual)) return false;
    Node *length = load_length(builder, array);
    return usually(builder, test_of(IS_BELOW, start, length), unusual) &&
           usually(builder, test_of(IS_BELOW_EQUAL, end, length), unusual);
}

// Keeps the last `count` bytes of a word, from one to eight, as its first.
static Node *last_bytes(Builder *builder, Node *word, Node *count) {
    return binary(builder, IR_USHR, word,
                  binary(builder, IR_SHL, unary(builder, IR_NEG, KIND_INT, count), int_constant(builder, 3)));
}

// Goes on where the count is from one to that limit.
static Edge *branch_on_few(Builder *builder, Node *count, int32_t limit) {
    return branch(builder,
                  test_of(IS_BELOW, binary(builder, IR_ADD, count, int_constant(builder, -1)),
                          int_constant(builder, limit)),
                  0.7F);
}

static void compare_whole_arrays(Builder *builder, Call *call) {
    Node **arrays = call->arguments, *length = load_length(builder, arrays[0]);
    Edge *alike = branch(builder, test_of(IS_NOT_EQUAL, length, load_length(builder, arrays[1])), 0.5F);
    if (builder->block) finish(builder, call, builder->zero);
    if (!join(builder, alike, NULL)) return;
    Edge *others = branch_on_few(builder, length, 2 * WORD_SIZE);
    if (builder->block) {
        Node *head = within_word(builder, length);
        Node *first = difference_before(builder, arrays, (Node *[]){head, head});
        Node *both =
            binary(builder, IR_OR, first, difference_before(builder, arrays, (Node *[]){length, length}));
        finish(builder, call,
               test_value(builder, test_of(IS_EQUAL, last_bytes(builder, both, head),
                                           constant(builder, KIND_LONG, 0))));
    }
    join(builder, others, NULL);
}

// A string's bytes are never null.
static void build_strings_equal(Builder *builder, Call *call, UNUSED int parameter) {
    if (builder->compilation->gear == GEAR_FULL && check_not_null(builder, call->arguments[0]) &&
        check_not_null(builder, call->arguments[1]))
        compare_whole_arrays(builder, call);
    if (builder->block) build_leaf(builder, call, LEAF_bytes_equal);
}

static void build_mismatch(Builder *builder, Call *call, UNUSED int parameter) {
    if (builder->compilation->gear == GEAR_FULL) {
        Node **arguments = call->arguments, *count = arguments[4];
        Node *arrays[] = {arguments[0], arguments[2]},
             *ends[] = {binary(builder, IR_ADD, arguments[1], count),
                        binary(builder, IR_ADD, arguments[3], count)};
        Edge *others = branch_on_few(builder, count, WORD_SIZE);
        if (usually_within(builder, arrays[0], arguments[1], ends[0], &others) &&
            usually_within(builder, arrays[1], arguments[3], ends[1], &others)) {
            Node *difference = last_bytes(builder, difference_before(builder, arrays, ends), count);
            finish(builder, call, first_set_byte(builder, difference));
        }
        if (!join(builder, others, NULL)) return;
    }
    build_declining_leaf(builder, call, LEAF_mismatch_bytes);
}

// --- Strings

static void build_chars_to_bytes(Builder *builder, Call *call, UNUSED int parameter) {
    Node *chars = call->arguments[0], *start = call->arguments[1], *count = call->arguments[2];
    Edge *unusual = NULL;
    if (usually(builder, test_of(IS_BELOW, count, int_constant(builder, ARRAY_LENGTH_LIMIT / 2)), &unusual)) {
        Node *bytes = allocate_array(builder, pointer_constant(builder, array_classes[KIND_BYTE]),
                                     binary(builder, IR_ADD, count, count));
        if (try_leaf(builder, LEAF_copy_chars,
                     (Node *[]){chars, start, binary(builder, IR_ADD, start, count), bytes, builder->zero},
                     &unusual))
            finish(builder, call, bytes);
    }
    join(builder, unusual, NULL);
}

// Most literals that programs look for have one or two characters.
static void build_search(Builder *builder, Call *call, UNUSED int parameter) {
    Node *text = call->arguments[0], *end = call->arguments[1], *pattern = call->arguments[2],
         *count = call->arguments[3], *start = call->arguments[4];
    if (node_is_number(count, 2)) {
        finish_with_leaf(builder, call, LEAF_find_byte_pair, (Node *[]){text, end, pattern, start});
    } else if (node_is_number(count, 1) && node_object(pattern) && load_length(builder, pattern) == count) {
        Node *only = load(builder, element_address(pattern, builder->zero, KIND_BYTE));
        Node *wanted = binary(builder, IR_AND, only, int_constant(builder, UINT8_MAX));
        finish_with_leaf(builder, call, LEAF_find_byte, (Node *[]){text, wanted, start, end});
    } else {
        build_declining_leaf(builder, call, LEAF_find_bytes);
    }
}

static void build_string_char(Builder *builder, Call *call, int writes) {
    Address address = element_address(call->arguments[0], call->arguments[1], KIND_CHAR);
    address.alias = element_alias(KIND_BYTE);
    if (!check_not_null(builder, address.base)) return;
    if (writes) store(builder, address, call->arguments[2]);
    finish(builder, call, writes ? NULL : load(builder, address));
}

// However rare wide strings are, a call for them would keep a loop over a string's characters from being
// optimized.
static void build_checked_char(Builder *builder, Call *call, UNUSED int parameter) {
    Edge *unusual = NULL;
    if (usually_not_null(builder, call->arguments[0], &unusual)) {
        Node *length =
            binary(builder, IR_SHR, load_length(builder, call->arguments[0]), int_constant(builder, 1));
        if (usually(builder, test_of(IS_BELOW, call->arguments[1], length), &unusual))
            build_string_char(builder, call, false);
    }
    join(builder, unusual, NULL);
}

#define SORT(descriptor, build) \
    { "java/util/DualPivotQuicksort", "sort", descriptor, build, 0 }
#define SORTER "(Ljava/util/DualPivotQuicksort$Sorter;"

// clang-format off
const Intrinsic array_intrinsics[] = {
    {LANG("System"), "arraycopy", "", build_array_copy, 0},
    {LANG("Object"), "clone", "", build_clone, 0},
    {"java/util/Arrays", "fill", "([Ljava/lang/Object;L", build_fill, 0},
    {"java/util/Arrays", "fill", "([Ljava/lang/Object;II", build_declining_leaf, LEAF_fill_references},
    {UNSAFE, "copyMemory0", "", build_leaf_without_receiver, LEAF_copy_memory},
    {UNSAFE, "setMemory0", "", build_leaf_without_receiver, LEAF_set_memory},

    SORT("(Ljava/lang/Class;", build_short_sort),
    SORT(SORTER "[I", build_inner_sort),
    SORT(SORTER "[J", build_inner_sort),
    SORT(SORTER "[F", build_inner_sort),
    SORT(SORTER "[D", build_inner_sort),
    {"java/util/DualPivotQuicksort", "partition", "", build_partition, 0},

    {LANG("StringLatin1"), "equals", "", build_strings_equal, 0},
    {LANG("StringLatin1"), "compareTo", "([B[B)", build_declining_leaf, LEAF_compare_bytes},
    {LANG("StringLatin1"), "compareToUTF16", "([B[B)", build_declining_leaf, LEAF_compare_bytes_to_chars},
    {LANG("StringLatin1"), "lastIndexOf", "([BII)", build_declining_leaf, LEAF_find_last_byte},
    {LANG("StringLatin1"), "indexOfChar", "", build_declining_leaf, LEAF_find_byte},
    {LANG("StringLatin1"), "indexOf", "([BI[BII)", build_search, 0},
    {LANG("StringLatin1"), "inflate", "([BI[", build_declining_leaf, LEAF_inflate},
    {LANG("StringUTF16"), "compareTo", "([B[B)", build_declining_leaf, LEAF_compare_chars},
    {LANG("StringUTF16"), "compareToLatin1", "([B[B)", build_declining_leaf, LEAF_compare_chars_to_bytes},
    {LANG("StringUTF16"), "getChars", "([BII[CI)", build_declining_leaf, LEAF_copy_chars},
    {LANG("StringUTF16"), "toBytes", "([CII)", build_chars_to_bytes, 0},
    {LANG("StringUTF16"), "indexOfChar", "", build_declining_leaf, LEAF_find_char},
    {LANG("StringUTF16"), "indexOfUnsafe", "", build_declining_leaf, LEAF_find_chars},
    {LANG("StringUTF16"), "indexOfLatin1Unsafe", "", build_declining_leaf, LEAF_find_bytes_in_chars},
    {LANG("StringUTF16"), "charAt", "", build_checked_char, 0},
    {LANG("StringUTF16"), "getChar", "", build_string_char, false},
    {LANG("StringUTF16"), "putChar", "", build_string_char, true},
    {LANG("StringUTF16"), "compress", "([CI[BII)", build_declining_leaf, LEAF_compress},
    {LANG("StringUTF16"), "compress", "([BI[BII)", build_declining_leaf, LEAF_compress},
    {LANG("StringCoding"), "countPositives", "([BII)", build_declining_leaf, LEAF_count_positives},
    {LANG("StringCoding"), "implEncodeAsciiArray", "", build_declining_leaf, LEAF_encode_ascii},
    {LANG("StringCoding"), "implEncodeISOArray", "", build_declining_leaf, LEAF_compress},
    {"sun/nio/cs/ISO_8859_1$Encoder", "implEncodeISOArray", "", build_declining_leaf, LEAF_compress},
    {"java/util/Base64$Encoder", "encodeBlock", "", build_leaf_without_receiver, LEAF_base64_encode},
    {"java/util/Base64$Decoder", "decodeBlock", "", build_leaf_without_receiver, LEAF_base64_decode},

    {"java/util/Arrays", "equals", "([B[B)", build_leaf, LEAF_bytes_equal},
    {"jdk/internal/util/ArraysSupport", "mismatch", "([BI[BII)", build_mismatch, 0},
    {"jdk/internal/util/ArraysSupport", "vectorizedMismatch", "", build_leaf, LEAF_mismatch},
    {"jdk/internal/util/ArraysSupport", "vectorizedHashCode", "", build_declining_leaf, LEAF_hash_elements},
    {0},
};
// clang-format on
