// Which calls are inlined. Sizes are bytes of bytecode.
#include "jit/front/builder.h"

#include "jit/commands.h"
#include "jit/portable.h"
#include "loader/loader.h"
#include "runtime/natives.h"

#define TRIVIAL_SIZE 8 // no larger than the call
#define QUICK_SIZE 28
#define QUICK_DEPTH 4
#define SMALL_SIZE 35
#define HOT_SIZE 325
#define FULL_DEPTH 14
#define RECURSION_DEPTH 3
// Calls for each run of the compiled method.
#define WARM_FREQUENCY 0.01F
#define SIZE_PER_CALL 2000 // what one such call is worth
// A method with this much optimized machine code of its own gains little from another copy.
#define LARGE_CODE_SIZE 2000

// Budgets, in nodes of the graph so far.
#define RECURSION_BUDGET 600
#define HOT_BUDGET 3000
#define SMALL_BUDGET 6000
#define FORCED_BUDGET 20000
#define FORCED_DEPTH 100
// Inlining an empty method adds no node, so the methods are counted too.
#define SCOPE_BUDGET 10000

// An object whose class is known lets the callee's own calls be inlined, and a new one may never be
// allocated.
static bool has_revealing_argument(const Call *call) {
    for (int slot = 0; slot < call->slot_count; slot++) {
        const Node *argument = call->arguments[slot];
        if (argument && (argument->operation == IR_NEW || argument->operation == IR_BOX ||
                         argument->operation == IR_OBJECT))
            return true;
    }
    return false;
}

static Verdict accept(const char *why) { return (Verdict){true, why}; }
static Verdict refuse(const char *why) { return (Verdict){false, why}; }

static Verdict judge_for_full_gear(const Builder *builder, const Call *call, const MethodBody *body,
                                   int recursion) {
    uint32_t size = body->bytecode.length, nodes = builder->graph->node_count;
    float frequency = builder->block->frequency * call->share;
    if (builder->frame->inlining_depth >= FULL_DEPTH) return refuse("inlining too deep");
    if (recursion > (nodes < RECURSION_BUDGET ? RECURSION_DEPTH : 1))
        return refuse("recursive inlining is too deep");
    if (frequency < WARM_FREQUENCY) return refuse("rarely called");
    const CompiledMethod *compiled = body->history ? body->history->code[GEAR_FULL] : NULL;
    if (compiled && compiled->code.size > LARGE_CODE_SIZE && !has_revealing_argument(call))
        return refuse("already compiled into a big method");
    if (nodes >= (size <= SMALL_SIZE ? SMALL_BUDGET : HOT_BUDGET))
        return refuse("the caller has grown too big");
    if (size <= SMALL_SIZE) return accept("inline");
    if (size > HOT_SIZE || (float)size > frequency * SIZE_PER_CALL)
        return refuse(size > HOT_SIZE ? "hot method too big" : "too big");
    // Without a profile, all of a large method's paths would be compiled.
    return query_has_profile(builder->compilation, body) || call->method->is_initializer
               ? accept("inline (hot)")
               : refuse("has no profile");
}

static Verdict judge_for_quick_gear(const Builder *builder, const MethodBody *body, int recursion) {
    if (body->bytecode.length > QUICK_SIZE) return refuse("too big");
    if (builder->frame->inlining_depth >= QUICK_DEPTH || recursion > 0) return refuse("inlining too deep");
    if (builder->block->is_cold) return refuse("rarely called");
    return builder->graph->node_count < SMALL_BUDGET ? accept("inline")
                                                     : refuse("the caller has grown too big");
}

Verdict judge_inlining(Builder *builder, const Call *call) {
    Method *method = call->method;
    if (method->access & (ACC_NATIVE | ACC_ABSTRACT)) return refuse("has no bytecode");
    if (method->body && method->body->builtin) return refuse("replaced by a built-in");
    if (method->body && method->body->stepping_count && !builder->compilation->portable)
        return refuse("being stepped");
    if (method->hints & HINT_DONT_INLINE) return refuse("don't inline by annotation");
    if (command_applies(COMMAND_DONT_INLINE, method) || command_applies(COMMAND_EXCLUDE, method))
        return refuse("disallowed by CompileCommand");
    int depth = 0, recursion = 0;
    for (const Frame *frame = builder->frame; frame; frame = frame->caller, depth++)
        recursion += frame->body->method == method;
    if (depth >= FORCED_DEPTH) return refuse("inlining too deep");
    if (method->body && builder->frame->interpreted_size + method->body->frame_size > FRAME_SIZE_LIMIT)
        return refuse("frame too large");
    if (builder->graph->node_count >= FORCED_BUDGET || builder->graph->scopes.count >= SCOPE_BUDGET)
        return refuse("the caller has grown too big");
    bool is_forced =
        method->hints & (HINT_FORCE_INLINE | HINT_LAMBDA_FORM) || command_applies(COMMAND_INLINE, method);
    if (method->holder->state == CLASS_LOADED || (!method->body && !is_forced))
        return refuse("never executed");
    if (method->holder->loader == boot_loader && native_is_built_in(method)) return refuse("built in");
    if (method_body(method)->has_unbalanced_locks) return refuse("unbalanced locks");
    if (builder->compilation->portable && !body_is_original(method->body)) return refuse("redefined");
    if (is_forced)
        return recursion < 2 || method->hints & HINT_LAMBDA_FORM ? accept("force inline")
                                                                 : refuse("recursive inlining is too deep");
    const MethodBody *body = method->body;
    if (body->bytecode.length <= TRIVIAL_SIZE && recursion == 0) return accept("accessor");
    const Portable *portable = builder->compilation->portable;
    return builder->compilation->gear == GEAR_FULL && !(portable && portable->is_brief)
               ? judge_for_full_gear(builder, call, body, recursion)
               : judge_for_quick_gear(builder, body, recursion);
}

void report_inlining(Builder *builder, const Method *callee, Verdict verdict) {
    if (LIKELY(!event_has_listener[EVENT_InliningDecided])) return;
    Compilation *compilation = builder->compilation;
    int depth = 0;
    for (const Frame *frame = builder->frame->caller; frame; frame = frame->caller) depth++;
    VECTOR_PUSH(builder->graph->arena, &compilation->decisions,
                (InliningDecidedEvent){compilation->body->method, callee, builder->frame->bci, depth,
                                       verdict.why, verdict.inlines});
}
