// What usually follows an instruction, the most frequent first. The processor has far more room to predict
// conditional branches than indirect ones, so a handler compares with these before it uses the dispatch
// table. The lists only affect speed. They are the successors with a share above 3.5% while a compiler, a
// database, a web server and other real programs start, for each opcode that is at least 0.3% of what they
// interpret.
#include "interp/x64/generator.h"

// clang-format off
static const Successors after_opcode[OPCODE_COUNT] = {
    [OP_aconst_null]     = {OP_putfield, OP_areturn, OP_astore, OP_invokevirtual, OP_aload_0, OP_aastore},
    [OP_iconst_0]        = {OP_istore, OP_ireturn, OP_putfield, OP_invokevirtual, OP_aload_0, OP_istore_2},
    [OP_iconst_1]        = {OP_iadd, OP_goto, OP_isub, OP_ireturn, OP_invokevirtual},
    [OP_bipush]          = {OP_if_icmpne, OP_if_icmpeq, OP_iload_0, OP_if_icmpgt, OP_if_icmplt, OP_bipush},
    [OP_sipush]          = {OP_iand, OP_if_icmple, OP_if_icmpge, OP_if_icmpeq},
    [OP_ldc]             = {OP_invokevirtual, OP_ldc, OP_iand, OP_invokestatic, OP_aastore, OP_if_acmpne},
    [OP_iload]           = {OP_iload, OP_if_icmpge, OP_bipush, OP_baload, OP_aaload, OP_iload_3},
    [OP_lload]           = {OP_l2i, OP_ldc2_w, OP_bipush, OP_lload, OP_lcmp, OP_invokestatic},
    [OP_aload]           = {OP_invokevirtual, OP_invokeinterface, OP_iload, OP_aload, OP_getfield, OP_ifnull},
    [OP_iload_0]         = {OP_iload_1, OP_sipush, OP_imul, OP_ireturn, OP_iflt, OP_bipush},
    [OP_iload_1]         = {OP_aload_0, OP_iload_2, OP_invokestatic, OP_i2b, OP_invokevirtual, OP_iinc},
    [OP_iload_2]         = {OP_baload, OP_aload_0, OP_iload_3, OP_if_icmpge, OP_invokestatic, OP_iinc},
    [OP_iload_3]         = {OP_if_icmpge, OP_iload, OP_invokevirtual, OP_iflt, OP_aload_0, OP_baload},
    [OP_aload_0]         = {OP_getfield, OP_aload_1, OP_invokevirtual, OP_iload_1, OP_invokespecial},
    [OP_aload_1]         = {OP_invokevirtual, OP_iload_2, OP_aload_2, OP_iload, OP_getfield, OP_invokestatic},
    [OP_aload_2]         = {OP_invokevirtual, OP_iload, OP_iload_3, OP_invokeinterface, OP_getfield, OP_aload_3},
    [OP_aload_3]         = {OP_invokevirtual, OP_iload, OP_invokeinterface, OP_getfield, OP_aload, OP_putfield},
    [OP_aaload]          = {OP_astore, OP_astore_3, OP_invokevirtual, OP_dup, OP_invokestatic, OP_areturn},
    [OP_baload]          = {OP_sipush, OP_invokestatic, OP_if_icmpeq, OP_istore, OP_aload_1, OP_iload_1},
    [OP_istore]          = {OP_iload, OP_aload_0, OP_aload, OP_goto, OP_aload_1},
    [OP_astore]          = {OP_aload, OP_aload_0, OP_aload_1, OP_getstatic, OP_goto},
    [OP_istore_2]        = {OP_aload_0, OP_iload_2, OP_iinc, OP_aload_1, OP_goto},
    [OP_istore_3]        = {OP_iload_3, OP_aload_0, OP_goto, OP_iconst_0, OP_iload_2, OP_aload_1},
    [OP_astore_2]        = {OP_aload_2, OP_aload_0, OP_ifnull, OP_aload_1, OP_ifnonnull, OP_goto},
    [OP_astore_3]        = {OP_aload_3, OP_aload_0, OP_aload_1, OP_ifnull, OP_aload_2},
    [OP_aastore]         = {OP_iinc, OP_dup, OP_aload_0, OP_aload, OP_goto},
    [OP_pop]             = {OP_aload_0, OP_return, OP_goto, OP_aload, OP_iinc, OP_putfield},
    [OP_dup]             = {OP_getfield, OP_aload_0, OP_istore, OP_bipush, OP_astore, OP_invokespecial},
    [OP_iadd]            = {OP_putfield, OP_istore_0, OP_istore, OP_baload, OP_iload, OP_istore_3},
    [OP_isub]            = {OP_istore, OP_putfield, OP_invokevirtual, OP_aload_1, OP_istore_3, OP_invokestatic},
    [OP_iand]            = {OP_ireturn, OP_ifeq, OP_i2c, OP_istore, OP_bipush, OP_iload},
    [OP_iinc]            = {OP_goto, OP_iload, OP_baload, OP_iinc},
    [OP_ifeq]            = {OP_aload_0, OP_aload, OP_aload_1, OP_aload_2, OP_iinc, OP_iconst_0},
    [OP_ifne]            = {OP_aload_0, OP_iconst_1, OP_iload, OP_aload, OP_aload_2, OP_aload_1},
    [OP_iflt]            = {OP_aload_0, OP_iload_0, OP_iload, OP_iload_1, OP_iload_2, OP_aload_1},
    [OP_if_icmpeq]       = {OP_iinc, OP_iload, OP_aload_0, OP_goto, OP_iload_1},
    [OP_if_icmpne]       = {OP_iload, OP_aload_0, OP_iinc, OP_iconst_0, OP_iload_2, OP_aload_3},
    [OP_if_icmplt]       = {OP_iload_0, OP_aload_0, OP_iload, OP_iload_3, OP_aload_1, OP_iload_1},
    [OP_if_icmpge]       = {OP_aload_0, OP_aload_1, OP_bipush, OP_aload, OP_aload_3, OP_aload_2},
    [OP_goto]            = {OP_iload, OP_ireturn, OP_iload_3, OP_iload_2, OP_aload, OP_aload_0},
    [OP_getstatic]       = {OP_ifeq, OP_invokestatic, OP_ifne, OP_aload_0, OP_if_acmpne, OP_areturn},
    [OP_getfield]        = {OP_invokevirtual, OP_aload_0, OP_getfield, OP_areturn, OP_aload_1, OP_iload_1},
    [OP_putfield]        = {OP_aload_0, OP_return, OP_aload_1},
    [OP_new]             = {OP_dup},
    [OP_arraylength]     = {OP_if_icmpge, OP_invokestatic, OP_aload_0, OP_istore, OP_dup, OP_if_icmpne},
    [OP_checkcast]       = {OP_astore, OP_astore_2, OP_invokevirtual, OP_areturn, OP_astore_3},
    [OP_ifnull]          = {OP_aload_0, OP_aload_2, OP_aload, OP_aload_1, OP_aload_3, OP_aconst_null},
    [OP_ifnonnull]       = {OP_aload_0, OP_aload, OP_aload_1, OP_aload_2, OP_aload_3},
};

static const Successors after_call = {OP_areturn, OP_aload_0, OP_ifeq, OP_ireturn, OP_astore, OP_return, OP_pop};
const Successors first_in_method = {OP_aload_0, OP_iload_0, OP_aload_1, OP_getstatic};
// clang-format on

const uint8_t *likely_successors(Opcode opcode) {
    return opcode_info[opcode].flags & OPCODE_CALLS ? after_call : after_opcode[opcode];
}
