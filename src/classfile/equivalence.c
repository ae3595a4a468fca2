#include "classfile/equivalence.h"

// Dynamic constants may be each other's arguments, and their own.
#define DYNAMIC_CONSTANT_LIMIT 64

typedef struct {
    const Shape *one, *other;
    int dynamic_count;
} Comparison;

static bool are_equal(Comparison *comparison, int one_index, int other_index);

// `one` and `other` point to that many indexes.
static bool all_are_equal(Comparison *comparison, const uint8_t *one, const uint8_t *other, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!are_equal(comparison, read_u2(one + 2 * i), read_u2(other + 2 * i))) return false;
    return true;
}

static bool bootstraps_are_equal(Comparison *comparison, int one_number, int other_number) {
    BootstrapMethod one = shape_bootstrap_method(comparison->one, one_number),
                    other = shape_bootstrap_method(comparison->other, other_number);
    return ++comparison->dynamic_count <= DYNAMIC_CONSTANT_LIMIT &&
           one.argument_count == other.argument_count &&
           are_equal(comparison, one.method_handle, other.method_handle) &&
           all_are_equal(comparison, one.arguments, other.arguments, one.argument_count);
}

static bool are_equal(Comparison *comparison, int one_index, int other_index) {
    ConstantTag tag = shape_tag(comparison->one, one_index);
    if (tag != shape_tag(comparison->other, other_index)) return false;
    const uint8_t *one = shape_constant(comparison->one, one_index),
                  *other = shape_constant(comparison->other, other_index);
    switch (tag) {
    case CONSTANT_Invalid: return true;
    case CONSTANT_Utf8:
        return text_equal(shape_utf8(comparison->one, one_index), shape_utf8(comparison->other, other_index));
    case CONSTANT_Integer ... CONSTANT_Double:
        return shape_number(comparison->one, one_index) == shape_number(comparison->other, other_index);
    case CONSTANT_Fieldref ... CONSTANT_NameAndType: return all_are_equal(comparison, one, other, 2);
    case CONSTANT_MethodHandle: return one[0] == other[0] && all_are_equal(comparison, one + 1, other + 1, 1);
    case CONSTANT_Dynamic:
    case CONSTANT_InvokeDynamic:
        return all_are_equal(comparison, one + 2, other + 2, 1) &&
               bootstraps_are_equal(comparison, read_u2(one), read_u2(other));
    default: return all_are_equal(comparison, one, other, 1);
    }
}

bool constants_are_equal(const Shape *one, int one_index, const Shape *other, int other_index) {
    return are_equal(&(Comparison){one, other, 0}, one_index, other_index);
}

bool line_tables_are_equal(const Shape *one, const Bytecode *one_code, const Shape *other,
                           const Bytecode *other_code) {
    AttributeList one_list = shape_attributes(one, one_code->attributes),
                  other_list = shape_attributes(other, other_code->attributes);
    for (;;) {
        Attribute first = attribute_list_find(&one_list, TEXT("LineNumberTable")),
                  second = attribute_list_find(&other_list, TEXT("LineNumberTable"));
        if (!text_equal((Text){(const char *)first.bytes, first.length},
                        (Text){(const char *)second.bytes, second.length}))
            return false;
        if (!first.bytes) return true;
    }
}

bool bytecodes_are_equivalent(const Shape *one, const Bytecode *one_code, const Shape *other,
                              const Bytecode *other_code) {
    if (one_code->length != other_code->length || one_code->max_locals != other_code->max_locals ||
        one_code->max_stack != other_code->max_stack || one_code->handler_count != other_code->handler_count)
        return false;
    for (int bci = 0, length; bci < one_code->length; bci += length) {
        Instruction instruction = instruction_decode(one_code->code, bci);
        length = instruction.length;
        if (one_code->code[bci] != other_code->code[bci]) return false;
        int same_from = bci + 1;
        if (instruction_names_constant(instruction)) {
            int index = instruction_decode(other_code->code, bci).operand;
            if (!constants_are_equal(one, instruction.operand, other, index)) return false;
            same_from = bci + MINIMUM(length, 3);
        }
        if (memcmp(one_code->code + same_from, other_code->code + same_from,
                   (size_t)(bci + length - same_from)) != 0)
            return false;
    }
    for (size_t number = 0; number < one_code->handler_count; number++) {
        ExceptionHandler first = bytecode_handler(one_code, number),
                         second = bytecode_handler(other_code, number);
        if (first.start != second.start || first.end != second.end || first.target != second.target ||
            !constants_are_equal(one, first.catch_type, other, second.catch_type))
            return false;
    }
    return true;
}
