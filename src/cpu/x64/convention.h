// How Java methods call each other. There is one convention, for interpreted, compiled and native
// methods alike, and it does not depend on the signature, so there are no adapters.
//
// - Argument slot i (numbered like locals: a long takes two, its value in the first) travels in
//   argument_registers[i], or past those in the thread's `arguments[i]`. Floating-point values travel as
//   bits. The callee takes its arguments before it does anything that could collect.
// - METHOD_REGISTER holds the callee's Method; the caller does `call [METHOD_REGISTER + entry]`.
// - The result comes back in RESULT_REGISTER. Every other register but the thread's is lost.
// - References are compressed everywhere. Every 32-bit value is zero-extended, in registers and slots;
//   a boolean, byte, char or short has been narrowed and widened to an int by its producer.
// - A frame has a fixed size, holds no stack address and no saved register, and so can be copied.
//   The stack pointer is 16-aligned at each call, so a frame's size is 8 modulo 16.
//
//        | caller's frame  |
//        | return address  |  sp + size
//        | this frame      |  sp
//        | return address  |  sp - 8: where this frame is, while it calls something
//        | saved registers |  only while it calls a stub: see saved_register_offset
#pragma once

#include "cpu/x64/assembler.h"

#define THREAD_REGISTER R15
#define METHOD_REGISTER RBX
#define RESULT_REGISTER RAX
#define FRAME_POINTER RBP // only under -XX:+PreserveFramePointer: see thread/frame_pointers.h

// These never hold a value across a shared sequence. They carry a stub's operands; the first, its result.
#define SCRATCH R10
#define SCRATCH_2 R11
#define FLOAT_SCRATCH XMM15

#define ARGUMENT_REGISTER_COUNT 8
static const Register argument_registers[ARGUMENT_REGISTER_COUNT] = {RSI, RDX, RCX, R8, R9, RDI, R12, R13};

// Where a stub keeps the low 64 bits of a register, relative to the sp of the frame that called it.
static inline int32_t saved_register_offset(Register saved) { return -16 - 8 * (int32_t)saved; }
