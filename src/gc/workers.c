#include "gc/workers.h"

#include <signal.h>
#include <stdlib.h>

#define PACKET_SIZE 254
#define SPINS_BEFORE_YIELDING 256
// The phases of a pause follow each other closely, and waking a helper takes longer than the gap.
#define LINGER_NANOS 30000
#define HELPER_STACK_SIZE (512 * KIB)

typedef struct WorkPacket {
    struct WorkPacket *next;
    size_t count;
    uintptr_t items[PACKET_SIZE];
} WorkPacket;

static struct {
    Mutex lock;
    _Atomic uint32_t job; // counts them; helpers sleep on it
    WorkerTask *task;     // NULL once no more may join
    int joined, wanted, helpers;
    _Atomic int running;
} gang;

void workers_spin(uint32_t *spins) {
    if (++*spins < SPINS_BEFORE_YIELDING)
        for (volatile int i = 0; i < 32; i++) continue;
    else
        sched_yield();
}

static void *run_helper(UNUSED void *argument) {
    pthread_setname_np(pthread_self(), "GC Worker");
    for (;;) {
        mutex_lock(&gang.lock);
        uint32_t job = gang.job;
        WorkerTask *task = gang.joined < gang.wanted ? gang.task : NULL;
        int worker = task ? gang.joined++ : 0;
        if (task) gang.running++;
        mutex_unlock(&gang.lock);
        if (task) {
            task(worker);
            gang.running--;
        }
        for (int64_t end = os_monotonic_nanos() + LINGER_NANOS; gang.job == job;)
            if (os_monotonic_nanos() > end) futex_wait(&gang.job, job, NO_DEADLINE);
    }
    return NULL;
}

// If the system refuses a thread, the others do its share.
static void start_helpers(int count) {
    pthread_attr_t attributes;
    sigset_t signals;
    sigfillset(&signals);
    sigdelset(&signals, SIGSEGV);
    sigdelset(&signals, SIGPROF);
    pthread_attr_init(&attributes);
    os_set_stack_size(&attributes, HELPER_STACK_SIZE);
    pthread_attr_setsigmask_np(&attributes, &signals);
    pthread_t helper;
    while (gang.helpers < count && pthread_create(&helper, &attributes, run_helper, NULL) == 0)
        gang.helpers++;
    pthread_attr_destroy(&attributes);
}

void workers_run(int count, WorkerTask *task) {
    if (count == 1) {
        task(0);
        return;
    }
    if (gang.helpers < count - 1) start_helpers(count - 1);
    mutex_lock(&gang.lock);
    gang.task = task;
    gang.joined = 1;
    gang.wanted = count;
    gang.job++;
    mutex_unlock(&gang.lock);
    futex_wake(&gang.job, count - 1);
    task(0);
    mutex_lock(&gang.lock);
    gang.task = NULL;
    mutex_unlock(&gang.lock);
    for (uint32_t spins = 0; gang.running > 0;) workers_spin(&spins);
}

void work_grow(WorkStack *stack) {
    size_t count = work_count(stack), capacity = 2 * (size_t)(stack->end - stack->items) + 2 * PACKET_SIZE;
    stack->items = os_reallocate(stack->items, capacity * sizeof *stack->items);
    stack->top = stack->items + count;
    stack->end = stack->items + capacity;
}

void work_release(WorkStack *stack) {
    free(stack->items);
    *stack = (WorkStack){0};
}

static void add_packet(WorkPool *pool, const uintptr_t *items, size_t count) {
    WorkPacket *packet = os_reallocate(NULL, offsetof(WorkPacket, items) + count * sizeof *items);
    packet->count = count;
    memcpy(packet->items, items, count * sizeof *items);
    mutex_lock(&pool->lock);
    packet->next = pool->packets;
    pool->packets = packet;
    pool->item_count += count;
    mutex_unlock(&pool->lock);
}

void work_donate(WorkPool *pool, WorkStack *stack) {
    size_t count = MINIMUM(work_count(stack) / 2, PACKET_SIZE);
    add_packet(pool, stack->items, count);
    stack->top -= count;
    memcpy(stack->items, stack->top, count * sizeof *stack->items);
}

void work_publish(WorkPool *pool, WorkStack *stack) {
    while (work_count(stack) > 0) {
        size_t count = MINIMUM(work_count(stack), PACKET_SIZE);
        stack->top -= count;
        add_packet(pool, stack->top, count);
    }
}

bool work_take(WorkPool *pool, WorkStack *stack) {
    if (!pool->packets) return false;
    mutex_lock(&pool->lock);
    WorkPacket *packet = pool->packets;
    if (packet) {
        pool->packets = packet->next;
        pool->item_count -= packet->count;
    }
    mutex_unlock(&pool->lock);
    if (!packet) return false;
    for (size_t i = 0; i < packet->count; i++) work_push(stack, packet->items[i]);
    free(packet);
    return true;
}

void work_discard(WorkPool *pool) {
    WorkStack stack = {0};
    while (work_take(pool, &stack)) stack.top = stack.items;
    work_release(&stack);
}

// Only a busy worker adds packets, and it looks for one before it stops being busy. So once none is busy,
// the pool is empty or was left on purpose.
bool work_await(WorkPool *pool, WorkStack *stack) {
    while (!work_take(pool, stack)) {
        work_leave(pool);
        pool->hungry++;
        for (uint32_t spins = 0; pool->busy > 0 && !pool->packets;) workers_spin(&spins);
        pool->hungry--;
        if (!pool->packets) return false;
        work_join(pool);
    }
    return true;
}
