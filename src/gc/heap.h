// The heap, as the rest of the VM sees it. Threads: any RUNNING thread.
#pragma once

#include "model/known.h"
#include "thread/thread.h"

// Sizes the heap from the options and reserves it. On failure prints why.
[[nodiscard]] bool heap_initialize(void);

// `size` zeroed bytes with the header set. May collect; throws OutOfMemoryError. Whatever object_size reads
// (a length, a mirror's size) must be set before the next safepoint.
Object *heap_allocate(Thread *thread, Class *type, size_t size);

// Throws OutOfMemoryError, unless -XX:+ExitOnOutOfMemoryError ends the VM.
void heap_throw_exhausted(Thread *thread, const char *message);

// Implemented in diagnostics/: writes a heap dump, the first time.
void heap_dump_exhausted(Thread *thread, const char *message);

// Whether heap_allocate always puts an object of that size in Eden, where stores into it need no barrier.
bool heap_allocates_in_eden(size_t size);

// A full collection, as System.gc asks for.
void heap_collect(Thread *thread, const char *cause);

// Before classes are defined: collects if metaspace has grown or is full. False if `size` bytes still do not
// fit.
bool heap_make_metaspace_room(Thread *thread, size_t size);

// Keeps an object where it is, for JNI's critical sections. Pins nest.
void heap_pin(Thread *thread, Handle object);
void heap_unpin(Thread *thread, Handle object);

size_t heap_used(void);
size_t heap_committed(void);
size_t heap_limit(void);
// What a thread has allocated so far; for another that is running, nearly that.
uint64_t heap_allocated_by(const Thread *thread);

// A table outside the heap that holds objects weakly. In each pause, once finalizable objects are known,
// the collector calls `sweep`, which passes each slot to `update`. That moves the reference, or returns
// false if the object is dead. In a young collection only slots for which heap_is_young held matter.
typedef bool WeakUpdate(Ref *slot);
typedef void WeakSweep(WeakUpdate *update, bool young_only);
void heap_add_weak_table(WeakSweep *sweep);
bool heap_is_young(const Object *object);

// If set, the collector's own thread calls it once a second while the program is idle, outside any pause.
extern void (*heap_idle_hook)(Thread *thread);
