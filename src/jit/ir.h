// The compiler's intermediate representation: SSA values in the blocks of a control-flow graph.
//
// - Every node but a constant lies in one block, after the guards that make it safe.
// - There are no critical edges: a block with several successors is their only predecessor.
// - Graph.blocks lists dominators first, and all forward predecessors before their successor. Once the passes
//   have begun, it also keeps the blocks of each loop together.
// - A pointer to metadata is an int, like a compressed reference, since both lie below 4 GiB.
//
// All of it lives in an arena, for one compilation, on one thread.
#pragma once

#include "model/method.h"

#include <stdio.h>

enum {
    IR_PURE = 1,      // depends on its inputs alone
    IR_COMMUTES = 2,  // in its first two inputs
    IR_EFFECT = 4,    // stays even if its value is unused
    IR_FLOATS = 8,    // lies in no block: made anew wherever it is used
    IR_TESTS = 16,    // applies Node.comparison to its first two inputs
    IR_CLOBBERS = 32, // may change any memory
};

// clang-format off
// The order matters: related operations are tested as ranges.
//    name              flags                        inputs, and what `number` is
#define IR_OPERATIONS(X) \
    X(CONSTANT,         IR_PURE | IR_FLOATS)         /* the bits, an int's sign-extended; as a reference, null */ \
    X(OBJECT,           IR_FLOATS)                   /* a heap constant, in `slot` */ \
    X(THREAD,           IR_PURE | IR_FLOATS)         /* the address of the running Thread */ \
    X(PARAMETER,        0)                           /* the argument slot */ \
    X(PHI,              0)                           /* one for each predecessor */ \
    X(VIRTUAL,          IR_FLOATS)                   /* in frame states, an object that was never allocated */ \
    X(ADD,              IR_PURE | IR_COMMUTES) \
    X(SUB,              IR_PURE) \
    X(MUL,              IR_PURE | IR_COMMUTES) \
    X(DIV,              IR_PURE) \
    X(REM,              IR_PURE) \
    X(UNSIGNED_DIV,     IR_PURE) \
    X(UNSIGNED_REM,     IR_PURE) \
    X(MUL_HIGH,         IR_PURE | IR_COMMUTES) \
    X(UNSIGNED_MUL_HIGH, IR_PURE | IR_COMMUTES) \
    X(AND,              IR_PURE | IR_COMMUTES) \
    X(OR,               IR_PURE | IR_COMMUTES) \
    X(XOR,              IR_PURE | IR_COMMUTES) \
    X(SHL,              IR_PURE) \
    X(SHR,              IR_PURE) \
    X(USHR,             IR_PURE) \
    X(ROTATE_LEFT,      IR_PURE) \
    X(NEG,              IR_PURE) \
    X(ABS,              IR_PURE) \
    X(SQRT,             IR_PURE) \
    X(FLOOR,            IR_PURE) \
    X(CEIL,             IR_PURE) \
    X(RINT,             IR_PURE) \
    X(FMA,              IR_PURE) \
    X(FLOAT_MIN,        IR_PURE | IR_COMMUTES)       /* as Math has them: NaN wins, and -0 is below 0 */ \
    X(FLOAT_MAX,        IR_PURE | IR_COMMUTES) \
    X(BIT_COUNT,        IR_PURE) \
    X(LEADING_ZEROS,    IR_PURE) \
    X(TRAILING_ZEROS,   IR_PURE) \
    X(SWAP_BYTES,       IR_PURE) \
    X(COMPRESS_BITS,    IR_PURE) \
    X(EXPAND_BITS,      IR_PURE) \
    X(HALF_TO_FLOAT,    IR_PURE)                     /* the bits of a 16-bit float are a short */ \
    X(FLOAT_TO_HALF,    IR_PURE) \
    X(CONVERT,          IR_PURE)                     /* as Java converts numbers */ \
    X(ZERO_EXTEND,      IR_PURE) \
    X(NARROW,           IR_PURE)                     /* an int to its `access` kind and back */ \
    X(REINTERPRET,      IR_PURE) \
    X(COMPARE,          IR_PURE)                     /* -1, 0 or 1; the result for NaN */ \
    X(TEST,             IR_PURE | IR_TESTS)          /* 1 or 0 */ \
    X(SELECT,           IR_PURE | IR_TESTS)          /* then the values if true and if false */ \
    X(DECODE,           0)                           /* an object's address, not live across a call */ \
    X(LOAD,             0)                           /* base, index: at base + (index << shift) + number */ \
    X(STORE,            IR_EFFECT)                   /* base, index, value */ \
    X(EXCHANGE,         IR_EFFECT | IR_CLOBBERS)     /* base, index, value: what was there */ \
    X(FETCH_ADD,        IR_EFFECT | IR_CLOBBERS)     /* likewise */ \
    X(COMPARE_EXCHANGE, IR_EFFECT | IR_CLOBBERS)     /* base, index, value, expected */ \
    X(FENCE,            IR_EFFECT | IR_CLOBBERS)     /* the Fence */ \
    X(KEEP_REFERENT,    IR_EFFECT)                   /* base, index: shows a weak field's object to a marker */ \
    X(KEEP_ALIVE,       IR_EFFECT) \
    X(SPIN,             IR_EFFECT | IR_CLOBBERS) \
    X(NEW,              0)                           /* class */ \
    X(NEW_ARRAY,        0)                           /* array class, length */ \
    X(BOX,              0)                           /* class, an int or long, the cache of its valueOf */ \
    X(LOCK,             IR_EFFECT | IR_CLOBBERS) \
    X(UNLOCK,           IR_EFFECT | IR_CLOBBERS) \
    X(LINK,             IR_EFFECT | IR_CLOBBERS)     /* what the state's instruction resolves to; a word to cache it in */ \
    X(INITIALIZE,       IR_EFFECT | IR_CLOBBERS)     /* class */ \
    X(FIND_METHOD,      0)                           /* receiver's class, Selector */ \
    X(FIND_LINKED,      0)                           /* receiver's class, CallLink */ \
    X(CALL,             IR_EFFECT | IR_CLOBBERS)     /* Method, arguments */ \
    X(CALL_STUB,        IR_EFFECT | IR_CLOBBERS)     /* two operands; the Stub */ \
    X(CALL_LEAF,        0)                           /* arguments; the Leaf */ \
    X(VECTOR_LOOP,      IR_EFFECT | IR_CLOBBERS)     /* see jit/vector.h */ \
    X(CATCH,            IR_EFFECT)                   /* takes the pending exception */ \
    X(GUARD,            IR_EFFECT | IR_TESTS)        /* fails unless the test holds; the Reason */ \
    X(FAIL,             IR_EFFECT)                   /* two operands; the Reason */ \
    X(POLL,             IR_EFFECT)                   /* a countdown's address, or 0 */ \
    X(COUNT,            IR_EFFECT)                   /* the counter's address */ \
    X(PROFILE_CLASS,    IR_EFFECT)                   /* class; the ReceiverProfile's address */ \
    /* The ends of blocks. */ \
    X(JUMP,             IR_EFFECT) \
    X(BRANCH,           IR_EFFECT | IR_TESTS)        /* to the first successor if the test holds */ \
    X(SWITCH,           IR_EFFECT)                   /* an index into `table`; the table's length */ \
    X(TRY,              IR_EFFECT)                   /* to the second successor if the last node threw */ \
    X(RETURN,           IR_EFFECT) \
    X(STOP,             IR_EFFECT)                   /* after a FAIL */

// Flipping the lowest bit negates a comparison. The first six are in the order of ifeq to ifle.
//    name             with its operands swapped
#define COMPARISONS(X) \
    X(EQUAL,           EQUAL)          X(NOT_EQUAL,     NOT_EQUAL) \
    X(LESS,            GREATER)        X(GREATER_EQUAL, LESS_EQUAL) \
    X(GREATER,         LESS)           X(LESS_EQUAL,    GREATER_EQUAL) \
    X(BELOW,           ABOVE)          X(ABOVE_EQUAL,   BELOW_EQUAL) /* unsigned */ \
    X(ABOVE,           BELOW)          X(BELOW_EQUAL,   ABOVE_EQUAL) \
    X(DISJOINT,        DISJOINT)       X(OVERLAPPING,   OVERLAPPING) /* in their bits */ \
    X(INSTANCE,        INSTANCE)       X(NOT_INSTANCE,  NOT_INSTANCE) /* object, class; these never swap */ \
    X(CASTABLE,        CASTABLE)       X(NOT_CASTABLE,  NOT_CASTABLE) /* the same, but true of null */ \
    X(SUBCLASS,        SUBCLASS)       X(NOT_SUBCLASS,  NOT_SUBCLASS) /* class, class */

// Why compiled code gives up. The first ones are exceptions: with a frame state that cannot be resumed, the
// stub throws; otherwise, and for all other reasons, the interpreter takes over.
//    name              stub                  explanation
#define REASONS(X) \
    X(NULL_POINTER,     THROW_NULL_POINTER,   "null pointer") \
    X(INDEX,            THROW_INDEX,          "index out of bounds") \
    X(DIVISION,         THROW_DIVISION,       "division by zero") \
    X(CLASS_CAST,       THROW_CLASS_CAST,     "failed cast") \
    X(ARRAY_STORE,      THROW_ARRAY_STORE,    "failed array store") \
    X(THROW,            THROW,                "exception") \
    X(UNREACHED,        DEOPTIMIZE,           "branch never taken before") \
    X(UNLINKED,         DEOPTIMIZE,           "instruction never run before") \
    X(RECEIVER,         DEOPTIMIZE,           "unexpected class") \
    X(INTRINSIC,        DEOPTIMIZE,           "unusual arguments of an intrinsic") \
    X(LOOP_INVARIANT,   DEOPTIMIZE,           "check that was moved out of a loop") \
    X(STRESS,           DEOPTIMIZE,           "stress") \
    X(NONE,             DEOPTIMIZE,           "code was invalidated")
// clang-format on

typedef enum {
#define AS_ENUM(name, flags) IR_##name,
    IR_OPERATIONS(AS_ENUM)
#undef AS_ENUM
        IR_OPERATION_COUNT
} Operation;

typedef enum {
#define AS_ENUM(name, swapped) IS_##name,
    COMPARISONS(AS_ENUM)
#undef AS_ENUM
} Comparison;

typedef enum {
#define AS_ENUM(name, stub, explanation) REASON_##name,
    REASONS(AS_ENUM)
#undef AS_ENUM
} Reason;

// Those but the first also order stores before loads.
typedef enum { FENCE_ORDER, FENCE_FULL, FENCE_OF_STORE /* the last node is its volatile store */ } Fence;

extern const uint8_t operation_flags[IR_OPERATION_COUNT];
extern const uint8_t comparison_swapped[];
extern const char *const reason_explanations[];

typedef struct Node Node;
typedef struct Block Block;
typedef struct State State;

// Memory falls into alias classes: an access can overlap only those of its own class.
enum {
    ALIAS_COUNT = 32, // array elements by Kind from 0, then fields by hash
    ALIAS_FIRST_FIELD = KIND_REFERENCE - KIND_BOOLEAN + 1,
    ALIAS_IMMUTABLE = ALIAS_COUNT, // never changes once it can be read
    ALIAS_ARRAYS,                  // may overlap any array or native memory, but no field
    ALIAS_ANY,                     // may overlap anything, and is never moved or merged
};

// Booleans and bytes share a class, as they share their instructions.
static inline uint8_t element_alias(Kind kind) {
    return (kind == KIND_BOOLEAN ? KIND_BYTE : kind) - KIND_BOOLEAN;
}

enum {
    NODE_EFFECT = 1,             // as if the operation had IR_EFFECT
    NODE_CLOBBERS = 2,           // as if it had IR_CLOBBERS
    NODE_NON_NULL = 4,           // of a type test, that its object is not null
    NODE_IF_UNORDERED = 8,       // a floating-point test holds for NaN
    NODE_TRAPS = 16,             // an access that is also the null check of its base
    NODE_EXPLICIT = 32,          // a null check that has failed before, and so should not trap
    NODE_HAS_HANDLER = 64,       // its block ends with TRY
    NODE_LOOP_PHI = 128,         // while the graph is built, it may still get more inputs
    NODE_TEMPORARY = 256,        // an OBJECT whose slot is a handle of the compiler's thread
    NODE_LIVE = 512,             // only during graph_clean_up
    NODE_LOOP_POLL = 1024,       // at a loop's header, not at the method's entry
    NODE_LENGTH = 2048,          // a load of the length of an array
    NODE_CLASS = 4096,           // a load of the class of an object
    NODE_MIRROR = 8192,          // a load of the mirror of a class
    NODE_EXACT = 16384,          // of a type test, that its class has no subclass
    NODE_ADDRESS = 1 << 15,      // a CONSTANT that points to metadata
    NODE_NON_NEGATIVE = 1 << 16, // a loop's counter
    NODE_FUSED = 1 << 17, // a load that is an operand of the next node's instruction, and has its position
};

struct Node {
    uint8_t operation;
    uint8_t kind;   // on the operand stack, or KIND_VOID
    uint8_t access; // the Kind in memory; of other ints, a narrower Kind that the value fits, if any
    uint8_t comparison;
    uint8_t shift, alias;
    uint16_t input_count;
    uint16_t epoch;  // of a load's alias class: loads of one address and epoch give one value
    uint16_t origin; // one more than the index of the scope whose bytecode it came from, or zero
    uint32_t flags;
    uint32_t id;
    union {
        int64_t number;
        Ref *slot;
    };
    Node **inputs;
    Node *next; // in its block
    Block *block;
    State *state;      // wherever a stub may be called or the frame be seen
    Node *replacement; // passes set this; graph_clean_up then rewrites the uses
    union {
        const Field *field;                  // LOAD
        const Method *method;                // CALL, if the descriptor is known
        Class *declared;                     // PARAMETER, CATCH, CALL_STUB
        const uint16_t *table;               // SWITCH: a successor for each index
        const struct VectorProgram *program; // VECTOR_LOOP
        int stable_dimensions;               // OBJECT: how deep its elements are constant once they are set
    };
    union {
        struct Fact *facts;        // while the graph is built
        struct Interval *interval; // in the back end
        void *scratch;             // in a pass, which leaves it NULL
    };
};

// A method whose bytecode is part of the graph.
typedef struct Scope {
    MethodBody *body;
    struct Scope *caller;
    uint16_t caller_bci;
    uint16_t index;
} Scope;

typedef enum {
    RESUME_NEVER,      // only says where an exception comes from, and has no values
    RESUME_AT_ENTRY,   // has none either, but the code goes on; it has done nothing yet
    RESUME_IN_PLACE,   // the same further on, at a late allocation
    RESUME_BEFORE,     // the interpreter would run the instruction
    RESUME_AFTER_CALL, // it would push the result of the call, whose arguments are gone
} Resume;

// An object that escape analysis removed, as it is at one state. One without a name stands for a nested lock
// that was not taken: it has no type, and its one value is the object.
typedef struct VirtualObject {
    Node *name;  // the VIRTUAL node that stands for it
    Class *type; // NULL if it has been allocated by now: then its one value is the object
    bool is_box;
    int32_t length; // of an array
    uint32_t lock_count;
    uint32_t field_count;
    struct VirtualField {
        uint32_t offset;
        Kind kind;
    } * fields;
    Node **values;
    struct VirtualObject *next;
} VirtualObject;

// What the interpreter's frame would hold.
struct State {
    Scope *scope;
    State *caller; // during the call that was inlined; NULL too if this frame cannot be resumed
    VirtualObject *objects;
    uint16_t bci;
    uint8_t resume;
    bool is_protected; // an exception here must run a handler or an unlock of this compilation
    uint32_t count;    // the locked object, max_locals locals, then the operand stack; NULL where dead
    uint32_t visit;
    Node *values[];
};

typedef VECTOR(Node *) NodeVector;
typedef VECTOR(Block *) BlockVector;

struct Block {
    Node *phis, *first, *last;
    Node *end;
    BlockVector predecessors; // a loop header's first is the entry, the others jump back
    Block **successors;
    Block *dominator;
    uint32_t successor_count;
    uint32_t depth;  // in the dominator tree
    uint32_t id;     // its place in Graph.blocks
    float frequency; // runs for each run of the method, as far as is known
    bool is_placed, is_loop_header;
    bool is_protected; // part of it may lie where an exception must run a handler or an unlock
    bool is_cold;      // laid out after all others
    union {
        struct BlockPlan *plan; // in the back end
        void *scratch;
    };
};

typedef struct {
    Arena *arena;
    Arena scratch;      // for what a phase needs only until it cleans the graph up
    size_t peak_memory; // of both, as of the last clean-up
    BlockVector blocks;
    VECTOR(Scope *) scopes;
    uint32_t node_count, visit;
    uint32_t size; // the nodes in its blocks, when it was last cleaned up
    bool has_irreducible_loop;
} Graph;

// Such a loop is not cold even if the way to it is.
static inline bool is_long_loop(const Block *block) {
    return block->is_loop_header && block->frequency >= 10;
}

static inline size_t graph_memory(const Graph *graph) {
    return graph->arena->reserved + graph->scratch.reserved;
}

// A node in no block, whose inputs are still to be set.
Node *node_new(Graph *graph, Operation operation, Kind kind, int input_count);
Node *node_constant(Graph *graph, Kind kind, int64_t bits);
Node *node_copy(Graph *graph, const Node *pattern); // in no block
void block_append(Block *block, Node *node);
void block_add_phi(Block *block, Node *phi);
// Empties its list of nodes and returns the first, for a pass to append those that stay.
Node *block_take_nodes(Block *block);
// The successors are still to be set.
void block_set_end(Graph *graph, Block *block, Node *end, uint32_t successor_count);
State *state_copy(Graph *graph, const State *state); // shares the callers' states
uint32_t predecessor_index(const Block *from);       // in the block that it jumps to
Block *common_dominator(Block *a, Block *b);
bool block_dominates(const Block *dominator, const Block *block);

static inline bool node_is_constant(const Node *node) { return node->operation == IR_CONSTANT; }
static inline bool node_is_number(const Node *node, int64_t number) {
    return node_is_constant(node) && node->number == number;
}
static inline bool node_floats(const Node *node) { return operation_flags[node->operation] & IR_FLOATS; }
static inline bool node_is_pure(const Node *node) { return operation_flags[node->operation] & IR_PURE; }
static inline bool node_tests(const Node *node) { return operation_flags[node->operation] & IR_TESTS; }
static inline bool node_allocates(const Node *node) {
    return node->operation >= IR_NEW && node->operation <= IR_BOX;
}
static inline bool node_loads_or_stores(const Node *node) {
    return node->operation == IR_LOAD || node->operation == IR_STORE;
}
static inline bool node_has_effect(const Node *node) {
    return operation_flags[node->operation] & IR_EFFECT || node->flags & NODE_EFFECT;
}
static inline bool node_clobbers(const Node *node) {
    return operation_flags[node->operation] & IR_CLOBBERS || node->flags & NODE_CLOBBERS;
}
static inline void *node_pointer(const Node *node) {
    return node_is_constant(node) ? widen_pointer((uint32_t)node->number) : NULL;
}
static inline bool kind_is_floating(Kind kind) { return kind == KIND_FLOAT || kind == KIND_DOUBLE; }
static inline bool kind_is_wide(Kind kind) { return kind == KIND_LONG || kind == KIND_DOUBLE; }

static inline int kind_bit_width(Kind kind) { return kind_is_wide(kind) ? 64 : 32; }
static inline Node *mirrored_class(const Node *mirror) { return mirror->inputs[0]->inputs[0]; }

static inline Node *node_resolve(Node *node) {
    while (node->replacement) node = node->replacement;
    return node;
}

typedef void ValueVisitor(Node **value, void *context);

// Calls `visit` with the place of each value of one frame, and of the virtual objects that it lists.
static inline void frame_visit_values(State *state, ValueVisitor *visit, void *context) {
    for (uint32_t i = 0; i < state->count; i++)
        if (state->values[i]) visit(&state->values[i], context);
    for (VirtualObject *object = state->objects; object; object = object->next)
        for (uint32_t i = 0; i < object->field_count; i++)
            if (object->values[i]) visit(&object->values[i], context);
}

// The same for all that deoptimization would need at a state.
static inline void state_visit_values(State *top, ValueVisitor *visit, void *context) {
    for (State *state = top; state; state = state->caller) frame_visit_values(state, visit, context);
}

void graph_print(const Graph *graph, FILE *out);
// Dies, naming the pass, unless the invariants above hold and each definition dominates its uses.
void graph_check(const Graph *graph, const char *after);
