// From a finished graph to installed machine code.
#include "jit/x64/backend.h"

#include "base/options.h"
#include "jit/portable.h"
#include "jit/reclaim.h"
#include "model/known.h"

// Out of line, a side costs two jumps where it runs and none elsewhere, and not one jump either way.
#define ASIDE_SHARE 0.3F
#define LOOP_ALIGNMENT 16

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

static Section section_of(const Compilation *compilation, const Block *block) {
    if (block->is_cold) return SECTION_COLD;
    if (compilation->gear != GEAR_FULL || !block->dominator) return SECTION_MAIN;
    Section section = SECTION_COLD;
    for (uint32_t i = 0; i < (block->is_loop_header ? 1 : block->predecessors.count); i++)
        section = MINIMUM(section, block->predecessors.items[i]->plan->code->section);
    if (compilation->graph.has_irreducible_loop) return section;
    const Block *above = block->dominator;
    bool is_rare_side = block->predecessors.count == 1 && above->end->operation == IR_BRANCH &&
                        block->plan->loop == above->plan->loop && block->id != above->id + 1 &&
                        block->frequency < ASIDE_SHARE * above->frequency;
    return is_rare_side ? MAXIMUM(section, SECTION_ASIDE) : section;
}

// No block is in an earlier section than all its predecessors, so this order still puts dominators first.
static void lay_out(Emitter *emitter) {
    const BlockVector *blocks = &emitter->compilation->graph.blocks;
    BlockCode *codes = ARENA_NEW(emitter->arena, BlockCode, blocks->count);
    for (uint32_t i = 0; i < blocks->count; i++) {
        blocks->items[i]->plan->code = &codes[i];
        codes[i].section = section_of(emitter->compilation, blocks->items[i]);
    }
    for (Section section = SECTION_MAIN; section <= SECTION_COLD; section++) {
        for (uint32_t i = 0; i < blocks->count; i++) {
            if (codes[i].section != section) continue;
            suggest_registers(emitter, blocks->items[i]);
            VECTOR_PUSH(emitter->arena, &emitter->layout, blocks->items[i]);
        }
    }
}

static bool allocates_in_eden(Compilation *compilation, const Node *node) {
    if ((node->operation != IR_NEW && node->operation != IR_NEW_ARRAY) || node->flags & NODE_EFFECT ||
        !node_is_constant(node->inputs[0]))
        return false;
    const Class *type = node_pointer(node->inputs[0]);
    return query_allocates_in_eden(compilation, class_is_array(type)
                                                    ? array_size(type, (int32_t)node->inputs[1]->number)
                                                    : type->instance_size);
}

static void begin_span(Emitter *emitter, uint32_t scope) {
    CodeSpan *last = emitter->spans.count ? &emitter->spans.items[emitter->spans.count - 1] : NULL;
    if (last && last->offset == emitter->code->size)
        last->scope = scope;
    else if (last && last->scope != scope)
        VECTOR_PUSH(emitter->arena, &emitter->spans, (CodeSpan){emitter->code->size, scope});
}

static void emit_node(Emitter *emitter, Node *node) {
    if (node->flags & NODE_FUSED) return;
    if (node->state) compilation_poll(emitter->compilation);
    if (node->origin) begin_span(emitter, node->origin - 1);
    emitter->position += 2;
    if (node_is_pure(node))
        emit_computation(emitter, node);
    else if (node->operation >= IR_LOAD && node->operation <= IR_KEEP_REFERENT)
        emit_access(emitter, node);
    else
        emit_runtime_operation(emitter, node);
    if (allocates_in_eden(emitter->compilation, node))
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
        if (block->end->origin) begin_span(emitter, block->end->origin - 1);
        emit_block_end(emitter, block->end);
    }
}

static void emit_slow_paths_and_tables(Emitter *emitter) {
    Assembler *code = emitter->code;
    for (uint32_t i = 0; i < emitter->slow_paths.count; i++) {
        SlowPath *path = emitter->slow_paths.items[i];
        asm_bind(code, &path->entry);
        begin_span(emitter, path->site.site.scope);
        emit_stub_call(emitter, path);
        if (path->resume.is_bound) asm_jump(code, ALWAYS, &path->resume);
    }
    asm_emit_detours(code);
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
    uint32_t size =
        ((emitter->slot_ends.count + options.preserve_frame_pointer) | 1) * (uint32_t)sizeof(Value);
    for (uint32_t i = 0; i < emitter->frame_size_uses.count; i++)
        memcpy(emitter->code->bytes + emitter->frame_size_uses.items[i], &size, sizeof size);
    return size;
}

static bool ignores_arenas(const Graph *graph) {
    for (uint32_t i = 0; i < graph->scopes.count; i++)
        if (graph->scopes.items[i]->body->method->hints & HINT_SCOPED) return false;
    return true;
}

static void keep_scope(const Graph *graph, uint16_t *is_kept, uint32_t index) {
    for (const Scope *scope = graph->scopes.items[index]; !is_kept[scope->index]; scope = scope->caller)
        is_kept[scope->index] = true;
}

static CompiledMethod *describe_code(Emitter *emitter, uint32_t frame_size) {
    const Compilation *compilation = emitter->compilation;
    const Graph *graph = &compilation->graph;
    uint32_t site_count = emitter->sites.count, span_count = emitter->spans.count,
             scope_count = compilation->graph.scopes.count;
    // Most inlined methods have no site, and need no scope.
    uint16_t *numbers = ARENA_NEW(emitter->arena, uint16_t, scope_count), used = 0;
    numbers[0] = true;
    for (uint32_t i = 0; i < site_count; i++) keep_scope(graph, numbers, emitter->sites.items[i].site.scope);
    for (uint32_t i = 0; i < span_count; i++) keep_scope(graph, numbers, emitter->spans.items[i].scope);
    uint32_t needed = 0;
    for (uint32_t i = 0; i < scope_count; i++) needed += numbers[i];

    CompiledMethod *compiled = lease_allocate(
        emitter->compilation, sizeof *compiled + needed * sizeof(CodeScope) + site_count * sizeof(CodeSite) +
                                  span_count * sizeof(CodeSpan) + emitter->details.count);
    CodeScope *scopes = (CodeScope *)(compiled + 1);
    CodeSite *sites = (CodeSite *)(scopes + needed);
    CodeSpan *spans = (CodeSpan *)(sites + site_count);
    uint8_t *details = (uint8_t *)(spans + span_count);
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
    for (uint32_t i = 0; i < span_count; i++)
        spans[i] = (CodeSpan){emitter->spans.items[i].offset, numbers[emitter->spans.items[i].scope]};
    if (emitter->details.count) memcpy(details, emitter->details.items, emitter->details.count);
    compiled->code = (Code){.kind = CODE_COMPILED,
                            .ignores_arenas = ignores_arenas(&compilation->graph),
                            .frame_size = frame_size,
                            .site_count = site_count,
                            .sites = sites,
                            .span_count = span_count,
                            .spans = spans,
                            .scopes = scopes,
                            .details = details,
                            .lease = lease_draw_up(emitter->compilation)};
    return compiled;
}

CompiledMethod *generate_code(Compilation *compilation) {
    Graph *graph = &compilation->graph;
    Portable *portable = compilation->portable;
    Emitter emitter = {.compilation = compilation,
                       .arena = graph->arena,
                       .code = &(Assembler){.arena = graph->arena, .log = portable ? &portable->words : NULL},
                       .result = NO_REGISTER};
    emitter.code->defers_detours = true;
    lower_graph(compilation);
    find_liveness(compilation);
    lay_out(&emitter);
    if (options.maps_instructions && !portable) VECTOR_PUSH(emitter.arena, &emitter.spans, (CodeSpan){0});
    emit_blocks(&emitter);
    emit_slow_paths_and_tables(&emitter);
    CompiledMethod *compiled = describe_code(&emitter, fix_frame_size(&emitter));
    if (portable) {
        portable->instructions = emitter.code->bytes;
        portable->details_size = emitter.details.count;
        compiled->code.size = emitter.code->size;
    } else if (!code_install(&compiled->code, emitter.code->bytes, emitter.code->size)) {
        compilation->may_try_again = reclaim_note_full(emitter.code->size);
        compilation_fail(compilation, "the code space is full");
    }
    return compiled;
}
