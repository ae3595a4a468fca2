// The front end: one pass over the bytecode that builds SSA, inlining as it goes.
//
// It folds constants, numbers values, forwards stores to loads and drops redundant checks while it builds, so
// what inlining reveals is used at once and most useless nodes are never made. For that it knows, at each
// point, the dominators of the current block, the tests that held on the way, and an epoch for each alias
// class that changes whenever such memory may have.
#pragma once

#include "classfile/flow.h"
#include "jit/compilation.h"
#include "jit/leaves.h"
#include "jit/numbering.h"
#include "model/known.h"

// Control that waits to go on: a block without an end, and the values that it carries.
typedef struct Edge {
    Block *block;
    Memory memory;
    struct Edge *next;
    uint32_t count;
    Node *values[];
} Edge;

// What is known of one FlowBlock.
typedef struct Target {
    Edge *edges;
    Block *header; // of a loop, once it is parsed
    Node **phis;   // the header's, by slot
    bool is_parsed;
    int start, end; // the loop's bcis, for the full gear
    struct Target *previous_loop;
} Target;

// The abstract frame of a method that is being parsed.
typedef struct Frame {
    struct Frame *caller;
    State *caller_state; // during the call
    Scope *scope;
    MethodBody *body;
    Class *holder;
    Flow *flow;
    Target *targets, *loops;
    BlockProfile *profile; // or NULL
    Block *entry;
    float frequency; // of the entry
    int inlining_depth;
    uint32_t interpreted_size; // of this frame and its callers, were they deoptimized
    uint32_t earlier_raw_accesses;
    bool has_irreducible_loop;

    const FlowBlock *flow_block;
    const uint64_t *live_locals; // of flow_block, once needed
    int bci, next_bci;
    Node **slots; // the locals, then the operand stack; the second slot of a long or double is NULL
    uint32_t top, top_before; // the first free slot: now, and before this instruction
    State *state_before;
    Node *lock;
    bool is_protected; // here or in a caller, an exception must run a handler or an unlock

    Edge **returns; // of an inlined method, each with the result if there is one
    Edge *thrown;   // within this flow block, each with the locals and the exception
} Frame;

typedef struct {
    Comparison comparison;
    Node *left, *right;
    bool if_unordered;
} Test;

typedef struct {
    Compilation *compilation;
    Graph *graph;
    Arena *arena; // for all that is no part of the graph
    Node *spare;  // not in any block: it may serve as the next node like it
    Frame *frame;
    Block *block; // NULL where control cannot get
    Numbering numbering;
    NodeVector objects;
    Node *zero, *null;
    uint32_t raw_accesses; // so far, that might be to a mapped file
} Builder;

// --- blocks.c: control flow. Those that return an Edge or end the block leave builder->block NULL.

Block *start_graph(Builder *builder);
void end_block(Builder *builder, Node *end, int successor_count);
Edge *leave(Builder *builder, Node *const *values, uint32_t count);
void leave_to(Builder *builder, Edge **edges, Node *value); // adds an edge with one value, or none
// Goes on from all the edges, with phis for the values that differ. False if there is no edge.
bool join(Builder *builder, Edge *edges, Node **values);
Node *join_value(Builder *builder, Edge *edges); // NULL if they carry none
// Gives the block an end with that many new successors, and returns an edge without values into each.
Edge **fork_block(Builder *builder, Node *end, int count);
// Goes on where the test holds, and returns the edge for where it does not; either may not exist.
Edge *branch(Builder *builder, Test test, float probability);
// Makes the current block's successor a loop header, and later closes the loop.
void begin_loop(Builder *builder, Target *target, const uint64_t *stored, bool is_reducible);
void close_loop(Builder *builder, const Target *target);

#define COLD_PROBABILITY 0.04F // below this, a branch's successor goes out of line
#define UNLIKELY_PROBABILITY 0.001F
#define LIKELY_PROBABILITY (1 - UNLIKELY_PROBABILITY)

// --- values.c: nodes, folded and numbered.

// Without a frame and a block. Folding needs no frame, so the passes use it too.
Builder start_builder(Compilation *compilation);

Node *constant(Builder *builder, Kind kind, int64_t bits);
static inline Node *int_constant(Builder *builder, int32_t value) {
    return constant(builder, KIND_INT, value);
}
Node *pointer_constant(Builder *builder, const void *pointer);
Node *thread_address(Builder *builder);
Node *object_constant(Builder *builder, Ref *slot); // of a root slot that never changes
Node *value_constant(Builder *builder, Kind kind, Value value);
static inline Object *node_object(const Node *node) {
    return node->operation == IR_OBJECT ? ref_decode(*node->slot) : NULL;
}

static inline void note_origin(const Builder *builder, Node *node) {
    if (builder->frame) node->origin = builder->frame->scope->index + 1;
}

// Appends a node as it is. Absent inputs are NULL, from the last on.
Node *append(Builder *builder, Operation operation, Kind kind, Node *first, Node *second);
void append_node(Builder *builder, Node *node);
// The node that equals this pure one or load in a dominator, or else a copy of it, appended.
Node *number_value(Builder *builder, const Node *pattern);
// Says that a load like `pattern` now gives `value`.
void remember_value(Builder *builder, const Node *pattern, Node *value);

// --- arithmetic.c

Node *unary(Builder *builder, Operation operation, Kind kind, Node *input);
Node *binary(Builder *builder, Operation operation, Node *left, Node *right);
Node *narrow(Builder *builder, Kind kind, Node *value); // as a field of that kind would hold it
Node *compare(Builder *builder, Node *left, Node *right, int if_unordered);

// --- facts.c: tests, and what is known of objects.

typedef enum { NEVER, ALWAYS_HOLDS, MAYBE } Outcome;

typedef struct {
    Class *type; // a bound, or NULL
    bool is_exact;
} ObjectType;

static inline Test test_of(Comparison comparison, Node *left, Node *right) {
    return (Test){comparison, left, right, false};
}
static inline Test test_in(const Node *node) {
    return (Test){node->comparison, node->inputs[0], node->inputs[1], node->flags & NODE_IF_UNORDERED};
}
static inline Test negated(Test test) {
    return (Test){test.comparison ^ 1, test.left, test.right, !test.if_unordered};
}
Outcome simplify_test(Builder *builder, Test *test);
void learn(Builder *builder, Block *block, Test test);
void set_test(Builder *builder, Node *node, Test test);
Node *test_node(Builder *builder, Operation operation, Kind kind, Test test, int input_count);
Node *test_value(Builder *builder, Test test);
Node *select_value(Builder *builder, Test test, Node *if_true, Node *if_false);
bool is_non_null(Builder *builder, const Node *object);
ObjectType type_of(Builder *builder, const Node *object);

// --- ranges.c

typedef struct {
    int64_t low, high;
} Range;

Range range_of(Builder *builder, const Node *value);
Range range_where(Range range, Comparison comparison, int64_t limit);    // the part for which that holds
Range narrow_by_facts(Builder *builder, const Node *value, Range range); // in facts.c
Outcome decide_by_ranges(Builder *builder, Test test);                   // of an even comparison

// --- states.c: frame states, guards and exceptions.

State *state_before(Builder *builder);
State *state_at(Builder *builder, int bci, Resume resume); // with the operand stack as it is now
State *position(Builder *builder, Resume resume);          // without values
Node *append_guard(Builder *builder, Test test, Reason reason, State *state); // of an undecided test
// These return false if control does not go on.
bool check(Builder *builder, Test test, Reason reason);
static inline bool check_not_null(Builder *builder, Node *object) {
    return check(builder, test_of(IS_NOT_EQUAL, object, builder->null), REASON_NULL_POINTER);
}
// Unless the test holds, which must be undecided, the interpreter goes on in that block.
void assume_unreached(Builder *builder, Test test, const FlowBlock *unreached);
void deoptimize_here(Builder *builder, Reason reason);
// Whether the profile may be trusted at this instruction.
bool may_speculate(const Builder *builder);
// The same for leaving out a branch, which might be the only way into an irreducible loop by its header.
static inline bool may_prune(const Builder *builder) {
    return may_speculate(builder) && !builder->frame->has_irreducible_loop;
}
// After a call: adds the way to the handlers, if they are compiled.
void route_exceptions(Builder *builder, Node *call);
void throw_value(Builder *builder, Node *exception);
// Sends what was thrown in the current flow block to its handlers, or out of the method.
void dispatch_exceptions(Builder *builder);

// --- parse.c, bytecodes.c and switches.c

// Parses a method from the current block. An inlined one leaves through `returns`.
void parse_method(Builder *builder, MethodBody *body, Node *const *arguments, Edge **returns);
void parse_instruction(Builder *builder, Instruction instruction);
void parse_switch(Builder *builder, Instruction instruction);
void parse_branch(Builder *builder, Test test, int target_bci);
void parse_return(Builder *builder, Node *result);
void unlock_method(Builder *builder); // if it is synchronized
void jump_to(Builder *builder, int bci);
bool ends_in_throw(const Frame *frame, int bci); // of the flow block that holds it
// If an ifeq to ifle follows in the same flow block, takes it as part of this instruction.
bool take_following_branch(Frame *frame, Instruction *following);
// How often the block at `bci` ran, or -1 if that is not known.
int64_t profile_count(const Frame *frame, int bci);

static inline void push(Frame *frame, Node *value) {
    frame->slots[frame->top++] = value;
    if (kind_is_wide(value->kind)) frame->slots[frame->top++] = NULL;
}

static inline Node *pop(Frame *frame) {
    Node *value = frame->slots[--frame->top];
    return value ? value : frame->slots[--frame->top];
}

// --- memory.c: loads and stores.

typedef struct {
    Node *base, *index; // the index may be NULL
    int32_t offset;
    uint8_t shift;
    uint8_t alias;
    Kind kind;
} Address;

void fold_constant_index(Builder *builder, Node *access);
Node *access_node(Builder *builder, Operation operation, Kind kind, Address address, int input_count);
Node *load(Builder *builder, Address address);
void store(Builder *builder, Address address, Node *value);
void fence(Builder *builder, Fence kind);
// A member of metadata, or a field that never changes.
Node *load_immutable(Builder *builder, Kind kind, Node *base, size_t offset);
Node *load_class(Builder *builder, Node *object);
Node *load_mirror(Builder *builder, Node *type);
Node *load_mirrored_class(Builder *builder, Node *mirror);
Node *load_length(Builder *builder, Node *array);

// --- constants.c

// The entry that the current instruction resolves to when it runs; NULL if the interpreter takes over.
Node *link_at_run_time(Builder *builder);
Node *pool_constant(Builder *builder, int index); // the same, unless it is resolved already
void initialize_class(Builder *builder, Node *type);
void parse_constant(Builder *builder, int index);

// --- fields.c, elements.c and objects.c

void parse_field_access(Builder *builder, Instruction instruction);
Address element_address(Node *array, Node *index, Kind kind);
void parse_array_access(Builder *builder, Opcode opcode);
Node *allocate(Builder *builder, Node *type);
Node *allocate_array(Builder *builder, Node *array_class, Node *length);
void parse_object_instruction(Builder *builder, Instruction instruction);

// --- calls.c, inlining.c, unsafe.c and intrinsics/

typedef struct {
    Method *method;
    Node **arguments; // by slot
    int slot_count;
    Kind result;
    Edge *results;
    float share; // of this instruction's calls
} Call;

void parse_call(Builder *builder, Instruction instruction);
Node *call_leaf(Builder *builder, Leaf leaf, Node *const *arguments);

typedef struct {
    bool inlines;
    const char *why;
} Verdict;

Verdict judge_inlining(Builder *builder, const Call *call);
void report_inlining(Builder *builder, const Method *callee, Verdict verdict);

bool is_intrinsic(Method *method);
// Adds the cases that it can build to call->results. Whatever control is left makes the ordinary call.
void build_intrinsic(Builder *builder, Call *call);
// The same for the accessors of jdk.internal.misc.Unsafe, whose names spell out what they do.
bool is_unsafe_access(const Method *method);
void build_unsafe_access(Builder *builder, Call *call);
// Whether the frame must look for the fault of a mapped file before it returns: see runtime/faults.h.
bool must_poll_for_fault(const Builder *builder);
