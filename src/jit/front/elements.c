// Loads and stores of the elements of arrays, with their checks, and arraylength.
#include "jit/front/builder.h"

Address element_address(Node *array, Node *index, Kind kind) {
    return (Address){array,
                     index,
                     array_base_offset(kind),
                     (uint8_t)__builtin_ctz(kind_info[kind].bytes),
                     element_alias(kind),
                     kind};
}

static bool check_array_store(Builder *builder, Node *array, Node *value) {
    if (value == builder->null) return true;
    bool came_from_there = value->operation == IR_LOAD && value->inputs[0] == array &&
                           value->alias == element_alias(KIND_REFERENCE);
    if (came_from_there) return true;
    ObjectType known = type_of(builder, array);
    Node *array_class = load_class(builder, array);
    if (!known.is_exact && known.type && class_is_array(known.type)) {
        // An array is usually just what it is declared to be.
        Node *declared = pointer_constant(builder, known.type);
        if (query_is_leaf_class(builder->compilation, known.type)) {
            array_class = declared;
        } else if (may_speculate(builder)) {
            if (!check(builder, test_of(IS_EQUAL, array_class, declared), REASON_RECEIVER)) return false;
            array_class = declared;
        }
    }
    const Class *exact = node_pointer(array_class);
    Node *component = exact ? pointer_constant(builder, exact->component)
                            : load_immutable(builder, KIND_INT, array_class, offsetof(Class, component));
    return check(builder, test_of(IS_CASTABLE, value, component), REASON_ARRAY_STORE);
}

// bastore serves boolean arrays too, which keep only the lowest bit.
static Node *narrow_for_byte_array(Builder *builder, Node *array, Node *value) {
    const Class *type = type_of(builder, array).type;
    if (type == array_classes[KIND_BYTE] || value->access == KIND_BOOLEAN ||
        (node_is_constant(value) && (uint64_t)value->number <= 1))
        return value;
    Test is_boolean =
        test_of(IS_EQUAL, load_class(builder, array), pointer_constant(builder, array_classes[KIND_BOOLEAN]));
    return select_value(builder, is_boolean, narrow(builder, KIND_BOOLEAN, value), value);
}

static Node *read_element(Builder *builder, Node *array, Node *index, Kind kind) {
    Value value;
    if (node_object(array) && array->stable_dimensions > 0 && node_is_constant(index) &&
        query_stable_element(builder->compilation, node_object(array), index->number, &value)) {
        Node *element = value_constant(builder, kind, value);
        if (element->operation == IR_OBJECT)
            element->stable_dimensions = MAXIMUM(element->stable_dimensions, array->stable_dimensions - 1);
        return element;
    }
    return load(builder, element_address(array, index, kind));
}

void parse_array_access(Builder *builder, Opcode opcode) {
    Frame *frame = builder->frame;
    bool writes = opcode >= OP_iastore && opcode <= OP_sastore;
    Node *value = writes ? pop(frame) : NULL, *index = opcode == OP_arraylength ? NULL : pop(frame),
         *array = pop(frame);
    if (!check_not_null(builder, array)) return;
    Node *length = load_length(builder, array);
    if (!index) {
        push(frame, length);
        return;
    }
    if (!check(builder, test_of(IS_BELOW, index, length), REASON_INDEX)) return;
    Kind kind = opcode_element_kind(opcode);
    if (!writes)
        push(frame, read_element(builder, array, index, kind));
    else if (kind == KIND_BYTE)
        store(builder, element_address(array, index, kind), narrow_for_byte_array(builder, array, value));
    else if (kind != KIND_REFERENCE || check_array_store(builder, array, value))
        store(builder, element_address(array, index, kind), value);
}
