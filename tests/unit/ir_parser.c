#include "ir_parser.h"

#include "jit/ir_text.h"
#include "jit/passes/surgery.h"
#include "model/known.h"

#include <ctype.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>

#include <cmocka.h>

enum { BLOCK_LIMIT = 64, LIST_LIMIT = 16 };

// --- Just enough of a program

static MetaArena metaspace;
static Class *classes[4];

static Class *new_class(const char *name, int field_count, Kind kind) {
    Class *type = metaspace_allocate(&metaspace, sizeof *type), *object = known_classes[KNOWN_Object];
    *type = (Class){.name = text_of(name),
                    .display = {narrow_pointer(object)},
                    .depth = object != NULL,
                    .super = object,
                    .shape = metaspace_allocate(&metaspace, sizeof(Shape)),
                    .state = CLASS_INITIALIZED,
                    .instance_size = 16,
                    .field_count = (uint16_t)field_count,
                    .fields = metaspace_allocate(&metaspace, (size_t)field_count * sizeof(Field))};
    type->display[type->depth] = narrow_pointer(type);
    for (int i = 0; i < field_count; i++)
        type->fields[i] = (Field){.holder = type, .offset = 8 + 4 * (uint32_t)i, .kind = kind, .bytes = 4};
    return type;
}

void ir_parser_initialize(void) {
    known_classes[KNOWN_Object] = new_class("Object", 0, KIND_NONE);
    classes[0] = new_class("Point", 2, KIND_INT);
    classes[1] = new_class("Holder", 1, KIND_REFERENCE);
    classes[2] = new_class("Integer", 1, KIND_INT);
    Class *ints = classes[3] = new_class("[I", 0, KIND_NONE);
    (ints->component = new_class("int", 0, KIND_NONE))->layout = LAYOUT_NONE;
    ints->shape = NULL;
    ints->layout = LAYOUT_PRIMITIVE_ARRAY;
    ints->element_kind = KIND_INT;
    ints->element_shift = 2;
    ints->instance_size = (uint32_t)array_base_offset(KIND_INT);
}

// Its name is the only constant of its class.
static MethodBody *new_method(Arena *arena, const char *name) {
    size_t length = strlen(name), entry = sizeof(Shape) + sizeof(uint32_t);
    Shape *shape = arena_allocate(arena, entry + 3 + length);
    shape->constants[0] = (uint32_t)entry;
    memcpy((char *)shape + entry, (uint8_t[]){CONSTANT_Utf8, 0, (uint8_t)length}, 3);
    memcpy((char *)shape + entry + 3, name, length);
    MethodBody *body = ARENA_NEW(arena, MethodBody, 1);
    Method *method = body->method = ARENA_NEW(arena, Method, 1);
    method->shape = ARENA_NEW(arena, MemberShape, 1);
    (method->holder = ARENA_NEW(arena, Class, 1))->shape = shape;
    return body;
}

// --- Words

typedef struct {
    Graph *graph;
    const char *line, *rest;
    char word[64]; // the next one; empty at the end of the line
    Node *nodes[FIRST_UNNAMED_NODE];
    NodeVector constants;
    Block *blocks[BLOCK_LIMIT];
} Parser;

static void require(const Parser *parser, bool holds) {
    if (!holds)
        fail_msg("cannot read '%s' in:\n%.*s", parser->word, (int)strcspn(parser->line, "\n"), parser->line);
}

// A brace is a word, and so is all between parentheses.
static void advance(Parser *parser) {
    const char *start = parser->rest + strspn(parser->rest, " ");
    size_t length = *start == '('                    ? strcspn(start, ")\n") + 1
                    : *start == '{' || *start == '}' ? 1
                                                     : strcspn(start, " }\n");
    snprintf(parser->word, sizeof parser->word, "%.*s", (int)length, start);
    parser->rest = start + length;
}

static bool take(Parser *parser, const char *word) {
    if (strcasecmp(parser->word, word) != 0) return false;
    advance(parser);
    return true;
}

static bool take_number(Parser *parser, const char *prefix, int64_t *number) {
    const char *digits = parser->word + strlen(prefix);
    if (strncmp(parser->word, prefix, strlen(prefix)) != 0 || !(isdigit(*digits) || *digits == '-'))
        return false;
    *number = strtoll(digits, NULL, 10);
    advance(parser);
    return true;
}

static uint8_t take_one_of(Parser *parser, const char *const *names) {
    uint8_t index = 0;
    while (names[index] && !take(parser, names[index])) index++;
    require(parser, names[index]);
    return index;
}

static Kind take_kind(Parser *parser) {
    Kind kind = KIND_BOOLEAN;
    while (kind < KIND_VOID && !take(parser, kind_info[kind].name)) kind++;
    require(parser, kind < KIND_VOID);
    return kind;
}

// --- Values. A node or block is made when it is first named, which may be before its own line.

static Node *take_name(Parser *parser) {
    int64_t id;
    if (!take_number(parser, "v", &id)) return NULL;
    require(parser, id >= 0 && id < FIRST_UNNAMED_NODE);
    if (!parser->nodes[id])
        (parser->nodes[id] = node_new(parser->graph, IR_PARAMETER, KIND_VOID, LIST_LIMIT))->id = (uint32_t)id;
    return parser->nodes[id];
}

static Block *take_block(Parser *parser) {
    int64_t id;
    if (!take_number(parser, "b", &id)) return NULL;
    require(parser, id >= 0 && id < BLOCK_LIMIT);
    if (!parser->blocks[id])
        (parser->blocks[id] = ARENA_NEW(parser->graph->arena, Block, 1))->id = (uint32_t)id;
    return parser->blocks[id];
}

// Equal constants are one node, as the front end leaves them.
static Node *take_as_constant(Parser *parser, Kind kind, Value value) {
    advance(parser);
    Node *made = node_constant(parser->graph, kind, value.as_long);
    for (uint32_t i = 0; i < parser->constants.count; i++)
        if (parser->constants.items[i]->kind == kind && parser->constants.items[i]->number == made->number)
            return parser->constants.items[i];
    VECTOR_PUSH(parser->graph->arena, &parser->constants, made);
    return made;
}

static Node *take_value(Parser *parser) {
    const char *word = parser->word;
    if (strcmp(word, "null") == 0) return take_as_constant(parser, KIND_REFERENCE, NO_VALUE);
    for (size_t i = 0; word[0] == '&' && i < COUNT_OF(classes); i++)
        if (strcmp(word + 1, classes[i]->name.bytes) == 0)
            return take_as_constant(parser, KIND_INT, value_long(narrow_pointer(classes[i])));
    if (!isdigit(word[0]) && word[0] != '-') return take_name(parser);
    switch (word[strlen(word) - 1]) {
    case 'F': return take_as_constant(parser, KIND_FLOAT, value_float(strtof(word, NULL)));
    case 'D': return take_as_constant(parser, KIND_DOUBLE, value_double(strtod(word, NULL)));
    case 'L': return take_as_constant(parser, KIND_LONG, value_long(strtoll(word, NULL, 10)));
    default: return take_as_constant(parser, KIND_INT, value_long(strtoll(word, NULL, 10)));
    }
}

// --- Lines

static Scope *take_scope(Parser *parser) {
    Graph *graph = parser->graph;
    uint32_t index = 0;
    while (index < graph->scopes.count &&
           !text_equal(method_name(graph->scopes.items[index]->body->method), text_of(parser->word)))
        index++;
    if (index == graph->scopes.count) {
        Scope *scope = ARENA_NEW(graph->arena, Scope, 1);
        *scope = (Scope){.body = new_method(graph->arena, parser->word), .index = (uint16_t)index};
        VECTOR_PUSH(graph->arena, &graph->scopes, scope);
    }
    advance(parser);
    return graph->scopes.items[index];
}

// With the states of its callers, which follow it.
static State *take_state(Parser *parser) {
    if (!take(parser, "{")) return NULL;
    State *state = arena_allocate(parser->graph->arena, sizeof *state + LIST_LIMIT * sizeof(Node *));
    state->scope = take_scope(parser);
    state->resume = take_one_of(parser, resume_names);
    int64_t bci = 0;
    require(parser, take_number(parser, "@", &bci));
    state->bci = (uint16_t)bci;
    state->is_protected = take(parser, "protected");
    state->count = state->resume >= RESUME_BEFORE && !take(parser, "locks");
    for (; !take(parser, "}"); state->count++)
        require(parser, state->count < LIST_LIMIT &&
                            (take(parser, "_") || (state->values[state->count] = take_value(parser))));
    if ((state->caller = take_state(parser))) state->scope->caller = state->caller->scope;
    return state;
}

static int64_t take_reason(Parser *parser) {
    int64_t reason = 0;
    for (char word[64]; reason <= REASON_NONE; reason++) {
        snprintf(word, sizeof word, "(%s)", reason_explanations[reason]);
        if (take(parser, word)) break;
    }
    require(parser, reason <= REASON_NONE);
    return reason;
}

static void take_details(Parser *parser, Node *node) {
    int64_t number;
    if (take_number(parser, "<<", &number)) node->shift = (uint8_t)number;
    if (node->operation == IR_GUARD || node->operation == IR_FAIL) node->number = take_reason(parser);
    take_number(parser, "#", &node->number);
    if (take(parser, "as")) node->access = take_kind(parser);
    if (take(parser, "in"))
        while (!take(parser, alias_name(node->alias).text)) require(parser, node->alias++ < ALIAS_ANY);
    for (const FlagName *flag = flag_names; flag->name; flag++)
        if (take(parser, flag->name)) node->flags |= flag->flag;
    if (node->operation != IR_SWITCH) return;
    uint16_t *table = ARENA_NEW(parser->graph->arena, uint16_t, (size_t)node->number);
    for (int64_t i = 0; i < node->number && take_number(parser, ":", &number); i++)
        table[i] = (uint16_t)number;
    node->table = table;
}

static void read_node(Parser *parser, Block *block) {
    Node *node = take_name(parser);
    if (node) {
        require(parser, !node->block && take(parser, "="));
        node->kind = take_kind(parser);
    } else {
        node = node_new(parser->graph, IR_PARAMETER, KIND_VOID, LIST_LIMIT);
    }
    node->block = block;
    node->operation = take_one_of(parser, operation_names);
    if (operation_flags[node->operation] & IR_TESTS) node->comparison = take_one_of(parser, comparison_names);
    for (node->input_count = 0;
         node->input_count < LIST_LIMIT && (node->inputs[node->input_count] = take_value(parser));)
        node->input_count++;
    node->access = usual_access(node);
    take_details(parser, node);
    if (node->operation >= IR_JUMP) {
        block->end = node;
        block->successors = ARENA_NEW(parser->graph->arena, Block *, LIST_LIMIT);
        while (block->successor_count < LIST_LIMIT &&
               (block->successors[block->successor_count] = take_block(parser)))
            block->successor_count++;
    } else if (node->operation == IR_PHI) {
        Node **link = &block->phis;
        while (*link) link = &(*link)->next;
        *link = node;
    } else {
        block_append(block, node);
    }
    node->state = take_state(parser);
}

static void read_block(Parser *parser, Block *block) {
    Graph *graph = parser->graph;
    require(parser, block->id == graph->blocks.count);
    VECTOR_PUSH(graph->arena, &graph->blocks, block);
    block->is_placed = true;
    block->is_loop_header = take(parser, "loop");
    block->is_cold = take(parser, "cold");
    block->is_protected = take(parser, "protected");
    if (take(parser, "from"))
        for (Block *from; (from = take_block(parser));) VECTOR_PUSH(graph->arena, &block->predecessors, from);
    require(parser, parser->word[0] == 'x');
    block->frequency = strtof(parser->word + 1, NULL);
    advance(parser);
    require(parser, block->id == 0 || block_find_dominator(block));
}

void parse_graph(Compilation *compilation, const char *text) {
    Graph *graph = &compilation->graph;
    *graph = (Graph){.arena = &compilation->arena, .node_count = FIRST_UNNAMED_NODE};
    compilation->body = new_method(graph->arena, "test");
    Parser parser = {.graph = graph, .rest = text};
    for (Block *block = NULL; *parser.rest; parser.rest++) {
        parser.line = parser.rest;
        advance(&parser);
        Block *next = take_block(&parser);
        require(&parser, next ? !block || block->end : block && !block->end);
        next ? read_block(&parser, block = next) : read_node(&parser, block);
        require(&parser, *parser.word == 0 && *parser.rest == '\n');
    }
}
