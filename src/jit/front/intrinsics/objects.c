// Objects, classes, references, threads and hints.
#include "jit/front/intrinsics/intrinsics.h"

#include "base/options.h"
#include "runtime/backtrace.h"

// --- Objects and classes

// It has work to do only for an object with a finalizer.
static void build_object_constructor(Builder *builder, Call *call, UNUSED int parameter) {
    Node *has_finalizer =
        class_byte(builder, load_class(builder, call->arguments[0]), offsetof(Class, has_finalizer));
    if (node_is_number(has_finalizer, true)) return;
    Edge *unusual = NULL;
    if (usually(builder, test_of(IS_EQUAL, has_finalizer, builder->zero), &unusual))
        finish(builder, call, NULL);
    join(builder, unusual, NULL);
}

static void build_get_class(Builder *builder, Call *call, UNUSED int parameter) {
    finish(builder, call, load_mirror(builder, load_class(builder, call->arguments[0])));
}

static void build_identity_hash(Builder *builder, Call *call, UNUSED int parameter) {
    Node *object = call->arguments[0];
    Edge *non_null = branch(builder, test_of(IS_EQUAL, object, builder->null), 0.1F);
    finish(builder, call, builder->zero);
    if (!join(builder, non_null, NULL)) return;
    Node *mark = load(
        builder,
        (Address){.base = object, .offset = offsetof(Object, mark), .alias = ALIAS_ANY, .kind = KIND_INT});
    Node *hash = binary(builder, IR_USHR, mark, int_constant(builder, MARK_HASH_SHIFT));
    Edge *unhashed = branch(builder, test_of(IS_NOT_EQUAL, hash, builder->zero), LIKELY_PROBABILITY);
    finish(builder, call, hash);
    if (join(builder, unhashed, NULL)) build_leaf(builder, call, LEAF_identity_hash);
}

static void build_is_instance(Builder *builder, Call *call, UNUSED int parameter) {
    finish(builder, call,
           test_value(builder, test_of(IS_INSTANCE, call->arguments[1],
                                       load_mirrored_class(builder, call->arguments[0]))));
}

static void build_cast(Builder *builder, Call *call, UNUSED int parameter) {
    Edge *unusual = NULL;
    if (usually(builder,
                test_of(IS_CASTABLE, call->arguments[1], load_mirrored_class(builder, call->arguments[0])),
                &unusual))
        finish(builder, call, call->arguments[1]);
    join(builder, unusual, NULL);
}

static void build_is_assignable(Builder *builder, Call *call, UNUSED int parameter) {
    Edge *unusual = NULL;
    if (usually_not_null(builder, call->arguments[1], &unusual))
        finish(builder, call,
               test_value(builder, test_of(IS_SUBCLASS, load_mirrored_class(builder, call->arguments[1]),
                                           load_mirrored_class(builder, call->arguments[0]))));
    join(builder, unusual, NULL);
}

static void build_class_flag(Builder *builder, Call *call, int offset) {
    Node *flag = class_byte(builder, load_mirrored_class(builder, call->arguments[0]), (size_t)offset);
    finish(builder, call, test_value(builder, test_of(IS_NOT_EQUAL, flag, builder->zero)));
}

static void build_superclass(Builder *builder, Call *call, UNUSED int parameter) {
    Node *type = load_mirrored_class(builder, call->arguments[0]), *super;
    const Class *known = node_pointer(type);
    if (known) {
        super = pointer_constant(builder, class_is_interface(known) ? NULL : known->super);
    } else {
        Node *access = load_immutable(builder, KIND_CHAR, type, offsetof(Class, access));
        super = select_value(builder, test_of(IS_DISJOINT, access, int_constant(builder, ACC_INTERFACE)),
                             load_immutable(builder, KIND_INT, type, offsetof(Class, super)), builder->zero);
    }
    Edge *none = branch(builder, test_of(IS_NOT_EQUAL, super, builder->zero), 0.9F);
    if (builder->block) finish(builder, call, load_mirror(builder, super));
    if (join(builder, none, NULL)) finish(builder, call, builder->null);
}

static void build_array_length(Builder *builder, Call *call, UNUSED int parameter) {
    Node *array = call->arguments[0];
    Edge *unusual = NULL;
    if (usually_not_null(builder, array, &unusual) &&
        usually(builder,
                test_of(IS_GREATER_EQUAL,
                        class_byte(builder, load_class(builder, array), offsetof(Class, layout)),
                        int_constant(builder, LAYOUT_REFERENCE_ARRAY)),
                &unusual))
        // Not load_length: that may move above a test which says nothing of the object's type.
        finish(builder, call,
               load(builder,
                    (Address){
                        .base = array, .offset = ARRAY_LENGTH_OFFSET, .alias = ALIAS_ANY, .kind = KIND_INT}));
    join(builder, unusual, NULL);
}

static void build_new_array(Builder *builder, Call *call, UNUSED int parameter) {
    Edge *unusual = NULL;
    if (usually_not_null(builder, call->arguments[0], &unusual)) {
        Node *component = load_mirrored_class(builder, call->arguments[0]);
        const Class *known = node_is_constant(component)
                                 ? query_array_class(builder->compilation, node_pointer(component))
                                 : NULL;
        Node *type = known ? pointer_constant(builder, known)
                           : load(builder, (Address){.base = component,
                                                     .offset = offsetof(Class, array_class),
                                                     .alias = ALIAS_ANY,
                                                     .kind = KIND_INT});
        if (usually(builder, test_of(IS_NOT_EQUAL, type, builder->zero), &unusual) &&
            usually(builder, test_of(IS_GREATER_EQUAL, call->arguments[1], builder->zero), &unusual))
            finish(builder, call, allocate_array(builder, type, call->arguments[1]));
    }
    join(builder, unusual, NULL);
}

static void build_allocate_instance(Builder *builder, Call *call, UNUSED int parameter) {
    if (!node_object(call->arguments[1])) return;
    Node *type = load_mirrored_class(builder, call->arguments[1]);
    const Class *known = node_pointer(type);
    if (known && known->shape && known->allocation_size != SLOW_ALLOCATION_SIZE)
        finish(builder, call, allocate(builder, type));
}

static void build_referent(Builder *builder, Call *call, int only_compares) {
    Address address = {.base = call->arguments[0],
                       .offset = (int32_t)OFFSET_OF(Reference, referent),
                       .alias = ALIAS_ANY,
                       .kind = KIND_REFERENCE};
    // In this order, since another thread may clear the reference between the two.
    if (!only_compares) append_node(builder, access_node(builder, IR_KEEP_REFERENT, KIND_VOID, address, 2));
    Node *referent = load(builder, address);
    finish(builder, call,
           only_compares ? test_value(builder, test_of(IS_EQUAL, referent, call->arguments[1])) : referent);
}

// Known when the method that asks has been inlined into its caller.
static void build_caller_class(Builder *builder, Call *call, UNUSED int parameter) {
    const Frame *frame = builder->frame;
    if (!(frame->body->method->hints & HINT_CALLER_SENSITIVE)) return;
    do frame = frame->caller;
    while (frame && method_is_reflection_plumbing(frame->body->method));
    if (frame) finish(builder, call, object_constant(builder, frame->holder->mirror));
}

// Each copy of a Method asks this at its first call.
static void build_is_caller_sensitive(Builder *builder, Call *call, UNUSED int parameter) {
    Node *method = call->arguments[0];
    if (!known_classes[KNOWN_ReflectMethod] || !check_not_null(builder, method)) return;
    Address field = {.base = method,
                     .offset = (int32_t)OFFSET_OF(ReflectMethod, clazz),
                     .alias = ALIAS_ANY,
                     .kind = KIND_REFERENCE};
    Node *holder = load_mirrored_class(builder, load(builder, field));
    field.offset = (int32_t)OFFSET_OF(ReflectMethod, slot);
    field.kind = KIND_INT;
    Node *hints =
        load(builder, (Address){.base = load_immutable(builder, KIND_LONG, holder, offsetof(Class, methods)),
                                .index = binary(builder, IR_MUL, load(builder, field),
                                                int_constant(builder, sizeof(Method))),
                                .offset = offsetof(Method, hints),
                                .alias = ALIAS_ANY,
                                .kind = KIND_CHAR});
    finish(builder, call,
           test_value(builder, test_of(IS_OVERLAPPING, hints, int_constant(builder, HINT_CALLER_SENSITIVE))));
}

// --- Threads and hints

static Address thread_field(Builder *builder, int offset, Kind kind) {
    // They change only in calls and in build_set_thread_field, as a field would.
    return (Address){
        .base = thread_address(builder), .offset = offset, .alias = ALIAS_FIRST_FIELD, .kind = kind};
}

static void build_thread_field(Builder *builder, Call *call, int offset) {
    Node *value = load(builder, thread_field(builder, offset, KIND_REFERENCE));
    if (offset != offsetof(Thread, scoped_value_cache)) value->flags |= NODE_NON_NULL;
    finish(builder, call, value);
}

// As an int, since a root needs no barrier.
static void build_set_thread_field(Builder *builder, Call *call, int offset) {
    store(builder, thread_field(builder, offset, KIND_INT), call->arguments[call->slot_count - 1]);
    finish(builder, call, NULL);
}

// Continuation.pin and unpin. A count that would wrap around is left to the method, which throws.
static void build_change_pin_count(Builder *builder, Call *call, int change) {
    Node *entry = load(builder, thread_field(builder, offsetof(Thread, continuation), KIND_LONG));
    Edge *mounted = branch(builder, test_of(IS_EQUAL, entry, constant(builder, KIND_LONG, 0)), 0.5F);
    finish(builder, call, NULL);
    if (!join(builder, mounted, NULL)) return;
    Address address = {.base = entry,
                       .offset = offsetof(ContinuationEntry, pin_count),
                       .alias = ALIAS_ANY,
                       .kind = KIND_INT};
    Node *count = load(builder, address);
    Edge *unusual = NULL;
    if (usually(builder, test_of(IS_NOT_EQUAL, count, int_constant(builder, change > 0 ? -1 : 0)),
                &unusual)) {
        store(builder, address, binary(builder, IR_ADD, count, int_constant(builder, change)));
        finish(builder, call, NULL);
    }
    join(builder, unusual, NULL);
}

static void build_nothing(Builder *builder, Call *call, UNUSED int parameter) { finish(builder, call, NULL); }

static void build_notification(Builder *builder, Call *call, int parameter) {
    if (!options.is_debuggable) build_nothing(builder, call, parameter);
}

static void build_fence(Builder *builder, Call *call, int kind) {
    fence(builder, kind);
    finish(builder, call, NULL);
}

static void build_hint(Builder *builder, Call *call, int operation) {
    append(builder, operation, KIND_VOID, call->slot_count ? call->arguments[0] : NULL, NULL);
    finish(builder, call, NULL);
}

static void build_is_constant(Builder *builder, Call *call, UNUSED int parameter) {
    finish(builder, call, int_constant(builder, call->arguments[0]->operation == IR_OBJECT));
}

static void build_first_argument(Builder *builder, Call *call, UNUSED int parameter) {
    finish(builder, call, call->arguments[0]);
}

// clang-format off
const Intrinsic object_intrinsics[] = {
    {LANG("Object"), "<init>", "", build_object_constructor, 0},
    {LANG("Object"), "getClass", "", build_get_class, 0},
    {LANG("Object"), "hashCode", "", build_identity_hash, 0},
    {LANG("Class"), "isInstance", "", build_is_instance, 0},
    {LANG("Class"), "cast", "", build_cast, 0},
    {LANG("Class"), "isAssignableFrom", "", build_is_assignable, 0},
    {LANG("Class"), "getSuperclass", "", build_superclass, 0},
    {LANG("Class"), "isHidden", "", build_class_flag, offsetof(Class, is_hidden)},
    {LANG("System"), "currentTimeMillis", "", build_leaf, LEAF_epoch_millis},
    {LANG("System"), "identityHashCode", "", build_identity_hash, 0},
    {LANG("System"), "nanoTime", "", build_leaf, LEAF_nano_time},
    {LANG("Thread"), "currentThread", "", build_thread_field, offsetof(Thread, current)},
    {LANG("Thread"), "currentCarrierThread", "", build_thread_field, offsetof(Thread, object)},
    {LANG("Thread"), "scopedValueCache", "", build_thread_field, offsetof(Thread, scoped_value_cache)},
    {LANG("Thread"), "setCurrentThread", "", build_set_thread_field, offsetof(Thread, current)},
    {LANG("Thread"), "setScopedValueCache", "", build_set_thread_field, offsetof(Thread, scoped_value_cache)},
    {LANG("Thread"), "ensureMaterializedForStackWalk", "", build_nothing, 0},
    {LANG("VirtualThread"), "notifyJvmtiStart", "", build_notification, 0},
    {LANG("VirtualThread"), "notifyJvmtiEnd", "", build_notification, 0},
    {LANG("VirtualThread"), "notifyJvmtiMount", "", build_notification, 0},
    {LANG("VirtualThread"), "notifyJvmtiUnmount", "", build_notification, 0},
    {LANG("VirtualThread"), "notifyJvmtiDisableSuspend", "", build_notification, 0},
    {LANG("Thread"), "onSpinWait", "", build_hint, IR_SPIN},
    {LANG("ref/Reference"), "get", "", build_referent, false},
    {LANG("ref/Reference"), "refersTo0", "", build_referent, true},
    {LANG("ref/PhantomReference"), "refersTo0", "", build_referent, true},
    {LANG("ref/Reference"), "reachabilityFence", "", build_hint, IR_KEEP_ALIVE},
    {LANG("reflect/Array"), "getLength", "", build_array_length, 0},
    {LANG("reflect/Array"), "newArray", "", build_new_array, 0},
    {LANG("invoke/MethodHandleImpl"), "isCompileConstant", "", build_is_constant, 0},
    {LANG("invoke/MethodHandleImpl"), "profileBoolean", "", build_first_argument, 0},

    {"jdk/internal/reflect/Reflection", "getCallerClass", "", build_caller_class, 0},
    {"jdk/internal/reflect/Reflection", "isCallerSensitive", "", build_is_caller_sensitive, 0},
    {"jdk/internal/vm/Continuation", "pin", "", build_change_pin_count, 1},
    {"jdk/internal/vm/Continuation", "unpin", "", build_change_pin_count, -1},
    {UNSAFE, "allocateInstance", "", build_allocate_instance, 0},
    {UNSAFE, "fullFence", "", build_fence, FENCE_FULL},
    {UNSAFE, "loadFence", "", build_fence, FENCE_ORDER},
    {UNSAFE, "storeFence", "", build_fence, FENCE_ORDER},
    {UNSAFE, "storeStoreFence", "", build_fence, FENCE_ORDER},
    {0},
};
// clang-format on
