// The places where a compiled frame can be seen: what is written down about them, and their calls of stubs.
#include "jit/x64/backend.h"

#include "jit/details.h"
#include "jit/portable.h"

static void write_number(Emitter *emitter, uint32_t number) {
    for (; number >= 0x80; number >>= 7)
        VECTOR_PUSH(emitter->arena, &emitter->details, (uint8_t)(number | 0x80));
    VECTOR_PUSH(emitter->arena, &emitter->details, (uint8_t)number);
}

static void write_address(Emitter *emitter, uint32_t number, bool is_root) {
    Portable *portable = emitter->compilation->portable;
    if (portable) {
        VECTOR_PUSH(emitter->arena, &portable->detail_addresses,
                    (DetailAddress){emitter->details.count, is_root});
        for (int i = 1; i < DETAIL_ADDRESS_SIZE; i++, number >>= 7)
            VECTOR_PUSH(emitter->arena, &emitter->details, (uint8_t)(number | 0x80));
    }
    write_number(emitter, number);
}

static uint32_t encode_location(Location location) {
    int word = location < NO_REGISTER ? saved_register_offset(location) / (int)sizeof(Value)
                                      : location - NO_REGISTER;
    return (uint32_t)(LOCATION_OF_SP + word);
}

// Without a path that goes on afterwards, a decoded reference is of no more use.
static void write_place_of(Emitter *emitter, const Node *reference, Location location, SlowPath *resuming) {
    if (reference->operation == IR_DECODE) {
        if (!resuming) return;
        VECTOR_PUSH(emitter->arena, &resuming->addresses, location);
    }
    write_number(emitter, encode_location(location));
}

static void write_reference_map(Emitter *emitter, SlowPath *resuming) {
    NodeVector *references = &emitter->references;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < references->count; i++) {
        Node *value = references->items[i];
        if (dies_here(emitter, value)) continue;
        references->items[kept++] = value;
        Location location = location_of(value);
        write_place_of(emitter, value, location, resuming);
        if (location < NO_REGISTER && !(emitter->registers.unsaved & REGISTER_BIT(location)))
            write_place_of(emitter, value, slot_of(emitter, value), resuming);
    }
    references->count = kept;
    write_number(emitter, 0);
}

static void write_tagged(Emitter *emitter, ValueTag tag, uint32_t payload) {
    write_number(emitter, payload << VALUE_TAG_BITS | tag);
}

static void write_value(Emitter *emitter, const State *top, Node *value);

static void write_virtual(Emitter *emitter, const State *top, const Node *name) {
    uint32_t number = 0;
    const VirtualObject *object = top->objects;
    for (; object->name != name; object = object->next) number += object->type != NULL;
    if (object->type)
        write_tagged(emitter, VALUE_VIRTUAL, number);
    else
        write_value(emitter, top, object->values[0]);
}

static void write_value(Emitter *emitter, const State *top, Node *value) {
    if (!value || node_is_number(value, 0)) {
        write_tagged(emitter, VALUE_ZERO, 0);
    } else if (value->interval) {
        write_tagged(emitter, kind_is_wide(value->kind) ? VALUE_WIDE : VALUE_NARROW,
                     encode_location(location_of(value)));
    } else if (value->operation == IR_OBJECT) {
        write_address(emitter, details_root(permanent_slot(emitter, value)), true);
    } else if (value->operation == IR_VIRTUAL) {
        write_virtual(emitter, top, value);
    } else {
        write_tagged(emitter, VALUE_CONSTANT, 0);
        write_number(emitter, (uint32_t)value->number);
        write_number(emitter, kind_is_wide(value->kind) ? (uint32_t)(value->number >> 32) : 0);
    }
}

static void write_objects(Emitter *emitter, const State *top) {
    uint32_t count = 0;
    for (const VirtualObject *object = top->objects; object; object = object->next)
        count += object->type || !object->name;
    write_number(emitter, count);
    for (const VirtualObject *object = top->objects; object; object = object->next) {
        if (!object->name) {
            write_number(emitter, 0);
            write_value(emitter, top, object->values[0]);
        }
        if (!object->type) continue;
        write_address(emitter, narrow_pointer(object->type), false);
        write_number(emitter, object->is_box);
        if (object->is_box)
            write_value(emitter, top, object->values[0]);
        else
            write_number(emitter, (uint32_t)object->length);
        write_number(emitter, object->lock_count);
    }
}

static void write_fields(Emitter *emitter, const State *top, const VirtualObject *object) {
    for (uint32_t i = 0; i < object->field_count && !object->is_box; i++) {
        if (node_is_number(object->values[i], 0)) continue;
        write_number(emitter, object->fields[i].offset);
        write_number(emitter, object->fields[i].kind);
        write_value(emitter, top, object->values[i]);
    }
    write_number(emitter, 0);
}

static void write_state(Emitter *emitter, const State *top, Reason reason) {
    write_number(emitter, top->resume);
    if (top->resume < RESUME_BEFORE) return;
    write_number(emitter, reason);
    write_objects(emitter, top);
    for (const State *state = top; state; state = state->caller) {
        if (state != top) write_number(emitter, state->bci);
        write_number(emitter, state->count);
        for (uint32_t i = 0; i < state->count; i++) write_value(emitter, top, state->values[i]);
    }
    for (const VirtualObject *object = top->objects; object; object = object->next)
        if (object->type) write_fields(emitter, top, object);
}

Site describe_site(Emitter *emitter, const Node *node, SlowPath *path) {
    const State *state = node->state;
    if (emitter->details.count == 0) {
        // Shared by the sites that no frame goes on from, where nothing is live.
        write_number(emitter, 0);
        write_number(emitter, RESUME_NEVER);
    }
    Site site = {.site = {.scope = state->scope->index, .bci = state->bci}};
    if (state->resume == RESUME_NEVER) return site;
    site.site.details = emitter->details.count;
    site.site.handler = state->is_protected ? HANDLER_DEOPTIMIZE : HANDLER_NONE;
    if (node->flags & NODE_HAS_HANDLER) site.handler = node->block->successors[1];
    bool has_reason = node->operation == IR_GUARD || node->operation == IR_FAIL;
    write_reference_map(emitter, has_reason ? NULL : path);
    write_state(emitter, state,
                has_reason                 ? (Reason)node->number
                : node->flags & NODE_TRAPS ? REASON_NULL_POINTER
                                           : REASON_NONE);
    return site;
}

void place_site(Emitter *emitter, Site site, uint32_t offset) {
    site.site.offset = offset;
    VECTOR_PUSH(emitter->arena, &emitter->sites, site);
}

SlowPath *add_slow_path(Emitter *emitter, const Node *node, Stub stub, Node *first, Node *second) {
    SlowPath *path = arena_allocate_raw(emitter->arena, sizeof *path);
    *path = (SlowPath){.stub = stub, .result = emitter->result, .memory = emitter->fused};
    path->site = describe_site(emitter, node, path);
    if (first) path->operands[0] = (Move){first, location_of(first), SCRATCH};
    if (second) path->operands[1] = (Move){second, location_of(second), SCRATCH_2};
    VECTOR_PUSH(emitter->arena, &emitter->slow_paths, path);
    return path;
}

static void shift_addresses(Emitter *emitter, const SlowPath *path, ShiftOperation operation) {
    for (uint32_t i = 0; i < path->addresses.count; i++)
        asm_shift_immediate(emitter->code, operation, BITS_64, operand_at(path->addresses.items[i]),
                            __builtin_ctz(OBJECT_ALIGNMENT));
}

void emit_stub_call(Emitter *emitter, const SlowPath *path) {
    Assembler *code = emitter->code;
    for (size_t i = 0; i < COUNT_OF(path->operands); i++) {
        Move move = path->operands[i];
        if (move.value && move.value->flags & NODE_FUSED)
            asm_load(code, width_of(move.value->kind), move.to, path->memory);
        else if (move.value)
            emit_move(emitter, move);
    }
    shift_addresses(emitter, path, SHIFT_SHR);
    emit_call_stub(code, path->stub);
    place_site(emitter, path->site, code->size);
    shift_addresses(emitter, path, SHIFT_SHL);
    if (path->cache) asm_store(code, BITS_32, at_address(path->cache), SCRATCH);
    if (path->result != NO_REGISTER) asm_move(code, BITS_32, path->result, SCRATCH);
}
