// Methods. A Method is a stable identity with an entry word; what it runs is a MethodBody, which is made at
// the first call. Frames and compiled code name the body, so that a method can be given a new one.
#pragma once

#include "base/options.h"
#include "classfile/bytecode.h"
#include "classfile/slot_kinds.h"
#include "model/class.h"

// The signature-polymorphic primitives of method handles. One Method is made for each erased descriptor.
typedef enum {
    LINKER_NONE,
    LINKER_INVOKE_BASIC,
    LINKER_TO_STATIC,
    LINKER_TO_SPECIAL,
    LINKER_TO_VIRTUAL,
    LINKER_TO_INTERFACE,
    LINKER_TO_NATIVE,
} Linker;

#define NO_VTABLE_INDEX (-1)

typedef struct MethodBody {
    Method *method;
    _Atomic uint32_t *pool; // see model/pool.h
    const Shape *shape;
    Bytecode bytecode;   // without subroutines; a native method has no code, and its arguments as locals
    uint32_t frame_size; // of its InterpretedFrame
    bool has_unbalanced_locks;       // see runtime/monitors/unbalanced.h
    _Atomic uint16_t stepping_count; // see interp/stepping.h
    _Atomic uint32_t stops;          // likewise: a narrow pointer, or zero
    // The interpreter counts these down at calls and backward jumps, and below zero calls
    // STUB_HOT_METHOD or STUB_HOT_LOOP.
    int32_t call_countdown, loop_countdown;
    uint8_t recall_count;                        // how often the warm cache was asked for its code
    struct ReferenceMap *_Atomic reference_maps; // private to thread/
    struct MethodHistory *_Atomic history;       // profile and compiled code: private to jit/
    // What runs in place of bytecode, from the first call on: see runtime/natives.h.
    Value (*builtin)(Thread *thread, Value *arguments);
    union {
        void *_Atomic native_function; // a JNI function, once bound
        Method *_Atomic twin;          // see builtin_run_bytecode
    };
} MethodBody;

struct Method {
    _Atomic CodeAddress entry; // where every call goes
    Class *holder;
    const MemberShape *shape;
    MethodBody *_Atomic body;
    int32_t vtable_index;
    uint16_t access;
    uint16_t hints;         // zero unless the holder is privileged or written by the VM
    uint8_t argument_slots; // with the receiver
    uint8_t result_kind;
    uint8_t linker;
    bool is_twin;               // a copy that runs the bytecode which a built-in replaces
    bool is_initializer;        // <init> or <clinit>
    _Atomic bool is_overridden; // by a linked class: see model/assumptions.h
    uint8_t intrinsic;          // the compiler's memo; zero until it has looked
};

// The entry word of a method that was never called. The boot image's methods have it, so it never varies.
static const CodeAddress method_first_entry = CODE_SPACE_START + 16;
// The countdowns of a new body. Set at start.
extern int32_t method_first_call_countdown, method_first_loop_countdown;

MethodBody *method_create_body(Method *method);
// A body from a file that redefines the method's class. The method does not get it yet.
MethodBody *method_new_body(Method *method, const Shape *shape, const MemberShape *member,
                            _Atomic uint32_t *pool);

// Whether it comes from the file that defined its class, and whether calls no longer get it.
static inline bool body_is_original(const MethodBody *body) {
    return body->pool == body->method->holder->pool;
}
static inline bool body_is_obsolete(const MethodBody *body) { return body->method->body != body; }

// Any thread; passes no safepoint. The holder must be linked.
static inline MethodBody *method_body(Method *method) {
    MethodBody *body = method->body;
    return body ? body : method_create_body(method);
}

// A linker method has its own erased descriptor, not that of its shape.
Text method_descriptor(const Method *method);
static inline Text method_name(const Method *method) {
    return shape_utf8(method->holder->shape, method->shape->name);
}
static inline bool method_is_static(const Method *method) { return method->access & ACC_STATIC; }

static inline SlotKinds *slot_kinds_of_body(Arena *arena, const MethodBody *body) {
    return slot_kinds_find(arena, body->shape, &body->bytecode, method_descriptor(body->method),
                           method_is_static(body->method));
}

// The linker for a polymorphic method of MethodHandle and a call's descriptor. Made once for each erasure.
Method *method_linker(Method *polymorphic, Text descriptor);

// As HotSpot's messages have it: "int p.A.f(long, java.lang.String[])".
char *method_external_name(Arena *arena, const Method *method);
// "p.A::f" with that separator, on one line whatever the names hold.
char *method_log_name(Arena *arena, const Method *method, const char *separator);
// The same for a method that may not exist. A NULL `holder` is left out.
char *signature_external_name(Arena *arena, const Class *holder, Text name, Text descriptor);

static inline MemberKey method_key(const Method *method) {
    return member_key_of(method->holder->shape, method->shape);
}

// The frame of an interpreted or native method, from its stack pointer upwards.
typedef struct {
    MethodBody *body;
    const uint8_t *instruction; // the one that is running; stored before anything can look
    uint32_t stack_depth;       // operand slots in use, stored likewise; a call's arguments are already gone
    Ref lock;                   // what a synchronized method has locked, else null
    Value slots[];              // max_locals locals, then the operand stack, growing upwards
} InterpretedFrame;

// Room is left for a call's appendix and for a handler's exception, and perhaps for a frame pointer.
static inline uint32_t interpreted_frame_size(const Bytecode *bytecode) {
    size_t slots = (size_t)bytecode->max_locals + bytecode->max_stack + 1 + options.preserve_frame_pointer;
    return (uint32_t)align_up(sizeof(InterpretedFrame) + slots * sizeof(Value) + 8, 16) - 8;
}
