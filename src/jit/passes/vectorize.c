// Puts a vector loop before each simple counted loop, which then does only the last few iterations.
//
// A simple loop counts up by one, has no check or branch left in it, touches arrays at the counter plus
// something invariant, and carries nothing else round but integer sums, bitwise folds, minima and maxima.
// Floating-point sums are left alone: their order matters.
#include "jit/passes/vectorize.h"

#define MINIMUM_TRIP_COUNT 12
#define NODE_LIMIT 80
#define ACCESS_LIMIT 16
#define REDUCTION_LIMIT 4
#define OFFSET_LIMIT 4096
// Where the partial results go, after the scalars that came in.
#define FIRST_RESULT_SLOT 64

// The index is counter + variable + constant.
typedef struct {
    const Node *node;
    Node *variable; // or NULL
    int64_t constant;
} Access;

typedef struct {
    Node *phi;
    Operation operation; // IR_SELECT for a minimum or maximum
    int lanes;
} Reduction;

typedef struct {
    Vectorizer vectorizer;
    Counting counting;
    Access accesses[ACCESS_LIMIT], pointers[VECTOR_POINTER_LIMIT];
    Reduction reductions[REDUCTION_LIMIT];
    int access_count, pointer_count, reduction_count;
} Plan;

static bool split_index(const Plan *plan, const Node *index, Access *access) {
    const Loop *loop = plan->counting.loop;
    while (index != plan->counting.counter) {
        if (index->operation != IR_ADD || is_invariant(loop, index)) return false;
        int side = is_invariant(loop, index->inputs[0]);
        Node *other = index->inputs[!side];
        if (node_is_constant(other))
            access->constant += other->number;
        else if (access->variable || !is_invariant(loop, other))
            return false;
        else
            access->variable = other;
        index = index->inputs[side];
    }
    return access->constant > -OFFSET_LIMIT && access->constant < OFFSET_LIMIT;
}

static bool add_access(Plan *plan, const Node *node, VectorStep *step) {
    Access access = {.node = node};
    bool is_element = node->alias < ALIAS_FIRST_FIELD && node->access != KIND_REFERENCE &&
                      kind_info[node->alias + KIND_BOOLEAN].bytes == kind_info[node->access].bytes;
    if (!is_element || plan->access_count == ACCESS_LIMIT ||
        !is_invariant(plan->counting.loop, node->inputs[0]) || !split_index(plan, node->inputs[1], &access))
        return false;
    plan->accesses[plan->access_count++] = access;
    int pointer = 0;
    while (pointer < plan->pointer_count && (plan->pointers[pointer].node->inputs[0] != node->inputs[0] ||
                                             plan->pointers[pointer].variable != access.variable))
        pointer++;
    if (pointer == VECTOR_POINTER_LIMIT) return false;
    if (pointer == plan->pointer_count) plan->pointers[plan->pointer_count++] = access;
    *step = (VectorStep){.what = node->operation == IR_LOAD ? LANES_LOAD : LANES_STORE,
                         .kind = lane_kind(&plan->vectorizer, kind_on_stack(node->access)),
                         .from = node->access,
                         .pointer = (uint8_t)pointer,
                         .offset = (int32_t)(node->number + access.constant * (1 << node->shift))};
    return true;
}

static bool translate_access(Plan *plan, Node *node) {
    Vectorizer *vectorizer = &plan->vectorizer;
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
    if (depth == 0 || is_invariant(loop, value) || !(operation_flags[value->operation] & IR_PURE))
        return false;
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
    if (operation != IR_ADD && operation != IR_SELECT && (operation < IR_AND || operation > IR_XOR))
        return false;
    bool counts_twice = operation == IR_ADD || operation == IR_XOR;
    Reduction *reduction = &plan->reductions[plan->reduction_count];
    *reduction =
        (Reduction){phi, operation,
                    broadcast(vectorizer, counts_twice ? node_constant(vectorizer->loop->graph, phi->kind, 0)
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
    if (node->operation == IR_LOAD || node->operation == IR_STORE)
        return kind_info[node->access].bytes == size;
    if (node->operation == IR_NARROW) return kind_info[node->access].bytes >= size;
    return node->kind == KIND_INT &&
           (node->operation <= IR_SUB || (node->operation >= IR_AND && node->operation <= IR_XOR) ||
            node->operation == IR_NEG);
}

// As many lanes as fit for the widest value. False if the loop does more than compute, load and store.
static bool choose_lanes(Plan *plan, bool may_be_narrow) {
    const Loop *loop = plan->counting.loop;
    int widest = 4, count = 0;
    bool is_narrow[] = {[1] = may_be_narrow, [2] = may_be_narrow};
    for (uint32_t i = 0; i < loop->body.count; i++) {
        for (const Node *node = loop->body.blocks[i]->first; node; node = node->next) {
            if (node->operation == IR_POLL) continue;
            bool is_access = node->operation == IR_LOAD || node->operation == IR_STORE;
            if (++count > NODE_LIMIT || !(is_access ? i > 0 : operation_flags[node->operation] & IR_PURE))
                return false;
            if (kind_is_wide(node->kind)) widest = 8;
            for (int j = 0; j < node->input_count; j++)
                if (kind_is_wide(node->inputs[j]->kind)) widest = 8;
            for (int size = 1; size <= 2; size++) is_narrow[size] &= keeps_low_bits_apart(node, size);
        }
    }
    plan->vectorizer.narrow_kind = is_narrow[1] ? KIND_BYTE : is_narrow[2] ? KIND_SHORT : KIND_NONE;
    plan->vectorizer.program->lane_count = VECTOR_BYTES / (is_narrow[1] ? 1 : is_narrow[2] ? 2 : widest);
    return true;
}

static bool translate_loop(Plan *plan, bool may_be_narrow) {
    Loop *loop = plan->counting.loop;
    Vectorizer *vectorizer = &plan->vectorizer;
    *vectorizer = (Vectorizer){.loop = loop,
                               .counter = plan->counting.counter,
                               .program = ARENA_NEW(loop->graph->arena, VectorProgram, 1),
                               .counter_lanes = NO_LANES};
    plan->access_count = plan->pointer_count = plan->reduction_count = 0;
    if (!choose_lanes(plan, may_be_narrow && !loop->header->phis->next)) return false;
    for (uint32_t i = 1; i < loop->body.count; i++)
        for (Node *node = loop->body.blocks[i]->first; node; node = node->next)
            if (!(operation_flags[node->operation] & IR_PURE) && !translate_access(plan, node)) return false;
    for (Node *phi = loop->header->phis; phi; phi = phi->next)
        if (phi != vectorizer->counter && !translate_reduction(plan, phi)) return false;
    if (vectorizer->counter_lanes != NO_LANES) {
        if (vectorizer->narrow_kind) return false;
        int step =
            broadcast(vectorizer, node_constant(loop->graph, KIND_INT, vectorizer->program->lane_count));
        int next = compute_lanes(vectorizer, IR_ADD, KIND_INT, vectorizer->counter_lanes, step);
        if (add_step(vectorizer, &vectorizer->program->body,
                     (VectorStep){.what = LANES_COPY,
                                  .kind = KIND_INT,
                                  .inputs = {(int16_t)next, (int16_t)vectorizer->counter_lanes}},
                     2) == NO_LANES)
            return false;
    }
    return plan->access_count + plan->reduction_count > 0 && assign_vector_registers(vectorizer);
}

static Node *offset_of(Loop *loop, const Access *access) {
    Node *constant = long_constant(loop, access->constant);
    return access->variable
               ? compute_before_loop(loop, IR_ADD, widen_before_loop(loop, access->variable), constant)
               : constant;
}

// Lanes run each access for several iterations before the next one starts. That reorders two accesses of one
// array if the later one is ahead by less than a vector; then the vector loop gets no work.
static Node *limit_for_overlaps(Plan *plan, Node *last) {
    Loop *loop = plan->counting.loop;
    Node *none = long_constant(loop, INT64_MIN),
         *reach = long_constant(loop, plan->vectorizer.program->lane_count - 1);
    for (int i = 0; i < plan->access_count; i++) {
        for (int j = i + 1; j < plan->access_count; j++) {
            const Access *early = &plan->accesses[i], *late = &plan->accesses[j];
            if (early->node->alias != late->node->alias ||
                (early->node->operation == IR_LOAD && late->node->operation == IR_LOAD))
                continue;
            if (early->variable == late->variable &&
                (uint64_t)(late->constant - early->constant - 1) >= (uint64_t)reach->number)
                continue;
            Node *lead = compute_before_loop(loop, IR_SUB, offset_of(loop, late), offset_of(loop, early));
            Node *if_same = select_before_loop(
                loop, IS_BELOW,
                (Node *[]){compute_before_loop(loop, IR_ADD, lead, long_constant(loop, -1)), reach, none,
                           last});
            last = select_before_loop(
                loop, IS_EQUAL, (Node *[]){early->node->inputs[0], late->node->inputs[0], if_same, last});
        }
    }
    return last;
}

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

// No safepoint lies between this and its use.
static Node *raw_pointer(Loop *loop, const Access *access) {
    Node *address = compute_before_loop(loop, IR_DECODE, access->node->inputs[0], NULL);
    if (!access->variable) return address;
    return compute_before_loop(loop, IR_ADD, address,
                               compute_before_loop(loop, IR_SHL, widen_before_loop(loop, access->variable),
                                                   long_constant(loop, access->node->shift)));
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
    for (uint32_t i = 0; i < vectorizer->scalars.count; i++)
        access_thread(loop, vectorizer->scalars.items[i]->kind, argument_offset(i),
                      vectorizer->scalars.items[i]);
    int64_t margin = (plan->counting.comparison == IS_LESS_EQUAL) - vectorizer->program->lane_count;
    Node *node = node_new(loop->graph, IR_VECTOR_LOOP, KIND_LONG, 2 + plan->pointer_count);
    node->program = vectorizer->program;
    node->inputs[0] = widen_before_loop(loop, vectorizer->counter->inputs[0]);
    node->inputs[1] = limit_for_overlaps(
        plan, compute_before_loop(loop, IR_ADD, widen_before_loop(loop, plan->counting.limit),
                                  long_constant(loop, margin)));
    for (int i = 0; i < plan->pointer_count; i++) node->inputs[2 + i] = raw_pointer(loop, &plan->pointers[i]);
    block_append(loop->preheader, node);
    vectorizer->counter->inputs[0] = narrow_before_loop(loop, node);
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
    if (!find_counting(loop, loop->header, &plan.counting) || plan.counting.stride != 1 ||
        plan.counting.counter->kind != KIND_INT)
        return false;
    if (!translate_loop(&plan, true) && !translate_loop(&plan, false)) return false;
    insert_vector_loop(&plan);
    return true;
}

bool vectorize_loops(Compilation *compilation) { return for_each_loop(compilation, vectorize_loop); }
