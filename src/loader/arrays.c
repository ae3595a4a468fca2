// The classes that have no class file: arrays (JVMS 5.3.3) and primitive types.
#include "loader/private.h"

// Such a class is born initialized, with the methods of Object. It lives where its neighbour does.
static Class *create_class(const Class *neighbour, Text name, uint16_t visibility) {
    Realm *realm = neighbour->realm;
    Class *object = known_classes[KNOWN_Object];
    size_t vtable_size = object->vtable_length * sizeof(uint32_t);
    Class *type = metaspace_allocate(&realm->metaspace, sizeof(Class) + vtable_size);
    *type = (Class){
        .hash = text_hash(name),
        .allocation_size = SLOW_ALLOCATION_SIZE,
        .state = CLASS_INITIALIZED,
        .access = visibility | ACC_FINAL | ACC_ABSTRACT,
        .interface_table = dispatch_empty_table(),
        .mirror = roots_add(&realm->roots, NULL),
        .name = metaspace_copy_text(&realm->metaspace, name),
        .loader = neighbour->loader,
        .realm = realm,
        .leads_to_realm = realm->is_mortal,
        .package = neighbour->package,
        .vtable_length = object->vtable_length,
    };
    type->nest_host = type;
    memcpy(type->vtable, object->vtable, vtable_size);
    return type;
}

static Text array_name(Arena *arena, const Class *component) {
    if (class_is_primitive(component))
        return text_of(arena_format(arena, "[%c", kind_info[component->element_kind].letter));
    return text_of(arena_format(arena, class_is_array(component) ? "[%s" : "[L%s;", component->name.bytes));
}

// The next type on the way to Object: for String[] that is Object[], although its superclass is Object.
static Class *parent_of(Thread *thread, const Class *type) {
    if (!class_is_array(type) || !type->component->super) return type->super;
    Class *component = parent_of(thread, type->component);
    return component ? class_array_of(thread, component) : NULL;
}

// JLS 4.10.3: S[] is a supertype of T[] if S is one of T.
static bool index_supertypes(Thread *thread, Arena *arena, Class *type) {
    const Class *component = type->component;
    VECTOR(Class *) others = {0};
    VECTOR_PUSH(arena, &others, type->interfaces[0]);
    VECTOR_PUSH(arena, &others, type->interfaces[1]);
    Class *each;
    for (uint32_t position = 0; (each = class_next_secondary(component, &position));) {
        if (each == component) continue;
        Class *array = class_array_of(thread, each);
        if (!array) return false;
        VECTOR_PUSH(arena, &others, array);
    }
    const Class *parent = parent_of(thread, type);
    if (parent) supertypes_index(type, parent, class_is_primary(component), others.items, others.count);
    return parent != NULL;
}

static IMAGE_STATE Class **array_interfaces;

static Class *create_array_class(Arena *arena, Class *component) {
    Class *type = create_class(component, array_name(arena, component), component->access & ACC_PUBLIC);
    Kind kind = class_kind(component);
    type->layout = kind == KIND_REFERENCE ? LAYOUT_REFERENCE_ARRAY : LAYOUT_PRIMITIVE_ARRAY;
    type->element_kind = kind;
    type->element_shift = (uint8_t)__builtin_ctz(kind_info[kind].bytes);
    type->instance_size = (uint32_t)array_base_offset(kind);
    type->is_cloneable = true;
    type->component = component;
    type->super = known_classes[KNOWN_Object];
    type->interfaces = array_interfaces;
    type->interface_count = 2;
    return type;
}

Class *class_array_of(Thread *thread, Class *component) {
    if (LIKELY(component->array_class)) return component->array_class;
    if (!recursion_has_room(thread)) return NULL;
    SCOPED_ARENA(arena);
    Class *type = create_array_class(&arena, component);
    if (index_supertypes(thread, &arena, type) && mirror_create(thread, type, NULL_HANDLE, NULL_HANDLE)) {
        mutex_lock(&tables_lock);
        mirror_set_module(type);
        if (!component->array_class) component->array_class = type;
        mutex_unlock(&tables_lock);
    }
    if (component->array_class != type) roots_remove(&type->realm->roots, type->mirror);
    return exception_pending(thread) ? NULL : component->array_class;
}

bool primitives_initialize(Thread *thread) {
    Class *object = known_classes[KNOWN_Object];
    array_interfaces = loader_allocate(boot_loader, 2 * sizeof(Class *));
    array_interfaces[0] = known_classes[KNOWN_Cloneable];
    array_interfaces[1] = known_classes[KNOWN_Serializable];
    // Arrays are never linked, but they count as subclasses and implementors.
    object->has_subclass = true;
    for (int number = 0; number < 2; number++)
        array_interfaces[number]->implementor = array_interfaces[number];

    for (Kind kind = KIND_BOOLEAN; kind < KIND_COUNT; kind++) {
        Class *type = object;
        if (kind != KIND_REFERENCE) {
            type = create_class(object, text_of(kind_info[kind].name), ACC_PUBLIC);
            type->layout = LAYOUT_NONE;
            type->element_kind = kind;
            supertypes_index(type, NULL, true, NULL, 0);
            if (!mirror_create(thread, type, NULL_HANDLE, NULL_HANDLE)) return false;
            primitive_classes[kind] = type;
        }
        if (kind != KIND_VOID && !(array_classes[kind] = class_array_of(thread, type))) return false;
    }
    return true;
}
