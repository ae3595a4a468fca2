// Translates scalar values into steps on vectors.
#include "jit/passes/vectorize.h"

#define SCALAR_LIMIT 32

int add_step(Vectorizer *vectorizer, VectorSteps *steps, VectorStep step, int input_count) {
    for (int i = 0; i < (int)COUNT_OF(step.inputs); i++) {
        if (i >= input_count)
            step.inputs[i] = -1;
        else if (step.inputs[i] == NO_LANES)
            return NO_LANES;
    }
    step.result = (int16_t)vectorizer->value_count++;
    VECTOR_PUSH(vectorizer->loop->graph->arena, steps, step);
    return step.result;
}

Kind lane_kind(const Vectorizer *vectorizer, Kind kind) {
    return kind == KIND_INT && vectorizer->narrow_kind ? vectorizer->narrow_kind : kind;
}

int broadcast(Vectorizer *vectorizer, Node *scalar) {
    if (scalar->kind == KIND_REFERENCE || vectorizer->scalars.count == SCALAR_LIMIT) return NO_LANES;
    VectorStep step = {.what = LANES_BROADCAST,
                       .kind = lane_kind(vectorizer, scalar->kind),
                       .offset = argument_offset(vectorizer->scalars.count)};
    VECTOR_PUSH(vectorizer->loop->graph->arena, &vectorizer->scalars, scalar);
    return add_step(vectorizer, &vectorizer->program->before, step, 0);
}

void remember_lanes(Vectorizer *vectorizer, const Node *node, int lanes) {
    VECTOR_PUSH(vectorizer->loop->graph->arena, &vectorizer->translations, (Translation){node, lanes});
}

static int constant_lanes(Vectorizer *vectorizer, Kind kind, int64_t bits) {
    return lanes_of(vectorizer, node_constant(vectorizer->loop->graph, kind, bits));
}

static int step_on(Vectorizer *vectorizer, VectorStep step, int first, int second) {
    step.inputs[0] = (int16_t)first;
    step.inputs[1] = (int16_t)second;
    return add_step(vectorizer, &vectorizer->program->body, step, 2);
}

int compute_lanes(Vectorizer *vectorizer, Operation operation, Kind kind, int left, int right) {
    return step_on(
        vectorizer,
        (VectorStep){.what = LANES_COMPUTE, .operation = operation, .kind = lane_kind(vectorizer, kind)},
        left, right);
}

static int convert(Vectorizer *vectorizer, Operation operation, Kind to, Kind from, int lanes) {
    return step_on(vectorizer,
                   (VectorStep){.what = LANES_CONVERT, .operation = operation, .kind = to, .from = from},
                   lanes, lanes);
}

// All ones, in lanes of that kind, where the comparison of `tested` lanes holds.
static int mask_for(Vectorizer *vectorizer, Kind kind, Comparison comparison, Kind tested, int left,
                    int right) {
    int mask =
        step_on(vectorizer, (VectorStep){.what = LANES_COMPARE, .comparison = comparison, .kind = tested},
                left, right);
    if (kind_is_wide(tested) == kind_is_wide(kind)) return mask;
    return convert(vectorizer, IR_CONVERT, kind_is_wide(kind) ? KIND_LONG : KIND_INT,
                   kind_is_wide(kind) ? KIND_INT : KIND_LONG, mask);
}

static int blend(Vectorizer *vectorizer, Kind kind, int mask, int if_set, int if_clear) {
    VectorStep step = {
        .what = LANES_BLEND, .kind = kind, .inputs = {(int16_t)if_clear, (int16_t)if_set, (int16_t)mask}};
    return add_step(vectorizer, &vectorizer->program->body, step, 3);
}

int select_lanes(Vectorizer *vectorizer, const Node *select, const int operands[2], int if_true,
                 int if_false) {
    Kind tested = select->inputs[0]->kind, kind = select->kind;
    Comparison comparison = select->comparison;
    if (comparison > IS_LESS_EQUAL || tested == KIND_REFERENCE) return NO_LANES;
    bool is_extreme = tested == KIND_INT && comparison >= IS_LESS && operands[0] != operands[1] &&
                      ((if_true == operands[0] && if_false == operands[1]) ||
                       (if_true == operands[1] && if_false == operands[0]));
    if (is_extreme) {
        bool takes_smaller =
            (comparison == IS_LESS || comparison == IS_LESS_EQUAL) == (if_true == operands[0]);
        return step_on(vectorizer,
                       (VectorStep){.what = takes_smaller ? LANES_MINIMUM : LANES_MAXIMUM, .kind = kind},
                       if_true, if_false);
    }
    bool is_negated = kind_is_floating(tested) ? select->flags & NODE_IF_UNORDERED : comparison & 1;
    comparison ^= is_negated;
    bool swaps = !kind_is_floating(tested) && comparison == IS_LESS;
    int mask = mask_for(vectorizer, kind, swaps ? IS_GREATER : comparison, tested, operands[swaps],
                        operands[!swaps]);
    return blend(vectorizer, kind, mask, is_negated ? if_false : if_true, is_negated ? if_true : if_false);
}

static int shift_by(Vectorizer *vectorizer, Operation operation, Kind kind, int lanes, int64_t count) {
    return compute_lanes(vectorizer, operation, kind, lanes, constant_lanes(vectorizer, kind, count));
}

static int translate_shift(Vectorizer *vectorizer, Node *node) {
    Kind kind = node->kind;
    int width = kind_bit_width(kind), value = lanes_of(vectorizer, node->inputs[0]);
    Node *count = node->inputs[1];
    if (node->operation == IR_ROTATE_LEFT) {
        if (!node_is_constant(count)) return NO_LANES;
        int64_t up = count->number & (width - 1);
        return compute_lanes(vectorizer, IR_OR, kind, shift_by(vectorizer, IR_SHL, kind, value, up),
                             shift_by(vectorizer, IR_USHR, kind, value, width - up));
    }
    int counts;
    if (node_is_constant(count)) {
        counts = constant_lanes(vectorizer, kind, count->number & (width - 1));
    } else {
        counts = compute_lanes(vectorizer, IR_AND, KIND_INT, lanes_of(vectorizer, count),
                               constant_lanes(vectorizer, KIND_INT, width - 1));
        if (kind == KIND_LONG) counts = convert(vectorizer, IR_CONVERT, kind, KIND_INT, counts);
    }
    if (node->operation != IR_SHR || kind == KIND_INT)
        return compute_lanes(vectorizer, node->operation, kind, value, counts);
    // The processor shifts no sign into longs, so negative ones are inverted before and after.
    int signs = mask_for(vectorizer, kind, IS_GREATER, kind, constant_lanes(vectorizer, kind, 0), value);
    value = compute_lanes(vectorizer, IR_XOR, kind, value, signs);
    return compute_lanes(vectorizer, IR_XOR, kind, compute_lanes(vectorizer, IR_USHR, kind, value, counts),
                         signs);
}

// As Java has it: NaN becomes zero, and what is too large the largest int.
static int truncate_to_ints(Vectorizer *vectorizer, Kind from, int lanes) {
    int limit = constant_lanes(vectorizer, from,
                               (from == KIND_FLOAT ? value_float(0x1p31F) : value_double(0x1p31)).as_long);
    int ints = convert(vectorizer, IR_CONVERT, KIND_INT, from, lanes);
    ints = compute_lanes(vectorizer, IR_XOR, KIND_INT, ints,
                         mask_for(vectorizer, KIND_INT, IS_GREATER_EQUAL, from, lanes, limit));
    return compute_lanes(vectorizer, IR_AND, KIND_INT, ints,
                         mask_for(vectorizer, KIND_INT, IS_EQUAL, from, lanes, lanes));
}

// The processor's two answers differ only for zeros, whose signs decide, and for NaN, which must win.
static int translate_extreme(Vectorizer *vectorizer, const Node *node, const int operands[2]) {
    Kind kind = node->kind;
    bool is_minimum = node->operation == IR_FLOAT_MIN;
    VectorStep step = {.what = is_minimum ? LANES_MINIMUM : LANES_MAXIMUM, .kind = kind};
    int result = step_on(vectorizer, step, operands[0], operands[1]);
    result = compute_lanes(vectorizer, is_minimum ? IR_OR : IR_AND, kind, result,
                           step_on(vectorizer, step, operands[1], operands[0]));
    for (int i = 1; i >= 0; i--)
        result = blend(vectorizer, kind, mask_for(vectorizer, kind, IS_EQUAL, kind, operands[i], operands[i]),
                       result, operands[i]);
    return result;
}

static int translate_unary(Vectorizer *vectorizer, Node *node) {
    Kind kind = node->kind, from = node->inputs[0]->kind;
    int input = lanes_of(vectorizer, node->inputs[0]);
    int64_t sign = kind == KIND_FLOAT ? INT32_MIN : INT64_MIN;
    switch (node->operation) {
    case IR_NEG:
        if (kind_is_floating(kind))
            return compute_lanes(vectorizer, IR_XOR, kind, input, constant_lanes(vectorizer, kind, sign));
        return compute_lanes(vectorizer, IR_SUB, kind, constant_lanes(vectorizer, kind, 0), input);
    case IR_ABS:
        return compute_lanes(vectorizer, IR_AND, kind, input, constant_lanes(vectorizer, kind, ~sign));
    case IR_SWAP_BYTES:
    case IR_SQRT ... IR_RINT: return compute_lanes(vectorizer, node->operation, kind, input, input);
    case IR_REINTERPRET: return input;
    case IR_NARROW: {
        if (vectorizer->narrow_kind) return input;
        int spare = 32 - 8 * kind_info[node->access].bytes;
        return shift_by(vectorizer, node->access == KIND_CHAR ? IR_USHR : IR_SHR, kind,
                        shift_by(vectorizer, IR_SHL, kind, input, spare), spare);
    }
    case IR_CONVERT:
    case IR_ZERO_EXTEND: {
        if (kind_is_floating(from) && kind == KIND_INT) return truncate_to_ints(vectorizer, from, input);
        // The processor has no conversion between longs and floating point.
        bool exists = kind_is_floating(from) ? kind_is_floating(kind) : from == KIND_INT || kind == KIND_INT;
        return exists ? convert(vectorizer, node->operation, kind, from, input) : NO_LANES;
    }
    default: return NO_LANES;
    }
}

static int translate_counter(Vectorizer *vectorizer, const Node *phi) {
    VectorSteps *before = &vectorizer->program->before;
    int32_t stride = (int32_t)stride_of(vectorizer->loop, phi);
    if (stride == 0 || vectorizer->narrow_kind) return NO_LANES;
    int start = broadcast(vectorizer, phi->inputs[0]);
    int sequence = add_step(vectorizer, before,
                            (VectorStep){.what = LANES_SEQUENCE, .kind = phi->kind, .offset = stride}, 0);
    return add_step(vectorizer, before,
                    (VectorStep){.what = LANES_COMPUTE,
                                 .operation = IR_ADD,
                                 .kind = phi->kind,
                                 .inputs = {(int16_t)start, (int16_t)sequence}},
                    2);
}

// The processor multiplies only halves of longs.
static int multiply_longs(Vectorizer *vectorizer, int left, int right) {
    VectorStep halves = {.what = LANES_MULTIPLY_HALVES, .kind = KIND_LONG};
    int first = step_on(vectorizer, halves, shift_by(vectorizer, IR_USHR, KIND_LONG, left, 32), right);
    int second = step_on(vectorizer, halves, left, shift_by(vectorizer, IR_USHR, KIND_LONG, right, 32));
    int high = shift_by(vectorizer, IR_SHL, KIND_LONG,
                        compute_lanes(vectorizer, IR_ADD, KIND_LONG, first, second), 32);
    return compute_lanes(vectorizer, IR_ADD, KIND_LONG, high, step_on(vectorizer, halves, left, right));
}

static int translate(Vectorizer *vectorizer, Node *node) {
    if (is_invariant(vectorizer->loop, node)) return broadcast(vectorizer, node);
    if (node->operation == IR_PHI) return translate_counter(vectorizer, node);
    if (!node_is_pure(node)) return NO_LANES;
    if (node->input_count == 1) return translate_unary(vectorizer, node);
    if (node->operation >= IR_SHL && node->operation <= IR_ROTATE_LEFT)
        return translate_shift(vectorizer, node);
    int inputs[4] = {0};
    for (int i = 0; i < node->input_count; i++) inputs[i] = lanes_of(vectorizer, node->inputs[i]);
    switch (node->operation) {
    case IR_MUL:
        return node->kind == KIND_LONG ? multiply_longs(vectorizer, inputs[0], inputs[1])
                                       : compute_lanes(vectorizer, IR_MUL, node->kind, inputs[0], inputs[1]);
    case IR_DIV:
        return kind_is_floating(node->kind)
                   ? compute_lanes(vectorizer, IR_DIV, node->kind, inputs[0], inputs[1])
                   : NO_LANES;
    case IR_ADD ... IR_SUB:
    case IR_AND ... IR_XOR:
        return compute_lanes(vectorizer, node->operation, node->kind, inputs[0], inputs[1]);
    case IR_FLOAT_MIN ... IR_FLOAT_MAX: return translate_extreme(vectorizer, node, inputs);
    case IR_SELECT: return select_lanes(vectorizer, node, inputs, inputs[2], inputs[3]);
    case IR_TEST:
        return select_lanes(vectorizer, node, inputs, constant_lanes(vectorizer, KIND_INT, 1),
                            constant_lanes(vectorizer, KIND_INT, 0));
    case IR_FMA: {
        VectorStep step = {.what = LANES_COMPUTE,
                           .operation = IR_FMA,
                           .kind = node->kind,
                           .inputs = {(int16_t)inputs[0], (int16_t)inputs[1], (int16_t)inputs[2]}};
        return add_step(vectorizer, &vectorizer->program->body, step, 3);
    }
    default: return NO_LANES;
    }
}

int lanes_of(Vectorizer *vectorizer, Node *value) {
    for (uint32_t i = 0; i < vectorizer->translations.count; i++) {
        const Node *known = vectorizer->translations.items[i].node;
        if (known == value ||
            (node_is_constant(value) && node_is_number(known, value->number) && known->kind == value->kind))
            return vectorizer->translations.items[i].lanes;
    }
    int lanes = translate(vectorizer, value);
    remember_lanes(vectorizer, value, lanes);
    return lanes;
}

// What is made before the loop and used later keeps its register; the rest is freed at its last use.
bool assign_vector_registers(Vectorizer *vectorizer) {
    Arena *arena = vectorizer->loop->graph->arena;
    VectorProgram *program = vectorizer->program;
    VectorSteps *parts[] = {&program->before, &program->body, &program->after};
    const VectorStep **last_uses = ARENA_NEW(arena, const VectorStep *, vectorizer->value_count);
    int16_t *registers = ARENA_NEW(arena, int16_t, vectorizer->value_count);
    bool *is_lasting = ARENA_NEW(arena, bool, vectorizer->value_count),
         *is_early = ARENA_NEW(arena, bool, vectorizer->value_count);
    for (size_t part = 0; part < COUNT_OF(parts); part++) {
        for (const VectorStep *step = parts[part]->items; step < parts[part]->items + parts[part]->count;
             step++) {
            is_early[step->result] = part == 0;
            for (size_t i = 0; i < COUNT_OF(step->inputs) && step->inputs[i] >= 0; i++) {
                last_uses[step->inputs[i]] = step;
                is_lasting[step->inputs[i]] |= part > 0 && is_early[step->inputs[i]];
            }
        }
    }
    uint32_t free = (1U << VECTOR_REGISTER_COUNT) - 1;
    for (size_t part = 0; part < COUNT_OF(parts); part++) {
        for (VectorStep *step = parts[part]->items; step < parts[part]->items + parts[part]->count; step++) {
            for (size_t i = 0; i < COUNT_OF(step->inputs) && step->inputs[i] >= 0; i++) {
                int value = step->inputs[i];
                step->inputs[i] = registers[value];
                if (last_uses[value] == step && !is_lasting[value]) free |= 1U << registers[value];
            }
            if (!step_has_result(step)) continue;
            if (!free) return false;
            bool is_used = last_uses[step->result] != NULL;
            step->result = registers[step->result] = (int16_t)__builtin_ctz(free);
            if (is_used) free &= free - 1;
        }
    }
    return true;
}
