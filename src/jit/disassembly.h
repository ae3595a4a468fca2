// Compiled code as text, through Zydis, which is loaded only when somebody asks. Threads: any.
#pragma once

#include "jit/history.h"

// Returns NULL, or why the rest cannot be used.
const char *disassembly_load(Arena *arena);
// The same, but on failure it prints why.
[[nodiscard]] bool disassembly_initialize(void);

typedef struct {
    uint32_t offset;
    const char *text;
    const char *callee;   // the stub or C function that it calls, or NULL
    const CodeSite *site; // or NULL
    bool is_call;
} DisassembledLine;

void disassemble_code(const Code *code, void (*visit)(const DisassembledLine *line, void *context),
                      void *context);

void print_assembly(const CompiledMethod *compiled);
