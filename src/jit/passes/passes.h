// The passes over a finished graph. Each leaves the invariants of jit/ir.h intact.
#pragma once

#include "jit/compilation.h"

// Rewrites the uses of replaced nodes, and drops redundant phis and all values that nothing needs.
void graph_clean_up(Graph *graph);

// Drops the blocks that are no longer placed. True if there were any.
bool graph_drop_blocks(Graph *graph);

// The rest need a clean graph whose loops are all reducible, and return whether they changed it.

// Allocates objects only where they escape, and elsewhere keeps their fields as values.
bool remove_allocations(Compilation *compilation);

// Removes the sides of branches that escape analysis has decided against.
bool remove_dead_paths(Compilation *compilation);

// Removes the loads, checks and computations that an equal one dominates.
bool remove_redundancy(Compilation *compilation);

// Moves what does not change out of loops, and checks the bounds of counted loops before they start.
bool optimize_loops(Compilation *compilation);

// Turns unpredictable branches between cheap values into conditional moves.
bool convert_branches(Compilation *compilation);

// Does most iterations of simple array loops several at a time. Must come last: it makes raw pointers.
bool vectorize_loops(Compilation *compilation);
