// The graph as text, and the check of its invariants.
#include "jit/ir.h"

#include <ctype.h>
#include <inttypes.h>

static const char *const operation_names[] = {
#define AS_NAME(name, other) #name,
    IR_OPERATIONS(AS_NAME)};
static const char *const comparison_names[] = {COMPARISONS(AS_NAME)};
#undef AS_NAME

static void print_word(const char *name, FILE *out) {
    for (; *name; name++) fputc(tolower(*name), out);
}

static void print_value(const Node *node, FILE *out) {
    if (!node) {
        fputs(" _", out);
        return;
    }
    Value bits = {.as_long = node->number};
    switch (node->operation) {
    case IR_CONSTANT:
        if (node->kind == KIND_REFERENCE)
            fputs(" null", out);
        else if (kind_is_floating(node->kind))
            fprintf(out, " %g", node->kind == KIND_FLOAT ? bits.as_float : bits.as_double);
        else
            fprintf(out, " %" PRId64, node->number);
        break;
    case IR_OBJECT: fprintf(out, " <%s>", object_class(ref_decode(*node->slot))->name.bytes); break;
    case IR_THREAD: fputs(" thread", out); break;
    default: fprintf(out, " v%u", node->id);
    }
}

static void print_state(const State *top, FILE *out) {
    for (const State *state = top; state; state = state->caller) {
        fprintf(out, "  {%.*s@%d", TEXT_ARGUMENTS(method_name(state->scope->body->method)), state->bci);
        for (uint32_t i = 0; i < state->count; i++)
            if (i > 0 || state->values[i]) print_value(state->values[i], out);
        fputc('}', out);
    }
    for (const VirtualObject *object = top->objects; object; object = object->next) {
        fprintf(out, "  {v%u = %s", object->name->id, object->type ? object->type->name.bytes : "now");
        for (uint32_t i = 0; i < object->field_count; i++) print_value(object->values[i], out);
        fputc('}', out);
    }
}

static void print_node(const Node *node, FILE *out) {
    fputs("    ", out);
    if (node->kind != KIND_VOID) fprintf(out, "v%u = %s ", node->id, kind_info[node->kind].name);
    print_word(operation_names[node->operation], out);
    if (operation_flags[node->operation] & IR_TESTS) {
        fputc(' ', out);
        print_word(comparison_names[node->comparison], out);
    }
    for (int i = 0; i < node->input_count; i++) print_value(node->inputs[i], out);
    if (node->shift) fprintf(out, " <<%d", node->shift);
    if (node->operation == IR_GUARD || node->operation == IR_FAIL)
        fprintf(out, " (%s)", reason_explanations[node->number]);
    else if (node->number || node->operation == IR_PARAMETER)
        fprintf(out, " #%" PRId64, node->number);
    if (node->operation == IR_LOAD && node->field)
        fprintf(out, " (%.*s)", TEXT_ARGUMENTS(field_name(node->field)));
    if (node->operation == IR_CALL && node->method)
        fprintf(out, " (%s.%.*s)", node->method->holder->name.bytes,
                TEXT_ARGUMENTS(method_name(node->method)));
    if (node == node->block->end)
        for (uint32_t i = 0; i < node->block->successor_count; i++)
            fprintf(out, " b%u", node->block->successors[i]->id);
    if (node->state) print_state(node->state, out);
    fputc('\n', out);
}

void graph_print(const Graph *graph, FILE *out) {
    for (uint32_t i = 0; i < graph->blocks.count; i++) {
        const Block *block = graph->blocks.items[i];
        fprintf(out, "  b%u:%s%s", block->id, block->is_loop_header ? " loop" : "",
                block->is_cold ? " cold" : "");
        for (uint32_t j = 0; j < block->predecessors.count; j++)
            fprintf(out, "%s b%u", j ? "" : " from", block->predecessors.items[j]->id);
        fprintf(out, " x%.3g\n", block->frequency);
        for (const Node *node = block->phis; node; node = node->next) print_node(node, out);
        for (const Node *node = block->first; node; node = node->next) print_node(node, out);
        print_node(block->end, out);
    }
}

typedef struct {
    const Graph *graph;
    const char *after;
    uint64_t *defined;
    const Block *block; // of the use
} Checker;

static void require(const Checker *checker, bool holds, const char *what, const Node *node) {
    if (holds) return;
    graph_print(checker->graph, stderr);
    fatal("after %s: %s (v%u in b%u)", checker->after, what, node->id, checker->block->id);
}

static void check_use(Node **use, void *context) {
    const Checker *checker = context;
    const Node *value = *use;
    if (node_floats(value)) return;
    require(checker, bit_test(checker->defined, value->id), "a value is used before it is defined", value);
    // Within irreducible loops the dominator tree says less than is true.
    if (checker->graph->has_irreducible_loop) return;
    require(checker, block_dominates(value->block, checker->block), "a definition does not dominate its use",
            value);
}

static void check_node(Checker *checker, const Node *node) {
    require(checker, node->block == checker->block, "a node names another block", node);
    for (int i = 0; i < node->input_count; i++) check_use(&node->inputs[i], checker);
    if (node->state) state_visit_values(node->state, check_use, checker);
    bit_set(checker->defined, node->id);
}

static void check_edge(Checker *checker, const Block *to) {
    const Block *from = checker->block;
    require(checker, from->successor_count == 1 || to->predecessors.count == 1, "an edge is critical",
            from->end);
    require(checker, to->id > from->id || to->is_loop_header, "a jump leads backwards", from->end);
    uint32_t index = 0;
    while (index < to->predecessors.count && to->predecessors.items[index] != from) index++;
    require(checker, index < to->predecessors.count, "a successor does not know its predecessor", from->end);
    for (const Node *phi = to->phis; phi; phi = phi->next) {
        require(checker, phi->input_count == to->predecessors.count, "a phi has the wrong number of inputs",
                phi);
        require(checker, phi->inputs[index]->kind == phi->kind, "a phi mixes kinds", phi);
        check_use(&phi->inputs[index], checker);
    }
}

void graph_check(const Graph *graph, const char *after) {
    Checker checker = {graph, after, ARENA_NEW(graph->arena, uint64_t, bit_words(graph->node_count)), NULL};
    for (uint32_t i = 0; i < graph->blocks.count; i++) {
        const Block *block = checker.block = graph->blocks.items[i];
        for (const Node *phi = block->phis; phi; phi = phi->next) bit_set(checker.defined, phi->id);
        for (const Node *node = block->first; node; node = node->next) check_node(&checker, node);
        check_node(&checker, block->end);
        for (uint32_t j = 0; j < block->successor_count; j++) check_edge(&checker, block->successors[j]);
    }
}
