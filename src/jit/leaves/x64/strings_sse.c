// The string leaves for every processor.
#define VECTOR_SIZE 16
#include "jit/leaves/x64/strings.h"

#include "cpu/x64/assembler.h"

bool has_wide_vectors(void) { return cpu_features.avx2; }

void install_string_leaves(void) { has_wide_vectors() ? install_wide_string_leaves() : install_strings(); }
