// The ends of blocks: deciding what a successor finds in the registers, and making it so.
#include "jit/x64/backend.h"

// What a loop keeps free for the values that it makes itself.
#define SPARE_IN_LOOP 3
#define REPEATED_TEST_LIMIT 32 // bytes

static int free_count(const RegisterFile *file, RegisterSet among) {
    return __builtin_popcount(among & ~file->used);
}

static void assign(RegisterFile *file, Register which, Node *value, bool is_unsaved) {
    file->values[which] = value;
    file->used |= REGISTER_BIT(which);
    if (is_unsaved) file->unsaved |= REGISTER_BIT(which);
}

static void mark_live_in(const Block *target) {
    for (uint32_t i = 0; i < target->plan->live_in.count; i++)
        target->plan->live_in.items[i]->interval->live_in = target;
}

static void assign_phis(RegisterFile *entry, const Block *target, uint32_t index) {
    // First those that can stay where their input is.
    for (Node *phi = target->phis; phi; phi = phi->next) {
        Location input = location_of(phi->inputs[index]);
        bool stays = input != NOWHERE && input < NO_REGISTER && !(entry->used & REGISTER_BIT(input));
        phi->interval->hint = stays ? (uint8_t)input : IN_NO_REGISTER;
        if (stays) assign(entry, input, phi, true);
    }
    for (Node *phi = target->phis; phi; phi = phi->next) {
        RegisterSet free = registers_for(phi) & ~entry->used;
        if (phi->interval->hint != IN_NO_REGISTER || __builtin_popcount(free) <= 1) continue;
        phi->interval->hint = (uint8_t)__builtin_ctz(free);
        assign(entry, phi->interval->hint, phi, true);
    }
}

// Loads what the loop uses before it starts, and stores what it might otherwise store in each iteration.
static void prepare_loop(Emitter *emitter, RegisterFile *entry, const Block *header, uint32_t horizon) {
    const BlockPlan *plan = header->plan;
    bool has_call = plan->next_call <= plan->loop_end;
    for (uint32_t i = 0; i < plan->live_in.count && !has_call; i++) {
        Node *value = plan->live_in.items[i];
        if (location_of(value) < NO_REGISTER || next_use(value->interval, plan->start) > horizon) continue;
        if (free_count(entry, registers_for(value)) > SPARE_IN_LOOP)
            assign(entry, (Register)__builtin_ctz(registers_for(value) & ~entry->used), value, false);
    }
    FOR_EACH_REGISTER(each, entry->unsaved) {
        const Node *value = entry->values[each];
        bool is_safe = !has_call && plan->loop_end - plan->start < 100 &&
                       free_count(entry, registers_for(value)) > SPARE_IN_LOOP;
        if (value->block == header || is_safe) continue;
        save_register(emitter, each);
        entry->unsaved &= ~REGISTER_BIT(each);
    }
}

// A value keeps its register unless another way there, or on from there, is going to lose it before its use.
static RegisterFile *choose_entry(Emitter *emitter, const Block *from, const Block *target) {
    const BlockPlan *plan = target->plan;
    const RegisterFile *now = &emitter->registers;
    RegisterFile *entry = arena_allocate_raw(emitter->arena, sizeof *entry);
    entry->used = entry->unsaved = 0;
    uint32_t horizon = NO_POSITION;
    if (plan->loop_end)
        horizon = MINIMUM(plan->loop_end, plan->next_call);
    else if (target->dominator->plan->next_call < plan->start)
        horizon = MINIMUM(plan->next_call, NO_POSITION - 1);
    FOR_EACH_REGISTER(each, now->used) {
        Node *value = now->values[each];
        if (value->interval->live_in != target) continue;
        if (next_use(value->interval, plan->start) <= horizon)
            assign(entry, each, value, now->unsaved & REGISTER_BIT(each));
        else
            save_register(emitter, each);
    }
    if (target->phis) assign_phis(entry, target, predecessor_index(from));
    if (plan->loop_end) prepare_loop(emitter, entry, target, horizon);
    return entry;
}

// Adds the moves for the jump that ends `from`, which is the current block or an empty successor of it.
static void add_edge_moves(Emitter *emitter, const Block *from) {
    const Block *target = from->successors[0];
    const RegisterFile *now = &emitter->registers;
    mark_live_in(target);
    BlockCode *code = target->plan->code;
    if (!code->entry) code->entry = choose_entry(emitter, from, target);
    const RegisterFile *entry = code->entry;
    RegisterSet staying_unsaved = 0;
    FOR_EACH_REGISTER(each, entry->used) {
        Node *value = entry->values[each];
        if (value->block == target) continue;
        add_move(emitter, value, (Location)each);
        if (entry->unsaved & REGISTER_BIT(each) && value->interval->place != IN_NO_REGISTER)
            staying_unsaved |= REGISTER_BIT(value->interval->place);
    }
    FOR_EACH_REGISTER(each, now->unsaved & ~staying_unsaved)
    if (now->values[each]->interval->live_in == target && now->values[each]->block != target)
        add_move(emitter, now->values[each], slot_of(emitter, now->values[each]));
    uint32_t index = target->phis ? predecessor_index(from) : 0;
    for (Node *phi = target->phis; phi; phi = phi->next)
        add_move(emitter, phi->inputs[index],
                 phi->interval->hint != IN_NO_REGISTER ? phi->interval->hint : slot_of(emitter, phi));
}

// An empty block, unless it enters a loop: that edge prepares the loop, which the other side must not pay
// for.
static bool may_be_bypassed(const Block *block) {
    if (block->first || block->end->operation != IR_JUMP) return false;
    const Block *target = block->successors[0];
    return !target->plan->loop_end || target->id <= block->id;
}

// The label for going to the only predecessor's successor with the registers as they are.
static Label *enter_successor(Emitter *emitter, const Block *successor) {
    BlockCode *code = successor->plan->code;
    if (may_be_bypassed(successor)) {
        add_edge_moves(emitter, successor);
        code->is_bypassed = emitter->moves.count == 0;
        emitter->moves.count = 0;
        if (code->is_bypassed) return &successor->successors[0]->plan->code->label;
    }
    code->entry = arena_allocate_raw(emitter->arena, sizeof *code->entry);
    *code->entry = emitter->registers;
    return &code->label;
}

static bool comes_next(const Emitter *emitter, const Label *label) {
    for (uint32_t i = emitter->layout_index + 1; i < emitter->layout.count; i++) {
        const BlockCode *code = emitter->layout.items[i]->plan->code;
        if (!code->is_bypassed) return &code->label == label;
    }
    return false;
}

static void go_to(Emitter *emitter, Label *label) {
    if (!comes_next(emitter, label)) asm_jump(emitter->code, ALWAYS, label);
}

// A copy of the header's test saves each iteration a jump. Its poll goes to the header's, so it needs no
// site.
static void emit_jump(Emitter *emitter, BlockCode *target) {
    if (!target->body || emitter->block->is_cold) {
        go_to(emitter, &target->label);
        return;
    }
    emit_poll(emitter->code, &target->label);
    asm_repeat(emitter->code, target->test_start, target->test_end);
    asm_jump(emitter->code, target->stays, target->body);
    go_to(emitter, target->exit);
}

static void emit_branch(Emitter *emitter, Node *end) {
    Condition condition = emit_test(emitter, end);
    finish_node(emitter, end);
    Block *const *successors = end->block->successors;
    // The likelier side has the first say in the registers.
    int first = successors[1]->frequency > successors[0]->frequency;
    Label *labels[2];
    labels[first] = enter_successor(emitter, successors[first]);
    labels[!first] = enter_successor(emitter, successors[!first]);
    BlockCode *code = end->block->plan->code;
    bool is_repeatable = code->test_start && emitter->sites_before_test == count_ways_out(emitter);
    if (is_repeatable && emitter->code->size - code->test_start <= REPEATED_TEST_LIMIT) {
        code->test_end = emitter->code->size;
        code->stays = first ? condition ^ 1 : condition;
        code->body = labels[first];
        code->exit = labels[!first];
    }
    int jumped = comes_next(emitter, labels[0]) ? 1 : comes_next(emitter, labels[1]) ? 0 : first;
    asm_jump(emitter->code, jumped ? condition ^ 1 : condition, labels[jumped]);
    go_to(emitter, labels[!jumped]);
}

// The table holds offsets from itself, and is filled in when all blocks have their place.
static void emit_switch(Emitter *emitter, Node *end) {
    Assembler *code = emitter->code;
    const Block *block = end->block;
    JumpTable *table = ARENA_NEW(emitter->arena, JumpTable, 1);
    *table = (JumpTable){.end = end, .targets = ARENA_NEW(emitter->arena, Label *, block->successor_count)};
    VECTOR_PUSH(emitter->arena, &emitter->tables, table);
    Register index = use_register(emitter, end->inputs[0]);
    finish_node(emitter, end);
    for (uint32_t i = 0; i < block->successor_count; i++)
        table->targets[i] = enter_successor(emitter, block->successors[i]);
    asm_load_label(code, SCRATCH, &table->label);
    asm_load_signed(code, BITS_64, BITS_32, SCRATCH_2, at_indexed(SCRATCH, index, 2, 0));
    asm_alu(code, ALU_ADD, BITS_64, SCRATCH, in_register(SCRATCH_2));
    asm_jump_indirect(code, in_register(SCRATCH));
}

void emit_frame_adjustment(Emitter *emitter, AluOperation operation) {
    if (operation == ALU_SUB) emit_link_frame(emitter->code);
    asm_alu_immediate(emitter->code, operation, BITS_64, in_register(RSP), INT32_MAX);
    VECTOR_PUSH(emitter->arena, &emitter->frame_size_uses, emitter->code->size - (uint32_t)sizeof(int32_t));
    if (operation == ALU_ADD) emit_unlink_frame(emitter->code);
}

void emit_block_end(Emitter *emitter, Node *end) {
    const Block *block = end->block;
    switch (end->operation) {
    case IR_JUMP:
        add_edge_moves(emitter, block);
        emit_moves(emitter);
        emit_jump(emitter, block->successors[0]->plan->code);
        break;
    case IR_BRANCH: emit_branch(emitter, end); break;
    case IR_SWITCH: emit_switch(emitter, end); break;
    case IR_TRY:
        // The handler has no entry: it finds all its values in their slots, as the call left them.
        if (block->last->operation != IR_FAIL) go_to(emitter, enter_successor(emitter, block->successors[0]));
        break;
    case IR_RETURN:
        if (end->input_count) load_value(emitter, RESULT_REGISTER, end->inputs[0]);
        emit_frame_adjustment(emitter, ALU_ADD);
        asm_plain(emitter->code, PLAIN_RET);
        break;
    default: break;
    }
    emitter->pinned = 0;
}
