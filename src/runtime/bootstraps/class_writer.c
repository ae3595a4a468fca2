#include "runtime/bootstraps/class_writer.h"

#include "loader/resolve.h"

#define CLASS_FILE_VERSION 69

static void put_u2(Buffer *buffer, uint32_t value) {
    buffer_append(buffer, (uint8_t[]){(uint8_t)(value >> 8), (uint8_t)value}, 2);
}

static void put_u4(Buffer *buffer, uint32_t value) {
    put_u2(buffer, value >> 16);
    put_u2(buffer, value);
}

static void put_counted(Buffer *buffer, uint32_t count, const Buffer *items) {
    put_u2(buffer, count);
    buffer_append(buffer, items->bytes, items->length);
}

// ---- Constants (JVMS 4.4)

static uint16_t begin_constant(ClassWriter *writer, ConstantTag tag) {
    buffer_append_byte(&writer->constants, tag);
    return writer->constant_count++;
}

static uint16_t utf8(ClassWriter *writer, Text text) {
    uint16_t index = begin_constant(writer, CONSTANT_Utf8);
    put_u2(&writer->constants, (uint32_t)text.length);
    buffer_append_text(&writer->constants, text);
    return index;
}

static uint16_t text_constant(ClassWriter *writer, ConstantTag tag, Text text) {
    uint16_t contents = utf8(writer, text), index = begin_constant(writer, tag);
    put_u2(&writer->constants, contents);
    return index;
}

static uint16_t word_constant(ClassWriter *writer, ConstantTag tag, uint32_t word) {
    uint16_t index = begin_constant(writer, tag);
    put_u4(&writer->constants, word);
    return index;
}

static uint16_t pair_constant(ClassWriter *writer, ConstantTag tag, uint16_t first, uint16_t second) {
    return word_constant(writer, tag, (uint32_t)first << 16 | second);
}

uint16_t writer_class_named(ClassWriter *writer, Text name) {
    return text_constant(writer, CONSTANT_Class, name);
}

uint16_t writer_class(ClassWriter *writer, Class *type) {
    uint16_t index = writer_class_named(writer, type->name);
    VECTOR_PUSH(writer->code.arena, &writer->resolved, (ResolvedConstant){index, type});
    return index;
}

uint16_t writer_member(ClassWriter *writer, ConstantTag tag, uint16_t owner, Text name, Text descriptor) {
    uint16_t name_index = utf8(writer, name), descriptor_index = utf8(writer, descriptor);
    return pair_constant(writer, tag, owner,
                         pair_constant(writer, CONSTANT_NameAndType, name_index, descriptor_index));
}

// ---- The class (JVMS 4.1, 4.5 to 4.7)

ClassWriter writer_begin(Arena *arena, Text name) {
    ClassWriter writer = {.constant_count = 1, .name = name};
    writer.constants = writer.interfaces = writer.fields = writer.methods = writer.code =
        (Buffer){.arena = arena};
    writer.this_class = writer_class_named(&writer, name);
    writer.super_class = writer_class(&writer, known_classes[KNOWN_Object]);
    writer.code_name = utf8(&writer, TEXT("Code"));
    return writer;
}

void writer_add_interface(ClassWriter *writer, Class *type) {
    put_u2(&writer->interfaces, writer_class(writer, type));
}

static void put_member(ClassWriter *writer, Buffer *buffer, uint16_t access, Text name, Text descriptor,
                       uint16_t attribute_count) {
    put_u2(buffer, access);
    put_u2(buffer, utf8(writer, name));
    put_u2(buffer, utf8(writer, descriptor));
    put_u2(buffer, attribute_count);
}

uint16_t writer_add_field(ClassWriter *writer, Text name, Text descriptor) {
    put_member(writer, &writer->fields, ACC_PRIVATE | ACC_FINAL, name, descriptor, 0);
    writer->field_count++;
    return writer_member(writer, CONSTANT_Fieldref, writer->this_class, name, descriptor);
}

void writer_add_native_method(ClassWriter *writer, Text name, Text descriptor) {
    put_member(writer, &writer->methods, ACC_PUBLIC | ACC_NATIVE, name, descriptor, 0);
    writer->method_count++;
}

void writer_add_method(ClassWriter *writer, MethodHeader header) {
    enum { CODE_OVERHEAD = 12, ONE_EXCEPTION_SIZE = 4 };
    Buffer *methods = &writer->methods;
    int argument_slots = descriptor_parameter_slots(header.descriptor) + !(header.access & ACC_STATIC);
    put_member(writer, methods, header.access, header.name, header.descriptor,
               header.declared_exception ? 2 : 1);
    put_u2(methods, writer->code_name);
    put_u4(methods, writer->code.length + CODE_OVERHEAD);
    put_u2(methods, (uint32_t)header.max_stack);
    put_u2(methods, (uint32_t)(argument_slots + header.extra_locals));
    put_u4(methods, writer->code.length);
    buffer_append(methods, writer->code.bytes, writer->code.length);
    put_u4(methods, 0); // no handlers and no attributes
    if (header.declared_exception) {
        put_u2(methods, utf8(writer, TEXT("Exceptions")));
        put_u4(methods, ONE_EXCEPTION_SIZE);
        put_u2(methods, 1);
        put_u2(methods, writer_class_named(writer, text_of(header.declared_exception)));
    }
    writer->method_count++;
    writer->code.length = 0;
}

static Buffer class_file(const ClassWriter *writer) {
    Buffer file = {.arena = writer->code.arena};
    put_u4(&file, CLASS_FILE_MAGIC);
    put_u4(&file, CLASS_FILE_VERSION);
    put_counted(&file, writer->constant_count, &writer->constants);
    put_u2(&file, ACC_SUPER | ACC_FINAL | ACC_SYNTHETIC);
    put_u2(&file, writer->this_class);
    put_u2(&file, writer->super_class);
    put_counted(&file, writer->interfaces.length / 2, &writer->interfaces);
    put_counted(&file, writer->field_count, &writer->fields);
    put_counted(&file, writer->method_count, &writer->methods);
    put_u2(&file, 0);
    return file;
}

Class *writer_define(Thread *thread, ClassWriter *writer, Class *neighbour, bool is_nestmate,
                     uint16_t hints) {
    Class *nest_host = is_nestmate ? class_nest_host(thread, neighbour) : NULL;
    if (exception_pending(thread)) return NULL;
    HANDLE_SCOPE(thread);
    Buffer file = class_file(writer);
    ClassDefinition definition = {
        .loader = neighbour->loader,
        .name = writer->name,
        .file = file.bytes,
        .size = file.length,
        .source = class_external_name(file.arena, neighbour),
        .protection_domain =
            handle_new(thread, KNOWN_REFERENCE(class_mirror(neighbour), Class, protectionDomain)),
        .nest_host = nest_host,
        .is_hidden = true,
        .is_trusted = true};
    Class *type = loader_define(thread, &definition);
    if (!type || !class_initialize(thread, type)) return NULL;
    for (uint32_t i = 0; i < writer->resolved.count; i++)
        pool_publish(class_pool(type), writer->resolved.items[i].index, writer->resolved.items[i].type);
    for (int i = 0; i < type->method_count; i++) type->methods[i].hints |= hints;
    return type;
}

// ---- Instructions (JVMS 6.5)

void write_plain(ClassWriter *writer, Opcode opcode) { buffer_append_byte(&writer->code, opcode); }

void write_indexed(ClassWriter *writer, Opcode opcode, uint16_t index) {
    write_plain(writer, opcode);
    put_u2(&writer->code, index);
}

void write_int(ClassWriter *writer, int32_t value) {
    if (value >= -1 && value <= 5)
        write_plain(writer, OP_iconst_0 + value);
    else if (value == (int16_t)value)
        write_indexed(writer, OP_sipush, (uint16_t)value);
    else
        write_indexed(writer, OP_ldc_w, word_constant(writer, CONSTANT_Integer, (uint32_t)value));
}

void write_string(ClassWriter *writer, Text text) {
    write_indexed(writer, OP_ldc_w, text_constant(writer, CONSTANT_String, text));
}

// The loads, stores and returns each come in this order.
static Opcode typed(Opcode int_form, Kind kind) {
    static const uint8_t steps[KIND_COUNT] = {
        [KIND_LONG] = 1, [KIND_FLOAT] = 2, [KIND_DOUBLE] = 3, [KIND_REFERENCE] = 4, [KIND_VOID] = 5};
    return int_form + steps[kind];
}

static void write_with_local(ClassWriter *writer, Opcode opcode, int local) {
    if (local > UINT8_MAX) {
        write_plain(writer, OP_wide);
        write_indexed(writer, opcode, (uint16_t)local);
        return;
    }
    write_plain(writer, opcode);
    buffer_append_byte(&writer->code, (uint8_t)local);
}

void write_load(ClassWriter *writer, Kind kind, int local) {
    write_with_local(writer, typed(OP_iload, kind), local);
}
void write_store(ClassWriter *writer, Kind kind, int local) {
    write_with_local(writer, typed(OP_istore, kind), local);
}
void write_return(ClassWriter *writer, Kind kind) { write_plain(writer, typed(OP_ireturn, kind)); }

void write_library_call(ClassWriter *writer, Opcode opcode, const char *owner, const char *name,
                        const char *descriptor) {
    uint16_t owner_index = writer_class_named(writer, text_of(owner));
    write_indexed(writer, opcode,
                  writer_member(writer, CONSTANT_Methodref, owner_index, text_of(name), text_of(descriptor)));
}

void write_call(ClassWriter *writer, Opcode opcode, Class *owner, Text name, Text descriptor) {
    ConstantTag tag = class_is_interface(owner) ? CONSTANT_InterfaceMethodref : CONSTANT_Methodref;
    write_indexed(writer, opcode, writer_member(writer, tag, writer_class(writer, owner), name, descriptor));
    if (opcode == OP_invokeinterface)
        put_u2(&writer->code, (uint32_t)(descriptor_parameter_slots(descriptor) + 1) << 8);
}

Jump write_jump(ClassWriter *writer, Opcode opcode) {
    Jump jump = {writer->code.length, writer->code.length + 1, false};
    write_indexed(writer, opcode, 0);
    return jump;
}

static Jump write_switch_offset(ClassWriter *writer, uint32_t from) {
    Jump jump = {from, writer->code.length, true};
    put_u4(&writer->code, 0);
    return jump;
}

void write_table_switch(ClassWriter *writer, int case_count, Jump *jumps) {
    uint32_t from = writer->code.length;
    write_plain(writer, OP_tableswitch);
    while (writer->code.length % 4) buffer_append_byte(&writer->code, 0);
    jumps[case_count] = write_switch_offset(writer, from);
    put_u4(&writer->code, 0);
    put_u4(&writer->code, (uint32_t)case_count - 1);
    for (int i = 0; i < case_count; i++) jumps[i] = write_switch_offset(writer, from);
}

// No method is longer than 64 KiB, so the upper half of a wide offset stays zero.
void write_landing(ClassWriter *writer, Jump jump) {
    uint32_t offset = writer->code.length - jump.from;
    uint8_t *operand = writer->code.bytes + jump.offset_position + (jump.is_wide ? 2 : 0);
    operand[0] = (uint8_t)(offset >> 8);
    operand[1] = (uint8_t)offset;
}
