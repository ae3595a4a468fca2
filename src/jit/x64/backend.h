// The back end: one pass over the blocks that allocates registers and emits instructions as it goes.
//
// It is a linear scan of the "second chance" kind (Traub, Holloway and Smith, 1998). A value stays in its
// register until that is needed for one with a nearer use, is stored at most once on any path, and comes back
// into any register at its next use. The first jump to a block decides what is in which register there, and
// later jumps move their values to match.
//
// Invariant: a live value is in one register, or in its frame slot, or in both.
//
// Emitting a node has four steps: ask for the inputs, ask for the result's register, describe the site if
// there is one, and emit. The first two may emit moves, so they come before any jump within the node.
#pragma once

#include "jit/compilation.h"
#include "jit/leaves.h"
#include "jit/liveness.h"
#include "runtime/x64/sequences.h"

typedef uint32_t RegisterSet;

#define REGISTER_BIT(which) ((RegisterSet)1 << (which))
#define GENERAL_REGISTERS                                                                    \
    (0xFFFFU & ~(REGISTER_BIT(RSP) | REGISTER_BIT(THREAD_REGISTER) | REGISTER_BIT(SCRATCH) | \
                 REGISTER_BIT(SCRATCH_2) | (RegisterSet)options.preserve_frame_pointer << FRAME_POINTER))
#define FLOAT_REGISTERS (0xFFFF0000U & ~REGISTER_BIT(FLOAT_SCRATCH))
#define KEPT_BY_C \
    (REGISTER_BIT(RBX) | REGISTER_BIT(RBP) | REGISTER_BIT(R12) | REGISTER_BIT(R13) | REGISTER_BIT(R14))
#define IN_NO_REGISTER UINT8_MAX

#define FOR_EACH_REGISTER(each, set)                                                                 \
    for (RegisterSet rest_ = (set), each; rest_ && (each = (RegisterSet)__builtin_ctz(rest_), true); \
         rest_ &= rest_ - 1)

// Where the profile's stub is kept, after the leaves.
#define PROFILE_STUB_SLOT leaf_slot(LEAF_COUNT)

typedef struct {
    Node *values[NO_REGISTER];
    RegisterSet used;
    RegisterSet unsaved; // these values are not in their slots
} RegisterFile;

// The parts of a method's code, in their order.
typedef enum { SECTION_MAIN, SECTION_ASIDE, SECTION_COLD } Section;

typedef struct BlockCode {
    Label label;
    Section section;
    RegisterFile *entry;
    // Of a loop's header that only polls and tests: the test's instructions, to repeat where the loop jumps
    // back.
    uint32_t test_start, test_end;
    Condition stays;
    Label *body, *exit;
    bool is_bypassed; // it only jumps on, and its predecessor jumps there directly
} BlockCode;

// A register, or NO_REGISTER plus a frame slot, or for a value that floats:
#define NOWHERE (-1)
typedef int Location;
#define SLOT_LIMIT (FRAME_SIZE_LIMIT / sizeof(Value) - 1)

typedef struct {
    Node *value; // NULL for none
    Location from, to;
} Move;

typedef VECTOR(Move) Moves;

typedef struct {
    CodeSite site;
    const Block *handler;
} Site;

// The rare way through a node: a call of a stub, emitted after all blocks.
typedef struct {
    Label entry, resume;
    Stub stub;
    Move operands[2];
    Register result;
    Operand memory;             // stands for the second operand, if that is a fused load
    VECTOR(Location) addresses; // of decoded references, which the collector must see as references
    const void *cache;          // where the result is kept for next time
    Site site;
} SlowPath;

typedef struct {
    uint32_t position;
    Label label;
    const Node *end;
    Label **targets; // by successor
} JumpTable;

typedef struct {
    Compilation *compilation;
    Arena *arena;
    Assembler *code;
    BlockVector layout;
    uint32_t layout_index;
    const Block *block;
    uint32_t position;
    bool has_calls;
    uint32_t sites_before_test; // count_ways_out, when the current loop header had polled

    RegisterFile registers;
    RegisterSet pinned; // the current node needs these as they are
    Register result;
    VECTOR(uint32_t) slot_ends; // for each frame slot, the last position of the values that had it
    NodeVector references;      // live, or lately so
    Operand fused;              // the address of the current node's fused load
    const Node *newest;         // an object in Eden that no collection has seen yet

    Moves moves;
    uint16_t readers[1 + NO_REGISTER + SLOT_LIMIT]; // in emit_moves: how many still read each Location
    VECTOR(SlowPath *) slow_paths;
    VECTOR(JumpTable *) tables;
    VECTOR(Site) sites;
    VECTOR(CodeSpan) spans;
    VECTOR(uint8_t) details;
    VECTOR(uint32_t) frame_size_uses; // positions of 32-bit immediates
} Emitter;

static inline Width width_of(Kind kind) { return kind_is_wide(kind) ? BITS_64 : BITS_32; }
static inline bool is_immediate(const Node *node) {
    return node_is_constant(node) && !kind_is_floating(node->kind) && node->number == (int32_t)node->number;
}

// What a copy of a loop's test must not contain.
static inline uint32_t count_ways_out(const Emitter *emitter) {
    return emitter->sites.count + emitter->slow_paths.count + emitter->code->detours.count;
}

// --- lower.c

void lower_graph(Compilation *compilation);

// A constant as the immediate of the next instruction.
static inline int32_t immediate_of(Emitter *emitter, const Node *node) {
    return node->flags & NODE_ADDRESS ? asm_address(emitter->code, node_pointer(node))
                                      : (int32_t)node->number;
}

// --- registers.c

void start_block(Emitter *emitter, const Block *block);
void finish_node(Emitter *emitter, Node *node); // frees what has died, and gives the node emitter->result

Location location_of(const Node *value);
Location slot_of(Emitter *emitter, Node *value);
bool dies_here(const Emitter *emitter, const Node *value);
RegisterSet registers_for(const Node *value);

Register use_register(Emitter *emitter, Node *value);
Operand use_operand(Emitter *emitter, Node *value); // its slot, unless it is in a register or soon used again
// Empties and pins a register that an instruction needs. Before asking for the inputs.
void claim_register(Emitter *emitter, Register wanted);
Register result_apart(Emitter *emitter, const Node *node);
// May be that of a value that dies here: for a result that is written after all else.
Register result_last(Emitter *emitter, const Node *node);
// Starts as a copy of `input`: for two-address instructions.
Register result_from(Emitter *emitter, const Node *node, Node *input);
// Stores a register's value, unless its slot has it already.
void save_register(Emitter *emitter, Register which);
// Before a call: stores the values in those registers that outlive this node. After it: forgets them.
void save_survivors(Emitter *emitter, RegisterSet lost);
void forget_registers(Emitter *emitter, RegisterSet lost);

// --- moves.c

Operand operand_at(Location location);
Ref *permanent_slot(Emitter *emitter, Node *object);
Operand literal(Emitter *emitter, int64_t bits);
void emit_move(Emitter *emitter, Move move); // keeps the flags; may change SCRATCH if `to` is a slot
static inline void load_value(Emitter *emitter, Register to, Node *value) {
    emit_move(emitter, (Move){value, location_of(value), to});
}
void add_move(Emitter *emitter, Node *value, Location to);
void emit_moves(Emitter *emitter); // those that were added, as if all at once

// --- edges.c

void emit_block_end(Emitter *emitter, Node *end);
void emit_frame_adjustment(Emitter *emitter, AluOperation operation);

// --- sites.c

Site describe_site(Emitter *emitter, const Node *node, SlowPath *path); // NULL for a call or a trap
void place_site(Emitter *emitter, Site site, uint32_t offset);
// Operands may be NULL. With emitter->result set, that register gets the stub's result.
SlowPath *add_slow_path(Emitter *emitter, const Node *node, Stub stub, Node *first, Node *second);
void emit_stub_call(Emitter *emitter, const SlowPath *path);

// --- emit_*.c

Condition emit_test(Emitter *emitter, const Node *node);
void emit_computation(Emitter *emitter, Node *node);
void emit_vector_loop(Emitter *emitter, Node *node);
// May use SCRATCH_2, which nothing that the allocator emits changes.
Operand use_address(Emitter *emitter, const Node *access);
// Call just before the instruction that touches memory.
void note_trap(Emitter *emitter, const Node *access);
static inline void note_fused_trap(Emitter *emitter, const Node *operand) {
    if (operand->flags & NODE_FUSED) note_trap(emitter, operand);
}
void emit_access(Emitter *emitter, Node *node);
void emit_runtime_operation(Emitter *emitter, Node *node);

static inline Rounding rounding_of(Operation operation) {
    return operation == IR_FLOOR ? ROUND_DOWN : operation == IR_CEIL ? ROUND_UP : ROUND_NEAREST_EVEN;
}
