// Which calls are inlined. Sizes are bytes of bytecode.
#include "jit/front/builder.h"

#include "loader/loader.h"
#include "runtime/natives.h"

#define TRIVIAL_SIZE 8 // no larger than the call
#define QUICK_SIZE 28
#define QUICK_DEPTH 4
#define SMALL_SIZE 35
#define HOT_SIZE 325
#define FULL_DEPTH 14
// Calls for each run of the compiled method.
#define WARM_FREQUENCY 0.01F
#define HOT_FREQUENCY 0.25F
// A method with this much optimized machine code of its own gains little from another copy.
#define LARGE_CODE_SIZE 2000

// Budgets, in nodes of the graph so far.
#define HOT_BUDGET 3000
#define SMALL_BUDGET 6000
#define FORCED_BUDGET 20000
#define FORCED_DEPTH 100

// An object whose class is known lets the callee's own calls be inlined, and a new one may never be
// allocated.
static bool has_revealing_argument(const Call *call) {
    for (int slot = 0; slot < call->slot_count; slot++) {
        const Node *argument = call->arguments[slot];
        if (argument && (argument->operation == IR_NEW || argument->operation == IR_OBJECT)) return true;
    }
    return false;
}

static bool full_gear_inlines(const Builder *builder, const Call *call, const MethodBody *body,
                              int recursion) {
    uint32_t size = body->bytecode.length, nodes = builder->graph->node_count;
    float frequency = builder->block->frequency * call->share;
    if (builder->frame->inlining_depth >= FULL_DEPTH || recursion > 1 || frequency < WARM_FREQUENCY)
        return false;
    const CompiledMethod *compiled = body->history ? body->history->code[GEAR_FULL] : NULL;
    if (compiled && compiled->code.size > LARGE_CODE_SIZE && !has_revealing_argument(call)) return false;
    if (size <= SMALL_SIZE) return nodes < SMALL_BUDGET;
    // Without a profile, all of a large method's paths would be compiled.
    bool has_profile = body->history && body->history->blocks;
    return size <= HOT_SIZE && frequency >= HOT_FREQUENCY && nodes < HOT_BUDGET &&
           (has_profile || call->method->is_initializer);
}

bool should_inline(Builder *builder, const Call *call) {
    Method *method = call->method;
    if (method->access & (ACC_NATIVE | ACC_ABSTRACT) || method->hints & HINT_DONT_INLINE ||
        method->holder->state == CLASS_LOADED)
        return false;
    int depth = 0, recursion = 0;
    for (const Frame *frame = builder->frame; frame; frame = frame->caller, depth++)
        recursion += frame->body->method == method;
    bool is_forced = method->hints & (HINT_FORCE_INLINE | HINT_LAMBDA_FORM);
    if (depth >= FORCED_DEPTH || builder->graph->node_count >= FORCED_BUDGET || (!method->body && !is_forced))
        return false;
    const MethodBody *body = method_body(method);
    uint32_t size = body->bytecode.length;
    if (method->holder->loader == boot_loader && native_is_built_in(method)) return false;
    if (is_forced) return recursion < 2 || method->hints & HINT_LAMBDA_FORM;
    if (size <= TRIVIAL_SIZE && recursion == 0) return true;
    if (builder->compilation->gear == GEAR_FULL) return full_gear_inlines(builder, call, body, recursion);
    return size <= QUICK_SIZE && builder->frame->inlining_depth < QUICK_DEPTH && recursion == 0 &&
           !builder->block->is_cold && builder->graph->node_count < SMALL_BUDGET;
}
