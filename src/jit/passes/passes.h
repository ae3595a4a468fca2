// The passes over a finished graph. Each leaves the invariants of jit/ir.h intact.
#pragma once

#include "jit/compilation.h"

// Rewrites the uses of replaced nodes, and drops redundant phis and all values that nothing needs.
// Empties the scratch arena.
void graph_clean_up(Graph *graph);
// A phi of one value and itself is that value.
bool replace_if_redundant(Node *phi);

// The rest need a clean graph whose loops are all reducible, and return whether they changed it. All but the
// first also need the blocks of each loop to lie together.

// Puts the blocks of each loop together, and the likelier side of each branch first.
bool order_blocks(Compilation *compilation);

// Folds constants and decided branches, and removes the loads, checks and computations that are redundant.
bool simplify(Compilation *compilation);

// Copies a merge for the paths that know where it will branch.
bool split_paths(Compilation *compilation);

// Returns on each path that leads to a bare return.
bool split_returns(Compilation *compilation);

// Allocates objects only where they escape, and elsewhere keeps their fields as values.
bool remove_allocations(Compilation *compilation);
// Takes no lock that the activation holds already. Must follow escape analysis.
bool remove_nested_locks(Compilation *compilation);

// Turns unpredictable branches between cheap values into conditional moves.
bool convert_branches(Compilation *compilation);

// Gives the rare ways back to a loop's header a loop of their own around it.
bool nest_loops(Compilation *compilation);

// Writes out all iterations of a short loop, or the first of one whose checks may not be moved before it.
bool peel_loops(Compilation *compilation);

// Moves what does not change out of loops, and carries round them what they store and load again.
bool move_invariants(Compilation *compilation);

// Makes one loop for each side of a branch that goes the same way in all iterations.
bool unswitch_loops(Compilation *compilation);

// Checks the bounds of counted loops before they start.
bool remove_bounds_checks(Compilation *compilation);

// Works out what a loop that only counts would come to.
bool skip_idle_loops(Compilation *compilation);

// Does most iterations of simple array loops several at a time.
bool vectorize_loops(Compilation *compilation);

// Gives a small counted loop a twin that tests and polls once for several iterations.
bool unroll_loops(Compilation *compilation);

// Stores at once the bytes of a number that go into an array one by one.
bool join_stores(Compilation *compilation);

// Decodes the references to a loop's arrays before it. Only the back end knows how to keep an
// address while the collector runs.
bool decode_array_bases(Compilation *compilation);
