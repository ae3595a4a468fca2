// The five invoke instructions. In cold code a mispredicted branch costs more than a few needless loads, so
// a call branches neither on the number of its arguments nor on the size of its result.
#include "interp/x64/generator.h"

#include "model/pool.h"
#include "thread/x64/entry.h"

#define LINK RDX
#define ARGUMENTS RAX // the first one's slot
#define LINK_MEMBER(name) MEMBER(LINK, CallLink, name)

static void emit_load_argument_registers(Assembler *code, Register from) {
    for (int i = 0; i < ARGUMENT_REGISTER_COUNT; i++)
        asm_load(code, BITS_64, argument_registers[i], at(from, 8 * i));
}

static void emit_copy_further_arguments(Assembler *code, Register from) {
    Label again = {0};
    asm_load(code, BITS_8, SCRATCH, MEMBER(METHOD_REGISTER, Method, argument_slots));
    asm_bind(code, &again);
    asm_load(code, BITS_64, SCRATCH_2, at_indexed(from, SCRATCH, 3, -8));
    asm_store(code, BITS_64, at_indexed(THREAD_REGISTER, SCRATCH, 3, offsetof(Thread, arguments) - 8),
              SCRATCH_2);
    asm_unary(code, UNARY_DEC, BITS_32, in_register(SCRATCH));
    asm_alu_immediate(code, ALU_CMP, BITS_32, in_register(SCRATCH), ARGUMENT_REGISTER_COUNT);
    asm_jump(code, IF_ABOVE, &again);
}

void emit_load_arguments(Assembler *code, Register from) {
    emit_copy_further_arguments(code, from);
    emit_load_argument_registers(code, from);
}

// Calls the method in METHOD_REGISTER. The size of the result waits in the slot that will get the result.
static void emit_call(Generator *generator) {
    Assembler *code = generator->code;
    Label many = {0}, copied = {0};
    asm_alu_immediate(code, ALU_CMP, BITS_8, MEMBER(METHOD_REGISTER, Method, argument_slots),
                      ARGUMENT_REGISTER_COUNT);
    asm_jump(code, IF_ABOVE, &many);
    asm_bind(code, &copied);
    emit_save_depth(code, ARGUMENTS);
    asm_load(code, BITS_8, SCRATCH, LINK_MEMBER(result_slots));
    emit_load_argument_registers(code, ARGUMENTS);
    asm_store(code, BITS_64, at(ARGUMENTS, 0), SCRATCH);
    asm_call_indirect(code, emit_method_entry(code));

    emit_load_frame_registers(code);
    asm_load(code, BITS_64, RCX, operand_slot(0));
    asm_store(code, BITS_64, operand_slot(0), RESULT_REGISTER);
    asm_load_address(code, BITS_64, TOP, at_indexed(TOP, RCX, 3, 0));
    emit_next(generator);

    asm_bind(code, &many);
    emit_copy_further_arguments(code, ARGUMENTS);
    asm_jump(code, ALWAYS, &copied);
}

// Leaves the receiver in RSI.
static void emit_check_receiver(Generator *generator) {
    asm_load(generator->code, BITS_32, RSI, at(ARGUMENTS, 0));
    emit_jump_if_zero(generator->code, RSI, &generator->throw_null_pointer);
}

static void emit_push_appendix(Assembler *code) {
    Label none = {0};
    asm_load(code, BITS_64, RCX, LINK_MEMBER(appendix));
    emit_jump_if_zero(code, RCX, &none);
    asm_load(code, BITS_32, RCX, at(RCX, 0));
    asm_store(code, BITS_64, operand_slot(0), RCX);
    asm_bind(code, &none);
}

static void emit_static_call(Generator *generator) {
    Assembler *code = generator->code;
    InitializationTest test = {0};
    asm_load(code, BITS_64, SCRATCH, MEMBER(METHOD_REGISTER, Method, holder));
    emit_initialization_test(code, &test);
    if (generator->opcode != OP_invokestatic) emit_push_appendix(code);
    emit_call(generator);
    emit_initialization_slow_path(generator, &test);
}

static void emit_select_virtual(Assembler *code) {
    asm_load(code, BITS_32, RCX, MEMBER(METHOD_REGISTER, Method, vtable_index));
    asm_load(code, BITS_32, RSI, at_field(RSI, offsetof(Object, type)));
    asm_load(code, BITS_32, METHOD_REGISTER, at_indexed(RSI, RCX, 2, offsetof(Class, vtable)));
}

static void emit_interface_call(Generator *generator) {
    Assembler *code = generator->code;
    Label miss = {0}, selected = {0};
    asm_load(code, BITS_32, RSI, at_field(RSI, offsetof(Object, type)));
    asm_move(code, BITS_32, SCRATCH, RSI);
    asm_load(code, BITS_64, SCRATCH_2, LINK_MEMBER(selector));
    emit_find_selector(code, NULL);
    emit_jump_if_zero(code, SCRATCH, &miss);
    asm_bind(code, &selected);
    asm_move(code, BITS_32, METHOD_REGISTER, SCRATCH);
    emit_call(generator);

    asm_bind(code, &miss);
    asm_move(code, BITS_32, SCRATCH, RSI);
    emit_frame_stub(code, STUB_SELECT);
    asm_jump(code, ALWAYS, &selected);
}

static void emit_dispatched_call(Generator *generator, Dispatch dispatch) {
    if (dispatch == DISPATCH_STATIC) {
        emit_static_call(generator);
    } else if (dispatch == DISPATCH_INTERFACE) {
        emit_interface_call(generator);
    } else {
        if (dispatch == DISPATCH_VIRTUAL) emit_select_virtual(generator->code);
        emit_call(generator);
    }
}

// The kinds of dispatch that each opcode can be linked to, the most frequent first.
static const struct {
    size_t count;
    Dispatch kinds[4];
} dispatches[] = {
#define OF(opcode) [OP_##opcode - OP_invokevirtual]
    OF(invokevirtual) = {4, {DISPATCH_VIRTUAL, DISPATCH_DIRECT, DISPATCH_INTERFACE, DISPATCH_STATIC}},
    OF(invokespecial) = {2, {DISPATCH_DIRECT, DISPATCH_INTERFACE}},
    OF(invokestatic) = {1, {DISPATCH_STATIC}},
    OF(invokeinterface) = {1, {DISPATCH_INTERFACE}},
    OF(invokedynamic) = {1, {DISPATCH_STATIC}},
#undef OF
};

static void emit_dispatches(Generator *generator) {
    size_t count = dispatches[generator->opcode - OP_invokevirtual].count;
    const Dispatch *kinds = dispatches[generator->opcode - OP_invokevirtual].kinds;
    for (size_t i = 0; i < count; i++) {
        Label other = {0};
        if (i + 1 < count) {
            asm_alu_immediate(generator->code, ALU_CMP, BITS_8, LINK_MEMBER(dispatch), kinds[i]);
            asm_jump(generator->code, IF_NOT_EQUAL, &other);
        }
        emit_dispatched_call(generator, kinds[i]);
        asm_bind(generator->code, &other);
    }
}

void emit_invoke(Generator *generator) {
    Assembler *code = generator->code;
    Opcode opcode = generator->opcode;
    Label compare = {0}, other_key = {0};
    emit_constant_entry(generator, LINK);
    asm_bind(code, &compare);
    if (opcode == OP_invokedynamic)
        asm_alu(code, ALU_CMP, BITS_64, INSTRUCTION, LINK_MEMBER(key));
    else
        asm_alu_immediate(code, ALU_CMP, BITS_32, LINK_MEMBER(key), opcode);
    asm_jump(code, IF_NOT_EQUAL, &other_key);

    asm_load(code, BITS_8, ARGUMENTS, LINK_MEMBER(argument_slots));
    asm_load(code, BITS_64, METHOD_REGISTER, LINK_MEMBER(method));
    asm_unary(code, UNARY_NEG, BITS_64, in_register(ARGUMENTS));
    asm_load_address(code, BITS_64, ARGUMENTS, at_indexed(TOP, ARGUMENTS, 3, 0));
    if (opcode != OP_invokestatic && opcode != OP_invokedynamic) emit_check_receiver(generator);
    emit_dispatches(generator);

    asm_bind(code, &other_key);
    asm_load(code, BITS_64, LINK, LINK_MEMBER(next));
    emit_jump_if_zero(code, LINK, &generator->link[CACHED_NOTHING]);
    asm_jump(code, ALWAYS, &compare);
}

// For frames that deoptimization builds.
void emit_return_entries(Generator *generator) {
    for (int is_long = 0; is_long <= 1; is_long++) {
        for (CacheState result = 0; result < CACHE_STATE_COUNT; result++) {
            generator->entries->returns[is_long][result] = generator->code->size;
            emit_load_frame_registers(generator->code);
            emit_dispatch(generator, result, is_long ? 5 : 3);
        }
    }
}
