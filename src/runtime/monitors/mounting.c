// Monitors and continuations. A virtual thread owns inflated monitors in its own name, and takes its thin
// locks along when it unmounts. Meanwhile they are on no lock stack: a contender inflates such a lock as it
// would any other, and the owner claims the monitor when it is back.
#include "runtime/monitor.h"

#include "objects/objects.h"
#include "runtime/monitors/monitor_fast.h"

#define SAVED(name) KNOWN_FIELD(uint32_t, continuation, Continuation, name)

static Ref *saved_locks(const Object *continuation) {
    return ARRAY_ELEMENTS(Ref, KNOWN_REFERENCE(continuation, Continuation, vmLocks));
}

void monitors_begin_continuation(Thread *thread, ContinuationEntry *entry) {
    // From here on the lock stack has only the continuation's own locks.
    while (UNLIKELY(thread->lock_count > 0))
        monitor_claim(thread, monitor_inflate(thread, ref_decode(thread->lock_stack[0]), "continuation"));
    entry->monitor_count = thread->monitor_count;
    entry->lock_owner = thread->lock_owner;
    if (!entry->is_virtual_thread) return;

    Object *continuation = ref_decode(entry->continuation);
    thread->lock_owner = lock_owner_of_id(KNOWN_FIELD(int64_t, ref_decode(thread->current), Thread, tid));
    thread->monitor_count = SAVED(vmMonitorCount);
    thread->lock_count = SAVED(vmLockCount);
    if (thread->lock_count == 0) return;
    memcpy(thread->lock_stack, saved_locks(continuation), thread->lock_count * sizeof(Ref));
    heap_clear_references(saved_locks(continuation), thread->lock_count);
}

bool monitors_prepare_freeze(Thread *thread) {
    const Ref *continuation = &thread->continuation->continuation;
    if (thread->lock_count == 0) return true;
    Object *locks = KNOWN_REFERENCE(ref_decode(*continuation), Continuation, vmLocks);
    if (locks && (uint32_t)array_length(locks) >= thread->lock_count) return true;
    locks = array_new(thread, array_classes[KIND_REFERENCE], 2 * (int32_t)thread->lock_count + 1);
    if (locks) SET_KNOWN_REFERENCE(ref_decode(*continuation), Continuation, vmLocks, locks);
    return locks != NULL;
}

void monitors_end_continuation(Thread *thread, const ContinuationEntry *entry) {
    if (!entry->is_virtual_thread) return;
    Object *continuation = ref_decode(entry->continuation);
    // What JNI has left locked goes when the thread ends.
    if (UNLIKELY(thread->lock_count + thread->monitor_count > 0) && !continuation_first_chunk(continuation))
        monitors_release_all(thread);
    if (thread->lock_count > 0)
        heap_copy_references(saved_locks(continuation), thread->lock_stack, thread->lock_count);
    SAVED(vmLockCount) = thread->lock_count;
    SAVED(vmMonitorCount) = thread->monitor_count;
    thread->lock_count = 0;
    thread->monitor_count = entry->monitor_count;
    thread->lock_owner = entry->lock_owner;
}
