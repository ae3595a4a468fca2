// The one stack walker. It serves the collector, exceptions, stack traces, deoptimization and tools.
// Walk the current thread from outside generated code, or a thread that is stopped. Passes no safepoint.
#pragma once

#include "model/code.h"
#include "thread/chunks.h"

// What CODE_UPCALL leaves at its stack pointer, between C and the Java frames that C called.
typedef struct {
    char *previous_java_sp;
} UpcallFrame;

typedef struct {
    // The physical frame.
    const Code *code;
    char *sp;
    CodeAddress pc;       // never redirected
    const CodeSite *site; // if compiled
    // The method within it, if it has one. A native method is at bci 0.
    MethodBody *body;
    int bci;
    int scope;
    char *next_sp;
    // Only stack_next_method uses the rest.
    const Object *chunk; // that has the frame, if it is frozen
    char *chunk_end;
    char *sp_after_chunks;
    const ContinuationEntry *last_entry; // if set, the walk ends with that continuation
} StackWalk;

static inline StackWalk stack_walk(const Thread *thread) { return (StackWalk){.next_sp = thread->java_sp}; }

// For stack_next_method: the frames of a continuation that is not running; and a thread's own frames, without
// those of a virtual thread that it carries.
StackWalk stack_walk_frozen(const Object *continuation);
StackWalk stack_walk_carrier(const Thread *thread);

// After a safepoint, for a walk that is in a chunk: says where that is now.
void stack_relocate_chunk(StackWalk *walk, const Object *chunk);

// Steps to the next older physical frame on the stack, those without a method included, and to the innermost
// method in it.
bool stack_next_frame(StackWalk *walk);

// Steps to the next older method activation, inlined or not, frozen or not. A virtual thread's walk ends with
// its own frames.
bool stack_next_method(StackWalk *walk);

// The walk's present activation as the interpreter has it or would have it, good until the next safepoint.
// What the compiler has not kept is zero there: dead locals, and objects that were never allocated. NULL
// where compiled code has no frame state. A frozen frame needs chunk_write_references first.
const InterpretedFrame *stack_activation(Arena *arena, const StackWalk *walk);

// Set by the compiler, which alone can read frame states: the same for a compiled frame, into `frame`.
extern bool (*stack_read_compiled)(const StackWalk *walk, InterpretedFrame *frame);

// Of a local, or an operand after those.
bool frame_slot_is_reference(const InterpretedFrame *frame, uint32_t slot);
// Visits what the frame's `synchronized` blocks have locked, innermost first, and then what its method has.
void frame_visit_locks(const InterpretedFrame *frame, void (*visit)(Ref object, void *context),
                       void *context);

// One local of that activation, or what its synchronized method has locked; and whether it has any.
#define METHOD_LOCK (-1)
Value stack_local(const StackWalk *walk, int local);
bool stack_has_state(const StackWalk *walk);

// The word that says where the frame at `sp` goes on.
static inline CodeAddress *frame_return_slot(char *sp) { return (CodeAddress *)sp - 1; }

static inline uint32_t stack_frame_size(const StackWalk *walk) {
    return walk->code->kind == CODE_COMPILED ? walk->code->frame_size
                                             : ((InterpretedFrame *)walk->sp)->body->frame_size;
}

// Whether Java code that has come down to `sp` must get a StackOverflowError. A method with
// @ReservedStackAccess, and what it calls, may go a little below stack_limit, so that a lock is never left
// half changed. Every poll down there takes the slow path and asks again.
bool stack_overflows(const Thread *thread, const void *sp);

// Visits the references in the frames on a stopped thread's stack, or in one. Several threads may do so at
// once.
void stack_visit_references(const Thread *thread, RefVisitor *visit, void *context);
void stack_visit_frame(const StackWalk *walk, RefVisitor *visit, void *context);
