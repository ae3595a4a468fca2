// The words of the IR's text form, which graph_print writes and the passes' tests read. docs/compiler.md
// describes it. Each list of names ends with NULL; any thread may read them.
#pragma once

#include "jit/ir.h"

// In capitals, as in their enums; the text has them in small letters.
extern const char *const operation_names[], *const comparison_names[];
extern const char *const resume_names[];

typedef struct {
    const char *name;
    uint32_t flag;
} FlagName;

// Those that outlast a pass.
extern const FlagName flag_names[];

typedef struct {
    char text[16];
} AliasName;

AliasName alias_name(int alias);

// The `access` that goes without saying.
Kind usual_access(const Node *node);
