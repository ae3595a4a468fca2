// The string leaves for processors with AVX2.
#pragma GCC target("avx2")
#define VECTOR_SIZE 32
#include "jit/leaves/x64/strings.h"

void install_wide_string_leaves(void) { install_strings(); }
