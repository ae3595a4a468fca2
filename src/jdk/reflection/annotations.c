// The bytes of annotations (JVMS 4.7.16 to 4.7.22), which the library parses itself.
//
// It knows one constant pool for a class, however often that is redefined. So it sees that of the defining
// file, followed by the constants that the annotations of later files have needed, and their indexes are
// translated. The parser has not checked these bytes: where they make no sense, the library finds out.
#include "classfile/equivalence.h"
#include "jdk/reflection.h"
#include "loader/redefine.h"
#include "objects/objects.h"

#define NESTING_LIMIT 256
#define NO_CONSTANT 0

const Shape *reflection_constant(const Class *type, int *index) {
    if (*index <= 0) return NULL;
    if (*index < type->shape->constant_count) return type->shape;
    return class_borrowed_constant(type, index);
}

typedef struct {
    Class *holder;
    const Shape *shape;
    uint8_t *next, *end;
    int depth;
} Translation;

// Past the end, all reads as zero.
static uint8_t *take(Translation *translation, size_t size) {
    uint8_t *bytes = translation->next;
    bool fits = size <= (size_t)(translation->end - bytes);
    translation->next = fits ? bytes + size : translation->end;
    return fits ? bytes : NULL;
}

static int take_number(Translation *translation, size_t size) {
    const uint8_t *bytes = take(translation, size);
    return !bytes ? 0 : size == 1 ? bytes[0] : read_u2(bytes);
}

static int translated(const Translation *translation, int index) {
    const Shape *shape = translation->shape, *first = translation->holder->shape;
    if (index >= shape->constant_count || shape_tag(shape, index) == CONSTANT_Invalid ||
        shape_tag(shape, index) > CONSTANT_Double)
        return NO_CONSTANT;
    if (index < first->constant_count && constants_are_equal(shape, index, first, index)) return index;
    return class_borrow_constant(translation->holder, shape, index);
}

static void translate_index(Translation *translation) {
    uint8_t *bytes = take(translation, 2);
    if (!bytes) return;
    int index = translated(translation, read_u2(bytes));
    bytes[0] = (uint8_t)(index >> 8);
    bytes[1] = (uint8_t)index;
}

static void translate_list(Translation *translation, size_t count_size, void (*translate)(Translation *)) {
    if (++translation->depth > NESTING_LIMIT) translation->next = translation->end;
    for (int left = take_number(translation, count_size); left > 0 && translation->next < translation->end;
         left--)
        translate(translation);
    translation->depth--;
}

static void translate_annotation(Translation *translation);

static void translate_value(Translation *translation) {
    int tag = take_number(translation, 1);
    if (tag == '@') return translate_annotation(translation);
    if (tag == '[') return translate_list(translation, 2, translate_value);
    if (tag == 'e') translate_index(translation);
    translate_index(translation);
}

static void translate_element(Translation *translation) {
    translate_index(translation);
    translate_value(translation);
}

static void translate_annotation(Translation *translation) {
    translate_index(translation);
    translate_list(translation, 2, translate_element);
}

// Those inside code, whose targets come later, are not shown by reflection.
static void translate_type_annotation(Translation *translation) {
    static const uint8_t target_sizes[] = {
        [0x00] = 1, [0x01] = 1, [0x10] = 2, [0x11] = 2, [0x12] = 2, [0x16] = 1, [0x17] = 2};
    size_t target = (size_t)take_number(translation, 1);
    take(translation, target < COUNT_OF(target_sizes) ? target_sizes[target] : SIZE_MAX);
    take(translation, 2 * (size_t)take_number(translation, 1));
    translate_annotation(translation);
}

static void translate_annotations(Translation *translation) {
    translate_list(translation, 2, translate_annotation);
}

Object *reflection_annotations(Thread *thread, Attributes attributes, AnnotationAttribute kind) {
    Attribute attribute = attributes_find(
        attributes, kind == ANNOTATIONS             ? TEXT("RuntimeVisibleAnnotations")
                    : kind == TYPE_ANNOTATIONS      ? TEXT("RuntimeVisibleTypeAnnotations")
                    : kind == PARAMETER_ANNOTATIONS ? TEXT("RuntimeVisibleParameterAnnotations")
                                                    : TEXT("AnnotationDefault"));
    Object *array = attribute.bytes ? array_of_bytes(thread, attribute.bytes, attribute.length) : NULL;
    if (!array || attributes.shape == attributes.holder->shape) return array;
    uint8_t *bytes = ARRAY_ELEMENTS(uint8_t, array);
    Translation translation = {attributes.holder, attributes.shape, bytes, bytes + attribute.length, 0};
    switch (kind) {
    case ANNOTATIONS: translate_annotations(&translation); break;
    case TYPE_ANNOTATIONS: translate_list(&translation, 2, translate_type_annotation); break;
    case PARAMETER_ANNOTATIONS: translate_list(&translation, 1, translate_annotations); break;
    case ANNOTATION_DEFAULT: translate_value(&translation); break;
    }
    return array;
}
