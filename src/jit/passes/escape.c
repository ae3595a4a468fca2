// The walk over nodes. See escape.h.
#include "jit/passes/escape.h"

#include "model/known.h"

#define FIELD_LIMIT 24
#define WALK_LIMIT 8
// An object that escapes on most of its paths, and in many places, is best allocated where the program does.
#define PLACE_LIMIT 2
#define MOSTLY 0.9F

static int32_t length_of(const Node *allocation) {
    return allocation->operation == IR_NEW_ARRAY ? (int32_t)allocation->inputs[1]->number : 0;
}

static uint32_t count_fields(const Class *type) {
    uint32_t count = 0;
    for (; type; type = type->super)
        for (int i = 0; i < type->field_count; i++) count += !(type->fields[i].access & ACC_STATIC);
    return count;
}

static bool may_be_virtual(const Node *node) {
    if (!node_allocates(node) || node->flags & NODE_EFFECT || !node_is_constant(node->inputs[0]))
        return false;
    const Class *type = node_pointer(node->inputs[0]);
    return class_is_array(type) ? length_of(node) <= FIELD_LIMIT
                                : type->layout == LAYOUT_INSTANCE && count_fields(type) <= FIELD_LIMIT;
}

static void list_fields(Analysis *analysis, Tracked *object) {
    const Class *type = object->type;
    object->field_count = class_is_array(type) ? (uint32_t)length_of(object->allocation) : count_fields(type);
    struct VirtualField *field = object->fields =
        ARENA_NEW(analysis->graph->arena, struct VirtualField, object->field_count);
    for (uint32_t i = 0; i < object->field_count && class_is_array(type); i++)
        *field++ =
            (struct VirtualField){type->instance_size + (i << type->element_shift), type->element_kind};
    for (; type; type = type->super)
        for (int i = 0; i < type->field_count; i++)
            if (!(type->fields[i].access & ACC_STATIC))
                *field++ = (struct VirtualField){type->fields[i].offset, type->fields[i].kind};
}

// A use inside a loop comes again as long as the loop runs, unless the loop makes the value anew.
static uint32_t last_use_of(const Analysis *analysis, const Node *node) {
    uint32_t last = analysis->last_uses[node->id];
    for (uint32_t i = 0; i < analysis->loop_headers.count; i++) {
        const Block *header = analysis->loop_headers.items[i];
        if (header->id <= node->block->id || header->id > last) continue;
        for (uint32_t j = 1; j < header->predecessors.count; j++)
            last = MAXIMUM(last, header->predecessors.items[j]->id);
    }
    return last;
}

void replace(Analysis *analysis, Node *node, Node *value) {
    analysis->replacements[node->id] = value;
    Tracked *object = tracked_by(value);
    if (object) object->last_use = MAXIMUM(object->last_use, last_use_of(analysis, node));
}

Tracked *track(Analysis *analysis, Node *origin, const Node *allocation) {
    uint32_t limit = origin == allocation ? TRACKED_LIMIT - PHI_RESERVE : TRACKED_LIMIT;
    if (analysis->tracked.count >= limit || bit_test(analysis->is_left_alone, origin->id)) return NULL;
    Tracked *object = ARENA_NEW(analysis->arena, Tracked, 1);
    *object = (Tracked){.origin = origin,
                        .name = node_new(analysis->graph, IR_VIRTUAL, KIND_REFERENCE, 0),
                        .allocation = allocation,
                        .type = node_pointer(allocation->inputs[0]),
                        .index = analysis->tracked.count};
    object->name->scratch = object;
    list_fields(analysis, object);
    VECTOR_PUSH(analysis->arena, &analysis->tracked, object);
    replace(analysis, origin, object->name);
    return object;
}

void leave_alone(Analysis *analysis, const Tracked *object) {
    bit_set(analysis->is_left_alone, object->origin->id);
    analysis->has_learnt = true;
}

Contents *new_contents(Analysis *analysis, const Tracked *object, const Contents *like) {
    size_t size = sizeof(Contents) + object->field_count * sizeof(Node *);
    return like ? memcpy(arena_allocate_raw(analysis->arena, size), like, size)
                : arena_allocate(analysis->arena, size);
}

static Node *insert(Analysis *analysis, Block *block, Operation operation, Kind kind, Node *const *inputs,
                    int count) {
    Node *node = node_new(analysis->graph, operation, kind, count);
    memcpy(node->inputs, inputs, (size_t)count * sizeof(Node *));
    if (analysis->is_for_real) block_append(block, node);
    return node;
}

static Node *allocate_late(Analysis *analysis, Block *block, const Tracked *object,
                           const Contents *contents) {
    const Node *allocation = object->allocation;
    Node *inputs[] = {allocation->inputs[0],
                      allocation->operation == IR_BOX ? contents->values[0]
                                                      : allocation->inputs[allocation->input_count - 1],
                      allocation->inputs[allocation->input_count - 1]};
    Node *real =
        insert(analysis, block, allocation->operation, KIND_REFERENCE, inputs, allocation->input_count);
    real->flags = NODE_NON_NULL;
    real->state = ARENA_NEW(analysis->graph->arena, State, 1);
    *real->state =
        (State){.scope = allocation->state->scope, .bci = allocation->state->bci, .resume = RESUME_IN_PLACE};
    return real;
}

Node *make_real(Analysis *analysis, Block *block, Objects *objects, Node *value) {
    Tracked *object = tracked_by(value);
    if (!object) return value;
    const Contents *contents = objects->of[object->index];
    if (contents->real) return contents->real;
    // A late allocation has no frame state, so it can neither take a lock nor reach a handler if it fails.
    if (contents->lock_count > 0 || block->is_protected) leave_alone(analysis, object);
    object->real_frequency += block->frequency;
    object->real_count++;
    // What it holds comes first: stores into the very newest object need no barriers.
    if (!object->is_in_progress) {
        object->is_in_progress = true;
        for (uint32_t i = 0; i < object->field_count; i++)
            make_real(analysis, block, objects, contents->values[i]);
        object->is_in_progress = false;
        if (objects->of[object->index]->real) return objects->of[object->index]->real; // by way of a cycle
    }
    Contents *after = ARENA_NEW(analysis->arena, Contents, 1);
    after->real = allocate_late(analysis, block, object, contents);
    objects->of[object->index] = after;
    for (uint32_t i = 0; i < object->field_count && object->allocation->operation != IR_BOX; i++) {
        if (node_is_number(contents->values[i], 0)) continue;
        Node *inputs[] = {after->real, node_constant(analysis->graph, KIND_INT, 0),
                          make_real(analysis, block, objects, contents->values[i])};
        Node *store = insert(analysis, block, IR_STORE, KIND_VOID, inputs, COUNT_OF(inputs));
        store->access = object->fields[i].kind;
        store->number = object->fields[i].offset;
        store->alias = ALIAS_IMMUTABLE;
    }
    return after->real;
}

static bool start_object(Analysis *analysis, Node *allocation) {
    const Tracked *object = may_be_virtual(allocation) ? track(analysis, allocation, allocation) : NULL;
    if (!object) return false;
    Contents *contents = new_contents(analysis, object, NULL);
    for (uint32_t i = 0; i < object->field_count; i++)
        contents->values[i] = node_constant(analysis->graph, kind_on_stack(object->fields[i].kind), 0);
    if (allocation->operation == IR_BOX) contents->values[0] = replaced(analysis, allocation->inputs[1]);
    analysis->objects->of[object->index] = contents;
    return true;
}

static Contents *change(Analysis *analysis, const Tracked *object) {
    Contents *contents = new_contents(analysis, object, analysis->objects->of[object->index]);
    analysis->objects->of[object->index] = contents;
    return contents;
}

// A store drops the high bits of a narrow field's value.
static Node *as_stored(Analysis *analysis, const Node *store) {
    Node *value = replaced(analysis, store->inputs[2]);
    if (store->access == kind_on_stack(store->access) || store->access == KIND_BOOLEAN ||
        value->access == store->access)
        return value;
    Node *narrowed = insert(analysis, analysis->block, IR_NARROW, KIND_INT, &value, 1);
    narrowed->access = store->access;
    return narrowed;
}

// No other thread can read the field yet, and whatever publishes the object is a later store.
static void weaken_fence(const Analysis *analysis, Node *next) {
    if (analysis->is_for_real && next && next->operation == IR_FENCE && next->number == FENCE_OF_STORE)
        next->number = FENCE_ORDER;
}

static bool access_virtually(Analysis *analysis, const Tracked *object, Node *access) {
    if (access->flags & (NODE_CLASS | NODE_LENGTH)) {
        replace(analysis, access, object->allocation->inputs[access->flags & NODE_LENGTH ? 1 : 0]);
        return true;
    }
    uint32_t field = 0;
    while (field < object->field_count && object->fields[field].offset != access->number) field++;
    if (field == object->field_count || object->fields[field].kind != access->access ||
        !node_is_number(access->inputs[1], 0))
        return false;
    if (access->operation == IR_LOAD) {
        replace(analysis, access, analysis->objects->of[object->index]->values[field]);
        return true;
    }
    if (object->allocation->operation == IR_BOX) return false;
    change(analysis, object)->values[field] = as_stored(analysis, access);
    weaken_fence(analysis, access->next);
    return true;
}

static bool lock_virtually(Analysis *analysis, const Tracked *object, bool locks) {
    if (object->allocation->operation == IR_BOX ||
        (!locks && analysis->objects->of[object->index]->lock_count == 0))
        return false;
    change(analysis, object)->lock_count += locks ? 1 : (uint32_t)-1;
    return true;
}

// True if the node is not needed.
static bool run_virtually(Analysis *analysis, Node *node) {
    if (node_allocates(node)) return start_object(analysis, node);
    const Tracked *object =
        node->input_count ? virtual_object(analysis->objects, replaced(analysis, node->inputs[0])) : NULL;
    if (!object) return false;
    switch (node->operation) {
    case IR_LOAD:
    case IR_STORE: return access_virtually(analysis, object, node);
    case IR_LOCK:
    case IR_UNLOCK: return lock_virtually(analysis, object, node->operation == IR_LOCK);
    default: return node->operation == IR_KEEP_ALIVE;
    }
}

// Whether the even comparison of the test's pair holds: 1, 0, or -1 if that is not known.
static int decide(const Analysis *analysis, const Node *test) {
    const Node *left = replaced(analysis, test->inputs[0]), *right = replaced(analysis, test->inputs[1]);
    Comparison comparison = test->comparison & ~1U;
    if (node_is_constant(left) && node_is_constant(right) && !kind_is_floating(left->kind)) {
        if (comparison == IS_EQUAL) return left->number == right->number;
        return comparison == IS_BELOW ? (uint64_t)left->number < (uint64_t)right->number : -1;
    }
    if (left->operation == IR_OBJECT && comparison == IS_EQUAL && node_floats(right) && !tracked_by(right))
        return right->operation == IR_OBJECT && left->slot->bits == right->slot->bits;
    const Tracked *first = tracked_by(left), *second = tracked_by(right);
    if (first && comparison != IS_EQUAL)
        return node_is_constant(right) ? class_is_subtype(first->type, node_pointer(right)) : -1;
    if (first && node_is_constant(right)) return false;
    // Nothing else can be an object that has gone nowhere, unless that is a box out of a cache.
    const Tracked *object = virtual_object(analysis->objects, left)    ? first
                            : virtual_object(analysis->objects, right) ? second
                                                                       : NULL;
    return object && object->allocation->operation != IR_BOX ? left == right : -1;
}

// True if the node is not needed. Other tests that are decided become tests of constants.
static bool fold_test(Analysis *analysis, Node *test, int *first_input) {
    int outcome = decide(analysis, test);
    if (outcome < 0) return false;
    bool holds = outcome != (test->comparison & 1);
    if (test->operation == IR_GUARD) return holds;
    *first_input = 2;
    if (!analysis->is_for_real) return false;
    test->inputs[0] = test->inputs[1] = node_constant(analysis->graph, KIND_INT, 0);
    test->comparison = holds ? IS_EQUAL : IS_NOT_EQUAL;
    return false;
}

typedef struct {
    Analysis *analysis;
    const State *shared;
    State *own;
} Description;

static void describe(Node **use, void *context) {
    Description *description = context;
    Analysis *analysis = description->analysis;
    const Tracked *object = tracked_by(replaced(analysis, *use));
    if (!object) return;
    if (!description->own) description->own = state_copy(analysis->graph, description->shared);
    for (const VirtualObject *known = description->own->objects; known; known = known->next)
        if (known->name == object->name) return;
    const Contents *contents = analysis->objects->of[object->index];
    uint32_t count = contents->real ? 1 : object->field_count;
    VirtualObject *entry = ARENA_NEW(analysis->graph->arena, VirtualObject, 1);
    *entry = (VirtualObject){.name = object->name,
                             .type = contents->real ? NULL : object->type,
                             .length = length_of(object->allocation),
                             .is_box = object->allocation->operation == IR_BOX,
                             .lock_count = contents->lock_count,
                             .field_count = count,
                             .fields = object->fields,
                             .values = ARENA_NEW(analysis->graph->arena, Node *, count),
                             .next = description->own->objects};
    description->own->objects = entry;
    for (uint32_t i = 0; i < count; i++) {
        entry->values[i] = contents->real ? contents->real : contents->values[i];
        describe(&entry->values[i], description);
    }
}

// False if the node is gone.
static bool visit(Analysis *analysis, Node *node) {
    int first_input = 0;
    if (run_virtually(analysis, node) || (node_tests(node) && fold_test(analysis, node, &first_input)))
        return false;
    for (int i = first_input; i < node->input_count; i++) {
        Node *real =
            make_real(analysis, analysis->block, analysis->objects, replaced(analysis, node->inputs[i]));
        if (analysis->is_for_real) node->inputs[i] = real;
    }
    if (node->state && analysis->is_for_real) {
        Description description = {analysis, node->state, NULL};
        state_visit_values(node->state, describe, &description);
        if (description.own) node->state = description.own;
    }
    return true;
}

static void visit_block(Analysis *analysis, Block *block) {
    analysis->block = block;
    Objects *objects = analysis->objects = analysis->at_end[block->id];
    if (block->is_loop_header)
        enter_loop(analysis, block);
    else if (block->predecessors.count > 1)
        merge_objects(analysis, block);
    else
        *objects = block->dominator ? *analysis->at_end[block->predecessors.items[0]->id] : (Objects){0};
    Node *node = analysis->is_for_real ? block_take_nodes(block) : block->first;
    for (Node *next; node; node = next) {
        next = node->next;
        if (visit(analysis, node) && analysis->is_for_real) block_append(block, node);
    }
    visit(analysis, block->end);
    if (block->end->operation == IR_JUMP && block->successors[0]->id <= block->id) jump_back(analysis, block);
}

static void walk(Analysis *analysis) {
    const Graph *graph = analysis->graph;
    analysis->has_learnt = false;
    analysis->tracked.count = 0;
    memset(analysis->replacements, 0, analysis->original_count * sizeof(Node *));
    for (uint32_t i = 0; i < graph->blocks.count; i++) visit_block(analysis, graph->blocks.items[i]);
    for (uint32_t i = 0; i < analysis->tracked.count; i++) {
        const Tracked *object = analysis->tracked.items[i];
        if (object->real_count > PLACE_LIMIT &&
            object->real_frequency >= MOSTLY * object->origin->block->frequency)
            leave_alone(analysis, object);
    }
}

static void note_use(Node **use, void *context) {
    Analysis *analysis = context;
    uint32_t *last = &analysis->last_uses[(*use)->id];
    *last = MAXIMUM(*last, analysis->block->id);
}

static void find_last_uses(Analysis *analysis) {
    const Graph *graph = analysis->graph;
    for (uint32_t i = 0; i < graph->blocks.count; i++) {
        Block *block = graph->blocks.items[i];
        if (block->is_loop_header) VECTOR_PUSH(analysis->arena, &analysis->loop_headers, block);
        for (Node *phi = block->phis; phi; phi = phi->next) {
            for (int j = 0; j < phi->input_count; j++) {
                analysis->block = block->predecessors.items[j];
                note_use(&phi->inputs[j], analysis);
            }
        }
        analysis->block = block;
        for (Node *node = block->first; node; node = node->next) {
            for (int j = 0; j < node->input_count; j++) note_use(&node->inputs[j], analysis);
            if (node->state) state_visit_values(node->state, note_use, analysis);
        }
        for (int j = 0; j < block->end->input_count; j++) note_use(&block->end->inputs[j], analysis);
    }
}

static bool has_candidate(const Graph *graph) {
    for (uint32_t i = 0; i < graph->blocks.count; i++)
        for (const Node *node = graph->blocks.items[i]->first; node; node = node->next)
            if (may_be_virtual(node)) return true;
    return false;
}

static void publish_replacements(const Analysis *analysis, NodeVector nodes) {
    for (uint32_t i = 0; i < nodes.count; i++)
        nodes.items[i]->replacement = analysis->replacements[nodes.items[i]->id];
    for (uint32_t i = 0; i < analysis->tracked.count; i++) analysis->tracked.items[i]->name->scratch = NULL;
}

bool remove_allocations(Compilation *compilation) {
    Graph *graph = &compilation->graph;
    if (!has_candidate(graph)) return false;
    Arena *arena = &graph->scratch;
    uint32_t count = graph->node_count, block_count = graph->blocks.count;
    Analysis analysis = {.graph = graph,
                         .arena = arena,
                         .original_count = count,
                         .last_uses = ARENA_NEW(arena, uint32_t, count),
                         .is_left_alone = ARENA_NEW(arena, uint64_t, bit_words(count)),
                         .replacements = ARENA_NEW(arena, Node *, count),
                         .at_start = ARENA_NEW(arena, Objects *, block_count),
                         .at_end = ARENA_NEW(arena, Objects *, block_count)};
    for (uint32_t i = 0; i < block_count; i++)
        analysis.at_end[i] = arena_allocate_raw(arena, sizeof(Objects));
    find_last_uses(&analysis);
    int walks = 0;
    do walk(&analysis);
    while (analysis.has_learnt && ++walks < WALK_LIMIT);
    if (analysis.has_learnt || analysis.tracked.count == 0) return false;

    NodeVector replaced_nodes = {0};
    for (uint32_t i = 0; i < block_count; i++)
        for (int list = 0; list < 2; list++)
            for (Node *node = list ? graph->blocks.items[i]->first : graph->blocks.items[i]->phis; node;
                 node = node->next)
                if (analysis.replacements[node->id]) VECTOR_PUSH(arena, &replaced_nodes, node);
    analysis.is_for_real = true;
    walk(&analysis);
    publish_replacements(&analysis, replaced_nodes);
    graph_clean_up(graph);
    return true;
}
