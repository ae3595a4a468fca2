// Closing a shared arena. Its session is already marked closed, so an access that starts now throws; this
// waits for those that are under way. Inlined frames do not show which session they use, so it waits until
// it has seen each thread outside all @Scoped methods once. Compiled code may have checked the session long
// before, outside a loop, and is deoptimized.
#include "base/arena.h"
#include "jdk/builtins.h"
#include "jit/deoptimize.h"
#include "thread/safepoint.h"
#include "thread/stack.h"

#include <unistd.h>

// An access calls little, and nothing of the program's.
#define ACCESS_DEPTH 32
#define RETRY_MICROS 50

typedef VECTOR(uint64_t) ThreadIds; // descending, as in the list of threads

// What a frame knows of memory ends at a call, so only those matter that are stopped in a stub. False if one
// has to run a little further first.
static bool forget_checks(const Thread *thread) {
    bool is_complete = true, is_in_call = false;
    for (StackWalk walk = stack_walk(thread); stack_next_frame(&walk);
         is_in_call = walk.code->kind != CODE_UPCALL) {
        if (is_in_call || !walk.site || walk.code->ignores_arenas || !frame_has_begun(&walk)) continue;
        if (can_deoptimize(&walk))
            *frame_return_slot(walk.sp) = code_redirect(walk.pc);
        else
            is_complete = false;
    }
    return is_complete;
}

static bool is_accessing(const Thread *thread) {
    if (!forget_checks(thread)) return true;
    StackWalk walk = stack_walk(thread);
    for (int depth = 0; depth < ACCESS_DEPTH && stack_next_method(&walk); depth++)
        if (walk.body->method->hints & HINT_SCOPED) return true;
    return false;
}

static void find_accessors(Thread *thread, Arena *arena, ThreadIds *ids) {
    for (const Thread *each = threads_first(); each; each = each->next)
        if (each != thread && is_accessing(each)) VECTOR_PUSH(arena, ids, each->id);
}

static void drop_finished(ThreadIds *ids) {
    const Thread *each = threads_first();
    uint32_t kept = 0;
    for (uint32_t i = 0; i < ids->count; i++) {
        while (each && each->id > ids->items[i]) each = each->next;
        if (each && each->id == ids->items[i] && is_accessing(each)) ids->items[kept++] = each->id;
    }
    ids->count = kept;
}

static Value close_scope(Thread *thread, UNUSED Value *arguments) {
    SCOPED_ARENA(arena);
    ThreadIds accessors = {0};
    safepoint_begin(thread);
    find_accessors(thread, &arena, &accessors);
    while (accessors.count > 0) {
        safepoint_end(thread);
        thread_become_safe(thread);
        usleep(RETRY_MICROS);
        thread_become_running(thread);
        safepoint_begin(thread);
        drop_finished(&accessors);
    }
    safepoint_end(thread);
    return NO_VALUE;
}

void scoped_memory_add_builtins(void) {
    static const Builtin builtins[] = {{"registerNatives", NULL, builtin_nothing},
                                       {"closeScope0", NULL, close_scope}};
    ADD_BUILTINS("jdk/internal/misc/ScopedMemoryAccess", builtins);
}
