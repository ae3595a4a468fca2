#include "gc/barrier.h"

#include "base/moves.h"
#include "gc/cards.h"
#include "gc/marks.h"

static inline _Atomic uint32_t *as_atomic(const Ref *slot) { return (_Atomic uint32_t *)&slot->bits; }

void heap_store(Ref *slot, Object *value) {
    if (UNLIKELY(marks.phase == MARKS_SNAPSHOT)) marks_keep(*slot);
    atomic_store_explicit(as_atomic(slot), ref_encode(value).bits, memory_order_release);
    if (*card_of(slot) != CARD_DIRTY) *card_of(slot) = CARD_DIRTY;
}

Object *heap_compare_and_exchange(Ref *slot, Object *expected, Object *value) {
    Ref found = ref_encode(expected);
    if (atomic_compare_exchange_strong(as_atomic(slot), &found.bits, ref_encode(value).bits)) {
        marks_keep(found);
        *card_of(slot) = CARD_DIRTY;
    }
    return ref_decode(found);
}

// Young objects need no cards, and most copies go into one.
static void dirty_if_old(const void *start, const void *end) {
    if (heap.roles[region_number(start)] != ROLE_YOUNG) cards_fill(start, end, CARD_DIRTY);
}

// Moves of four references at a time: memmove may go byte by byte, which would let others see torn ones.
static void move_many_references(Ref *to, const Ref *from, size_t count) {
    typedef uint32_t Four __attribute__((vector_size(16), aligned(4)));
    volatile uint32_t *target = &to->bits;
    if ((uintptr_t)to - (uintptr_t)from >= count * sizeof(Ref)) {
        size_t i = 0;
        for (; i + 4 <= count; i += 4) *(volatile Four *)&target[i] = *(const Four *)&from[i];
        for (; i < count; i++) target[i] = from[i].bits;
    } else {
        for (; count >= 4; count -= 4) *(volatile Four *)&target[count - 4] = *(const Four *)&from[count - 4];
        while (count--) target[count] = from[count].bits;
    }
}

static ALWAYS_INLINE void move_references(Ref *to, const Ref *from, size_t count) {
    if (count * sizeof(Ref) <= SHORT_MOVE_LIMIT)
        move_short(to, from, count * sizeof(Ref), 2);
    else
        move_many_references(to, from, count);
}

void heap_copy_references(Ref *to, const Ref *from, size_t count) {
    if (count == 0) return;
    if (UNLIKELY(marks.phase == MARKS_SNAPSHOT))
        for (size_t i = 0; i < count; i++) marks_keep(to[i]);
    move_references(to, from, count);
    dirty_if_old(to, to + count);
}

void heap_note_filled(const Ref *slots, size_t count) {
    if (count > 0) dirty_if_old(slots, slots + count);
}

void heap_clear_references(Ref *slots, size_t count) {
    if (UNLIKELY(marks.phase == MARKS_SNAPSHOT))
        for (size_t i = 0; i < count; i++) marks_keep(slots[i]);
    for (size_t i = 0; i < count; i++) atomic_store_explicit(as_atomic(&slots[i]), 0, memory_order_relaxed);
}

void heap_copy_object(Object *to, const Object *from) {
    size_t size = object_size(from);
    if (object_class(from)->layout == LAYOUT_PRIMITIVE_ARRAY) {
        memcpy(to + 1, from + 1, size - sizeof(Object));
        return;
    }
    move_references((Ref *)(to + 1), (const Ref *)(from + 1), (size - sizeof(Object)) / sizeof(Ref));
    dirty_if_old(to, (char *)to + size);
}

Object *heap_load_weak(const Ref *slot) {
    Ref reference = {atomic_load_explicit(as_atomic(slot), memory_order_acquire)};
    marks_keep(reference);
    return ref_decode(reference);
}
