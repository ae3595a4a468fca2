// Numbers the values once more. The front end had to assume that a loop writes all memory, and did not see
// what escape analysis has since made equal. Also joins an unlock with a lock that follows it at once.
#include "jit/passes/loops.h"

typedef struct {
    Graph *graph;
    Numbering numbering;
    bool has_changed;
} Pass;

// NULL, having noted the node, if nothing equal comes before it.
static Node *find_or_add(Pass *pass, Node *node) {
    uint32_t hash = numbering_hash(node);
    Node *known = numbering_find(&pass->numbering, node, hash);
    if (!known) numbering_add(&pass->numbering, node, hash, node, node->block);
    return known;
}

static void resolve_inputs(Pass *pass, Node *node) {
    for (int i = 0; i < node->input_count; i++) {
        Node *input = node_resolve(node->inputs[i]),
             *same = node_is_constant(input) ? find_or_add(pass, input) : NULL;
        node->inputs[i] = same ? same : input;
    }
}

static Node *new_key(Pass *pass, const Node *like, Operation operation) {
    Node *key = ARENA_NEW(pass->graph->arena, Node, 1);
    *key = (Node){.operation = operation,
                  .kind = KIND_VOID,
                  .input_count = 2,
                  .inputs = like->inputs,
                  .block = like->block};
    return key;
}

static Node *key_of_test(Pass *pass, const Node *test, bool holds) {
    Node *key = new_key(pass, test, IR_GUARD);
    key->comparison = test->comparison ^ !holds;
    return key;
}

static void remember_store(Pass *pass, const Node *store) {
    if (store->alias >= ALIAS_COUNT || store->access != kind_on_stack(store->access)) return;
    Node *key = new_key(pass, store, IR_LOAD);
    key->kind = key->access = store->access;
    key->shift = store->shift;
    key->alias = store->alias;
    key->number = store->number;
    key->epoch = pass->numbering.memory.epochs[store->alias];
    numbering_add(&pass->numbering, key, numbering_hash(key), store->inputs[2], store->block);
}

static bool is_redundant(Pass *pass, Node *node) {
    resolve_inputs(pass, node);
    forget_memory(&pass->numbering, aliases_written_by(node));
    if (node->operation == IR_STORE) remember_store(pass, node);
    if (node->operation == IR_GUARD) {
        bool is_never_null = node->comparison == IS_NOT_EQUAL && node->inputs[0]->kind == KIND_REFERENCE &&
                             node->inputs[0]->flags & NODE_NON_NULL && node_is_number(node->inputs[1], 0);
        return is_never_null ||
               (!kind_is_floating(node->inputs[0]->kind) && find_or_add(pass, key_of_test(pass, node, true)));
    }
    if (node->operation == IR_LOAD ? node->alias > ALIAS_IMMUTABLE
                                   : !(operation_flags[node->operation] & IR_PURE))
        return false;
    node->epoch = node->operation == IR_LOAD && node->alias < ALIAS_COUNT
                      ? pass->numbering.memory.epochs[node->alias]
                      : 0;
    return (node->replacement = find_or_add(pass, node)) != NULL;
}

static void enter_block(Pass *pass, Block *block) {
    Numbering *numbering = &pass->numbering;
    numbering_enter(numbering, block);
    if (!block->dominator) return;
    const Block *first = block->predecessors.items[0];
    numbering->memory = *(const Memory *)first->scratch;
    if (block->is_loop_header) {
        Loop loop = {.graph = pass->graph, .header = block};
        find_loop_blocks(&loop);
        forget_memory(numbering, aliases_written_in(&loop));
    } else if (first->end->operation == IR_BRANCH && !kind_is_floating(first->end->inputs[0]->kind)) {
        Node *fact = key_of_test(pass, first->end, first->successors[0] == block);
        fact->block = block;
        find_or_add(pass, fact);
    } else {
        for (uint32_t i = 1; i < block->predecessors.count; i++)
            merge_memory(numbering, block->predecessors.items[i]->scratch);
    }
}

// Between the two there must be no point at which the frame could be seen without the lock.
static bool relocks(const Node *unlock) {
    const Node *next = unlock->next;
    while (next && !next->state && next->operation != IR_FENCE && !node_clobbers(next)) next = next->next;
    return next && next->operation == IR_LOCK &&
           node_resolve(next->inputs[0]) == node_resolve(unlock->inputs[0]);
}

static void visit_block(Pass *pass, Block *block) {
    enter_block(pass, block);
    Node *node = block->first;
    block->first = block->last = NULL;
    bool keeps_lock = false;
    for (Node *next; node; node = next) {
        next = node->next;
        bool is_dropped =
            node->operation == IR_LOCK ? keeps_lock : node->operation == IR_UNLOCK && relocks(node);
        if (node->operation == IR_LOCK || node->operation == IR_UNLOCK)
            keeps_lock = is_dropped && node->operation == IR_UNLOCK;
        if (is_dropped || is_redundant(pass, node))
            pass->has_changed = true;
        else
            block_append(block, node);
    }
    resolve_inputs(pass, block->end);
    block->scratch =
        memcpy(ARENA_NEW(pass->graph->arena, Memory, 1), &pass->numbering.memory, sizeof(Memory));
}

bool remove_redundancy(Compilation *compilation) {
    Graph *graph = &compilation->graph;
    Pass pass = {.graph = graph, .numbering = {.arena = graph->arena}};
    for (uint32_t i = 0; i < graph->blocks.count; i++) visit_block(&pass, graph->blocks.items[i]);
    return pass.has_changed;
}
