#include "classfile/opcodes.h"

const OpcodeInfo opcode_info[OPCODE_COUNT] = {
#define AS_INFO(name, length, pops, pushes, flags) {#name, pops, pushes, length, flags},
    OPCODES(AS_INFO)
#undef AS_INFO
};
