// SwitchBootstraps.typeSwitch and enumSwitch: given a value and the label to start from, the number of the
// first label that matches; -1 for null, and the number of labels if none does.
#include "runtime/bootstraps/site.h"

#define LABEL_LIMIT 1000 // keeps the method within 64 KiB

// Takes a label and writes its test. False to decline; else sets the jumps that are taken if it fails.
typedef struct {
    Jump jumps[2];
    int count;
} Misses;
typedef bool LabelWriter(Site *site, ClassWriter *writer, Misses *misses);

static void write_miss(ClassWriter *writer, Misses *misses, Opcode opcode) {
    misses->jumps[misses->count++] = write_jump(writer, opcode);
}

static void write_instance_test(ClassWriter *writer, uint16_t type) {
    write_plain(writer, OP_aload_0);
    write_indexed(writer, OP_instanceof, type);
}

static void write_unboxed(ClassWriter *writer, const char *box, const char *getter, const char *descriptor) {
    write_plain(writer, OP_aload_0);
    write_indexed(writer, OP_checkcast, writer_class_named(writer, text_of(box)));
    write_library_call(writer, OP_invokevirtual, box, getter, descriptor);
}

// An int label matches a Number or a Character.
static void write_int_label(ClassWriter *writer, int32_t label, Misses *misses) {
    write_instance_test(writer, writer_class_named(writer, TEXT("java/lang/Number")));
    Jump is_no_number = write_jump(writer, OP_ifeq);
    write_unboxed(writer, "java/lang/Number", "intValue", "()I");
    Jump compare = write_jump(writer, OP_goto);
    write_landing(writer, is_no_number);
    write_instance_test(writer, writer_class_named(writer, TEXT("java/lang/Character")));
    write_miss(writer, misses, OP_ifeq);
    write_unboxed(writer, "java/lang/Character", "charValue", "()C");
    write_landing(writer, compare);
    write_int(writer, label);
    write_miss(writer, misses, OP_if_icmpne);
}

static bool write_type_label(Site *site, ClassWriter *writer, Misses *misses) {
    int32_t number;
    if (site_take_int(site, &number)) {
        write_int_label(writer, number, misses);
        return true;
    }
    Text string = site_take_string(site);
    if (string.bytes) {
        write_string(writer, string);
        write_plain(writer, OP_aload_0);
        write_library_call(writer, OP_invokevirtual, "java/lang/String", "equals", "(Ljava/lang/Object;)Z");
    } else {
        Class *type = site_take_class(site);
        if (!type) return false;
        write_instance_test(writer, writer_class(writer, type));
    }
    write_miss(writer, misses, OP_ifeq);
    return true;
}

// A label is a constant's name, or the enum class itself, which always matches.
static bool write_enum_label(Site *site, ClassWriter *writer, Misses *misses) {
    Class *type = site->type.parameters[0];
    Text name = site_take_string(site);
    if (!name.bytes) return site_take_class(site) == type;
    Field *constant = class_find_field(type, name, (Text){0});
    uint16_t required = ACC_PUBLIC | ACC_STATIC | ACC_ENUM;
    if (!constant || (constant->access & required) != required) return false;
    write_plain(writer, OP_aload_0);
    write_indexed(writer, OP_getstatic,
                  writer_member(writer, CONSTANT_Fieldref, writer_class(writer, type), name,
                                field_descriptor(constant)));
    write_miss(writer, misses, OP_if_acmpne);
    return true;
}

static void write_start_check(ClassWriter *writer, int label_count) {
    write_plain(writer, OP_iload_1);
    write_int(writer, label_count + 1);
    write_library_call(writer, OP_invokestatic, "java/util/Objects", "checkIndex", "(II)I");
    write_plain(writer, OP_pop);
}

static void write_answer(ClassWriter *writer, int answer) {
    write_int(writer, answer);
    write_return(writer, KIND_INT);
}

static Adapter link_switch(Site *site, LabelWriter *write_label) {
    const Signature *type = &site->type;
    Class *int_type = primitive_classes[KIND_INT];
    int count = site->bootstrap.argument_count;
    if (type->count != 2 || class_is_primitive(type->parameters[0]) || type->parameters[1] != int_type ||
        type->result != int_type || count == 0 || count > LABEL_LIMIT)
        return DECLINED;
    ClassWriter writer = site_begin_class(site, "$$TypeSwitch");
    write_plain(&writer, OP_aload_0);
    Jump is_present = write_jump(&writer, OP_ifnonnull);
    write_start_check(&writer, count);
    write_answer(&writer, -1);
    write_landing(&writer, is_present);
    Jump *starts = ARENA_NEW(site->arena, Jump, count + 1);
    write_plain(&writer, OP_iload_1);
    write_table_switch(&writer, count, starts);
    for (int i = 0; i < count; i++) {
        Misses misses = {0};
        write_landing(&writer, starts[i]);
        if (!write_label(site, &writer, &misses)) return DECLINED;
        write_answer(&writer, i);
        while (misses.count > 0) write_landing(&writer, misses.jumps[--misses.count]);
    }
    write_answer(&writer, count);
    write_landing(&writer, starts[count]);
    write_start_check(&writer, count);
    write_answer(&writer, count);
    return site_link_to_method(site, &writer,
                               (MethodHeader){.name = TEXT("typeSwitch"), type->descriptor, .max_stack = 2});
}

Adapter link_type_switch(Site *site) { return link_switch(site, write_type_label); }

Adapter link_enum_switch(Site *site) {
    Class *type = site->type.count ? site->type.parameters[0] : NULL;
    bool is_enum = type && type->shape && type->access & ACC_ENUM &&
                   text_equal(type->super->name, TEXT("java/lang/Enum"));
    return is_enum ? link_switch(site, write_enum_label) : DECLINED;
}
