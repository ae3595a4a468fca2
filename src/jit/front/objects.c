// Making objects and arrays, and testing their types.
#include "jit/front/builder.h"

#include "runtime/stubs.h"

static Node *append_allocation(Builder *builder, Operation operation, Node *first, Node *second, int flags) {
    Node *node = node_new(builder->graph, operation, KIND_REFERENCE, second ? 2 : 1);
    node->inputs[0] = first;
    if (second) node->inputs[1] = second;
    node->flags = flags | NODE_NON_NULL;
    node->state = state_before(builder);
    append_node(builder, node);
    return node;
}

Node *allocate(Builder *builder, Node *type) {
    const Class *known = node_pointer(type);
    bool is_plain = known && query_is_initialized(builder->compilation, known) &&
                    known->allocation_size != SLOW_ALLOCATION_SIZE;
    return append_allocation(builder, IR_NEW, type, NULL, is_plain ? 0 : NODE_EFFECT | NODE_CLOBBERS);
}

// Only a small allocation may be dropped: a large one is expected to fail.
Node *allocate_array(Builder *builder, Node *array_class, Node *length) {
    bool is_plain = node_is_constant(length) && (uint64_t)length->number <= UINT16_MAX;
    return append_allocation(builder, IR_NEW_ARRAY, array_class, length, is_plain ? 0 : NODE_EFFECT);
}

static Node *allocate_in_stub(Builder *builder, Stub stub, Node *type, Node *count) {
    Node *array = append_allocation(builder, IR_CALL_STUB, type, count, 0);
    array->number = stub;
    return array;
}

// NULL unless it has a few rows, whose number is known.
static Node *allocate_small_matrix(Builder *builder, Node *type) {
    enum { ROW_LIMIT = 8 };
    Frame *frame = builder->frame;
    const Node *rows = frame->slots[frame->top - 2];
    if (builder->compilation->gear != GEAR_FULL || !node_is_constant(type) || !node_is_constant(rows) ||
        rows->number < 1 || rows->number > ROW_LIMIT)
        return NULL;
    Node *columns = pop(frame), *matrix = allocate_array(builder, type, pop(frame));
    Node *row_type = pointer_constant(builder, ((const Class *)node_pointer(type))->component);
    for (int32_t row = 0; row < rows->number; row++)
        store(builder, element_address(matrix, int_constant(builder, row), KIND_REFERENCE),
              allocate_array(builder, row_type, columns));
    return matrix;
}

static Node *allocate_multi_array(Builder *builder, Node *type, int dimensions) {
    Node *matrix = dimensions == 2 ? allocate_small_matrix(builder, type) : NULL;
    if (matrix) return matrix;
    Node *thread = thread_address(builder);
    for (int i = dimensions - 1; i >= 0; i--) {
        Address slot = {.base = thread, .offset = argument_offset(i), .alias = ALIAS_ANY, .kind = KIND_LONG};
        store(builder, slot, unary(builder, IR_ZERO_EXTEND, KIND_LONG, pop(builder->frame)));
    }
    Node *array = allocate_in_stub(builder, STUB_NEW_MULTI_ARRAY, type, int_constant(builder, dimensions));
    array->declared = node_pointer(type);
    return array;
}

static void parse_type_test(Builder *builder, Opcode opcode, int index) {
    Frame *frame = builder->frame;
    Node *object = frame->slots[frame->top - 1], *result = NULL;
    Edge *results = NULL;
    if (!query_pool(builder->compilation, body_pool(frame->body), index)) {
        // Testing null resolves nothing (JVMS 6.5).
        Edge *non_null = branch(builder, test_of(IS_EQUAL, object, builder->null), 0.5F);
        leave_to(builder, &results, opcode == OP_checkcast ? object : builder->zero);
        join(builder, non_null, NULL);
    }
    Node *type = builder->block ? pool_constant(builder, index) : NULL;
    Instruction following;
    if (!type) {
        // Only null gets here.
    } else if (opcode == OP_checkcast) {
        check(builder, test_of(IS_CASTABLE, object, type), REASON_CLASS_CAST);
        result = object;
    } else if (!results && take_following_branch(frame, &following)) {
        frame->top--;
        parse_branch(builder,
                     test_of(following.opcode - OP_ifeq,
                             test_value(builder, test_of(IS_INSTANCE, object, type)), builder->zero),
                     following.operand);
        return;
    } else {
        result = test_value(builder, test_of(IS_INSTANCE, object, type));
    }
    if (results) {
        leave_to(builder, &results, result);
        result = join_value(builder, results);
    }
    if (builder->block) frame->slots[frame->top - 1] = result;
}

void parse_object_instruction(Builder *builder, Instruction instruction) {
    Frame *frame = builder->frame;
    Opcode opcode = instruction.opcode;
    if (opcode == OP_checkcast || opcode == OP_instanceof) {
        parse_type_test(builder, opcode, instruction.operand);
        return;
    }
    Node *type = opcode == OP_newarray ? pointer_constant(builder, array_classes[instruction.operand])
                                       : pool_constant(builder, instruction.operand);
    if (!type) return;
    if (opcode == OP_new) {
        push(frame, allocate(builder, type));
    } else if (opcode == OP_multianewarray) {
        push(frame, allocate_multi_array(builder, type, instruction.second));
    } else if (opcode == OP_newarray) {
        push(frame, allocate_array(builder, type, pop(frame)));
    } else {
        const Class *array_class =
            node_is_constant(type) ? query_array_class(builder->compilation, node_pointer(type)) : NULL;
        Node *length = pop(frame);
        push(frame, array_class ? allocate_array(builder, pointer_constant(builder, array_class), length)
                                : allocate_in_stub(builder, STUB_NEW_ARRAY_OF, type, length));
    }
}
