// JNI's invocation API. A process has at most one VM, once.
#pragma once

#include <jni.h>
#include <stdint.h>

extern JavaVM java_vm;
extern int64_t vm_booting_nanos; // zero until JNI_CreateJavaVM has done its work
