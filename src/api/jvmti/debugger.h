// What the files that serve debuggers share. docs/agents.md says how they work together.
// Threads: RUNNING ones, without jvmti_lock.
#pragma once

#include "api/jvmti/events.h"
#include "api/jvmti/frames.h"

// A thread that has one of these enabled is stepped.
#define STEPPING_EVENTS (EVENT_BIT(SingleStep) | EVENT_BIT(MethodEntry) | EVENT_BIT(MethodExit))

// The types of which there is a function each.
// clang-format off
#define SLOT_TYPES(X) \
    X(Object, jobject, KIND_REFERENCE, l) \
    X(Int,    jint,    KIND_INT,       i) \
    X(Long,   jlong,   KIND_LONG,      j) \
    X(Float,  jfloat,  KIND_FLOAT,     f) \
    X(Double, jdouble, KIND_DOUBLE,    d)
// clang-format on

// Where the current thread is, as the callbacks take it. Its references are in the caller's handle scope.
typedef struct {
    Thread *thread;
    JNIEnv *jni;
    jthread self;
    jmethodID method;
    jlocation location;
} Place;

static inline Place place_of(Thread *thread, const MethodBody *body, int bci) {
    return (Place){thread, jni_environment(thread), event_thread(thread), method_id_of(body),
                   location_of(body, bci)};
}

static inline jvalue jvalue_of(Thread *thread, Value value, Kind kind) {
    return kind == KIND_REFERENCE ? (jvalue){.l = jni_local(thread, value_get_object(value))}
                                  : (jvalue){.j = value.as_long};
}

// ---- debugger.c

// Starts listening to the VM. Once, as the live phase begins.
void debugger_start(Thread *thread);

// ---- suspension.c

// Holds and steps each thread, or stops doing so, as the records and environments now say. The second is for
// the current thread alone, which is about to run the virtual thread with that id, or with zero itself.
void threads_obey(Thread *thread);
void thread_obey(Thread *thread, int64_t mounted_id);
// After the last event of the current java.lang.Thread.
void thread_forget(Thread *thread);

// ---- breakpoints.c

void breakpoints_post(const Place *place);
// Before a field instruction of the youngest frame. May throw what the instruction would.
void watches_post(const Place *place, InterpretedFrame *frame);
void breakpoints_listen(void);
void breakpoints_dispose(const Environment *environment);

// ---- frame_control.c

// Posts the events of the youngest frame's end. `result` is NULL if an exception ends it.
void frame_post_exit(const Place *place, const Value *result);
// Before an instruction of the youngest frame: carries out the thread's order, if it has one for that frame.
bool frame_follow_order(const Place *place);
// While an exception is thrown: lets an order come first.
void frame_interrupt_unwinding(Thread *thread);
// Once a compiled frame has been rebuilt in Thread.transfer.
void frame_finish_pop(Thread *thread);

// ---- locals.c

// At the same moment.
void locals_apply_changes(Thread *thread);
// Whether the reference may stand where the method declares that type. Loads no class.
bool fits_declaration(const Method *method, Text descriptor, Value reference);
