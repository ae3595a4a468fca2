// System.arraycopy.
#include "objects/objects.h"

#include "base/moves.h"
#include "thread/throw.h"

static bool is_in_bounds(const Object *array, int32_t index, int32_t count) {
    return (index | count) >= 0 && index <= array_length(array) - count;
}

static inline char *element_address(Object *array, const Class *type, int32_t index) {
    return (char *)array + type->instance_size + ((size_t)index << type->element_shift);
}

// Stops at the first element of another type. Each is read once, since other threads may replace it.
static __attribute__((noinline)) bool copy_checking_each(Ref *to, const Ref *from, int32_t count,
                                                         const Class *wanted) {
    uint32_t accepted = narrow_pointer(wanted);
    for (Ref run[64]; count > 0; count -= COUNT_OF(run), from += COUNT_OF(run), to += COUNT_OF(run)) {
        size_t length = MINIMUM((size_t)count, COUNT_OF(run)), done = 0;
        for (; done < length; done++) {
            run[done].bits = ((const volatile Ref *)from)[done].bits;
            const Object *element = ref_decode(run[done]);
            if (!element || element->type == accepted) continue;
            if (!class_is_subtype(object_class(element), wanted)) break;
            accepted = element->type;
        }
        heap_copy_references(to, run, done);
        if (done < length) return false;
    }
    return true;
}

bool array_try_copy(Object *from, int32_t from_index, Object *to, int32_t to_index, int32_t count) {
    if (!from || !to) return false;
    const Class *type = object_class(to), *from_type = object_class(from);
    if (!class_is_array(type) || from_type->element_kind != type->element_kind || !class_is_array(from_type))
        return false;
    if (!is_in_bounds(from, from_index, count) || !is_in_bounds(to, to_index, count)) return false;
    char *source = element_address(from, type, from_index), *target = element_address(to, type, to_index);
    if (type->layout != LAYOUT_REFERENCE_ARRAY)
        move_elements(target, source, (size_t)count << type->element_shift, type->element_shift);
    else if (from_type == type || class_is_subtype(from_type, type))
        heap_copy_references((Ref *)target, (const Ref *)source, (size_t)count);
    else
        return copy_checking_each((Ref *)target, (const Ref *)source, count, type->component);
    return true;
}

static const char *element_name(const Class *type) {
    return type->layout == LAYOUT_REFERENCE_ARRAY ? "object array" : kind_info[type->element_kind].name;
}

static bool check_types(Thread *thread, const Class *from, const Class *to) {
    SCOPED_ARENA(arena);
    if (!class_is_array(from))
        throw_new(thread, KNOWN_ArrayStoreException, "arraycopy: source type %s is not an array",
                  class_external_name(&arena, from));
    else if (!class_is_array(to))
        throw_new(thread, KNOWN_ArrayStoreException, "arraycopy: destination type %s is not an array",
                  class_external_name(&arena, to));
    else if (from->element_kind != to->element_kind)
        throw_new(thread, KNOWN_ArrayStoreException, "arraycopy: type mismatch: can not copy %s[] into %s[]",
                  element_name(from), element_name(to));
    else
        return true;
    return false;
}

static bool throw_out_of_bounds(Thread *thread, const char *what, int64_t index, const Object *array) {
    throw_new(thread, KNOWN_ArrayIndexOutOfBoundsException,
              "arraycopy: %s index %ld out of bounds for %s[%d]", what, index,
              element_name(object_class(array)), array_length(array));
    return false;
}

static bool check_bounds(Thread *thread, const Object *from, int64_t from_index, const Object *to,
                         int64_t to_index, int32_t count) {
    if (from_index < 0) return throw_out_of_bounds(thread, "source", from_index, from);
    if (to_index < 0) return throw_out_of_bounds(thread, "destination", to_index, to);
    if (count < 0) {
        throw_new(thread, KNOWN_ArrayIndexOutOfBoundsException, "arraycopy: length %d is negative", count);
        return false;
    }
    if (from_index + count > array_length(from))
        return throw_out_of_bounds(thread, "last source", from_index + count, from);
    if (to_index + count > array_length(to))
        return throw_out_of_bounds(thread, "last destination", to_index + count, to);
    return true;
}

static void throw_element_mismatch(Thread *thread, const Class *from, const Class *to) {
    SCOPED_ARENA(arena);
    const char *from_name = class_external_name(&arena, from), *to_name = class_external_name(&arena, to);
    if (class_is_subtype(to, from))
        throw_new(thread, KNOWN_ArrayStoreException,
                  "arraycopy: element type mismatch: can not cast one of the elements of %s[] to the type of "
                  "the destination array, %s",
                  from_name, to_name);
    else
        throw_new(thread, KNOWN_ArrayStoreException, "arraycopy: type mismatch: can not copy %s[] into %s[]",
                  from_name, to_name);
}

bool array_copy(Thread *thread, Handle from, int32_t from_index, Handle to, int32_t to_index, int32_t count) {
    Object *source = handle_get(from), *target = handle_get(to);
    if (array_try_copy(source, from_index, target, to_index, count)) return true;
    if (!source || !target) {
        throw_plain(thread, KNOWN_NullPointerException);
        return false;
    }
    if (!check_types(thread, object_class(source), object_class(target))) return false;
    if (check_bounds(thread, source, from_index, target, to_index, count))
        throw_element_mismatch(thread, object_class(source)->component, object_class(target)->component);
    return false;
}
