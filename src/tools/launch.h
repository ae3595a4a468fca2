// For the commands that run a program: reading their options, and becoming this home's java.
#pragma once

#include "tools/command.h"

typedef VECTOR(const char *) Words;

// An option of a command that stands for one of the VM's.
typedef struct {
    const char *name;
    const char *vm_option; // its value, if it takes one, is appended
    bool takes_value;
} CommandOption;

// Translates the options at the start of `words`, which ends with NULL, and then runs java with `vm_options`,
// those, and the other words as they are. The process is replaced, so its streams, signals and exit status
// are the program's. The table ends with a zeroed row. Returns an exit status if it fails.
int launch_java(Arena *arena, Words vm_options, const CommandOption *table, char **words);
