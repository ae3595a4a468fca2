// Whatever passes for a descriptor must come apart into its own pieces.
#include "classfile/descriptor.h"

static void take_apart(Text descriptor, bool identifiers_only) {
    size_t length = strlen("()");
    int count = 0, slots = 0;
    for (Text type = {0}; descriptor_next_parameter(descriptor, &type); count++) {
        assert(descriptor_check_field(type, identifiers_only) == DESCRIPTOR_VALID);
        length += type.length;
        slots += kind_info[descriptor_kind(type)].slots;
    }
    assert(count == descriptor_parameter_count(descriptor) &&
           slots == descriptor_parameter_slots(descriptor));
    assert(length + descriptor_result(descriptor).length == descriptor.length);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Text text = {(const char *)bytes, size};
    if (descriptor_is_valid_method(text)) take_apart(text, false);
    if (descriptor_check_method(text, true) == DESCRIPTOR_VALID) take_apart(text, true);
    if (descriptor_is_valid_field(text) && text.bytes[0] == 'L')
        assert(class_name_is_valid(descriptor_class_name(text)));
    if (name_is_valid(text, NAME_OF_METHOD, false)) assert(name_is_valid(text, NAME_OF_FIELD, false));
    return 0;
}
