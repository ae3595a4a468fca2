// -XX:CompileCommand: what users say about single methods. Written at start, read by any thread.
#pragma once

#include "model/method.h"

// clang-format off
#define COMMANDS(X) \
    X(EXCLUDE, "exclude") X(COMPILE_ONLY, "compileonly") X(INLINE, "inline") X(DONT_INLINE, "dontinline") \
    X(PRINT, "print") X(PRINT_IR, "PrintIR") X(PRINT_INLINING, "PrintInlining")
// clang-format on

typedef enum {
#define AS_ENUM(name, word) COMMAND_##name,
    COMMANDS(AS_ENUM)
#undef AS_ENUM
        COMMAND_COUNT
} Command;

// Parses the options. On a bad command, prints why and returns false.
[[nodiscard]] bool commands_initialize(void);

bool command_was_given(Command command);
bool command_applies(Command command, const Method *method);
bool commands_allow_compiling(const Method *method);
