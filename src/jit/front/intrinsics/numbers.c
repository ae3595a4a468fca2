// Arithmetic and bits: Math, Integer, Long, Float and Double.
#include "jit/front/intrinsics/intrinsics.h"

#include "cpu/x64/assembler.h"
#include "runtime/java_math.h"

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

static void build_unsigned_comparison(Builder *builder, Call *call, UNUSED int parameter) {
    Node *left = call->arguments[0], *right = second_argument(call);
    finish(builder, call,
           binary(builder, IR_SUB, test_value(builder, test_of(IS_ABOVE, left, right)),
                  test_value(builder, test_of(IS_BELOW, left, right))));
}

// The high half of the product must be the sign of the low one. With a constant factor, as for the offset of
// an element in a segment, that is a range, which folding or a loop's bounds may settle.
static void build_exact_product(Builder *builder, Call *call, UNUSED int parameter) {
    int side = node_is_constant(call->arguments[0]);
    Node *const operands[] = {call->arguments[0], second_argument(call)};
    Node *left = operands[side], *right = operands[!side], *product = binary(builder, IR_MUL, left, right);
    Edge *unusual = NULL;
    bool fits;
    if (node_is_constant(right) && right->number > 0)
        fits =
            usually(builder,
                    test_of(IS_LESS_EQUAL, left, constant(builder, KIND_LONG, INT64_MAX / right->number)),
                    &unusual) &&
            usually(builder,
                    test_of(IS_GREATER_EQUAL, left, constant(builder, KIND_LONG, INT64_MIN / right->number)),
                    &unusual);
    else
        fits = usually(builder,
                       test_of(IS_EQUAL, binary(builder, IR_MUL_HIGH, left, right),
                               binary(builder, IR_SHR, product, int_constant(builder, 63))),
                       &unusual);
    if (fits) finish(builder, call, product);
    join(builder, unusual, NULL);
}

static void build_masked_move(Builder *builder, Call *call, int operation) {
    if (cpu_features.bmi2) build_binary(builder, call, operation);
}

static void build_half_conversion(Builder *builder, Call *call, int operation) {
    if (cpu_features.f16c)
        finish(builder, call, unary(builder, operation, kind_on_stack(call->result), call->arguments[0]));
}

static void build_decimal_size(Builder *builder, Call *call, UNUSED int parameter) {
    Node *number = call->arguments[0];
    if (number->kind == KIND_INT) number = unary(builder, IR_CONVERT, KIND_LONG, number);
    finish(builder, call, call_leaf(builder, LEAF_decimal_size, &number));
}

static void build_power(Builder *builder, Call *call, UNUSED int parameter) {
    if (node_is_number(second_argument(call), value_double(2).as_long))
        finish(builder, call, binary(builder, IR_MUL, call->arguments[0], call->arguments[0]));
    else
        build_leaf(builder, call, LEAF_power);
}

// A double has bits enough for a float and a half.
static void build_float_rounding(Builder *builder, Call *call, UNUSED int parameter) {
    Node *sum = binary(builder, IR_ADD, unary(builder, IR_CONVERT, KIND_DOUBLE, call->arguments[0]),
                       constant(builder, KIND_DOUBLE, value_double(0.5).as_long));
    finish(builder, call, unary(builder, IR_CONVERT, KIND_INT, unary(builder, IR_FLOOR, KIND_DOUBLE, sum)));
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
    box->inputs[1] = narrow(builder, box_value_field(type)->kind, call->arguments[0]);
    box->inputs[2] = value_constant(builder, KIND_REFERENCE, cache);
    box->flags = NODE_NON_NULL;
    box->state = state_before(builder);
    append_node(builder, box);
    finish(builder, call, box);
}

#define AS_MATH_ROW(method, leaf, function) {LANG("Math"), #method, "", build_leaf, LEAF_##leaf},
#define INTEGER_ROWS(holder)                                                        \
    {holder, "bitCount", "", build_unary, IR_BIT_COUNT},                            \
        {holder, "numberOfLeadingZeros", "", build_unary, IR_LEADING_ZEROS},        \
        {holder, "numberOfTrailingZeros", "", build_unary, IR_TRAILING_ZEROS},      \
        {holder, "reverseBytes", "", build_unary, IR_SWAP_BYTES},                   \
        {holder, "rotateLeft", "", build_binary, IR_ROTATE_LEFT},                   \
        {holder, "rotateRight", "", build_rotate_right, 0},                         \
        {holder, "compress", "", build_masked_move, IR_COMPRESS_BITS},              \
        {holder, "expand", "", build_masked_move, IR_EXPAND_BITS},                  \
        {holder, "compareUnsigned", "", build_unsigned_comparison, 0},              \
        {holder, "divideUnsigned", "", build_unsigned_division, IR_UNSIGNED_DIV}, { \
        holder, "remainderUnsigned", "", build_unsigned_division, IR_UNSIGNED_REM   \
    }

// clang-format off
const Intrinsic number_intrinsics[] = {
    {LANG("Float"), "floatToRawIntBits", "", build_unary, IR_REINTERPRET},
    {LANG("Float"), "intBitsToFloat", "", build_unary, IR_REINTERPRET},
    {LANG("Float"), "float16ToFloat", "", build_half_conversion, IR_HALF_TO_FLOAT},
    {LANG("Float"), "floatToFloat16", "", build_half_conversion, IR_FLOAT_TO_HALF},
    {LANG("Double"), "doubleToRawLongBits", "", build_unary, IR_REINTERPRET},
    {LANG("Double"), "longBitsToDouble", "", build_unary, IR_REINTERPRET},
    {LANG("Character"), "valueOf", "(C)", build_box, 0},
    {LANG("Short"), "valueOf", "(S)", build_box, 0},
    {LANG("Integer"), "valueOf", "(I)", build_box, 0},
    {LANG("Long"), "valueOf", "(J)", build_box, 0},
    INTEGER_ROWS(LANG("Integer")),
    INTEGER_ROWS(LANG("Long")),
    {LANG("Math"), "min", "(I", build_extreme, IS_LESS},
    {LANG("Math"), "min", "(J", build_extreme, IS_LESS},
    {LANG("Math"), "max", "(I", build_extreme, IS_GREATER},
    {LANG("Math"), "max", "(J", build_extreme, IS_GREATER},
    {LANG("Math"), "min", "", build_binary, IR_FLOAT_MIN},
    {LANG("Math"), "max", "", build_binary, IR_FLOAT_MAX},
    {LANG("Math"), "multiplyExact", "(JJ)", build_exact_product, 0},
    {LANG("Math"), "abs", "", build_absolute, 0},
    {LANG("Math"), "sqrt", "", build_unary, IR_SQRT},
    {LANG("StrictMath"), "sqrt", "", build_unary, IR_SQRT},
    {LANG("Math"), "floor", "", build_unary, IR_FLOOR},
    {LANG("Math"), "ceil", "", build_unary, IR_CEIL},
    {LANG("Math"), "rint", "", build_unary, IR_RINT},
    {LANG("Math"), "fma", "", build_multiply_add, 0},
    {LANG("Math"), "multiplyHigh", "", build_binary, IR_MUL_HIGH},
    {LANG("Math"), "unsignedMultiplyHigh", "", build_binary, IR_UNSIGNED_MUL_HIGH},
    {LANG("Math"), "pow", "", build_power, 0},
    {LANG("Math"), "round", "(F)", build_float_rounding, 0},
    JAVA_MATH_FUNCTIONS(AS_MATH_ROW)
    {"jdk/internal/util/DecimalDigits", "stringSize", "", build_decimal_size, 0},
    {"jdk/internal/util/Preconditions", "checkIndex", "", build_index_check, 0},
    {0},
};
// clang-format on
