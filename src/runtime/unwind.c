// Finding where a thrown exception goes (JVMS 2.10). The frames are only read: the stub that follows
// Thread.transfer drops them all at once.
#include "base/events.h"
#include "base/options.h"
#include "loader/resolve.h"
#include "runtime/monitors/unbalanced.h"
#include "runtime/stubs.h"
#include "thread/safepoint.h"

CodeAddress interpreter_catch_entry, interpreter_unwind_entry;

static Handle set_exception_aside(Thread *thread) { return handle_new(thread, exception_take(thread)); }

// A new exception replaces the one that was on its way.
static void take_exception_back(Thread *thread, Handle exception) {
    if (!exception_pending(thread)) thread->exception = *exception.slot;
}

static Class *resolve_catch_type(Thread *thread, Pool pool, int index) {
    HANDLE_SCOPE(thread);
    Handle exception = set_exception_aside(thread);
    Class *type = resolve_class(thread, pool, index);
    take_exception_back(thread, exception);
    return type;
}

// Where the frame goes on, or zero if the exception leaves it.
static CodeAddress find_interpreted_handler(Thread *thread, InterpretedFrame *frame, int bci) {
    const MethodBody *body = frame->body;
    if (body->builtin) return 0;
    for (size_t number = 0; number < body->bytecode.handler_count; number++) {
        ExceptionHandler handler = bytecode_handler(&body->bytecode, number);
        if (bci < handler.start || bci >= handler.end) continue;
        frame->stack_depth = 0;
        // A handler that throws to itself is a loop without a jump or a call.
        if ((char *)frame == thread->java_sp) safepoint_poll(thread);
        Class *caught = NULL;
        if (handler.catch_type && !(caught = pool_entry(body_pool(body), handler.catch_type))) {
            if ((char *)frame != thread->java_sp) return interpreter_unwind_entry;
            caught = resolve_catch_type(thread, body_pool(body), handler.catch_type);
            if (!caught) {
                // As in HotSpot, the handler itself counts as having thrown the error.
                frame->instruction = body->bytecode.code + handler.target;
                return interpreter_unwind_entry;
            }
        }
        if (caught && !class_is_subtype(object_class(ref_decode(thread->exception)), caught)) continue;
        frame->instruction = body->bytecode.code + handler.target;
        return interpreter_catch_entry;
    }
    return 0;
}

static void unlock_frame(Thread *thread, InterpretedFrame *frame) {
    HANDLE_SCOPE(thread);
    Handle exception = set_exception_aside(thread);
    Handle object = handle_new(thread, ref_decode(frame->lock));
    frame->lock = (Ref){0};
    frame->slots[0] = NO_VALUE; // or a walk could take it for a receiver that is about to be locked
    unbalanced_unlock_frame(thread, object);
    take_exception_back(thread, exception);
}

static CodeAddress find_compiled_handler(const StackWalk *walk) {
    uint32_t handler = walk->site->handler;
    bool is_redirected = *frame_return_slot(walk->sp) != walk->pc;
    // A debugger may be waiting for the frame's end.
    if (handler == HANDLER_NONE && !(is_redirected && options.is_debuggable && stack_has_state(walk)))
        return 0;
    if (handler == HANDLER_DEOPTIMIZE || is_redirected) return code_redirect(walk->pc);
    return walk->code->start + handler;
}

static CodeAddress unwind_frame(Thread *thread, const StackWalk *walk) {
    if (walk->code->kind == CODE_UPCALL || walk->code->kind == CODE_CONTINUATION) return walk->pc;
    if (walk->code->kind == CODE_COMPILED) return find_compiled_handler(walk);
    InterpretedFrame *frame = (InterpretedFrame *)walk->sp;
    if (UNLIKELY(event_has_listener[EVENT_FrameUnwinding]) && walk->sp != thread->java_sp)
        return interpreter_unwind_entry;
    CodeAddress handler = find_interpreted_handler(thread, frame, walk->bci);
    if (handler != interpreter_unwind_entry) EVENT(FrameUnwinding, thread, .catches = handler != 0);
    if (!handler && frame->lock.bits) unlock_frame(thread, frame);
    return handler;
}

void exception_unwind(Thread *thread) {
    EVENT(ExceptionUnwinding, thread);
    if (UNLIKELY(!exception_pending(thread))) return;
    for (StackWalk walk = stack_walk(thread); stack_next_frame(&walk);) {
        CodeAddress pc = unwind_frame(thread, &walk);
        if (pc) {
            thread->transfer = (Transfer){.pc = pc, .sp = walk.sp};
            return;
        }
    }
    fatal("an exception found no upcall to return to");
}
