// Methods of the library that the compiler builds itself. Each handles the common arguments and leaves the
// rest, exceptions above all, to the method's own code.
#include "jit/front/builder.h"

#include "cpu/x64/assembler.h"
#include "loader/loader.h"
#include "runtime/backtrace.h"
#include "runtime/java_math.h"

typedef void IntrinsicBuilder(Builder *builder, Call *call, int parameter);

static void finish(Builder *builder, Call *call, Node *result) { leave_to(builder, &call->results, result); }

// Goes on where the test holds. Where it does not, the interpreter takes over; once that has happened, such
// control is added to `unusual` instead, for the ordinary call.
static bool usually(Builder *builder, Test test, Edge **unusual) {
    if (!builder->block) return false;
    if (!history_has_failed(builder->frame->body, builder->frame->bci))
        return check(builder, test, REASON_INTRINSIC);
    Edge *fails = branch(builder, test, 0.9F);
    if (fails) {
        fails->next = *unusual;
        *unusual = fails;
    }
    return builder->block != NULL;
}

static bool usually_not_null(Builder *builder, Node *object, Edge **unusual) {
    return usually(builder, test_of(IS_NOT_EQUAL, object, builder->null), unusual);
}

static Node *second_argument(const Call *call) {
    return call->arguments[kind_info[call->arguments[0]->kind].slots];
}

// --- Numbers

static void build_unary(Builder *builder, Call *call, int operation) {
    bool counts_zeros = operation == IR_LEADING_ZEROS || operation == IR_TRAILING_ZEROS;
    if (counts_zeros && !(cpu_features.lzcnt && cpu_features.bmi1)) return;
    finish(builder, call, unary(builder, operation, call->result, call->arguments[0]));
}

static void build_binary(Builder *builder, Call *call, int operation) {
    finish(builder, call, binary(builder, operation, call->arguments[0], second_argument(call)));
}

static void build_unsigned_division(Builder *builder, Call *call, int operation) {
    Edge *unusual = NULL;
    if (usually(builder, test_of(IS_NOT_EQUAL, second_argument(call), constant(builder, call->result, 0)),
                &unusual))
        build_binary(builder, call, operation);
    join(builder, unusual, NULL);
}

static void build_rotate_right(Builder *builder, Call *call, UNUSED int parameter) {
    finish(builder, call,
           binary(builder, IR_ROTATE_LEFT, call->arguments[0],
                  unary(builder, IR_NEG, KIND_INT, second_argument(call))));
}

static void build_extreme(Builder *builder, Call *call, int comparison) {
    Node *left = call->arguments[0], *right = second_argument(call);
    finish(builder, call, select_value(builder, test_of(comparison, left, right), left, right));
}

static void build_absolute(Builder *builder, Call *call, UNUSED int parameter) {
    Node *value = call->arguments[0];
    Kind kind = value->kind;
    if (kind_is_floating(kind))
        finish(builder, call, unary(builder, IR_ABS, kind, value));
    else
        finish(builder, call,
               select_value(builder, test_of(IS_LESS, value, constant(builder, kind, 0)),
                            unary(builder, IR_NEG, kind, value), value));
}

static void build_multiply_add(Builder *builder, Call *call, UNUSED int parameter) {
    if (!cpu_features.fma) return;
    size_t step = kind_info[call->result].slots;
    Node *inputs[] = {call->arguments[0], call->arguments[step], call->arguments[2 * step]};
    finish(
        builder, call,
        number_value(builder,
                     &(Node){.operation = IR_FMA, .kind = call->result, .input_count = 3, .inputs = inputs}));
}

static void build_index_check(Builder *builder, Call *call, UNUSED int parameter) {
    Node *index = call->arguments[0], *length = second_argument(call);
    Edge *unusual = NULL;
    if (usually(builder, test_of(IS_GREATER_EQUAL, length, constant(builder, length->kind, 0)), &unusual) &&
        usually(builder, test_of(IS_BELOW, index, length), &unusual))
        finish(builder, call, index);
    join(builder, unusual, NULL);
}

// --- Leaves

static void build_leaf(Builder *builder, Call *call, int leaf) {
    finish(builder, call, call_leaf(builder, leaf, call->arguments));
}

// A method that returns an array returns the last one that it was given.
static Node *result_of_leaf(Builder *builder, const Call *call, Node *result) {
    if (call->result != KIND_REFERENCE)
        return call->result == KIND_VOID ? NULL : unary(builder, IR_CONVERT, KIND_INT, result);
    int slot = call->slot_count - 1;
    while (!call->arguments[slot] || call->arguments[slot]->kind != KIND_REFERENCE) slot--;
    return call->arguments[slot];
}

static void build_declining_leaf(Builder *builder, Call *call, int leaf) {
    if (!leaf_is_available(leaf)) return;
    Node *result = call_leaf(builder, leaf, call->arguments);
    Edge *unusual = NULL;
    if (usually(builder, test_of(IS_NOT_EQUAL, result, constant(builder, KIND_LONG, LEAF_DECLINED)),
                &unusual))
        finish(builder, call, result_of_leaf(builder, call, result));
    join(builder, unusual, NULL);
}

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

// --- Objects and classes

// It has work to do only for an object with a finalizer.
static void build_object_constructor(Builder *builder, Call *call, UNUSED int parameter) {
    Node *type = load_class(builder, call->arguments[0]);
    if (node_is_constant(type)) {
        if (!((const Class *)node_pointer(type))->has_finalizer) finish(builder, call, NULL);
        return;
    }
    Node *has_finalizer = load_immutable(builder, KIND_BYTE, type, offsetof(Class, has_finalizer));
    Edge *unusual = NULL;
    if (usually(builder, test_of(IS_EQUAL, has_finalizer, builder->zero), &unusual))
        finish(builder, call, NULL);
    join(builder, unusual, NULL);
}

static void build_get_class(Builder *builder, Call *call, UNUSED int parameter) {
    finish(builder, call, load_mirror(builder, load_class(builder, call->arguments[0])));
}

static void build_identity_hash(Builder *builder, Call *call, UNUSED int parameter) {
    Node *object = call->arguments[0];
    Edge *non_null = branch(builder, test_of(IS_EQUAL, object, builder->null), 0.1F);
    finish(builder, call, builder->zero);
    if (!join(builder, non_null, NULL)) return;
    Node *mark = load(
        builder,
        (Address){.base = object, .offset = offsetof(Object, mark), .alias = ALIAS_ANY, .kind = KIND_INT});
    Node *hash = binary(builder, IR_USHR, mark, int_constant(builder, MARK_HASH_SHIFT));
    Edge *unhashed = branch(builder, test_of(IS_NOT_EQUAL, hash, builder->zero), LIKELY_PROBABILITY);
    finish(builder, call, hash);
    if (join(builder, unhashed, NULL)) build_leaf(builder, call, LEAF_identity_hash);
}

static void build_is_instance(Builder *builder, Call *call, UNUSED int parameter) {
    finish(builder, call,
           test_value(builder, test_of(IS_INSTANCE, call->arguments[1],
                                       load_mirrored_class(builder, call->arguments[0]))));
}

static void build_cast(Builder *builder, Call *call, UNUSED int parameter) {
    Edge *unusual = NULL;
    if (usually(builder,
                test_of(IS_CASTABLE, call->arguments[1], load_mirrored_class(builder, call->arguments[0])),
                &unusual))
        finish(builder, call, call->arguments[1]);
    join(builder, unusual, NULL);
}

static void build_is_assignable(Builder *builder, Call *call, UNUSED int parameter) {
    Edge *unusual = NULL;
    if (usually_not_null(builder, call->arguments[1], &unusual))
        finish(builder, call,
               test_value(builder, test_of(IS_SUBCLASS, load_mirrored_class(builder, call->arguments[1]),
                                           load_mirrored_class(builder, call->arguments[0]))));
    join(builder, unusual, NULL);
}

static void build_new_array(Builder *builder, Call *call, UNUSED int parameter) {
    Edge *unusual = NULL;
    if (usually_not_null(builder, call->arguments[0], &unusual)) {
        Node *component = load_mirrored_class(builder, call->arguments[0]);
        const Class *known = node_is_constant(component)
                                 ? query_array_class(builder->compilation, node_pointer(component))
                                 : NULL;
        Node *type = known ? pointer_constant(builder, known)
                           : load(builder, (Address){.base = component,
                                                     .offset = offsetof(Class, array_class),
                                                     .alias = ALIAS_ANY,
                                                     .kind = KIND_INT});
        if (usually(builder, test_of(IS_NOT_EQUAL, type, builder->zero), &unusual) &&
            usually(builder, test_of(IS_GREATER_EQUAL, call->arguments[1], builder->zero), &unusual))
            finish(builder, call, allocate_array(builder, type, call->arguments[1]));
    }
    join(builder, unusual, NULL);
}

static void build_allocate_instance(Builder *builder, Call *call, UNUSED int parameter) {
    if (!node_object(call->arguments[1])) return;
    Node *type = load_mirrored_class(builder, call->arguments[1]);
    const Class *known = node_pointer(type);
    if (known && known->shape && known->allocation_size != SLOW_ALLOCATION_SIZE)
        finish(builder, call, allocate(builder, type));
}

// Stays one node, instead of a branch on the value, so that escape analysis can remove it.
static void build_box(Builder *builder, Call *call, UNUSED int parameter) {
    Class *type = call->method->holder;
    const Field *field = box_cache_field(type);
    Value cache;
    if (builder->compilation->gear != GEAR_FULL || !field ||
        !query_constant_field(builder->compilation, field, field->holder->mirror, &cache))
        return;
    Node *box = node_new(builder->graph, IR_BOX, KIND_REFERENCE, 3);
    box->inputs[0] = pointer_constant(builder, type);
    box->inputs[1] = call->arguments[0];
    box->inputs[2] = value_constant(builder, KIND_REFERENCE, cache);
    box->flags = NODE_NON_NULL;
    box->state = state_before(builder);
    append_node(builder, box);
    finish(builder, call, box);
}

static void build_clone(Builder *builder, Call *call, UNUSED int parameter) {
    Node *array = call->arguments[0];
    const Class *type = type_of(builder, array).type;
    if (!type || !class_is_array(type)) return;
    Node *length = load_length(builder, array),
         *copy = allocate_array(builder, load_class(builder, array), length);
    call_leaf(builder, LEAF_copy_array, (Node *[]){array, builder->zero, copy, builder->zero, length});
    finish(builder, call, copy);
}

static void build_referent(Builder *builder, Call *call, int only_compares) {
    Address address = {.base = call->arguments[0],
                       .offset = (int32_t)OFFSET_OF(Reference, referent),
                       .alias = ALIAS_ANY,
                       .kind = KIND_REFERENCE};
    // In this order, since another thread may clear the reference between the two.
    if (!only_compares) append_node(builder, access_node(builder, IR_KEEP_REFERENT, KIND_VOID, address, 2));
    Node *referent = load(builder, address);
    finish(builder, call,
           only_compares ? test_value(builder, test_of(IS_EQUAL, referent, call->arguments[1])) : referent);
}

static void build_string_char(Builder *builder, Call *call, int writes) {
    Address address = element_address(call->arguments[0], call->arguments[1], KIND_CHAR);
    address.alias = KIND_BYTE - KIND_BOOLEAN;
    if (!check_not_null(builder, address.base)) return;
    if (writes) store(builder, address, call->arguments[2]);
    finish(builder, call, writes ? NULL : load(builder, address));
}

// Known when the method that asks has been inlined into its caller.
static void build_caller_class(Builder *builder, Call *call, UNUSED int parameter) {
    const Frame *frame = builder->frame;
    if (!(frame->body->method->hints & HINT_CALLER_SENSITIVE)) return;
    do frame = frame->caller;
    while (frame && method_is_reflection_plumbing(frame->body->method));
    if (frame) finish(builder, call, object_constant(builder, frame->holder->mirror));
}

// --- Threads and hints

static void build_thread_field(Builder *builder, Call *call, int offset) {
    Node *thread = number_value(builder, &(Node){.operation = IR_THREAD, .kind = KIND_LONG});
    Node *value = load(
        builder, (Address){.base = thread, .offset = offset, .alias = ALIAS_ANY, .kind = KIND_REFERENCE});
    if (offset == offsetof(Thread, object)) value->flags |= NODE_NON_NULL;
    finish(builder, call, value);
}

static void build_fence(Builder *builder, Call *call, int is_full) {
    fence(builder, is_full);
    finish(builder, call, NULL);
}

static void build_hint(Builder *builder, Call *call, int operation) {
    append(builder, operation, KIND_VOID, call->slot_count ? call->arguments[0] : NULL, NULL);
    finish(builder, call, NULL);
}

static void build_is_constant(Builder *builder, Call *call, UNUSED int parameter) {
    finish(builder, call, int_constant(builder, call->arguments[0]->operation == IR_OBJECT));
}

static void build_first_argument(Builder *builder, Call *call, UNUSED int parameter) {
    finish(builder, call, call->arguments[0]);
}

static void build_unsafe(Builder *builder, Call *call, UNUSED int parameter) {
    build_unsafe_access(builder, call);
}

#define LANG(name) "java/lang/" name
#define CIPHER(name) "com/sun/crypto/provider/" name
#define DIGEST(name) "sun/security/provider/" name
#define UNSAFE "jdk/internal/misc/Unsafe"
#define AS_MATH_ROW(method, leaf, function) {LANG("Math"), #method, "", build_leaf, LEAF_##leaf},
#define INTEGER_ROWS(holder)                                                        \
    {holder, "bitCount", "", build_unary, IR_BIT_COUNT},                            \
        {holder, "numberOfLeadingZeros", "", build_unary, IR_LEADING_ZEROS},        \
        {holder, "numberOfTrailingZeros", "", build_unary, IR_TRAILING_ZEROS},      \
        {holder, "reverseBytes", "", build_unary, IR_SWAP_BYTES},                   \
        {holder, "rotateLeft", "", build_binary, IR_ROTATE_LEFT},                   \
        {holder, "rotateRight", "", build_rotate_right, 0},                         \
        {holder, "divideUnsigned", "", build_unsigned_division, IR_UNSIGNED_DIV}, { \
        holder, "remainderUnsigned", "", build_unsigned_division, IR_UNSIGNED_REM   \
    }

// Method.intrinsic is 0 before the first search, and then a row of this table.
enum { ROW_NONE = 1, ROW_UNSAFE_ACCESS, ROW_FIRST_NAMED };

// clang-format off
static const struct {
    const char *holder, *name;
    const char *descriptor; // how it starts
    IntrinsicBuilder *build;
    int parameter;
} intrinsics[] = {
    [ROW_UNSAFE_ACCESS] = {.build = build_unsafe},
    {LANG("Object"), "<init>", "", build_object_constructor, 0},
    {LANG("Object"), "getClass", "", build_get_class, 0},
    {LANG("Object"), "hashCode", "", build_identity_hash, 0},
    {LANG("Object"), "clone", "", build_clone, 0},
    {LANG("Class"), "isInstance", "", build_is_instance, 0},
    {LANG("Class"), "cast", "", build_cast, 0},
    {LANG("Class"), "isAssignableFrom", "", build_is_assignable, 0},
    {LANG("System"), "identityHashCode", "", build_identity_hash, 0},
    {LANG("System"), "arraycopy", "", build_array_copy, 0},
    {LANG("System"), "nanoTime", "", build_leaf, LEAF_nano_time},
    {LANG("Thread"), "currentThread", "", build_thread_field, offsetof(Thread, object)},
    {LANG("Thread"), "currentCarrierThread", "", build_thread_field, offsetof(Thread, object)},
    {LANG("Thread"), "scopedValueCache", "", build_thread_field, offsetof(Thread, scoped_value_cache)},
    {LANG("Thread"), "onSpinWait", "", build_hint, IR_SPIN},
    {LANG("ref/Reference"), "get", "", build_referent, false},
    {LANG("ref/Reference"), "refersTo0", "", build_referent, true},
    {LANG("ref/PhantomReference"), "refersTo0", "", build_referent, true},
    {LANG("ref/Reference"), "reachabilityFence", "", build_hint, IR_KEEP_ALIVE},
    {LANG("reflect/Array"), "newArray", "", build_new_array, 0},
    {LANG("invoke/MethodHandleImpl"), "isCompileConstant", "", build_is_constant, 0},
    {LANG("invoke/MethodHandleImpl"), "profileBoolean", "", build_first_argument, 0},

    {LANG("Float"), "floatToRawIntBits", "", build_unary, IR_REINTERPRET},
    {LANG("Float"), "intBitsToFloat", "", build_unary, IR_REINTERPRET},
    {LANG("Double"), "doubleToRawLongBits", "", build_unary, IR_REINTERPRET},
    {LANG("Double"), "longBitsToDouble", "", build_unary, IR_REINTERPRET},
    {LANG("Integer"), "valueOf", "(I)", build_box, 0},
    {LANG("Long"), "valueOf", "(J)", build_box, 0},
    INTEGER_ROWS(LANG("Integer")),
    INTEGER_ROWS(LANG("Long")),
    {LANG("Math"), "min", "(I", build_extreme, IS_LESS},
    {LANG("Math"), "min", "(J", build_extreme, IS_LESS},
    {LANG("Math"), "max", "(I", build_extreme, IS_GREATER},
    {LANG("Math"), "max", "(J", build_extreme, IS_GREATER},
    {LANG("Math"), "abs", "", build_absolute, 0},
    {LANG("Math"), "sqrt", "", build_unary, IR_SQRT},
    {LANG("StrictMath"), "sqrt", "", build_unary, IR_SQRT},
    {LANG("Math"), "floor", "", build_unary, IR_FLOOR},
    {LANG("Math"), "ceil", "", build_unary, IR_CEIL},
    {LANG("Math"), "rint", "", build_unary, IR_RINT},
    {LANG("Math"), "fma", "", build_multiply_add, 0},
    {LANG("Math"), "multiplyHigh", "", build_binary, IR_MUL_HIGH},
    {LANG("Math"), "unsignedMultiplyHigh", "", build_binary, IR_UNSIGNED_MUL_HIGH},
    {LANG("Math"), "pow", "", build_leaf, LEAF_power},
    JAVA_MATH_FUNCTIONS(AS_MATH_ROW)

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
    {"jdk/internal/util/Preconditions", "checkIndex", "", build_index_check, 0},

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

    {"jdk/internal/reflect/Reflection", "getCallerClass", "", build_caller_class, 0},
    {UNSAFE, "allocateInstance", "", build_allocate_instance, 0},
    {UNSAFE, "fullFence", "", build_fence, true},
    {UNSAFE, "loadFence", "", build_fence, false},
    {UNSAFE, "storeFence", "", build_fence, false},
    {UNSAFE, "storeStoreFence", "", build_fence, false},
};
// clang-format on

static uint8_t find_row(const Method *method) {
    if (method->holder->loader != boot_loader || method->linker) return ROW_NONE;
    Text name = method_name(method);
    for (size_t row = ROW_FIRST_NAMED; row < COUNT_OF(intrinsics); row++)
        if (intrinsics[row].name[0] == name.bytes[0] && text_equal(text_of(intrinsics[row].name), name) &&
            strcmp(intrinsics[row].holder, method->holder->name.bytes) == 0 &&
            text_starts_with(method_descriptor(method), text_of(intrinsics[row].descriptor)))
            return (uint8_t)row;
    return is_unsafe_access(method) ? ROW_UNSAFE_ACCESS : ROW_NONE;
}

bool is_intrinsic(Method *method) {
    if (method->intrinsic == 0) method->intrinsic = find_row(method);
    return method->intrinsic != ROW_NONE;
}

void build_intrinsic(Builder *builder, Call *call) {
    uint8_t row = call->method->intrinsic;
    intrinsics[row].build(builder, call, intrinsics[row].parameter);
}
