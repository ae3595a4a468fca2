// Which value is in which register, within a block.
#include "jit/x64/backend.h"

// A value that is used again this soon is worth a register even where memory would do.
#define NEAR_USE 24

RegisterSet registers_for(const Node *value) {
    return kind_is_floating(value->kind) ? FLOAT_REGISTERS : GENERAL_REGISTERS;
}

Location location_of(const Node *value) {
    const Interval *interval = value->interval;
    if (!interval) return NOWHERE;
    assert(interval->place != IN_NO_REGISTER || interval->slot >= 0);
    return interval->place != IN_NO_REGISTER ? interval->place : NO_REGISTER + interval->slot;
}

Location slot_of(Emitter *emitter, Node *value) {
    Interval *interval = value->interval;
    if (interval->slot < 0) {
        uint32_t slot = 0;
        while (slot < emitter->slot_ends.count && emitter->slot_ends.items[slot] >= interval->start) slot++;
        if (slot == SLOT_LIMIT) compilation_fail(emitter->compilation, "frame too large");
        if (slot == emitter->slot_ends.count) VECTOR_PUSH(emitter->arena, &emitter->slot_ends, 0);
        emitter->slot_ends.items[slot] = interval->end;
        interval->slot = (int32_t)slot;
    }
    return NO_REGISTER + interval->slot;
}

bool dies_here(const Emitter *emitter, const Node *value) {
    return value->interval && value->interval->last_use <= emitter->position;
}

static void occupy(Emitter *emitter, Register which, Node *value, bool is_unsaved) {
    RegisterFile *file = &emitter->registers;
    file->values[which] = value;
    file->used |= REGISTER_BIT(which);
    if (is_unsaved) file->unsaved |= REGISTER_BIT(which);
    value->interval->place = which;
}

void forget_registers(Emitter *emitter, RegisterSet lost) {
    RegisterFile *file = &emitter->registers;
    FOR_EACH_REGISTER(each, file->used & lost) file->values[each]->interval->place = IN_NO_REGISTER;
    file->used &= ~lost;
    file->unsaved &= ~lost;
}

void save_register(Emitter *emitter, Register which) {
    RegisterFile *file = &emitter->registers;
    if (!(file->unsaved & REGISTER_BIT(which))) return;
    emit_move(emitter, (Move){file->values[which], which, slot_of(emitter, file->values[which])});
    file->unsaved &= ~REGISTER_BIT(which);
}

void save_survivors(Emitter *emitter, RegisterSet lost) {
    FOR_EACH_REGISTER(each, emitter->registers.unsaved & lost)
    if (!dies_here(emitter, emitter->registers.values[each])) save_register(emitter, each);
}

// In a loop, a use that lies behind comes again with the next iteration.
static uint32_t distance_to_use(const Emitter *emitter, const Interval *interval) {
    uint32_t use = next_use(interval, emitter->position);
    const Block *loop = emitter->block->plan->loop;
    if (!loop || use <= loop->plan->loop_end) return use - emitter->position;
    uint32_t again = next_use(interval, loop->plan->start);
    if (again > loop->plan->loop_end) return MAXIMUM(use - emitter->position, NO_POSITION / 2);
    return loop->plan->loop_end - emitter->position + again - loop->plan->start;
}

static Register evict(Emitter *emitter, RegisterSet candidates) {
    Register victim = NO_REGISTER;
    uint64_t furthest = 0;
    FOR_EACH_REGISTER(each, candidates) {
        uint64_t distance = distance_to_use(emitter, emitter->registers.values[each]->interval) + 1ULL;
        if (!(emitter->registers.unsaved & REGISTER_BIT(each))) distance *= 2;
        if (distance > furthest) {
            furthest = distance;
            victim = each;
        }
    }
    save_register(emitter, victim);
    forget_registers(emitter, REGISTER_BIT(victim));
    return victim;
}

static RegisterSet hint_of(const Node *value) {
    const Interval *interval = value->interval;
    if (!interval) return 0;
    uint8_t hint = interval->phi && interval->phi->interval->hint != IN_NO_REGISTER
                       ? interval->phi->interval->hint
                       : interval->hint;
    return hint == IN_NO_REGISTER ? 0 : REGISTER_BIT(hint);
}

// `extra` are in use, but may be taken all the same.
static Register take_register(Emitter *emitter, const Node *value, RegisterSet extra) {
    RegisterSet allowed = registers_for(value) & ~emitter->pinned;
    RegisterSet available = (allowed & ~emitter->registers.used) | (extra & registers_for(value));
    if (available & hint_of(value)) available = hint_of(value);
    Register taken = available ? (Register)__builtin_ctz(available) : evict(emitter, allowed);
    emitter->pinned |= REGISTER_BIT(taken);
    return taken;
}

Register use_register(Emitter *emitter, Node *value) {
    if (value->operation == IR_THREAD) return THREAD_REGISTER;
    Location location = location_of(value);
    if (location != NOWHERE && location < NO_REGISTER) {
        emitter->pinned |= REGISTER_BIT(location);
        return location;
    }
    Register taken = take_register(emitter, value, 0);
    emit_move(emitter, (Move){value, location, taken});
    if (location != NOWHERE) occupy(emitter, taken, value, false);
    return taken;
}

Operand use_operand(Emitter *emitter, Node *value) {
    if (value->flags & NODE_FUSED) return emitter->fused = use_address(emitter, value);
    if (value->operation == IR_OBJECT) return at_address(permanent_slot(emitter, value));
    if (node_is_constant(value) && (kind_is_floating(value->kind) || value->number != (int32_t)value->number))
        return literal(emitter, value->number);
    Location location = location_of(value);
    if (location >= NO_REGISTER) {
        bool has_room = registers_for(value) & ~emitter->registers.used & ~emitter->pinned;
        if (!has_room || next_use(value->interval, emitter->position + 1) > emitter->position + NEAR_USE)
            return operand_at(location);
    }
    return in_register(use_register(emitter, value));
}

void claim_register(Emitter *emitter, Register wanted) {
    RegisterFile *file = &emitter->registers;
    emitter->pinned |= REGISTER_BIT(wanted);
    if (!(file->used & REGISTER_BIT(wanted))) return;
    Node *value = file->values[wanted];
    // RAX, RCX and RDX may be claimed next.
    RegisterSet free = GENERAL_REGISTERS & ~file->used & ~emitter->pinned & ~(REGISTER_BIT(RBX) - 1);
    if (!free) save_register(emitter, wanted);
    bool is_unsaved = file->unsaved & REGISTER_BIT(wanted);
    forget_registers(emitter, REGISTER_BIT(wanted));
    if (!free) return;
    Register other = (Register)__builtin_ctz(free);
    emit_move(emitter, (Move){value, wanted, other});
    occupy(emitter, other, value, is_unsaved);
}

static RegisterSet dying_registers(const Emitter *emitter) {
    RegisterSet dying = 0;
    FOR_EACH_REGISTER(each, emitter->registers.used)
    if (emitter->registers.values[each]->interval->last_use <= emitter->position + 1)
        dying |= REGISTER_BIT(each);
    return dying;
}

Register result_apart(Emitter *emitter, const Node *node) {
    return emitter->result = take_register(emitter, node, 0);
}

Register result_last(Emitter *emitter, const Node *node) {
    return emitter->result = take_register(emitter, node, dying_registers(emitter));
}

Register result_from(Emitter *emitter, const Node *node, Node *input) {
    Location location = location_of(input);
    if (location != NOWHERE && location < NO_REGISTER) {
        emitter->pinned |= REGISTER_BIT(location);
        if (dies_here(emitter, input)) return emitter->result = location;
    }
    emit_move(emitter, (Move){input, location, result_apart(emitter, node)});
    return emitter->result;
}

static bool points_to_object(const Node *value) {
    return value->kind == KIND_REFERENCE || value->operation == IR_DECODE;
}

void finish_node(Emitter *emitter, Node *node) {
    forget_registers(emitter, dying_registers(emitter));
    if (node->kind != KIND_VOID && node->interval->last_use > emitter->position) {
        assert(!(emitter->registers.used & REGISTER_BIT(emitter->result)));
        occupy(emitter, emitter->result, node, true);
        if (points_to_object(node)) VECTOR_PUSH(emitter->arena, &emitter->references, node);
    }
    emitter->pinned = 0;
    emitter->result = NO_REGISTER;
}

static void note_last_use(Node **use, void *position) {
    Interval *interval = (*use)->interval;
    if (interval) interval->last_use = MAXIMUM(interval->last_use, *(uint32_t *)position);
}

static void find_last_uses(const Block *block) {
    uint32_t position = block->plan->start;
    for (Node *node = block->first ? block->first : block->end;;
         node = node->next ? node->next : block->end) {
        position += 2;
        for (int i = 0; i < node->input_count; i++) note_last_use(&node->inputs[i], &position);
        if (node->state) state_visit_values(node->state, note_last_use, &(uint32_t){position + 1});
        if (node->interval) node->interval->last_use = position;
        if (node->flags & NODE_FUSED) position -= 2;
        if (node == block->end) break;
    }
    uint32_t beyond = NO_POSITION;
    for (uint32_t i = 0; i < block->successor_count; i++) {
        const Block *successor = block->successors[i];
        for (uint32_t j = 0; j < successor->plan->live_in.count; j++)
            successor->plan->live_in.items[j]->interval->last_use = beyond;
        if (!successor->phis) continue;
        uint32_t index = predecessor_index(block);
        for (Node *phi = successor->phis; phi; phi = phi->next) note_last_use(&phi->inputs[index], &beyond);
    }
}

static void note_live_at_start(Emitter *emitter, Node *value) {
    value->interval->live_in = emitter->block;
    value->interval->last_use = emitter->block->plan->start;
    if (points_to_object(value)) VECTOR_PUSH(emitter->arena, &emitter->references, value);
}

void start_block(Emitter *emitter, const Block *block) {
    const BlockPlan *plan = block->plan;
    forget_registers(emitter, ~0U);
    emitter->block = block;
    emitter->position = plan->start;
    emitter->references.count = 0;
    emitter->newest = NULL;
    for (uint32_t i = 0; i < plan->live_in.count; i++) note_live_at_start(emitter, plan->live_in.items[i]);
    for (Node *phi = block->phis; phi; phi = phi->next) note_live_at_start(emitter, phi);
    const RegisterFile *entry = plan->code->entry;
    FOR_EACH_REGISTER(each, entry ? entry->used : 0)
    if (entry->values[each]->interval->live_in == block)
        occupy(emitter, each, entry->values[each], entry->unsaved & REGISTER_BIT(each));
    find_last_uses(block);
}
