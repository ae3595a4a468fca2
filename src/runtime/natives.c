// Finding what implements a native method.
#include "runtime/natives.h"

#include "base/events.h"
#include "loader/invoke.h"
#include "objects/strings.h"
#include "runtime/jni_bridge.h"
#include "runtime/jni_names.h"
#include "runtime/local_references.h"
#include "runtime/native_caller.h"
#include "thread/throw.h"
#include "thread/upcall.h"

#include <dlfcn.h>

void *java_library;
void *(*_Atomic native_find_in_agents)(const char *name);

// Prefixes

const char *const *_Atomic native_prefixes;

// The name that its implementation knows the method by.
static Text unwrapped_name(const Method *method) {
    const char *const *prefixes = native_prefixes;
    Text name = method_name(method);
    if (LIKELY(!prefixes) || !(method->access & ACC_NATIVE)) return name;
    size_t count = 0;
    while (prefixes[count]) count++;
    while (count-- > 0)
        if (text_starts_with(name, text_of(prefixes[count])))
            name = text_slice(name, strlen(prefixes[count]), name.length);
    const Method *wrapper = class_find_method(method->holder, name, method_descriptor(method));
    return wrapper && !(wrapper->access & ACC_NATIVE) ? name : method_name(method);
}

Method *native_behind_wrapper(Method *method) {
    const Class *holder = method->holder;
    if (!native_prefixes || method->access & ACC_NATIVE) return method;
    for (Method *each = holder->methods; each < holder->methods + holder->method_count; each++)
        if (each->access & ACC_NATIVE && text_equal(method_descriptor(each), method_descriptor(method)) &&
            text_equal(unwrapped_name(each), method_name(method)))
            return each;
    return method;
}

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
    // An agent's code counts, but for Object's constructor.
    if (!group || (method->body && !body_is_original(method->body) && !method->is_initializer)) return NULL;
    Text name = unwrapped_name(method), descriptor = method_descriptor(method);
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

// Entries of JNI methods, one for each pattern of arguments and result

typedef struct {
    const char *pattern;
    CodeAddress code;
} SharedEntry;

static Mutex entries_lock;
static Table entries;
static Arena entries_arena;

static bool entry_has_pattern(const void *entry, const void *pattern) {
    return strcmp(((const SharedEntry *)entry)->pattern, pattern) == 0;
}

static CodeAddress generate_entry(const Method *method) {
    SCOPED_ARENA(arena);
    Assembler code = {.arena = &arena};
    NativeCall call = native_call_of_method(&arena, method);
    emit_downcall(&code, &call);
    return code_install_permanent(CODE_INTERPRETER, "JNI call", code.bytes, code.size);
}

CodeAddress native_entry(const Method *method) {
    char pattern[ARGUMENT_SLOT_LIMIT + 4], *end = pattern;
    *end++ = method_is_static(method) ? 'C' : 'L';
    for (Text type = {0}; descriptor_next_parameter(method_descriptor(method), &type);)
        *end++ = kind_info[kind_on_stack(descriptor_kind(type))].letter;
    *end++ = method->access & ACC_SYNCHRONIZED ? '!' : ':';
    *end++ = kind_info[method->result_kind].letter;
    *end = '\0';

    uint32_t hash = text_hash(text_of(pattern));
    mutex_lock(&entries_lock);
    SharedEntry *entry = table_find(&entries, hash, entry_has_pattern, pattern);
    if (!entry) {
        entry = ARENA_NEW(&entries_arena, SharedEntry, 1);
        *entry = (SharedEntry){arena_copy_text(&entries_arena, text_of(pattern)), generate_entry(method)};
        table_insert(&entries, hash, entry);
    }
    mutex_unlock(&entries_lock);
    return entry->code;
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
    if (exception_pending(thread)) return NULL;
    return address.bits || !native_find_in_agents ? (void *)address.bits : native_find_in_agents(name);
}

static void *bind_by_name(Thread *thread, MethodBody *body) {
    SCOPED_ARENA(arena);
    const Method *method = body->method;
    const Text descriptors[] = {{0}, method_descriptor(method)};
    for (size_t i = 0; i < COUNT_OF(descriptors); i++) {
        const char *name =
            jni_function_name(&arena, method->holder->name, unwrapped_name(method), descriptors[i]);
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

Value native_bind(Thread *thread, UNUSED Value first, UNUSED Value second) {
    return (Value){.bits = (uintptr_t)bind_by_name(thread, ((InterpretedFrame *)thread->java_sp)->body)};
}

void native_finish_call(Thread *thread, Ref *result) {
    safepoint_poll(thread);
    local_frames_release(thread);
    // The result may be a weak global reference. With an exception pending, it may be anything.
    if (result && !exception_pending(thread)) heap_load_weak(result);
}

Value native_report_beginning(Thread *thread, UNUSED Value first, UNUSED Value second) {
    EVENT(NativeStepped, thread, .result = NULL);
    return NO_VALUE;
}

Value native_report_end(Thread *thread, Value result, UNUSED Value second) {
    bool is_reference = builtin_method(thread)->result_kind == KIND_REFERENCE;
    Handle object = handle_new(thread, is_reference ? value_get_object(result) : NULL);
    EVENT(NativeStepped, thread, &result);
    return is_reference ? value_object(handle_get(object)) : result;
}

bool native_is_built_in(const Method *method) { return find_builtin(method) != NULL; }

BuiltinFunction *native_builtin(const Method *method) {
    BuiltinFunction *builtin = method->linker == LINKER_NONE ? find_builtin(method) : NULL;
    if (builtin) EVENT(NativeBound, .method = method, .how = "built in");
    return builtin;
}
