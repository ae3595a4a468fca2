// Decides which accessor a reflective call gets: see reflective_calls.h.
#include "jdk/builtins.h"
#include "jdk/reflection.h"
#include "jdk/reflection/reflective_calls.h"
#include "loader/invoke.h"
#include "runtime/backtrace.h"

#define GIVES_METHOD_ACCESSOR "()Ljdk/internal/reflect/MethodAccessor;"
#define GIVES_CONSTRUCTOR_ACCESSOR "()Ljdk/internal/reflect/ConstructorAccessor;"

// A member's method handle costs about as much as so many cold uses. The first one costs far more, since it
// loads and warms up the library's bytecode generator.
#define USES_PER_HANDLE 1000
#define USES_FOR_FIRST_HANDLE 50000

bool count_cold_use(int32_t *uses) {
    static _Atomic int32_t total;
    int32_t own = *uses, all = total;
    if (all < USES_FOR_FIRST_HANDLE) atomic_store_explicit(&total, all + 1, memory_order_relaxed);
    if (own == WARM) return false;
    bool stays_cold = own < USES_PER_HANDLE || all < USES_FOR_FIRST_HANDLE;
    *uses = stays_cold ? own + 1 : WARM;
    return stays_cold;
}

// What differs between methods and constructors.
typedef struct {
    KnownClass native_accessor, handle_accessor;
    KnownField root, calls, accessor_member;
    const char *acquire, *acquire_descriptor; // of the member
    const char *call, *call_descriptor;       // of an accessor
    const char *native_call;
} CallKind;

static const CallKind method_calls = {
    .native_accessor = KNOWN_NativeMethodAccessor,
    .handle_accessor = KNOWN_HandleMethodAccessor,
    .root = FIELD_ReflectMethod_root,
    .calls = FIELD_ReflectMethod_vmColdCalls,
    .accessor_member = FIELD_NativeMethodAccessor_method,
    .acquire = "acquireMethodAccessor",
    .acquire_descriptor = GIVES_METHOD_ACCESSOR,
    .call = "invoke",
    .call_descriptor = "(Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;",
    .native_call = "invoke0",
};

static const CallKind constructor_calls = {
    .native_accessor = KNOWN_NativeConstructorAccessor,
    .handle_accessor = KNOWN_HandleConstructorAccessor,
    .root = FIELD_ReflectConstructor_root,
    .calls = FIELD_ReflectConstructor_vmColdCalls,
    .accessor_member = FIELD_NativeConstructorAccessor_ctor,
    .acquire = "acquireConstructorAccessor",
    .acquire_descriptor = GIVES_CONSTRUCTOR_ACCESSOR,
    .call = "newInstance",
    .call_descriptor = "([Ljava/lang/Object;)Ljava/lang/Object;",
    .native_call = "newInstance0",
};

static const CallKind *call_kind(const Object *member) {
    return object_class(member) == known_classes[KNOWN_ReflectMethod] ? &method_calls : &constructor_calls;
}

// Programs get copies of a member. The original, which they share, has the count.
static Object *member_root(const Object *member) {
    Object *root = object_get_reference(member, known_offsets[call_kind(member)->root]);
    return root ? root : (Object *)member;
}

static int32_t *cold_calls(const Object *member) {
    return &OBJECT_FIELD(int32_t, member_root(member), known_offsets[call_kind(member)->calls]);
}

bool member_is_cold(const Object *member) { return *cold_calls(member) != 0 && *cold_calls(member) != WARM; }

Object *member_call_warm(Thread *thread, Handle member, Handle receiver, Handle arguments) {
    const CallKind *kind = call_kind(handle_get(member));
    *cold_calls(handle_get(member)) = WARM;
    Handle accessor = handle_new(
        thread, value_get_object(invoke_virtual(thread, member, kind->acquire, kind->acquire_descriptor)));
    if (exception_pending(thread)) return NULL;
    Handle first = kind == &method_calls ? receiver : arguments;
    return value_get_object(
        invoke_virtual(thread, accessor, kind->call, kind->call_descriptor, first, arguments));
}

// Where an accessor of the library calls its method handle.
static TraceFrame handle_call_site(Method *call) {
    const MethodBody *body = method_body(call);
    for (int bci = 0;;) {
        Instruction instruction = instruction_decode(body->bytecode.code, bci);
        if (instruction.opcode == OP_invokevirtual &&
            text_equal(shape_member_reference(body->shape, instruction.operand).name, TEXT("invokeImpl")))
            return (TraceFrame){narrow_pointer(body), bci};
        bci += instruction.length;
    }
}

// Makes stack traces the same for cold and warm calls.
static bool disguise_frames(Thread *thread, const CallKind *kind) {
    Class *native = known_class(thread, kind->native_accessor);
    Class *usual = native ? known_class(thread, kind->handle_accessor) : NULL;
    if (!usual || !class_link(thread, usual) || !class_link(thread, native)) return false;
    Text name = text_of(kind->call), descriptor = text_of(kind->call_descriptor);
    class_find_method(native, text_of(kind->native_call), (Text){0})->hints |= HINT_HIDDEN;
    trace_disguise(class_find_method(native, name, descriptor),
                   handle_call_site(class_find_method(usual, name, descriptor)));
    return true;
}

// For the others the library has checks and adapters of its own.
static bool is_ordinary(const Method *method) {
    if (!method->is_initializer) return !(method->hints & HINT_CALLER_SENSITIVE);
    return !(method->holder->access & (ACC_ABSTRACT | ACC_ENUM)) &&
           method->holder != known_classes[KNOWN_Class];
}

// The library asks for an accessor at each call until it has stored one.
static Value acquire_accessor(Thread *thread, Value *arguments) {
    static _Atomic bool is_disguised[2];
    const Object *member = value_get_object(arguments[0]);
    const CallKind *kind = call_kind(member);
    // A cold call goes through C, which would pin a virtual thread.
    if (thread->continuation || !is_ordinary(reflection_method(member)) ||
        !count_cold_use(cold_calls(member)))
        return builtin_run_bytecode(thread, arguments);
    _Atomic bool *disguised = &is_disguised[kind == &method_calls];
    if (!*disguised && !(*disguised = disguise_frames(thread, kind))) return NO_VALUE;
    Object *accessor = handle_get(reflection_allocate(thread, kind->native_accessor));
    if (accessor)
        object_set_reference(accessor, known_offsets[kind->accessor_member],
                             member_root(value_get_object(arguments[0])));
    return value_object(accessor);
}

// The library would parse the method's annotations, and make a proxy class for each kind that it finds.
static Value is_caller_sensitive(UNUSED Thread *thread, Value *arguments) {
    return value_int((reflection_method(value_get_object(arguments[0]))->hints & HINT_CALLER_SENSITIVE) != 0);
}

void cold_reflection_add_builtins(void) {
    static const Builtin of_methods[] = {{"acquireMethodAccessor", GIVES_METHOD_ACCESSOR, acquire_accessor}};
    static const Builtin of_constructors[] = {
        {"acquireConstructorAccessor", GIVES_CONSTRUCTOR_ACCESSOR, acquire_accessor}};
    static const Builtin of_reflection[] = {
        {"isCallerSensitive", "(Ljava/lang/reflect/Method;)Z", is_caller_sensitive}};
    ADD_BUILTINS("java/lang/reflect/Method", of_methods);
    ADD_BUILTINS("java/lang/reflect/Constructor", of_constructors);
    ADD_BUILTINS("jdk/internal/reflect/Reflection", of_reflection);
}
