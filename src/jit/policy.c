#include "jit/policy.h"

#include "base/options.h"
#include "base/stress.h"
#include "cpu/x64/convention.h"
#include "jit/deoptimize.h"
#include "jit/install.h"
#include "jit/portable.h"
#include "jit/queue.h"
#include "loader/fingerprint.h"
#include "model/assumptions.h"

// How long the interpreter runs a method. Quick code is so cheap to make that this need not be long.
#define INTERPRETED_CALLS 40
#define INTERPRETED_ITERATIONS 500
// How often a loop's countdown runs out before an activation in that loop gets code of its own.
#define LOOP_PATIENCE 4
// How long quick code gathers its profile, and how soon it asks again while the full gear is at work.
#define PROFILED_WORK (5000 * CALL_WEIGHT)
#define WAITING_WORK (PROFILED_WORK / 4)
// Deoptimizing costs microseconds and compiling a hundred times that, so code may fail a few times.
#define TOLERATED_FAILURES 4U
#define SPECULATIVE_RETIREMENTS 12
// A method whose code keeps being given up keeps what it has, which bounds the code that it can use up.
#define RETIREMENT_LIMIT 200
#define STRESS_WORK 40
// Recalled code is nearly as good as full code, so it runs until profiling and compiling anew will pay.
#define RECALLED_WORK (500000 * CALL_WEIGHT)
// A method that did less than this is saved with little inlined, and that code gives way sooner.
#define BRIEF_WORK (1000 * CALL_WEIGHT)
#define RECALLED_BRIEF_WORK (50000 * CALL_WEIGHT)
// Both shrink with the square of the run's age in seconds, down to one stage: what has lasted will last.
#define RECALLED_STAGE (10000 * CALL_WEIGHT)
#define POSTPONEMENT_LIMIT 6

// The calls before each question to the warm cache. Methods that run less often do not repay installing code.
static const uint8_t calls_before_recall[] = {2, 4, 11, INTERPRETED_CALLS - 20};
static Recall (*recall)(Thread *thread, MethodBody *body);

bool policy_allows_speculation(const MethodHistory *history) {
    return history->retirements < SPECULATIVE_RETIREMENTS;
}

static int32_t scaled(int32_t work) {
    return stress_enabled[STRESS_JIT] || stress_enabled[STRESS_DEOPT] ? work / STRESS_WORK : work;
}

static void transfer_to(Thread *thread, InterpretedFrame *frame, const CompiledMethod *compiled) {
    thread->transfer = (Transfer){.pc = compiled->code.start, .sp = (char *)frame + frame->body->frame_size};
}

// ---- Code from the warm cache

void policy_recall_with(Recall (*function)(Thread *thread, MethodBody *body)) {
    recall = function;
    method_first_call_countdown = MINIMUM(method_first_call_countdown, calls_before_recall[0]);
}

static Recall try_to_recall(Thread *thread, MethodBody *body) {
    const MethodHistory *history = body->history;
    return !recall || (history && (history->hot_at || history->has_outgrown_it)) ? RECALL_NEVER
                                                                                 : recall(thread, body);
}

bool policy_was_brief(const MethodHistory *history) {
    bool was_hot_before = history->was_recalled && (!history->was_brief || history->has_outgrown_it);
    return !was_hot_before && history->countdown > scaled(PROFILED_WORK - BRIEF_WORK);
}

void policy_note_recall(MethodHistory *history) { history->countdown = scaled(RECALLED_STAGE); }

static bool begins_another_stage(MethodHistory *history) {
    int64_t seconds = MAXIMUM(os_uptime_nanos() / 1000000000, 1);
    int64_t work = (history->was_brief ? RECALLED_BRIEF_WORK : RECALLED_WORK) / (seconds * seconds);
    if (history->has_outgrown_it || ++history->recalled_stages >= work / RECALLED_STAGE) return false;
    policy_note_recall(history);
    return true;
}

// False once the method is hot, and has to be compiled.
static bool recall_early(Thread *thread, MethodBody *body) {
    size_t asked = body->recall_count;
    if (!recall || asked >= COUNT_OF(calls_before_recall)) return false;
    // Other threads, and whatever the attempt itself calls, go on in the interpreter.
    body->call_countdown = INTERPRETED_CALLS;
    Recall outcome = try_to_recall(thread, body);
    int32_t calls = 0;
    for (asked++; asked < COUNT_OF(calls_before_recall); asked++) {
        calls += calls_before_recall[asked];
        if (outcome == RECALL_LATER) break;
    }
    body->recall_count = (uint8_t)asked;
    body->call_countdown = scaled(calls);
    return outcome == RECALL_DONE || calls > 0;
}

static void outgrow_recalled_code(MethodHistory *history) {
    history->has_outgrown_it = true;
    CompiledMethod *compiled = history->code[GEAR_QUICK];
    if (compiled && compiled->is_recalled) retire_code(compiled, "hot enough to be profiled");
}

// From here on all goes as without the cache. A loop goes on in the interpreter.
static void leave_recalled_code(const StackWalk *walk) {
    const Code *code = walk->code;
    // What it has inlined is about to be called, and should be profiled from the start.
    for (uint32_t i = 0; i < code->site_count; i++)
        outgrow_recalled_code(history_of(code->scopes[code->sites[i].scope].body));
    if (can_deoptimize(walk)) *frame_return_slot(walk->sp) = code_redirect(walk->pc);
}

bool policy_can_get_profile(const MethodBody *root, const MethodBody *callee) {
    const MethodHistory *history = callee->history;
    return history && history->was_recalled && !history->blocks &&
           root->history->postponements < POSTPONEMENT_LIMIT;
}

bool policy_wants_profile(const MethodBody *root, MethodBody *callee) {
    if (!policy_can_get_profile(root, callee)) return false;
    outgrow_recalled_code(callee->history);
    return true;
}

void policy_note_postponement(MethodHistory *history) {
    history->postponements++;
    history->countdown = scaled(PROFILED_WORK);
}

// ---- The tiers

static void compile_quickly(Thread *thread, MethodBody *body, int entry_bci) {
    MethodHistory *history = history_of(body);
    if (!history->hot_at) history->hot_at = class_clock;
    if (history->countdown <= 0 || history->countdown > scaled(PROFILED_WORK))
        history->countdown = scaled(PROFILED_WORK);
    request_compilation(thread, body, entry_bci, GEAR_QUICK);
}

static Value on_hot_method(Thread *thread, UNUSED Value first, UNUSED Value second) {
    InterpretedFrame *frame = (InterpretedFrame *)thread->java_sp;
    MethodBody *body = frame->body;
    if (recall_early(thread, body)) return NO_VALUE;
    MethodHistory *history = history_of(body);
    body->call_countdown =
        history->is_refused[false][GEAR_QUICK] || !options.use_compiler ? INT32_MAX : INTERPRETED_CALLS;
    if (!options.use_compiler) return NO_VALUE;
    if (!history->code[GEAR_QUICK]) compile_quickly(thread, body, ORDINARY_ENTRY);
    const CompiledMethod *compiled = history->code[GEAR_QUICK];
    // The frame has not kept a receiver that the method only locks.
    if (!compiled || options.use_interpreter || thread->stepped_entry ||
        body->method->access & ACC_SYNCHRONIZED)
        return NO_VALUE;
    // Makes the call again, so that with -Xcomp even the first one runs compiled.
    for (int slot = 0; slot < body->method->argument_slots; slot++) {
        Value *place = slot < ARGUMENT_REGISTER_COUNT
                           ? (Value *)((char *)frame + saved_register_offset(argument_registers[slot]))
                           : &thread->arguments[slot];
        *place = frame->slots[slot];
    }
    transfer_to(thread, frame, compiled);
    return NO_VALUE;
}

static Value on_hot_loop(Thread *thread, UNUSED Value first, UNUSED Value second) {
    InterpretedFrame *frame = (InterpretedFrame *)thread->java_sp;
    MethodBody *body = frame->body;
    body->loop_countdown = options.use_compiler ? scaled(INTERPRETED_ITERATIONS) : INT32_MAX;
    if (!options.use_compiler) return NO_VALUE;
    MethodHistory *history = history_of(body);
    int bci = (int)(frame->instruction - body->bytecode.code), local_count = body->bytecode.max_locals;
    if (!history->code[GEAR_QUICK] && !history->code[GEAR_FULL] &&
        !text_equal(method_name(body->method), TEXT("<clinit>")) &&
        try_to_recall(thread, body) != RECALL_DONE)
        compile_quickly(thread, body, ORDINARY_ENTRY);
    if (body->stepping_count || thread->stepped_entry) return NO_VALUE;
    if (frame->stack_depth > 0 || local_count >= ARGUMENT_SLOT_LIMIT) return NO_VALUE;
    if (!find_loop_entry(history, bci, GEAR_QUICK) &&
        (history->hot_loop_count >= LOOP_PATIENCE || ++history->hot_loop_count >= LOOP_PATIENCE))
        compile_quickly(thread, body, bci);
    const CompiledMethod *compiled = find_loop_entry(history, bci, GEAR_QUICK);
    if (!compiled) return NO_VALUE;
    memcpy(thread->arguments, frame->slots, (size_t)local_count * sizeof(Value));
    thread->arguments[local_count] = value_object(ref_decode(frame->lock));
    transfer_to(thread, frame, compiled);
    return NO_VALUE;
}

// Quick code leaves a long loop for the full gear by way of the interpreter.
static void leave_quick_loop(Thread *thread, const StackWalk *walk) {
    MethodHistory *history = walk->body->history;
    if (!find_loop_entry(history, walk->bci, GEAR_FULL))
        request_compilation(thread, walk->body, walk->bci, GEAR_FULL);
    if (!find_loop_entry(history, walk->bci, GEAR_FULL)) return;
    walk->body->loop_countdown = 0;
    *frame_return_slot(walk->sp) = code_redirect(walk->pc);
}

static Value on_hot_code(Thread *thread, Value can_enter_here, UNUSED Value second) {
    StackWalk walk = stack_walk(thread);
    stack_next_frame(&walk);
    CompiledMethod *compiled = (CompiledMethod *)walk.code;
    MethodHistory *history = compiled->body->history;
    if (compiled->is_recalled) {
        if (compiled->is_retired || !begins_another_stage(history)) leave_recalled_code(&walk);
        return NO_VALUE;
    }
    history->countdown =
        options.top_tier > 3 && !history->is_refused[false][GEAR_FULL] ? scaled(WAITING_WORK) : INT32_MAX;
    if (options.top_tier <= 3) return NO_VALUE;
    // An activation that is still here although there is better code, or that began in a loop, is a long one.
    bool is_long = history->code[GEAR_FULL] || compiled->entry_bci != ORDINARY_ENTRY;
    if (can_enter_here.as_int && is_long) leave_quick_loop(thread, &walk);
    if (!history->code[GEAR_FULL] && history->code[GEAR_QUICK] && compiled->entry_bci == ORDINARY_ENTRY)
        request_compilation(thread, compiled->body, ORDINARY_ENTRY, GEAR_FULL);
    if (stress_strikes(STRESS_DEOPT, 8)) {
        compiled->is_invalid = true;
        retire_code(compiled, reason_explanations[REASON_STRESS]);
        redirect_invalid_frames(thread);
    }
    return NO_VALUE;
}

void policy_note_failure(CompiledMethod *compiled, MethodBody *body, int bci, Reason reason) {
    if (reason == REASON_NONE) return;
    // Recalled code also meets a method's first calls and another run's guesses, which say nothing of full
    // code.
    if (reason != REASON_THROW && reason != REASON_STRESS && !compiled->is_recalled)
        history_note_failure(body, bci);
    // A long loop gets back into compiled code soon.
    compiled->body->loop_countdown = MINIMUM(compiled->body->loop_countdown, INTERPRETED_ITERATIONS / 10);
    uint32_t retirements = compiled->body->history->retirements;
    if (++compiled->failure_count >= TOLERATED_FAILURES << MINIMUM(retirements / 2, 10) &&
        retirements < RETIREMENT_LIMIT)
        retire_code(compiled, reason_explanations[reason]);
}

void policy_note_retirement(const CompiledMethod *compiled) {
    MethodBody *body = compiled->body;
    MethodHistory *history = body->history;
    if (compiled->is_recalled) {
        body->recall_count = COUNT_OF(calls_before_recall);
        body->call_countdown = 0;
        history->countdown = scaled(PROFILED_WORK);
        return;
    }
    if (history->retirements < UINT8_MAX)
        history->retirements++;
    else
        memset(history->is_refused, true, sizeof history->is_refused);
    // The interpreter links what the code could not, and quick code profiles the new paths.
    body->call_countdown = options.use_interpreter ? INTERPRETED_CALLS / 10 : 0;
    history->countdown = scaled(PROFILED_WORK / 2);
}

void policy_initialize(void) {
    if (options.top_tier <= 0) options.use_compiler = false;
    method_first_call_countdown = !options.use_compiler     ? INT32_MAX
                                  : options.use_interpreter ? scaled(INTERPRETED_CALLS)
                                                            : 0;
    method_first_loop_countdown = options.use_compiler ? scaled(INTERPRETED_ITERATIONS) : INT32_MAX;
    if (!options.use_interpreter) options.background_compilation = false;
    stub_define(STUB_HOT_METHOD, on_hot_method);
    stub_define(STUB_HOT_LOOP, on_hot_loop);
    stub_define(STUB_HOT_CODE, on_hot_code);
}
