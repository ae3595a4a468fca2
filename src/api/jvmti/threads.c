// The functions about threads and their groups.
#include "api/jvmti/debugger.h"
#include "base/events.h"
#include "loader/invoke.h"
#include "objects/strings.h"
#include "runtime/thread_snapshot.h"
#include "runtime/virtual_thread.h"

#include <stdlib.h>

// ---- One thread

jint thread_state(const Object *object) {
    const Thread *runner = thread_runner(object);
    jint state;
    if (!thread_is_virtual(object))
        state = runner && virtual_thread_entry(runner) ? STATUS_WAITING : java_thread_status(object);
    else
        state = runner ? java_thread_status(java_thread_object(runner)) : virtual_thread_status(object);
    if (!(state & JVMTI_THREAD_STATE_ALIVE)) return state;
    bool is_in_native =
        state == STATUS_RUNNABLE && runner && runner->state == THREAD_SAFE && !runner->is_held;
    return state | (is_in_native ? JVMTI_THREAD_STATE_IN_NATIVE : 0) |
           (thread_is_suspended(object) ? JVMTI_THREAD_STATE_SUSPENDED : 0) |
           (KNOWN_FIELD(bool, object, Thread, interrupted) ? JVMTI_THREAD_STATE_INTERRUPTED : 0);
}

static jvmtiError GetThreadState(jvmtiEnv *jvmti, jthread subject, jint *state) {
    ENTER(LIVE);
    STOP_UNLESS_CURRENT(subject);
    TAKE_THREAD(subject);
    ANSWER(state, thread_state(object));
}

static jvmtiError GetCurrentThread(jvmtiEnv *jvmti, jthread *result) {
    ENTER(STARTED);
    ANSWER(result, jni_result(thread, ref_decode(thread->current)));
}

static char *result_string(const Object *string) {
    SCOPED_ARENA(arena);
    return string ? result_text(string_text(&arena, string)) : NULL;
}

// Calling the library's accessor would raise events, whose callbacks tend to ask about the thread again.
static Object *virtual_thread_group(Thread *thread) {
    Class *constants = loader_load(thread, boot_loader, TEXT("java/lang/Thread$Constants"));
    if (!constants || !class_initialize(thread, constants)) return NULL;
    const Field *group = class_find_field(constants, TEXT("VTHREAD_GROUP"), (Text){0});
    return ref_decode(OBJECT_FIELD(Ref, class_mirror(constants), group->offset));
}

static jvmtiError GetThreadInfo(jvmtiEnv *jvmti, jthread subject, jvmtiThreadInfo *info) {
    enum { NORMAL_PRIORITY = 5 };
    ENTER(LIVE);
    TAKE_THREAD(subject);
    REQUIRE(info, NULL_POINTER);
    const Object *holder = KNOWN_REFERENCE(object, Thread, holder); // a virtual thread has none
    *info = (jvmtiThreadInfo){
        .name = result_string(KNOWN_REFERENCE(object, Thread, name)),
        .priority = holder ? KNOWN_FIELD(int32_t, holder, ThreadFieldHolder, priority) : NORMAL_PRIORITY,
        .is_daemon = !holder || java_thread_is_daemon(object),
        .context_class_loader = jni_result(thread, KNOWN_REFERENCE(object, Thread, contextClassLoader))};
    if (thread_state(object) & JVMTI_THREAD_STATE_TERMINATED) return JVMTI_ERROR_NONE;
    info->thread_group = jni_result(thread, holder ? KNOWN_REFERENCE(holder, ThreadFieldHolder, group)
                                                   : virtual_thread_group(thread));
    return JVMTI_ERROR_NONE;
}

void interrupt_platform_thread(Object *object) {
    KNOWN_FIELD(_Atomic bool, object, Thread, interrupted) = true;
    java_thread_interrupt(object);
}

static jvmtiError InterruptThread(jvmtiEnv *jvmti, jthread subject) {
    ENTER(LIVE);
    NEED(can_signal_thread);
    TAKE_LIVE_THREAD(subject);
    HANDLE_SCOPE(thread);
    if (thread_is_virtual(object))
        invoke_virtual(thread, handle_new(thread, object), "interrupt", "()V");
    else
        interrupt_platform_thread(object);
    return JVMTI_ERROR_NONE;
}

static jvmtiError SetThreadLocalStorage(jvmtiEnv *jvmti, jthread subject, const void *data) {
    ENTER(STARTED);
    TAKE_LIVE_THREAD(subject);
    mutex_lock(&jvmti_lock);
    view_of(object, environment_of(jvmti))->storage = data;
    record_tidy(object, false);
    mutex_unlock(&jvmti_lock);
    return JVMTI_ERROR_NONE;
}

static jvmtiError GetThreadLocalStorage(jvmtiEnv *jvmti, jthread subject, void **data) {
    ENTER(STARTED);
    TAKE_LIVE_THREAD(subject);
    mutex_lock(&jvmti_lock);
    const AgentView *view = view_find(object, environment_of(jvmti));
    const void *storage = view ? view->storage : NULL;
    mutex_unlock(&jvmti_lock);
    ANSWER(data, (void *)storage);
}

// ---- Processor time

static jvmtiError read_clock(jvmtiEnv *jvmti, jthread subject, jlong *nanos) {
    ENTER(STARTED);
    TAKE_LIVE_THREAD(subject);
    REQUIRE(!thread_is_virtual(object), UNSUPPORTED_OPERATION);
    const Thread *runner = java_thread_of(object);
    ANSWER(nanos, runner ? os_thread_nanos(runner->os_id, true) : 0);
}

static jvmtiError GetThreadCpuTime(jvmtiEnv *jvmti, jthread subject, jlong *nanos) {
    NEED(can_get_thread_cpu_time);
    return read_clock(jvmti, subject, nanos);
}

static jvmtiError GetCurrentThreadCpuTime(jvmtiEnv *jvmti, jlong *nanos) {
    NEED(can_get_current_thread_cpu_time);
    return read_clock(jvmti, NULL, nanos);
}

static const jvmtiTimerInfo processor_timer = {.max_value = -1, .kind = JVMTI_TIMER_TOTAL_CPU};

static jvmtiError GetThreadCpuTimerInfo(jvmtiEnv *jvmti, jvmtiTimerInfo *info) {
    NEED(can_get_thread_cpu_time);
    ANSWER(info, processor_timer);
}

static jvmtiError GetCurrentThreadCpuTimerInfo(jvmtiEnv *jvmti, jvmtiTimerInfo *info) {
    NEED(can_get_current_thread_cpu_time);
    ANSWER(info, processor_timer);
}

// ---- Agents' own threads

typedef struct {
    jvmtiEnv *jvmti;
    jvmtiStartFunction function;
    const void *argument;
} AgentThread;

static void run_agent_thread(Thread *thread, void *memory) {
    AgentThread agent = *(AgentThread *)memory;
    free(memory);
    EVENT(JavaThreadStarted, thread);
    AgentCall call = agent_call_begin(thread);
    agent.function(agent.jvmti, jni_environment(thread), (void *)agent.argument);
    agent_call_end(&call);
    java_thread_exit(thread);
}

static jvmtiError RunAgentThread(jvmtiEnv *jvmti, jthread subject, jvmtiStartFunction function,
                                 const void *argument, jint priority) {
    ENTER(LIVE);
    TAKE_THREAD(subject);
    REQUIRE(!thread_is_virtual(object), UNSUPPORTED_OPERATION);
    REQUIRE(java_thread_status(object) == STATUS_NEW, INVALID_THREAD);
    REQUIRE(function, NULL_POINTER);
    REQUIRE(priority >= JVMTI_THREAD_MIN_PRIORITY && priority <= JVMTI_THREAD_MAX_PRIORITY, INVALID_PRIORITY);
    Object *holder = KNOWN_REFERENCE(object, Thread, holder);
    KNOWN_FIELD(bool, holder, ThreadFieldHolder, daemon) = true;
    KNOWN_FIELD(int32_t, holder, ThreadFieldHolder, priority) = priority;
    AgentThread *agent = result_copy(&(AgentThread){jvmti, function, argument}, sizeof *agent);
    if (java_thread_start_with(thread, jni_handle(subject), run_agent_thread, agent)) return JVMTI_ERROR_NONE;
    free(agent);
    return JVMTI_ERROR_OUT_OF_MEMORY;
}

// ---- Lists and groups

// The handles that snapshots are made with serve as local references.
static jvmtiError answer_threads(Thread *thread, jthreadGroup group, jint *count, jthread **result) {
    SCOPED_ARENA(arena);
    ThreadSnapshots all = thread_snapshots_of_all(thread, &arena);
    VECTOR(jthread) found = {0};
    for (const ThreadSnapshot *each = all.items; each < all.items + all.count; each++) {
        const Object *holder = KNOWN_REFERENCE(handle_get(each->object), Thread, holder);
        if (!group || KNOWN_REFERENCE(holder, ThreadFieldHolder, group) == jni_object(group))
            VECTOR_PUSH(&arena, &found, (jthread)each->object.slot);
    }
    ANSWER_VECTOR(count, result, found);
}

static jvmtiError GetAllThreads(jvmtiEnv *jvmti, jint *count, jthread **threads) {
    ENTER(LIVE);
    return answer_threads(thread, NULL, count, threads);
}

static jvmtiError GetTopThreadGroups(jvmtiEnv *jvmti, jint *count, jthreadGroup **groups) {
    ENTER(LIVE);
    REQUIRE(count, NULL_POINTER);
    *count = 1;
    jthreadGroup top = jni_result(thread, java_thread_system_group());
    ANSWER(groups, result_copy(&top, sizeof top));
}

static jvmtiError GetThreadGroupInfo(jvmtiEnv *jvmti, jthreadGroup group, jvmtiThreadGroupInfo *info) {
    ENTER(LIVE);
    const Object *object = jni_object(group);
    REQUIRE(object_is_known(object, KNOWN_ThreadGroup), INVALID_THREAD_GROUP);
    ANSWER(info, ((jvmtiThreadGroupInfo){jni_result(thread, KNOWN_REFERENCE(object, ThreadGroup, parent)),
                                         result_string(KNOWN_REFERENCE(object, ThreadGroup, name)),
                                         KNOWN_FIELD(int32_t, object, ThreadGroup, maxPriority),
                                         KNOWN_FIELD(bool, object, ThreadGroup, daemon)}));
}

static jvmtiError GetThreadGroupChildren(jvmtiEnv *jvmti, jthreadGroup group, jint *thread_count,
                                         jthread **threads, jint *group_count, jthreadGroup **groups) {
    ENTER(LIVE);
    REQUIRE(object_is_known(jni_object(group), KNOWN_ThreadGroup), INVALID_THREAD_GROUP);
    REQUIRE(group_count && groups, NULL_POINTER);
    const Object *array = value_get_object(
        invoke_virtual(thread, jni_handle(group), "subgroupsAsArray", "()[Ljava/lang/ThreadGroup;"));
    REQUIRE(array, OUT_OF_MEMORY);
    SCOPED_ARENA(arena);
    References found = {.thread = thread, .arena = &arena};
    for (int32_t i = 0; i < array_length(array); i++) references_add(&found, array_get_reference(array, i));
    TRY(answer_threads(thread, group, thread_count, threads));
    ANSWER_VECTOR(group_count, groups, found.list);
}

void threads_provide(jvmtiInterface_1 *table) {
    PROVIDE(GetThreadState);
    PROVIDE(GetCurrentThread);
    PROVIDE(GetThreadInfo);
    PROVIDE(InterruptThread);
    PROVIDE(SetThreadLocalStorage);
    PROVIDE(GetThreadLocalStorage);
    PROVIDE(GetThreadCpuTime);
    PROVIDE(GetCurrentThreadCpuTime);
    PROVIDE(GetThreadCpuTimerInfo);
    PROVIDE(GetCurrentThreadCpuTimerInfo);
    PROVIDE(RunAgentThread);
    PROVIDE(GetAllThreads);
    PROVIDE(GetTopThreadGroups);
    PROVIDE(GetThreadGroupInfo);
    PROVIDE(GetThreadGroupChildren);
}
