// Passes a native method's arguments from its frame to a JNI function, in the platform's C convention.
#pragma once

#include "runtime/jni_bridge.h"

// `holder` is ignored unless the method is static. A reference is passed as the address of its slot. Returns
// the bits of the function's result, of which only those that its type has mean anything.
typedef uint64_t NativeCaller(JNIEnv *environment, jclass holder, const Value *arguments, void *function);

// Methods of one pattern share a caller. A pattern has a letter for each argument, the receiver included:
// C for the holder, L, I (also the narrower kinds), J, F or D; and a last one for the result: F if it is
// floating-point, else I.
CodeAddress native_caller_generate(const char *pattern);
// The caller for a method's pattern, made at first need. Any thread; passes no safepoint.
NativeCaller *native_caller_for(const Method *method);

// Implemented in api/: stands in for every caller under -Xcheck:jni.
NativeCaller jni_checking_caller;
