// Loads and stores, and the instructions for fields, arrays, objects and constants.
#include "jit/front/builder.h"

#include "objects/objects.h"
#include "runtime/stubs.h"

// Keeps a constant index, scaled, within a displacement.
#define FOLDED_INDEX_LIMIT (1 << 24)

void fold_constant_index(Builder *builder, Node *access) {
    const Node *index = access->inputs[1];
    if (!node_is_constant(index) || (uint64_t)index->number >= FOLDED_INDEX_LIMIT) return;
    access->number += index->number << access->shift;
    access->shift = 0;
    access->inputs[1] = builder->zero;
}

static Node describe_access(Builder *builder, Operation operation, Kind kind, Address address,
                            Node **inputs) {
    inputs[0] = address.base;
    inputs[1] = address.index ? address.index : builder->zero;
    Node access = {.operation = operation,
                   .kind = kind,
                   .access = address.kind,
                   .shift = address.shift,
                   .alias = address.alias,
                   .epoch = address.alias < ALIAS_COUNT ? builder->numbering.memory.epochs[address.alias] : 0,
                   .number = address.offset,
                   .input_count = 2,
                   .inputs = inputs};
    fold_constant_index(builder, &access);
    return access;
}

Node *access_node(Builder *builder, Operation operation, Kind kind, Address address, int input_count) {
    Node *node = node_new(builder->graph, operation, kind, input_count);
    uint32_t id = node->id;
    *node = describe_access(builder, operation, kind, address, node->inputs);
    node->id = id;
    node->input_count = (uint16_t)input_count;
    return node;
}

Node *load(Builder *builder, Address address) {
    Kind kind = kind_on_stack(address.kind);
    if (address.alias > ALIAS_IMMUTABLE) {
        Node *node = access_node(builder, IR_LOAD, kind, address, 2);
        append_node(builder, node);
        return node;
    }
    Node *inputs[2];
    Node pattern = describe_access(builder, IR_LOAD, kind, address, inputs);
    return number_value(builder, &pattern);
}

void store(Builder *builder, Address address, Node *value) {
    Node *node = access_node(builder, IR_STORE, KIND_VOID, address, 3);
    node->inputs[2] = address.kind == KIND_BOOLEAN ? narrow(builder, KIND_BOOLEAN, value) : value;
    // The store itself drops the high bits.
    if (value->operation == IR_NARROW && kind_info[value->access].bytes >= kind_info[address.kind].bytes &&
        address.kind != KIND_BOOLEAN)
        node->inputs[2] = value->inputs[0];
    append_node(builder, node);
    if (address.alias > ALIAS_IMMUTABLE) return;
    Node *inputs[2];
    Node pattern = describe_access(builder, IR_LOAD, value->kind, address, inputs);
    remember_value(builder, &pattern, narrow(builder, address.kind, value));
}

void fence(Builder *builder, bool is_full) {
    append(builder, IR_FENCE, KIND_VOID, NULL, NULL)->number = is_full;
}

Node *load_immutable(Builder *builder, Kind kind, Node *base, size_t offset) {
    return load(builder,
                (Address){.base = base, .offset = (int32_t)offset, .alias = ALIAS_IMMUTABLE, .kind = kind});
}

Node *load_class(Builder *builder, Node *object) {
    ObjectType known = type_of(builder, object);
    if (known.is_exact) return pointer_constant(builder, known.type);
    Node *type = load_immutable(builder, KIND_INT, object, offsetof(Object, type));
    type->flags |= NODE_CLASS;
    return type;
}

Node *load_mirror(Builder *builder, Node *type) {
    if (node_is_constant(type)) return object_constant(builder, ((Class *)node_pointer(type))->mirror);
    Node *mirror = load_immutable(builder, KIND_REFERENCE,
                                  load_immutable(builder, KIND_INT, type, offsetof(Class, mirror)), 0);
    mirror->flags |= NODE_NON_NULL | NODE_MIRROR;
    return mirror;
}

Node *load_mirrored_class(Builder *builder, Node *mirror) {
    if (node_object(mirror) && object_class(node_object(mirror)) == known_classes[KNOWN_Class])
        return pointer_constant(builder, mirror_class(node_object(mirror)));
    if (mirror->flags & NODE_MIRROR) return mirrored_class(mirror);
    return load_immutable(builder, KIND_INT, mirror, OFFSET_OF(Class, vmClass));
}

Node *load_length(Builder *builder, Node *array) {
    if (array->operation == IR_NEW_ARRAY) return array->inputs[1];
    if (node_object(array) && class_is_array(object_class(node_object(array))))
        return int_constant(builder, array_length(node_object(array)));
    Node *length = load_immutable(builder, KIND_INT, array, ARRAY_LENGTH_OFFSET);
    length->flags |= NODE_LENGTH;
    return length;
}

Node *link_at_run_time(Builder *builder) {
    const Frame *frame = builder->frame;
    // What leads to a throw and has never run most likely never will.
    bool is_unlikely = !builder->compilation->portable &&
                       (builder->compilation->is_speculating || ends_in_throw(frame, frame->bci));
    if (is_unlikely && !history_has_failed(frame->body, frame->bci)) {
        deoptimize_here(builder, REASON_UNLINKED);
        return NULL;
    }
    Node *link = append(builder, IR_LINK, KIND_INT, NULL, NULL);
    link->state = state_before(builder);
    link->number = narrow_pointer(lease_allocate(builder->compilation, sizeof(uint32_t)));
    return link;
}

static Node *pool_constant(Builder *builder, int index) {
    const void *entry = query_pool(builder->compilation, body_pool(builder->frame->body), index);
    return entry ? pointer_constant(builder, entry) : link_at_run_time(builder);
}

void initialize_class(Builder *builder, Node *type) {
    const Class *known = node_pointer(type);
    if (known && query_is_initialized(builder->compilation, known)) return;
    // Whoever runs a static method has passed the barrier of its class.
    for (const Frame *frame = builder->frame; frame; frame = frame->caller)
        if (frame->holder == known && method_is_static(frame->body->method)) return;
    append(builder, IR_INITIALIZE, KIND_VOID, type, NULL)->state = state_before(builder);
}

static int array_dimensions(Text descriptor) {
    int count = 0;
    while (descriptor.bytes[count] == '[') count++;
    return count;
}

static bool is_being_constructed(const Frame *frame, const Class *type) {
    for (; frame; frame = frame->caller)
        if (frame->holder == type && frame->body->method->is_initializer) return true;
    return false;
}

// The final fields of strings, boxes, records and lambdas keep their value even across calls. A constructor
// may read one before it assigns it, so its loads are never shared.
static int field_alias(const Frame *frame, const Field *field, bool writes) {
    if (field_is_immutable(field))
        return !writes && is_being_constructed(frame, field->holder) ? ALIAS_ANY : ALIAS_IMMUTABLE;
    return ALIAS_FIRST_FIELD + (int)(hash_word(narrow_pointer(field)) % (ALIAS_COUNT - ALIAS_FIRST_FIELD));
}

static Node *read_field(Builder *builder, const Field *field, Address address) {
    if (address.base->operation == IR_BOX && field->holder == node_pointer(address.base->inputs[0]))
        return address.base->inputs[1];
    Value value;
    if (node_object(address.base) &&
        query_constant_field(builder->compilation, field, address.base->slot, &value)) {
        Node *folded = value_constant(builder, field->kind, value);
        if (folded->operation == IR_OBJECT && field_has_hint(field, HINT_STABLE))
            folded->stable_dimensions = array_dimensions(field_descriptor(field));
        return folded;
    }
    uint32_t first_new = builder->graph->node_count;
    Node *loaded = load(builder, address);
    if (loaded->id >= first_new) loaded->field = field;
    return loaded;
}

// Where the field is not linked yet, it might be volatile.
static void access_field(Builder *builder, const Field *field, Address address, Node *value) {
    bool is_volatile = !field || field->access & ACC_VOLATILE;
    address.alias = is_volatile ? ALIAS_ANY : (uint8_t)field_alias(builder->frame, field, value != NULL);
    if (value)
        store(builder, address, value);
    else
        push(builder->frame, field ? read_field(builder, field, address) : load(builder, address));
    if (is_volatile) fence(builder, value != NULL);
}

void parse_field_access(Builder *builder, Instruction instruction) {
    Frame *frame = builder->frame;
    bool is_static = instruction.opcode <= OP_putstatic,
         writes = instruction.opcode == OP_putstatic || instruction.opcode == OP_putfield;
    const Field *field = query_pool(builder->compilation, body_pool(frame->body), instruction.operand);
    // Linking the instruction is what throws for a use that the field does not allow.
    if (field && (is_static != !!(field->access & ACC_STATIC) ||
                  (writes && field->access & ACC_FINAL && !field_is_writable_by(field, frame->body->method))))
        field = NULL;
    Node *link = field ? NULL : link_at_run_time(builder);
    if (!builder->block) return;
    Node *value = writes ? pop(frame) : NULL;
    Address address;
    if (field)
        address = (Address){.offset = (int32_t)field->offset, .kind = field->kind};
    else
        address = (Address){.index = load_immutable(builder, KIND_INT, link, offsetof(Field, offset)),
                            .kind = descriptor_kind(
                                shape_member_reference(frame->body->shape, instruction.operand).descriptor)};
    if (is_static) {
        Node *holder = field ? pointer_constant(builder, field->holder)
                             : load_immutable(builder, KIND_INT, link, offsetof(Field, holder));
        initialize_class(builder, holder);
        address.base = load_mirror(builder, holder);
    } else if (!check_not_null(builder, address.base = pop(frame))) {
        return;
    }
    // Reference.get is an intrinsic only where it is inlined. Its class reads few other references.
    if (!writes && address.kind == KIND_REFERENCE && frame->holder == known_classes[KNOWN_Reference])
        append_node(builder, access_node(builder, IR_KEEP_REFERENT, KIND_VOID, address, 2));
    access_field(builder, field, address, value);
}

Address element_address(Node *array, Node *index, Kind kind) {
    Kind alias_kind = kind == KIND_BOOLEAN ? KIND_BYTE : kind;
    return (Address){array,
                     index,
                     array_base_offset(kind),
                     (uint8_t)__builtin_ctz(kind_info[kind].bytes),
                     (uint8_t)(alias_kind - KIND_BOOLEAN),
                     kind};
}

static bool check_array_store(Builder *builder, Node *array, Node *value) {
    if (value == builder->null) return true;
    bool came_from_there = value->operation == IR_LOAD && value->inputs[0] == array &&
                           value->alias == KIND_REFERENCE - KIND_BOOLEAN;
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
    static const uint8_t kinds[] = {KIND_INT,       KIND_LONG, KIND_FLOAT, KIND_DOUBLE,
                                    KIND_REFERENCE, KIND_BYTE, KIND_CHAR,  KIND_SHORT};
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
    Kind kind = kinds[opcode - (writes ? OP_iastore : OP_iaload)];
    if (!writes)
        push(frame, read_element(builder, array, index, kind));
    else if (kind == KIND_BYTE)
        store(builder, element_address(array, index, kind), narrow_for_byte_array(builder, array, value));
    else if (kind != KIND_REFERENCE || check_array_store(builder, array, value))
        store(builder, element_address(array, index, kind), value);
}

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
    Node *thread = number_value(builder, &(Node){.operation = IR_THREAD, .kind = KIND_LONG});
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

void parse_constant(Builder *builder, int index) {
    static const uint8_t number_kinds[] = {[CONSTANT_Integer] = KIND_INT,
                                           [CONSTANT_Float] = KIND_FLOAT,
                                           [CONSTANT_Long] = KIND_LONG,
                                           [CONSTANT_Double] = KIND_DOUBLE};
    Frame *frame = builder->frame;
    const Shape *shape = frame->body->shape;
    ConstantTag tag = shape_tag(shape, index);
    if (tag <= CONSTANT_Double) {
        push(frame, constant(builder, number_kinds[tag], (int64_t)shape_number(shape, index)));
        return;
    }
    Kind kind = tag == CONSTANT_Dynamic ? descriptor_kind(shape_member_reference(shape, index).descriptor)
                                        : KIND_REFERENCE;
    if (kind != KIND_REFERENCE && !query_pool(builder->compilation, body_pool(frame->body), index)) {
        deoptimize_here(builder, REASON_UNLINKED);
        return;
    }
    Node *entry = pool_constant(builder, index);
    if (!entry) return;
    Ref *slot = node_pointer(entry);
    Value value;
    if (tag == CONSTANT_Class)
        push(frame, load_mirror(builder, entry));
    else if (!slot)
        push(frame, load_immutable(builder, KIND_REFERENCE, entry, 0));
    else if (kind != KIND_REFERENCE && object_unbox(ref_decode(*slot), &value))
        push(frame, value_constant(builder, kind, value));
    else
        push(frame, object_constant(builder, slot));
}
