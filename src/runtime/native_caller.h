// Generates the code between Java's calling convention and C's, for JNI and java.lang.foreign alike.
// Threads: any; nothing here passes a safepoint.
#pragma once

#include "cpu/x64/assembler.h"
#include "model/code.h"

typedef enum {
    PLACE_REGISTER,
    PLACE_STACK,
    // These the generated code uses itself.
    PLACE_FUNCTION,
    PLACE_RESULT_BUFFER,
    PLACE_ERRNO_BUFFER,
} PlaceKind;

// Where C has a value.
typedef struct {
    PlaceKind kind;
    int32_t number; // a Register, or an offset among the arguments on the stack
} NativePlace;

typedef enum {
    PASS_VALUE,        // of the slot
    PASS_HANDLE,       // the slot's address, or NULL if it holds null
    PASS_HEAP_ADDRESS, // of the slot's object, if any, plus the long that follows
    PASS_ENVIRONMENT,  // the JNIEnv
    PASS_HOLDER,       // the jclass of the method
} Passing;

typedef struct {
    NativePlace place;
    Passing passing;
    Kind kind;
    int slot; // among the Java method's arguments
} NativeArgument;

typedef struct {
    VECTOR(NativeArgument) arguments;
    int slot_count;
    Kind result;
    // A result of several registers goes through the buffer, in this order, and `result` is then void.
    VECTOR(Register) buffered_results;
    bool is_jni;                      // the function is the method's, and gets local references and may throw
    bool is_synchronized, is_checked; // JNI only
    bool is_critical;                 // the thread stays RUNNING, and its frame is never seen
} NativeCall;

// How the platform's convention calls that method's JNI function.
NativeCall native_call_of_method(Arena *arena, const Method *method);

// An entry for a native method, or for a linkToNative, which runs in an InterpretedFrame.
void emit_downcall(Assembler *code, const NativeCall *call);

// The same where nothing is left to do after the function, which then returns to Java itself, with anything
// in the high half of an int. False, and emits nothing, for other calls.
bool emit_downcall_as_jump(Assembler *code, const NativeCall *call);

// What NativeEntryPoint.downcallStubAddress points to. Each has the linker's body, for the frame.
typedef struct {
    Method exact; // what linkToNative calls
    Method rough; // for compiled code, which narrows an int result itself
} DowncallEntries;

// A C function that puts its arguments in their slots, and hands those and `target` to STUB_FOREIGN_UPCALL.
void emit_upcall(Assembler *code, const NativeCall *call, const Ref *target);
