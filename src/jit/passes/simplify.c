// Runs each node through the front end's folding once more. That had to assume that a loop writes all memory,
// and did not see what other passes have since made constant or equal. Also joins an unlock with a lock that
// follows it at once.
#include "jit/front/builder.h"
#include "jit/passes/loops.h"

// NULL, having noted the node, if nothing equal comes before it.
static Node *find_or_add(Builder *builder, Node *node) {
    uint32_t hash = numbering_hash(node);
    Node *known = numbering_find(&builder->numbering, node, hash);
    if (!known) numbering_add(&builder->numbering, node, hash, node, node->block);
    return known;
}

static void resolve_inputs(Builder *builder, Node *node) {
    for (int i = 0; i < node->input_count; i++) {
        Node *input = node_resolve(node->inputs[i]),
             *same = node_is_constant(input) ? find_or_add(builder, input) : NULL;
        node->inputs[i] = same ? same : input;
    }
}

static Outcome simplify_test_of(Builder *builder, Node *node) {
    Test test = test_in(node);
    Outcome outcome = simplify_test(builder, &test);
    if (outcome == MAYBE) set_test(builder, node, test);
    return outcome;
}

// NULL if the front end has no rule for it.
static Node *fold(Builder *builder, const Node *node) {
    Node *const *inputs = node->inputs;
    switch (node->operation) {
    case IR_DIV ... IR_UNSIGNED_REM:
        // After a check that is sure to fail.
        if (node_is_number(inputs[1], 0)) return NULL;
        [[fallthrough]];
    case IR_ADD ... IR_MUL:
    case IR_AND ... IR_ROTATE_LEFT: return binary(builder, node->operation, inputs[0], inputs[1]);
    case IR_NEG:
    case IR_CONVERT:
    case IR_ZERO_EXTEND:
    case IR_REINTERPRET: return unary(builder, node->operation, node->kind, inputs[0]);
    case IR_NARROW: return narrow(builder, node->access, inputs[0]);
    case IR_TEST: return test_value(builder, test_in(node));
    case IR_SELECT: return select_value(builder, test_in(node), inputs[2], inputs[3]);
    case IR_LOAD:
        return node->flags & NODE_CLASS    ? load_class(builder, inputs[0])
               : node->flags & NODE_LENGTH ? load_length(builder, inputs[0])
                                           : NULL;
    default: return NULL;
    }
}

static void remember_store(Builder *builder, const Node *store) {
    if (store->alias >= ALIAS_COUNT || store->access != kind_on_stack(store->access)) return;
    Node load = *store;
    load.operation = IR_LOAD;
    load.kind = store->access;
    load.input_count = 2;
    load.epoch = builder->numbering.memory.epochs[store->alias];
    remember_value(builder, &load, store->inputs[2]);
}

// False if the node is still to be appended.
static bool simplify_node(Builder *builder, Node *node) {
    resolve_inputs(builder, node);
    if (node->operation == IR_GUARD) {
        Outcome outcome = simplify_test_of(builder, node);
        if (outcome == MAYBE) learn(builder, builder->block, test_in(node));
        return outcome == ALWAYS_HOLDS;
    }
    builder->spare = node;
    Node *folded = fold(builder, node);
    builder->spare = NULL;
    if (folded != node) node->replacement = folded;
    if (folded) return true;
    if (node_loads_or_stores(node)) fold_constant_index(builder, node);
    // Its class could no longer be read off it.
    if (node->flags & NODE_MIRROR && node->inputs[0]->operation != IR_LOAD) node->flags ^= NODE_MIRROR;
    forget_memory(&builder->numbering, aliases_written_by(node));
    if (node->operation == IR_STORE) remember_store(builder, node);
    if (node->operation == IR_LOAD ? node->alias > ALIAS_IMMUTABLE : !node_is_pure(node)) return false;
    node->epoch = node->operation == IR_LOAD && node->alias < ALIAS_COUNT
                      ? builder->numbering.memory.epochs[node->alias]
                      : 0;
    return (node->replacement = find_or_add(builder, node)) != NULL;
}

static void enter_block(Builder *builder, Block *block) {
    Numbering *numbering = &builder->numbering;
    builder->block = block;
    numbering_enter(numbering, block);
    if (!block->dominator) return;
    if (!block->is_loop_header) block_drop_former_predecessors(block);
    numbering->memory = *(const Memory *)block->predecessors.items[0]->scratch;
    for (uint32_t i = 1; i < block->predecessors.count && !block->is_loop_header; i++)
        merge_memory(numbering, block->predecessors.items[i]->scratch);
    if (block->is_loop_header)
        forget_memory(numbering, aliases_written_in(loop_blocks(builder->graph, block)));
    for (Node *phi = block->phis; phi; phi = phi->next) {
        resolve_inputs(builder, phi);
        phi->flags = (phi->flags & ~NODE_LOOP_PHI) | (block->is_loop_header ? NODE_LOOP_PHI : 0);
        replace_if_redundant(phi);
    }
}

// Between the two there must be no point at which the frame could be seen without the lock.
static bool relocks(const Node *unlock) {
    const Node *next = unlock->next;
    while (next && !next->state && next->operation != IR_FENCE && !node_clobbers(next)) next = next->next;
    return next && next->operation == IR_LOCK &&
           node_resolve(next->inputs[0]) == node_resolve(unlock->inputs[0]);
}

// A guard can leave a loop, and does not split a block. A loop's own test must stay a branch.
static bool turn_into_guard(Builder *builder, Block *block, int side) {
    const Node *failure = block->successors[side]->first;
    if (!failure || failure->operation != IR_FAIL || failure->number != REASON_UNREACHED ||
        block->is_loop_header)
        return false;
    Test test = side ? test_in(block->end) : negated(test_in(block->end));
    if (simplify_test(builder, &test) != MAYBE) return false;
    append_guard(builder, test, REASON_UNREACHED, failure->state);
    block_take_successor(block, !side);
    return true;
}

static void simplify_end(Builder *builder, Block *block) {
    Node *end = block->end;
    resolve_inputs(builder, end);
    if (end->operation == IR_SWITCH && node_is_constant(end->inputs[0]) &&
        (uint64_t)end->inputs[0]->number < (uint64_t)end->number)
        block_take_successor(block, end->table[end->inputs[0]->number]);
    if (end->operation != IR_BRANCH) return;
    Outcome outcome = simplify_test_of(builder, end);
    if (outcome != MAYBE) {
        block_take_successor(block, outcome == NEVER);
        return;
    }
    if (turn_into_guard(builder, block, 0) || turn_into_guard(builder, block, 1)) return;
    for (int side = 0; side < 2; side++) {
        // Facts are looked up by the depth of their block.
        block_find_dominator(block->successors[side]);
        learn(builder, block->successors[side], side ? negated(test_in(end)) : test_in(end));
    }
}

static void simplify_nodes(Builder *builder, Block *block) {
    bool keeps_lock = false;
    for (Node *node = block_take_nodes(block), *next; node; node = next) {
        next = node->next;
        bool is_dropped =
            node->operation == IR_LOCK ? keeps_lock : node->operation == IR_UNLOCK && relocks(node);
        if (node->operation == IR_LOCK || node->operation == IR_UNLOCK)
            keeps_lock = is_dropped && node->operation == IR_UNLOCK;
        if (!is_dropped && !simplify_node(builder, node)) block_append(block, node);
    }
}

bool simplify(Compilation *compilation) {
    Graph *graph = &compilation->graph;
    Builder builder = start_builder(compilation);
    bool has_lost_paths = false;
    for (uint32_t i = 0; i < graph->blocks.count; i++) {
        Block *block = graph->blocks.items[i];
        if (!(block->is_placed = i == 0 || block_find_dominator(block))) continue;
        enter_block(&builder, block);
        simplify_nodes(&builder, block);
        uint32_t successor_count = block->successor_count;
        simplify_end(&builder, block);
        has_lost_paths |= block->successor_count < successor_count;
        block->scratch =
            memcpy(ARENA_NEW(builder.arena, Memory, 1), &builder.numbering.memory, sizeof(Memory));
    }
    (has_lost_paths ? graph_settle : graph_clean_up)(graph);
    return true;
}
