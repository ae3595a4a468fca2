// What the files of the type checker (JVMS 4.10.1) share.
//
// The first fault leaves by longjmp; all memory is in the two arenas, so nothing leaks. What is accepted,
// which classes are loaded on the way, and the first line of each message are as in HotSpot.
#pragma once

#include "loader/private.h"

#include <setjmp.h>

// Tags up to KIND_LONG are primitive Kinds. Only as the elements of an array are they narrower than int.
enum {
    TYPE_TOP = KIND_NONE,
    TYPE_VOID = KIND_VOID,
    TYPE_SECOND_HALF, // of a long or double
    // From here on, references.
    TYPE_UNINITIALIZED,
    TYPE_UNINITIALIZED_THIS,
    TYPE_NULL,
    TYPE_NAMED,
    TYPE_KNOWN,
    TYPE_SELF,
};

// A verification type. A name is a place in the class file, so making a type allocates and looks up nothing.
// Equal bits mean equal types, but one name may be in several places. Object is always TYPE_KNOWN.
typedef union {
    uint64_t bits;
    struct {
        uint8_t tag; // for an array, that of its innermost elements
        uint8_t dimensions;
        uint16_t length;   // of the name
        uint32_t position; // of the name; or the bci of a `new`; or a KnownClass
    };
} Type;

static inline Type plain_type(int tag) { return (Type){.bits = (uint8_t)tag}; }
static inline Type known_type(KnownClass known) { return (Type){.tag = TYPE_KNOWN, .position = known}; }
static inline bool type_is(Type type, int tag) { return type.bits == (uint8_t)tag; }
static inline bool type_is_wide(Type type) { return type_is(type, KIND_LONG) || type_is(type, KIND_DOUBLE); }
static inline bool type_is_reference(Type type) { return type.dimensions || type.tag >= TYPE_UNINITIALIZED; }

enum { LOCALS_BITS = 3, LOCALS_WIDTH = 1 << LOCALS_BITS };

// A node of a tree that holds a type for each local. NULL stands for one that is all top.
typedef struct Locals {
    union {
        Type types[LOCALS_WIDTH];           // in a leaf
        struct Locals *parts[LOCALS_WIDTH]; // elsewhere
    };
    const struct Locals *matched; // the last one that was found assignable to this
    uint64_t era : 63;            // once the checker's is later, the types here never change
    uint64_t may_be_uninitialized : 1;
} Locals;

// A long or double takes two slots, in locals and on the stack.
typedef struct {
    Locals *locals;
    Type *stack;
    uint32_t local_count, depth; // the locals from local_count on are top
    bool is_this_uninitialized;
} TypeFrame;

typedef struct {
    Type result;
    uint32_t count, slots; // of the parameters
    Type parameters[];
} TypeSignature;

enum { MARK_INSTRUCTION = 1, MARK_HAS_FRAME = 2, MARK_RANGE_STARTS = 4 };

// An entry of the exception table.
typedef struct Protection {
    const TypeFrame *target; // NULL if the stack map has none there
    Type caught;
    uint16_t end, target_bci;
    struct Protection *next;
} Protection;

typedef struct {
    Type name;
    uint64_t fingerprint;
} CheckerLoad;

typedef struct {
    Thread *thread;
    Class *type;
    const Shape *shape;
    Arena class_arena, method_arena;
    const TypeSignature **signatures; // by the index of their descriptor, once used

    bool is_recording; // for the warm cache
    VECTOR(CheckerLoad) loads;

    const MemberShape *method;
    Bytecode bytecode;
    Type result;
    int bci;
    uint8_t *marks;           // for each bci
    const TypeFrame **frames; // for each bci that has MARK_HAS_FRAME
    Protection **starting;    // for each bci that has MARK_RANGE_STARTS, a list
    Protection *active;       // those that have started; ones that have ended are dropped when next seen
    TypeFrame current;
    bool has_frame;             // `current` is that of `bci`
    uint32_t depth_before;      // the instruction
    bool has_news_for_handlers; // the locals have changed since the active ones were checked
    int root_shift;             // of a local's number, to choose among the parts of a root of Locals
    uint64_t era;
    int64_t steps_left; // for the whole class

    KnownClass error; // with `message`, which is NULL if an exception is pending instead
    const char *message;
    bool may_fail_over;
    jmp_buf failure;
} TypeChecker;

// ---- verifier.c ----

// `reason` may be NULL.
_Noreturn void checker_fail(TypeChecker *checker, KnownClass error, const char *reason, const char *format,
                            ...) PRINTF_LIKE(4);
_Noreturn void checker_mismatch(TypeChecker *checker, const char *message, Type actual, const char *expected);
_Noreturn void checker_give_up(TypeChecker *checker);

// Pays for work that the size of one instruction does not bound.
static inline void checker_spend(TypeChecker *checker, size_t steps) {
    if (UNLIKELY((checker->steps_left -= (int64_t)steps) < 0)) checker_give_up(checker);
}

#define CHECK(checker, condition, ...) \
    (LIKELY(condition) ? (void)0 : checker_fail(checker, KNOWN_VerifyError, NULL, __VA_ARGS__))

// ---- verifier_types.c ----

Type type_of_class(const TypeChecker *checker, int index);
Type type_of_descriptor(const TypeChecker *checker, Text descriptor); // as a value on the stack
const TypeSignature *type_signature(TypeChecker *checker, int descriptor);
Text type_name(const TypeChecker *checker, Type type); // of a class
bool types_are_same(const TypeChecker *checker, Type a, Type b);
bool type_is_interface(TypeChecker *checker, Type type); // of a Class constant; may load it
const char *type_describe(TypeChecker *checker, Type type);

// May load classes. For a protected member, Object does not pass for an interface as other classes do.
bool type_widens_to(TypeChecker *checker, Type from, Type to, bool is_for_protected);

static inline bool type_is_assignable(TypeChecker *checker, Type from, Type to) {
    return LIKELY(from.bits == to.bits) || type_is(to, TYPE_TOP) || type_widens_to(checker, from, to, false);
}

// ---- verifier_locals.c ----

static inline Type locals_get(const TypeChecker *checker, const TypeFrame *frame, uint32_t local) {
    const Locals *node = frame->locals;
    for (int shift = checker->root_shift; node && shift; shift -= LOCALS_BITS)
        node = node->parts[(local >> shift) % LOCALS_WIDTH];
    return node ? node->types[local % LOCALS_WIDTH] : plain_type(TYPE_TOP);
}

// After this, changing a frame's locals does not change those of its copies.
static inline void locals_freeze(TypeChecker *checker) { checker->era++; }

void locals_set(TypeChecker *checker, TypeFrame *frame, uint32_t local, Type type);
// These two work on the current frame. Matching returns why it does not match, or NULL.
void locals_initialize(TypeChecker *checker, Type uninitialized, Type initialized);
const char *locals_match(TypeChecker *checker, const TypeFrame *target);

// ---- verifier_frames.c ----

// Returns why the slots do not match, or NULL. `place` and `first` name them.
const char *match_slots(TypeChecker *checker, const Type *actual, const Type *wanted, uint32_t count,
                        const char *place, uint32_t first);

// Sets up the method's first frame, its stack map and its handlers. The instructions are marked already.
void frames_start(TypeChecker *checker);
// Where the stack map has a frame: checks the current one against it, if it flows here, and goes on with it.
void frames_arrive(TypeChecker *checker, bool flows_here);
void frames_check_jump(TypeChecker *checker, int target);
// Checks the handlers of the current instruction against whatever is new to them.
void frames_check_handlers(TypeChecker *checker);

// ---- verifier_instructions.c and verifier_members.c ----

void check_instructions(TypeChecker *checker);
// `tags` has a bit for each ConstantTag that is allowed.
ConstantTag check_constant(TypeChecker *checker, int index, unsigned tags);
void check_field_access(TypeChecker *checker, Instruction instruction);
void check_call(TypeChecker *checker, Instruction instruction);

static inline Type check_class_constant(TypeChecker *checker, int index) {
    check_constant(checker, index, 1 << CONSTANT_Class);
    return type_of_class(checker, index);
}

static inline void push_slot(TypeChecker *checker, Type type) {
    CHECK(checker, checker->current.depth < checker->bytecode.max_stack, "Operand stack overflow");
    checker->current.stack[checker->current.depth++] = type;
}

static inline Type pop_slot(TypeChecker *checker) {
    CHECK(checker, checker->current.depth > 0, "Operand stack underflow");
    return checker->current.stack[--checker->current.depth];
}

static inline void push_type(TypeChecker *checker, Type type) {
    push_slot(checker, type);
    if (type_is_wide(type)) push_slot(checker, plain_type(TYPE_SECOND_HALF));
}

#define BAD_OPERAND "Bad type on operand stack"

// Returns the type that was there.
static inline Type pop_type(TypeChecker *checker, Type expected) {
    Type type = pop_slot(checker);
    if (type_is_wide(expected))
        type = type_is(type, TYPE_SECOND_HALF) ? pop_slot(checker)
               : type_is_wide(type)            ? plain_type(TYPE_TOP)
                                               : type;
    if (!type_is_assignable(checker, type, expected))
        checker_mismatch(checker, BAD_OPERAND, type, type_describe(checker, expected));
    return type;
}

// Also an uninitialized one.
static inline Type pop_reference(TypeChecker *checker) {
    Type type = pop_slot(checker);
    if (!type_is_reference(type)) checker_mismatch(checker, BAD_OPERAND, type, "reference type");
    return type;
}

// ---- verifier_replay.c

// False if the class must be checked, or if loading has thrown.
bool replay_passes(TypeChecker *checker);
void replay_note_load(TypeChecker *checker, Type name, const Class *loaded);
void replay_keep(const TypeChecker *checker); // once it has passed
