// Binding native methods. A native method runs in an InterpretedFrame whose locals are its arguments.
//
// A built-in is a native method that the VM implements itself. It runs as RUNNING inside a handle scope,
// with none of JNI's cost, and takes precedence over any library's function for a boot class's method.
// It takes no lock, even if the method is synchronized.
#pragma once

#include "thread/handles.h"

// `arguments` are the frame's slots, which the collector updates: the receiver first, a long in two.
typedef Value BuiltinFunction(Thread *thread, Value *arguments);

typedef struct {
    const char *name;
    const char *descriptor; // may be NULL for the only native method of that name
    BuiltinFunction *function;
} Builtin;

#define EVERY_NATIVE NULL // as a name

static inline Handle argument_handle(Value *arguments, int slot) { return (Handle){&arguments[slot].as_ref}; }

// Adds built-ins for a boot class, at start. The array is kept. One class may have several arrays.
void natives_add_builtins(const char *class_name, const Builtin *builtins, size_t count);

// The built-in that runs in a method's frame, or NULL. It may also replace a boot class's ordinary method.
// Passes no safepoint.
BuiltinFunction *native_builtin(const Method *method);

// The entry word of any other native method, which calls its function through JNI. Passes no safepoint.
CodeAddress native_entry(const Method *method);

// STUB_BIND_NATIVE and STUB_FINISH_NATIVE.
Value native_bind(Thread *thread, Value first, Value second);
void native_finish_call(Thread *thread, Ref *result);

// STUB_NATIVE_BEGINS and STUB_NATIVE_ENDS.
Value native_report_beginning(Thread *thread, Value first, Value second);
Value native_report_end(Thread *thread, Value result, Value second);

// Implemented in api/: under -Xcheck:jni the thread calls these, SAFE, around each JNI function.
void jni_check_before_call(void);
void jni_check_after_call(Ref *result);

// The method that the running built-in stands for.
static inline Method *builtin_method(const Thread *thread) {
    return ((const InterpretedFrame *)thread->java_sp)->body->method;
}

// From a built-in that replaces an ordinary method: runs that method's own bytecode after all.
Value builtin_run_bytecode(Thread *thread, Value *arguments);
bool native_is_built_in(const Method *method);

// JNI's RegisterNatives; a NULL function unbinds.
void native_register(Method *method, void *function);

// What agents put before the names of the native methods that they wrap, in the order in which they do.
// NULL, or a list that ends with NULL and is never freed.
extern const char *const *_Atomic native_prefixes;
// The native method that such a wrapper stands for; or else the same method.
Method *native_behind_wrapper(Method *method);

// Set once an agent is loaded: looks in the agents' libraries, for functions that no loader's libraries have.
extern void *(*_Atomic native_find_in_agents)(const char *name);

// The JDK's libjava, loaded at start.
extern void *java_library;
