// Nothing counts the calls of full code, so a full code space cannot tell cold code from hot. It gives up all
// of it, and what is still hot is compiled again.
#include "jit/reclaim.h"

#include "base/options.h"
#include "jit/install.h"
#include "jit/jit.h"
#include "model/assumptions.h"
#include "thread/safepoint.h"

// Less code than this is not worth a pause.
#define FIRST_SWEEP_BYTES (4 * MIB)
// Where the hot code does not fit, the compiler rests so many times as long as it took to fill the space.
#define REST_FACTOR 10

static _Atomic size_t surviving_bytes; // after the last sweep
static _Atomic bool is_full;
// The clock, and all the time spent compiling, when the space was last emptied.
static _Atomic int64_t emptied_at, compiling_before;

bool reclaim_note_full(size_t size) {
    bool can_fit = size <= options.code_space_size / 2;
    if (can_fit) is_full = true;
    return can_fit;
}

bool reclaim_is_resting(void) {
    if (metaspace_is_nearly_gone() || !roots_have_room()) return true;
    return is_full &&
           os_monotonic_nanos() < emptied_at + REST_FACTOR * (jit_total_nanos() - compiling_before);
}

static bool wants_sweep(void) {
    return is_full ||
           code_compiled_bytes() > MAXIMUM(surviving_bytes + surviving_bytes / 4, FIRST_SWEEP_BYTES);
}

static void empty_code_space(void) {
    for (const Code *code = NULL; (code = code_after(code));)
        if (code->kind == CODE_COMPILED) withdraw_code((CompiledMethod *)code, "the code space is full");
    jit_free_unused_code();
    emptied_at = os_monotonic_nanos();
    compiling_before = jit_total_nanos();
}

static void sweep(void) {
    size_t before = code_compiled_bytes();
    jit_free_unused_code();
    if (is_full && code_compiled_bytes() >= before - before / 8) empty_code_space();
    surviving_bytes = code_compiled_bytes();
    is_full = false;
}

bool reclaim_before_compiling(Thread *thread) {
    if (reclaim_is_resting()) return false;
    if (!wants_sweep()) return true;
    safepoint_begin(thread);
    if (wants_sweep()) sweep();
    safepoint_end(thread);
    return true;
}
