// Finds which instruction pushed each slot of the operand stack, and follows those back from the null
// operand to spell out its expression. It runs only when somebody asks for the message.
#include "runtime/null_message.h"

#define NO_SOURCE (-1)
#define DETAIL_LIMIT 5 // steps of an access path that are spelt out
#define TRACKED_LOCALS 64

// What is known before an instruction.
typedef struct {
    uint64_t stored_locals; // which no longer need hold their parameter
    int depth;
    int32_t sources[]; // for each slot of the stack, the bci that pushed it
} State;

typedef struct {
    Arena *arena;
    const MethodBody *body;
    State **states; // by bci; NULL where no path has arrived
    bool has_new_state;
} Analysis;

static Instruction instruction_at(const Analysis *analysis, int bci) {
    return instruction_decode(analysis->body->bytecode.code, bci);
}

static MemberReference member_of(const Analysis *analysis, Instruction instruction) {
    return shape_member_reference(analysis->body->shape, instruction.operand);
}

// ---- Sources

typedef struct {
    int pops, pushes; // in slots
} StackEffect;

static int slots_of(const char *values) {
    int slots = 0;
    for (; *values; values++) slots += *values == 'J' || *values == 'D' ? 2 : 1;
    return slots;
}

static int descriptor_slots(Text type) { return kind_info[descriptor_kind(type)].slots; }

static StackEffect stack_effect(const Analysis *analysis, int bci) {
    Instruction instruction = instruction_at(analysis, bci);
    Opcode opcode = instruction.opcode;
    if (opcode_info[opcode].flags & OPCODE_CALLS) {
        Text descriptor = member_of(analysis, instruction).descriptor;
        bool has_receiver = opcode != OP_invokestatic && opcode != OP_invokedynamic;
        return (StackEffect){descriptor_parameter_slots(descriptor) + has_receiver,
                             descriptor_slots(descriptor_result(descriptor))};
    }
    switch (opcode) {
    case OP_getstatic:
    case OP_getfield:
        return (StackEffect){opcode == OP_getfield,
                             descriptor_slots(member_of(analysis, instruction).descriptor)};
    case OP_putstatic:
    case OP_putfield:
        return (StackEffect){
            (opcode == OP_putfield) + descriptor_slots(member_of(analysis, instruction).descriptor), 0};
    case OP_ldc_w: return (StackEffect){0, analysis->body->bytecode.code[bci] == OP_ldc2_w ? 2 : 1};
    case OP_multianewarray: return (StackEffect){instruction.second, 1};
    default: return (StackEffect){slots_of(opcode_info[opcode].pops), slots_of(opcode_info[opcode].pushes)};
    }
}

static size_t state_size(int depth) { return sizeof(State) + (size_t)depth * sizeof(int32_t); }

static void arrive(Analysis *analysis, int bci, const State *state) {
    State *known = analysis->states[bci];
    if (!known) {
        size_t size = state_size(state->depth);
        analysis->states[bci] = memcpy(arena_allocate_raw(analysis->arena, size), state, size);
        analysis->has_new_state = true;
        return;
    }
    known->stored_locals |= state->stored_locals;
    for (int i = 0; i < MINIMUM(known->depth, state->depth); i++)
        if (known->sources[i] != state->sources[i]) known->sources[i] = NO_SOURCE;
}

static void apply(const Analysis *analysis, int bci, State *state) {
    Instruction instruction = instruction_at(analysis, bci);
    const OpcodeInfo *info = &opcode_info[instruction.opcode];
    if (instruction.opcode == OP_checkcast) return;
    StackEffect effect = stack_effect(analysis, bci);
    if (info->flags & OPCODE_STORES)
        for (int local = instruction.operand; local < instruction.operand + effect.pops; local++)
            if (local < TRACKED_LOCALS) bit_set(&state->stored_locals, (size_t)local);
    state->depth -= effect.pops;
    bool rearranges = info->pops[0] == 'a';
    int32_t popped[4];
    if (rearranges) memcpy(popped, state->sources + state->depth, (size_t)effect.pops * sizeof *popped);
    for (int i = 0; i < effect.pushes; i++)
        state->sources[state->depth++] = rearranges ? popped[info->pushes[i] - 'a'] : bci;
}

static void step(Analysis *analysis, int bci, State *state) {
    memcpy(state, analysis->states[bci], state_size(analysis->states[bci]->depth));
    apply(analysis, bci, state);
    Instruction instruction = instruction_at(analysis, bci);
    uint8_t flags = opcode_info[instruction.opcode].flags;
    if (!(flags & OPCODE_STOPS)) arrive(analysis, bci + instruction.length, state);
    if (flags & OPCODE_JUMPS) arrive(analysis, instruction.operand, state);
    if (instruction.opcode == OP_tableswitch || instruction.opcode == OP_lookupswitch)
        for (int i = 0; i < instruction.second; i++)
            arrive(analysis, instruction_switch_case(analysis->body->bytecode.code, bci, i).target, state);
}

// Sweeps forwards until a path arrives at `goal`. In compiled Java the first sweep does.
static void find_sources(Analysis *analysis, int goal) {
    const Bytecode *bytecode = &analysis->body->bytecode;
    analysis->states = ARENA_NEW(analysis->arena, State *, bytecode->length + 1);
    State *state = arena_allocate(analysis->arena, state_size(bytecode->max_stack + 1));
    arrive(analysis, 0, state);
    state->depth = 1;
    state->sources[0] = NO_SOURCE;
    for (size_t i = 0; i < bytecode->handler_count; i++)
        arrive(analysis, bytecode_handler(bytecode, i).target, state);
    while (analysis->has_new_state) {
        analysis->has_new_state = false;
        for (int bci = 0; bci < bytecode->length; bci += instruction_at(analysis, bci).length) {
            if (!analysis->states[bci]) continue;
            if (bci == goal) return;
            step(analysis, bci, state);
        }
    }
}

// ---- Names

// Object and String lose their package; among parameters, so does whatever begins like them.
static const char *shortened(const char *name, bool by_prefix) {
    static const char *const familiar[] = {"java.lang.Object", "java.lang.String"};
    for (size_t i = 0; i < COUNT_OF(familiar); i++)
        if (strncmp(name, familiar[i], strlen(familiar[i]) + !by_prefix) == 0)
            return name + strlen("java.lang.");
    return name;
}

static const char *member_text(const Analysis *analysis, Instruction instruction) {
    MemberReference member = member_of(analysis, instruction);
    const char *owner = name_with_dots(analysis->arena, shape_text(analysis->body->shape, member.owner));
    return arena_format(analysis->arena, "%s.%.*s", shortened(owner, false), TEXT_ARGUMENTS(member.name));
}

static const char *method_text(const Analysis *analysis, Instruction instruction) {
    Arena *arena = analysis->arena;
    Text descriptor = member_of(analysis, instruction).descriptor;
    const char *parameters = "";
    for (Text type = {0}; descriptor_next_parameter(descriptor, &type);)
        parameters = arena_format(arena, "%s%s%s", parameters, *parameters ? ", " : "",
                                  shortened(descriptor_external_name(arena, type), true));
    return arena_format(arena, "%s(%s)", member_text(analysis, instruction), parameters);
}

static const char *local_text(const Analysis *analysis, int load_bci, int local, const State *at_use) {
    const MethodBody *body = analysis->body;
    Text name = bytecode_local(body->shape, &body->bytecode, load_bci, local).name;
    if (name.bytes) return arena_copy_text(analysis->arena, name);
    if (local < TRACKED_LOCALS && !bit_test(&at_use->stored_locals, (size_t)local)) {
        int slot = !method_is_static(body->method), number = 1;
        if (local < slot) return "this";
        Text descriptor = method_descriptor(body->method);
        for (Text type = {0}; descriptor_next_parameter(descriptor, &type); number++) {
            slot += descriptor_slots(type);
            if (local < slot) return arena_format(analysis->arena, "<parameter%d>", number);
        }
    }
    return arena_format(analysis->arena, "<local%d>", local);
}

// ---- Expressions

static bool is_method_call(Opcode opcode) {
    return opcode >= OP_invokevirtual && opcode <= OP_invokeinterface;
}

// `slot` counts down from the top of the stack before the instruction at `bci`.
static int source_of(const Analysis *analysis, int bci, int slot) {
    const State *state = analysis->states[bci];
    return state ? state->sources[state->depth - 1 - slot] : NO_SOURCE;
}

// NULL if there is no short way to say it.
static const char *expression_text(const Analysis *analysis, int bci, int slot, int detail) {
    int source = source_of(analysis, bci, slot);
    if (detail == 0 || source == NO_SOURCE) return NULL;
    Instruction instruction = instruction_at(analysis, source);
    switch (instruction.opcode) {
    case OP_iload:
    case OP_aload: return local_text(analysis, source, instruction.operand, analysis->states[bci]);
    case OP_aconst_null: return "null";
    case OP_sipush: return arena_format(analysis->arena, "%d", instruction.operand);
    case OP_getstatic: return member_text(analysis, instruction);
    case OP_iaload:
    case OP_aaload: {
        const char *array = expression_text(analysis, source, 1, detail - 1);
        const char *index = expression_text(analysis, source, 0, detail);
        return arena_format(analysis->arena, "%s[%s]", array ? array : "<array>", index ? index : "...");
    }
    case OP_getfield: {
        const char *object = expression_text(analysis, source, 0, detail - 1);
        return arena_format(analysis->arena, "%s%s%.*s", object ? object : "", object ? "." : "",
                            TEXT_ARGUMENTS(member_of(analysis, instruction).name));
    }
    default: return is_method_call(instruction.opcode) ? method_text(analysis, instruction) : NULL;
    }
}

static const char *action_text(const Analysis *analysis, Instruction instruction) {
    static const char *const elements[] = {"int",    "long",         "float", "double",
                                           "object", "byte/boolean", "char",  "short"};
    Arena *arena = analysis->arena;
    Opcode opcode = instruction.opcode;
    switch (opcode) {
    case OP_iaload ... OP_saload:
        return arena_format(arena, "load from %s array", elements[opcode - OP_iaload]);
    case OP_iastore ... OP_sastore:
        return arena_format(arena, "store to %s array", elements[opcode - OP_iastore]);
    case OP_arraylength: return "read the array length";
    case OP_athrow: return "throw exception";
    case OP_monitorenter: return "enter synchronized block";
    case OP_monitorexit: return "exit synchronized block";
    case OP_getfield:
    case OP_putfield:
        return arena_format(arena, "%s field \"%.*s\"", opcode == OP_getfield ? "read" : "assign",
                            TEXT_ARGUMENTS(member_of(analysis, instruction).name));
    case OP_invokevirtual:
    case OP_invokespecial:
    case OP_invokeinterface:
        if (text_equal(member_of(analysis, instruction).name, TEXT("<init>"))) return NULL;
        return arena_format(arena, "invoke \"%s\"", method_text(analysis, instruction));
    default: return NULL;
    }
}

const char *null_message(Arena *arena, const MethodBody *body, int bci) {
    if (body->method->access & ACC_NATIVE) return NULL;
    Analysis analysis = {.arena = arena, .body = body};
    const char *action = action_text(&analysis, instruction_at(&analysis, bci));
    if (!action) return NULL;
    find_sources(&analysis, bci);
    int slot = stack_effect(&analysis, bci).pops - 1; // the reference is always the deepest operand
    const char *expression = expression_text(&analysis, bci, slot, DETAIL_LIMIT);
    if (!expression) return arena_format(arena, "Cannot %s", action);
    bool is_result = is_method_call(instruction_at(&analysis, source_of(&analysis, bci, slot)).opcode);
    return arena_format(arena, "Cannot %s because %s\"%s\" is null", action,
                        is_result ? "the return value of " : "", expression);
}
