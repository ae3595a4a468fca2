// Linking one instruction, with all that needs the library's help: call sites, signature-polymorphic calls,
// method handle, method type and dynamic constants. All may run Java code and throw.
#pragma once

#include "loader/resolve.h"

// Resolves the constant that the instruction at `bci` names and returns its entry (see model/pool.h); for
// a call, the instruction's own CallLink. An invokedynamic or polymorphic call is linked as a
// DISPATCH_STATIC call of an adapter, usually with an appendix; invokeBasic as DISPATCH_DIRECT and
// linkTo* as DISPATCH_STATIC calls of a linker method.
void *link_instruction(Thread *thread, MethodBody *body, int bci);

// What a MemberName for a method, or a MethodHandle, invokes. NULL if it is not resolved.
Method *member_name_method(const Object *member_name);
Method *method_handle_method(const Object *method_handle);

// The type that a field descriptor, or "V", names in `from`, which must have access to it.
Class *link_type(Thread *thread, Class *from, Text descriptor);

// Whether a signature-polymorphic method is invokeBasic or linkTo*, which the VM implements. The public
// ones are linked by the library.
static inline bool polymorphic_is_linker(const Method *method) { return !(method->access & ACC_PUBLIC); }
