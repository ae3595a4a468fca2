// What threads are doing at one moment: their stacks, what they hold and what they wait for.
// Stack traces of other threads, the management beans and thread dumps all stand on this.
#pragma once

#include "runtime/backtrace.h"
#include "runtime/java_thread.h"

#define UNKNOWN_DEPTH (-1)

typedef struct {
    Handle object;
    int32_t depth; // of the frame in the trace that locked it, or UNKNOWN_DEPTH
} LockedMonitor;

typedef struct ThreadSnapshot {
    Handle object;  // the java.lang.Thread
    bool is_alive;  // else nothing below is set
    Thread *thread; // NULL for a virtual thread
    Handle carrier; // of a virtual thread that is mounted
    ThreadStatus status;
    bool is_in_native;
    WaitStatistics blocked, waited;
    Trace trace;
    Trace carried_trace;            // of the virtual thread that it carries, which counts as its blocker
    Handle blocker;                 // the monitor's object, or the park blocker; may be null
    Handle blocker_owner;           // the java.lang.Thread that holds it; may be null
    Handle awaited_class;           // that another thread is initializing; may be null
    VECTOR(LockedMonitor) monitors; // youngest first
    VECTOR(Handle) synchronizers;
} ThreadSnapshot;

typedef VECTOR(ThreadSnapshot) ThreadSnapshots;

#define ALL_FRAMES UINT32_MAX

typedef struct {
    uint32_t frames;
    bool monitors;
    bool synchronizers; // costs a walk over the heap
} SnapshotRequest;

// These stop one thread or the world, or wait for the list of threads. Handles go to the caller's scope.

// Empty snapshots of the threads that the library lists, oldest first.
ThreadSnapshots thread_snapshots_of_all(Thread *thread, Arena *arena);
// Fills in snapshots of which only `object` is set. That may be null, or repeated.
void thread_snapshots_take(Thread *thread, Arena *arena, ThreadSnapshots snapshots, SnapshotRequest request);

// Of taken snapshots, those that wait for each other in a cycle, cycle by cycle.
ThreadSnapshots thread_snapshots_deadlocked(Arena *arena, ThreadSnapshots snapshots, bool only_monitors);
