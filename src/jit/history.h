// What a method has done so far, and the code that was made for it. All of it lies in metaspace.
//
// Threads: quick code bumps the counters without locks, so they are approximate. The code pointers change
// under the lock in jit/install.c.
#pragma once

#include "model/code.h"

typedef enum { GEAR_QUICK, GEAR_FULL, GEAR_COUNT } Gear;

#define ORDINARY_ENTRY (-1) // in place of a bci: not for on-stack replacement

typedef struct CompiledMethod {
    Code code; // first, so that what code_find gives can be cast
    MethodBody *body;
    MetaArena metaspace;         // where this lies, with all that only this code uses
    struct CompiledMethod *next; // among the method's loop entries
    // Private to jit/install.c.
    struct CompiledMethod *next_spare;
    struct Dependent *dependents;
    const uint32_t *inlined; // narrow pointers to the MethodBodies
    uint32_t dependent_count, inlined_count;
    bool is_spare, has_frame;
    uint32_t id;
    int32_t entry_bci;
    uint8_t gear;
    bool is_recalled;        // from the warm cache: it stands in for quick code, but gathers no profile
    _Atomic bool is_retired; // no new activation enters it
    _Atomic bool is_invalid; // an assumption is false: its activations must not go on either
    _Atomic uint32_t failure_count;
} CompiledMethod;

// The numbers of HotSpot's nearest tiers, for the logs.
static inline int gear_tier(Gear gear) { return gear == GEAR_FULL ? 4 : 3; }
static inline int code_tier(const CompiledMethod *compiled) {
    return compiled->is_recalled ? 2 : gear_tier(compiled->gear);
}

#define RECEIVER_ROWS 6

// The first classes that one instruction saw, and in the last row the most common of the others.
typedef struct ReceiverProfile {
    struct {
        uint32_t type, count;
    } rows[RECEIVER_ROWS];
    uint32_t other_count;
    uint32_t bci;
    struct ReceiverProfile *next;
    uint32_t realm, next_of_all; // narrow pointers: to where it lies, and to another method's profile
} ReceiverProfile;

typedef struct {
    uint32_t count;
    uint32_t receivers; // a narrow pointer to the list of this block's ReceiverProfiles
} BlockProfile;

typedef struct MethodHistory {
    int32_t countdown; // quick code counts this down at calls and loops, and then asks for the full gear
    uint8_t retirements;
    bool has_caught; // an exception has reached one of its handlers, or had to unlock it
    _Atomic bool is_queued[2][GEAR_COUNT]; // for the ordinary entry, and for any loop
    bool is_refused[2][GEAR_COUNT];
    uint8_t hot_loop_count;
    bool was_recalled;            // it has had code from the warm cache
    uint8_t recalled_stages;      // that it has run that code for: see jit/policy.c
    bool was_brief;               // which was made for a method that runs little
    bool has_outgrown_it;         // and has run long enough to deserve code that is made for this run
    uint8_t postponements;        // of its full code, until its callees have profiles
    uint32_t block_count;         // once there are blocks
    uint32_t hot_at;              // class_clock when it first got code
    BlockProfile *_Atomic blocks; // one for each FlowBlock, once quick code counts them
    _Atomic uint64_t failures[2]; // a set of hashed bcis at which compiled code gave up
    _Atomic uint8_t
        *_Atomic exact_failures; // or NULL: a bit for each bci, where the hashes of two may be equal
    CompiledMethod *_Atomic code[GEAR_COUNT];
    CompiledMethod *_Atomic loop_entries;
} MethodHistory;

MethodHistory *history_of(MethodBody *body);
BlockProfile *history_blocks(MethodBody *body, uint32_t block_count);
// NULL if there is none and `create` is false.
ReceiverProfile *history_receivers(MethodBody *body, BlockProfile *block, int bci, bool create);

// Clears the rows of dead and doomed classes in all profiles. In a pause.
void history_forget_realms(void);

void history_note_failure(MethodBody *body, int bci);
bool history_has_failed(const MethodBody *body, int bci);

static inline void *history_allocate(const MethodBody *body, size_t size) {
    return metaspace_allocate(&body->method->holder->realm->metaspace, size);
}
