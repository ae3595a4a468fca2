#include "classfile/bytecode.h"

Bytecode bytecode_of(const Shape *shape, const MemberShape *method) {
    if (!method->code) return (Bytecode){.max_locals = method->argument_slots};
    const uint8_t *header = shape_file(shape) + method->code;
    Bytecode bytecode = {
        .code = header + 8,
        .max_stack = read_u2(header),
        .max_locals = read_u2(header + 2),
        .length = read_u4(header + 4),
    };
    bytecode.handler_count = read_u2(bytecode.code + bytecode.length);
    bytecode.handlers = bytecode.code + bytecode.length + 2;
    bytecode.attributes = bytecode.handlers + 8 * (size_t)bytecode.handler_count - shape_file(shape);
    return bytecode;
}

static Instruction decode_switch(const uint8_t *code, int bci) {
    int start = switch_operands(bci);
    const uint8_t *operands = code + start;
    bool is_table = code[bci] == OP_tableswitch;
    int32_t count = is_table ? read_u4(operands + 8) - read_u4(operands + 4) + 1 : read_u4(operands + 4);
    int end = start + (is_table ? 12 + 4 * count : 8 + 8 * count);
    return (Instruction){code[bci], end - bci, bci + read_u4(operands), count};
}

Instruction instruction_decode(const uint8_t *code, int bci) {
    const uint8_t *at = code + bci;
    int opcode = *at;
    switch (opcode) {
    case OP_iconst_m1 ... OP_iconst_5: return (Instruction){OP_sipush, 1, opcode - OP_iconst_0, 0};
    case OP_bipush: return (Instruction){OP_sipush, 2, (int8_t)at[1], 0};
    case OP_sipush: return (Instruction){OP_sipush, 3, (int16_t)read_u2(at + 1), 0};
    case OP_ldc: return (Instruction){OP_ldc_w, 2, at[1], 0};
    case OP_ldc_w:
    case OP_ldc2_w: return (Instruction){OP_ldc_w, 3, read_u2(at + 1), 0};
    case OP_iload ... OP_aload:
    case OP_istore ... OP_astore:
    case OP_ret:
    case OP_newarray: return (Instruction){opcode, 2, at[1], 0};
    case OP_iload_0 ... OP_aload_3:
        return (Instruction){OP_iload + (opcode - OP_iload_0) / 4, 1, (opcode - OP_iload_0) % 4, 0};
    case OP_istore_0 ... OP_astore_3:
        return (Instruction){OP_istore + (opcode - OP_istore_0) / 4, 1, (opcode - OP_istore_0) % 4, 0};
    case OP_iinc: return (Instruction){opcode, 3, at[1], (int8_t)at[2]};
    case OP_ifeq ... OP_jsr:
    case OP_ifnull:
    case OP_ifnonnull: return (Instruction){opcode, 3, bci + (int16_t)read_u2(at + 1), 0};
    case OP_goto_w: return (Instruction){OP_goto, 5, bci + read_u4(at + 1), 0};
    case OP_jsr_w: return (Instruction){OP_jsr, 5, bci + read_u4(at + 1), 0};
    case OP_tableswitch:
    case OP_lookupswitch: return decode_switch(code, bci);
    case OP_getstatic ... OP_invokestatic:
    case OP_new:
    case OP_anewarray:
    case OP_checkcast:
    case OP_instanceof: return (Instruction){opcode, 3, read_u2(at + 1), 0};
    case OP_invokeinterface:
    case OP_invokedynamic: return (Instruction){opcode, 5, read_u2(at + 1), 0};
    case OP_multianewarray: return (Instruction){opcode, 4, read_u2(at + 1), at[3]};
    case OP_wide:
        if (at[1] == OP_iinc) return (Instruction){OP_iinc, 6, read_u2(at + 2), (int16_t)read_u2(at + 4)};
        return (Instruction){at[1], 4, read_u2(at + 2), 0};
    default: return (Instruction){opcode, 1, 0, 0};
    }
}

SwitchCase instruction_switch_case(const uint8_t *code, int bci, int number) {
    const uint8_t *operands = code + switch_operands(bci);
    if (code[bci] == OP_tableswitch)
        return (SwitchCase){read_u4(operands + 4) + number,
                            bci + read_u4(operands + 12 + 4 * (size_t)number)};
    const uint8_t *pair = operands + 8 + 8 * (size_t)number;
    return (SwitchCase){read_u4(pair), bci + read_u4(pair + 4)};
}

// The debugging tables speak of the code in the class file.
static int original_bci(const Bytecode *bytecode, int bci) {
    return bytecode->origins && bci >= 0 && bci < bytecode->length ? bytecode->origins[bci] : bci;
}

int bytecode_line_number(const Shape *shape, const Bytecode *bytecode, int bci) {
    if (!bytecode->code) return -1;
    bci = original_bci(bytecode, bci);
    int line = -1, nearest = 0;
    AttributeList list = shape_attributes(shape, bytecode->attributes);
    for (Attribute table; (table = attribute_list_find(&list, TEXT("LineNumberTable"))).bytes;) {
        for (const uint8_t *entry = table.bytes + 2; entry < table.bytes + table.length; entry += 4) {
            int start = read_u2(entry);
            if (start == bci) return read_u2(entry + 2);
            if (start < bci && start >= nearest) nearest = start, line = read_u2(entry + 2);
        }
    }
    return line;
}

LocalVariables bytecode_locals(const Shape *shape, const Bytecode *bytecode) {
    return (LocalVariables){.tables = bytecode->code ? shape_attributes(shape, bytecode->attributes)
                                                     : (AttributeList){.shape = shape}};
}

bool bytecode_next_local(LocalVariables *variables, LocalVariable *variable) {
    while (variables->next == variables->end) {
        Attribute table = attribute_list_find(&variables->tables, TEXT("LocalVariableTable"));
        if (!table.bytes) return false;
        variables->next = table.bytes + 2;
        variables->end = table.bytes + table.length;
    }
    const Shape *shape = variables->tables.shape;
    const uint8_t *row = variables->next;
    variables->next += 10;
    *variable = (LocalVariable){shape_utf8(shape, read_u2(row + 4)), shape_utf8(shape, read_u2(row + 6)),
                                read_u2(row + 8), read_u2(row), read_u2(row) + read_u2(row + 2)};
    return true;
}

// The end counts too, as in HotSpot's messages.
LocalVariable bytecode_local(const Shape *shape, const Bytecode *bytecode, int bci, int slot) {
    bci = original_bci(bytecode, bci);
    LocalVariables variables = bytecode_locals(shape, bytecode);
    for (LocalVariable each; bytecode_next_local(&variables, &each);)
        if (each.slot == slot && bci >= each.start && bci <= each.end) return each;
    return (LocalVariable){0};
}
