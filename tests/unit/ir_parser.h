// Reads what graph_print writes, for tests that run with no VM. So it knows no heap constants, fields or
// callees, and not what only passes make: virtual objects and vector loops. A test fails on anything else.
//
// The classes are Point {int #8, int #12}, Holder {reference #8}, Integer {int #8} and [I.
#pragma once

#include "jit/compilation.h"

// The text numbers its values below this, and all other nodes get numbers from here on.
#define FIRST_UNNAMED_NODE 100

// Once, after the address map is reserved.
void ir_parser_initialize(void);

// Fills the compilation's graph, and gives it a body.
void parse_graph(Compilation *compilation, const char *text);
