// JNI's invocation API. A process has at most one VM, once.
#pragma once

#include <jni.h>

extern JavaVM java_vm;
