// Calling agents back. Threads: RUNNING ones, unless it says otherwise; a callback may do all that JNI can.
#pragma once

#include "api/jvmti/environment.h"
#include "thread/chunks.h"

// An event's number, by the name of its callback.
#define EVENT_NUMBER(Name) \
    ((jvmtiEvent)(JVMTI_MIN_EVENT_TYPE_VAL + offsetof(jvmtiEventCallbacks, Name) / sizeof(void *)))

static inline EventSet event_bit(jvmtiEvent event) { return 1ULL << (event - JVMTI_MIN_EVENT_TYPE_VAL); }

#define EVENT_BIT(Name) event_bit(EVENT_NUMBER(Name))

// The events that some environment wants, of some thread.
extern _Atomic EventSet wanted_events;
#define IS_WANTED(Name) ((wanted_events & EVENT_BIT(Name)) != 0)

// Any thread: works that out anew, and has the VM report what it takes.
void events_update(void);

// Between these the thread is SAFE, has a frame of local references, and its exception waits.
typedef struct {
    WaitingException waiting;
    struct LocalFrame *outer_frame;
} AgentCall;

AgentCall agent_call_begin(Thread *thread);
void agent_call_end(const AgentCall *call);

typedef struct {
    Thread *thread;
    jvmtiEvent event;
    Environment *environment;
    AgentCall call;
} Audience;

// Ends the call of one environment, and begins that of the next which wants the event from this thread.
bool audience_next(Audience *audience);

// Runs its statement for each of them, SAFE. So make local references before.
#define FOR_AUDIENCE(own_thread, Name) \
    for (Audience audience = {.thread = (own_thread), .event = EVENT_NUMBER(Name)}; audience_next(&audience);)
#define CALL_BACK(Name, ...) \
    audience.environment->callbacks.Name(&audience.environment->functions, __VA_ARGS__)
#define POST(own_thread, Name, ...) FOR_AUDIENCE(own_thread, Name) CALL_BACK(Name, __VA_ARGS__)

// False for the VM's own threads, and while the library moves a virtual thread on or off its carrier.
static inline bool thread_has_events(const Thread *thread) {
    return thread->current.bits &&
           (!thread->mounted_id || (thread->mounted_id > 0 && virtual_thread_entry(thread)));
}

// A local reference to the current java.lang.Thread.
static inline jthread event_thread(Thread *thread) { return jni_local(thread, ref_decode(thread->current)); }

// monitors.c: a listener of MonitorUsed.
void on_monitor_used(const void *payload);

// class_files.c: makes the loader show class files to the agents, or stop.
void class_files_listen(bool is_wanted);
