#include "jit/deoptimize.h"

#include "base/events.h"
#include "base/options.h"
#include "cpu/x64/convention.h"
#include "interp/interpreter.h"
#include "jit/details.h"
#include "jit/policy.h"
#include "objects/objects.h"
#include "runtime/monitor.h"
#include "runtime/monitors/unbalanced.h"
#include "thread/throw.h"

typedef struct {
    Thread *thread;
    const uint8_t *cursor;
    char *sp;
    Handle *objects;
    uint32_t object_count;
} Reader;

static uint32_t read_number(Reader *reader) { return details_read(&reader->cursor); }

static Value read_value(Reader *reader) {
    uint32_t number = read_number(reader), payload = number >> VALUE_TAG_BITS;
    switch ((ValueTag)(number & ((1 << VALUE_TAG_BITS) - 1))) {
    case VALUE_NARROW: return value_int(details_location(reader->sp, payload)->as_int);
    case VALUE_WIDE: return *details_location(reader->sp, payload);
    case VALUE_ROOT: return value_object(ref_decode(((Ref *)ROOT_SLOTS_START)[payload]));
    case VALUE_VIRTUAL:
        return reader->objects ? value_object(handle_get(reader->objects[payload])) : NO_VALUE;
    case VALUE_CONSTANT: {
        uint64_t low = read_number(reader);
        return (Value){.bits = low | (uint64_t)read_number(reader) << 32};
    }
    default: return NO_VALUE;
    }
}

static Object *rebuild_box(Thread *thread, Class *type, Value value) {
    const Field *field = box_value_field(type), *cache_field = box_cache_field(type);
    const Object *cache = object_get_reference(class_mirror(cache_field->holder), cache_field->offset);
    uint64_t index = (uint64_t)(field->kind == KIND_LONG ? value.as_long : value.as_int) -
                     (uint64_t)first_cached_box(field);
    if (index < (uint64_t)array_length(cache)) return array_get_reference(cache, (int32_t)index);
    Object *box = object_new(thread, type);
    if (box) value_store((char *)box + field->offset, field->kind, value);
    return box;
}

static Object *rebuild_object(Reader *reader, Class *type, uint32_t *lock_count) {
    Thread *thread = reader->thread;
    bool is_box = read_number(reader);
    Value content = is_box ? read_value(reader) : value_int((int32_t)read_number(reader));
    *lock_count = read_number(reader);
    return exception_pending(thread) ? NULL
           : is_box                  ? rebuild_box(thread, type, content)
           : class_is_array(type)    ? array_new(thread, type, content.as_int)
                                     : object_new(thread, type);
}

// Allocates the virtual objects, and takes the locks that the code has left out. This is the only step that
// may collect, so it comes before any frame is read. If even the heap's reserve is used up, it throws, and
// all the virtual objects read as null.
static bool restore_objects(Reader *reader, Arena *arena, Value *result, bool result_is_reference) {
    Thread *thread = reader->thread;
    uint32_t count = read_number(reader);
    if (count == 0) return true;
    reader->objects = ARENA_NEW(arena, Handle, count);
    uint32_t *lock_counts = ARENA_NEW(arena, uint32_t, count);
    Handle pending = handle_new(thread, exception_take(thread));
    Handle returned = handle_new(thread, result_is_reference ? value_get_object(*result) : NULL);
    thread->may_use_heap_reserve = true;
    for (; count > 0; count--) {
        Class *type = widen_pointer(read_number(reader));
        if (type) {
            uint32_t number = reader->object_count++;
            reader->objects[number] = handle_new(thread, rebuild_object(reader, type, &lock_counts[number]));
        } else {
            monitor_enter(thread, handle_new(thread, value_get_object(read_value(reader))));
        }
    }
    thread->may_use_heap_reserve = false;
    if (exception_pending(thread)) {
        reader->objects = NULL;
        return false;
    }
    for (uint32_t i = 0; i < reader->object_count; i++)
        for (; lock_counts[i] > 0; lock_counts[i]--) monitor_enter(thread, reader->objects[i]);
    throw_object(thread, handle_get(pending));
    if (result_is_reference) *result = value_object(handle_get(returned));
    return true;
}

static void fill_virtual_objects(Reader *reader) {
    for (uint32_t i = 0; i < reader->object_count; i++) {
        Object *object = handle_get(reader->objects[i]);
        for (uint32_t offset; (offset = read_number(reader)) != 0;) {
            Kind kind = read_number(reader);
            Value value = read_value(reader);
            if (kind == KIND_REFERENCE)
                object_set_reference(object, offset, value_get_object(value));
            else
                value_store((char *)object + offset, kind, value);
        }
    }
}

static Kind result_kind_of_call(const MethodBody *body, int bci) {
    int index = instruction_decode(body->bytecode.code, bci).operand;
    return descriptor_kind(descriptor_result(shape_member_reference(body->shape, index).descriptor));
}

static CodeAddress return_entry(const MethodBody *body, int bci) {
    return interpreter_return_entry(body->bytecode.code[bci],
                                    kind_info[result_kind_of_call(body, bci)].slots);
}

static void read_frame(Reader *reader, InterpretedFrame *frame, MethodBody *body, int bci) {
    uint32_t slot_count = read_number(reader) - 1;
    *frame = (InterpretedFrame){body, body->bytecode.code + bci, slot_count - body->bytecode.max_locals,
                                read_value(reader).as_ref};
    for (uint32_t slot = 0; slot < slot_count; slot++) frame->slots[slot] = read_value(reader);
}

static bool is_protected(const InterpretedFrame *frame, int bci) {
    const Bytecode *bytecode = &frame->body->bytecode;
    for (int i = 0; i < bytecode->handler_count; i++) {
        ExceptionHandler handler = bytecode_handler(bytecode, (size_t)i);
        if (handler.start <= bci && bci < handler.end) return true;
    }
    return frame->lock.bits != 0;
}

// The stub copies the frames after this function has returned, so they wait in memory that the thread keeps.
static char *frame_buffer(Thread *thread, size_t size) {
    if (thread->rebuilt_frames_size < size) {
        thread->rebuilt_frames = os_reallocate(thread->rebuilt_frames, size);
        thread->rebuilt_frames_size = size;
    }
    return thread->rebuilt_frames;
}

// The frames end where the compiled one ended, so its return address serves the outermost.
static void rebuild_frames(Reader *reader, const StackWalk *walk, bool throws) {
    const CodeScope *scopes = walk->code->scopes;
    size_t size = scopes[0].body->frame_size;
    for (int scope = walk->scope; scope != 0; scope = scopes[scope].caller)
        size += scopes[scope].body->frame_size + sizeof(CodeAddress);
    char *frames = frame_buffer(reader->thread, size), *cursor = frames;
    for (int scope = walk->scope, bci = walk->bci;; scope = scopes[scope].caller) {
        MethodBody *body = scopes[scope].body;
        read_frame(reader, (InterpretedFrame *)cursor, body, bci);
        if (throws && is_protected((InterpretedFrame *)cursor, bci)) history_of(body)->has_caught = true;
        if (scope == 0) break;
        bci = (int)read_number(reader);
        cursor += body->frame_size + sizeof(CodeAddress);
        *frame_return_slot(cursor) = return_entry(scopes[scopes[scope].caller].body, bci);
    }
    reader->thread->transfer =
        (Transfer){.sp = walk->sp + walk->code->frame_size - size, .frames = frames, .frames_size = size};
}

// Without their objects the frames cannot run, not even their handlers. As in HotSpot they only give up their
// locks, and the caller gets the OutOfMemoryError.
static void abandon_frames(Thread *thread, const StackWalk *walk) {
    const char *frames = thread->transfer.frames;
    for (const char *cursor = frames; cursor < frames + thread->transfer.frames_size;) {
        const InterpretedFrame *frame = (const InterpretedFrame *)cursor;
        frame_abandon_locks(thread, frame);
        cursor += frame->body->frame_size + sizeof(CodeAddress);
    }
    thread->transfer = (Transfer){0};
    thread->java_sp = walk->next_sp;
}

static Reader open_site(Thread *thread, const StackWalk *walk) {
    Reader reader = {.thread = thread, .cursor = walk->code->details + walk->site->details, .sp = walk->sp};
    while (read_number(&reader) != 0) continue;
    return reader;
}

bool can_deoptimize(const StackWalk *walk) {
    Reader reader = open_site(NULL, walk);
    Resume resume = read_number(&reader);
    return resume != RESUME_AT_ENTRY && resume != RESUME_IN_PLACE;
}

bool frame_has_begun(const StackWalk *walk) {
    Reader reader = open_site(NULL, walk);
    return read_number(&reader) != RESUME_AT_ENTRY;
}

static void skip_virtual_objects(Reader *reader) {
    for (uint32_t count = read_number(reader); count > 0; count--) {
        if (read_number(reader) == 0) { // a nested lock
            read_value(reader);
            continue;
        }
        if (read_number(reader))
            read_value(reader);
        else
            read_number(reader);
        read_number(reader);
    }
}

bool read_compiled_activation(const StackWalk *walk, InterpretedFrame *frame) {
    Reader reader = open_site(NULL, walk);
    if (read_number(&reader) < RESUME_BEFORE) return false;
    read_number(&reader);
    skip_virtual_objects(&reader);
    for (int scope = walk->site->scope; scope != walk->scope; scope = walk->code->scopes[scope].caller) {
        for (uint32_t count = read_number(&reader); count > 0; count--) read_value(&reader);
        read_number(&reader);
    }
    read_frame(&reader, frame, walk->body, walk->bci);
    return true;
}

Value deoptimize(Thread *thread, UNUSED Value first, UNUSED Value second) {
    StackWalk walk = stack_walk(thread);
    stack_next_frame(&walk);
    Reader reader = open_site(thread, &walk);
    Resume resume = read_number(&reader);
    Reason reason = read_number(&reader);
    // Only calls and checks ever get a compiled handler. If an allocation or linking throws, new code would
    // not help.
    bool is_incurable = resume == RESUME_BEFORE && reason == REASON_NONE;
    if (exception_pending(thread)) reason = REASON_THROW;
    is_incurable |=
        options.is_debuggable && reason <= REASON_THROW; // nor for a debugger, which gets no compiled handler
    Value result = *(Value *)(walk.sp + saved_register_offset(RESULT_REGISTER));
    bool has_returned = resume == RESUME_AFTER_CALL && reason != REASON_THROW;

    SCOPED_ARENA(arena);
    bool is_whole = restore_objects(
        &reader, &arena, &result, has_returned && result_kind_of_call(walk.body, walk.bci) == KIND_REFERENCE);
    rebuild_frames(&reader, &walk, reason <= REASON_THROW);
    if (is_whole) {
        fill_virtual_objects(&reader);
        thread->transfer.result = result;
        thread->transfer.pc = exception_pending(thread) ? interpreter_rethrow_entry()
                              : has_returned            ? return_entry(walk.body, walk.bci)
                                                        : interpreter_resume_entry();
    }
    EVENT(FrameDeoptimized, walk.body->method, walk.bci, reason_explanations[reason],
          ((const CompiledMethod *)walk.code)->id);
    if (!is_incurable) policy_note_failure((CompiledMethod *)walk.code, walk.body, walk.bci, reason);
    if (!is_whole) abandon_frames(thread, &walk);
    return NO_VALUE;
}

Value deoptimize_or_throw_null(Thread *thread, Value first, Value second) {
    StackWalk walk = stack_walk(thread);
    stack_next_frame(&walk);
    Reader reader = open_site(thread, &walk);
    if (read_number(&reader) != RESUME_NEVER) return deoptimize(thread, first, second);
    policy_note_failure((CompiledMethod *)walk.code, walk.body, walk.bci, REASON_NULL_POINTER);
    throw_plain(thread, KNOWN_NullPointerException);
    return NO_VALUE;
}
