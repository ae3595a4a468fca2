// The AVX and AVX2 instructions that vector loops use, and others of their encoding.
#pragma once

#include "cpu/x64/assembler.h"

// clang-format off
//    name, prefix (0: none, 1: 66, 2: F3, 3: F2), opcode map (1: 0F, 2: 0F38, 3: 0F3A), opcode, W
#define AVX_INSTRUCTIONS(X) \
    X(VMOVDQU_LOAD, 2, 1, 0x6F, 0) X(VMOVDQU_STORE, 2, 1, 0x7F, 0) X(VMOVD_STORE, 1, 1, 0x7E, 0) X(VMOVQ_STORE, 1, 1, 0xD6, 0) \
    X(VPBROADCASTB, 1, 2, 0x78, 0) X(VPBROADCASTW, 1, 2, 0x79, 0) X(VPBROADCASTD, 1, 2, 0x58, 0) X(VPBROADCASTQ, 1, 2, 0x59, 0) \
    X(VPADDB, 1, 1, 0xFC, 0) X(VPADDW, 1, 1, 0xFD, 0) X(VPADDD, 1, 1, 0xFE, 0) X(VPADDQ, 1, 1, 0xD4, 0) \
    X(VPSUBB, 1, 1, 0xF8, 0) X(VPSUBW, 1, 1, 0xF9, 0) X(VPSUBD, 1, 1, 0xFA, 0) X(VPSUBQ, 1, 1, 0xFB, 0) \
    X(VPMULLD, 1, 2, 0x40, 0) X(VPAND, 1, 1, 0xDB, 0) X(VPOR, 1, 1, 0xEB, 0) X(VPXOR, 1, 1, 0xEF, 0) \
    X(VPSLLVD, 1, 2, 0x47, 0) X(VPSLLVQ, 1, 2, 0x47, 1) X(VPSRLVD, 1, 2, 0x45, 0) X(VPSRLVQ, 1, 2, 0x45, 1) \
    X(VPSRAVD, 1, 2, 0x46, 0) X(VPMINSD, 1, 2, 0x39, 0) X(VPMAXSD, 1, 2, 0x3D, 0) X(VPBLENDVB, 1, 3, 0x4C, 0) \
    X(VPCMPEQD, 1, 1, 0x76, 0) X(VPCMPEQQ, 1, 2, 0x29, 0) X(VPCMPGTD, 1, 1, 0x66, 0) X(VPCMPGTQ, 1, 2, 0x37, 0) \
    X(VADDPS, 0, 1, 0x58, 0) X(VADDPD, 1, 1, 0x58, 0) X(VSUBPS, 0, 1, 0x5C, 0) X(VSUBPD, 1, 1, 0x5C, 0) \
    X(VMULPS, 0, 1, 0x59, 0) X(VMULPD, 1, 1, 0x59, 0) X(VDIVPS, 0, 1, 0x5E, 0) X(VDIVPD, 1, 1, 0x5E, 0) \
    X(VSQRTPS, 0, 1, 0x51, 0) X(VSQRTPD, 1, 1, 0x51, 0) X(VCMPPS, 0, 1, 0xC2, 0) X(VCMPPD, 1, 1, 0xC2, 0) \
    X(VFMADD231PS, 1, 2, 0xB8, 0) X(VFMADD231PD, 1, 2, 0xB8, 1) \
    X(VPMOVSXBD, 1, 2, 0x21, 0) X(VPMOVSXWD, 1, 2, 0x23, 0) X(VPMOVZXWD, 1, 2, 0x33, 0) \
    X(VPMOVSXDQ, 1, 2, 0x25, 0) X(VPMOVZXDQ, 1, 2, 0x35, 0) \
    X(VCVTDQ2PS, 0, 1, 0x5B, 0) X(VCVTDQ2PD, 2, 1, 0xE6, 0) X(VCVTPS2PD, 0, 1, 0x5A, 0) X(VCVTPD2PS, 1, 1, 0x5A, 0) \
    X(VPACKUSDW, 1, 2, 0x2B, 0) X(VPACKUSWB, 1, 1, 0x67, 0) X(VPSHUFD, 1, 1, 0x70, 0) X(VPERMQ, 1, 3, 0x00, 1) \
    X(VEXTRACTI128, 1, 3, 0x39, 0) X(VPMULUDQ, 1, 1, 0xF4, 0) X(VMINPS, 0, 1, 0x5D, 0) X(VMINPD, 1, 1, 0x5D, 0) \
    X(VCVTTPS2DQ, 2, 1, 0x5B, 0) X(VCVTTPD2DQ, 1, 1, 0xE6, 0) X(VROUNDPS, 1, 3, 0x08, 0) X(VROUNDPD, 1, 3, 0x09, 0) \
    X(VMAXPS, 0, 1, 0x5F, 0) X(VMAXPD, 1, 1, 0x5F, 0) X(VPMULLW, 1, 1, 0xD5, 0) X(VPSHUFB, 1, 2, 0x00, 0) \
    X(VCVTPH2PS, 1, 2, 0x13, 0) X(VCVTPS2PH, 1, 3, 0x1D, 0) \
    X(PEXTD, 2, 2, 0xF5, 0) X(PEXTQ, 2, 2, 0xF5, 1) X(PDEPD, 3, 2, 0xF5, 0) X(PDEPQ, 3, 2, 0xF5, 1)
// clang-format on

typedef enum {
#define AS_ENUM(name, prefix, map, opcode, wide) name,
    AVX_INSTRUCTIONS(AS_ENUM)
#undef AS_ENUM
        AVX_INSTRUCTION_COUNT
} AvxInstruction;

// `size` is that of the widest operand, in bytes. A store or an extraction goes from `first` to `last`; all
// others from `middle`, which may be NO_REGISTER, and `last` to `first`.
void asm_avx(Assembler *code, AvxInstruction instruction, int size, Register first, Register middle,
             Operand last);
void asm_avx_immediate(Assembler *code, AvxInstruction instruction, int size, Register first, Register middle,
                       Operand last, uint8_t immediate);

// vzeroupper: without it, the older instructions that follow are slow.
void asm_avx_finish(Assembler *code);
