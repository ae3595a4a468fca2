// Lays the interpreter out: shared slow paths, one handler for each opcode, and the entries.
#include "interp/x64/generator.h"

// No instruction has it. Comparing with this instead of a successor changes one byte of the code.
#define NO_OPCODE 0xFF

Tables *interpreter_tables;
static CodeAddress (*prepare_method)(Method *);

static CacheState state_of_top(const char *effect) {
    size_t length = strlen(effect);
    char top = length ? effect[length - 1] : '?';
    return top >= 'A' && top <= 'Z' ? letter_state(top) : CACHED_NOTHING;
}

CacheState handler_state(Opcode opcode) {
    return opcode == OP_dup || opcode == OP_pop ? CACHED_NARROW : state_of_top(opcode_info[opcode].pops);
}

static bool can_start_in(Opcode opcode, CacheState state) {
    CacheState wanted = handler_state(opcode);
    return state == wanted || state == CACHED_NOTHING || wanted == CACHED_NOTHING;
}

void emit_table_jump(Assembler *code, const CodeAddress *table) {
    asm_jump_indirect(code, at_indexed(NO_REGISTER, RCX, 3, table_address(table)));
}

void emit_rerun(Assembler *code) {
    asm_load(code, BITS_8, RCX, instruction_byte(0));
    asm_load(code, BITS_64, SCRATCH, at_address(&interpreter_tables->rerun));
    asm_jump_indirect(code, at_indexed(SCRATCH, RCX, 3, 0));
}

void emit_dispatch(Generator *generator, CacheState state, int advance) {
    Assembler *code = generator->code;
    asm_load(code, BITS_8, RCX, instruction_byte(advance));
    emit_add(code, INSTRUCTION, advance);
    for (const uint8_t *next = generator->likely; next && *next; next++) {
        if (!can_start_in(*next, state)) continue;
        asm_alu_immediate(code, ALU_CMP, BITS_8, in_register(RCX),
                          generator->takes_shortcuts ? *next : NO_OPCODE);
        asm_jump(code, IF_EQUAL, &generator->handlers[state][*next]);
    }
    emit_table_jump(code, interpreter_tables->dispatch.by_state[state]);
}

void emit_next(Generator *generator) {
    const OpcodeInfo *info = &opcode_info[generator->opcode];
    emit_dispatch(generator, state_of_top(info->pushes), info->length);
}

void emit_spill(Assembler *code, CacheState state) {
    if (state == CACHED_NOTHING) return;
    asm_store(code, BITS_64, operand_slot(0), VALUE);
    emit_add(code, TOP, 8 * (int32_t)state);
}

void emit_operand_u2(Assembler *code, Register to, int position) {
    asm_load(code, BITS_16, to, instruction_byte(position));
    asm_shift_immediate(code, SHIFT_ROL, BITS_16, in_register(to), 8);
}

void emit_constant_entry(Generator *generator, Register to) {
    Assembler *code = generator->code;
    emit_operand_u2(code, to, 1);
    asm_load(code, BITS_32, to, at_indexed(POOL, to, 2, 0));
    emit_jump_if_zero(code, to, &generator->link[handler_state(generator->opcode)]);
}

void emit_narrow(Generator *generator, Register value, Register kind) {
    const Narrowing *table = interpreter_tables->narrowings;
    Operand sign = at_indexed(NO_REGISTER, kind, 3, table_address(&table->sign));
    asm_alu(generator->code, ALU_AND, BITS_32, value,
            at_indexed(NO_REGISTER, kind, 3, table_address(&table->mask)));
    asm_alu(generator->code, ALU_XOR, BITS_32, value, sign);
    asm_alu(generator->code, ALU_SUB, BITS_32, value, sign);
}

void emit_save_depth(Assembler *code, Register top) {
    asm_store(code, BITS_64, FRAME(instruction), INSTRUCTION);
    asm_move(code, BITS_32, RCX, top);
    asm_alu(code, ALU_SUB, BITS_32, RCX, in_register(BOTTOM));
    asm_shift_immediate(code, SHIFT_SHR, BITS_32, in_register(RCX), 3);
    asm_store(code, BITS_32, FRAME(stack_depth), RCX);
}

void emit_frame_stub(Assembler *code, Stub stub) {
    emit_save_depth(code, TOP);
    emit_call_stub(code, stub);
}

void emit_instruction_stub(Assembler *code, Stub stub) {
    asm_load(code, BITS_64, SCRATCH, FRAME(body));
    asm_move(code, BITS_64, SCRATCH_2, INSTRUCTION);
    asm_alu(code, ALU_SUB, BITS_64, SCRATCH_2, MEMBER(SCRATCH, MethodBody, bytecode.code));
    emit_frame_stub(code, stub);
}

void emit_load_body_registers(Assembler *code, Register body) {
    asm_load(code, BITS_16, BOTTOM, MEMBER(body, MethodBody, bytecode.max_locals));
    asm_load(code, BITS_64, POOL, MEMBER(body, MethodBody, pool));
    asm_load_address(code, BITS_64, BOTTOM, frame_slot_at(BOTTOM));
}

void emit_load_frame_registers(Assembler *code) {
    asm_load(code, BITS_64, RCX, FRAME(body));
    asm_load(code, BITS_64, INSTRUCTION, FRAME(instruction));
    asm_load(code, BITS_32, TOP, FRAME(stack_depth));
    emit_load_body_registers(code, RCX);
    asm_load_address(code, BITS_64, TOP, at_indexed(BOTTOM, TOP, 3, 0));
}

void emit_initialization_test(Assembler *code, InitializationTest *test) {
    asm_alu_immediate(code, ALU_CMP, BITS_8, MEMBER(SCRATCH, Class, state), CLASS_INITIALIZED);
    asm_jump(code, IF_NOT_EQUAL, &test->unfinished);
    asm_bind(code, &test->usable);
}

void emit_initialization_slow_path(Generator *generator, InitializationTest *test) {
    Assembler *code = generator->code;
    asm_bind(code, &test->unfinished);
    asm_alu(code, ALU_CMP, BITS_64, THREAD_REGISTER, MEMBER(SCRATCH, Class, initializer));
    asm_jump(code, IF_EQUAL, &test->usable);
    asm_jump(code, ALWAYS, &generator->initialize);
}

static void emit_throw_path(Assembler *code, Label *label, Stub stub) {
    asm_bind(code, label);
    emit_frame_stub(code, stub);
}

static void emit_slow_paths(Generator *generator) {
    Assembler *code = generator->code;
    asm_bind(code, &generator->link[CACHED_NARROW]);
    emit_spill(code, CACHED_NARROW);
    asm_bind(code, &generator->link[CACHED_NOTHING]);
    emit_instruction_stub(code, STUB_LINK);
    emit_rerun(code);

    asm_bind(code, &generator->initialize);
    emit_frame_stub(code, STUB_INITIALIZE);
    emit_rerun(code);

    emit_throw_path(code, &generator->throw_null_pointer, STUB_THROW_NULL_POINTER);
    emit_throw_path(code, &generator->throw_division, STUB_THROW_DIVISION);
    asm_bind(code, &generator->throw_index);
    asm_move(code, BITS_32, SCRATCH, VALUE);
    asm_load(code, BITS_32, SCRATCH_2, at_field(RCX, ARRAY_LENGTH_OFFSET));
    emit_frame_stub(code, STUB_THROW_INDEX);

    generator->entries->rethrow = code->size;
    asm_bind(code, &generator->rethrow);
    emit_call_stub(code, STUB_RETHROW);

    generator->entries->resume = code->size;
    emit_load_frame_registers(code);
    emit_dispatch(generator, CACHED_NOTHING, 0);

    generator->entries->catch = code->size;
    emit_load_frame_registers(code);
    asm_load(code, BITS_32, VALUE, THREAD_FIELD(exception));
    asm_store_immediate(code, BITS_32, THREAD_FIELD(exception), 0);
    emit_dispatch(generator, CACHED_NARROW, 0);
}

// Subroutines are inlined before a method runs.
static void emit_unreachable(Generator *generator) { asm_plain(generator->code, PLAIN_UD2); }

static HandlerEmitter *const handler_emitters[OPCODE_COUNT] = {
    [OP_nop] = emit_next,
    [OP_aconst_null... OP_dconst_1] = emit_constant,
    [OP_bipush... OP_sipush] = emit_push,
    [OP_ldc... OP_ldc2_w] = emit_ldc,
    [OP_iload... OP_aload_3] = emit_local_load,
    [OP_iaload... OP_saload] = emit_array_load,
    [OP_istore... OP_astore_3] = emit_local_store,
    [OP_iastore... OP_sastore] = emit_array_store,
    [OP_pop... OP_swap] = emit_shuffle,
    [OP_iadd... OP_drem] = emit_arithmetic,
    [OP_ineg... OP_dneg] = emit_negation,
    [OP_ishl... OP_lushr] = emit_shift,
    [OP_iand... OP_lxor] = emit_arithmetic,
    [OP_iinc] = emit_iinc,
    [OP_i2l... OP_i2s] = emit_conversion,
    [OP_lcmp... OP_dcmpg] = emit_comparison,
    [OP_ifeq... OP_if_acmpne] = emit_if,
    [OP_goto] = emit_goto,
    [OP_jsr... OP_ret] = emit_unreachable,
    [OP_tableswitch] = emit_tableswitch,
    [OP_lookupswitch] = emit_lookupswitch,
    [OP_ireturn... OP_return] = emit_return,
    [OP_getstatic] = emit_get,
    [OP_putstatic] = emit_put,
    [OP_getfield] = emit_get,
    [OP_putfield] = emit_put,
    [OP_invokevirtual... OP_invokedynamic] = emit_invoke,
    [OP_new] = emit_new,
    [OP_newarray] = emit_newarray,
    [OP_anewarray] = emit_anewarray,
    [OP_arraylength] = emit_arraylength,
    [OP_athrow] = emit_athrow,
    [OP_checkcast... OP_instanceof] = emit_type_test,
    [OP_monitorenter... OP_monitorexit] = emit_monitor,
    [OP_wide] = emit_wide,
    [OP_multianewarray] = emit_multianewarray,
    [OP_ifnull... OP_ifnonnull] = emit_if,
    [OP_goto_w] = emit_goto,
    [OP_jsr_w] = emit_unreachable,
};

// A state that verified code cannot be in keeps position zero, which traps.
static void emit_handler(Generator *generator, Opcode opcode) {
    Assembler *code = generator->code;
    CacheState wanted = handler_state(opcode);
    asm_align(code, 16);
    if (wanted == CACHED_NOTHING) {
        // Spilling a wide value twice fills both of its slots.
        for (CacheState state = CACHED_WIDE; state != CACHED_NOTHING; state--) {
            asm_bind(code, &generator->handlers[state][opcode]);
            emit_spill(code, CACHED_NARROW);
        }
    } else {
        asm_bind(code, &generator->handlers[CACHED_NOTHING][opcode]);
        asm_load(code, BITS_64, VALUE, operand_slot((int)wanted));
        emit_add(code, TOP, -8 * (int32_t)wanted);
    }
    asm_bind(code, &generator->handlers[wanted][opcode]);
    generator->opcode = opcode;
    generator->likely = likely_successors(opcode);
    handler_emitters[opcode](generator);
}

static Tables *tables_new(void) {
    static MetaArena arena;
    Tables *tables = metaspace_allocate(&arena, sizeof *tables);
    tables->rerun = tables->dispatch.by_state[CACHED_NOTHING];
    tables->narrowings[KIND_BOOLEAN] = (Narrowing){1, 0};
    tables->narrowings[KIND_BYTE] = (Narrowing){0xFF, 0x80};
    tables->narrowings[KIND_CHAR] = (Narrowing){0xFFFF, 0};
    tables->narrowings[KIND_SHORT] = (Narrowing){0xFFFF, 0x8000};
    tables->narrowings[KIND_INT] = (Narrowing){UINT32_MAX, 0};
    return tables;
}

static Assembler assembler_in(Arena *arena) {
    // Room for all of it, so that the buffer is never copied.
    enum { EXPECTED_SIZE = 24 * KIB };
    return (Assembler){
        .arena = arena, .bytes = arena_allocate_raw(arena, EXPECTED_SIZE), .capacity = EXPECTED_SIZE};
}

// Returns the position of method_first_entry.
static uint32_t emit_interpreter(Generator *generator) {
    emit_unreachable(generator);
    asm_align(generator->code, 16);
    uint32_t first_call = generator->code->size;
    emit_first_call_entry(generator->code, prepare_method);
    emit_slow_paths(generator);
    emit_control_paths(generator);
    emit_return_entries(generator);
    for (Opcode opcode = 0; opcode < OPCODE_COUNT; opcode++) emit_handler(generator, opcode);
    emit_entries(generator);
    return first_call;
}

CodeAddress generate_interpreter(EntryPoints *entries, CodeAddress (*prepare)(Method *)) {
    SCOPED_ARENA(arena);
    Assembler code = assembler_in(&arena);
    Generator generator = {.code = &code, .entries = entries, .takes_shortcuts = true};
    interpreter_tables = tables_new();
    prepare_method = prepare;
    uint32_t first_call = emit_interpreter(&generator);

    CodeAddress start = code_install_permanent(CODE_INTERPRETER, "interpreter", code.bytes, code.size);
    if (start + first_call != method_first_entry) fatal("the interpreter must be the first generated code");
    for (int state = 0; state < CACHE_STATE_COUNT; state++)
        for (Opcode opcode = 0; opcode < OPCODE_COUNT; opcode++)
            interpreter_tables->dispatch.by_state[state][opcode] =
                start + generator.handlers[state][opcode].position;
    return start;
}

void interpreter_switch_shortcuts(bool is_on) {
    SCOPED_ARENA(arena);
    Assembler code = assembler_in(&arena);
    emit_interpreter(&(Generator){.code = &code, .entries = &(EntryPoints){0}, .takes_shortcuts = is_on});
    code_change_bytes(code_find(method_first_entry), code.bytes, code.size);
}
