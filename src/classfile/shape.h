// A shape is a checked class file and an index into it. It is immutable, knows no loader and holds
// offsets instead of pointers, so that one shape can serve many definitions and be mapped from a file.
//
// Everything that the accessors read was checked by the parser (JVMS 4.8), so they check nothing.
#pragma once

#include "base/arena.h"
#include "classfile/descriptor.h"

// clang-format off
typedef enum {
    CONSTANT_Invalid = 0, // index 0, and the index after a long or double
    CONSTANT_Utf8 = 1, CONSTANT_Integer = 3, CONSTANT_Float, CONSTANT_Long, CONSTANT_Double, CONSTANT_Class,
    CONSTANT_String, CONSTANT_Fieldref, CONSTANT_Methodref, CONSTANT_InterfaceMethodref, CONSTANT_NameAndType,
    CONSTANT_MethodHandle = 15, CONSTANT_MethodType, CONSTANT_Dynamic, CONSTANT_InvokeDynamic, CONSTANT_Module,
    CONSTANT_Package
} ConstantTag;

typedef enum {
    REF_getField = 1, REF_getStatic, REF_putField, REF_putStatic, REF_invokeVirtual, REF_invokeStatic,
    REF_invokeSpecial, REF_newInvokeSpecial, REF_invokeInterface
} ReferenceKind;

enum {
    ACC_PUBLIC = 0x1, ACC_PRIVATE = 0x2, ACC_PROTECTED = 0x4, ACC_STATIC = 0x8, ACC_FINAL = 0x10,
    ACC_SUPER = 0x20, ACC_SYNCHRONIZED = 0x20, ACC_VOLATILE = 0x40, ACC_BRIDGE = 0x40, ACC_TRANSIENT = 0x80,
    ACC_VARARGS = 0x80, ACC_NATIVE = 0x100, ACC_INTERFACE = 0x200, ACC_ABSTRACT = 0x400, ACC_STRICT = 0x800,
    ACC_SYNTHETIC = 0x1000, ACC_ANNOTATION = 0x2000, ACC_ENUM = 0x4000, ACC_MODULE = 0x8000
};

// The JDK's annotations that speak to the VM. They count only in privileged classes.
enum {
    HINT_HIDDEN = 1 << 0, HINT_CALLER_SENSITIVE = 1 << 1, HINT_LAMBDA_FORM = 1 << 2, HINT_SCOPED = 1 << 3,
    HINT_CHANGES_CURRENT_THREAD = 1 << 4, HINT_RESERVED_STACK = 1 << 5, HINT_FORCE_INLINE = 1 << 6,
    HINT_DONT_INLINE = 1 << 7, HINT_STABLE = 1 << 8, HINT_INTRINSIC = 1 << 9, HINT_CONTENDED = 1 << 10,
    HINT_UNLISTED = 1 << 11 // no annotation: a method that the VM added, which reflection does not show
};
// clang-format on

#define CLASS_FILE_MAGIC 0xCAFEBABE

// The major version of class files that a Java release introduced; JAVA(1) is that of 1.1.
#define JAVA(release) (44 + (release))
#define NEWEST_MAJOR_VERSION JAVA(25)
#define PREVIEW_MINOR_VERSION 65535

// A field or method. Names are constant-pool indexes; positions count from the class file's start.
typedef struct {
    uint32_t hash;       // member_hash of name and descriptor
    uint32_t attributes; // position of its attributes_count
    uint32_t code;       // methods: position of the Code attribute's contents, or 0
    uint16_t access, name, descriptor, hints;
    uint16_t constant_value; // static fields: the ConstantValue index, or 0
    uint8_t argument_slots;  // methods: with the receiver
    uint8_t kind;            // the field's Kind, or the result's
} MemberShape;

//   | Shape | constants[constant_count] | fields | methods | bootstrap positions |
typedef struct Shape {
    int64_t file_offset; // from the shape to the class file, which may lie anywhere
    uint32_t file_size;
    uint32_t size;                       // of the index
    uint32_t members, bootstrap_methods; // offsets from the shape
    uint32_t interfaces, attributes;     // positions: of the first interface, of attributes_count
    uint16_t major_version, minor_version, access, this_class, super_class, hints;
    uint16_t constant_count, interface_count, field_count, method_count, bootstrap_method_count;
    uint32_t constants[]; // position of each entry's tag; that of a zero byte for invalid indexes
} Shape;

typedef enum { SHAPE_FORMAT_ERROR, SHAPE_VERSION_ERROR, SHAPE_IS_MODULE } ShapeErrorKind;

typedef struct {
    ShapeErrorKind kind;
    char message[512];
} ShapeError;

typedef struct {
    Text name;       // for messages; may be absent
    bool is_trusted; // from the JDK's image: names and descriptors need no checking
    bool allow_preview;
} ShapeRequest;

// Checks and indexes a class file. The result lies in `arena` and refers to `file`; NULL on an error.
const Shape *shape_parse(Arena *arena, const uint8_t *file, size_t size, ShapeRequest request,
                         ShapeError *error);

// Copies a shape to shape->size bytes of 8-aligned memory. `file` is its class file, or a copy of that.
const Shape *shape_copy(const Shape *shape, void *memory, const uint8_t *file);

static inline uint16_t read_u2(const uint8_t *bytes) { return (uint16_t)(bytes[0] << 8 | bytes[1]); }
static inline uint32_t read_u4(const uint8_t *bytes) {
    return (uint32_t)read_u2(bytes) << 16 | read_u2(bytes + 2);
}

static inline const uint8_t *shape_file(const Shape *shape) {
    return (const uint8_t *)((uintptr_t)shape + (uintptr_t)shape->file_offset);
}
static inline void shape_set_file(Shape *shape, const uint8_t *file) {
    shape->file_offset = (int64_t)((uintptr_t)file - (uintptr_t)shape);
}
static inline const MemberShape *shape_fields(const Shape *shape) {
    return (const MemberShape *)((const char *)shape + shape->members);
}
static inline const MemberShape *shape_methods(const Shape *shape) {
    return shape_fields(shape) + shape->field_count;
}
static inline uint16_t shape_interface(const Shape *shape, size_t position) {
    return read_u2(shape_file(shape) + shape->interfaces + 2 * position);
}

// The bytes of a constant after its tag.
static inline const uint8_t *shape_constant(const Shape *shape, int index) {
    return shape_file(shape) + shape->constants[index] + 1;
}
static inline ConstantTag shape_tag(const Shape *shape, int index) {
    return shape_constant(shape, index)[-1];
}
static inline Text shape_utf8(const Shape *shape, int index) {
    const uint8_t *entry = shape_constant(shape, index);
    return (Text){(const char *)entry + 2, read_u2(entry)};
}
// The text of a Class, String or MethodType.
static inline Text shape_text(const Shape *shape, int index) {
    return shape_utf8(shape, read_u2(shape_constant(shape, index)));
}
// The bits of an Integer, Float, Long or Double, zero-extended.
uint64_t shape_number(const Shape *shape, int index);

typedef struct {
    uint16_t owner; // a Class index; for dynamic constants and call sites, a bootstrap method's number
    Text name, descriptor;
} MemberReference;

// Of a Fieldref, Methodref, InterfaceMethodref, Dynamic or InvokeDynamic.
MemberReference shape_member_reference(const Shape *shape, int index);

typedef struct {
    ReferenceKind kind;
    uint16_t member; // the index of a Fieldref, Methodref or InterfaceMethodref
} MethodHandleConstant;

static inline MethodHandleConstant shape_method_handle(const Shape *shape, int index) {
    const uint8_t *entry = shape_constant(shape, index);
    return (MethodHandleConstant){entry[0], read_u2(entry + 1)};
}

typedef struct {
    uint16_t method_handle, argument_count;
    const uint8_t *arguments; // two-byte indexes
} BootstrapMethod;

BootstrapMethod shape_bootstrap_method(const Shape *shape, int number);

typedef struct {
    const uint8_t *bytes; // NULL if there is no such attribute
    uint32_t length;
} Attribute;

// How many entries an attribute has that starts with their number; none if it is absent. Only those are
// checked: in old files, InnerClasses may have another length than they need.
static inline int attribute_entry_count(Attribute list) { return list.bytes ? read_u2(list.bytes) : 0; }

// An entry of Exceptions, NestMembers or PermittedSubclasses: a Class index.
static inline uint16_t attribute_class(Attribute list, int number) {
    return read_u2(list.bytes + 2 + 2 * (size_t)number);
}

// An entry of InnerClasses (JVMS 4.7.6). `outer` and `simple_name` may be zero.
typedef struct {
    uint16_t inner, outer, simple_name, access;
} InnerClass;

static inline InnerClass attribute_inner_class(Attribute list, int number) {
    const uint8_t *entry = list.bytes + 2 + 8 * (size_t)number;
    return (InnerClass){read_u2(entry), read_u2(entry + 2), read_u2(entry + 4), read_u2(entry + 6)};
}

// The first attribute of that name in the list at position `attributes`. An attribute that is newer than
// the file's version means nothing and is not found. The contents of annotations, of MethodParameters and of
// StackMapTable are not checked.
Attribute shape_attribute(const Shape *shape, uint32_t attributes, Text name);

// For attributes that may occur more than once: each search goes on after the last find.
typedef struct {
    const Shape *shape;
    const uint8_t *next;
    uint32_t remaining;
} AttributeList;

AttributeList shape_attributes(const Shape *shape, uint32_t attributes);
Attribute attribute_list_find(AttributeList *list, Text name);

// What follows the list that starts there, with its attributes_count.
static inline const uint8_t *attributes_end(const uint8_t *list) {
    const uint8_t *next = list + 2;
    for (int left = read_u2(list); left > 0; left--) next += 6 + read_u4(next + 2);
    return next;
}

// The constant that names the group of a @Contended field, or 0 if it is to be alone.
int shape_contended_group(const Shape *shape, const MemberShape *field);

uint32_t member_hash(Text name, Text descriptor);
