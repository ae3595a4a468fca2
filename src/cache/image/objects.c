// Making the image's objects: the core's mirrors and strings, and all that the archived statics lead to.
//
// The copies are made at the addresses that they will have, and are scanned in the order of their making.
// What a run writes to comes first, so that few pages are copied.
#include "cache/image/format.h"

#include "gc/immortal.h"
#include "gc/scan.h"

typedef struct {
    const Object *original;
    Object *copy;
} Forwarding;

static Arena arena;
static Table forwardings;
static VECTOR(Object *) interned;
static char *top = (char *)IMMORTAL_START;

static size_t copied_size(void) { return (uintptr_t)top - IMMORTAL_START; }

static bool forwards(const void *forwarding, const void *original) {
    return ((const Forwarding *)forwarding)->original == original;
}

Object *objects_find_copy(const Object *original) {
    const Forwarding *found = table_find(&forwardings, hash_word((uintptr_t)original), forwards, original);
    return found ? found->copy : NULL;
}

// ---- Taking the builder's own state out of a copy

// A mirror goes back to what it was when the class was defined, but for its module and archived statics.
static void reset_mirror(Object *mirror) {
    const Class *type = mirror_class(mirror), *class_class = object_class(mirror);
    if (!core_contains(type)) image_fail("the class %s must be in common-classes.txt", type->name.bytes);
    for (const Field *field = class_class->fields; field < class_class->fields + class_class->field_count;
         field++)
        if (!(field->access & ACC_STATIC) && field->kind == KIND_REFERENCE &&
            field->offset != OFFSET_OF(Class, module) && field->offset != OFFSET_OF(Class, componentType))
            OBJECT_FIELD(Ref, mirror, field->offset) = (Ref){0};
    for (int number = 0; number < type->field_count; number++) {
        const Field *field = &type->fields[number];
        if (field->access & ACC_STATIC && !archived_state_includes(field))
            memset((char *)mirror + field->offset, 0, field->bytes);
    }
}

// The fields that the VM adds lead to metadata that is not in the image.
static void clear_added_fields(Object *object) {
    for (KnownField field = 0; field < KNOWN_FIELD_COUNT; field++)
        if (known_fields[field].added != DECLARED && object_is_known(object, known_fields[field].holder))
            memset((char *)object + known_offsets[field], 0, kind_info[known_fields[field].added].bytes);
}

// Storing it at first use would copy the page.
static void store_string_hash(Object *string) {
    SCOPED_ARENA(scratch);
    int32_t length = string_length(string);
    uint16_t *chars = ARENA_NEW(&scratch, uint16_t, length);
    string_get_chars(string, 0, length, chars);
    uint32_t hash = 0;
    for (int32_t index = 0; index < length; index++) hash = 31 * hash + chars[index];
    KNOWN_FIELD(uint32_t, string, String, hash) = hash;
    KNOWN_FIELD(bool, string, String, hashIsZero) = hash == 0;
}

// ---- Copying

static Object *copy_of(Object *original) {
    Object *copy = objects_find_copy(original);
    if (copy) return copy;
    const Class *type = object_class(original);
    if (!core_contains(type)) image_fail("the class %s must be in common-classes.txt", type->name.bytes);
    if (type->layout == LAYOUT_REFERENCE || type->has_finalizer)
        image_fail("an instance of %s cannot be immortal", type->name.bytes);
    size_t size = object_size(original);
    if (copied_size() + size > IMMORTAL_SIZE) image_fail("its objects are too large");
    copy = memcpy(top, original, size);
    top += size;
    copy->mark = copy->mark >> MARK_HASH_SHIFT << MARK_HASH_SHIFT;
    Forwarding *forwarding = ARENA_NEW(&arena, Forwarding, 1);
    *forwarding = (Forwarding){original, copy};
    table_insert(&forwardings, hash_word((uintptr_t)original), forwarding);

    if (type->layout == LAYOUT_MIRROR) {
        reset_mirror(copy);
    } else if (type == known_classes[KNOWN_String]) {
        store_string_hash(copy);
        if (string_is_interned(original)) VECTOR_PUSH(&arena, &interned, copy);
        copy_of(KNOWN_REFERENCE(original, String, value));
    } else if (type->layout == LAYOUT_INSTANCE) {
        clear_added_fields(copy);
    }
    return copy;
}

static void copy_if_mirror(UNUSED Ref *slot, Object *object) {
    if (object_class(object)->layout == LAYOUT_MIRROR) copy_of(object);
}

static void copy_module(const Module *module) { copy_of(ref_decode(*module->object)); }
static void copy_root(Ref *slot, Object *object) { *slot = ref_encode(copy_of(object)); }

static void copy_slot(Ref *slot, void *reference_bits) {
    bit_set(reference_bits, (size_t)(slot - (Ref *)IMMORTAL_START));
    if (slot->bits) copy_root(slot, ref_decode(*slot));
}

void objects_copy(void) {
    core_visit_root_slots(copy_if_mirror);
    layer_visit_modules(copy_module);
    core_visit_root_slots(copy_root);
    uint64_t *bits = ARENA_NEW(&arena, uint64_t, bit_words(IMMORTAL_SIZE / sizeof(Ref)));
    for (char *cursor = (char *)IMMORTAL_START; cursor < top; cursor += object_size((Object *)cursor))
        scan_object((Object *)cursor, object_class((Object *)cursor), copy_slot, NULL, bits);

    ImageHeader *header = IMAGE_HEADER;
    header->objects = image_append_pages((void *)IMMORTAL_START, copied_size());
    header->reference_bits = image_append(bits, align_up(copied_size(), CARD_SIZE) / sizeof(Ref) / 8);
    uint32_t mask = UINT32_MAX >> __builtin_clz(interned.count * 3 / 2);
    ImmortalString *entries = image_allocate(((size_t)mask + 1) * sizeof *entries);
    header->strings.entries = entries;
    header->strings.mask = mask;
    for (uint32_t number = 0; number < interned.count; number++)
        strings_index_immortal(entries, mask, interned.items[number]);
}

// ---- The classes that a part of the state has instances of

typedef struct {
    Arena arena;
    uint64_t *reached;
    VECTOR(Object *) pending;
    VECTOR(Class *) classes;
} Census;

static void reach(Ref *slot, void *context) {
    Census *census = context;
    Object *object = ref_decode(*slot);
    size_t word = ((uintptr_t)object - IMMORTAL_START) / OBJECT_ALIGNMENT;
    if (!object || bit_test(census->reached, word) || object_class(object)->layout == LAYOUT_MIRROR) return;
    bit_set(census->reached, word);
    VECTOR_PUSH(&census->arena, &census->pending, object);
}

static void count_class(Census *census, Class *type) {
    for (uint32_t number = 0; number < census->classes.count; number++)
        if (census->classes.items[number] == type) return;
    VECTOR_PUSH(&census->arena, &census->classes, type);
}

void objects_list_instantiated(ArchivedClass *archived) {
    Census census = {0};
    census.reached = ARENA_NEW(&census.arena, uint64_t, bit_words(copied_size() / OBJECT_ALIGNMENT));
    Object *mirror = objects_find_copy(class_mirror(archived->type));
    scan_run(mirror, object_class(mirror)->instance_size,
             KNOWN_FIELD(uint32_t, mirror, Class, vmStaticReferenceCount), 0, UINTPTR_MAX, reach, &census);
    for (uint32_t number = 0; number < census.pending.count; number++) {
        Object *object = census.pending.items[number];
        Class *type = object_class(object);
        if (!class_is_array(type)) count_class(&census, type);
        scan_object(object, type, reach, NULL, &census);
    }
    archived->instantiated =
        image_append((void *)census.classes.items, census.classes.count * sizeof(Class *));
    archived->instantiated_count = census.classes.count;
    arena_release(&census.arena);
}
