// From a finished graph to installed machine code.
#include "jit/x64/backend.h"

#include "gc/heap.h"
#include "jit/reclaim.h"

// A null reference plus a smaller offset than this is sure to fault.
#define TRAP_OFFSET_LIMIT 4096
#define LOOP_ALIGNMENT 16

static bool can_trap_for(const Node *access, const Node *object) {
    return access && (access->operation == IR_LOAD || access->operation == IR_STORE) &&
           access->inputs[0] == object && node_is_number(access->inputs[1], 0) &&
           (uint64_t)access->number < TRAP_OFFSET_LIMIT;
}

// A null check costs nothing if the next access can fault in its place, and otherwise one load.
static void fold_null_checks(Block *block) {
    for (Node **link = &block->first; *link; link = &(*link)->next) {
        Node *guard = *link;
        if (guard->operation != IR_GUARD || guard->number != REASON_NULL_POINTER ||
            guard->flags & NODE_EXPLICIT)
            continue;
        if (can_trap_for(guard->next, guard->inputs[0])) {
            *link = guard->next;
            (*link)->state = guard->state;
        }
        (*link)->flags |= NODE_TRAPS;
    }
}

static void suggest(const Node *value, Register which) {
    if (value->interval && value->interval->hint == IN_NO_REGISTER && value->operation != IR_PHI)
        value->interval->hint = which;
}

static void suggest_registers(Emitter *emitter, const Block *block) {
    for (const Node *node = block->first; node; node = node->next) {
        if (node->operation != IR_CALL) continue;
        emitter->has_calls = true;
        suggest(node->inputs[0], METHOD_REGISTER);
        for (int i = 1, slot = 0; i < node->input_count && slot < ARGUMENT_REGISTER_COUNT;
             slot += kind_info[node->inputs[i++]->kind].slots)
            suggest(node->inputs[i], argument_registers[slot]);
    }
}

// A block that is not cold has such a predecessor, so this order still puts dominators first.
static void lay_out(Emitter *emitter) {
    const BlockVector *blocks = &emitter->compilation->graph.blocks;
    BlockCode *codes = ARENA_NEW(emitter->arena, BlockCode, blocks->count);
    for (int cold = 0; cold <= 1; cold++) {
        for (uint32_t i = 0; i < blocks->count; i++) {
            Block *block = blocks->items[i];
            if (block->is_cold != cold) continue;
            block->plan->code = &codes[i];
            suggest_registers(emitter, block);
            VECTOR_PUSH(emitter->arena, &emitter->layout, block);
        }
    }
}

static bool allocates_in_eden(const Node *node) {
    if ((node->operation != IR_NEW && node->operation != IR_NEW_ARRAY) || node->flags & NODE_EFFECT ||
        !node_is_constant(node->inputs[0]))
        return false;
    const Class *type = node_pointer(node->inputs[0]);
    return heap_allocates_in_eden(class_is_array(type) ? array_size(type, (int32_t)node->inputs[1]->number)
                                                       : type->instance_size);
}

static void emit_node(Emitter *emitter, Node *node) {
    if (node->state) compilation_poll(emitter->compilation);
    emitter->position += 2;
    if (operation_flags[node->operation] & IR_PURE)
        emit_computation(emitter, node);
    else if (node->operation >= IR_LOAD && node->operation <= IR_KEEP_REFERENT)
        emit_access(emitter, node);
    else
        emit_runtime_operation(emitter, node);
    if (allocates_in_eden(node))
        emitter->newest = node;
    else if (node->state && node->operation != IR_GUARD && !(node->flags & NODE_TRAPS))
        emitter->newest = NULL;
    finish_node(emitter, node);
}

// Where a loop without calls jumps back to: its header, or what follows a test that is repeated at the end.
static bool starts_iterations(const Block *block) {
    const Block *header = block->plan->loop;
    if (!header || block->is_cold || header->plan->next_call <= header->plan->loop_end) return false;
    bool only_tests = header->first && !header->first->next && !header->first->number;
    return only_tests ? header->plan->code->body == &block->plan->code->label : block == header;
}

static void emit_blocks(Emitter *emitter) {
    emit_frame_adjustment(emitter, ALU_SUB);
    for (; emitter->layout_index < emitter->layout.count; emitter->layout_index++) {
        const Block *block = emitter->layout.items[emitter->layout_index];
        BlockPlan *plan = block->plan;
        if (plan->code->is_bypassed) continue;
        compilation_poll(emitter->compilation);
        if (starts_iterations(block)) asm_align(emitter->code, LOOP_ALIGNMENT);
        asm_bind(emitter->code, &plan->code->label);
        start_block(emitter, block);
        for (Node *node = block->first; node; node = node->next) emit_node(emitter, node);
        emitter->position += 2;
        emit_block_end(emitter, block->end);
    }
}

static void emit_slow_paths_and_tables(Emitter *emitter) {
    Assembler *code = emitter->code;
    for (uint32_t i = 0; i < emitter->slow_paths.count; i++) {
        SlowPath *path = emitter->slow_paths.items[i];
        asm_bind(code, &path->entry);
        emit_stub_call(emitter, path);
        if (path->resume.is_bound) asm_jump(code, ALWAYS, &path->resume);
    }
    for (uint32_t i = 0; i < emitter->tables.count; i++) {
        JumpTable *table = emitter->tables.items[i];
        asm_plain(code, PLAIN_UD2);
        asm_align(code, sizeof(int32_t));
        asm_bind(code, &table->label);
        for (int64_t key = 0; key < table->end->number; key++) {
            int32_t offset =
                (int32_t)(table->targets[table->end->table[key]]->position - table->label.position);
            asm_data(code, &offset, sizeof offset);
        }
    }
}

static uint32_t fix_frame_size(Emitter *emitter) {
    uint32_t size = (emitter->slot_ends.count | 1) * (uint32_t)sizeof(Value);
    for (uint32_t i = 0; i < emitter->frame_size_uses.count; i++)
        memcpy(emitter->code->bytes + emitter->frame_size_uses.items[i], &size, sizeof size);
    return size;
}

static CompiledMethod *describe_code(Emitter *emitter, uint32_t frame_size) {
    const Compilation *compilation = emitter->compilation;
    uint32_t site_count = emitter->sites.count, scope_count = compilation->graph.scopes.count;
    // Most inlined methods have no site, and need no scope.
    uint16_t *numbers = ARENA_NEW(emitter->arena, uint16_t, scope_count), used = 0;
    numbers[0] = true;
    for (uint32_t i = 0; i < site_count; i++)
        for (const Scope *scope = compilation->graph.scopes.items[emitter->sites.items[i].site.scope];
             !numbers[scope->index]; scope = scope->caller)
            numbers[scope->index] = true;
    uint32_t needed = 0;
    for (uint32_t i = 0; i < scope_count; i++) needed += numbers[i];

    CompiledMethod *compiled =
        lease_allocate(emitter->compilation, sizeof *compiled + needed * sizeof(CodeScope) +
                                                 site_count * sizeof(CodeSite) + emitter->details.count);
    CodeScope *scopes = (CodeScope *)(compiled + 1);
    CodeSite *sites = (CodeSite *)(scopes + needed);
    uint8_t *details = (uint8_t *)(sites + site_count);
    for (uint32_t i = 0; i < scope_count; i++) {
        const Scope *scope = compilation->graph.scopes.items[i];
        if (!numbers[i]) continue;
        numbers[i] = used;
        scopes[used++] = scope->caller
                             ? (CodeScope){scope->body, numbers[scope->caller->index], scope->caller_bci}
                             : (CodeScope){.body = scope->body};
    }
    for (uint32_t i = 0; i < site_count; i++) {
        const Site *site = &emitter->sites.items[i];
        sites[i] = site->site;
        sites[i].scope = numbers[site->site.scope];
        if (site->handler) sites[i].handler = site->handler->plan->code->label.position;
    }
    if (emitter->details.count) memcpy(details, emitter->details.items, emitter->details.count);
    compiled->code = (Code){.kind = CODE_COMPILED,
                            .frame_size = frame_size,
                            .site_count = site_count,
                            .sites = sites,
                            .scopes = scopes,
                            .details = details,
                            .lease = lease_draw_up(emitter->compilation)};
    return compiled;
}

CompiledMethod *generate_code(Compilation *compilation) {
    Graph *graph = &compilation->graph;
    Emitter emitter = {.compilation = compilation,
                       .arena = graph->arena,
                       .code = &(Assembler){.arena = graph->arena},
                       .result = NO_REGISTER};
    for (uint32_t i = 0; i < graph->blocks.count; i++) fold_null_checks(graph->blocks.items[i]);
    find_liveness(compilation);
    lay_out(&emitter);
    emit_blocks(&emitter);
    emit_slow_paths_and_tables(&emitter);
    CompiledMethod *compiled = describe_code(&emitter, fix_frame_size(&emitter));
    if (!code_install(&compiled->code, emitter.code->bytes, emitter.code->size)) {
        compilation->may_try_again = reclaim_note_full(emitter.code->size);
        compilation_fail(compilation, "the code space is full");
    }
    return compiled;
}
