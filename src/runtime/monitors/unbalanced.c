#include "runtime/monitors/unbalanced.h"

#include "classfile/locks.h"
#include "loader/loader.h"
#include "objects/objects.h"
#include "runtime/monitor.h"
#include "thread/stack.h"
#include "thread/throw.h"

enum { LOCKED, REST };

static bool is_pair(const Object *lock) { return lock && class_is_array(object_class(lock)); }
static InterpretedFrame *youngest_frame(const Thread *thread) { return (InterpretedFrame *)thread->java_sp; }

static Object *new_pair(Thread *thread) {
    Class *type = class_array_of(thread, known_classes[KNOWN_Object]);
    return type ? array_new(thread, type, 2) : NULL;
}

static void relink(InterpretedFrame *frame, Object *previous, Object *rest) {
    if (previous)
        array_set_reference(previous, REST, rest);
    else
        frame->lock = ref_encode(rest);
}

void unbalanced_enter(Thread *thread, Handle object) {
    Object *pair = new_pair(thread);
    if (!pair) return;
    InterpretedFrame *frame = youngest_frame(thread);
    array_set_reference(pair, LOCKED, handle_get(object));
    array_set_reference(pair, REST, ref_decode(frame->lock));
    frame->lock = ref_encode(pair);
    monitor_enter(thread, object);
}

// A synchronized method may unlock its own lock, but cannot end well after that: an empty pair takes its
// place.
void unbalanced_exit(Thread *thread, Handle object) {
    InterpretedFrame *frame = youngest_frame(thread);
    Object *empty = NULL;
    if (frame->body->method->access & ACC_SYNCHRONIZED && !(empty = new_pair(thread))) return;
    Object *previous = NULL, *entry = ref_decode(frame->lock), *wanted = handle_get(object);
    while (is_pair(entry) && array_get_reference(entry, LOCKED) != wanted)
        entry = array_get_reference(previous = entry, REST);
    if (!is_pair(entry) && entry != wanted) return throw_plain(thread, KNOWN_IllegalMonitorStateException);
    relink(frame, previous, is_pair(entry) ? array_get_reference(entry, REST) : empty);
    monitor_exit(thread, object);
}

// Such a method's monitorexit does not come this way, so the lock is that of its frame.
bool unbalanced_refuses_return(Thread *thread, Object *lock) {
    StackWalk walk = stack_walk(thread);
    if (!is_pair(lock) || !stack_next_frame(&walk) || !walk.body->has_unbalanced_locks) return false;
    youngest_frame(thread)->lock = ref_encode(lock);
    throw_plain(thread, KNOWN_IllegalMonitorStateException);
    return true;
}

void unbalanced_unlock_frame(Thread *thread, Handle lock) {
    bool has_ledger = is_pair(handle_get(lock));
    Handle locked = handle_new(thread, NULL);
    while (is_pair(handle_get(lock))) {
        handle_set(locked, array_get_reference(handle_get(lock), LOCKED));
        handle_set(lock, array_get_reference(handle_get(lock), REST));
        if (handle_get(locked)) monitor_exit(thread, locked);
    }
    if (handle_get(lock)) monitor_exit(thread, lock);
    if (has_ledger) throw_plain(thread, KNOWN_IllegalMonitorStateException);
}

static void unlock_if_held(Ref object, void *thread) {
    if (monitor_is_held(thread, ref_decode(object))) monitor_exit(thread, (Handle){&object});
}

void frame_abandon_locks(Thread *thread, const InterpretedFrame *frame) {
    frame_visit_locks(frame, unlock_if_held, thread);
}
