// MethodHandleNatives: resolving MemberNames, the library's symbolic references, to methods and fields.
#include "jdk/method_handles.h"

#include "base/buffer.h"
#include "jdk/builtins.h"
#include "jdk/reflection.h"
#include "loader/invoke.h"
#include "model/assumptions.h"
#include "objects/objects.h"
#include "objects/strings.h"
#include "runtime/backtrace.h"
#include "runtime/linking.h"
#include "thread/throw.h"

// As in MethodHandleNatives.Constants, which compares them with its own when assertions are on.
// clang-format off
#define MEMBER_CONSTANTS(X) \
    X(MN_IS_METHOD,            0x00010000) \
    X(MN_IS_CONSTRUCTOR,       0x00020000) \
    X(MN_IS_FIELD,             0x00040000) \
    X(MN_CALLER_SENSITIVE,     0x00100000) \
    X(MN_TRUSTED_FINAL,        0x00200000) \
    X(MN_HIDDEN_MEMBER,        0x00400000) \
    X(MN_REFERENCE_KIND_SHIFT, 24) \
    X(MN_REFERENCE_KIND_MASK,  15) \
    X(LM_UNCONDITIONAL,        0x20)
// clang-format on

#define AS_ENUM(name, value) name = (value),
enum { MEMBER_CONSTANTS(AS_ENUM) };

#define MEMBER_FLAGS(member) KNOWN_FIELD(int32_t, member, MemberName, flags)
#define MEMBER_INDEX(member) KNOWN_FIELD(int32_t, member, MemberName, vmIndex)

static ReferenceKind member_kind(const Object *member) {
    return MEMBER_FLAGS(member) >> MN_REFERENCE_KIND_SHIFT & MN_REFERENCE_KIND_MASK;
}

static Class *member_class(const Object *member) {
    Object *mirror = KNOWN_REFERENCE(member, MemberName, clazz);
    return mirror ? mirror_class(mirror) : NULL;
}

// ---- Filling in a MemberName

Object *resolved_method_name_new(Thread *thread, Method *method) {
    Class *type = known_class(thread, KNOWN_ResolvedMethodName);
    Object *resolved = type && class_initialize(thread, type) ? object_new(thread, type) : NULL;
    if (!resolved) return NULL;
    KNOWN_FIELD(uint32_t, resolved, ResolvedMethodName, vmTarget) = narrow_pointer(method);
    SET_KNOWN_REFERENCE(resolved, ResolvedMethodName, vmholder, class_mirror(method->holder));
    return resolved;
}

int32_t member_flags_of_method(const Method *method) {
    return method->access | (method->is_initializer ? MN_IS_CONSTRUCTOR : MN_IS_METHOD) |
           (method->hints & HINT_CALLER_SENSITIVE ? MN_CALLER_SENSITIVE : 0) |
           (method_is_hidden(method) ? MN_HIDDEN_MEMBER : 0);
}

static void set_member(Object *member, Class *holder, int32_t flags, ReferenceKind kind, int32_t index) {
    SET_KNOWN_REFERENCE(member, MemberName, clazz, class_mirror(holder));
    MEMBER_FLAGS(member) = flags | (int32_t)kind << MN_REFERENCE_KIND_SHIFT;
    MEMBER_INDEX(member) = index;
}

static bool set_method(Thread *thread, Handle member, Class *owner, CallLink link) {
    Method *method = link.method;
    Object *resolved = resolved_method_name_new(thread, method);
    if (!resolved) return false;
    Object *object = handle_get(member);
    SET_KNOWN_REFERENCE(object, MemberName, method, resolved);
    // A selector lies in the realm of the type that it names, which keeps the method's too.
    if (link.selector) SET_KNOWN_REFERENCE(resolved, ResolvedMethodName, vmholder, class_mirror(owner));
    int32_t flags = member_flags_of_method(method);
    if (link.dispatch == DISPATCH_VIRTUAL)
        set_member(object, method->holder, flags, REF_invokeVirtual, method->vtable_index);
    else if (link.dispatch != DISPATCH_INTERFACE)
        set_member(object, method->holder, flags,
                   method_is_static(method) ? REF_invokeStatic : REF_invokeSpecial, NO_VTABLE_INDEX);
    else if (class_is_interface(owner))
        set_member(object, method->holder, flags, REF_invokeInterface,
                   (int32_t)narrow_pointer(link.selector));
    else // To the library, what a class inherits from an interface is a virtual method of that class.
        set_member(object, owner, flags, REF_invokeVirtual, (int32_t)narrow_pointer(link.selector));
    return true;
}

static void set_field(Object *member, const Field *field, bool is_setter) {
    bool is_static = field->access & ACC_STATIC;
    bool is_trusted = field_is_trusted_final(field);
    ReferenceKind kind =
        is_setter ? (is_static ? REF_putStatic : REF_putField) : (is_static ? REF_getStatic : REF_getField);
    set_member(member, field->holder, field->access | MN_IS_FIELD | (is_trusted ? MN_TRUSTED_FINAL : 0), kind,
               (int32_t)field->offset);
}

// init(MemberName self, Object reflected). A signature-polymorphic method is left to the library.
static Value init(Thread *thread, Value *arguments) {
    Object *reflected = value_get_object(arguments[1]);
    if (object_class(reflected) == known_classes[KNOWN_ReflectField]) {
        set_field(value_get_object(arguments[0]), reflection_field(reflected), false);
        return NO_VALUE;
    }
    Method *method = reflection_method(reflected);
    if (!lookup_polymorphic_method(method->holder, method_name(method)) && class_link(thread, method->holder))
        set_method(thread, argument_handle(arguments, 0), method->holder,
                   call_link_for(method->holder, method, method->is_initializer));
    return NO_VALUE;
}

static const Field *member_field(const Object *member) {
    const Class *holder = member_class(member);
    if (!holder) return NULL;
    for (const Field *field = holder->fields; field < holder->fields + holder->field_count; field++)
        if (field->offset == (uint32_t)MEMBER_INDEX(member) &&
            !((field->access ^ MEMBER_FLAGS(member)) & ACC_STATIC))
            return field;
    return NULL;
}

static bool set_text_if_null(Thread *thread, Handle member, uint32_t offset, Text text) {
    return object_get_reference(handle_get(member), offset) ||
           string_intern_into(thread, member, offset, text);
}

// expand(MemberName self): gives a resolved one back its class, name and type.
static Value expand(Thread *thread, Value *arguments) {
    Handle member = argument_handle(arguments, 0);
    const Method *method = member_name_method(handle_get(member));
    const Field *field =
        MEMBER_FLAGS(handle_get(member)) & MN_IS_FIELD ? member_field(handle_get(member)) : NULL;
    if (!method && !field) {
        throw_new(thread, KNOWN_InternalError, "nothing to expand");
        return NO_VALUE;
    }
    if (!member_class(handle_get(member)))
        SET_KNOWN_REFERENCE(handle_get(member), MemberName, clazz, class_mirror(method->holder));
    if (set_text_if_null(thread, member, OFFSET_OF(MemberName, name),
                         method ? method_name(method) : field_name(field)))
        set_text_if_null(thread, member, OFFSET_OF(MemberName, type),
                         method ? method_descriptor(method) : field_descriptor(field));
    return NO_VALUE;
}

// ---- Resolving

static void append_class_descriptor(Buffer *buffer, const Class *type) {
    if (class_is_primitive(type)) {
        buffer_append_byte(buffer, (uint8_t)kind_info[class_kind(type)].letter);
        return;
    }
    if (!class_is_array(type)) buffer_append_byte(buffer, 'L');
    buffer_append_text(buffer, type->name);
    if (!class_is_array(type)) buffer_append_byte(buffer, ';');
}

// Of a MemberName's type: a MethodType, a Class or already a String.
static Text type_descriptor(Arena *arena, const Object *type) {
    if (object_class(type) == known_classes[KNOWN_String]) return string_text(arena, type);
    Buffer descriptor = {.arena = arena};
    if (object_class(type) == known_classes[KNOWN_MethodType]) {
        Object *parameters = KNOWN_REFERENCE(type, MethodType, ptypes);
        buffer_append_byte(&descriptor, '(');
        for (int32_t i = 0; i < array_length(parameters); i++)
            append_class_descriptor(&descriptor, mirror_class(array_get_reference(parameters, i)));
        buffer_append_byte(&descriptor, ')');
        type = KNOWN_REFERENCE(type, MethodType, rtype);
    }
    append_class_descriptor(&descriptor, mirror_class(type));
    return buffer_text(&descriptor);
}

typedef struct {
    Handle member;
    Class *caller, *owner; // without a caller, access is not checked
    Text name, descriptor;
    ReferenceKind kind;
    bool is_speculative;
} Request;

// These two return false, perhaps without throwing, if there is no such member.
static bool resolve_field_member(Thread *thread, const Request *request) {
    Field *field = lookup_field(request->owner, request->name, request->descriptor);
    if (!field || (request->caller && !resolve_field_constraints(thread, request->caller, field)))
        return false;
    set_field(handle_get(request->member), field, request->kind >= REF_putField);
    return true;
}

static bool resolve_method_member(Thread *thread, const Request *request) {
    static const uint8_t opcodes[] = {[REF_invokeVirtual] = OP_invokevirtual,
                                      [REF_invokeStatic] = OP_invokestatic,
                                      [REF_invokeSpecial] = OP_invokespecial,
                                      [REF_newInvokeSpecial] = OP_invokespecial,
                                      [REF_invokeInterface] = OP_invokeinterface};
    Class *owner = request->owner;
    Method *polymorphic = lookup_polymorphic_method(owner, request->name);
    if (polymorphic)
        return polymorphic_is_linker(polymorphic) &&
               set_method(thread, request->member, owner,
                          (CallLink){.method = method_linker(polymorphic, request->descriptor),
                                     .dispatch = DISPATCH_DIRECT});
    if (text_equal(request->name, TEXT("<clinit>"))) return false;
    // The library probes for ready-made lambda forms; a miss should not cost an exception.
    if (request->is_speculative && !lookup_method(owner, request->name, request->descriptor)) return false;
    CallLink link;
    return resolve_named_call(thread, request->caller, owner, request->name, request->descriptor,
                              opcodes[request->kind], &link) &&
           set_method(thread, request->member, owner, link);
}

static bool resolve_request(Thread *thread, Request *request) {
    if (class_is_primitive(request->owner)) return false;
    if (class_is_array(request->owner)) request->owner = known_classes[KNOWN_Object];
    if (!class_link(thread, request->owner)) return false;
    return request->kind <= REF_putStatic ? resolve_field_member(thread, request)
                                          : resolve_method_member(thread, request);
}

// resolve(MemberName self, Class<?> caller, int lookupMode, boolean speculative)
static Value resolve(Thread *thread, Value *arguments) {
    Object *member = value_get_object(arguments[0]), *caller = value_get_object(arguments[1]);
    if (member_name_method(member)) return arguments[0];
    Object *name = KNOWN_REFERENCE(member, MemberName, name),
           *type = KNOWN_REFERENCE(member, MemberName, type);
    ReferenceKind kind = member_kind(member);
    if (!member_class(member) || !name || !type || kind < REF_getField || kind > REF_invokeInterface) {
        throw_new(thread, KNOWN_IllegalArgumentException, "nothing to resolve");
        return NO_VALUE;
    }
    SCOPED_ARENA(arena);
    // The public lookup may see only what is public, which the library checks, and adds no loader
    // constraints.
    Request request = {.member = argument_handle(arguments, 0),
                       .caller =
                           caller && !(arguments[2].as_int & LM_UNCONDITIONAL) ? mirror_class(caller) : NULL,
                       .owner = member_class(member),
                       .name = string_text(&arena, name),
                       .descriptor = type_descriptor(&arena, type),
                       .kind = kind,
                       .is_speculative = arguments[3].as_int};
    if (resolve_request(thread, &request)) return arguments[0];
    if (request.is_speculative) {
        if (exception_is(thread, KNOWN_LinkageError)) exception_take(thread);
    } else if (!exception_pending(thread)) {
        throw_new(thread, kind <= REF_putStatic ? KNOWN_NoSuchFieldError : KNOWN_NoSuchMethodError, "%s",
                  request.name.bytes);
    }
    return NO_VALUE;
}

// ---- The rest

static Value field_offset(UNUSED Thread *thread, Value *arguments) {
    return value_long(MEMBER_INDEX(value_get_object(arguments[0])));
}

static Value static_field_base(UNUSED Thread *thread, Value *arguments) {
    return value_object(KNOWN_REFERENCE(value_get_object(arguments[0]), MemberName, clazz));
}

// For the library's assertions: the index, and the class of a field or else the MemberName itself.
static Value member_vm_info(Thread *thread, Value *arguments) {
    Handle index = handle_new(thread, invoke_box(thread, KIND_LONG, field_offset(thread, arguments)));
    Object *pair = handle_get(index) ? array_new(thread, array_classes[KIND_REFERENCE], 2) : NULL;
    if (!pair) return NO_VALUE;
    bool is_field = MEMBER_FLAGS(value_get_object(arguments[0])) & MN_IS_FIELD;
    array_set_reference(pair, 0, handle_get(index));
    array_set_reference(pair, 1,
                        value_get_object(is_field ? static_field_base(thread, arguments) : arguments[0]));
    return value_object(pair);
}

// getNamedCon(int which, Object[] name)
static Value named_constant(Thread *thread, Value *arguments) {
#define AS_ROW(name, value) {#name, value},
    static const struct {
        const char *name;
        int32_t value;
    } constants[] = {MEMBER_CONSTANTS(AS_ROW)};
    uint32_t which = (uint32_t)arguments[0].as_int;
    if (which >= COUNT_OF(constants)) return value_int(0);
    Object *name = string_new(thread, text_of(constants[which].name));
    array_set_reference(value_get_object(arguments[1]), 0, name);
    return value_int(constants[which].value);
}

static Value set_call_site_target(Thread *thread, Value *arguments) {
    SET_KNOWN_REFERENCE(value_get_object(arguments[0]), CallSite, target, value_get_object(arguments[1]));
    atomic_thread_fence(memory_order_seq_cst);
    assumptions_call_site_changed(thread, value_get_object(arguments[0]));
    return NO_VALUE;
}

// Only reflection and JNI reach a signature-polymorphic method itself.
static Value refuse_reflective_call(Thread *thread, UNUSED Value *arguments) {
    const Method *method = builtin_method(thread);
    if (method->holder == known_classes[KNOWN_VarHandle])
        throw_new(thread, KNOWN_UnsupportedOperationException,
                  "VarHandle access mode methods cannot be invoked reflectively");
    else
        throw_new(thread, KNOWN_UnsupportedOperationException,
                  "MethodHandle.%.*s cannot be invoked reflectively", TEXT_ARGUMENTS(method_name(method)));
    return NO_VALUE;
}

void method_handles_add_builtins(void) {
    static const Builtin natives[] = {
        {"registerNatives", NULL, builtin_nothing},
        {"init", NULL, init},
        {"expand", NULL, expand},
        {"resolve", NULL, resolve},
        {"objectFieldOffset", NULL, field_offset},
        {"staticFieldOffset", NULL, field_offset},
        {"staticFieldBase", NULL, static_field_base},
        {"getMemberVMInfo", NULL, member_vm_info},
        {"getNamedCon", NULL, named_constant},
        {"setCallSiteTargetNormal", NULL, set_call_site_target},
        {"setCallSiteTargetVolatile", NULL, set_call_site_target},
    };
    static const Builtin polymorphic[] = {{EVERY_NATIVE, NULL, refuse_reflective_call}};
    ADD_BUILTINS("java/lang/invoke/MethodHandleNatives", natives);
    ADD_BUILTINS("java/lang/invoke/MethodHandle", polymorphic);
    ADD_BUILTINS("java/lang/invoke/VarHandle", polymorphic);
}
