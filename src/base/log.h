// The unified log (-Xlog): each line has a set of tags and a level, and goes to the outputs that select it.
// Its writers are event listeners. Threads: configured at start; then any may print.
#pragma once

#include "base/log_file.h"

// clang-format off
#define LOG_TAG_SETS(X) \
    X(CACHE,        "cache") \
    X(CDS,          "cds") \
    X(CLASS_INIT,   "class,init") \
    X(CLASS_LOAD,   "class,load") \
    X(CLASS_UNLOAD, "class,unload") \
    X(JNI_RESOLVE,  "jni,resolve") \
    X(GC,           "gc") \
    X(GC_AGE,       "gc,age") \
    X(GC_CPU,       "gc,cpu") \
    X(GC_EXIT,      "gc,exit") \
    X(GC_HEAP,      "gc,heap") \
    X(GC_INIT,      "gc,init") \
    X(GC_MARKING,   "gc,marking") \
    X(GC_METASPACE, "gc,metaspace") \
    X(GC_PHASES,    "gc,phases") \
    X(GC_START,     "gc,start") \
    X(GC_TASK,      "gc,task")
// clang-format on

typedef enum {
#define AS_ENUM(name, tags) LOG_##name,
    LOG_TAG_SETS(AS_ENUM)
#undef AS_ENUM
        LOG_TAG_SET_COUNT
} LogTags;

typedef enum { LEVEL_OFF, LEVEL_ERROR, LEVEL_WARNING, LEVEL_INFO, LEVEL_DEBUG, LEVEL_TRACE } LogLevel;

typedef enum {
    LOG_REQUEST_APPLIED,
    LOG_REQUEST_EMPTY, // well formed, but about nothing that is logged here
    LOG_REQUEST_INVALID,
} LogRequestOutcome;

// Applies "selections:output:decorators:output-options", of which any part may be missing, or "disable".
// Prints what is wrong with an invalid one.
LogRequestOutcome log_configure(const char *request);

// For a forked process, which has not got the outputs.
void log_silence(void);

bool log_is_enabled(LogTags tags, LogLevel level);
bool log_is_on_standard_output(LogTags tags); // at the info level or a finer one
// The message becomes one printable line, whatever names it holds.
void log_print(LogTags tags, LogLevel level, const char *format, ...) PRINTF_LIKE(3);
