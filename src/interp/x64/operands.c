// Constants, locals, and the instructions that rearrange the operand stack.
#include "interp/x64/generator.h"

static Value constant_of(Opcode opcode) {
    if (opcode == OP_aconst_null) return NO_VALUE;
    if (opcode < OP_lconst_0) return value_int((int)opcode - OP_iconst_0);
    if (opcode < OP_fconst_0) return value_long(opcode - OP_lconst_0);
    return opcode < OP_dconst_0 ? value_float((float)(opcode - OP_fconst_0))
                                : value_double(opcode - OP_dconst_0);
}

void emit_constant(Generator *generator) {
    asm_load_immediate(generator->code, VALUE, constant_of(generator->opcode).as_long);
    emit_next(generator);
}

void emit_push(Generator *generator) {
    Assembler *code = generator->code;
    if (generator->opcode == OP_bipush) {
        asm_load_signed(code, BITS_32, BITS_8, VALUE, instruction_byte(1));
    } else {
        emit_operand_u2(code, VALUE, 1);
        asm_load_signed(code, BITS_32, BITS_16, VALUE, in_register(VALUE));
    }
    emit_next(generator);
}

// Numbers are read from the class file; all else comes through the pool.
void emit_ldc(Generator *generator) {
    Assembler *code = generator->code;
    const Register index = RDX, constant = RSI, tag = RDI;
    bool is_wide = generator->opcode == OP_ldc2_w;
    CacheState state = is_wide ? CACHED_WIDE : CACHED_NARROW;
    int length = opcode_info[generator->opcode].length;
    if (length == 2)
        asm_load(code, BITS_8, index, instruction_byte(1));
    else
        emit_operand_u2(code, index, 1);
    asm_load(code, BITS_64, RCX, FRAME(body));
    asm_load(code, BITS_64, RCX, MEMBER(RCX, MethodBody, shape));
    asm_load(code, BITS_32, constant, at_indexed(RCX, index, 2, offsetof(Shape, constants)));
    asm_alu(code, ALU_ADD, BITS_64, RCX, MEMBER(RCX, Shape, file_offset));
    asm_load(code, BITS_8, tag, at_indexed(RCX, constant, 0, 0));

    Label not_number = {0}, dynamic = {0};
    Width width = is_wide ? BITS_64 : BITS_32;
    asm_alu_immediate(code, ALU_CMP, BITS_32, in_register(tag), CONSTANT_Double);
    asm_jump(code, IF_ABOVE, is_wide ? &dynamic : &not_number);
    asm_load(code, width, VALUE, at_indexed(RCX, constant, 0, 1));
    asm_swap_bytes(code, width, VALUE);
    emit_dispatch(generator, state, length);

    if (!is_wide) {
        Label is_slot = {0};
        asm_bind(code, &not_number);
        asm_alu_immediate(code, ALU_CMP, BITS_32, in_register(tag), CONSTANT_Dynamic);
        asm_jump(code, IF_EQUAL, &dynamic);
        asm_load(code, BITS_32, VALUE, at_indexed(POOL, index, 2, 0));
        emit_jump_if_zero(code, VALUE, &generator->link[CACHED_NOTHING]);
        asm_alu_immediate(code, ALU_CMP, BITS_32, in_register(tag), CONSTANT_Class);
        asm_jump_nearby(code, IF_NOT_EQUAL, &is_slot);
        asm_load(code, BITS_64, VALUE, MEMBER(VALUE, Class, mirror));
        asm_bind(code, &is_slot);
        asm_load(code, BITS_32, VALUE, at(VALUE, 0));
        emit_dispatch(generator, state, length);
    }

    asm_bind(code, &dynamic);
    emit_instruction_stub(code, STUB_DYNAMIC_CONSTANT);
    asm_move(code, BITS_64, VALUE, SCRATCH);
    emit_dispatch(generator, state, length);
}

// The local that the instruction names, in its operand or by its distance from `first_short_form`.
static Operand emit_local(Generator *generator, Opcode first_short_form) {
    if (generator->opcode >= first_short_form)
        return frame_slot((int)(generator->opcode - first_short_form) % 4);
    asm_load(generator->code, BITS_8, RDX, instruction_byte(1));
    return frame_slot_at(RDX);
}

// Only as wide as the value: iinc writes half a slot, and a wider load would have to wait for that store.
void emit_local_load(Generator *generator) {
    Width width = letter_width(opcode_info[generator->opcode].pushes[0]);
    asm_load(generator->code, width, VALUE, emit_local(generator, OP_iload_0));
    emit_next(generator);
}

void emit_local_store(Generator *generator) {
    asm_store(generator->code, BITS_64, emit_local(generator, OP_istore_0), VALUE);
    emit_next(generator);
}

void emit_iinc(Generator *generator) {
    asm_load(generator->code, BITS_8, RDX, instruction_byte(1));
    asm_load_signed(generator->code, BITS_32, BITS_8, RAX, instruction_byte(2));
    asm_alu_to(generator->code, ALU_ADD, BITS_32, frame_slot_at(RDX), RAX);
    emit_next(generator);
}

void emit_wide(Generator *generator) {
    Assembler *code = generator->code;
    emit_operand_u2(code, RDX, 2);
    for (Opcode opcode = OP_iload; opcode <= OP_astore;
         opcode = opcode == OP_aload ? OP_istore : opcode + 1) {
        Label other = {0};
        const OpcodeInfo *info = &opcode_info[opcode];
        asm_alu_immediate(code, ALU_CMP, BITS_8, instruction_byte(1), opcode);
        asm_jump_nearby(code, IF_NOT_EQUAL, &other);
        if (info->flags & OPCODE_LOADS) {
            asm_load(code, BITS_64, VALUE, frame_slot_at(RDX));
            emit_dispatch(generator, letter_state(info->pushes[0]), 4);
        } else {
            emit_add(code, TOP, -8 * letter_slots(info->pops[0]));
            asm_load(code, BITS_64, VALUE, operand_slot(0));
            asm_store(code, BITS_64, frame_slot_at(RDX), VALUE);
            emit_dispatch(generator, CACHED_NOTHING, 4);
        }
        asm_bind(code, &other);
    }
    emit_operand_u2(code, RAX, 4);
    asm_load_signed(code, BITS_32, BITS_16, RAX, in_register(RAX));
    asm_alu_to(code, ALU_ADD, BITS_32, frame_slot_at(RDX), RAX);
    emit_dispatch(generator, CACHED_NOTHING, 6);
}

// The opcode table says where each slot goes.
void emit_shuffle(Generator *generator) {
    Assembler *code = generator->code;
    if (generator->opcode == OP_dup) {
        emit_spill(code, CACHED_NARROW);
        emit_dispatch(generator, CACHED_NARROW, 1);
        return;
    }
    if (generator->opcode != OP_pop) {
        static const Register holders[] = {RAX, RDX, RSI, RDI};
        const char *pushes = opcode_info[generator->opcode].pushes;
        int popped = (int)strlen(opcode_info[generator->opcode].pops), pushed = (int)strlen(pushes);
        for (int i = 0; i < popped && pushed > 0; i++)
            asm_load(code, BITS_64, holders[i], operand_slot(popped - i));
        for (int i = 0; i < pushed; i++)
            if (pushes[i] != 'a' + i)
                asm_store(code, BITS_64, operand_slot(popped - i), holders[pushes[i] - 'a']);
        emit_add(code, TOP, 8 * (pushed - popped));
    }
    emit_next(generator);
}
