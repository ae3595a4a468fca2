// One run of the compiler, and the questions whose answers its code may rely on without a test of its own.
// Each answer is recorded as an assumption; installing the code checks those that can turn false.
//
// The compiling thread is RUNNING and polls as it goes, so it keeps objects in slots, never in pointers.
#pragma once

#include "base/events.h"
#include "jit/history.h"
#include "jit/ir.h"
#include "model/pool.h"
#include "thread/safepoint.h"
#include "thread/thread.h"

#include <setjmp.h>

// A compiled frame is written before its stack check, and deoptimization makes no check at all. So it must
// fit in the room below the stack's limit, and so must the interpreted frames that it stands for.
#define FRAME_SIZE_LIMIT (16 * KIB)

typedef enum {
    // These can turn false, which invalidates the code.
    ASSUME_NOT_OVERRIDDEN, // Method
    ASSUME_NO_SUBCLASS,    // Class
    ASSUME_FLAG,           // a static final boolean Field of the program, which Unsafe might change
    ASSUME_CALL_SITE,      // the slots of a CallSite and of its target
    ASSUME_INLINED,        // MethodBody: it is its method's present one
    // These hold for the rest of the run.
    ASSUME_RESOLVED,    // Class, and an index into its pool
    ASSUME_LINKED,      // the same for a call; above the index's 16 bits, its opcode
    ASSUME_LOADED,      // Class, and perhaps a Class whose loader gives it for its name
    ASSUME_INITIALIZED, // Class
    ASSUME_CONSTANT,    // Field, or NULL for an element of a stable array
    ASSUME_IN_EDEN,     // nothing, and the size of an object
} AssumptionKind;

typedef struct {
    AssumptionKind kind;
    const void *subject;
    uintptr_t detail;
} Assumption;

typedef VECTOR(Realm *) RealmList;

typedef struct {
    Arena arena;
    Thread *thread;
    MethodBody *body;
    int entry_bci;
    Gear gear;
    bool is_profiling;
    bool is_speculating;       // trusts the profile to say what never happens
    bool awaits_profiles;      // of callees that have so far run code from the warm cache
    struct Portable *portable; // if the code is for another run: see jit/portable.h
    Graph graph;
    VECTOR(Assumption) assumptions;
    VECTOR(InliningDecidedEvent) decisions; // if anybody listens
    uint32_t bytecode_count;                // with what was inlined
    uint32_t copy_count, copied_size;       // of the regions that passes have copied
    // What goes with the code, or is freed if there is none: see jit/lease.c.
    MetaArena metaspace;
    RealmList conditions, realms;
    VECTOR(uint32_t) slots;
    const char *failure;
    bool may_try_again; // in spite of the failure
    jmp_buf on_failure;
} Compilation;

// Compiles and installs. NULL if the compiler gave up; then the method's history says whether for good.
CompiledMethod *compile(Thread *thread, MethodBody *body, int entry_bci, Gear gear);

// Gives up: the method stays in the tier below.
_Noreturn void compilation_fail(Compilation *compilation, const char *why);

// Frame states and live sets grow with the product of a method's length and its locals.
#define COMPILATION_MEMORY_LIMIT (48 * MIB)

// Between steps of the work: may collect, and may give up.
static inline void compilation_poll(Compilation *compilation) {
    safepoint_poll(compilation->thread);
    if (graph_memory(&compilation->graph) > COMPILATION_MEMORY_LIMIT)
        compilation_fail(compilation, "needs too much memory");
}

void backend_initialize(void);
bool backend_has_vectors(void);

// Of a slot of Thread.arguments, in the Thread.
static inline int32_t argument_offset(uint32_t slot) {
    return (int32_t)(offsetof(Thread, arguments) + slot * sizeof(Value));
}

// The phases, in order.
void build_graph(Compilation *compilation);
void optimize_graph(Compilation *compilation);
CompiledMethod *generate_code(Compilation *compilation);

// The code gets memory and root slots that are freed with it.
void *lease_allocate(Compilation *compilation, size_t size);
Ref *lease_slot(Compilation *compilation, Object *object);
// The code may point into the realm of a class that a constant has led to, and keeps it alive.
void lease_class(Compilation *compilation, const Class *type);
void lease_object(Compilation *compilation, const Object *object);
// The same for a class that a weak pointer has led to, such as a profile's. The code goes when that dies.
void lease_guessed_class(Compilation *compilation, const Class *type);
Lease lease_draw_up(Compilation *compilation);
// At the end of a compilation, whether it has made code or not.
void lease_close(Compilation *compilation, CompiledMethod *compiled);
void lease_release_slots(const Lease *lease);

// NULL if the constant or call is not resolved yet.
void *query_pool(Compilation *compilation, Pool pool, int index);
const CallLink *query_call(Compilation *compilation, const MethodBody *body, int bci, int index);

// The class that a descriptor in `holder` means, if it is loaded and the verifier vouches for such values.
Class *query_declared_class(Compilation *compilation, const Class *holder, Text descriptor);
Class *query_array_class(Compilation *compilation, const Class *component);
bool query_is_initialized(Compilation *compilation, const Class *type);
bool query_is_leaf_class(Compilation *compilation, const Class *type);
bool query_is_leaf_method(Compilation *compilation, const Method *method);
MethodBody *query_body_to_inline(Compilation *compilation, Method *method);
// Whether an intrinsic may stand for the method: no agent has changed it, and no debugger stops in it.
bool query_is_as_shipped(Compilation *compilation, Method *method);
bool query_has_profile(const Compilation *compilation, const MethodBody *body);
// Whether the code may test for a class that a weak pointer has led to. If so, the class is leased.
bool query_guess(Compilation *compilation, const Class *type);
bool query_allocates_in_eden(Compilation *compilation, size_t size);

// valueOf takes the boxes from this value on out of an array in a static field.
static inline int first_cached_box(const Field *value) { return value->kind == KIND_CHAR ? 0 : -128; }
const Field *box_cache_field(const Class *box); // NULL until the cache is filled
const Field *box_value_field(const Class *box);

// Whether a field never changes once its object's constructor has run.
bool field_is_immutable(const Field *field);
// False unless the field of that object (for a static, the mirror) will keep the value that it has now.
bool query_constant_field(Compilation *compilation, const Field *field, Ref *object, Value *value);
// The same for an element of an array that is known to be stable.
bool query_stable_element(Compilation *compilation, const Object *array, int64_t index, Value *value);
