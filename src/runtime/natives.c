// Finding and calling what implements a native method. To the interpreter a JNI call is one more built-in.
#include "runtime/natives.h"

#include "base/events.h"
#include "base/options.h"
#include "loader/invoke.h"
#include "objects/strings.h"
#include "runtime/jni_names.h"
#include "runtime/local_references.h"
#include "runtime/monitor.h"
#include "runtime/native_caller.h"
#include "thread/throw.h"
#include "thread/upcall.h"

#include <dlfcn.h>

void *java_library;

// Built-ins

typedef struct BuiltinGroup {
    Text class_name;
    const Builtin *builtins;
    size_t count;
    struct BuiltinGroup *next; // of the same class
} BuiltinGroup;

// Filled before a second thread runs.
static Table builtin_groups;
static Arena builtin_arena;

static bool group_is_for(const void *group, const void *class_name) {
    return text_equal(((const BuiltinGroup *)group)->class_name, *(const Text *)class_name);
}

void natives_add_builtins(const char *class_name, const Builtin *builtins, size_t count) {
    BuiltinGroup *group = ARENA_NEW(&builtin_arena, BuiltinGroup, 1);
    *group = (BuiltinGroup){text_of(class_name), builtins, count, NULL};
    uint32_t hash = text_hash(group->class_name);
    BuiltinGroup *first = table_find(&builtin_groups, hash, group_is_for, &group->class_name);
    if (first) {
        group->next = first->next;
        first->next = group;
    } else {
        table_insert(&builtin_groups, hash, group);
    }
}

static bool spells(const char *string, Text text) {
    return string[0] == text.bytes[0] && text_equal(text_of(string), text);
}

static BuiltinFunction *find_builtin(const Method *method) {
    const Class *holder = method->holder;
    if (holder->loader != boot_loader || method->is_twin) return NULL;
    Text declared = holder->is_hidden ? shape_text(holder->shape, holder->shape->this_class) : holder->name;
    uint32_t hash = holder->is_hidden ? text_hash(declared) : holder->hash;
    const BuiltinGroup *group = table_find(&builtin_groups, hash, group_is_for, &declared);
    if (!group) return NULL;
    Text name = method_name(method), descriptor = method_descriptor(method);
    for (; group; group = group->next)
        for (const Builtin *each = group->builtins; each < group->builtins + group->count; each++)
            if ((each->descriptor || method->access & ACC_NATIVE) &&
                (!each->name || spells(each->name, name)) &&
                (!each->descriptor || spells(each->descriptor, descriptor)))
                return each->function;
    return NULL;
}

// A Method has one entry word, so the bytecode needs a Method of its own. Stack traces show only that one.
static Method *create_twin(Method *method) {
    Method *twin = metaspace_allocate(&boot_loader->realm.metaspace, sizeof *twin);
    *twin = *method;
    twin->entry = method_first_entry;
    twin->body = NULL;
    twin->hints = method->shape->hints;
    twin->is_twin = true;
    method->hints |= HINT_HIDDEN;
    return twin;
}

Value builtin_run_bytecode(Thread *thread, Value *arguments) {
    MethodBody *body = ((InterpretedFrame *)thread->java_sp)->body;
    if (!body->twin) body->twin = create_twin(body->method);
    return upcall(thread, body->twin, arguments);
}

// Callers, one for each pattern of arguments

typedef struct {
    const char *pattern;
    CodeAddress code;
} SharedCaller;

static Mutex callers_lock;
static Table callers;
static Arena callers_arena;

static char pattern_letter(Text type) { return kind_info[kind_on_stack(descriptor_kind(type))].letter; }

static bool caller_has_pattern(const void *caller, const void *pattern) {
    return strcmp(((const SharedCaller *)caller)->pattern, pattern) == 0;
}

NativeCaller *native_caller_for(const Method *method) {
    char pattern[ARGUMENT_SLOT_LIMIT + 3], *end = pattern;
    *end++ = method_is_static(method) ? 'C' : 'L';
    Text descriptor = method_descriptor(method);
    for (Text type = {0}; descriptor_next_parameter(descriptor, &type);) *end++ = pattern_letter(type);
    *end++ = method->result_kind == KIND_FLOAT || method->result_kind == KIND_DOUBLE ? 'F' : 'I';
    *end = '\0';

    uint32_t hash = text_hash(text_of(pattern));
    mutex_lock(&callers_lock);
    SharedCaller *caller = table_find(&callers, hash, caller_has_pattern, pattern);
    if (!caller) {
        caller = ARENA_NEW(&callers_arena, SharedCaller, 1);
        caller->pattern = arena_copy_text(&callers_arena, text_of(pattern));
        caller->code = native_caller_generate(pattern);
        table_insert(&callers, hash, caller);
    }
    mutex_unlock(&callers_lock);
    return (NativeCaller *)caller->code;
}

// Binding

void native_register(Method *method, void *function) {
    method_body(method)->native_function = function;
    if (function) EVENT(NativeBound, .method = method, .how = "registered");
}

static void *find_function(Thread *thread, const Method *method, const char *name) {
    const Class *holder = method->holder;
    void *function = holder->loader == boot_loader ? dlsym(java_library, name) : NULL;
    if (function) return function;
    HANDLE_SCOPE(thread);
    Handle entry_name = handle_new(thread, string_new(thread, text_of(name)));
    if (exception_pending(thread)) return NULL;
    Handle java_name = handle_new(thread, string_new(thread, method_name(method)));
    if (exception_pending(thread)) return NULL;
    Value address =
        invoke_static(thread, KNOWN_ClassLoader, "findNative",
                      "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J",
                      (Handle){holder->loader->object}, class_mirror_handle(holder), entry_name, java_name);
    return exception_pending(thread) ? NULL : (void *)address.bits;
}

static __attribute__((cold)) void *bind_by_name(Thread *thread, MethodBody *body) {
    SCOPED_ARENA(arena);
    const Method *method = body->method;
    const Text descriptors[] = {{0}, method_descriptor(method)};
    for (size_t i = 0; i < COUNT_OF(descriptors); i++) {
        const char *name =
            jni_function_name(&arena, method->holder->name, method_name(method), descriptors[i]);
        void *function = name ? find_function(thread, method, name) : NULL;
        if (exception_pending(thread)) return NULL;
        if (!function) continue;
        EVENT(NativeBound, .method = method, .how = "by name");
        // A function that was registered meanwhile wins.
        void *registered = NULL;
        return atomic_compare_exchange_strong(&body->native_function, &registered, function) ? function
                                                                                             : registered;
    }
    throw_new(thread, KNOWN_UnsatisfiedLinkError, "'%s'", method_external_name(&arena, method));
    return NULL;
}

// Calling

static Value result_from_native(Thread *thread, Kind kind, uint64_t bits) {
    switch (kind) {
    case KIND_BOOLEAN: return value_int((uint8_t)bits != 0);
    case KIND_BYTE: return value_int((int8_t)bits);
    case KIND_CHAR: return value_int((uint16_t)bits);
    case KIND_SHORT: return value_int((int16_t)bits);
    case KIND_INT:
    case KIND_FLOAT: return value_int((int32_t)bits);
    // With an exception pending, a function may return anything.
    case KIND_REFERENCE:
        return exception_pending(thread) ? NO_VALUE : value_object(jni_object((jobject)bits));
    default: return (Value){.bits = bits};
    }
}

static Value call_through_jni(Thread *thread, Value *arguments) {
    MethodBody *body = ((InterpretedFrame *)thread->java_sp)->body;
    const Method *method = body->method;
    void *function = body->native_function;
    if (UNLIKELY(!function) && !(function = bind_by_name(thread, body))) return NO_VALUE;
    if (UNLIKELY(!body->native_caller))
        body->native_caller =
            (CodeAddress)(options.check_jni ? jni_checking_caller : native_caller_for(method));
    jclass holder = method_is_static(method) ? jni_local_class(thread, method->holder) : NULL;
    thread_become_safe(thread);
    uint64_t bits =
        ((NativeCaller *)body->native_caller)(jni_environment(thread), holder, arguments, function);
    thread_become_running(thread);
    if (UNLIKELY(thread->local_frame)) local_frames_release(thread);
    return result_from_native(thread, method->result_kind, bits);
}

static Value call_synchronized_through_jni(Thread *thread, Value *arguments) {
    InterpretedFrame *frame = (InterpretedFrame *)thread->java_sp;
    const Method *method = frame->body->method;
    Object *object = method_is_static(method) ? class_mirror(method->holder) : value_get_object(arguments[0]);
    Handle lock = handle_new(thread, object);
    monitor_enter(thread, lock);
    frame->lock = *lock.slot;
    Value result = call_through_jni(thread, arguments);
    if (exception_pending(thread)) return NO_VALUE; // unwinding unlocks the frame

    bool is_reference = method->result_kind == KIND_REFERENCE;
    Handle kept = handle_new(thread, is_reference ? value_get_object(result) : NULL);
    frame->lock = (Ref){0};
    monitor_exit(thread, lock);
    return is_reference ? value_object(handle_get(kept)) : result;
}

static Value refuse_foreign_call(Thread *thread, UNUSED Value *arguments) {
    throw_new(thread, KNOWN_UnsupportedOperationException, "Carafe does not support foreign calls");
    return NO_VALUE;
}

bool native_is_built_in(const Method *method) { return find_builtin(method) != NULL; }

BuiltinFunction *native_implementation(const Method *method) {
    if (method->linker != LINKER_NONE) return method->linker == LINKER_TO_NATIVE ? refuse_foreign_call : NULL;
    BuiltinFunction *builtin = find_builtin(method);
    if (builtin) EVENT(NativeBound, .method = method, .how = "built in");
    if (builtin || !(method->access & ACC_NATIVE)) return builtin;
    return method->access & ACC_SYNCHRONIZED ? call_synchronized_through_jni : call_through_jni;
}
