// Constants, and the table that gives equal computations one node.
#include "jit/front/builder.h"

#include "thread/handles.h"

#define FIRST_TABLE_SIZE 64
// Equal heap constants share a node if they are this close together.
#define OBJECT_SEARCH_LIMIT 48

typedef struct Numbered {
    const Node *key;
    Node *value;
    const Block *block; // from where it holds
    uint32_t hash;
    struct Numbered *next;
} Numbered;

static uint32_t hash_node(const Node *node) {
    uint64_t hash = (uint64_t)node->number * 31 + node->operation + ((uint64_t)node->epoch << 8);
    for (int i = 0; i < node->input_count; i++) hash = hash * 8191 + node->inputs[i]->id;
    return hash_word(hash);
}

static bool nodes_equal(const Node *a, const Node *b) {
    if (a->operation != b->operation || a->kind != b->kind || a->number != b->number ||
        a->access != b->access || a->comparison != b->comparison || a->shift != b->shift ||
        a->alias != b->alias || a->epoch != b->epoch || (a->flags ^ b->flags) & NODE_IF_UNORDERED)
        return false;
    for (int i = 0; i < a->input_count; i++)
        if (a->inputs[i] != b->inputs[i]) return false;
    return true;
}

// Doubling splits each chain in two, and keeps the newest entries first.
static void grow_table(Builder *builder) {
    uint32_t old_size = builder->numbered ? builder->numbered_mask + 1 : 0;
    uint32_t size = MAXIMUM(2 * old_size, FIRST_TABLE_SIZE);
    Numbered **table = ARENA_NEW(builder->arena, Numbered *, size);
    for (uint32_t i = 0; i < old_size; i++) {
        Numbered **tails[2] = {&table[i], &table[i + old_size]};
        for (Numbered *entry = builder->numbered[i]; entry; entry = entry->next) {
            Numbered ***tail = &tails[(entry->hash & old_size) != 0];
            **tail = entry;
            *tail = &entry->next;
        }
        *tails[0] = *tails[1] = NULL;
    }
    builder->numbered = table;
    builder->numbered_mask = size - 1;
}

static void insert(Builder *builder, uint32_t hash, const Node *key, Node *value, const Block *block) {
    if (builder->numbered_count++ >= builder->numbered_mask) grow_table(builder);
    Numbered *entry = arena_allocate_raw(builder->arena, sizeof *entry);
    Numbered **chain = &builder->numbered[hash & builder->numbered_mask];
    *entry = (Numbered){key, value, block, hash, *chain};
    *chain = entry;
}

static Node *copy_node(Builder *builder, const Node *pattern) {
    Node *node = node_new(builder->graph, pattern->operation, pattern->kind, pattern->input_count);
    Node **inputs = node->inputs;
    uint32_t id = node->id;
    *node = *pattern;
    node->id = id;
    node->inputs = inputs;
    for (int i = 0; i < node->input_count; i++) inputs[i] = pattern->inputs[i];
    return node;
}

Node *number_value(Builder *builder, const Node *pattern) {
    uint32_t hash = hash_node(pattern);
    if (builder->numbered)
        for (const Numbered *entry = builder->numbered[hash & builder->numbered_mask]; entry;
             entry = entry->next)
            if (entry->hash == hash && dominates_here(builder, entry->block) &&
                nodes_equal(entry->key, pattern))
                return entry->value;
    Node *node = copy_node(builder, pattern);
    if (!node_floats(node)) block_append(builder->block, node);
    insert(builder, hash, node, node, node->block);
    return node;
}

void remember_value(Builder *builder, const Node *pattern, Node *value) {
    insert(builder, hash_node(pattern), copy_node(builder, pattern), value, builder->block);
}

void forget_memory(Builder *builder, int alias) {
    if (alias == ALIAS_IMMUTABLE) return;
    uint16_t fresh = ++builder->last_epoch;
    if (alias < ALIAS_COUNT)
        builder->memory.epochs[alias] = fresh;
    else
        for (int each = 0; each < (alias == ALIAS_ANY ? ALIAS_COUNT : ALIAS_FIRST_FIELD); each++)
            builder->memory.epochs[each] = fresh;
}

void append_node(Builder *builder, Node *node) {
    block_append(builder->block, node);
    if (node_clobbers(node)) forget_memory(builder, ALIAS_ANY);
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
    node->flags = (uint16_t)(flags | NODE_NON_NULL);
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
