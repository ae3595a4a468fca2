// Frame states, guards and exceptions.
//
// Handlers are compiled only once one of them has run. Until then an exception in a protected range
// deoptimizes the frame, which keeps most try blocks and synchronized methods free of any cost.
#include "jit/front/builder.h"

#include "base/options.h"

static bool frame_is_protected(const Frame *frame) {
    return frame->lock || frame->flow_block->handler_count > 0;
}

// The innermost frame, from this one outwards, that must see an exception.
static Frame *protecting_frame(Frame *frame) {
    while (frame && !frame_is_protected(frame)) frame = frame->caller;
    return frame;
}

static bool handlers_are_compiled(const Frame *frame) {
    const MethodHistory *history = frame ? frame->body->history : NULL;
    return history && history->has_caught && !options.is_debuggable;
}

static State *new_state(Builder *builder, const Frame *frame, int bci, Resume resume, uint32_t count) {
    State *state = arena_allocate_raw(builder->graph->arena, sizeof *state + count * sizeof(Node *));
    *state = (State){.scope = frame->scope, .bci = (uint16_t)bci, .resume = resume, .count = count};
    return state;
}

static State *capture(Builder *builder, int bci, Resume resume, uint32_t top, const uint64_t *live) {
    Frame *frame = builder->frame;
    State *state = new_state(builder, frame, bci, resume, 1 + top);
    state->caller = frame->caller_state;
    state->is_protected = frame->is_protected;
    state->values[0] = frame->lock;
    uint32_t local_count = frame->body->bytecode.max_locals;
    for (uint32_t slot = 0; slot < top; slot++)
        state->values[1 + slot] =
            slot >= local_count || bit_test(live, slot) || options.is_debuggable ? frame->slots[slot] : NULL;
    return state;
}

// This covers the next instruction too, where that is asked for.
static const uint64_t *live_before_instruction(Builder *builder) {
    Frame *frame = builder->frame;
    if (!frame->live_locals)
        frame->live_locals = flow_live_in_block(builder->arena, frame->flow, frame->flow_block);
    return frame->live_locals + (size_t)(frame->bci - frame->flow_block->start) * frame->flow->live_words;
}

State *state_at(Builder *builder, int bci, Resume resume) {
    return capture(builder, bci, resume, builder->frame->top, live_before_instruction(builder));
}

// An instruction pushes only after its last check, so what it popped is still there.
State *state_before(Builder *builder) {
    Frame *frame = builder->frame;
    if (!frame->state_before)
        frame->state_before =
            capture(builder, frame->bci, RESUME_BEFORE, frame->top_before, live_before_instruction(builder));
    return frame->state_before;
}

State *position(Builder *builder, Resume resume) {
    return new_state(builder, builder->frame, builder->frame->bci, resume, 0);
}

// For an exception: the whole frame only if a handler or a debugger may need it.
static State *state_for_throwing(Builder *builder) {
    return protecting_frame(builder->frame) || options.is_debuggable ? state_before(builder)
                                                                     : position(builder, RESUME_NEVER);
}

bool may_speculate(const Builder *builder) {
    return builder->compilation->is_speculating &&
           !history_has_failed(builder->frame->body, builder->frame->bci);
}

static Node *append_failure(Builder *builder, Reason reason, Node *first, Node *second, State *state) {
    Node *failure = append(builder, IR_FAIL, KIND_VOID, first, second);
    failure->number = reason;
    failure->state = state;
    return failure;
}

static void stop(Builder *builder) { end_block(builder, node_new(builder->graph, IR_STOP, KIND_VOID, 0), 0); }

void deoptimize_here(Builder *builder, Reason reason) {
    append_failure(builder, reason, NULL, NULL, state_before(builder));
    stop(builder);
}

static void add_thrown(Builder *builder, Frame *catcher, Node *exception) {
    uint32_t local_count = catcher->body->bytecode.max_locals;
    Edge *edge = leave(builder, catcher->slots, local_count + 1);
    edge->values[local_count] = exception;
    edge->next = catcher->thrown;
    catcher->thrown = edge;
}

void route_exceptions(Builder *builder, Node *call) {
    Frame *catcher = protecting_frame(builder->frame);
    if (!handlers_are_compiled(catcher)) return;
    call->flags |= NODE_HAS_HANDLER;
    float frequency = builder->block->frequency;
    Edge **edges = fork_block(builder, node_new(builder->graph, IR_TRY, KIND_VOID, 0), 2);
    edges[0]->block->frequency = frequency;
    edges[1]->block->frequency = frequency * UNLIKELY_PROBABILITY;
    edges[1]->block->is_cold = true;
    join(builder, edges[1], NULL);
    Node *exception = append(builder, IR_CATCH, KIND_REFERENCE, NULL, NULL);
    exception->flags |= NODE_NON_NULL;
    exception->declared = known_classes[KNOWN_Throwable];
    add_thrown(builder, catcher, exception);
    join(builder, edges[0], NULL);
}

// NULL if it is not resolved yet.
static Class *caught_class(Builder *builder, ExceptionHandler handler) {
    return handler.catch_type
               ? query_pool(builder->compilation, body_pool(builder->frame->body), handler.catch_type)
               : known_classes[KNOWN_Object];
}

static bool starts_by_dropping_its_operand(Builder *builder, int bci) {
    const Flow *flow = builder->frame->flow;
    Instruction first = instruction_decode(flow->bytecode->code, bci);
    if (first.opcode != OP_astore) return first.opcode == OP_pop;
    const FlowBlock *block = &flow->blocks[flow->block_at[bci]];
    const uint64_t *live = bci + first.length < block->end ? flow_live_in_block(builder->arena, flow, block) +
                                                                 (size_t)first.length * flow->live_words
                                                           : flow->blocks[flow->block_at[block->end]].live;
    return !bit_test(live, (size_t)first.operand);
}

// Where this method catches the exception of a failed check, if it never looks at it there; otherwise -1.
static int find_indifferent_handler(Builder *builder, Reason reason) {
    static const uint8_t exceptions[] = {[REASON_NULL_POINTER] = KNOWN_NullPointerException,
                                         [REASON_INDEX] = KNOWN_ArrayIndexOutOfBoundsException,
                                         [REASON_DIVISION] = KNOWN_ArithmeticException,
                                         [REASON_CLASS_CAST] = KNOWN_ClassCastException,
                                         [REASON_ARRAY_STORE] = KNOWN_ArrayStoreException};
    const Frame *frame = builder->frame;
    const Class *thrown = known_classes[exceptions[reason]];
    for (int i = 0; thrown && i < frame->flow_block->handler_count; i++) {
        ExceptionHandler handler = bytecode_handler(&frame->body->bytecode, frame->flow_block->handlers[i]);
        const Class *type = caught_class(builder, handler);
        if (!type) break;
        if (class_is_subtype(thrown, type))
            return starts_by_dropping_its_operand(builder, handler.target) ? handler.target : -1;
    }
    return -1;
}

// The operand stack must be left as it is, for the path that goes on.
static void enter_handler_without_exception(Builder *builder, int bci) {
    Frame *frame = builder->frame;
    uint32_t top = frame->top, bottom = frame->body->bytecode.max_locals;
    Node *covered = frame->slots[bottom];
    frame->top = bottom;
    push(frame, builder->null);
    jump_to(builder, bci);
    frame->slots[bottom] = covered;
    frame->top = top;
}

// An exception that is known to happen, and to be caught nearby, is a branch to the stub that makes it.
static bool check_with_handler(Builder *builder, Test test, Reason reason) {
    Edge *holds = branch(builder, negated(test), UNLIKELY_PROBABILITY);
    int handler = find_indifferent_handler(builder, reason);
    if (builder->block && handler >= 0) enter_handler_without_exception(builder, handler);
    if (builder->block) {
        route_exceptions(builder,
                         append_failure(builder, reason, test.left, test.right, state_before(builder)));
        stop(builder);
    }
    return join(builder, holds, NULL);
}

Node *append_guard(Builder *builder, Test test, Reason reason, State *state) {
    Node *guard = test_node(builder, IR_GUARD, KIND_VOID, test, 2);
    guard->number = reason;
    guard->state = state;
    append_node(builder, guard);
    learn(builder, builder->block, test);
    return guard;
}

bool check(Builder *builder, Test test, Reason reason) {
    Test simple = test;
    Outcome outcome = simplify_test(builder, &simple);
    if (outcome == ALWAYS_HOLDS) return true;
    Frame *frame = builder->frame;
    bool throws = reason < REASON_THROW, has_failed = history_has_failed(frame->body, frame->bci);
    if (throws && has_failed && handlers_are_compiled(protecting_frame(frame)))
        return check_with_handler(builder, test, reason);
    State *state = throws ? state_for_throwing(builder) : state_before(builder);
    if (outcome == NEVER) {
        append_failure(builder, reason, test.left, test.right, state);
        stop(builder);
        return false;
    }
    append_guard(builder, simple, reason, state)->flags |= has_failed ? NODE_EXPLICIT : 0;
    return true;
}

void assume_unreached(Builder *builder, Test test, const FlowBlock *unreached) {
    // Resuming there needs fewer values, but a failure at a loop's header would say that the loop is at
    // fault.
    append_guard(builder, test, REASON_UNREACHED,
                 unreached->is_loop_header ? state_before(builder)
                                           : capture(builder, unreached->start, RESUME_BEFORE,
                                                     builder->frame->top, unreached->live));
}

static void throw_from(Builder *builder, Frame *frame, Node *exception, State *state) {
    Frame *catcher = protecting_frame(frame);
    if (handlers_are_compiled(catcher)) {
        add_thrown(builder, catcher, exception);
        return;
    }
    append_failure(builder, REASON_THROW, exception, NULL,
                   catcher || options.is_debuggable ? state : position(builder, RESUME_NEVER));
    stop(builder);
}

void throw_value(Builder *builder, Node *exception) {
    if (check_not_null(builder, exception))
        throw_from(builder, builder->frame, exception, state_for_throwing(builder));
}

// The interpreter can resolve a catch type. Any instruction of the flow block has the same handlers.
static void rethrow_in_interpreter(Builder *builder, Node *exception) {
    Frame *frame = builder->frame;
    frame->top = frame->body->bytecode.max_locals;
    State *state = state_at(builder, frame->bci, RESUME_BEFORE);
    append_failure(builder, REASON_THROW, exception, NULL, state);
    stop(builder);
}

static void clear_locals_that_no_handler_needs(Frame *frame) {
    const Bytecode *bytecode = &frame->body->bytecode;
    for (uint32_t local = 0; local < bytecode->max_locals; local++) {
        bool is_needed = false;
        for (int i = 0; i < frame->flow_block->handler_count; i++) {
            int target = bytecode_handler(bytecode, frame->flow_block->handlers[i]).target;
            is_needed |= bit_test(frame->flow->blocks[frame->flow->block_at[target]].live, local);
        }
        if (!is_needed)
            for (Edge *edge = frame->thrown; edge; edge = edge->next) edge->values[local] = NULL;
    }
}

void dispatch_exceptions(Builder *builder) {
    Frame *frame = builder->frame;
    if (!frame->thrown) return;
    clear_locals_that_no_handler_needs(frame);
    join(builder, frame->thrown, frame->slots);
    frame->thrown = NULL;
    const Bytecode *bytecode = &frame->body->bytecode;
    frame->top = bytecode->max_locals + 1U;
    Node *exception = frame->slots[bytecode->max_locals];
    for (int i = 0; i < frame->flow_block->handler_count; i++) {
        ExceptionHandler handler = bytecode_handler(bytecode, frame->flow_block->handlers[i]);
        Class *type = caught_class(builder, handler);
        if (!type) {
            rethrow_in_interpreter(builder, exception);
            return;
        }
        learn(builder, builder->block, test_of(IS_NOT_EQUAL, exception, builder->null));
        Edge *other = branch(builder, test_of(IS_INSTANCE, exception, pointer_constant(builder, type)), 0.5F);
        jump_to(builder, handler.target);
        if (!join(builder, other, NULL)) return;
    }
    unlock_method(builder);
    throw_from(builder, frame->caller, exception, frame->caller_state);
}
