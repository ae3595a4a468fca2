// Puts a vector loop before each simple counted loop, which then does only the last few iterations.
//
// A simple loop counts by a power of two, has no check or branch left in it, goes through arrays and
// native memory one element at a time in one direction, and carries nothing round but counters, integer sums,
// products, bitwise folds, minima and maxima. Floating-point sums are left alone: their order matters.
#include "jit/passes/vectorize.h"

#include <stdlib.h>

#define MINIMUM_TRIP_COUNT 12
#define NODE_LIMIT 80
#define ACCESS_LIMIT 16
#define REDUCTION_LIMIT 4
#define OFFSET_LIMIT 4096
// Where the partial results go, after the scalars that came in.
#define FIRST_RESULT_SLOT 64

typedef struct {
    const Node *node;
    const Node *variable; // the index without its constant
    int64_t constant;     // in bytes, with the node's own
    int pointer;
} Access;

typedef struct {
    Node *phi;
    Operation operation; // IR_SELECT for a minimum or maximum
    int lanes;
} Reduction;

typedef struct {
    Vectorizer vectorizer;
    Counting counting;
    Access accesses[ACCESS_LIMIT];
    const Access *pointers[VECTOR_POINTER_LIMIT]; // the first access through each, whose index it includes
    Node *addresses[VECTOR_POINTER_LIMIT];
    Reduction reductions[REDUCTION_LIMIT];
    // Loads of one element, which have stayed in the loop because a store might hit that.
    Node *fixed_loads[ACCESS_LIMIT];
    int fixed_count, access_count, pointer_count, reduction_count;
} Plan;

static int size_of(const Node *access) { return kind_info[access->access].bytes; }

// Calls for nothing in a vector loop, which passes no safepoint.
static bool is_idle(const Node *node) {
    return node->operation == IR_POLL || node->operation == IR_KEEP_ALIVE;
}

static bool widens_sum(const Loop *loop, const Node *value) {
    return value->operation == IR_CONVERT && value->kind == KIND_LONG && !is_invariant(loop, value);
}

// Then it is cheap to tell when one of them will wrap around.
static bool widens_only_rising_sums(const Loop *loop, const Node *value) {
    if (is_invariant(loop, value) || value->operation == IR_PHI) return true;
    int64_t step = step_of(loop, value);
    if (widens_sum(loop, value) && (step <= 0 || step & (step - 1))) return false;
    return widens_only_rising_sums(loop, value->inputs[0]) &&
           (value->input_count == 1 || widens_only_rising_sums(loop, value->inputs[1]));
}

static bool reaches_next_element(const Loop *loop, const Node *node, bool descends) {
    int64_t step = step_of(loop, node->inputs[1]);
    if (descends && step != NO_STEP) step = -step;
    return (node->alias < ALIAS_FIRST_FIELD || node->alias == ALIAS_ARRAYS) &&
           node->access != KIND_REFERENCE && is_invariant(loop, node->inputs[0]) && step > 0 &&
           step << node->shift == size_of(node) && widens_only_rising_sums(loop, node->inputs[1]);
}

static bool may_share_pointer(const Access *first, const Access *second) {
    return first->node->inputs[0] == second->node->inputs[0] && first->variable == second->variable &&
           first->node->shift == second->node->shift;
}

static int64_t distance_from_pointer(const Plan *plan, const Access *access) {
    const Access *first = plan->pointers[access->pointer];
    return access->constant - (first->constant - first->node->number);
}

static bool add_access(Plan *plan, const Node *node, VectorStep *step) {
    const Loop *loop = plan->counting.loop;
    VectorProgram *program = plan->vectorizer.program;
    if (plan->access_count == 0) program->descends = step_of(loop, node->inputs[1]) < 0;
    if (plan->access_count == ACCESS_LIMIT || !reaches_next_element(loop, node, program->descends))
        return false;
    Access *access = &plan->accesses[plan->access_count++];
    const Node *index = node->inputs[1];
    *access = (Access){.node = node, .variable = index, .constant = node->number};
    if (index->operation == IR_ADD && node_is_constant(index->inputs[1]) &&
        index->inputs[1]->number > -OFFSET_LIMIT && index->inputs[1]->number < OFFSET_LIMIT) {
        access->variable = index->inputs[0];
        access->constant += index->inputs[1]->number * (1 << node->shift);
    }
    while (access->pointer < plan->pointer_count &&
           !may_share_pointer(plan->pointers[access->pointer], access))
        access->pointer++;
    if (access->pointer == VECTOR_POINTER_LIMIT) return false;
    if (access->pointer == plan->pointer_count) plan->pointers[plan->pointer_count++] = access;
    *step = (VectorStep){.what = node->operation == IR_LOAD ? LANES_LOAD : LANES_STORE,
                         .kind = lane_kind(&plan->vectorizer, kind_on_stack(node->access)),
                         .from = node->access,
                         .pointer = (uint8_t)access->pointer,
                         .offset = (int32_t)distance_from_pointer(plan, access)};
    return true;
}

// A string's chars have no check of their own, so they may not be read early.
static bool is_fixed_load(const Loop *loop, const Node *node) {
    return node->operation == IR_LOAD && node->alias < ALIAS_FIRST_FIELD &&
           !(node->access == KIND_CHAR && node->alias == element_alias(KIND_BYTE)) &&
           is_invariant(loop, node->inputs[0]) && is_invariant(loop, node->inputs[1]);
}

static bool translate_fixed_load(Plan *plan, const Node *load) {
    if (plan->fixed_count == ACCESS_LIMIT) return false;
    Node *early = plan->fixed_loads[plan->fixed_count++] = node_copy(plan->counting.loop->graph, load);
    int lanes = broadcast(&plan->vectorizer, early);
    remember_lanes(&plan->vectorizer, load, lanes);
    return lanes != NO_LANES;
}

static bool translate_access(Plan *plan, Node *node) {
    Vectorizer *vectorizer = &plan->vectorizer;
    if (is_fixed_load(vectorizer->loop, node)) return translate_fixed_load(plan, node);
    VectorStep step;
    if (!add_access(plan, node, &step)) return false;
    bool stores = node->operation == IR_STORE;
    int value = stores ? lanes_of(vectorizer, node->inputs[2]) : 0, size = kind_info[step.from].bytes;
    if (stores && size < kind_info[step.kind].bytes)
        value = compute_lanes(
            vectorizer, IR_AND, KIND_INT, value,
            lanes_of(vectorizer, node_constant(vectorizer->loop->graph, KIND_INT, (1 << 8 * size) - 1)));
    step.inputs[0] = (int16_t)value;
    int lanes = add_step(vectorizer, &vectorizer->program->body, step, stores);
    remember_lanes(vectorizer, node, lanes);
    return lanes != NO_LANES;
}

static bool depends_on(const Loop *loop, const Node *value, const Node *phi, int depth) {
    if (value == phi) return true;
    if (depth == 0 || is_invariant(loop, value) || !node_is_pure(value)) return false;
    for (int i = 0; i < value->input_count; i++)
        if (depends_on(loop, value->inputs[i], phi, depth - 1)) return true;
    return false;
}

// Each lane folds its own share. All else goes through lanes_of, which refuses the phi.
static int accumulate(Plan *plan, Reduction *reduction, Node *value, int depth) {
    Vectorizer *vectorizer = &plan->vectorizer;
    if (value == reduction->phi) return reduction->lanes;
    if (depth == 0 || is_invariant(vectorizer->loop, value)) return NO_LANES;
    Node **inputs = value->inputs;
    if (value->operation == IR_SELECT) {
        int operands[] = {lanes_of(vectorizer, inputs[0]), lanes_of(vectorizer, inputs[1])};
        int if_true = accumulate(plan, reduction, inputs[2], depth - 1);
        return select_lanes(vectorizer, value, operands, if_true,
                            accumulate(plan, reduction, inputs[3], depth - 1));
    }
    bool subtracts = value->operation == IR_SUB && reduction->operation == IR_ADD;
    if (value->operation != reduction->operation && !subtracts) return NO_LANES;
    int side = !subtracts && !depends_on(vectorizer->loop, inputs[0], reduction->phi, depth);
    int carried = accumulate(plan, reduction, inputs[side], depth - 1);
    return compute_lanes(vectorizer, value->operation, value->kind, carried,
                         lanes_of(vectorizer, inputs[!side]));
}

static bool is_extreme(const Node *select, const Node *phi) {
    Node *const *inputs = select->inputs;
    return select->operation == IR_SELECT && select->comparison >= IS_LESS &&
           select->comparison <= IS_LESS_EQUAL && (inputs[0] == phi) != (inputs[1] == phi) &&
           ((inputs[2] == inputs[0] && inputs[3] == inputs[1]) ||
            (inputs[2] == inputs[1] && inputs[3] == inputs[0]));
}

static bool translate_reduction(Plan *plan, Node *phi) {
    enum { CHAIN_DEPTH = 5 };
    Vectorizer *vectorizer = &plan->vectorizer;
    if (plan->reduction_count == REDUCTION_LIMIT || (phi->kind != KIND_INT && phi->kind != KIND_LONG))
        return false;
    Node *next = phi->inputs[1], *fold = next;
    while (fold->operation == IR_SELECT && !is_extreme(next, phi))
        fold = fold->inputs[fold->inputs[2] == phi ? 3 : 2];
    Operation operation = fold->operation == IR_SUB ? IR_ADD : fold->operation;
    bool multiplies = operation == IR_MUL && phi->kind == KIND_INT;
    bool counts_twice = operation == IR_ADD || operation == IR_XOR || multiplies;
    if (!counts_twice && operation != IR_SELECT && operation != IR_AND && operation != IR_OR) return false;
    Reduction *reduction = &plan->reductions[plan->reduction_count];
    *reduction = (Reduction){
        phi, operation,
        broadcast(vectorizer, counts_twice ? node_constant(vectorizer->loop->graph, phi->kind, multiplies)
                                           : phi->inputs[0])};
    int folded;
    if (operation == IR_SELECT) {
        int lanes[4];
        for (int i = 0; i < 4; i++)
            lanes[i] = next->inputs[i] == phi ? reduction->lanes : lanes_of(vectorizer, next->inputs[i]);
        folded = select_lanes(vectorizer, next, lanes, lanes[2], lanes[3]);
    } else {
        folded = accumulate(plan, reduction, next, CHAIN_DEPTH);
    }
    VectorProgram *program = vectorizer->program;
    int32_t offset = argument_offset(FIRST_RESULT_SLOT) + VECTOR_BYTES * plan->reduction_count++;
    add_step(
        vectorizer, &program->after,
        (VectorStep){
            .what = LANES_EXPORT, .kind = phi->kind, .inputs = {(int16_t)reduction->lanes}, .offset = offset},
        1);
    return add_step(vectorizer, &program->body,
                    (VectorStep){.what = LANES_COPY,
                                 .kind = phi->kind,
                                 .inputs = {(int16_t)folded, (int16_t)reduction->lanes}},
                    2) != NO_LANES;
}

// The low bits of these results depend only on the low bits of their inputs.
static bool keeps_low_bits_apart(const Node *node, int size) {
    if (node_loads_or_stores(node)) return size_of(node) == size;
    if (node->operation == IR_NARROW) return kind_info[node->access].bytes >= size;
    return node->kind == KIND_INT &&
           (node->operation <= IR_SUB || (node->operation >= IR_AND && node->operation <= IR_XOR) ||
            node->operation == IR_NEG || (node->operation == IR_MUL && size == 2));
}

// As many lanes as fit for the widest value that is no mere part of an address. False if the loop does more
// than compute, load and store.
static bool choose_lanes(Plan *plan, bool may_be_narrow) {
    const Loop *loop = plan->counting.loop;
    const Node *nodes[NODE_LIMIT];
    int widest = 4, count = 0;
    for (uint32_t i = 0; i < loop->body.count; i++) {
        for (const Node *node = loop->body.blocks[i]->first; node; node = node->next) {
            if (is_idle(node)) continue;
            if (count == NODE_LIMIT || !(node_loads_or_stores(node) ? i > 0 : node_is_pure(node)))
                return false;
            nodes[count++] = node;
        }
    }
    uint64_t *is_needed = ARENA_NEW(&loop->graph->scratch, uint64_t, bit_words(loop->graph->node_count));
    for (const Node *phi = loop->header->phis; phi; phi = phi->next) {
        if (stride_of(loop, phi)) continue;
        bit_set(is_needed, phi->inputs[1]->id);
        may_be_narrow = false;
    }
    bool is_narrow[] = {[1] = may_be_narrow, [2] = may_be_narrow};
    while (count-- > 0) {
        const Node *node = nodes[count];
        if (!node_loads_or_stores(node) && !bit_test(is_needed, node->id)) continue;
        if (kind_is_wide(node->kind)) widest = 8;
        for (int i = node_loads_or_stores(node) ? 2 : 0; i < node->input_count; i++) {
            bit_set(is_needed, node->inputs[i]->id);
            if (kind_is_wide(node->inputs[i]->kind)) widest = 8;
        }
        for (int size = 1; size <= 2; size++) is_narrow[size] &= keeps_low_bits_apart(node, size);
    }
    plan->vectorizer.narrow_kind = is_narrow[1] ? KIND_BYTE : is_narrow[2] ? KIND_SHORT : KIND_NONE;
    plan->vectorizer.program->lane_count = VECTOR_BYTES / (is_narrow[1] ? 1 : is_narrow[2] ? 2 : widest);
    return true;
}

// Those that have been needed as values.
static bool advance_counters(Vectorizer *vectorizer) {
    for (uint32_t i = 0; i < vectorizer->translations.count; i++) {
        Translation counter = vectorizer->translations.items[i];
        int64_t step = stride_of(vectorizer->loop, counter.node) * vectorizer->program->lane_count;
        if (step == 0) continue;
        Kind kind = counter.node->kind;
        int next = compute_lanes(vectorizer, IR_ADD, kind, counter.lanes,
                                 broadcast(vectorizer, node_constant(vectorizer->loop->graph, kind, step)));
        VectorStep copy = {
            .what = LANES_COPY, .kind = kind, .inputs = {(int16_t)next, (int16_t)counter.lanes}};
        if (add_step(vectorizer, &vectorizer->program->body, copy, 2) == NO_LANES) return false;
    }
    return true;
}

static bool translate_loop(Plan *plan, bool may_be_narrow) {
    Loop *loop = plan->counting.loop;
    Vectorizer *vectorizer = &plan->vectorizer;
    *vectorizer = (Vectorizer){.loop = loop, .program = ARENA_NEW(loop->graph->arena, VectorProgram, 1)};
    plan->fixed_count = plan->access_count = plan->pointer_count = plan->reduction_count = 0;
    if (!choose_lanes(plan, may_be_narrow)) return false;
    for (uint32_t i = 1; i < loop->body.count; i++)
        for (Node *node = loop->body.blocks[i]->first; node; node = node->next)
            if (node_loads_or_stores(node) && !translate_access(plan, node)) return false;
    for (Node *phi = loop->header->phis; phi; phi = phi->next)
        if (!stride_of(loop, phi) && !translate_reduction(plan, phi)) return false;
    return plan->access_count + plan->reduction_count > 0 && advance_counters(vectorizer) &&
           assign_vector_registers(vectorizer);
}

// ---- How far the vector loop goes

static Node *add_before_loop(Loop *loop, Node *value, int64_t constant) {
    return constant ? compute_before_loop(loop, IR_ADD, value, long_constant(loop, constant)) : value;
}

static Node *shift_before_loop(Loop *loop, Operation operation, Node *value, int count) {
    return count ? compute_before_loop(loop, operation, value, node_constant(loop->graph, KIND_INT, count))
                 : value;
}

// After how many iterations a value has reached `end`. If it has at first, the result is zero or negative.
static Node *count_until(Loop *loop, Node *value, Node *end) {
    int64_t step = step_of(loop, value);
    Node *first = widen_before_loop(loop, first_value(loop, value));
    Node *span = compute_before_loop(loop, IR_SUB, step > 0 ? end : first, step > 0 ? first : end);
    return shift_before_loop(loop, IR_SHR, add_before_loop(loop, span, llabs(step) - 1),
                             __builtin_ctzll((uint64_t)step));
}

// A limit that is included may be left to the old loop.
static Node *count_iterations(const Counting *counting) {
    Loop *loop = counting->loop;
    Node *count = count_until(loop, counting->counter, widen_before_loop(loop, counting->limit));
    if (counting->counter->kind == KIND_INT) return count;
    return select_before_loop(
        loop, counting->stride > 0 ? IS_LESS : IS_GREATER,
        (Node *[]){counting->counter->inputs[0], counting->limit, count, long_constant(loop, 0)});
}

// An address stops rising evenly where an int in it wraps around. The counter cannot do that in time.
static Node *stop_before_wrapping(const Counting *counting, Node *value, Node *count) {
    Loop *loop = counting->loop;
    if (is_invariant(loop, value) || value->operation == IR_PHI) return count;
    if (widens_sum(loop, value) && value->inputs[0] != counting->counter) {
        Node *room = count_until(loop, value->inputs[0], long_constant(loop, INT32_MAX));
        count = select_before_loop(loop, IS_LESS, (Node *[]){room, count, room, count});
    }
    for (int i = 0; i < value->input_count; i++)
        count = stop_before_wrapping(counting, value->inputs[i], count);
    return count;
}

// Lanes run each access for several iterations before the next one starts. That reorders two accesses of one
// size if the later one is ahead by less than a vector, and two others if they meet at all. Then the vector
// loop gets no work.
static Node *stop_if_reordered(const Plan *plan, const Access *early, const Access *late, Node *count) {
    Loop *loop = plan->counting.loop;
    int early_size = size_of(early->node), late_size = size_of(late->node);
    int64_t lead = distance_from_pointer(plan, late) - distance_from_pointer(plan, early),
            reach = (int64_t)early_size * plan->vectorizer.program->lane_count;
    Node *addresses[] = {plan->addresses[early->pointer], plan->addresses[late->pointer]};
    // Going down is going up in a mirror, where an element starts at its end.
    bool descends = plan->vectorizer.program->descends;
    if (descends) lead = early_size - late_size - lead;
    if (early->pointer == late->pointer) return lead > 0 && lead < reach ? long_constant(loop, 0) : count;
    Node *gap = add_before_loop(
        loop, compute_before_loop(loop, IR_SUB, addresses[!descends], addresses[descends]), lead - 1);
    Node *danger = long_constant(loop, reach - 1);
    if (early_size != late_size) {
        gap = compute_before_loop(loop, IR_ADD, gap,
                                  compute_before_loop(loop, IR_MUL, count, long_constant(loop, late_size)));
        danger = compute_before_loop(loop, IR_MUL, count, long_constant(loop, early_size + late_size));
    }
    return select_before_loop(loop, IS_BELOW, (Node *[]){gap, danger, long_constant(loop, 0), count});
}

// No safepoint lies between this and its use.
static Node *first_address(Loop *loop, const Node *access) {
    Node *offset = shift_before_loop(
        loop, IR_SHL, widen_before_loop(loop, first_value(loop, access->inputs[1])), access->shift);
    if (node_is_number(access->inputs[0], 0)) return offset;
    return compute_before_loop(loop, IR_ADD, compute_before_loop(loop, IR_DECODE, access->inputs[0], NULL),
                               offset);
}

// It ends before a store comes to an element that it loads only once.
static Node *stop_if_overwritten(const Plan *plan, const Access *store, const Node *load, Node *count) {
    Loop *loop = plan->counting.loop;
    bool descends = plan->vectorizer.program->descends;
    Node *addresses[] = {plan->addresses[store->pointer], first_address(loop, load)};
    int64_t lead = load->number - distance_from_pointer(plan, store);
    if (descends) lead = size_of(store->node) - size_of(load) - lead;
    Node *gap = add_before_loop(
        loop, compute_before_loop(loop, IR_SUB, addresses[!descends], addresses[descends]), lead);
    int shift = __builtin_ctz((unsigned)size_of(store->node)), overhang = size_of(load) - 1;
    Node *span = shift_before_loop(loop, IR_SHL, count, shift);
    Node *inputs[] = {add_before_loop(loop, gap, overhang), add_before_loop(loop, span, overhang),
                      shift_before_loop(loop, IR_SHR, gap, shift), count};
    // A negative count would make a huge span.
    return select_before_loop(
        loop, IS_LESS,
        (Node *[]){count, long_constant(loop, 0), count, select_before_loop(loop, IS_BELOW, inputs)});
}

static bool may_conflict(const Node *first, const Node *second) {
    return (first->operation == IR_STORE || second->operation == IR_STORE) &&
           aliases_overlapping(first->alias) & aliases_overlapping(second->alias);
}

static Node *count_safe_iterations(const Plan *plan) {
    Node *count = count_iterations(&plan->counting);
    for (int i = 0; i < plan->pointer_count; i++)
        count = stop_before_wrapping(&plan->counting, plan->pointers[i]->node->inputs[1], count);
    for (int i = 0; i < plan->access_count; i++)
        for (int j = i + 1; j < plan->access_count; j++)
            if (may_conflict(plan->accesses[i].node, plan->accesses[j].node))
                count = stop_if_reordered(plan, &plan->accesses[i], &plan->accesses[j], count);
    for (int i = 0; i < plan->access_count; i++)
        for (int j = 0; j < plan->fixed_count; j++)
            if (may_conflict(plan->accesses[i].node, plan->fixed_loads[j]))
                count = stop_if_overwritten(plan, &plan->accesses[i], plan->fixed_loads[j], count);
    return count;
}

// ---- Wiring it up

static Node *access_thread(Loop *loop, Kind kind, int32_t offset, Node *stored) {
    Node *node =
        node_new(loop->graph, stored ? IR_STORE : IR_LOAD, stored ? KIND_VOID : kind, stored ? 3 : 2);
    node->inputs[0] = node_new(loop->graph, IR_THREAD, KIND_LONG, 0);
    node->inputs[1] = node_constant(loop->graph, KIND_INT, 0);
    if (stored) node->inputs[2] = stored;
    node->access = kind;
    node->alias = ALIAS_ANY;
    node->number = offset;
    block_append(loop->preheader, node);
    return node;
}

static void skip_iterations(Loop *loop, Node *counter, Node *count) {
    int64_t stride = stride_of(loop, counter);
    if (stride != 1) count = compute_before_loop(loop, IR_MUL, count, long_constant(loop, stride));
    if (counter->kind == KIND_INT) count = narrow_before_loop(loop, count);
    counter->inputs[0] = compute_before_loop(loop, IR_ADD, counter->inputs[0], count);
    counter->inputs[0]->kind = counter->kind;
}

static void combine_lanes(Plan *plan, int number) {
    Loop *loop = plan->counting.loop;
    const Reduction *reduction = &plan->reductions[number];
    Node *phi = reduction->phi, *result = phi->inputs[0];
    for (int lane = 0; lane < plan->vectorizer.program->lane_count; lane++) {
        Node *part = access_thread(loop, phi->kind,
                                   argument_offset(FIRST_RESULT_SLOT) + VECTOR_BYTES * number +
                                       lane * kind_info[phi->kind].bytes,
                                   NULL);
        if (reduction->operation == IR_SELECT) {
            Node *inputs[4];
            for (int i = 0; i < 4; i++) inputs[i] = phi->inputs[1]->inputs[i] == phi ? result : part;
            result = select_before_loop(loop, phi->inputs[1]->comparison, inputs);
        } else {
            result = compute_before_loop(loop, reduction->operation, result, part);
            result->kind = phi->kind;
        }
    }
    phi->inputs[0] = result;
}

static void insert_vector_loop(Plan *plan) {
    Loop *loop = plan->counting.loop;
    const Vectorizer *vectorizer = &plan->vectorizer;
    for (int i = 0; i < plan->fixed_count; i++) block_append(loop->preheader, plan->fixed_loads[i]);
    for (uint32_t i = 0; i < vectorizer->scalars.count; i++)
        access_thread(loop, vectorizer->scalars.items[i]->kind, argument_offset(i),
                      vectorizer->scalars.items[i]);
    Node *node = node_new(loop->graph, IR_VECTOR_LOOP, KIND_LONG, 1 + plan->pointer_count);
    node->program = vectorizer->program;
    for (int i = 0; i < plan->pointer_count; i++)
        node->inputs[1 + i] = plan->addresses[i] = first_address(loop, plan->pointers[i]->node);
    node->inputs[0] = add_before_loop(loop, count_safe_iterations(plan), -vectorizer->program->lane_count);
    block_append(loop->preheader, node);
    for (Node *phi = loop->header->phis; phi; phi = phi->next)
        if (stride_of(loop, phi)) skip_iterations(loop, phi, node);
    // Half a vector is left, on average.
    float share =
        (float)vectorizer->program->lane_count / 2 * loop->preheader->frequency / loop->header->frequency;
    for (uint32_t i = 0; i < loop->body.count; i++) loop->body.blocks[i]->frequency *= MINIMUM(share, 1);
    for (int i = 0; i < plan->reduction_count; i++) combine_lanes(plan, i);
}

static bool vectorize_loop(Loop *loop) {
    Plan plan;
    if (loop->header->predecessors.count != 2 || !repeats(loop, MINIMUM_TRIP_COUNT)) return false;
    for (uint32_t i = 1; i < loop->body.count; i++)
        if (loop->body.blocks[i]->end->operation != IR_JUMP) return false;
    if (!find_counting(loop, loop->header, &plan.counting) ||
        __builtin_popcountll((uint64_t)llabs(plan.counting.stride)) != 1)
        return false;
    if (!translate_loop(&plan, true) && !translate_loop(&plan, false)) return false;
    insert_vector_loop(&plan);
    return true;
}

bool vectorize_loops(Compilation *compilation) { return for_each_loop(compilation, vectorize_loop); }
