// The ends of frames: waiting for one, and bringing one about by popping it, returning from it or throwing.
//
// The last three are orders, which the thread carries out itself. It is stepped while it has one, so it does
// that in the interpreter, before the next instruction.
#include "api/jvmti/debugger.h"

#include "api/jvmti/stops.h"
#include "interp/interpreter.h"
#include "runtime/java_thread.h"
#include "runtime/monitors/unbalanced.h"

#include <stdlib.h>

// ---- Waiting

static _Atomic bool has_had_frame_pops;

static bool is_current_or_suspended(const Thread *thread, const Object *object) {
    return object == ref_decode(thread->current) || thread_is_suspended(object);
}

// Other activations of the method stay in its compiled code.
static jvmtiError NotifyFramePop(jvmtiEnv *jvmti, jthread subject, jint depth) {
    ENTER(LIVE);
    NEED(can_generate_frame_pop_events);
    INSPECT_FRAME(subject, depth);
    REQUIRE(is_current_or_suspended(thread, object), THREAD_NOT_SUSPENDED);
    REQUIRE(frame_runs_bytecode(&walk), OPAQUE_FRAME);
    frame_leave_compiled_code(&walk);
    FramePop wanted = {environment_of(jvmti), .height = frame_height(&walk)};
    mutex_lock(&jvmti_lock);
    ThreadRecord *record = record_of(object);
    const FramePop *same = wanted.next = record->frame_pops;
    while (same && (same->environment != wanted.environment || same->height != wanted.height))
        same = same->next;
    const Bytecode *bytecode = &walk.body->bytecode;
    for (int bci = 0; !same && bci < bytecode->length; bci += instruction_length(bytecode->code, bci))
        if (bytecode->code[bci] >= OP_ireturn && bytecode->code[bci] <= OP_return)
            stops_add(&wanted.stops, walk.body, bci);
    if (!same) record->frame_pops = result_copy(&wanted, sizeof wanted);
    has_had_frame_pops = true;
    mutex_unlock(&jvmti_lock);
    return same ? JVMTI_ERROR_DUPLICATE : JVMTI_ERROR_NONE;
}

typedef VECTOR(const Environment *) Waiters;

// Forgets the requests for frames from that height up, of one environment or of all, and says whose they
// were.
static Waiters take_frame_pops(Arena *arena, const Object *object, int height, const Environment *only) {
    Waiters waiters = {0};
    mutex_lock(&jvmti_lock);
    ThreadRecord *record = record_find(object);
    for (FramePop **link = record ? &record->frame_pops : NULL, *pop; link && (pop = *link);) {
        if (pop->height < height || (only && pop->environment != only)) {
            link = &pop->next;
            continue;
        }
        VECTOR_PUSH(arena, &waiters, pop->environment);
        *link = pop->next;
        stops_remove(&pop->stops);
        free(pop);
    }
    record_tidy(object, false);
    mutex_unlock(&jvmti_lock);
    return waiters;
}

static jvmtiError ClearAllFramePops(jvmtiEnv *jvmti, jthread subject) {
    ENTER(LIVE);
    NEED(can_generate_frame_pop_events);
    TAKE_LIVE_THREAD(subject);
    REQUIRE(is_current_or_suspended(thread, object), THREAD_NOT_SUSPENDED);
    SCOPED_ARENA(arena);
    take_frame_pops(&arena, object, 0, environment_of(jvmti));
    return JVMTI_ERROR_NONE;
}

static bool awaits_frames(const Thread *thread) {
    if (!has_had_frame_pops) return false;
    mutex_lock(&jvmti_lock);
    const ThreadRecord *record = record_find(ref_decode(thread->current));
    bool awaits = record && record->frame_pops;
    mutex_unlock(&jvmti_lock);
    return awaits;
}

void frame_post_exit(const Place *place, const Value *result) {
    Thread *thread = place->thread;
    Kind kind = method_of(place->method)->result_kind;
    jvalue value = result && kind != KIND_VOID ? jvalue_of(thread, *result, kind) : (jvalue){0};
    POST(thread, MethodExit, place->jni, place->self, place->method, !result, value);
    if (!awaits_frames(thread)) return;
    SCOPED_ARENA(arena);
    Waiters waiters =
        take_frame_pops(&arena, ref_decode(thread->current), frames_count(stack_walk(thread)), NULL);
    FOR_AUDIENCE(thread, FramePop) {
        for (uint32_t i = 0; i < waiters.count; i++)
            if (waiters.items[i] == audience.environment)
                CALL_BACK(FramePop, place->jni, place->self, place->method, !result);
    }
}

// ---- Giving orders

static jvmtiError give_order(const Object *object, Order order) {
    mutex_lock(&jvmti_lock);
    ThreadRecord *record = record_of(object);
    bool is_free = !record->order.kind || order.kind == ORDER_THROW;
    value_take(is_free ? &record->order.value : &order.value);
    if (is_free) record->order = order;
    mutex_unlock(&jvmti_lock);
    return is_free ? JVMTI_ERROR_NONE : JVMTI_ERROR_OPAQUE_FRAME;
}

// What the caller's instruction would pop, if it ran again; -1 if it is no call.
static int slots_of_call(const MethodBody *caller, int bci) {
    const uint8_t *instruction = caller->bytecode.code + bci;
    if (*instruction < OP_invokevirtual || *instruction > OP_invokedynamic) return -1;
    Text descriptor = shape_member_reference(caller->shape, read_u2(instruction + 1)).descriptor;
    return descriptor_parameter_slots(descriptor) +
           (*instruction != OP_invokestatic && *instruction != OP_invokedynamic);
}

// The call is made again with what the frame has in its arguments by now, so those must still be of their
// kinds.
static bool has_arguments(const StackWalk *walk) {
    SCOPED_ARENA(arena);
    const MethodBody *body = walk->body;
    uint8_t *now = ARENA_NEW(&arena, uint8_t, body->frame_size / sizeof(Value));
    slot_kinds_at(slot_kinds_of_body(&arena, body), walk->bci, now);
    int slot = !method_is_static(body->method);
    if (slot && now[0] != KIND_REFERENCE) return false;
    for (Text type = {0}; descriptor_next_parameter(method_descriptor(body->method), &type);
         slot += kind_info[now[slot]].slots)
        if (now[slot] != kind_on_stack(descriptor_kind(type))) return false;
    return true;
}

static jvmtiError order_pop(Thread *thread, jthread subject) {
    INSPECT_FRAME(subject, 0);
    REQUIRE(is_current_or_suspended(thread, object), THREAD_NOT_SUSPENDED);
    StackWalk caller = walk;
    REQUIRE(frames_next(&caller), NO_MORE_FRAMES);
    // A frame of C or the end of the thawed frames may lie between them.
    bool are_neighbours = !caller.chunk && (caller.sp == walk.sp || caller.sp == walk.next_sp);
    REQUIRE(are_neighbours && frame_runs_bytecode(&walk) && frame_runs_bytecode(&caller) &&
                has_arguments(&walk),
            OPAQUE_FRAME);
    int slots = slots_of_call(caller.body, caller.bci);
    REQUIRE(slots >= 0 && slots <= walk.body->method->argument_slots, OPAQUE_FRAME);
    return give_order(object, (Order){ORDER_POP, .height = frame_height(&walk)});
}

static jvmtiError PopFrame(jvmtiEnv *jvmti, jthread subject) {
    ENTER(LIVE);
    NEED(can_pop_frame);
    TRY(order_pop(thread, subject));
    threads_obey(thread);
    return JVMTI_ERROR_NONE;
}

static jvmtiError order_return(Thread *thread, jthread subject, Kind kind, jvalue given) {
    INSPECT_FRAME(subject, 0);
    REQUIRE(is_current_or_suspended(thread, object), THREAD_NOT_SUSPENDED);
    REQUIRE(!walk.chunk && frame_runs_bytecode(&walk), OPAQUE_FRAME);
    const Method *method = walk.body->method;
    REQUIRE(kind_on_stack(method->result_kind) == kind, TYPE_MISMATCH);
    Value value = NO_VALUE;
    if (kind == KIND_REFERENCE) {
        value = value_object(jni_object(given.l));
        REQUIRE(fits_declaration(method, descriptor_result(method_descriptor(method)), value), TYPE_MISMATCH);
    } else if (kind != KIND_VOID) {
        value_store(&given, method->result_kind, value_load(&given, kind)); // which narrows it
        value = value_load(&given, method->result_kind);
    }
    return give_order(object, (Order){ORDER_RETURN, frame_height(&walk), value_keep(value, kind)});
}

static jvmtiError return_early(jvmtiEnv *jvmti, jthread subject, Kind kind, jvalue value) {
    ENTER(LIVE);
    NEED(can_force_early_return);
    TRY(order_return(thread, subject, kind, value));
    threads_obey(thread);
    return JVMTI_ERROR_NONE;
}

#define AS_FUNCTION(Name, Type, kind, member)                                                \
    static jvmtiError ForceEarlyReturn##Name(jvmtiEnv *jvmti, jthread subject, Type value) { \
        return return_early(jvmti, subject, kind, (jvalue){.member = value});                \
    }
SLOT_TYPES(AS_FUNCTION)
#undef AS_FUNCTION

static jvmtiError ForceEarlyReturnVoid(jvmtiEnv *jvmti, jthread subject) {
    return return_early(jvmti, subject, KIND_VOID, (jvalue){0});
}

static jvmtiError order_throw(Thread *thread, jthread subject, jobject exception) {
    STOP_UNLESS_CURRENT(subject);
    TAKE_LIVE_THREAD(subject);
    REQUIRE(object_is_known(jni_object(exception), KNOWN_Throwable), INVALID_OBJECT);
    if (thread_is_virtual(object)) {
        REQUIRE(is_current_or_suspended(thread, object), THREAD_NOT_SUSPENDED);
        REQUIRE(thread_runner(object), OPAQUE_FRAME);
    }
    return give_order(object, (Order){ORDER_THROW, .value = value_keep(value_object(jni_object(exception)),
                                                                       KIND_REFERENCE)});
}

// Only once the thread is stepped will the order take the place of the InterruptedException.
static void end_wait(Thread *thread, jthread subject) {
    if (!subject) return;
    STOP_UNLESS_CURRENT(subject);
    Object *object = jni_object(subject);
    mutex_lock(&jvmti_lock);
    const ThreadRecord *record = record_find(object);
    bool has_order = record && record->order.kind;
    mutex_unlock(&jvmti_lock);
    if (has_order && !thread_is_virtual(object) && thread_state(object) & JVMTI_THREAD_STATE_WAITING)
        interrupt_platform_thread(object);
}

static jvmtiError StopThread(jvmtiEnv *jvmti, jthread subject, jobject exception) {
    ENTER(LIVE);
    NEED(can_signal_thread);
    TRY(order_throw(thread, subject, exception));
    threads_obey(thread);
    end_wait(thread, subject);
    return JVMTI_ERROR_NONE;
}

// ---- Following them

// The arguments of a popped frame whose caller is compiled, for the moment until that has been rebuilt.
static __thread Value *popped_arguments;

static Order peek_order(const Thread *thread) {
    if (!thread->stepped_entry) return (Order){0};
    mutex_lock(&jvmti_lock);
    const ThreadRecord *record = record_find(ref_decode(thread->current));
    Order order = record ? record->order : (Order){0};
    mutex_unlock(&jvmti_lock);
    return order;
}

// Gives its value, which is in a handle if it is a reference.
static jvalue take_order(Thread *thread) {
    mutex_lock(&jvmti_lock);
    Order *order = &record_of(ref_decode(thread->current))->order;
    Kind kind = order->value.reference ? KIND_REFERENCE : KIND_LONG;
    jvalue value = jvalue_of(thread, value_take(&order->value), kind);
    order->kind = ORDER_NONE;
    record_tidy(ref_decode(thread->current), false);
    mutex_unlock(&jvmti_lock);
    return value;
}

static void repeat_call(Thread *thread, InterpretedFrame *caller, const Value *arguments) {
    int slots = slots_of_call(caller->body, (int)(caller->instruction - caller->body->bytecode.code));
    memcpy(&caller->slots[caller->body->bytecode.max_locals + caller->stack_depth], arguments,
           (size_t)slots * sizeof(Value));
    caller->stack_depth += (uint32_t)slots;
    thread->transfer.pc = interpreter_resume_entry();
}

void frame_finish_pop(Thread *thread) {
    if (!popped_arguments) return;
    repeat_call(thread, (InterpretedFrame *)thread->transfer.frames, popped_arguments);
    thread->jumping_frame = thread->transfer.sp;
    free(popped_arguments);
    popped_arguments = NULL;
}

// As a return would, with no safepoint from here on.
static void leave_frame(Thread *thread, const InterpretedFrame *frame, Value result) {
    char *caller = (char *)frame + frame->body->frame_size + sizeof(CodeAddress);
    frame_abandon_locks(thread, frame);
    thread->transfer =
        (Transfer){.pc = *frame_return_slot(caller), .sp = caller, .frames = caller, .result = result};
}

static void pop(Thread *thread, const InterpretedFrame *frame, int height) {
    SCOPED_ARENA(arena);
    take_frame_pops(&arena, ref_decode(thread->current), height, NULL);
    leave_frame(thread, frame, NO_VALUE);
    thread->jumping_frame = thread->transfer.sp;
    if (code_find(code_original(thread->transfer.pc))->kind != CODE_COMPILED)
        return repeat_call(thread, (InterpretedFrame *)thread->transfer.sp, frame->slots);
    popped_arguments = result_copy(frame->slots, (frame->body->method->argument_slots + 1U) * sizeof(Value));
    thread->transfer.pc = code_redirect(thread->transfer.pc);
}

bool frame_follow_order(const Place *place) {
    Thread *thread = place->thread;
    Order order = peek_order(thread);
    if (!order.kind) return false;
    int height = frames_count(stack_walk(thread));
    if (order.kind != ORDER_THROW && height > order.height) return false; // a debugger has it call something
    jvalue given = take_order(thread);
    thread_obey(thread, thread->mounted_id);
    const InterpretedFrame *frame = (InterpretedFrame *)thread->java_sp;
    if (order.kind == ORDER_THROW) {
        thread->exception = ref_encode(jni_object(given.l));
    } else if (height < order.height) {
        return false;
    } else if (order.kind == ORDER_POP) {
        pop(thread, frame, height);
    } else {
        bool is_reference = frame->body->method->result_kind == KIND_REFERENCE;
        Value result = is_reference ? value_object(jni_object(given.l)) : value_long(given.j);
        frame_post_exit(place, &result);
        leave_frame(thread, frame, is_reference ? value_object(jni_object(given.l)) : result);
    }
    return true;
}

void frame_interrupt_unwinding(Thread *thread) {
    Order order = peek_order(thread);
    StackWalk walk = stack_walk(thread);
    if (!order.kind || !stack_next_frame(&walk)) return;
    if (order.kind == ORDER_THROW) {
        HANDLE_SCOPE(thread);
        thread->exception = ref_encode(jni_object(take_order(thread).l));
        thread_obey(thread, thread->mounted_id);
    } else if (frame_runs_bytecode(&walk) && frame_height(&walk) == order.height) {
        exception_take(thread);
        thread->transfer =
            (Transfer){.pc = walk.site ? code_redirect(walk.pc) : interpreter_resume_entry(), .sp = walk.sp};
    }
}

void frame_control_provide(jvmtiInterface_1 *table) {
#define AS_ENTRY(Name, Type, kind, member) PROVIDE(ForceEarlyReturn##Name);
    SLOT_TYPES(AS_ENTRY)
#undef AS_ENTRY
    PROVIDE(NotifyFramePop);
    PROVIDE(ClearAllFramePops);
    PROVIDE(PopFrame);
    PROVIDE(ForceEarlyReturnVoid);
    PROVIDE(StopThread);
}
