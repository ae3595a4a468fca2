// Just enough of a decoder for the loads, stores and atomic operations that the compiler emits.
#include "cpu/x64/signal_context.h"

enum { REX_R = 4, VEX_3 = 0xC4, VEX_2 = 0xC5, ESCAPE = 0x0F };
enum { PLAIN_MAP, MAP_0F, MAP_0F38, MAP_0F3A };

typedef struct {
    const uint8_t *cursor; // at the ModRM byte
    uint8_t map, opcode, rex;
    bool is_16_bits, is_vector;
} Decoded;

static Decoded decode_opcode(const uint8_t *cursor) {
    Decoded decoded = {0};
    for (; *cursor == 0x66 || *cursor == 0xF0 || *cursor == 0xF2 || *cursor == 0xF3; cursor++)
        decoded.is_16_bits |= *cursor == 0x66;
    if ((*cursor & 0xF0) == 0x40) decoded.rex = *cursor++;
    if (*cursor == VEX_2 || *cursor == VEX_3) {
        decoded.is_vector = true;
        decoded.map = *cursor == VEX_2 ? MAP_0F : cursor[1] & 0x1F;
        cursor += *cursor == VEX_2 ? 2 : 3;
    } else if (*cursor == ESCAPE) {
        decoded.map = cursor[1] == 0x38 ? MAP_0F38 : cursor[1] == 0x3A ? MAP_0F3A : MAP_0F;
        cursor += decoded.map == MAP_0F ? 1 : 2;
    }
    decoded.opcode = *cursor;
    decoded.cursor = cursor + 1;
    return decoded;
}

static size_t operand_length(const uint8_t *operand) {
    int mode = operand[0] >> 6;
    bool has_index = (operand[0] & 7) == 4, has_no_base = mode == 0 && (operand[has_index] & 7) == 5;
    return 1 + has_index + (mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0);
}

static size_t immediate_length(Decoded decoded) {
    if (decoded.map != PLAIN_MAP) return decoded.map == MAP_0F3A;
    if (decoded.opcode == 0xC7 || decoded.opcode == 0x81) return decoded.is_16_bits ? 2 : 4;
    return decoded.opcode == 0xC6 || decoded.opcode == 0x80 || decoded.opcode == 0x83;
}

static bool loads_integer(Decoded decoded) {
    if (decoded.map == PLAIN_MAP) return decoded.opcode == 0x8B || decoded.opcode == 0x63;
    return !decoded.is_vector && decoded.map == MAP_0F && (decoded.opcode & 0xF6) == 0xB6; // movzx and movsx
}

void context_skip_access(ucontext_t *context) {
    static const int places[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                                 REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    greg_t *registers = context->uc_mcontext.gregs;
    Decoded decoded = decode_opcode((const uint8_t *)context_pc(context));
    if (loads_integer(decoded))
        registers[places[(*decoded.cursor >> 3 & 7) | (decoded.rex & REX_R) << 1]] = 0;
    registers[REG_RIP] =
        (greg_t)(decoded.cursor + operand_length(decoded.cursor) + immediate_length(decoded));
}
