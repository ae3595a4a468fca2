// The code space: all generated machine code, and what a stack walk needs to know about it.
//
// Code is immutable and position-independent. It is written through a second mapping, so no page is ever
// both writable and executable. Threads: any; finding code takes no lock and is safe in a signal handler.
#pragma once

#include "model/method.h"

typedef enum {
    CODE_STUB,        // has no frame that a walk could meet
    CODE_UPCALL,      // where C calls Java: its frame is an UpcallFrame
    CODE_INTERPRETER, // runs InterpretedFrames, those of native methods too
    CODE_COMPILED,
    CODE_CONTINUATION, // where a carrier runs a continuation: its frame is a ContinuationEntry
} CodeKind;

// A method whose code is part of a compilation. The first scope is the compiled method itself.
typedef struct {
    MethodBody *body;
    uint16_t caller, caller_bci;
} CodeScope;

// Values of CodeSite.handler that are not offsets.
enum {
    HANDLER_NONE = 0,       // an exception leaves the frame
    HANDLER_DEOPTIMIZE = 1, // the frame must be deoptimized, and the interpreter will look for a handler
};

// A place in compiled code where its frame can be seen: the return address of a call, or one past the start
// of an instruction that may trap.
typedef struct {
    uint32_t offset;
    uint32_t handler; // offset of the code that takes the pending exception, or one of the above
    uint32_t details; // position in Code.details of the reference map, which the frame state follows
    uint16_t scope, bci;
} CodeSite;

// From this offset on, the instructions are of that scope. Only under -XX:+DebugNonSafepoints.
typedef struct {
    uint32_t offset, scope;
} CodeSpan;

// What compiled code keeps alive. Code that has to do with a mortal realm is *leased*: it goes as soon as one
// of its conditions is dead, and only until then, or while it has a frame, does it keep anything.
typedef struct {
    Realm **realms;        // the mortal ones that it points into, the conditions first
    const uint32_t *slots; // narrow pointers to the root slots of its constants
    uint32_t realm_count, condition_count, slot_count;
    uint32_t marked; // the last marking that followed it
    struct Code *next, *previous;
} Lease;

typedef struct Code {
    CodeAddress start;
    uint32_t size;
    CodeKind kind;
    bool ignores_arenas; // compiled, and with no @Scoped method in it
    uint32_t span_count;
    const char *name; // unless compiled
    uint32_t frame_size, site_count;
    const CodeSite *sites; // by ascending offset
    const CodeSpan *spans; // likewise
    const CodeScope *scopes;
    const uint8_t *details;
    Lease lease;
    // A weak root slot, or NULL. A frozen frame of this code holds the slot's object, which holds the anchors
    // of the lease's realms.
    Ref *_Atomic keeper;
} Code;

// Lease.next leads on. Read it only in a pause.
extern Code *leased_code;

// Counts the pauses that have redirected the frames of invalid code, which frozen frames miss.
extern uint32_t code_invalidations;

[[nodiscard]] bool code_space_initialize(void);
// For a forked process, which shares the code space with its parent and must not write to it.
void code_space_detach(void);

// Copies the instructions in, 64-aligned, and sets code->start. `code` must lie in metaspace.
// False if the code space is full.
[[nodiscard]] bool code_install(Code *code, const uint8_t *instructions, uint32_t size);

// The same for stubs of which a program can ask for any number: they leave room for the VM's own.
[[nodiscard]] bool code_install_optional(Code *code, const uint8_t *instructions, uint32_t size);

// The one exception to immutability, for the interpreter: stores the bytes that differ, one by one, while
// threads may be running the code.
void code_change_bytes(const Code *code, const uint8_t *instructions, uint32_t size);

// Nothing may be running it, or be about to.
void code_free(Code *code);

// Makes that the code's keeper, unless it has one.
void code_offer_keeper(Code *code, Object *keeper);
// Whether a continuation may have a frame of the code. Only in a pause.
bool code_may_be_frozen(const Code *code);

// Installs the VM's own code, for which there is always room.
CodeAddress code_install_permanent(CodeKind kind, const char *name, const uint8_t *instructions,
                                   uint32_t size);

// Every walk of a stack and every switch of a virtual thread asks these two for each frame.
#define CODE_SPACE_SIZE (METASPACE_START - CODE_SPACE_START)
#define CODE_GRANULE 64
#define SITE_GUESS_COUNT 1024
extern _Atomic uint32_t *code_owners;        // a narrow Code pointer for each granule
extern _Atomic uint16_t code_site_guesses[]; // checked before use, so they may be stale or another's
const CodeSite *code_search_site(const Code *code, CodeAddress pc);

// NULL outside generated code.
static inline const Code *code_find(CodeAddress pc) {
    size_t offset = pc - CODE_SPACE_START;
    if (offset >= CODE_SPACE_SIZE || !code_owners) return NULL;
    return widen_pointer(atomic_load_explicit(&code_owners[offset / CODE_GRANULE], memory_order_acquire));
}

// NULL if there is none.
static inline const CodeSite *code_site_at(const Code *code, CodeAddress pc) {
    uint32_t guess = atomic_load_explicit(&code_site_guesses[pc % SITE_GUESS_COUNT], memory_order_relaxed);
    bool is_right = guess < code->site_count && code->sites[guess].offset == pc - code->start;
    return LIKELY(is_right) ? &code->sites[guess] : code_search_site(code, pc);
}

// In order of address, starting from NULL and ending with it. Only in a pause.
const Code *code_after(const Code *code);
size_t code_space_used(void);
size_t code_space_extent(void); // that was ever used
size_t code_compiled_bytes(void);

// Details are a stream of numbers, seven bits to a byte. A reference map is a list of locations that ends
// with zero. A location names the word at sp + 8 * (location - LOCATION_OF_SP): saved registers lie below.
#define LOCATION_OF_SP 34

static inline uint32_t details_read(const uint8_t **cursor) {
    uint32_t number = 0;
    for (int shift = 0;; shift += 7) {
        uint8_t byte = *(*cursor)++;
        number |= (uint32_t)(byte & 0x7F) << shift;
        if (byte < 0x80) return number;
    }
}

static inline Value *details_location(char *sp, uint32_t location) {
    return (Value *)sp + location - LOCATION_OF_SP;
}

// Visits the references in a compiled frame, and in the registers that a stub saved below it.
static inline void code_visit_references(const Code *code, const CodeSite *site, char *sp, RefVisitor *visit,
                                         void *context) {
    const uint8_t *cursor = code->details + site->details;
    for (uint32_t word; (word = details_read(&cursor)) != 0;)
        visit((Ref *)details_location(sp, word), context);
}

// A frame of invalidated code has its return address redirected to an address that cannot be executed.
// Returning there faults, and the handler calls STUB_DEOPTIMIZE. The frame needs no room to remember more.
#define CODE_REDIRECTION ((CodeAddress)1 << 46)
static inline CodeAddress code_redirect(CodeAddress pc) { return pc | CODE_REDIRECTION; }
static inline CodeAddress code_original(CodeAddress pc) { return pc & ~CODE_REDIRECTION; }
