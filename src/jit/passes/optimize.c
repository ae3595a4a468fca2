// The order of the passes.
#include "jit/passes/passes.h"

#include "base/options.h"
#include "base/stress.h"
#include "jit/commands.h"

static void finish_pass(Compilation *compilation, const char *name) {
    compilation_poll(compilation);
    graph_clean_up(&compilation->graph);
    if (options.print_ir || command_applies(COMMAND_PRINT_IR, compilation->body->method)) {
        fprintf(vm_output(), "%s after %s:\n",
                method_external_name(&compilation->arena, compilation->body->method), name);
        graph_print(&compilation->graph, vm_output());
        fflush(vm_output());
    }
    if (stress_enabled[STRESS_JIT]) graph_check(&compilation->graph, name);
}

void optimize_graph(Compilation *compilation) {
    finish_pass(compilation, "building");
    if (compilation->gear != GEAR_FULL || compilation->graph.has_irreducible_loop) return;
    if (remove_allocations(compilation)) {
        finish_pass(compilation, "escape analysis");
        if (remove_dead_paths(compilation)) finish_pass(compilation, "removing dead paths");
    }
    if (remove_redundancy(compilation)) finish_pass(compilation, "removing redundancy");
    if (convert_branches(compilation)) finish_pass(compilation, "branch conversion");
    if (optimize_loops(compilation)) finish_pass(compilation, "loop optimization");
    if (backend_has_vectors() && vectorize_loops(compilation)) finish_pass(compilation, "vectorization");
}
