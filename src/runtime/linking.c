// Resolution that needs java.lang.invoke (JVMS 5.4.3.5, 5.4.3.6): the VM gathers the operands and asks
// MethodHandleNatives. Ordinary constants go to loader/resolve.h.
#include "runtime/linking.h"

#include "loader/invoke.h"
#include "objects/objects.h"
#include "objects/strings.h"
#include "runtime/bootstraps/bootstraps.h"
#include "thread/stack.h"
#include "thread/throw.h"

#define CLASS "Ljava/lang/Class;"
#define OBJECT "Ljava/lang/Object;"
#define STRING "Ljava/lang/String;"
#define INVOKE(name) "Ljava/lang/invoke/" name ";"

Method *member_name_method(const Object *member_name) {
    Object *resolved = KNOWN_REFERENCE(member_name, MemberName, method);
    return resolved ? widen_pointer(KNOWN_FIELD(uint32_t, resolved, ResolvedMethodName, vmTarget)) : NULL;
}

Method *method_handle_method(const Object *method_handle) {
    Object *entry = KNOWN_REFERENCE(KNOWN_REFERENCE(method_handle, MethodHandle, form), LambdaForm, vmentry);
    return entry ? member_name_method(entry) : NULL;
}

static Object *result_object(const Thread *thread, Value result) {
    return exception_pending(thread) ? NULL : value_get_object(result);
}

// Keeps an operand for a call into the library. False if making it threw.
static bool keep(Thread *thread, Handle *handle, Object *object) {
    *handle = handle_new(thread, object);
    return !exception_pending(thread);
}

// ---- Types

Class *link_type(Thread *thread, Class *from, Text descriptor) {
    Class *type = loader_require_type(thread, from->loader, descriptor);
    if (!type || class_is_primitive(type) || class_is_accessible(from, type)) return type;
    throw_inaccessible_class(thread, from, class_element(type));
    return NULL;
}

static Object *method_type(Thread *thread, Class *from, Text descriptor) {
    HANDLE_SCOPE(thread);
    Class *array_type = class_array_of(thread, known_classes[KNOWN_Class]);
    Handle parameters;
    if (!array_type ||
        !keep(thread, &parameters, array_new(thread, array_type, descriptor_parameter_count(descriptor))))
        return NULL;
    int32_t count = 0;
    for (Text parameter = {0}; descriptor_next_parameter(descriptor, &parameter);) {
        Class *type = link_type(thread, from, parameter);
        if (!type) return NULL;
        array_set_reference(handle_get(parameters), count++, class_mirror(type));
    }
    Class *result = link_type(thread, from, descriptor_result(descriptor));
    if (!result) return NULL;
    return result_object(thread, invoke_static(thread, KNOWN_MethodHandleNatives, "findMethodHandleType",
                                               "(" CLASS "[" CLASS ")" INVOKE("MethodType"),
                                               class_mirror_handle(result), parameters));
}

// A MethodType or a Class, as the descriptor is a method's or a field's.
static Object *type_object(Thread *thread, Class *from, Text descriptor) {
    if (descriptor.bytes[0] == '(') return method_type(thread, from, descriptor);
    Class *type = link_type(thread, from, descriptor);
    return type ? class_mirror(type) : NULL;
}

typedef struct {
    Handle name, type;
} NameAndType;

static bool keep_name_and_type(Thread *thread, Class *from, MemberReference member, NameAndType *kept) {
    return keep(thread, &kept->type, type_object(thread, from, member.descriptor)) &&
           keep(thread, &kept->name, string_intern_text(thread, member.name));
}

// ---- Constants

// Any loadable constant as an object: numbers are boxed, a Class gives its mirror. It may be null.
static Object *link_constant(Thread *thread, Pool pool, int index);

// JVMS 5.4.3.3 and 5.4.3.4, first step. The library, which does the rest, cannot see the tag.
static bool check_method_tag(Thread *thread, Pool pool, int index, Class *owner) {
    ConstantTag tag = shape_tag(pool.shape, index);
    if (tag == CONSTANT_Fieldref || (tag == CONSTANT_InterfaceMethodref) == class_is_interface(owner))
        return true;
    SCOPED_ARENA(arena);
    throw_new(thread, KNOWN_IncompatibleClassChangeError, "Found %s %s, but %s was expected",
              class_is_interface(owner) ? "interface" : "class", class_external_name(&arena, owner),
              class_is_interface(owner) ? "class" : "interface");
    return false;
}

// A missing member is reported before any missing class of its descriptor (JVMS 5.4.3.5).
static bool check_member_exists(Thread *thread, Class *owner, MemberReference member, bool is_static) {
    if (member.descriptor.bytes[0] != '(')
        return resolve_named_field(thread, NULL, owner, member.name, member.descriptor);
    if (lookup_polymorphic_method(owner, member.name)) return true;
    const Method *method = lookup_method(owner, member.name, member.descriptor);
    if (method && method_is_static(method) == is_static) return true;
    Opcode opcode = is_static                   ? OP_invokestatic
                    : class_is_interface(owner) ? OP_invokeinterface
                                                : OP_invokevirtual;
    return resolve_named_call(thread, NULL, owner, member.name, member.descriptor, opcode, &(CallLink){0});
}

static Object *method_handle(Thread *thread, Pool pool, int index) {
    HANDLE_SCOPE(thread);
    MethodHandleConstant constant = shape_method_handle(pool.shape, index);
    MemberReference member = shape_member_reference(pool.shape, constant.member);
    Class *owner = resolve_class(thread, pool, member.owner);
    NameAndType kept;
    if (!owner || !check_method_tag(thread, pool, constant.member, owner) ||
        !check_member_exists(thread, owner, member, constant.kind == REF_invokeStatic) ||
        !keep_name_and_type(thread, pool.holder, member, &kept))
        return NULL;
    return result_object(thread, invoke_static(thread, KNOWN_MethodHandleNatives, "linkMethodHandleConstant",
                                               "(" CLASS "I" CLASS STRING OBJECT ")" INVOKE("MethodHandle"),
                                               class_mirror_handle(pool.holder), (int)constant.kind,
                                               class_mirror_handle(owner), kept.name, kept.type));
}

// An Object[], or null if there are none.
static Object *static_arguments(Thread *thread, Pool pool, BootstrapMethod bootstrap) {
    if (bootstrap.argument_count == 0) return NULL;
    HANDLE_SCOPE(thread);
    Handle array;
    if (!keep(thread, &array, array_new(thread, array_classes[KIND_REFERENCE], bootstrap.argument_count)))
        return NULL;
    for (int32_t i = 0; i < bootstrap.argument_count; i++) {
        Object *argument = link_constant(thread, pool, read_u2(bootstrap.arguments + 2 * i));
        if (exception_pending(thread)) return NULL;
        array_set_reference(handle_get(array), i, argument);
    }
    return handle_get(array);
}

typedef struct {
    Handle method, arguments;
    NameAndType member;
} BootstrapOperands;

// Of a Dynamic or InvokeDynamic constant, in the order of JVMS 5.4.3.6.
static bool keep_bootstrap_operands(Thread *thread, Pool pool, int index, BootstrapOperands *kept) {
    // A constant that is among its own arguments recurs without running any Java code.
    if (stack_overflows(thread, __builtin_frame_address(0))) {
        throw_stack_overflow(thread);
        return false;
    }
    MemberReference member = shape_member_reference(pool.shape, index);
    BootstrapMethod bootstrap = shape_bootstrap_method(pool.shape, member.owner);
    return keep(thread, &kept->method, link_constant(thread, pool, bootstrap.method_handle)) &&
           keep_name_and_type(thread, pool.holder, member, &kept->member) &&
           keep(thread, &kept->arguments, static_arguments(thread, pool, bootstrap));
}

static Object *dynamic_constant(Thread *thread, Pool pool, int index) {
    HANDLE_SCOPE(thread);
    BootstrapOperands kept;
    if (!keep_bootstrap_operands(thread, pool, index, &kept)) return NULL;
    return result_object(thread, invoke_static(thread, KNOWN_MethodHandleNatives, "linkDynamicConstant",
                                               "(" OBJECT OBJECT OBJECT OBJECT OBJECT ")" OBJECT,
                                               class_mirror_handle(pool.holder), kept.method,
                                               kept.member.name, kept.member.type, kept.arguments));
}

static Object *make_constant(Thread *thread, Pool pool, int index) {
    switch (shape_tag(pool.shape, index)) {
    case CONSTANT_MethodType: return method_type(thread, pool.holder, shape_text(pool.shape, index));
    case CONSTANT_MethodHandle: return method_handle(thread, pool, index);
    default: return dynamic_constant(thread, pool, index);
    }
}

// Of a MethodType, MethodHandle or Dynamic constant.
static Ref *link_constant_slot(Thread *thread, Pool pool, int index) {
    Ref *slot = pool_entry(pool, index);
    if (slot || resolution_repeat_failure(thread, pool, index, 0)) return slot;
    Object *constant = make_constant(thread, pool, index);
    if (resolution_begin_outcome(thread, pool, index, 0))
        pool_publish(pool, index, roots_add(&pool.holder->realm->roots, constant));
    return resolution_end_outcome(thread, pool, index, 0);
}

// The pool's entry for any loadable constant but a number.
static void *link_loadable(Thread *thread, Pool pool, int index) {
    switch (shape_tag(pool.shape, index)) {
    case CONSTANT_Class: return resolve_class(thread, pool, index);
    case CONSTANT_String: return resolve_string(thread, pool, index);
    default: return link_constant_slot(thread, pool, index);
    }
}

static Object *link_constant(Thread *thread, Pool pool, int index) {
    static const uint8_t number_kinds[] = {[CONSTANT_Integer] = KIND_INT,
                                           [CONSTANT_Float] = KIND_FLOAT,
                                           [CONSTANT_Long] = KIND_LONG,
                                           [CONSTANT_Double] = KIND_DOUBLE};
    ConstantTag tag = shape_tag(pool.shape, index);
    if (tag < COUNT_OF(number_kinds))
        return invoke_box(thread, number_kinds[tag], (Value){.bits = shape_number(pool.shape, index)});
    void *entry = link_loadable(thread, pool, index);
    if (!entry) return NULL;
    return tag == CONSTANT_Class ? class_mirror(entry) : ref_decode(*(Ref *)entry);
}

// ---- Calls

static bool keep_appendix_box(Thread *thread, Handle *box) {
    return keep(thread, box, array_new(thread, array_classes[KIND_REFERENCE], 1));
}

static Adapter adapter_from(Thread *thread, Value member_name, Handle box) {
    if (exception_pending(thread)) return (Adapter){0};
    return (Adapter){member_name_method(value_get_object(member_name)),
                     handle_new(thread, array_get_reference(handle_get(box), 0))};
}

static CallLink *publish_call(Pool pool, int index, const uint8_t *instruction, Dispatch dispatch,
                              Adapter adapter) {
    Text descriptor = shape_member_reference(pool.shape, index).descriptor;
    bool has_receiver = *instruction != OP_invokestatic && *instruction != OP_invokedynamic;
    Object *appendix = handle_get(adapter.appendix);
    realm_keep(pool.holder->realm, adapter.method->holder->realm);
    CallLink link = {.key = call_link_key(instruction),
                     .method = adapter.method,
                     .appendix = appendix ? roots_add(&pool.holder->realm->roots, appendix) : NULL,
                     .dispatch = dispatch,
                     .argument_slots = (uint8_t)(descriptor_parameter_slots(descriptor) + has_receiver),
                     .result_slots = kind_info[descriptor_kind(descriptor_result(descriptor))].slots};
    CallLink *winner = pool_publish_call(pool, index, link);
    if (link.appendix && winner->appendix != link.appendix)
        roots_remove(&pool.holder->realm->roots, link.appendix);
    return winner;
}

static Adapter call_site_adapter(Thread *thread, Pool pool, int index) {
    Adapter standard = bootstraps_link(thread, pool, index);
    if (standard.method || exception_pending(thread)) return standard;
    BootstrapOperands kept;
    Handle box;
    if (!keep_bootstrap_operands(thread, pool, index, &kept) || !keep_appendix_box(thread, &box))
        return (Adapter){0};
    Value member_name =
        invoke_static(thread, KNOWN_MethodHandleNatives, "linkCallSite",
                      "(" OBJECT OBJECT OBJECT OBJECT OBJECT "[" OBJECT ")" INVOKE("MemberName"),
                      class_mirror_handle(pool.holder), kept.method, kept.member.name, kept.member.type,
                      kept.arguments, box);
    return adapter_from(thread, member_name, box);
}

static CallLink *link_call_site(Thread *thread, Pool pool, int index, const uint8_t *instruction) {
    uintptr_t key = call_link_key(instruction);
    if (resolution_repeat_failure(thread, pool, index, key)) return NULL;
    HANDLE_SCOPE(thread);
    Adapter adapter = call_site_adapter(thread, pool, index);
    if (resolution_begin_outcome(thread, pool, index, key))
        publish_call(pool, index, instruction, DISPATCH_STATIC, adapter);
    return resolution_end_outcome(thread, pool, index, key);
}

static Adapter polymorphic_adapter(Thread *thread, Class *from, Class *owner, MemberReference member) {
    NameAndType kept;
    Handle box;
    if (!keep_name_and_type(thread, from, member, &kept) || !keep_appendix_box(thread, &box))
        return (Adapter){0};
    Value member_name = invoke_static(thread, KNOWN_MethodHandleNatives, "linkMethod",
                                      "(" CLASS "I" CLASS STRING OBJECT "[" OBJECT ")" INVOKE("MemberName"),
                                      class_mirror_handle(from), (int)REF_invokeVirtual,
                                      class_mirror_handle(owner), kept.name, kept.type, box);
    return adapter_from(thread, member_name, box);
}

static bool check_polymorphic_call(Thread *thread, Class *from, Method *method, Opcode opcode) {
    SCOPED_ARENA(arena);
    if (polymorphic_is_linker(method) && !classes_share_package(from, method->holder))
        throw_new(thread, KNOWN_IllegalAccessError, "class %s tried to access method '%s' (%s)",
                  class_external_name(&arena, from), method_external_name(&arena, method),
                  class_describe_origin(&arena, from, method->holder));
    else if (method_is_static(method) != (opcode == OP_invokestatic))
        throw_new(thread, KNOWN_IncompatibleClassChangeError, "%s method '%s'",
                  opcode == OP_invokestatic ? "Expected static" : "Expecting non-static",
                  method_external_name(&arena, method));
    return !exception_pending(thread);
}

static CallLink *link_call(Thread *thread, Pool pool, int index, const uint8_t *instruction) {
    MemberReference member = shape_member_reference(pool.shape, index);
    Class *owner = resolve_class(thread, pool, member.owner);
    if (!owner) return NULL;
    bool is_class_method = shape_tag(pool.shape, index) == CONSTANT_Methodref;
    Method *polymorphic = is_class_method ? lookup_polymorphic_method(owner, member.name) : NULL;
    if (!polymorphic) return resolve_call(thread, pool, index, *instruction);
    if (!check_polymorphic_call(thread, pool.holder, polymorphic, *instruction)) return NULL;
    if (polymorphic_is_linker(polymorphic))
        return publish_call(pool, index, instruction,
                            method_is_static(polymorphic) ? DISPATCH_STATIC : DISPATCH_DIRECT,
                            (Adapter){.method = method_linker(polymorphic, member.descriptor)});
    HANDLE_SCOPE(thread);
    Adapter adapter = polymorphic_adapter(thread, pool.holder, owner, member);
    return adapter.method ? publish_call(pool, index, instruction, DISPATCH_STATIC, adapter) : NULL;
}

void *link_instruction(Thread *thread, MethodBody *body, int bci) {
    Pool pool = body_pool(body);
    const uint8_t *instruction = body->bytecode.code + bci;
    Opcode opcode = *instruction;
    int index = opcode == OP_ldc ? instruction[1] : read_u2(instruction + 1);
    switch (opcode) {
    case OP_ldc ... OP_ldc2_w: return link_loadable(thread, pool, index);
    case OP_getstatic ... OP_putfield: return resolve_field(thread, pool, body->method, index, opcode);
    case OP_invokevirtual ... OP_invokedynamic: {
        CallLink *link = pool_call_link(pool, index, call_link_key(instruction));
        if (link) return link;
        return (opcode == OP_invokedynamic ? link_call_site : link_call)(thread, pool, index, instruction);
    }
    default: return resolve_class(thread, pool, index);
    }
}
