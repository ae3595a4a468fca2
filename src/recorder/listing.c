// Bytecode and constant pools as javap shows them.
#include "recorder/steps.h"

#define LONGEST_CONSTANT 200
#define LISTED_CASES 64

static const struct {
    char tag[20], word[16];
} constant_names[] = {
    [CONSTANT_Integer] = {"Integer", "int"},
    [CONSTANT_Float] = {"Float", "float"},
    [CONSTANT_Long] = {"Long", "long"},
    [CONSTANT_Double] = {"Double", "double"},
    [CONSTANT_Class] = {"Class", "class"},
    [CONSTANT_String] = {"String", "String"},
    [CONSTANT_Fieldref] = {"Fieldref", "Field"},
    [CONSTANT_Methodref] = {"Methodref", "Method"},
    [CONSTANT_InterfaceMethodref] = {"InterfaceMethodref", "InterfaceMethod"},
    [CONSTANT_MethodHandle] = {"MethodHandle", "MethodHandle"},
    [CONSTANT_MethodType] = {"MethodType", "MethodType"},
    [CONSTANT_Dynamic] = {"Dynamic", "Dynamic"},
    [CONSTANT_InvokeDynamic] = {"InvokeDynamic", "InvokeDynamic"},
    [CONSTANT_Package] = {"", ""}, // no instruction uses the others
};

const char *constant_text(const Shape *shape, int index) {
    static const Kind number_kinds[] = {KIND_INT, KIND_FLOAT, KIND_LONG, KIND_DOUBLE};
    ConstantTag tag = shape_tag(shape, index);
    switch (tag) {
    case CONSTANT_Integer ... CONSTANT_Double:
        return slot_text((Slot){number_kinds[tag - CONSTANT_Integer], {.bits = shape_number(shape, index)}});
    case CONSTANT_Class:
    case CONSTANT_MethodType: return arena_copy_text(&recording.scratch, shape_text(shape, index));
    case CONSTANT_String: return text_excerpt(shape_text(shape, index), LONGEST_CONSTANT);
    case CONSTANT_MethodHandle: return constant_text(shape, shape_method_handle(shape, index).member);
    default:
        MemberReference member = shape_member_reference(shape, index);
        return phrase("%s%.*s:%.*s",
                      tag >= CONSTANT_Dynamic ? phrase("#%d:", member.owner)
                                              : phrase("%s.", constant_text(shape, member.owner)),
                      TEXT_ARGUMENTS(member.name), TEXT_ARGUMENTS(member.descriptor));
    }
}

void record_pool(const Class *type) {
    if (!list_has_room(LIST_POOLS, true)) return;
    Json *json = record_open(LIST_POOLS);
    json_number(json, "class", class_id(type));
    json_open(json, "entries", '[');
    for (int index = 1; index < type->shape->constant_count; index++) {
        const char *tag = constant_names[shape_tag(type->shape, index)].tag;
        if (!*tag) continue;
        json_open(json, NULL, '{');
        json_number(json, "index", index);
        json_string(json, "tag", tag);
        json_string(json, "text", constant_text(type->shape, index));
        json_flag(json, "resolved", type->pool[index] != 0);
        json_close(json, '}');
    }
    json_close(json, ']');
    record_close(json);
}

static const char *switch_cases(const uint8_t *code, int bci, Instruction instruction) {
    Buffer text = {.arena = &recording.scratch};
    for (int number = 0; number < MINIMUM(instruction.second, LISTED_CASES); number++) {
        SwitchCase each = instruction_switch_case(code, bci, number);
        buffer_append_text(&text, text_of(phrase("%d: %d, ", each.key, each.target)));
    }
    return phrase("{ %.*s%sdefault: %d }", TEXT_ARGUMENTS(buffer_text(&text)),
                  instruction.second > LISTED_CASES ? "…, " : "", instruction.operand);
}

const char *instruction_operands(const uint8_t *code, int bci) {
    Instruction instruction = instruction_decode(code, bci);
    if (instruction.length == 1) return NULL;
    const char *widened = code[bci] == OP_wide ? phrase("%s ", opcode_info[instruction.opcode].name) : "";
    switch (instruction.opcode) {
    case OP_tableswitch:
    case OP_lookupswitch: return switch_cases(code, bci, instruction);
    case OP_newarray: return kind_info[instruction.operand].name;
    case OP_iinc: return phrase("%s%d, %d", widened, instruction.operand, instruction.second);
    case OP_multianewarray: return phrase("#%d, %d", instruction.operand, instruction.second);
    default:
        return phrase("%s%d", instruction_names_constant(instruction) ? "#" : widened, instruction.operand);
    }
}

static void write_instruction(Json *json, const MethodBody *body, int bci) {
    const uint8_t *code = body->bytecode.code;
    Instruction instruction = instruction_decode(code, bci);
    json_open(json, NULL, '{');
    json_number(json, "bci", bci);
    json_string(json, "op", opcode_info[code[bci]].name);
    json_string(json, "operands", instruction_operands(code, bci));
    if (instruction_names_constant(instruction)) {
        const char *word = constant_names[shape_tag(body->shape, instruction.operand)].word;
        json_string(json, "comment", phrase("%s %s", word, constant_text(body->shape, instruction.operand)));
        json_number(json, "constant", instruction.operand);
    }
    if (opcode_info[instruction.opcode].flags & OPCODE_JUMPS)
        json_number(json, "target", instruction.operand);
    json_optional(json, "line", bytecode_line_number(body->shape, &body->bytecode, bci));
    json_close(json, '}');
}

static void write_variables(Json *json, const MethodBody *body) {
    json_open(json, "variables", '[');
    LocalVariables table = bytecode_locals(body->shape, &body->bytecode);
    // The table's ranges do not fit code whose subroutines were inlined.
    for (LocalVariable variable; !body->bytecode.origins && bytecode_next_local(&table, &variable);) {
        json_open(json, NULL, '{');
        json_number(json, "slot", variable.slot);
        json_text(json, "name", variable.name);
        json_string(json, "type",
                    descriptor_is_valid_field(variable.descriptor)
                        ? descriptor_external_name(&recording.scratch, variable.descriptor)
                        : "?");
        json_number(json, "from", variable.start);
        json_number(json, "to", variable.end);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void record_listing(const MethodBody *body) {
    if (!list_has_room(LIST_LISTINGS, true)) return;
    const Bytecode *bytecode = &body->bytecode;
    Json *json = record_open(LIST_LISTINGS);
    json_number(json, "method", method_id(body->method));
    json_number(json, "maxLocals", bytecode->max_locals);
    json_number(json, "maxStack", bytecode->max_stack);
    json_open(json, "code", '[');
    for (int bci = 0; bci < bytecode->length; bci += instruction_length(bytecode->code, bci))
        write_instruction(json, body, bci);
    json_close(json, ']');
    write_variables(json, body);
    json_open(json, "handlers", '[');
    for (size_t number = 0; number < bytecode->handler_count; number++) {
        ExceptionHandler handler = bytecode_handler(bytecode, number);
        json_open(json, NULL, '{');
        json_number(json, "from", handler.start);
        json_number(json, "to", handler.end);
        json_number(json, "target", handler.target);
        if (handler.catch_type)
            json_string(json, "type",
                        name_with_dots(&recording.scratch, shape_text(body->shape, handler.catch_type)));
        json_close(json, '}');
    }
    json_close(json, ']');
    record_close(json);
}
