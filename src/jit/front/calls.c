// Calls: finding the one method that a call can reach, or the few that it does, and calling or inlining them.
#include "jit/front/builder.h"

#include "loader/resolve.h"
#include "runtime/linking.h"
#include "runtime/native_caller.h"

// A class is worth a test of its own from this share on, of the calls that earlier tests leave.
#define TESTED_SHARE 0.18F
// The same where the method is not inlined, so that the test only saves the search of an interface table.
#define DOMINANT_SHARE 0.6F

static void call_known(Builder *builder, Call *call);

static void call_indirectly(Builder *builder, Call *call, Node *target) {
    int count = 1;
    for (int slot = 0; slot < call->slot_count; slot++) count += call->arguments[slot] != NULL;
    Node *node = node_new(builder->graph, IR_CALL, kind_on_stack(call->result), count);
    Node **input = node->inputs;
    *input++ = target;
    for (int slot = 0; slot < call->slot_count; slot++)
        if (call->arguments[slot]) *input++ = call->arguments[slot];
    if (node->kind != call->result) node->access = call->result;
    node->method = call->method;
    node->state = state_at(builder, builder->frame->bci, RESUME_AFTER_CALL);
    append_node(builder, node);
    route_exceptions(builder, node);
    leave_to(builder, &call->results, node->kind == KIND_VOID ? NULL : node);
}

Node *call_leaf(Builder *builder, Leaf leaf, Node *const *arguments) {
    static const struct {
        uint8_t result, argument_count, effect;
    } leaves[] = {
#define AS_ROW(name, result, arguments, effect) {KIND_##result, arguments, effect},
        LEAVES(AS_ROW)
#undef AS_ROW
    };
    Node *node = node_new(builder->graph, IR_CALL_LEAF, leaves[leaf].result, leaves[leaf].argument_count);
    node->number = leaf;
    builder->raw_accesses += leaf_may_fault(leaf);
    for (int i = 0; i < node->input_count; arguments++)
        if (*arguments) node->inputs[i++] = *arguments;
    LeafEffect effect = leaves[leaf].effect;
    node->alias = effect == WRITES_FIELDS   ? ALIAS_ANY
                  : effect == WRITES_ARRAYS ? ALIAS_ARRAYS
                                            : ALIAS_IMMUTABLE;
    if (effect == TOUCHES_NOTHING) return number_value(builder, node);
    if (effect != READS_ARRAYS) node->flags |= NODE_EFFECT;
    append_node(builder, node);
    return node;
}

// How a call picks its method from the receiver's class.
typedef struct {
    int32_t vtable_index;
    const Selector *selector; // instead
} Selection;

static Method *select_in(Class *type, Selection selection) {
    if (!type || class_is_interface(type) || type->state == CLASS_LOADED) return NULL;
    if (selection.selector) return try_select_interface_method(type, selection.selector);
    return (uint32_t)selection.vtable_index < type->vtable_length
               ? dispatch_virtual(type, selection.vtable_index)
               : NULL;
}

static void call_selected(Builder *builder, Call *call, Method *target) {
    Method *declared = call->method;
    call->method = target;
    call_known(builder, call);
    call->method = declared;
}

static ReceiverProfile *receiver_profile(Builder *builder) {
    const Frame *frame = builder->frame;
    if (!frame->profile) return NULL;
    return history_receivers(frame->body, &frame->profile[frame->flow_block - frame->flow->blocks],
                             frame->bci, builder->compilation->is_profiling);
}

static bool is_worth_a_test(Builder *builder, const Call *call, Method *target, float share) {
    Call direct = *call;
    direct.method = target;
    direct.share = share;
    return is_intrinsic(target) || judge_inlining(builder, &direct).inlines;
}

static Node *load_virtual_method(Builder *builder, Node *type, int32_t vtable_index) {
    return load_immutable(builder, KIND_INT, type,
                          offsetof(Class, vtable) + (size_t)vtable_index * sizeof(uint32_t));
}

typedef struct {
    Class *type; // NULL if several classes select the method
    Method *target;
    float count;
} Guess;

typedef struct {
    Guess items[RECEIVER_ROWS]; // the likeliest first
    int count;
    float total; // of all calls, guessed or not
} Guesses;

static void add_guess(Guesses *guesses, Guess guess, bool may_share) {
    int place = 0;
    while (place < guesses->count && !(may_share && guesses->items[place].target == guess.target)) place++;
    if (place == guesses->count)
        guesses->count++;
    else
        guess = (Guess){NULL, guess.target, guess.count + guesses->items[place].count};
    for (; place > 0 && guesses->items[place - 1].count < guess.count; place--)
        guesses->items[place] = guesses->items[place - 1];
    guesses->items[place] = guess;
}

static Guesses guess_targets(Builder *builder, ReceiverProfile profile, Selection selection,
                             const Class *bound) {
    Guesses guesses = {.total = (float)profile.other_count};
    for (int i = 0; i < RECEIVER_ROWS; i++) {
        Class *type = widen_pointer(profile.rows[i].type);
        // The profile also counts the method's other callers, whose classes may be impossible here.
        if (!type || profile.rows[i].count == 0 || !class_is_subtype(type, bound)) continue;
        Guess guess = {type, query_guess(builder->compilation, type) ? select_in(type, selection) : NULL,
                       (float)profile.rows[i].count};
        guesses.total += guess.count;
        if (guess.target) add_guess(&guesses, guess, !selection.selector);
    }
    return guesses;
}

static Test test_for_guess(Builder *builder, Node *receiver, Guess guess, Selection selection) {
    Node *type = load_class(builder, receiver);
    return guess.type ? test_of(IS_EQUAL, type, pointer_constant(builder, guess.type))
                      : test_of(IS_EQUAL, load_virtual_method(builder, type, selection.vtable_index),
                                pointer_constant(builder, guess.target));
}

// Leaves control where the receiver is none of those that were tested for.
static void call_guessed_targets(Builder *builder, Call *call, Selection selection, Guesses guesses) {
    float left = guesses.total;
    for (int i = 0; i < guesses.count && builder->block; i++) {
        Guess guess = guesses.items[i];
        float share = guess.count / left;
        if (share < TESTED_SHARE) return;
        bool is_last = share >= 1 && may_speculate(builder);
        if (!is_last && !(selection.selector && share >= DOMINANT_SHARE) &&
            !is_worth_a_test(builder, call, guess.target, share))
            continue;
        Test test = test_for_guess(builder, call->arguments[0], guess, selection);
        Edge *other = NULL;
        if (is_last)
            check(builder, test, REASON_RECEIVER);
        else
            other = branch(builder, test, share);
        if (builder->block) call_selected(builder, call, guess.target);
        join(builder, other, NULL);
        left -= guess.count;
    }
}

static void dispatch(Builder *builder, Call *call, Selection selection) {
    report_inlining(builder, call->method, (Verdict){false, "virtual call"});
    Node *type = load_class(builder, call->arguments[0]), *target;
    if (selection.selector) {
        target =
            append(builder, IR_FIND_METHOD, KIND_INT, type, pointer_constant(builder, selection.selector));
        target->state = state_before(builder);
    } else {
        target = load_virtual_method(builder, type, selection.vtable_index);
    }
    call_indirectly(builder, call, target);
}

// While one class stands for all that implement an interface, a cheap test makes the call a virtual one.
static bool narrow_to_implementor(Builder *builder, Call *call, const Selector *selector, ObjectType *known) {
    Class *implementor = selector->named_type->implementor;
    if (!implementor || class_is_interface(implementor) || implementor->realm->is_doomed ||
        history_has_failed(builder->frame->body, builder->frame->bci))
        return true;
    const Method *target = select_in(implementor, (Selection){.selector = selector});
    if (!target || target->is_overridden || target->access & ACC_ABSTRACT ||
        (class_is_interface(target->holder) && implementor->has_subclass) ||
        !query_guess(builder->compilation, implementor))
        return true;
    *known = (ObjectType){implementor, false};
    return check(builder, test_of(IS_INSTANCE, call->arguments[0], pointer_constant(builder, implementor)),
                 REASON_RECEIVER);
}

static void call_virtually(Builder *builder, Call *call, Selection selection) {
    Compilation *compilation = builder->compilation;
    Class *named = selection.selector ? selection.selector->named_type : call->method->holder;
    ObjectType known = type_of(builder, call->arguments[0]);
    if (!known.type || !class_is_subtype(known.type, named)) known = (ObjectType){named, false};
    if (class_is_interface(known.type) && selection.selector &&
        !narrow_to_implementor(builder, call, selection.selector, &known))
        return;
    Method *target = select_in(known.type, selection);
    if (target && (known.is_exact || query_is_leaf_method(compilation, target) ||
                   query_is_leaf_class(compilation, known.type))) {
        call_selected(builder, call, target);
        return;
    }
    ReceiverProfile *profile = receiver_profile(builder);
    if (compilation->is_profiling)
        append(builder, IR_PROFILE_CLASS, KIND_VOID, load_class(builder, call->arguments[0]), NULL)->number =
            narrow_pointer(profile);
    else if (profile && compilation->gear == GEAR_FULL)
        call_guessed_targets(builder, call, selection,
                             guess_targets(builder, *profile, selection, known.type));
    if (builder->block) dispatch(builder, call, selection);
}

static void call_native(Builder *builder, Call *call) {
    Node *entries = load_immutable(builder, KIND_INT, call->arguments[call->slot_count - 1],
                                   OFFSET_OF(NativeEntryPoint, downcallStubAddress));
    bool gives_int = kind_on_stack(call->result) == KIND_INT;
    Call rough = *call;
    rough.results = NULL;
    rough.result = gives_int ? KIND_LONG : call->result;
    call_indirectly(
        builder, &rough,
        binary(builder, IR_ADD, entries, int_constant(builder, offsetof(DowncallEntries, rough))));
    Node *result = join_value(builder, rough.results);
    if (builder->block)
        leave_to(builder, &call->results, gives_int ? unary(builder, IR_CONVERT, KIND_INT, result) : result);
}

// A method-handle primitive whose handle or member is a constant is an ordinary call. False if it is not.
static bool call_through_linker(Builder *builder, Call *call) {
    Linker linker = call->method->linker;
    if (linker == LINKER_TO_NATIVE) {
        call_native(builder, call);
        return true;
    }
    const Object *object =
        node_object(call->arguments[linker == LINKER_INVOKE_BASIC ? 0 : call->slot_count - 1]);
    if (!object) return false;
    if (!class_is_subtype(
            object_class(object),
            known_classes[linker == LINKER_INVOKE_BASIC ? KNOWN_MethodHandle : KNOWN_MemberName]))
        return false;
    Method *target =
        linker == LINKER_INVOKE_BASIC ? method_handle_method(object) : member_name_method(object);
    int slot_count = call->slot_count - (linker != LINKER_INVOKE_BASIC);
    if (!target || target->argument_slots != slot_count ||
        kind_on_stack(target->result_kind) != kind_on_stack(call->result))
        return false;
    int32_t index = linker == LINKER_INVOKE_BASIC ? 0 : KNOWN_FIELD(int32_t, object, MemberName, vmIndex);
    lease_class(builder->compilation, linker == LINKER_TO_INTERFACE
                                          ? ((Selector *)widen_pointer((uint32_t)index))->named_type
                                          : target->holder);
    call->method = target;
    call->slot_count = slot_count;
    if (linker > LINKER_TO_STATIC && !check_not_null(builder, call->arguments[0])) return true;
    if (linker == LINKER_TO_INTERFACE || (linker == LINKER_TO_VIRTUAL && index >= (int32_t)METASPACE_START))
        call_virtually(builder, call, (Selection){.selector = widen_pointer((uint32_t)index)});
    else if (linker == LINKER_TO_VIRTUAL && index != NO_VTABLE_INDEX)
        call_virtually(builder, call, (Selection){.vtable_index = index});
    else
        call_known(builder, call);
    return true;
}

static Node *load_link(Builder *builder, Node *object, uint32_t offset, Kind kind) {
    return load(builder,
                (Address){.base = object, .offset = (int32_t)offset, .alias = ALIAS_ANY, .kind = kind});
}

// Does what the linker's own code would, so that each such call has a jump of its own for the processor to
// learn.
static bool call_past_linker(Builder *builder, Call *call) {
    Linker linker = call->method->linker;
    if (linker != LINKER_INVOKE_BASIC && linker != LINKER_TO_STATIC && linker != LINKER_TO_SPECIAL)
        return false;
    if (linker == LINKER_TO_SPECIAL && !check_not_null(builder, call->arguments[0])) return true;
    Node *member = call->arguments[call->slot_count - 1];
    if (linker == LINKER_INVOKE_BASIC) {
        Node *form = load_link(builder, call->arguments[0], OFFSET_OF(MethodHandle, form), KIND_REFERENCE);
        member = load_link(builder, form, OFFSET_OF(LambdaForm, vmentry), KIND_REFERENCE);
    }
    Node *name = load_link(builder, member, OFFSET_OF(MemberName, method), KIND_REFERENCE);
    call_indirectly(builder, call,
                    load_link(builder, name, OFFSET_OF(ResolvedMethodName, vmTarget), KIND_INT));
    return true;
}

static void call_known(Builder *builder, Call *call) {
    if (call->method->linker && (call_through_linker(builder, call) || call_past_linker(builder, call)))
        return;
    if (is_intrinsic(call->method) && query_is_as_shipped(builder->compilation, call->method))
        build_intrinsic(builder, call);
    Verdict verdict = builder->block ? judge_inlining(builder, call) : (Verdict){false, "intrinsic"};
    report_inlining(builder, call->method, verdict);
    if (!builder->block) return;
    if (verdict.inlines)
        parse_method(builder, query_body_to_inline(builder->compilation, call->method), call->arguments,
                     &call->results);
    else
        call_indirectly(builder, call, pointer_constant(builder, call->method));
}

static Call take_arguments(Builder *builder, int slot_count) {
    Frame *frame = builder->frame;
    frame->top -= (uint32_t)slot_count;
    Node **arguments = arena_allocate_raw(builder->arena, ((size_t)slot_count + 1) * sizeof(Node *));
    for (int slot = 0; slot < slot_count; slot++) arguments[slot] = frame->slots[frame->top + (uint32_t)slot];
    return (Call){.arguments = arguments, .slot_count = slot_count, .share = 1};
}

// Only a receiver that does not implement the interface needs the selector, which throws.
static void call_specially(Builder *builder, Call *call, const Selector *selector) {
    Node *interface = pointer_constant(builder, selector->named_type);
    Edge *stranger = branch(builder, test_of(IS_INSTANCE, call->arguments[0], interface), 1);
    if (builder->block) call_known(builder, call);
    join(builder, stranger, NULL);
    if (builder->block) dispatch(builder, call, (Selection){.selector = selector});
}

static Edge *call_linked(Builder *builder, const CallLink *link) {
    Call call = take_arguments(builder, link->argument_slots);
    call.method = link->method;
    call.result = link->method->result_kind;
    if (link->appendix) call.arguments[call.slot_count++] = object_constant(builder, link->appendix);
    if (link->dispatch == DISPATCH_STATIC)
        initialize_class(builder, pointer_constant(builder, link->method->holder));
    else if (!check_not_null(builder, call.arguments[0]))
        return NULL;
    if (link->dispatch == DISPATCH_VIRTUAL)
        call_virtually(builder, &call, (Selection){.vtable_index = link->method->vtable_index});
    else if (link->dispatch == DISPATCH_INTERFACE && link->selector->is_special)
        call_specially(builder, &call, link->selector);
    else if (link->dispatch == DISPATCH_INTERFACE)
        call_virtually(builder, &call, (Selection){.selector = link->selector});
    else
        call_known(builder, &call);
    return call.results;
}

// A callee ignores an argument too many, so the appendix is passed whether or not there will be one.
static void add_possible_appendix(Builder *builder, Call *call, Node *link) {
    Node *slot = load_immutable(builder, KIND_INT, link, offsetof(CallLink, appendix));
    slot = select_value(builder, test_of(IS_EQUAL, slot, builder->zero),
                        pointer_constant(builder, boot_loader->object), slot);
    call->arguments[call->slot_count++] = load_immutable(builder, KIND_REFERENCE, slot, 0);
}

static Edge *call_unlinked(Builder *builder, Instruction instruction) {
    Node *link = link_at_run_time(builder);
    if (!link) return NULL;
    const Shape *shape = builder->frame->body->shape;
    MemberReference member = shape_member_reference(shape, instruction.operand);
    bool has_receiver = instruction.opcode != OP_invokestatic && instruction.opcode != OP_invokedynamic;
    Call call = take_arguments(builder, descriptor_parameter_slots(member.descriptor) + has_receiver);
    call.result = kind_on_stack(descriptor_kind(descriptor_result(member.descriptor)));
    if (has_receiver && !check_not_null(builder, call.arguments[0])) return NULL;
    if (instruction.opcode == OP_invokedynamic ||
        text_starts_with(shape_text(shape, member.owner), TEXT("java/lang/invoke/")))
        add_possible_appendix(builder, &call, link);
    Node *target;
    if (has_receiver &&
        (instruction.opcode != OP_invokespecial || class_is_interface(builder->frame->holder))) {
        target = append(builder, IR_FIND_LINKED, KIND_INT, load_class(builder, call.arguments[0]), link);
        target->state = state_before(builder);
    } else {
        target = load_immutable(builder, KIND_INT, link, offsetof(CallLink, method));
        if (!has_receiver)
            initialize_class(builder, load_immutable(builder, KIND_INT, target, offsetof(Method, holder)));
    }
    call_indirectly(builder, &call, target);
    return call.results;
}

// Whether the next instruction branches on the result, and is better parsed for each path apart.
static bool branches_on_constants(const Frame *frame, const Edge *results) {
    if (!results->next || results->count == 0 || frame->next_bci >= frame->flow_block->end) return false;
    int constants = 0, others = 0;
    for (const Edge *edge = results; edge; edge = edge->next)
        node_is_constant(edge->values[0]) ? constants++ : others++;
    Opcode next = frame->body->bytecode.code[frame->next_bci];
    if (next == OP_tableswitch || next == OP_lookupswitch) return others <= 1;
    return constants > 0 &&
           ((next >= OP_ifeq && next <= OP_ifle) || next == OP_ifnull || next == OP_ifnonnull);
}

// An inlined predicate or type switch returns constants, so each of its paths knows where the caller goes
// next.
static void branch_on_each_result(Builder *builder, Edge *results) {
    Frame *frame = builder->frame;
    frame->bci = frame->next_bci;
    Instruction following = instruction_decode(frame->body->bytecode.code, frame->bci);
    frame->next_bci += following.length;
    for (Edge *next; results; results = next) {
        next = results->next;
        results->next = NULL;
        push(frame, join_value(builder, results));
        frame->top_before = frame->top;
        frame->state_before = NULL;
        parse_instruction(builder, following);
    }
}

void parse_call(Builder *builder, Instruction instruction) {
    Frame *frame = builder->frame;
    const CallLink *link = query_call(builder->compilation, frame->body, frame->bci, instruction.operand);
    Edge *results = link ? call_linked(builder, link) : call_unlinked(builder, instruction);
    if (results && branches_on_constants(frame, results)) {
        branch_on_each_result(builder, results);
        return;
    }
    Node *result = join_value(builder, results);
    if (result) push(frame, result);
}
