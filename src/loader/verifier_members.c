// Instructions that use a field or call a method (JVMS 4.10.1.9), and access to protected ones (4.10.1.8).
#include "loader/verifier_private.h"

static Type this_type(const TypeChecker *checker) {
    return type_of_class(checker, checker->shape->this_class);
}

static bool is_this_class(const TypeChecker *checker, Type type) {
    return types_are_same(checker, type, this_type(checker));
}

static bool is_named(const TypeChecker *checker, Type type, const Class *class) {
    return class && !type.dimensions && text_equal(type_name(checker, type), class->name);
}

// Whether the reference names, through a superclass, a protected member of another run-time package.
static bool is_protected_elsewhere(const TypeChecker *checker, Type owner, MemberReference member) {
    Class *super = checker->type->super;
    while (super && !is_named(checker, owner, super)) super = super->super;
    if (!super) return false;
    if (member.descriptor.bytes[0] != '(') {
        const Field *field = lookup_field(super, member.name, member.descriptor);
        return field && field->access & ACC_PROTECTED && !classes_share_package(field->holder, checker->type);
    }
    MemberKey key = member_key(member.name, member.descriptor);
    for (; super; super = super->super) {
        const Method *method = class_find_method_by_key(super, &key);
        if (method) return method->access & ACC_PROTECTED && !classes_share_package(super, checker->type);
    }
    return false;
}

// Such a member may be used only on instances of this class. An array's clone is public, though.
static void check_protected(TypeChecker *checker, Type owner, MemberReference member, Type receiver,
                            const char *message) {
    if (owner.tag == TYPE_SELF || is_this_class(checker, receiver) ||
        !is_protected_elsewhere(checker, owner, member))
        return;
    if (type_widens_to(checker, receiver, this_type(checker), true)) return;
    if (receiver.dimensions && owner.bits == known_type(KNOWN_Object).bits &&
        text_equal(member.name, TEXT("clone")))
        return;
    checker_mismatch(checker, message, receiver, type_describe(checker, this_type(checker)));
}

void check_field_access(TypeChecker *checker, Instruction instruction) {
    Opcode opcode = instruction.opcode;
    check_constant(checker, instruction.operand, 1 << CONSTANT_Fieldref);
    MemberReference field = shape_member_reference(checker->shape, instruction.operand);
    Type type = type_of_descriptor(checker, field.descriptor);
    if (opcode == OP_putstatic || opcode == OP_putfield) pop_type(checker, type);
    if (opcode == OP_getfield || opcode == OP_putfield) {
        Type owner = type_of_class(checker, field.owner), receiver = pop_slot(checker);
        CHECK(checker, !owner.dimensions,
              "Expecting reference to class in class %.256s at constant pool index %d",
              checker->type->name.bytes, instruction.operand);
        // A constructor may set its own class's fields before it calls another.
        if (opcode == OP_putfield && type_is(receiver, TYPE_UNINITIALIZED_THIS) &&
            is_this_class(checker, owner) && class_find_field(checker->type, field.name, field.descriptor))
            receiver = owner;
        if (!type_is_assignable(checker, receiver, owner))
            checker_mismatch(checker, opcode == OP_putfield ? BAD_OPERAND " in putfield" : BAD_OPERAND,
                             receiver, type_describe(checker, owner));
        check_protected(checker, owner, field, receiver,
                        opcode == OP_putfield ? "Bad access to protected data in putfield"
                                              : "Bad access to protected data in getfield");
    }
    if (opcode == OP_getstatic || opcode == OP_getfield) push_type(checker, type);
}

// Handlers must fit the locals both before and after, for the constructor may throw at any point.
static void initialize_copies(TypeChecker *checker, Type uninitialized, Type initialized) {
    TypeFrame *frame = &checker->current;
    checker_spend(checker, frame->depth);
    for (uint32_t slot = 0; slot < frame->depth; slot++)
        if (frame->stack[slot].bits == uninitialized.bits) frame->stack[slot] = initialized;
    locals_initialize(checker, uninitialized, initialized);
    if (checker->active) frames_check_handlers(checker);
}

static void check_constructor_call(TypeChecker *checker, Type owner, MemberReference constructor) {
    Type receiver = pop_reference(checker);
    if (type_is(receiver, TYPE_UNINITIALIZED_THIS)) {
        if (!is_this_class(checker, owner) && !is_named(checker, owner, checker->type->super))
            checker_mismatch(checker, "Bad <init> method call", owner,
                             type_describe(checker, this_type(checker)));
        initialize_copies(checker, receiver, this_type(checker));
        checker->current.is_this_uninitialized = false;
        return;
    }
    if (receiver.tag != TYPE_UNINITIALIZED)
        checker_mismatch(checker, "Bad operand type when invoking <init>", receiver, "an uninitialized type");
    Type created = check_class_constant(checker, read_u2(checker->bytecode.code + receiver.position + 1));
    if (!types_are_same(checker, owner, created))
        checker_mismatch(checker, "Call to wrong <init> method", owner, type_describe(checker, created));
    check_protected(checker, owner, constructor, created, "Bad access to protected <init> method");
    initialize_copies(checker, receiver, created);
}

// JVMS 4.9.2: the method is one of this class, a superclass or a direct superinterface.
static void check_special_owner(TypeChecker *checker, Type owner) {
    const Class *type = checker->type;
    if (is_this_class(checker, owner) || is_named(checker, owner, type->super)) return;
    for (size_t i = 0; i < type->interface_count; i++)
        if (is_named(checker, owner, type->interfaces[i])) return;
    CHECK(checker, type_is_assignable(checker, this_type(checker), owner),
          "Bad invokespecial instruction: current class isn't assignable to reference class.");
    CHECK(checker, !type_is_interface(checker, owner),
          "Bad invokespecial instruction: interface method to invoke is not in a direct superinterface.");
}

static unsigned callable_tags(const TypeChecker *checker, Opcode opcode) {
    if (opcode == OP_invokedynamic) return 1 << CONSTANT_InvokeDynamic;
    if (opcode == OP_invokeinterface) return 1 << CONSTANT_InterfaceMethodref;
    bool may_be_interface = opcode != OP_invokevirtual && checker->shape->major_version >= JAVA(8);
    return 1 << CONSTANT_Methodref | (unsigned)may_be_interface << CONSTANT_InterfaceMethodref;
}

static void check_extra_operands(TypeChecker *checker, Opcode opcode, const TypeSignature *signature) {
    const uint8_t *extra = checker->bytecode.code + checker->bci + 3;
    if (opcode == OP_invokeinterface) {
        CHECK(checker, extra[0] == signature->slots + 1,
              "Inconsistent args count operand in invokeinterface");
        CHECK(checker, extra[1] == 0, "Fourth operand byte of invokeinterface must be zero");
    } else if (opcode == OP_invokedynamic) {
        CHECK(checker, read_u2(extra) == 0, "Third and fourth operand bytes of invokedynamic must be zero");
    }
}

void check_call(TypeChecker *checker, Instruction instruction) {
    const Shape *shape = checker->shape;
    Opcode opcode = instruction.opcode;
    check_constant(checker, instruction.operand, callable_tags(checker, opcode));
    MemberReference method = shape_member_reference(shape, instruction.operand);
    const uint8_t *name_and_type =
        shape_constant(shape, read_u2(shape_constant(shape, instruction.operand) + 2));
    const TypeSignature *signature = type_signature(checker, read_u2(name_and_type + 2));
    check_extra_operands(checker, opcode, signature);

    bool is_constructor = method.name.bytes[0] == '<',
         has_receiver = opcode != OP_invokestatic && opcode != OP_invokedynamic;
    Type owner = has_receiver ? type_of_class(checker, method.owner) : plain_type(TYPE_TOP);
    if (is_constructor) {
        CHECK(checker, opcode == OP_invokespecial && text_equal(method.name, TEXT("<init>")),
              "Illegal call to internal method");
        CHECK(checker, type_is(signature->result, TYPE_VOID), "Return type must be void in <init> method");
    } else if (opcode == OP_invokespecial) {
        check_special_owner(checker, owner);
    }
    for (uint32_t i = signature->count; i-- > 0;) pop_type(checker, signature->parameters[i]);

    if (is_constructor)
        check_constructor_call(checker, owner, method);
    else if (opcode == OP_invokevirtual)
        check_protected(checker, owner, method, pop_type(checker, owner),
                        "Bad access to protected data in invokevirtual");
    else if (has_receiver)
        pop_type(checker, opcode == OP_invokespecial ? this_type(checker) : owner);
    if (!type_is(signature->result, TYPE_VOID)) push_type(checker, signature->result);
}
