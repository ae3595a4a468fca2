// Native libraries, and the printing functions that the JDK's own ones take from the VM.
#pragma once

#include "base/common.h"

#include <jni.h>

// Opens lib/libNAME.so of the JDK; NULL if that fails, and dlerror says why.
void *library_open_from_jdk(const char *name);

bool jni_version_is_supported(int version);

// Through the embedding program's hook if there is one.
JNIEXPORT int jio_fprintf(FILE *stream, const char *format, ...) PRINTF_LIKE(2);
