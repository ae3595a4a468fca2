// Finds the annotations that speak to the VM (JVMS 4.7.16). A malformed annotation is no format error:
// the search just ends there, and reflection complains if anybody asks.
#include "classfile/parser.h"

// The JDK's own annotations, the only ones that count, nest far less.
#define NESTING_LIMIT 16

#define VM_ANNOTATION(name) "Ljdk/internal/vm/annotation/" name ";"
#define HINT(descriptor, hint) \
    { hint, sizeof(descriptor) - 1, descriptor }

static const struct {
    uint16_t hint, length;
    char descriptor[52];
} hints[] = {
    HINT(VM_ANNOTATION("ForceInline"), HINT_FORCE_INLINE),
    HINT(VM_ANNOTATION("Hidden"), HINT_HIDDEN),
    HINT("Ljava/lang/invoke/LambdaForm$Compiled;", HINT_LAMBDA_FORM),
    HINT(VM_ANNOTATION("IntrinsicCandidate"), HINT_INTRINSIC),
    HINT("Ljdk/internal/misc/ScopedMemoryAccess$Scoped;", HINT_SCOPED),
    HINT(VM_ANNOTATION("Stable"), HINT_STABLE),
    HINT("Ljdk/internal/reflect/CallerSensitive;", HINT_CALLER_SENSITIVE),
    HINT(VM_ANNOTATION("ReservedStackAccess"), HINT_RESERVED_STACK),
    HINT(VM_ANNOTATION("Contended"), HINT_CONTENDED),
    HINT(VM_ANNOTATION("DontInline"), HINT_DONT_INLINE),
    HINT(VM_ANNOTATION("ChangesCurrentThread"), HINT_CHANGES_CURRENT_THREAD),
};

static uint16_t hint_named(Text descriptor) {
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (text_equal(descriptor, (Text){hints[i].descriptor, hints[i].length})) return hints[i].hint;
    return 0;
}

// Skips a count and as many element values. Returns a position past the end if they are malformed.
static size_t skip_values(const uint8_t *bytes, size_t length, size_t at, bool are_named, int depth) {
    if (at + 2 > length || depth > NESTING_LIMIT) return length + 1;
    size_t count = read_u2(bytes + at);
    for (at += 2; count > 0; count--) {
        if (are_named) at += 2;
        if (at >= length) return length + 1;
        switch (bytes[at++]) {
        case '@': at = skip_values(bytes, length, at + 2, true, depth + 1); break;
        case '[': at = skip_values(bytes, length, at, false, depth + 1); break;
        case 'e': at += 4; break;
        default: at += 2;
        }
    }
    return at;
}

static Text utf8_if_any(const Shape *shape, int index) {
    return index < shape->constant_count && shape_tag(shape, index) == CONSTANT_Utf8
               ? shape_utf8(shape, index)
               : (Text){0};
}

// `group` gets the constant that is the value of @Contended, if that has one and it is not empty.
static uint16_t scan_annotations(const Shape *shape, const uint8_t *annotations, size_t length, int *group) {
    uint16_t found = 0;
    size_t count = length >= 2 ? read_u2(annotations) : 0;
    for (size_t at = 2; count > 0 && at + 4 <= length; count--) {
        Text type = utf8_if_any(shape, read_u2(annotations + at));
        if (!type.bytes) break;
        uint16_t hint = hint_named(type);
        found |= hint;
        const uint8_t *value = annotations + at + 6;
        if (hint == HINT_CONTENDED && read_u2(annotations + at + 2) == 1 && at + 9 <= length &&
            *value == 's' && utf8_if_any(shape, read_u2(value + 1)).length)
            *group = read_u2(value + 1);
        at = skip_values(annotations, length, at + 2, true, 0);
    }
    return found;
}

uint16_t find_hints(const Parser *parser, const uint8_t *annotations, size_t length) {
    return scan_annotations(parser->shape, annotations, length, &(int){0});
}

int shape_contended_group(const Shape *shape, const MemberShape *field) {
    Attribute annotations = shape_attribute(shape, field->attributes, TEXT("RuntimeVisibleAnnotations"));
    int group = 0;
    scan_annotations(shape, annotations.bytes, annotations.length, &group);
    return group;
}
