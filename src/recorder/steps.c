// Writing steps. They go into parts that stand alone: within a part, a step repeats neither the frames that
// its thread had before nor objects that have not changed.
#include "recorder/steps.h"

#include "model/pool.h"

#define PART_STEPS 4096
#define PART_SIZE (4 * MIB)
#define COMPRESSED_BUDGET (17 * MIB) // a third more in base64
// The objects of so many frames, from the innermost, are looked at.
#define FRAMES_WITH_OBJECTS 8

// A frame as it was last written.
typedef struct {
    const char *sp;
    const MethodBody *body;
    int bci;
    bool is_stepped;
} KnownFrame;

typedef struct {
    VECTOR(KnownFrame) frames; // the outermost first
    int part;
    uint32_t position;     // among that part's last steps
    Followed *stored_into; // by its last instruction, or NULL
} SteppedThread;

typedef struct {
    int thread;
    int64_t step;
} LastStep;

typedef VECTOR(StackWalk) Walks;

static struct {
    Json part;
    int finished_parts;
    int64_t first, first_nanos;  // of that part
    VECTOR(LastStep) last_steps; // of each thread in that part
    size_t compressed_size;
} steps;

static void end_part(void) {
    if (recording.totals.steps == steps.first || !recording.settings.path) return;
    steps.compressed_size += parts_add(phrase("steps/%d", steps.finished_parts++), &steps.part, PACK_TIGHTLY);
    Json *json = record_open(LIST_STEP_PARTS);
    json_number(json, "first", steps.first);
    json_number(json, "count", recording.totals.steps - steps.first);
    json_time(json, "t", steps.first_nanos);
    json_open(json, "lastSteps", '[');
    for (uint32_t i = 0; i < steps.last_steps.count; i++) {
        json_open(json, NULL, '{');
        json_number(json, "thread", steps.last_steps.items[i].thread);
        json_number(json, "step", steps.last_steps.items[i].step);
        json_close(json, '}');
    }
    json_close(json, ']');
    steps.last_steps.count = 0;
    record_close(json);
    steps.first = recording.totals.steps;
}

void steps_finish_parts(void) {
    end_part();
    memset(&steps, 0, sizeof steps);
}

static void note_last_step(SteppedThread *known, int thread) {
    if (known->position >= steps.last_steps.count ||
        steps.last_steps.items[known->position].thread != thread) {
        known->position = steps.last_steps.count;
        VECTOR_PUSH(&recording.arena, &steps.last_steps, (LastStep){.thread = thread});
    }
    steps.last_steps.items[known->position].step = recording.totals.steps;
}

void steps_end_thread(int recorded_id) {
    SteppedThread *known = entry_retire(ENTRY_STEPPED_THREAD, (uint64_t)recorded_id);
    if (!known) return;
    known->frames.count = 0;
    known->stored_into = NULL;
}

// ---- Frames

// NULL unless the frame is an interpreted one of a stepped method. A frozen one's references may be stale.
static const SteppedBody *stepped_at(const StackWalk *walk) {
    return walk->site || walk->chunk || walk->body->builtin ? NULL : stepped_body(walk->body);
}

// The instruction set has no booleans and chars, but a variable's declaration tells.
static Kind declared_kind(const FrameState *state, int local) {
    Text type = bytecode_local(state->body->shape, &state->body->bytecode, state->bci, local).descriptor;
    Kind kind = type.length ? descriptor_kind(type) : KIND_INT;
    return kind == KIND_BOOLEAN || kind == KIND_CHAR ? kind : KIND_INT;
}

static FrameState read_frame(const StackWalk *walk, const SteppedBody *stepped) {
    const InterpretedFrame *frame = (const InterpretedFrame *)walk->sp;
    int local_count = walk->body->bytecode.max_locals,
        size = local_count + walk->body->bytecode.max_stack + 1;
    uint8_t *kinds = arena_allocate_raw(&recording.scratch, (size_t)size);
    int depth = slot_kinds_at(stepped->kinds, walk->bci, kinds);
    Slot *slots = ARENA_NEW(&recording.scratch, Slot, size);
    FrameState state = {walk->body, walk->bci, slots, slots + local_count,
                        MINIMUM(depth, (int)frame->stack_depth)};
    for (int i = 0; i < local_count + state.depth; i++) {
        bool is_second = i > 0 && kind_info[kinds[i - 1]].slots == 2;
        Kind kind = is_second                                 ? KIND_SECOND_HALF
                    : kinds[i] == KIND_INT && i < local_count ? declared_kind(&state, i)
                                                              : kinds[i];
        slots[i] = (Slot){kind, frame->slots[i]};
    }
    return state;
}

static void write_slots(Json *json, const char *key, const Slot *slots, int count) {
    json_open(json, key, '[');
    for (int i = 0; i < count; i++) json_string(json, NULL, slot_text(slots[i]));
    json_close(json, ']');
}

static void write_frame(Json *json, const StackWalk *walk) {
    const SteppedBody *stepped = stepped_at(walk);
    json_open(json, NULL, '{');
    write_place_members(json, place_of(walk->body, walk->bci));
    if (stepped) {
        FrameState state = read_frame(walk, stepped);
        Ref lock = ((const InterpretedFrame *)walk->sp)->lock;
        write_slots(json, "locals", state.locals, walk->body->bytecode.max_locals);
        write_slots(json, "stack", state.stack, state.depth);
        if (lock.bits) json_string(json, "locked", slot_text(slot_at(&lock, KIND_REFERENCE)));
    } else {
        bool is_native = walk->body->method->access & ACC_NATIVE || (!walk->site && walk->body->builtin);
        json_string(json, "kind",
                    is_native     ? "native"
                    : walk->scope ? "inlined"
                    : walk->site  ? "compiled"
                                  : "interpreted");
    }
    json_close(json, '}');
}

// A stepped frame cannot change without a step of its own, and nor can those beneath it. But the one that was
// running at the last step has handed its arguments over since.
static uint32_t count_unchanged(const SteppedThread *known, const StackWalk *walk, uint32_t *position) {
    while (*position > 0 && known->frames.items[*position - 1].sp < walk->sp) --*position;
    if (*position == 0 || *position == known->frames.count || walk->chunk) return 0;
    const KnownFrame *frame = &known->frames.items[*position - 1];
    return frame->is_stepped && frame->sp == walk->sp && frame->body == walk->body && frame->bci == walk->bci
               ? *position
               : 0;
}

// A continuation's frames come back to the stack a few at a time, so the same place may now hold another of
// them.
static bool has_depth(StackWalk walk, uint32_t depth) {
    while (depth > 0 && stack_next_method(&walk)) depth--;
    return depth == 1;
}

// Gives the frames that are new or may have changed, the innermost first, and returns the number of the
// others.
static uint32_t find_changed_frames(const SteppedThread *known, StackWalk walk, bool wants_all,
                                    Walks *changed) {
    uint32_t position = known->frames.count;
    do {
        uint32_t unchanged = changed->count && !wants_all ? count_unchanged(known, &walk, &position) : 0;
        if (unchanged && (!current_thread->continuation || has_depth(walk, unchanged))) return unchanged;
        VECTOR_PUSH(&recording.scratch, changed, walk);
        wants_all |= unchanged > 0;
    } while (stack_next_method(&walk));
    return 0;
}

// What the frame's previous instruction has done is seen only now.
static void note_effects(const Thread *thread, const SteppedThread *known, const StackWalk *walk,
                         const FrameState *state) {
    const Class *holder = walk->body->method->holder;
    if (walk->bci == 0 && walk->body->method->is_initializer && method_is_static(walk->body->method))
        statics_record_changes(holder, NULL);
    uint32_t position = known->frames.count;
    while (position > 0 && known->frames.items[position - 1].sp < walk->sp) position--;
    const KnownFrame *before = position ? &known->frames.items[position - 1] : NULL;
    if (!before || before->sp != walk->sp || before->body != walk->body) return;
    Instruction done = instruction_decode(walk->body->bytecode.code, before->bci);
    if (before->bci + done.length != walk->bci) return; // it has thrown
    if (done.opcode == OP_putstatic) {
        const Field *field = pool_entry(body_pool(walk->body), done.operand);
        if (field) statics_record_changes(field->holder, field);
    } else if ((done.opcode >= OP_new && done.opcode <= OP_anewarray) || done.opcode == OP_multianewarray) {
        const Object *object = slot_object(state->stack[state->depth - 1]);
        if (object) follow_new_object(object, thread, place_of(walk->body, before->bci));
    }
}

static void add_objects(const Slot *slots, int count, FollowedList *objects) {
    for (int i = 0; i < count; i++)
        if (slot_object(slots[i])) VECTOR_PUSH(&recording.scratch, objects, follow(slot_object(slots[i])));
}

// The object that the instruction is about to change, which the next step's frames may no longer reach.
static Followed *store_target(const FrameState *state) {
    int opcode = instruction_decode(state->body->bytecode.code, state->bci).opcode;
    bool is_element = opcode >= OP_iastore && opcode <= OP_sastore;
    if (!is_element && opcode != OP_putfield) return NULL;
    int value_slots = state->stack[state->depth - 1].kind == KIND_SECOND_HALF ? 2 : 1;
    const Object *object = slot_object(state->stack[state->depth - value_slots - is_element - 1]);
    return object ? follow(object) : NULL;
}

static void write_objects(Json *json, SteppedThread *known, StackWalk walk, FrameState state) {
    FollowedList roots = {0};
    if (known->stored_into && known->stored_into->object.bits)
        VECTOR_PUSH(&recording.scratch, &roots, known->stored_into);
    known->stored_into = store_target(&state);
    for (int depth = 0; depth < FRAMES_WITH_OBJECTS && (depth == 0 || stack_next_method(&walk)); depth++) {
        const SteppedBody *stepped = stepped_at(&walk);
        if (!stepped) continue;
        if (depth > 0) state = read_frame(&walk, stepped);
        add_objects(state.stack, state.depth, &roots);
        add_objects(state.locals, walk.body->bytecode.max_locals, &roots);
        if (depth == 0) statics_add_objects(walk.body->method->holder, &roots);
    }
    write_reached_objects(json, &roots, steps.finished_parts + 1);
}

static void write_step(const Thread *thread, SteppedThread *known, const Walks *changed,
                       const FrameState *state, const char *sentence) {
    Json *json = &steps.part;
    int64_t now = os_uptime_nanos();
    if (json->length == 0) steps.first_nanos = now;
    json->arena = &recording.arena;
    json_open(json, NULL, '{');
    json_time(json, "t", now);
    json_number(json, "thread", thread_id(thread));
    json_number(json, "keep", known->frames.count);
    json_open(json, "frames", '[');
    for (uint32_t i = changed->count; i-- > 0;) write_frame(json, &changed->items[i]);
    json_close(json, ']');
    json_string(json, "says", sentence);
    write_objects(json, known, changed->items[0], *state);
    json_close(json, '}');
    note_last_step(known, thread_id(thread));
}

static void stop_at_budget(void) {
    bool is_at_limit = recording.totals.steps == recording.settings.step_limit;
    if (!is_at_limit && steps.compressed_size < COMPRESSED_BUDGET) return;
    const char *why =
        phrase("Stepping stopped after %ld steps, %s. The program ran on.", recording.totals.steps,
               is_at_limit ? "which was the budget" : "which are as many as a page can hold");
    recording_omit("steps", -1, why);
    if (recording.settings.prints_steps) trace_print(why);
    steps_stop();
}

void record_step(const InstructionReachedEvent *event) {
    const SteppedBody *stepped = steps_have_begun(event->body) ? stepped_body(event->body) : NULL;
    if (!stepped) return;
    StackWalk walk = stack_walk(event->thread);
    stack_next_method(&walk);
    FrameState state = read_frame(&walk, stepped);
    SteppedThread *known = entry_of(ENTRY_STEPPED_THREAD, (uint64_t)thread_id(event->thread), sizeof *known);
    note_effects(event->thread, known, &walk, &state);
    marking_note_stores();

    Walks changed = {0};
    known->frames.count = find_changed_frames(known, walk, known->part != steps.finished_parts, &changed);
    known->part = steps.finished_parts;
    const char *sentence = explain_instruction(&state);
    if (recording.settings.prints_steps)
        trace_step(event->thread, &state, known->frames.count + changed.count, stepped->source, sentence);
    if (recording.settings.path) write_step(event->thread, known, &changed, &state, sentence);
    for (const StackWalk *each = changed.items + changed.count; each-- > changed.items;)
        VECTOR_PUSH(&recording.arena, &known->frames,
                    (KnownFrame){each->sp, each->body, each->bci, stepped_at(each) != NULL});

    if (++recording.totals.steps - steps.first == PART_STEPS || steps.part.length > PART_SIZE) end_part();
    stop_at_budget();
}
