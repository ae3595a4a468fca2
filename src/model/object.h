// Objects, references and values.
//
//   instance   | class:32 | mark:32 | fields ...
//   array      | class:32 | mark:32 | length:32 | elements (from 16 where they are 8 bytes wide) ...
//   mark       | hash:25 | self-forwarded:1 | age:4 | lock:2 |       a new object's mark is zero
//
// Objects are 8-aligned, and move. An `Object *` is good only until the thread next passes a safepoint,
// which any call that takes a Thread may do unless it says otherwise. Keep one longer in a Handle.
#pragma once

#include "base/address_map.h"
#include "classfile/descriptor.h"

typedef struct Class Class;

typedef struct Object {
    uint32_t type;
    _Atomic uint32_t mark;
} Object;

typedef struct {
    Object header;
    int32_t length;
} ArrayHeader;

enum {
    MARK_LOCK_MASK = 3,
    MARK_UNLOCKED = 0,
    MARK_THIN_LOCKED = 1,
    MARK_INFLATED = 2,
    MARK_FORWARDED = 3, // only inside a pause
    MARK_AGE_SHIFT = 2,
    MARK_AGE_MASK = 15 << MARK_AGE_SHIFT,
    MARK_SELF_FORWARDED = 1 << 6,
    MARK_HASH_SHIFT = 7, // zero until the identity hash is first asked for
};

#define OBJECT_ALIGNMENT 8
#define ARRAY_LENGTH_OFFSET 8
#define ARRAY_LENGTH_LIMIT (INT32_MAX - 2)

// A reference as it is stored in fields, frames and registers: the address divided by 8. Null is 0.
typedef struct {
    uint32_t bits;
} Ref;

static inline Object *ref_decode(Ref reference) { return (Object *)((uintptr_t)reference.bits << 3); }
static inline Ref ref_encode(const Object *object) { return (Ref){(uint32_t)((uintptr_t)object >> 3)}; }

// A slot that the collector updates. A handle without a slot is null; a JNI jobject is the same pointer.
typedef struct {
    Ref *slot;
} Handle;

#define NULL_HANDLE ((Handle){NULL})
static inline Object *handle_get(Handle handle) { return handle.slot ? ref_decode(*handle.slot) : NULL; }

typedef void RefVisitor(Ref *slot, void *context);

// A local, an operand, an argument or a result. Build one with the functions below, which zero-extend.
// A long or double takes two slots and lies in the first.
typedef union {
    uint64_t bits;
    int32_t as_int;
    int64_t as_long;
    float as_float;
    double as_double;
    Ref as_ref;
} Value;

#define NO_VALUE ((Value){0})
static inline Value value_int(int32_t value) { return (Value){.bits = (uint32_t)value}; }
static inline Value value_long(int64_t value) { return (Value){.as_long = value}; }
static inline Value value_double(double value) { return (Value){.as_double = value}; }
static inline Value value_float(float value) { return value_int((Value){.as_float = value}.as_int); }
static inline Value value_object(const Object *object) { return (Value){.bits = ref_encode(object).bits}; }
static inline Object *value_get_object(Value value) { return ref_decode(value.as_ref); }

static inline Class *object_class(const Object *object) { return widen_pointer(object->type); }

// A primitive field as an lvalue: OBJECT_FIELD(int32_t, string, offset). Store references with gc/barrier.h.
#define OBJECT_FIELD(Type, object, offset) (*(Type *)((char *)(object) + (offset)))
static inline Object *object_get_reference(const Object *object, size_t offset) {
    return ref_decode(OBJECT_FIELD(Ref, object, offset));
}

// Loads or stores a primitive of any kind; a store narrows the value as putfield does.
Value value_load(const void *address, Kind kind);
void value_store(void *address, Kind kind, Value value);

static inline int32_t array_length(const Object *array) { return ((const ArrayHeader *)array)->length; }
static inline int array_base_offset(Kind element) {
    return element == KIND_LONG || element == KIND_DOUBLE ? 16 : 12;
}
#define ARRAY_ELEMENTS(Type, array) ((Type *)((char *)(array) + (sizeof(Type) == 8 ? 16 : 12)))
static inline Object *array_get_reference(const Object *array, int32_t index) {
    return ref_decode(ARRAY_ELEMENTS(Ref, array)[index]);
}
