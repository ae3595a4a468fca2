// The VM's side of java.lang.VirtualThread. The library schedules, parks and interrupts these threads; the VM
// unmounts one that has to wait for a monitor, and hands it to the library's unblocker thread when it may go
// on. Threads: any RUNNING one; only the last function passes a safepoint.
#pragma once

#include "runtime/java_thread.h"

// Before it unmounts, to tell its carrier why. With `is_over` it is scheduled again at once.
void virtual_thread_begin_blocking(Object *object, bool is_over);
void virtual_thread_begin_waiting(Object *object, int64_t deadline);

// For one that is unmounted, or about to be. The first turns its waiting into blocking; the second ends that.
void virtual_thread_notify(Object *object);
void virtual_thread_unblock(Object *object);

// STATUS_RUNNABLE while it runs, even if it blocks its carrier.
ThreadStatus virtual_thread_status(const Object *object);

// Waits until there are threads to unblock, and returns the first. VirtualThread.next leads on.
Object *virtual_threads_take_unblocked(Thread *thread);
