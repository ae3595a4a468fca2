// Every store of a reference into the heap goes through here, or through gc/x64/sequences.h.
// Nothing here passes a safepoint.
#pragma once

#include "model/known.h"

#define CARD_SHIFT 9

void heap_store(Ref *slot, Object *value); // with release order
// Sequentially consistent; returns what the slot held.
Object *heap_compare_and_exchange(Ref *slot, Object *expected, Object *value);
// The ranges may overlap. Each reference is copied whole.
void heap_copy_references(Ref *to, const Ref *from, size_t count);
// After plain stores into slots that held null.
void heap_note_filled(const Ref *slots, size_t count);
void heap_clear_references(Ref *slots, size_t count);
// Copies all but the header into a new object of the same class and size.
void heap_copy_object(Object *to, const Object *from);
// Reads a weakly held slot (a referent, a weak root or table entry) in order to use the object.
Object *heap_load_weak(const Ref *slot);

static inline void object_set_reference(Object *object, size_t offset, Object *value) {
    heap_store(&OBJECT_FIELD(Ref, object, offset), value);
}
static inline void array_set_reference(Object *array, int32_t index, Object *value) {
    heap_store(&ARRAY_ELEMENTS(Ref, array)[index], value);
}
#define SET_KNOWN_REFERENCE(object, holder, name, value) \
    object_set_reference(object, OFFSET_OF(holder, name), value)
