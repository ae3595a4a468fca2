// Walking a method's flow blocks: entry, jumps, loops, profiling and returns.
#include "jit/front/builder.h"

#include "base/options.h"
#include "base/stress.h"

// Keeps epochs within 16 bits, and a compilation within some tens of milliseconds.
#define NODE_LIMIT 60000
#define EPOCH_LIMIT 50000
// A path that never ran is left out only if the other one ran at least this often.
#define PRUNING_EVIDENCE 16
#define UNPROFILED_TRIP_COUNT 8
#define STRESS_DEOPTIMIZATION_PERIOD 2000

static int flow_number(const Frame *frame, int bci) { return frame->flow->block_at[bci]; }

int64_t profile_count(const Frame *frame, int bci) {
    return frame->profile && frame->flow->block_count > 1
               ? (int64_t)frame->profile[flow_number(frame, bci)].count
               : -1;
}

static void count_block(Builder *builder, int number) {
    const Frame *frame = builder->frame;
    if (builder->compilation->is_profiling && frame->flow->block_count > 1)
        append(builder, IR_COUNT, KIND_VOID, NULL, NULL)->number =
            narrow_pointer(&frame->profile[number].count);
}

static void poll(Builder *builder, int flags) {
    const Compilation *compilation = builder->compilation;
    Node *node = append(builder, IR_POLL, KIND_VOID, NULL, NULL);
    node->flags |= flags;
    // A stack overflow on entry belongs to the caller, whatever handlers the first instruction has.
    node->state = flags & NODE_LOOP_POLL ? state_at(builder, builder->frame->bci, RESUME_BEFORE)
                                         : position(builder, RESUME_AT_ENTRY);
    if (compilation->is_profiling || compilation->portable)
        node->number = narrow_pointer(&history_of(compilation->body)->countdown);
}

// A thread cannot be held at the poll on entry, and a recursion may have no other.
static void poll_for_debugger(Builder *builder) {
    Node *node = append(builder, IR_POLL, KIND_VOID, NULL, NULL);
    node->flags |= NODE_LOOP_POLL;
    node->state = state_at(builder, 0, RESUME_BEFORE);
}

// Unlocking passes no safepoint unless it throws, so its state needs no values.
void unlock_method(Builder *builder) {
    Node *lock = builder->frame->lock;
    if (lock) append(builder, IR_UNLOCK, KIND_VOID, lock, NULL)->state = position(builder, RESUME_NEVER);
}

void parse_return(Builder *builder, Node *result) {
    Frame *frame = builder->frame;
    if (result) result = narrow(builder, frame->body->method->result_kind, result);
    unlock_method(builder);
    if (frame->caller) {
        leave_to(builder, frame->returns, result);
        return;
    }
    Node *end = node_new(builder->graph, IR_RETURN, KIND_VOID, result != NULL);
    if (result) end->inputs[0] = result;
    end_block(builder, end, 0);
}

// Blocks are parsed in reverse postorder, so only a loop's header has been parsed when a jump reaches it. The
// exception is an irreducible loop whose header's forward edges were all left out.
void jump_to(Builder *builder, int bci) {
    if (!builder->block) return;
    Frame *frame = builder->frame;
    int number = flow_number(frame, bci);
    const FlowBlock *block = &frame->flow->blocks[number];
    Target *target = &frame->targets[number];
    if (frame->body->bytecode.code[bci] == OP_ireturn && !frame->lock && !must_poll_for_fault(builder)) {
        // Returning on each path keeps the constants of `a ? 1 : 0` apart, for the caller to branch on.
        count_block(builder, number);
        parse_return(builder, frame->slots[frame->top - 1]);
    } else if (target->header && (block->is_irreducible || block->order <= frame->flow_block->order)) {
        // Not forwards, from a block of a later round: the header's dominator may not be on that path.
        close_loop(builder, target);
    } else if (target->is_parsed) {
        compilation_fail(builder->compilation, "a loop is entered in the middle");
    } else {
        Edge *edge = leave(builder, frame->slots, frame->top);
        for (uint32_t local = 0; local < frame->body->bytecode.max_locals; local++)
            if (!bit_test(block->live, local)) edge->values[local] = NULL;
        edge->next = target->edges;
        target->edges = edge;
    }
}

bool ends_in_throw(const Frame *frame, int bci) {
    return frame->body->bytecode.code[frame->flow->blocks[flow_number(frame, bci)].end - 1] == OP_athrow;
}

// Compilers to bytecode keep a loop's instructions together, between its header and its last backward jump.
static bool leaves_loop(const Frame *frame, int target_bci) {
    for (const Target *loop = frame->loops; loop; loop = loop->previous_loop)
        if (loop->start <= frame->bci && frame->bci < loop->end &&
            (target_bci < loop->start || target_bci >= loop->end))
            return true;
    return false;
}

static void measure_loop(Frame *frame, const FlowBlock *header, Target *target) {
    const Flow *flow = frame->flow;
    *target = (Target){
        .is_parsed = true, .start = header->start, .end = header->end, .previous_loop = frame->loops};
    frame->loops = target;
    for (const FlowBlock *block = header; block < flow->blocks + flow->block_count; block++)
        for (int i = 0; i < block->successor_count; i++)
            if (&flow->blocks[block->successors[i]] == header) target->end = block->end;
}

// A successor that other blocks reach too may have run more often than this branch.
static float taken_probability(const Builder *builder, int target_bci) {
    const Frame *frame = builder->frame;
    int64_t here = profile_count(frame, frame->bci), taken = profile_count(frame, target_bci),
            other = profile_count(frame, frame->next_bci);
    if (builder->compilation->gear != GEAR_FULL || here < PRUNING_EVIDENCE || taken + other == 0)
        return ends_in_throw(frame, target_bci)        ? UNLIKELY_PROBABILITY
               : ends_in_throw(frame, frame->next_bci) ? LIKELY_PROBABILITY
                                                       : 0.5F;
    float rarer = MINIMUM((float)MINIMUM(taken, other) / (float)here, 1.0F);
    if (rarer >= 1) return 0.5F;
    return taken < other ? rarer : 1 - rarer;
}

// Whether this is the jump past the body of an `if` that has no `else`, and that body has run every time.
static bool has_never_skipped(const Builder *builder, int target_bci) {
    const Frame *frame = builder->frame;
    int64_t here = profile_count(frame, frame->bci);
    return builder->compilation->gear == GEAR_FULL && here >= PRUNING_EVIDENCE &&
           target_bci > frame->next_bci && profile_count(frame, frame->next_bci) == here &&
           profile_count(frame, target_bci) == here;
}

// A loop's own test stays a branch even if the loop has never ended, so that the loop is known to be counted.
static void assume_branch(Builder *builder, Test test, int unreached_bci) {
    const Frame *frame = builder->frame;
    if (!frame->flow_block->is_loop_header || !leaves_loop(frame, unreached_bci)) {
        assume_unreached(builder, test, &frame->flow->blocks[flow_number(frame, unreached_bci)]);
        return;
    }
    Edge *stays = branch(builder, negated(test), UNLIKELY_PROBABILITY);
    if (builder->block) deoptimize_here(builder, REASON_UNREACHED);
    join(builder, stays, NULL);
}

void parse_branch(Builder *builder, Test test, int target_bci) {
    Frame *frame = builder->frame;
    float probability = taken_probability(builder, target_bci);
    int rare_bci = probability < 0.5F ? target_bci : frame->next_bci;
    bool is_certain = profile_count(frame, rare_bci) == 0 && (probability == 0 || probability == 1);
    if (is_certain && may_prune(builder) && !history_has_failed(frame->body, rare_bci)) {
        Test usual = probability == 1 ? test : negated(test);
        Outcome outcome = simplify_test(builder, &usual);
        // As on a path of an inlined predicate that only its other callers have taken.
        if (outcome == NEVER) return deoptimize_here(builder, REASON_UNREACHED);
        if (outcome == MAYBE) assume_branch(builder, usual, rare_bci);
        jump_to(builder, probability == 1 ? target_bci : frame->next_bci);
        return;
    }
    // No count shows that this jump was taken. That is trusted in the library's plumbing, whose tests for
    // absent parts would otherwise split every loop that it is inlined into.
    if (frame->body->method->hints & HINT_FORCE_INLINE && has_never_skipped(builder, target_bci) &&
        may_prune(builder) && !frame->flow_block->is_loop_header && simplify_test(builder, &test) == MAYBE) {
        if (check(builder, negated(test), REASON_UNREACHED)) jump_to(builder, frame->next_bci);
        return;
    }
    // The exit of a loop is rare for each iteration, but runs as often as the loop is entered.
    if (builder->compilation->gear == GEAR_FULL && profile_count(frame, rare_bci) > 0 &&
        leaves_loop(frame, rare_bci))
        probability = MINIMUM(MAXIMUM(probability, 2 * COLD_PROBABILITY), 1 - 2 * COLD_PROBABILITY);
    Edge *not_taken = branch(builder, test, probability);
    jump_to(builder, target_bci);
    if (join(builder, not_taken, NULL)) jump_to(builder, frame->next_bci);
}

bool take_following_branch(Frame *frame, Instruction *following) {
    const uint8_t *code = frame->body->bytecode.code;
    if (frame->next_bci >= frame->flow_block->end || code[frame->next_bci] < OP_ifeq ||
        code[frame->next_bci] > OP_ifle)
        return false;
    *following = instruction_decode(code, frame->next_bci);
    frame->next_bci += following->length;
    return true;
}

static void start_flow_block(Frame *frame, const FlowBlock *block) {
    frame->flow_block = block;
    frame->live_locals = NULL;
    frame->bci = block->start;
    frame->is_protected = block->handler_count > 0 || frame->body->method->access & ACC_SYNCHRONIZED ||
                          (frame->caller && frame->caller->is_protected);
}

static void set_frequency(Builder *builder, const FlowBlock *flow_block) {
    const Frame *frame = builder->frame;
    Block *block = builder->block;
    int64_t entries = profile_count(frame, 0), count = profile_count(frame, flow_block->start);
    if (builder->compilation->gear == GEAR_FULL && entries >= 0 && count > 0) {
        block->frequency = frame->frequency * (float)count / (float)MAXIMUM(entries, 1);
        block->is_cold &= !is_long_loop(block);
    } else if (flow_block->is_loop_header) {
        block->frequency *= UNPROFILED_TRIP_COUNT;
    }
}

static void parse_flow_block(Builder *builder, const FlowBlock *block, Target *target) {
    Frame *frame = builder->frame;
    start_flow_block(frame, block);
    frame->top = target->edges->count;
    join(builder, target->edges, frame->slots);
    target->is_parsed = true;
    if (block->is_loop_header) {
        if (builder->compilation->gear == GEAR_FULL) measure_loop(frame, block, target);
        uint64_t *stored = ARENA_NEW(builder->arena, uint64_t, frame->flow->live_words + 1);
        begin_loop(builder, target, stored, flow_stored_in_loop(builder->arena, frame->flow, block, stored));
        poll(builder, NODE_LOOP_POLL);
    }
    set_frequency(builder, block);
    count_block(builder, (int)(block - frame->flow->blocks));
    for (frame->next_bci = block->start; builder->block && frame->next_bci < block->end;) {
        if (builder->graph->node_count > NODE_LIMIT || builder->numbering.last_epoch > EPOCH_LIMIT)
            compilation_fail(builder->compilation, "too large");
        compilation_poll(builder->compilation);
        frame->bci = frame->next_bci;
        Instruction instruction = instruction_decode(frame->body->bytecode.code, frame->bci);
        frame->next_bci += instruction.length;
        frame->top_before = frame->top;
        frame->state_before = NULL;
        builder->block->is_protected |= frame->is_protected;
        if (stress_strikes(STRESS_DEOPT, STRESS_DEOPTIMIZATION_PERIOD))
            deoptimize_here(builder, REASON_STRESS);
        else
            parse_instruction(builder, instruction);
    }
    jump_to(builder, block->end);
    dispatch_exceptions(builder);
}

static void parse_flow_blocks(Builder *builder) {
    Frame *frame = builder->frame;
    const Flow *flow = frame->flow;
    // A second round is needed only where a loop's header is first reached from behind.
    for (bool progress = true; progress;) {
        progress = false;
        for (uint32_t i = 0; i < flow->order_count; i++) {
            Target *target = &frame->targets[flow->order[i]];
            if (!target->edges || target->is_parsed) continue;
            parse_flow_block(builder, &flow->blocks[flow->order[i]], target);
            progress = flow->order_count > 1;
        }
    }
}

// A debugger may look at any local that has a value.
static void keep_locals_alive(Arena *arena, const MethodBody *body, Flow *flow) {
    SlotKinds *found = slot_kinds_of_body(arena, body);
    uint8_t *kinds = ARENA_NEW(arena, uint8_t, body->frame_size / sizeof(Value));
    for (uint32_t i = 0; i < flow->order_count; i++) {
        FlowBlock *block = &flow->blocks[flow->order[i]];
        slot_kinds_at(found, block->start, kinds);
        for (size_t local = 0; local < body->bytecode.max_locals; local++)
            if (kinds[local] != KIND_NONE) bit_set(block->live, local);
    }
}

static void open_frame(Builder *builder, Frame *frame, MethodBody *body, int entry_bci) {
    Compilation *compilation = builder->compilation;
    Frame *caller = builder->frame;
    Scope *scope = ARENA_NEW(builder->graph->arena, Scope, 1);
    *scope = (Scope){.body = body, .index = (uint16_t)builder->graph->scopes.count};
    if (caller) {
        scope->caller = caller->scope;
        scope->caller_bci = (uint16_t)caller->bci;
    }
    VECTOR_PUSH(builder->graph->arena, &builder->graph->scopes, scope);
    const Bytecode *bytecode = &body->bytecode;
    Flow *flow = flow_build(builder->arena, bytecode, entry_bci);
    flow_find_liveness(builder->arena, flow);
    if (options.is_debuggable) keep_locals_alive(builder->arena, body, flow);
    *frame = (Frame){
        .caller = caller,
        .caller_state = caller ? state_at(builder, caller->bci, RESUME_AFTER_CALL) : NULL,
        .scope = scope,
        .body = body,
        .holder = body->method->holder,
        .flow = flow,
        .targets = ARENA_NEW(builder->arena, Target, flow->block_count),
        .entry = builder->block,
        .frequency = builder->block->frequency,
        .inlining_depth = caller ? caller->inlining_depth + !(body->method->hints & HINT_FORCE_INLINE) : 0,
        .slots = ARENA_NEW(builder->arena, Node *, bytecode->max_locals + bytecode->max_stack + 1),
        .top = bytecode->max_locals,
        .earlier_raw_accesses = builder->raw_accesses,
        .interpreted_size = body->frame_size + (caller ? caller->interpreted_size : 0),
    };
    if (frame->interpreted_size > FRAME_SIZE_LIMIT) compilation_fail(compilation, "frame too large");
    for (uint32_t i = 0; flow->loops && i < flow->block_count; i++)
        frame->has_irreducible_loop |= flow->blocks[i].is_irreducible;
    if (compilation->is_profiling)
        frame->profile = history_blocks(body, flow->block_count);
    else if (body->history)
        frame->profile = body->history->blocks;
    start_flow_block(frame, &flow->blocks[flow->block_at[entry_bci]]);
    compilation->bytecode_count += bytecode->length;
    builder->frame = frame;
}

void parse_method(Builder *builder, MethodBody *body, Node *const *arguments, Edge **returns) {
    Frame frame;
    open_frame(builder, &frame, body, 0);
    frame.returns = returns;
    const Method *method = body->method;
    for (int slot = 0; slot < method->argument_slots; slot++) frame.slots[slot] = arguments[slot];
    if (!frame.caller) poll(builder, 0);
    if (method->access & ACC_SYNCHRONIZED) {
        frame.lock = method_is_static(method) ? object_constant(builder, frame.holder->mirror) : arguments[0];
        append(builder, IR_LOCK, KIND_VOID, frame.lock, NULL)->state = state_at(builder, 0, RESUME_BEFORE);
    }
    if (options.is_debuggable && !frame.caller) poll_for_debugger(builder);
    jump_to(builder, 0);
    parse_flow_blocks(builder);
    builder->frame = frame.caller;
}

// Floating-point arguments arrive as bits, and are converted once all arguments have been taken.
static void take_parameters(Builder *builder, const Kind *kinds, Node **values, int count) {
    for (int slot = 0; slot < count; slot++) {
        Kind kind = kinds[slot];
        if (kind == KIND_NONE) continue;
        Kind carrier = kind == KIND_FLOAT ? KIND_INT : kind == KIND_DOUBLE ? KIND_LONG : kind_on_stack(kind);
        values[slot] = append(builder, IR_PARAMETER, carrier, NULL, NULL);
        values[slot]->number = slot;
    }
    for (int slot = 0; slot < count; slot++)
        if (kind_is_floating(kinds[slot]))
            values[slot] = unary(builder, IR_REINTERPRET, kinds[slot], values[slot]);
}

static void parse_from_entry(Builder *builder, MethodBody *body) {
    const Method *method = body->method;
    int count = method->argument_slots, slot = 0;
    Kind *kinds = ARENA_NEW(builder->arena, Kind, count);
    Class **types = ARENA_NEW(builder->arena, Class *, count);
    if (!method_is_static(method)) {
        kinds[slot] = KIND_REFERENCE;
        types[slot++] = class_is_interface(method->holder) ? NULL : method->holder;
    }
    for (Text type = {0}; descriptor_next_parameter(method_descriptor(method), &type);
         slot += kind_info[kinds[slot]].slots) {
        kinds[slot] = descriptor_kind(type);
        if (kinds[slot] == KIND_REFERENCE)
            types[slot] = query_declared_class(builder->compilation, method->holder, type);
    }
    Node **arguments = ARENA_NEW(builder->arena, Node *, count);
    take_parameters(builder, kinds, arguments, count);
    for (slot = 0; slot < count; slot++)
        if (kinds[slot] == KIND_REFERENCE) arguments[slot]->declared = types[slot];
    if (!method_is_static(method)) arguments[0]->flags |= NODE_NON_NULL;
    parse_method(builder, body, arguments, NULL);
}

// A live local has the kind of any load that reaches it.
static Kind kind_of_live_local(Builder *builder, const Frame *frame, int local) {
    const Flow *flow = frame->flow;
    uint64_t *seen = ARENA_NEW(builder->arena, uint64_t, bit_words(flow->block_count));
    VECTOR(int) work = {0};
    VECTOR_PUSH(builder->arena, &work, flow_number(frame, frame->bci));
    while (work.count > 0) {
        int number = work.items[--work.count];
        const FlowBlock *block = &flow->blocks[number];
        if (bit_test(seen, (size_t)number) || !bit_test(block->live, (size_t)local)) continue;
        bit_set(seen, (size_t)number);
        bool is_overwritten = false;
        for (int bci = block->start; bci < block->end && !is_overwritten;) {
            Instruction instruction = instruction_decode(flow->bytecode->code, bci);
            const OpcodeInfo *info = &opcode_info[instruction.opcode];
            if (info->flags & OPCODE_LOADS && instruction.operand == local)
                return instruction.opcode == OP_aload  ? KIND_REFERENCE
                       : instruction.opcode == OP_iinc ? KIND_INT
                                                       : kind_by_letter[(uint8_t)info->pushes[0]];
            is_overwritten = info->flags & OPCODE_STORES && instruction.operand == local;
            bci += instruction.length;
        }
        for (int i = 0; i < block->handler_count; i++)
            VECTOR_PUSH(builder->arena, &work,
                        flow_number(frame, bytecode_handler(flow->bytecode, block->handlers[i]).target));
        for (int i = 0; i < block->successor_count && !is_overwritten; i++)
            VECTOR_PUSH(builder->arena, &work, block->successors[i]);
    }
    return KIND_NONE;
}

static void take_kinds_of_all_locals(Arena *arena, const MethodBody *body, int bci, Kind *kinds) {
    uint8_t *present = ARENA_NEW(arena, uint8_t, body->frame_size / sizeof(Value));
    slot_kinds_at(slot_kinds_of_body(arena, body), bci, present);
    for (size_t local = 0; local < body->bytecode.max_locals; local++) kinds[local] = present[local];
}

// On-stack replacement is a call whose arguments are the interpreter's locals, and then its locked object.
static void parse_from_loop(Builder *builder, MethodBody *body, int bci) {
    Frame frame;
    open_frame(builder, &frame, body, bci);
    int count = body->bytecode.max_locals;
    Kind *kinds = ARENA_NEW(builder->arena, Kind, count + 1);
    for (int local = 0; local < count; local++) kinds[local] = kind_of_live_local(builder, &frame, local);
    if (options.is_debuggable) take_kinds_of_all_locals(builder->arena, body, bci, kinds);
    if (body->method->access & ACC_SYNCHRONIZED) kinds[count] = KIND_REFERENCE;
    take_parameters(builder, kinds, frame.slots, count + 1);
    frame.lock = frame.slots[count];
    jump_to(builder, bci);
    parse_flow_blocks(builder);
    builder->frame = NULL;
}

void build_graph(Compilation *compilation) {
    Builder builder = start_builder(compilation);
    start_graph(&builder);
    if (compilation->entry_bci == ORDINARY_ENTRY)
        parse_from_entry(&builder, compilation->body);
    else
        parse_from_loop(&builder, compilation->body, compilation->entry_bci);
}
