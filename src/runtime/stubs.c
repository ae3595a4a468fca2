// What the stubs do: the slow paths of bytecodes, for the interpreter and compiled code alike.
#include "runtime/stubs.h"

#include "objects/objects.h"
#include "runtime/faults.h"
#include "runtime/linking.h"
#include "runtime/monitor.h"
#include "runtime/monitors/unbalanced.h"
#include "runtime/natives.h"
#include "thread/safepoint.h"
#include "thread/stack.h"
#include "thread/throw.h"

// Metadata lies below 2 GiB, so the low half of an operand is all of it.
static void *metadata_in(Value operand) { return widen_pointer((uint32_t)operand.bits); }
static Value value_metadata(const void *metadata) { return (Value){.bits = narrow_pointer(metadata)}; }

// Polls

static Value serve_poll(Thread *thread, UNUSED Value first, UNUSED Value second) {
    safepoint_poll(thread);
    if (stack_overflows(thread, thread->java_sp))
        throw_stack_overflow(thread);
    else
        faults_deliver(thread);
    return NO_VALUE;
}

// The method has not begun, so its own handlers must not see the error.
static Value poll_at_entry(Thread *thread, UNUSED Value first, UNUSED Value second) {
    safepoint_poll(thread);
    bool overflows = stack_overflows(thread, thread->java_sp);
    if (!overflows && !thread->has_memory_fault) return NO_VALUE;
    thread->java_sp += ((InterpretedFrame *)thread->java_sp)->body->frame_size + sizeof(CodeAddress);
    if (overflows)
        throw_stack_overflow(thread);
    else
        faults_deliver(thread);
    return NO_VALUE;
}

// Linking

static Value link_operand(Thread *thread, Value body, Value bci) {
    return value_metadata(link_instruction(thread, metadata_in(body), bci.as_int));
}

static Value dynamic_constant(Thread *thread, Value body_operand, Value bci) {
    MethodBody *body = metadata_in(body_operand);
    const Ref *slot = link_instruction(thread, body, bci.as_int);
    if (!slot) return NO_VALUE;
    int index = instruction_decode(body->bytecode.code, bci.as_int).operand;
    Value value = value_object(ref_decode(*slot));
    if (descriptor_kind(shape_member_reference(body->shape, index).descriptor) != KIND_REFERENCE)
        object_unbox(ref_decode(*slot), &value);
    return value;
}

static Value initialize(Thread *thread, Value type, UNUSED Value second) {
    class_initialize(thread, metadata_in(type));
    return NO_VALUE;
}

static Value select_target(Thread *thread, Value receiver, Value selector) {
    return value_metadata(select_interface_method(thread, metadata_in(receiver), metadata_in(selector)));
}

// Allocation

static Value new_instance(Thread *thread, Value type_operand, UNUSED Value second) {
    Class *type = metadata_in(type_operand);
    if (type->access & (ACC_ABSTRACT | ACC_INTERFACE)) {
        SCOPED_ARENA(arena);
        throw_new(thread, KNOWN_InstantiationError, "%s", class_external_name(&arena, type));
        return NO_VALUE;
    }
    return value_object(class_initialize(thread, type) ? object_new(thread, type) : NULL);
}

static Value new_array(Thread *thread, Value type, Value length) {
    return value_object(array_new(thread, metadata_in(type), length.as_int));
}

static Value new_array_of(Thread *thread, Value component, Value length) {
    Class *type = class_array_of(thread, metadata_in(component));
    return value_object(type ? array_new(thread, type, length.as_int) : NULL);
}

static Value new_multi_array(Thread *thread, Value type, Value dimensions) {
    int32_t lengths[UINT8_MAX];
    for (int i = 0; i < dimensions.as_int; i++) lengths[i] = thread->arguments[i].as_int;
    return value_object(array_new_multi(thread, metadata_in(type), dimensions.as_int, lengths));
}

// Monitors

static Value lock(Thread *thread, Value operand, UNUSED Value second) {
    Handle object = handle_new(thread, value_get_object(operand));
    monitor_enter_or_unmount(thread, object);
    return value_object(handle_get(object));
}

static Value resume(Thread *thread, UNUSED Value first, UNUSED Value second) {
    return value_object(monitor_resume(thread));
}

static Value unlock(Thread *thread, Value object, UNUSED Value second) {
    if (!unbalanced_refuses_return(thread, value_get_object(object)))
        monitor_exit(thread, handle_new(thread, value_get_object(object)));
    return NO_VALUE;
}

static Value lock_unbalanced(Thread *thread, Value object, Value enters) {
    (enters.as_int ? unbalanced_enter : unbalanced_exit)(thread,
                                                         handle_new(thread, value_get_object(object)));
    return NO_VALUE;
}

// Exceptions

static Value throw_overflow(Thread *thread, UNUSED Value first, UNUSED Value second) {
    throw_stack_overflow(thread);
    return NO_VALUE;
}

// What the caller's invokevirtual resolved to, if that is how `selected` was reached.
static const Method *resolved_by_caller(Thread *thread, const Method *selected) {
    StackWalk walk = stack_walk(thread);
    if (!stack_next_method(&walk) || !walk.body->bytecode.code || walk.body->builtin) return selected;
    Instruction call = instruction_decode(walk.body->bytecode.code, walk.bci);
    if (call.opcode != OP_invokevirtual) return selected;
    const CallLink *link = pool_call_link(body_pool(walk.body), call.operand, OP_invokevirtual);
    return link && link->dispatch == DISPATCH_VIRTUAL ? link->method : selected;
}

static Value throw_abstract(Thread *thread, Value method_operand, Value receiver) {
    const Method *selected = metadata_in(method_operand);
    throw_abstract_method_error(thread, object_class(value_get_object(receiver)),
                                resolved_by_caller(thread, selected), selected);
    return NO_VALUE;
}

static Value throw_null_pointer(Thread *thread, UNUSED Value first, UNUSED Value second) {
    throw_plain(thread, KNOWN_NullPointerException);
    return NO_VALUE;
}

static Value throw_operand(Thread *thread, Value exception, Value second) {
    if (!exception.as_ref.bits) return throw_null_pointer(thread, exception, second);
    thread->exception = exception.as_ref;
    return NO_VALUE;
}

static Value rethrow(UNUSED Thread *thread, UNUSED Value first, UNUSED Value second) {
    assert(exception_pending(thread));
    return NO_VALUE;
}

static Value throw_index(Thread *thread, Value index, Value length) {
    throw_new(thread, KNOWN_ArrayIndexOutOfBoundsException, "Index %d out of bounds for length %d",
              index.as_int, length.as_int);
    return NO_VALUE;
}

static Value throw_division(Thread *thread, UNUSED Value first, UNUSED Value second) {
    throw_new(thread, KNOWN_ArithmeticException, "/ by zero");
    return NO_VALUE;
}

static Value throw_class_cast(Thread *thread, Value object, Value target) {
    SCOPED_ARENA(arena);
    const Class *from = object_class(value_get_object(object)), *to = metadata_in(target);
    throw_new(thread, KNOWN_ClassCastException, "class %s cannot be cast to class %s (%s)",
              class_external_name(&arena, from), class_external_name(&arena, to),
              class_describe_origin(&arena, from, to));
    return NO_VALUE;
}

static Value throw_array_store(Thread *thread, Value object, UNUSED Value second) {
    SCOPED_ARENA(arena);
    const Class *type = object_class(value_get_object(object));
    throw_new(thread, KNOWN_ArrayStoreException, "%s", class_external_name(&arena, type));
    return NO_VALUE;
}

static StubFunction *functions[STUB_COUNT] = {
    [STUB_POLL] = serve_poll,
    [STUB_THROW_STACK_OVERFLOW] = throw_overflow,
    [STUB_THROW_ABSTRACT] = throw_abstract,
    [STUB_POLL_AT_ENTRY] = poll_at_entry,
    [STUB_LINK] = link_operand,
    [STUB_DYNAMIC_CONSTANT] = dynamic_constant,
    [STUB_INITIALIZE] = initialize,
    [STUB_NEW_INSTANCE] = new_instance,
    [STUB_NEW_ARRAY] = new_array,
    [STUB_NEW_ARRAY_OF] = new_array_of,
    [STUB_NEW_MULTI_ARRAY] = new_multi_array,
    [STUB_SELECT] = select_target,
    [STUB_LOCK] = lock,
    [STUB_RESUME] = resume,
    [STUB_UNLOCK] = unlock,
    [STUB_UNBALANCED_LOCK] = lock_unbalanced,
    [STUB_THROW] = throw_operand,
    [STUB_RETHROW] = rethrow,
    [STUB_THROW_NULL_POINTER] = throw_null_pointer,
    [STUB_THROW_INDEX] = throw_index,
    [STUB_THROW_DIVISION] = throw_division,
    [STUB_THROW_CLASS_CAST] = throw_class_cast,
    [STUB_THROW_ARRAY_STORE] = throw_array_store,
    [STUB_BIND_NATIVE] = native_bind,
    [STUB_NATIVE_BEGINS] = native_report_beginning,
    [STUB_NATIVE_ENDS] = native_report_end,
};

void stub_define(Stub stub, StubFunction *function) { functions[stub] = function; }

void stub_run(Thread *thread, Value first, Value second, Stub stub, Transfer *outcome) {
    HANDLE_SCOPE(thread);
    // An outer stub's function may have chosen its transfer before it called Java.
    Transfer outer = thread->transfer;
    thread->transfer = (Transfer){0};
    Value result = functions[stub](thread, first, second);
    if (!thread->transfer.pc && exception_pending(thread)) exception_unwind(thread);
    *outcome = thread->transfer;
    if (!outcome->pc) outcome->result = result;
    thread->transfer = outer;
}
