// What each instruction adds to the graph. Those that touch memory or call are in files of their own.
#include "jit/front/builder.h"

static Kind pushed_kind(Opcode opcode) { return kind_by_letter[(uint8_t)opcode_info[opcode].pushes[0]]; }

// pop, dup, swap and their kin: the opcode table spells out where each slot goes.
static void rearrange(Frame *frame, Opcode opcode) {
    const OpcodeInfo *info = &opcode_info[opcode];
    Node *taken[4];
    size_t count = strlen(info->pops);
    frame->top -= (uint32_t)count;
    memcpy(taken, frame->slots + frame->top, count * sizeof(Node *));
    for (const char *letter = info->pushes; *letter; letter++)
        frame->slots[frame->top++] = taken[*letter - 'a'];
}

static void parse_binary(Builder *builder, Operation operation) {
    Frame *frame = builder->frame;
    Node *right = pop(frame), *left = pop(frame);
    if (operation == IR_REM && kind_is_floating(left->kind)) {
        push(frame,
             call_leaf(builder, left->kind == KIND_FLOAT ? LEAF_float_remainder : LEAF_double_remainder,
                       (Node *[]){left, right}));
        return;
    }
    bool divides = (operation == IR_DIV || operation == IR_REM) && !kind_is_floating(left->kind);
    if (divides &&
        !check(builder, test_of(IS_NOT_EQUAL, right, constant(builder, right->kind, 0)), REASON_DIVISION))
        return;
    push(frame, binary(builder, operation, left, right));
}

// With the branch that usually follows, the three-way result is in no frame state and so is never computed.
static void parse_compare(Builder *builder, Opcode opcode) {
    Frame *frame = builder->frame;
    Node *right = pop(frame), *left = pop(frame);
    Node *result = compare(builder, left, right, opcode == OP_fcmpg || opcode == OP_dcmpg ? 1 : -1);
    Instruction following;
    if (take_following_branch(frame, &following))
        parse_branch(builder, test_of(following.opcode - OP_ifeq, result, builder->zero), following.operand);
    else
        push(frame, result);
}

static void parse_if(Builder *builder, Instruction instruction, Opcode if_equal, Node *right) {
    if (!right) right = pop(builder->frame);
    parse_branch(builder, test_of(instruction.opcode - if_equal, pop(builder->frame), right),
                 instruction.operand);
}

static void parse_monitor(Builder *builder, Opcode opcode) {
    Frame *frame = builder->frame;
    Node *object = pop(frame);
    if (!check_not_null(builder, object)) return;
    // A thread that is deoptimized while it waits for the lock has the lock when it goes on.
    State *state =
        opcode == OP_monitorenter ? state_at(builder, frame->next_bci, RESUME_BEFORE) : state_before(builder);
    append(builder, opcode == OP_monitorenter ? IR_LOCK : IR_UNLOCK, KIND_VOID, object, NULL)->state = state;
}

static void store_local(Frame *frame, int local, Node *value) {
    frame->slots[local] = value;
    if (kind_is_wide(value->kind)) frame->slots[local + 1] = NULL;
}

void parse_instruction(Builder *builder, Instruction instruction) {
    static const uint8_t arithmetic[] = {IR_ADD, IR_SUB, IR_MUL, IR_DIV, IR_REM};
    static const uint8_t bitwise[] = {IR_SHL, IR_SHR, IR_USHR, IR_AND, IR_OR, IR_XOR};
    static const uint8_t narrowed[] = {KIND_BYTE, KIND_CHAR, KIND_SHORT};
    Frame *frame = builder->frame;
    Opcode opcode = instruction.opcode;
    int32_t operand = instruction.operand;
    switch (opcode) {
    case OP_nop: break;
    case OP_aconst_null: push(frame, builder->null); break;
    case OP_sipush: push(frame, int_constant(builder, operand)); break;
    case OP_lconst_0 ... OP_lconst_1: push(frame, constant(builder, KIND_LONG, opcode - OP_lconst_0)); break;
    case OP_fconst_0 ... OP_fconst_2:
        push(frame, value_constant(builder, KIND_FLOAT, value_float((float)(opcode - OP_fconst_0))));
        break;
    case OP_dconst_0 ... OP_dconst_1:
        push(frame, value_constant(builder, KIND_DOUBLE, value_double(opcode - OP_dconst_0)));
        break;
    case OP_ldc_w: parse_constant(builder, operand); break;
    case OP_iload ... OP_aload:
        if (!frame->slots[operand])
            compilation_fail(builder->compilation, "a local is read before it is written");
        push(frame, frame->slots[operand]);
        break;
    case OP_istore ... OP_astore: store_local(frame, operand, pop(frame)); break;
    case OP_iinc:
        frame->slots[operand] =
            binary(builder, IR_ADD, frame->slots[operand], int_constant(builder, instruction.second));
        break;
    case OP_iaload ... OP_saload:
    case OP_iastore ... OP_sastore:
    case OP_arraylength: parse_array_access(builder, opcode); break;
    case OP_pop ... OP_swap: rearrange(frame, opcode); break;
    case OP_iadd ... OP_drem: parse_binary(builder, arithmetic[(opcode - OP_iadd) / 4]); break;
    case OP_ishl ... OP_lxor: parse_binary(builder, bitwise[(opcode - OP_ishl) / 2]); break;
    case OP_ineg ... OP_dneg: push(frame, unary(builder, IR_NEG, pushed_kind(opcode), pop(frame))); break;
    case OP_i2l ... OP_d2f: push(frame, unary(builder, IR_CONVERT, pushed_kind(opcode), pop(frame))); break;
    case OP_i2b ... OP_i2s: push(frame, narrow(builder, narrowed[opcode - OP_i2b], pop(frame))); break;
    case OP_lcmp ... OP_dcmpg: parse_compare(builder, opcode); break;
    case OP_ifeq ... OP_ifle: parse_if(builder, instruction, OP_ifeq, builder->zero); break;
    case OP_if_icmpeq ... OP_if_icmple: parse_if(builder, instruction, OP_if_icmpeq, NULL); break;
    case OP_if_acmpeq ... OP_if_acmpne: parse_if(builder, instruction, OP_if_acmpeq, NULL); break;
    case OP_ifnull ... OP_ifnonnull: parse_if(builder, instruction, OP_ifnull, builder->null); break;
    case OP_goto: jump_to(builder, operand); break;
    case OP_tableswitch ... OP_lookupswitch: parse_switch(builder, instruction); break;
    case OP_ireturn ... OP_return:
        if (must_poll_for_fault(builder))
            append(builder, IR_POLL, KIND_VOID, NULL, NULL)->state = state_before(builder);
        parse_return(builder, opcode == OP_return ? NULL : pop(frame));
        break;
    case OP_getstatic ... OP_putfield: parse_field_access(builder, instruction); break;
    case OP_invokevirtual ... OP_invokedynamic: parse_call(builder, instruction); break;
    case OP_new ... OP_anewarray:
    case OP_checkcast ... OP_instanceof:
    case OP_multianewarray: parse_object_instruction(builder, instruction); break;
    case OP_athrow: throw_value(builder, pop(frame)); break;
    case OP_monitorenter ... OP_monitorexit: parse_monitor(builder, opcode); break;
    default: compilation_fail(builder->compilation, "unknown instruction");
    }
}
