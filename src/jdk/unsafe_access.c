// Unsafe's loads, stores and copies. A place is an object and an offset, or null and an address.
// Arguments start with the Unsafe itself, and an offset takes two slots.
#include "gc/barrier.h"
#include "jdk/builtins.h"
#include "runtime/faults.h"

enum { PLACE = 1, OPERAND = 4 };

static inline void *place_at(const Value *arguments, int slot) {
    return (void *)((uintptr_t)value_get_object(arguments[slot]) + arguments[slot + 1].bits);
}

// A value is an int with zero upper bits, or a long.
#define NARROW(number) value_int(number)
#define TRUTH(number) value_int((number) != 0)
#define WIDE(number) value_long(number)

// The processor needs no alignment, and a plain load is as strong as a volatile one.
#define ACCESSORS(name, Type, AS_VALUE)                                                         \
    static Value get_##name(UNUSED Thread *thread, Value *arguments) {                          \
        return AS_VALUE(__atomic_load_n((Type *)place_at(arguments, PLACE), __ATOMIC_SEQ_CST)); \
    }                                                                                           \
    static Value put_##name(UNUSED Thread *thread, Value *arguments) {                          \
        __atomic_store_n((Type *)place_at(arguments, PLACE), (Type)arguments[OPERAND].bits,     \
                         __ATOMIC_RELAXED);                                                     \
        return NO_VALUE;                                                                        \
    }                                                                                           \
    static Value put_##name##_volatile(Thread *thread, Value *arguments) {                      \
        put_##name(thread, arguments);                                                          \
        return full_fence(thread, arguments);                                                   \
    }

static Value full_fence(UNUSED Thread *thread, UNUSED Value *arguments) {
    atomic_thread_fence(memory_order_seq_cst);
    return NO_VALUE;
}

ACCESSORS(boolean, uint8_t, TRUTH)
ACCESSORS(byte, int8_t, NARROW)
ACCESSORS(short, int16_t, NARROW)
ACCESSORS(char, uint16_t, NARROW)
ACCESSORS(int, int32_t, NARROW)
ACCESSORS(long, int64_t, WIDE)

// It may be a referent.
static Value get_reference(UNUSED Thread *thread, Value *arguments) {
    return value_object(heap_load_weak(place_at(arguments, PLACE)));
}

static Value put_reference(UNUSED Thread *thread, Value *arguments) {
    heap_store(place_at(arguments, PLACE), value_get_object(arguments[OPERAND]));
    return NO_VALUE;
}

static Value put_reference_volatile(Thread *thread, Value *arguments) {
    put_reference(thread, arguments);
    return full_fence(thread, arguments);
}

static Value exchange_int(UNUSED Thread *thread, Value *arguments) {
    return value_int(__sync_val_compare_and_swap((int32_t *)place_at(arguments, PLACE),
                                                 arguments[OPERAND].as_int, arguments[OPERAND + 1].as_int));
}

static Value exchange_long(UNUSED Thread *thread, Value *arguments) {
    return value_long(__sync_val_compare_and_swap(
        (int64_t *)place_at(arguments, PLACE), arguments[OPERAND].as_long, arguments[OPERAND + 2].as_long));
}

static Value exchange_reference(UNUSED Thread *thread, Value *arguments) {
    return value_object(heap_compare_and_exchange(place_at(arguments, PLACE),
                                                  value_get_object(arguments[OPERAND]),
                                                  value_get_object(arguments[OPERAND + 1])));
}

static Value set_int(Thread *thread, Value *arguments) {
    return value_int(exchange_int(thread, arguments).as_int == arguments[OPERAND].as_int);
}

static Value set_long(Thread *thread, Value *arguments) {
    return value_int(exchange_long(thread, arguments).as_long == arguments[OPERAND].as_long);
}

static Value set_reference(Thread *thread, Value *arguments) {
    return value_int(exchange_reference(thread, arguments).as_int == arguments[OPERAND].as_int);
}

static Value set_memory(UNUSED Thread *thread, Value *arguments) {
    memset(place_at(arguments, PLACE), arguments[OPERAND + 2].as_int, arguments[OPERAND].bits);
    return NO_VALUE;
}

enum { TARGET = 4, SIZE = 7, ELEMENT_SIZE = 9 };

static Value copy_memory(UNUSED Thread *thread, Value *arguments) {
    memmove(place_at(arguments, TARGET), place_at(arguments, PLACE), arguments[SIZE].bits);
    return NO_VALUE;
}

#define SWAP_EACH(bits, start, end)                                       \
    for (char *element = start; element < (end); element += (bits) / 8) { \
        uint##bits##_t word;                                              \
        memcpy(&word, element, sizeof word);                              \
        word = __builtin_bswap##bits(word);                               \
        memcpy(element, &word, sizeof word);                              \
    }

// Copying first makes overlap memmove's concern.
static Value copy_swap_memory(Thread *thread, Value *arguments) {
    copy_memory(thread, arguments);
    char *start = place_at(arguments, TARGET), *end = start + arguments[SIZE].bits;
    switch (arguments[ELEMENT_SIZE].bits) {
    case 2: SWAP_EACH(16, start, end) break;
    case 4: SWAP_EACH(32, start, end) break;
    default: SWAP_EACH(64, start, end) break;
    }
    return NO_VALUE;
}

// An address may lie in a mapped file that has been cut short.
static Value guard(Thread *thread, Value (*access)(Thread *, Value *), Value *arguments) {
    Value result = faults_guard(thread, access, arguments);
    faults_deliver(thread);
    return result;
}

#define GUARDED(access, is_in_heap)                                                         \
    static Value guarded_##access(Thread *thread, Value *arguments) {                       \
        return (is_in_heap) ? access(thread, arguments) : guard(thread, access, arguments); \
    }
#define HAS_OBJECT(slot) (arguments[slot].as_ref.bits != 0)
#define GUARDED_AT_PLACE(access) GUARDED(access, HAS_OBJECT(PLACE))
#define GUARDED_ACCESSORS(name) \
    GUARDED_AT_PLACE(get_##name) GUARDED_AT_PLACE(put_##name) GUARDED_AT_PLACE(put_##name##_volatile)

GUARDED_ACCESSORS(boolean)
GUARDED_ACCESSORS(byte)
GUARDED_ACCESSORS(short)
GUARDED_ACCESSORS(char)
GUARDED_ACCESSORS(int)
GUARDED_ACCESSORS(long)
GUARDED_ACCESSORS(reference)
GUARDED_AT_PLACE(set_int)
GUARDED_AT_PLACE(set_long)
GUARDED_AT_PLACE(exchange_int)
GUARDED_AT_PLACE(exchange_long)
GUARDED_AT_PLACE(set_memory)
GUARDED(copy_memory, HAS_OBJECT(PLACE) && HAS_OBJECT(TARGET))
GUARDED(copy_swap_memory, HAS_OBJECT(PLACE) && HAS_OBJECT(TARGET))

// Floats and doubles are just bits.
#define ACCESSOR_ROWS(Name, name)                                                                \
    {"get" #Name, NULL, guarded_get_##name}, {"get" #Name "Volatile", NULL, guarded_get_##name}, \
        {"put" #Name, NULL, guarded_put_##name}, {                                               \
        "put" #Name "Volatile", NULL, guarded_put_##name##_volatile                              \
    }

void unsafe_access_add_builtins(void) {
    static const Builtin builtins[] = {
        ACCESSOR_ROWS(Reference, reference),
        ACCESSOR_ROWS(Int, int),
        ACCESSOR_ROWS(Long, long),
        ACCESSOR_ROWS(Boolean, boolean),
        ACCESSOR_ROWS(Byte, byte),
        ACCESSOR_ROWS(Short, short),
        ACCESSOR_ROWS(Char, char),
        ACCESSOR_ROWS(Float, int),
        ACCESSOR_ROWS(Double, long),
        {"compareAndSetReference", NULL, set_reference},
        {"compareAndSetInt", NULL, guarded_set_int},
        {"compareAndSetLong", NULL, guarded_set_long},
        {"compareAndExchangeReference", NULL, exchange_reference},
        {"compareAndExchangeInt", NULL, guarded_exchange_int},
        {"compareAndExchangeLong", NULL, guarded_exchange_long},
        {"fullFence", NULL, full_fence},
        {"setMemory0", NULL, guarded_set_memory},
        {"copyMemory0", NULL, guarded_copy_memory},
        {"copySwapMemory0", NULL, guarded_copy_swap_memory},
    };
    ADD_BUILTINS("jdk/internal/misc/Unsafe", builtins);
}
