// What the parts of the interpreter's generator share. docs/interpreter.md explains the design.
//
// The top value of the operand stack is often kept in VALUE instead of the frame. Which of the three states
// holds is known from the dispatch table that was jumped through, so every handler has an entry for each
// state, which leads into the one that the handler wants. Before a stub or a call, all is in the frame.
#pragma once

#include "runtime/x64/sequences.h"

#define VALUE RAX       // the cached top of the operand stack
#define INSTRUCTION R14 // the address of the running instruction
#define BOTTOM R12      // the first operand slot
#define POOL R13
// The first free operand slot. No handler has another use for either register.
#define TOP (options.preserve_frame_pointer ? R9 : RBP)

#define FRAME(name) MEMBER(RSP, InterpretedFrame, name)

typedef enum {
    CACHED_NOTHING,
    CACHED_NARROW, // VALUE holds a value of one slot
    CACHED_WIDE,   // VALUE holds a long or double
    CACHE_STATE_COUNT
} CacheState;

// An int is narrowed to a kind without branching, as ((value & mask) ^ sign) - sign.
typedef struct {
    uint32_t mask, sign;
} Narrowing;

typedef struct {
    CodeAddress by_state[CACHE_STATE_COUNT][OPCODE_COUNT];
} Dispatches;

// In metaspace, so that an instruction's displacement reaches them.
typedef struct {
    Dispatches dispatch;
    const CodeAddress *_Atomic rerun; // the handlers for CACHED_NOTHING, even while stepping.c has the tables
    Narrowing narrowings[KIND_COUNT];
} Tables;

extern Tables *interpreter_tables;

// For up to ARGUMENT_REGISTER_COUNT argument slots there is an entry that stores exactly those. The general
// one takes any number, locks, and is also the slow path of the others.
#define GENERAL_ENTRY (ARGUMENT_REGISTER_COUNT + 1)

// Positions in the generated code.
typedef struct {
    uint32_t abstract, empty, object_constructor;
    uint32_t bytecode[GENERAL_ENTRY + 1], builtin[GENERAL_ENTRY + 1];
    uint32_t resume, rethrow, catch;
    uint32_t returns[2][3]; // after a call of 3 or 5 bytes, by result slots
} EntryPoints;

typedef struct {
    Assembler *code;
    EntryPoints *entries;
    bool takes_shortcuts;  // to the likely successors
    Opcode opcode;         // whose handler is being emitted
    const uint8_t *likely; // what a dispatch tests for first, or NULL
    Label handlers[CACHE_STATE_COUNT][OPCODE_COUNT];
    // Shared slow paths. The first two link the instruction, and the third initializes the class in SCRATCH;
    // then they run the instruction again. Each starts in the state that its place names, or CACHED_NOTHING.
    Label link[CACHED_NARROW + 1], initialize;
    Label throw_null_pointer, throw_division, rethrow;
    Label throw_index; // VALUE is no index of the array in RCX
    Label jumped_back; // INSTRUCTION has been moved to a loop's header
    Label locked_return[CACHE_STATE_COUNT];
} Generator;

// Generates and installs the interpreter; returns its start. `prepare` chooses a method's entry.
CodeAddress generate_interpreter(EntryPoints *entries, CodeAddress (*prepare)(Method *));
// Without its shortcuts, every dispatch goes through the tables.
void interpreter_switch_shortcuts(bool is_on);

static inline Operand operand_slot(int depth) { return at(TOP, -8 * depth); } // 1 is the uppermost
static inline Operand instruction_byte(int position) { return at(INSTRUCTION, position); }
static inline Operand frame_slot(int number) { return FRAME(slots[number]); }
static inline Operand frame_slot_at(Register number) {
    return at_indexed(RSP, number, 3, offsetof(InterpretedFrame, slots));
}
static inline int32_t table_address(const void *entry) { return (int32_t)narrow_pointer(entry); }
static inline void emit_add(Assembler *code, Register to, int32_t amount) {
    if (amount) asm_alu_immediate(code, ALU_ADD, BITS_64, in_register(to), amount);
}
static inline void emit_jump_if_zero(Assembler *code, Register value, Label *target) {
    asm_test(code, BITS_32, in_register(value), value);
    asm_jump(code, IF_EQUAL, target);
}

// Of a letter of the opcode table's stack effects.
static inline int letter_slots(char letter) { return letter == 'J' || letter == 'D' ? 2 : 1; }
static inline Width letter_width(char letter) { return letter_slots(letter) == 2 ? BITS_64 : BITS_32; }
static inline CacheState letter_state(char letter) { return (CacheState)letter_slots(letter); }

// generator.c. Dispatching changes RCX.
CacheState handler_state(Opcode opcode); // in which its handler starts
void emit_dispatch(Generator *generator, CacheState state, int advance);
void emit_next(Generator *generator); // after the instruction, in the state that the opcode table implies
void emit_rerun(Assembler *code);     // starts the same instruction again, with nothing cached
void emit_table_jump(Assembler *code, const CodeAddress *table); // by the opcode in RCX
void emit_spill(Assembler *code, CacheState state);
void emit_operand_u2(Assembler *code, Register to, int position);
void emit_constant_entry(Generator *generator, Register to); // of the two-byte operand; links it if need be
void emit_narrow(Generator *generator, Register value, Register kind);
void emit_save_depth(Assembler *code, Register top);           // changes RCX
void emit_frame_stub(Assembler *code, Stub stub);              // shows the frame first; changes RCX
void emit_instruction_stub(Assembler *code, Stub stub);        // the same, with body and bci as operands
void emit_load_body_registers(Assembler *code, Register body); // BOTTOM and POOL
void emit_load_frame_registers(Assembler *code);               // all of them; changes RCX

// Goes on if the class in SCRATCH is initialized, or this thread is initializing it. The second half belongs
// where control does not fall into it.
typedef struct {
    Label unfinished, usable;
} InitializationTest;
void emit_initialization_test(Assembler *code, InitializationTest *test);
void emit_initialization_slow_path(Generator *generator, InitializationTest *test);

// successors.c. A list of opcodes ends with zero.
typedef uint8_t Successors[8];
extern const Successors first_in_method;
const uint8_t *likely_successors(Opcode opcode);

typedef void HandlerEmitter(Generator *generator);

// operands.c
HandlerEmitter emit_constant, emit_push, emit_ldc, emit_local_load, emit_local_store, emit_iinc, emit_wide,
    emit_shuffle;
// arithmetic.c
HandlerEmitter emit_arithmetic, emit_negation, emit_shift, emit_conversion, emit_comparison;
// control.c
HandlerEmitter emit_control_paths, emit_if, emit_goto, emit_tableswitch, emit_lookupswitch, emit_return,
    emit_athrow;
// fields.c
HandlerEmitter emit_get, emit_put;
// objects.c
HandlerEmitter emit_array_load, emit_array_store, emit_arraylength, emit_new, emit_newarray, emit_anewarray,
    emit_multianewarray, emit_type_test, emit_monitor;
// calls.c
HandlerEmitter emit_invoke, emit_return_entries;
void emit_load_arguments(Assembler *code, Register from); // of the method in METHOD_REGISTER, which has some

// entries.c
void emit_first_call_entry(Assembler *code, CodeAddress (*prepare)(Method *));
void emit_entries(Generator *generator);
// Builds the frame of the method in METHOD_REGISTER from any number of arguments.
void emit_general_frame(Assembler *code);
// Unlocks what the frame has locked; the operand stack is all in the frame.
void emit_unlock_frame(Assembler *code);
void emit_pop_frame(Assembler *code, Register body);

// linkers.c: the entry of a linker method, generated at its first call.
CodeAddress linker_entry(const Method *method);
