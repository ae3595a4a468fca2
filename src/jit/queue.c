#include "jit/queue.h"

#include "base/options.h"
#include "base/stress.h"
#include "gc/cycle.h"
#include "gc/heap.h"
#include "jit/reclaim.h"
#include "thread/safepoint.h"

#include <stdlib.h>

#define COMPILER_STACK_SIZE MIB
// What compiling needs of a program's own stack.
#define STACK_TO_COMPILE (96 * KIB)
// Starting the thread and its first compilations take as long as a fifth of the shortest programs. Code that
// is really hot soon asks this often.
#define REQUESTS_BEFORE_START 150

typedef struct Request {
    MethodBody *body;
    int entry_bci;
    struct Request *next;
} Request;

static BlockingLock lock;
static BlockingCondition has_work;
static Request *first[GEAR_COUNT], *last[GEAR_COUNT];
static _Atomic bool is_started;
static _Atomic uint32_t early_requests;

static _Atomic bool *queued_flag(MethodBody *body, int entry_bci, Gear gear) {
    return &history_of(body)->is_queued[entry_bci != ORDINARY_ENTRY][gear];
}

static void serve(Thread *thread, MethodBody *body, int entry_bci, Gear gear) {
    if (reclaim_before_compiling(thread)) compile(thread, body, entry_bci, gear);
    *queued_flag(body, entry_bci, gear) = false;
    body->method->holder->realm->holds--;
}

static void serve_forever(Thread *thread, UNUSED void *argument) {
    for (;;) {
        blocking_lock(thread, &lock);
        while (!first[GEAR_QUICK] && !first[GEAR_FULL]) blocking_wait(thread, &has_work, &lock);
        Gear gear = first[GEAR_QUICK] ? GEAR_QUICK : GEAR_FULL;
        Request *request = first[gear];
        first[gear] = request->next;
        blocking_unlock(&lock);
        serve(thread, request->body, request->entry_bci, gear);
        free(request);
    }
}

// A request that waits keeps its class from being unloaded. If the system refuses the thread, the next
// request tries again.
static void start_when_worthwhile(Thread *thread, const MethodBody *body, Gear gear) {
    bool may_wait =
        gear == GEAR_QUICK && !body->method->holder->realm->is_mortal && !stress_enabled[STRESS_JIT];
    if (is_started || (may_wait && ++early_requests < REQUESTS_BEFORE_START)) return;
    blocking_lock(thread, &lock);
    if (!is_started)
        is_started = thread_start(thread, "Compiler", COMPILER_STACK_SIZE, serve_forever, NULL) != NULL;
    blocking_unlock(&lock);
    // From here on the warm cache has something to learn, also if the heap never fills.
    if (heap_idle_hook) background_start(thread);
}

void request_compilation(Thread *thread, MethodBody *body, int entry_bci, Gear gear) {
    if (body->stepping_count) return;
    if (!options.background_compilation &&
        (uintptr_t)__builtin_frame_address(0) < thread->stack_limit + STACK_TO_COMPILE)
        return;
    if (options.background_compilation) start_when_worthwhile(thread, body, gear);
    if (reclaim_is_resting() || history_of(body)->is_refused[entry_bci != ORDINARY_ENTRY][gear] ||
        atomic_exchange(queued_flag(body, entry_bci, gear), true))
        return;
    body->method->holder->realm->holds++;
    if (!options.background_compilation) {
        serve(thread, body, entry_bci, gear);
        return;
    }
    Request *request = os_allocate(sizeof *request);
    *request = (Request){body, entry_bci, NULL};
    blocking_lock(thread, &lock);
    *(first[gear] ? &last[gear]->next : &first[gear]) = request;
    last[gear] = request;
    blocking_unlock(&lock);
    blocking_notify_all(&has_work);
}
