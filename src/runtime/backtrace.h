// Stack traces: which methods a thread is in, kept compactly in a Throwable or in C, and turned into
// StackTraceElements only when somebody asks. Also the questions that the library asks about its callers.
#pragma once

#include "base/arena.h"
#include "base/options.h"
#include "thread/stack.h"

typedef struct {
    uint32_t body; // a narrow MethodBody pointer
    int32_t bci;
} TraceFrame;

static inline MethodBody *trace_frame_body(TraceFrame frame) { return widen_pointer(frame.body); }

// Youngest first, without hidden frames.
typedef VECTOR(TraceFrame) Trace;

// At most `limit` frames (0 is all) of a walk that has not begun. Passes no safepoint.
Trace trace_capture(Arena *arena, StackWalk walk, uint32_t limit);

// A StackTraceElement[]. May collect and throw.
Object *trace_elements(Thread *thread, Trace trace);
// Fills in one StackTraceElement. May collect and throw.
bool trace_describe_frame(Thread *thread, Handle element, TraceFrame frame);

// As in a StackTraceElement.
int trace_frame_line(TraceFrame frame);
Text trace_frame_file(TraceFrame frame);

// For reports: "p.A.f(module@1/A.java:12)".
char *trace_frame_text(Arena *arena, TraceFrame frame);

// From now on, frames of that boot method are described as if they were `shown`.
void trace_disguise(const Method *method, TraceFrame shown);

// Records the current stack in a Throwable, without the frames of its constructors and of fillInStackTrace.
// May collect, but runs no Java code and never throws: without memory the trace stays empty.
// No exception may be pending.
void backtrace_fill(Thread *thread, Handle throwable);

// For errors that are made ahead of time. The first reserves room for the youngest frames, and may collect
// and throw. The second records the current stack there and passes no safepoint.
bool backtrace_reserve(Thread *thread, Handle throwable);
void backtrace_fill_reserved(Thread *thread, Object *throwable);

// One of the Throwable.depth frames in a Throwable.backtrace.
TraceFrame backtrace_frame(const Object *backtrace, int32_t index);
// Whether a hidden frame was left out above the first one.
bool backtrace_has_hidden_top(const Object *backtrace);

// Whether stack traces leave a method out.
static inline bool method_is_hidden(const Method *method) {
    return method->hints & HINT_HIDDEN || method->holder->is_hidden;
}

static inline bool frames_are_hidden(const Method *method) {
    return method_is_hidden(method) && !options.show_hidden_frames;
}

// Whether a method only passes on a reflective or method handle call, and so is nobody's caller.
bool method_is_reflection_plumbing(const Method *method);

// The class of the current thread's activation number `depth`, where the youngest (usually a native method)
// is 0 and plumbing is not counted. NULL if the stack is not that deep. Passes no safepoint.
Class *caller_class(const Thread *thread, int depth);
