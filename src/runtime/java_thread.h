// Threads as Java sees them: the java.lang.Thread of a VM thread, its life, and the ways in which it waits.
// Whatever takes the current Thread may pass a safepoint unless it says otherwise.
#pragma once

#include "model/known.h"
#include "thread/handles.h"

// The values of Thread.FieldHolder.threadStatus, which are sums of JVMTI's state bits.
typedef enum {
    STATUS_NEW = 0,
    STATUS_TERMINATED = 0x2,
    STATUS_RUNNABLE = 0x5,
    STATUS_SLEEPING = 0xE1,
    STATUS_WAITING = 0x191,
    STATUS_TIMED_WAITING = 0x1A1,
    STATUS_PARKED = 0x291,
    STATUS_TIMED_PARKED = 0x2A1,
    STATUS_BLOCKED = 0x401,
} ThreadStatus;

static inline bool status_is_parked(ThreadStatus status) {
    return status == STATUS_PARKED || status == STATUS_TIMED_PARKED;
}

// Gives an attached thread (the main one too) its JNIEnv, and its java.lang.Thread, which is made current
// before it is constructed. `name` is in modified UTF-8; NULL numbers the thread. False if that throws.
// A thread that calls a JNI native before this must set Thread.jni_functions itself.
bool java_thread_attach(Thread *thread, Handle group, const char *name, bool is_daemon);

// Thread.start0. Throws OutOfMemoryError if the system refuses.
bool java_thread_start(Thread *thread, Handle object);
// The same for one that calls a C function instead of `run`, which must end with java_thread_exit.
bool java_thread_start_with(Thread *thread, Handle object, void (*run)(Thread *, void *), void *argument);

// Ends the thread's life in Java, before thread_detach: hands a pending exception to the uncaught-exception
// handler, runs Thread.exit, releases the monitors that JNI left locked, and wakes joiners.
void java_thread_exit(Thread *thread);

// Returns once no other non-daemon thread is alive.
void java_threads_wait_for_non_daemons(Thread *thread);

// The main thread group, where JNI attaches threads by default, and its parent. Set by the first attach.
Object *java_thread_main_group(void);
Object *java_thread_system_group(void);

// These pass no safepoint. The first is NULL unless the thread is alive. It may end at any moment outside a
// pause; its Thread then stays readable, and may serve another thread.
static inline Thread *java_thread_of(const Object *object) {
    return KNOWN_FIELD(Thread * _Atomic, object, Thread, eetop);
}
static inline Object *java_thread_object(const Thread *thread) { return ref_decode(thread->object); }
// The virtual thread that is mounted on it, or else the same.
static inline Object *java_thread_current(const Thread *thread) { return ref_decode(thread->current); }
// The live platform thread with that Thread.threadId, or NULL. Under threads_lock it is not reused meanwhile.
Thread *java_thread_with_id(int64_t id);
ThreadStatus java_thread_status(const Object *object);
void java_thread_set_status(Thread *thread, ThreadStatus status); // also keeps the WaitStatistics
bool java_thread_is_daemon(const Object *object);
// Whether the library lists it: a constructed, living platform thread. The object may be null.
bool java_thread_is_listed(const Object *object);

extern bool java_thread_times_waits; // ThreadMXBean's contention monitoring

typedef struct {
    int64_t started; // ever
    int32_t live, daemons, peak;
} JavaThreadCounts;

JavaThreadCounts java_thread_counts(void);
void java_threads_reset_peak(void);

// The monotonic time after a delay, or NO_DEADLINE if that is out of range.
int64_t deadline_after(int64_t count, int64_t nanos_each);

// Sleeps, SAFE, unless Thread.wakeups has changed since it was read as `seen`. Read it, test what is
// awaited, then call this. It may return for no reason.
void java_thread_await_wakeup(Thread *thread, uint32_t seen, int64_t deadline, bool may_spin);
void java_thread_wake(Thread *thread); // passes no safepoint

bool java_thread_is_interrupted(const Thread *thread);
// If the thread is interrupted, clears that, throws InterruptedException and returns true.
bool java_thread_throw_if_interrupted(Thread *thread, const char *message);

// Unsafe.park: `time` is a delay in nanoseconds (0 is forever), or if absolute, milliseconds since the epoch.
void java_thread_park(Thread *thread, bool is_absolute, int64_t time);
// Throws InterruptedException.
bool java_thread_sleep(Thread *thread, int64_t nanos);

// These two pass no safepoint. The second ends the waits of a thread whose `interrupted` field was just set.
void java_thread_unpark(const Object *object);
void java_thread_interrupt(const Object *object);
