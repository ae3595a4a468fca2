// Writes and defines the small hidden classes that the VM links call sites to. They are not verified, so
// they have no stack maps, and the classes that they name are resolved before they run.
#pragma once

#include "base/buffer.h"
#include "loader/loader.h"

typedef struct {
    uint16_t index;
    Class *type;
} ResolvedConstant;

typedef struct {
    Buffer constants, interfaces, fields, methods;
    Buffer code; // of the method being written
    uint16_t constant_count, field_count, method_count;
    uint16_t this_class, super_class, code_name;
    Text name;
    VECTOR(ResolvedConstant) resolved;
} ClassWriter;

// A final, synthetic subclass of Object.
ClassWriter writer_begin(Arena *arena, Text name);

// Defines it beside `neighbour`, as a nestmate if asked, and initializes it. Its methods get `hints`.
Class *writer_define(Thread *thread, ClassWriter *writer, Class *neighbour, bool is_nestmate, uint16_t hints);

// ---- Constants. Each returns the new entry's index.

uint16_t writer_class(ClassWriter *writer, Class *type);
uint16_t writer_class_named(ClassWriter *writer, Text name);
uint16_t writer_member(ClassWriter *writer, ConstantTag tag, uint16_t owner, Text name, Text descriptor);

// ---- Members

void writer_add_interface(ClassWriter *writer, Class *type);
// A private final field. Returns its Fieldref.
uint16_t writer_add_field(ClassWriter *writer, Text name, Text descriptor);

typedef struct {
    uint16_t access;
    Text name, descriptor;
    int max_stack, extra_locals; // the second, beyond the arguments
    const char *declared_exception;
} MethodHeader;

// A method of the instructions that were written since the last one.
void writer_add_method(ClassWriter *writer, MethodHeader header);
void writer_add_native_method(ClassWriter *writer, Text name, Text descriptor); // a public one

// ---- Instructions

void write_plain(ClassWriter *writer, Opcode opcode);
void write_indexed(ClassWriter *writer, Opcode opcode, uint16_t index);
void write_int(ClassWriter *writer, int32_t value);
void write_string(ClassWriter *writer, Text text);
void write_load(ClassWriter *writer, Kind kind, int local);
void write_store(ClassWriter *writer, Kind kind, int local);
void write_return(ClassWriter *writer, Kind kind);
// A call of a method of a class, not an interface, in the library.
void write_library_call(ClassWriter *writer, Opcode opcode, const char *owner, const char *name,
                        const char *descriptor);
void write_call(ClassWriter *writer, Opcode opcode, Class *owner, Text name, Text descriptor);

// A forward jump. write_landing makes it go to the next instruction that is written.
typedef struct {
    uint32_t from, offset_position;
    bool is_wide;
} Jump;

Jump write_jump(ClassWriter *writer, Opcode opcode);
// A tableswitch from 0. Fills `jumps` with one for each case and then the default's.
void write_table_switch(ClassWriter *writer, int case_count, Jump *jumps);
void write_landing(ClassWriter *writer, Jump jump);
