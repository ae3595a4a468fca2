// The graph as text.
#include "jit/ir_text.h"

#include "jit/vector.h"
#include "thread/thread.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define AS_NAME(name, other) #name,
const char *const operation_names[] = {IR_OPERATIONS(AS_NAME) NULL};
const char *const comparison_names[] = {COMPARISONS(AS_NAME) NULL};
#undef AS_NAME

const char *const resume_names[] = {
    [RESUME_NEVER] = "throws",  [RESUME_AT_ENTRY] = "enters",  [RESUME_IN_PLACE] = "stays",
    [RESUME_BEFORE] = "before", [RESUME_AFTER_CALL] = "after", NULL};

const FlagName flag_names[] = {{"effect", NODE_EFFECT},
                               {"clobbers", NODE_CLOBBERS},
                               {"non_null", NODE_NON_NULL},
                               {"if_unordered", NODE_IF_UNORDERED},
                               {"traps", NODE_TRAPS},
                               {"explicit", NODE_EXPLICIT},
                               {"has_handler", NODE_HAS_HANDLER},
                               {"in_loop", NODE_LOOP_POLL},
                               {"length", NODE_LENGTH},
                               {"class", NODE_CLASS},
                               {"mirror", NODE_MIRROR},
                               {"exact", NODE_EXACT},
                               {"non_negative", NODE_NON_NEGATIVE},
                               {"fused", NODE_FUSED},
                               {0}};

AliasName alias_name(int alias) {
    static const AliasName wider[] = {{"immutable"}, {"arrays"}, {"any"}};
    if (alias >= ALIAS_COUNT) return wider[alias - ALIAS_IMMUTABLE];
    AliasName name;
    if (alias < ALIAS_FIRST_FIELD)
        snprintf(name.text, sizeof name.text, "%s[]", kind_info[KIND_BOOLEAN + alias].name);
    else
        snprintf(name.text, sizeof name.text, "field%d", alias - ALIAS_FIRST_FIELD);
    return name;
}

static bool is_access(const Node *node) {
    return node->operation >= IR_LOAD && node->operation <= IR_COMPARE_EXCHANGE;
}

Kind usual_access(const Node *node) {
    return node->operation == IR_STORE ? node->inputs[2]->kind : is_access(node) ? node->kind : KIND_NONE;
}

static void print_word(const char *name, FILE *out) {
    for (; *name; name++) fputc(tolower(*name), out);
}

// With no more digits than it takes to read back.
static void print_floating(double value, Kind kind, FILE *out) {
    char text[320];
    int digits = 6;
    do snprintf(text, sizeof text, "%.*g", digits++, value);
    while (!isnan(value) && (kind == KIND_FLOAT ? strtof(text, NULL) : strtod(text, NULL)) != value);
    fprintf(out, " %s%c", text, kind == KIND_FLOAT ? 'F' : 'D');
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
            print_floating(node->kind == KIND_FLOAT ? bits.as_float : bits.as_double, node->kind, out);
        else
            fprintf(out, " %" PRId64 "%s", node->number, node->kind == KIND_LONG ? "L" : "");
        break;
    case IR_OBJECT: fprintf(out, " <%s>", object_class(ref_decode(*node->slot))->name.bytes); break;
    case IR_THREAD: fputs(" thread", out); break;
    default: fprintf(out, " v%u", node->id);
    }
}

// Only its place tells a pointer to a class from another int.
static bool expects_class(const Node *node, int input) {
    if (node_tests(node))
        return input == 1 && (node->comparison >= IS_INSTANCE || node->inputs[0]->flags & NODE_CLASS);
    return input == 0 && (node_allocates(node) || node->operation == IR_INITIALIZE);
}

static void print_state(const State *top, FILE *out) {
    for (const State *state = top; state; state = state->caller) {
        fprintf(out, "  {%.*s %s @%d%s", TEXT_ARGUMENTS(method_name(state->scope->body->method)),
                resume_names[state->resume], state->bci, state->is_protected ? " protected" : "");
        if (state->count > 0 && state->values[0]) fputs(" locks", out);
        for (uint32_t i = 0; i < state->count; i++)
            if (i > 0 || state->values[i]) print_value(state->values[i], out);
        fputc('}', out);
    }
    for (const VirtualObject *object = top->objects; object; object = object->next) {
        if (object->name)
            fprintf(out, "  {v%u = %s", object->name->id, object->type ? object->type->name.bytes : "now");
        else
            fputs("  {relocks", out);
        for (uint32_t i = 0; i < object->field_count; i++) print_value(object->values[i], out);
        for (uint32_t i = 0; i < object->lock_count; i++) fputs(" locked", out);
        fputc('}', out);
    }
}

static void print_steps(const char *when, VectorSteps steps, FILE *out) {
    static const char *const names[] = {[LANES_BROADCAST] = "broadcast",
                                        [LANES_SEQUENCE] = "sequence",
                                        [LANES_COPY] = "copy",
                                        [LANES_EXPORT] = "export",
                                        [LANES_LOAD] = "load",
                                        [LANES_STORE] = "store",
                                        [LANES_CONVERT] = "convert",
                                        [LANES_MINIMUM] = "minimum",
                                        [LANES_MAXIMUM] = "maximum",
                                        [LANES_BLEND] = "blend",
                                        [LANES_MULTIPLY_HALVES] = "multiply_halves"};
    for (const VectorStep *step = steps.items; step < steps.items + steps.count; step++) {
        fprintf(out, "      %s ", when);
        if (step_has_result(step)) fprintf(out, "y%d = ", step->result);
        fprintf(out, "%s ", kind_info[step->kind].name);
        print_word(step->what == LANES_COMPUTE   ? operation_names[step->operation]
                   : step->what == LANES_COMPARE ? comparison_names[step->comparison]
                                                 : names[step->what],
                   out);
        for (size_t i = 0; i < COUNT_OF(step->inputs) && step->inputs[i] >= 0; i++)
            fprintf(out, " y%d", step->inputs[i]);
        if (step->what == LANES_LOAD || step->what == LANES_STORE)
            fprintf(out, " pointer%d #%d", step->pointer, step->offset);
        if (step->from && step->from != step->kind) fprintf(out, " as %s", kind_info[step->from].name);
        fputc('\n', out);
    }
}

static void print_details(const Node *node, FILE *out) {
    if (node->shift) fprintf(out, " <<%d", node->shift);
    if (node->operation == IR_GUARD || node->operation == IR_FAIL)
        fprintf(out, " (%s)", reason_explanations[node->number]);
    else if (is_access(node) && node->inputs[0]->operation == IR_THREAD &&
             node->number >= (int64_t)offsetof(Thread, arguments))
        fprintf(out, " #arguments+%" PRId64, node->number - (int64_t)offsetof(Thread, arguments));
    else if (node->number || node->operation == IR_PARAMETER)
        fprintf(out, " #%" PRId64, node->number);
    if (node->access != usual_access(node)) fprintf(out, " as %s", kind_info[node->access].name);
    if (is_access(node) || node->operation == IR_CALL_LEAF)
        fprintf(out, " in %s", alias_name(node->alias).text);
    for (const FlagName *flag = flag_names; flag->name; flag++)
        if (node->flags & flag->flag) fprintf(out, " %s", flag->name);
    if (node->operation == IR_LOAD && node->field)
        fprintf(out, " (%.*s)", TEXT_ARGUMENTS(field_name(node->field)));
    if (node->operation == IR_CALL && node->method)
        fprintf(out, " (%s.%.*s)", node->method->holder->name.bytes,
                TEXT_ARGUMENTS(method_name(node->method)));
    for (int64_t i = 0; node->operation == IR_SWITCH && i < node->number; i++)
        fprintf(out, " :%d", node->table[i]);
}

static void print_node(const Node *node, FILE *out) {
    fputs("    ", out);
    if (node->kind != KIND_VOID) fprintf(out, "v%u = %s ", node->id, kind_info[node->kind].name);
    print_word(operation_names[node->operation], out);
    if (node_tests(node)) {
        fputc(' ', out);
        print_word(comparison_names[node->comparison], out);
    }
    for (int i = 0; i < node->input_count; i++) {
        const Class *type = expects_class(node, i) ? node_pointer(node->inputs[i]) : NULL;
        type ? (void)fprintf(out, " &%s", type->name.bytes) : print_value(node->inputs[i], out);
    }
    print_details(node, out);
    if (node == node->block->end)
        for (uint32_t i = 0; i < node->block->successor_count; i++)
            fprintf(out, " b%u", node->block->successors[i]->id);
    if (node->state) print_state(node->state, out);
    fputc('\n', out);
    if (node->operation != IR_VECTOR_LOOP) return;
    fprintf(out, "      %d lanes\n", node->program->lane_count);
    print_steps("first", node->program->before, out);
    print_steps("each", node->program->body, out);
    print_steps("last", node->program->after, out);
}

void graph_print(const Graph *graph, FILE *out) {
    for (uint32_t i = 0; i < graph->blocks.count; i++) {
        const Block *block = graph->blocks.items[i];
        fprintf(out, "  b%u:%s%s%s", block->id, block->is_loop_header ? " loop" : "",
                block->is_cold ? " cold" : "", block->is_protected ? " protected" : "");
        for (uint32_t j = 0; j < block->predecessors.count; j++)
            fprintf(out, "%s b%u", j ? "" : " from", block->predecessors.items[j]->id);
        fprintf(out, " x%.3g\n", block->frequency);
        for (const Node *node = block->phis; node; node = node->next) print_node(node, out);
        for (const Node *node = block->first; node; node = node->next) print_node(node, out);
        print_node(block->end, out);
    }
}
