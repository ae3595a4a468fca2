#include "loader/invoke.h"

#include "loader/private.h"
#include "objects/objects.h"
#include "thread/upcall.h"

#include <stdarg.h>

static Value take_argument(va_list *arguments, Kind kind) {
    switch (kind) {
    case KIND_REFERENCE: return value_object(handle_get(va_arg(*arguments, Handle)));
    case KIND_LONG: return value_long(va_arg(*arguments, int64_t));
    case KIND_DOUBLE: return value_double(va_arg(*arguments, double));
    case KIND_FLOAT: return value_float((float)va_arg(*arguments, double));
    default: return value_int(va_arg(*arguments, int));
    }
}

// `method` may be NULL with an exception pending.
static Value call(Thread *thread, Method *method, Handle receiver, va_list *arguments) {
    if (!method) return NO_VALUE;
    Value slots[method->argument_slots + 1], *slot = slots;
    if (!method_is_static(method)) *slot++ = value_object(handle_get(receiver));
    for (Text type = {0}; descriptor_next_parameter(method_descriptor(method), &type);) {
        Kind kind = descriptor_kind(type);
        *slot++ = take_argument(arguments, kind);
        if (kind_info[kind].slots == 2) *slot++ = NO_VALUE;
    }
    return upcall(thread, method, slots);
}

static Method *require(Thread *thread, Method *method, const Class *owner, const char *name,
                       const char *descriptor) {
    if (method) return method;
    SCOPED_ARENA(arena);
    throw_new(thread, KNOWN_NoSuchMethodError, "'%s'",
              signature_external_name(&arena, owner, text_of(name), text_of(descriptor)));
    return NULL;
}

static Method *find_static(Thread *thread, KnownClass known, const char *name, const char *descriptor) {
    Class *holder = known_class(thread, known);
    if (!holder || !class_initialize(thread, holder)) return NULL;
    return require(thread, lookup_method(holder, text_of(name), text_of(descriptor)), holder, name,
                   descriptor);
}

// The VM means the JDK's method, which is the topmost of that name: a subclass's namesake of a private one
// is not called in its place.
static Method *find_virtual(Thread *thread, Class *receiver, const char *name, const char *descriptor) {
    MemberKey key = member_key(text_of(name), text_of(descriptor));
    Method *topmost = NULL;
    for (const Class *type = receiver; type; type = type->super) {
        Method *method = class_find_method_by_key(type, &key);
        if (method) topmost = method;
    }
    if (!topmost)
        topmost =
            require(thread, lookup_method(receiver, key.name, key.descriptor), receiver, name, descriptor);
    return topmost ? select_method(thread, receiver, topmost) : NULL;
}

static bool construct(Thread *thread, Handle object, const char *descriptor, va_list *arguments) {
    const Class *type = object_class(handle_get(object));
    Method *constructor = class_find_method(type, TEXT("<init>"), text_of(descriptor));
    call(thread, require(thread, constructor, type, "<init>", descriptor), object, arguments);
    return !exception_pending(thread);
}

Value invoke_static(Thread *thread, KnownClass holder, const char *name, const char *descriptor, ...) {
    va_list arguments;
    va_start(arguments, descriptor);
    Value result = call(thread, find_static(thread, holder, name, descriptor), NULL_HANDLE, &arguments);
    va_end(arguments);
    return result;
}

Value invoke_virtual(Thread *thread, Handle receiver, const char *name, const char *descriptor, ...) {
    va_list arguments;
    va_start(arguments, descriptor);
    Value result = call(thread, find_virtual(thread, object_class(handle_get(receiver)), name, descriptor),
                        receiver, &arguments);
    va_end(arguments);
    return result;
}

bool invoke_constructor(Thread *thread, Handle object, const char *descriptor, ...) {
    va_list arguments;
    va_start(arguments, descriptor);
    bool succeeded = construct(thread, object, descriptor, &arguments);
    va_end(arguments);
    return succeeded;
}

Object *invoke_new(Thread *thread, Class *type, const char *descriptor, ...) {
    if (!type || !class_initialize(thread, type)) return NULL;
    HANDLE_SCOPE(thread);
    Handle object = handle_new(thread, object_new(thread, type));
    if (!handle_get(object)) return NULL;
    va_list arguments;
    va_start(arguments, descriptor);
    bool succeeded = construct(thread, object, descriptor, &arguments);
    va_end(arguments);
    return succeeded ? handle_get(object) : NULL;
}

Object *invoke_box(Thread *thread, Kind kind, Value value) {
    static const struct {
        KnownClass type;
        const char *descriptor;
    } boxes[KIND_COUNT] = {
#define BOX(name, letter) {KNOWN_##name, "(" letter ")Ljava/lang/" #name ";"}
        [KIND_BOOLEAN] = BOX(Boolean, "Z"), [KIND_CHAR] = BOX(Character, "C"), [KIND_FLOAT] = BOX(Float, "F"),
        [KIND_DOUBLE] = BOX(Double, "D"),   [KIND_BYTE] = BOX(Byte, "B"),      [KIND_SHORT] = BOX(Short, "S"),
        [KIND_INT] = BOX(Integer, "I"),     [KIND_LONG] = BOX(Long, "J"),
#undef BOX
    };
    static Method *_Atomic value_of[KIND_COUNT];
    if (kind == KIND_REFERENCE) return value_get_object(value);
    if (kind == KIND_VOID) return NULL;
    Method *method = value_of[kind];
    if (!method)
        value_of[kind] = method = find_static(thread, boxes[kind].type, "valueOf", boxes[kind].descriptor);
    return method ? value_get_object(upcall(thread, method, (Value[]){value, NO_VALUE})) : NULL;
}
