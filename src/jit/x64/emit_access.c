// Instructions for loads, stores and atomic operations.
#include "jit/x64/backend.h"

Operand use_address(Emitter *emitter, const Node *node) {
    Node *base = node->inputs[0];
    int32_t offset = (int32_t)node->number;
    Register index =
        node_is_number(node->inputs[1], 0) ? NO_REGISTER : use_register(emitter, node->inputs[1]);
    if (node_is_constant(base))
        return at_indexed(NO_REGISTER, index, node->shift, offset + (int32_t)base->number);
    Register start = use_register(emitter, base);
    if (base->kind != KIND_REFERENCE) return at_indexed(start, index, node->shift, offset);
    if (node->shift == 0) return at_indexed(index, start, 3, offset);
    asm_load_address(emitter->code, BITS_64, SCRATCH_2, at_field(start, 0));
    return at_indexed(SCRATCH_2, index, node->shift, offset);
}

void note_trap(Emitter *emitter, const Node *node) {
    if (node->flags & NODE_TRAPS)
        place_site(emitter, describe_site(emitter, node, NULL), emitter->code->size + 1);
}

static void emit_load(Emitter *emitter, Node *node) {
    Assembler *code = emitter->code;
    Operand address = use_address(emitter, node);
    Register result = result_last(emitter, node);
    Width width = kind_info[node->access].bytes;
    note_trap(emitter, node);
    if (kind_is_floating(node->kind))
        asm_float(code, FLOAT_LOAD, width, result, address);
    else if (node->access == KIND_BYTE || node->access == KIND_SHORT || node->access == KIND_INT)
        asm_load_signed(code, width_of(node->kind), width, result, address);
    else
        asm_load(code, width, result, address);
}

static void emit_store(Emitter *emitter, Node *node) {
    Assembler *code = emitter->code;
    Node *value = node->inputs[2];
    Width width = kind_info[node->access].bytes;
    bool is_constant = node_is_constant(value) && value->number == (int32_t)value->number;
    Register source = is_constant ? NO_REGISTER : use_register(emitter, value);
    Operand address = use_address(emitter, node);
    bool needs_barriers = node->access == KIND_REFERENCE && node->inputs[0] != emitter->newest;
    if (needs_barriers) emit_before_reference_store(code, address);
    note_trap(emitter, node);
    if (is_constant)
        asm_store_immediate(code, width, address, (int32_t)value->number);
    else if (source >= XMM0)
        asm_float_store(code, width, address, source);
    else
        asm_store(code, width, address, source);
    if (needs_barriers && !is_constant) emit_after_reference_store(code, address);
}

static void emit_atomic(Emitter *emitter, Node *node) {
    Assembler *code = emitter->code;
    bool compares = node->operation == IR_COMPARE_EXCHANGE;
    if (compares) claim_register(emitter, RAX);
    Operand address = use_address(emitter, node);
    Register value;
    if (compares) {
        value = use_register(emitter, node->inputs[2]);
        load_value(emitter, emitter->result = RAX, node->inputs[3]);
    } else {
        load_value(emitter, value = result_apart(emitter, node), node->inputs[2]);
    }
    if (node->kind == KIND_REFERENCE) emit_before_reference_store(code, address);
    asm_atomic(code,
               compares                         ? ATOMIC_COMPARE_EXCHANGE
               : node->operation == IR_EXCHANGE ? ATOMIC_EXCHANGE
                                                : ATOMIC_ADD,
               width_of(node->kind), address, value);
    if (node->kind == KIND_REFERENCE) emit_after_reference_store(code, address);
}

void emit_access(Emitter *emitter, Node *node) {
    switch (node->operation) {
    case IR_LOAD: emit_load(emitter, node); break;
    case IR_STORE: emit_store(emitter, node); break;
    case IR_KEEP_REFERENT: emit_before_reference_store(emitter->code, use_address(emitter, node)); break;
    case IR_FENCE:
        // The processor keeps every other order by itself.
        if (node->number != FENCE_ORDER) asm_full_fence(emitter->code);
        break;
    default: emit_atomic(emitter, node);
    }
}
