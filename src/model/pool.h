// The run-time constant pool: one 32-bit word for each constant, zero until it is resolved, then a narrow
// pointer that is published with release order.
//
//   Class                                      the Class
//   Fieldref                                   the Field; each use checks static and final for itself
//   Methodref, InterfaceMethodref              a chain of CallLinks, one for each opcode that used it
//   InvokeDynamic                              a chain of CallLinks, one for each instruction
//   String, MethodType, MethodHandle, Dynamic  a root slot; a primitive dynamic constant is boxed
//
// Resolution never initializes a class: getstatic, putstatic, invokestatic and new test that themselves.
#pragma once

#include "model/dispatch.h"

// A class has the pool of the file that defined it, and each redefinition of it another: see model/version.h.
// An index means something only in the pool of the file that it was read from.
typedef struct {
    Class *holder;
    const Shape *shape;
    _Atomic uint32_t *entries;
} Pool;

static inline Pool class_pool(const Class *type) { return (Pool){(Class *)type, type->shape, type->pool}; }
static inline Pool body_pool(const MethodBody *body) {
    return (Pool){body->method->holder, body->shape, body->pool};
}

typedef enum {
    DISPATCH_STATIC,    // `method`, once its holder is initialized
    DISPATCH_DIRECT,    // `method`, after a null check: special, private and final calls
    DISPATCH_VIRTUAL,   // method->vtable_index
    DISPATCH_INTERFACE, // `selector`; any call whose receiver must implement an interface
} Dispatch;

typedef struct CallLink {
    uintptr_t key; // the opcode; for invokedynamic, the address of the instruction
    struct CallLink *next;
    Method *method;
    Selector *selector;
    Ref *appendix; // if not NULL, a reference to pass after the other arguments
    uint8_t dispatch;
    uint8_t argument_slots; // what the instruction pops
    uint8_t result_slots;   // what it pushes
    uint8_t padding[5];     // named, so that it is zero in the boot image
} CallLink;

static inline void *pool_entry(Pool pool, int index) {
    return widen_pointer(atomic_load_explicit(&pool.entries[index], memory_order_acquire));
}

static inline uintptr_t call_link_key(const uint8_t *instruction) {
    return *instruction == OP_invokedynamic ? (uintptr_t)instruction : *instruction;
}

// NULL until that instruction's call is linked.
static inline CallLink *pool_call_link(Pool pool, int index, uintptr_t key) {
    CallLink *link = pool_entry(pool, index);
    while (link && link->key != key) link = link->next;
    return link;
}

// Each returns what the pool then holds: of racing threads, the first wins.
void *pool_publish(Pool pool, int index, void *resolved);
CallLink *pool_publish_call(Pool pool, int index, CallLink link);

// Whether code in `writer` may assign a final field (JVMS 6.5, putfield and putstatic).
bool field_is_writable_by(const Field *field, const Method *writer);
