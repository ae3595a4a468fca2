// Moving out of loops what is the same in each iteration, and the loads of what the last iteration stored.
//
// A load does not name the checks that make it safe. But an invariant load can rely only on tests of
// invariants, so it may move unless each path to it passes such a test that stays in the loop.
#include "jit/passes/loops.h"

#include <stdlib.h>

#define CARRIED_LIMIT 4 // each takes a register

typedef struct {
    Loop *loop;
    int carried_count;
    uint32_t written;
    uint64_t *ends_after_test; // by block id
    uint64_t *is_steady;       // by node id: stays in the loop, but may stand for an invariant
} Mover;

static bool is_steady(const Mover *mover, const Node *value) {
    return is_invariant(mover->loop, value) || bit_test(mover->is_steady, value->id);
}

static void note_staying(Mover *mover, const Node *node) {
    bool follows_from_inputs = node->operation == IR_LOAD ? node->alias == ALIAS_IMMUTABLE
                                                          : node->operation == IR_PHI || node_is_pure(node);
    for (int i = 0; i < node->input_count && follows_from_inputs; i++)
        follows_from_inputs = is_steady(mover, node->inputs[i]);
    if (follows_from_inputs) bit_set(mover->is_steady, node->id);
}

// Being an instance of any class says that an object is not null.
static bool tests_invariants(const Mover *mover, const Node *test) {
    return is_steady(mover, test->inputs[0]) &&
           (test->operation == IR_SWITCH || test->comparison >= IS_INSTANCE ||
            is_steady(mover, test->inputs[1]));
}

static bool starts_after_test(const Mover *mover, const Block *block) {
    if (block == mover->loop->header) return false;
    const Node *above = block->dominator->end;
    if (block->predecessors.count == 1 && above->input_count > 0 && tests_invariants(mover, above))
        return true;
    for (uint32_t i = 0; i < (block->is_loop_header ? 1 : block->predecessors.count); i++)
        if (!bit_test(mover->ends_after_test, block->predecessors.items[i]->id)) return false;
    return true;
}

static bool has_invariant_inputs(const Loop *loop, const Node *node) {
    for (int i = 0; i < node->input_count; i++)
        if (!is_invariant(loop, node->inputs[i])) return false;
    return true;
}

static bool can_move(const Mover *mover, const Node *node, bool follows_test) {
    if (!has_invariant_inputs(mover->loop, node)) return false;
    switch (node->operation) {
    case IR_GUARD: return !follows_test && mover->loop->may_speculate;
    case IR_LOAD:
        // A string's chars are read from its bytes with no check of their own.
        if (node->access == KIND_CHAR && node->alias == element_alias(KIND_BYTE)) return false;
        return !follows_test && node->alias <= ALIAS_IMMUTABLE &&
               !(mover->written & aliases_overlapping(node->alias));
    case IR_DIV ... IR_UNSIGNED_REM:
    case IR_TEST:
    case IR_SELECT: return !follows_test;
    default: return node_is_pure(node);
    }
}

static bool is_same_value(const Node *a, const Node *b) {
    if (a->operation == IR_OBJECT && b->operation == IR_OBJECT) return a->slot == b->slot;
    return a == b || (node_is_constant(a) && node_is_number(b, a->number));
}

// The store that each iteration makes to the load's place, if nothing else in the loop may write there.
// `rest` is what follows the load in its block, which holds only what came before.
static const Node *only_later_store(const Loop *loop, const Node *load, const Node *rest) {
    const Node *found = NULL;
    for (uint32_t i = 0; i < loop->body.count; i++) {
        const Block *block = loop->body.blocks[i];
        const Node *lists[] = {block->first, block == load->block ? rest : NULL};
        for (int list = 0; list < 2; list++) {
            for (const Node *node = lists[list]; node; node = node->next) {
                if (!(aliases_written_by(node) & aliases_overlapping(load->alias))) continue;
                if (node->operation != IR_STORE || node->alias != load->alias || node->shift != load->shift ||
                    !is_same_value(node->inputs[1], load->inputs[1]))
                    return NULL;
                if (llabs(node->number - load->number) >=
                    kind_info[(node->number < load->number ? node : load)->access].bytes)
                    continue;
                if (found || node->number != load->number || node->access != load->access ||
                    !is_same_value(node->inputs[0], load->inputs[0]) ||
                    !(list == 1 || block->id > load->block->id) || !runs_in_each_iteration(loop, block))
                    return NULL;
                found = node;
            }
        }
    }
    return found;
}

// Replaces a load by a phi of what is there at first and what is stored.
static bool carry(Mover *mover, Node *load, const Node *rest) {
    Loop *loop = mover->loop;
    if (load->operation != IR_LOAD || load->alias >= ALIAS_COUNT || load->access != load->kind ||
        mover->carried_count == CARRIED_LIMIT || !has_invariant_inputs(loop, load) || has_inner_loop(loop))
        return false;
    const Node *store = only_later_store(loop, load, rest);
    if (!store) return false;
    Node *phi = load->replacement =
        node_new(loop->graph, IR_PHI, load->kind, (int)loop->header->predecessors.count);
    block_append(loop->preheader, phi->inputs[0] = node_copy(loop->graph, load));
    phi->inputs[0]->replacement = NULL;
    for (int i = 1; i < phi->input_count; i++) phi->inputs[i] = store->inputs[2];
    block_add_phi(loop->header, phi);
    mover->carried_count++;
    return loop->has_changed = true;
}

static void move_out_of_block(Mover *mover, Block *block) {
    Loop *loop = mover->loop;
    bool follows_test = starts_after_test(mover, block), is_worthwhile = runs_often(loop, block);
    for (const Node *phi = block->phis; phi && !block->is_loop_header; phi = phi->next)
        note_staying(mover, phi);
    for (Node *node = block_take_nodes(block), *next; node; node = next) {
        next = node->next;
        if (!is_worthwhile || !can_move(mover, node, follows_test)) {
            if (!is_worthwhile || follows_test || !carry(mover, node, next)) block_append(block, node);
            note_staying(mover, node);
            follows_test |= node->operation == IR_GUARD && tests_invariants(mover, node);
        } else if (node->operation == IR_GUARD) {
            guard_before_loop(loop, node);
        } else {
            block_append(loop->preheader, node);
            loop->has_changed = true;
        }
    }
    if (follows_test) bit_set(mover->ends_after_test, block->id);
}

static bool move_out_of_loop(Loop *loop) {
    Graph *graph = loop->graph;
    Mover mover = {loop, 0, aliases_written_in(loop->body),
                   ARENA_NEW(&graph->scratch, uint64_t, bit_words(graph->blocks.count)),
                   ARENA_NEW(&graph->scratch, uint64_t, bit_words(graph->node_count))};
    for (uint32_t i = 0; i < loop->body.count; i++) move_out_of_block(&mover, loop->body.blocks[i]);
    if (mover.carried_count > 0) graph_clean_up(graph);
    return loop->has_changed;
}

bool move_invariants(Compilation *compilation) { return for_each_loop(compilation, move_out_of_loop); }
