// How generated code calls the VM: `call [stub_slot(STUB_X)]`, with up to two operands in the scratch
// registers. The table has a fixed address, so callers stay position-independent.
//
// A stub saves all registers, sets Thread.java_sp and calls its C function, inside a handle scope. It then
// follows Thread.transfer if the function set it; otherwise it unwinds if an exception is pending; otherwise
// it returns the result in SCRATCH, with the other registers as they were, or as the collector left them.
#pragma once

#include "thread/stack.h"

// clang-format off
//    name                     operands and result
#define STUBS(X) \
    X(POLL)                    /* serves a safepoint, or throws StackOverflowError */ \
    X(THROW_STACK_OVERFLOW)    /* jumped to from an entry that has built no frame */ \
    X(THROW_ABSTRACT)          /* Method, receiver; jumped to in the same way */ \
    X(POLL_AT_ENTRY)           /* POLL from a new interpreted frame, whose caller gets the error */ \
    X(LINK)                    /* MethodBody, bci: what link_instruction gives */ \
    X(DYNAMIC_CONSTANT)        /* MethodBody, bci: what that ldc pushes */ \
    X(INITIALIZE)              /* Class */ \
    X(NEW_INSTANCE)            /* Class, which it checks and initializes: the object */ \
    X(NEW_ARRAY)               /* array Class, length: the array */ \
    X(NEW_ARRAY_OF)            /* component Class, length: the array */ \
    X(NEW_MULTI_ARRAY)         /* array Class, dimensions, with lengths in Thread.arguments: the array */ \
    X(SELECT)                  /* receiver's Class, Selector: the Method */ \
    X(LOCK)                    /* object: the object */ \
    X(RESUME)                  /* goes on with what a virtual thread unmounted in: the monitor's object */ \
    X(UNLOCK)                  /* object */ \
    X(UNBALANCED_LOCK)         /* object, whether to enter: see runtime/monitors/unbalanced.h */ \
    X(THROW)                   /* exception, or null for a NullPointerException */ \
    X(RETHROW)                 /* unwinds with the exception that is already pending */ \
    X(THROW_NULL_POINTER) \
    X(THROW_INDEX)             /* index, length */ \
    X(THROW_DIVISION) \
    X(THROW_CLASS_CAST)        /* object, Class */ \
    X(THROW_ARRAY_STORE)       /* object */ \
    X(BIND_NATIVE)             /* from a native method's frame: its JNI function */ \
    X(STEP)                    /* from an interpreted frame: see interp/stepping.h */ \
    X(NATIVE_BEGINS)           /* from a native method's frame, on a thread that is stepped */ \
    X(NATIVE_ENDS)             /* the same; the method's result: that result */ \
    X(HOT_METHOD)              /* from an interpreted frame that is built but has not locked or run */ \
    X(HOT_LOOP)                /* from an interpreted frame that has just jumped backwards */ \
    X(HOT_CODE)                /* from compiled code whose countdown has run out */ \
    X(DEOPTIMIZE)              /* from a compiled site with a frame state */ \
    X(TRAP)                    /* from a compiled site that touched a null reference */ \
    /* Written by hand, these keep all but the scratch registers and the flags, and pass no safepoint. */ \
    X(IS_SUBTYPE)              /* Class, Class: IF_EQUAL if the first is a subtype of the second */ \
    X(FIND_SELECTOR)           /* receiver's Class, Selector: the Method or zero; keeps the Selector */ \
    /* These slots hold C functions, which are called as such. */ \
    X(FINISH_NATIVE)           /* Thread, jobject or NULL: what is rarely left to do after a native call */ \
    X(CHECK_BEFORE_NATIVE)     /* -Xcheck:jni */ \
    X(CHECK_AFTER_NATIVE)      /* the function's result */ \
    X(FOREIGN_UPCALL)          /* root slot of a MethodHandle, its argument slots: the result */
// clang-format on

typedef enum {
#define AS_ENUM(name) STUB_##name,
    STUBS(AS_ENUM)
#undef AS_ENUM
        STUB_COUNT,
    GENERATED_STUB_COUNT = STUB_FINISH_NATIVE
} Stub;

// The rest of the table's page is for the C functions that compiled code calls directly.
static inline CodeAddress *stub_slot(int stub) { return (CodeAddress *)STUB_TABLE_START + stub; }

typedef Value StubFunction(Thread *thread, Value first, Value second);

// For the generated part of a stub: does all that is said at the top, but leaves it to the caller to follow
// `outcome`. If that has no pc, its result is the stub's.
void stub_run(Thread *thread, Value first, Value second, Stub stub, Transfer *outcome);

// Generates all stubs. Those that belong to a higher layer get their function from it.
void stubs_initialize(void);
void stub_define(Stub stub, StubFunction *function);

// Sets Thread.transfer to where the pending exception goes from the youngest Java frame, unlocking the
// synchronized methods of the interpreted frames that it leaves. It stays pending for whoever takes it:
// - an interpreted frame with a handler, at interpreter_catch_entry, with the frame set to that handler;
// - a compiled frame whose site has a handler, at that offset; but if the site says HANDLER_DEOPTIMIZE, or
//   has a handler and its return address was redirected, at the redirected address;
// - an upcall or the entry of a continuation, at its return address.
void exception_unwind(Thread *thread);

// Set by the interpreter. The second goes on unwinding from an interpreted frame: a catch type is loaded only
// once the younger frames are gone, since they may have used up the stack.
extern CodeAddress interpreter_catch_entry, interpreter_unwind_entry;
