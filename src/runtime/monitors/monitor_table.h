// Inflated monitors, and the table that finds an object's. Private to the monitor code.
//
// An object is MARK_INFLATED exactly while it has a Monitor, but for a moment during inflation. Monitors are
// freed only in pauses, and only when idle, so a pointer to one is good until the next safepoint, and for as
// long as the thread owns it or is in one of its queues.
#pragma once

#include "base/table.h"
#include "runtime/continuation.h"

typedef enum {
    WAITER_IDLE,    // in no ring
    WAITER_WAITING, // in Monitor.waiting
    WAITER_QUEUED,  // in Monitor.entering
    WAITER_WOKEN,   // in neither: it is the successor
} WaiterState;

// A place in a ring, and what is left to do for the thread that has it. It lies on that thread's stack,
// unless the thread may unmount.
typedef struct Waiter {
    struct Waiter *next, *previous;
    Thread *thread;      // NULL while it is unmounted; changes under Monitor.queue_lock
    Ref *virtual_thread; // a root slot, if it may unmount
    _Atomic WaiterState state;
    struct Monitor *monitor;
    ThawAction action;
    bool may_be_interrupted; // in wait, until it is notified
    bool is_reported;        // so is its end to be
    uint64_t recursions;
    int64_t deadline;       // zero unless it is in wait
    int64_t entering_since; // if somebody listens
} Waiter;

enum {
    MONITOR_LOCKED = 1,
    MONITOR_QUEUED = 2, // `entering` is not empty
    // A thread was woken and has yet to lock or to queue again. Unlocking wakes no other meanwhile.
    MONITOR_HAS_SUCCESSOR = 4,
};

typedef struct Monitor {
    _Alignas(64) _Atomic uint32_t state;
    // Zero while it is locked means that a contender inflated it: the owner is whoever has the object on its
    // lock stack, and claims the monitor when it next needs it.
    _Atomic LockOwner owner;
    uint64_t recursions; // entries after the first
    _Atomic uint32_t spin_limit;
    _Atomic uint32_t virtual_waiter_count; // of those that may unmount
    bool was_used;                         // since the last deflation

    // Lookups read this line, which locking does not write.
    _Alignas(64) Ref object; // weak
    Mutex queue_lock;
    Waiter *entering, *waiting; // the first of each ring
} Monitor;

// Open addressing by the object's address, so it is rebuilt when objects move. Readers take no lock.
typedef struct MonitorTable {
    struct MonitorTable *outgrown; // readers may still be in it until the next pause
    uint32_t mask;
    Monitor *_Atomic slots[];
} MonitorTable;

extern MonitorTable *_Atomic monitor_table;

// The most steps that a thread spins for an inflated monitor: none on one processor.
extern uint32_t monitor_spin_ceiling;

void monitor_table_initialize(void);

// For an object that was seen to be MARK_INFLATED. NULL while another thread is inflating it.
static inline Monitor *monitor_find(Ref object) {
    const MonitorTable *table = monitor_table;
    if (!table) return NULL;
    for (uint32_t i = hash_word(object.bits);; i++) {
        Monitor *monitor = table->slots[i & table->mask];
        if (!monitor || monitor->object.bits == object.bits) return monitor;
    }
}

// The object's monitor, made if it has none. Passes no safepoint.
Monitor *monitor_inflate(Thread *thread, Object *object, const char *reason);

// Stops the world to deflate, if the table has grown much since that was last done.
void monitor_table_limit(Thread *thread);

// The visitor must neither inflate nor pass a safepoint.
void monitor_table_visit(void (*visit)(Monitor *monitor, void *context), void *context);

// The lock bits lie in the mark word's first byte, which locking changes on its own.
static inline _Atomic uint8_t *object_lock_byte(Object *object) { return (_Atomic uint8_t *)&object->mark; }
static inline int object_lock_state(Object *object) { return *object_lock_byte(object) & MARK_LOCK_MASK; }

static inline bool object_change_lock_state(Object *object, int from, int to) {
    uint8_t expected = (*object_lock_byte(object) & ~MARK_LOCK_MASK) | from;
    return atomic_compare_exchange_strong(object_lock_byte(object), &expected,
                                          (uint8_t)(expected - from + to));
}

// The last of the object's entries on the lock stack, which are always neighbours; or -1.
static inline int lock_stack_find(const Thread *thread, Ref object) {
    int index = (int)thread->lock_count - 1;
    while (index >= 0 && thread->lock_stack[index].bits != object.bits) index--;
    return index;
}
