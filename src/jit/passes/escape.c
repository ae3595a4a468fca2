// Escape analysis and scalar replacement.
//
// An object that is only read, written, locked and named in frame states need not exist: each field becomes
// an SSA value, and the states say how to make the object if the frame is ever deoptimized. Paths that never
// ran are such states, so an object may well escape on them.
#include "jit/passes/passes.h"

#define ARRAY_LENGTH_LIMIT_FOR_REMOVAL 16
// Each block keeps a value for each field of all candidates.
#define FIELD_LIMIT 400

typedef struct {
    Node *allocation;
    Node *name; // in states
    VECTOR(struct VirtualField) fields;
    uint32_t first; // in a block's values: its lock count, then its fields
    bool escapes;
} Candidate;

typedef struct {
    Compilation *compilation;
    Graph *graph;
    VECTOR(Candidate *) candidates;
    uint32_t value_count;
    Node **values;     // at the current node
    NodeVector counts; // one constant for each lock count, so that equal counts are one node
    State *state;      // the current node's, once it has its own
    Node *node;
} Analysis;

static Candidate *candidate_of(const Node *node) {
    Candidate *candidate =
        node->operation == IR_NEW || node->operation == IR_NEW_ARRAY ? node->scratch : NULL;
    return candidate && !candidate->escapes ? candidate : NULL;
}

static uint32_t field_number(const Candidate *candidate, const Node *access) {
    uint32_t number = 0;
    while (number < candidate->fields.count && candidate->fields.items[number].offset != access->number)
        number++;
    return number;
}

static bool is_within(const Node *allocation, const Node *access) {
    const Class *type = node_pointer(allocation->inputs[0]);
    if (!class_is_array(type))
        return access->number >= (int64_t)sizeof(Object) && access->number < type->instance_size;
    int64_t index = (access->number - type->instance_size) >> type->element_shift;
    return index >= 0 && index < allocation->inputs[1]->number && access->access == type->element_kind;
}

static bool add_access(Analysis *analysis, Candidate *candidate, const Node *access) {
    if (access->flags & (NODE_CLASS | NODE_LENGTH)) return true;
    if (access->alias > ALIAS_IMMUTABLE || !node_is_number(access->inputs[1], 0) ||
        !is_within(candidate->allocation, access))
        return false;
    uint32_t number = field_number(candidate, access);
    if (number == candidate->fields.count)
        VECTOR_PUSH(analysis->graph->arena, &candidate->fields,
                    (struct VirtualField){(uint32_t)access->number, access->access});
    return candidate->fields.items[number].kind == access->access;
}

static bool is_decidable(const Node *test, int position) {
    // No other value can be an object that goes nowhere.
    if (test->comparison <= IS_NOT_EQUAL) return true;
    if (position != 0 || !node_is_constant(test->inputs[1])) return false;
    // A failed cast needs the object for its message.
    return test->operation != IR_GUARD ||
           class_is_subtype(node_pointer(test->inputs[0]->inputs[0]), node_pointer(test->inputs[1]));
}

static bool is_harmless_use(Analysis *analysis, Candidate *candidate, const Node *user, int position) {
    switch (user->operation) {
    case IR_LOAD:
    case IR_STORE: return position == 0 && add_access(analysis, candidate, user);
    case IR_LOCK:
    case IR_UNLOCK:
    case IR_KEEP_ALIVE: return true;
    default:
        return operation_flags[user->operation] & IR_TESTS && position < 2 && is_decidable(user, position);
    }
}

static void examine(Analysis *analysis, Node *node) {
    for (int i = 0; i < node->input_count; i++) {
        Candidate *candidate = candidate_of(node->inputs[i]);
        if (candidate && !is_harmless_use(analysis, candidate, node, i)) candidate->escapes = true;
    }
}

static bool may_be_removed(const Node *node) {
    if ((node->operation != IR_NEW && node->operation != IR_NEW_ARRAY) || node->flags & NODE_EFFECT ||
        !node_is_constant(node->inputs[0]))
        return false;
    const Class *type = node_pointer(node->inputs[0]);
    return node->operation == IR_NEW ? type->layout == LAYOUT_INSTANCE
                                     : node->inputs[1]->number <= ARRAY_LENGTH_LIMIT_FOR_REMOVAL;
}

static bool find_candidates(Analysis *analysis) {
    Graph *graph = analysis->graph;
    for (uint32_t i = 0; i < graph->blocks.count; i++) {
        Block *block = graph->blocks.items[i];
        for (Node *node = block->first; node; node = node->next) {
            examine(analysis, node);
            if (!may_be_removed(node)) continue;
            Candidate *candidate = node->scratch = ARENA_NEW(graph->arena, Candidate, 1);
            candidate->allocation = node;
            VECTOR_PUSH(graph->arena, &analysis->candidates, candidate);
        }
        examine(analysis, block->end);
    }
    for (uint32_t i = 0; i < graph->blocks.count; i++)
        for (Node *phi = graph->blocks.items[i]->phis; phi; phi = phi->next) examine(analysis, phi);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < analysis->candidates.count; i++) {
        Candidate *candidate = analysis->candidates.items[i];
        if (candidate->escapes || analysis->value_count + candidate->fields.count > FIELD_LIMIT) {
            candidate->allocation->scratch = NULL;
            continue;
        }
        candidate->name = node_new(graph, IR_VIRTUAL, KIND_REFERENCE, 0);
        candidate->first = analysis->value_count;
        analysis->value_count += 1 + candidate->fields.count;
        analysis->candidates.items[kept++] = candidate;
    }
    analysis->candidates.count = kept;
    return kept > 0;
}

static Node *lock_count(Analysis *analysis, int64_t count) {
    if (count < 0) compilation_fail(analysis->compilation, "unbalanced locks");
    while (analysis->counts.count <= count)
        VECTOR_PUSH(analysis->graph->arena, &analysis->counts,
                    node_constant(analysis->graph, KIND_INT, analysis->counts.count));
    return analysis->counts.items[count];
}

static Node **values_after(const Block *block) { return block->scratch; }

// A loop's phis get the inputs from its backward jumps when all blocks are done; `number` says of which
// value.
static void merge_value(Analysis *analysis, Block *block, uint32_t index, bool is_lock_count) {
    Block **predecessors = block->predecessors.items;
    bool differs = block->is_loop_header && !is_lock_count;
    for (uint32_t i = 1; i < block->predecessors.count && !block->is_loop_header; i++)
        differs |= values_after(predecessors[i])[index] != analysis->values[index];
    if (!differs) return;
    if (is_lock_count) compilation_fail(analysis->compilation, "unbalanced locks");
    Node *phi =
        node_new(analysis->graph, IR_PHI, analysis->values[index]->kind, (int)block->predecessors.count);
    phi->number = index + 1;
    block_add_phi(block, phi);
    analysis->values[index] = phi;
}

static void enter_block(Analysis *analysis, Block *block) {
    analysis->values = block->scratch = ARENA_NEW(analysis->graph->arena, Node *, analysis->value_count);
    if (!block->dominator) return;
    memcpy(analysis->values, values_after(block->predecessors.items[0]),
           analysis->value_count * sizeof(Node *));
    for (uint32_t i = 0; i < analysis->candidates.count && block->predecessors.count > 1; i++) {
        const Candidate *candidate = analysis->candidates.items[i];
        if (!analysis->values[candidate->first] ||
            !block_dominates(candidate->allocation->block, block->dominator))
            continue;
        for (uint32_t field = 0; field <= candidate->fields.count; field++)
            merge_value(analysis, block, candidate->first + field, field == 0);
    }
}

static void describe_in_state(Node **use, void *context) {
    Analysis *analysis = context;
    const Candidate *candidate = candidate_of(*use);
    if (!candidate) return;
    if (!analysis->state) analysis->state = state_copy(analysis->graph, analysis->node->state);
    for (const VirtualObject *known = analysis->state->objects; known; known = known->next)
        if (known->name == candidate->name) return;
    const Node *allocation = candidate->allocation;
    VirtualObject *object = ARENA_NEW(analysis->graph->arena, VirtualObject, 1);
    *object = (VirtualObject){
        .name = candidate->name,
        .type = node_pointer(allocation->inputs[0]),
        .length = allocation->operation == IR_NEW_ARRAY ? (int32_t)allocation->inputs[1]->number : 0,
        .lock_count = (uint32_t)analysis->values[candidate->first]->number,
        .field_count = candidate->fields.count,
        .fields = candidate->fields.items,
        .values = ARENA_NEW(analysis->graph->arena, Node *, candidate->fields.count),
        .next = analysis->state->objects,
    };
    for (uint32_t i = 0; i < object->field_count; i++) {
        Node *value = analysis->values[candidate->first + 1 + i];
        object->values[i] = node_is_number(value, 0) ? NULL : value;
    }
    analysis->state->objects = object;
}

// A test of a removed object becomes a test of constants.
static void decide_test(Analysis *analysis, Node *test) {
    const Candidate *left = candidate_of(test->inputs[0]);
    if (!left && !candidate_of(test->inputs[1])) return;
    bool holds =
        test->comparison <= IS_NOT_EQUAL
            ? test->inputs[0] == test->inputs[1]
            : class_is_subtype(node_pointer(left->allocation->inputs[0]), node_pointer(test->inputs[1]));
    test->inputs[0] = test->inputs[1] = lock_count(analysis, 0);
    test->comparison = holds != (test->comparison & 1) ? IS_EQUAL : IS_NOT_EQUAL;
}

static bool always_holds(const Node *guard) {
    const Node *left = node_resolve(guard->inputs[0]), *right = node_resolve(guard->inputs[1]);
    if (!node_is_constant(left) || !node_is_constant(right) || kind_is_floating(left->kind)) return false;
    return (guard->comparison == IS_EQUAL && left->number == right->number) ||
           (guard->comparison == IS_BELOW && (uint64_t)left->number < (uint64_t)right->number);
}

// A store drops the high bits of a narrow field's value.
static Node *as_stored(Analysis *analysis, Node *store) {
    Node *value = store->inputs[2];
    if (store->access == kind_on_stack(store->access) || store->access == KIND_BOOLEAN ||
        value->access == store->access)
        return value;
    Node *narrowed = node_new(analysis->graph, IR_NARROW, KIND_INT, 1);
    narrowed->access = store->access;
    narrowed->inputs[0] = value;
    block_append(store->block, narrowed);
    return narrowed;
}

// False if the node is gone.
static bool replace_node(Analysis *analysis, Node *node) {
    Graph *graph = analysis->graph;
    if (operation_flags[node->operation] & IR_TESTS) decide_test(analysis, node);
    if (node->operation == IR_GUARD) return !always_holds(node);
    const Candidate *candidate = candidate_of(node)  ? candidate_of(node)
                                 : node->input_count ? candidate_of(node->inputs[0])
                                                     : NULL;
    if (!candidate) return true;
    Node **locks = &analysis->values[candidate->first], **fields = locks + 1;
    if (node == candidate->allocation) {
        *locks = lock_count(analysis, 0);
        for (uint32_t i = 0; i < candidate->fields.count; i++)
            fields[i] = node_constant(graph, kind_on_stack(candidate->fields.items[i].kind), 0);
    } else if (node->operation == IR_LOCK || node->operation == IR_UNLOCK) {
        *locks = lock_count(analysis, (*locks)->number + (node->operation == IR_LOCK ? 1 : -1));
    } else if (node->operation == IR_STORE) {
        fields[field_number(candidate, node)] = as_stored(analysis, node);
    } else if (node->flags & (NODE_CLASS | NODE_LENGTH)) {
        node->replacement = candidate->allocation->inputs[node->flags & NODE_LENGTH ? 1 : 0];
    } else if (node->operation == IR_LOAD) {
        node->replacement = fields[field_number(candidate, node)];
    }
    return false;
}

static void update_state(Analysis *analysis, Node *node) {
    if (!node->state) return;
    analysis->node = node;
    analysis->state = NULL;
    state_visit_values(node->state, describe_in_state, analysis);
    if (analysis->state) node->state = analysis->state;
}

static void replace_in_block(Analysis *analysis, Block *block) {
    enter_block(analysis, block);
    Node *node = block->first;
    block->first = block->last = NULL;
    for (Node *next; node; node = next) {
        next = node->next;
        if (!replace_node(analysis, node)) continue;
        update_state(analysis, node);
        block_append(block, node);
    }
    replace_node(analysis, block->end);
}

bool remove_allocations(Compilation *compilation) {
    Graph *graph = &compilation->graph;
    Analysis analysis = {.compilation = compilation, .graph = graph};
    if (!find_candidates(&analysis)) return false;
    for (uint32_t i = 0; i < graph->blocks.count; i++) replace_in_block(&analysis, graph->blocks.items[i]);
    for (uint32_t i = 0; i < graph->blocks.count; i++) {
        const Block *block = graph->blocks.items[i];
        for (Node *phi = block->phis; phi && phi->number; phi = phi->next) {
            for (int j = 0; j < phi->input_count; j++)
                phi->inputs[j] = values_after(block->predecessors.items[j])[phi->number - 1];
            phi->number = 0;
        }
    }
    for (uint32_t i = 0; i < analysis.candidates.count; i++)
        analysis.candidates.items[i]->allocation->replacement = analysis.candidates.items[i]->name;
    return true;
}
