// Code for another run: how the warm cache has it made, and what the compiler asks of the cache.
//
// Portable code is made by the full gear, as if at the moment when its method got hot. It takes for granted
// only what was so then, and links the rest when it gets there. It holds no value that the program has
// computed, so it has no constant but classes and flags. It counts down like quick code, whose place it
// takes.
#pragma once

#include "cpu/x64/assembler.h"
#include "jit/compilation.h"

// In the details of portable code, a number that depends on the run has this many bytes, whatever it is.
#define DETAIL_ADDRESS_SIZE 5

typedef struct {
    uint32_t position; // in Code.details
    bool is_root;      // a VALUE_ROOT; otherwise a class
} DetailAddress;

typedef struct {
    const void *start;
    uint32_t size;
} CodeData;

typedef struct Portable {
    uint32_t moment; // of class_clock
    bool is_brief;   // the method runs too little to repay installing more than the quick gear would inline
    // What the compilation leaves behind.
    const uint8_t *instructions;
    uint32_t details_size;
    WordLog words;
    VECTOR(DetailAddress) detail_addresses;
    VECTOR(CodeData) data; // all that lease_allocate gave
} Portable;

// Returns why it cannot take the code, or NULL.
typedef const char *PortableCodeTaker(const Compilation *compilation, const Code *code, void *context);

// Compiles without installing, and reports no event. Returns why that failed, or NULL.
const char *compile_portably(Thread *thread, MethodBody *body, PortableCodeTaker *take, void *context);

typedef enum {
    RECALL_DONE,
    RECALL_LATER, // there is code, but the program has not loaded or initialized all that it needs
    RECALL_NEVER,
} Recall;

// Installs code that an earlier run has left. May collect. Call before any method has run.
void policy_recall_with(Recall (*recall)(Thread *thread, MethodBody *body));

// Installs code that was not compiled here. `compilation` holds its assumptions and its lease.
bool install_recalled_code(Compilation *compilation, CompiledMethod *compiled, bool is_brief);
