// Closing a shared arena. Its session is already marked closed, so an access that starts now throws; this
// waits for those that are under way. Inlined frames do not show which session they use, so it waits until
// it has seen each thread outside all @Scoped methods once.
#include "base/arena.h"
#include "jdk/builtins.h"
#include "thread/safepoint.h"
#include "thread/stack.h"

#include <unistd.h>

// An access calls little, and nothing of the program's.
#define ACCESS_DEPTH 32
#define RETRY_MICROS 50

typedef VECTOR(uint64_t) ThreadIds; // descending, as in the list of threads

static bool is_accessing(const Thread *thread) {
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
