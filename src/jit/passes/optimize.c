// The order of the passes.
#include "jit/passes/passes.h"

#include "base/options.h"
#include "base/stress.h"
#include "jit/commands.h"

// Each round may uncover more of the same.
#define SPLITTING_ROUNDS 3
#define UNSWITCHING_ROUNDS 3

static void finish_pass(Compilation *compilation, const char *name) {
    compilation_poll(compilation);
    if (options.print_ir || command_applies(COMMAND_PRINT_IR, compilation->body->method)) {
        fprintf(vm_output(), "%s after %s:\n",
                method_external_name(&compilation->arena, compilation->body->method), name);
        graph_print(&compilation->graph, vm_output());
        fflush(vm_output());
    }
    if (stress_enabled[STRESS_JIT]) graph_check(&compilation->graph, name);
}

static bool run(Compilation *compilation, bool (*pass)(Compilation *), const char *name) {
    if (!pass(compilation)) return false;
    finish_pass(compilation, name);
    return true;
}

static bool run_and_simplify(Compilation *compilation, bool (*pass)(Compilation *), const char *name) {
    return run(compilation, pass, name) && run(compilation, simplify, "simplification");
}

static bool has_loop(const Graph *graph) {
    for (uint32_t i = 0; i < graph->blocks.count; i++)
        if (graph->blocks.items[i]->is_loop_header) return true;
    return false;
}

static void shorten_blocks(Compilation *compilation) {
    run(compilation, convert_branches, "branch conversion");
    run(compilation, join_stores, "joining stores");
}

static void optimize_loops(Compilation *compilation) {
    run_and_simplify(compilation, nest_loops, "nesting loops");
    run(compilation, move_invariants, "moving invariants");
    run_and_simplify(compilation, peel_loops, "peeling");
    for (int round = 0;
         round < UNSWITCHING_ROUNDS && run_and_simplify(compilation, unswitch_loops, "unswitching"); round++)
        run(compilation, move_invariants, "moving invariants");
    // Nothing moves after this folding, which might make an index invariant whose check is gone.
    if (run(compilation, remove_bounds_checks, "removing bounds checks")) {
        run(compilation, move_invariants, "moving invariants");
        run(compilation, simplify, "simplification");
    }
    shorten_blocks(compilation);
    bool needs_folding = run(compilation, skip_idle_loops, "skipping idle loops");
    needs_folding |= backend_has_vectors() && run(compilation, vectorize_loops, "vectorization");
    needs_folding |= run(compilation, unroll_loops, "unrolling");
    if (needs_folding) run(compilation, simplify, "simplification");
    run(compilation, decode_array_bases, "decoding array bases");
}

void optimize_graph(Compilation *compilation) {
    graph_clean_up(&compilation->graph);
    finish_pass(compilation, "building");
    if (compilation->gear != GEAR_FULL || compilation->graph.has_irreducible_loop) return;
    run(compilation, order_blocks, "ordering");
    for (int round = 0; round < SPLITTING_ROUNDS; round++)
        if (!run_and_simplify(compilation, split_paths, "splitting paths")) break;
    run_and_simplify(compilation, peel_loops, "peeling");
    if (!options.is_debuggable) {
        run(compilation, remove_allocations, "escape analysis");
        run(compilation, remove_nested_locks, "removing nested locks");
    }
    run(compilation, simplify, "simplification");
    if (has_loop(&compilation->graph))
        optimize_loops(compilation);
    else
        shorten_blocks(compilation);
    run(compilation, split_returns, "splitting returns");
}
