#include "classfile/descriptor.h"

const KindInfo kind_info[KIND_COUNT] = {
#define AS_INFO(name, code, letter, bytes, slots, java_name) [code] = {letter, bytes, slots, java_name},
    KINDS(AS_INFO)
#undef AS_INFO
};

#define AS_KIND(name, code, letter, bytes, slots, java_name) [letter] = (code),
const uint8_t kind_by_letter[256] = {['['] = KIND_REFERENCE, KINDS(AS_KIND)};
#undef AS_KIND

// Returns what follows the type at `type`.
static inline const char *skip_type(const char *type) {
    while (*type == '[') type++;
    return *type == 'L' ? (const char *)rawmemchr(type, ';') + 1 : type + 1;
}

bool descriptor_next_parameter(Text method_descriptor, Text *parameter) {
    const char *start = parameter->bytes ? parameter->bytes + parameter->length : method_descriptor.bytes + 1;
    if (*start == ')') return false;
    *parameter = (Text){start, skip_type(start) - start};
    return true;
}

Text descriptor_result(Text method_descriptor) {
    const char *end = method_descriptor.bytes + method_descriptor.length;
    if (end[-2] == ')' && end[-1] != ';') return (Text){end - 1, 1};
    // A class name may hold a parenthesis, so searching for one would not do.
    const char *type = method_descriptor.bytes + 1;
    while (*type != ')') type = skip_type(type);
    return (Text){type + 1, end - type - 1};
}

int descriptor_parameter_count(Text method_descriptor) {
    int count = 0;
    for (const char *type = method_descriptor.bytes + 1; *type != ')'; type = skip_type(type)) count++;
    return count;
}

int descriptor_parameter_slots(Text method_descriptor) {
    int slots = 0;
    for (const char *type = method_descriptor.bytes + 1; *type != ')'; type = skip_type(type))
        slots += *type == 'J' || *type == 'D' ? 2 : 1;
    return slots;
}

Text descriptor_class_name(Text field_descriptor) {
    if (field_descriptor.bytes[0] != 'L') return field_descriptor;
    return text_slice(field_descriptor, 1, field_descriptor.length - 1);
}

// Characters that names treat specially (JVMS 4.2.2).
enum { RESERVED = 1, SLASH = 2, ANGLE = 4 };
static const uint8_t character_classes[256] = {
    ['.'] = RESERVED, [';'] = RESERVED, ['['] = RESERVED, ['/'] = SLASH, ['<'] = ANGLE, ['>'] = ANGLE,
};

// Every character beyond ASCII passes for a letter.
static bool is_identifier(Text text, NameKind kind) {
    for (size_t i = 0; i < text.length; i++) {
        uint8_t character = text.bytes[i];
        bool is_letter = (uint8_t)((character | 0x20) - 'a') < 26 || character >= 0x80;
        bool is_digit = (uint8_t)(character - '0') < 10;
        if (is_letter || character == '_' || character == '$' || (is_digit && i > 0)) continue;
        if (character != '/' || kind != NAME_OF_CLASS || (i > 0 && text.bytes[i - 1] == '/')) return false;
    }
    return true;
}

bool name_is_valid(Text text, NameKind kind, bool identifiers_only) {
    if (text.length == 0) return false;
    if (kind == NAME_OF_METHOD && text.bytes[0] == '<')
        return text_equal(text, TEXT("<init>")) || text_equal(text, TEXT("<clinit>"));
    if (identifiers_only) return is_identifier(text, kind);
    // Without a branch for each character. A slash is imagined at both ends, so that no part may be empty.
    unsigned seen = 0, doubled = 0, previous = SLASH;
    for (size_t i = 0; i < text.length; i++) {
        unsigned current = character_classes[(uint8_t)text.bytes[i]];
        seen |= current;
        doubled |= current & previous;
        previous = current;
    }
    if (kind == NAME_OF_CLASS) return !(seen & RESERVED) && !((doubled | previous) & SLASH);
    return !(seen & (kind == NAME_OF_METHOD ? RESERVED | SLASH | ANGLE : RESERVED | SLASH));
}

// Checks the field type at the start of `rest`, and takes it off.
static DescriptorFault check_type(Text *rest, bool identifiers_only) {
    size_t at = 0;
    while (at < rest->length && rest->bytes[at] == '[') at++;
    if (at > ARRAY_DIMENSION_LIMIT) return DESCRIPTOR_TOO_DEEP;
    Kind kind = at < rest->length ? kind_by_letter[(uint8_t)rest->bytes[at]] : KIND_NONE;
    if (kind == KIND_NONE || kind == KIND_VOID) return DESCRIPTOR_MALFORMED;
    at++;
    if (kind == KIND_REFERENCE) {
        const char *name = rest->bytes + at, *end = memchr(name, ';', rest->length - at);
        if (!end) return DESCRIPTOR_MALFORMED;
        if (!name_is_valid((Text){name, end - name}, NAME_OF_CLASS, identifiers_only))
            return identifiers_only ? DESCRIPTOR_MALFORMED : DESCRIPTOR_BAD_NAME;
        at = end + 1 - rest->bytes;
    }
    *rest = text_slice(*rest, at, rest->length);
    return DESCRIPTOR_VALID;
}

DescriptorFault descriptor_check_field(Text text, bool identifiers_only) {
    DescriptorFault fault = check_type(&text, identifiers_only);
    return fault == DESCRIPTOR_VALID && text.length ? DESCRIPTOR_MALFORMED : fault;
}

DescriptorFault descriptor_check_method(Text text, bool identifiers_only) {
    if (!text_starts_with(text, TEXT("("))) return DESCRIPTOR_MALFORMED;
    Text rest = text_slice(text, 1, text.length);
    while (!text_starts_with(rest, TEXT(")"))) {
        DescriptorFault fault = check_type(&rest, identifiers_only);
        if (fault != DESCRIPTOR_VALID) return fault;
    }
    rest = text_slice(rest, 1, rest.length);
    return text_equal(rest, TEXT("V")) ? DESCRIPTOR_VALID : descriptor_check_field(rest, identifiers_only);
}

bool descriptor_is_valid_field(Text text) { return descriptor_check_field(text, false) == DESCRIPTOR_VALID; }
bool descriptor_is_valid_method(Text text) {
    return descriptor_check_method(text, false) == DESCRIPTOR_VALID;
}
bool class_name_is_valid(Text text) { return name_is_valid(text, NAME_OF_CLASS, false); }
