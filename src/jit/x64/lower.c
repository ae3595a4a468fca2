// Fits the graph to the instruction set: one instruction may be a load and its null check, its widening, its
// index's constant, and the operation that uses it. Afterwards the graph is good only for the back end.
#include "jit/x64/backend.h"

#include "jit/passes/passes.h"

// A null reference plus a smaller offset than this is sure to fault.
#define TRAP_OFFSET_LIMIT 4096
#define INDEX_OFFSET_LIMIT 4096

static bool can_trap_for(const Node *access, const Node *object) {
    return access && node_loads_or_stores(access) && access->inputs[0] == object &&
           node_is_number(access->inputs[1], 0) && (uint64_t)access->number < TRAP_OFFSET_LIMIT;
}

static bool is_null_check(const Node *node) {
    return node && node->operation == IR_GUARD && node->comparison == IS_NOT_EQUAL &&
           node->inputs[0]->kind == KIND_REFERENCE && node_is_number(node->inputs[1], 0) &&
           !(node->flags & NODE_EXPLICIT);
}

// A cast lets null pass, so the null check after it may as well come first, as its load of the class.
static void check_null_in_cast(Graph *graph, Node **link) {
    Node *cast = *link, *check = cast->next;
    if (cast->operation != IR_GUARD || cast->comparison != IS_CASTABLE || cast->flags & NODE_NON_NULL ||
        !is_null_check(check) || check->inputs[0] != cast->inputs[0])
        return;
    *link = check;
    cast->next = check->next;
    check->next = cast;
    check->operation = IR_LOAD;
    check->flags = NODE_TRAPS | NODE_FUSED;
    cast->flags |= NODE_NON_NULL;
    cast->inputs = memcpy(ARENA_NEW(graph->arena, Node *, 3), cast->inputs, 2 * sizeof(Node *));
    cast->inputs[cast->input_count++] = check;
}

// A null check costs nothing if the next access can fault in its place, and otherwise one load.
static void fold_null_checks(Graph *graph, Block *block) {
    for (Node **link = &block->first; *link; link = &(*link)->next) {
        check_null_in_cast(graph, link);
        Node *guard = *link;
        if (!is_null_check(guard)) continue;
        if (can_trap_for(guard->next, guard->inputs[0])) {
            *link = guard->next;
            (*link)->state = guard->state;
            (*link)->flags |= NODE_TRAPS;
        } else if (guard->number == REASON_NULL_POINTER) {
            guard->flags |= NODE_TRAPS;
        }
    }
}

// An index is used as an unsigned number, so its constant can go into the address only if the rest is not
// negative. That is so of whatever has been an index before.
static void fold_index_constants(const Block *block) {
    for (Node *node = block->first; node; node = node->next) {
        if (!node_loads_or_stores(node) || node->alias >= ALIAS_FIRST_FIELD || node_floats(node->inputs[1]))
            continue;
        Node *index = node->inputs[1];
        index->scratch = (void *)block;
        if (index->operation != IR_ADD || !node_is_constant(index->inputs[1])) continue;
        Node *rest = index->inputs[0];
        int64_t constant = index->inputs[1]->number;
        bool is_natural =
            rest->flags & NODE_NON_NEGATIVE || (rest->scratch && block_dominates(rest->scratch, block));
        if (!is_natural || constant < -INDEX_OFFSET_LIMIT || constant > INDEX_OFFSET_LIMIT) continue;
        node->inputs[1] = rest;
        node->number += constant * (1 << node->shift);
    }
}

static void count_use(Node **use, void *counts) {
    uint8_t *count = (uint8_t *)counts + (*use)->id;
    *count += *count < 2;
}

// By id: 0, 1, or 2 for more.
static uint8_t *count_uses(Graph *graph) {
    uint8_t *counts = ARENA_NEW(&graph->scratch, uint8_t, graph->node_count);
    graph->visit++;
    for (uint32_t i = 0; i < graph->blocks.count; i++) {
        const Block *block = graph->blocks.items[i];
        Node *const lists[] = {block->phis, block->first, block->end};
        for (size_t list = 0; list < COUNT_OF(lists); list++) {
            for (Node *node = lists[list]; node; node = node->next) {
                for (int j = 0; j < node->input_count; j++) count_use(&node->inputs[j], counts);
                for (State *state = node->state; state && state->visit != graph->visit;
                     state = state->caller) {
                    state->visit = graph->visit;
                    frame_visit_values(state, count_use, counts);
                }
            }
        }
    }
    return counts;
}

static bool is_used_once(const Node *load, const uint8_t *counts) {
    return load->operation == IR_LOAD && counts[load->id] == 1;
}

// Native memory has no base, so the sum that is its address can give the address mode one, and a scale.
static void fold_native_addresses(const Block *block, const uint8_t *counts) {
    for (Node *node = block->first; node; node = node->next) {
        if (!node_loads_or_stores(node) || !node_is_number(node->inputs[0], 0) ||
            node->access == KIND_REFERENCE)
            continue;
        const Node *sum = node->inputs[1];
        if (sum->operation != IR_ADD || sum->kind != KIND_LONG || node->shift || counts[sum->id] > 1 ||
            node_floats(sum->inputs[0]) || node_floats(sum->inputs[1]))
            continue;
        int side = sum->inputs[0]->operation != IR_SHL;
        Node *index = sum->inputs[side];
        if (index->operation == IR_SHL && node_is_constant(index->inputs[1]) &&
            (uint64_t)index->inputs[1]->number <= 3) {
            node->shift = (uint8_t)index->inputs[1]->number;
            index = index->inputs[0];
        }
        node->inputs[0] = sum->inputs[!side];
        node->inputs[1] = index;
    }
}

static void fold_widening(const Block *block, const uint8_t *counts) {
    for (Node *node = block->first; node; node = node->next) {
        if (node->input_count == 0 || !is_used_once(node->inputs[0], counts)) continue;
        Node *load = node->inputs[0];
        if (node->operation == IR_CONVERT && node->kind == KIND_LONG && load->kind == KIND_INT)
            load->kind = KIND_LONG;
        else if (node->operation == IR_AND && load->access == KIND_BYTE &&
                 node_is_number(node->inputs[1], UINT8_MAX))
            load->access = KIND_BOOLEAN;
        else if (node->operation == IR_AND && load->access == KIND_SHORT &&
                 node_is_number(node->inputs[1], UINT16_MAX))
            load->access = KIND_CHAR;
        else
            continue;
        node->replacement = load;
    }
}

static bool takes_memory_operand(const Node *user, const Node *load) {
    Operation operation = user->operation;
    bool tests = (operation == IR_GUARD || operation == IR_BRANCH) && user->comparison < IS_DISJOINT &&
                 !(user->flags & NODE_TRAPS) && !kind_is_floating(load->kind);
    bool computes = (operation >= IR_ADD && operation <= IR_MUL) ||
                    (operation >= IR_AND && operation <= IR_XOR) ||
                    (operation == IR_DIV && kind_is_floating(load->kind));
    if (!tests && !computes) return false;
    if (user->inputs[1] == load) return !node_floats(user->inputs[0]);
    bool may_swap = tests ? operation == IR_BRANCH || user->number != REASON_INDEX
                          : operation_flags[operation] & IR_COMMUTES;
    return may_swap && user->inputs[0] == load && !node_floats(user->inputs[1]);
}

static void fuse_loads(const Block *block, const uint8_t *counts) {
    for (Node *load = block->first; load; load = load->next) {
        Node *user = load->next ? load->next : block->end;
        // The fault handler knows only plain moves from mapped files.
        if (!is_used_once(load, counts) || load->access != load->kind || load->alias > ALIAS_IMMUTABLE ||
            !takes_memory_operand(user, load))
            continue;
        load->flags |= NODE_FUSED;
        if (user->inputs[1] == load) continue;
        user->inputs[0] = user->inputs[1];
        user->inputs[1] = load;
        user->comparison = comparison_swapped[user->comparison];
    }
}

void lower_graph(Compilation *compilation) {
    Graph *graph = &compilation->graph;
    Block **blocks = graph->blocks.items;
    bool is_thorough = compilation->gear == GEAR_FULL && !graph->has_irreducible_loop;
    if (is_thorough) {
        const uint8_t *counts = count_uses(graph);
        for (uint32_t i = 0; i < graph->blocks.count; i++) {
            fold_index_constants(blocks[i]);
            fold_native_addresses(blocks[i], counts);
            fold_widening(blocks[i], counts);
        }
        graph_clean_up(graph);
    }
    for (uint32_t i = 0; i < graph->blocks.count; i++) fold_null_checks(graph, blocks[i]);
    if (!is_thorough) return;
    const uint8_t *counts = count_uses(graph);
    for (uint32_t i = 0; i < graph->blocks.count; i++) fuse_loads(blocks[i], counts);
}
