// Initializing a class. The steps are those of JVMS 5.5. One lock and condition serve all classes: the lock
// is held only to change a state, and threads seldom wait.
#include "base/events.h"
#include "gc/barrier.h"
#include "loader/fingerprint.h"
#include "loader/image.h"
#include "loader/private.h"
#include "objects/strings.h"
#include "thread/safepoint.h"
#include "thread/upcall.h"

static BlockingLock lock;
static BlockingCondition state_changed;

// Steps 1 to 6. Returns the state that it found; CLASS_LINKED means that this thread has claimed the class.
static ClassState claim(Thread *thread, Class *type) {
    blocking_lock(thread, &lock);
    thread->awaited_class = type->state == CLASS_INITIALIZING ? type : NULL;
    while (type->state == CLASS_INITIALIZING) blocking_wait(thread, &state_changed, &lock);
    thread->awaited_class = NULL;
    ClassState state = type->state;
    if (state == CLASS_LINKED) {
        type->initializer = thread;
        type->state = CLASS_INITIALIZING;
    }
    blocking_unlock(&lock);
    return state;
}

static bool needs_only_memory(const Class *type) {
    return !(type->access & (ACC_ABSTRACT | ACC_INTERFACE)) && type->layout != LAYOUT_MIRROR;
}

// Steps 10 and 12.
static void finish(Thread *thread, Class *type, bool succeeded) {
    blocking_lock(thread, &lock);
    type->initialized_at = ++class_clock;
    type->state = succeeded ? CLASS_INITIALIZED : CLASS_FAILED;
    type->initializer = NULL;
    if (succeeded && needs_only_memory(type)) type->allocation_size = type->instance_size;
    blocking_notify_all(&state_changed);
    blocking_unlock(&lock);
    EVENT(ClassInitialized, .type = type, .failed = !succeeded);
}

// Step 6 (JVMS 4.7.2).
static bool assign_constant_values(Thread *thread, Class *type) {
    for (const Field *field = type->fields; field < type->fields + type->field_count; field++) {
        int index = field->shape->constant_value;
        if (!index) continue;
        if (field->kind == KIND_REFERENCE) {
            Object *string = string_intern_text(thread, shape_text(type->shape, index));
            if (!string) return false;
            object_set_reference(class_mirror(type), field->offset, string);
        } else {
            Value value = {.bits = shape_number(type->shape, index)};
            value_store((char *)class_mirror(type) + field->offset, field->kind, value);
        }
    }
    return true;
}

bool declares_concrete_instance_method(const Class *interface) {
    for (int number = 0; number < interface->method_count; number++)
        if (!(interface->methods[number].access & (ACC_ABSTRACT | ACC_STATIC))) return true;
    return false;
}

static bool is_awaited(const Thread *thread, const Class *interface) {
    return !class_is_initialized(interface) && interface->initializer != thread &&
           declares_concrete_instance_method(interface);
}

// Entering only where there is work keeps the walk short where many paths lead to one interface.
static bool has_awaited_interface(const Thread *thread, const Class *type) {
    const Class *each;
    for (uint32_t position = 0; (each = class_next_secondary(type, &position));)
        if (is_awaited(thread, each)) return true;
    return false;
}

// Step 7.
static bool initialize_superinterfaces(Thread *thread, const Class *type) {
    for (int number = 0; number < type->interface_count; number++) {
        Class *interface = type->interfaces[number];
        if (!has_awaited_interface(thread, interface)) continue;
        if (!recursion_has_room(thread) || !initialize_superinterfaces(thread, interface)) return false;
        if (is_awaited(thread, interface) && !class_initialize(thread, interface)) return false;
    }
    return true;
}

static bool initialize_supertypes(Thread *thread, const Class *type) {
    if (class_is_interface(type) || !type->super) return true;
    return class_initialize(thread, type->super) && initialize_superinterfaces(thread, type);
}

// The initializers of these two classes of the library need each other, and fail unless ConstantDescs starts.
// On HotSpot the first lambda sees to that, but here a lambda is linked without them.
static bool enter_library_cycle(Thread *thread, const Class *type) {
    if (type->loader != boot_loader ||
        !text_equal(type->name, TEXT("jdk/internal/constant/PrimitiveClassDescImpl")))
        return true;
    Class *first = loader_require(thread, boot_loader, TEXT("java/lang/constant/ConstantDescs"));
    return first && class_initialize(thread, first);
}

// Step 9.
static void run_initializer(Thread *thread, const Class *type) {
    if (type->has_archived_statics) return boot_image_initialize_instantiated(thread, type);
    Method *initializer = class_find_method(type, TEXT("<clinit>"), TEXT("()V"));
    if (initializer && method_is_static(initializer)) upcall(thread, initializer, (Value[1]){0});
}

bool class_initialize_slowly(Thread *thread, Class *type) {
    if (type->initializer == thread) return true; // step 3
    if (!enter_library_cycle(thread, type)) return false;
    if (!class_link(thread, type) || !recursion_has_room(thread)) return false;
    class_await_announcement(thread, type);
    ClassState state = claim(thread, type);
    if (state == CLASS_FAILED) initialization_repeat_failure(thread, type);
    if (state != CLASS_LINKED) return state == CLASS_INITIALIZED;

    EVENT(ClassWorkBegan, WORK_INITIALIZE, type->loader, type->name);
    bool is_ready = assign_constant_values(thread, type) && initialize_supertypes(thread, type);
    if (is_ready) run_initializer(thread, type);
    bool succeeded = !exception_pending(thread);
    if (!succeeded) initialization_remember_failure(thread, type);
    EVENT(ClassWorkEnded, WORK_INITIALIZE, type, .failed = !succeeded);
    finish(thread, type, succeeded);
    if (!succeeded && is_ready && !exception_is(thread, KNOWN_Error)) // step 11
        throw_caused(thread, KNOWN_ExceptionInInitializerError, NULL);
    return succeeded;
}
