#include "classfile/tracer.h"

Tracer tracer_start(Arena *arena, const Shape *shape, const Flow *flow, uint32_t local_count) {
    Tracer tracer = {
        .arena = arena,
        .shape = shape,
        .flow = flow,
        .local_count = local_count,
        .current = {ARENA_NEW(arena, Tag, local_count + flow->bytecode->max_stack + 1), local_count, false},
        .entries = ARENA_NEW(arena, TracedState, flow->block_count),
        .queue = arena_allocate_raw(arena, flow->block_count * sizeof(uint16_t)),
    };
    tracer_reach(&tracer, 0);
    return tracer;
}

void tracer_enter(Tracer *tracer, const FlowBlock *block) {
    const TracedState *entry = &tracer->entries[block - tracer->flow->blocks];
    tracer->current.count = entry->count;
    memcpy(tracer->current.slots, entry->slots, entry->count * sizeof(Tag));
}

const FlowBlock *tracer_next_block(Tracer *tracer) {
    if (tracer->queue_count == 0) return NULL;
    uint16_t number = tracer->queue[--tracer->queue_count];
    tracer->entries[number].is_queued = false;
    tracer_enter(tracer, &tracer->flow->blocks[number]);
    return &tracer->flow->blocks[number];
}

void tracer_revisit(Tracer *tracer, uint16_t block) {
    if (tracer->entries[block].is_queued) return;
    tracer->entries[block].is_queued = true;
    tracer->queue[tracer->queue_count++] = block;
}

void tracer_reach(Tracer *tracer, uint16_t block) {
    const TracedState *current = &tracer->current;
    TracedState *entry = &tracer->entries[block];
    if (!entry->slots) {
        entry->slots = arena_copy(tracer->arena, current->slots, current->count * sizeof(Tag));
        entry->count = current->count;
        tracer_revisit(tracer, block);
        return;
    }
    for (uint32_t i = 0; i < MINIMUM(entry->count, current->count); i++) {
        if (entry->slots[i] == TAG_NONE || entry->slots[i] == current->slots[i]) continue;
        entry->slots[i] = TAG_NONE;
        tracer_revisit(tracer, block);
    }
}

void tracer_reach_handlers(Tracer *tracer, const FlowBlock *block) {
    TracedState *current = &tracer->current;
    Tag *bottom = &current->slots[tracer->local_count], saved_bottom = *bottom;
    uint32_t saved_count = current->count;
    *bottom = TAG_REFERENCE;
    current->count = tracer->local_count + 1;
    for (size_t i = 0; i < block->handler_count; i++)
        tracer_reach(tracer, block->successors[block->successor_count + i]);
    *bottom = saved_bottom;
    current->count = saved_count;
}

static void push(Tracer *tracer, Kind kind) {
    TracedState *state = &tracer->current;
    for (int i = 0; i < kind_info[kind].slots; i++)
        state->slots[state->count++] =
            kind == KIND_REFERENCE || (tracer->tags_primitives && i == 0) ? tag_of_kind(kind) : TAG_NONE;
}

static Kind effect_kind(char letter) {
    return letter == 'A' ? KIND_REFERENCE : kind_by_letter[(uint8_t)letter];
}

static void rearrange(TracedState *state, const OpcodeInfo *info) {
    Tag taken[4];
    size_t count = strlen(info->pops);
    state->count -= count;
    memcpy(taken, &state->slots[state->count], count * sizeof(Tag));
    for (const char *letter = info->pushes; *letter; letter++)
        state->slots[state->count++] = taken[*letter - 'a'];
}

static Kind constant_kind(const Shape *shape, int index) {
    switch (shape_tag(shape, index)) {
    case CONSTANT_Integer: return KIND_INT;
    case CONSTANT_Float: return KIND_FLOAT;
    case CONSTANT_Long: return KIND_LONG;
    case CONSTANT_Double: return KIND_DOUBLE;
    case CONSTANT_Dynamic: return descriptor_kind(shape_member_reference(shape, index).descriptor);
    default: return KIND_REFERENCE;
    }
}

static void step_member(Tracer *tracer, Opcode opcode, Text descriptor) {
    TracedState *state = &tracer->current;
    state->count -= opcode != OP_getstatic && opcode != OP_putstatic && opcode != OP_invokestatic &&
                    opcode != OP_invokedynamic;
    if (opcode == OP_putstatic || opcode == OP_putfield) {
        state->count -= kind_info[descriptor_kind(descriptor)].slots;
    } else if (opcode == OP_getstatic || opcode == OP_getfield) {
        push(tracer, descriptor_kind(descriptor));
    } else {
        state->count -= descriptor_parameter_slots(descriptor);
        push(tracer, descriptor_kind(descriptor_result(descriptor)));
    }
}

void tracer_step(Tracer *tracer, Instruction instruction) {
    TracedState *state = &tracer->current;
    const OpcodeInfo *info = &opcode_info[instruction.opcode];
    switch (instruction.opcode) {
    case OP_pop ... OP_swap: rearrange(state, info); break;
    case OP_ldc_w: push(tracer, constant_kind(tracer->shape, instruction.operand)); break;
    case OP_getstatic ... OP_invokedynamic:
        step_member(tracer, instruction.opcode,
                    shape_member_reference(tracer->shape, instruction.operand).descriptor);
        break;
    case OP_multianewarray:
        state->count -= instruction.second;
        push(tracer, KIND_REFERENCE);
        break;
    default:
        for (const char *letter = info->pops; *letter; letter++)
            state->count -= kind_info[effect_kind(*letter)].slots;
        if (info->pushes[0]) push(tracer, effect_kind(info->pushes[0]));
    }
}
