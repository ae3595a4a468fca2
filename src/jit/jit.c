// Starting the compiler, and running one compilation from end to end.
#include "jit/jit.h"

#include "base/events.h"
#include "base/options.h"
#include "jit/commands.h"
#include "jit/deoptimize.h"
#include "jit/disassembly.h"
#include "jit/install.h"
#include "jit/leaves.h"
#include "jit/policy.h"
#include "jit/portable.h"
#include "loader/fingerprint.h"
#include "thread/handles.h"

#include <inttypes.h>
#include <unistd.h>

typedef struct {
    _Atomic int64_t methods, bytecodes, nanos, code_size;
    _Atomic size_t peak_memory;
} Statistics;

static Statistics statistics[GEAR_COUNT];
static _Atomic uint32_t last_id, abandoned_count, outdated_count;

void compilation_fail(Compilation *compilation, const char *why) {
    compilation->failure = why;
    _longjmp(compilation->on_failure, 1);
}

static CompiledMethod *run_phases(Compilation *compilation) {
    if (_setjmp(compilation->on_failure)) return NULL;
    if (!commands_allow_compiling(compilation->body->method))
        compilation_fail(compilation, "excluded by CompileCommand");
    if (compilation->body->has_unbalanced_locks) compilation_fail(compilation, "unbalanced locks");
    build_graph(compilation);
    if (compilation->awaits_profiles) {
        compilation->may_try_again = true;
        policy_note_postponement(compilation->body->history);
        compilation_fail(compilation, "its callees are yet to be profiled");
    }
    optimize_graph(compilation);
    return generate_code(compilation);
}

static void add_to_statistics(const Compilation *compilation, const CompiledMethod *compiled, int64_t nanos) {
    Statistics *totals = &statistics[compilation->gear];
    totals->nanos += nanos;
    size_t memory = MAXIMUM(compilation->graph.peak_memory, graph_memory(&compilation->graph));
    if (memory > totals->peak_memory) totals->peak_memory = memory;
    if (!compiled) return;
    totals->methods++;
    totals->bytecodes += compilation->bytecode_count;
    totals->code_size += compiled->code.size;
}

static void end_compilation(Compilation *compilation, CompiledMethod *installed) {
    lease_close(compilation, installed);
    arena_release(&compilation->graph.scratch);
    arena_release(&compilation->arena);
}

CompiledMethod *compile(Thread *thread, MethodBody *body, int entry_bci, Gear gear) {
    HANDLE_SCOPE(thread);
    int64_t start = os_monotonic_nanos();
    uint32_t id = ++last_id;
    MethodHistory *history = history_of(body);
    Compilation compilation = {.thread = thread,
                               .body = body,
                               .entry_bci = entry_bci,
                               .gear = gear,
                               .is_profiling = gear == GEAR_QUICK && options.top_tier > 1,
                               .is_speculating = gear == GEAR_FULL && policy_allows_speculation(history)};
    compilation.graph.arena = &compilation.arena;
    lease_guessed_class(&compilation, body->method->holder);
    CompiledMethod *compiled = run_phases(&compilation);
    if (compiled) {
        *compiled = (CompiledMethod){
            .code = compiled->code, .body = body, .id = id, .entry_bci = entry_bci, .gear = gear};
        if (!install_code(&compilation, compiled)) {
            compilation.failure = "an assumption failed meanwhile";
            code_free(&compiled->code);
            compiled = NULL;
            outdated_count++;
        }
    } else if (!compilation.may_try_again) {
        history->is_refused[entry_bci != ORDINARY_ENTRY][gear] = true;
        abandoned_count++;
    }
    int64_t nanos = os_monotonic_nanos() - start;
    add_to_statistics(&compilation, compiled, nanos);
    EVENT(MethodCompiled, body->method, id, gear_tier(gear), entry_bci, compiled ? compiled->code.start : 0,
          compiled ? compiled->code.size : 0, compilation.failure, nanos, compilation.decisions.items,
          compilation.decisions.count);
    for (uint32_t i = 0; i < compilation.decisions.count; i++)
        event_deliver(EVENT_InliningDecided, &compilation.decisions.items[i]);
    if (compiled && (options.print_assembly || command_applies(COMMAND_PRINT, body->method)))
        print_assembly(compiled);
    end_compilation(&compilation, compiled);
    return compiled;
}

const char *compile_portably(Thread *thread, MethodBody *body, PortableCodeTaker *take, void *context) {
    HANDLE_SCOPE(thread);
    Compilation compilation = {.thread = thread,
                               .body = body,
                               .entry_bci = ORDINARY_ENTRY,
                               .gear = GEAR_FULL,
                               .is_speculating = policy_allows_speculation(body->history),
                               .portable = &(Portable){.moment = body->history->hot_at,
                                                       .is_brief = policy_was_brief(body->history)}};
    compilation.graph.arena = &compilation.arena;
    const CompiledMethod *compiled = run_phases(&compilation);
    const char *failure = compiled ? take(&compilation, &compiled->code, context) : compilation.failure;
    end_compilation(&compilation, NULL);
    return failure;
}

bool install_recalled_code(Compilation *compilation, CompiledMethod *compiled, bool is_brief) {
    MethodBody *body = compilation->body;
    *compiled = (CompiledMethod){.code = compiled->code,
                                 .body = body,
                                 .id = ++last_id,
                                 .entry_bci = ORDINARY_ENTRY,
                                 .gear = GEAR_QUICK,
                                 .is_recalled = true};
    MethodHistory *history = history_of(body);
    history->was_brief = is_brief;
    policy_note_recall(history);
    if (!install_code(compilation, compiled)) return false;
    history->was_recalled = true;
    history->hot_at = class_clock;
    EVENT(MethodCompiled, body->method, compiled->id, code_tier(compiled), ORDINARY_ENTRY,
          compiled->code.start, compiled->code.size, .failure = NULL);
    return true;
}

JitCounts jit_counts(void) { return (JitCounts){last_id, abandoned_count, outdated_count}; }

int64_t jit_total_nanos(void) { return statistics[GEAR_QUICK].nanos + statistics[GEAR_FULL].nanos; }

static void print_statistics(UNUSED const void *event) {
    static const char *const names[] = {"Quick gear", "Full gear"};
    for (Gear gear = 0; gear < GEAR_COUNT; gear++) {
        const Statistics *totals = &statistics[gear];
        if (totals->methods == 0) continue;
        double seconds = (double)totals->nanos / 1e9;
        fprintf(vm_output(),
                "%s: Compiled %" PRId64 " methods, %" PRId64
                " bytecodes in %.3f s: %.0f bytecodes/s; %" PRId64
                " KiB of code; at most %zu KiB of memory\n",
                names[gear], totals->methods, totals->bytecodes, seconds, (double)totals->bytecodes / seconds,
                totals->code_size / 1024, totals->peak_memory / KIB);
    }
    fflush(vm_output());
}

static void print_inlining(const void *payload) {
    const InliningDecidedEvent *event = payload;
    if (!options.print_inlining && !command_applies(COMMAND_PRINT_INLINING, event->root)) return;
    SCOPED_ARENA(arena);
    const MethodBody *body = event->callee->body;
    dprintf(fileno(vm_output()), "%*s@ %d   %s (%d bytes)   %s\n", 28 + 2 * event->depth, "", event->bci,
            method_log_name(&arena, event->callee, "::"), body ? body->bytecode.length : 0, event->verdict);
}

bool jit_initialize(void) {
    if (!commands_initialize()) return false;
    if ((options.print_assembly || command_was_given(COMMAND_PRINT)) && !disassembly_initialize())
        return false;
    if (options.print_inlining || command_was_given(COMMAND_PRINT_INLINING))
        event_listen(EVENT_InliningDecided, print_inlining);
    policy_initialize();
    stub_define(STUB_DEOPTIMIZE, deoptimize);
    stub_define(STUB_TRAP, deoptimize_or_throw_null);
    stack_read_compiled = read_compiled_activation;
    leaves_initialize();
    backend_initialize();
    if (options.print_compiler_times) event_listen(EVENT_VmExiting, print_statistics);
    return true;
}
