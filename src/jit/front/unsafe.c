// The accessors of jdk.internal.misc.Unsafe, on which variable handles, buffers and java.util.concurrent
// stand. A name is a verb, a type and perhaps an ordering: getAndAddInt, putReferenceRelease,
// getLongUnaligned.
#include "jit/front/builder.h"

typedef struct {
    Operation operation;
    Kind kind;
    bool gives_boolean;
    bool is_ordered, is_volatile;
} Access;

static bool take_prefix(Text *name, const char *prefix) {
    if (!text_starts_with(*name, text_of(prefix))) return false;
    *name = text_slice(*name, strlen(prefix), name->length);
    return true;
}

static bool decode_access(const Method *method, Access *access) {
    static const struct {
        const char *verb;
        Operation operation;
        int value_count;
        bool gives_boolean;
    } verbs[] = {{"compareAndSet", IR_COMPARE_EXCHANGE, 2, true},
                 {"weakCompareAndSet", IR_COMPARE_EXCHANGE, 2, true},
                 {"compareAndExchange", IR_COMPARE_EXCHANGE, 2, false},
                 {"getAndAdd", IR_FETCH_ADD, 1, false},
                 {"getAndSet", IR_EXCHANGE, 1, false},
                 {"get", IR_LOAD, 0, false},
                 {"put", IR_STORE, 1, false}};
    static const char *const types[KIND_VOID] = {
        [KIND_BOOLEAN] = "Boolean", "Char", "Float", "Double", "Byte", "Short", "Int", "Long", "Reference"};
    Text name = method_name(method), descriptor = method_descriptor(method);
    size_t verb = 0;
    while (verb < COUNT_OF(verbs) && !take_prefix(&name, verbs[verb].verb)) verb++;
    Kind kind = KIND_BOOLEAN;
    while (kind < KIND_VOID && !take_prefix(&name, types[kind])) kind++;
    if (verb == COUNT_OF(verbs) || kind == KIND_VOID ||
        !text_starts_with(descriptor, TEXT("(Ljava/lang/Object;J")) ||
        descriptor_parameter_count(descriptor) != 2 + verbs[verb].value_count)
        return false;
    *access = (Access){.operation = verbs[verb].operation,
                       .kind = kind,
                       .gives_boolean = verbs[verb].gives_boolean,
                       .is_ordered = name.length > 0 && !text_equal(name, TEXT("Unaligned")),
                       .is_volatile = text_equal(name, TEXT("Volatile"))};
    // The library builds the atomic operations of the other types from these.
    return access->operation <= IR_STORE || kind >= KIND_INT;
}

bool is_unsafe_access(const Method *method) {
    Access access;
    return text_equal(method->holder->name, TEXT("jdk/internal/misc/Unsafe")) &&
           decode_access(method, &access);
}

// Buffers and segments lie in arrays or in native memory, and are reached through @Scoped methods.
static bool is_in_scoped_method(const Builder *builder) {
    const Frame *frame = builder->frame;
    while (frame->caller && frame->holder == builder->frame->holder &&
           !(frame->body->method->hints & HINT_SCOPED))
        frame = frame->caller;
    return frame->body->method->hints & HINT_SCOPED;
}

// A null base makes the offset an address, and so does the address mode.
static Address address_of(Builder *builder, Node *base, Node *offset, Access access) {
    const Class *type = type_of(builder, base).type;
    bool spares_fields = !access.is_ordered && (base == builder->null || (type && class_is_array(type)) ||
                                                is_in_scoped_method(builder));
    if (access.kind != KIND_REFERENCE && !(type && class_is_array(type)) && !is_non_null(builder, base))
        builder->raw_accesses++;
    Address address = {.base = base,
                       .index = offset,
                       .alias = spares_fields ? ALIAS_ARRAYS : ALIAS_ANY,
                       .kind = access.kind};
    if (offset->operation == IR_ADD && node_is_constant(offset->inputs[1]) &&
        (uint64_t)offset->inputs[1]->number <= UINT16_MAX) {
        address.offset = (int32_t)offset->inputs[1]->number;
        address.index = offset->inputs[0];
    }
    return address;
}

static bool may_name_referent(Builder *builder, Node *base, const Node *offset) {
    const Class *type = type_of(builder, base).type, *reference = known_classes[KNOWN_Reference];
    if (!reference || (node_is_constant(offset) && offset->number != OFFSET_OF(Reference, referent)))
        return false;
    return !type || class_is_interface(type) || class_is_subtype(reference, type) ||
           class_is_subtype(type, reference);
}

void build_unsafe_access(Builder *builder, Call *call) {
    Access access;
    decode_access(call->method, &access);
    Address address = address_of(builder, call->arguments[1], call->arguments[2], access);
    Node **values = call->arguments + 4, *result = NULL;
    if (access.operation == IR_LOAD) {
        // Memory that is not a field may hold any byte for true.
        if (access.kind == KIND_BOOLEAN) address.kind = KIND_BYTE;
        if (access.kind == KIND_REFERENCE &&
            may_name_referent(builder, call->arguments[1], call->arguments[2]))
            append_node(builder, access_node(builder, IR_KEEP_REFERENT, KIND_VOID, address, 2));
        result = load(builder, address);
        if (access.kind == KIND_BOOLEAN)
            result = test_value(builder, test_of(IS_NOT_EQUAL, result, builder->zero));
        if (access.is_ordered) fence(builder, FENCE_ORDER);
    } else if (access.operation == IR_STORE) {
        store(builder, address, values[0]);
        if (access.is_volatile) fence(builder, FENCE_OF_STORE);
    } else {
        bool compares = access.operation == IR_COMPARE_EXCHANGE;
        result = access_node(builder, access.operation, access.kind, address, 3 + compares);
        result->inputs[2] = values[compares ? kind_info[access.kind].slots : 0];
        if (compares) result->inputs[3] = values[0];
        append_node(builder, result);
        if (access.gives_boolean) result = test_value(builder, test_of(IS_EQUAL, result, values[0]));
    }
    leave_to(builder, &call->results, result);
}

// A loop inside try-with-resources, which catches Throwable, is not to pay for a poll at each access.
static bool catches_fault(const Frame *frame, ExceptionHandler handler) {
    Text name = handler.catch_type ? shape_text(frame->body->shape, handler.catch_type) : TEXT("");
    const FlowBlock *block = frame->flow_block;
    if (!block->is_loop_header)
        block = block->loop == FLOW_NO_LOOP ? NULL : &frame->flow->blocks[block->loop];
    if (text_equal(name, TEXT("java/lang/Throwable"))) return !block || block->start < handler.start;
    return text_equal(name, TEXT("java/lang/InternalError")) ||
           text_equal(name, TEXT("java/lang/VirtualMachineError")) ||
           text_equal(name, TEXT("java/lang/Error"));
}

bool must_poll_for_fault(const Builder *builder) {
    if (builder->raw_accesses == builder->frame->earlier_raw_accesses) return false;
    const Frame *caller = builder->frame->caller;
    for (int i = 0; caller && i < caller->flow_block->handler_count; i++)
        if (catches_fault(caller, bytecode_handler(&caller->body->bytecode, caller->flow_block->handlers[i])))
            return true;
    return !caller;
}
