// Instructions for the nodes that call, or may need the VM: allocation, locks, guards, polls and profiles.
#include "jit/x64/backend.h"

#include "jit/policy.h"
#include "model/known.h"

static ClassOperand use_class(Emitter *emitter, Node *type) {
    return node_is_constant(type) ? (ClassOperand){.constant = node_pointer(type)}
                                  : (ClassOperand){.in = use_register(emitter, type)};
}

static Operand use_member(Emitter *emitter, Node *pointer, size_t offset) {
    return node_is_constant(pointer) ? at_address((char *)node_pointer(pointer) + offset)
                                     : at(use_register(emitter, pointer), (int32_t)offset);
}

static void emit_allocation(Emitter *emitter, Node *node) {
    bool is_array = node->operation == IR_NEW_ARRAY;
    ClassOperand type = use_class(emitter, node->inputs[0]);
    type.may_be_unready = node->flags & NODE_EFFECT;
    Register length = is_array ? use_register(emitter, node->inputs[1]) : NO_REGISTER;
    Register result = result_last(emitter, node);
    SlowPath *slow = add_slow_path(emitter, node, is_array ? STUB_NEW_ARRAY : STUB_NEW_INSTANCE,
                                   node->inputs[0], is_array ? node->inputs[1] : NULL);
    if (is_array)
        emit_allocate_array(emitter->code, result, type, length, &slow->entry);
    else
        emit_allocate_instance(emitter->code, result, type, &slow->entry);
    asm_bind(emitter->code, &slow->resume);
}

static void emit_box(Emitter *emitter, Node *node) {
    Assembler *code = emitter->code;
    const Class *type = node_pointer(node->inputs[0]);
    const Field *field = box_value_field(type);
    Width width = width_of(node->inputs[1]->kind);
    Register value = use_register(emitter, node->inputs[1]), result = result_apart(emitter, node);
    Ref *cache = permanent_slot(emitter, node->inputs[2]);
    SlowPath *slow = add_slow_path(emitter, node, STUB_NEW_INSTANCE, node->inputs[0], NULL);
    Label uncached = {0}, done = {0};
    asm_load_address(code, width, SCRATCH, at(value, -first_cached_box(field)));
    asm_alu_immediate(code, ALU_CMP, width, in_register(SCRATCH), array_length(ref_decode(*cache)));
    asm_jump_nearby(code, IF_ABOVE_EQUAL, &uncached);
    asm_load(code, BITS_32, result, at_address(cache));
    asm_shift_immediate(code, SHIFT_SHL, BITS_32, in_register(SCRATCH), 2);
    asm_load(code, BITS_32, result, at_indexed(SCRATCH, result, 3, array_base_offset(KIND_REFERENCE)));
    asm_jump_nearby(code, ALWAYS, &done);
    asm_bind(code, &uncached);
    emit_allocate_instance(code, result, (ClassOperand){.constant = type}, &slow->entry);
    asm_bind(code, &slow->resume);
    asm_store(code, field->bytes, at_field(result, (int32_t)field->offset), value);
    asm_bind(code, &done);
}

static void emit_monitor(Emitter *emitter, Node *node) {
    bool locks = node->operation == IR_LOCK;
    claim_register(emitter, RAX);
    Register object = use_register(emitter, node->inputs[0]);
    SlowPath *slow = add_slow_path(emitter, node, locks ? STUB_LOCK : STUB_UNLOCK, node->inputs[0], NULL);
    (locks ? emit_lock : emit_unlock)(emitter->code, object, &slow->entry);
    asm_bind(emitter->code, &slow->resume);
}

static void emit_link(Emitter *emitter, Node *node) {
    Assembler *code = emitter->code;
    Graph *graph = &emitter->compilation->graph;
    Register result = result_apart(emitter, node);
    Node *body = node_constant(graph, KIND_INT, narrow_pointer(node->state->scope->body));
    body->flags |= NODE_ADDRESS;
    SlowPath *slow =
        add_slow_path(emitter, node, STUB_LINK, body, node_constant(graph, KIND_INT, node->state->bci));
    slow->cache = widen_pointer((uint32_t)node->number);
    asm_load(code, BITS_32, result, at_address(slow->cache));
    asm_test(code, BITS_32, in_register(result), result);
    asm_jump(code, IF_EQUAL, &slow->entry);
    asm_bind(code, &slow->resume);
}

static void emit_initialize(Emitter *emitter, Node *node) {
    Assembler *code = emitter->code;
    Operand state = use_member(emitter, node->inputs[0], offsetof(Class, state));
    Operand initializer = use_member(emitter, node->inputs[0], offsetof(Class, initializer));
    SlowPath *slow = add_slow_path(emitter, node, STUB_INITIALIZE, node->inputs[0], NULL);
    asm_alu_immediate(code, ALU_CMP, BITS_8, state, CLASS_INITIALIZED);
    asm_jump_nearby(code, IF_EQUAL, &slow->resume);
    asm_alu_to(code, ALU_CMP, BITS_64, initializer, THREAD_REGISTER);
    asm_jump(code, IF_NOT_EQUAL, &slow->entry);
    asm_bind(code, &slow->resume);
}

static void emit_find_method(Emitter *emitter, Node *node) {
    Assembler *code = emitter->code;
    bool is_linked_late = node->operation == IR_FIND_LINKED;
    Register type = use_register(emitter, node->inputs[0]),
             link = is_linked_late ? use_register(emitter, node->inputs[1]) : NO_REGISTER;
    Register result = result_last(emitter, node);
    SlowPath *slow = add_slow_path(emitter, node, STUB_SELECT, node->inputs[0], NULL);
    Label found = {0};
    if (is_linked_late) {
        Label interface = {0};
        asm_load(code, BITS_32, SCRATCH, MEMBER(link, CallLink, method));
        asm_alu_immediate(code, ALU_CMP, BITS_8, MEMBER(link, CallLink, dispatch), DISPATCH_VIRTUAL);
        asm_jump_nearby(code, IF_BELOW, &found);
        asm_jump_nearby(code, IF_ABOVE, &interface);
        asm_load(code, BITS_32, SCRATCH, MEMBER(SCRATCH, Method, vtable_index));
        asm_load(code, BITS_32, SCRATCH, at_indexed(type, SCRATCH, 2, offsetof(Class, vtable)));
        asm_jump_nearby(code, ALWAYS, &found);
        asm_bind(code, &interface);
        asm_load(code, BITS_32, SCRATCH_2, MEMBER(link, CallLink, selector));
    }
    asm_move(code, BITS_32, SCRATCH, type);
    emit_find_selector(code, is_linked_late ? NULL : node_pointer(node->inputs[1]));
    asm_test(code, BITS_32, in_register(SCRATCH), SCRATCH);
    asm_jump(code, IF_EQUAL, &slow->entry);
    asm_bind(code, &found);
    asm_move(code, BITS_32, result, SCRATCH);
    asm_bind(code, &slow->resume);
}

static void take_result(Emitter *emitter, const Node *node, Register from) {
    if (node->kind == KIND_VOID) return;
    emitter->result = kind_is_floating(node->kind) ? XMM0 : RAX;
    asm_move(emitter->code, width_of(node->kind), emitter->result, from);
}

static void emit_call(Emitter *emitter, Node *node) {
    Assembler *code = emitter->code;
    save_survivors(emitter, ~0U);
    add_move(emitter, node->inputs[0], METHOD_REGISTER);
    for (int i = 1, slot = 0; i < node->input_count; slot += kind_info[node->inputs[i++]->kind].slots) {
        if (slot < ARGUMENT_REGISTER_COUNT) {
            add_move(emitter, node->inputs[i], argument_registers[slot]);
        } else {
            load_value(emitter, SCRATCH, node->inputs[i]);
            asm_store(code, BITS_64, at(THREAD_REGISTER, argument_offset(slot)), SCRATCH);
        }
    }
    emit_moves(emitter);
    forget_registers(emitter, ~0U);
    asm_call_indirect(code, MEMBER(METHOD_REGISTER, Method, entry));
    place_site(emitter, describe_site(emitter, node, NULL), code->size);
    take_result(emitter, node, RESULT_REGISTER);
}

// By the System V convention.
static void emit_leaf_call(Emitter *emitter, Node *node) {
    static const Register general[] = {RDI, RSI, RDX, RCX, R8, R9};
    save_survivors(emitter, ~KEPT_BY_C);
    for (int i = 0, general_count = 0, float_count = 0; i < node->input_count; i++)
        add_move(emitter, node->inputs[i],
                 kind_is_floating(node->inputs[i]->kind) ? XMM0 + float_count++
                                                         : (Location)general[general_count++]);
    emit_moves(emitter);
    forget_registers(emitter, ~KEPT_BY_C);
    asm_call_indirect(emitter->code, at_address(leaf_slot((Leaf)node->number)));
    if (node->kind == KIND_INT) asm_load(emitter->code, BITS_32, RAX, in_register(RAX));
    take_result(emitter, node, kind_is_floating(node->kind) ? XMM0 : RAX);
}

// A way through a stub that is not rare is emitted in line.
static void emit_stub_in_line(Emitter *emitter, Node *node, Stub stub, bool has_operands) {
    Node **inputs = node->inputs;
    SlowPath *path =
        add_slow_path(emitter, node, stub, has_operands && node->input_count > 0 ? inputs[0] : NULL,
                      has_operands && node->input_count > 1 ? inputs[1] : NULL);
    emitter->slow_paths.count--;
    emit_stub_call(emitter, path);
}

static Stub stub_for_failure(const Node *node) {
    static const uint8_t stubs[] = {
#define AS_STUB(name, stub, explanation) STUB_##stub,
        REASONS(AS_STUB)
#undef AS_STUB
    };
    bool throws =
        node->number == REASON_THROW || node->state->resume == RESUME_NEVER || node->flags & NODE_HAS_HANDLER;
    return throws ? stubs[node->number] : STUB_DEOPTIMIZE;
}

static bool takes_operands(Stub stub) {
    return stub != STUB_DEOPTIMIZE && stub != STUB_THROW_NULL_POINTER && stub != STUB_THROW_DIVISION;
}

static void emit_guard(Emitter *emitter, Node *node) {
    Assembler *code = emitter->code;
    if (node->flags & NODE_TRAPS) {
        Register object = use_register(emitter, node->inputs[0]);
        place_site(emitter, describe_site(emitter, node, NULL), code->size + 1);
        asm_alu(code, ALU_CMP, BITS_32, RAX, at_field(object, 0));
        return;
    }
    Condition holds = emit_test(emitter, node);
    Stub stub = stub_for_failure(node);
    bool has_operands = takes_operands(stub);
    asm_jump(code, holds ^ 1,
             &add_slow_path(emitter, node, stub, has_operands ? node->inputs[0] : NULL,
                            has_operands ? node->inputs[1] : NULL)
                  ->entry);
}

static void emit_poll_and_count(Emitter *emitter, Node *node) {
    Assembler *code = emitter->code;
    bool is_loop = node->flags & NODE_LOOP_POLL,
         polls = node->state->resume != RESUME_AT_ENTRY || emitter->has_calls;
    if (!polls && !node->number) return;
    SlowPath *first = add_slow_path(emitter, node, polls ? STUB_POLL : STUB_HOT_CODE, NULL, NULL),
             *last = first;
    if (polls) emit_poll(code, &first->entry);
    if (node->number) {
        if (polls) {
            last = memcpy(ARENA_NEW(emitter->arena, SlowPath, 1),
                          &(SlowPath){.stub = STUB_HOT_CODE,
                                      .result = NO_REGISTER,
                                      .addresses = first->addresses,
                                      .site = first->site},
                          sizeof *last);
            VECTOR_PUSH(emitter->arena, &emitter->slow_paths, last);
        }
        // The operand says whether compiled code can also be entered here.
        const State *state = node->state;
        uint32_t local_count = state->scope->body->bytecode.max_locals;
        bool can_enter = is_loop && !state->scope->caller && state->count == 1 + local_count &&
                         local_count < ARGUMENT_SLOT_LIMIT;
        last->operands[0] =
            (Move){node_constant(&emitter->compilation->graph, KIND_INT, can_enter), NOWHERE, SCRATCH};
        asm_alu_immediate(code, ALU_SUB, BITS_32, at(NO_REGISTER, (int32_t)node->number),
                          is_loop ? 1 : CALL_WEIGHT);
        asm_jump(code, IF_SIGN, &last->entry);
    }
    asm_bind(code, &first->resume);
    if (last != first) asm_bind(code, &last->resume);
    if (is_loop && !node->number && emitter->block->first == node) {
        emitter->block->plan->code->test_start = code->size;
        emitter->sites_before_test = count_ways_out(emitter);
    }
}

static void emit_parameter(Emitter *emitter, Node *node) {
    if (emitter->compilation->entry_bci == ORDINARY_ENTRY && node->number < ARGUMENT_REGISTER_COUNT)
        emitter->result = argument_registers[node->number];
    else
        asm_load(emitter->code, width_of(node->kind), result_apart(emitter, node),
                 at(THREAD_REGISTER, argument_offset(node->number)));
}

void emit_runtime_operation(Emitter *emitter, Node *node) {
    Assembler *code = emitter->code;
    switch (node->operation) {
    case IR_PARAMETER: emit_parameter(emitter, node); break;
    case IR_VECTOR_LOOP: emit_vector_loop(emitter, node); break;
    case IR_DECODE: {
        Operand start = at_field(use_register(emitter, node->inputs[0]), 0);
        asm_load_address(code, BITS_64, result_last(emitter, node), start);
        break;
    }
    case IR_KEEP_ALIVE: break;
    case IR_SPIN: asm_plain(code, PLAIN_PAUSE); break;
    case IR_NEW:
    case IR_NEW_ARRAY: emit_allocation(emitter, node); break;
    case IR_BOX: emit_box(emitter, node); break;
    case IR_LOCK:
    case IR_UNLOCK: emit_monitor(emitter, node); break;
    case IR_LINK: emit_link(emitter, node); break;
    case IR_INITIALIZE: emit_initialize(emitter, node); break;
    case IR_FIND_METHOD:
    case IR_FIND_LINKED: emit_find_method(emitter, node); break;
    case IR_CALL: emit_call(emitter, node); break;
    case IR_CALL_LEAF: emit_leaf_call(emitter, node); break;
    case IR_CALL_STUB:
        result_last(emitter, node);
        emit_stub_in_line(emitter, node, (Stub)node->number, true);
        break;
    case IR_FAIL:
        if (node->flags & NODE_HAS_HANDLER) save_survivors(emitter, ~0U);
        emit_stub_in_line(emitter, node, stub_for_failure(node), takes_operands(stub_for_failure(node)));
        break;
    case IR_CATCH:
        asm_load(code, BITS_32, result_apart(emitter, node), THREAD_FIELD(exception));
        asm_store_immediate(code, BITS_32, THREAD_FIELD(exception), 0);
        break;
    case IR_GUARD: emit_guard(emitter, node); break;
    case IR_POLL: emit_poll_and_count(emitter, node); break;
    case IR_COUNT: asm_unary(code, UNARY_INC, BITS_32, at(NO_REGISTER, (int32_t)node->number)); break;
    case IR_PROFILE_CLASS:
        load_value(emitter, SCRATCH, node->inputs[0]);
        asm_load_immediate(code, SCRATCH_2, node->number);
        asm_call_indirect(code, at_address(PROFILE_STUB_SLOT));
        break;
    default: fatal("no instructions for operation %d", node->operation);
    }
}

// Counts the class in SCRATCH in the ReceiverProfile at SCRATCH_2.
void backend_initialize(void) {
    SCOPED_ARENA(arena);
    Assembler *code = &(Assembler){.arena = &arena};
    for (int32_t row = 0; row < RECEIVER_ROWS; row++) {
        Label count = {0}, next = {0};
        Operand type = at(SCRATCH_2, (int32_t)offsetof(ReceiverProfile, rows[row].type));
        asm_alu(code, ALU_CMP, BITS_32, SCRATCH, type);
        asm_jump_nearby(code, IF_EQUAL, &count);
        asm_alu_immediate(code, ALU_CMP, BITS_32, type, 0);
        asm_jump_nearby(code, IF_NOT_EQUAL, &next);
        asm_store(code, BITS_32, type, SCRATCH);
        asm_bind(code, &count);
        asm_unary(code, UNARY_INC, BITS_32,
                  at(SCRATCH_2, (int32_t)offsetof(ReceiverProfile, rows[row].count)));
        asm_plain(code, PLAIN_RET);
        asm_bind(code, &next);
    }
    // Other classes wear the last row down, so that a common one takes it even if it comes late.
    Label kept = {0};
    asm_alu_immediate(code, ALU_ADD, BITS_32, MEMBER(SCRATCH_2, ReceiverProfile, other_count), 2);
    asm_alu_immediate(code, ALU_SUB, BITS_32,
                      MEMBER(SCRATCH_2, ReceiverProfile, rows[RECEIVER_ROWS - 1].count), 1);
    asm_jump_nearby(code, IF_GREATER, &kept);
    asm_store_immediate(code, BITS_64, MEMBER(SCRATCH_2, ReceiverProfile, rows[RECEIVER_ROWS - 1]), 0);
    asm_bind(code, &kept);
    asm_plain(code, PLAIN_RET);
    *PROFILE_STUB_SLOT = code_install_permanent(CODE_STUB, "profile receiver", code->bytes, code->size);
}
