// One sentence for each instruction, which the page and `carafe trace` both show. It says what is about to be
// done with the frame's present values; the result is for the next step to show.
#include "recorder/steps.h"

// By the instruction's general form. In braces: 1, 2 and 3 are values from the top of the stack; n is the
// operand and s the second one; l is the local and v its value; k is the constant, t the class and m the
// member that the operand names; a is a call's arguments and r its receiver; e is an array's element type; w
// is the kind of a result.
// clang-format off
#define FOR_ALL_NUMBERS(name) [OP_i##name ... OP_d##name]
#define FOR_INTEGERS(name) [OP_i##name ... OP_l##name]
static const char *const sentences[OPCODE_COUNT] = {
    [OP_nop]                    = "Does nothing.",
    [OP_aconst_null]            = "Pushes null.",
    [OP_lconst_0]               = "Pushes the long 0L, which takes two slots.",
    [OP_lconst_1]               = "Pushes the long 1L, which takes two slots.",
    [OP_fconst_0]               = "Pushes the float 0.0f.",
    [OP_fconst_1]               = "Pushes the float 1.0f.",
    [OP_fconst_2]               = "Pushes the float 2.0f.",
    [OP_dconst_0]               = "Pushes the double 0.0, which takes two slots.",
    [OP_dconst_1]               = "Pushes the double 1.0, which takes two slots.",
    [OP_sipush]                 = "Pushes the int {n}.",
    [OP_ldc_w]                  = "Pushes {k} from entry #{n} of the constant pool.",
    [OP_iload ... OP_aload]     = "Pushes {v} from {l}.",
    [OP_iaload ... OP_saload]   = "Pops the index {1} and the array {2}, and pushes that element.",
    [OP_istore ... OP_astore]   = "Pops {1} into {l}.",
    [OP_iastore ... OP_sastore] = "Stores {1} at index {2} of the array {3}.",
    [OP_pop]                    = "Discards {1}.",
    [OP_pop2]                   = "Discards the top two slots, with {1} uppermost.",
    [OP_dup]                    = "Pushes a second copy of {1}.",
    [OP_dup_x1]                 = "Puts a copy of {1} beneath {2}.",
    [OP_dup_x2]                 = "Puts a copy of {1} beneath the two slots below it.",
    [OP_dup2]                   = "Pushes a second copy of the top two slots, with {1} uppermost.",
    [OP_dup2_x1]                = "Puts a copy of the top two slots, with {1} uppermost, beneath the slot below them.",
    [OP_dup2_x2]                = "Puts a copy of the top two slots, with {1} uppermost, beneath the two below them.",
    [OP_swap]                   = "Swaps {2} and {1}.",
    FOR_ALL_NUMBERS(add)        = "Pops {2} and {1}, and pushes their sum.",
    FOR_ALL_NUMBERS(sub)        = "Pops {2} and {1}, and pushes the first minus the second.",
    FOR_ALL_NUMBERS(mul)        = "Pops {2} and {1}, and pushes their product.",
    FOR_ALL_NUMBERS(div)        = "Pops {2} and {1}, and pushes the first divided by the second.",
    FOR_ALL_NUMBERS(rem)        = "Pops {2} and {1}, and pushes the remainder of dividing the first by the second.",
    FOR_ALL_NUMBERS(neg)        = "Replaces {1} with its negation.",
    FOR_INTEGERS(shl)           = "Pops {2} and {1}, and pushes the first shifted left by so many bits.",
    FOR_INTEGERS(shr)           = "Pops {2} and {1}, and pushes the first shifted right by so many bits, keeping its sign.",
    FOR_INTEGERS(ushr)          = "Pops {2} and {1}, and pushes the first shifted right by so many bits, filled with zeros.",
    FOR_INTEGERS(and)           = "Pops {2} and {1}, and pushes the bits that both have.",
    FOR_INTEGERS(or)            = "Pops {2} and {1}, and pushes the bits that either has.",
    FOR_INTEGERS(xor)           = "Pops {2} and {1}, and pushes the bits in which they differ.",
    [OP_iinc]                   = "Adds {s} to the {v} in {l}, without using the stack.",
    [OP_i2l ... OP_d2f]         = "Converts {1} to {w}.",
    [OP_i2b]                    = "Cuts {1} down to a byte.",
    [OP_i2c]                    = "Cuts {1} down to a char.",
    [OP_i2s]                    = "Cuts {1} down to a short.",
    [OP_lcmp ... OP_dcmpg]      = "Pops {2} and {1}, and pushes -1, 0 or 1 as the first is less, equal or greater.",
    [OP_ifeq]                   = "Pops {1}, and jumps to {n} if it is 0, which also stands for false.",
    [OP_ifne]                   = "Pops {1}, and jumps to {n} unless it is 0, which also stands for false.",
    [OP_iflt]                   = "Pops {1}, and jumps to {n} if it is below 0.",
    [OP_ifge]                   = "Pops {1}, and jumps to {n} if it is 0 or more.",
    [OP_ifgt]                   = "Pops {1}, and jumps to {n} if it is above 0.",
    [OP_ifle]                   = "Pops {1}, and jumps to {n} if it is 0 or less.",
    [OP_if_icmpeq]              = "Pops two values, and jumps to {n} if {2} == {1}.",
    [OP_if_icmpne]              = "Pops two values, and jumps to {n} if {2} != {1}.",
    [OP_if_icmplt]              = "Pops two values, and jumps to {n} if {2} < {1}.",
    [OP_if_icmpge]              = "Pops two values, and jumps to {n} if {2} >= {1}.",
    [OP_if_icmpgt]              = "Pops two values, and jumps to {n} if {2} > {1}.",
    [OP_if_icmple]              = "Pops two values, and jumps to {n} if {2} <= {1}.",
    [OP_if_acmpeq]              = "Pops {2} and {1}, and jumps to {n} if they are the same object.",
    [OP_if_acmpne]              = "Pops {2} and {1}, and jumps to {n} unless they are the same object.",
    [OP_goto]                   = "Jumps to {n}.",
    [OP_tableswitch]            = "Pops {1}, and jumps to where a table has its case, or else to {n}.",
    [OP_lookupswitch]           = "Pops {1}, and jumps to where a search finds its case, or else to {n}.",
    [OP_ireturn ... OP_areturn] = "Drops this frame, and returns {1} to the caller's stack.",
    [OP_return]                 = "Drops this frame, and returns to the caller.",
    [OP_getstatic]              = "Pushes the static field {t}.{m}.",
    [OP_putstatic]              = "Pops {1} into the static field {t}.{m}.",
    [OP_getfield]               = "Replaces {1} with its field {m}.",
    [OP_putfield]               = "Stores {1} in the field {m} of {2}.",
    [OP_invokevirtual]          = "Calls {m}({a}) on {r}, whose class chooses the method.",
    [OP_invokespecial]          = "Calls exactly {t}.{m}({a}) on {r}.",
    [OP_invokestatic]           = "Calls the static method {t}.{m}({a}).",
    [OP_invokeinterface]        = "Calls {m}({a}) of the interface {t} on {r}, whose class chooses the method.",
    [OP_invokedynamic]          = "Calls the site {m}({a}), which is linked to its target at the first call.",
    [OP_new]                    = "Allocates an instance of {t} with all fields zero, and pushes it; no constructor runs yet.",
    [OP_newarray]               = "Replaces {1} with a new array of so many {e}s, all zero.",
    [OP_anewarray]              = "Replaces {1} with a new array of so many references to {t}, all null.",
    [OP_arraylength]            = "Replaces the array {1} with its length.",
    [OP_athrow]                 = "Throws {1}, dropping frames until one has a handler for it.",
    [OP_checkcast]              = "Checks that {1} can be cast to {t}, and leaves it on the stack.",
    [OP_instanceof]             = "Replaces {1} with 1 if it is an instance of {t}, and else with 0.",
    [OP_monitorenter]           = "Pops {1} and locks it, waiting while another thread has the lock.",
    [OP_monitorexit]            = "Pops {1} and unlocks it.",
    [OP_multianewarray]         = "Pops {s} lengths, and pushes a new {t} with its inner arrays.",
    [OP_ifnull]                 = "Pops {1}, and jumps to {n} if it is null.",
    [OP_ifnonnull]              = "Pops {1}, and jumps to {n} unless it is null.",
};
// clang-format on

// Counted from 1, with a long or double as one.
static const char *value_from_top(const FrameState *frame, int number) {
    int slot = frame->depth;
    while (number > 0 && slot > 0) number -= frame->stack[--slot].kind != KIND_SECOND_HALF;
    return number ? "?" : slot_phrase(frame->stack[slot]);
}

static const char *arguments_phrase(const FrameState *frame, Text descriptor) {
    const char *list = "";
    for (int number = descriptor_parameter_count(descriptor); number > 0; number--)
        list = phrase("%s%s%s", list, value_from_top(frame, number), number > 1 ? ", " : "");
    return list;
}

// A variable's scope begins only after the store that gives it its first value.
static const char *local_phrase(const FrameState *frame, Instruction instruction) {
    const MethodBody *body = frame->body;
    int bci = frame->bci + (opcode_info[instruction.opcode].flags & OPCODE_LOADS ? 0 : instruction.length);
    Text name = bytecode_local(body->shape, &body->bytecode, bci, instruction.operand).name;
    if (!name.bytes && instruction.operand == 0 && !method_is_static(body->method)) name = TEXT("this");
    return name.bytes ? phrase("local %d (%.*s)", instruction.operand, TEXT_ARGUMENTS(name))
                      : phrase("local %d", instruction.operand);
}

static const char *class_phrase(const Shape *shape, int index) {
    if (shape_tag(shape, index) != CONSTANT_Class) index = shape_member_reference(shape, index).owner;
    Text name = shape_text(shape, index);
    return without_package(
        (name.bytes[0] == '[' ? descriptor_external_name : name_with_dots)(&recording.scratch, name));
}

static const char *constant_phrase(const Shape *shape, int index) {
    switch (shape_tag(shape, index)) {
    case CONSTANT_String: return phrase("the interned string \"%s\"", constant_text(shape, index));
    case CONSTANT_Class: return phrase("the class %s", class_phrase(shape, index));
    default: return constant_text(shape, index);
    }
}

static const char *fill_in(const FrameState *frame, Instruction instruction, char letter) {
    const Shape *shape = frame->body->shape;
    int operand = instruction.operand;
    switch (letter) {
    case 'n': return phrase("%d", operand);
    case 's': return phrase("%d", instruction.second);
    case 'l': return local_phrase(frame, instruction);
    case 'v': return slot_phrase(frame->locals[operand]);
    case 'k': return constant_phrase(shape, operand);
    case 't': return class_phrase(shape, operand);
    case 'm': return phrase("%.*s", TEXT_ARGUMENTS(shape_member_reference(shape, operand).name));
    case 'a': return arguments_phrase(frame, shape_member_reference(shape, operand).descriptor);
    case 'r':
        return value_from_top(
            frame, descriptor_parameter_count(shape_member_reference(shape, operand).descriptor) + 1);
    case 'e': return kind_info[operand].name;
    case 'w': return kind_info[kind_by_letter[(uint8_t)opcode_info[instruction.opcode].pushes[0]]].name;
    default: return value_from_top(frame, letter - '0');
    }
}

const char *explain_instruction(const FrameState *frame) {
    Instruction instruction = instruction_decode(frame->body->bytecode.code, frame->bci);
    Buffer sentence = {.arena = &recording.scratch};
    for (const char *rest = sentences[instruction.opcode];;) {
        const char *brace = strchrnul(rest, '{');
        buffer_append(&sentence, rest, (size_t)(brace - rest) + !*brace);
        if (!*brace) return (const char *)sentence.bytes;
        buffer_append_text(&sentence, text_of(fill_in(frame, instruction, brace[1])));
        rest = brace + strlen("{x}");
    }
}
