// Floating-point remainders, which later processors work out in a few instructions.
#include "jit/leaves/groups.h"

#include "cpu/x64/assembler.h"

#include <math.h>

#define WITH_FMA __attribute__((target("fma")))

// While the quotient is a whole number that a double holds, rounding makes it at most one too large, and what
// is left is exact.
WITH_FMA static double leaf_double_remainder(double dividend, double divisor) {
    double x = fabs(dividend), y = fabs(divisor), quotient = trunc(x / y);
    if (!(quotient < 0x1p52) || isinf(y)) return fmod(dividend, divisor);
    double left = fma(-quotient, y, x);
    return copysign(left < 0 ? left + y : left, dividend);
}

WITH_FMA static float leaf_float_remainder(float dividend, float divisor) {
    return (float)leaf_double_remainder(dividend, divisor);
}

void install_number_leaves(void) {
    *leaf_slot(LEAF_float_remainder) = (CodeAddress)(cpu_features.fma ? leaf_float_remainder : fmodf);
    *leaf_slot(LEAF_double_remainder) = (CodeAddress)(cpu_features.fma ? leaf_double_remainder : fmod);
}
