// getfield, putfield, getstatic and putstatic.
#include "jit/front/builder.h"

static int array_dimensions(Text descriptor) {
    int count = 0;
    while (descriptor.bytes[count] == '[') count++;
    return count;
}

static bool is_being_constructed(const Frame *frame, const Class *type) {
    for (; frame; frame = frame->caller)
        if (frame->holder == type && frame->body->method->is_initializer) return true;
    return false;
}

// The final fields of strings, boxes, records and lambdas keep their value even across calls. A constructor
// may read one before it assigns it, so its loads are never shared.
static int field_alias(const Frame *frame, const Field *field, bool writes) {
    if (field_is_immutable(field))
        return !writes && is_being_constructed(frame, field->holder) ? ALIAS_ANY : ALIAS_IMMUTABLE;
    return ALIAS_FIRST_FIELD + (int)(hash_word(narrow_pointer(field)) % (ALIAS_COUNT - ALIAS_FIRST_FIELD));
}

static Node *read_field(Builder *builder, const Field *field, Address address) {
    if (address.base->operation == IR_BOX && field->holder == node_pointer(address.base->inputs[0]))
        return address.base->inputs[1];
    Value value;
    if (node_object(address.base) &&
        query_constant_field(builder->compilation, field, address.base->slot, &value)) {
        Node *folded = value_constant(builder, field->kind, value);
        if (folded->operation == IR_OBJECT && field_has_hint(field, HINT_STABLE))
            folded->stable_dimensions = array_dimensions(field_descriptor(field));
        return folded;
    }
    uint32_t first_new = builder->graph->node_count;
    Node *loaded = load(builder, address);
    if (loaded->id >= first_new) loaded->field = field;
    return loaded;
}

// Where the field is not linked yet, it might be volatile.
static void access_field(Builder *builder, const Field *field, Address address, Node *value) {
    bool is_volatile = !field || field->access & ACC_VOLATILE;
    address.alias = is_volatile ? ALIAS_ANY : (uint8_t)field_alias(builder->frame, field, value != NULL);
    if (value)
        store(builder, address, value);
    else
        push(builder->frame, field ? read_field(builder, field, address) : load(builder, address));
    if (is_volatile) fence(builder, value ? FENCE_OF_STORE : FENCE_ORDER);
}

void parse_field_access(Builder *builder, Instruction instruction) {
    Frame *frame = builder->frame;
    bool is_static = instruction.opcode <= OP_putstatic,
         writes = instruction.opcode == OP_putstatic || instruction.opcode == OP_putfield;
    const Field *field = query_pool(builder->compilation, body_pool(frame->body), instruction.operand);
    // Linking the instruction is what throws for a use that the field does not allow.
    if (field && (is_static != !!(field->access & ACC_STATIC) ||
                  (writes && field->access & ACC_FINAL && !field_is_writable_by(field, frame->body->method))))
        field = NULL;
    Node *link = field ? NULL : link_at_run_time(builder);
    if (!builder->block) return;
    Node *value = writes ? pop(frame) : NULL;
    Address address;
    if (field)
        address = (Address){.offset = (int32_t)field->offset, .kind = field->kind};
    else
        address = (Address){.index = load_immutable(builder, KIND_INT, link, offsetof(Field, offset)),
                            .kind = descriptor_kind(
                                shape_member_reference(frame->body->shape, instruction.operand).descriptor)};
    if (is_static) {
        Node *holder = field ? pointer_constant(builder, field->holder)
                             : load_immutable(builder, KIND_INT, link, offsetof(Field, holder));
        initialize_class(builder, holder);
        address.base = load_mirror(builder, holder);
    } else if (!check_not_null(builder, address.base = pop(frame))) {
        return;
    }
    // Reference.get is an intrinsic only where it is inlined. Its class reads few other references.
    if (!writes && address.kind == KIND_REFERENCE && frame->holder == known_classes[KNOWN_Reference])
        append_node(builder, access_node(builder, IR_KEEP_REFERENT, KIND_VOID, address, 2));
    access_field(builder, field, address, value);
}
