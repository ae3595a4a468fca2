// Vector loops, in AVX2.
#include "jit/x64/backend.h"

#include "cpu/x64/avx.h"
#include "jit/vector.h"

#define SPARE (XMM0 + VECTOR_REGISTER_COUNT)

typedef struct {
    Emitter *emitter;
    int lane_count;
    bool descends; // then the counter does too
    Register counter, pointers[VECTOR_POINTER_LIMIT];
} VectorLoop;

bool backend_has_vectors(void) { return cpu_features.avx2; }

static Register vector(int number) { return XMM0 + number; }
static Operand input(const VectorStep *step, int position) {
    return in_register(vector(step->inputs[position]));
}
static int size_of(const VectorLoop *loop, Kind kind) { return loop->lane_count * kind_info[kind].bytes; }

static AvxInstruction instruction_for(Operation operation, Kind kind) {
    static const uint8_t table[][KIND_REFERENCE] = {
        [IR_ADD] = {[KIND_BYTE] = VPADDB,
                    [KIND_SHORT] = VPADDW,
                    [KIND_INT] = VPADDD,
                    [KIND_LONG] = VPADDQ,
                    [KIND_FLOAT] = VADDPS,
                    [KIND_DOUBLE] = VADDPD},
        [IR_SUB] = {[KIND_BYTE] = VPSUBB,
                    [KIND_SHORT] = VPSUBW,
                    [KIND_INT] = VPSUBD,
                    [KIND_LONG] = VPSUBQ,
                    [KIND_FLOAT] = VSUBPS,
                    [KIND_DOUBLE] = VSUBPD},
        [IR_MUL] =
            {[KIND_SHORT] = VPMULLW, [KIND_INT] = VPMULLD, [KIND_FLOAT] = VMULPS, [KIND_DOUBLE] = VMULPD},
        [IR_DIV] = {[KIND_FLOAT] = VDIVPS, [KIND_DOUBLE] = VDIVPD},
        [IR_SHL] = {[KIND_INT] = VPSLLVD, [KIND_LONG] = VPSLLVQ},
        [IR_SHR] = {[KIND_INT] = VPSRAVD},
        [IR_USHR] = {[KIND_INT] = VPSRLVD, [KIND_LONG] = VPSRLVQ},
        [IR_SQRT] = {[KIND_FLOAT] = VSQRTPS, [KIND_DOUBLE] = VSQRTPD},
        [IR_FMA] = {[KIND_FLOAT] = VFMADD231PS, [KIND_DOUBLE] = VFMADD231PD},
    };
    return operation == IR_AND   ? VPAND
           : operation == IR_OR  ? VPOR
           : operation == IR_XOR ? VPXOR
                                 : table[operation][kind];
}

static AvxInstruction extreme_for(const VectorStep *step) {
    static const uint8_t table[][2] = {
        [KIND_INT] = {VPMINSD, VPMAXSD}, [KIND_FLOAT] = {VMINPS, VMAXPS}, [KIND_DOUBLE] = {VMINPD, VMAXPD}};
    return table[step->kind][step->what == LANES_MAXIMUM];
}

static void emit_swap(const VectorLoop *loop, const VectorStep *step) {
    uint8_t *order = lease_allocate(loop->emitter->compilation, VECTOR_BYTES);
    for (int i = 0; i < VECTOR_BYTES; i++) order[i] = (uint8_t)(i ^ (kind_info[step->kind].bytes - 1));
    asm_avx(loop->emitter->code, VPSHUFB, size_of(loop, step->kind), vector(step->result),
            vector(step->inputs[0]), at_address(order));
}

static void emit_compute(const VectorLoop *loop, const VectorStep *step) {
    Assembler *code = loop->emitter->code;
    int size = size_of(loop, step->kind);
    if (step->operation == IR_SWAP_BYTES) return emit_swap(loop, step);
    AvxInstruction instruction = instruction_for(step->operation, step->kind);
    if (step->operation >= IR_FLOOR && step->operation <= IR_RINT) {
        asm_avx_immediate(code, step->kind == KIND_FLOAT ? VROUNDPS : VROUNDPD, size, vector(step->result),
                          NO_REGISTER, input(step, 0), rounding_of(step->operation));
    } else if (step->operation == IR_FMA) {
        asm_avx(code, VMOVDQU_LOAD, size, SPARE, NO_REGISTER, input(step, 2));
        asm_avx(code, instruction, size, SPARE, vector(step->inputs[0]), input(step, 1));
        asm_avx(code, VMOVDQU_LOAD, size, vector(step->result), NO_REGISTER, in_register(SPARE));
    } else {
        asm_avx(code, instruction, size, vector(step->result),
                step->operation == IR_SQRT ? NO_REGISTER : vector(step->inputs[0]), input(step, 1));
    }
}

static void emit_convert(const VectorLoop *loop, const VectorStep *step) {
    enum { EVEN_ONES = 0x08 };
    Assembler *code = loop->emitter->code;
    Register result = vector(step->result);
    int size = MAXIMUM(size_of(loop, step->kind), size_of(loop, step->from));
    if (step->from == KIND_LONG) {
        asm_avx_immediate(code, VPSHUFD, size, result, NO_REGISTER, input(step, 0), EVEN_ONES);
        asm_avx_immediate(code, VPERMQ, size, result, NO_REGISTER, in_register(result), EVEN_ONES);
        return;
    }
    AvxInstruction from_int = step->kind == KIND_FLOAT        ? VCVTDQ2PS
                              : step->kind == KIND_DOUBLE     ? VCVTDQ2PD
                              : step->operation == IR_CONVERT ? VPMOVSXDQ
                                                              : VPMOVZXDQ;
    AvxInstruction from_float = step->kind == KIND_INT ? VCVTTPS2DQ : VCVTPS2PD,
                   from_double = step->kind == KIND_INT ? VCVTTPD2DQ : VCVTPD2PS;
    asm_avx(code,
            step->from == KIND_INT     ? from_int
            : step->from == KIND_FLOAT ? from_float
                                       : from_double,
            size, result, NO_REGISTER, input(step, 0));
}

static void emit_compare(const VectorLoop *loop, const VectorStep *step) {
    static const uint8_t ordered_predicates[] = {[IS_EQUAL] = 0x00,
                                                 [IS_LESS] = 0x11,
                                                 [IS_LESS_EQUAL] = 0x12,
                                                 [IS_GREATER_EQUAL] = 0x1D,
                                                 [IS_GREATER] = 0x1E};
    Assembler *code = loop->emitter->code;
    int size = size_of(loop, step->kind);
    bool is_wide = kind_is_wide(step->kind);
    Register result = vector(step->result), left = vector(step->inputs[0]);
    if (kind_is_floating(step->kind))
        asm_avx_immediate(code, is_wide ? VCMPPD : VCMPPS, size, result, left, input(step, 1),
                          ordered_predicates[step->comparison]);
    else if (step->comparison == IS_EQUAL)
        asm_avx(code, is_wide ? VPCMPEQQ : VPCMPEQD, size, result, left, input(step, 1));
    else
        asm_avx(code, is_wide ? VPCMPGTQ : VPCMPGTD, size, result, left, input(step, 1));
}

static Operand element(const VectorLoop *loop, const VectorStep *step) {
    int size = kind_info[step->from].bytes;
    return at_indexed(loop->pointers[step->pointer], loop->counter, __builtin_ctz(size),
                      step->offset - (loop->descends ? (loop->lane_count - 1) * size : 0));
}

static void emit_load(const VectorLoop *loop, const VectorStep *step) {
    bool widens = kind_info[step->from].bytes < kind_info[step->kind].bytes;
    AvxInstruction instruction = !widens                    ? VMOVDQU_LOAD
                                 : step->from == KIND_CHAR  ? VPMOVZXWD
                                 : step->from == KIND_SHORT ? VPMOVSXWD
                                                            : VPMOVSXBD;
    asm_avx(loop->emitter->code, instruction, size_of(loop, step->kind), vector(step->result), NO_REGISTER,
            element(loop, step));
}

static void emit_store(const VectorLoop *loop, const VectorStep *step) {
    enum { HALF = VECTOR_BYTES / 2 };
    Assembler *code = loop->emitter->code;
    Register value = vector(step->inputs[0]);
    int size = size_of(loop, step->from);
    if (size < size_of(loop, step->kind)) {
        asm_avx_immediate(code, VEXTRACTI128, VECTOR_BYTES, value, NO_REGISTER, in_register(SPARE), 1);
        asm_avx(code, VPACKUSDW, HALF, SPARE, value, in_register(SPARE));
        if (kind_info[step->from].bytes == 1)
            asm_avx(code, VPACKUSWB, HALF, SPARE, SPARE, in_register(SPARE));
        value = SPARE;
    }
    asm_avx(code,
            size == 4   ? VMOVD_STORE
            : size == 8 ? VMOVQ_STORE
                        : VMOVDQU_STORE,
            size, value, NO_REGISTER, element(loop, step));
}

static Operand sequence(const VectorLoop *loop, const VectorStep *step) {
    char *numbers = lease_allocate(loop->emitter->compilation, VECTOR_BYTES);
    size_t size = kind_info[step->kind].bytes;
    for (int64_t i = 0; i < loop->lane_count; i++)
        memcpy(numbers + (loop->descends ? loop->lane_count - 1 - i : i) * size, &(int64_t){i * step->offset},
               size);
    return at_address(numbers);
}

static void emit_step(const VectorLoop *loop, const VectorStep *step) {
    static const uint8_t broadcasts[] = {
        [1] = VPBROADCASTB, [2] = VPBROADCASTW, [4] = VPBROADCASTD, [8] = VPBROADCASTQ};
    Assembler *code = loop->emitter->code;
    int size = size_of(loop, step->kind);
    Register result = vector(step->result), first = vector(step->inputs[0]);
    switch ((LaneOperation)step->what) {
    case LANES_BROADCAST:
        asm_avx(code, broadcasts[kind_info[step->kind].bytes], size, result, NO_REGISTER,
                at(THREAD_REGISTER, step->offset));
        break;
    case LANES_SEQUENCE: asm_avx(code, VMOVDQU_LOAD, size, result, NO_REGISTER, sequence(loop, step)); break;
    case LANES_COPY:
        asm_avx(code, VMOVDQU_LOAD, size, vector(step->inputs[1]), NO_REGISTER, input(step, 0));
        break;
    case LANES_EXPORT:
        asm_avx(code, VMOVDQU_STORE, size, first, NO_REGISTER, at(THREAD_REGISTER, step->offset));
        break;
    case LANES_LOAD: emit_load(loop, step); break;
    case LANES_STORE: emit_store(loop, step); break;
    case LANES_COMPUTE: emit_compute(loop, step); break;
    case LANES_CONVERT: emit_convert(loop, step); break;
    case LANES_MULTIPLY_HALVES: asm_avx(code, VPMULUDQ, size, result, first, input(step, 1)); break;
    case LANES_MINIMUM:
    case LANES_MAXIMUM: asm_avx(code, extreme_for(step), size, result, first, input(step, 1)); break;
    case LANES_COMPARE: emit_compare(loop, step); break;
    case LANES_BLEND:
        asm_avx_immediate(code, VPBLENDVB, size, result, first, input(step, 1),
                          (uint8_t)(step->inputs[2] << 4));
        break;
    }
}

static void emit_steps(const VectorLoop *loop, const VectorSteps *steps) {
    for (uint32_t i = 0; i < steps->count; i++) emit_step(loop, &steps->items[i]);
}

void emit_vector_loop(Emitter *emitter, Node *node) {
    Assembler *code = emitter->code;
    const VectorProgram *program = node->program;
    VectorLoop loop = {.emitter = emitter, .lane_count = program->lane_count, .descends = program->descends};
    save_survivors(emitter, FLOAT_REGISTERS);
    forget_registers(emitter, FLOAT_REGISTERS);
    for (int i = 1; i < node->input_count; i++) loop.pointers[i - 1] = use_register(emitter, node->inputs[i]);
    load_value(emitter, SCRATCH, node->inputs[0]);
    if (loop.descends) asm_unary(code, UNARY_NEG, BITS_64, in_register(SCRATCH));
    asm_load_immediate(code, loop.counter = result_apart(emitter, node), 0);

    Label again = {0}, test = {0}, done = {0};
    emit_steps(&loop, &program->before);
    asm_jump(code, ALWAYS, &test);
    asm_align(code, VECTOR_BYTES);
    asm_bind(code, &again);
    emit_steps(&loop, &program->body);
    asm_alu_immediate(code, loop.descends ? ALU_SUB : ALU_ADD, BITS_64, in_register(loop.counter),
                      program->lane_count);
    emit_poll(code, &done);
    asm_bind(code, &test);
    asm_alu(code, ALU_CMP, BITS_64, loop.counter, in_register(SCRATCH));
    asm_jump(code, loop.descends ? IF_GREATER_EQUAL : IF_LESS_EQUAL, &again);
    asm_bind(code, &done);
    if (loop.descends) asm_unary(code, UNARY_NEG, BITS_64, in_register(loop.counter));
    emit_steps(&loop, &program->after);
    asm_avx_finish(code);
}
