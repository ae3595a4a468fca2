// The threads that share a collector's work, and how they pass it around.
#pragma once

#include "base/os.h"

#define WORKER_LIMIT 64

// Runs `task` as worker 0 on this thread, and on up to count - 1 helpers. A helper that has no processor in
// time is not waited for, so a task claims its work as it goes. One caller at a time.
typedef void WorkerTask(int worker);
void workers_run(int count, WorkerTask *task);

// One turn of a loop that waits for another worker. Start with *spins at zero.
void workers_spin(uint32_t *spins);

// One worker's items. A zeroed one is empty.
typedef struct {
    uintptr_t *items, *top, *end;
} WorkStack;

// Items that any worker may take. A zeroed one is empty.
typedef struct {
    Mutex lock;
    struct WorkPacket *_Atomic packets;
    size_t item_count;
    _Atomic int busy, hungry; // workers between work_join and the end
} WorkPool;

void work_grow(WorkStack *stack);
void work_release(WorkStack *stack);

static inline size_t work_count(const WorkStack *stack) { return (size_t)(stack->top - stack->items); }

static inline void work_push(WorkStack *stack, uintptr_t item) {
    if (UNLIKELY(stack->top == stack->end)) work_grow(stack);
    *stack->top++ = item;
}

// Moves items to the pool: some of the oldest, which lead to most work, or all.
void work_donate(WorkPool *pool, WorkStack *stack);
void work_publish(WorkPool *pool, WorkStack *stack);
// Moves one packet to the stack. False if the pool is empty.
bool work_take(WorkPool *pool, WorkStack *stack);
void work_discard(WorkPool *pool);

static inline void work_share(WorkPool *pool, WorkStack *stack) {
    if (UNLIKELY(atomic_load_explicit(&pool->hungry, memory_order_relaxed)) && work_count(stack) > 1 &&
        !atomic_load_explicit(&pool->packets, memory_order_relaxed))
        work_donate(pool, stack);
}

// A worker joins before it finds any work, and leaves by a work_await that returns false or by work_leave.
static inline void work_join(WorkPool *pool) { pool->busy++; }
static inline void work_leave(WorkPool *pool) { pool->busy--; }
// Like work_take, but waits while another worker might still donate.
bool work_await(WorkPool *pool, WorkStack *stack);
