// Making constants and nodes, of which equal ones are shared.
#include "jit/front/builder.h"

#include "thread/handles.h"

// Equal heap constants share a node if they are this close together.
#define OBJECT_SEARCH_LIMIT 48

Builder start_builder(Compilation *compilation) {
    Builder builder = {.compilation = compilation,
                       .graph = &compilation->graph,
                       .arena = &compilation->graph.scratch,
                       .numbering = {.arena = &compilation->graph.scratch}};
    builder.zero = int_constant(&builder, 0);
    builder.null = constant(&builder, KIND_REFERENCE, 0);
    return builder;
}

Node *number_value(Builder *builder, const Node *pattern) {
    uint32_t hash = numbering_hash(pattern);
    Node *node = numbering_find(&builder->numbering, pattern, hash);
    if (node) return node;
    node = builder->spare && nodes_equal(builder->spare, pattern) ? builder->spare
                                                                  : node_copy(builder->graph, pattern);
    note_origin(builder, node);
    if (!node_floats(node)) block_append(builder->block, node);
    numbering_add(&builder->numbering, node, hash, node, node->block);
    return node;
}

void remember_value(Builder *builder, const Node *pattern, Node *value) {
    Node *key = memcpy(ARENA_NEW(builder->arena, Node, 1), pattern, sizeof *key);
    size_t size = key->input_count * sizeof(Node *);
    key->inputs = memcpy(arena_allocate_raw(builder->arena, size), pattern->inputs, size);
    numbering_add(&builder->numbering, key, numbering_hash(key), value, builder->block);
}

void append_node(Builder *builder, Node *node) {
    note_origin(builder, node);
    block_append(builder->block, node);
    forget_memory(&builder->numbering, aliases_written_by(node));
}

Node *append(Builder *builder, Operation operation, Kind kind, Node *first, Node *second) {
    Node *node = node_new(builder->graph, operation, kind, (first != NULL) + (second != NULL));
    if (first) node->inputs[0] = first;
    if (second) node->inputs[1] = second;
    append_node(builder, node);
    return node;
}

Node *constant(Builder *builder, Kind kind, int64_t bits) {
    return number_value(
        builder,
        &(Node){.operation = IR_CONSTANT, .kind = kind, .number = kind_is_wide(kind) ? bits : (int32_t)bits});
}

Node *pointer_constant(Builder *builder, const void *pointer) {
    return number_value(builder, &(Node){.operation = IR_CONSTANT,
                                         .kind = KIND_INT,
                                         .flags = pointer ? NODE_ADDRESS : 0,
                                         .number = narrow_pointer(pointer)});
}

Node *thread_address(Builder *builder) {
    return number_value(builder, &(Node){.operation = IR_THREAD, .kind = KIND_LONG});
}

static Node *find_object(Builder *builder, const Object *object) {
    if (!object) return builder->null;
    const NodeVector *objects = &builder->objects;
    for (uint32_t i = objects->count; i > 0 && objects->count - i < OBJECT_SEARCH_LIMIT; i--)
        if (node_object(objects->items[i - 1]) == object) return objects->items[i - 1];
    return NULL;
}

static Node *add_object(Builder *builder, Ref *slot, int flags) {
    Node *node = node_new(builder->graph, IR_OBJECT, KIND_REFERENCE, 0);
    node->slot = slot;
    if (flags & NODE_TEMPORARY) lease_object(builder->compilation, ref_decode(*slot));
    node->flags = flags | NODE_NON_NULL;
    VECTOR_PUSH(builder->arena, &builder->objects, node);
    return node;
}

Node *object_constant(Builder *builder, Ref *slot) {
    Node *node = find_object(builder, ref_decode(*slot));
    return node ? node : add_object(builder, slot, 0);
}

Node *value_constant(Builder *builder, Kind kind, Value value) {
    if (kind != KIND_REFERENCE) return constant(builder, kind_on_stack(kind), value.as_long);
    Object *object = value_get_object(value);
    Node *node = find_object(builder, object);
    return node ? node
                : add_object(builder, handle_new(builder->compilation->thread, object).slot, NODE_TEMPORARY);
}
