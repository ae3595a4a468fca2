#include "model/known.h"

IMAGE_STATE Class *known_classes[KNOWN_CLASS_COUNT];
IMAGE_STATE uint32_t known_offsets[KNOWN_FIELD_COUNT];
IMAGE_STATE Class *primitive_classes[KIND_COUNT], *array_classes[KIND_COUNT];

const Text known_class_names[KNOWN_CLASS_COUNT] = {
#define AS_NAME(name, internal_name) {internal_name, sizeof(internal_name) - 1},
    KNOWN_CLASSES(AS_NAME)
#undef AS_NAME
};

const KnownFieldInfo known_fields[KNOWN_FIELD_COUNT] = {
#define AS_INFO(holder, name, added) {KNOWN_##holder, added, {#name, sizeof(#name) - 1}},
    KNOWN_FIELDS(AS_INFO)
#undef AS_INFO
};

KnownClass known_class_named(Text name) {
    KnownClass known = 0;
    while (known < KNOWN_CLASS_COUNT && !text_equal(known_class_names[known], name)) known++;
    return known;
}
