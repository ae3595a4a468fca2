// Zydis decodes what the assembler writes.
#include "cpu/x64/assembler.h"

#include <Zydis/Zydis.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

static Arena arena;
static Assembler code = {.arena = &arena};
static ZydisDecodedInstruction decoded;
static ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];

static const Width widths[] = {BITS_8, BITS_16, BITS_32, BITS_64};

static const char *decode_at(uint32_t position) {
    static char text[128];
    ZydisDecoder decoder;
    ZydisFormatter formatter;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_FORCE_SIZE, ZYAN_TRUE);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED);
    assert_true(ZYAN_SUCCESS(
        ZydisDecoderDecodeFull(&decoder, code.bytes + position, code.size - position, &decoded, operands)));
    ZydisFormatterFormatInstruction(&formatter, &decoded, operands, decoded.operand_count_visible, text,
                                    sizeof text, position, NULL);
    return text;
}

// The buffer holds exactly this instruction, and of that size unless it is 0. Empties it.
static PRINTF_LIKE(2) void expect(uint32_t size, const char *format, ...) {
    char text[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    assert_string_equal(decode_at(0), text);
    assert_int_equal(decoded.length, code.size);
    if (size) assert_int_equal(code.size, size);
    code.size = 0;
}

static const char *name_of(Register name, Width width) {
    if (name >= XMM0) return ZydisRegisterGetString(ZYDIS_REGISTER_XMM0 + name - XMM0);
    if (width == BITS_8)
        return ZydisRegisterGetString(name < RSP ? ZYDIS_REGISTER_AL + name
                                                 : ZYDIS_REGISTER_SPL + name - RSP);
    return ZydisRegisterGetString(name + (width == BITS_16   ? ZYDIS_REGISTER_AX
                                          : width == BITS_32 ? ZYDIS_REGISTER_EAX
                                                             : ZYDIS_REGISTER_RAX));
}

static void every_pair_of_registers_at_every_width(UNUSED void **state) {
    static const char *const alu[] = {"add", "or", "adc", "sbb", "and", "sub", "xor", "cmp"};
    for (int pair = 0; pair < 16 * 16 * 4; pair++) {
        Register a = pair % 16, b = pair / 16 % 16;
        Width width = widths[pair / 256], wide = MAXIMUM(width, BITS_32);
        const char *left = name_of(a, width), *right = name_of(b, width);
        AluOperation operation = (a + b) % COUNT_OF(alu);
        asm_alu(&code, operation, width, a, in_register(b)),
            expect(0, "%s %s, %s", alu[operation], left, right);
        asm_alu_to(&code, operation, width, in_register(a), b),
            expect(0, "%s %s, %s", alu[operation], left, right);
        asm_store(&code, width, in_register(a), b), expect(0, "mov %s, %s", left, right);
        asm_test(&code, width, in_register(a), b), expect(0, "test %s, %s", left, right);
        asm_load(&code, width, a, in_register(b));
        expect(0, "%s %s, %s", width < BITS_32 ? "movzx" : "mov", name_of(a, wide), right);
        asm_load_signed(&code, BITS_64, width, a, in_register(b));
        expect(0, "%s %s, %s",
               width < BITS_32    ? "movsx"
               : width == BITS_32 ? "movsxd"
                                  : "mov",
               name_of(a, BITS_64), right);
        asm_set_if(&code, IF_LESS, a), expect(0, "setl %s", name_of(a, BITS_8));
        if (width < BITS_32) continue;
        const char *move = width == BITS_64 ? "movq" : "movd", *xmm = name_of(XMM0 + b, width);
        asm_move(&code, width, a, XMM0 + b), expect(0, "%s %s, %s", move, left, xmm);
        asm_move(&code, width, XMM0 + b, a), expect(0, "%s %s, %s", move, xmm, left);
        asm_shift_by(&code, SHIFT_SAR, width, a, in_register(b), 15 - a);
        expect(5, "sarx %s, %s, %s", left, right, name_of(15 - a, width));
        asm_swap_bytes(&code, width, a), expect(0, "bswap %s", left);
    }
}

// Contents for the registers, with which different addresses come out different.
static uint64_t value_of(Register name) {
    return name == NO_REGISTER ? 0 : 1000003ULL * (name + 1) * (name + 7);
}

static uint64_t decoded_value(ZydisRegister name) {
    return value_of(name == ZYDIS_REGISTER_NONE ? NO_REGISTER : name - ZYDIS_REGISTER_RAX);
}

static void every_address_mode(UNUSED void **state) {
    static const int32_t displacements[] = {0, 127, -128, 128, -129, INT32_MAX};
    for (int mode = 0; mode < 17 * 17 * 4; mode++) {
        Register base = mode % 17 == 16 ? NO_REGISTER : mode % 17,
                 index = mode / 17 % 17 == 16 ? NO_REGISTER : mode / 17 % 17;
        int shift = index == NO_REGISTER ? 0 : mode / (17 * 17);
        for (size_t i = 0; i < 2 * COUNT_OF(displacements) && index != RSP; i++) {
            Operand address = at_indexed(base, index, shift, displacements[i / 2]);
            if (i % 2)
                asm_shift_by(&code, SHIFT_SHL, BITS_32, R9, address, RCX);
            else
                asm_load(&code, BITS_64, RDX, address);
            decode_at(0);
            assert_int_equal(decoded.length, code.size);
            assert_int_equal(decoded_value(operands[1].mem.base) +
                                 decoded_value(operands[1].mem.index) * operands[1].mem.scale +
                                 operands[1].mem.disp.value,
                             value_of(base) + (value_of(index) << shift) + displacements[i / 2]);
            code.size = 0;
        }
    }
}

static void the_shortest_encoding_is_chosen(UNUSED void **state) {
    asm_load(&code, BITS_32, RAX, at(RBX, 0)), expect(2, "mov eax, dword ptr [rbx]");
    asm_load(&code, BITS_32, RAX, at(RBP, 0)), expect(3, "mov eax, dword ptr [rbp]");
    asm_load(&code, BITS_32, RAX, at(RSP, 8)), expect(4, "mov eax, dword ptr [rsp+0x08]");
    asm_load(&code, BITS_32, RAX, at_field(RSI, 12)), expect(7, "mov eax, dword ptr [rsi*8+0x0C]");
    asm_load_address(&code, BITS_32, RAX, at_indexed(NO_REGISTER, RSI, 1, 0)),
        expect(3, "lea eax, [rsi+rsi*1]");
    asm_call_indirect(&code, at_address((void *)0x50000008)), expect(7, "call qword ptr [0x50000008]");
    asm_load_immediate(&code, RCX, UINT32_MAX), expect(5, "mov ecx, 0xFFFFFFFF");
    asm_load_immediate(&code, R9, -1), expect(7, "mov r9, 0xFFFFFFFFFFFFFFFF");
    asm_load_immediate(&code, R9, 1LL << 32), expect(10, "mov r9, 0x100000000");
    asm_alu_immediate(&code, ALU_ADD, BITS_64, in_register(RSP), 127), expect(4, "add rsp, 0x7F");
    asm_alu_immediate(&code, ALU_ADD, BITS_32, in_register(RAX), 128), expect(5, "add eax, 0x80");
    asm_alu_immediate(&code, ALU_SUB, BITS_16, at(RAX, 0), 300), expect(5, "sub word ptr [rax], 0x12C");
    asm_alu_immediate(&code, ALU_CMP, BITS_8, in_register(RSI), 5), expect(4, "cmp sil, 0x05");
    asm_alu_immediate(&code, ALU_CMP, BITS_32, in_register(RDX), 0), expect(2, "test edx, edx");
    asm_test_immediate(&code, BITS_64, in_register(RDI), 3), expect(4, "test dil, 0x03");
    asm_test_immediate(&code, BITS_64, in_register(RAX), 128), expect(5, "test eax, 0x80");
    asm_shift_immediate(&code, SHIFT_SHR, BITS_32, in_register(RCX), 1), expect(2, "shr ecx, 0x01");
    asm_multiply_immediate(&code, BITS_32, RAX, in_register(RCX), 31), expect(3, "imul eax, ecx, 0x1F");
    asm_move(&code, BITS_64, XMM1, XMM2), expect(3, "movaps xmm1, xmm2");
    asm_push(&code, in_register(R12)), expect(2, "push r12");
}

static void the_remaining_instructions(UNUSED void **state) {
    Operand place = at(R8, 0);
    static const char *const unary[] = {"inc", "dec", "not", "neg", "mul", "imul", "div", "idiv"};
    for (size_t i = 0; i < COUNT_OF(unary); i++)
        asm_unary(&code, i, BITS_64, place), expect(0, "%s qword ptr [r8]", unary[i]);
    cpu_features.bmi1 = false;
    asm_binary(&code, BINARY_TZCNT, BITS_64, R9, place), expect(0, "bsf r9, qword ptr [r8]");
    cpu_features.bmi1 = true;
    static const char *const binary[] = {"imul", "popcnt", "lzcnt", "tzcnt"};
    for (size_t i = 0; i < COUNT_OF(binary); i++)
        asm_binary(&code, i, BITS_64, R9, place), expect(0, "%s r9, qword ptr [r8]", binary[i]);
    static const char *const atomic[] = {"xchg", "lock xadd", "lock cmpxchg"};
    for (size_t i = 0; i < COUNT_OF(atomic); i++)
        asm_atomic(&code, i, BITS_16, place, RSI), expect(0, "%s word ptr [r8], si", atomic[i]);
    static const char *const floats[] = {"movsd",  "addsd", "subsd", "mulsd",   "divsd",
                                         "sqrtsd", "minsd", "maxsd", "ucomisd", "cvtsd2ss"};
    for (size_t i = 0; i < COUNT_OF(floats); i++)
        asm_float(&code, i, BITS_64, XMM9, place), expect(0, "%s xmm9, qword ptr [r8]", floats[i]);
    asm_float(&code, FLOAT_COMPARE, BITS_32, XMM0, in_register(XMM15)), expect(0, "ucomiss xmm0, xmm15");
    asm_float(&code, FLOAT_XOR, BITS_64, XMM0, in_register(XMM1)), expect(3, "xorps xmm0, xmm1");
    asm_float_store(&code, BITS_32, place, XMM3), expect(0, "movss dword ptr [r8], xmm3");
    asm_float_from_integer(&code, BITS_32, BITS_64, XMM8, in_register(RAX)), expect(0, "cvtsi2ss xmm8, rax");
    asm_float_truncate(&code, BITS_32, BITS_64, R10, in_register(XMM1)), expect(0, "cvttsd2si r10d, xmm1");
    asm_float_round(&code, ROUND_UP, BITS_64, XMM1, in_register(XMM9)), expect(0, "roundsd xmm1, xmm9, 0x0A");
    asm_float_multiply_add(&code, BITS_64, XMM8, XMM9, place),
        expect(0, "vfmadd231sd xmm8, xmm9, qword ptr [r8]");
    asm_move_if(&code, IF_ABOVE, BITS_32, RAX, place), expect(0, "cmovnbe eax, dword ptr [r8]");
    asm_store_immediate(&code, BITS_8, place, 7), expect(4, "mov byte ptr [r8], 0x07");
    asm_shift_by_cl(&code, SHIFT_ROR, BITS_64, place), expect(0, "ror qword ptr [r8], cl");
    asm_bit(&code, BIT_COMPLEMENT, BITS_64, in_register(RDX), 63), expect(0, "btc rdx, 0x3F");
    asm_pop(&code, place), expect(0, "pop qword ptr [r8]");
    asm_jump_indirect(&code, in_register(R11)), expect(3, "jmp r11");
    asm_prefetch(&code, at(R11, 0x4000)), expect(8, "prefetcht1 byte ptr [r11+0x4000]");
    asm_full_fence(&code), expect(0, "lock add dword ptr [rsp-0x40], 0x00");
    asm_plain(&code, PLAIN_CQO), expect(2, "cqo");
    asm_plain(&code, PLAIN_REP_MOVSB), expect(2, "rep movsb");
}

static void every_use_of_a_label_finds_it(UNUSED void **state) {
    Label label = {0};
    for (int i = 0; i < 300; i++) { // enough for the buffer to move
        asm_jump(&code, i % (ALWAYS + 1), &label);
        asm_load_label(&code, i % 16, &label);
    }
    for (int i = 0; i < 60; i++) asm_jump_nearby(&code, i % (ALWAYS + 1), &label);
    asm_bind(&code, &label);
    for (int i = 0; i < 100; i++) asm_jump(&code, i % (ALWAYS + 1), &label);
    for (uint32_t position = 0; position < code.size; position += decoded.length) {
        decode_at(position);
        ZyanU64 target = 0;
        ZydisCalcAbsoluteAddress(&decoded, &operands[decoded.mnemonic == ZYDIS_MNEMONIC_LEA], position,
                                 &target);
        assert_int_equal(target, label.position);
        if (position >= label.position)
            assert_int_equal(decoded.length == 2, position + 2 - label.position <= 128);
    }
    code.size = 0;
}

static void alignment_takes_few_no_ops(UNUSED void **state) {
    for (uint32_t start = 1; start <= 32; start++, code.size = 0) {
        while (code.size < start) asm_plain(&code, PLAIN_RET);
        asm_align(&code, 32);
        assert_int_equal(code.size, 32);
        uint32_t count = 0;
        for (uint32_t position = start; position < code.size; position += decoded.length, count++)
            assert_memory_equal(decode_at(position), "nop", 3);
        assert_int_equal(count, (32 - start + 8) / 9);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pair_of_registers_at_every_width),
        cmocka_unit_test(every_address_mode),
        cmocka_unit_test(the_shortest_encoding_is_chosen),
        cmocka_unit_test(the_remaining_instructions),
        cmocka_unit_test(every_use_of_a_label_finds_it),
        cmocka_unit_test(alignment_takes_few_no_ops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
