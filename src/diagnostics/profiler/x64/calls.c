#include "diagnostics/profiler/sample.h"

enum { OPCODE_RET = 0xC3, OPCODE_INDIRECT = 0xFF, CALL_THROUGH_RBX = 0x13 };

// One instruction builds the frame, and the one before a `ret` drops it.
bool code_is_frameless_at(const Code *code, CodeAddress pc) {
    return pc == code->start || *(const uint8_t *)pc == OPCODE_RET;
}

bool returns_from_java(CodeAddress pc) {
    static_assert(offsetof(Method, entry) == 0, "the call has no displacement");
    const uint8_t *end = (const uint8_t *)pc;
    return end[-2] == OPCODE_INDIRECT && end[-1] == CALL_THROUGH_RBX;
}
