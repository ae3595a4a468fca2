// Moving values between registers and slots, one at a time or all at once.
#include "jit/x64/backend.h"

Operand operand_at(Location location) {
    return location < NO_REGISTER ? in_register(location)
                                  : at(RSP, (location - NO_REGISTER) * (int)sizeof(Value));
}

Ref *permanent_slot(Emitter *emitter, Node *object) {
    if (object->flags & NODE_TEMPORARY) {
        object->slot = lease_slot(emitter->compilation, ref_decode(*object->slot));
        object->flags &= ~NODE_TEMPORARY;
    }
    return object->slot;
}

Operand literal(Emitter *emitter, int64_t bits) {
    int64_t *word = lease_allocate(emitter->compilation, sizeof *word);
    *word = bits;
    return at_address(word);
}

static void load_from_memory(Assembler *code, Width width, Register to, Operand from) {
    if (to >= XMM0)
        asm_float(code, FLOAT_LOAD, width, to, from);
    else
        asm_load(code, width, to, from);
}

static void load_floating(Emitter *emitter, Register to, Node *value) {
    Assembler *code = emitter->code;
    if (value->operation == IR_THREAD)
        asm_move(code, BITS_64, to, THREAD_REGISTER);
    else if (value->operation == IR_OBJECT)
        asm_load(code, BITS_32, to, at_address(permanent_slot(emitter, value)));
    else if (to < XMM0)
        asm_load_immediate(
            code, to, kind_is_wide(value->kind) ? value->number : (uint32_t)immediate_of(emitter, value));
    else if (value->number == 0)
        asm_float(code, FLOAT_XOR, BITS_32, to, in_register(to));
    else
        load_from_memory(code, width_of(value->kind), to, literal(emitter, value->number));
}

void emit_move(Emitter *emitter, Move move) {
    Assembler *code = emitter->code;
    Width width = width_of(move.value->kind);
    if (move.from == move.to) return;
    if (move.to < NO_REGISTER) {
        if (move.from == NOWHERE)
            load_floating(emitter, move.to, move.value);
        else if (move.from < NO_REGISTER)
            asm_move(code, width, move.to, move.from);
        else
            load_from_memory(code, width, move.to, operand_at(move.from));
    } else if (is_immediate(move.value)) {
        asm_store_immediate(code, width, operand_at(move.to), immediate_of(emitter, move.value));
    } else if (move.from == NOWHERE || move.from >= NO_REGISTER) {
        emit_move(emitter, (Move){move.value, move.from, SCRATCH});
        asm_store(code, width, operand_at(move.to), SCRATCH);
    } else if (move.from >= XMM0) {
        asm_float_store(code, width, operand_at(move.to), move.from);
    } else {
        asm_store(code, width, operand_at(move.to), move.from);
    }
}

void add_move(Emitter *emitter, Node *value, Location to) {
    Location from = location_of(value);
    if (from != to) VECTOR_PUSH(emitter->arena, &emitter->moves, (Move){value, from, to});
}

void emit_moves(Emitter *emitter) {
    Moves *moves = &emitter->moves;
    uint16_t *readers = emitter->readers - NOWHERE;
    for (uint32_t i = 0; i < moves->count; i++) readers[moves->items[i].from]++;
    while (moves->count > 0) {
        uint32_t before = moves->count;
        for (uint32_t i = moves->count; i-- > 0;) {
            if (readers[moves->items[i].to] > 0) continue;
            readers[moves->items[i].from]--;
            emit_move(emitter, moves->items[i]);
            moves->items[i] = moves->items[--moves->count];
        }
        if (moves->count < before) continue;
        // Only cycles are left. Setting one value aside lets a whole cycle unroll.
        Move first = moves->items[0];
        emit_move(emitter, (Move){first.value, first.from, SCRATCH_2});
        readers[first.from]--;
        readers[moves->items[0].from = SCRATCH_2]++;
    }
}
