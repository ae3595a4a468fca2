// Which environment wants which event, and those events that only repeat one of base/events.h.
#include "api/jvmti/events.h"

#include "base/events.h"

_Atomic EventSet wanted_events;

// ---- Posting

AgentCall agent_call_begin(Thread *thread) {
    AgentCall call = {exception_set_aside(thread), thread->local_frame};
    local_frame_push(thread);
    thread_become_safe(thread);
    return call;
}

void agent_call_end(const AgentCall *call) {
    Thread *thread = call->waiting.thread;
    thread_become_running(thread);
    while (thread->local_frame != call->outer_frame) local_frame_pop(thread);
    drop_exception(&call->waiting);
}

static bool has_callback(const Environment *environment, jvmtiEvent event) {
    return ((void *const *)&environment->callbacks)[event - JVMTI_MIN_EVENT_TYPE_VAL] != NULL;
}

bool audience_next(Audience *audience) {
    if (audience->environment) agent_call_end(&audience->call);
    if (!(STARTED >> phase & 1)) return false;
    Environment *next = audience->environment ? audience->environment->next : environments;
    while (next && !(has_callback(next, audience->event) && next->enabled & event_bit(audience->event)))
        next = next->next;
    audience->environment = next;
    if (next) audience->call = agent_call_begin(audience->thread);
    return next != NULL;
}

// ---- The VM's own events

static void on_class_loaded(const void *payload) {
    Thread *thread = current_thread;
    if (!IS_WANTED(ClassLoad) || !thread->current.bits) return;
    HANDLE_SCOPE(thread);
    jobject self = event_thread(thread),
            mirror = jni_local_class(thread, ((const ClassLoadedEvent *)payload)->type);
    POST(thread, ClassLoad, jni_environment(thread), self, mirror);
}

static void on_class_linked(const void *payload) {
    Thread *thread = current_thread;
    if (!IS_WANTED(ClassPrepare) || !thread->current.bits) return;
    HANDLE_SCOPE(thread);
    jobject self = event_thread(thread),
            mirror = jni_local_class(thread, ((const ClassLinkedEvent *)payload)->type);
    POST(thread, ClassPrepare, jni_environment(thread), self, mirror);
}

static void on_thread_started(const void *payload) {
    Thread *thread = ((const JavaThreadStartedEvent *)payload)->thread;
    HANDLE_SCOPE(thread);
    jthread self = event_thread(thread);
    POST(thread, ThreadStart, jni_environment(thread), self);
}

static void on_thread_ending(const void *payload) {
    Thread *thread = ((const JavaThreadEndingEvent *)payload)->thread;
    HANDLE_SCOPE(thread);
    jthread self = event_thread(thread);
    POST(thread, ThreadEnd, jni_environment(thread), self);
}

// ---- Enabling

void events_update(void) {
    static EventSet heard;
    mutex_lock(&jvmti_lock);
    EventSet wanted = 0;
    for (const Environment *each = environments; each; each = each->next)
        wanted |= each->enabled | each->enabled_somewhere;
    wanted_events = wanted;
#define LISTEN(Name, source, listener) \
    if (wanted & ~heard & event_bit(EVENT_NUMBER(Name))) event_listen(EVENT_##source, listener)
    LISTEN(ClassLoad, ClassLoaded, on_class_loaded);
    LISTEN(ClassPrepare, ClassLinked, on_class_linked);
    LISTEN(ThreadStart, JavaThreadStarted, on_thread_started);
    LISTEN(ThreadEnd, JavaThreadEnding, on_thread_ending);
#undef LISTEN
    heard |= wanted;
    class_files_listen(IS_WANTED(ClassFileLoadHook));
    mutex_unlock(&jvmti_lock);
}

static bool may_enable(jvmtiCapabilities has, jvmtiEvent event) {
    switch ((int)event) {
    case JVMTI_EVENT_EXCEPTION:
    case JVMTI_EVENT_EXCEPTION_CATCH: return has.can_generate_exception_events;
    case JVMTI_EVENT_SINGLE_STEP: return has.can_generate_single_step_events;
    case JVMTI_EVENT_FRAME_POP: return has.can_generate_frame_pop_events;
    case JVMTI_EVENT_BREAKPOINT: return has.can_generate_breakpoint_events;
    case JVMTI_EVENT_FIELD_ACCESS: return has.can_generate_field_access_events;
    case JVMTI_EVENT_FIELD_MODIFICATION: return has.can_generate_field_modification_events;
    case JVMTI_EVENT_METHOD_ENTRY: return has.can_generate_method_entry_events;
    case JVMTI_EVENT_METHOD_EXIT: return has.can_generate_method_exit_events;
    case JVMTI_EVENT_NATIVE_METHOD_BIND: return has.can_generate_native_method_bind_events;
    case JVMTI_EVENT_COMPILED_METHOD_LOAD:
    case JVMTI_EVENT_COMPILED_METHOD_UNLOAD: return has.can_generate_compiled_method_load_events;
    case JVMTI_EVENT_MONITOR_WAIT ... JVMTI_EVENT_MONITOR_CONTENDED_ENTERED:
        return has.can_generate_monitor_events;
    case JVMTI_EVENT_RESOURCE_EXHAUSTED:
        return has.can_generate_resource_exhaustion_heap_events ||
               has.can_generate_resource_exhaustion_threads_events;
    case JVMTI_EVENT_GARBAGE_COLLECTION_START:
    case JVMTI_EVENT_GARBAGE_COLLECTION_FINISH: return has.can_generate_garbage_collection_events;
    case JVMTI_EVENT_OBJECT_FREE: return has.can_generate_object_free_events;
    case JVMTI_EVENT_VM_OBJECT_ALLOC: return has.can_generate_vm_object_alloc_events;
    case JVMTI_EVENT_SAMPLED_OBJECT_ALLOC: return has.can_generate_sampled_object_alloc_events;
    case JVMTI_EVENT_VIRTUAL_THREAD_START:
    case JVMTI_EVENT_VIRTUAL_THREAD_END: return has.can_support_virtual_threads;
    default: return true;
    }
}

static jvmtiError SetEventNotificationMode(jvmtiEnv *jvmti, jvmtiEventMode mode, jvmtiEvent event,
                                           jthread subject, ...) {
    ALLOW(LOADING | LIVE);
    Environment *environment = environment_of(jvmti);
    REQUIRE(event >= JVMTI_MIN_EVENT_TYPE_VAL && event <= JVMTI_MAX_EVENT_TYPE_VAL, INVALID_EVENT_TYPE);
    REQUIRE(!subject, ILLEGAL_ARGUMENT);
    REQUIRE(mode != JVMTI_ENABLE || may_enable(environment->capabilities.named, event),
            MUST_POSSESS_CAPABILITY);
    if (mode == JVMTI_ENABLE)
        environment->enabled |= event_bit(event);
    else
        environment->enabled &= ~event_bit(event);
    events_update();
    return JVMTI_ERROR_NONE;
}

static jvmtiError SetEventCallbacks(jvmtiEnv *jvmti, const jvmtiEventCallbacks *callbacks, jint size) {
    ALLOW(LOADING | LIVE);
    REQUIRE(size >= 0, ILLEGAL_ARGUMENT);
    jvmtiEventCallbacks all = {0};
    if (callbacks) memcpy(&all, callbacks, MINIMUM((size_t)size, sizeof all));
    environment_of(jvmti)->callbacks = all;
    return JVMTI_ERROR_NONE;
}

void events_provide(jvmtiInterface_1 *table) {
    PROVIDE(SetEventNotificationMode);
    PROVIDE(SetEventCallbacks);
}
