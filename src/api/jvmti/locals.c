// Reading and setting local variables. A compiled frame's own values may be constants, or shared between
// locals, so a change waits in the thread's record until the frame has been rebuilt for the interpreter.
#include "api/jvmti/debugger.h"

#include "loader/loader.h"

#include <stdlib.h>

// A loader that has never been asked for the class cannot be now, in the pause; so then the name decides.
static bool is_named_subtype(const Class *type, Loader *loader, Text descriptor) {
    Text name = descriptor_class_name(descriptor);
    const Class *wanted = loader_find_loaded(loader, name);
    if (wanted) return class_is_subtype(type, wanted);
    Text component = {descriptor.bytes + 1, descriptor.length - 1};
    if (descriptor.bytes[0] == '[' && descriptor_kind(component) == KIND_REFERENCE)
        return type->element_kind == KIND_REFERENCE && class_is_array(type) &&
               is_named_subtype(type->component, loader, component);
    for (uint32_t position = 0; (wanted = class_next_secondary(type, &position));)
        if (text_equal(wanted->name, name)) return true;
    while (type && !text_equal(type->name, name)) type = type->super;
    return type != NULL;
}

bool fits_declaration(const Method *method, Text descriptor, Value reference) {
    return !reference.bits ||
           is_named_subtype(object_class(value_get_object(reference)), method->holder->loader, descriptor);
}

// As on HotSpot, any object will do where the class file does not describe its variables.
static bool fits_local(const StackWalk *walk, jint slot, Value reference) {
    const MethodBody *body = walk->body;
    jlocation location = location_of(body, walk->bci);
    LocalVariables variables = bytecode_locals(body->shape, &body->bytecode);
    for (LocalVariable each; bytecode_next_local(&variables, &each);)
        if (each.slot == slot && location >= each.start && location < each.end)
            return fits_declaration(body->method, each.descriptor, reference);
    return true;
}

static jvmtiError check_local(const StackWalk *walk, jint slot, Kind kind) {
    const MethodBody *body = walk->body;
    REQUIRE(frame_runs_bytecode(walk), OPAQUE_FRAME);
    REQUIRE(slot >= 0 && slot + kind_info[kind].slots <= body->bytecode.max_locals, INVALID_SLOT);
    SCOPED_ARENA(arena);
    uint8_t *kinds = ARENA_NEW(&arena, uint8_t, body->frame_size / sizeof(Value));
    slot_kinds_at(slot_kinds_of_body(&arena, body), walk->bci, kinds);
    REQUIRE(kinds[slot] != KIND_NONE, INVALID_SLOT);
    return kinds[slot] == kind ? JVMTI_ERROR_NONE : JVMTI_ERROR_TYPE_MISMATCH;
}

// Under jvmti_lock.
static LocalChange *find_change(const Object *object, const StackWalk *walk, jint slot) {
    const ThreadRecord *record = record_find(object);
    LocalChange *change = record ? record->local_changes : NULL;
    int height = change ? frame_height(walk) : 0;
    while (change && (change->height != height || change->slot != slot)) change = change->next;
    return change;
}

static Value read_local(const Object *object, const StackWalk *walk, jint slot) {
    if (walk->chunk) chunk_write_references(walk->chunk, chunk_frames(walk->chunk));
    mutex_lock(&jvmti_lock);
    const LocalChange *change = find_change(object, walk, slot);
    Value value = change ? value_kept(change->value) : stack_local(walk, slot);
    mutex_unlock(&jvmti_lock);
    return value;
}

static jvmtiError get_local(jvmtiEnv *jvmti, jthread subject, jint depth, jint slot, Kind kind,
                            void *result) {
    ENTER(LIVE);
    NEED(can_access_local_variables);
    INSPECT_FRAME(subject, depth);
    REQUIRE(result, NULL_POINTER);
    TRY(check_local(&walk, slot, kind));
    Value value = read_local(object, &walk, slot);
    if (kind == KIND_REFERENCE)
        *(jobject *)result = jni_result(thread, value_get_object(value));
    else
        value_store(result, kind, value);
    return JVMTI_ERROR_NONE;
}

static jvmtiError GetLocalInstance(jvmtiEnv *jvmti, jthread subject, jint depth, jobject *result) {
    ENTER(LIVE);
    NEED(can_access_local_variables);
    INSPECT_FRAME(subject, depth);
    REQUIRE(!method_is_static(walk.body->method), INVALID_SLOT);
    if (walk.body->bytecode.code && !walk.body->builtin) TRY(check_local(&walk, 0, KIND_REFERENCE));
    ANSWER(result, jni_result(thread, value_get_object(read_local(object, &walk, 0))));
}

static void change_later(const Object *object, const StackWalk *walk, jint slot, KeptValue value) {
    frame_leave_compiled_code(walk);
    mutex_lock(&jvmti_lock);
    LocalChange *change = find_change(object, walk, slot);
    if (!change) {
        ThreadRecord *record = record_of(object);
        change = os_allocate(sizeof *change);
        *change = (LocalChange){frame_height(walk), slot, .next = record->local_changes};
        record->local_changes = change;
    }
    value_take(&change->value);
    change->value = value;
    mutex_unlock(&jvmti_lock);
}

static jvmtiError set_local(jvmtiEnv *jvmti, jthread subject, jint depth, jint slot, Kind kind,
                            jvalue given) {
    ENTER(LIVE);
    NEED(can_access_local_variables);
    INSPECT_FRAME(subject, depth);
    TRY(check_local(&walk, slot, kind));
    REQUIRE(!walk.chunk, OPAQUE_FRAME);
    Value value = kind == KIND_REFERENCE ? value_object(jni_object(given.l)) : value_load(&given, kind);
    REQUIRE(kind != KIND_REFERENCE || fits_local(&walk, slot, value), TYPE_MISMATCH);
    if (walk.site)
        change_later(object, &walk, slot, value_keep(value, kind));
    else
        ((InterpretedFrame *)walk.sp)->slots[slot] = value;
    return JVMTI_ERROR_NONE;
}

void locals_apply_changes(Thread *thread) {
    const Object *object = ref_decode(thread->current);
    mutex_lock(&jvmti_lock);
    ThreadRecord *record = record_find(object);
    int height = record && record->local_changes ? frames_count(stack_walk(thread)) : 0;
    const char *frames = thread->transfer.frames;
    for (const char *cursor = frames; height > 0 && cursor < frames + thread->transfer.frames_size;
         height--) {
        InterpretedFrame *frame = (InterpretedFrame *)cursor;
        for (LocalChange **link = &record->local_changes, *change; (change = *link);) {
            if (change->height != height) {
                link = &change->next;
                continue;
            }
            frame->slots[change->slot] = value_take(&change->value);
            *link = change->next;
            free(change);
        }
        cursor += frame->body->frame_size + sizeof(CodeAddress);
    }
    record_tidy(object, false);
    mutex_unlock(&jvmti_lock);
}

#define AS_FUNCTIONS(Name, Type, kind, member)                                                              \
    static jvmtiError GetLocal##Name(jvmtiEnv *jvmti, jthread subject, jint depth, jint slot,               \
                                     Type *result) {                                                        \
        return get_local(jvmti, subject, depth, slot, kind, result);                                        \
    }                                                                                                       \
    static jvmtiError SetLocal##Name(jvmtiEnv *jvmti, jthread subject, jint depth, jint slot, Type value) { \
        return set_local(jvmti, subject, depth, slot, kind, (jvalue){.member = value});                     \
    }
SLOT_TYPES(AS_FUNCTIONS)
#undef AS_FUNCTIONS

void locals_provide(jvmtiInterface_1 *table) {
#define AS_ENTRIES(Name, Type, kind, member) \
    PROVIDE(GetLocal##Name);                 \
    PROVIDE(SetLocal##Name);
    SLOT_TYPES(AS_ENTRIES)
#undef AS_ENTRIES
    PROVIDE(GetLocalInstance);
}
