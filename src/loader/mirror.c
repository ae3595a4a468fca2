// A class's java.lang.Class. The library never runs its constructor: the VM sets the fields.
#include "gc/barrier.h"
#include "gc/heap.h"
#include "loader/private.h"

#define SOURCE_MODIFIERS (0x7FFF & ~ACC_SUPER)
#define VISIBILITY (ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED)

// The modifiers of a nested class as its source had them are in InnerClasses (JVMS 4.7.6).
static uint16_t declared_access(const Class *type) {
    const Shape *shape = type->shape;
    Attribute classes = shape_attribute(shape, shape->attributes, TEXT("InnerClasses"));
    Text name = shape_text(shape, shape->this_class);
    for (int number = 0; number < attribute_entry_count(classes); number++) {
        InnerClass entry = attribute_inner_class(classes, number);
        if (!text_equal(shape_text(shape, entry.inner), name)) continue;
        uint16_t access = entry.access & (VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_INTERFACE | ACC_ABSTRACT |
                                          ACC_SYNTHETIC | ACC_ANNOTATION | ACC_ENUM);
        return access & ACC_INTERFACE ? access | ACC_ABSTRACT : access;
    }
    return type->access;
}

static uint16_t modifiers_of(const Class *type) {
    if (type->shape) return declared_access(type) & SOURCE_MODIFIERS;
    if (class_is_primitive(type)) return type->access;
    return (KNOWN_FIELD(uint16_t, class_mirror(type->component), Class, modifiers) & VISIBILITY) |
           ACC_ABSTRACT | ACC_FINAL;
}

bool mirror_create(Thread *thread, Class *type, Handle protection_domain, Handle class_data) {
    uint32_t reference_count, size = layout_statics(type, &reference_count);
    Object *mirror = heap_allocate(thread, known_classes[KNOWN_Class], size);
    if (!mirror) return false;
    KNOWN_FIELD(uint32_t, mirror, Class, vmClass) = narrow_pointer(type);
    KNOWN_FIELD(uint32_t, mirror, Class, vmSize) = size;
    KNOWN_FIELD(uint32_t, mirror, Class, vmStaticReferenceCount) = reference_count;
    KNOWN_FIELD(uint16_t, mirror, Class, modifiers) = modifiers_of(type);
    KNOWN_FIELD(bool, mirror, Class, primitive) = class_is_primitive(type);
    SET_KNOWN_REFERENCE(mirror, Class, classLoader, ref_decode(*type->loader->object));
    SET_KNOWN_REFERENCE(mirror, Class, protectionDomain, handle_get(protection_domain));
    SET_KNOWN_REFERENCE(mirror, Class, classData, handle_get(class_data));
    if (type->component) SET_KNOWN_REFERENCE(mirror, Class, componentType, class_mirror(type->component));
    *type->mirror = ref_encode(mirror);
    return true;
}

void mirror_set_module(Class *type) {
    Object *module = ref_decode(*class_module(type)->object);
    for (; module && type; type = type->array_class)
        SET_KNOWN_REFERENCE(class_mirror(type), Class, module, module);
}
