// Suspending threads. The records say what should be so of each java.lang.Thread; the Thread that runs it is
// then held or stepped to suit. A carrier follows its virtual thread for as long as it has one.
#include "api/jvmti/debugger.h"

#include "interp/stepping.h"
#include "model/assumptions.h"
#include "runtime/java_thread.h"

#include <unistd.h>

#define RETRY_MICROSECONDS 20

// ---- Obeying

typedef struct {
    bool is_held, is_stepped;
} Duty;

// Under jvmti_lock.
static Duty duty_of(const Thread *target) {
    const Object *object = java_thread_object(target);
    if (!java_thread_is_listed(object) || target->mounted_id < 0) return (Duty){0};
    const ThreadRecord *record =
        record_with_id(target->mounted_id ? target->mounted_id : thread_id_of(object));
    EventSet events = 0;
    for (const Environment *each = environments; each; each = each->next) events |= each->enabled;
    for (const AgentView *each = record ? record->views : NULL; each; each = each->next)
        if (!each->environment->is_disposed) events |= each->enabled;
    return (Duty){record_is_suspended(record, target->mounted_id != 0),
                  events & STEPPING_EVENTS || (record && record->order.kind)};
}

// Gives whether one is newly stepped; says in `is_awaited` whether one that is to be held still runs.
static bool hand_out_duties(Thread *thread, bool *is_awaited) {
    bool has_new_steps = false;
    *is_awaited = false;
    threads_lock(thread);
    mutex_lock(&jvmti_lock);
    for (Thread *each = threads_first(); each; each = each->next) {
        Duty duty = duty_of(each);
        has_new_steps |= duty.is_stepped && !each->stepped_entry;
        stepping_set_thread(each, duty.is_stepped);
        if (duty.is_held != each->is_held) safepoint_hold(each, duty.is_held);
        *is_awaited |= duty.is_held && each != thread && each->state == THREAD_RUNNING;
    }
    mutex_unlock(&jvmti_lock);
    threads_unlock();
    return has_new_steps;
}

void threads_obey(Thread *thread) {
    thread->hold_blockers++;
    for (bool is_awaited = true; is_awaited;) {
        if (hand_out_duties(thread, &is_awaited)) jit_stop_invalid_code(thread);
        thread_become_safe(thread);
        if (is_awaited) usleep(RETRY_MICROSECONDS);
        thread_become_running(thread);
    }
    thread->hold_blockers--;
    safepoint_poll(thread);
}

void thread_obey(Thread *thread, int64_t mounted_id) {
    mutex_lock(&jvmti_lock);
    thread->mounted_id = mounted_id;
    Duty duty = duty_of(thread);
    if (duty.is_stepped || thread->stepped_entry) stepping_set_thread(thread, duty.is_stepped);
    mutex_unlock(&jvmti_lock);
    if (duty.is_stepped) redirect_invalid_frames(thread);
    if (duty.is_held != thread->is_held) threads_obey(thread);
}

// A thread that has been suspended does not end meanwhile.
void thread_forget(Thread *thread) {
    for (;;) {
        const Object *object = ref_decode(thread->current);
        bool is_virtual = thread_is_virtual(object);
        mutex_lock(&jvmti_lock);
        bool is_suspended = record_is_suspended(record_find(object), is_virtual);
        if (!is_suspended) {
            record_tidy(object, true);
            thread->mounted_id = is_virtual ? ENDED_VIRTUAL_THREAD : ENDED_PLATFORM_THREAD;
        }
        mutex_unlock(&jvmti_lock);
        if (!is_suspended) return thread_obey(thread, thread->mounted_id);
        threads_obey(thread);
    }
}

// ---- The functions

bool thread_is_suspended(const Object *object) {
    mutex_lock(&jvmti_lock);
    bool is_suspended = record_is_suspended(record_find(object), thread_is_virtual(object));
    mutex_unlock(&jvmti_lock);
    return is_suspended;
}

// Under jvmti_lock. False if it is so already.
static bool set_suspended(const Object *object, bool is_suspended) {
    ThreadRecord *record = record_of(object);
    bool changes = record_is_suspended(record, record->is_virtual) != is_suspended;
    record->is_contrary ^= changes;
    record_tidy(object, false);
    return changes;
}

static jvmtiError mark_one(jvmtiEnv *jvmti, Thread *thread, jthread subject, bool is_suspended) {
    TAKE_LIVE_THREAD(subject);
    if (thread_is_virtual(object)) NEED(can_support_virtual_threads);
    mutex_lock(&jvmti_lock);
    bool is_alive = thread_is_alive(object), changes = is_alive && set_suspended(object, is_suspended);
    mutex_unlock(&jvmti_lock);
    REQUIRE(is_alive, THREAD_NOT_ALIVE);
    return changes        ? JVMTI_ERROR_NONE
           : is_suspended ? JVMTI_ERROR_THREAD_SUSPENDED
                          : JVMTI_ERROR_THREAD_NOT_SUSPENDED;
}

static jvmtiError change_list(jvmtiEnv *jvmti, jint count, const jthread *threads, jvmtiError *results,
                              bool is_suspended) {
    ENTER(LIVE);
    NEED(can_suspend);
    REQUIRE(count >= 0, ILLEGAL_ARGUMENT);
    REQUIRE(threads && results, NULL_POINTER);
    for (jint i = 0; i < count; i++) results[i] = mark_one(jvmti, thread, threads[i], is_suspended);
    threads_obey(thread);
    return JVMTI_ERROR_NONE;
}

static jvmtiError SuspendThreadList(jvmtiEnv *jvmti, jint count, const jthread *threads,
                                    jvmtiError *results) {
    return change_list(jvmti, count, threads, results, true);
}

static jvmtiError ResumeThreadList(jvmtiEnv *jvmti, jint count, const jthread *threads, jvmtiError *results) {
    return change_list(jvmti, count, threads, results, false);
}

static jvmtiError SuspendThread(jvmtiEnv *jvmti, jthread subject) {
    jvmtiError result;
    TRY(SuspendThreadList(jvmti, 1, &subject, &result));
    return result;
}

static jvmtiError ResumeThread(jvmtiEnv *jvmti, jthread subject) {
    jvmtiError result;
    TRY(ResumeThreadList(jvmti, 1, &subject, &result));
    return result;
}

static jvmtiError change_all_virtual(jvmtiEnv *jvmti, jint count, const jthread *exceptions,
                                     bool are_suspended) {
    ENTER(LIVE);
    NEED(can_suspend);
    NEED(can_support_virtual_threads);
    REQUIRE(count >= 0, ILLEGAL_ARGUMENT);
    REQUIRE(exceptions || !count, NULL_POINTER);
    for (jint i = 0; i < count; i++) REQUIRE(thread_is_virtual(jni_object(exceptions[i])), INVALID_THREAD);
    SCOPED_ARENA(arena);
    bool *were_suspended = ARENA_NEW(&arena, bool, count);
    mutex_lock(&jvmti_lock);
    for (jint i = 0; i < count; i++)
        were_suspended[i] = record_is_suspended(record_find(jni_object(exceptions[i])), true);
    records_suspend_virtual(are_suspended);
    for (jint i = 0; i < count; i++) set_suspended(jni_object(exceptions[i]), were_suspended[i]);
    mutex_unlock(&jvmti_lock);
    threads_obey(thread);
    return JVMTI_ERROR_NONE;
}

static jvmtiError SuspendAllVirtualThreads(jvmtiEnv *jvmti, jint count, const jthread *exceptions) {
    return change_all_virtual(jvmti, count, exceptions, true);
}

static jvmtiError ResumeAllVirtualThreads(jvmtiEnv *jvmti, jint count, const jthread *exceptions) {
    return change_all_virtual(jvmti, count, exceptions, false);
}

void suspension_provide(jvmtiInterface_1 *table) {
    PROVIDE(SuspendThreadList);
    PROVIDE(ResumeThreadList);
    PROVIDE(SuspendThread);
    PROVIDE(ResumeThread);
    PROVIDE(SuspendAllVirtualThreads);
    PROVIDE(ResumeAllVirtualThreads);
}
