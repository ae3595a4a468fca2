// What is kept about one java.lang.Thread, platform or virtual. It is found by the thread's id, so the thread
// has no field for it, and it exists only while it has something to say. All of this is under jvmti_lock.
#pragma once

#include "api/jvmti/environment.h"

// One environment's part of it.
typedef struct AgentView {
    Environment *environment;
    const void *storage;
    EventSet enabled;
    struct AgentView *next;
} AgentView;

// A value that is to go into a frame. A frame's height is the number of frames from it down, its own too.
typedef struct {
    Value primitive;
    Ref *reference; // a root slot, or NULL
} KeptValue;

typedef struct FramePop {
    Environment *environment;
    int height;
    struct Stop *stops;
    struct FramePop *next;
} FramePop;

// For a compiled frame, until it is deoptimized.
typedef struct LocalChange {
    int height, slot;
    KeptValue value;
    struct LocalChange *next;
} LocalChange;

// What the thread is to do instead of its next instruction.
typedef struct {
    enum { ORDER_NONE, ORDER_POP, ORDER_RETURN, ORDER_THROW } kind;
    int height;
    KeptValue value;
} Order;

typedef struct {
    int64_t id;
    bool is_virtual;
    bool is_contrary; // suspended; but the reverse for a virtual thread while virtual_threads_are_suspended
    AgentView *views;
    FramePop *frame_pops;
    LocalChange *local_changes;
    Order order;
} ThreadRecord;

extern bool virtual_threads_are_suspended;

static inline bool record_is_suspended(const ThreadRecord *record, bool is_virtual) {
    return (record && record->is_contrary) != (is_virtual && virtual_threads_are_suspended);
}

// These need a RUNNING thread. Taking a value also forgets it.
KeptValue value_keep(Value value, Kind kind);
Value value_kept(KeptValue kept);
Value value_take(KeptValue *kept);

static inline int64_t thread_id_of(const Object *object) {
    return object ? KNOWN_FIELD(int64_t, object, Thread, tid) : 0;
}

// The first three give NULL if there is none; the others make one.
ThreadRecord *record_with_id(int64_t id);
ThreadRecord *record_find(const Object *object);
AgentView *view_find(const Object *object, const Environment *environment);
ThreadRecord *record_of(const Object *object);
AgentView *view_of(const Object *object, Environment *environment);

// After a change: frees it if it has become empty, or in any case if its thread is ending.
void record_tidy(const Object *object, bool is_ending);
// Makes all virtual threads suspended or not, with no exception.
void records_suspend_virtual(bool are_suspended);

// ---- Taking a thread as an argument, where NULL is the current one. The macros declare `object`.

static inline bool thread_is_virtual(const Object *object) {
    return object_is_known(object, KNOWN_VirtualThread);
}
// Thread.mounted_id, once the thread has had its last event. It no longer counts as alive.
enum { ENDED_VIRTUAL_THREAD = -1, ENDED_PLATFORM_THREAD = -2 };

bool thread_is_alive(const Object *object);
// What runs its frames: NULL if it is not alive, or is virtual and not mounted. True only while that is
// stopped.
Thread *thread_runner(const Object *object);

#define TAKE_THREAD(subject)                                                        \
    Object *object = (subject) ? jni_object(subject) : ref_decode(thread->current); \
    REQUIRE(object_is_known(object, KNOWN_Thread), INVALID_THREAD)

#define TAKE_LIVE_THREAD(subject) \
    TAKE_THREAD(subject);         \
    REQUIRE(object == ref_decode(thread->current) || thread_is_alive(object), THREAD_NOT_ALIVE)
