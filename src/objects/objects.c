#include "objects/objects.h"

#include "base/options.h"
#include "gc/heap.h"
#include "thread/throw.h"
#include "thread/upcall.h"

// Finalizer is initialized before any of the program's code can run.
Object *object_register_finalizer(Thread *thread, Object *object) {
    const Class *finalizer = known_classes[KNOWN_Finalizer];
    if (!finalizer || !class_is_initialized(finalizer)) return object;
    HANDLE_SCOPE(thread);
    Handle handle = handle_new(thread, object);
    Method *method = class_find_method(finalizer, TEXT("register"), TEXT("(Ljava/lang/Object;)V"));
    upcall(thread, method, (Value[]){value_object(object)});
    return exception_pending(thread) ? NULL : handle_get(handle);
}

Object *object_new(Thread *thread, Class *type) { return heap_allocate(thread, type, type->instance_size); }

Object *object_clone(Thread *thread, Handle original) {
    Class *type = object_class(handle_get(original));
    Object *copy = heap_allocate(thread, type, object_size(handle_get(original)));
    if (!copy) return NULL;
    heap_copy_object(copy, handle_get(original));
    return UNLIKELY(type->has_finalizer) ? object_register_finalizer(thread, copy) : copy;
}

// Marsaglia's xorshift. Each thread has its own sequence, the same in every run.
static uint32_t next_hash(void) {
    static __thread uint32_t state __attribute__((tls_model("initial-exec")));
    static IMAGE_STATE _Atomic uint32_t sequences; // so that a run does not repeat the image's hashes
    if (UNLIKELY(state == 0)) state = hash_word(++sequences) | 1;
    do {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
    } while (state >> MARK_HASH_SHIFT == 0);
    return state >> MARK_HASH_SHIFT;
}

int32_t object_identity_hash(Object *object) {
    uint32_t mark = atomic_load_explicit(&object->mark, memory_order_relaxed);
    while (mark >> MARK_HASH_SHIFT == 0) {
        // Unlocking rewrites the mark's first byte, which has the hash's lowest bit, and is not atomic.
        uint32_t hash = mark & MARK_LOCK_MASK ? next_hash() & ~1U : next_hash();
        uint32_t hashed = mark | hash << MARK_HASH_SHIFT;
        if (atomic_compare_exchange_weak(&object->mark, &mark, hashed)) mark = hashed;
    }
    return (int32_t)(mark >> MARK_HASH_SHIFT);
}

static bool check_length(Thread *thread, int32_t length) {
    if (length < 0) throw_new(thread, KNOWN_NegativeArraySizeException, "%d", length);
    return length >= 0;
}

Object *array_new(Thread *thread, Class *array_class, int32_t length) {
    if (!check_length(thread, length)) return NULL;
    if (length > ARRAY_LENGTH_LIMIT) {
        heap_throw_exhausted(thread, "Requested array size exceeds VM limit");
        return NULL;
    }
    Object *array = heap_allocate(thread, array_class, array_size(array_class, length));
    if (array) ((ArrayHeader *)array)->length = length;
    return array;
}

static Object *new_nested_arrays(Thread *thread, Class *array_class, int dimensions, const int32_t *lengths) {
    Object *array = array_new(thread, array_class, lengths[0]);
    if (!array || dimensions == 1) return array;
    HANDLE_SCOPE(thread);
    Handle outer = handle_new(thread, array);
    for (int32_t i = 0; i < lengths[0]; i++) {
        Object *inner = new_nested_arrays(thread, array_class->component, dimensions - 1, lengths + 1);
        if (!inner) return NULL;
        array_set_reference(handle_get(outer), i, inner);
    }
    return handle_get(outer);
}

Object *array_new_multi(Thread *thread, Class *array_class, int dimensions, const int32_t *lengths) {
    // JVMS 6.5, multianewarray: also the lengths that follow a zero.
    for (int i = 0; i < dimensions; i++)
        if (!check_length(thread, lengths[i])) return NULL;
    return new_nested_arrays(thread, array_class, dimensions, lengths);
}

Object *array_of_bytes(Thread *thread, const void *bytes, size_t count) {
    Object *array = array_new(thread, array_classes[KIND_BYTE], (int32_t)MINIMUM(count, INT32_MAX));
    if (array && count > 0) memcpy(ARRAY_ELEMENTS(uint8_t, array), bytes, count);
    return array;
}

Kind object_unbox(const Object *box, Value *value) {
    for (Kind kind = KIND_BOOLEAN; box && kind <= KIND_LONG; kind++) {
        if (object_class(box) != known_classes[box_class_of(kind)]) continue;
        *value = value_load(box + 1, kind); // its only field
        return kind;
    }
    return KIND_NONE;
}
