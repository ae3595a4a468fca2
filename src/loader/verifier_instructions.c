// One pass over a method's instructions (JVMS 4.9.1, 4.10.1.9). The opcode table covers all that work on
// primitive values alone; fields and calls are in verifier_members.c.
#include "loader/verifier_private.h"

static const Type int_type = {.tag = KIND_INT};

static Type letter_type(char letter) { return plain_type(kind_by_letter[(uint8_t)letter]); }

static Type pop_letter(TypeChecker *checker, char letter) {
    return letter == 'A' ? pop_reference(checker) : pop_type(checker, letter_type(letter));
}

static void check_by_table(TypeChecker *checker, const OpcodeInfo *info) {
    if (info->pops[0] && info->pops[1]) pop_letter(checker, info->pops[1]);
    if (info->pops[0]) pop_letter(checker, info->pops[0]);
    if (info->pushes[0]) push_type(checker, letter_type(info->pushes[0]));
}

// ---- Constants ----

ConstantTag check_constant(TypeChecker *checker, int index, unsigned tags) {
    const char *name = checker->type->name.bytes;
    CHECK(checker, index > 0 && index < checker->shape->constant_count,
          "Illegal constant pool index %d in class %.256s", index, name);
    ConstantTag tag = shape_tag(checker->shape, index);
    CHECK(checker, tags >> tag & 1, "Illegal type at constant pool entry %d in class %.256s", index, name);
    return tag;
}

static Type constant_type(TypeChecker *checker, int index) {
    unsigned numbers =
        1 << CONSTANT_Integer | 1 << CONSTANT_Float | 1 << CONSTANT_Long | 1 << CONSTANT_Double;
    unsigned objects =
        1 << CONSTANT_String | 1 << CONSTANT_Class | 1 << CONSTANT_MethodHandle | 1 << CONSTANT_MethodType;
    switch (check_constant(checker, index, numbers | objects | 1 << CONSTANT_Dynamic)) {
    case CONSTANT_Integer: return int_type;
    case CONSTANT_Float: return plain_type(KIND_FLOAT);
    case CONSTANT_Long: return plain_type(KIND_LONG);
    case CONSTANT_Double: return plain_type(KIND_DOUBLE);
    case CONSTANT_String: return known_type(KNOWN_String);
    case CONSTANT_Class: return known_type(KNOWN_Class);
    case CONSTANT_MethodHandle: return known_type(KNOWN_MethodHandle);
    case CONSTANT_MethodType: return known_type(KNOWN_MethodType);
    default: return type_of_descriptor(checker, shape_member_reference(checker->shape, index).descriptor);
    }
}

static void check_ldc(TypeChecker *checker, int index) {
    Type type = constant_type(checker, index);
    CHECK(checker, type_is_wide(type) == (checker->bytecode.code[checker->bci] == OP_ldc2_w),
          "Illegal type at constant pool entry %d in class %.256s", index, checker->type->name.bytes);
    push_type(checker, type);
}

// ---- Locals ----

static inline Type check_local(TypeChecker *checker, uint32_t local, char letter) {
    bool is_wide = letter == 'J' || letter == 'D';
    CHECK(checker, local + is_wide < checker->bytecode.max_locals,
          is_wide ? "get long/double overflows locals" : "Local variable table overflow");
    Type type = locals_get(checker, &checker->current, local);
    if (letter == 'A' ? !type_is_reference(type) : type.bits != letter_type(letter).bits)
        checker_mismatch(checker, "Bad local variable type", type,
                         letter == 'A' ? "reference type" : type_describe(checker, letter_type(letter)));
    return type;
}

// Overwriting either half of a long or double destroys the other.
static void store_local(TypeChecker *checker, uint32_t local, Type type) {
    TypeFrame *frame = &checker->current;
    uint32_t end = local + 1 + type_is_wide(type);
    CHECK(checker, end <= checker->bytecode.max_locals, "Local variable table overflow");
    if (type_is(locals_get(checker, frame, local), TYPE_SECOND_HALF))
        locals_set(checker, frame, local - 1, plain_type(TYPE_TOP));
    if (type_is_wide(locals_get(checker, frame, end - 1)))
        locals_set(checker, frame, end, plain_type(TYPE_TOP));
    locals_set(checker, frame, local, type);
    if (type_is_wide(type)) locals_set(checker, frame, local + 1, plain_type(TYPE_SECOND_HALF));
    frame->local_count = MAXIMUM(frame->local_count, end);
}

// ---- The stack ----

// Neither the slots that are taken nor those that are copied may start in the middle of a value.
static void rearrange(TypeChecker *checker, Opcode opcode) {
    const OpcodeInfo *info = &opcode_info[opcode];
    size_t count = 1 + !!info->pops[1] + !!info->pops[2] + !!info->pops[3];
    size_t moved = opcode == OP_pop2 || (opcode >= OP_dup2 && opcode <= OP_dup2_x2) ? 2 : 1;
    Type taken[4];
    for (size_t i = count; i-- > 0;) {
        taken[i] = pop_slot(checker);
        bool must_start_value = i == 0 || i == count - moved;
        if (type_is(taken[i], TYPE_TOP) || (must_start_value && type_is(taken[i], TYPE_SECOND_HALF)))
            checker_mismatch(checker, BAD_OPERAND, taken[i], "category1 type");
    }
    for (const char *letter = info->pushes; *letter; letter++) push_slot(checker, taken[*letter - 'a']);
}

// ---- Arrays ----

// Pops an index and an array. Returns the type of an element.
static Type pop_element(TypeChecker *checker, Opcode opcode) {
    Kind kind = opcode_element_kind(opcode);
    pop_type(checker, int_type);
    Type array = pop_reference(checker), type = array;
    if (!type_is(array, TYPE_NULL)) {
        type.dimensions--;
        bool fits = kind == KIND_REFERENCE
                        ? type_is_reference(type)
                        : type_is(type, kind) || (kind == KIND_BYTE && type_is(type, KIND_BOOLEAN));
        if (!array.dimensions || !fits)
            checker_mismatch(
                checker, arena_format(&checker->class_arena, BAD_OPERAND " in %s", opcode_info[opcode].name),
                array, arena_format(&checker->class_arena, "an array of %s", kind_info[kind].name));
    }
    return kind == KIND_REFERENCE ? type : plain_type(kind_on_stack(kind));
}

static void check_array_store(TypeChecker *checker, Opcode opcode) {
    char value = opcode_info[opcode].pops[2];
    pop_type(checker, value == 'A' ? known_type(KNOWN_Object) : letter_type(value));
    pop_element(checker, opcode);
}

static void check_array_length(TypeChecker *checker) {
    Type array = pop_reference(checker);
    if (!array.dimensions && !type_is(array, TYPE_NULL))
        checker_mismatch(checker, BAD_OPERAND " in arraylength", array, "an array");
    push_slot(checker, int_type);
}

static Type check_new_array(TypeChecker *checker, Instruction instruction) {
    if (instruction.opcode == OP_newarray) {
        CHECK(checker, instruction.operand >= KIND_BOOLEAN && instruction.operand <= KIND_LONG,
              "Illegal newarray instruction");
        pop_type(checker, int_type);
        return (Type){.tag = instruction.operand, .dimensions = 1};
    }
    Type type = check_class_constant(checker, instruction.operand);
    if (instruction.opcode == OP_anewarray) {
        CHECK(checker, type.dimensions < ARRAY_DIMENSION_LIMIT,
              "Illegal anewarray instruction, array has more than 255 dimensions");
        pop_type(checker, int_type);
        type.dimensions++;
        return type;
    }
    CHECK(checker, type.dimensions, "Illegal constant pool index in multianewarray instruction");
    CHECK(checker, instruction.second > 0 && instruction.second <= type.dimensions,
          "Illegal dimension in multianewarray instruction: %d", instruction.second);
    for (int i = 0; i < instruction.second; i++) pop_type(checker, int_type);
    return type;
}

// ---- Control ----

static void check_switch(TypeChecker *checker, Instruction instruction) {
    const uint8_t *code = checker->bytecode.code;
    int bci = checker->bci;
    for (int at = bci + 1; at < switch_operands(bci) && checker->shape->major_version < JAVA(7); at++)
        CHECK(checker, code[at] == 0, "Nonzero padding byte in lookupswitch or tableswitch");
    pop_type(checker, int_type);
    frames_check_jump(checker, instruction.operand);
    SwitchCase previous = {0};
    for (int i = 0; i < instruction.second; i++) {
        SwitchCase entry = instruction_switch_case(code, bci, i);
        CHECK(checker, i == 0 || entry.key > previous.key, "Bad lookupswitch instruction");
        if (i == 0 || entry.target != previous.target) frames_check_jump(checker, entry.target);
        previous = entry;
    }
}

static void check_return(TypeChecker *checker, Opcode opcode) {
    if (opcode == OP_return) {
        CHECK(checker, type_is(checker->result, TYPE_VOID), "Method expects a return value");
        CHECK(checker,
              !checker->current.is_this_uninitialized ||
                  !text_equal(shape_utf8(checker->shape, checker->method->name), TEXT("<init>")),
              "Constructor must call super() or this() before return");
        return;
    }
    Type type = pop_letter(checker, opcode_info[opcode].pops[0]);
    CHECK(checker, !type_is(checker->result, TYPE_VOID), "Method does not expect a return value");
    if (!type_is_assignable(checker, type, checker->result))
        checker_mismatch(checker, "Bad return type", type, type_describe(checker, checker->result));
}

static inline void check_instruction(TypeChecker *checker, Instruction instruction) {
    Opcode opcode = instruction.opcode;
    const OpcodeInfo *info = &opcode_info[opcode];
    Type type;
    switch (opcode) {
    case OP_aconst_null: push_slot(checker, plain_type(TYPE_NULL)); break;
    case OP_ldc_w: check_ldc(checker, instruction.operand); break;
    case OP_iload ... OP_aload:
        push_type(checker, check_local(checker, instruction.operand, info->pushes[0]));
        break;
    case OP_istore ... OP_astore:
        store_local(checker, instruction.operand, pop_letter(checker, info->pops[0]));
        break;
    case OP_iinc: check_local(checker, instruction.operand, 'I'); break;
    case OP_iaload ... OP_saload: push_type(checker, pop_element(checker, opcode)); break;
    case OP_iastore ... OP_sastore: check_array_store(checker, opcode); break;
    case OP_arraylength: check_array_length(checker); break;
    case OP_newarray:
    case OP_anewarray:
    case OP_multianewarray: push_slot(checker, check_new_array(checker, instruction)); break;
    case OP_pop ... OP_swap: rearrange(checker, opcode); break;
    case OP_ifeq ... OP_goto:
    case OP_ifnull:
    case OP_ifnonnull:
        check_by_table(checker, info);
        frames_check_jump(checker, instruction.operand);
        break;
    case OP_jsr:
    case OP_ret:
        checker_fail(checker, KNOWN_VerifyError, NULL, "Bad instruction: %02x",
                     checker->bytecode.code[checker->bci]);
    case OP_tableswitch:
    case OP_lookupswitch: check_switch(checker, instruction); break;
    case OP_ireturn ... OP_return: check_return(checker, opcode); break;
    case OP_athrow: pop_type(checker, known_type(KNOWN_Throwable)); break;
    case OP_getstatic ... OP_putfield: check_field_access(checker, instruction); break;
    case OP_invokevirtual ... OP_invokedynamic: check_call(checker, instruction); break;
    case OP_new:
        CHECK(checker, !check_class_constant(checker, instruction.operand).dimensions,
              "Illegal new instruction");
        push_slot(checker, (Type){.tag = TYPE_UNINITIALIZED, .position = checker->bci});
        break;
    case OP_checkcast:
    case OP_instanceof:
        type = check_class_constant(checker, instruction.operand);
        pop_type(checker, known_type(KNOWN_Object));
        push_slot(checker, opcode == OP_checkcast ? type : int_type);
        break;
    default: check_by_table(checker, info);
    }
}

void check_instructions(TypeChecker *checker) {
    bool flows_here = checker->has_frame = true;
    for (int bci = 0; bci < checker->bytecode.length;) {
        unsigned marks = checker->marks[bci];
        checker->bci = bci;
        checker->depth_before = checker->current.depth;
        if (marks & MARK_HAS_FRAME)
            frames_arrive(checker, flows_here);
        else
            CHECK(checker, flows_here, "Expecting a stack map frame");
        if (marks & MARK_RANGE_STARTS || (checker->active && checker->has_news_for_handlers))
            frames_check_handlers(checker);
        Instruction instruction = instruction_decode(checker->bytecode.code, bci);
        check_instruction(checker, instruction);
        flows_here = !(opcode_info[instruction.opcode].flags & OPCODE_STOPS);
        bci += instruction.length;
    }
    CHECK(checker, !flows_here, "Control flow falls through code end");
}
