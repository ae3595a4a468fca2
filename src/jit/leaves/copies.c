// Copying and filling: arrays, objects and native memory.
#include "jit/leaves/groups.h"

#include "base/moves.h"
#include "objects/objects.h"
#include "runtime/faults.h"

static int64_t leaf_copy_array(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
    return array_try_copy(ref_decode(from), from_index, ref_decode(to), to_index, count) ? 0 : LEAF_DECLINED;
}

static int64_t leaf_copy_references(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
    const Ref *source = typed_elements(from, from_index, count, sizeof(Ref));
    Ref *target = typed_elements(to, to_index, count, sizeof(Ref));
    if (!source || !target) return LEAF_DECLINED;
    if (ref_decode(from)->type != ref_decode(to)->type)
        return leaf_copy_array(from, from_index, to, to_index, count);
    heap_copy_references(target, source, (size_t)count);
    return 0;
}

static ALWAYS_INLINE int64_t copy(void *target, const void *source, int64_t count, int shift) {
    if (!source || !target) return LEAF_DECLINED;
    move_elements(target, source, (size_t)count << shift, shift);
    return 0;
}

#define COPY_LEAF(name, shift)                                                                          \
    static int64_t leaf_##name(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) { \
        return copy(typed_elements(to, to_index, count, 1 << shift),                                    \
                    typed_elements(from, from_index, count, 1 << shift), count, shift);                 \
    }
COPY_LEAF(copy_bytes, 0)
COPY_LEAF(copy_shorts, 1)
COPY_LEAF(copy_ints, 2)
COPY_LEAF(copy_longs, 3)

// Either array may be the bytes of a string.
static int64_t leaf_copy_chars(Ref from, int32_t start, int32_t end, Ref to, int32_t to_index) {
    int64_t count = (int64_t)end - start;
    return copy(elements(to, to_index, count, 2), elements(from, start, count, 2), count, 1);
}

static int64_t leaf_copy_object(Ref from, Ref to) {
    heap_copy_object(ref_decode(to), ref_decode(from));
    return 0;
}

// Each copy doubles what is filled, and brings the collector's barriers with it.
static int64_t leaf_fill_references(Ref array, int32_t start, int32_t end, Ref value) {
    int64_t count = (int64_t)end - start;
    Ref *target = count <= LOOP_LIMIT ? typed_elements(array, start, count, sizeof(Ref)) : NULL;
    if (!target || (value.bits && !class_is_subtype(object_class(ref_decode(value)),
                                                    object_class(ref_decode(array))->component)))
        return LEAF_DECLINED;
    Ref run[SHORT_MOVE_LIMIT / sizeof(Ref)];
    for (size_t i = 0; i < COUNT_OF(run); i++) run[i] = value;
    int64_t done = MINIMUM(count, (int64_t)COUNT_OF(run));
    heap_copy_references(target, run, (size_t)done);
    for (; done < count; done *= 2)
        heap_copy_references(target + done, target, (size_t)MINIMUM(done, count - done));
    return 0;
}

static Value move_memory(UNUSED Thread *thread, Value *operands) {
    move_elements((void *)operands[0].bits, (const void *)operands[1].bits, operands[2].bits, 0);
    return NO_VALUE;
}

static Value set_memory(UNUSED Thread *thread, Value *operands) {
    memset((void *)operands[0].bits, operands[1].as_int, operands[2].bits);
    return NO_VALUE;
}

static int64_t leaf_copy_memory(Ref from, int64_t from_offset, Ref to, int64_t to_offset, uint64_t size) {
    faults_guard(current_thread, move_memory,
                 (Value[]){place(to, to_offset), place(from, from_offset), {size}});
    return 0;
}

static int64_t leaf_set_memory(Ref base, int64_t offset, uint64_t size, int32_t byte) {
    faults_guard(current_thread, set_memory, (Value[]){place(base, offset), value_int(byte), {size}});
    return 0;
}

void install_copy_leaves(void) { COPY_LEAVES(INSTALL_LEAF) }
