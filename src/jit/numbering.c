#include "jit/numbering.h"

#define FIRST_TABLE_SIZE 64

typedef struct Numbered {
    const Node *key;
    Node *value;
    const Block *block; // from where it holds
    uint32_t hash;
    struct Numbered *next;
} Numbered;

uint32_t numbering_hash(const Node *key) {
    uint64_t hash = (uint64_t)key->number * 31 + key->operation + ((uint64_t)key->epoch << 8);
    for (int i = 0; i < key->input_count; i++) hash = hash * 8191 + key->inputs[i]->id;
    return hash_word(hash);
}

bool nodes_equal(const Node *a, const Node *b) {
    if (a->operation != b->operation || a->kind != b->kind || a->number != b->number ||
        a->access != b->access || a->comparison != b->comparison || a->shift != b->shift ||
        a->alias != b->alias || a->epoch != b->epoch ||
        (a->flags ^ b->flags) & (NODE_IF_UNORDERED | NODE_ADDRESS))
        return false;
    for (int i = 0; i < a->input_count; i++)
        if (a->inputs[i] != b->inputs[i]) return false;
    return true;
}

// Doubling splits each chain in two, and keeps the newest entries first.
static void grow_table(Numbering *numbering) {
    uint32_t old_size = numbering->table ? numbering->mask + 1 : 0;
    uint32_t size = MAXIMUM(2 * old_size, FIRST_TABLE_SIZE);
    Numbered **table = ARENA_NEW(numbering->arena, Numbered *, size);
    for (uint32_t i = 0; i < old_size; i++) {
        Numbered **tails[2] = {&table[i], &table[i + old_size]};
        for (Numbered *entry = numbering->table[i]; entry; entry = entry->next) {
            Numbered ***tail = &tails[(entry->hash & old_size) != 0];
            **tail = entry;
            *tail = &entry->next;
        }
        *tails[0] = *tails[1] = NULL;
    }
    numbering->table = table;
    numbering->mask = size - 1;
}

void numbering_add(Numbering *numbering, const Node *key, uint32_t hash, Node *value, const Block *block) {
    if (numbering->count++ >= numbering->mask) grow_table(numbering);
    Numbered *entry = arena_allocate_raw(numbering->arena, sizeof *entry);
    Numbered **chain = &numbering->table[hash & numbering->mask];
    *entry = (Numbered){key, value, block, hash, *chain};
    *chain = entry;
}

Node *numbering_find(const Numbering *numbering, const Node *key, uint32_t hash) {
    if (!numbering->table) return NULL;
    for (const Numbered *entry = numbering->table[hash & numbering->mask]; entry; entry = entry->next)
        if (entry->hash == hash && dominates_here(numbering, entry->block) && nodes_equal(entry->key, key))
            return entry->value;
    return NULL;
}

void numbering_enter(Numbering *numbering, Block *block) {
    BlockVector *path = &numbering->dominators;
    while (path->capacity <= block->depth)
        path->items = vector_grow(numbering->arena, path->items, sizeof(Block *), &path->capacity);
    for (Block *step = block; !dominates_here(numbering, step); step = step->dominator)
        path->items[step->depth] = step;
    path->count = block->depth + 1;
}

uint32_t aliases_overlapping(int alias) {
    if (alias < ALIAS_COUNT) return 1U << alias;
    return alias == ALIAS_IMMUTABLE ? 0 : alias == ALIAS_ARRAYS ? (1U << ALIAS_FIRST_FIELD) - 1 : ALL_ALIASES;
}

uint32_t aliases_written_by(const Node *node) {
    if (node_clobbers(node)) return ALL_ALIASES;
    return node->operation == IR_STORE || node->operation == IR_CALL_LEAF ? aliases_overlapping(node->alias)
                                                                          : 0;
}

void forget_memory(Numbering *numbering, uint32_t aliases) {
    if (aliases == 0) return;
    uint16_t fresh = ++numbering->last_epoch;
    if (aliases == ALL_ALIASES)
        for (int alias = 0; alias < ALIAS_COUNT; alias++) numbering->memory.epochs[alias] = fresh;
    else
        for (; aliases; aliases &= aliases - 1) numbering->memory.epochs[__builtin_ctz(aliases)] = fresh;
}

void merge_memory(Numbering *numbering, const Memory *other) {
    uint16_t fresh = ++numbering->last_epoch, *epochs = numbering->memory.epochs;
    for (int alias = 0; alias < ALIAS_COUNT; alias++)
        epochs[alias] = epochs[alias] == other->epochs[alias] ? epochs[alias] : fresh;
}
