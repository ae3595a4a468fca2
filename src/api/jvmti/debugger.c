// Turning what the interpreter and the unwinder report into the events that debuggers get.
#include "api/jvmti/debugger.h"

#include "base/events.h"
#include "loader/resolve.h"

static bool is_live(const Thread *thread) { return phase == JVMTI_PHASE_LIVE && thread_has_events(thread); }

// ---- Instructions

static bool may_jump(Opcode opcode) {
    return (opcode >= OP_ifeq && opcode <= OP_lookupswitch) || opcode >= OP_ifnull;
}

// The thread may be given an order during any callback. False once it has followed one, or has thrown.
static bool post_instruction(const Place *place, InterpretedFrame *frame, bool is_entry) {
    Thread *thread = place->thread;
    Opcode opcode = *frame->instruction;
    if (frame_follow_order(place)) return false;
    if (is_entry) POST(thread, MethodEntry, place->jni, place->self, place->method);
    if (frame_follow_order(place)) return false;
    POST(thread, SingleStep, place->jni, place->self, place->method, place->location);
    if (frame_follow_order(place)) return false;
    breakpoints_post(place);
    if (frame_follow_order(place)) return false;
    if (opcode >= OP_getstatic && opcode <= OP_putfield) watches_post(place, frame);
    if (opcode >= OP_ireturn && opcode <= OP_return) {
        int slots = kind_info[frame->body->method->result_kind].slots;
        frame_post_exit(place, &frame->slots[frame->body->bytecode.max_locals + frame->stack_depth - slots]);
    }
    return !exception_pending(thread) && !frame_follow_order(place);
}

static void on_instruction(const void *payload) {
    const InstructionReachedEvent *event = payload;
    Thread *thread = event->thread;
    if (!is_live(thread) || exception_pending(thread)) return;
    InterpretedFrame *frame = (InterpretedFrame *)thread->java_sp;
    Place place = place_of(thread, frame->body, event->bci);
    if (post_instruction(&place, frame, event->bci == 0 && thread->jumping_frame != frame))
        thread->jumping_frame = may_jump(*frame->instruction) ? frame : NULL;
}

// A built-in that replaces bytecode is not reported.
static void on_native(const void *payload) {
    const NativeSteppedEvent *event = payload;
    Thread *thread = event->thread;
    const MethodBody *body = ((InterpretedFrame *)thread->java_sp)->body;
    if (!is_live(thread) || body->bytecode.code) return;
    Place place = place_of(thread, body, 0);
    if (event->result)
        frame_post_exit(&place, event->result);
    else
        POST(thread, MethodEntry, place.jni, place.self, place.method);
}

// ---- Exceptions

// Loading a catch type may collect, which a walk through frozen frames would not survive; so it starts anew.
static bool find_catcher(Thread *thread, Handle exception, jmethodID *method, jlocation *location) {
    for (StackWalk walk = stack_walk(thread); frames_next(&walk);) {
        const MethodBody *body = walk.body;
        for (size_t number = 0; number < body->bytecode.handler_count && !body->builtin; number++) {
            ExceptionHandler handler = bytecode_handler(&body->bytecode, number);
            if (walk.bci < handler.start || walk.bci >= handler.end) continue;
            const Class *caught = handler.catch_type ? pool_entry(body_pool(body), handler.catch_type) : NULL;
            if (handler.catch_type && !caught)
                return !resolve_class(thread, body_pool(body), handler.catch_type);
            if (caught && !class_is_subtype(object_class(handle_get(exception)), caught)) continue;
            *method = method_id_of(body);
            *location = location_of(body, handler.target);
            return true;
        }
    }
    return true;
}

static void post_exception(Thread *thread, const StackWalk *thrower) {
    HANDLE_SCOPE(thread);
    Place place = place_of(thread, thrower->body, thrower->bci);
    Handle exception = handle_new(thread, exception_take(thread));
    jmethodID catcher = NULL;
    jlocation handler = 0;
    while (!find_catcher(thread, exception, &catcher, &handler)) continue;
    thread->exception = *exception.slot;
    jobject thrown = jni_local(thread, handle_get(exception));
    POST(thread, Exception, place.jni, place.self, place.method, place.location, thrown, catcher, handler);
}

static void on_exception(const void *payload) {
    Thread *thread = ((const ExceptionUnwindingEvent *)payload)->thread;
    StackWalk walk = stack_walk(thread);
    if (thread->exception.bits == thread->reported_exception.bits || !is_live(thread) ||
        !stack_next_frame(&walk) || !walk.body)
        return;
    frame_interrupt_unwinding(thread);
    if (exception_pending(thread) && IS_WANTED(Exception)) post_exception(thread, &walk);
    if (exception_pending(thread)) frame_interrupt_unwinding(thread);
    thread->reported_exception = thread->exception;
}

static void on_frame_unwinding(const void *payload) {
    const FrameUnwindingEvent *event = payload;
    Thread *thread = event->thread;
    const InterpretedFrame *frame = (InterpretedFrame *)thread->java_sp;
    const MethodBody *body = frame->body;
    if (!is_live(thread) || (body->bytecode.code && body->builtin)) return;
    HANDLE_SCOPE(thread);
    Place place =
        place_of(thread, body, body->bytecode.code ? (int)(frame->instruction - body->bytecode.code) : 0);
    jobject exception = jni_local(thread, ref_decode(thread->exception));
    if (event->catches)
        POST(thread, ExceptionCatch, place.jni, place.self, place.method, place.location, exception);
    else
        frame_post_exit(&place, NULL);
    thread->reported_exception = event->catches ? (Ref){0} : thread->exception;
}

// ---- The rest

static void on_frame_deoptimized(UNUSED const void *payload) {
    locals_apply_changes(current_thread);
    frame_finish_pop(current_thread);
}

static void on_virtual_thread_moved(const void *payload) {
    const VirtualThreadMovedEvent *event = payload;
    Thread *thread = event->thread;
    HANDLE_SCOPE(thread);
    jthread self = jni_local(thread, event->object);
    switch (event->move) {
    case VIRTUAL_MOUNTING: return thread_obey(thread, thread_id_of(event->object));
    case VIRTUAL_STARTED:
        thread_obey(thread, thread->mounted_id);
        POST(thread, VirtualThreadStart, jni_environment(thread), self);
        return;
    case VIRTUAL_ENDING:
        POST(thread, VirtualThreadEnd, jni_environment(thread), self);
        return thread_forget(thread);
    case VIRTUAL_UNMOUNTED: return thread_obey(thread, 0);
    }
}

// Debuggers see only linked classes, and take it that the VM's own exceptions are there from the start.
static void link_common_exceptions(Thread *thread) {
    static const KnownClass common[] = {KNOWN_NullPointerException,         KNOWN_ClassCastException,
                                        KNOWN_ArrayStoreException,          KNOWN_ArithmeticException,
                                        KNOWN_IllegalMonitorStateException, KNOWN_IllegalArgumentException};
    for (size_t i = 0; i < COUNT_OF(common); i++) {
        Class *type = known_class(thread, common[i]);
        if (!type || !class_link(thread, type)) exception_take(thread);
    }
}

void debugger_start(Thread *thread) {
    link_common_exceptions(thread);
    event_listen(EVENT_InstructionReached, on_instruction);
    event_listen(EVENT_NativeStepped, on_native);
    event_listen(EVENT_ExceptionUnwinding, on_exception);
    event_listen(EVENT_FrameUnwinding, on_frame_unwinding);
    event_listen(EVENT_FrameDeoptimized, on_frame_deoptimized);
    event_listen(EVENT_VirtualThreadMoved, on_virtual_thread_moved);
    breakpoints_listen();
    threads_obey(thread);
}
