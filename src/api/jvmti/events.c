// Which environment wants which event, and those events that only repeat one of base/events.h.
#include "api/jvmti/events.h"

#include "api/jvmti/debugger.h"
#include "api/jvmti/tags.h"
#include "base/events.h"
#include "base/options.h"
#include "model/code.h"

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

static bool wants(const Environment *environment, jvmtiEvent event, const Thread *thread) {
    if (!has_callback(environment, event)) return false;
    if (environment->enabled & event_bit(event)) return true;
    if (!(environment->enabled_somewhere & event_bit(event))) return false;
    mutex_lock(&jvmti_lock);
    const AgentView *view = view_find(ref_decode(thread->current), environment);
    bool is_enabled = view && view->enabled & event_bit(event);
    mutex_unlock(&jvmti_lock);
    return is_enabled;
}

bool audience_next(Audience *audience) {
    if (audience->environment) agent_call_end(&audience->call);
    if (!(STARTED >> phase & 1)) return false;
    Environment *next = audience->environment ? audience->environment->next : environments;
    while (next && !wants(next, audience->event, audience->thread)) next = next->next;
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
    if (options.is_debuggable) thread_obey(thread, 0);
    HANDLE_SCOPE(thread);
    jthread self = event_thread(thread);
    POST(thread, ThreadStart, jni_environment(thread), self);
}

static void on_thread_ending(const void *payload) {
    Thread *thread = ((const JavaThreadEndingEvent *)payload)->thread;
    HANDLE_SCOPE(thread);
    jthread self = event_thread(thread);
    POST(thread, ThreadEnd, jni_environment(thread), self);
    thread_forget(thread);
}

// Inside the pause, where agents may not use JNI.
static void post_collection(jvmtiEvent event) {
    for (Environment *each = environments; each && phase == JVMTI_PHASE_LIVE; each = each->next)
        if (each->enabled & event_bit(event) && has_callback(each, event))
            (event == JVMTI_EVENT_GARBAGE_COLLECTION_START
                 ? each->callbacks.GarbageCollectionStart
                 : each->callbacks.GarbageCollectionFinish)(&each->functions);
}

static void on_pause_began(UNUSED const void *payload) {
    post_collection(JVMTI_EVENT_GARBAGE_COLLECTION_START);
}
static void on_pause_ended(UNUSED const void *payload) {
    post_collection(JVMTI_EVENT_GARBAGE_COLLECTION_FINISH);
}

static void on_dump_requested(const void *payload) {
    FOR_AUDIENCE(((const DumpRequestedEvent *)payload)->thread, DataDumpRequest) {
        audience.environment->callbacks.DataDumpRequest(&audience.environment->functions);
    }
}

// ---- Enabling

void events_update(void) {
    static EventSet heard;
    static bool hears_threads;
    mutex_lock(&jvmti_lock);
    EventSet wanted = 0;
    for (const Environment *each = environments; each; each = each->next)
        wanted |= each->enabled | each->enabled_somewhere;
    wanted_events = wanted;
#define LISTEN(events, source, listener) \
    if (wanted & (events) && !(heard & (events))) event_listen(EVENT_##source, listener)
    LISTEN(EVENT_BIT(ClassLoad), ClassLoaded, on_class_loaded);
    LISTEN(EVENT_BIT(ClassPrepare), ClassLinked, on_class_linked);
    LISTEN(EVENT_BIT(GarbageCollectionStart), PauseBegan, on_pause_began);
    LISTEN(EVENT_BIT(GarbageCollectionFinish), PauseEnded, on_pause_ended);
    LISTEN(EVENT_BIT(MonitorWait) | EVENT_BIT(MonitorWaited) | EVENT_BIT(MonitorContendedEnter) |
               EVENT_BIT(MonitorContendedEntered),
           MonitorUsed, on_monitor_used);
    LISTEN(EVENT_BIT(DataDumpRequest), DumpRequested, on_dump_requested);
#undef LISTEN
    if (!hears_threads) {
        event_listen(EVENT_JavaThreadStarted, on_thread_started);
        event_listen(EVENT_JavaThreadEnding, on_thread_ending);
    }
    hears_threads = true;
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

static jvmtiError enable_for_thread(jvmtiEnv *jvmti, jthread subject, EventSet bit, bool is_enabled) {
    ENTER(LIVE);
    TAKE_LIVE_THREAD(subject);
    REQUIRE(!(bit &
              (EVENT_BIT(VMInit) | EVENT_BIT(VMStart) | EVENT_BIT(VMDeath) | EVENT_BIT(ThreadStart) |
               EVENT_BIT(VirtualThreadStart) | EVENT_BIT(DynamicCodeGenerated) | EVENT_BIT(DataDumpRequest))),
            ILLEGAL_ARGUMENT);
    mutex_lock(&jvmti_lock);
    AgentView *view = view_of(object, environment_of(jvmti));
    view->enabled = is_enabled ? view->enabled | bit : view->enabled & ~bit;
    environment_of(jvmti)->enabled_somewhere |= view->enabled;
    record_tidy(object, false);
    mutex_unlock(&jvmti_lock);
    return JVMTI_ERROR_NONE;
}

static jvmtiError follow_change(jvmtiEnv *jvmti, EventSet bit) {
    ENTER(LIVE);
    if (bit & STEPPING_EVENTS) threads_obey(thread);
    if (bit == EVENT_BIT(ObjectFree)) tags_start_reporting(thread);
    return JVMTI_ERROR_NONE;
}

static jvmtiError SetEventNotificationMode(jvmtiEnv *jvmti, jvmtiEventMode mode, jvmtiEvent event,
                                           jthread subject, ...) {
    ALLOW(LOADING | LIVE);
    Environment *environment = environment_of(jvmti);
    REQUIRE(event >= JVMTI_MIN_EVENT_TYPE_VAL && event <= JVMTI_MAX_EVENT_TYPE_VAL, INVALID_EVENT_TYPE);
    REQUIRE(mode != JVMTI_ENABLE || may_enable(environment->capabilities.named, event),
            MUST_POSSESS_CAPABILITY);
    if (subject)
        TRY(enable_for_thread(jvmti, subject, event_bit(event), mode == JVMTI_ENABLE));
    else if (mode == JVMTI_ENABLE)
        environment->enabled |= event_bit(event);
    else
        environment->enabled &= ~event_bit(event);
    events_update();
    return phase == JVMTI_PHASE_LIVE && current_thread ? follow_change(jvmti, event_bit(event))
                                                       : JVMTI_ERROR_NONE;
}

static jvmtiError SetEventCallbacks(jvmtiEnv *jvmti, const jvmtiEventCallbacks *callbacks, jint size) {
    ALLOW(LOADING | LIVE);
    REQUIRE(size >= 0, ILLEGAL_ARGUMENT);
    jvmtiEventCallbacks all = {0};
    if (callbacks) memcpy(&all, callbacks, MINIMUM((size_t)size, sizeof all));
    environment_of(jvmti)->callbacks = all;
    return JVMTI_ERROR_NONE;
}

static jvmtiError GenerateEvents(jvmtiEnv *jvmti, jvmtiEvent event) {
    ENTER(LIVE);
    REQUIRE(event != JVMTI_EVENT_COMPILED_METHOD_LOAD, MUST_POSSESS_CAPABILITY);
    REQUIRE(event == JVMTI_EVENT_DYNAMIC_CODE_GENERATED, ILLEGAL_ARGUMENT);
    SCOPED_ARENA(arena);
    VECTOR(Code) stubs = {0};
    safepoint_begin(thread);
    for (const Code *code = NULL; (code = code_after(code));)
        if (code->kind != CODE_COMPILED) VECTOR_PUSH(&arena, &stubs, *code);
    safepoint_end(thread);
    for (const Code *each = stubs.items; each < stubs.items + stubs.count; each++)
        FOR_AUDIENCE(thread, DynamicCodeGenerated) {
            if (audience.environment == environment_of(jvmti))
                CALL_BACK(DynamicCodeGenerated, each->name, (const void *)each->start, (jint)each->size);
        }
    return JVMTI_ERROR_NONE;
}

// There are no extensions.
static jvmtiError GetExtensionEvents(jvmtiEnv *jvmti, jint *count, jvmtiExtensionEventInfo **events) {
    ALLOW(LOADING | LIVE);
    REQUIRE(events, NULL_POINTER);
    *events = NULL;
    ANSWER(count, 0);
}

static jvmtiError SetExtensionEventCallback(jvmtiEnv *jvmti, UNUSED jint index,
                                            UNUSED jvmtiExtensionEvent callback) {
    ALLOW(LOADING | LIVE);
    return JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

void events_provide(jvmtiInterface_1 *table) {
    PROVIDE(GenerateEvents);
    PROVIDE(GetExtensionEvents);
    PROVIDE(SetExtensionEventCallback);
    PROVIDE(SetEventNotificationMode);
    PROVIDE(SetEventCallbacks);
}
