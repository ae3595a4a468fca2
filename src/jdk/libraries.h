// Native libraries, and the printing functions that the JDK's own ones take from the VM.
#pragma once

#include "base/common.h"

#include <jni.h>

// Opens lib/libNAME.so of the JDK; NULL if that fails, and dlerror says why.
void *library_open_from_jdk(const char *name);

bool jni_version_is_supported(int version);

// Through the embedding program's hook if there is one.
JNIEXPORT int jio_fprintf(FILE *stream, const char *format, ...) PRINTF_LIKE(2);

// What to call in place of a library's function: itself, unless it is the one that inflater.c speeds up.
void *inflater_wrap(void *library, const char *name, void *function);

// Has another thread load the libraries that a start will need.
void forerunner_start(void);
