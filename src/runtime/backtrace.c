// Throwable.backtrace is a long[] of TraceFrames after one word of flags. If a frame's class could be
// unloaded, it is instead an Object[] that holds that long[] and then the anchors of the realms to keep.
#include "runtime/backtrace.h"

#include "base/options.h"
#include "loader/modules.h"
#include "objects/objects.h"
#include "objects/strings.h"
#include "thread/stack.h"

#define HIDDEN_TOP 1
#define RESERVED_DEPTH 32
#define COMMON_DEPTH 128 // frames that are gathered on the C stack before an arena is needed

static_assert(sizeof(TraceFrame) == sizeof(int64_t), "a frame is one element of a long[]");

// ---- Capturing

// Walks on from the method that `walk` is at. Returns whether a hidden frame came before the first one kept.
static bool capture(Arena *arena, StackWalk *walk, uint32_t limit, Trace *trace) {
    bool has_hidden_top = false;
    do {
        if (frames_are_hidden(walk->body->method))
            has_hidden_top |= trace->count == 0;
        else
            VECTOR_PUSH(arena, trace, (TraceFrame){narrow_pointer(walk->body), walk->bci});
    } while ((limit == 0 || trace->count < limit) && stack_next_method(walk));
    return has_hidden_top;
}

Trace trace_capture(Arena *arena, StackWalk walk, uint32_t limit) {
    Trace trace = {0};
    if (stack_next_method(&walk)) capture(arena, &walk, limit, &trace);
    return trace;
}

static bool is_method_of(const StackWalk *walk, const Class *type, Text name) {
    const Method *method = walk->body->method;
    return class_is_subtype(type, method->holder) && text_equal(method_name(method), name);
}

// The same as capture, from where an instance of `type` is being made or filled in.
static bool capture_for(Arena *arena, const Thread *thread, const Class *type, uint32_t limit, Trace *trace) {
    StackWalk walk = stack_walk(thread);
    bool has_frame = options.keep_stack_traces && stack_next_method(&walk);
    while (has_frame && is_method_of(&walk, type, TEXT("fillInStackTrace")))
        has_frame = stack_next_method(&walk);
    while (has_frame && is_method_of(&walk, type, TEXT("<init>"))) has_frame = stack_next_method(&walk);
    return has_frame && capture(arena, &walk, limit, trace);
}

// Counts the realms that may die, leaving out repeats in a row, and stores their anchors if there is a
// `keeper`.
static int32_t keep_realms(Trace trace, Object *keeper) {
    int32_t count = 0;
    const Realm *previous = NULL;
    for (uint32_t i = 0; i < trace.count; i++) {
        const Realm *realm = trace_frame_body(trace.items[i])->method->holder->realm;
        if (!realm->is_mortal || realm == previous) continue;
        previous = realm;
        count++;
        if (keeper) array_set_reference(keeper, count, ref_decode(*realm->anchor));
    }
    return count;
}

static Object *backtrace_words(const Object *backtrace) {
    bool has_keeper = object_class(backtrace) != array_classes[KIND_LONG];
    return has_keeper ? array_get_reference(backtrace, 0) : (Object *)backtrace;
}

static void write_backtrace(Object *throwable, Object *backtrace, Trace trace, bool has_hidden_top) {
    int64_t *words = ARRAY_ELEMENTS(int64_t, backtrace_words(backtrace));
    words[0] = has_hidden_top ? HIDDEN_TOP : 0;
    memcpy(words + 1, trace.items, trace.count * sizeof(TraceFrame));
    if (backtrace != backtrace_words(backtrace)) keep_realms(trace, backtrace);
    SET_KNOWN_REFERENCE(throwable, Throwable, backtrace, backtrace);
    KNOWN_FIELD(int32_t, throwable, Throwable, depth) = (int32_t)trace.count;
}

static Object *allocate_backtrace(Thread *thread, int32_t depth, int32_t realm_count) {
    Object *words = array_new(thread, array_classes[KIND_LONG], 1 + depth);
    if (!words || realm_count == 0) return words;
    HANDLE_SCOPE(thread);
    Handle kept_words = handle_new(thread, words);
    Object *keeper = array_new(thread, array_classes[KIND_REFERENCE], 1 + realm_count);
    if (keeper) array_set_reference(keeper, 0, handle_get(kept_words));
    return keeper;
}

void backtrace_fill(Thread *thread, Handle throwable) {
    SCOPED_ARENA(arena);
    TraceFrame frames[COMMON_DEPTH];
    Trace trace = {.items = frames, .capacity = COMMON_DEPTH};
    bool has_hidden_top = capture_for(&arena, thread, object_class(handle_get(throwable)),
                                      (uint32_t)options.max_stack_trace_depth, &trace);
    Object *backtrace = allocate_backtrace(thread, (int32_t)trace.count, keep_realms(trace, NULL));
    if (backtrace) {
        write_backtrace(handle_get(throwable), backtrace, trace, has_hidden_top);
        return;
    }
    exception_take(thread);
    SET_KNOWN_REFERENCE(handle_get(throwable), Throwable, backtrace, NULL);
    KNOWN_FIELD(int32_t, handle_get(throwable), Throwable, depth) = 0;
}

bool backtrace_reserve(Thread *thread, Handle throwable) {
    Object *backtrace = allocate_backtrace(thread, RESERVED_DEPTH, RESERVED_DEPTH);
    if (!backtrace) return false;
    SET_KNOWN_REFERENCE(handle_get(throwable), Throwable, backtrace, backtrace);
    KNOWN_FIELD(int32_t, handle_get(throwable), Throwable, depth) = 0;
    return true;
}

void backtrace_fill_reserved(Thread *thread, Object *throwable) {
    TraceFrame frames[RESERVED_DEPTH];
    Trace trace = {.items = frames, .capacity = RESERVED_DEPTH};
    bool has_hidden_top = capture_for(NULL, thread, object_class(throwable), RESERVED_DEPTH, &trace);
    write_backtrace(throwable, KNOWN_REFERENCE(throwable, Throwable, backtrace), trace, has_hidden_top);
}

TraceFrame backtrace_frame(const Object *backtrace, int32_t index) {
    return ARRAY_ELEMENTS(TraceFrame, backtrace_words(backtrace))[1 + index];
}

bool backtrace_has_hidden_top(const Object *backtrace) {
    return ARRAY_ELEMENTS(int64_t, backtrace_words(backtrace))[0] & HIDDEN_TOP;
}

// ---- Describing

enum { NATIVE_LINE_NUMBER = -2 };

int trace_frame_line(TraceFrame frame) {
    const MethodBody *body = trace_frame_body(frame);
    if (body->method->access & ACC_NATIVE) return NATIVE_LINE_NUMBER;
    return bytecode_line_number(body->shape, &body->bytecode, frame.bci);
}

static Text source_file(const Shape *shape) {
    Attribute attribute = shape_attribute(shape, shape->attributes, TEXT("SourceFile"));
    return attribute.bytes ? shape_utf8(shape, read_u2(attribute.bytes)) : (Text){0};
}

static bool ensure_class_name(Thread *thread, const Class *type) {
    if (KNOWN_REFERENCE(class_mirror(type), Class, name)) return true;
    SCOPED_ARENA(arena);
    Text name = text_of(class_external_name(&arena, type));
    return string_intern_into(thread, class_mirror_handle(type), OFFSET_OF(Class, name), name);
}

typedef struct Disguise {
    const Method *method;
    TraceFrame shown;
    struct Disguise *next;
} Disguise;

static Disguise *_Atomic disguises;

void trace_disguise(const Method *method, TraceFrame shown) {
    Disguise *added = metaspace_allocate(&boot_loader->realm.metaspace, sizeof *added);
    *added = (Disguise){method, shown, disguises};
    while (!atomic_compare_exchange_weak(&disguises, &added->next, added)) continue;
}

bool trace_describe_frame(Thread *thread, Handle element, TraceFrame frame) {
    for (const Disguise *each = disguises; each; each = each->next)
        if (each->method == trace_frame_body(frame)->method) frame = each->shown;
    const MethodBody *body = trace_frame_body(frame);
    const Class *holder = body->method->holder;
    const Module *module = class_module(holder);
    if (!ensure_class_name(thread, holder) ||
        !string_intern_into(thread, element, OFFSET_OF(StackTraceElement, methodName),
                            method_name(body->method)) ||
        !string_intern_into(thread, element, OFFSET_OF(StackTraceElement, fileName),
                            source_file(body->shape)) ||
        !string_intern_into(thread, element, OFFSET_OF(StackTraceElement, moduleName),
                            optional_text(module->name)) ||
        !string_intern_into(thread, element, OFFSET_OF(StackTraceElement, moduleVersion),
                            optional_text(module->version)))
        return false;
    Object *object = handle_get(element), *mirror = class_mirror(holder);
    Object *loader = ref_decode(*holder->loader->object);
    SET_KNOWN_REFERENCE(object, StackTraceElement, declaringClassObject, mirror);
    SET_KNOWN_REFERENCE(object, StackTraceElement, declaringClass, KNOWN_REFERENCE(mirror, Class, name));
    if (loader)
        SET_KNOWN_REFERENCE(object, StackTraceElement, classLoaderName,
                            KNOWN_REFERENCE(loader, ClassLoader, name));
    KNOWN_FIELD(int32_t, object, StackTraceElement, lineNumber) = trace_frame_line(frame);
    return true;
}

Object *trace_elements(Thread *thread, Trace trace) {
    HANDLE_SCOPE(thread);
    Class *type = known_class(thread, KNOWN_StackTraceElement);
    Class *array_type = type && class_initialize(thread, type) ? class_array_of(thread, type) : NULL;
    if (!array_type) return NULL;
    Handle array = handle_new(thread, array_new(thread, array_type, (int32_t)trace.count));
    Handle element = handle_new(thread, NULL);
    for (uint32_t i = 0; i < trace.count && handle_get(array); i++) {
        handle_set(element, object_new(thread, type));
        if (!handle_get(element) || !trace_describe_frame(thread, element, trace.items[i])) return NULL;
        array_set_reference(handle_get(array), (int32_t)i, handle_get(element));
    }
    return handle_get(array);
}

Text trace_frame_file(TraceFrame frame) { return source_file(trace_frame_body(frame)->shape); }

char *trace_frame_text(Arena *arena, TraceFrame frame) {
    const MethodBody *body = trace_frame_body(frame);
    Text file = source_file(body->shape);
    int line = trace_frame_line(frame);
    const char *place = line == NATIVE_LINE_NUMBER ? "Native Method"
                        : !file.bytes              ? "Unknown Source"
                        : line < 0                 ? arena_copy_text(arena, file)
                                   : arena_format(arena, "%.*s:%d", TEXT_ARGUMENTS(file), line);
    const Module *module = class_module(body->method->holder);
    if (module->name)
        place = arena_format(arena, "%s%s%s/%s", module->name, module->version ? "@" : "",
                             module->version ? module->version : "", place);
    return arena_format(arena, "%s.%.*s(%s)", class_external_name(arena, body->method->holder),
                        TEXT_ARGUMENTS(method_name(body->method)), place);
}

// ---- Callers

bool method_is_reflection_plumbing(const Method *method) {
    if (method->hints & HINT_LAMBDA_FORM) return true;
    if (method->holder == known_classes[KNOWN_ReflectMethod])
        return text_equal(method_name(method), TEXT("invoke"));
    const Class *accessor = known_classes[KNOWN_MethodAccessorImpl];
    return accessor && class_is_subtype(method->holder, accessor);
}

Class *caller_class(const Thread *thread, int depth) {
    for (StackWalk walk = stack_walk(thread); stack_next_method(&walk);)
        if (!method_is_reflection_plumbing(walk.body->method) && depth-- == 0)
            return walk.body->method->holder;
    return NULL;
}
