// The classes in a heap dump. A class stands for its mirror, which is not dumped as an instance. What the
// mirror and the class's realm hold follows the statics, under names in angle brackets, so that no path is
// missing.
#include "diagnostics/hprof/records.h"

#include "model/known.h"

enum { TAG_NAME = 0x01, TAG_LOAD_CLASS = 0x02, PART_CLASS = 0x20 };

typedef struct {
    uint32_t name;
    Ref value;
} Extra;

typedef struct {
    Dump *dump;
    const Realm *realm;   // whose root slots were last gathered
    VECTOR(Extra) extras; // those that the next class is to show
} ClassWriter;

uint32_t dump_name(Dump *dump, Text text) {
    dump_begin_record(&dump->out, TAG_NAME, ID_SIZE + text.length);
    put_u4(&dump->out, ++dump->last_id);
    if (text.length) dump->out.top = mempcpy(dump->out.top, text.bytes, text.length);
    return dump->last_id;
}

static void add_field(Dump *dump, DumpedFields *fields, Text name, uint32_t offset, Kind kind) {
    VECTOR_PUSH(dump->arena, fields,
                (DumpedField){dump_name(dump, name), offset, kind, kind_info[kind].bytes});
}

static void plan_class(Dump *dump, const Class *type, uint32_t number) {
    ClassPlan *plan = &dump->plans[number];
    plan->id = type->mirror->bits;
    uint32_t name = dump_name(dump, type->name);
    dump_begin_record(&dump->out, TAG_LOAD_CLASS, 8 + 2 * ID_SIZE);
    put_u4(&dump->out, number + 1);
    put_u4(&dump->out, plan->id);
    put_u4(&dump->out, EMPTY_TRACE);
    put_u4(&dump->out, name);
    for (const Field *field = type->fields; field != type->fields + type->field_count; field++)
        add_field(dump, field->access & ACC_STATIC ? &plan->statics : &plan->own_fields, field_name(field),
                  field->offset, field->kind);
}

static ClassPlan *plan_of(const Dump *dump, const Class *type) {
    return &dump->plans[census_number(&dump->census, type)];
}

// Only through these are the frames of a parked virtual thread reached.
static void plan_added_fields(Dump *dump) {
    for (KnownField each = 0; each < KNOWN_FIELD_COUNT; each++) {
        const KnownFieldInfo *field = &known_fields[each];
        if (field->added != DECLARED && known_classes[field->holder])
            add_field(dump, &plan_of(dump, known_classes[field->holder])->own_fields, field->name,
                      known_offsets[each], field->added);
    }
}

static void plan_inheritance(const Dump *dump, const Class *type) {
    ClassPlan *plan = plan_of(dump, type);
    for (const Class *each = type; each; each = each->super) {
        const ClassPlan *other = plan_of(dump, each);
        if (other != plan && !plan->super && other->own_fields.count) plan->super = other;
        for (uint32_t i = 0; i < other->own_fields.count; i++)
            plan->instance_bytes += other->own_fields.items[i].size;
    }
}

static void note_constant(Ref *slot, void *context) {
    ClassWriter *writer = context;
    const Object *object = ref_decode(*slot);
    if (slot != writer->realm->anchor && object_class(object) != known_classes[KNOWN_Class])
        VECTOR_PUSH(writer->dump->arena, &writer->extras, (Extra){writer->dump->constant_name, *slot});
}

// The root slots of a mortal realm are no roots: its first class shows them.
static void gather_extras(ClassWriter *writer, const Class *type) {
    writer->extras.count = 0;
    for (uint32_t i = 0; i < writer->dump->mirror_fields.count; i++) {
        const DumpedField *field = &writer->dump->mirror_fields.items[i];
        Ref value = OBJECT_FIELD(Ref, class_mirror(type), field->offset);
        if (value.bits) VECTOR_PUSH(writer->dump->arena, &writer->extras, (Extra){field->name, value});
    }
    if (!type->realm->is_mortal || type->realm == writer->realm) return;
    writer->realm = type->realm;
    roots_visit_set(&type->realm->roots, note_constant, writer);
}

static void write_class(ClassWriter *writer, const Class *type) {
    enum { HEAD_SIZE = 64, LONGEST_FIELD = ID_SIZE + 1 + 8 };
    const ClassPlan *plan = plan_of(writer->dump, type);
    const Object *mirror = class_mirror(type);
    gather_extras(writer, type);
    uint32_t extra_count = MINIMUM(writer->extras.count, UINT16_MAX - plan->statics.count);
    DumpBuffer *out = &writer->dump->out;
    dump_reserve(out,
                 HEAD_SIZE + (plan->statics.count + extra_count + plan->own_fields.count) * LONGEST_FIELD);
    put_u1(out, PART_CLASS);
    put_id(out, mirror);
    put_u4(out, EMPTY_TRACE);
    put_id(out, type->super ? class_mirror(type->super) : NULL);
    put_u4(out, type->loader->object->bits);
    put_id(out, NULL); // the signers are among the extras
    put_id(out, KNOWN_REFERENCE(mirror, Class, protectionDomain));
    put_number(out, 0, 2 * ID_SIZE); // reserved
    put_u4(out, plan->instance_bytes);
    put_u2(out, 0); // constants
    put_u2(out, plan->statics.count + extra_count);
    for (uint32_t i = 0; i < plan->statics.count; i++) {
        const DumpedField *field = &plan->statics.items[i];
        put_u4(out, field->name);
        put_u1(out, dumped_type(field->kind));
        put_number(out, field_bits(mirror, field), field->size);
    }
    for (uint32_t i = 0; i < extra_count; i++) {
        put_u4(out, writer->extras.items[i].name);
        put_u1(out, dumped_type(KIND_REFERENCE));
        put_u4(out, writer->extras.items[i].value.bits);
    }
    put_u2(out, plan->own_fields.count);
    for (uint32_t i = 0; i < plan->own_fields.count; i++) {
        put_u4(out, plan->own_fields.items[i].name);
        put_u1(out, dumped_type(plan->own_fields.items[i].kind));
    }
}

void dump_plan_classes(Dump *dump) {
    ClassList classes = dump->census.classes;
    dump->plans = ARENA_NEW(dump->arena, ClassPlan, classes.count);
    for (uint32_t i = 0; i < classes.count; i++) plan_class(dump, classes.items[i], i);
    plan_added_fields(dump);
    for (uint32_t i = 0; i < classes.count; i++) plan_inheritance(dump, classes.items[i]);
    dump->constant_name = dump_name(dump, TEXT("<constant>"));
    const Class *mirrors = known_classes[KNOWN_Class];
    for (const Field *field = mirrors->fields; field != mirrors->fields + mirrors->field_count; field++) {
        if (field->access & ACC_STATIC || field->kind != KIND_REFERENCE ||
            field->offset == OFFSET_OF(Class, classLoader))
            continue;
        add_field(dump, &dump->mirror_fields,
                  text_of(arena_format(dump->arena, "<%.*s>", TEXT_ARGUMENTS(field_name(field)))),
                  field->offset, KIND_REFERENCE);
    }
}

void dump_classes(Dump *dump) {
    ClassWriter writer = {.dump = dump};
    for (uint32_t i = 0; i < dump->census.classes.count; i++)
        write_class(&writer, dump->census.classes.items[i]);
}
