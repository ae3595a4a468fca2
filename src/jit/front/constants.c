// What an instruction needs before it can run: its entry of the constant pool, and an initialized class.
#include "jit/front/builder.h"

#include "objects/objects.h"

Node *link_at_run_time(Builder *builder) {
    const Frame *frame = builder->frame;
    // What leads to a throw and has never run most likely never will.
    bool is_unlikely = !builder->compilation->portable &&
                       (builder->compilation->is_speculating || ends_in_throw(frame, frame->bci));
    if (is_unlikely && !history_has_failed(frame->body, frame->bci)) {
        deoptimize_here(builder, REASON_UNLINKED);
        return NULL;
    }
    Node *link = append(builder, IR_LINK, KIND_INT, NULL, NULL);
    link->state = state_before(builder);
    link->number = narrow_pointer(lease_allocate(builder->compilation, sizeof(uint32_t)));
    return link;
}

Node *pool_constant(Builder *builder, int index) {
    const void *entry = query_pool(builder->compilation, body_pool(builder->frame->body), index);
    return entry ? pointer_constant(builder, entry) : link_at_run_time(builder);
}

void initialize_class(Builder *builder, Node *type) {
    const Class *known = node_pointer(type);
    if (known && query_is_initialized(builder->compilation, known)) return;
    // Whoever runs a static method has passed the barrier of its class.
    for (const Frame *frame = builder->frame; frame; frame = frame->caller)
        if (frame->holder == known && method_is_static(frame->body->method)) return;
    append(builder, IR_INITIALIZE, KIND_VOID, type, NULL)->state = state_before(builder);
}

void parse_constant(Builder *builder, int index) {
    static const uint8_t number_kinds[] = {[CONSTANT_Integer] = KIND_INT,
                                           [CONSTANT_Float] = KIND_FLOAT,
                                           [CONSTANT_Long] = KIND_LONG,
                                           [CONSTANT_Double] = KIND_DOUBLE};
    Frame *frame = builder->frame;
    const Shape *shape = frame->body->shape;
    ConstantTag tag = shape_tag(shape, index);
    if (tag <= CONSTANT_Double) {
        push(frame, constant(builder, number_kinds[tag], (int64_t)shape_number(shape, index)));
        return;
    }
    Kind kind = tag == CONSTANT_Dynamic ? descriptor_kind(shape_member_reference(shape, index).descriptor)
                                        : KIND_REFERENCE;
    if (kind != KIND_REFERENCE && !query_pool(builder->compilation, body_pool(frame->body), index)) {
        deoptimize_here(builder, REASON_UNLINKED);
        return;
    }
    Node *entry = pool_constant(builder, index);
    if (!entry) return;
    Ref *slot = node_pointer(entry);
    Value value;
    if (tag == CONSTANT_Class)
        push(frame, load_mirror(builder, entry));
    else if (!slot)
        push(frame, load_immutable(builder, KIND_REFERENCE, entry, 0));
    else if (kind != KIND_REFERENCE && object_unbox(ref_decode(*slot), &value))
        push(frame, value_constant(builder, kind, value));
    else
        push(frame, object_constant(builder, slot));
}
