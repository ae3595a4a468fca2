// A thread that the VM knows: an OS thread with Java frames, handles and a pending exception.
//
// A thread is RUNNING (Java code or the VM's own), when it may touch objects and must poll for safepoints,
// or SAFE (native code, or blocked), when it may do neither and its stack may be read and updated by others.
//
// A function that fails leaves a Java exception pending and returns NULL or false.
#pragma once

#include "base/os.h"
#include "model/method.h"

typedef enum { THREAD_RUNNING, THREAD_SAFE } ThreadState;

#define POLL_FOR_FAULT (UINTPTR_MAX - 1) // while it has_memory_fault
#define LOCK_STACK_SIZE 126
#define ARGUMENT_SLOT_LIMIT 256

// Where a stub goes on instead of returning: to a handler, into compiled code, or into rebuilt frames.
typedef struct {
    CodeAddress pc; // zero for an ordinary return
    char *sp;
    // Without `frames`, the registers that the stub saved are restored. With them, frames_size bytes are
    // first copied to sp, and only RESULT_REGISTER is set, to `result`.
    const void *frames;
    size_t frames_size;
    Value result;
} Transfer;

// How often and how long a thread has waited in one way. Time counts only while contention is monitored.
typedef struct {
    int64_t count, nanos;
    int64_t since; // when the wait that is being timed began, else zero
} WaitStatistics;

// In whose name monitors are locked: the address of a Thread, or a virtual thread's id, made odd.
typedef uintptr_t LockOwner;
static inline LockOwner lock_owner_of_id(int64_t id) { return (LockOwner)id << 1 | 1; }
static inline Thread *lock_owner_thread(LockOwner owner) { return owner & 1 ? NULL : (Thread *)owner; }

// The memory of a Thread is only ever reused for another, so a late wake-up is harmless.
struct Thread {
    // Generated code reads the fields down to `arguments`; the hottest have one-byte offsets.
    char *allocation_top, *allocation_end; // the zeroed rest of the thread-local allocation buffer
    // Calls and backward jumps compare the stack pointer with this and, if it is lower, call STUB_POLL.
    // It is stack_limit, UINTPTR_MAX to ask the thread to stop, or POLL_FOR_FAULT.
    _Atomic uintptr_t poll_limit;
    char *allocation_start;
    char *java_sp; // of the youngest Java frame, while the thread is outside generated code; or NULL
    Ref exception; // pending, or null
    Ref current;   // what Thread.currentThread gives: `object`, or the virtual thread that is mounted
    _Atomic uint32_t state;
    bool is_marking; // a concurrent collector needs to see overwritten references
    Ref scoped_value_cache;
    Ref object; // its own java.lang.Thread
    LockOwner lock_owner;
    struct ContinuationEntry *continuation; // the innermost that it is running: see thread/chunks.h
    Ref *handle_top, *handle_end;           // the free part of the current block of handles
    uint32_t lock_count;
    Ref lock_stack[LOCK_STACK_SIZE]; // thin-locked objects, once for each entry
    Transfer transfer;
    const void *jni_functions;            // a JNIEnv is the address of this field
    Value arguments[ARGUMENT_SLOT_LIMIT]; // see cpu/x64/convention.h; not seen by the collector

    uintptr_t stack_limit; // Java frames end here; below it is room for C
    char *stack_start, *stack_end;
    struct LocalFrame *local_frame; // see runtime/local_references.h
    char *local_frame_owner;        // that one's, for generated code
    int *errno_location;
    uint32_t upcall_depth;
    uint64_t id;
    uint64_t allocated_bytes; // in buffers that are used up
    struct Thread *next, *previous;
    struct HandleBlock *handle_blocks;
    pid_t os_id;        // zero until the OS thread runs
    void *signal_stack; // unless the host gave the thread one
    bool has_own_guard; // the VM protected the stack's lowest page

    // See runtime/faults.h.
    void **volatile fault_exit;
    volatile bool has_memory_fault;

    void *rebuilt_frames; // where deoptimization builds frames before they go on the stack
    size_t rebuilt_frames_size;
    bool may_use_heap_reserve; // while it rebuilds the objects that the compiler had removed

    // See thread/safepoint.h.
    _Atomic bool is_asked_to_stop, is_held;
    uint32_t hold_blockers;

    // While it is stepped, where its interpreted calls go instead of the entry word: see interp/stepping.h.
    _Atomic CodeAddress stepped_entry;
    // What api/jvmti keeps.
    int64_t mounted_id;        // of the virtual thread that it carries or is about to, else zero
    const void *jumping_frame; // that of the last instruction that was reported, if that may jump
    Ref reported_exception;

    // What runtime/ keeps.
    _Atomic uint32_t permit;  // of park and unpark
    _Atomic uint32_t wakeups; // changes when a sleep, or a wait for a monitor, may be over
    Ref blocker;              // the object whose monitor it is entering or waiting on
    uint32_t monitor_count;   // inflated ones that it owns
    uint16_t spin_backoff, waits_until_spin;
    _Atomic bool is_spinning; // and so will see a change of either word without being woken
    // The inflated monitor that it last locked, for generated code. Every pause clears the object.
    Ref recent_object;
    struct Monitor *recent_monitor;
    struct Waiter *spare_waiter;       // for the next virtual thread that waits for a monitor here
    struct RecentSlice *recent_slices; // what it knows of the frames that it froze last
    const Class *awaited_class;        // while it waits for another thread to initialize that
    bool is_daemon;
    WaitStatistics blocked, waited;
};

extern __thread Thread *current_thread __attribute__((tls_model("initial-exec")));

static inline bool exception_pending(const Thread *thread) { return thread->exception.bits != 0; }

// Returns the pending exception, or NULL, and clears it.
static inline Object *exception_take(Thread *thread) {
    Object *exception = ref_decode(thread->exception);
    thread->exception = (Ref){0};
    return exception;
}

// Makes the calling OS thread known, and RUNNING. It has no java.lang.Thread yet.
Thread *thread_attach(void);
void thread_detach(Thread *thread);

// Starts an OS thread that attaches, calls `run` and detaches. A stack size of 0 is the default.
// Returns once the thread is known; NULL if the system refuses.
Thread *thread_start(Thread *parent, const char *name, size_t stack_size, void (*run)(Thread *, void *),
                     void *argument);

// The same in two steps, between which the parent may fill in the child, which is known and SAFE.
// A child that could not be launched is to be discarded.
Thread *thread_prepare(Thread *parent);
void thread_discard(Thread *caller, Thread *thread);
bool thread_launch(Thread *parent, Thread *child, const char *name, size_t stack_size,
                   void (*run)(Thread *, void *), void *argument);

// Names the calling thread for ps and debuggers.
void thread_set_os_name(const char *name);

// Implemented in gc/: called, RUNNING, when a thread has attached and before it detaches.
void heap_attach_thread(Thread *thread);
void heap_detach_thread(Thread *thread);
