#include "runtime/bootstraps/conversions.h"

// The primitive kind that a class boxes, or KIND_NONE.
static Kind boxed_kind(const Class *type) {
    for (Kind kind = KIND_BOOLEAN; kind <= KIND_LONG; kind++)
        if (type == known_classes[box_class_of(kind)]) return kind;
    return KIND_NONE;
}

bool conversion_exists(Thread *thread, Class *from, Class *to, bool is_strict) {
    if (from == to) return true;
    if (class_is_primitive(to)) {
        Kind kind = class_is_primitive(from) ? class_kind(from) : boxed_kind(from);
        return kind == KIND_NONE ? !is_strict : kind_widens(kind, class_kind(to));
    }
    if (!class_is_primitive(from)) return !is_strict || class_is_subtype(from, to);
    Class *box = known_class(thread, box_class_of(class_kind(from)));
    return box && class_is_subtype(box, to);
}

static void write_widening(ClassWriter *writer, Kind from, Kind to) {
    static const uint8_t opcodes[KIND_COUNT][KIND_COUNT] = {
        [KIND_INT] = {[KIND_LONG] = OP_i2l, [KIND_FLOAT] = OP_i2f, [KIND_DOUBLE] = OP_i2d},
        [KIND_LONG] = {[KIND_FLOAT] = OP_l2f, [KIND_DOUBLE] = OP_l2d},
        [KIND_FLOAT] = {[KIND_DOUBLE] = OP_f2d}};
    Opcode opcode = opcodes[kind_on_stack(from)][kind_on_stack(to)];
    if (opcode != OP_nop) write_plain(writer, opcode);
}

static void write_cast(ClassWriter *writer, Class *type) {
    if (type != known_classes[KNOWN_Object]) write_indexed(writer, OP_checkcast, writer_class(writer, type));
}

void write_boxing(ClassWriter *writer, Kind kind) {
    if (kind == KIND_REFERENCE) return;
    const char *box = known_class_names[box_class_of(kind)].bytes;
    write_library_call(writer, OP_invokestatic, box, "valueOf",
                       arena_format(writer->code.arena, "(%c)L%s;", kind_info[kind].letter, box));
}

// From any number's box if `kind` is a number, else from its own. A known box needs no cast.
static void write_unboxing(ClassWriter *writer, Kind kind, bool is_known_box) {
    Arena *arena = writer->code.arena;
    bool is_number = kind != KIND_BOOLEAN && kind != KIND_CHAR;
    const char *box = is_number ? "java/lang/Number" : known_class_names[box_class_of(kind)].bytes;
    if (!is_known_box) write_indexed(writer, OP_checkcast, writer_class_named(writer, text_of(box)));
    write_library_call(writer, OP_invokevirtual, box, arena_format(arena, "%sValue", kind_info[kind].name),
                       arena_format(arena, "()%c", kind_info[kind].letter));
}

static void write_from_primitive(ClassWriter *writer, Kind from, Class *to) {
    Kind kind = class_is_primitive(to) ? class_kind(to) : boxed_kind(to);
    if (kind != KIND_NONE) write_widening(writer, from, kind);
    if (!class_is_primitive(to)) write_boxing(writer, kind == KIND_NONE ? from : kind);
    if (kind == KIND_NONE) write_cast(writer, to);
}

void write_conversion(ClassWriter *writer, Class *from, Class *to, Class *expected) {
    if (class_kind(from) == KIND_VOID || class_kind(to) == KIND_VOID) return;
    if (class_is_primitive(from)) {
        write_from_primitive(writer, class_kind(from), to);
        return;
    }
    if (expected != from && !class_is_primitive(expected)) write_cast(writer, from = expected);
    Kind boxed = boxed_kind(from);
    if (!class_is_primitive(to)) {
        if (from != to) write_cast(writer, to);
    } else if (boxed == KIND_BOOLEAN || boxed == KIND_CHAR) {
        write_unboxing(writer, boxed, true);
        write_widening(writer, boxed, class_kind(to));
    } else {
        write_unboxing(writer, class_kind(to), boxed != KIND_NONE);
    }
}
