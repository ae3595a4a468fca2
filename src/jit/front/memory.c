// Loads and stores, of which equal ones within an epoch are shared.
#include "jit/front/builder.h"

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

void fence(Builder *builder, Fence kind) { append(builder, IR_FENCE, KIND_VOID, NULL, NULL)->number = kind; }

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
