// Every opcode, in the order of its value (JVMS 7).
#pragma once

#include "base/common.h"

enum {
    OPCODE_LOADS = 1,  // reads the local in its operand
    OPCODE_STORES = 2, // writes it
    OPCODE_JUMPS = 4,  // has a target
    OPCODE_STOPS = 8,  // never goes on to the next instruction
    OPCODE_CALLS = 16,
};

// Length 0 varies. Stack effects list the deepest value first: I, J, F, D and A are values of a type,
// small letters are single slots that are only rearranged, and ? depends on the operand.
// clang-format off
//    name        length  pops    pushes    flags
#define OPCODES(X) \
    X(nop,             1, "",     "",       0) \
    X(aconst_null,     1, "",     "A",      0) \
    X(iconst_m1,       1, "",     "I",      0) \
    X(iconst_0,        1, "",     "I",      0) \
    X(iconst_1,        1, "",     "I",      0) \
    X(iconst_2,        1, "",     "I",      0) \
    X(iconst_3,        1, "",     "I",      0) \
    X(iconst_4,        1, "",     "I",      0) \
    X(iconst_5,        1, "",     "I",      0) \
    X(lconst_0,        1, "",     "J",      0) \
    X(lconst_1,        1, "",     "J",      0) \
    X(fconst_0,        1, "",     "F",      0) \
    X(fconst_1,        1, "",     "F",      0) \
    X(fconst_2,        1, "",     "F",      0) \
    X(dconst_0,        1, "",     "D",      0) \
    X(dconst_1,        1, "",     "D",      0) \
    X(bipush,          2, "",     "I",      0) \
    X(sipush,          3, "",     "I",      0) \
    X(ldc,             2, "",     "?",      0) \
    X(ldc_w,           3, "",     "?",      0) \
    X(ldc2_w,          3, "",     "?",      0) \
    X(iload,           2, "",     "I",      OPCODE_LOADS) \
    X(lload,           2, "",     "J",      OPCODE_LOADS) \
    X(fload,           2, "",     "F",      OPCODE_LOADS) \
    X(dload,           2, "",     "D",      OPCODE_LOADS) \
    X(aload,           2, "",     "A",      OPCODE_LOADS) \
    X(iload_0,         1, "",     "I",      OPCODE_LOADS) \
    X(iload_1,         1, "",     "I",      OPCODE_LOADS) \
    X(iload_2,         1, "",     "I",      OPCODE_LOADS) \
    X(iload_3,         1, "",     "I",      OPCODE_LOADS) \
    X(lload_0,         1, "",     "J",      OPCODE_LOADS) \
    X(lload_1,         1, "",     "J",      OPCODE_LOADS) \
    X(lload_2,         1, "",     "J",      OPCODE_LOADS) \
    X(lload_3,         1, "",     "J",      OPCODE_LOADS) \
    X(fload_0,         1, "",     "F",      OPCODE_LOADS) \
    X(fload_1,         1, "",     "F",      OPCODE_LOADS) \
    X(fload_2,         1, "",     "F",      OPCODE_LOADS) \
    X(fload_3,         1, "",     "F",      OPCODE_LOADS) \
    X(dload_0,         1, "",     "D",      OPCODE_LOADS) \
    X(dload_1,         1, "",     "D",      OPCODE_LOADS) \
    X(dload_2,         1, "",     "D",      OPCODE_LOADS) \
    X(dload_3,         1, "",     "D",      OPCODE_LOADS) \
    X(aload_0,         1, "",     "A",      OPCODE_LOADS) \
    X(aload_1,         1, "",     "A",      OPCODE_LOADS) \
    X(aload_2,         1, "",     "A",      OPCODE_LOADS) \
    X(aload_3,         1, "",     "A",      OPCODE_LOADS) \
    X(iaload,          1, "AI",   "I",      0) \
    X(laload,          1, "AI",   "J",      0) \
    X(faload,          1, "AI",   "F",      0) \
    X(daload,          1, "AI",   "D",      0) \
    X(aaload,          1, "AI",   "A",      0) \
    X(baload,          1, "AI",   "I",      0) \
    X(caload,          1, "AI",   "I",      0) \
    X(saload,          1, "AI",   "I",      0) \
    X(istore,          2, "I",    "",       OPCODE_STORES) \
    X(lstore,          2, "J",    "",       OPCODE_STORES) \
    X(fstore,          2, "F",    "",       OPCODE_STORES) \
    X(dstore,          2, "D",    "",       OPCODE_STORES) \
    X(astore,          2, "A",    "",       OPCODE_STORES) \
    X(istore_0,        1, "I",    "",       OPCODE_STORES) \
    X(istore_1,        1, "I",    "",       OPCODE_STORES) \
    X(istore_2,        1, "I",    "",       OPCODE_STORES) \
    X(istore_3,        1, "I",    "",       OPCODE_STORES) \
    X(lstore_0,        1, "J",    "",       OPCODE_STORES) \
    X(lstore_1,        1, "J",    "",       OPCODE_STORES) \
    X(lstore_2,        1, "J",    "",       OPCODE_STORES) \
    X(lstore_3,        1, "J",    "",       OPCODE_STORES) \
    X(fstore_0,        1, "F",    "",       OPCODE_STORES) \
    X(fstore_1,        1, "F",    "",       OPCODE_STORES) \
    X(fstore_2,        1, "F",    "",       OPCODE_STORES) \
    X(fstore_3,        1, "F",    "",       OPCODE_STORES) \
    X(dstore_0,        1, "D",    "",       OPCODE_STORES) \
    X(dstore_1,        1, "D",    "",       OPCODE_STORES) \
    X(dstore_2,        1, "D",    "",       OPCODE_STORES) \
    X(dstore_3,        1, "D",    "",       OPCODE_STORES) \
    X(astore_0,        1, "A",    "",       OPCODE_STORES) \
    X(astore_1,        1, "A",    "",       OPCODE_STORES) \
    X(astore_2,        1, "A",    "",       OPCODE_STORES) \
    X(astore_3,        1, "A",    "",       OPCODE_STORES) \
    X(iastore,         1, "AII",  "",       0) \
    X(lastore,         1, "AIJ",  "",       0) \
    X(fastore,         1, "AIF",  "",       0) \
    X(dastore,         1, "AID",  "",       0) \
    X(aastore,         1, "AIA",  "",       0) \
    X(bastore,         1, "AII",  "",       0) \
    X(castore,         1, "AII",  "",       0) \
    X(sastore,         1, "AII",  "",       0) \
    X(pop,             1, "a",    "",       0) \
    X(pop2,            1, "ab",   "",       0) \
    X(dup,             1, "a",    "aa",     0) \
    X(dup_x1,          1, "ab",   "bab",    0) \
    X(dup_x2,          1, "abc",  "cabc",   0) \
    X(dup2,            1, "ab",   "abab",   0) \
    X(dup2_x1,         1, "abc",  "bcabc",  0) \
    X(dup2_x2,         1, "abcd", "cdabcd", 0) \
    X(swap,            1, "ab",   "ba",     0) \
    X(iadd,            1, "II",   "I",      0) \
    X(ladd,            1, "JJ",   "J",      0) \
    X(fadd,            1, "FF",   "F",      0) \
    X(dadd,            1, "DD",   "D",      0) \
    X(isub,            1, "II",   "I",      0) \
    X(lsub,            1, "JJ",   "J",      0) \
    X(fsub,            1, "FF",   "F",      0) \
    X(dsub,            1, "DD",   "D",      0) \
    X(imul,            1, "II",   "I",      0) \
    X(lmul,            1, "JJ",   "J",      0) \
    X(fmul,            1, "FF",   "F",      0) \
    X(dmul,            1, "DD",   "D",      0) \
    X(idiv,            1, "II",   "I",      0) \
    X(ldiv,            1, "JJ",   "J",      0) \
    X(fdiv,            1, "FF",   "F",      0) \
    X(ddiv,            1, "DD",   "D",      0) \
    X(irem,            1, "II",   "I",      0) \
    X(lrem,            1, "JJ",   "J",      0) \
    X(frem,            1, "FF",   "F",      0) \
    X(drem,            1, "DD",   "D",      0) \
    X(ineg,            1, "I",    "I",      0) \
    X(lneg,            1, "J",    "J",      0) \
    X(fneg,            1, "F",    "F",      0) \
    X(dneg,            1, "D",    "D",      0) \
    X(ishl,            1, "II",   "I",      0) \
    X(lshl,            1, "JI",   "J",      0) \
    X(ishr,            1, "II",   "I",      0) \
    X(lshr,            1, "JI",   "J",      0) \
    X(iushr,           1, "II",   "I",      0) \
    X(lushr,           1, "JI",   "J",      0) \
    X(iand,            1, "II",   "I",      0) \
    X(land,            1, "JJ",   "J",      0) \
    X(ior,             1, "II",   "I",      0) \
    X(lor,             1, "JJ",   "J",      0) \
    X(ixor,            1, "II",   "I",      0) \
    X(lxor,            1, "JJ",   "J",      0) \
    X(iinc,            3, "",     "",       OPCODE_LOADS | OPCODE_STORES) \
    X(i2l,             1, "I",    "J",      0) \
    X(i2f,             1, "I",    "F",      0) \
    X(i2d,             1, "I",    "D",      0) \
    X(l2i,             1, "J",    "I",      0) \
    X(l2f,             1, "J",    "F",      0) \
    X(l2d,             1, "J",    "D",      0) \
    X(f2i,             1, "F",    "I",      0) \
    X(f2l,             1, "F",    "J",      0) \
    X(f2d,             1, "F",    "D",      0) \
    X(d2i,             1, "D",    "I",      0) \
    X(d2l,             1, "D",    "J",      0) \
    X(d2f,             1, "D",    "F",      0) \
    X(i2b,             1, "I",    "I",      0) \
    X(i2c,             1, "I",    "I",      0) \
    X(i2s,             1, "I",    "I",      0) \
    X(lcmp,            1, "JJ",   "I",      0) \
    X(fcmpl,           1, "FF",   "I",      0) \
    X(fcmpg,           1, "FF",   "I",      0) \
    X(dcmpl,           1, "DD",   "I",      0) \
    X(dcmpg,           1, "DD",   "I",      0) \
    X(ifeq,            3, "I",    "",       OPCODE_JUMPS) \
    X(ifne,            3, "I",    "",       OPCODE_JUMPS) \
    X(iflt,            3, "I",    "",       OPCODE_JUMPS) \
    X(ifge,            3, "I",    "",       OPCODE_JUMPS) \
    X(ifgt,            3, "I",    "",       OPCODE_JUMPS) \
    X(ifle,            3, "I",    "",       OPCODE_JUMPS) \
    X(if_icmpeq,       3, "II",   "",       OPCODE_JUMPS) \
    X(if_icmpne,       3, "II",   "",       OPCODE_JUMPS) \
    X(if_icmplt,       3, "II",   "",       OPCODE_JUMPS) \
    X(if_icmpge,       3, "II",   "",       OPCODE_JUMPS) \
    X(if_icmpgt,       3, "II",   "",       OPCODE_JUMPS) \
    X(if_icmple,       3, "II",   "",       OPCODE_JUMPS) \
    X(if_acmpeq,       3, "AA",   "",       OPCODE_JUMPS) \
    X(if_acmpne,       3, "AA",   "",       OPCODE_JUMPS) \
    X(goto,            3, "",     "",       OPCODE_JUMPS | OPCODE_STOPS) \
    X(jsr,             3, "",     "A",      OPCODE_JUMPS) \
    X(ret,             2, "",     "",       OPCODE_STOPS) \
    X(tableswitch,     0, "I",    "",       OPCODE_JUMPS | OPCODE_STOPS) \
    X(lookupswitch,    0, "I",    "",       OPCODE_JUMPS | OPCODE_STOPS) \
    X(ireturn,         1, "I",    "",       OPCODE_STOPS) \
    X(lreturn,         1, "J",    "",       OPCODE_STOPS) \
    X(freturn,         1, "F",    "",       OPCODE_STOPS) \
    X(dreturn,         1, "D",    "",       OPCODE_STOPS) \
    X(areturn,         1, "A",    "",       OPCODE_STOPS) \
    X(return,          1, "",     "",       OPCODE_STOPS) \
    X(getstatic,       3, "",     "?",      0) \
    X(putstatic,       3, "?",    "",       0) \
    X(getfield,        3, "A",    "?",      0) \
    X(putfield,        3, "?",    "",       0) \
    X(invokevirtual,   3, "?",    "?",      OPCODE_CALLS) \
    X(invokespecial,   3, "?",    "?",      OPCODE_CALLS) \
    X(invokestatic,    3, "?",    "?",      OPCODE_CALLS) \
    X(invokeinterface, 5, "?",    "?",      OPCODE_CALLS) \
    X(invokedynamic,   5, "?",    "?",      OPCODE_CALLS) \
    X(new,             3, "",     "A",      0) \
    X(newarray,        2, "I",    "A",      0) \
    X(anewarray,       3, "I",    "A",      0) \
    X(arraylength,     1, "A",    "I",      0) \
    X(athrow,          1, "A",    "",       OPCODE_STOPS) \
    X(checkcast,       3, "A",    "A",      0) \
    X(instanceof,      3, "A",    "I",      0) \
    X(monitorenter,    1, "A",    "",       0) \
    X(monitorexit,     1, "A",    "",       0) \
    X(wide,            0, "",     "",       0) \
    X(multianewarray,  4, "?",    "A",      0) \
    X(ifnull,          3, "A",    "",       OPCODE_JUMPS) \
    X(ifnonnull,       3, "A",    "",       OPCODE_JUMPS) \
    X(goto_w,          5, "",     "",       OPCODE_JUMPS | OPCODE_STOPS) \
    X(jsr_w,           5, "",     "A",      OPCODE_JUMPS)
// clang-format on

typedef enum {
#define AS_ENUM(name, length, pops, pushes, flags) OP_##name,
    OPCODES(AS_ENUM)
#undef AS_ENUM
        OPCODE_COUNT
} Opcode;

// Arrays rather than pointers, so that the table needs no relocation at start.
typedef struct {
    char name[16], pops[6], pushes[8];
    uint8_t length, flags;
} OpcodeInfo;

extern const OpcodeInfo opcode_info[OPCODE_COUNT];
